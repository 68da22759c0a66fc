"""Grade a solution with some answers replaced, through the real grader, in under a second.

result = grade_answers("hw2", {"evidence": "def deltas(aic): ..."})  # entire cells, by grade_id
result = grade_answers("hw2", edits=[("aic.min()", "aic.max()")])    # or edits to the solution
assert get_lost_marks(result) == {"evidence-test": 4}
"""

import atexit
import copy
import json
import shutil
import tempfile
from functools import cache
from pathlib import Path
from unittest import mock

import pytest

from aiclab.grading.assignments.schema import STUDENT_ID_CELL, CellRole
from aiclab.grading.assignments.source import load_source_assignment
from aiclab.grading.commands import grade
from aiclab.grading.limits import Limits
from aiclab.grading.notebook import SubmittedNotebook
from aiclab.grading.sandbox.client import KernelManager
from aiclab.grading.sandbox.isolation import get_unavailable_reason
from aiclab.grading.scoring.autograder import Autograder
from aiclab.grading.submissions.alignment import align_submission

ROOT = Path(__file__).parents[2]

requires_isolation = pytest.mark.skipif(
    bool(get_unavailable_reason()), reason=get_unavailable_reason()
)


@cache
def get_kernel_manager():
    scratch_directory = Path(tempfile.mkdtemp())
    manager = KernelManager(
        scratch_directory, Limits(timeout_seconds=120), confined=not get_unavailable_reason()
    )
    atexit.register(shutil.rmtree, scratch_directory, ignore_errors=True)
    atexit.register(manager.close)
    return manager


def borrow_kernel_manager(scratch_directory, limits, *, confined):
    """Stand in for KernelManager, with the fork server whose imports are already loaded."""
    manager = copy.copy(get_kernel_manager())
    manager.limits, manager.confined, manager.close = limits, confined, lambda: None
    return manager


def share_fork_server():
    """Return a context in which `aiclab grade` starts no fork server of its own."""
    return mock.patch.object(grade, "KernelManager", borrow_kernel_manager)


@cache
def get_source(name, course=ROOT):
    return load_source_assignment(course, name)


@cache
def get_autograder(name, course=ROOT):
    return Autograder(get_source(name, course), get_kernel_manager(), discards_figures=True)


def build_notebook(name, answers=None, *, edits=(), student_id="s1", blank=False, course=ROOT):
    """Return the release as JSON, with `answers` and elsewhere the solution (unless `blank`)."""
    source = get_source(name, course)
    notebook, answers = json.loads(source.release_json), dict(answers or {})
    if source.assignment.requires_student_id:
        answers.setdefault(STUDENT_ID_CELL, f"student_id = {student_id!r}")
    unmatched_edits = {old for old, _ in edits}
    for cell, spec, solution_cell in zip(
        notebook["cells"], source.assignment.cell_specs, source.solution.cells, strict=True
    ):
        text = answers.pop(spec.name, spec.source if blank else solution_cell.source)
        for old, new in edits:
            if spec.role == CellRole.ANSWER and old in text:
                unmatched_edits.discard(old)
                text = text.replace(old, new)
        cell["source"] = text
    assert not answers, f"{name} has no cells named {list(answers)}"
    assert not unmatched_edits, f"No answer of {name} contains {unmatched_edits}"
    return notebook


def grade_notebook(autograder, notebook_json):
    assignment = autograder.source.assignment
    notebook = SubmittedNotebook.from_json(notebook_json)
    submission = align_submission(notebook, assignment, f"{assignment.name}.ipynb")
    return autograder.grade_submission(submission)


def grade_answers(name, answers=None, *, course=ROOT, draws_figures=False, **options):
    """Return the ExecutionResult of `build_notebook(name, answers, **options)`."""
    notebook = build_notebook(name, answers, course=course, **options)
    autograder = copy.copy(get_autograder(name, course))
    autograder.discards_figures = not draws_figures
    return grade_notebook(autograder, notebook)


def sum_marks(result):
    return sum(score.marks for score in result.scores.values())


def get_lost_marks(result):
    """Return the marks lost, by test name. Tests with full marks are omitted."""
    specs = (cell.spec for cell in result.cells if cell.spec and cell.spec.is_autograded)
    losses = {spec.name: round(spec.points - result.scores[spec.name].marks, 6) for spec in specs}
    return {name: loss for name, loss in losses.items() if loss}


def list_failed_claims(result):
    return [part.claim for score in result.scores.values() for part in score.parts if part.fault]


def list_error_messages(result):
    """List the last line of each traceback in the visible outputs."""
    outputs = (output for cell in result.cells for output in cell.outputs)
    return [output["traceback"][-1] for output in outputs if "traceback" in output]
