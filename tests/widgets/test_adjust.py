import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aiclab.widgets import adjust


def fit_least_squares(pupils, *columns):
    """Return the slope of the first column, and the AIC."""
    nobs = len(pupils)
    x = np.column_stack([np.ones(nobs), pupils[list(columns)]])
    beta, (rss,), *_ = np.linalg.lstsq(x, pupils["mark"])
    return beta[1], nobs * (np.log(2 * np.pi * rss / nobs) + 1) + 2 * (len(columns) + 2)


def read_table_values(panel):
    """Return AIC, Δ and the slope, for the unadjusted and the adjusted model."""
    cells = re.findall(r"<td>([−+]?[\d,.]+)</td>", panel.output.value)
    return np.reshape([float(cell.replace("−", "-").replace(",", "")) for cell in cells], (2, 3))


@pytest.mark.parametrize("strength", [0.3, 1])
@pytest.mark.parametrize("role", adjust.SCENARIOS)
def test_only_correct_adjustment_recovers_total_effect(role, strength):
    pupils = adjust.simulate_pupils(role, strength, 100_000, seed=1)
    unadjusted, adjusted = (
        fit_least_squares(pupils, "hours")[0],
        fit_least_squares(pupils, "hours", "covariate")[0],
    )
    unbiased, biased = (adjusted, unadjusted) if role == "confounder" else (unadjusted, adjusted)
    assert unbiased == pytest.approx(adjust.TOTAL_EFFECT, abs=0.05)
    assert biased < adjust.TOTAL_EFFECT - 0.5


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.sampled_from(list(adjust.SCENARIOS)), st.floats(0.1, 1), st.integers(0, 1000))
def test_adjusted_data_have_adjusted_slope(role, strength, seed):
    pupils = adjust.simulate_pupils(role, strength, 30, seed)
    slope = fit_least_squares(adjust.adjust_for_covariate(pupils), "hours")[0]
    assert slope == pytest.approx(fit_least_squares(pupils, "hours", "covariate")[0])


@pytest.mark.parametrize("role", adjust.SCENARIOS)
def test_table_matches_least_squares_and_aic_prefers_adjustment(role):
    panel = adjust.show()
    panel.controls["role"].value = role
    panel.controls["seed"].click()
    pupils = adjust.simulate_pupils(role, 1, 200, seed=1)
    (unadjusted, unadjusted_aic), (adjusted, adjusted_aic) = (
        fit_least_squares(pupils, "hours"),
        fit_least_squares(pupils, "hours", "covariate"),
    )
    assert read_table_values(panel) == pytest.approx(
        np.array(
            [
                [unadjusted_aic, unadjusted_aic - adjusted_aic, unadjusted],
                [adjusted_aic, 0, adjusted],
            ]
        ),
        abs=0.051,
    )
    assert unadjusted_aic - adjusted_aic > 10


def test_collider_bias_persists_in_larger_sample():
    panel = adjust.show()
    small_sample = read_table_values(panel)
    panel.controls["nobs"].value = 5000
    large_sample = read_table_values(panel)
    assert (
        small_sample[1, 2] < 0
        and large_sample[1, 2] < 0
        and large_sample[0, 1] > 10 * small_sample[0, 1]
    )
    panel.controls["strength"].value = 0.3
    assert 0 < read_table_values(panel)[1, 2] < 1.5 and read_table_values(panel)[1, 1] == 0


def test_output_updates_with_controls():
    panel = adjust.show()
    assert "Mark affects Rating" in panel.output.value
    assert "held fixed" in panel.output.value and "Fitted slope: −" in panel.output.value
    panel.controls["adjust"].value = False
    assert "held fixed" not in panel.output.value and "Fitted slope: +" in panel.output.value
    panel.controls["role"].value = "mediator"
    assert "Hours affects Mark" not in panel.output.value
    panel.controls["strength"].value = 0.5
    assert "Hours affects Mark" in panel.output.value
