"""Formulas and data follow R's conventions, including where a naive port would differ."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from aiclab import dredge, fit
from aiclab.design.formula import quote_column_name
from tests.datasets import load_dataset

paramo = load_dataset("paramo")
cars = load_dataset("mtcars")


def test_integer_powers_are_computed_as_floats():
    assert cars.hp.dtype.kind == "i"
    assert fit("mpg ~ hp + I(hp^2)", cars).aic == approx(167.60, abs=0.005)
    assert fit("mpg ~ I(hp^8)", cars).aic == approx(209.02, abs=0.005)


COLUMN_NAMES = ["M.T", "C", "I", "Q", "class", "lambda", "Intercept", "weight", "df", "log", "np"]
COLUMN_NAMES += ["T", "pi", "TRUE", "höhe"]
COLUMN_NAMES += ["`a b`", "`2020`", "`a:b`", "`x (cm)`", "`a~b`", "`<b>$x$`", "`.`"]


@pytest.mark.parametrize("name", COLUMN_NAMES)
def test_formula_accepts_any_column_name(name):
    data = cars[["mpg", "wt", "hp"]].set_axis(["mpg", name.strip("`"), "M"], axis=1)
    for template in ("mpg ~ {} + M", "mpg ~ log({}) + I(M^2)", "{} ~ mpg * M", "mpg ~ . - M"):
        model = fit(template.format(name), data)
        assert model.aic == approx(
            fit(template.format("wt").replace("M", "hp"), cars[["mpg", "wt", "hp"]]).aic
        )
        assert fit(model.formula, data).aic == approx(model.aic)
        assert model.coefficients.index.is_unique
    ranking = dredge("mpg ~ .", data, fixed=[name])
    assert len(ranking) == 2
    assert "2 models" in str(ranking)


@pytest.mark.slow
@given(st.text(st.characters(codec="utf-8"), min_size=1).filter(lambda name: name != "mpg"))
def test_quoted_column_name_round_trips_through_formula(name):
    data = cars[["mpg", "wt"]].set_axis(["mpg", name], axis=1)
    for column_name in (name + "\n", name + "\\", "`" + name, name):
        renamed = data.rename(columns={name: column_name})
        assert fit(f"mpg ~ {quote_column_name(column_name)}", renamed).aic == approx(166.0294)


@pytest.mark.parametrize(
    "labels",
    [
        ("no", "yes"),
        (False, True),
        ("No", "Yes"),
        ("FALSE", "TRUE"),
        ("no", "Yes"),
        ("alive", "dead"),
    ],
)
@pytest.mark.parametrize("reverse_levels", [False, True])
def test_binary_response_treats_yes_as_success(labels, reverse_levels):
    births = load_dataset("birthwt")
    births["low"] = births.low.map(dict(enumerate(labels)))
    if reverse_levels and labels[1] != "dead":
        births["low"] = pd.Categorical(births.low, labels[::-1])
    model = fit("low ~ lwt", births, family="binomial")
    assert model.coefficients["lwt"] == approx(-0.0141, abs=5e-5)
    assert f"low = {labels[1]}" in str(model)


def test_offset_is_subtracted_and_included_in_every_submodel():
    model = fit("N ~ AR + offset(EL)", paramo)
    assert model.aic == approx(fit("I(N - EL) ~ AR", paramo).aic)
    assert list(model.predict(paramo)) == approx(list(paramo.N - model.residuals))
    assert list(dredge("N ~ AR + offset(EL)", paramo).table.formula.sort_values()) == [
        "N ~ 1 + offset(EL)",
        "N ~ AR + offset(EL)",
    ]


def test_submodels_without_intercept_keep_all_levels():
    warpbreaks = load_dataset("warpbreaks")
    for formula, row in (
        dredge("breaks ~ wool * tension - 1", warpbreaks).table.set_index("formula").iterrows()
    ):
        assert approx(fit(formula, warpbreaks).aic) == row.AIC


def test_unused_factor_level_is_dropped():
    warpbreaks = load_dataset("warpbreaks").astype({"tension": "category"}).query("tension != 'H'")
    assert list(fit("breaks ~ tension", warpbreaks).coefficients.index) == [
        "Intercept",
        "tension[M]",
    ]


def test_rows_with_zero_weight_or_zero_trials_are_dropped():
    data = paramo.assign(w=[0] + [1] * 13)
    model = fit("N ~ AR", data, weights="w")
    assert (model.nobs, model.bic) == (13, approx(fit("N ~ AR", paramo[1:]).bic))
    trials = pd.DataFrame({"s": [0, 1, 2, 4, 3], "f": [0, 4, 2, 2, 1], "x": range(5)})
    assert fit("cbind(s, f) ~ x", trials, family="binomial").nobs == 4


def test_proportions_with_trials_equal_cbind():
    menarche = load_dataset("menarche").eval("proportion = Menarche / Total")
    counts = fit("cbind(Menarche, Total - Menarche) ~ Age", menarche, family="binomial")
    assert fit("proportion ~ Age", menarche, family="binomial", weights="Total").aic == approx(
        counts.aic
    )


def test_booleans_add_as_integers():
    expected_data = cars.assign(total=1 * (cars.wt > 3) + 1 * (cars.hp > 120))
    assert fit("mpg ~ I((wt > 3) + (hp > 120))", cars).aic == approx(
        fit("mpg ~ total", expected_data).aic
    )


def test_dates_are_converted_to_days():
    data = paramo.assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(paramo.DEc, "D"))
    slope = fit("N ~ DEc", paramo).coefficients["DEc"]
    assert fit("N ~ day", data).coefficients["day"] == approx(slope)


def test_result_shares_no_state_with_input_data():
    data = load_dataset("airquality").astype({"Month": "category"})
    original = data.copy()
    model = fit("Ozone ~ Wind + Month", data)
    ranking = dredge("Ozone ~ .", data, weights="Day")
    pd.testing.assert_frame_equal(data, original)
    data.loc[:, "Wind"] = 0.0
    assert ranking.best.aic == approx(ranking.table.AIC.iloc[0])
    assert list(model.predict()) == approx(list(model.fitted))
    with pytest.raises(AttributeError):
        model.selected = True


@pytest.mark.parametrize(
    ("expression", "query"),
    [
        ("hp > 100 & am", "(hp > 100) & (am == 1)"),
        ("hp > 100 | wt > 3 & !am", "(hp > 100) | (wt > 3) & (am == 0)"),
        ("cyl %in% c(4, 8)", "cyl != 6"),
        ("hp %% 2 != 0", "hp % 2 == 1"),
    ],
)
def test_logical_operators_follow_r_semantics(expression, query):
    model = fit(f"mpg ~ I({expression})", cars)
    assert fit(model.formula, cars).aic == approx(model.aic)
    assert model.aic == approx(fit("mpg ~ flag", cars.assign(flag=cars.eval(query))).aic)
