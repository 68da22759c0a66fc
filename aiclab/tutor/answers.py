"""The expected answer to a task, and the comparison of a student's attempt with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from aiclab.tutor.feedback import (
    HINT_REMINDER,
    Feedback,
    FeedbackKind,
    accept_attempt,
    reject_attempt,
)
from aiclab.tutor.numeric_rules import NumericRules
from aiclab.tutor.parsing import (
    describe_expected_type,
    is_blank,
    parse_members,
    parse_value,
)

UNANSWERED = Feedback(
    FeedbackKind.PENDING,
    "Not answered yet.",
    "Put your answer in place of `...` and run the cell, or solve it on paper and then "
    "open the folded answer.",
)


@dataclass(frozen=True)
class Answer:
    """The expected answer to a task.

    Parameters
    ----------
    value : float, sequence of float, str, bool or set
        The expected value. A set holds names or numbers in any order.
    explanation : str
        The message for a correct attempt.
    mistakes : sequence of (value, str), optional
        Likely incorrect values, each with its advice.
    tolerance : float, default 0.01
        The absolute error allowed. Rounding to two or more significant digits is also accepted.
    extract_value : callable, optional
        Converts an attempt that is a function or another object to a value like `value`.
    choices : sequence of str, optional
        The names from which a string or the members of a set are chosen. The site lists them.

    Examples
    --------
    >>> from aiclab.tutor import Answer
    >>> Answer(4, "Well done.", [(3, "Count σ too.")]).check_attempt(3)
    ✗ Not yet. Count σ too.
    """

    value: object
    explanation: str
    mistakes: Sequence[tuple[object, str]] = ()
    tolerance: float = 0.01
    extract_value: Callable[[object], object] | None = None
    choices: Sequence[str] = ()

    def check_attempt(self, attempt: object) -> Feedback:
        """Return feedback on `attempt`, which may be any object. This never raises."""
        if self.extract_value and not is_blank(attempt):
            try:
                attempt = self.extract_value(attempt)
            except Exception as error:  # The student's own code may raise any exception.
                return reject_attempt(f"Trying your answer gave `{type(error).__name__}: {error}`.")
        return self.check_value(attempt)

    def check_value(self, attempt: object) -> Feedback:
        """Return feedback on `attempt`, without applying `extract_value`."""
        if is_blank(attempt):
            return UNANSWERED
        try:
            actual = parse_value(attempt, self.value)
        except TypeError, ValueError, LookupError, OverflowError:
            expected_type = describe_expected_type(self.value)
            return reject_attempt(f"The check cannot read that. It needs {expected_type}.")
        if isinstance(actual, np.ndarray):
            return self._check_numbers(actual.ravel().tolist())
        for mistake, advice in self.mistakes:
            if actual == parse_value(mistake, self.value):
                return reject_attempt(advice)
        if actual == parse_value(self.value, self.value):
            return accept_attempt(self.explanation)
        if not isinstance(actual, set):
            return reject_attempt(f"That is not the answer. {HINT_REMINDER}")
        if self.choices and (unknown := actual - parse_members(list(self.choices))):
            return reject_attempt(f"`{min(unknown)}` is not one of {', '.join(self.choices)}.")
        expected = parse_members(self.value)
        return build_set_hint(len(actual & expected), len(actual - expected), len(expected))

    def _check_numbers(self, numbers: list[float]) -> Feedback:
        rules = NumericRules.from_values(
            self.value, self.explanation, self.mistakes, self.tolerance
        )
        if len(numbers) == len(rules.expected):
            return rules.check_numbers(numbers)
        received = "1 number" if len(numbers) == 1 else f"{len(numbers)} numbers"
        message = f"That is {received}, and the check needs {describe_expected_type(self.value)}."
        if len(numbers) > 1 and np.asarray(self.value).ndim == 0:
            message += " Is there a step left, such as a sum or a mean?"
        return reject_attempt(message)


def build_set_hint(match_count: int, extra_count: int, expected_count: int) -> Feedback:
    """Describe an incorrect set that is not a listed mistake."""
    if not match_count:
        return reject_attempt(f"None of those belongs in the list. {HINT_REMINDER}")
    errors = []
    if extra_count:
        errors.append(f"{extra_count} of yours {'does' if extra_count == 1 else 'do'} not belong")
    if missing_count := expected_count - match_count:
        errors.append(f"{missing_count} {'is' if missing_count == 1 else 'are'} missing")
    return reject_attempt(f"You have {match_count} right, but {' and '.join(errors)}.")
