"""Execute an aligned notebook in a kernel, and score its tests and the reporting rule."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace

from aiclab.grading.assignments.schema import Assignment, CellRole, CellSpec
from aiclab.grading.notes import Note, NoteKind
from aiclab.grading.partial_credit import has_mistaken_part
from aiclab.grading.sandbox.client import ForkDeclinedError, Kernel, KernelDiedError, KernelManager
from aiclab.grading.sandbox.protocol import ExecuteReply
from aiclab.grading.scoring.error_notes import build_error_notes, describe_cell
from aiclab.grading.scoring.execution_result import ExecutionResult
from aiclab.grading.scoring.rule_check import check_reporting_rule, has_violation
from aiclab.grading.scoring.score import Score, compute_score
from aiclab.grading.submissions.alignment import AlignedCell, AlignedNotebook
from aiclab.grading.submissions.cell_matching import is_unedited

UNREACHED_SCORE = Score(
    0, False, reason="This test was not reached, as the notebook stopped before it."
)


@dataclass(frozen=True)
class HiddenTests:
    """Test `sources` by cell name. Each runs in a fork if `isolated`, else all in a second kernel.

    Only the second kernel has their `files`. `solution_names` are the names that the solution
    binds: any other that a student binds is a helper, which a test must not overwrite.
    `expected_errors` has the ErrorEvent.key of each error that the solution raises too.
    `mistakes` has the messages of the mistakes that each test declared when run on the solution.
    """

    sources: dict[str, str]
    isolated: bool = True
    files: dict[str, bytes] = field(default_factory=dict)
    solution_names: set[str] | None = None
    expected_errors: frozenset[tuple[str, str]] = frozenset()
    mistakes: dict[str, list[str]] = field(default_factory=dict)


def may_have_stopped_in_predicate(reply: ExecuteReply) -> bool:
    """A kernel sets `outcome` before it calls the predicates. A dead fork sends nothing."""
    has_stopped = reply.get("timed_out") or reply.get("error_name")
    return bool(reply.get("fork_died") or ("outcome" in reply and has_stopped))


@dataclass(frozen=True)
class CellExecutor:
    """Executes the cells of `result` in `kernel`, and updates `result`."""

    kernel: Kernel
    hidden_tests: HiddenTests
    result: ExecutionResult

    def send_hidden_test(self, name: str, *, detects_mistakes: bool = False) -> ExecuteReply:
        kernel, hidden_tests = self.kernel, self.hidden_tests
        helper_names = []
        if hidden_tests.solution_names is not None:
            helper_names = sorted(self.result.bound_names - hidden_tests.solution_names)
        execute = kernel.execute_in_fork if hidden_tests.isolated else kernel.execute_cell
        return execute(
            hidden_tests.sources[name],
            is_test=True,
            is_hidden=True,
            helper_names=helper_names,
            detects_mistakes=detects_mistakes,
        )

    def record_mistakes(self, name: str, reply: ExecuteReply) -> None:
        # Student code can write the reply, so it only selects among the master's text.
        declared = self.hidden_tests.mistakes.get(name, [])
        detected = [text for text in declared if text in reply.get("mistakes", ())]
        self.result.scores[name] = replace(self.result.scores[name], mistakes=detected)

    def detect_mistakes(self) -> None:
        """Without forks: rerun each failed hidden test, whose predicates call student code.

        Every score is final by now, and only the messages are kept: an error, a timeout or a
        side effect here changes no mark or note.
        """
        with suppress(KernelDiedError):
            for name, messages in self.hidden_tests.mistakes.items():
                if messages and has_mistaken_part(self.result.scores[name].parts):
                    reply = self.send_hidden_test(name, detects_mistakes=True)
                    if reply.get("timed_out"):
                        return
                    self.record_mistakes(name, reply)

    def execute_hidden_test(self, index: int, spec: CellSpec) -> None:
        kernel, result, hidden_tests = self.kernel, self.result, self.hidden_tests
        # A fork calls the predicates after it has scored the test, and is then discarded.
        detects_mistakes = hidden_tests.isolated and bool(hidden_tests.mistakes.get(spec.name))
        try:
            reply = self.send_hidden_test(spec.name, detects_mistakes=detects_mistakes)
            if detects_mistakes and may_have_stopped_in_predicate(reply):
                reply, detects_mistakes = self.send_hidden_test(spec.name), False
        except ForkDeclinedError:
            result.fork_declined = True
            return
        result.record_reply(reply, index, kernel.limits.timeout_seconds, is_hidden=True)
        reply["outputs"] = []  # They could quote the test.
        result.declared_mistakes[spec.name] = reply.get("mistakes", [])
        result.scores[spec.name] = compute_score(reply, spec.points or 0)
        if detects_mistakes:
            self.record_mistakes(spec.name, reply)

    def execute_test(self, index: int, spec: CellSpec) -> None:
        result, cell = self.result, self.result.cells[index]
        if spec.name in self.hidden_tests.sources and not result.fork_declined:
            self.execute_hidden_test(index, spec)
            if not self.hidden_tests.isolated:
                return
        reply = self.kernel.execute_cell(cell.source, is_test=True)
        result.record_reply(reply, index, self.kernel.limits.timeout_seconds)
        cell.outputs = reply["outputs"]
        result.visible_scores[spec.name] = compute_score(reply, spec.points or 0)
        if not result.scores.setdefault(spec.name, result.visible_scores[spec.name]).passed:
            result.undefined_names |= result.stub_names

    def execute_cell(self, index: int) -> None:
        result, cell = self.result, self.result.cells[index]
        spec = cell.spec
        if spec and spec.role == CellRole.TEST:
            self.execute_test(index, spec)
            return
        is_provided = bool(spec and spec.role in (CellRole.READ_ONLY, CellRole.EDITABLE))
        reply = self.kernel.execute_cell(cell.source, is_provided=is_provided)
        result.record_reply(reply, index, self.kernel.limits.timeout_seconds)
        cell.outputs = reply["outputs"]
        if spec and spec.role == CellRole.ANSWER and is_unedited(cell, spec):
            result.stub_names.update(re.findall(r"(?m)^def (\w+)", spec.source))
        elif cell.is_student_written:
            result.stub_names -= set(reply.get("bound_names", ()))


def execute_notebook(
    cells: list[AlignedCell],
    hidden_tests: HiddenTests,
    files: dict[str, bytes],
    kernel_manager: KernelManager,
    discards_figures: bool,
) -> ExecutionResult:
    """Execute copies of `cells` in a new kernel, until it dies or the notebook times out."""
    result = ExecutionResult([replace(cell, outputs=[]) for cell in cells])
    code_cells = {
        index: cell
        for index, cell in enumerate(result.cells)
        if cell.cell_type == "code" and not (cell.spec and cell.spec.role == CellRole.RULE)
    }
    sources = [*(cell.source for cell in code_cells.values()), *hidden_tests.sources.values()]
    code = "\n".join(sources)
    with kernel_manager.start_kernel(files, code, discards_figures=discards_figures) as kernel:
        executor = CellExecutor(kernel, hidden_tests, result)
        timeout_seconds = kernel_manager.limits.notebook_timeout_seconds
        deadline = time.monotonic() + timeout_seconds
        for index, cell in code_cells.items():
            location = describe_cell(cell)
            if time.monotonic() > deadline:
                text = (
                    f"Timeout: the notebook was stopped at {location}, after {timeout_seconds:g} s."
                )
                result.request_review(text, NoteKind.TIMEOUT)
                break
            try:
                executor.execute_cell(index)
            except KernelDiedError as error:
                cause = "was killed after a timeout" if error.timed_out else "died or exited"
                result.request_review(
                    f"The kernel {cause} in {location}; later cells were not run.",
                    NoteKind.TIMEOUT if error.timed_out else NoteKind.KERNEL_DIED,
                )
                result.may_have_stalled = True
                break
        else:
            if not hidden_tests.isolated:
                executor.detect_mistakes()
    return result


def execute_with_hidden_tests(
    cells: list[AlignedCell],
    hidden_tests: HiddenTests,
    files: dict[str, bytes],
    kernel_manager: KernelManager,
    discards_figures: bool,
) -> ExecutionResult:
    """Execute `cells`. The result's outputs always come from a kernel that ran no hidden test."""
    use_forks = hidden_tests.isolated and kernel_manager.use_fork
    forked_tests = hidden_tests if use_forks else HiddenTests({})
    result = execute_notebook(cells, forked_tests, files, kernel_manager, discards_figures)
    if hidden_tests.sources and (not use_forks or result.fork_declined):
        hidden_result = execute_notebook(
            cells,
            replace(hidden_tests, isolated=False),
            files | hidden_tests.files,
            kernel_manager,
            discards_figures=True,
        )
        result.scores, result.replaced_names = hidden_result.scores, hidden_result.replaced_names
        result.declared_mistakes = hidden_result.declared_mistakes
        result.order_warnings += hidden_result.order_warnings
        result.errors += [event for event in hidden_result.errors if event.is_hidden]
        result.may_have_stalled |= hidden_result.may_have_stalled
        result.notes += [note for note in hidden_result.notes if note not in result.notes]
    return result


