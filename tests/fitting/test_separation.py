"""A separated fit is ranked by the limit of its likelihood, and its unbounded parts are marked."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from aiclab import compare, dredge, fit, step
from aiclab.results.cautions import CautionKind
from tests.datasets import SEPARATED_DATA

SURVEY = pd.DataFrame(
    {
        "habitat": np.repeat(["bog", "fen", "pasture"], 6),
        "count": [5, 0, 16, 9, 1, 7, 2, 0, 1, 8, 0, 3, 0, 0, 0, 0, 0, 0],
        "temp": [11, 14, 12, 15, 10, 13, 13, 12, 15, 11, 14, 10, 12, 15, 11, 14, 13, 10],
    }
)
CASES = [
    ("count", {"family": "poisson"}),
    ("I(count * 10^7)", {"family": "poisson"}),
    ("count", {"family": "negbin"}),
    *(
        ("I(count > 0)", {"family": "binomial", "link": link})
        for link in ("logit", "probit", "cloglog")
    ),
]


def get_separation_caution(result):
    (caution,) = (item for item in result.cautions if item.kind is CautionKind.SEPARATION)
    return caution


@pytest.mark.parametrize(("response", "options"), CASES)
def test_bounded_estimates_equal_those_without_separated_level(response, options):
    formula = f"{response} ~ habitat + temp"
    model = fit(formula, SURVEY, **options)
    expected = fit(formula, SURVEY[SURVEY.habitat != "pasture"], **options)
    assert (model.problem, model.df) == ("separated", expected.df + 1)
    assert model.loglik == approx(expected.loglik)
    intervals = model.intervals()
    assert intervals.drop("habitat[pasture]").values == approx(expected.intervals().values, 1e-4)
    assert intervals.loc["habitat[pasture]", "estimate"] == -np.inf
    assert intervals.loc["habitat[pasture]"].isna().tolist() == [False, True, True, True]
    assert np.isnan(model.band(SURVEY)[1]).tolist() == (SURVEY.habitat == "pasture").tolist()
    assert "where habitat = pasture" in get_separation_caution(model)


def test_separated_baseline_level_keeps_other_predictions():
    data = SURVEY.replace({"pasture": "arable"})
    model = fit("count ~ habitat", data, family="poisson")
    assert model.coefficients.tolist() == [-np.inf, np.inf, np.inf]
    new_data = {"habitat": ["arable", "bog"]}
    assert model.predict(new_data).tolist() == approx([0, 38 / 6], abs=1e-8)
    assert model.band(new_data)[:, 1] == approx(
        38 / 6 * np.exp(np.array([-1.96, 1.96]) / 38**0.5), 1e-4
    )
    assert "only zeros where habitat = arable." in get_separation_caution(model)


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
def test_complete_separation_has_likelihood_of_one(link):
    path = step("y ~ 1", SEPARATED_DATA, family="binomial", link=link, upper="~ x + z")
    assert (path.best.formula, path.best.aic) == ("y ~ x", approx(4))
    assert path.best.fitted.tolist() == approx(SEPARATED_DATA.y.tolist(), abs=1e-8)
    assert "8 rows is predicted exactly from x" in get_separation_caution(path)


def test_extreme_row_is_not_separation():
    data = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, 9999], "y": [0, 1, 0, 1, 0, 1, 1]})
    assert fit("y ~ x", data, family="binomial").problem is None


def test_caution_names_cell_of_interaction():
    data = SURVEY[:12].assign(warm=lambda rows: (rows.temp == 14) * 1)
    data = pd.concat([data, pd.DataFrame({"habitat": ["bog"], "count": [4], "warm": [1]})])
    model = fit("count ~ habitat * warm", data, family="poisson")
    assert "only zeros where habitat = fen and warm = 1." in get_separation_caution(model)


def test_ranking_averages_over_separated_fits():
    ranking = dredge("count ~ habitat + temp", SURVEY, family="poisson")
    assert ranking.best.terms == ("habitat",)
    assert "model 2, 4: only zeros where habitat = pasture" in get_separation_caution(ranking)
    assert "in model 2:" in get_separation_caution(ranking.select_top(max_delta=0))
    assert ranking.coefficients["habitat[pasture]"][2] == -np.inf
    averages = ranking.averaged_coefficients()
    assert averages.loc["habitat[pasture]", "full"] == -np.inf
    assert np.isnan(averages.loc["habitat[pasture]", "full_se"])
    assert np.isfinite(averages.drop("habitat[pasture]")).all(axis=None)
    assert ranking.predict()[SURVEY.habitat == "pasture"].max() < 1e-6


def test_saturated_count_model_is_ranked():
    table = {"n": [30, 5, 4, 25], "a": list("ppqq"), "b": list("stst")}
    ranking = compare(["n ~ a + b", "n ~ a * b"], table, family="poisson")
    assert (ranking.best.residual_df, ranking.best.problem) == (0, None)
    assert "Deviance = 0.00 on 0 residual df" in str(ranking.best)
    assert "Set aside" not in str(ranking)


def test_unbounded_intercept_has_the_sign_of_its_limit():
    data = {
        "seen": [0, 0, 0, 1, 1, 0, 1, 0, 0],
        "habitat": ["bog"] * 3 + ["dune"] * 6,
        "year": [2001, 2003, 2005, *range(2001, 2007)],
    }
    coefficients = fit("seen ~ habitat + year", data, family="binomial").coefficients
    assert coefficients["year"] < -0.5  # so the intercept is near +2,000 at every Newton step
    assert coefficients.tolist()[:2] == [-np.inf, np.inf]


@pytest.mark.parametrize("family", ["poisson", "binomial"])
def test_a_separated_level_converges_in_few_iterations(family, monkeypatch):
    data = pd.DataFrame({"y": [0, 0, 0, 0, 1, 0, 1, 1], "group": list("aaaabbbb")})
    expected = fit("y ~ 1", data[4:], family=family).loglik
    monkeypatch.setattr("aiclab.fitting.newton.MAX_ITERATIONS", 15)  # plain steps need over 20
    assert fit("y ~ group", data, family=family).loglik == approx(expected, abs=1e-8)
