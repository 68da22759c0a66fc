"""Lesson 6: exclude Snotel sites, and compare the ranking with the residuals."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from itertools import compress, product

import numpy as np
import pandas as pd
from markupsafe import Markup

from aiclab.criteria import compute_score
from aiclab.data import load
from aiclab.design.families import compute_gaussian_loglik, get_family
from aiclab.errors import AiclabError
from aiclab.widgets._toolkit.axis import Axis
from aiclab.widgets._toolkit.chart import Chart
from aiclab.widgets._toolkit.controls import CheckboxGroup
from aiclab.widgets._toolkit.html import (
    build_readout,
    build_readout_grid,
    build_row,
    build_stack,
    build_table,
    format_number,
)
from aiclab.widgets._toolkit.panel import Panel
from aiclab.widgets._toolkit.states import StateGrid

PREDICTORS = ["Elevation", "Min.Temp", "Max.Temp"]
# Model × design column. Each model has the intercept, and the last is the full model.
COLUMN_MASKS = np.array(list(product([True], *[(False, True)] * len(PREDICTORS))))
MODEL_NAMES = [" + ".join(compress(PREDICTORS, mask[1:])) or "mean only" for mask in COLUMN_MASKS]
OUTLIER_ROWS = (9, 22)  # the 1-based row numbers that the published analysis excludes
MIN_SITE_COUNT = 8
MAX_PRECOMPUTED_EXCLUSIONS = 3


@dataclass(frozen=True)
class SiteAnalysis:
    """Each model's fit to the included sites, and the full model's predictions for all sites."""

    aic: np.ndarray
    coefficients: np.ndarray  # model × design column
    included: np.ndarray
    predicted: np.ndarray
    residuals: np.ndarray
    cooks_distance: dict[int, float]  # by row number


def extract_site_data(sites: pd.DataFrame) -> np.ndarray:
    """Return a matrix of the intercept, the predictors and the response, with a row per site."""
    columns = [*PREDICTORS, "Snow.Depth"]
    if not isinstance(sites, pd.DataFrame) or not set(columns) <= set(sites.columns):
        raise AiclabError(
            f"sites must be a table with the columns {', '.join(columns)}. "
            'Pass aiclab.load("snotel"), or omit sites.'
        )
    return np.column_stack([np.ones(len(sites)), sites[columns].to_numpy(float)])


def analyze_sites(data: np.ndarray, excluded_rows: Collection[int]) -> SiteAnalysis:
    """Fit every model to `data`. It avoids `dredge`, as the site needs thousands of analyses."""
    row_numbers = np.arange(1, len(data) + 1)
    included = np.isfinite(data).all(axis=1) & [row not in excluded_rows for row in row_numbers]
    if included.sum() < MIN_SITE_COUNT:
        raise AiclabError(
            f"Only {included.sum()} sites are left, too few to assess a model with five "
            f"parameters. Untick some rows, so that at least {MIN_SITE_COUNT} are in use."
        )
    x, y, nobs = data[included, :-1], data[included, -1], int(included.sum())
    pseudoinverses = np.linalg.pinv(x * COLUMN_MASKS[:, None])
    coefficients, ranks = pseudoinverses @ y, COLUMN_MASKS.sum(axis=1)
    rss = np.square(y - coefficients @ x.T).sum(axis=1)
    df = get_family("gaussian").count_parameters(ranks)
    aic = compute_score("AIC", compute_gaussian_loglik(rss, nobs), df, nobs)
    predicted = data[:, :-1] @ coefficients[-1]
    residuals, leverage = data[:, -1] - predicted, (x * pseudoinverses[-1].T).sum(axis=1)
    variance = rss[-1] / (nobs - ranks[-1])
    distances = (residuals[included] / (1 - leverage)) ** 2 * leverage / (ranks[-1] * variance)
    cooks_distance = dict(zip(row_numbers[included].tolist(), distances.tolist(), strict=True))
    return SiteAnalysis(aic, coefficients, included, predicted, residuals, cooks_distance)


def build_residual_chart(analysis: SiteAnalysis) -> Chart:
    chart = Chart(
        "Residuals of the full model against its predictions, with rows 9 and 22 marked",
        Axis("Depth predicted by the full model (in)", -15, 90),
        Axis("Residual (in)", -65, 35, ticks=range(-60, 21, 20)),
        size=(460, 270),
    ).add_hline(0, color="grey")
    x, y, excluded = analysis.predicted, analysis.residuals, ~analysis.included
    is_outlier = np.isin(np.arange(1, len(x) + 1), OUTLIER_ROWS)
    regular, outliers = analysis.included & ~is_outlier, analysis.included & is_outlier
    chart.add_points(x[regular], y[regular], label="In use")
    chart.add_points(x[outliers], y[outliers], "orange", radius=5, label="Rows 9, 22")
    chart.add_points(
        x[excluded], y[excluded], "grey", shape="square", hollow=True, label="Left out"
    )
    for index in np.flatnonzero(is_outlier | excluded):
        chart.add_text(x[index], y[index], str(index + 1), anchor="start", dx=9, dy=4)
    return chart


def build_ranking_table(analysis: SiteAnalysis, published: SiteAnalysis) -> Markup:
    deltas = [(item.aic - item.aic.min()).tolist() for item in (analysis, published)]
    rows = [
        [MODEL_NAMES[index], *(format_number(column[index]) for column in deltas)]
        for index in analysis.aic.argsort()
    ]
    header = ["Models, best first", "Δ now", f"Δ on {published.included.sum()}"]
    return build_table(header, rows, highlighted_rows=[0], first_column_percent=62)


def build_influence_readout(analysis: SiteAnalysis, row_number: int) -> Markup:
    distance = analysis.cooks_distance.get(row_number)
    max_other = max(
        value for row, value in analysis.cooks_distance.items() if row not in OUTLIER_ROWS
    )
    return build_readout(
        f"Row {row_number}: Cook's distance",
        "left out" if distance is None else format_number(distance),
        f"others: up to {format_number(max_other)}",
    )


def render_output(
    data: np.ndarray, published: SiteAnalysis, excluded_rows: Collection[str]
) -> Markup:
    analysis = analyze_sites(data, [int(row_number) for row_number in excluded_rows])
    slope = analysis.coefficients[MODEL_NAMES.index("Elevation + Max.Temp"), -1]
    return build_stack(
        build_readout_grid(
            build_readout(
                "Lowest AIC",
                format_number(analysis.aic.min(), 1),
                f"for these {analysis.included.sum()} sites only",
            ),
            build_readout(
                "Max.Temp slope", format_number(slope, sign=True), "in/°F, at a given elevation"
            ),
            *(build_influence_readout(analysis, row_number) for row_number in OUTLIER_ROWS),
        ),
        build_row(build_residual_chart(analysis), build_ranking_table(analysis, published)),
    )


def show(sites: pd.DataFrame | None = None) -> Panel:
    """Build a widget with a checkbox to exclude each Snotel site from the ranking.

    Parameters
    ----------
    sites : pandas.DataFrame, optional
        All 25 rows of the Snotel data. The default is ``aiclab.load("snotel")``.

    Returns
    -------
    ipywidgets.VBox
        The widget, which a notebook displays when it is the last value in a cell.

    Examples
    --------
    >>> panel = aiclab.widgets.sites.show(aiclab.load("snotel_standin"))
    >>> panel.values
    {'excluded_rows': ()}
    """
    data = extract_site_data(load("snotel") if sites is None else sites)
    row_labels = [str(row_number) for row_number in range(1, len(data) + 1)]
    return Panel(
        "The Snotel ranking beside the full model's residuals",
        partial(render_output, data, analyze_sites(data, OUTLIER_ROWS)),
        StateGrid(
            is_included=lambda values: len(values["excluded_rows"]) <= MAX_PRECOMPUTED_EXCLUSIONS,
            note=f"At most {MAX_PRECOMPUTED_EXCLUSIONS} rows can be left out at a time.",
        ),
        excluded_rows=CheckboxGroup("Leave out rows", row_labels),
    )
