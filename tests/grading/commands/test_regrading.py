"""Regrading: manual marks, resubmissions, edited tests and interrupted runs."""

import base64
import random
import re
import shutil
import subprocess
import sys
import time
from contextlib import closing

import pytest
from nbformat.v4 import new_markdown_cell
from nbgrader.api import Gradebook

from aiclab.cli import main
from aiclab.grading.commands import cache_key
from tests.grading import quiz
from tests.grading.overrides import set_grade
from tests.grading.quiz import GOOD_REPORT, StudentNotebook

pytestmark = pytest.mark.slow


class GradedClass:
    def __init__(self, directory):
        self.course = directory
        self.submissions_path, self.output_path = directory / "in", directory / "out"

    def submit_notebook(self, student, **answers):
        StudentNotebook(self.course, student, **answers).save(
            self.submissions_path / f"{student}.ipynb"
        )

    def run_grader(self):
        return quiz.grade_class(self.course, self.submissions_path, self.output_path)

    def set_grade(self, student, cell, score, comment=None):
        set_grade(self.output_path, student, cell, score, comment=comment)


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    template = GradedClass(quiz.write_course(tmp_path_factory.mktemp("template")))
    for student in ("ann", "bob"):
        template.submit_notebook(student)
    template.run_grader()
    return template.course


@pytest.fixture
def graded_class(template_directory, tmp_path):
    return GradedClass(shutil.copytree(template_directory, tmp_path / "course"))


def get_scores_and_status(row):
    return row["auto_score"], row["manual_score"], row["status"]


def test_rerun_grades_only_changed_submissions_and_exports_manual_marks(graded_class, capsys):
    graded_class.set_grade("ann", "report", 3.5, "Clear <b>and</b> short.")
    graded_class.set_grade("ann", "rule", 0)
    graded_class.submit_notebook("bob", halve="def halve(x): return x / 2")
    capsys.readouterr()
    rows = graded_class.run_grader()
    assert "1 to grade, 1 unchanged" in capsys.readouterr().out
    assert (get_scores_and_status(rows["ann"]), get_scores_and_status(rows["bob"])) == (
        ("5", "3.5", "ok"),
        ("10", "", "ok"),
    )
    assert "Clear &lt;b&gt;and" in quiz.read_feedback(graded_class.output_path, "ann")
    with closing(Gradebook(f"sqlite:///{graded_class.output_path / 'gradebook.db'}")) as gradebook:
        assert gradebook.find_submission("quiz", "ann").score == 8.5


def test_changed_answer_clears_its_manual_mark(graded_class):
    for student in ("ann", "bob"):
        graded_class.set_grade(student, "report", 4, "Good.")
        graded_class.set_grade(student, "halve-test", 1)
    graded_class.submit_notebook("ann", report=f"{GOOD_REPORT} More.")
    graded_class.submit_notebook("bob", halve="def halve(x): return 0")
    for _ in range(2):  # The flag survives a rerun.
        rows = graded_class.run_grader()
        assert get_scores_and_status(rows["ann"]) == ("8", "", "review")
        assert get_scores_and_status(rows["bob"]) == ("7", "4", "review")
    assert "mark of 4 for report was cleared" in rows["ann"]["note"]
    assert "Good." in quiz.read_feedback(graded_class.output_path, "ann")
    graded_class.set_grade("ann", "report", 2)
    assert get_scores_and_status(graded_class.run_grader()["ann"]) == ("8", "2", "ok")


def test_answer_digest_includes_following_added_cells(graded_class):
    graded_class.set_grade("ann", "report", 4)
    longer = StudentNotebook(graded_class.course, "ann").add_cell(
        "A second thought.", "report", new_markdown_cell
    )
    longer.save(graded_class.submissions_path / "ann.ipynb")
    assert get_scores_and_status(graded_class.run_grader()["ann"]) == ("7", "", "review")


def test_resubmission_is_detected_among_many_notebooks(graded_class):
    for number in range(25):
        (graded_class.submissions_path / "cat").mkdir(exist_ok=True)
        (graded_class.submissions_path / f"cat/lesson{number}.ipynb").write_text('{"cells": []}')
    StudentNotebook(graded_class.course, "cat").save(
        graded_class.submissions_path / "cat/quiz.ipynb"
    )
    assert get_scores_and_status(graded_class.run_grader()["cat"]) == ("7", "", "ok")
    StudentNotebook(graded_class.course, "cat", halve="halve = lambda x: x / 2").save(
        graded_class.submissions_path / "cat/quiz.ipynb"
    )
    assert get_scores_and_status(graded_class.run_grader()["cat"]) == ("10", "", "ok")


