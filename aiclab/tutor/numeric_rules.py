"""The comparison of a numeric attempt, as ordered ranges that the site can look up too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from aiclab.tutor.feedback import HINT_REMINDER, Feedback, accept_attempt, reject_attempt
from aiclab.tutor.parsing import parse_value

ROUNDING_ERROR = 1e-9

type Ranges = list[tuple[float, float]]  # closed intervals


@dataclass(frozen=True)
class NumericRule:
    """Feedback for an attempt whose every element is in one of the ranges for that element."""

    element_ranges: list[Ranges]
    feedback: Feedback

    def match_elements(self, numbers: Sequence[float]) -> list[bool]:
        return [
            any(low <= number <= high for low, high in ranges)
            for number, ranges in zip(numbers, self.element_ranges, strict=True)
        ]


@dataclass(frozen=True)
class NumericRules:
    """The `ordered` rules of one task. An attempt that matches none gets a hint."""

    expected: list[float]
    correct: NumericRule
    ordered: list[NumericRule]

    @classmethod
    def from_values(
        cls,
        value: object,
        explanation: str,
        mistakes: Sequence[tuple[object, str]],
        tolerance: float,
    ) -> Self:
        """Build the rules from the fields of an `Answer`."""

        def flatten_numbers(numbers: object) -> list[float]:
            return np.asarray(parse_value(numbers, value)).ravel().tolist()

        def build_rule(
            numbers: list[float], feedback: Feedback, min_digits: int = 2
        ) -> NumericRule:
            return NumericRule(
                [compute_ranges(n, tolerance, min_digits) for n in numbers], feedback
            )

        expected = flatten_numbers(value)
        rejections = [(flatten_numbers(v), reject_attempt(advice)) for v, advice in mistakes]
        correct = build_rule(expected, accept_attempt(explanation))
        advice = "That is close, but not precise enough. Give another decimal place."
        ordered = [
            # Exact matches come first, as a listed mistake may also be a valid rounding of `value`.
            *(NumericRule([[(n, n)] for n in numbers], reply) for numbers, reply in rejections),
            correct,
            build_rule(expected, reject_attempt(advice), min_digits=1),
            *(build_rule(numbers, reply) for numbers, reply in rejections),
        ]
        if all(0 < number < 1 for number in expected):
            percentages = [
                [(100 * low, 100 * high) for low, high in ranges]
                for ranges in correct.element_ranges
            ]
            advice = "That looks right as a percentage. Divide by 100 to give it as a share of 1."
            ordered.append(NumericRule(percentages, reject_attempt(advice)))
        return cls(expected, correct, ordered)

    def check_numbers(self, numbers: Sequence[float]) -> Feedback:
        """Return feedback on `numbers`, which has the length of `expected`."""
        for rule in self.ordered:
            if all(rule.match_elements(numbers)):
                return rule.feedback
        matches = self.correct.match_elements(numbers)
        index = matches.index(False)
        return build_numeric_hint(
            matches, f"{numbers[index]:.6g}", is_high=numbers[index] > self.expected[index]
        )


def build_numeric_hint(matches: Sequence[bool], number_text: str, *, is_high: bool) -> Feedback:
    """Describe the first element that is false in `matches`, whose value reads `number_text`."""
    error = f"{number_text} is too {'high' if is_high else 'low'}."
    if len(matches) == 1:
        return reject_attempt(f"{error} {HINT_REMINDER}")
    return reject_attempt(
        f"You have {sum(matches)} of the {len(matches)} right. "
        f"At position {matches.index(False) + 1}, {error}"
    )


def compute_ranges(number: float, tolerance: float, min_digits: int) -> Ranges:
    """Return the range within `tolerance`, and each rounding to at least `min_digits` digits."""
    roundings = {
        rounded
        for decimals in range(7)
        if round(abs(rounded := round(number, decimals)) * 10**decimals) >= 10 ** (min_digits - 1)
        and abs(rounded - number) > tolerance - ROUNDING_ERROR
    }
    return [
        (number - tolerance, number + tolerance),
        *((rounded - ROUNDING_ERROR, rounded + ROUNDING_ERROR) for rounded in sorted(roundings)),
    ]
