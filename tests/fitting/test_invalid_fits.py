"""Saturated, exact and unconverged fits are never selected."""

import numpy as np
import pytest

from aiclab import AiclabError, dredge, fit, step
from tests.datasets import load_dataset

paramo = load_dataset("paramo")


@pytest.mark.parametrize(
    ("formula", "data", "family", "problem"),
    [
        ("N ~ .", paramo[:5], "gamma", "saturated"),
        ("N ~ .", paramo.assign(reciprocal=1 / paramo.N), "gamma", "exact"),
        ("N ~ .", paramo[:5], "gaussian", "saturated"),
        ("N ~ .", paramo.assign(twice=2 * paramo.N), "gaussian", "exact"),
    ],
)
def test_ranking_puts_invalid_fit_last_with_zero_weight(formula, data, family, problem):
    ranking = dredge(formula, data, family=family)
    assert ranking.best.problem is None
    assert (ranking[-1].problem, ranking.table.weight.iloc[-1]) == (problem, 0)
    assert f"Excluded from the ranking as {problem}" in str(ranking)
    assert f"The fit is {problem}" in str(ranking[-1])
    assert np.isfinite(ranking.predict(data, se=True)).all(axis=None)


def test_fit_raises_if_unconverged(monkeypatch):
    monkeypatch.setattr("aiclab.fitting.newton.MAX_ITERATIONS", 1)
    with pytest.raises(AiclabError, match="unconverged"):
        fit("N ~ AR", paramo, family="poisson")


def test_step_does_not_move_to_invalid_fit():
    path = step("N ~ 1", paramo.assign(twice=2 * paramo.N), upper="~ twice")
    assert path.best.terms == ()
    assert "+ twice (exact)" in str(path)
