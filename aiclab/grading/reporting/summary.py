"""One student's final scores: the autograder's result, merged with the manual grades."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from nbgrader.api import Grade

from aiclab.grading.assignments.schema import Assignment, CellRole, CellSpec
from aiclab.grading.lms.roster import Enrollment
from aiclab.grading.notes import Note, NoteKind
from aiclab.grading.partial_credit import Part
from aiclab.grading.reporting.copying import CopyingMatch
from aiclab.grading.reporting.enrollment import RosterMatch
from aiclab.grading.reporting.gradebook import AssignmentGradebook
from aiclab.grading.reporting.result import GradingResult
from aiclab.grading.scoring.rule_check import LocatedFinding

MAX_LISTED_STUDENTS = 6


class Status(StrEnum):
    """The values of the CSV's `status` column."""

    OK = "ok"
    REVIEW = "review"
    FAILED = "failed"
    ABSENT = "absent"


@dataclass(frozen=True)
class StudentSummary:
    """The dicts are keyed by cell name. `marks` includes `extra_credit`, and is None if ungraded.

    `overrides` has each manual score that differs from the automatic one. `findings` and
    `failed_parts` exclude those that manual grading dismissed.
    """

    result: GradingResult
    marks: dict[str, float | None]
    overrides: dict[str, float]
    extra_credit: dict[str, float]
    findings: list[LocatedFinding]
    failed_parts: dict[str, list[Part]]
    comments: dict[str, str]
    notes: list[Note]
    auto_score: float | None
    manual_score: float | None
    roster_match: RosterMatch

    @property
    def enrollments(self) -> list[Enrollment]:
        return self.roster_match.enrollments

    @property
    def name(self) -> str:
        """The roster's spelling for an individual, else the download's."""
        return self.roster_match.name or self.result.student_name

    @property
    def total(self) -> float | None:
        """None until every part has a mark that no fault of the machine may have lowered."""
        if any(n.kind == NoteKind.MACHINE_FAULT and n.needs_review for n in self.notes):
            return None
        return sum_marks([self.auto_score, self.manual_score])

    @property
    def status(self) -> Status:
        if self.result.failure:
            return Status.FAILED
        return Status.REVIEW if any(note.needs_review for note in self.notes) else Status.OK

    @property
    def note_texts(self) -> list[str]:
        """The failure, the notes that need review, then other notes."""
        notes = sorted(self.notes, key=lambda note: not note.needs_review)
        return list(filter(None, [self.result.failure, *(note.text for note in notes)]))

    @property
    def student_notes(self) -> list[Note]:
        """The notes for the feedback page. Those from the roster can name other students."""
        own_notes = [note for note in self.result.notes if note.kind != NoteKind.COPYING]
        return list(
            dict.fromkeys([*own_notes, *(n for n in self.notes if n.kind == NoteKind.LATE)])
        )

    def get_mistakes(self, name: str) -> list[str]:
        """Return the mistakes detected in test `name`, unless manual grading dismissed them."""
        return self.result.scores[name].mistakes if name in self.failed_parts else []


def sum_marks(marks: list[float | None]) -> float | None:
    """Return None if a mark is missing, as the partial sum would be too low."""
    return None if None in marks else round(sum(mark or 0 for mark in marks), 4)


def get_final_findings(
    findings: list[LocatedFinding], grade: Grade, points: float
) -> list[LocatedFinding]:
    """Apply the manual decision on the rule's `grade` to the checker's `findings`.

    Full marks dismiss all but advice. A lowered mark turns `review` findings into violations; any
    other decision dismisses them.
    """
    mark = grade.manual_score
    if mark is None and grade.needs_manual_grade:
        return findings
    if mark is not None and mark >= points:
        return [finding for finding in findings if finding.severity == "advice"]
    if mark is not None and mark < (grade.auto_score or 0):
        return [replace(f, severity="violation") if f.severity == "review" else f for f in findings]
    return [finding for finding in findings if finding.severity != "review"]


def iterate_review_reasons(spec: CellSpec, grade: Grade, result: GradingResult) -> Iterator[str]:
    """Yield each reason for the instructor to review the `grade` of one cell."""
    if (cleared := result.cleared_marks.get(spec.name)) and grade.needs_manual_grade:
        mark = (cleared["mark"] or 0) + (cleared["extra"] or 0)
        yield f"The answer changed, so the manual mark of {mark:g} for {spec.name} was cleared."
    ambiguous = [finding for finding in result.findings if finding.severity == "review"]
    if spec.role == CellRole.RULE and ambiguous and grade.needs_manual_grade:
        yield f"The rule checker is unsure of “{ambiguous[0].quote}”"
    if grade.manual_score is not None and not 0 <= grade.manual_score <= (spec.points or 0):
        yield f"The mark for {spec.name} is outside 0 to {spec.points:g}."


