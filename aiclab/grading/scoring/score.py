"""The score of one test. Marks require evidence that the test ran to completion."""

import math
from dataclasses import dataclass, field

from aiclab.grading.partial_credit import FaultKind, Part
from aiclab.grading.sandbox.protocol import ExecuteReply, SerializedPart

MARKS_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Score:
    """The marks for one test, and why. `passed` is true if no part that ran lost marks."""

    marks: float
    passed: bool
    parts: list[Part] = field(default_factory=list)
    reason: str = ""
    mistakes: list[str] = field(default_factory=list)  # the master's messages, for those detected


def parse_part(fields: SerializedPart) -> Part:
    """An unknown fault becomes WRONG_RESULT, as student code can put any text in a reply."""
    fault = FaultKind(fields["fault"]) if fields["fault"] in FaultKind else FaultKind.WRONG_RESULT
    return Part(fields["points"], fields["claim"], fault, fields["hint"])


def compute_score(reply: ExecuteReply, points: float) -> Score:
    """Score a test as nbgrader would, but with no marks for False, NaN or np.float64(0)."""
    outcome = reply.get("outcome")
    # A magic such as %%capture reports an error and then returns normally.
    if outcome is None or reply.get("timed_out") or reply.get("error_name"):
        error = next((output for output in reply.get("outputs", ()) if "ename" in output), None)
        reason = "\n".join(error["traceback"][-2:]) if error else "A hidden test failed."
        return Score(0, False, reason=reason)
    if "parts" in outcome:
        parts = list(map(parse_part, outcome["parts"]))
        marks = round(sum(part.points for part in parts if not part.fault), 6)
        return Score(marks, not any(part.fault for part in parts), parts)
    value = outcome["value"]
    if isinstance(value, bool):
        marks = points if value else 0
    else:
        marks = 0 if math.isnan(value) else value
    passed = value is not False and marks >= points
    return Score(marks, passed, reason="" if passed else f"The test gave {marks:g} of {points:g}.")
