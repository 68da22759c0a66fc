"""Lesson 5: set the penalty per parameter, `k`, and see where the selected model changes."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from markupsafe import Markup

from aiclab.criteria import CRITERIA, BasicCriterion, compute_penalty
from aiclab.data import load
from aiclab.selection.subsets import dredge
from aiclab.widgets._toolkit.axis import Axis
from aiclab.widgets._toolkit.chart import Chart
from aiclab.widgets._toolkit.controls import build_slider, build_toggle_buttons
from aiclab.widgets._toolkit.html import (
    build_note,
    build_readout,
    build_readout_grid,
    build_row,
    build_stack,
    build_table,
    format_number,
)
from aiclab.widgets._toolkit.panel import Panel

FORMULAS = {"cement": "y ~ .", "paramo": "N ~ ."}
MAX_K = 10.0


@dataclass(frozen=True)
class BestModelsBySize:
    """The best-fitting model with 0, 1, 2, ... terms. No other model is selected at any `k`."""

    names: list[str]
    minus_2_loglik: np.ndarray
    df: np.ndarray
    nobs: int

    def compute_scores(self, k: float) -> np.ndarray:
        return self.minus_2_loglik + k * self.df

    def select_size(self, k: float) -> int:
        """Return the term count of the model with the lowest score at `k`."""
        return int(self.compute_scores(k).argmin())

    def select_size_by_criterion(self, criterion: BasicCriterion) -> int:
        return int((self.minus_2_loglik + compute_penalty(criterion, self.df, self.nobs)).argmin())

    def get_penalty_range(self, size: int) -> tuple[float, float]:
        """Return the range of `k` that selects `size` terms. It is reversed if none does."""
        others = np.arange(len(self.df)) != size
        extra_df = self.df[others] - self.df[size]
        crossovers = (self.minus_2_loglik[size] - self.minus_2_loglik[others]) / extra_df
        low = crossovers[extra_df > 0].max(initial=0)
        high = crossovers[extra_df < 0].min(initial=np.inf)
        return float(low), float(high)


@cache
def find_best_models(dataset_name: str) -> BestModelsBySize:
    ranking = dredge(FORMULAS[dataset_name], load(dataset_name))
    models = [ranking.model(label) for label in ranking.table.groupby("df")["loglik"].idxmax()]
    return BestModelsBySize(
        names=[" + ".join(model.terms) or "mean only" for model in models],
        minus_2_loglik=np.array([-2 * model.loglik for model in models]),
        df=np.array([model.df for model in models]),
        nobs=ranking.nobs,
    )


def build_size_chart(models: BestModelsBySize, k: float) -> Chart:
    sizes = range(len(models.names))
    chart = Chart(
        "The number of terms in the selected model, against the penalty per parameter",
        Axis("Penalty per parameter, k", 0, MAX_K),
        Axis("Terms selected", -0.4, sizes[-1] + 0.6, ticks=sizes),
        size=(460, 250),
        legend_rows=0,
    )
    aic_k, bic_k = (float(compute_penalty(name, 1, models.nobs)) for name in ("AIC", "BIC"))
    chart.add_vline(aic_k, color="grey").add_text(aic_k, 0, "AIC", anchor="end", dx=-4)
    chart.add_vline(bic_k, color="grey").add_text(bic_k, 0, "BIC", anchor="start", dx=4)
    vertices = []
    for size in reversed(sizes):
        low, high = models.get_penalty_range(size)
        if low < min(high, MAX_K):
            vertices += [(low, size), (min(high, MAX_K), size)]
    chart.add_line(*np.transpose(vertices), width=3)
    return chart.add_points(k, models.select_size(k), "orange", radius=7)


def build_score_table(models: BestModelsBySize, k: float) -> Markup:
    columns = models.names, models.df, models.minus_2_loglik, models.compute_scores(k)
    rows = [
        (name, str(df), *map(format_number, (minus_2_loglik, k * df, score)))
        for name, df, minus_2_loglik, score in zip(*columns, strict=True)
    ]
    header = ["Best of each size", "df", "−2 log L", "k×df", "Score"]
    return build_table(header, rows[::-1], highlighted_rows=[len(rows) - 1 - models.select_size(k)])


def render_output(dataset_name: str, k: float) -> Markup:
    models = find_best_models(dataset_name)
    size = models.select_size(k)
    size_text = "1 term" if size == 1 else f"{size} terms"
    low, high = models.get_penalty_range(size)
    upper_limit = "upwards" if high == np.inf else f"to {format_number(high)}"
    criterion_readouts = (
        build_readout(f"{name} selects", models.names[models.select_size_by_criterion(name)])
        for name in CRITERIA
    )
    return build_stack(
        build_readout_grid(
            build_readout(f"k = {k:.1f} selects", size_text, color="orange"), *criterion_readouts
        ),
        build_row(build_size_chart(models, k), build_score_table(models, k)),
        build_note(
            f"Selected: {models.names[size]}, for any k from {format_number(low)} {upper_limit}."
        ),
    )


def show() -> Panel:
    """Build a widget with a slider for the penalty k in −2 log L + k × df.

    Returns
    -------
    ipywidgets.VBox
        The widget, which a notebook displays when it is the last value in a cell.

    Examples
    --------
    >>> panel = aiclab.widgets.penalty.show()
    >>> panel.title
    'The selected model for each penalty per parameter'
    """
    return Panel(
        "The selected model for each penalty per parameter",
        render_output,
        k=build_slider("Penalty k", 0.0, MAX_K, 2.0, 0.1),
        dataset_name=build_toggle_buttons("Data", [("Cement", "cement"), ("Paramo", "paramo")]),
    )
