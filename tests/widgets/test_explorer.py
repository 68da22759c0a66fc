"""The explorer's Python side. tests/pages/ clicks it in a browser."""

import re
import zlib

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

import aiclab
from aiclab.errors import AiclabError
from aiclab.widgets.explorer.payload import MISSING_EXPONENT, encode_decimals

SNOTEL_FORMULA = "Snow.Depth ~ Elevation + Min.Temp + Max.Temp"


@pytest.fixture(scope="module")
def snow():
    sites = aiclab.load("snotel_standin")
    return sites.drop(sites.index[[8, 21]])


@pytest.fixture(scope="module")
def crime():
    return aiclab.load("uscrime")


def unpack_arrays(explorer):
    """Decode the arrays that the browser receives."""
    buffer, arrays = np.frombuffer(zlib.decompress(explorer._packed_arrays), np.uint8), {}
    for name, dtype, length in explorer._metadata["layout"]:
        planes, buffer = np.split(buffer, [length * np.dtype(dtype).itemsize])
        arrays[name] = np.frombuffer(planes.reshape(-1, length).T.tobytes(), "<" + dtype)
    assert buffer.size == 0
    return arrays


def make_noise_data(predictor_count, row_count=40):
    values = np.random.default_rng(0).normal(size=(row_count, predictor_count + 1))
    return pd.DataFrame(values, columns=["y", *(f"x{i}" for i in range(predictor_count))])


def test_explorer_starts_mean_only_and_tracks_selection(snow):
    explorer = aiclab.explore(SNOTEL_FORMULA, snow)
    assert explorer.selected == () and explorer.model.aic == pytest.approx(209.3, abs=0.05)
    explorer.selected = {"Max.Temp", "Elevation"}
    assert explorer.selected == ("Elevation", "Max.Temp")
    assert explorer.model.aic == pytest.approx(169.7, abs=0.05) and explorer.model.selected
    explorer.set_state({"selected": ["Elevation"], "criterion": "BIC"})  # as a click does
    assert (explorer.model.formula, explorer.criterion) == ("Snow.Depth ~ Elevation", "BIC")


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("selected", ["Elevaton"], "Did you mean 'Elevation'"),
        ("selected", [2], "no term"),
        ("selected", None, "list of terms"),
        ("criterion", "QAIC", "AIC, AICc, BIC"),
    ],
)
def test_invalid_trait_value_raises_and_keeps_state(snow, name, value, message):
    explorer = aiclab.explore(SNOTEL_FORMULA, snow, fixed="Elevation")
    with pytest.raises(AiclabError, match=message):
        setattr(explorer, name, value)
    assert (explorer.selected, explorer.criterion) == (("Elevation",), "AIC")


def test_selection_includes_fixed_and_lower_order_terms():
    quine = aiclab.load("quine")
    explorer = aiclab.explore("Days ~ Sex * Age + Eth * Lrn", quine, fixed=["Lrn:Eth"])
    fixed_terms = {"Eth", "Lrn", "Eth:Lrn"}
    assert set(explorer.selected) == fixed_terms and explorer._metadata["modelCount"] == 5
    explorer.selected = ["Age:Sex"]
    assert set(explorer.selected) == fixed_terms | {"Sex", "Age", "Sex:Age"}


@pytest.mark.slow
def test_switch_limit_is_sixteen():
    assert (
        aiclab.explore("y ~ .", make_noise_data(17), fixed=["x0"])._metadata["modelCount"] == 2**16
    )
    with pytest.raises(AiclabError, match=r"17 terms.*fixed=.*step\(\)"):
        aiclab.explore("y ~ .", make_noise_data(17))


@pytest.mark.slow
def test_payload_matches_statsmodels(crime):
    explorer = aiclab.explore("Crime ~ .", crime)
    arrays, terms = unpack_arrays(explorer), explorer._metadata["terms"]
    assert len(explorer._packed_arrays) < 60 * 2**15
    for mask in np.random.default_rng(0).integers(1, 2**15, 25):
        included = [term for term in terms if mask & term["bit"]]
        fit = sm.OLS(
            crime["Crime"], sm.add_constant(crime[[term["label"] for term in included]])
        ).fit()
        assert arrays["minus_2_loglik"][mask] == pytest.approx(-2 * fit.llf)
        assert arrays["df"][mask] == len(included) + 2
        assert arrays["adj_r2"][mask] == round(1e4 * fit.rsquared_adj)
        for term in included:
            ((column, _),) = term["columns"]
            slope = (
                arrays[f"significand {column}"][mask] * 10.0 ** arrays[f"exponent {column}"][mask]
            )
            assert slope == pytest.approx(float(f"{fit.params[term['label']]:.4g}"))


