"""After a marker's override, the page, the CSV and the class report show one verdict."""

import pytest
from bs4 import BeautifulSoup

from aiclab.grading.reporting import similarity
from tests.grading import quiz
from tests.grading.overrides import AMBIGUOUS, VIOLATION, make_notebook, set_grade

pytestmark = pytest.mark.slow

# Student: the report's last sentence, the marker's mark, the verdict, and whether it is quoted.
RULE_CASES = {
    "raised": (VIOLATION, 2, "kept", False),
    "partly-raised": (VIOLATION, 1, "partly kept", True),
    "confirmed": (VIOLATION, 0, "not kept", True),
    "lowered": ("", 0, "not kept", False),
    "doubt-dismissed": (AMBIGUOUS, 2, "kept", False),
    "doubt-upheld": (AMBIGUOUS, 0, "not kept", True),
}
PARTIAL_CREDIT_TEST = """\
from aiclab.course.homework import Marks
marks = Marks(3)
with marks.part(3, "Halves an odd number"):
    assert halve(7) == 3.5
marks"""
TEST_MARKS = {"raised": 3, "partly-raised": 1.5}


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    root = tmp_path_factory.mktemp("overrides")
    cells = quiz.make_source_cells()
    next(cell for cell in cells if "halve(0)" in cell.source).source = PARTIAL_CREDIT_TEST
    course, submissions, output = quiz.write_course(root, cells), root / "in", root / "out"
    for student, (sentence, *_) in RULE_CASES.items():
        make_notebook(course, student, sentence).save(submissions / f"{student}.ipynb")
    rows = quiz.grade_class(course, submissions, output)
    assert rows["doubt-upheld"]["status"] == "review"
    for student, (_, mark, *_) in RULE_CASES.items():
        set_grade(output, student, "rule", mark)
    for student, mark in TEST_MARKS.items():
        set_grade(output, student, "halve-test", mark)
    set_grade(output, "lowered", "double-test", 0)
    set_grade(output, "lowered", "report", 3, extra_credit=0.5, comment="**Good** $R^2$\n<i>x")
    with pytest.MonkeyPatch.context() as patch:  # These students share one report.
        patch.setattr(similarity, "MIN_SHARED_COUNT", 1000)
        quiz.grade_class(course, submissions, output)
    return output


def parse_feedback(output_directory, student):
    return BeautifulSoup(quiz.read_feedback(output_directory, student), "html.parser")


def get_boxes(page, text):
    return [" ".join(box.text.split()) for box in page.select(".box") if text in box.text]


@pytest.mark.parametrize("student", RULE_CASES)
def test_feedback_has_only_the_final_rule_verdict(output_directory, student):
    _, mark, verdict, is_quoted = RULE_CASES[student]
    page = parse_feedback(output_directory, student)
    [box] = get_boxes(page, "The reporting rule is")
    assert box.startswith(f"{mark} of 2") and f"rule is {verdict}." in box
    assert any("significant" in quote.text for quote in page.select("q")) == is_quoted
    assert "goes to the marker" not in page.text
    assert ("Loses the rule's marks" in page.text) == (student == "confirmed")


def test_feedback_has_only_the_final_test_mark(output_directory):
    raised, partial, lowered = (
        parse_feedback(output_directory, student) for student in (*TEST_MARKS, "lowered")
    )
    assert not get_boxes(raised, "Halves") and not raised.select(".bad")
    assert get_boxes(partial, "halve-test")[0].startswith("1.5 of 3")
    assert get_boxes(partial, "Halves") and "0 of 3" not in partial.text
    assert get_boxes(lowered, "double-test") == [
        "0 of 2 Test double-test. The marker gave this mark."
    ]


def test_csv_has_the_final_marks_and_no_resolved_review(output_directory):
    rows = quiz.read_csv_rows(output_directory)
    assert [rows[name]["auto_score"] for name in RULE_CASES] == ["10", "7.5", "5", "3", "7", "5"]
    assert {(row["status"], row["note"]) for row in rows.values()} == {("ok", "")}


def test_class_report_counts_final_verdicts(output_directory):
    page = BeautifulSoup((output_directory / "quiz-report.html").read_bytes(), "html.parser")
    counts = {cell.text: int(cell.find_next("td").text) for cell in page.select(".rule")}
    assert counts == {"significant": 2, "unconfirmed-remedy": 1, "found by the marker": 1}
    assert "5 failed the check Halves an odd number" in page.text


def test_comment_is_rendered_and_extra_credit_is_shown(output_directory):
    page = parse_feedback(output_directory, "lowered")
    comment = page.select(".box:has(math)")[0]
    assert comment.p.strong.text == "Good" and comment.br and "<i>x" in comment.text
    assert get_boxes(page, "Extra credit") == ["+0.5 Extra credit."]