def test_hidden_test_file_is_readable_only_by_hidden_tests(graded_class):
    quiz.edit_source(graded_class.course, "== 172842", "== int(open('key.txt').read())")
    (key := graded_class.course / "solutions/quiz/key.txt").write_text("172842")
    StudentNotebook(graded_class.course, "ann").add_cell("!cat *.txt").save(
        graded_class.submissions_path / "ann.ipynb"
    )
    assert get_scores_and_status(graded_class.run_grader()["ann"]) == ("7", "", "ok")
    assert "172842" not in quiz.read_feedback(graded_class.output_path, "ann")
    key.write_text("0")
    assert get_scores_and_status(graded_class.run_grader()["ann"]) == ("5", "", "review")


def test_corrupt_resubmission_clears_manual_mark_until_restored(graded_class):
    graded_class.set_grade("ann", "report", 4, "Good.")
    (graded_class.submissions_path / "ann.ipynb").write_text("{")
    row = graded_class.run_grader()["ann"]
    assert get_scores_and_status(row) == ("", "", "failed") and "was cleared" in row["note"]
    assert "Good." in quiz.read_feedback(graded_class.output_path, "ann")
    with closing(Gradebook(f"sqlite:///{graded_class.output_path / 'gradebook.db'}")) as gradebook:
        assert gradebook.find_submission("quiz", "ann").score == 0
    graded_class.submit_notebook("ann")
    assert get_scores_and_status(graded_class.run_grader()["ann"]) == ("7", "4", "ok")


def test_fixing_and_adding_tests_keeps_manual_marks(graded_class):
    graded_class.set_grade("ann", "report", 4)
    graded_class.set_grade("ann", "halve-test", 2)
    (graded_class.submissions_path / "bob.ipynb").unlink()
    cells = quiz.make_source_cells()
    cells[0].source = "# A new heading"
    cells[11].source = "assert halve(8) == 4"
    cells.insert(12, quiz.make_graded_cell("assert double(3) == 6", "extra-test", 1))
    quiz.write_course(graded_class.course, cells)
    rows = graded_class.run_grader()
    assert (
        get_scores_and_status(rows["ann"]) == ("10", "4", "ok") and rows["ann"]["auto_max"] == "11"
    )
    assert (
        get_scores_and_status(rows["bob"]) == ("", "", "review")
        and "earlier master" in rows["bob"]["note"]
    )


def test_renaming_a_graded_cell_is_refused(graded_class, capsys):
    graded_class.set_grade("ann", "report", 4)
    quiz.edit_source(graded_class.course, '"grade_id": "report"', '"grade_id": "essay"')
    assert (
        main(
            quiz.build_grade_arguments(
                graded_class.course, graded_class.submissions_path, graded_class.output_path
            )
        )
        == 2
    )
    assert "would be lost" in capsys.readouterr().err
    quiz.write_course(graded_class.course)
    assert graded_class.run_grader()["ann"]["manual_score"] == "4"


def test_corrupt_gradebook_is_not_modified(graded_class, capsys):
    (graded_class.output_path / "gradebook.db").write_text("not a database, but the instructor's")
    assert (
        main(
            quiz.build_grade_arguments(
                graded_class.course, graded_class.submissions_path, graded_class.output_path
            )
        )
        == 2
    )
    assert "cannot be used" in capsys.readouterr().err
    assert (
        graded_class.output_path / "gradebook.db"
    ).read_text() == "not a database, but the instructor's"


def test_failing_solution_is_flagged(graded_class):
    quiz.edit_source(graded_class.course, "== 172842", "== 0")
    row = graded_class.run_grader()["ann"]
    assert (
        get_scores_and_status(row) == ("5", "", "review") and "master's own solution" in row["note"]
    )


def test_magic_cannot_hide_a_failed_test(graded_class):
    quiz.edit_source(
        graded_class.course, "assert double(1) == 2", "%%capture\\nassert double(1) == 2"
    )
    graded_class.submit_notebook("bob", double="def double(x): return 2")
    assert [row["auto_score"] for row in graded_class.run_grader().values()] == ["7", "5"]


def test_hidden_tests_may_share_variables(graded_class):
    quiz.edit_source(
        graded_class.course, "assert double(86421)", "big = -97531; assert double(86421)"
    )
    quiz.edit_source(graded_class.course, "square(-97531)", "square(big)")
    graded_class.submit_notebook("bob", double="big = 2\ndef double(x): return big * x")
    assert [get_scores_and_status(row) for row in graded_class.run_grader().values()] == [
        ("7", "", "ok")
    ] * 2


