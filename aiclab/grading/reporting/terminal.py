"""The summary that `aiclab grade` prints when it finishes."""

from aiclab.grading.reporting.class_summary import ClassSummary
from aiclab.grading.reporting.output_directory import OutputDirectory
from aiclab.grading.reporting.summary import Status

MAX_ABSENT_NAMES = 10


def print_class_summary(
    summary: ClassSummary,
    output_directory: OutputDirectory,
    ignored_files: list[str],
    upload_notices: list[str],
) -> None:
    statuses = [row.status for row in summary.rows]
    counts = ", ".join(
        f"{statuses.count(status)} {status}"
        for status in Status
        if status != Status.ABSENT or status in statuses
    )
    lines = [f"\nSubmissions: {counts}."]
    if summary.flagged_rows:
        lines.append("\nWho needs attention:")
    for row in summary.flagged_rows:
        label = f"{row.student} ({row.student_name})" if row.student_name else row.student
        lines.append(f"  {row.status:6}  {label}: {row.note}")
    if absent := [row.student_name for row in summary.rows if row.status == Status.ABSENT]:
        heading = "Absent, or in a group" if summary.has_unlisted_members else "Absent"
        lines.append(f"\n{heading}: {'; '.join(absent[:MAX_ABSENT_NAMES])}")
        if len(absent) > MAX_ABSENT_NAMES:
            lines[-1] += f"; and {len(absent) - MAX_ABSENT_NAMES} more"
    if ignored_files:
        lines.append(f"\nNot graded, as they are not notebooks: {', '.join(ignored_files)}")
    for line in lines:  # A file name could contain terminal control codes.
        print("".join(c if c.isprintable() or c == "\n" else "?" for c in line))
    print(f"\nMarks     {output_directory.csv_path}")
    print(f"Report    {output_directory.report_path}")
    print(f"Feedback  {output_directory.root / 'feedback'}")
    if upload_notices:
        print(f"Upload    {output_directory.upload_path}, {output_directory.feedback_zip_path}")
        print(*(f"          {notice}" for notice in upload_notices), sep="\n")
    if summary.ungraded_count:
        print("\nWritten answers left to mark:")
        answer_count = sum(row.status != Status.FAILED for row in summary.submitted_rows)
        for spec in summary.assignment.graded_specs:
            if spec.is_manually_graded:
                print(f"{answer_count - len(summary.marks[spec.name]):6}  {spec.label}")
        print(
            f"Start `jupyter lab` in {output_directory.root}, choose Nbgrader > Formgrader, "
            "then run this command again."
        )
    else:
        print("\nNo written answers are left to mark.")
