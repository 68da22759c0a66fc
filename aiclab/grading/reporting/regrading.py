"""What a regrade does to manual marks. A mark applies only to the answer that received it."""

from nbgrader.api import Grade

from aiclab.grading.assignments.schema import CellRole, CellSpec
from aiclab.grading.notes import Note, NoteKind
from aiclab.grading.reporting.result import ClearedMark, GradingResult


def has_manual_mark(grade: Grade) -> bool:
    return grade.manual_score is not None or grade.extra_credit is not None


def update_grade(
    grade: Grade, spec: CellSpec, result: GradingResult, previous: GradingResult | None
) -> None:
    """Set the automatic score of `grade`, and clear or restore its manual mark."""
    name, cleared_marks = spec.name, result.cleared_marks
    digest = result.answer_digests.get(name)
    previous_digest = previous.answer_digests.get(name) if previous else None
    is_resubmitted = (
        not previous or previous.submission_digest != result.submission_digest or result.failure
    )
    is_changed = digest != previous_digest  # An edit to the source notebook can cause this too.
    if is_resubmitted and is_changed and previous_digest and has_manual_mark(grade):
        cleared_marks[name] = ClearedMark(
            answer=previous_digest, mark=grade.manual_score, extra=grade.extra_credit
        )
        grade.manual_score = grade.extra_credit = None
    elif is_changed and name in cleared_marks and cleared_marks[name]["answer"] == digest:
        restored = cleared_marks.pop(name)
        grade.manual_score, grade.extra_credit = restored["mark"], restored["extra"]
    elif not grade.needs_manual_grade:
        cleared_marks.pop(name, None)  # The cell has been graded manually since.
    grade.auto_score = result.scores[name].marks if name in result.scores else None
    if is_changed or grade.needs_manual_grade is None:
        is_ambiguous = spec.role == CellRole.RULE and any(
            finding.severity == "review" for finding in result.findings
        )
        needs_mark = spec.is_manually_graded or is_ambiguous or name in cleared_marks
        grade.needs_manual_grade = needs_mark and grade.manual_score is None


def flag_changed_id(result: GradingResult, previous: GradingResult, has_manual_marks: bool) -> None:
    """Another student ID gives other data, which can invalidate an unchanged answer's mark."""
    previous_ids = {*previous.previous_student_ids, *previous.student_ids}
    was_blank = not previous.student_ids and not previous.failure
    if has_manual_marks and was_blank and result.student_ids:
        previous_ids.add("(blank)")
    result.previous_student_ids = sorted(previous_ids - set(result.student_ids))
    if result.previous_student_ids and not result.failure:
        text = (
            "Resubmitted under another student ID "
            f"(earlier: {', '.join(result.previous_student_ids)}), so the data changed."
        )
        if has_manual_marks:
            text += " Check that the manual marks still apply."
        result.notes.append(Note(text, needs_review=True, kind=NoteKind.ID_CHANGED))