def test_hidden_test_may_patch_an_answer(graded_class):
    cells = quiz.make_source_cells()
    cells[7].source = cells[7].source.replace("x * x", "x * double(x) / 2")
    cells[8].source = cells[8].source.replace(
        "assert square(-97531) > 9e9", "double = lambda x: 0\nassert square(3) == 0"
    )
    quiz.write_course(graded_class.course, cells)
    graded_class.submit_notebook("bob", square="def square(x): return double(x * x) / 2")
    assert [row["auto_score"] for row in graded_class.run_grader().values()] == ["4", "7"]


def test_killed_run_resumes(graded_class, capsys):
    graded_class.set_grade("ann", "report", 4)
    for student in ("cat", "dan"):
        graded_class.submit_notebook(student)
    StudentNotebook(graded_class.course, "eve").add_cell("import time; time.sleep(999)").save(
        graded_class.submissions_path / "eve.ipynb"
    )
    arguments = quiz.build_grade_arguments(
        graded_class.course,
        graded_class.submissions_path,
        graded_class.output_path,
        "--jobs",
        "1",
        "--timeout",
        "999",
    )
    with subprocess.Popen([sys.executable, "-m", "aiclab", *arguments]) as process:
        try:
            while (
                process.poll() is None
                and not (graded_class.output_path / "autograded/dan").exists()
            ):
                time.sleep(0.02)
            assert main(arguments) == 2  # A second run must wait for the first.
        finally:
            process.kill()
    graded_class.submit_notebook("eve")
    capsys.readouterr()
    rows = graded_class.run_grader()
    assert re.search("[123] to grade, [234] unchanged", capsys.readouterr().out)
    assert [get_scores_and_status(row) for row in rows.values()] == [("7", "4", "ok")] + [
        ("7", "", "ok")
    ] * 4
    assert not list(graded_class.output_path.glob(".scratch*"))


def test_resubmission_under_another_id_is_flagged(graded_class):
    graded_class.set_grade("ann", "report", 4)
    StudentNotebook(graded_class.course, "zoe").save(graded_class.submissions_path / "ann.ipynb")
    StudentNotebook(graded_class.course, " B OB").save(graded_class.submissions_path / "bob.ipynb")
    for _ in range(2):  # The flag survives a regrade.
        rows = graded_class.run_grader()
        assert get_scores_and_status(rows["ann"]) == ("7", "4", "review")
        assert "another student ID (earlier: ann)" in rows["ann"]["note"]
        assert get_scores_and_status(rows["bob"]) == ("7", "", "ok")
        quiz.edit_source(graded_class.course, "# Quiz", "# Quiz 1")


def test_blank_notebook_is_flagged_for_review(graded_class, capsys):
    StudentNotebook(graded_class.course, "cat", is_blank=True).save(
        graded_class.submissions_path / "cat.ipynb"
    )
    assert graded_class.run_grader()["cat"]["status"] == "review"
    assert re.search(r"review +cat: .*Nothing was answered", capsys.readouterr().out)


def test_edit_to_any_package_file_forces_a_regrade(graded_class, tmp_path, monkeypatch, capsys):
    package_directory = shutil.copytree(cache_key.PACKAGE_DIRECTORY, tmp_path / "package")
    monkeypatch.setattr(cache_key, "PACKAGE_DIRECTORY", package_directory)
    (package_directory / "new/subpackage").mkdir(parents=True)
    (package_directory / "__pycache__").mkdir(exist_ok=True)
    for path, expected in [
        (package_directory / "__pycache__/module.pyc", "0 to grade"),
        (next(package_directory.rglob("paramo.csv")), "2 to grade"),
        (package_directory / "new/subpackage/module.py", "2 to grade"),
    ]:
        path.write_text("1")
        capsys.readouterr()
        graded_class.run_grader()
        assert expected in capsys.readouterr().out


def test_pasted_image_is_exempt_from_source_limit(graded_class):
    image = base64.b64encode(random.Random(0).randbytes(1_600_000)).decode()
    graded_class.submit_notebook(
        "ann", report=f"{GOOD_REPORT}\n\n![plot](data:image/png;base64,{image})"
    )
    assert get_scores_and_status(graded_class.run_grader()["ann"]) == ("7", "", "ok")


def test_scoring_each_failed_test_settles_a_review(graded_class):
    graded_class.submit_notebook("ann", square="from at_home import square")
    graded_class.run_grader()
    for cell, status in [("square-test", "review"), ("halve-test", "ok")]:
        graded_class.set_grade("ann", cell, 3)
        row = graded_class.run_grader()["ann"]
        assert row["status"] == status and "at_home" in row["note"]
