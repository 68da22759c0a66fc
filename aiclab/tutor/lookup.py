"""A tutor's replies to every possible attempt, as JSON tables for a page with no kernel."""

import sys
from itertools import product
from typing import Any

import numpy as np

from aiclab.tutor.answers import Answer, build_set_hint
from aiclab.tutor.feedback import Feedback, reject_attempt
from aiclab.tutor.numeric_rules import NumericRule, NumericRules, build_numeric_hint
from aiclab.tutor.parsing import parse_members, parse_value
from aiclab.tutor.session import Tutor

MAX_NUMBER_COUNT = 5  # n numbers need 3**n hints
UNREADABLE = reject_attempt("The check cannot read that. Type a number, such as `-12.5`.")

type Table = dict[str, Any]


def export_tutor(tutor: Tutor) -> dict[str, Table]:
    """Return the table of each question, by the method that the lesson calls and then by name."""
    predictions = tutor.predictions.items()
    return {
        "predict": {
            name: {key: export_feedback(item.build_confirmation(key)) for key in item.replies}
            for name, item in predictions
        },
        "reveal": {
            name: {
                key: export_feedback(item.build_verdict(key or None)) for key in ["", *item.replies]
            }
            for name, item in predictions
        },
        "check": {name: export_answer(build()) for name, build in tutor.tasks.items()},
    }


def export_feedback(feedback: Feedback) -> dict[str, str]:
    return {"kind": feedback.kind.value, "html": feedback._repr_html_()}


def export_answer(answer: Answer) -> Table | None:
    """Return the table for `answer`, or None if an attempt needs Python to be checked."""
    if answer.extract_value:
        return None
    expected = parse_value(answer.value, answer.value)
    if isinstance(expected, np.ndarray):
        return _export_numbers(answer) if expected.size <= MAX_NUMBER_COUNT else None
    if isinstance(expected, set):
        return _export_set(answer) if answer.choices else None
    choices = ["yes", "no"] if isinstance(expected, bool) else list(answer.choices)
    replies = {choice: export_feedback(answer.check_value(choice)) for choice in choices}
    return {"input": "radio", "choices": choices, "replies": replies} if choices else None


def _export_numbers(answer: Answer) -> Table:
    rules = NumericRules.from_values(
        answer.value, answer.explanation, answer.mistakes, answer.tolerance
    )
    exported_rules = [
        {"ranges": rule.element_ranges, "reply": export_feedback(rule.feedback)}
        for rule in [*rules.ordered, *_list_hint_rules(rules)]
    ]
    return {
        "input": "text",
        "size": len(rules.expected),
        "rules": exported_rules,
        "unreadable": export_feedback(UNREADABLE),
    }


def _list_hint_rules(rules: NumericRules) -> list[NumericRule]:
    """List a rule for each pattern of correct, low and high elements. `{i}` is element i."""
    limit, hint_rules = sys.float_info.max, []
    element_options = [
        {"correct": ranges, "low": [(-limit, number)], "high": [(number, limit)]}.items()
        for number, ranges in zip(rules.expected, rules.correct.element_ranges, strict=True)
    ]
    # "correct" is first for each element, because its ranges overlap the other two.
    for pattern in product(*element_options):
        matches = [outcome == "correct" for outcome, _ in pattern]
        if not all(matches):
            index = matches.index(False)
            hint = build_numeric_hint(matches, f"{{{index}}}", is_high=pattern[index][0] == "high")
            hint_rules.append(NumericRule([ranges for _, ranges in pattern], hint))
    return hint_rules


def _export_set(answer: Answer) -> Table:
    """Key `replies` by the chosen names, and `hints` by the numbers of correct and extra names."""

    def select_choices(value: object) -> list[str]:
        return [c for c in answer.choices if parse_members(c) <= parse_members(value)]

    expected = select_choices(answer.value)
    known_values = [answer.value, *(mistake for mistake, _ in answer.mistakes)]
    counts = product(range(len(expected) + 1), range(len(answer.choices) - len(expected) + 1))
    return {
        "input": "checkbox",
        "choices": list(answer.choices),
        "expected": expected,
        "replies": {
            ",".join(chosen): export_feedback(answer.check_value(chosen))
            for chosen in map(select_choices, known_values)
        },
        "hints": {
            f"{matched},{extra}": export_feedback(build_set_hint(matched, extra, len(expected)))
            for matched, extra in counts
            if (matched, extra) != (len(expected), 0)
        },
    }
