import matplotlib.pyplot as plt
import pandas as pd
import pytest

from aiclab import dredge, fit, step
from tests.datasets import load_dataset

paramo = load_dataset("paramo")
quine = load_dataset("quine")


def test_plots_draw_expected_values_on_supplied_axes():
    ranking, path = dredge("N ~ AR + DEc", paramo), step("N ~ .", paramo)
    model = ranking.best
    cases = [
        (ranking.plot, 0, ranking.table.AIC),
        (path.plot, 1, path.scores),
        (model.plot_residuals, 1, model.residuals),
        (model.plot_qq, 1, model.standardised_residuals.sort_values()),
        (model.plot_influence, 0, model.leverage),
    ]
    for plot, axis, values in cases:
        ax = plt.figure().add_subplot()
        assert plot(ax=ax) is ax
        assert pytest.approx(list(values)) in [list(line.get_data()[axis]) for line in ax.lines]


def test_term_plot_slope_equals_coefficient():
    model = fit("N ~ AR + DEc", paramo)
    x, y = model.plot_term("AR").lines[0].get_data()
    assert (y[-1] - y[0]) / (x[-1] - x[0]) == pytest.approx(model.coefficients["AR"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "family", "axes_count"),
    [
        ("Days ~ Eth * Age", "negbin", 2),
        ("Days ~ poly(n, 2) * Sex + offset(log(n))", "poisson", 2),
        ("I(Days > 9) ~ factor(n > 70) + Lrn", "binomial", 2),
        ("Days ~ Age + day + `$x_{$`:n", "gaussian", 4),
    ],
)
def test_plots_render_for_every_family(formula, family, axes_count):
    n = pd.Series(range(1, len(quine) + 1))
    data = quine.assign(n=n, day=pd.to_datetime(n**2, unit="D"), **{"$x_{$": n % 7})
    model = fit(formula, data, family=family)
    for axes, count in ((model.plot_terms(), axes_count), (model.plot_diagnostics(), 3)):
        axes[0].figure.canvas.draw()
        assert [bool(ax.lines) for ax in axes] == [True] * count


def test_diagnostic_figures_are_independent_and_follow_rc_params():
    model = fit("N ~ AR", paramo)
    first_axes = model.plot_diagnostics()[0]
    first_axes.set_facecolor("red")
    second_axes = model.plot_diagnostics()[0]
    assert plt.gcf() is second_axes.figure is not first_axes.figure
    assert second_axes.get_facecolor() != first_axes.get_facecolor()
    with plt.rc_context({"axes.facecolor": "red"}):
        assert model.plot_diagnostics()[0].get_facecolor() == first_axes.get_facecolor()
