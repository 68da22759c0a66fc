"""Lesson 8's rewriting task accepts true sentences and rejects false ones."""

import pytest

from aiclab.tutor import FeedbackKind
from aiclab.tutor.lesson08 import tutor


@pytest.mark.parametrize(
    "sentence",
    [
        "Dropping inequality raises AIC by 17.3.",
        "Dropping inequality causes AIC to rise by 17.",
        "Adding Ineq lowers AIC by 17.33.",
        "Inequality lowers AIC by 17.3.",
        "AIC drops by 17.3 when inequality is included.",
        "If we leave inequality out, AIC goes up by 17.3.",
        "If inequality is dropped, the AIC is 17.3 higher.",
        "AIC is 17.3 lower with inequality than without it.",
        "The winner is 17.3 AIC units better than the model without inequality.",
        "Keeping inequality lowers AIC by 17.3, so we should not drop it.",
        "Inequality improves the model (ΔAIC = 17.3 without it).",
        "Inequality improves predictions and AIC is 17.3 higher without it.",
        "Higher inequality goes with more crime: AIC worsens by 17.3 without it.",
        "Inequality need not cause crime, but AIC rises by 17.3 without it.",
        "Inequality is important; without it AIC goes up from 639.3 to 656.6.",
        "Adding inequality takes AIC from 657 to 639.",
        "AIC is 503.9 with inequality and 521.3 without it.",
        "Without inequality AIC is 656.6, compared with 639.3 for the selected model.",
        "Inequality is far from useless: dropping it raises AIC by 17.3.",
        "Inequality is not unimportant, as AIC rises by 17.3 without it.",
        "Dropping inequality raises AIC by 17.3, but that does not prove a real effect.",
        "When inequality is added, AIC drops 17.3 points.",
        "Without inequality, the increase in AIC is 17.3.",
        "Without inequality, delta AIC = 17.3.",
        "If we drop inequality, AIC is 17.3 units higher.",
        "If we delete Ineq, the AIC become 17.3 more big.",
        "We cannot drop inequality without raising AIC by 17.3.",
    ],
)
def test_rewrite_accepts_true_sentence(sentence):
    assert tutor.check("rewrite", sentence).kind is FeedbackKind.CORRECT


@pytest.mark.parametrize(
    ("sentence", "advice"),
    [
        ("Dropping inequality lowers AIC by 17.3.", "direction"),
        ("Without inequality, AIC falls by 17.3.", "direction"),
        ("AIC drops by 17.3 when inequality is removed.", "direction"),
        ("Adding inequality raises AIC by 17.3.", "direction"),
        ("Inequality should be kept: dropping it reduces AIC by 17.3.", "direction"),
        ("Inequality causes crime, as AIC rises by 17.3 without it.", "cause"),
        ("Inequality is useless: dropping it raises AIC by 17.3.", "is important"),
        ("Without Ineq the model is 17 units worse.", "Name the criterion"),
        ("Removing inequality does not raise AIC by 17.3.", "direction"),
        ("Dropping inequality raises AIC by 17.3%.", "how much"),
        ("Dropping Po1 raises AIC by 17.3.", "which term"),
        ("Dropping inequality raises AIC by 34.", "how much"),
        ("When inequality is removed, AIC drops 17.3 points.", "direction"),
        ("Removing inequality drops the AIC by 17.3.", "direction"),
        ("Without inequality AIC goes from 656.6 to 639.3.", "direction"),
        ("Dropping inequality lowers AIC from 639.3 to 656.6.", "direction"),
        ("AIC is 656.6 with inequality and 639.3 without it.", "direction"),
        ("Dropping inequality raises AIC by 17.3, which proves its effect is real.", "prove"),
        ("Inequality definitely matters: AIC is 17.3 higher without it.", "prove"),
        ("Inequality has an AIC of 17.3.", "difference"),
        ("Dropping inequality raises AIC to 17.3.", "difference"),
        ("Inequality improves the model, whose AIC is 17.3.", "difference"),
        ("Inequality is not important: dropping it raises AIC by 17.3.", "is important"),
        (17.3, "whole sentence"),
        (["Ineq", 17.3], "whole sentence"),
    ],
)
def test_rewrite_explains_false_or_incomplete_sentence(sentence, advice):
    feedback = tutor.check("rewrite", sentence)
    assert feedback.kind is FeedbackKind.INCORRECT and advice in feedback.message


@pytest.mark.parametrize(
    ("sentence", "expected_text"),
    [
        ("Inequality is a useful predictor (ΔAIC = 17 without it).", "Right"),
        ("Without Ineq, AIC is 17.3 higher. I give no p-value, as AIC chose the model.", "Right"),
        ("Inequality is significant, and AIC rises by 17.3 without it.", "still reports a test"),
        ("Inequality is an important predictor of crime.", "add the evidence"),
        ("Dropping inequality raises AIC by 34.0.", "by how much"),
        ("Higher inequality causes more crime. Its ΔAIC is 17.3.", "cannot show a cause"),
        ("...", "Not answered"),
    ],
)
def test_rewrite_feedback_depends_on_sentence_content(sentence, expected_text):
    assert expected_text in repr(tutor.check("rewrite", sentence))
