"""Fit statistics that are common to all families."""

import pandas as pd
import pytest
from pytest import approx

from aiclab import dredge, fit
from tests.datasets import load_dataset

paramo = load_dataset("paramo")
quine = load_dataset("quine")


@pytest.mark.parametrize("perturbation", [0, 1e-10])
@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_aliased_column_has_nan_coefficient_and_no_df(perturbation, family):
    data = paramo.assign(scaled_AR=2 * paramo.AR + perturbation * paramo.EL)
    model = fit("N ~ AR + scaled_AR + DEc", data, family=family)
    assert list(model.coefficients.isna()) == [False, False, True, False]
    assert model.aic == approx(fit("N ~ AR + DEc", data, family=family).aic)
    assert "Not estimated" in str(model)


def test_r2_without_intercept_is_uncentered():
    assert fit("breaks ~ 0 + tension", load_dataset("warpbreaks")).r2 == approx(0.862, abs=5e-4)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_results_are_independent_of_batch_size(family, monkeypatch):
    def compute_results():
        ranking = dredge("Days ~ Eth * Age + Sex + Lrn", quine, family=family)
        return pd.concat([ranking.table, ranking.coefficients]), ranking.predict(quine, se=True)

    expected_tables = compute_results()
    monkeypatch.setattr("aiclab.fitting.least_squares.BATCH_ELEMENT_COUNT", 300)
    monkeypatch.setattr("aiclab.design.qr.BLOCK_ROW_COUNT", 7)
    monkeypatch.setattr("aiclab.results.averaging.BATCH_ELEMENT_COUNT", 1)
    for expected, actual in zip(expected_tables, compute_results(), strict=True):
        pd.testing.assert_frame_equal(expected, actual)
