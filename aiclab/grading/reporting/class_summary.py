"""Statistics of a class, accumulated one student at a time."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf

from aiclab.grading.assignments.schema import Assignment, CellRole, CellSpec
from aiclab.grading.lms.roster import Enrollment, Roster
from aiclab.grading.notes import NoteKind
from aiclab.grading.reporting.summary import Status, StudentSummary
from aiclab.grading.scoring.rule_check import has_violation

BIN_COUNT = 10
MANUAL_FINDING = ("violation", "found by the marker")
UNLISTED_MEMBER_NOTE = "Not named in the download. A group's member gets its mark in Canvas itself."

type FindingKey = tuple[str, str]  # (severity, rule)


@dataclass(frozen=True)
class StudentRow:
    student: str
    student_key: str
    student_name: str
    auto_score: float | None
    manual_score: float | None
    status: Status
    notes: Sequence[str] = ()
    total: float | None = None
    submitted_at: str = ""
    is_late: bool = False
    enrollments: Sequence[Enrollment] = ()

    @property
    def note(self) -> str:
        return " ".join(self.notes)


@dataclass(frozen=True)
class QuestionRow:
    spec: CellSpec
    mean_fraction: float  # of `spec.points`
    graded_count: int
    top_failures: list[tuple[str, int]]  # The most often failed claim and its count, if any.


@dataclass(frozen=True)
class HistogramBin:
    """Scores in [lower, upper). `upper` is None for the bin of full marks."""

    lower: float
    upper: float | None
    count: int


@dataclass
class ClassSummary:
    """A row for each student and totals by cell name. It retains no notebook content."""

    assignment: Assignment
    rows: list[StudentRow] = field(default_factory=list)
    marks: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    failure_counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    mistake_counts: Counter[tuple[CellSpec, str]] = field(default_factory=Counter)
    finding_counts: Counter[FindingKey] = field(default_factory=Counter)
    example_quotes: dict[FindingKey, str] = field(default_factory=dict)
    has_unlisted_members: bool = False  # An absent student may belong to a group that submitted.

    @property
    def submitted_rows(self) -> list[StudentRow]:
        return [row for row in self.rows if row.status != Status.ABSENT]

    @property
    def auto_scores(self) -> list[float]:
        return [row.auto_score for row in self.rows if row.auto_score is not None]

    @property
    def flagged_rows(self) -> list[StudentRow]:
        """The rows whose status is `failed`, then those whose status is `review`."""
        return sorted(
            (r for r in self.submitted_rows if r.status != Status.OK), key=lambda r: r.status
        )

    @property
    def ungraded_count(self) -> int:
        """The number of students who await manual grading."""
        return sum(
            r.manual_score is None and r.status != Status.FAILED for r in self.submitted_rows
        )

    def add_absent_students(self, roster: Roster) -> None:
        matched = {enrollment for row in self.rows for enrollment in row.enrollments}
        notes = [UNLISTED_MEMBER_NOTE] if self.has_unlisted_members else []
        self.rows += [
            StudentRow(enrollment.lms_id, "", enrollment.name, None, None, Status.ABSENT, notes)
            for enrollment in roster.enrollments
            if enrollment not in matched
        ]

    def add_student(self, summary: StudentSummary) -> None:
        self.has_unlisted_members |= summary.roster_match.has_unlisted_members
        times = [summary.result.submitted_at, *(e.submitted_at for e in summary.enrollments)]
        self.rows.append(
            StudentRow(
                summary.result.student,
                summary.result.student_key,
                summary.name,
                summary.auto_score,
                summary.manual_score,
                summary.status,
                summary.note_texts,
                summary.total,
                submitted_at=next(filter(None, times), ""),
                is_late=any(note.kind == NoteKind.LATE for note in summary.notes),
                enrollments=summary.enrollments,
            )
        )
        for name, mark in summary.marks.items():
            if mark is not None:
                self.marks[name].append(mark)
        for name, parts in summary.failed_parts.items():
            self.failure_counts[name].update(part.claim for part in parts)
        for spec in self.assignment.graded_specs:
            self.mistake_counts.update((spec, text) for text in summary.get_mistakes(spec.name))
        quotes: dict[FindingKey, str] = {(f.severity, f.rule): f.quote for f in summary.findings}
        if not has_violation(summary.findings) and any(
            spec.role == CellRole.RULE
            and summary.overrides.get(spec.name, inf) < (spec.points or 0)
            for spec in self.assignment.graded_specs
        ):
            quotes[MANUAL_FINDING] = ""
        self.finding_counts.update(quotes.keys())
        self.example_quotes = quotes | self.example_quotes

    def compute_histogram(self) -> list[HistogramBin]:
        """Bin the automatic scores, in descending order. Full marks have their own bin."""
        width = (self.assignment.max_auto_score or 1) / BIN_COUNT
        counts = Counter(max(0, min(int(s / width + 1e-9), BIN_COUNT)) for s in self.auto_scores)
        return [
            HistogramBin(k * width, (k + 1) * width if k < BIN_COUNT else None, counts[k])
            for k in range(BIN_COUNT, -1, -1)
        ]

    def rank_questions(self) -> list[QuestionRow]:
        """Return a row for each graded cell, with the lowest mean fraction first."""
        rows = [
            QuestionRow(
                spec,
                mean_fraction=statistics.fmean(self.marks[spec.name]) / spec.points,
                graded_count=len(self.marks[spec.name]),
                top_failures=self.failure_counts[spec.name].most_common(1),
            )
            for spec in self.assignment.graded_specs
            if spec.points and self.marks[spec.name]
        ]
        return sorted(rows, key=lambda row: row.mean_fraction)
