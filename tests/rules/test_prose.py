from itertools import pairwise

import pytest

from aiclab.errors import AiclabError
from aiclab.rules import Cell, check_cells, check_text
from aiclab.rules.prose.answers import load_weights
from aiclab.rules.prose.lexicon.phrases import Phrases
from aiclab.rules.prose.lexicon.signals import SIGNALS
from aiclab.rules.prose.normalization import normalize_text
from aiclab.rules.prose.sentences import find_clause_starts, split_sentences
from tests.rules.helpers import get_rules, get_verdict

GOOD_REPORT = """
I ranked all eight models by AIC. The top model has Elevation and Max.Temp, and the runner-up is
close (ΔAIC = 1.4). The mean-only model is 39.6 units behind. The residual plots look fine.
I give no p-values, because AIC chose the model.
"""


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"$p \leq 1.2 \times 10^{-9}$", "p < 1.2 x 10^-9"),
        ("<i>P</i> &lt; .05", "p < .05"),
        ("P−Values", "p-value"),
        ("Pr(>|t|)", "p-value"),
        ("It isn’t signifigant", "it is not significant"),
        ("insignifcant", "non-significant"),
        ("H₀", "null hypothesis"),
        ("This signifies a sufficient fit", "this signifies a sufficient fit"),
    ],
)
def test_normalize_text_gives_each_concept_one_spelling(source, expected):
    assert " ".join(normalize_text(source).split()) == expected


def test_phrases_expand_word_classes_and_gaps():
    phrases = Phrases("BE ~2 small, red .. fox")
    assert phrases.search("it was really very small")
    assert phrases.search("a red and quick fox")
    assert not phrases.search("it was not at all small")
    assert not phrases.search("this smallholding")


def test_split_sentences_ignores_abbreviations_decimals_and_line_wraps():
    sentences = split_sentences("Max.Temp adds 0.3, e.g. at\nhigh sites. It helps.\n\n- one\n- two")
    assert [sentence.text for sentence in sentences] == [
        "max.temp adds 0.3, e.g. at high sites.",
        "it helps.",
        "one",
        "two",
    ]
    assert [sentence.paragraph_index for sentence in sentences] == [0, 0, 1, 1]


def test_clauses_start_at_conjunctions():
    text = "although i should not say it, area matters but sex does not"
    assert [text[start:end] for start, end in pairwise((*find_clause_starts(text), None))] == [
        "although i should not say it, ",
        "area matters ",
        "but sex does not",
    ]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Area has p = 0.003.", "p-value"),
        ("Area is not significant.", "significant"),
        ("We reject the null hypothesis for area.", "test"),
        ("The interval excludes zero, so the effect is real.", "interval-as-test"),
    ],
)
def test_violation_names_its_rule_and_quotes_only_its_sentence(text, rule):
    (finding,) = check_text(f"{GOOD_REPORT} {text} That is all.")
    assert (finding.rule, finding.severity, finding.cell, finding.quote) == (
        rule,
        "violation",
        0,
        text,
    )
    assert "lesson 8" in str(finding)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The interval for area includes zero.", "review"),
        ("The interval is wide. In the best model, the slope is negative.", "review"),
        ("On the held-out half, area had p = 0.01.", "review"),
        ("<!-- Area is significant. --> Area is useful.", "pass"),
        ("", "pass"),
    ],
)
def test_uncertain_or_hidden_text_is_not_a_violation(text, expected):
    assert get_verdict(check_text(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The p-value is 0.61. We do not reject the null.", "review"),
        ("The p-value is 0.61. We do not reject the null. The residuals are normal.", "pass"),
        ("The p-value is 0.61. We do not reject the null. The slope can go.", "violation"),
        ("## Normality\n\nThe p-value is 0.61, so we do not reject the null.", "pass"),
        ("The residuals look normal. Area is significant.", "violation"),
        ("The residuals are normal and the slope for area has p = 0.01.", "violation"),
        ("I ran the ADF test. The p-value for sales is 0.01.", "review"),
        ("I ran the ADF test. The slope has p = 0.01.", "violation"),
        ("Both variables have p < 0.05, so they are stationary.", "review"),
        ("The Pregibon test gives p = 0.41, so we keep the model.", "review"),
        ("The boxplots show a significant difference.", "pass"),
        ("The last term had p = 0.03.", "violation"),
    ],
)
def test_subject_is_resolved_in_the_narrowest_scope_that_names_one(text, expected):
    assert get_verdict(check_text(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Bees play a significant role in pollination.",
        "Forward search is significantly faster than trying every subset.",
        "Adding area gives a significantly lower AIC.",
        "The drop in RMSE is significant.",
    ],
)
def test_everyday_significant_gets_only_advice(text):
    (finding,) = check_text(text)
    assert (finding.rule, finding.severity) == ("everyday-significant", "advice")


def test_change_without_a_stated_subject_goes_to_review():
    assert get_verdict(check_text("Sales dropped significantly.")) == "review"
    assert get_verdict(check_text("Sales dropped significantly with price.")) == "violation"


def test_weights_cover_exactly_the_current_signals():
    prefix = "signal:"
    weighted = {name.removeprefix(prefix) for name in load_weights() if name.startswith(prefix)}
    assert {name for name in weighted if name[:3] != "any"} == {signal.name for signal in SIGNALS}


def test_complete_report_has_no_findings():
    assert check_text(GOOD_REPORT) == []


@pytest.mark.parametrize(
    ("added", "advice"),
    [
        ("So this is the true model.", ["true-model"]),
        ("It is not the true model.", []),
        ("It should not be mistaken for the true model.", []),
        ("Police spending causes crime.", ["causal-claim"]),
        ("Hiring more police will reduce crime.", ["causal-claim"]),
        ("We cannot say that police spending causes crime.", []),
        ("The plots were randomised, and fertiliser causes growth.", []),
        ("Collinearity causes the slope to change.", []),
    ],
)
def test_overclaiming_gets_advice(added, advice):
    findings = check_text(GOOD_REPORT + added)
    assert [finding.rule for finding in findings] == get_rules(findings, "advice") == advice


def test_incomplete_report_gets_advice_on_each_omission():
    findings = check_text("The best model has Elevation and Max.Temp.")
    assert get_rules(findings, "advice") == ["no-mean-only", "no-delta", "no-diagnostics"]


@pytest.mark.parametrize(
    "report",
    [
        "",
        "YOUR ANSWER HERE",
        "*Write your report on the top model and its AIC lead over the others here.*",
        "TODO: describe the best model, its AIC and all of the predictors in it",
        "model " * 50,
        "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor model.",
        f"<!-- {GOOD_REPORT} -->",
        "I do not really know what I am meant to put in this box, sorry.",
    ],
)
def test_empty_report_is_a_violation(report):
    findings = check_cells([Cell("markdown", report, report=True)], selected=True)
    assert get_rules(findings, "violation") == ["empty-report"]


@pytest.mark.parametrize(
    "cell",
    [
        Cell("markdown", f"YOUR ANSWER HERE\n\n{GOOD_REPORT}", report=True),
        Cell("markdown", "Elevation alone has the lowest AIC, by 3.5 units.", report=True),
        Cell("code", f'report = """{GOOD_REPORT}"""', report=True),
    ],
)
def test_short_report_is_not_empty(cell):
    assert get_verdict(check_cells([cell], selected=True)) == "pass"


def test_check_text_rejects_non_string():
    with pytest.raises(AiclabError, match="given NoneType"):
        check_text(None)
