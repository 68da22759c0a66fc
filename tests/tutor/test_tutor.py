import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter
from ipywidgets import widget_serialization

from aiclab.errors import AiclabError
from aiclab.tutor import Answer, Feedback, FeedbackKind, Tutor
from aiclab.tutor.feedback import get_feedback_kind

NUMBER = Answer(3.512, "Well done.", [(1.512, "Did you count σ?")])
NUMBERS = Answer([0.6, 0.4], "Well done.")
NAMES = Answer({"Ed", "M.F"}, "Well done.", choices=["Ed", "M.F", "Prob"])
MODELS = Answer({4, 8}, "Well done.")
LETTER = Answer("b", "Well done.")
BOOLEAN = Answer(np.False_, "Well done.")
FUNCTION = Answer(9, "Well done.", [(6, "That doubles.")], extract_value=lambda square: square(3))
ANSWERS = [NUMBER, NUMBERS, NAMES, MODELS, LETTER, BOOLEAN, FUNCTION]


@pytest.mark.parametrize(
    ("answer", "accepted", "rejected"),
    [
        (NUMBER, [3.51, "3.51", np.float32(3.512), pd.Series([3.512])], [3.6, -3.512, np.inf]),
        (NUMBERS, [(0.6, 0.4), pd.Series([0.6, 0.4], index=[4, 8])], [[0.4, 0.6], 0.6]),
        (NAMES, [["M.F", "Ed"], "ed, m.f", pd.Index(["Ed", "M.F"])], [["Ed"], "Ed", []]),
        (NUMBER, [3.5], [3.4, 3.6, 4]),
        (Answer(-102.63, "", [(-102.64, "")], tolerance=0.006), [-102.6, "−102.63"], [-102.64]),
        (Answer(10.3, "", [(10, "That is the count.")]), [10.3], [10]),
        (NAMES, ["y ~ Ed + M.F", ["Ed, M.F"], "ed and m f"], ["Ed + Prob"]),
        (NAMES, [pd.Series({"Ed": True, "M.F": True, "Prob": False})], [pd.Series({"Ed": True})]),
        (MODELS, [[8, 4], np.array([4, 8]), "4, 8"], [4, [4, 8, 2]]),
        (LETTER, ["b", " (B) "], ["a", 2.5, ["a", "b"]]),
        (BOOLEAN, [False, np.False_, "No"], [True, "yes", "perhaps"]),
        (FUNCTION, [lambda x: x**2], [lambda x: x, lambda x: 1 / 0, 9]),
    ],
)
def test_answer_parses_common_input_forms(answer, accepted, rejected):
    for attempt in accepted:
        assert answer.check_attempt(attempt).kind is FeedbackKind.CORRECT
    for attempt in rejected:
        assert answer.check_attempt(attempt).kind is FeedbackKind.INCORRECT


@pytest.mark.parametrize("answer", ANSWERS)
@pytest.mark.parametrize("blank", [..., None, "", "...", [..., ...]])
def test_blank_attempt_is_pending(answer, blank):
    assert answer.check_attempt(blank).kind is FeedbackKind.PENDING


def test_function_returning_ellipsis_is_pending():
    assert FUNCTION.check_attempt(lambda x: ...).kind is FeedbackKind.PENDING


@pytest.mark.parametrize(
    ("answer", "attempt", "expected_text"),
    [
        (NUMBER, 1.51, "count σ"),
        (NUMBER, 10, "10 is too high"),
        (NUMBER, 0, "0 is too low"),
        (NUMBER, np.nan, "a single number"),
        (NUMBER, pd.DataFrame({"a": [1, 2]}), "a single number"),
        (NUMBER, 4, "another decimal place"),
        (NUMBER, 1.5, "count σ"),
        (NUMBER, np.ones(23), "That is 23 numbers"),
        (NUMBERS, [1, 2, 3], "2 numbers"),
        (NUMBERS, [60, 40], "percentage"),
        (NUMBERS, [0.6, 0.7], "1 of the 2 right. At position 2, 0.7 is too high"),
        (NAMES, ["Ed", "Porb"], "`porb` is not one of Ed, M.F, Prob"),
        (MODELS, [8], "1 right, but 1 is missing"),
        (MODELS, [8, 4, 2, 1], "2 right, but 2 of yours do not belong."),
        (MODELS, [8, 2], "1 of yours does not belong and 1 is missing"),
        (MODELS, [2], "None of those"),
        (FUNCTION, lambda x: 2 * x, "doubles"),
        (FUNCTION, lambda x: x / 0, "ZeroDivisionError"),
    ],
)
def test_incorrect_attempt_gets_specific_hint(answer, attempt, expected_text):
    assert expected_text in answer.check_attempt(attempt).message


