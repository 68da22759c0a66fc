"""`aiclab grade`: from an LMS's download to the gradebook, feedback and a class report."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

lazy from tqdm import tqdm

from aiclab.errors import AiclabError, emit_warning
from aiclab.grading.limits import Limits
from aiclab.grading.lms.roster import Roster
from aiclab.grading.lms.roster_file import read_roster
from aiclab.grading.reporting.output_directory import OutputDirectory
from aiclab.grading.sandbox import isolation
from aiclab.grading.sandbox.client import KernelManager
from aiclab.resources import MATERIALS_DIRECTORY
lazy from aiclab.grading.assignments.source import (
    PRIVATE_KEY,
    PUBLIC_COURSE_DIRECTORY,
    SourceAssignment,
    find_course_root,
    load_source_assignment,
)
lazy from aiclab.grading.commands.cache_key import compute_cache_key
lazy from aiclab.grading.commands.grade_submission import grade_submission, save_graded_submission
lazy from aiclab.grading.reporting.class_summary import ClassSummary
lazy from aiclab.grading.reporting.copying import find_copying, read_lesson_texts
lazy from aiclab.grading.reporting.enrollment import check_same_system, match_results
lazy from aiclab.grading.reporting.exports import export_results
lazy from aiclab.grading.reporting.gradebook import AssignmentGradebook, open_gradebook
lazy from aiclab.grading.reporting.summary import iterate_student_summaries
lazy from aiclab.grading.reporting.terminal import print_class_summary
lazy from aiclab.grading.reporting.upload import write_uploads
lazy from aiclab.grading.scoring.autograder import Autograder
lazy from aiclab.grading.submissions.collection import open_submissions
lazy from aiclab.grading.submissions.submission import Submission

MAX_DEFAULT_JOB_COUNT = 8
# Python's default of 5 ms would stall each kernel at every cell while another job checks the rule.
THREAD_SWITCH_SECONDS = 0.0005
SAMPLED_SUBMISSION_COUNT = 10


def require_isolation(private_paths: list[Path]) -> None:
    """Raise AiclabError unless the sandbox is available and hides each of `private_paths`."""
    if reason := isolation.get_unavailable_reason():
        raise AiclabError(
            f"Students' code cannot be confined here: {reason}. It could read your solutions and "
            "files, change marks and use the network. Grade on a recent Linux, or accept that "
            "risk with --unconfined."
        )
    for path in private_paths:
        for readable_path in isolation.list_readable_paths():
            if path.resolve().is_relative_to(readable_path):
                raise AiclabError(
                    f"{path} is inside {readable_path}, which students' code must be able to read. "
                    "Move it somewhere else."
                )


def require_public_release(submissions: list[Submission], name: str) -> None:
    """Raise AiclabError if the class worked on a private master. Only its tests may differ."""
    for submission in submissions[:SAMPLED_SUBMISSION_COUNT]:
        for manifest in submission.iterate_embedded_manifests(name):
            if manifest.get(PRIVATE_KEY) and manifest.get("assignment") == name:
                raise AiclabError(
                    f"These notebooks come from an instructor's own {name}, and not from the "
                    f"public one in {PUBLIC_COURSE_DIRECTORY}. Nothing was graded. Run the command "
                    "in your course directory, or name that directory with --course DIR."
                )


def skip_iri_grammar() -> None:
    """Hide an optional package of jsonschema's, whose import takes as long as all of nbgrader's.

    It validates the "iri" format, which no notebook schema uses.
    """
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def map_unordered[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], executor: Executor, buffer_size: int
) -> Iterator[Result]:
    """Yield results as they complete. At most `buffer_size` are pending, which bounds memory."""
    futures = (executor.submit(function, item) for item in items)
    pending = set(islice(futures, buffer_size))
    while pending:
        done, pending = wait(pending, return_when=FIRST_COMPLETED)
        pending.update(islice(futures, len(done)))
        yield from (future.result() for future in done)


def write_reports(
    gradebook: AssignmentGradebook,
    source: SourceAssignment,
    course_directory: Path,
    output_directory: OutputDirectory,
    cache_key: str,
    roster: Roster | None,
    lms_system: str,
) -> ClassSummary:
    """Check the stored results against each other and the roster, and export them."""
    has_lessons = (course_directory / "notebooks").is_dir()
    lesson_texts = read_lesson_texts(course_directory if has_lessons else MATERIALS_DIRECTORY)
    roster_matches = (
        match_results(gradebook.iterate_results(), roster, lms_system) if roster else {}
    )
    names = {key: match.name for key, match in roster_matches.items()}
    named_results = (
        replace(result, student_name=names.get(result.student_key) or result.student_name)
        for result in gradebook.iterate_results()
    )
    copying_matches = find_copying(named_results, source, lesson_texts)
    summaries = iterate_student_summaries(
        gradebook, source.assignment, cache_key, roster_matches, copying_matches
    )
    return export_results(summaries, source.assignment, output_directory, roster, copying_matches)


def grade_class(
    name: str,
    submissions_path: Path,
    output_path: Path,
    *,
    course_directory: Path | None = None,
    limits: Limits = Limits(),  # noqa: B008 (frozen)
    job_count: int | None = None,
    is_isolated: bool = True,
    roster_path: Path | None = None,
    roster_column: str | None = None,
) -> int:
    """Grade the submissions with no current result, export all results, and return exit code 0."""
    output_directory = OutputDirectory(output_path.resolve(), name)
    job_count = job_count or min(os.process_cpu_count() or 1, MAX_DEFAULT_JOB_COUNT)
    # The kernel server starts first, and imports its libraries while this process imports nbgrader.
    kernel_manager = KernelManager(output_directory.scratch_path, limits, confined=is_isolated)
    with closing(kernel_manager), ExitStack() as stack:
        skip_iri_grammar()
        is_course_named = course_directory is not None
        course_directory = find_course_root(course_directory)
        source = load_source_assignment(course_directory, name)
        roster = read_roster(roster_path, name, roster_column) if roster_path else None
        if is_isolated:
            require_isolation([course_directory / "solutions", submissions_path, output_path])
        cache_key = compute_cache_key(source, is_isolated)
        download = stack.enter_context(
            open_submissions(submissions_path, name, output_directory.root)
        )
        if not download.submissions:
            raise AiclabError(
                f"{submissions_path} holds no submissions. Give an LMS's zip, or a directory of "
                "STUDENT.ipynb or STUDENT/*.ipynb."
            )
        if not is_course_named and course_directory == PUBLIC_COURSE_DIRECTORY.resolve():
            require_public_release(download.submissions, name)
        print(f"Master: {course_directory / 'solutions' / name}\n{download.description}")
        if roster:
            check_same_system(roster, download.layout.system)
        output_directory.create_layout(source, submissions_path)
        stack.enter_context(output_directory.acquire_lock())
        gradebook = stack.enter_context(
            open_gradebook(output_directory.gradebook_path, source.assignment)
        )
        pending = [
            submission
            for submission in download.submissions
            if not (result := gradebook.get_result(submission.student_key))
            or not result.is_current(submission.digest, cache_key, limits)
        ]
        unchanged_count = len(download.submissions) - len(pending)
        print(f"{name}: {len(pending)} to grade, {unchanged_count} unchanged.", flush=True)
        if pending:
            stack.callback(sys.setswitchinterval, sys.getswitchinterval())
            sys.setswitchinterval(THREAD_SWITCH_SECONDS)
            executor = stack.enter_context(ThreadPoolExecutor(job_count))
            autograder = Autograder(source, stack.enter_context(closing(kernel_manager)))
            for test_name in autograder.failing_solution_tests:
                emit_warning(
                    f"Warning: the master's own solution does not earn full marks in {test_name}."
                )
            task = partial(grade_submission, autograder=autograder, cache_key=cache_key)
            for graded in tqdm(
                map_unordered(task, pending, executor, buffer_size=2 * job_count),
                "Grading",
                len(pending),
                unit=" notebooks",
                mininterval=0.2 if sys.stderr.isatty() else 10,
            ):
                save_graded_submission(graded, gradebook, output_directory)
        class_summary = write_reports(
            gradebook,
            source,
            course_directory,
            output_directory,
            cache_key,
            roster,
            download.layout.system,
        )
        keys = [row.student_key for row in class_summary.submitted_rows]
        download.write_exchange_files({k: output_directory.get_feedback_path(k) for k in keys})
        origins = {s.student_key: list(s.origins.values()) for s in download.submissions}
        notices = write_uploads(class_summary, roster, origins, output_directory)
    print_class_summary(
        class_summary, OutputDirectory(output_path, name), download.ignored_files, notices
    )
    return 0
