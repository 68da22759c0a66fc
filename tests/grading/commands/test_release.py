"""`aiclab release` publishes no hidden content and overwrites no edited file."""

import json

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_output
from nbgrader.nbgraderformat import MetadataValidator

from aiclab.cli import main
from aiclab.errors import AiclabError
from aiclab.grading.assignments.delimiters import DELIMITERS, validate_delimiters
from aiclab.grading.assignments.schema import Assignment
from aiclab.grading.assignments.source import list_assignment_names
from aiclab.grading.commands.release import build_release_files
from aiclab.grading.notebook import SubmittedNotebook
from aiclab.grading.submissions.cell_matching import has_release_checksum
from tests.grading import harness, quiz


def run_release(course):
    return main(["release", "--course", str(course)])


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", list_assignment_names(harness.ROOT))
def test_committed_exercises_match_solutions(name):
    for file, expected in build_release_files(harness.get_source(name)).items():
        actual = (harness.ROOT / "exercises" / name / file).read_bytes().replace(b"\r\n", b"\n")
        assert actual == expected, "Run `aiclab release`."


def test_release_strips_solutions_and_hidden_tests(tmp_path):
    cells = quiz.make_source_cells()
    cells[4].outputs = [new_output("stream", text="86421")]
    cells[4].metadata["note"] = "MARKER_ONLY"
    cells.insert(3, new_code_cell("open('streams.csv')"))
    directory = quiz.write_course(tmp_path, cells) / "solutions/quiz"
    for name in ("streams.csv", "answers.py", "quiz.html", "quiz-Copy1.ipynb"):
        (directory / name).write_text("1" if name == "streams.csv" else "model_solution")
    assert run_release(tmp_path) == 0
    written = {
        path.name: data.decode() for path, data in read_files(tmp_path / "exercises").items()
    }
    assert written.keys() == {"quiz.ipynb", "record.json", "streams.csv"}
    notebook = nbformat.reads(written["quiz.ipynb"], 4)
    assert (
        Assignment.from_embedded_manifest(notebook.metadata.aiclab).manifest
        == written["record.json"]
    )
    for secret in [*quiz.SECRETS, quiz.GOOD_REPORT]:
        assert secret not in "".join(written.values())
    MetadataValidator().validate_nb(notebook)
    locked = [
        cell
        for cell in SubmittedNotebook.from_json(notebook).cells
        if cell.nbgrader_metadata.get("locked")
    ]
    assert len(locked) == 5 and all(map(has_release_checksum, locked))


def test_release_copies_referenced_files_and_lists_others(tmp_path, capsys):
    cells = quiz.make_source_cells()
    cells[0].source += "\n\nLoad heights.csv. Your solution may use `data/more.csv`."
    cells[2].source += "\nimport os, helpers"
    cells[5].source = cells[5].source.replace("172842", "int(open('key.txt').read())")
    directory = quiz.write_course(tmp_path, cells) / "solutions/quiz"
    public = {"heights.csv", "data/more.csv", "helpers.py", "table.txt"}
    private = {"key.txt", "marked/heights.csv", "eights.csv", "solution", "draft.ipynb"}
    for name in public | private:
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text("open('table.txt')")
    assert run_release(tmp_path) == 0
    release_directory, output = tmp_path / "exercises/quiz", capsys.readouterr().out
    written = {
        path.relative_to(release_directory).as_posix() for path in read_files(release_directory)
    }
    assert written == public | {"quiz.ipynb", "record.json"}
    assert all(f"without {name}:" in output for name in private)


@pytest.mark.parametrize(
    ("begin", "end"),
    [
        ("### BEGIN HIDDEN TEST", "### END HIDDEN TESTS"),
        ("### BEGIN HIDDEN TEST", "### END HIDDEN TEST"),
        ("# begin hidden tests", "# end hidden tests"),
        ("### START HIDDEN", "### STOP HIDDEN"),
        ("### BEGIN_HIDDEN_TESTS", "### END_HIDDEN_TESTS"),
        ("### HIDDEN TESTS", ""),
        ("", "### END HIDDEN TESTS"),
        ("### BEGIN HIDDEN TESTS", ""),
    ],
)
def test_mistyped_delimiter_fails_and_preserves_previous_release(tmp_path, capsys, begin, end):
    quiz.write_course(tmp_path, name="a-first")
    assert run_release(quiz.write_course(tmp_path)) == 0
    before = read_files(tmp_path / "exercises")
    quiz.write_course(tmp_path, quiz.make_source_cells()[:6], name="a-first")
    quiz.edit_source(tmp_path, "### BEGIN HIDDEN TESTS", begin)
    quiz.edit_source(tmp_path, "### END HIDDEN TESTS", end)
    assert run_release(tmp_path) == 2
    assert "In cell 6" in capsys.readouterr().err
    assert read_files(tmp_path / "exercises") == before


@given(st.sampled_from(DELIMITERS), st.integers(0, 11), st.sampled_from(["", "X", "  ", "_"]))
def test_single_typo_in_delimiter_is_rejected(delimiter, index, typo):
    mistyped = delimiter[:index] + typo + delimiter[index + 1 :]
    with pytest.raises(AiclabError):
        validate_delimiters(f"### {mistyped}\nassert secret", is_code=True)


def test_release_preserves_edited_files(tmp_path, capsys):
    assert run_release(quiz.write_course(tmp_path)) == 0
    released = tmp_path / "exercises/quiz/quiz.ipynb"
    (notes := released.with_name("my notes.txt")).write_text("mine")
    quiz.edit_source(tmp_path, "for any number", "for every number")
    assert run_release(tmp_path) == 0
    assert "every number" in released.read_text(encoding="utf-8") and notes.read_text() == "mine"

    edited = json.loads(released.read_bytes())
    edited["cells"][4]["source"] = "def double(x): return x + x"
    released.write_text(json.dumps(edited))
    assert run_release(tmp_path) == 2
    assert json.loads(released.read_bytes()) == edited
    assert "worked in" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"grade_id": "square"', '"grade_id": "double"', "Duplicate grade id"),
        ('     "report"\n', "", "Tag the report"),
        ('"check_rule(', '"assert double(1)\\ncheck_rule(', "never be run"),
        ('"cells"', "cells", "cannot be used"),
    ],
)
def test_invalid_source_reports_its_error(tmp_path, capsys, old, new, message):
    quiz.edit_source(quiz.write_course(tmp_path), old, new)
    assert run_release(tmp_path) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "exercises").exists()
