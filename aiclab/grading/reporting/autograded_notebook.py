"""The autograded notebook, which formgrader displays and feedback pages are rendered from.

formgrader inserts a notebook's HTML unescaped into the instructor's authenticated page, so a
student's Markdown is rendered here, with its raw HTML escaped. All HTML in a cell with `aiclab`
metadata comes from this module. The notebook contains no hidden test.
"""

import json
from collections.abc import Iterator

from markupsafe import Markup, escape

from aiclab.grading.assignments.schema import CellRole
from aiclab.grading.assignments.source import KERNELSPEC, SourceAssignment
from aiclab.grading.images import get_image_uri
from aiclab.grading.json_utils import Json, get_dict
from aiclab.grading.notebook import CellType
from aiclab.grading.reporting.rendering import render_image, render_markdown
from aiclab.grading.scoring.execution_result import ExecutionResult
from aiclab.grading.scoring.rule_check import LocatedFinding
from aiclab.grading.scoring.score import Score
from aiclab.grading.submissions.alignment import AlignedCell
from aiclab.markup import build_element

# formgrader hides its Resolve button until a score has been typed.
REVIEW_INSTRUCTION = (
    "To settle a doubtful finding, press Full credit or No credit above, or type a mark."
)


def wrap_html(html: Markup, style: str = "") -> str:
    """Wrap `html` in a one-line `div`, which Markdown parsers and MathJax leave unchanged."""
    content = Markup("&#10;").join(html.strip().splitlines())
    style = f"overflow-wrap: break-word; overflow-x: auto; {style}"
    return str(build_element("div", content, class_="tex2jax_ignore", style=style))


def make_html_output(html: Markup, style: str = "") -> Json:
    data = {"text/html": wrap_html(html, style)}
    return {"output_type": "display_data", "data": data, "metadata": {}}


def make_stream_output(text: object, name: str = "stdout") -> Json:
    return {"output_type": "stream", "name": name, "text": str(text)}


def sanitize_output(output: Json) -> Json:
    """Reduce `output` to text, an image or rendered Markdown."""
    if "traceback" in output:
        return make_stream_output("\n".join(map(str, output["traceback"])) + "\n", "stderr")
    if "text" in output:
        name = "stderr" if output.get("name") == "stderr" else "stdout"
        return make_stream_output(output["text"], name)
    data = get_dict(output, "data")
    if uri := get_image_uri(data):
        return make_html_output(render_image(uri, "A figure from the cell above"))
    if markdown := data.get("text/markdown"):
        return make_html_output(render_markdown(str(markdown)))
    text = str(data.get("text/plain", ""))
    if "display.HTML" in text:  # The repr of IPython's HTML object omits its content.
        text = data.get("text/html", text)
    return make_stream_output(text + "\n")


def describe_score(score: Score, findings: list[LocatedFinding]) -> str:
    lines = [
        f"{'✗' if part.fault else '✓'} {part.heading} ({part.points:g}) {part.explanation}".strip()
        for part in score.parts
    ]
    lines += [f"Likely mistake: {message}" for message in score.mistakes]
    lines += [score.reason, *map(str, findings)]
    if any(finding.severity == "review" for finding in findings):
        lines.append(REVIEW_INSTRUCTION)
    return "\n".join(filter(None, lines)) or "✓ Passed"


def make_cell(cell_type: CellType, source: str, metadata: Json, outputs: list[Json]) -> Json:
    code_fields = {"outputs": outputs, "execution_count": None} if cell_type == "code" else {}
    return {"cell_type": cell_type, "source": source, "metadata": metadata} | code_fields


def convert_cell(
    cell: AlignedCell, execution: ExecutionResult, rubrics: dict[str, str]
) -> Iterator[Json]:
    """Yield `cell` as nbformat JSON, followed by its rubric if it has one."""
    spec, outputs = cell.spec, [sanitize_output(output) for output in cell.outputs]
    source, metadata = cell.source, spec.metadata if spec else {}
    if spec and spec.is_autograded:
        findings = execution.findings if spec.role == CellRole.RULE else []
        description = describe_score(execution.scores[spec.name], findings)
        outputs = [make_html_output(escape(description), "white-space: pre-wrap")]
    if cell.is_student_written:
        metadata |= {"aiclab": {"own": True, "rendered": True}}
        if cell.cell_type == "markdown":
            source = wrap_html(render_markdown(source, cell.attachments))
    source = source.replace("](attachment:", "] (attachment:")
    yield make_cell(cell.cell_type, source, metadata, outputs)
    if spec and spec.name in rubrics:
        rubric = f"\n**Rubric, for the marker only**\n\n{rubrics[spec.name]}\n"
        source = f"<!-- BEGIN MARK SCHEME -->\n{rubric}<!-- END MARK SCHEME -->"
        yield make_cell("markdown", source, {}, [])


def build_autograded_notebook(execution: ExecutionResult, source: SourceAssignment) -> str:
    """Return the content of the .ipynb file."""
    cells = []
    if execution.notes:
        items = [build_element("li", note.text) for note in execution.notes]
        html = build_element("strong", "Notes from the grader") + build_element("ul", *items)
        cells.append(make_cell("markdown", wrap_html(html), {}, []))
    for cell in execution.cells:
        cells += convert_cell(cell, execution, source.rubrics)
    metadata = {"kernelspec": KERNELSPEC, "language_info": {"name": "python"}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})
