"""`aiclab grade --roster`, from a Canvas download to the files that go back. Copying too."""

import csv
import json
import shutil
import zipfile

import pytest

from aiclab.cli import main
from tests.grading import harness, quiz
from tests.grading.overrides import set_grade

pytestmark = pytest.mark.slow

ROSTER = """\
Student,ID,SIS User ID,Section,Quiz (41),Essay (42)
    Points Possible,,,,28,10
=Ann,101,s1,A,,5
Bo,102,s2,A,12,6
Cy,103,s3,A,11,7
Di,104,s4,A,,8
"""
REPORT = (
    "Of the eight candidates, the one with elevation alone ranked first, and adding either "
    "temperature changed the ranking so little that <b>we</b> kept the simpler form. Its residuals "
    "fan out slightly at the highest sites, so predictions there deserve extra care."
)


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    root = tmp_path_factory.mktemp("upload")
    course = quiz.write_course(root / "course")
    pasted = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    notebooks = {
        "ann_LATE_101_9001": quiz.StudentNotebook(course, "s1", report=REPORT),
        "bo_102_9002": quiz.StudentNotebook(course, "s3", report=REPORT.replace("eight", "nine")),
        "di_104_9004": quiz.StudentNotebook(course, "s4", double=pasted),
        "eve_105_9005": quiz.StudentNotebook(course, "s5"),
    }
    for prefix, notebook in notebooks.items():
        notebook.save(root / "download" / f"{prefix}_quiz.ipynb")
    (root / "roster.csv").write_text(ROSTER)
    arguments = (course, root / "download", root / "out", "--roster", str(root / "roster.csv"))
    quiz.grade_class(*arguments)
    for student in ("101", "105"):
        set_grade(root / "out", student, "report", 3.5)
    quiz.grade_class(*arguments)
    return root / "out"


@pytest.mark.parametrize(
    ("student", "status", "auto_score", "total", "note"),
    [
        ("101", "review", "7", "10.5", "closely matches that of 102"),
        ("102", "review", "7", "", "The typed ID s3 belongs to Cy"),
        ("103", "absent", "", "", ""),
        ("104", "review", "7", "", "Contains BEGIN SOLUTION"),
        ("105", "review", "7", "10.5", "Not in the roster"),
    ],
)
def test_csv_has_a_row_for_everyone(output_directory, student, status, auto_score, total, note):
    row = quiz.read_csv_rows(output_directory)[student]
    assert (row["status"], row["auto_score"], row["total"]) == (status, auto_score, total)
    assert note in row["note"]
    assert row["late"] == ("yes" if student == "101" else "")


def test_upload_has_only_the_finished_total_scaled_to_the_lms(output_directory):
    rows = list(csv.reader((output_directory / "quiz-upload.csv").read_text().splitlines()))
    assert rows[0] == ["Student", "ID", "SIS User ID", "Section", "Quiz (41)"]
    assert rows[2:] == [["'=Ann", "101", "s1", "A", "21"]]


def test_terminal_summary_names_absent_students_and_explains_missing_totals(
    output_directory, capsys
):
    root = output_directory.parent
    options = ("--roster", str(root / "roster.csv"))
    quiz.grade_class(root / "course", root / "download", output_directory, *options)
    output = capsys.readouterr().out
    assert "Absent: Cy\n" in output
    assert "Totals for 1 of 4 students" in output
    assert "No total: 2 not fully marked, 1 absent." in output
    assert "No written answers are left" not in output


def test_feedback_zip_gives_each_student_only_their_page(output_directory):
    with zipfile.ZipFile(output_directory / "quiz-feedback.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    prefixes = ["ann_101_9001", "bo_102_9002", "di_104_9004"]
    assert list(pages) == [f"{prefix}_quiz-feedback.html" for prefix in prefixes]
    first, second, third = pages.values()
    assert "=Ann" in first and "10.5 of 14" in first
    assert "closely matches" not in first and "Cy" not in second and "only the master" not in third


def test_similar_answers_are_shown_side_by_side_as_text(output_directory):
    page = (output_directory / "quiz-similar.html").read_text(encoding="utf-8")
    assert page.count("<mark>candidates, the one with") == 2  # one pair of texts
    assert "<b>" not in page
    assert "quiz-similar.html" in (output_directory / "quiz-report.html").read_text("utf-8")


def test_copying_note_needs_review_until_every_test_has_a_manual_score(output_directory, tmp_path):
    root = output_directory.parent
    output = shutil.copytree(output_directory, tmp_path / "out")
    for cells, status in [
        (["halve-test"], "review"),
        (["double-test", "square-test", "rule"], "ok"),
    ]:
        for cell in cells:
            set_grade(output, "104", cell, 0)
        row = quiz.grade_class(root / "course", root / "download", output)["104"]
        assert row["status"] == status and "BEGIN SOLUTION" in row["note"]


def test_canvas_group_explains_its_unlisted_members(course, tmp_path, capsys):
    quiz.StudentNotebook(course, "s2").save(tmp_path / "in/owls_101_9001_quiz.ipynb")
    (roster_path := tmp_path / "roster.csv").write_text(ROSTER)
    rows = quiz.grade_class(course, tmp_path / "in", tmp_path / "out", "--roster", str(roster_path))
    assert (rows["101"]["name"], rows["101"]["status"]) == ("owls", "ok")
    assert "group's member gets its mark in Canvas" in rows["102"]["note"]
    assert "check in Grades that every member has a mark" in capsys.readouterr().out


def test_feedback_shows_moodle_lateness(course, tmp_path):
    quiz.StudentNotebook(course).save(tmp_path / "in/Ann Li_7_assignsubmission_file/quiz.ipynb")
    (roster_path := tmp_path / "roster.csv").write_text(
        "Identifier,Full name,Status,Grade,Maximum Grade\n"
        "Participant 7,Ann Li,Submitted for grading - 2 hours late,,14.00\n"
    )
    quiz.grade_class(course, tmp_path / "in", tmp_path / "out", "--roster", str(roster_path))
    assert "Submitted 2 hours late." in quiz.read_feedback(tmp_path / "out", "7")


def test_private_assignment_is_not_graded_with_the_public_master(tmp_path, monkeypatch, capsys):
    master = (harness.ROOT / "solutions/hw2/hw2.ipynb").read_text(encoding="utf-8")
    (path := tmp_path / "own/solutions/hw2/hw2.ipynb").parent.mkdir(parents=True)
    path.write_text(master.replace("default_rng(2041)", "default_rng(7)"), encoding="utf-8")
    notebook = harness.build_notebook("hw2", course=tmp_path / "own")
    (tmp_path / "ann.ipynb").write_text(json.dumps(notebook))
    monkeypatch.chdir(tmp_path)
    with harness.share_fork_server():
        assert main(["grade", "hw2", "ann.ipynb", "--out", "out", "--unconfined"]) == 2
    assert "--course DIR" in capsys.readouterr().err and not (tmp_path / "out").exists()
