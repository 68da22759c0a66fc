"""A model's statistics, against statsmodels."""

import pytest
import statsmodels.api as sm
from hypothesis import given
from pytest import approx

from aiclab import fit
from tests.datasets import load_dataset
from tests.random_data import SEEDS, build_matrix, generate_data


def test_to_statsmodels_preserves_binomial_counts():
    model = fit(
        "cbind(Menarche, Total - Menarche) ~ Age", load_dataset("menarche"), family="binomial"
    )
    assert model.to_statsmodels().aic == approx(model.aic)


@pytest.mark.slow
@given(SEEDS)
def test_intervals_and_diagnostics_match_statsmodels(seed):
    data, _, _ = generate_data(seed)
    model, reference = (
        fit("y ~ .", data),
        sm.OLS(data.y, build_matrix(data, data.columns[:4])).fit(),
    )
    influence = reference.get_influence()
    assert model.intervals(0.9)[["lower", "upper"]].to_numpy() == approx(
        reference.conf_int(0.1).to_numpy()
    )
    assert list(model.leverage) == approx(list(influence.hat_matrix_diag))
    assert list(model.cooks_distance) == approx(list(influence.cooks_distance[0]))
    assert list(model.standardised_residuals) == approx(list(influence.resid_studentized_internal))
    assert list(model.to_statsmodels().pvalues) == approx(list(reference.pvalues))
