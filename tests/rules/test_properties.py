"""Properties that hold for any text and any code."""

import random
import textwrap
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aiclab.rules import Cell, check_cells, check_code, check_text
from tests.rules.helpers import SELECT, get_verdict, load_cases

pytestmark = pytest.mark.slow

quick_settings = settings(max_examples=120, derandomize=True, deadline=None, database=None)
PASSAGES = [case["text"] for case in load_cases("prose/*.jsonl")]
single_line_passages = st.sampled_from([text for text in PASSAGES if "\n" not in text])
notebooks = st.sampled_from([case["cells"] for case in load_cases("code.jsonl")])
LINES = [
    line
    for case in load_cases("code.jsonl")
    for cell in case["cells"]
    for line in cell.splitlines()
]
WORDS = sorted({word for text in PASSAGES for word in text.split(" ")})


@quick_settings
@given(st.text() | st.lists(st.sampled_from(WORDS), max_size=40).map(" ".join))
def test_any_text_gets_the_same_findings_twice(text):
    cells = [Cell("code", SELECT), Cell("code", text, output=text), Cell("markdown", text)]
    assert check_cells(cells) == check_cells(cells)


@quick_settings
@given(st.lists(st.sampled_from(LINES), max_size=25))
def test_code_that_reads_no_criterion_has_no_findings(lines):
    check_code([SELECT, "\n".join(lines)])
    keywords = ("aic", "bic", "step", "dredge", "compare", "explore", "llf", "ssr", "loglik")
    unselected = [line for line in lines if not any(word in line.lower() for word in keywords)]
    assert check_code(["\n".join(unselected)]) == []


@quick_settings
@given(single_line_passages)
def test_line_breaks_and_capitals_change_no_verdict(text):
    # A wrapped line that began with a dash or a number would start a list.
    wrapped = textwrap.fill(text, 40, break_long_words=False, break_on_hyphens=False)
    if all(line[0].isalpha() for line in wrapped.splitlines()):
        assert get_verdict(check_text(wrapped.replace("\n", "\r\n"))) == get_verdict(
            check_text(text)
        )
    assert get_verdict(check_text(text.upper())) == get_verdict(check_text(text))


@quick_settings
@given(single_line_passages, single_line_passages)
def test_later_paragraph_does_not_excuse_an_earlier_one(first, second):
    if get_verdict(check_text(first)) == "violation":
        assert get_verdict(check_text(f"{first}\n\n{second}")) == "violation"


@quick_settings
@given(
    st.floats(1e-12, 0.999),
    st.sampled_from(["{:.3f}", "{:.1e}", "{:.2E}"]),
    st.sampled_from(["p = #", "*P*<#", "$p \\approx #$", "p-value of #", "pval: #"]),
)
def test_p_value_is_caught_in_any_format(p, number, form):
    written = form.replace("#", number.format(p))
    assert get_verdict(check_text(f"Depth rose with elevation ({written}).")) == "violation"


@quick_settings
@given(notebooks)
def test_magics_comments_and_broken_cells_change_no_verdict(cells):
    padded = [part for cell in cells for part in (f"{cell}\n# model.pvalues", "%pwd\ndef (:")]
    assert get_verdict(check_code(padded)) == get_verdict(check_code(cells))


@quick_settings
@given(st.integers(2, 500), st.integers(2, 500))
def test_split_is_valid_exactly_when_its_parts_are_disjoint(end, start):
    found = check_code(
        [
            f'best = aiclab.step("y ~ a + b", data.iloc[:{end}]).best',
            f"smf.ols(best.formula, data.iloc[{start}:]).fit().pvalues",
        ]
    )
    assert get_verdict(found) == ("pass" if start >= end else "violation")


# Each of these shares a word with one of the checker's cues.
VARIABLES = [
    "hours of practice",
    "blood pressure",
    "traffic noise",
    "partner income",
    "trap density",
    "residual sugar",
    "inflation",
    "test anxiety",
    "selection intensity",
    "price",
    "noise",
    "error",
    "dose",
    "chance",
    "sample",
    "students",
    "paper",
    "height",
    "width",
]
TEMPLATES = {
    "The effect of {} was not significant.": "violation",
    "In the best model, {} had p = 0.03.": "violation",
    "The interval for {} excludes zero, so the effect is real.": "violation",
    "For the {} term we fail to reject the null.": "violation",
    "A Wald test confirms the effect of {}.": "violation",
    "I do not claim that {} is significant.": "pass",
    "The interval for {} runs from -0.2 to 1.9, so its size is uncertain.": "pass",
    "The effect of {} is positive in the selected model.": "pass",
    "The estimate for {} is 12, with confidence limits of 4 and 19.": "pass",
    "I tested my stepwise function, and it also keeps {}.": "pass",
}


PREFIXES = ["", "In the end, ", "I did not expect this: ", "I could be wrong, but "]
SUFFIXES = ["", ", although the sample is too small to say more", "; no rows were dropped"]
NEIGHBOURS = [
    "",
    "The residuals look fine.",
    "To get an honest p-value we would have to collect a new sample.",
    "The usual t-test assumes that the model was fixed before seeing the data.",
]


@quick_settings
@given(
    *map(st.sampled_from, (list(TEMPLATES), PREFIXES, SUFFIXES, NEIGHBOURS)),
    st.from_regex(r"[bjkv][aeiou][bjkv]{3,5}", fullmatch=True),
)
def test_unknown_variable_name_changes_no_verdict(template, prefix, suffix, before, variable):
    text = f"{before} {prefix}{template.removesuffix('.')}{suffix}."
    assert get_verdict(check_text(text.format(variable))) == get_verdict(
        check_text(text.format("elevation"))
    )


def test_misleading_names_and_neighbours_seldom_change_a_verdict_and_never_penalise():
    combinations = list(product(TEMPLATES, VARIABLES, PREFIXES, SUFFIXES, NEIGHBOURS))
    changed_verdicts = []
    for template, variable, prefix, suffix, before in random.Random(0).sample(combinations, 400):
        text = f"{before} {prefix}{template.format(variable).removesuffix('.')}{suffix}."
        if (verdict := get_verdict(check_text(text))) != TEMPLATES[template]:
            changed_verdicts.append(verdict)
    assert "violation" not in changed_verdicts
    assert len(changed_verdicts) <= 32
