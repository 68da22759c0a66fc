"""The criteria count parameters as R does."""

import numpy as np
from pytest import approx

from aiclab import compare, dredge, fit
from tests.datasets import load_dataset

paramo = load_dataset("paramo")
quine = load_dataset("quine")
ABSENCE_FORMULA = "Days ~ Eth + Sex + Age + Lrn"


def test_df_counts_error_variance():
    model = fit("N ~ AR + DEc", paramo)
    assert (model.df, model.aic, model.bic) == approx((4, 95.764, 98.321), abs=5e-4)
    weight = dredge("y ~ .", load_dataset("cement"), criterion="AICc").table.weight.iloc[0]
    assert weight == approx(0.566, abs=5e-4)


def test_penalty_counts_theta_and_c_hat():
    assert fit(ABSENCE_FORMULA, quine, family="negbin").aic == approx(1109.15, abs=0.005)
    c_hat = fit(ABSENCE_FORMULA, quine, family="poisson").c_hat
    assert c_hat == approx(13.1668, abs=5e-4)
    ranking = compare([ABSENCE_FORMULA], quine, family="poisson", criterion="QAIC", c_hat=c_hat)
    assert ranking.table.QAIC.iloc[0] == approx(189.56, abs=0.005)
    unscaled_se = fit(ABSENCE_FORMULA, quine, family="poisson").intervals().se
    assert list(ranking.best.intervals().se) == approx(list(unscaled_se * c_hat**0.5))


def test_aic_is_default_and_aicc_is_infinite_with_too_few_rows():
    assert dredge("N ~ .", paramo).criterion == "AIC"
    ranking = dredge("N ~ .", paramo[:6], criterion="AICc")
    assert np.isinf(ranking.table.AICc[ranking.table.df >= 5]).all()
    assert ranking.best.df < 5
    assert "AICc is infinite" in " ".join(ranking.cautions)
