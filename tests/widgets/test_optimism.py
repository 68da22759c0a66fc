import numpy as np
import pytest
from scipy.stats import ks_2samp, norm

from aiclab.widgets import optimism


@pytest.mark.parametrize("nobs", optimism.SAMPLE_SIZES)
def test_mean_optimism_matches_exact_formula(nobs):
    draws, df = optimism.simulate_optimism(nobs), optimism.DF_VALUES
    error = draws.mean(axis=1) - 2 * df * nobs / (nobs - df - 1)
    assert (np.abs(error) < 4 * draws.std(axis=1) / np.sqrt(optimism.RUN_COUNT)).all()


@pytest.mark.parametrize(("nobs", "df"), [(14, 2), (14, 8), (47, 4)])
def test_optimism_distribution_matches_explicit_regressions(nobs, df):
    rng = np.random.default_rng(0)
    design = np.column_stack([np.ones(nobs), rng.exponential(size=(nobs, df - 2))])
    training_y, test_y = rng.normal(design.sum(axis=1, keepdims=True), 3, (2, nobs, 10_000))
    fitted = design @ np.linalg.lstsq(design, training_y)[0]
    sigma = np.sqrt(np.mean((training_y - fitted) ** 2, axis=0))
    expected = 2 * (
        norm.logpdf(training_y, fitted, sigma) - norm.logpdf(test_y, fitted, sigma)
    ).sum(axis=0)
    assert (
        ks_2samp(expected, optimism.simulate_optimism(nobs)[df - 2], method="asymp").statistic
        < 0.02
    )


def test_output_updates_with_controls():
    panel = optimism.show()
    assert "about right" in panel.output.value and "<b>8.0</b>" in panel.output.value
    panel.controls["nobs"].value = 14
    panel.controls["df"].value = 5
    assert "Last parameter adds</span> <b>5.1</b>" in panel.output.value
    panel.controls["df"].value = 6
    assert f"<b>{optimism.simulate_optimism(14)[4].mean():.1f}</b>" in panel.output.value
    assert "penalty is 50%" in panel.output.value
