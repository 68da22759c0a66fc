"""Lesson 9: repeat a stepwise search on resampled data, and see which terms are stable."""

from typing import Literal

import numpy as np
import pandas as pd
from markupsafe import Markup

from aiclab.criteria import CRITERIA, BasicCriterion
from aiclab.data import load
from aiclab.results.model import Model
from aiclab.selection.stepwise import step
from aiclab.simulate import Runs
from aiclab.widgets._toolkit.axis import Axis
from aiclab.widgets._toolkit.chart import Chart
from aiclab.widgets._toolkit.controls import CounterButton, build_toggle_buttons
from aiclab.widgets._toolkit.html import (
    Color,
    build_readout,
    build_readout_grid,
    build_scroll_area,
    build_stack,
)
from aiclab.widgets._toolkit.panel import Panel
from aiclab.widgets._toolkit.states import StateGrid

type BootstrapMethod = Literal["nonparametric", "parametric"]

FORMULA = "Crime ~ ."
RUN_COUNT = 100


def load_data_with_noise(seed: int) -> pd.DataFrame:
    """Load UScrime, and add a column of standard normal noise."""
    crime = load("uscrime")
    return crime.assign(Noise=np.random.default_rng(seed).normal(size=len(crime)))


def bootstrap_selection(
    data: pd.DataFrame, model: Model, method: BootstrapMethod, criterion: BasicCriterion, seed: int
) -> pd.DataFrame:
    """Return the terms that a stepwise search selects in each bootstrap sample (run × term).

    The "nonparametric" `method` draws rows with replacement. The "parametric" one keeps the
    predictors, and simulates responses from `model`.
    """
    rng = np.random.default_rng([seed, 1])  # independent of the noise column's stream
    shape = (RUN_COUNT, len(data))
    if method == "nonparametric":
        runs = Runs(FORMULA, data, rows=rng.integers(len(data), size=shape))
    else:
        runs = Runs(FORMULA, data, responses=rng.normal(model.fitted, model.sigma, shape))
    return runs.step(criterion=criterion)


def build_inclusion_chart(included: pd.DataFrame, in_original: np.ndarray) -> Chart:
    """Build a grid of terms by runs, with the original model's terms on the left."""
    term_y = -np.arange(included.shape[1])
    run_ticks = {float(run): str(run) for run in range(20, RUN_COUNT + 1, 20)}
    x_ticks = {-4.0: "Real data", **run_ticks, RUN_COUNT + 6: "Kept"}
    y_ticks = {float(y): term for y, term in zip(term_y, included.columns, strict=True)}
    chart = Chart(
        "A grid with a mark wherever a term is in the selected model for a new data set",
        Axis("New data sets, one per column", -8, RUN_COUNT + 9, x_ticks),
        Axis("", term_y[-1] - 0.6, 0.6, y_ticks),
        size=(900, 350),
    )
    chart.add_points(
        -4, term_y[in_original], "foreground", shape="diamond", label="In the original model"
    )
    run_indices, term_indices = np.nonzero(included.to_numpy())
    is_noise = included.columns[term_indices] == "Noise"

    def add_tiles(mask: np.ndarray, color: Color, label: str) -> None:
        x, y = run_indices[mask] + 1, term_y[term_indices[mask]]
        chart.add_rectangles(x - 0.45, y - 0.4, x + 0.45, y + 0.4, color, label=label)

    add_tiles(~is_noise, "blue", "Kept")
    add_tiles(is_noise, "orange", "Noise kept")
    for y, frequency in zip(term_y, included.mean(), strict=True):
        chart.add_text(RUN_COUNT + 8, float(y), f"{frequency:.0%}", anchor="end", dy=4)
    return chart


def build_summary(included: pd.DataFrame, original_model: Model) -> Markup:
    in_original, frequencies = included.columns.isin(original_model.terms), included.mean()
    match_count = (included.to_numpy() == in_original).all(axis=1).sum()
    distinct_count = len(included.drop_duplicates())
    below_noise_count = (frequencies < frequencies["Noise"]).sum()
    readouts = build_readout_grid(
        build_readout(
            "Original model selected", f"{match_count} of {RUN_COUNT}", f"{in_original.sum()} terms"
        ),
        build_readout("Different models", str(distinct_count), f"in {RUN_COUNT} searches"),
        build_readout("Terms per model", f"{included.sum(axis=1).mean():.1f}", "on average"),
        build_readout(
            "Noise is kept",
            f"{frequencies['Noise']:.0%}",
            f"above {below_noise_count} of {len(frequencies) - 1} predictors",
            "orange",
        ),
    )
    chart = build_inclusion_chart(included, in_original)
    return build_stack(readouts, build_scroll_area(chart, min_width=620))


def render_output(
    method: BootstrapMethod, criterion: BasicCriterion, noise_seed: int, bootstrap_seed: int
) -> Markup:
    data = load_data_with_noise(noise_seed)
    model = step(FORMULA, data, criterion=criterion).best
    return build_summary(bootstrap_selection(data, model, method, criterion, bootstrap_seed), model)


def show() -> Panel:
    """Build a widget that shows how often each UScrime term is selected in bootstrap samples.

    Returns
    -------
    ipywidgets.VBox
        The widget, which a notebook displays when it is the last value in a cell.

    Examples
    --------
    >>> panel = aiclab.widgets.stability.show()
    >>> panel.title
    'Inclusion frequencies in resampled data'
    """
    method_options = [("Bootstrap", "nonparametric"), ("Parametric bootstrap", "parametric")]
    return Panel(
        "Inclusion frequencies in resampled data",
        render_output,
        StateGrid({"noise_seed": range(6), "bootstrap_seed": range(2)}),
        method=build_toggle_buttons("Data", method_options),
        criterion=build_toggle_buttons("Criterion", CRITERIA),
        noise_seed=CounterButton("New noise column"),
        bootstrap_seed=CounterButton("New data sets"),
    )
