"""Alignment restores the instructor's cells and keeps the student's, after any edit."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_markdown_cell

from aiclab.errors import AiclabError
from aiclab.grading.assignments.source import list_assignment_names
from aiclab.grading.notebook import SubmittedNotebook
from aiclab.grading.scoring.rule_check import check_reporting_rule, has_violation
from aiclab.grading.submissions.alignment import align_submission
from aiclab.grading.submissions.cell_matching import find_insertions
from tests.grading import harness, quiz
from tests.grading.quiz import StudentNotebook

TESTS = ["double-test", "square-test", "halve-test", "rule"]
VIOLATION = "The slope of Elevation is significant (p = 0.002)."


def align_notebook(notebook, course):
    return align_submission(
        SubmittedNotebook.from_json(notebook.json),
        harness.get_source("quiz", course).assignment,
        "quiz.ipynb",
    )


def get_aligned_sources(notebook, course):
    return [cell.source for cell in align_notebook(notebook, course).cells]


@given(st.permutations(TESTS), st.lists(st.integers(-2, 14), min_size=4, max_size=4), st.booleans())
def test_moved_deleted_or_copied_tests_are_restored(course, tests, indices, is_stripped):
    notebook = StudentNotebook(course)
    for name, index in zip(tests, indices, strict=True):
        if index == -2:
            notebook.duplicate_cell(name)
        elif index == -1:
            notebook.delete_cell(name)
        else:
            notebook.cells.insert(index, notebook.cells.pop(notebook.find_index(name)))
    assert get_aligned_sources(
        notebook.strip_metadata() if is_stripped else notebook, course
    ) == get_aligned_sources(StudentNotebook(course), course)


@given(st.lists(st.integers(0, 14), max_size=5), st.booleans())
def test_added_cells_keep_their_positions(course, indices, is_stripped):
    notebook = StudentNotebook(course)
    for number, index in enumerate(indices):
        notebook.cells.insert(index, {"cell_type": "code", "source": f"helper{number} = 1"})
    expected = [cell["source"] for cell in notebook.cells]
    assert (
        get_aligned_sources(notebook.strip_metadata() if is_stripped else notebook, course)
        == expected
    )


@pytest.mark.parametrize("name", list_assignment_names(harness.ROOT))
def test_assignment_is_aligned_and_identified_without_metadata(name):
    document = harness.build_notebook(name)
    stripped_cells = [
        {"cell_type": cell["cell_type"], "source": cell["source"].replace("\n", "\r\n")}
        for cell in document["cells"]
    ]
    aligned = align_submission(
        SubmittedNotebook.from_json({"cells": stripped_cells}),
        harness.get_source(name).assignment,
        "",
    )
    assert [cell.source for cell in aligned.cells] == [cell["source"] for cell in document["cells"]]
    assert all(cell.spec for cell in aligned.cells) and not any(
        n.needs_review for n in aligned.notes
    )
    for other in set(list_assignment_names(harness.ROOT)) - {name}:
        with pytest.raises(AiclabError, match="Wrong assignment"):
            align_submission(
                SubmittedNotebook.from_json({"cells": document["cells"]}),
                harness.get_source(other).assignment,
                "",
            )


def test_helper_stays_before_its_answer_when_the_test_is_moved_above_both(course):
    notebook = (
        StudentNotebook(course)
        .move_cell("square-test", before="square")
        .add_cell("helper = 1", "square-test")
    )
    order = get_aligned_sources(notebook, course)
    assert order[order.index("helper = 1") + 1].startswith("def square")


@pytest.mark.parametrize("is_stripped", [False, True])
def test_rule_check_reads_only_student_text(course, is_stripped):
    def violates_rule(notebook):
        cells = align_notebook(notebook.strip_metadata() if is_stripped else notebook, course).cells
        return has_violation(
            check_reporting_rule(cells, harness.get_source("quiz", course).assignment)
        )

    assert not violates_rule(StudentNotebook(course))
    copied = StudentNotebook(course)
    assert not violates_rule(
        copied.add_cell(copied.cells[0]["source"], make_cell=new_markdown_cell)
    )
    typed_in_prompt = StudentNotebook(course)
    typed_in_prompt.cells[3]["source"] += f"\n\n{VIOLATION}"
    assert violates_rule(typed_in_prompt)


def test_exhibit_tag_in_source_exempts_a_cell(tmp_path):
    cells = quiz.make_source_cells()
    cells[-2].metadata.tags.append("exhibit")
    course = quiz.write_course(tmp_path, cells)
    cells = align_notebook(
        StudentNotebook(course, report=f"{quiz.GOOD_REPORT} {VIOLATION}"), course
    ).cells
    assert not has_violation(
        check_reporting_rule(cells, harness.get_source("quiz", course).assignment)
    )


def test_report_added_after_the_last_cell_is_recovered():
    document = harness.build_notebook("hw2", {"report": "YOUR ANSWER HERE"})
    document["cells"].append(new_markdown_cell(quiz.GOOD_REPORT))
    cells = align_submission(
        SubmittedNotebook.from_json(document), harness.get_source("hw2").assignment, ""
    ).cells
    assert [c.source for c in cells if c.spec and c.spec.is_report] == [quiz.GOOD_REPORT]


@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        ("x = 1\nif a:\n    b\nc\n\ndef f():\n\n    pass", ("x = 1", "def f():\n\n    pass")),
        ("if a:\n    b\nimport math\nc", ("", "import math")),
        ("if a:\n    b\n    more\nc", None),
        ("if a:\n    b\nd", None),
    ],
)
def test_only_complete_statements_added_to_a_locked_cell_are_kept(edited, expected):
    assert find_insertions(edited, "if a:\n    b\nc") == expected


def test_aligned_cells_keep_their_saved_errors(course):
    error = {"output_type": "error", "ename": "KeyError", "evalue": "'x'", "traceback": []}
    notebook = (
        quiz.StudentNotebook(course)
        .update_cell("setup", outputs=[error])
        .update_cell("double", execution_count=2)
    )
    notebook.add_cell("{}['x']").cells[-1]["outputs"] = ["not an output", error]
    cells = align_submission(
        SubmittedNotebook.from_json(notebook.json),
        harness.get_source("quiz", course).assignment,
        "quiz",
    ).cells
    states = {c.spec and c.spec.name: (c.saved_errors, c.has_saved_outputs) for c in cells}
    assert states["setup"] == states[None] == ((("KeyError", "'x'"),), True)
    assert (states["double"], states["square"]) == (((), True), ((), False))
