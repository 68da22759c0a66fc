"""The content of Gradescope's results.json."""

from collections.abc import Iterator
from typing import Any

from aiclab.grading.assignments.schema import Assignment, CellRole, CellSpec
from aiclab.grading.reporting.result import GradingResult

type Results = dict[str, Any]

MAX_OUTPUT_CHARACTERS = 50_000


def iterate_feedback_lines(spec: CellSpec, result: GradingResult) -> Iterator[str]:
    score = result.scores[spec.name]
    for part in score.parts:
        yield f"{part.heading} {part.explanation}" if part.fault else f"Passed: {part.heading}"
    yield from (f"Likely mistake: {message}" for message in score.mistakes)
    if spec.role == CellRole.RULE:
        yield from map(str, result.findings)
    elif not (score.passed or score.parts):
        yield score.reason or "A hidden test failed."


def build_test(spec: CellSpec, result: GradingResult) -> Results:
    return {
        "name": "The reporting rule" if spec.role == CellRole.RULE else spec.label,
        "score": result.scores[spec.name].marks,
        "max_score": spec.points or 0,
        "output": "\n".join(iterate_feedback_lines(spec, result))[:MAX_OUTPUT_CHARACTERS],
        # Students can submit again, so an earlier score would be an oracle for the hidden tests.
        "visibility": "after_published",
    }


def build_staff_test(result: GradingResult, sandbox_description: str) -> Results:
    """Build the entry that only instructors see, which fails if the submission needs review."""
    reasons = [note.text for note in result.notes if note.needs_review]
    reasons += [
        f"The rule checker is unsure of “{finding.quote}”"
        for finding in result.findings
        if finding.severity == "review"
    ]
    lines = [
        *reasons,
        *(note.text for note in result.notes if not note.needs_review),
        *(f"Typed student ID: {student_id}" for student_id in result.student_ids),
        sandbox_description,
    ]
    return {
        "name": "Staff only: needs review" if reasons else "Staff only: nothing to review",
        "status": "failed" if reasons else "passed",
        "output": "\n".join(lines)[:MAX_OUTPUT_CHARACTERS],
        "visibility": "hidden",
    }


def build_results(score: float, output: str, tests: list[Results]) -> Results:
    """`output` is shown to the student at once. All text is plain, and never HTML."""
    return {
        "score": round(score, 4),
        "output": output[:MAX_OUTPUT_CHARACTERS],
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def build_graded_results(
    result: GradingResult, assignment: Assignment, check_report: str, sandbox_description: str
) -> Results:
    tests = [build_test(spec, result) for spec in assignment.graded_specs if spec.is_autograded]
    return build_results(
        sum(test["score"] for test in tests),
        check_report,
        [*tests, build_staff_test(result, sandbox_description)],
    )