def settle_notes(
    result: GradingResult, extra_notes: list[Note], grades: Mapping[str, Grade]
) -> list[Note]:
    """Return all notes, without a request for review where the marker's scores have answered it.

    A note on the notebook is answered by a score for each test that lost marks, or for any test if
    none did. A note on copying or on another student ID is answered by a score for every test.
    """
    scored = result.scores.keys() & {n for n, g in grades.items() if g.manual_score is not None}
    lost = {name for name, score in result.scores.items() if not score.passed}

    def is_settled(note: Note) -> bool:
        if note.kind in (NoteKind.COPYING, NoteKind.ID_CHANGED):
            return scored == result.scores.keys()
        return note in result.notes and lost <= scored

    return [
        replace(note, needs_review=False) if scored and is_settled(note) else note
        for note in result.notes + extra_notes
    ]


def summarize_student(
    gradebook: AssignmentGradebook,
    result: GradingResult,
    assignment: Assignment,
    extra_notes: list[Note],
    roster_match: RosterMatch,
) -> StudentSummary:
    notebook_id = gradebook.find_submitted_notebook_id(result.student_key)
    grades, comments = gradebook.get_grades_and_comments(notebook_id)
    notes, specs = settle_notes(result, extra_notes, grades), assignment.graded_specs
    marks: dict[str, float | None] = dict.fromkeys(spec.name for spec in specs)
    overrides, extra_credit, failed_parts, findings = {}, {}, {}, result.findings
    for spec in specs:
        if not (grade := grades.get(spec.name)):
            continue
        reasons = iterate_review_reasons(spec, grade, result)
        notes += [Note(reason, needs_review=True) for reason in reasons]
        if spec.role == CellRole.RULE:
            findings = get_final_findings(result.findings, grade, spec.points or 0)
        if grade.extra_credit:
            extra_credit[spec.name] = grade.extra_credit
        if grade.manual_score not in (None, grade.auto_score):
            overrides[spec.name] = grade.manual_score
        mark = grade.auto_score if grade.manual_score is None else grade.manual_score
        if mark is not None and not result.failure:
            marks[spec.name] = mark + (grade.extra_credit or 0)
            if (score := result.scores.get(spec.name)) and mark < (spec.points or 0):
                failed_parts[spec.name] = [p for p in score.parts if p.fault and p.points]
    auto_marks = [marks[spec.name] for spec in specs if spec.is_autograded]
    manual_marks = [marks[spec.name] for spec in specs if spec.is_manually_graded]
    if 0 < (ungraded_count := manual_marks.count(None)) < len(manual_marks):
        text = f"{ungraded_count} of {len(manual_marks)} written parts are still to be marked."
        notes.append(Note(text))
    return StudentSummary(
        result,
        marks,
        overrides,
        extra_credit,
        findings,
        failed_parts,
        comments={name: c.manual_comment for name, c in comments.items() if c.manual_comment},
        notes=notes,
        auto_score=None if result.failure else sum_marks(auto_marks),
        manual_score=None if result.failure else sum_marks(manual_marks),
        roster_match=roster_match,
    )


def iterate_student_summaries(
    gradebook: AssignmentGradebook,
    assignment: Assignment,
    cache_key: str,
    roster_matches: Mapping[str, RosterMatch],
    copying_matches: Iterable[CopyingMatch],
) -> Iterator[StudentSummary]:
    """Yield a summary of every student in `gradebook`, with one result in memory at a time."""
    copying_notes = defaultdict(list)
    for copying_match in copying_matches:
        copying_notes[copying_match.student_key].append(copying_match.note)
    students_by_id = defaultdict(list)
    for result in gradebook.iterate_results():
        for student_id in result.student_ids:
            students_by_id[student_id].append(result.student)
    for result in gradebook.iterate_results():
        roster_match = roster_matches.get(result.student_key, RosterMatch([], []))
        notes = roster_match.notes + copying_notes[result.student_key]
        for student_id in result.student_ids:
            students = students_by_id[student_id]
            if others := [s for s in students[:MAX_LISTED_STUDENTS] if s != result.student]:
                suffix = " and others" if len(students) > MAX_LISTED_STUDENTS else ""
                text = f"Shares the student ID {student_id} with {', '.join(others)}{suffix}."
                notes.append(Note(text, needs_review=True))
        if result.cache_key != cache_key and not result.failure:
            text = "Graded on an earlier master or aiclab, and absent from these submissions."
            notes.append(Note(text, needs_review=True))
        yield summarize_student(gradebook, result, assignment, notes, roster_match)
