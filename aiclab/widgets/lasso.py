"""Lesson 12: the lasso path for the US crime data, beside the best subset of the same size."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from markupsafe import Markup
from scipy.optimize import lsq_linear

from aiclab.data import load
from aiclab.selection.subsets import dredge
from aiclab.widgets._toolkit.axis import Axis
from aiclab.widgets._toolkit.chart import Chart
from aiclab.widgets._toolkit.controls import build_selection_slider
from aiclab.widgets._toolkit.html import (
    build_note,
    build_readout,
    build_readout_grid,
    build_row,
    build_stack,
    format_number,
)
from aiclab.widgets._toolkit.panel import Panel

PENALTIES = (0.1, 0.2, 0.5, 1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 70, 100, 150, 200, 300)
SLOPE_LIMITS = (-320, 600)
CHART_SIZE = (460, 310)


def solve_lasso(x: np.ndarray, y: np.ndarray, penalty: float) -> np.ndarray:
    """Minimise RSS / 2n + `penalty` × Σ|slope|, for centred `x` of full rank and centred `y`.

    The dual is least squares with bounds, which has an exact solution. statsmodels' coordinate
    descent never restores a slope that reached zero, so it misses terms at a small `penalty`.
    """
    pseudoinverse, bound = np.linalg.pinv(x), len(y) * penalty
    dual = lsq_linear(pseudoinverse.T, y, (-bound, bound), method="bvls", tol=1e-14)
    return np.where(dual.active_mask, pseudoinverse @ (y - pseudoinverse.T @ dual.x), 0)


@dataclass(frozen=True)
class CrimeFits:
    """Slopes of the standardised predictors `x`, with a column for each of `names`."""

    names: list[str]
    x: np.ndarray
    y: np.ndarray
    lasso_slopes: np.ndarray  # a row for each of PENALTIES
    subset_slopes: np.ndarray  # a row for the best subset of each size, from 0

    def compute_rmse(self, slopes: np.ndarray) -> float:
        return float(np.sqrt(np.mean((self.y - self.x @ slopes) ** 2)))


@cache
def fit_crime_models() -> CrimeFits:
    crime = load("uscrime")
    predictors = crime.drop(columns="Crime")
    names, scales = list(predictors.columns), predictors.std(ddof=0)
    x = ((predictors - predictors.mean()) / scales).to_numpy()
    y = (crime["Crime"] - crime["Crime"].mean()).to_numpy()
    ranking = dredge("Crime ~ .", crime)
    subset_slopes = [
        ranking.model(label).coefficients.reindex(names, fill_value=0) * scales
        for label in ranking.table.groupby("df")["loglik"].idxmax()
    ]
    lasso_slopes = [solve_lasso(x, y, penalty) for penalty in PENALTIES]
    return CrimeFits(names, x, y, np.array(lasso_slopes), np.array(subset_slopes))


def build_path_chart(fits: CrimeFits, penalty: float, slopes: np.ndarray) -> Chart:
    chart = Chart(
        "Each predictor's lasso slope, against the penalty",
        Axis("Penalty λ (log scale)", PENALTIES[0], PENALTIES[-1], log=True),
        Axis("Slope per standard deviation", *SLOPE_LIMITS),
        title="The lasso path: one line for each predictor",
        size=CHART_SIZE,
    )
    for name, path, slope in zip(fits.names, fits.lasso_slopes.T, slopes, strict=True):
        chart.add_line(PENALTIES, path, "blue" if slope else "grey", dashed=False, width=1.4)
        if name in ("Po1", "Po2"):
            chart.add_text(PENALTIES[1], path[1], name, anchor="start", dx=12, dy=4)
    chart.add_vline(penalty)
    return chart.add_points(penalty, slopes[slopes != 0], label="Kept at this λ")


def build_slope_chart(names: list[str], slopes: np.ndarray, subset_slopes: np.ndarray) -> Chart:
    rows = np.arange(len(names))[::-1]
    chart = Chart(
        "The slopes of the lasso and of the best subset with the same number of predictors",
        Axis("Slope per standard deviation", *SLOPE_LIMITS),
        Axis("", -0.6, len(names) - 0.4, dict(zip(rows.tolist(), names, strict=True))),
        size=CHART_SIZE,
    )
    chart.add_vline(0, color="grey", dashed=False)
    in_lasso, in_subset = slopes != 0, subset_slopes != 0
    chart.add_points(slopes[in_lasso], rows[in_lasso], label="Lasso")
    label = "Best subset of the same size"
    return chart.add_points(
        subset_slopes[in_subset], rows[in_subset], "orange", label=label, radius=5, hollow=True
    )


def describe_difference(names: list[str], slopes: np.ndarray, subset_slopes: np.ndarray) -> str:
    in_lasso, in_subset = slopes != 0, subset_slopes != 0
    if not in_lasso.any():
        return "Every slope is zero, so this is the null model."
    if (in_lasso == in_subset).all():
        return "Both methods keep the same predictors."
    lasso_only, subset_only = (
        ", ".join(np.array(names)[mask]) for mask in (in_lasso & ~in_subset, in_subset & ~in_lasso)
    )
    return f"Only in the lasso: {lasso_only}. Only in the best subset: {subset_only}."


def render_output(penalty: float) -> Markup:
    fits = fit_crime_models()
    slopes = fits.lasso_slopes[PENALTIES.index(penalty)]
    size = np.count_nonzero(slopes)
    subset_slopes = fits.subset_slopes[size]
    lasso_rmse, subset_rmse = (
        format_number(fits.compute_rmse(values), 0) for values in (slopes, subset_slopes)
    )
    return build_stack(
        build_readout_grid(
            build_readout("Predictors kept", f"{size} of {len(slopes)}"),
            build_readout("Training RMSE: lasso", lasso_rmse, color="blue"),
            build_readout("Training RMSE: best subset", subset_rmse, color="orange"),
        ),
        build_row(
            build_path_chart(fits, penalty, slopes),
            build_slope_chart(fits.names, slopes, subset_slopes),
        ),
        build_note(describe_difference(fits.names, slopes, subset_slopes)),
    )


def show() -> Panel:
    """Build a widget with a slider for the lasso's penalty, on the US crime data.

    Returns
    -------
    ipywidgets.VBox
        The widget, which a notebook displays when it is the last value in a cell.

    Examples
    --------
    >>> panel = aiclab.widgets.lasso.show()
    >>> panel.title
    'The lasso beside the best subsets'
    """
    return Panel(
        "The lasso beside the best subsets",
        render_output,
        penalty=build_selection_slider("Penalty λ", PENALTIES, 20),
    )