def find_last_lost_index(result: ExecutionResult) -> int:
    """Return the index of the last cell that lost automatic marks, or -1."""
    lost_indices = (
        index
        for index, cell in enumerate(result.cells)
        if cell.spec and cell.spec.is_autograded and not result.scores[cell.spec.name].passed
    )
    return max(lost_indices, default=-1)


def score_submission(
    submission: AlignedNotebook,
    assignment: Assignment,
    files: dict[str, bytes],
    kernel_manager: KernelManager,
    hidden_tests: HiddenTests | None = None,
    discards_figures: bool = False,
) -> ExecutionResult:
    """Execute and score `submission`. Without `hidden_tests`, this is the student's dry run."""
    result = execute_with_hidden_tests(
        submission.cells, hidden_tests or HiddenTests({}), files, kernel_manager, discards_figures
    )
    result.notes[:0] = submission.notes
    result.findings = check_reporting_rule(result.cells, assignment)
    passes_rule, has_failed_test = not has_violation(result.findings), False
    for spec in assignment.graded_specs:
        if spec.role == CellRole.RULE:
            result.scores[spec.name] = Score((spec.points or 0) if passes_rule else 0, passes_rule)
        elif spec.role == CellRole.TEST:
            has_failed_test |= not result.scores.setdefault(spec.name, UNREACHED_SCORE).passed
    last_lost_index = find_last_lost_index(result)
    if last_lost_index >= 0 or result.fork_declined:
        kernel_manager.check_disk_space()
    if hidden_tests is None:  # A hidden test could lose marks after any error.
        result.notes += build_error_notes(result.errors, len(result.cells))
    else:
        errors = [event for event in result.errors if event.key not in hidden_tests.expected_errors]
        result.notes += build_error_notes(errors, last_lost_index)
    needs_review = has_failed_test or hidden_tests is None
    result.notes += [Note(text, needs_review) for text in dict.fromkeys(result.order_warnings)]
    if assignment.requires_student_id and "" in result.student_ids:
        result.request_review("The student ID is blank.")
    elif assignment.requires_student_id and len(result.student_ids) > 1:
        result.request_review("The student ID changes within the notebook.")
    return result
