"""Files written by earlier versions open, and files from later versions are refused clearly."""

import base64
import dataclasses
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from aiclab.cli import main
from aiclab.course.homework import check_rule, student_rng
from aiclab.grading.assignments import schema
from aiclab.grading.assignments.schema import Assignment
from aiclab.grading.assignments.source import load_source_assignment
from aiclab.grading.commands import grade as grade_command
from aiclab.grading.limits import Limits
from aiclab.grading.notebook_io import load_notebook
from aiclab.grading.notes import Note, NoteKind
from aiclab.grading.reporting import result_format
from aiclab.grading.reporting.result_format import parse_result, serialize_result
from aiclab.grading.submissions.alignment import align_submission
from aiclab.grading.versioning import Codec, Schema, SchemaVersionError
from tests.grading import harness, quiz

V1_DIRECTORY = Path(__file__).parents[1] / "data/format_v1"
V1_NOTEBOOK = "submissions/20231234.ipynb"
V1_MANIFEST = "exercises/hw2/record.json"
UPGRADE_MESSAGE = "schema_version 99, but this aiclab reads"


@pytest.fixture
def v1_course(tmp_path, monkeypatch):
    """A writable copy of the fixtures, with their source notebook and gradebook in marks/."""
    monkeypatch.setattr(grade_command, "KernelManager", harness.borrow_kernel_manager)
    directory = shutil.copytree(V1_DIRECTORY, tmp_path / "course")
    (directory / "marks").mkdir()
    with closing(sqlite3.connect(directory / "marks/gradebook.db")) as database:
        database.executescript((directory / "gradebook.sql").read_text("utf-8"))
    return directory


def run_grade(course):
    arguments = quiz.build_grade_arguments(course, course / "submissions", course / "marks")
    return main(["grade", "hw2", *arguments[2:]])


def execute_sql(course, statement):
    with closing(sqlite3.connect(course / "marks/gradebook.db")) as database, database:
        return [row[0] for row in database.execute(statement)]


def read_results(course):
    return execute_sql(course, "SELECT result FROM aiclab_result ORDER BY student")


def edit_json(path, edit):
    document = json.loads(path.read_bytes())
    edit(document)
    path.write_text(json.dumps(document), "utf-8")


def set_future_embedding_version(notebook):
    notebook["metadata"]["aiclab"]["schema_version"] = 99


def set_future_manifest_version(notebook):
    notebook["metadata"]["aiclab"]["record"] = base64.b64encode(b'{"schema_version": 99}').decode()


def test_v1_manifests_match_the_v1_source():
    expected = load_source_assignment(V1_DIRECTORY, "hw2").assignment
    assert Assignment.from_manifest((V1_DIRECTORY / V1_MANIFEST).read_bytes()) == expected
    assert (
        Assignment.from_embedded_manifest(
            load_notebook(V1_DIRECTORY / V1_NOTEBOOK).embedded_manifest
        )
        == expected
    )


def test_current_manifest_adds_only_a_version_to_v1():
    """Students who have not upgraded can then read it."""
    current = load_source_assignment(V1_DIRECTORY, "hw2").assignment
    expected = json.loads((V1_DIRECTORY / V1_MANIFEST).read_bytes()) | {"schema_version": 2}
    assert json.loads(current.manifest) == expected
    assert current.embedded_manifest["schema_version"] == 2


@pytest.mark.slow
@pytest.mark.parametrize("is_resubmitted", [False, True])
def test_v1_gradebook_is_regraded_and_keeps_manual_marks(v1_course, is_resubmitted, capsys):
    v1_digests = [parse_result(text).answer_digests for text in read_results(v1_course)]
    if is_resubmitted:
        for path in (v1_course / "submissions").iterdir():
            edit_json(path, lambda notebook: notebook["metadata"].update(saved_again=True))
    assert run_grade(v1_course) == 0
    assert "2 to grade" in capsys.readouterr().out
    rows = quiz.read_csv_rows(v1_course / "marks", "hw2")
    for student, expected in quiz.read_csv_rows(V1_DIRECTORY, "hw2").items():
        # Both fixtures were built from the master, and keep its delimiters.
        note = "Contains BEGIN SOLUTION, which only the master has."
        if student == "20231234":  # Its report is the model answer.
            note += " The written answer “report” closely matches the model answer."
        expected |= {"status": "review", "note": note}
        assert {column: rows[student][column] for column in expected} == expected
        page = v1_course / f"marks/feedback/{student}/hw2/hw2.html"
        assert f"too ({student})." in page.read_text("utf-8")
    results = read_results(v1_course)
    assert [parse_result(text).answer_digests for text in results] == v1_digests
    assert [json.loads(text)["schema_version"] for text in results] == [2, 2]


