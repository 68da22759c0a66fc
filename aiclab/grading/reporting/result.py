"""The stored result of grading one submission."""

from dataclasses import dataclass, field
from itertools import takewhile
from typing import TypedDict

from aiclab.grading.assignments.schema import STUDENT_ID_CELL, CellRole
from aiclab.grading.hashing import compute_digest
from aiclab.grading.limits import Limits
from aiclab.grading.notes import Note, NoteKind
from aiclab.grading.scoring.execution_result import ExecutionResult
from aiclab.grading.scoring.rule_check import LocatedFinding
from aiclab.grading.scoring.score import Score


class ClearedMark(TypedDict):
    """A manual mark that a resubmission invalidated. The keys are stored."""

    answer: str  # The digest of the answer that received the mark.
    mark: float | None
    extra: float | None


@dataclass
class GradingResult:
    """The dicts are keyed by cell name.

    `student` identifies the submitter in the LMS. `student_ids` were typed in the notebook.
    """

    student: str
    student_key: str
    student_name: str
    submission_digest: str
    cache_key: str
    exceeded_limits: Limits | None = None  # None unless the notebook reached a limit
    failure: str = ""
    notes: list[Note] = field(default_factory=list)
    scores: dict[str, Score] = field(default_factory=dict)
    findings: list[LocatedFinding] = field(default_factory=list)
    student_ids: list[str] = field(default_factory=list)
    previous_student_ids: list[str] = field(default_factory=list)
    answer_digests: dict[str, str] = field(default_factory=dict)
    cleared_marks: dict[str, ClearedMark] = field(default_factory=dict)
    written_answers: dict[str, str] = field(default_factory=dict)
    lms_system: str = ""
    submitted_at: str = ""  # Empty if the download has no times.

    def is_current(self, submission_digest: str, cache_key: str, limits: Limits) -> bool:
        """Whether grading again with these inputs would give the same result."""
        return (
            (self.submission_digest, self.cache_key) == (submission_digest, cache_key)
            and self.exceeded_limits in (None, limits)
            and not any(note.kind == NoteKind.MACHINE_FAULT for note in self.notes)
        )


def compute_answer_digests(execution: ExecutionResult) -> dict[str, str]:
    """Digest the input to each graded cell: a written answer, or a question's code and score.

    The digests are stored: another algorithm would clear manual marks at the next resubmission.
    """
    cells = [
        (cell, "\n".join(map(str.rstrip, cell.source.strip().split("\n"))))
        for cell in execution.cells
    ]
    student_texts = [text for cell, text in cells if cell.is_student_written]
    reports = [text for cell, text in cells if cell.spec and cell.spec.is_report]
    quotes = [finding.quote for finding in execution.findings if finding.severity != "advice"]
    digests: dict[str, str] = {}
    question_code: list[str] = []
    is_tested = False
    for index, (cell, text) in enumerate(cells):
        spec = cell.spec
        if spec and spec.role == CellRole.TEST:
            marks = execution.scores[spec.name].marks
            digests[spec.name], is_tested = compute_digest(f"{marks:g}", *question_code), True
        elif spec and spec.role == CellRole.RULE:
            digests[spec.name] = compute_digest(*reports, *quotes)
        elif spec and spec.is_manually_graded and cell.is_student_written:
            added = takewhile(lambda pair: not pair[0].spec, cells[index + 1 :])
            digests[spec.name] = compute_digest(text, *(added_text for _, added_text in added))
        is_id_cell = spec and spec.name == STUDENT_ID_CELL
        if cell.is_student_written and cell.cell_type == "code" and not is_id_cell:
            if is_tested and spec:
                question_code, is_tested = [], False
            question_code.append(text)
    task_names = (c.spec.name for c in execution.cells if c.spec and c.spec.role == CellRole.TASK)
    return digests | dict.fromkeys(task_names, compute_digest(*student_texts))
