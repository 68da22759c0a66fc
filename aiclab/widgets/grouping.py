"""Lesson 13: how often AIC keeps a noise predictor when the rows in a group are correlated."""

from functools import cache

import numpy as np
from markupsafe import Markup

from aiclab.criteria import compute_penalty
from aiclab.widgets._toolkit.axis import Axis
from aiclab.widgets._toolkit.chart import Chart
from aiclab.widgets._toolkit.controls import build_selection_slider, build_toggle_buttons
from aiclab.widgets._toolkit.html import (
    build_note,
    build_readout,
    build_readout_grid,
    build_row,
    build_stack,
)
from aiclab.widgets._toolkit.panel import Panel

GROUP_COUNT = 20
GROUP_SIZES = (2, 4, 12, 30)  # even, so that a group can be divided between two treatments
CORRELATIONS = tuple(tenths / 10 for tenths in range(10))
RUN_COUNT = 20_000


def compute_neg2_logliks(between_ss: np.ndarray, within_ss: np.ndarray, size: int) -> np.ndarray:
    """Compute −2 log L, up to a constant, without (row 0) and with (row 1) a random intercept.

    With groups of equal `size`, both maxima depend only on the residual sums of squares.
    """
    nobs, within_df = GROUP_COUNT * size, GROUP_COUNT * (size - 1)
    between_ms, within_ms = between_ss / GROUP_COUNT, within_ss / within_df
    independent = nobs * np.log((between_ss + within_ss) / nobs)
    mixed = GROUP_COUNT * np.log(between_ms) + within_df * np.log(within_ms)
    # Otherwise the estimated variance of the intercepts is 0, and the two models are the same.
    return np.array([independent, np.where(between_ms > within_ms, mixed, independent)])


@cache
def simulate_selection_rates(size: int, is_between: bool) -> np.ndarray:
    """Simulate the share of runs that keep the treatment, for each model and of `CORRELATIONS`.

    The treatment has no effect, so it takes one degree of freedom from one sum of squares.
    """
    rng, correlation = np.random.default_rng(size), np.array(CORRELATIONS)[:, None]
    variances = np.array([1 + (size - 1) * correlation, 1 - correlation])
    treatment_df = np.array([is_between, not is_between]).reshape(2, 1, 1)
    null_df = np.array([GROUP_COUNT - 1, GROUP_COUNT * (size - 1)]).reshape(2, 1, 1)
    larger_ss = variances * rng.chisquare(null_df - treatment_df, (2, 1, RUN_COUNT))
    null_ss = larger_ss + variances * treatment_df * rng.chisquare(1, RUN_COUNT)
    null_fit, larger_fit = (compute_neg2_logliks(ss[0], ss[1], size) for ss in (null_ss, larger_ss))
    return (null_fit - larger_fit > compute_penalty("AIC", 1, GROUP_COUNT * size)).mean(axis=-1)


def build_sample_chart(correlation: float, size: int, is_between: bool) -> Chart:
    rng = np.random.default_rng(13)
    intercepts, errors = rng.normal(size=GROUP_COUNT), rng.normal(size=(size, GROUP_COUNT))
    response = np.sqrt(correlation) * intercepts + np.sqrt(1 - correlation) * errors
    row_indices, group_indices = np.meshgrid(*map(np.arange, response.shape), indexing="ij")
    is_treated = group_indices >= GROUP_COUNT / 2 if is_between else row_indices % 2 == 1
    chart = Chart(
        "The responses in one simulated study, by group and treatment",
        Axis("Group", 0.3, GROUP_COUNT + 0.7, (1, 5, 10, 15, 20)),
        Axis("Response", -4, 4),
        title=f"One study: {GROUP_COUNT} groups, {response.size} rows",
        size=(460, 270),
    )
    x = group_indices + 1
    chart.add_segments(x[0], response.min(axis=0), x[0], response.max(axis=0), width=1)
    chart.add_points(x[~is_treated], response[~is_treated], "purple", label="Control", radius=2.5)
    return chart.add_points(
        x[is_treated], response[is_treated], "green", label="Treated", radius=3, hollow=True
    )


def build_rate_chart(rates: np.ndarray, index: int) -> Chart:
    chart = Chart(
        "How often AIC keeps the treatment under each model, against the intraclass correlation",
        Axis("Intraclass correlation ρ", -0.03, 0.93),
        Axis("Treatment kept (%)", 0, 100),
        title=f"{RUN_COUNT:,} studies in which the treatment does nothing",
        size=(460, 270),
    )
    independent, mixed = 100 * rates
    chart.add_line(CORRELATIONS, independent, "orange", label="Groups ignored")
    chart.add_line(CORRELATIONS, mixed, label="Random intercept")
    chart.add_points(CORRELATIONS[index], independent[index], "orange", radius=7)
    return chart.add_points(CORRELATIONS[index], mixed[index], radius=6)


def describe_dependence(correlation: float, is_between: bool) -> str:
    if correlation == 0:
        return "The rows are independent, so it does no harm to ignore the groups."
    if is_between:
        return "If we ignore the groups, chance differences between them look like an effect."
    return "If we ignore the groups, we overestimate the noise, and can also miss a real effect."


def render_output(correlation: float, size: int, is_between: bool) -> Markup:
    rates, index = simulate_selection_rates(size, is_between), CORRELATIONS.index(correlation)
    independent, mixed = rates[:, index]
    return build_stack(
        build_readout_grid(
            build_readout("Groups ignored: treatment kept", f"{independent:.0%}", color="orange"),
            build_readout("Random intercept: treatment kept", f"{mixed:.0%}", color="blue"),
        ),
        build_row(
            build_sample_chart(correlation, size, is_between), build_rate_chart(rates, index)
        ),
        build_note(describe_dependence(correlation, is_between)),
    )


def show() -> Panel:
    """Build a widget that compares AIC with and without a random intercept, on grouped noise.

    Returns
    -------
    ipywidgets.VBox
        The widget, which a notebook displays when it is the last value in a cell.

    Examples
    --------
    >>> panel = aiclab.widgets.grouping.show()
    >>> panel.title
    'AIC when the rows in a group are correlated'
    """
    return Panel(
        "AIC when the rows in a group are correlated",
        render_output,
        correlation=build_selection_slider("Correlation ρ", CORRELATIONS, 0.0),
        size=build_selection_slider("Rows per group", GROUP_SIZES, 12),
        is_between=build_toggle_buttons(
            "Treatment varies", [("Between groups", True), ("Within groups", False)]
        ),
    )
