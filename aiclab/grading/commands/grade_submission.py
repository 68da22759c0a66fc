"""Grade one submission, and store its result. No submission's failure stops the class."""

from dataclasses import dataclass

from aiclab.errors import AiclabError
from aiclab.grading.filesystem import write_atomically
from aiclab.grading.notes import Note, NoteKind
from aiclab.grading.reporting.autograded_notebook import build_autograded_notebook
from aiclab.grading.reporting.copying import extract_written_answers, find_delimiter_notes
from aiclab.grading.reporting.gradebook import AssignmentGradebook
from aiclab.grading.reporting.output_directory import OutputDirectory
from aiclab.grading.reporting.result import GradingResult, compute_answer_digests
from aiclab.grading.sandbox.client import MachineFaultError
from aiclab.grading.scoring.autograder import Autograder
from aiclab.grading.scoring.provenance import check_provenance
from aiclab.grading.submissions.submission import Submission


@dataclass(frozen=True)
class GradedSubmission:
    result: GradingResult
    notebook_json: str = ""  # The autograded notebook. Empty if grading failed.


def grade_submission(
    submission: Submission, autograder: Autograder, cache_key: str
) -> GradedSubmission:
    source = autograder.source
    result = GradingResult(
        submission.student,
        submission.student_key,
        submission.student_name,
        submission_digest=submission.digest,
        cache_key=cache_key,
        lms_system=submission.origin.system,
        submitted_at=str(submission.origin.submitted_at or ""),
    )
    try:
        aligned = submission.select_notebook(source.assignment)
        execution = autograder.grade_submission(aligned)
        execution.notes = check_provenance(execution) + find_delimiter_notes(aligned.cells)
        if not aligned.student_sources:
            note = Note("Nothing was answered.", needs_review=True, kind=NoteKind.BLANK)
            execution.notes.append(note)
        if submission.is_late:
            execution.notes.append(Note("Submitted late.", kind=NoteKind.LATE))
        notebook_json = build_autograded_notebook(execution, source)
    except MachineFaultError:
        raise
    except AiclabError as error:
        result.failure = str(error)
        return GradedSubmission(result)
    except Exception as error:  # A bug in the grader must not become a wrong score.
        result.failure = f"The grader could not handle this notebook ({type(error).__name__})."
        result.submission_digest = ""  # The next run grades it again.
        return GradedSubmission(result)
    result.notes, result.scores = execution.notes, execution.scores
    result.findings = execution.findings
    result.written_answers = extract_written_answers(aligned.cells)
    result.answer_digests = compute_answer_digests(execution)
    if source.assignment.requires_student_id:
        result.student_ids = sorted(execution.student_ids - {""})
    if execution.limit_notes:
        result.exceeded_limits = autograder.kernel_manager.limits
    return GradedSubmission(result, notebook_json)


def save_graded_submission(
    graded: GradedSubmission, gradebook: AssignmentGradebook, output_directory: OutputDirectory
) -> None:
    """The gradebook is written last: until then, a rerun grades this student again."""
    student_key = graded.result.student_key
    path = output_directory.get_autograded_path(student_key)
    if graded.notebook_json:
        write_atomically(path, graded.notebook_json)
    else:
        path.unlink(missing_ok=True)
    # formgrader counts submissions by these directories.
    output_directory.get_step_directory("submitted", student_key).mkdir(parents=True, exist_ok=True)
    gradebook.save_result(graded.result)
