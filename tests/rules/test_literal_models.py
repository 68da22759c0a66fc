"""Tests of a model that is written out by hand after a ranking, for each class of model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aiclab.rules import check_code

SETUP = """
import aiclab
import keras
import pmdarima as pm
from arch import arch_model
from lifelines import CoxPHFitter
from pygam import LinearGAM
from statsmodels.tsa.api import ARIMA, SARIMAX, VAR, AutoReg, ETSModel
lake = pd.read_csv("lake.csv")
level = lake["level"]
"""
AUTO_ARIMA = "auto = pm.auto_arima(level, trace=True)"
PRINTED_GRID = """
for order in itertools.product(range(3), range(2), range(3)):
    try:
        print(order, SARIMAX(level, order=order).fit(disp=False).aic)
    except ValueError:
        continue
"""
PRINTED_PAIR = (
    "print(ARIMA(level, order=(1, 0, 0)).fit().aic, ARIMA(level, order=(2, 0, 1)).fit().aic)"
)
SORTED_GRID = """
rows = [[(p, q), ARIMA(level, order=(p, 0, q)).fit().aic] for p in range(3) for q in range(3)]
pd.DataFrame(rows, columns=["order", "AIC"]).sort_values("AIC")
"""
SORTED_FORMULAS = """
formulas = ["level ~ rain", "level ~ rain + heat", "level ~ rain + heat + wind"]
pd.Series({formula: smf.ols(formula, lake).fit().aic for formula in formulas}).sort_values()
"""
PRINTED_SUBSETS = """
for terms in itertools.combinations(["rain", "heat", "wind"], 2):
    print(terms, smf.ols("level ~ " + " + ".join(terms), lake).fit().aic)
