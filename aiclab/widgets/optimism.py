"""Lesson 3: how much better a model scores on its training data than on test data."""

from functools import lru_cache

import numpy as np
from markupsafe import Markup

from aiclab.criteria import compute_penalty
from aiclab.widgets._toolkit.axis import Axis
from aiclab.widgets._toolkit.chart import Chart
from aiclab.widgets._toolkit.controls import build_selection_slider, build_slider
from aiclab.widgets._toolkit.html import (
    build_note,
    build_readout,
    build_readout_grid,
    build_row,
    build_stack,
    format_number,
)
from aiclab.widgets._toolkit.panel import Panel

SAMPLE_SIZES = (14, 23, 47, 100, 280)
DF_VALUES = np.arange(2, 9)  # from the mean-only model to one with six slopes
RUN_COUNT = 50_000


@lru_cache(maxsize=len(SAMPLE_SIZES))
def simulate_optimism(nobs: int) -> np.ndarray:
    """Simulate the optimism for each of `DF_VALUES` (rows) in each run (columns).

    Every model contains the true one, so the result depends only on the errors. After an
    orthogonal rotation each coefficient fits one error exactly, and the errors that no model
    fits contribute only their sum of squares. The cost is therefore independent of `nobs`.
    """
    rng = np.random.default_rng(nobs)
    training_errors, test_errors = rng.normal(size=(2, len(DF_VALUES), RUN_COUNT))
    training_remainder, test_remainder = rng.chisquare(nobs - len(DF_VALUES), size=(2, RUN_COUNT))
    training_rss = training_remainder + sum_subsequent_rows(training_errors**2)
    test_rss = test_remainder + sum_subsequent_rows(test_errors**2)
    test_rss += np.cumsum((test_errors - training_errors) ** 2, axis=0)
    # Both values of −2 log L use the variance training_rss / nobs, so their log terms cancel.
    return nobs * (test_rss - training_rss) / training_rss


def sum_subsequent_rows(matrix: np.ndarray) -> np.ndarray:
    """For each row of `matrix`, sum the rows below it."""
    return matrix.sum(axis=0) - matrix.cumsum(axis=0)


def build_optimism_histogram(optimism: np.ndarray) -> Chart:
    ticks: dict[float, str] = {-60: "≤ −60", -30: "−30", 0: "0", 30: "30", 60: "60", 90: "≥ 90"}
    chart = Chart(
        "A histogram of optimism over the simulated studies",
        Axis("Optimism in −2 log L: test minus training", -60, 90, ticks),
        Axis("Studies (%)", 0, 30),
        title=f"{RUN_COUNT:,} studies with this model",
    )
    return chart.add_histogram(optimism, bins=30).add_vline(optimism.mean(), "Average")


def build_mean_chart(means: np.ndarray, nobs: int, df: int) -> Chart:
    chart = Chart(
        "Average optimism by number of parameters, beside AIC's penalty of 2 per parameter",
        Axis("Parameters (df)", DF_VALUES[0] - 0.5, DF_VALUES[-1] + 0.5, DF_VALUES.tolist()),
        Axis("Optimism", 0, 50),
        title="The average, for each size of model",
    )
    chart.add_rectangles(df - 0.25, 0, df + 0.25, 50, "grey", opacity=0.22)
    penalties = compute_penalty("AIC", DF_VALUES, nobs)
    chart.add_line(DF_VALUES, penalties, "orange", label="AIC's penalty, 2 × df")
    return chart.add_points(DF_VALUES, means, "blue", label="Simulated average")


def describe_penalty(mean_optimism: float, penalty: float) -> str:
    if mean_optimism < 1.1 * penalty:
        return "With this many rows for each parameter, AIC's penalty is about right."
    ratio = penalty / mean_optimism
    return f"With so few rows per parameter, AIC's penalty is {ratio:.0%} of the optimism."


def render_output(nobs: int, df: int) -> Markup:
    optimism_by_df, index = simulate_optimism(nobs), df - DF_VALUES[0]
    optimism, means = optimism_by_df[index], optimism_by_df.mean(axis=1)
    penalty = float(compute_penalty("AIC", df, nobs))
    increment = np.diff(means, prepend=np.nan)[index]
    return build_stack(
        build_readout_grid(
            build_readout("Average optimism", format_number(means[index], 1), color="blue"),
            build_readout("AIC's penalty", format_number(penalty, 1), color="orange"),
            build_readout("Last parameter adds", format_number(increment, 1)),
            build_readout("Better on test data", f"{np.mean(optimism < 0):.0%}"),
        ),
        build_row(build_optimism_histogram(optimism), build_mean_chart(means, nobs, df)),
        build_note(describe_penalty(means[index], penalty)),
    )


def show() -> Panel:
    """Build a widget that compares simulated optimism with AIC's penalty, by n and df.

    Returns
    -------
    ipywidgets.VBox
        The widget, which a notebook displays when it is the last value in a cell.

    Examples
    --------
    >>> panel = aiclab.widgets.optimism.show()
    >>> panel.title
    'The optimism of a fitted model'
    """
    return Panel(
        "The optimism of a fitted model",
        render_output,
        nobs=build_selection_slider("Rows (n)", SAMPLE_SIZES, 100),
        df=build_slider("Parameters (df)", int(DF_VALUES[0]), int(DF_VALUES[-1]), 4),
    )
