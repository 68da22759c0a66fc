"""`aiclab init` and `aiclab package`, through to the student's working copy."""

import shutil
from pathlib import Path

import nbformat
import pytest

from aiclab.cli import main
from aiclab.course import site
from aiclab.course.handout import list_files
from aiclab.resources import MATERIALS_DIRECTORY


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A course with one executed lesson and an edited master."""
    monkeypatch.chdir(tmp_path)
    assert main(["init", "course"]) == 0
    for path in Path("course/notebooks").iterdir():
        path.unlink()
    output = nbformat.v4.new_output("stream", text="saved output")
    lesson = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1", outputs=[output])])
    nbformat.write(lesson, "course/notebooks/own.ipynb")
    master = nbformat.read("course/solutions/hw2/hw2.ipynb", 4)
    master.cells[0].source += "\n\nDue on Friday."
    nbformat.write(master, "course/solutions/hw2/hw2.ipynb")
    return Path("course")


@pytest.mark.slow
def test_student_gets_only_the_lessons_and_named_assignments(course, monkeypatch):
    assert main(["package", "hw2", "--course", "course", "--out", "week1.zip"]) == 0
    assert main(["lab", "--from", "week1.zip", "student", "--copy-only"]) == 0
    monkeypatch.chdir("student/notebooks")
    assert main(["lab", "--copy-only"]) == 0
    texts = {name: path.read_text("utf-8") for name, path in list_files(Path("..")).items()}
    notebook = "exercises/hw2/hw2.ipynb"
    assert list(texts) == [notebook, "exercises/hw2/record.json", "notebooks/own.ipynb"]
    assert "Due on Friday." in texts[notebook] and "BEGIN " not in texts[notebook]
    assert "saved output" not in texts["notebooks/own.ipynb"]


def test_master_among_lessons_is_rejected(course, capsys):
    shutil.copy(course / "solutions/hw2/hw2.ipynb", course / "notebooks")
    assert main(["package", "--course", "course", "--out", "week1.zip"]) == 2
    assert "BEGIN SOLUTION" in capsys.readouterr().err
    assert not Path("week1.zip").exists()


def test_init_does_not_overwrite_a_course(course):
    assert main(["init", "course"]) == 2
    assert "Due on Friday." in (course / "solutions/hw2/hw2.ipynb").read_text("utf-8")


@pytest.mark.slow
def test_site_sources_come_from_the_course_masters(course):
    for path in course.glob("exercises/hw[!2]"):
        shutil.rmtree(path)
    site.copy_sources(MATERIALS_DIRECTORY, Path("source"), course)
    notebook = "exercises/hw2/hw2.ipynb"
    assert list(list_files(Path("source"), "**/*.ipynb")) == [notebook, "notebooks/own.ipynb"]
    assert "Due on Friday." in Path("source", notebook).read_text("utf-8")
