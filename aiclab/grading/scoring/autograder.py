"""Grading with a source assignment's hidden tests, after validating them on its own solution."""

from dataclasses import replace

from aiclab.grading.assignments.schema import CellRole
from aiclab.grading.assignments.source import SourceAssignment
from aiclab.grading.error_kinds import ENVIRONMENT_KINDS
from aiclab.grading.notes import NoteKind
from aiclab.grading.partial_credit import Part
from aiclab.grading.sandbox.client import KernelManager, MachineFaultError
from aiclab.grading.scoring.execution import HiddenTests, score_submission
from aiclab.grading.scoring.execution_result import ExecutionResult
from aiclab.grading.scoring.rule_check import check_reporting_rule
from aiclab.grading.scoring.score import MARKS_TOLERANCE, Score
from aiclab.grading.submissions.alignment import AlignedNotebook, align_submission


class Autograder:
    """Grades submissions of `source`. Construction executes the solution."""

    def __init__(
        self,
        source: SourceAssignment,
        kernel_manager: KernelManager,
        discards_figures: bool = False,
    ) -> None:
        self.discards_figures = discards_figures
        self.source, self.kernel_manager = source, kernel_manager
        self.points_by_test = {
            spec.name: spec.points or 0
            for spec in source.assignment.cell_specs
            if spec.role == CellRole.TEST
        }
        self.isolated = kernel_manager.use_fork and not source.hidden_test_files
        failing_tests, result = self.validate_solution(self.isolated)
        if failing_tests and self.isolated:
            # Hidden tests that share state cannot run in forks, and need the slower second kernel.
            shared_failing_tests, shared_result = self.validate_solution(isolated=False)
            if len(shared_failing_tests) < len(failing_tests):
                self.isolated, failing_tests, result = False, shared_failing_tests, shared_result
        if failing_tests and result.limit_notes:
            raise MachineFaultError(
                "The master's own solution reached a limit, so nobody was graded. "
                f"{result.limit_notes[0].text} Run the command again when the machine is less "
                "busy, or with a larger --timeout or --memory."
            )
        self.failing_solution_tests, self.solution_result = failing_tests, result
        self.solution_claims = {
            part.claim for score in result.scores.values() for part in score.parts
        }

    def validate_solution(self, isolated: bool) -> tuple[list[str], ExecutionResult]:
        """Return the names of the tests in which the solution lacks full marks, and its result."""
        source = self.source
        solution = align_submission(source.solution, source.assignment, "the master")
        hidden_tests = HiddenTests(source.hidden_tests, isolated, source.hidden_test_files)
        check_reporting_rule(solution.cells, source.assignment)  # compiles as the server starts
        result = self.score_with_retry(solution, hidden_tests, discards_figures=True)
        failing_tests = [
            name
            for name, points in self.points_by_test.items()
            if abs(result.scores[name].marks - points) > MARKS_TOLERANCE
        ]
        return failing_tests, result

    def score_with_retry(
        self, submission: AlignedNotebook, hidden_tests: HiddenTests, discards_figures: bool
    ) -> ExecutionResult:
        """Score `submission`, and once more if a stall of the machine may have affected it."""
        assignment, files = self.source.assignment, self.source.files
        for _ in range(2):
            result = score_submission(
                submission, assignment, files, self.kernel_manager, hidden_tests, discards_figures
            )
            if not result.may_have_stalled:
                return result
        if result.has_lost_marks and any(note.kind is NoteKind.TIMEOUT for note in result.notes):
            text = "The machine may be the cause, so the next run grades this notebook again."
            result.request_review(text, NoteKind.MACHINE_FAULT)
        return result

    def grade_submission(self, submission: AlignedNotebook) -> ExecutionResult:
        """Score `submission`. Its scores are safe to show to the student."""
        solution = self.solution_result
        hidden_tests = HiddenTests(
            self.source.hidden_tests,
            self.isolated,
            self.source.hidden_test_files,
            solution_names=solution.bound_names,
            expected_errors=frozenset(event.key for event in solution.errors),
            mistakes={
                name: list(dict.fromkeys(messages))
                for name, messages in solution.declared_mistakes.items()
            },
        )
        result = self.score_with_retry(submission, hidden_tests, self.discards_figures)
        for test_name in self.points_by_test:
            score = self.validate_score(result, test_name)
            if test_name in self.source.hidden_tests:
                score = self.redact_hidden_feedback(score, result.visible_scores.get(test_name))
            result.scores[test_name] = score
        return result

    def validate_score(self, result: ExecutionResult, test_name: str) -> Score:
        """Return the score of `test_name`, or zero if out of range. Request review if doubtful."""
        score, points = result.scores[test_name], self.points_by_test[test_name]
        solution = self.solution_result
        if not 0 <= score.marks <= points + MARKS_TOLERANCE:
            result.request_review(
                f"Test {test_name} gave marks outside 0 to {points:g}; 0 was recorded."
            )
            score = Score(0, False, reason="The test gave marks that are not possible.")
        replaced_names = result.replaced_names.get(test_name, set())
        replaced_names = replaced_names.difference(*solution.replaced_names.values())
        if not score.passed and (names := ", ".join(sorted(replaced_names))):
            result.request_review(
                f"The notebook replaces {names}, which it was given and {test_name} uses."
            )
        if test_name in self.failing_solution_tests:
            # The environment can be repaired without a change to the source, unlike a wrong test.
            is_environment = any(event.error.kind in ENVIRONMENT_KINDS for event in solution.errors)
            result.request_review(
                f"The master's own solution does not earn full marks in {test_name}.",
                NoteKind.MACHINE_FAULT if is_environment else NoteKind.OTHER,
            )
        return score

    def redact_hidden_feedback(self, score: Score, visible_score: Score | None) -> Score:
        """Remove from `score` all text of the hidden run, which could quote the test."""
        hints = {part.claim: part.hint for part in visible_score.parts} if visible_score else {}
        public_claims = self.solution_claims | hints.keys()
        parts = [
            Part(
                float(part.points),
                part.claim if part.claim in public_claims else "A hidden check",
                part.fault,
                hints.get(part.claim, "") if part.fault else "",
            )
            for part in score.parts
        ]
        reason = score.reason
        if visible_score and visible_score.reason and not (score.passed or score.marks or parts):
            reason = visible_score.reason
        return replace(score, parts=parts, reason=reason)
