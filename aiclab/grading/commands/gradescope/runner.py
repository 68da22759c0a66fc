"""The program behind `run_autograder`. It runs as root, and its kernels as an unprivileged user."""

import io
import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from dataclasses import replace
from pathlib import Path

from aiclab.errors import AiclabError
from aiclab.grading.assignments.source import load_source_assignment
from aiclab.grading.commands.check import print_report
from aiclab.grading.commands.grade_submission import grade_submission
from aiclab.grading.commands.gradescope.bundle import SETTINGS_FILE
from aiclab.grading.commands.gradescope.results import Results, build_graded_results, build_results
from aiclab.grading.filesystem import write_atomically
from aiclab.grading.limits import Limits
from aiclab.grading.lms import gradescope
from aiclab.grading.lms.entries import Origin
from aiclab.grading.sandbox import isolation
from aiclab.grading.sandbox.client import KernelManager
from aiclab.grading.scoring.autograder import Autograder
from aiclab.grading.scoring.execution import score_submission
from aiclab.grading.submissions.collection import iterate_directory_entries
from aiclab.grading.submissions.submission import Submission

ROOT_DIRECTORY = Path("/autograder")
STUDENT_USER_ID = 61_234  # No account has it, so it owns no file and belongs to no group.


@contextmanager
def open_autograder(root: Path, user_id: int) -> Iterator[Autograder]:
    """Validate the master in `root`, which kernels that run as `user_id` cannot access."""
    root.chmod(0o700)  # It has the master, the results, and the previous submission's results.
    settings = json.loads((root / "source" / SETTINGS_FILE).read_bytes())
    limits, confined = Limits(**settings["limits"]), not isolation.get_unavailable_reason()
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch_name,
        closing(
            KernelManager(Path(scratch_name), limits, confined=confined, user_id=user_id)
        ) as manager,
    ):
        manager.scratch_directory.chmod(0o711)
        autograder = Autograder(
            load_source_assignment(root / "source", settings["assignment"]),
            manager,
            discards_figures=True,
        )
        if names := ", ".join(autograder.failing_solution_tests):
            causes = " ".join(note.text for note in autograder.solution_result.notes)
            raise AiclabError(
                f"The master's own solution does not earn full marks in {names}. {causes}"
            )
        yield autograder


def read_submission(root: Path) -> Submission:
    entries = iterate_directory_entries((root / "submission").resolve(), root / "results")
    return Submission({e: Origin(gradescope.SYSTEM, "submission", e.parts[0]) for e in entries})


def describe_sandbox() -> str:
    reason = isolation.get_unavailable_reason()
    return f"Sandbox: an unprivileged user, {f'only ({reason})' if reason else 'with Landlock'}."


def compute_results(submission: Submission, autograder: Autograder) -> Results:
    source, manager = autograder.source, autograder.kernel_manager
    try:
        notebook = submission.select_notebook(source.assignment)
    except AiclabError as error:
        return build_results(0, f"This submission could not be graded. {error}", [])
    # Without Landlock, a hidden test's fork can pass text to later code through a file. So all
    # the kernel's text that the student reads comes from a run before any hidden test.
    dry_run = score_submission(
        notebook, source.assignment, source.files, manager, discards_figures=True
    )
    with redirect_stdout(report := io.StringIO()):
        print_report(dry_run)
    result = grade_submission(submission, autograder, cache_key="").result
    if result.failure:
        raise AiclabError(result.failure)
    for name in autograder.points_by_test:
        result.scores[name] = autograder.redact_hidden_feedback(
            replace(result.scores[name], reason=""), dry_run.scores[name]
        )
    return build_graded_results(result, source.assignment, report.getvalue(), describe_sandbox())


def run_autograder(root: Path, user_id: int, *, validates_only: bool = False) -> None:
    """Grade `root`/submission. After an error there is no results.json, and so no wrong score."""
    results_path = root / "results" / "results.json"
    results_path.unlink(missing_ok=True)
    with open_autograder(root, user_id) as autograder:
        print(f"The master's solution earns full marks. {describe_sandbox()}")
        if validates_only:
            return
        results = compute_results(read_submission(root), autograder)
    write_atomically(results_path, json.dumps(results, indent=1))


if __name__ == "__main__":
    try:
        run_autograder(
            ROOT_DIRECTORY,
            STUDENT_USER_ID,
            validates_only="--validate" in sys.argv,
        )
    except AiclabError as error:
        sys.exit(f"aiclab: {error}")
