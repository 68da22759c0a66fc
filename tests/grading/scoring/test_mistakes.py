"""A master's likely mistakes reach the feedback, and never change a mark."""

import pytest

from tests.grading import harness, quiz

pytestmark = pytest.mark.slow

HALVE_TEST = """
from aiclab.course.homework import Marks
marks = Marks(3)
### BEGIN HIDDEN TESTS
with marks.part(1, "halve is right for even numbers"):
    assert halve(8) == 4
with marks.part(2, "halve is right for odd numbers"):
    assert halve(7) == 3.5
marks.add_mistake("You changed the sign.", lambda: halve(-1) > 0)
marks.add_mistake("You rounded <down>.", lambda: halve(7) == 3, lesson=2)
marks.add_mistake(f"You returned {halve(7)}.", lambda: True)
### END HIDDEN TESTS
marks"""
ROUNDED_DOWN = "You rounded <down>. See lesson 2."


def write_course(directory, *, is_isolated=True):
    cells = quiz.make_source_cells()
    tests = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in cells}
    tests["halve-test"].source = HALVE_TEST
    if not is_isolated:  # A hidden test that needs an earlier one's variable cannot run in a fork.
        tests["square-test"].source = "### BEGIN HIDDEN TESTS\neight = 8\n### END HIDDEN TESTS"
        tests["halve-test"].source = HALVE_TEST.replace("halve(8)", "halve(eight)")
    return quiz.write_course(directory, cells)


@pytest.fixture(scope="module", params=[True, False], ids=["forks", "second kernel"])
def autograder(request, tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"), is_isolated=request.param)
    autograder = harness.get_autograder("quiz", course)
    assert autograder.isolated == request.param
    return autograder, course


@pytest.mark.parametrize(
    ("statement", "expected_mistakes"),
    [
        ("pass", [ROUNDED_DOWN]),
        ("raise MemoryError", [ROUNDED_DOWN]),
        ("marks.parts.clear()", [ROUNDED_DOWN]),
        ("raise SystemExit", []),
        ("__import__('signal').raise_signal(14)", []),  # SIGALRM, as at the timeout
        ("__import__('os')._exit(0)", []),
    ],
)
def test_predicate_changes_no_mark_and_adds_no_student_text(
    autograder, statement, expected_mistakes
):
    autograder, course = autograder
    answer = f"def halve(x):\n    if x < 0:\n        {statement}\n    return x // 2"
    result = harness.grade_notebook(autograder, quiz.StudentNotebook(course, halve=answer).json)
    assert (harness.get_lost_marks(result), result.notes) == ({"halve-test": 2}, [])
    assert result.scores["halve-test"].mistakes == expected_mistakes


def test_feedback_names_mistake_and_report_counts_it(tmp_path):
    course, submissions = write_course(tmp_path / "course"), tmp_path / "submissions"
    for student, operator in (("ann", "//"), ("bob", "//"), ("cat", "/")):
        answer = f"def halve(x):\n    return x {operator} 2"
        quiz.StudentNotebook(course, student, halve=answer).save(submissions / f"{student}.ipynb")
    quiz.grade_class(course, submissions, tmp_path / "out")
    feedback = quiz.read_feedback(tmp_path / "out", "ann")
    assert "Likely mistake:</strong> You rounded &lt;down&gt;. See lesson 2." in feedback
    assert "Failed the check “halve is right for odd numbers”." in feedback
    assert "Likely mistake" not in quiz.read_feedback(tmp_path / "out", "cat")
    report = (tmp_path / "out/quiz-report.html").read_text(encoding="utf-8")
    assert '"Students">2</td><td>You rounded &lt;down&gt;. See lesson 2.' in report
    assert "2 failed the check <q>halve is right for odd numbers</q>" in report
