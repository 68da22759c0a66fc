"""The site's predictions and tasks: a form in place of each call to the tutor.

The lesson's kernel exports the tutor's replies, and site_files/static/questions.js looks them up.
"""

import ast
import json
import re
from typing import Any

from markupsafe import Markup
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output

from aiclab.markup import build_element

TUTOR_CALL = re.compile(r"""^tutor\.(predict|reveal|check)\(\s*["'](\w+)["']""", re.MULTILINE)
EXPORT_CODE = """\
import json, aiclab.tutor.lookup
print(json.dumps(aiclab.tutor.lookup.export_tutor(tutor)))"""


def append_export_cell(notebook: NotebookNode) -> None:
    """Before execution, add the cell whose output `insert_forms` reads."""
    if any(map(_find_tutor_call, notebook.cells)):
        notebook.cells.append(new_code_cell(EXPORT_CODE))


def insert_forms(notebook: NotebookNode) -> None:
    """After execution, replace each call to the tutor with its form, and drop the export cell."""
    if not any(map(_find_tutor_call, notebook.cells)):
        return
    outputs = notebook.cells.pop().outputs
    tables = json.loads("".join(out.text for out in outputs if out.get("name") == "stdout"))
    for cell in notebook.cells:
        if not (call := _find_tutor_call(cell)):
            continue
        method, name = call.groups()
        render_form = {"predict": _render_prediction, "reveal": _render_reveal}.get(
            method, _render_task
        )
        html = render_form(name, tables[method][name])
        cell.outputs = [out for out in cell.outputs if out.output_type != "execute_result"]
        cell.outputs.append(new_output("display_data", {"text/html": str(html)}))
        cell.source = remove_tutor_code(cell.source)
        if not cell.source:
            cell.metadata.tags = ["remove-input"]
            cell.source = "pass"  # MyST-NB omits the outputs of an empty cell


def _find_tutor_call(cell: NotebookNode) -> re.Match[str] | None:
    return TUTOR_CALL.search(cell.source) if cell.cell_type == "code" else None


def remove_tutor_code(source: str) -> str:
    """Remove each statement that uses `tutor` or holds a `...` for the student to fill in."""
    lines: list[str | None] = [*source.splitlines()]
    for statement in ast.parse(source).body:
        if any(map(_is_tutor_node, ast.walk(statement))):
            for number in range(statement.lineno, (statement.end_lineno or 0) + 1):
                lines[number - 1] = None
    return "\n".join(line for line in lines if line is not None).strip()


def _is_tutor_node(node: ast.AST) -> bool:
    match node:
        case ast.Name(id="tutor") | ast.alias(name="tutor"):
            return True
        case ast.Constant(value=value):
            return value in (..., "...")
    return False


def _render_question(role: str, name: str, table: object, *children: object) -> Markup:
    return build_element(
        "form",
        *children,
        build_element("div", class_="aiclab-reply", aria_live="polite"),
        class_=f"aiclab-question aiclab-{role}",
        data_name=name,
        data_table=json.dumps(table, ensure_ascii=False),
    )


def _render_prediction(name: str, replies: dict[str, Any]) -> Markup:
    buttons = (build_element("button", f"({key})", type="button", value=key) for key in replies)
    return _render_question(
        "prediction",
        name,
        replies,
        build_element(
            "div", *buttons, class_="aiclab-choices", role="group", aria_label="Your prediction"
        ),
        build_element("p", "Choose one to continue reading.", class_="aiclab-prompt"),
    )


def _render_reveal(name: str, replies: dict[str, Any]) -> Markup:
    summary = build_element("summary", "The answer to the prediction")
    fallback = build_element("details", summary, Markup(replies[""]["html"]))
    return _render_question("reveal", name, replies, build_element("noscript", fallback))


def _render_task(name: str, table: dict[str, Any] | None) -> Markup:
    if table is None:
        return build_element("p", "Write your answer on paper, then compare it with the one below.")
    if table["input"] == "text":
        size = table["size"]
        legend = "Your answer" if size == 1 else "Your answers, in order"
        fields = [
            build_element(
                "input",
                type="text",
                required="",
                autocomplete="off",
                aria_label=legend if size == 1 else f"Number {number} of {size}",
            )
            for number in range(1, size + 1)
        ]
    else:
        is_single = table["input"] == "radio"
        legend = "Choose one" if is_single else "Choose all that apply"
        attributes = {"type": table["input"], "name": name, "required": "" if is_single else None}
        fields = [
            build_element("label", build_element("input", value=choice, **attributes), choice)
            for choice in table["choices"]
        ]
    button = build_element("button", "Check")
    fieldset = build_element("fieldset", build_element("legend", legend), *fields, button)
    return _render_question("task", name, table, fieldset)
