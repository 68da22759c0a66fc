"""The reporting-rule check that the notebook, the dry run and the grader share."""

from dataclasses import dataclass

from aiclab import rules
from aiclab.grading.assignments.schema import Assignment, CellRole
from aiclab.grading.images import extract_images
from aiclab.grading.submissions.alignment import AlignedCell

MAX_FINDINGS = 50
SEVERITY_LABELS = {  # in descending order of severity
    "violation": "Loses the rule's marks",
    "review": "Costs nothing, but goes to the marker",
    "advice": "Advice",
}


@dataclass(frozen=True)
class LocatedFinding:
    """A finding whose `location` is a description, as alignment changes the cell indices."""

    rule: str
    severity: str
    location: str
    quote: str
    explanation: str
    suggestion: str

    @property
    def heading(self) -> str:
        label = SEVERITY_LABELS[self.severity]
        return f"{label} ({self.severity}: {self.rule}), in {self.location}"

    def __str__(self) -> str:
        quote = f": “{self.quote}”" if self.quote else ""
        return f"{self.heading}{quote}\n  {self.explanation}\n  {self.suggestion}"


def has_violation(findings: list[LocatedFinding]) -> bool:
    return any(finding.severity == "violation" for finding in findings)


def build_checker_cell(cell: AlignedCell, assignment: Assignment) -> rules.Cell:
    """Convert `cell`, without images or any line that the student copied from `assignment`."""
    source, spec = cell.source, cell.spec
    if cell.cell_type == "markdown" and cell.is_student_written:
        student_lines = (
            line
            for line in source.splitlines()
            if not line.strip() or line.strip() not in assignment.source_lines
        )
        source, _ = extract_images("\n".join(student_lines))
    return rules.Cell.from_notebook(
        {"cell_type": cell.cell_type, "source": source, "outputs": cell.outputs},
        judged=cell.is_student_written and not (spec and spec.is_exempt),
        report=bool(spec and spec.is_report),
    )


def describe_location(cells: list[AlignedCell], index: int) -> str:
    spec = cells[index].spec
    if spec and spec.is_report:
        return "your report"
    title = next((cell.spec.title for cell in reversed(cells[: index + 1]) if cell.spec), "")
    description = "your answer" if spec else "a cell you added"
    return f"{description} under “{title}”" if title else description


def check_reporting_rule(cells: list[AlignedCell], assignment: Assignment) -> list[LocatedFinding]:
    """Return the findings in the student-written `cells`, the most severe first."""
    if not any(spec.role == CellRole.RULE for spec in assignment.cell_specs):
        return []
    checker_cells = [build_checker_cell(cell, assignment) for cell in cells]
    findings = sorted(
        rules.check_cells(checker_cells, selected=True),
        key=lambda finding: list(SEVERITY_LABELS).index(finding.severity),
    )
    return [
        LocatedFinding(
            finding.rule,
            finding.severity,
            describe_location(cells, finding.cell),
            finding.quote,
            finding.explanation,
            finding.suggestion,
        )
        for finding in findings[:MAX_FINDINGS]
    ]
