"""`aiclab check`: a student's dry run, which is the grader's execution without hidden tests."""

import tempfile
from contextlib import closing
from pathlib import Path
from textwrap import indent

from aiclab.grading.limits import Limits
from aiclab.grading.sandbox import isolation
from aiclab.grading.sandbox.client import KernelManager

# Imported after the kernel is launched, so that both processes start up at once.
lazy from aiclab.grading.assignments.schema import CellRole
lazy from aiclab.grading.error_kinds import ErrorKind
lazy from aiclab.grading.notebook_io import load_notebook
lazy from aiclab.grading.notes import NoteKind
lazy from aiclab.grading.scoring.execution import score_submission
lazy from aiclab.grading.scoring.execution_result import LIMIT_NOTE_KINDS, ExecutionResult
lazy from aiclab.grading.scoring.rule_check import check_reporting_rule
lazy from aiclab.grading.submissions.alignment import align_submission
lazy from aiclab.grading.submissions.lookup import find_assignment, read_assignment_files


def execute_dry_run(notebook_path: Path, limits: Limits) -> ExecutionResult:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory,
        closing(KernelManager(Path(directory), limits, confined=True, use_fork=False)) as manager,
    ):
        manager.confined = not isolation.get_unavailable_reason()  # slow, so after the launch
        notebook = load_notebook(notebook_path)
        assignment = find_assignment(notebook, notebook_path)
        submission = align_submission(notebook, assignment, notebook_path.name)
        files = read_assignment_files(assignment, notebook_path)
        heading = f"Checking {notebook_path.resolve()} as {assignment.name}, from a fresh kernel.\n"
        print(heading, flush=True)
        check_reporting_rule(submission.cells, assignment)  # compiles rules as the kernel starts
        return score_submission(submission, assignment, files, manager, discards_figures=True)


def has_only_symptoms(result: ExecutionResult, index: int) -> bool:
    """Whether the cell at `index` raised only what a blank answer or an earlier error explains."""
    symptom_kinds = {ErrorKind.UNANSWERED, ErrorKind.SKIPPED_NAME}
    if any(event.index < index for event in result.errors):
        symptom_kinds.add(ErrorKind.UNDEFINED_NAME)
    return all(event.error.kind in symptom_kinds for event in result.errors if event.index == index)


def print_cell_report(result: ExecutionResult, index: int) -> None:
    """Print the score of the cell at `index`, or its errors if it is not autograded."""
    cell = result.cells[index]
    spec = cell.spec
    if spec and spec.is_autograded:
        score, is_rule = result.scores[spec.name], spec.role == CellRole.RULE
        title = "The reporting rule" if is_rule else spec.label
        print(f"{'pass' if score.passed else 'FAIL'}  {title}")
        details = [f"{part.heading} {part.explanation}" for part in score.parts if part.fault]
        details += map(str, result.findings) if is_rule else [score.reason]
    else:
        errors = [output for output in cell.outputs if output["output_type"] == "error"]
        if not errors or has_only_symptoms(result, index):
            return
        print(f"error in {spec.label if spec else 'a cell that you added'}")
        details = [line for error in errors for line in error["traceback"][-2:]]
    for detail in filter(None, details):
        print(indent(detail, " " * 6))


def format_summary(result: ExecutionResult) -> str:
    if failure_count := sum(not score.passed for score in result.scores.values()):
        return (
            f"{failure_count} of {len(result.scores)} checks failed. "
            "Put them right, save, and try again."
        )
    if any(note.needs_review for note in result.notes):
        return "Every check passed, but see to the notes above before you hand in."
    return "Every check passed. The grader adds hidden tests, and a person reads your writing."


def print_report(result: ExecutionResult) -> None:
    cause_kinds = {NoteKind.CELL_ERROR, NoteKind.MACHINE_FAULT, *LIMIT_NOTE_KINDS}
    # Causes come first, as the failures below may be only their symptoms.
    for note in result.notes:
        if note.kind in cause_kinds:
            print(f"note  {note.text}")
    for index in range(len(result.cells)):
        print_cell_report(result, index)
    for note in result.notes:
        if note.kind not in cause_kinds:
            print(f"note  {note.text}")
    print(f"\n{format_summary(result)}")


def check_notebook(notebook_path: Path, limits: Limits) -> int:
    """Print the dry run's report. Return the exit status: 1 if any check failed, else 0."""
    result = execute_dry_run(notebook_path, limits)
    print_report(result)
    return int(result.has_lost_marks)
