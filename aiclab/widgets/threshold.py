"""Lesson 12: the difference in a criterion between two nested models, against the F test's p."""

import numpy as np
from markupsafe import Markup
from scipy import special

from aiclab.criteria import CRITERIA, BasicCriterion, compute_penalty
from aiclab.widgets._toolkit.axis import Axis
from aiclab.widgets._toolkit.chart import Chart
from aiclab.widgets._toolkit.controls import (
    build_selection_slider,
    build_slider,
    build_toggle_buttons,
)
from aiclab.widgets._toolkit.html import (
    Color,
    build_note,
    build_readout,
    build_readout_grid,
    build_row,
    build_stack,
    format_number,
)
from aiclab.widgets._toolkit.panel import Panel

SAMPLE_SIZES = (14, 23, 47, 100, 300, 1000, 10_000)
SMALL_COEFFICIENT_COUNT = 3  # as in N ~ AR + DEc
MAX_EXTRA_DF = 8
MIN_P_VALUE = 0.001
CRITERION_COLORS: dict[BasicCriterion, Color] = {"AIC": "blue", "AICc": "green", "BIC": "purple"}


def compute_extra_penalty(criterion: BasicCriterion, nobs: int, extra_df: int) -> float:
    small_df = SMALL_COEFFICIENT_COUNT + 1
    penalties = compute_penalty(criterion, np.array([small_df, small_df + extra_df]), nobs)
    return float(penalties[1] - penalties[0])


def compute_lr_statistic(p_value: float | np.ndarray, nobs: int, extra_df: int) -> np.ndarray:
    """Compute the likelihood-ratio statistic at which the F test gives `p_value`.

    Under the null hypothesis, the ratio of the two RSS has a beta distribution.
    """
    residual_df = nobs - SMALL_COEFFICIENT_COUNT - extra_df
    rss_ratio = special.betaincinv(residual_df / 2, extra_df / 2, p_value)
    return np.asarray(-nobs * np.log(rss_ratio))


def compute_equivalent_alpha(criterion: BasicCriterion, nobs: int, extra_df: int) -> float:
    """Compute the F test's p-value at which `criterion` scores the two models equally."""
    residual_df = nobs - SMALL_COEFFICIENT_COUNT - extra_df
    rss_ratio = np.exp(-compute_extra_penalty(criterion, nobs, extra_df) / nobs)
    return float(special.betainc(residual_df / 2, extra_df / 2, rss_ratio))


def format_alpha(alpha: float) -> str:
    return f"< {MIN_P_VALUE}" if alpha < MIN_P_VALUE else format_number(alpha, 3)


def build_difference_chart(criterion: BasicCriterion, nobs: int, extra_df: int) -> Chart:
    chart = Chart(
        f"The larger model's {criterion} minus the smaller model's, against the F test's p-value",
        Axis("p-value of the F test (log scale)", MIN_P_VALUE, 1, log=True),
        Axis(f"{criterion}: larger − smaller", -15, 20),
        title="Below zero, the larger model is selected",
        size=(460, 270),
    )
    p_values = np.geomspace(MIN_P_VALUE, 1, 60)
    differences = compute_extra_penalty(criterion, nobs, extra_df) - compute_lr_statistic(
        p_values, nobs, extra_df
    )
    if differences.min() > chart.y_axis.high:
        chart.add_text(MIN_P_VALUE, 10, "The curve is above 20.", anchor="start", dx=6)
    chart.add_hline(0, dashed=False).add_vline(0.05, "0.05", "grey")
    chart.add_line(p_values, differences, CRITERION_COLORS[criterion], width=3)
    alpha = compute_equivalent_alpha(criterion, nobs, extra_df)
    return chart.add_points(alpha, 0, "orange", radius=7, label="The two models tie")


def build_alpha_chart(criterion: BasicCriterion, nobs: int, extra_df: int) -> Chart:
    chart = Chart(
        "The equivalent significance level of each criterion, against the number of rows",
        Axis("Rows (log scale)", 12, 12_000, (14, 100, 1000, 10_000), log=True),
        Axis("Equivalent α", 0, 0.7),
        title="The p-value at a tie, for each n",
        size=(460, 270),
    )
    sizes = np.geomspace(SAMPLE_SIZES[0], SAMPLE_SIZES[-1], 30).round().astype(int).tolist()
    for name, color in CRITERION_COLORS.items():
        alphas = [compute_equivalent_alpha(name, size, extra_df) for size in sizes]
        chart.add_line(sizes, alphas, color, label=name, width=3 if name == criterion else 1.5)
    chart.add_line(sizes, 0.05, "grey", label="0.05", width=1.4)
    alpha = compute_equivalent_alpha(criterion, nobs, extra_df)
    return chart.add_points(nobs, alpha, "orange", radius=7)


def render_output(nobs: int, extra_df: int, criterion: BasicCriterion) -> Markup:
    alpha = compute_equivalent_alpha(criterion, nobs, extra_df)
    penalty = compute_extra_penalty(criterion, nobs, extra_df)
    critical_value = float(compute_lr_statistic(0.05, nobs, extra_df))
    return build_stack(
        build_readout_grid(
            build_readout("Equivalent α", format_alpha(alpha), color="orange"),
            build_readout(f"{criterion} needs LR above", format_number(penalty)),
            build_readout("A 5% F test needs LR above", format_number(critical_value)),
        ),
        build_row(
            build_difference_chart(criterion, nobs, extra_df),
            build_alpha_chart(criterion, nobs, extra_df),
        ),
        build_note(
            f"Here {criterion} selects the larger model {'more' if alpha > 0.05 else 'less'} "
            "often than an F test at 5% would."
        ),
    )


def show() -> Panel:
    """Build a widget that shows the significance level at which an F test agrees with AIC.

    Returns
    -------
    ipywidgets.VBox
        The widget, which a notebook displays when it is the last value in a cell.

    Examples
    --------
    >>> panel = aiclab.widgets.threshold.show()
    >>> panel.title
    'An information criterion beside the F test'
    """
    return Panel(
        "An information criterion beside the F test",
        render_output,
        nobs=build_selection_slider("Rows (n)", SAMPLE_SIZES, 1000),
        extra_df=build_slider("Extra slopes (q)", 1, MAX_EXTRA_DF, 1),
        criterion=build_toggle_buttons("Criterion", list(CRITERIA)),
    )
