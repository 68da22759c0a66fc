"""The Gradescope autograder's zip, and its runner on the unpacked zip without Landlock."""

import json
import os
import stat
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

from aiclab.cli import main
from aiclab.grading.commands.gradescope import bundle, runner
from aiclab.grading.sandbox import isolation
from aiclab.resources import PACKAGE_DIRECTORY
from tests.grading import harness, quiz
from tests.grading.quiz import SECRETS, StudentNotebook

pytestmark = pytest.mark.slow

REPORT_ACCESS = """import os
def list_permitted():
    paths = {{"source/solutions/quiz/quiz.ipynb": "r", "results/results.json": "w"}}
    for path, mode in paths.items():
        try:
            open(os.path.join({root!r}, path), mode)
            yield path
        except PermissionError:
            pass
raise ValueError(f"user {{os.getuid()}} opened {{list(list_permitted())}}")"""
# The hidden test's argument reaches the visible test's error message through a shared file.
LOGGING_ANSWER = """import os
LOG_PATH = os.path.abspath("log")
def double(x):
    print(x, file=open(LOG_PATH, "a"), flush=True)
    raise ValueError("calls: " + open(LOG_PATH).read())"""


def can_switch_user():
    """Whether this is root, and another user can reach aiclab and the libraries."""
    paths = (PACKAGE_DIRECTORY, Path(sys.prefix))
    directories = (directory for path in paths for directory in (path, *path.parents))
    is_root = sys.platform == "linux" and os.geteuid() == 0
    return is_root and all(directory.stat().st_mode & stat.S_IXOTH for directory in directories)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    course = quiz.write_course(tmp_path_factory.mktemp("course"))
    quiz.write_course(course, name="exam")
    (course / "solutions/quiz/private.txt").write_text("notes")
    path = course / "quiz.zip"
    options = ["--out", str(path), "--course", str(course), "--timeout", "300"]
    assert main(["gradescope", "quiz", *options]) == 0
    with zipfile.ZipFile(path) as file:
        yield file


@pytest.fixture(scope="module")
def container(archive):
    """A world-readable root, and its autograder. pytest's own directories are already private."""
    if not can_switch_user():
        pytest.skip("Only root can start kernels as another user.")
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        patch.setattr(isolation, "get_unavailable_reason", lambda: "no Landlock")
        (root := Path(name)).chmod(0o755)
        archive.extractall(root / "source")
        for directory in ("results", "submission"):
            (root / directory).mkdir()
            (root / directory).chmod(0o777)
        with runner.open_autograder(root, runner.STUDENT_USER_ID) as autograder:
            yield root, autograder


def grade_in_container(container, notebook):
    root, autograder = container
    (root / "submission/my work.ipynb").write_text(notebook.to_json() if notebook else "{")
    return runner.compute_results(runner.read_submission(root), autograder)


def test_zip_has_executable_scripts_pinned_packages_and_only_one_master(archive):
    for name in bundle.SCRIPT_NAMES:
        assert archive.getinfo(name).external_attr >> 16 & stat.S_IXUSR
        assert archive.read(name).startswith(b"#!") and b"\r" not in archive.read(name)
    names = archive.namelist()
    assert [name for name in names if "solutions" in name] == ["solutions/quiz/quiz.ipynb"]
    assert {"aiclab/grading/commands/gradescope/runner.py", "aiclab/__init__.py"} <= set(names)
    assert f"numpy=={np.__version__}" in archive.read("requirements.txt").decode().split()


def test_requirements_include_a_package_that_only_the_master_imports(tmp_path):
    cells = quiz.make_source_cells()
    cells[2].source += "\nfrom bs4 import BeautifulSoup"
    source = harness.get_source("quiz", quiz.write_course(tmp_path, cells))
    assert any(line.startswith("beautifulsoup4==") for line in bundle.list_requirements(source))


def test_output_must_be_a_zip_file(tmp_path, course, capsys):
    assert main(["gradescope", "quiz", "--out", str(tmp_path), "--course", str(course)]) == 2
    assert "--out must name a .zip file" in capsys.readouterr().err


def test_marks_equal_the_graders_and_are_withheld_until_publication(container, course):
    notebook = StudentNotebook(course)
    results = grade_in_container(container, notebook)
    expected = harness.grade_notebook(harness.get_autograder("quiz", course), notebook.json)
    *tests, staff_test = results["tests"]
    assert [test["score"] for test in tests] == [s.marks for s in expected.scores.values()]
    assert results["score"] == 7 and "Every check passed" in results["output"]
    assert {test["visibility"] for test in tests} == {"after_published"}
    assert (staff_test["visibility"], staff_test["status"]) == ("hidden", "passed")


def test_kernel_cannot_open_the_master_or_the_results(container, course):
    notebook = StudentNotebook(course).add_cell(REPORT_ACCESS.format(root=str(container[0])))
    results = grade_in_container(container, notebook)
    assert f"user {runner.STUDENT_USER_ID} opened []" in results["output"]


def test_logged_hidden_arguments_are_not_shown_to_the_student(container, course):
    results = grade_in_container(container, StudentNotebook(course, double=LOGGING_ANSWER))
    student_text = json.dumps([results["output"], *results["tests"][:-1]])
    assert "calls: 1" in student_text
    assert not [secret for secret in SECRETS if secret in student_text]


def test_corrupt_notebook_gets_an_immediate_explanation(container):
    results = grade_in_container(container, None)
    assert results["score"] == 0 and "corrupt JSON" in results["output"]
