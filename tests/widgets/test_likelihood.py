import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import aiclab
from aiclab.widgets import likelihood

ALL_SITES = aiclab.load("snotel_standin")
SITES = likelihood.extract_snow_data(ALL_SITES.drop(ALL_SITES.index[[8, 21]]))


def test_estimates_match_published_values():
    _, slope, _ = estimates = SITES.estimate_parameters()
    assert slope == pytest.approx(17.91, abs=0.005)
    assert SITES.compute_log_densities(*estimates).sum() == pytest.approx(-83.611, abs=0.0005)


@given(st.floats(20, 60), st.floats(0, 30), st.floats(2, 30))
def test_log_densities_match_scipy_and_do_not_exceed_maximum(height, slope, sigma):
    predicted = height + slope * (SITES.elevation - SITES.elevation.mean()) / 1000
    log_densities = SITES.compute_log_densities(height, slope, sigma)
    assert np.allclose(log_densities, norm.logpdf(SITES.depth, predicted, sigma))
    assert (
        log_densities.sum()
        <= SITES.compute_log_densities(*SITES.estimate_parameters()).sum() + 1e-9
    )


def test_output_updates_with_controls():
    panel = likelihood.show()
    assert "σ is too small" in panel.output.value
    panel.controls["sigma"].value = 30
    assert "σ is too large" in panel.output.value
    panel.controls["maximize"].click()
    assert "This is the maximum" in panel.output.value and "−83.61" in panel.output.value
    panel.controls["slope"].value = 15
    assert "move the line" in panel.output.value


@pytest.mark.parametrize("parameters", [(45, 12, 3), (20, 0, 2), (40, 18, 30)])
def test_log_density_axis_holds_every_site(parameters):
    chart = likelihood.build_log_density_chart(SITES, *parameters)
    assert chart.y_axis.low <= min(SITES.compute_log_densities(*parameters).min(), -10)


def test_show_uses_snow_argument():
    panel = likelihood.show(ALL_SITES)
    panel.controls["maximize"].click()
    loglik = aiclab.fit("Snow.Depth ~ Elevation", ALL_SITES).loglik
    assert f"−{-loglik:.2f}" in panel.output.value


@pytest.mark.parametrize("data", [aiclab.load("paramo"), "snotel", ALL_SITES.head(2)])
def test_show_rejects_invalid_data(data):
    with pytest.raises(aiclab.AiclabError, match="Snow.Depth against Elevation"):
        likelihood.show(data)