"""
ARIMA_SUMMARY = "ARIMA(level, order=(2, 0, 1)).fit().summary()"
OLS_SUMMARY = 'smf.ols("level ~ rain + heat", lake).fit().summary()'
FITS = """
small = smf.ols("level ~ rain", lake).fit()
full = smf.ols("level ~ rain + heat", lake).fit()
other = smf.ols("algae ~ heat", lake).fit()
"""


def get_severity(*cells):
    severities = {finding.severity for finding in check_code([SETUP, *cells])}
    return next((name for name in ("violation", "review") if name in severities), "pass")


@pytest.mark.parametrize("search", [AUTO_ARIMA, PRINTED_GRID, PRINTED_PAIR, SORTED_GRID])
@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (ARIMA_SUMMARY, "violation"),
        ("p, d, q = 2, 0, 1\nSARIMAX(level, order=(p, d, q)).fit().pvalues", "violation"),
        ("model = pm.ARIMA(order=(2, 0, 1))\nmodel.fit(level)\nmodel.summary()", "violation"),
        ("fit = ARIMA(level, order=(2, 0, 1)).fit()\nprint(fit.aic, fit.summary())", "violation"),
        (f"print({ARIMA_SUMMARY}.tables[1])", "violation"),
        (f"# specified in advance\n{ARIMA_SUMMARY}", "review"),
        (f"print({ARIMA_SUMMARY}.tables[2])", "pass"),
        ("ARIMA(level, order=(2, 0, 1)).fit().test_serial_correlation('ljungbox')", "pass"),
        ("acorr_ljungbox(ARIMA(level, order=(2, 0, 1)).fit().resid)", "pass"),
        ("ARIMA(level, order=(2, 0, 1)).fit().get_forecast(5).summary_frame()", "pass"),
        ("ARIMA(lake['algae'], order=(2, 0, 1)).fit().summary()", "pass"),
        ("ARIMA(pd.read_csv('sea.csv')['level'], order=(2, 0, 1)).fit().summary()", "pass"),
        ("ETSModel(level, trend='add').fit().summary()", "pass"),
        (OLS_SUMMARY, "pass"),
    ],
)
def test_severity_after_order_search_depends_on_tested_model(search, cell, expected):
    assert get_severity(search, cell) == expected


@pytest.mark.parametrize(
    ("search", "cell"),
    [
        (SORTED_FORMULAS, OLS_SUMMARY),
        (PRINTED_SUBSETS, OLS_SUMMARY),
        (
            "for terms in itertools.combinations(['rain', 'heat', 'wind'], 2):\n"
            "    print(sm.Logit(lake.ice, lake[list(terms)]).fit().aic)",
            "sm.Logit(lake.ice, lake[['rain', 'heat']]).fit().summary()",
        ),
        (
            "for k in range(3, 9):\n    print(smf.ols(f'level ~ bs(day, df={k})', lake).fit().aic)",
            "smf.ols('level ~ bs(day, df=5)', lake).fit().summary()",
        ),
        (
            "for family in [sm.families.Poisson(), sm.families.NegativeBinomial()]:\n"
            "    print(smf.glm('fish ~ heat', lake, family=family).fit().aic)",
            "smf.glm('fish ~ heat', lake, family=sm.families.Poisson()).fit().summary()",
        ),
        (
            "for p in range(1, 4):\n    print(arch_model(level, p=p, q=1).fit().aic)",
            "arch_model(level, p=2, q=1).fit().summary()",
        ),
        (
            "for trend in ['add', 'mul']:\n    print(ETSModel(level, trend=trend).fit().aic)",
            "ETSModel(level, trend='add').fit().summary()",
        ),
        ("var = VAR(lake)\nvar.select_order(8).summary()", "var.fit(3).summary()"),
        (
            "var = VAR(lake)\nfor lag in range(9):\n    print(var.fit(lag).aic)",
            "var.fit(3).pvalues",
        ),
        ("fit = VAR(lake).fit(maxlags=8, ic='aic')", "fit.summary()"),
        ("ar_select_order(level, 12).ar_lags", "AutoReg(level, 4).fit().summary()"),
        ("auto = pm.AutoARIMA()\nauto.fit(level)", "auto.summary()"),
        (
            "for terms in ['age', 'age + size']:\n"
            "    print(CoxPHFitter().fit(lake, 'days', 'died', formula=terms).AIC_partial_)",
            "ph = CoxPHFitter()\nph.fit(lake, 'days', 'died', formula='age')\nph.print_summary()",
        ),
        (
            "for k in range(5, 20):\n"
            "    print(LinearGAM(n_splines=k).fit(lake[['day']], level).statistics_['AIC'])",
            "LinearGAM(n_splines=9).fit(lake[['day']], level).summary()",
        ),
        (
            "level = level.resample('MS').mean()\n" + PRINTED_GRID,
            ARIMA_SUMMARY,
        ),
        ("auto = pm.auto_arima(level, max p=3)", "auto.summary()"),
    ],
)
def test_summary_of_retyped_winner_is_a_violation(search, cell):
    assert get_severity(search) == "pass"
    assert get_severity(search, cell) == "violation"


@pytest.mark.parametrize(
    "cells",
    [
        [ARIMA_SUMMARY, AUTO_ARIMA],
        ["first = ARIMA(level, order=(1, 1, 0)).fit()", SORTED_GRID, "first.summary()"],
        ["order = (1, 1, 0)", AUTO_ARIMA, "ARIMA(level, order=order).fit().summary()"],
        ["pm.auto_arima(level[:100])", "ARIMA(level[100:], order=(1, 1, 0)).fit().summary()"],
        [SORTED_FORMULAS, ARIMA_SUMMARY],
        ["VAR(lake).fit(ic='aic').test_whiteness().summary()"],
        [PRINTED_SUBSETS, 'smf.ols("level ~ rain + heat + wind", lake).fit().summary()'],
        ["print(max(adfuller(level, autolag='AIC')[4].values()))", ARIMA_SUMMARY],
        [
            "for site in lake.site.unique():\n"
            "    print(ARIMA(lake[lake.site == site].level, order=(2, 0, 1)).fit().aic)",
            ARIMA_SUMMARY,
        ],
        [
            "for name in lake.columns:\n    print(smf.ols(f'{name} ~ rain', lake).fit().aic)",
            "smf.ols('level ~ rain', lake).fit().summary()",
        ],
        [
            FITS,
            "aiclab.compare([full, smf.poisson('level ~ rain + heat', lake).fit()])",
            "small.summary()",
        ],
        [AUTO_ARIMA, "net = keras.Sequential()\nnet.fit(lake, level)\nnet.summary()"],
        [SORTED_FORMULAS, "gam = LinearGAM()\ngam.fit(lake[['day']], lake.heat)\ngam.summary()"],
    ],
)
def test_model_that_was_not_selected_passes(cells):
    assert get_severity(*cells) == "pass"


@pytest.mark.parametrize(
    "cells",
    [
        [PRINTED_PAIR, "ARIMA(level, order=(5, 0, 5)).fit().summary()"],
        [ARIMA_SUMMARY, PRINTED_PAIR, ARIMA_SUMMARY],
        [
            PRINTED_GRID.replace(".aic", ".summary()"),
            SORTED_GRID,
            PRINTED_GRID.replace(".aic", ".pvalues"),
        ],
    ],
)
def test_model_that_may_be_the_winner_goes_to_review(cells):
    assert get_severity(*cells) == "review"


@pytest.mark.parametrize(
    "ranking",
    [
        "aiclab.compare([small, full])",
        "aiclab.compare({'rain': small, 'both': full}, criterion='AICc')",
        "aiclab.compare(dict(rain=small, both=full)).select_top(max_delta=2)",
        "aiclab.compare([small, full] * 20)",
    ],
)
@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("small.summary()", "violation"),
        ("full.pvalues", "violation"),
        ("for fit in (small, full):\n    print(fit.summary())", "violation"),
        ("ranking.best.summary()", "violation"),
        ("other.summary()", "pass"),
        ("shapiro(full.resid), full.params, full.conf_int(), ranking.format_table()", "pass"),
    ],
)
def test_compare_of_fitted_models_is_a_selection(ranking, cell, expected):
    assert get_severity(FITS, f"ranking = {ranking}", cell) == expected


def test_compare_of_fits_to_unnamed_arrays_is_a_selection():
    fits = "y, X = np.load('lake.npy')\nsmall, full = sm.OLS(y, X[:, :2]).fit(), sm.OLS(y, X).fit()"
    assert get_severity(fits, "aiclab.compare([small, full])", "small.summary()") == "violation"


def test_summary_before_compare_passes():
    assert get_severity(FITS, "full.summary()", "aiclab.compare([small, full])") == "pass"


@pytest.mark.parametrize("ranking", ["aiclab.dredge('level ~ rain + heat', lake)", "loaded"])
def test_select_top_is_a_selection(ranking):
    cell = "for model in top:\n    print(model.to_statsmodels().summary())"
    assert get_severity(f"top = {ranking}.select_top(max_delta=2)", cell) == "violation"


@given(st.tuples(*[st.integers(0, 9)] * 3), st.sampled_from([AUTO_ARIMA, PRINTED_GRID]))
def test_any_order_is_a_violation_only_after_an_open_search(order, search):
    summary = f"SARIMAX(level, order={order}).fit().summary()"
    assert get_severity(search, summary) == "violation"
    assert get_severity(summary, search) == "pass"
