import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aiclab
from aiclab.widgets import stepper

CRIME = aiclab.load("uscrime")
TERMS = list(CRIME.columns.drop("Crime"))
FORWARD_TERMS = {"M", "Ed", "Po1", "U2", "Ineq", "Prob"}


@given(st.frozensets(st.sampled_from(TERMS)))
def test_scores_match_least_squares(model):
    x = np.column_stack([np.ones(47), CRIME[sorted(model)]]).astype(float)
    residuals = CRIME["Crime"] - x @ np.linalg.lstsq(x, CRIME["Crime"])[0]
    expected = 47 * np.log((residuals**2).mean()) + 2 * x.shape[1]
    assert stepper.build_search_space().get_score(model) == pytest.approx(expected)


def test_search_paths_match_r():
    space = stepper.build_search_space()
    assert (space.forward_path[-1], space.backward_path[-1]) == (
        FORWARD_TERMS,
        FORWARD_TERMS | {"U1", "M.F"},
    )
    assert [
        space.get_score(path[0]) for path in (space.forward_path, space.backward_path)
    ] == pytest.approx([561.0235, 514.6488], abs=1e-4)


def get_checked_terms(panel):
    return {term for term, box in panel.controls["history"].checkboxes.items() if box.value}


def click_button(panel, button, click_count=1):
    """Click `button`, and return the checked terms."""
    for _ in range(click_count):
        panel.controls[button].click()
    return get_checked_terms(panel)


def test_best_step_button_follows_stepwise_search():
    panel = stepper.show()
    click_button(panel, "full")
    for move in aiclab.step("Crime ~ .", CRIME).moves:
        before = get_checked_terms(panel)
        assert before ^ click_button(panel, "best") == {move[2:]}
    assert "503.93" in panel.output.value and "lowest of all" in panel.output.value


def test_adding_term_escapes_local_minimum():
    panel = stepper.show()
    assert click_button(panel, "best", click_count=8) == FORWARD_TERMS
    assert "a local minimum" in panel.output.value
    assert "Steps taken</span> <b>6<" in panel.output.value
    panel.controls["history"].checkboxes["U1"].value = True
    assert click_button(panel, "best") == FORWARD_TERMS | {"U1", "M.F"}


def test_undo_reverts_steps_until_initial_state():
    panel = stepper.show()
    initial_output = panel.output.value
    click_button(panel, "best")
    panel.controls["history"].checkboxes["So"].value = True
    assert click_button(panel, "undo") == {"Po1"}
    assert click_button(panel, "undo", click_count=2) == set()
    assert panel.output.value == initial_output
    click_button(panel, "full")
    assert "Steps taken</span> <b>0<" in panel.output.value
    click_button(panel, "empty")
    assert panel.output.value == initial_output
    panel.controls["zoom"].value = True
    assert panel.output.value != initial_output
