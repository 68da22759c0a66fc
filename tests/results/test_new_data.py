"""Prediction for new rows."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from aiclab import dredge, fit
from tests.datasets import load_dataset

paramo = load_dataset("paramo")
cars = load_dataset("mtcars")


@pytest.mark.parametrize(
    "term",
    [
        "poly(wt, 2)",
        "scale(wt)",
        "I(wt - mean(wt))",
        "I(wt / sd(wt))",
        "bs(wt, df=4)",
        "factor(cyl)",
    ]
    + [
        "relevel(factor(cyl), ref=6)",
        "I(wt > 3)",
        "log(wt, 2)",
        "np.sqrt(wt)",
        "wt %in% factor(am)",
    ],
)
def test_predict_reuses_training_transform_state(term):
    model = fit(f"mpg ~ {term}", cars)
    assert list(model.predict(cars.iloc[[4, 9]])) == approx(list(model.fitted.iloc[[4, 9]]))
    assert list(model.predict(cars.iloc[[4]])) == approx([model.fitted.iloc[4]])
    assert fit(model.formula, cars).aic == approx(model.aic)


def test_predict_returns_nan_for_missing_value():
    new_data = {"AR": [1, np.nan], "DEc": [100, 100]}
    for result in (fit("N ~ AR + DEc", paramo), dredge("N ~ AR + DEc", paramo)):
        assert list(result.predict(new_data).isna()) == [False, True]


def test_predict_returns_nan_for_unobserved_level_combination():
    warpbreaks = load_dataset("warpbreaks").query("wool == 'A' or tension != 'M'")
    predicted = fit("breaks ~ wool * tension", warpbreaks).predict(
        {"wool": ["A", "B"], "tension": "M"}
    )
    assert list(predicted.isna()) == [False, True]


def test_predict_coerces_values_to_training_types():
    days = pd.date_range("2020-01-01", periods=32, freq="3D")
    data = cars.assign(day=days, month=days.to_period("M"))
    model = fit("mpg ~ day + month + am + factor(cyl)", data)
    row = {"day": "2020-01-01", "month": "2020-01", "am": True, "cyl": "6"}
    assert model.predict(row).item() == approx(model.fitted.iloc[0])
    assert model.predict(data.iloc[0]).item() == approx(model.fitted.iloc[0])
