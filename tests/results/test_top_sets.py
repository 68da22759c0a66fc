"""Top sets and the intervals of averages. tests/data/top_sets/generate.R writes R's answers."""

import json

import numpy as np
import pandas as pd
import pytest

import aiclab
from aiclab import AiclabError
from tests.datasets import DATA_DIRECTORY

EXPECTED = json.loads((DATA_DIRECTORY / "top_sets" / "expected.json").read_text())
SEARCHES = {
    "cement": ("y ~ .", "gaussian"),
    "airquality": ("Ozone ~ Solar.R + Wind + Temp + Day", "gaussian"),
    "birthwt": ("low ~ age + lwt + ftv", "binomial"),
}
CEMENT = aiclab.load("cement")


@pytest.fixture(scope="module")
def ranking():
    return aiclab.dredge("y ~ .", CEMENT, criterion="AICc")


@pytest.mark.parametrize("name", SEARCHES)
def test_top_set_matches_mumin(name):
    (formula, family), data, expected = SEARCHES[name], aiclab.load(name), EXPECTED[name]
    top = aiclab.dredge(formula, data, family=family, criterion="AICc").select_top(max_delta=4)
    assert top.table.index.tolist() == expected["models"]
    assert top.weights == pytest.approx(expected["weights"])
    assert top.predict(data.head(3)).tolist() == pytest.approx(expected["predictions"])
    for average in ("full", "conditional"):
        table = pd.DataFrame(expected[average]).replace("(Intercept)", "Intercept")
        table = table.set_index("name").sort_index()
        actual = top.intervals(0.9, average).sort_index()[table.columns]
        assert actual.to_numpy() == pytest.approx(table.to_numpy(), rel=1e-4)


def test_top_set_keeps_the_rows_and_cautions_of_the_whole_set():
    air = aiclab.load("airquality").assign(noise=lambda d: np.where(d.index < 40, np.nan, d.Day))
    ranking = aiclab.compare(["Ozone ~ Temp + Wind", "Ozone ~ noise", "Ozone ~ 1"], air)
    top = ranking.select_top(max_delta=2)
    assert (len(top), top.nobs, top.cautions) == (1, ranking.nobs, ranking.cautions)
    assert top.best.selected and top.best.aic == ranking.best.aic
    assert "1 kept of 3 models" in str(top)


def test_top_set_omits_the_terms_that_its_models_lack(ranking):
    top = ranking.select_top(max_delta=0)
    assert list(top.included) == list(top.summed_weights().index) == ["x1", "x2"]
    assert list(top.coefficients) == list(top.intervals().index) == ["Intercept", "x1", "x2"]
    pd.testing.assert_series_equal(top.predict(CEMENT[["x1", "x2"]]), top.best.predict())


@pytest.mark.parametrize("threshold", np.random.default_rng(0).uniform(0.3, 1, 5).tolist())
def test_cumulative_weight_keeps_the_fewest_models_that_reach_it(ranking, threshold):
    top = ranking.select_top(cumulative_weight=threshold)
    assert ranking.weights[: len(top) - 1].sum() < threshold <= ranking.weights[: len(top)].sum()
    assert top.table["formula"].equals(ranking.table["formula"].head(len(top)))
    assert set(top.by("BIC").index) == set(top.index)


def test_top_set_keeps_ties_and_drops_invalid_fits():
    data = CEMENT.eval("copy = x4").eval("exact = 2 * y")
    ranking = aiclab.compare(["y ~ x4", "y ~ copy", "y ~ 1", "y ~ exact"], data)
    assert len(ranking.select_top(cumulative_weight=0.1)) == 2
    assert len(ranking.select_top(cumulative_weight=1)) == len(ranking.select_top(np.inf)) == 3


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_delta": 2, "cumulative_weight": 0.9},
        {"max_delta": -1},
        {"max_delta": np.nan},
        {"max_delta": "2"},
        {"cumulative_weight": 95},
    ],
)
def test_invalid_threshold_is_refused(ranking, options):
    with pytest.raises(AiclabError, match="max_delta|cumulative_weight"):
        ranking.select_top(**options)


@pytest.mark.parametrize(
    "fit_function", [aiclab.fit, lambda f, *a, **k: aiclab.compare([f], *a, **k)]
)
@pytest.mark.parametrize(
    ("name", "interval", "weights"),
    [
        ("confidence", "confidence", None),
        ("prediction", "prediction", None),
        ("weighted", "prediction", "x3"),
    ],
)
def test_linear_intervals_match_r(fit_function, name, interval, weights):
    result = fit_function("y ~ x1 + x2", CEMENT, weights=weights)
    expected = pytest.approx(np.array(EXPECTED["intervals"][name]))
    assert result.predict(CEMENT.head(3), interval=interval, level=0.9).to_numpy() == expected
    assert result.predict(interval=interval, level=0.9).to_numpy()[:3] == expected


def test_averaged_prediction_limits_match_mumin(ranking):
    top = ranking.select_top(max_delta=4)
    table = top.predict(CEMENT.head(3), se=True, interval="confidence", level=0.9)
    assert table.to_numpy() == pytest.approx(np.array(EXPECTED["intervals"]["averaged"]))


def test_prediction_interval_needs_a_linear_model_and_its_weights():
    model = aiclab.fit("y ~ x1", CEMENT, weights="x3")
    for data in ({"x1": [1]}, {"x1": [1], "x3": [0]}):
        with pytest.raises(AiclabError, match="column 'x3' of positive numbers"):
            model.predict(data, interval="prediction")
    with pytest.raises(AiclabError, match="needs a linear model"):
        aiclab.dredge("x1 ~ x2", CEMENT, family="poisson").predict(interval="prediction")


def test_averaged_limits_for_a_probability_stay_in_range():
    births, new_data = aiclab.load("birthwt"), {"lwt": [100, 400], "age": [20, 45]}
    ranking = aiclab.dredge("low ~ lwt + age", births, family="binomial")
    table = ranking.predict(new_data, interval="confidence")
    assert table.eval("0 < lower < estimate < upper < 1").all()
    limits = ranking.select_top(0).predict(new_data, interval="confidence")[["lower", "upper"]]
    assert pytest.approx(ranking.best.band(new_data)) == limits.to_numpy().T


def test_coefficient_of_an_empty_cell_has_no_average():
    data = aiclab.load("warpbreaks").query("not (wool == 'B' and tension == 'M')")
    table = aiclab.dredge("breaks ~ wool * tension", data).intervals()
    assert table.loc["wool[B]:tension[M]"].isna().all()
    assert len(table.dropna()) == len(table) - 1


def test_coefficients_with_different_links_are_not_averaged():
    fits = [aiclab.fit("y ~ x1", CEMENT, family="gamma", link=link) for link in ("log", "inverse")]
    with pytest.raises(AiclabError, match="different links"):
        aiclab.compare(fits).averaged_coefficients()


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
@pytest.mark.parametrize("formula", ["breaks ~ wool * tension", "breaks ~ wool * tension - 1"])
def test_unobserved_mix_of_levels_predicts_nan(family, formula):
    data = aiclab.load("warpbreaks").query("not (wool == 'B' and tension == 'M')")
    new_data = {"wool": ["B", "B", "A"], "tension": ["M", "L", "M"]}
    ranking = aiclab.dredge(formula, data, family=family)
    assert ranking.predict(new_data).isna().tolist() == [True, False, False]
    assert ranking.predict(new_data, se=True).isna().sum(axis=1).tolist() == [2, 0, 0]
    additive = aiclab.dredge(formula, data, family=family, max_terms=2)
    assert additive.predict(new_data).notna().all()
