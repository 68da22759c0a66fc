"""The two files that go back to the LMS: the marks, and a zip of feedback pages."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator

from aiclab.grading.filesystem import write_atomically
from aiclab.grading.lms.entries import Origin
from aiclab.grading.lms.roster import Roster, parse_number
from aiclab.grading.reporting.class_summary import ClassSummary
from aiclab.grading.reporting.output_directory import OutputDirectory
from aiclab.grading.reporting.summary import Status

FORMULA_START = re.compile(r"^(?=[=+@]|-.)")  # A lone "-" is Moodle's missing time.


def write_marks_upload(
    summary: ClassSummary, roster: Roster, output_directory: OutputDirectory
) -> Iterator[str]:
    """Write the finished totals, and yield what the instructor should know of them."""
    max_score = summary.assignment.max_score
    max_grade = parse_number(roster.max_grade) or max_score
    finished = [row for row in summary.rows if row.total is not None and row.enrollments]
    grades = {
        enrollment.lms_id: (row.total or 0) * max_grade / (max_score or 1)
        for row in finished
        for enrollment in row.enrollments
    }
    writer = csv.writer(buffer := io.StringIO(), delimiter=roster.delimiter)
    for *cells, last_cell in roster.build_upload_rows(grades):
        # The LMS imports the last cell: Canvas's grade, or Moodle's feedback comment.
        writer.writerow([*(FORMULA_START.sub("'", cell) for cell in cells), last_cell])
    write_atomically(output_directory.upload_path, buffer.getvalue())
    heading = roster.header[roster.grade_index]
    yield f"Totals for {len(grades)} of {len(roster.enrollments)} students are in {heading!r}."
    if max_grade != max_score:
        yield f"They are scaled from {max_score:g} to the {max_grade:g} set in {roster.system}."
    if review_count := sum(row.status == Status.REVIEW for row in finished):
        yield f"Totals with the status review: {review_count}. Read their notes before you upload."
    reasons = {
        enrollment.lms_id: "failed" if row.status == Status.FAILED else "not fully marked"
        for row in summary.rows
        for enrollment in row.enrollments
    }
    omitted_counts = Counter(
        reasons.get(lms_id, "absent") for lms_id in roster.enrollments_by_id if lms_id not in grades
    )
    if omitted_counts:
        yield f"No total: {', '.join(f'{n} {reason}' for reason, n in omitted_counts.items())}."
    if summary.has_unlisted_members:
        yield (
            "This is a group assignment, and Canvas's download names one member of each group. "
            "The others are listed as absent, but Canvas gives each uploaded mark and page to the "
            "whole group. After the import, check in Grades that every member has a mark."
        )


def write_feedback_upload(
    summary: ClassSummary,
    roster: Roster,
    origins: dict[str, list[Origin]],
    output_directory: OutputDirectory,
) -> Iterator[str]:
    """Zip each matched student's page. `origins` describes this download, by `student_key`."""
    path, omitted_count = output_directory.feedback_zip_path, 0
    temporary_path = output_directory.scratch_path / path.name
    with zipfile.ZipFile(temporary_path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for row in summary.submitted_rows:
            for enrollment in row.enrollments:
                if prefix := roster.make_feedback_name(
                    enrollment, origins.get(row.student_key, [])
                ):
                    page_path = output_directory.get_feedback_path(row.student_key)
                    archive.write(page_path, f"{prefix}{path.stem}.html")
                else:
                    omitted_count += 1
    temporary_path.replace(path)
    if omitted_count:
        yield f"{omitted_count} pages are left out, for want of their {roster.system} file IDs."


def write_uploads(
    summary: ClassSummary,
    roster: Roster | None,
    origins: dict[str, list[Origin]],
    output_directory: OutputDirectory,
) -> list[str]:
    """Write both files, and return the notices. With no roster, remove them: they are now stale."""
    if not roster:
        output_directory.upload_path.unlink(missing_ok=True)
        output_directory.feedback_zip_path.unlink(missing_ok=True)
        return []
    return [
        *write_marks_upload(summary, roster, output_directory),
        *write_feedback_upload(summary, roster, origins, output_directory),
    ]
