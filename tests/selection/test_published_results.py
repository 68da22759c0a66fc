"""Every figure in Greenwood's section 8.13 and in lecture 14 of Massey's course 161.221."""

import os

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import aiclab

SNOW_FORMULA = "Snow.Depth ~ Elevation + Min.Temp + Max.Temp"
_ = np.nan
GREENWOOD_TABLE = pd.DataFrame(
    [
        [-167.5, 0.02408, 1.253, _, 0.8495, 0.8344, 4, -80.855, 169.7, 0.00, 0.568],
        [-213.3, 0.02686, 1.243, 0.9843, 0.8535, 0.8304, 5, -80.541, 171.1, 1.37, 0.286],
        [-80.41, 0.01791, _, _, 0.8087, 0.7996, 3, -83.611, 173.2, 3.51, 0.098],
        [-130.7, 0.02098, _, 1.066, 0.8134, 0.7948, 4, -83.322, 174.6, 4.93, 0.048],
        [179.6, _, _, -5.009, 0.6283, 0.6106, 3, -91.249, 188.5, 18.79, 0.000],
        [178.6, _, -0.2687, -4.624, 0.6308, 0.5939, 4, -91.170, 190.3, 20.63, 0.000],
        [119.5, _, -2.180, _, 0.4131, 0.3852, 3, -96.500, 199.0, 29.29, 0.000],
        [40.21, _, _, _, 0.0000, 0.0000, 2, -102.630, 209.3, 39.55, 0.000],
    ],
    index=[4, 8, 2, 6, 5, 7, 3, 1],
    columns="Intercept Elevation Max.Temp Min.Temp r2 adj_r2 df loglik AIC delta weight".split(),  # noqa: SIM905
)
DECIMALS = {"r2": 4, "adj_r2": 4, "df": 9, "loglik": 3, "AIC": 1, "delta": 2, "weight": 3}
REAL_SNOTEL_PATH = os.environ.get("AICLAB_REAL_SNOTEL")


@pytest.fixture(params=["stand-in", "real"] if REAL_SNOTEL_PATH else ["stand-in"])
def sites(request, monkeypatch):
    if request.param == "stand-in":
        return aiclab.load("snotel_standin")
    monkeypatch.setenv("AICLAB_DATA", os.path.dirname(REAL_SNOTEL_PATH))  # noqa: PTH120
    real = aiclab.load("snotel")
    assert not real.attrs.get("synthetic")
    assert list(real.index) == [name.strip() for name in real.index]
    assert list(real) == list(aiclab.load("snotel_standin"))
    return real


def test_snotel_ranking_matches_greenwood(sites):
    ranking = aiclab.dredge(SNOW_FORMULA, sites.drop(sites.index[[8, 21]]))
    assert list(ranking.table.index) == list(GREENWOOD_TABLE.index)
    for name, decimals in DECIMALS.items():
        assert list(ranking.table[name]) == approx(
            list(GREENWOOD_TABLE[name]), abs=0.51 * 10**-decimals
        )
    for name, values in ranking.coefficients.items():
        assert list(values) == approx(list(GREENWOOD_TABLE[name]), rel=4e-4, nan_ok=True)
    assert ranking.table.adj_r2.idxmax() == 4
    assert ranking[1].loglik - ranking[0].loglik == approx(0.31, abs=0.005)
    assert list(ranking.by("AICc").table.index[:3]) == [4, 2, 8]


def test_snotel_with_all_sites_selects_elevation_only(sites):
    best = aiclab.dredge(SNOW_FORMULA, sites).best
    assert (best.terms, best.nobs, round(best.aic, 1)) == (("Elevation",), 25, 204.1)


def test_paramo_comparison_matches_lecture():
    ranking = aiclab.compare(["N ~ AR + EL + DEc + DNI", "N ~ AR + DEc"], aiclab.load("paramo"))
    assert list(ranking.table.index) == [2, 1]
    assert list(ranking.table.AIC.round(4)) == [95.7644, 98.8237]
    assert [round(model.extract_aic, 2) for model in ranking] == [54.03, 57.09]


def test_uscrime_step_trace_matches_lecture():
    path = aiclab.step("Crime ~ .", aiclab.load("uscrime"))
    assert path.moves == ["- So", "- Time", "- LF", "- NW", "- Po2", "- Pop", "- GDP"]
    scores = [514.65, 512.65, 511.01, 509.37, 507.77, 506.33, 505.07, 503.93]
    assert path.scores == approx(scores, abs=0.005)
    assert list(path.tables[0]) == ["Df", "Sum of Sq", "RSS", "AIC"]
    assert list(path.tables[-1].index[[0, 1, 2, -1]]) == ["<none>", "+ GDP", "- M.F", "- Po1"]
    lines = [" ".join(line.split()) for line in str(path).splitlines()]
    assert lines[lines.index("Start: AIC = 514.65") + 2] == "- So 1 29 1354974 512.65"
    assert set(lines) >= {
        "<none> 1453068 503.93",
        "+ GDP 1 26493 1426575 505.07",
        "- M.F 1 103159 1556227 505.16",
        "- Po1 1 1672038 3125105 537.93",
    }


def test_uscrime_selected_model_matches_lecture():
    crime = aiclab.load("uscrime")
    best = aiclab.step("Crime ~ .", crime).best
    table = best.intervals().round(3)
    assert list(table.index) == ["Intercept", "M", "Ed", "Po1", "M.F", "U1", "U2", "Ineq", "Prob"]
    estimates = [-6426.101, 9.332, 18.012, 10.265, 2.234, -6.087, 18.735, 6.133, -3796.032]
    assert list(table.estimate) == estimates
    assert list(table.se) == [1194.611, 3.350, 5.275, 1.552, 1.360, 3.339, 7.248, 1.396, 1490.646]
    assert (round(best.sigma, 1), best.residual_df) == (195.5, 38)
    assert (round(best.r2, 4), round(best.adj_r2, 4)) == (0.7888, 0.7444)
    assert round(crime.Po1.corr(crime.Po2), 3) == 0.994
    aic_values = [best.extract_aic, best.to_statsmodels().aic, best.aic]
    assert aic_values == approx([503.93, 637.32, 639.32], abs=0.005)


def test_uscrime_aicc_bic_and_forward_search_select_six_terms():
    crime = aiclab.load("uscrime")
    ranking = aiclab.dredge("Crime ~ .", crime)
    assert (len(ranking), (ranking.table.delta < 2).sum()) == (32768, 17)
    forward = aiclab.step("Crime ~ 1", crime, direction="forward", upper="Crime ~ .")
    best_models = [ranking.by("AICc").best, ranking.by("BIC").best, forward.best]
    assert [len(model.terms) for model in best_models] == [6, 6, 6]
