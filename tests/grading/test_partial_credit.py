"""Partial credit with `Marks`."""

from aiclab.course.homework import Marks
from aiclab.grading.sandbox.test_runner import build_outcome
from aiclab.grading.scoring.score import compute_score


def test_parts_are_scored_independently_and_display_hints():
    marks = Marks(4)
    with marks.part(1, "First"):
        raise AssertionError("Subtract the <lowest>.")
    with marks.part(1.5, "Second"):
        pass
    assert repr(marks) == "3"
    assert "✗ Failed the check “First”." in marks._repr_html_()
    assert "&lt;lowest&gt;" in marks._repr_html_() and "decide 1.5 of the 4" in marks._repr_html_()
    assert compute_score({"outcome": build_outcome(marks)}, points=4).marks == 1.5
