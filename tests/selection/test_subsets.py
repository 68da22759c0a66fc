"""All-subsets selection."""

from aiclab import dredge, step
from tests.datasets import load_dataset

paramo = load_dataset("paramo")
cars = load_dataset("mtcars")


def test_submodels_respect_marginality():
    assert len(dredge("mpg ~ wt * hp", cars)) == 5
    assert len(dredge("mpg ~ wt + I(wt^2)", cars)) == 4
    assert len(dredge("mpg ~ poly(wt, 3) + factor(cyl)", cars)) == 4
    assert dredge("mpg ~ wt * hp + am", cars, fixed="hp:wt").included[["wt", "hp"]].all(axis=None)
    assert list(step("mpg ~ wt * hp", cars).tables[0].index) == ["<none>", "- wt:hp"]


def test_dredge_orders_tied_models_by_number():
    ranking = dredge("N ~ z + AR + b", paramo.assign(z=paramo.AR * 3, b=paramo.AR + 1))
    assert list(ranking.table.index) == [2, 3, 4, 5, 6, 7, 8, 1]
    assert ranking.table.delta.is_monotonic_increasing
