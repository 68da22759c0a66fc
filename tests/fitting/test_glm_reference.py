"""Links, the gamma family, QAICc and separation, against R's results in `tests/data/glm`."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize, special

from aiclab import compare, dredge, fit, step

DIRECTORY = Path(__file__).parents[1] / "data" / "glm"
EXPECTED = json.loads((DIRECTORY / "expected.json").read_text())
DATA, TITANIC, SURVEYS = (
    pd.read_csv(DIRECTORY / f"{name}.csv") for name in ("data", "titanic", "surveys")
)
COUNT_FORMULA = "count ~ x + z + g + w"
DREDGE_CASES = {
    "gamma": ("size ~ x * g + z", DATA, {"family": "gamma", "link": "log", "criterion": "AICc"}),
    "qaicc": (COUNT_FORMULA, DATA, {"family": "poisson", "criterion": "QAICc", "c_hat": 2.5}),
    "exclusive": (
        COUNT_FORMULA,
        DATA,
        {"family": "poisson", "mutually_exclusive": [("x", "z"), ("g", "w", "z")]},
    ),
    "titanic": ("Survived ~ Class * Sex * Age", TITANIC, {"family": "binomial", "weights": "Freq"}),
    "titanic_counts": ("Freq ~ Class * Age * Survived", TITANIC, {"family": "poisson"}),
}


def assert_scores_match(ranking, expected):
    expected_scores = dict(zip(expected["numbers"], expected["scores"], strict=True))
    assert ranking.table[ranking.criterion].to_dict() == approx(expected_scores, rel=1e-6)


@pytest.mark.parametrize(
    "case", EXPECTED["fits"], ids=lambda case: "-".join(map(str, case["options"].values()))
)
def test_fit_matches_r(case):
    model = fit(case["formula"], DATA, **case["options"])
    assert (model.df, model.loglik) == (case["df"], approx(case["loglik"], rel=1e-8))
    averaged = compare([case["formula"]], DATA, **case["options"]).predict(DATA[:2], se=True)
    actual = {
        "deviance": model.deviance,
        "estimate": model.coefficients.tolist(),
        "se": model.intervals()["se"].tolist(),
        "prediction": model.predict(DATA[:2]).tolist(),
        "prediction_se": averaged["se"].tolist(),
        "standardised": model.standardised_residuals[:2].tolist(),
        "cooks": model.cooks_distance[:2].tolist(),
    }
    for name, values in actual.items():
        assert values == approx(case[name], rel=1e-4, abs=1e-6), name
    lower, upper = model.band(DATA)
    assert ((lower < model.fitted) & (model.fitted < upper)).all()
    assert f"with the {case['options']['link']} link" in str(pickle.loads(pickle.dumps(model)))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The .* link function does not respect the domain")
def test_statsmodels_refit_has_same_family_and_link():
    for case in EXPECTED["fits"]:
        results = fit(case["formula"], DATA, **case["options"]).to_statsmodels()
        assert results.bse.tolist() == approx(case["se"], rel=1e-3)


@pytest.mark.parametrize("name", DREDGE_CASES)
def test_dredge_matches_mumin(name):
    formula, data, options = DREDGE_CASES[name]
    assert_scores_match(dredge(formula, data, **options), EXPECTED["rankings"][name])


@pytest.mark.parametrize(("survey", "expected"), list(enumerate(EXPECTED["occupancy"], 1)))
def test_occupancy_survey_matches_r(survey, expected):
    rows, binary_formula = SURVEYS[SURVEYS.survey == survey], "I(count > 0) ~ habitat * temp"
    assert_scores_match(dredge(binary_formula, rows, family="binomial"), expected["binomial"])
    assert_scores_match(
        dredge("count ~ habitat * temp", rows, family="poisson"), expected["poisson"]
    )
    assert step(binary_formula, rows, family="binomial").best.aic == approx(expected["step"])
    negbin = fit("count ~ habitat + temp", rows, family="negbin")
    assert negbin.aic == approx(expected["negbin"], rel=1e-4)
    assert (negbin.problem == "separated") == (rows.groupby("habitat")["count"].sum() == 0).any()


def test_inverse_link_band_is_unbounded_where_interval_includes_zero():
    model = fit("size ~ x", DATA, family="gamma")
    x_near_pole = -0.95 * model.coefficients["Intercept"] / model.coefficients["x"]
    (lower,), (upper,) = model.band({"x": [x_near_pole]})
    assert 0 < lower < upper == np.inf


@pytest.mark.parametrize(("family", "link"), [("poisson", "identity"), ("binomial", "log")])
def test_maximum_on_boundary_matches_constrained_optimizer(family, link):
    rng = np.random.default_rng(1)
    x = np.column_stack([np.ones(60), rng.normal(size=(60, 3))])
    counts = rng.poisson(np.exp(1.5 * x[:, 1]))
    y, sign = (counts, 1) if family == "poisson" else (np.minimum(counts, 1), -1)

    def compute_loss(beta):
        margin = sign * x @ beta
        clipped = np.maximum(margin, 1e-12)
        if family == "poisson":
            return (margin - y * np.log(clipped) + special.gammaln(y + 1)).sum()
        return (y * margin - (1 - y) * np.log(-np.expm1(-clipped))).sum()

    constraint = optimize.LinearConstraint(sign * x, lb=1e-8)
    expected = optimize.minimize(
        compute_loss,
        [sign, 0, 0, 0],
        method="SLSQP",
        jac="3-point",
        constraints=constraint,
        tol=1e-10,
    )
    data = dict(zip("yabc", [y, *x.T[1:]], strict=True))
    model = fit("y ~ .", data, family=family, link=link)
    assert model.loglik == approx(-expected.fun, abs=1e-5)
    assert "BOUNDARY" in [caution.kind.name for caution in model.cautions]
