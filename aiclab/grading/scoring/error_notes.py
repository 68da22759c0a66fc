"""Notes on cell errors, so that the grader's environment never costs marks silently."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape

from aiclab.grading.assignments.schema import CellRole
from aiclab.grading.error_kinds import ENVIRONMENT_KINDS, CellError, ErrorKind
from aiclab.grading.notes import Note, NoteKind
from aiclab.grading.submissions.alignment import AlignedCell
from aiclab.grading.submissions.cell_matching import split_lines

MAX_ERROR_NOTES = 5

NOTE_TEMPLATES = {
    ErrorKind.ENVIRONMENT: "A package, file, site, setting or keyboard was out of reach in {cell}",
    ErrorKind.PROCESS_POOL: "The grader allows threads but no multiprocessing, which {cell} uses",
    ErrorKind.DISK_FULL: "The grader's disk was full in {cell}",
    ErrorKind.CONVERGENCE: "A model did not converge in {cell}, so its estimates are unreliable",
}
DEFAULT_NOTE_TEMPLATE = "An error that the saved output does not show was raised in {cell}"
# Each of these has a separate note, on the limit that was reached.
LIMIT_KINDS = {ErrorKind.MEMORY, ErrorKind.EXIT, ErrorKind.INTERRUPT}
EXPLAINED_KINDS = {*LIMIT_KINDS, ErrorKind.UNANSWERED, ErrorKind.SKIPPED_NAME}


def describe_cell(cell: AlignedCell) -> str:
    if not cell.spec:
        return "an added cell"
    if cell.spec.metadata:
        title = cell.spec.title.partition(" (")[0]  # Students see headings, and not cell names.
        return f"cell {cell.spec.name}" + (f" (under “{title}”)" if title else "")
    return f"the cell that starts “{''.join(split_lines(cell.source)[:1])[:30]}”"


@dataclass(frozen=True)
class ErrorEvent:
    """An `error` in the `cell` at `index` of the notebook, or in that cell's hidden test."""

    error: CellError
    cell: AlignedCell
    index: int
    is_hidden: bool

    @property
    def key(self) -> tuple[str, str]:
        """What identifies the same error in the solution's execution."""
        return self.cell.spec.name if self.cell.spec else "", self.error.name

    @property
    def is_in_test(self) -> bool:
        return bool(self.cell.spec and self.cell.spec.role == CellRole.TEST)

    @property
    def is_in_saved_output(self) -> bool:
        error, cell = self.error, self.cell
        if any(
            name == error.name and message.startswith(error.message)
            for name, message in cell.saved_errors
        ):
            return True
        # Marks.part catches an exception, and displays its message as a hint.
        hint = error.message.strip()
        return self.is_in_test and bool(cell.saved_html) and hint in unescape(cell.saved_html)

    @property
    def may_be_symptom(self) -> bool:
        """Whether a blank, wrong or interrupted answer above would also raise this error."""
        is_test_failure = self.error.kind is ErrorKind.ASSERTION or not self.error.in_notebook_code
        return self.error.kind is ErrorKind.UNDEFINED_NAME or (self.is_in_test and is_test_failure)

    @property
    def description(self) -> str:
        template = NOTE_TEMPLATES.get(self.error.kind, DEFAULT_NOTE_TEMPLATE)
        if self.is_hidden:  # Its message could quote the test.
            return template.format(cell=f"the hidden test of {describe_cell(self.cell)}") + "."
        quote = " ".join(f"{self.error.name}: {self.error.message}".split()).removesuffix(":")
        return f"{template.format(cell=describe_cell(self.cell))}: “{quote}”."


def select_causes(events: list[ErrorEvent]) -> Iterator[ErrorEvent]:
    """Yield the events to report: no symptom of another, and no error that the student has seen."""
    has_earlier_error = has_earlier_cause = False
    visible_errors = {(event.index, event.error.kind) for event in events if not event.is_hidden}
    for event in events:
        kind, cell = event.error.kind, event.cell
        if event.is_hidden:
            if kind in NOTE_TEMPLATES and (event.index, kind) not in visible_errors:
                yield event
            continue
        if kind in NOTE_TEMPLATES:
            is_cause = True
        elif kind in EXPLAINED_KINDS or event.is_in_saved_output:
            is_cause = False
        elif event.may_be_symptom:
            is_first_student_error = cell.is_student_written and not has_earlier_error
            is_cause = not has_earlier_cause and (cell.has_saved_outputs or is_first_student_error)
        else:
            is_cause = True
        if is_cause:
            yield event
        has_earlier_error = True
        has_earlier_cause |= is_cause or kind in LIMIT_KINDS


def build_error_notes(events: list[ErrorEvent], last_lost_index: int) -> list[Note]:
    """Build the notes. An error at or above `last_lost_index` may have cost marks."""
    notes = []
    for event in select_causes(events):
        kind = event.error.kind
        is_seen = kind is ErrorKind.ENVIRONMENT and event.is_in_saved_output
        needs_review = event.index <= last_lost_index and not is_seen
        if needs_review and kind is ErrorKind.DISK_FULL:
            notes.append(Note(event.description, True, NoteKind.MACHINE_FAULT))
        elif needs_review or kind in ENVIRONMENT_KINDS:
            notes.append(Note(event.description, needs_review, NoteKind.CELL_ERROR))
    notes = list(dict.fromkeys(notes))
    # The limit must not drop the only note that asks for a review or a regrade.
    notes.sort(key=lambda note: (note.kind is not NoteKind.MACHINE_FAULT, not note.needs_review))
    return notes[:MAX_ERROR_NOTES]
