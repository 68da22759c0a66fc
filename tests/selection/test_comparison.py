"""Comparison of models that were specified in advance."""

from pytest import approx

from aiclab import compare, fit, step
from tests.datasets import load_dataset

cars = load_dataset("mtcars")


def test_all_candidates_use_the_same_complete_rows():
    air = load_dataset("airquality")
    ranking = compare(["Ozone ~ Wind + Temp", "Ozone ~ Wind + Temp + Solar.R"], air)
    assert ranking.table.delta.iloc[1] == approx(4.7, abs=0.05)
    assert [model.nobs for model in ranking] == [111, 111]
    assert "42 of 153 rows, for missing values in Ozone (37), Solar.R (7)" in ranking.cautions[0]
    assert "42 of 153" in step("Ozone ~ Wind", air, upper="~ Wind + Solar.R").cautions[0]
    assert fit("Wind ~ Temp", air).nobs == 153


def test_compare_uses_one_spelling_per_interaction():
    names = compare(["mpg ~ wt * hp", "mpg ~ hp * wt + am"], cars).coefficients.columns
    assert [name for name in names if ":" in name] == ["wt:hp"]
