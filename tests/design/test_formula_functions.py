"""Every formula function and operator agrees with R, or is refused."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from aiclab import AiclabError, fit
from aiclab.design.formula import parse_formula
from aiclab.design.functions import FUNCTIONS
from tests.datasets import DATA_DIRECTORY, load_dataset

CASES = json.loads((DATA_DIRECTORY / "formula_values.json").read_bytes())
cars = load_dataset("mtcars")
cars["kind"] = cars["cyl"].map({4: "tax_all_x", 6: "a~b", 8: "offset("})
cars["cover"] = (cars["hp"] - 120).clip(lower=0)
cars["gappy"] = cars["qsec"].mask(cars.index.isin([1, 14, 15, 16, 27]))
new_cars = cars.iloc[[2, 8, 19]].assign(wt=[1.2, 3.3, 5.8])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["term"])
def test_term_matches_r(case):
    model = fit(f"mpg ~ {case['term']}", cars)
    assert model.aic == approx(case["aic"])
    expected = [np.nan if value == "NA" else value for value in case["coefficients"]]
    assert list(model.coefficients) == approx(expected, rel=1e-5, nan_ok=True)
    assert parse_formula(model.formula, cars.columns) == model.design.formula
    assert model.predict(cars.iloc[[4]]).item() == approx(model.fitted[4])
    if "predictions" in case:
        assert list(model.predict(new_cars)) == approx(case["predictions"])


def test_every_function_has_an_r_case():
    called = re.findall(r"([\w.]+)\(", " ".join(case["term"] for case in CASES))
    assert set(FUNCTIONS) - {name.replace(".", "_") for name in called} == {"C", "center"}
    # Those two are patsy's names, for what R writes as factor(x) and x - mean(x).
    assert fit("mpg ~ C(cyl)", cars).aic == approx(fit("mpg ~ factor(cyl)", cars).aic)
    centered = fit("mpg ~ center(wt)", cars).coefficients
    assert list(centered) == approx(list(fit("mpg ~ I(wt - mean(wt))", cars).coefficients))


def test_row_is_kept_if_its_missing_value_is_not_needed():
    formula = "mpg ~ wt + ifelse(am == 0, gappy, 0)"
    model = fit(formula, cars)
    assert model.cautions[0].startswith("Left out 3 of 32 rows, for missing values in gappy (3).")
    assert list(model.predict()) == approx(list(model.fitted))
    new_rows = {"wt": [3, 3], "am": [0, 1], "gappy": [None, None]}
    assert model.predict(new_rows).isna().tolist() == [True, False]
    assert fit("mpg ~ np.where(gappy > 18, 1, 0)", cars).nobs == 27  # NumPy takes NaN as true


def test_as_numeric_counts_unused_levels_as_r_does():
    data = cars.assign(rating=pd.Categorical(cars["carb"], range(1, 9)))
    assert fit("mpg ~ as.numeric(rating)", data).aic == approx(fit("mpg ~ carb", cars).aic)


def test_cut_labels_intervals_as_r_does():
    names = fit("mpg ~ cut(hp, 3) - 1", cars).coefficients.index
    assert [name[11:-1] for name in names] == ["(51.7,146]", "(146,241]", "(241,335]"]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("mpg ~ I(wt * hp %% 7)", "ambiguous"),
        ("mpg ~ I(wt * cyl %in% c(4, 6))", "ambiguous"),
        ("mpg ~ I(carb %in% 1:3 + 1)", "ambiguous"),
        ("mpg ~ cut(carb, 0:3^2)", "Cannot read"),
        ("mpg ~ I(carb %in% 1:9999999999)", "10,000 steps"),
        ("mpg ~ I(wt - wt[1])", "square brackets"),
        ("mpg ~ sqrt(wt, hp)", "Cannot evaluate"),
        ("mpg ~ I(wt - sum(wt, hp))", "Cannot evaluate"),
        ("mpg ~ np.maximum(wt, drat, gear)", "output array"),
        ("mpg ~ pow(wt, 2)", "no function 'pow'"),
        ("mpg ~ log(factor(cyl))", "needs numbers"),
        ("mpg ~ ifelse(log(wt - 3) > 0, 1, 0)", "undefined"),
        ("mpg ~ relevel(factor(gear), ref = 3)", "a level or a position"),
        ("mpg ~ cut(wt, c(2, 3, 6))", "none of the intervals"),
        ("mpg ~ ns(am, 2)", "knots"),
        ("mpg ~ poly(wt, 1e9, raw = TRUE)", "degree must be"),
        ("mpg ~ I(wt * 9^9^9^9)", "infinite"),
        ("mpg ~ (wt])", "Cannot read"),
        ("mpg ~ (-1)/wt", "Cannot read"),
        ("mpg ~ " + "(" * 2000 + "wt" + ")" * 2000, "Cannot read"),
        ('c(kind, TRUE, "k") ~ wt', "Cannot evaluate"),
    ],
    ids=lambda value: value[:40],
)
def test_formula_that_would_differ_from_r_is_refused(formula, message):
    with pytest.raises(AiclabError, match=message):
        fit(formula, cars)


@pytest.mark.parametrize("terms", ["(.)^3", "*".join(f"x{index}" for index in range(18))])
def test_oversized_expansion_is_refused(terms):
    with pytest.raises(AiclabError, match="more than 2,000 terms"):
        parse_formula(f"y ~ {terms}", ["y", *(f"x{index}" for index in range(60))])


def test_large_exponent_stops_at_the_highest_interaction():
    assert len(parse_formula("mpg ~ (wt + hp + am)^99999999", cars.columns).terms) == 7


OPERANDS = ["wt", "am", "kind", "gappy", ".", "0", "1", "2", "-1", "1e9", "TRUE", "Inf", "'a~b'"]
OPERATORS = [" + ", " - ", "*", "/", ":", "^", "%%", " %in% ", " == ", " > ", " & ", "|", ", "]
EXPRESSIONS = st.recursive(
    st.sampled_from(OPERANDS),
    lambda children: (
        st.builds("{}{}{}".format, children, st.sampled_from(OPERATORS), children)
        | st.builds("{}({})".format, st.sampled_from(["", "!", "np.sort", *FUNCTIONS]), children)
    ),
    max_leaves=6,
)
NOISE = st.sampled_from([""] * 30 + [*"()[]{}`'\"~=\\#;\n\0é_", "_column_1(", "_all_(", "lambda"])


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@settings(max_examples=300)
@given(st.just("mpg") | EXPRESSIONS, EXPRESSIONS, NOISE, st.integers(0, 30))
def test_any_formula_gives_a_model_or_an_aiclab_error(response, terms, noise, index):
    formula = f"{response} ~ {terms}"
    data = cars[["mpg", "wt", "am", "kind", "gappy"]]
    try:
        model = fit(formula[:index] + noise + formula[index:], data)
    except AiclabError as error:
        assert str(error)
    else:
        assert np.isfinite(model.aic) and model.formula in repr(model).replace("\n", " ")