@pytest.mark.parametrize("criterion", ["AIC", "AICc", "BIC"])
@pytest.mark.parametrize(
    ("formula", "name", "options"),
    [
        ("N ~ .", "paramo", {"weights": "EL"}),
        ("N ~ 1", "paramo", {}),
        ("N ~ 0 + AR + DEc", "paramo", {}),
        ("breaks ~ wool * tension", "warpbreaks", {"family": "poisson"}),
        ("Days ~ Sex * Age + Eth", "quine", {"family": "negbin", "fixed": ["Eth"]}),
        ("low ~ lwt + factor(race) + smoke", "birthwt", {"family": "binomial"}),
        ("Ozone ~ Solar.R + Wind", "airquality", {}),
    ],
)
def test_payload_scores_ranks_and_weights_match_dredge(formula, name, options, criterion):
    data = aiclab.load(name)
    explorer = aiclab.explore(formula, data, criterion=criterion, **options)
    ranking = aiclab.dredge(formula, data, criterion=criterion, **options)
    arrays, metadata = unpack_arrays(explorer), explorer._metadata["criteria"][criterion]
    bits = np.array([term["bit"] for term in explorer._metadata["terms"]], int)
    masks = ranking.included.to_numpy(int) @ bits
    scores = (
        arrays["minus_2_loglik"][masks]
        + np.array(metadata["penalties"], float)[arrays["df"][masks]]
    )
    assert scores == pytest.approx(ranking.table[criterion])
    assert arrays[f"{criterion} rank"][masks].tolist() == list(range(len(ranking)))
    assert arrays[f"{criterion} weight"][masks] / 1000 == pytest.approx(ranking.weights, abs=5e-4)
    assert metadata["bestMask"] == masks[0]
    assert f"n = {ranking.nobs}" in explorer._repr_mimebundle_()["text/html"]


def test_invalid_fit_has_message_and_no_score():
    data = make_noise_data(2).assign(y=lambda table: 2 * table["x0"])
    explorer = aiclab.explore("y ~ x0 + x1", data)
    arrays = unpack_arrays(explorer)
    assert np.isnan(arrays["minus_2_loglik"]).tolist() == [False, True, False, True]
    assert "no residual" in explorer._metadata["problemMessages"][arrays["AIC problem"][1]]
    explorer.selected = ["x0"]
    assert explorer.model.problem == "exact"
    assert "∞" in explorer._repr_mimebundle_()["text/html"]


def test_aicc_is_omitted_when_undefined_for_all_models():
    assert list(
        aiclab.explore("y ~ x0", make_noise_data(1, row_count=3))._metadata["criteria"]
    ) == ["AIC", "BIC"]


@pytest.mark.parametrize(
    ("formula", "name", "family", "expected"),
    [
        ("Ozone ~ Solar.R", "airquality", "gaussian", "Left out 42 of 153 rows"),
        ("Days ~ Sex", "quine", "poisson", "Overdispersion"),
        ("low ~ lwt", "birthwt", "binomial", "log-odds"),
    ],
)
def test_footer_reports_scale_and_cautions(formula, name, family, expected):
    assert expected in aiclab.explore(formula, aiclab.load(name), family=family)._metadata["footer"]


@given(st.floats(1e-100, 1e100), st.sampled_from([-1, 1]))
def test_encode_decimals_keeps_four_significant_digits(magnitude, sign):
    significands, exponents = encode_decimals(np.array([sign * magnitude, 9.9996, 0, np.nan]))
    assert 1000 <= abs(significands[0]) <= 9999
    assert significands[0] * 10 ** exponents[0] == pytest.approx(
        sign * magnitude, rel=5.01e-4, abs=0
    )
    assert (significands[1], exponents[1], significands[2], exponents[3]) == (
        1000,
        -2,
        0,
        MISSING_EXPONENT,
    )


def test_fallback_shows_scores_and_escapes_names(snow):
    name = "</script><img src=x onerror=hacked><!--"
    explorer = aiclab.explore("Snow.Depth ~ .", snow.rename(columns={"Elevation": name}))
    explorer.selected = [name]
    html = explorer._repr_mimebundle_()["text/html"]
    page = BeautifulSoup(html, "html.parser")
    assert len(page("script")) == 1 and not page.select("[onerror]")
    assert [cell.text for cell in page.select(".highlighted td")] == [
        f"3. {name}",
        "3",
        "173.22",
        "3.51",
    ]
    assert set(re.findall(r"https?://[\w.]+", html)) <= {"http://www.w3.org"}


def test_separated_fit_has_score_and_infinite_slope():
    data = make_noise_data(2).assign(y=lambda table: table["x0"] > 0)
    explorer = aiclab.explore("y ~ x0 + x1", data, family="binomial", link="probit")
    arrays, metadata = unpack_arrays(explorer), explorer._metadata
    assert (metadata["criteria"]["AIC"]["bestMask"], arrays["AIC problem"].any()) == (1, False)
    slope = arrays["significand 1"][1], arrays["exponent 1"][1]
    assert slope == (1, metadata["missingExponent"])
    assert "on the probit scale" in metadata["footer"]
    assert "predicted exactly from x0" in metadata["footer"]


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_plotted_points_are_the_selected_models_fitted_values(family):
    birds = aiclab.load("paramo")
    explorer = aiclab.explore("N ~ AR + EL + DEc", birds, family=family)
    explorer.selected, mask = ["AR", "DEc"], 0b101
    data, arrays = explorer._metadata["data"], unpack_arrays(explorer)
    fitted = np.array([arrays[f"fitted {row}"][mask] for row in range(14)]) / data["maxPosition"]
    expected = birds["N"] - explorer.model.fitted
    assert (data["observed"] - fitted) * data["span"] == pytest.approx(expected, abs=2e-3)
    assert 1 <= arrays["residual limit"][mask] / expected.abs().max() < 2.5


def test_names_that_truncation_would_confuse_are_wrapped(snow):
    data = make_noise_data(2).set_axis(["y", "temperature1", "temperature2"], axis=1)
    assert aiclab.explore("y ~ .", data)._metadata["hasLongNames"]
    assert not aiclab.explore(SNOTEL_FORMULA, snow)._metadata["hasLongNames"]
