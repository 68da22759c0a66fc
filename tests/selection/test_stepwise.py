"""Stepwise selection."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from aiclab import dredge, fit, step
from tests.datasets import load_dataset
from tests.random_data import CONDITIONINGS, SEEDS, generate_data

paramo = load_dataset("paramo")
quine = load_dataset("quine")
ABSENCE_FORMULA = "Days ~ Eth + Sex + Age + Lrn"


def test_step_drops_aliased_terms_first_and_breaks_ties_in_order():
    data = paramo.assign(scaled_AR=paramo.AR * 3, scaled_DEc=paramo.DEc / 2)
    assert step("N ~ AR + scaled_AR + DEc + scaled_DEc + DNI", data).moves == [
        "- scaled_DEc",
        "- scaled_AR",
        "- DNI",
    ]
    assert step("N ~ DEc", data, upper="~ DEc + scaled_AR + AR").moves == ["+ scaled_AR"]


def test_step_adds_and_drops_terms_within_dot_scope():
    path = step("y ~ x4", load_dataset("cement"), upper="~ .", criterion="BIC")
    assert path.moves == ["+ x1", "+ x2", "- x4"]


def test_negbin_step_refits_theta():
    first_table = step(ABSENCE_FORMULA, quine, family="negbin").tables[0]
    assert first_table.AIC["- Eth"] == approx(
        fit(ABSENCE_FORMULA + " - Eth", quine, family="negbin").aic
    )


@pytest.mark.parametrize("start", ["tension:wool", "tension / wool"])
def test_step_starts_from_interaction_without_main_effects(start):
    path = step(f"breaks ~ {start}", load_dataset("warpbreaks"), upper="~ wool * tension")
    assert path.scores == approx([model.extract_aic for model in path.models])


@pytest.mark.slow
@given(
    SEEDS, st.sampled_from(CONDITIONINGS), st.sampled_from(["AIC", "AICc", "BIC"]), st.booleans()
)
def test_step_stops_at_local_minimum(seed, conditioning, criterion, forward):
    data, _, _ = generate_data(seed, conditioning, row_count=25, column_count=6)
    path = step("y ~ 1" if forward else "y ~ .", data, upper="~ .", criterion=criterion)
    ranking = dredge("y ~ .", data, criterion=criterion)
    distance = (ranking.included != ranking.included.columns.isin(path.best.terms)).sum(axis=1)
    scores = ranking.table[criterion]
    assert scores[distance == 0].item() <= scores[distance == 1].min() + 1e-6
    refitted = [getattr(model, criterion.lower()) for model in path.models]
    assert list(np.diff(path.scores)) == approx(list(np.diff(refitted)), abs=1e-6)
