"""The imports of an assignment notebook: per-student data, partial credit and the rule check."""

import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from aiclab.errors import AiclabError
from aiclab.grading.call_guard import by_hand
from aiclab.grading.partial_credit import Marks
from aiclab.grading.random_streams import student_rng
from aiclab.markup import AlertStyle, build_alert, build_element

# Only `check_rule` needs these, and the grader's kernel never calls it.
lazy from aiclab.grading.assignments.schema import CellRole
lazy from aiclab.grading.notebook_io import load_notebook
lazy from aiclab.grading.scoring.rule_check import (
    LocatedFinding,
    check_reporting_rule,
    has_violation,
)
lazy from aiclab.grading.submissions.alignment import align_submission
lazy from aiclab.grading.submissions.lookup import find_assignment
lazy from aiclab.grading.versioning import SchemaVersionError

__all__ = ["Marks", "by_hand", "check_rule", "student_rng"]


@dataclass(frozen=True, repr=False)
class RuleCheck:
    """The result of `check_rule`. Its plain text is the marks, for nbgrader."""

    marks: float
    html: str

    def __repr__(self) -> str:
        return f"{self.marks:g}"

    def _repr_html_(self) -> str:
        return self.html


def find_current_notebook(name: str) -> Path:
    """Find the editor's open file, or else the newest copy of `name` in the working directory."""
    vscode_path = vars(sys.modules["__main__"]).get("__vsc_ipynb_file__")
    session_path = Path(vscode_path or os.environ.get("JPY_SESSION_NAME", ""))
    local_paths = sorted(Path.cwd().glob("*.ipynb"), key=lambda path: -path.stat().st_mtime)
    for path in (session_path, Path(session_path.name), *local_paths):
        try:
            notebook = load_notebook(path)
            embedded_name = notebook.embedded_manifest.get("assignment", name)
            if embedded_name == name == find_assignment(notebook, path).name:
                return path
        except SchemaVersionError:
            raise
        except AiclabError:
            continue
    raise AiclabError(
        f"No saved copy of {name} is in {Path.cwd()}, so there is nothing to check. Save this "
        "notebook there, or run `aiclab check` on it in a terminal."
    )


def render_finding(finding: LocatedFinding) -> str:
    lines = [build_element("strong", finding.heading)]
    if finding.quote:
        lines.append(build_element("q", finding.quote))
    return build_element(
        "p",
        build_element("br").join([*lines, f"{finding.explanation} {finding.suggestion}"]),
        class_="mathjax_ignore",
        style="max-width:52em;margin:.6em 0",
    )


def check_rule(name: str) -> RuleCheck:
    """Check the current notebook, as last saved, against the reporting rule.

    Parameters
    ----------
    name : str
        The assignment's name, such as ``"hw2"``.

    Returns
    -------
    RuleCheck
        A notebook displays it as the list of findings. Its plain text is the marks earned.

    Examples
    --------
    In the last cell of an assignment, after saving the notebook:

    >>> from aiclab.course.homework import check_rule
    >>> check_rule("hw2")  # doctest: +SKIP
    """
    path = find_current_notebook(name)
    notebook = load_notebook(path)
    assignment = find_assignment(notebook, path)
    submission = align_submission(notebook, assignment, path.name)
    findings = check_reporting_rule(submission.cells, assignment)
    passed = not has_violation(findings)
    save_time = time.strftime("%H:%M:%S", time.localtime(path.stat().st_mtime))
    alert = build_alert(
        AlertStyle.SUCCESS if passed else AlertStyle.FAILURE,
        "The reporting rule is kept." if passed else "The reporting rule is not kept yet.",
        f"This read {path.name} as saved at {save_time}. "
        "After a change, save and run this cell again.",
    )
    rule_specs = (spec for spec in assignment.cell_specs if spec.role == CellRole.RULE)
    points = next((spec.points or 0 for spec in rule_specs), 0)
    return RuleCheck(points if passed else 0, "".join([alert, *map(render_finding, findings)]))
