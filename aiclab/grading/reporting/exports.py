"""Write the CSV, a feedback page for each student, and the class report."""

import csv
import io
import json
import re
import statistics
from collections.abc import Iterable
from pathlib import Path

import jinja2

from aiclab.grading.assignments.schema import Assignment, CellRole, CellSpec
from aiclab.grading.filesystem import write_atomically
from aiclab.grading.lms.roster import Roster
from aiclab.grading.reporting.class_summary import ClassSummary
from aiclab.grading.reporting.copying import CopyingMatch, drop_mirrored_matches
from aiclab.grading.reporting.output_directory import OutputDirectory
from aiclab.grading.reporting.rendering import render_markdown
from aiclab.grading.reporting.summary import StudentSummary

CSV_COLUMNS = ["student", "auto_score", "auto_max", "manual_score", "manual_max", "status", "note"]
CSV_COLUMNS += ["name", "total", "total_max", "submitted_at", "late"]


def format_number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4):.10g}"


def format_question(spec: CellSpec) -> str:
    """Name a question in a table that has its marks, so without a final "(4 marks)"."""
    if spec.role == CellRole.RULE:
        return "The reporting rule"
    return re.sub(r" \([\d.]+ (mark|point)[^()]*\)$", "", spec.title) or spec.name


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "templates"), autoescape=True
)
TEMPLATES.filters |= {
    "number": format_number,
    "markdown": render_markdown,
    "question": format_question,
}
TEMPLATES.globals |= {"CellRole": CellRole, "statistics": statistics}


def escape_csv_formula(value: str) -> str:
    """Stop a spreadsheet from evaluating `value`. Some also split fields at semicolons."""
    return re.sub(r"(^|; ?)(?=[=+@-])", r"\1'", " ".join(value.split()))


def format_csv(summary: ClassSummary) -> str:
    assignment = summary.assignment
    writer = csv.writer(buffer := io.StringIO())
    writer.writerow(CSV_COLUMNS)
    for row in summary.rows:
        scores = (
            row.auto_score,
            assignment.max_auto_score,
            row.manual_score,
            assignment.max_manual_score,
        )
        # The roster gives each member of a group a row.
        members = [(enrollment.lms_id, enrollment.name) for enrollment in row.enrollments]
        for student, name in members if len(members) > 1 else [(row.student, row.student_name)]:
            writer.writerow(
                [
                    escape_csv_formula(student),
                    *map(format_number, scores),
                    row.status,
                    *map(escape_csv_formula, (row.note, name)),
                    *map(format_number, (row.total, assignment.max_score)),
                    escape_csv_formula(row.submitted_at),
                    "yes" if row.is_late else "",
                ]
            )
    return buffer.getvalue()


def render_feedback(summary: StudentSummary, assignment: Assignment, autograded_path: Path) -> str:
    """Render the student's own cells and marks. Rubrics and other students' data are excluded."""
    cells = json.loads(autograded_path.read_bytes())["cells"] if autograded_path.exists() else []
    specs_by_name = {spec.name: spec for spec in assignment.cell_specs}
    displayed_cells = []
    for cell in cells:
        spec = specs_by_name.get(cell["metadata"].get("nbgrader", {}).get("grade_id"))
        is_student_written = "aiclab" in cell["metadata"]
        if spec or is_student_written:
            displayed_cells.append((spec, cell if is_student_written else None))
    template = TEMPLATES.get_template("feedback.html")
    return template.render(summary=summary, assignment=assignment, cells=displayed_cells)


def export_results(
    summaries: Iterable[StudentSummary],
    assignment: Assignment,
    output_directory: OutputDirectory,
    roster: Roster | None,
    copying_matches: list[CopyingMatch],
) -> ClassSummary:
    class_summary = ClassSummary(assignment)
    for summary in summaries:
        class_summary.add_student(summary)
        key = summary.result.student_key
        page = render_feedback(summary, assignment, output_directory.get_autograded_path(key))
        write_atomically(output_directory.get_feedback_path(key), page)
    if roster:
        class_summary.add_absent_students(roster)
    write_atomically(output_directory.csv_path, format_csv(class_summary))
    template = TEMPLATES.get_template("report.html")
    report = template.render(
        summary=class_summary, assignment=assignment, copying_matches=copying_matches
    )
    write_atomically(output_directory.report_path, report)
    page = TEMPLATES.get_template("similar.html").render(
        assignment=assignment, matches=drop_mirrored_matches(copying_matches)
    )
    write_atomically(output_directory.similar_path, page)
    return class_summary