def test_v1_result_upgrades_limits_notes_and_cleared_marks(v1_course):
    cleared = {"report": {"answer": "abc", "mark": 4.0, "extra": None}}
    document = json.loads(read_results(v1_course)[1]) | {
        "limits": "Limits(seconds=30, megabytes=1500.5)",
        "notes": [{"text": "Timeout.", "review": True}],
        "cleared": cleared,
    }
    result = parse_result(json.dumps(document))
    assert (result.exceeded_limits, result.cleared_marks) == (Limits(30, 1500.5), cleared)
    assert result.notes == [Note("Timeout.", True, NoteKind.OTHER)]
    assert result.findings[0].location == "your report"
    assert result.is_current(result.submission_digest, result.cache_key, Limits(30, 1500.5))
    assert not result.is_current(result.submission_digest, result.cache_key, Limits(60, 1500.5))
    result.notes.append(Note("Late.", kind=NoteKind.LATE))
    assert parse_result(serialize_result(result)) == result


def test_every_attribute_has_a_stored_field():
    values = [*vars(schema).values(), *vars(result_format).values()]
    codecs = [value for value in values if isinstance(value, Codec)]
    assert len(codecs) >= 8
    for codec in codecs:
        assert set(codec.attributes.values()) == {f.name for f in dataclasses.fields(codec.cls)}


def test_schema_applies_each_upgrade_in_order():
    versions = Schema(lambda v1: {"b": v1["a"]}, lambda v2: {"c": v2["b"]})
    for document in ({"a": 7}, {"schema_version": 2, "b": 7}, {"schema_version": 3, "c": 7}):
        assert versions.upgrade_document(document, "file") == {"schema_version": 3, "c": 7}
    for version in (0, 4, "3", None):
        with pytest.raises(SchemaVersionError, match="file has schema_version"):
            versions.upgrade_document({"schema_version": version}, "file")


@pytest.mark.parametrize("case", json.loads((V1_DIRECTORY / "student_rng.json").read_bytes()))
def test_student_rng_draws_the_v1_values(case, capsys):
    rng = student_rng(case["student_id"], case["purpose"])
    draws = {
        "random": rng.random(3),
        "normal": rng.normal(size=3),
        "integers": rng.integers(0, 1000, 3),
        "permutation": rng.permutation(8),
        "choice": rng.choice(50, 4, replace=False),
        "poisson": rng.poisson(20, 3),
        "gamma": rng.gamma(2, size=3),
        "binomial": rng.binomial(40, 0.3, 3),
        "negative_binomial": rng.negative_binomial(3, 0.2, 3),
    }
    for method, values in draws.items():
        np.testing.assert_allclose(values, case[method], rtol=1e-12, err_msg=method)
    assert not capsys.readouterr().err


def test_future_gradebook_is_refused_and_unchanged(v1_course, capsys):
    execute_sql(
        v1_course, "UPDATE aiclab_result SET result = json_set(result, '$.schema_version', 99)"
    )
    content = (v1_course / "marks/gradebook.db").read_bytes()
    assert run_grade(v1_course) == 2
    assert UPGRADE_MESSAGE in capsys.readouterr().err
    assert (v1_course / "marks/gradebook.db").read_bytes() == content


@pytest.mark.parametrize("edit", [set_future_embedding_version, set_future_manifest_version])
def test_future_notebook_is_not_treated_as_missing_its_manifest(
    v1_course, edit, capsys, monkeypatch
):
    edit_json(path := v1_course / V1_NOTEBOOK, edit)
    assert main(["check", str(path)]) == 2
    assert UPGRADE_MESSAGE in capsys.readouterr().err
    [note] = align_submission(
        load_notebook(path), load_source_assignment(v1_course, "hw2").assignment, "x"
    ).notes
    assert note.needs_review and UPGRADE_MESSAGE in note.text
    monkeypatch.chdir(path.parent)
    monkeypatch.setenv("JPY_SESSION_NAME", path.name)
    with pytest.raises(SchemaVersionError):
        check_rule("hw2")


def test_future_manifest_is_neither_skipped_nor_overwritten(v1_course, capsys):
    edit_json(v1_course / V1_MANIFEST, lambda manifest: manifest.update(schema_version=99))
    path = Path(shutil.copy(v1_course / V1_NOTEBOOK, v1_course / "exercises/hw2/work.ipynb"))
    edit_json(path, lambda notebook: notebook["metadata"].clear())
    for arguments in (["check", str(path)], ["release", "hw2", "--course", str(v1_course)]):
        assert main(arguments) == 2
        assert UPGRADE_MESSAGE in capsys.readouterr().err


def test_release_replaces_a_v1_manifest(v1_course):
    assert main(["release", "hw2", "--course", str(v1_course)]) == 0
    assert json.loads((v1_course / V1_MANIFEST).read_bytes())["schema_version"] == 2


@pytest.mark.parametrize(
    "manifest",
    ["[]", "{}", '{"name": "x", "slots": [1]}', '{"name": "x", "slots": [], "files": []}', "{"],
)
def test_corrupt_manifest_parses_as_none(manifest):
    assert Assignment.from_manifest(manifest) is None
