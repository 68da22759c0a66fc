import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aiclab.widgets import overfit


@pytest.mark.parametrize("degree", [0, 1, 3, 12])
def test_rmse_matches_least_squares_in_legendre_basis(degree):
    fits = overfit.simulate_sample(7)
    training_basis, test_basis = (
        np.polynomial.legendre.legvander(hours / 6 - 1, degree)
        for hours in (overfit.TRAINING_HOURS, overfit.TEST_HOURS)
    )
    coefficients, (rss,), *_ = np.linalg.lstsq(training_basis, fits.training_heights)
    assert fits.training_rmse[degree] ** 2 == pytest.approx(rss / 15)
    assert fits.compute_r2(degree) == pytest.approx(1 - rss / (15 * fits.training_heights.var()))
    test_errors = fits.test_heights - test_basis @ coefficients
    assert fits.test_rmse[degree] ** 2 == pytest.approx(np.mean(test_errors**2))


@given(st.integers(0, 10_000))
def test_training_error_is_monotonic_and_test_error_is_not(seed):
    fits = overfit.simulate_sample(seed)
    assert (np.diff(fits.training_rmse) <= 1e-12).all()
    assert fits.compute_r2(14) == pytest.approx(1)
    assert 2 < fits.test_rmse.argmin() < 14


def test_output_updates_with_controls():
    panel = overfit.show()
    assert "Overfitting" in panel.output.value and "1.47 m" in panel.output.value
    for degree, expected in [(1, "Underfitting"), (3, "No other degree"), (14, "1.000")]:
        panel.controls["degree"].value = degree
        assert expected in panel.output.value
    panel.controls["sample_index"].click()
    assert (
        f"{overfit.simulate_sample(overfit.FIRST_SEED + 1).test_rmse[14]:.2f} m"
        in panel.output.value
    )
    assert ">Test data<" not in panel.output.value
    panel.controls["show_test_data"].value = True
    assert ">Test data<" in panel.output.value
