"""A submission made on another release, or with other random data, is flagged."""

import json
import random
import re
import string
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_output

from aiclab.course.homework import student_rng
from aiclab.grading.notebook import SubmittedNotebook
from aiclab.grading.notes import NoteKind
from aiclab.grading.scoring.provenance import check_provenance
from aiclab.grading.submissions.alignment import align_submission
from aiclab.grading.submissions.release_diff import compare_releases, is_same_text
from tests.grading import harness

V1_COURSE = Path(__file__).parents[2] / "data/format_v1"  # frozen, so the edits always apply
WRONG_ANSWER = "top_terms, top_weight, mean_only_delta, near_ties = ['Flow'], 1, 1, 1"


def edit_release(old, new):
    release = harness.get_source("hw2", V1_COURSE).assignment
    cell_specs = tuple(
        replace(spec, source=spec.source.replace(old, new)) for spec in release.cell_specs
    )
    assert cell_specs != release.cell_specs
    return replace(release, cell_specs=cell_specs)


def load_submission():
    return json.loads((V1_COURSE / "submissions/20231234.ipynb").read_bytes())


def find_cell(notebook, cell_id):
    return next(cell for cell in notebook["cells"] if cell["id"] == cell_id)


def append_wrong_answer(notebook):
    """Keep the cell's other names, as a NameError in a later cell would also need review."""
    cell = find_cell(notebook, "ranking")
    cell["source"] = f"{''.join(cell['source'])}\n{WRONG_ANSWER}"


def grade_notebook(notebook):
    return harness.grade_notebook(harness.get_autograder("hw2", V1_COURSE), notebook)


def list_review_kinds(result):
    return [note.kind for note in check_provenance(result) if note.needs_review]


@pytest.mark.parametrize("has_manifest", [True, False])
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('student_rng(student_id, "hw2")', 'student_rng(student_id, "hw2b")', [True]),
        ("[3.2, 2.2, 1.0, 0, 0]", "[3.2, 2.0, 1.0, 0, 0]", [True]),
        ("sites.index[[8, 21]]", "sites.index[[8]]", [True]),
        ("streams.head()", "streams = streams.iloc[:40]", [True]),
        ("streams.head()", "streams.loc[0, 'Trout'] = 3", [True]),
        ("streams.head()", "streams.dropna(inplace=True)", [True]),
        ("120 to 200 words", "300 to 400 words", [True]),
        ("with Δ below 2", "with Δ below 4", [False]),
        ("predictors by AIC", "predictors by AICc", [False]),
        ("would **lower** AIC", "would **raise** AIC", [False]),
        ("A river trust surveyed", "A river trust surveyd", []),
        ("Now write 120", "Now, write write 120", []),
        ("aiclab check exercises/hw2/hw2.ipynb", "aiclab check hw2.ipynb", []),
        ("(4 marks)", "(6 marks)", []),
        ("Subtract the lowest AIC", "Take away the least AIC", []),
        ("with marks.part(0.5,", "with marks.part(0.25,", []),
        ("The 48 reaches that belong to this ID.", "One survey.", []),
        ("the two influential sites", "two outliers", []),
        ("Type your student ID in the cell above", "Enter an ID", []),
        ("streams.head()", "import math\ntolerance = 1e-6\nstreams.head(8)", []),
    ],
)
def test_only_other_data_or_tasks_get_a_note(old, new, expected, has_manifest):
    """`expected` has the `needs_review` of each note before the marks are known."""
    notebook = load_submission()
    if not has_manifest:
        del notebook["metadata"]["aiclab"]
    notes = align_submission(
        SubmittedNotebook.from_json(notebook), edit_release(old, new), "hw2.ipynb"
    ).notes
    assert [note.needs_review for note in notes] == expected
    assert all("another release" in note.text for note in notes)


def test_changed_data_file_or_added_task_needs_review():
    release = replace(harness.get_source("hw2", V1_COURSE).assignment, file_digests={"a.csv": "1"})
    [note] = compare_releases(release, replace(release, file_digests={"a.csv": "2"}))
    assert note.needs_review and "data files a.csv" in note.text
    task = replace(release.cell_specs[4], name="extra", source="")
    [note] = compare_releases(release, replace(release, cell_specs=(*release.cell_specs, task)))
    assert note.needs_review and "tasks extra" in note.text


@settings(derandomize=True, max_examples=50)
@given(st.integers(0, 2**32))
def test_one_mistyped_letter_is_a_typo(seed):
    rng = random.Random(seed)
    text = "Rank all 32 subsets of the five predictors by AIC, and report their weights."
    index = rng.choice([match.start() for match in re.finditer("[a-z]", text)])
    letter = rng.choice([*string.ascii_lowercase, "", text[index] * 2])
    mistyped = text[:index] + letter + text[index + 1 :]
    assert is_same_text(mistyped, text) and is_same_text(text, mistyped)


@pytest.mark.slow
def test_reworded_task_needs_review_only_if_marks_are_lost():
    notebook = load_submission()
    notebook["metadata"]["aiclab"] = edit_release(
        "with Δ below 2", "with Δ below 4"
    ).embedded_manifest
    assert list_review_kinds(grade_notebook(notebook)) == []
    append_wrong_answer(notebook)
    assert list_review_kinds(grade_notebook(notebook)) == [NoteKind.OTHER_RELEASE]


@pytest.mark.slow
def test_other_numpy_stream_is_reported_to_student_and_grader(monkeypatch, capsys):
    notebook = load_submission()
    result = grade_notebook(notebook)
    with monkeypatch.context() as patch:
        patch.setattr(np.random, "default_rng", lambda s: np.random.Generator(np.random.SFC64(s)))
        student_rng("20231234", "hw2")
        assert list_review_kinds(result) == [NoteKind.DATA_MISMATCH]  # The grader's NumPy differs.
    warning = capsys.readouterr().err
    assert "your data may differ from the grader's" in warning
    find_cell(notebook, "survey")["outputs"] = [new_output("stream", name="stderr", text=warning)]
    assert list_review_kinds(grade_notebook(notebook)) == [NoteKind.DATA_MISMATCH]


@pytest.mark.slow
def test_saved_output_with_other_data_is_flagged():
    """This needs no warning from `student_rng`, which version 1 did not print."""
    notebook = load_submission()
    append_wrong_answer(notebook)
    result = grade_notebook(notebook)
    assert harness.get_lost_marks(result) and list_review_kinds(result) == []
    survey_cell = next(cell for cell in result.cells if cell.spec.name == "survey")
    find_cell(notebook, "survey")["outputs"] = survey_cell.outputs
    assert list_review_kinds(grade_notebook(notebook)) == []
    find_cell(notebook, "student-id")["source"] = "student_id = 'other data'"
    assert list_review_kinds(grade_notebook(notebook)) == [NoteKind.DATA_MISMATCH]
