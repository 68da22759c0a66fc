"""Load the lesson notebooks, locate their tutor calls, and execute each one once."""

import ast
import importlib
import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("[0-9][0-9]_*.ipynb"))
LESSONS = [path for path in NOTEBOOKS if not path.name.startswith("00")]
REAL_SNOTEL = os.environ.get("AICLAB_REAL_SNOTEL")

FOLDED_CODE = re.compile(r"<summary>Answer</summary>.*?```python\n(.*?)```", re.DOTALL)

# The answer runs in a copy of the namespace, so that later cells cannot depend on it.
ANSWER_TEMPLATE = """\
_names = dict(globals())
exec({answer!r}, _names)
print(eval({check!r}, _names))
print(eval({attempt!r}, _names))
"""


def read_notebook(path):
    return nbformat.read(path, as_version=4)


def get_tutor(path):
    return importlib.import_module(f"aiclab.tutor.lesson{path.name[:2]}").tutor


def find_tutor_calls(cells, method):
    """The index of each cell that calls `tutor.method`, by the question's name."""
    pattern = re.compile(rf'^tutor\.{method}\(\s*"(\w+)"', re.MULTILINE)
    return {
        name: index
        for index, cell in enumerate(cells)
        if cell.cell_type == "code"
        for name in pattern.findall(cell.source)
    }


def build_answer_cell(name, task, details):
    """A cell that puts the folded answer through the task's own last line."""
    check = ast.parse(task.source).body[-1].value
    answer = FOLDED_CODE.search(details.source)
    assert answer, f"the cell after task {name!r} has no folded answer with a python block"
    code = ANSWER_TEMPLATE.format(
        answer=answer[1], check=ast.unparse(check), attempt=ast.unparse(check.args[1])
    )
    return nbformat.v4.new_code_cell(code, metadata={"answers": name})


@dataclass(frozen=True)
class ExecutedLesson:
    """The untouched lesson with its outputs, and the cells that tried its folded answers."""

    notebook: nbformat.NotebookNode
    answers: dict


@cache
def execute_lesson(path, real_snotel=False):
    notebook = read_notebook(path)
    cells = notebook.cells
    for name, index in reversed(find_tutor_calls(cells, "check").items()):
        cells.insert(index + 1, build_answer_cell(name, cells[index], cells[index + 1]))
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as working_directory:
        if real_snotel:
            shutil.copy(REAL_SNOTEL, Path(data, "snotel_s.csv"))
        # A student's kernel draws inline, whatever backend the other tests use.
        env = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
        client = NotebookClient(notebook, timeout=600, allow_errors=True)
        client.execute(
            cwd=working_directory, env=env | {"AICLAB_DATA": data, "AICLAB_OFFLINE": "1"}
        )
    notebook.cells = [cell for cell in cells if "answers" not in cell.metadata]
    return ExecutedLesson(
        notebook, {c.metadata.answers: c for c in cells if "answers" in c.metadata}
    )


def get_output_text(cell):
    """All the text that a cell's outputs show."""
    parts = []
    for output in cell.get("outputs", ()):
        data = output.get("data", {})
        if "text/html" in data:
            parts.append(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", data["text/html"]))
        elif "image/png" not in data:
            parts.append(output.get("text") or data.get("text/plain", ""))
    return "\n".join(parts)