@given(st.floats(10, 1e5), st.sampled_from([-1, 1]), st.integers(0, 6))
def test_answer_accepts_rounding_and_rejects_nearby_value(magnitude, sign, decimals):
    answer, rounded = (
        Answer(sign * magnitude, "", tolerance=1e-12),
        round(sign * magnitude, decimals),
    )
    assert answer.check_attempt(rounded).kind is FeedbackKind.CORRECT
    assert answer.check_attempt(rounded + 1.11).kind is FeedbackKind.INCORRECT


ATOMS = st.none() | st.integers() | st.floats() | st.complex_numbers() | st.text() | st.binary()
NESTED_VALUES = st.recursive(
    ATOMS, lambda children: st.lists(children) | st.dictionaries(st.text(), children)
)


@pytest.mark.slow
@given(NESTED_VALUES | st.sampled_from([print, pd.NA, 10**400, pd.DataFrame(), object()]))
def test_arbitrary_attempt_never_raises(attempt):
    for answer in ANSWERS:
        assert answer.check_attempt(attempt).message
    assert make_tutor().predict("coin", attempt).message


def test_feedback_escapes_html_and_shows_heading():
    feedback = Feedback(FeedbackKind.INCORRECT, "Not yet.", "Got `<script>`.")
    assert repr(feedback) == "✗ Not yet. Got `<script>`."
    assert "✗ Not yet.</strong> Got <code>&lt;script&gt;</code>." in feedback._repr_html_()


@pytest.mark.parametrize("kind", FeedbackKind)
def test_displayed_feedback_has_kind_in_output_metadata(kind):
    data, metadata = DisplayFormatter().format(Feedback(kind, "Heading.", "Message."))
    assert set(data) == {"text/plain", "text/html"}
    assert get_feedback_kind({"data": data, "metadata": metadata}) is kind


def test_other_output_has_no_feedback_kind():
    assert get_feedback_kind({"output_type": "stream", "text": "○ Not answered yet."}) is None


def make_tutor():
    tutor = Tutor()
    tutor.add_prediction("coin", "b", a="Heads tempts.", b="It is tails.")
    return tutor


def test_predict_does_not_reveal_correct_letter():
    correct, incorrect = make_tutor().predict("coin", "b"), make_tutor().predict("coin", "a")
    assert repr(correct).replace("(b)", "(a)") == repr(incorrect)


def test_prediction_is_mutable_only_before_reveal():
    tutor = make_tutor()
    tutor.predict("coin", "b")
    tutor.predict("coin", "A")
    assert tutor.reveal("coin").message == "Heads tempts. It is tails."
    tutor.predict("coin", "b")
    assert tutor.reveal("coin").kind is FeedbackKind.INCORRECT


def test_reveal_without_choice_leaves_prediction_mutable():
    tutor = make_tutor()
    assert tutor.predict("coin", ...).kind is FeedbackKind.PENDING
    assert tutor.reveal("coin").heading == "The answer is (b)."
    tutor.predict("coin", "b")
    assert tutor.reveal("coin").kind is FeedbackKind.CORRECT


def display_widget(feedback):
    data, _ = DisplayFormatter().format(feedback)
    assert data["text/plain"] == repr(feedback) and feedback.heading in data["text/html"]
    model_id = data["application/vnd.jupyter.widget-view+json"]["model_id"]
    return widget_serialization["from_json"](f"IPY_MODEL_{model_id}", None)


def click_letter(widget, letter):
    widget._handle_custom_msg({"letter": letter}, [])


def test_click_updates_a_reveal_that_already_ran():
    tutor = make_tutor()
    buttons, verdict = map(display_widget, [tutor.predict("coin", ...), tutor.reveal("coin")])
    click_letter(buttons, "a")
    assert 'value="a" aria-pressed="true"' in buttons.html
    assert "You predicted (a); the answer is (b)." in verdict.html
    tutor.predict("coin", "b")
    assert "You predicted (b), which is correct." in verdict.html


def test_clicked_letter_survives_rerun_and_is_locked_by_reveal():
    tutor = make_tutor()
    click_letter(buttons := display_widget(tutor.predict("coin", ...)), "a")
    assert tutor.predict("coin", ...).heading == "You predict (a)."
    assert tutor.reveal("coin").kind is FeedbackKind.INCORRECT
    click_letter(buttons, "b")
    assert "your prediction stays (a)" in buttons.html
    tutor.clear_predictions()
    click_letter(buttons, "b")
    assert tutor.reveal("coin").kind is FeedbackKind.CORRECT


def test_unknown_prediction_name_suggests_closest_match():
    with pytest.raises(AiclabError, match="Did you mean 'coin'"):
        make_tutor().reveal("con")
