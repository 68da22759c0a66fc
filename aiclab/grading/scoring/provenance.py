"""Whether a submission was worked on the data and tasks that it is graded on."""

import re
from collections.abc import Iterator
from dataclasses import replace

from aiclab.grading import random_streams
from aiclab.grading.notebook import extract_text
from aiclab.grading.notes import Note, NoteKind
from aiclab.grading.scoring.error_notes import describe_cell
from aiclab.grading.scoring.execution_result import ExecutionResult
from aiclab.grading.submissions.alignment import AlignedCell

MIN_NUMBER_COUNT = 2


def find_decimals(text: str) -> set[str]:
    """Find the decimals in `text`, to three digits so that display precision is irrelevant."""
    return {f"{float(number):.3g}" for number in re.findall(r"\b\d{1,20}\.\d{1,20}\b", text)}


def has_mismatched_numbers(cell: AlignedCell) -> bool:
    """Whether the saved and the fresh output of a cell share under half of their numbers."""
    saved_numbers = find_decimals(cell.saved_text)
    fresh_numbers = find_decimals(extract_text(cell.outputs))
    number_count = min(len(saved_numbers), len(fresh_numbers))
    return (
        number_count >= MIN_NUMBER_COUNT and len(saved_numbers & fresh_numbers) < number_count / 2
    )


def find_data_mismatches(result: ExecutionResult) -> Iterator[str]:
    """Yield messages. Per-student data matter even with full marks, as reports describe them."""
    if any("student_rng" in cell.source for cell in result.cells):
        saved_text = "\n".join(cell.saved_text for cell in result.cells)
        if random_streams.parse_fingerprint(saved_text) != random_streams.compute_fingerprint():
            yield "The student's NumPy and the grader's draw different data from student_rng."
    for cell in result.cells:
        is_provided = cell.spec and not cell.is_student_written and not cell.spec.is_autograded
        if (
            is_provided
            and (result.has_lost_marks or "student_id" in cell.source)
            and has_mismatched_numbers(cell)
        ):
            yield (
                f"The saved output of {describe_cell(cell)} shows other data than the grader's. "
                "The student may have used another NumPy, student ID or release."
            )


def check_provenance(result: ExecutionResult) -> list[Note]:
    """Return `result.notes`, requesting review if other data or tasks may have cost marks."""
    notes = [
        replace(note, needs_review=True)
        if result.has_lost_marks and note.kind == NoteKind.OTHER_RELEASE
        else note
        for note in result.notes
    ]
    if text := next(find_data_mismatches(result), None):
        notes.append(Note(text, True, NoteKind.DATA_MISMATCH))
    return notes
