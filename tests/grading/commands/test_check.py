"""The `aiclab check` command."""

import pytest

from aiclab.cli import main
from aiclab.errors import AiclabError
from aiclab.grading.notebook_io import load_notebook
from aiclab.grading.submissions.lookup import find_assignment
from tests.grading import harness
from tests.grading.quiz import GOOD_REPORT, StudentNotebook

P_VALUE_REPORT = f"{GOOD_REPORT} Elevation is significant (p < 0.001)."


@pytest.mark.slow
def test_check_passes_renamed_notebook_of_private_course(tmp_path, course, capsys):
    notebook = StudentNotebook(course)
    stale_outputs = [{"output_type": "stream", "name": "stdout", "text": "P>|t| 0.001, p < 0.001"}]
    path = notebook.update_cell("double", outputs=stale_outputs).save(
        tmp_path / "elsewhere/final (2).ipynb"
    )
    original_bytes = path.read_bytes()
    assert main(["check", str(path), "--timeout", "300"]) == 0
    assert "Every check passed" in capsys.readouterr().out
    assert path.read_bytes() == original_bytes


@pytest.mark.slow
def test_check_explains_failed_test_and_rule_violation(tmp_path, course, capsys):
    notebook = StudentNotebook(course, "", square="def square(x): return 5", report=P_VALUE_REPORT)
    assert (
        main(["check", str(notebook.tag_cell("report", "exhibit").save(tmp_path / "quiz.ipynb"))])
        == 1
    )
    output = capsys.readouterr().out
    for expected in ("pass  Question double", "FAIL  Question square", "FAIL  The reporting rule"):
        assert expected in output
    assert "significant" in output and "lesson 8" in output and "ID is blank" in output
    assert "assert square(2) == 4" in output


def test_find_assignment_works_without_notebook_metadata(tmp_path, course):
    path = StudentNotebook(course).strip_metadata().save(tmp_path / "mine.ipynb")
    with pytest.raises(AiclabError, match="record.json"):
        find_assignment(load_notebook(path), path)
    assignment = harness.get_source("quiz", course).assignment
    (tmp_path / "record.json").write_text(assignment.manifest)
    assert find_assignment(load_notebook(path), path) == assignment

    notebook = StudentNotebook(course)
    notebook.json = harness.build_notebook("hw2") | {"metadata": {}}
    assert find_assignment(load_notebook(notebook.save(path)), path).name == "hw2"


@pytest.mark.parametrize("content", [None, "", "{", '{"cells": 3}', '{"cells": []}'])
def test_check_names_an_invalid_file(tmp_path, capsys, content):
    if content is not None:
        (tmp_path / "hw.ipynb").write_text(content)
    assert main(["check", str(tmp_path / "hw.ipynb")]) == 2
    assert "hw.ipynb" in capsys.readouterr().err
