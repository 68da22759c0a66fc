import numpy as np
import pytest
from scipy import stats

from aiclab.widgets import grouping

GROUP_COUNT = grouping.GROUP_COUNT


@pytest.mark.parametrize("intercept_sd", [0, 1])
def test_closed_form_loglik_matches_a_grid_search(intercept_sd):
    size, rng = 4, np.random.default_rng(0)
    y = rng.normal(size=(GROUP_COUNT, size)) + intercept_sd * rng.normal(size=(GROUP_COUNT, 1))
    residuals = y - y.mean()
    between_ss = size * (residuals.mean(axis=1) ** 2).sum()
    independent, mixed = grouping.compute_neg2_logliks(
        between_ss, (residuals**2).sum() - between_ss, size
    )
    scores = []
    for correlation in np.linspace(0, 0.9, 200):
        matrix = np.where(np.eye(size), 1, correlation)
        variance = (residuals * (residuals @ np.linalg.inv(matrix))).mean()
        scores.append(-2 * stats.multivariate_normal.logpdf(residuals, cov=variance * matrix).sum())
    assert independent - mixed == pytest.approx(scores[0] - min(scores), abs=0.01)


@pytest.mark.parametrize("is_between", [True, False])
def test_rate_with_groups_ignored_matches_explicit_regressions(is_between):
    size, index, rng = 4, 5, np.random.default_rng(1)
    correlation, nobs = grouping.CORRELATIONS[index], GROUP_COUNT * size
    y = np.sqrt(correlation) * rng.normal(size=(5000, GROUP_COUNT)).repeat(size, axis=1)
    y += np.sqrt(1 - correlation) * rng.normal(size=y.shape)
    treatment = np.arange(nobs) // size % 2 if is_between else np.arange(nobs) % 2
    r = stats.zscore(y, axis=1) @ stats.zscore(treatment) / nobs
    expected = np.mean(-nobs * np.log(1 - r**2) > 2)
    rates = grouping.simulate_selection_rates(size, is_between)
    assert rates[0, index] == pytest.approx(expected, abs=0.02)
    assert rates[1] == pytest.approx(1 / 6, abs=0.04)


def test_output_updates_with_controls():
    panel = grouping.show()
    assert "independent" in panel.output.value
    panel.controls["correlation"].value = 0.4
    assert "<b>55%</b>" in panel.output.value
    panel.controls["is_between"].value = False
    assert "miss a real effect" in panel.output.value
