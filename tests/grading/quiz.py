"""A small private course in plain nbgrader style, and students' notebooks for it."""

import copy
import csv
import json

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from aiclab.cli import main
from aiclab.grading.sandbox import isolation
from tests.grading import harness

GOOD_REPORT = (
    "We ranked eight models by AIC. The best-supported model uses elevation, and it leads the "
    "mean-only model by ΔAIC = 39.6. The residual plots of both models show no pattern."
)
SECRETS = ["86421", "172842", "97531", "MARKER_ONLY", "model_solution", "HIDDEN TESTS"]


def make_graded_cell(
    source, name, points=None, *, is_solution=False, make_cell=new_code_cell, tags=()
):
    metadata = {"grade_id": name, "grade": points is not None, "solution": is_solution}
    metadata |= {"locked": not is_solution, "schema_version": 3, "task": False}
    metadata |= {} if points is None else {"points": points}
    return make_cell(source, metadata={"nbgrader": metadata, "tags": list(tags)})


def make_question_cells(name, body, visible, hidden, points):
    solution = f"    ### BEGIN SOLUTION\n    return {body}  # model_solution\n    ### END SOLUTION"
    test = f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
    return [
        new_markdown_cell(f"## Question {name}\n\nWrite the function {name}, for any number."),
        make_graded_cell(f"def {name}(x):\n{solution}", name, is_solution=True),
        make_graded_cell(test, f"{name}-test", points),
    ]


def make_source_cells():
    """Ten automatic marks: 2 + 3 + 3 for the functions and 2 for the rule. Four are written."""
    rubric = "=== BEGIN MARK SCHEME ===\nMARKER_ONLY\n=== END MARK SCHEME ==="
    return [
        new_markdown_cell("# Quiz\n\nNever write that Elevation is significant (p < 0.001)."),
        make_graded_cell('student_id = "model"', "student-id", is_solution=True),
        make_graded_cell(
            "import numpy as np\nfrom aiclab.course.homework import check_rule", "setup"
        ),
        *make_question_cells(
            "double", "2 * x", "assert double(1) == 2", "assert double(86421) == 172842", 2
        ),
        *make_question_cells(
            "square", "x * x", "assert square(2) == 4", "assert square(-97531) > 9e9", 3
        ),
        *make_question_cells(
            "halve", "x / 2", "assert halve(0) == 0", "np.float64(3 * (halve(7) == 3.5))", 3
        ),
        new_markdown_cell("## Report\n\nWrite up the choice of model in a few sentences."),
        make_graded_cell(
            f"{GOOD_REPORT}\n\n{rubric}",
            "report",
            4,
            is_solution=True,
            make_cell=new_markdown_cell,
            tags=["report"],
        ),
        make_graded_cell('check_rule("quiz")', "rule", 2),
    ]


def write_course(directory, source_cells=None, name="quiz"):
    path = directory / "solutions" / name / f"{name}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    nbformat.write(
        new_notebook(cells=source_cells or make_source_cells(), metadata={"kernelspec": kernel}),
        path,
    )
    return directory


def edit_source(course, old, new):
    path = course / "solutions/quiz/quiz.ipynb"
    assert old in (text := path.read_text(encoding="utf-8"))
    path.write_text(text.replace(old, new), encoding="utf-8")


class StudentNotebook:
    """A student's notebook, worth 7 of 10: `halve` passes its visible test but is wrong."""

    def __init__(self, course, student_id="s1", is_blank=False, **answers):
        if not is_blank:
            answers = {
                "double": "def double(x):\n    return x + x",
                "square": "def square(x):\n    return x**2",
                "halve": "def halve(x):\n    return x // 2",
                "report": GOOD_REPORT,
            } | answers
        self.json = harness.build_notebook(
            "quiz", answers, student_id=student_id, blank=True, course=course
        )
        self.cells = self.json["cells"]

    def find_index(self, name):
        return next(index for index, cell in enumerate(self.cells) if cell.get("id") == name)

    def add_cell(self, source, after="rule", make_cell=new_code_cell):
        self.cells.insert(self.find_index(after) + 1, make_cell(source))
        return self

    def move_cell(self, name, before):
        cell = self.cells.pop(self.find_index(name))
        self.cells.insert(self.find_index(before), cell)
        return self

    def delete_cell(self, name):
        del self.cells[self.find_index(name)]
        return self

    def update_cell(self, name, **fields):
        self.cells[self.find_index(name)].update(fields)
        return self

    def tag_cell(self, name, tag):
        self.cells[self.find_index(name)]["metadata"]["tags"] = [tag]
        return self

    def duplicate_cell(self, name, **fields):
        duplicate = copy.deepcopy(self.cells[self.find_index(name)]) | {"id": "twin"} | fields
        self.cells.insert(self.find_index(name) + 1, duplicate)
        return self

    def strip_metadata(self):
        self.json["metadata"] = {}
        for cell in self.cells:
            cell["metadata"] = {}
            cell.pop("id", None)
        return self

    def to_json(self):
        return json.dumps(self.json, indent=1, ensure_ascii=False)

    def save(self, path, encoding="utf-8"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.to_json(), encoding=encoding)
        return path


def read_csv_rows(output_directory, name="quiz"):
    with (output_directory / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def build_grade_arguments(course, submissions, output_directory, *options):
    unconfined = ["--unconfined"] if isolation.get_unavailable_reason() else []
    paths = [str(submissions), "--out", str(output_directory), "--course", str(course)]
    # No test may depend on the machine's speed. A later --timeout overrides this one.
    return ["grade", "quiz", *paths, "--timeout", "300", *options, *unconfined]


def grade_class(course, submissions, output_directory, *options):
    with harness.share_fork_server():
        assert main(build_grade_arguments(course, submissions, output_directory, *options)) == 0
    return read_csv_rows(output_directory)


def read_feedback(output_directory, key):
    return (output_directory / "feedback" / key / "quiz" / "quiz.html").read_text(encoding="utf-8")
