"""The tutor's feedback, and its display as text and as HTML."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from aiclab.markup import AlertStyle, build_alert, build_element

KIND_METADATA_KEY = "aiclab_feedback_kind"
HINT_REMINDER = "The hint below may help."
CODE_SPAN = re.compile(r"`([^`]+)`")


class FeedbackKind(StrEnum):
    """The outcome of a check or a prediction. PENDING means that no answer was given yet."""

    CORRECT = auto()
    INCORRECT = auto()
    PENDING = auto()
    INFO = auto()


ALERT_STYLES = {
    FeedbackKind.CORRECT: AlertStyle.SUCCESS,
    FeedbackKind.INCORRECT: AlertStyle.FAILURE,
    FeedbackKind.PENDING: AlertStyle.PENDING,
    FeedbackKind.INFO: AlertStyle.INFO,
}


@dataclass(frozen=True, repr=False)
class Feedback:
    """An outcome, a heading that states it, and a message in which `backticks` mark code."""

    kind: FeedbackKind
    heading: str
    message: str

    def __repr__(self) -> str:
        return f"{ALERT_STYLES[self.kind].symbol} {self.heading} {self.message}"

    def _repr_html_(self) -> str:
        children = (
            build_element("code", text) if index % 2 else text
            for index, text in enumerate(CODE_SPAN.split(self.message))
        )
        html = build_alert(ALERT_STYLES[self.kind], self.heading, *children, class_="aiclab-tutor")
        return str(html)

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, str]]:
        """Record the kind in the output's metadata. IPython adds the text and the HTML."""
        return {}, {KIND_METADATA_KEY: self.kind.value}


def accept_attempt(explanation: str) -> Feedback:
    return Feedback(FeedbackKind.CORRECT, "Right.", explanation)


def reject_attempt(advice: str) -> Feedback:
    return Feedback(FeedbackKind.INCORRECT, "Not yet.", advice)


def get_feedback_kind(output: Mapping[str, Any]) -> FeedbackKind | None:
    """Return the kind of feedback that a notebook `output` displays, or None if it has none."""
    kind = output.get("metadata", {}).get(KIND_METADATA_KEY)
    return None if kind is None else FeedbackKind(kind)
