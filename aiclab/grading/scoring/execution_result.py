"""The result of executing a notebook, accumulated from the kernel's replies."""

from dataclasses import dataclass, field

from aiclab.grading.error_kinds import CellError, ErrorKind
from aiclab.grading.notes import Note, NoteKind
from aiclab.grading.random_streams import normalize_student_id
from aiclab.grading.sandbox.protocol import ExecuteReply, SerializedError
from aiclab.grading.scoring.error_notes import ErrorEvent, describe_cell
from aiclab.grading.scoring.rule_check import LocatedFinding
from aiclab.grading.scoring.score import Score
from aiclab.grading.submissions.alignment import AlignedCell

LIMIT_NOTE_KINDS = {NoteKind.TIMEOUT, NoteKind.OUT_OF_MEMORY, NoteKind.KERNEL_DIED}
# A cell that timed out with less than this fraction of the timeout as CPU time may have stalled.
MIN_CPU_FRACTION = 0.8


def parse_error(fields: SerializedError) -> CellError:
    return CellError(
        ErrorKind(fields["kind"]),
        fields["name"],
        fields["message"],
        fields["undefined_name"],
        fields["in_notebook_code"],
    )


@dataclass
class ExecutionResult:
    """A notebook's `cells` with fresh outputs, and the scores of its tests by cell name."""

    cells: list[AlignedCell]
    notes: list[Note] = field(default_factory=list)
    visible_scores: dict[str, Score] = field(default_factory=dict)  # without the hidden tests
    scores: dict[str, Score] = field(default_factory=dict)
    student_ids: set[str] = field(default_factory=set)
    findings: list[LocatedFinding] = field(default_factory=list)
    errors: list[ErrorEvent] = field(default_factory=list)
    order_warnings: list[str] = field(default_factory=list)  # need review only if marks are lost
    bound_names: set[str] = field(default_factory=set)  # by the student's cells
    undefined_names: set[str] = field(default_factory=set)  # used, but not yet bound
    stub_names: set[str] = field(default_factory=set)  # functions that are not yet implemented
    replaced_names: dict[str, set[str]] = field(default_factory=dict)  # provided, by test
    declared_mistakes: dict[str, list[str]] = field(default_factory=dict)  # messages, by test
    may_have_stalled: bool = False  # The machine could explain a timeout or a dead kernel.
    fork_declined: bool = False

    @property
    def limit_notes(self) -> list[Note]:
        """The notes which say that more time or memory might change the marks."""
        return [note for note in self.notes if note.kind in LIMIT_NOTE_KINDS]

    @property
    def has_lost_marks(self) -> bool:
        return not all(score.passed for score in self.scores.values())

    def request_review(self, text: str, kind: NoteKind = NoteKind.OTHER) -> None:
        if (note := Note(text, needs_review=True, kind=kind)) not in self.notes:
            self.notes.append(note)

    def record_reply(
        self, reply: ExecuteReply, index: int, timeout_seconds: float, *, is_hidden: bool = False
    ) -> None:
        """Record the diagnostics in the `reply` for the cell at `index`, or for its hidden test."""
        cell = self.cells[index]
        description = describe_cell(cell)
        errors = list(map(parse_error, reply.get("errors", ())))
        self.errors += [ErrorEvent(error, cell, index, is_hidden) for error in errors]
        self._record_names(reply, cell, errors)
        if reply.get("timed_out"):
            text = f"Timeout: {description} was interrupted after {timeout_seconds:g} s."
            self.request_review(text, NoteKind.TIMEOUT)
            self.may_have_stalled |= reply["cpu_seconds"] < MIN_CPU_FRACTION * timeout_seconds
        if reply.get("fork_died"):
            text = f"The kernel died or hung in the hidden test of {description}."
            self.request_review(text, NoteKind.KERNEL_DIED)
            self.may_have_stalled = True
        if reply.get("is_truncated") and not is_hidden:
            self.request_review(f"Too much output from {description}: it was cut short.")
        error_kinds = {error.kind for error in errors}
        if ErrorKind.MEMORY in error_kinds:
            self.request_review(f"Out of memory in {description}.", NoteKind.OUT_OF_MEMORY)
        if ErrorKind.EXIT in error_kinds:
            self.request_review(f"exit() was called in {description}.")
        if "student_id" in reply:
            self.student_ids.add(normalize_student_id(reply["student_id"]))

    def _record_names(
        self, reply: ExecuteReply, cell: AlignedCell, errors: list[CellError]
    ) -> None:
        bound_names = set(reply.get("bound_names", ()))
        if cell.is_student_written:
            self.bound_names |= bound_names
            if late_names := ", ".join(sorted(bound_names & self.undefined_names)):
                self.order_warnings.append(
                    f"Cells are out of order: {late_names} is defined after it is needed."
                )
        self.undefined_names -= bound_names
        self.undefined_names.update(
            error.undefined_name for error in errors if error.undefined_name
        )
        if cell.spec and "replaced_names" in reply:
            self.replaced_names.setdefault(cell.spec.name, set()).update(reply["replaced_names"])
