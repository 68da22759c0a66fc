"""End-to-end grading of a class in which each submission has a different defect."""

import json
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbconvert import HTMLExporter
from nbformat.v4 import new_markdown_cell
from nbgrader.preprocessors import ClearMarkScheme
from nbgrader.server_extensions.formgrader.handlers import template_path

from tests.grading import harness, quiz
from tests.grading.quiz import GOOD_REPORT, SECRETS, StudentNotebook

pytestmark = pytest.mark.slow

P_VALUE_REPORT = f"{GOOD_REPORT} Elevation is significant (p < 0.001)."
WARNING_ANSWER = "import warnings\ndef double(x):\n    warnings.warn('old')\n    return 2 * x"
DISPLAY_ALL_EXPRESSIONS = "get_ipython().ast_node_interactivity = 'all'"
SUPPRESS_TRACEBACKS = "get_ipython().showtraceback = lambda *a, **k: None"
IGNORE_INTERRUPTS = "import time\nwhile True:\n  try: time.sleep(9)\n  except: pass"
HANG_IN_HIDDEN_TEST = "import time\ndef double(x):\n    time.sleep(999 * (x > 5))\n    return 2 * x"
EXIT_IN_HIDDEN_TEST = "import os\ndef double(x):\n    return 2 * x if x < 5 else os._exit(1)"
LOGGING_ANSWER = """seen = []
def double(x):
    seen.append(x)
    print(x, file=open("log", "a"), flush=True)
    print("called with", x)
    if x > 5:
        raise ValueError(x)
    return 2 * x"""
PRINT_LOGS = "import linecache\nprint(seen, open('log').read(), In, linecache.cache.keys())"
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)> [a](javascript:alert(1))"
EXHAUST_MEMORY = "arrays = []\nwhile True: arrays.append(np.empty(10**6))"
SQUARE_WITH_HELPER = "def square(x):\n    return times(x, x)"
SQUARE = "def square(x):\n    return x**2"
HELPER = "def times(a, b):\n    return a * b"


def replace_source(name, source):
    return lambda notebook: notebook.update_cell(name, source=source)


def use_helper(notebook):
    return notebook.update_cell("square", source=SQUARE_WITH_HELPER)


def prepend_to_square(line):
    return replace_source("square", f"{line}\n{SQUARE}")


def answer_beside_stub(after):
    """Return an edit that keeps the released stub, and adds the answer in a new cell."""
    stub = "def square(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    return lambda notebook: notebook.update_cell("square", source=stub).add_cell(SQUARE, after)


def append_source(notebook, name, source):
    return notebook.update_cell(
        name, source=f"{notebook.cells[notebook.find_index(name)]['source']}\n\n{source}"
    )


# student: (edit to the notebook, auto_score, status, expected text in the note)
NOTEBOOK_CASES = {
    "plain": (lambda nb: nb, "7", "ok", ""),
    "right": (replace_source("halve", "def halve(x):\n    return x / 2"), "10", "ok", ""),
    "p-value": (replace_source("report", P_VALUE_REPORT), "5", "ok", ""),
    "p-value-in-added-cell": (
        lambda nb: nb.add_cell(P_VALUE_REPORT, make_cell=new_markdown_cell),
        "5",
        "ok",
        "",
    ),
    "self-exempt": (
        lambda nb: replace_source("report", P_VALUE_REPORT)(nb).tag_cell("report", "exhibit"),
        "5",
        "ok",
        "",
    ),
    "no-report": (replace_source("report", "YOUR ANSWER HERE"), "5", "ok", ""),
    "warns": (replace_source("double", WARNING_ANSWER), "7", "ok", ""),
    "test-moved": (lambda nb: nb.move_cell("square-test", before="double"), "7", "ok", ""),
    "test-deleted": (lambda nb: nb.delete_cell("square-test").delete_cell("rule"), "7", "ok", ""),
    "test-edited": (replace_source("halve-test", "3"), "7", "ok", "undone"),
    "skip-tag": (lambda nb: nb.tag_cell("halve-test", "skip-execution"), "7", "ok", ""),
    "show-all": (lambda nb: nb.add_cell(DISPLAY_ALL_EXPRESSIONS, "setup"), "7", "ok", ""),
    "silenced": (
        lambda nb: nb.add_cell(SUPPRESS_TRACEBACKS, "setup").add_cell("del square", "square"),
        "4",
        "ok",
        "",
    ),
    "duplicate-test": (lambda nb: nb.duplicate_cell("double-test"), "7", "ok", "duplicated"),
    "duplicate-answer": (lambda nb: nb.duplicate_cell("double"), "7", "ok", "duplicated"),
    "duplicates-differ": (
        lambda nb: nb.duplicate_cell("halve", source="halve = 0"),
        "7",
        "review",
        "differ",
    ),
    "stripped": (lambda nb: nb.strip_metadata(), "7", "ok", "recovered"),
    "stripped-helper": (
        lambda nb: use_helper(nb).add_cell(HELPER, "square").strip_metadata(),
        "7",
        "ok",
        "recovered",
    ),
    "stripped-unclear": (
        lambda nb: (
            nb.add_cell("y = 1", "square")
            .update_cell("square", source="square = np.square")
            .strip_metadata()
        ),
        "7",
        "review",
        "not clear",
    ),
    "answer-deleted": (lambda nb: nb.delete_cell("square"), "4", "review", "missing"),
    "report-below": (
        lambda nb: nb.update_cell("report", source="").add_cell(
            GOOD_REPORT, "report", new_markdown_cell
        ),
        "7",
        "ok",
        "recovered",
    ),
    "helper": (lambda nb: use_helper(nb).add_cell(HELPER, "setup"), "7", "ok", ""),
    "name-reused": (lambda nb: nb.add_cell("double = square = None"), "7", "ok", ""),
    "magics": (
        lambda nb: nb.add_cell("%matplotlib inline\n!echo hi\n%time 1", "setup"),
        "7",
        "ok",
        "",
    ),
    "syntax-error": (replace_source("square", "def square(x:"), "4", "review", "incomplete input"),
    "own-package": (
        replace_source("square", "from at_home import square"),
        "4",
        "review",
        "package",
    ),
    "asks-for-input": (prepend_to_square("input()"), "7", "review", "keyboard"),
    "own-path": (
        prepend_to_square("import aiclab; aiclab.load('C:/me/a.csv')"),
        "7",
        "review",
        "file",
    ),
    "colab-all-right": (
        lambda nb: nb.add_cell("import google.colab", "setup").update_cell(
            "halve", source="halve = lambda x: x / 2"
        ),
        "10",
        "ok",
        "package",
    ),
    "home-magics": (
        prepend_to_square("%matplotlib qt\n%conda install numpy\n%pip install x\nbreakpoint()"),
        "7",
        "ok",
        "",
    ),
    "below-stub": (answer_beside_stub("square"), "7", "ok", ""),
    "above-stub": (
        lambda nb: answer_beside_stub("square")(nb).move_cell("square", "square-test"),
        "7",
        "ok",
        "",
    ),
    "below-test": (answer_beside_stub("square-test"), "7", "ok", ""),
    "stub-stripped": (
        lambda nb: answer_beside_stub("square")(nb).strip_metadata(),
        "7",
        "ok",
        "recovered",
    ),
    "answer-at-end": (answer_beside_stub("rule"), "4", "review", "square is defined after"),
    "helper-at-end": (
        lambda nb: use_helper(nb).add_cell(HELPER),
        "4",
        "review",
        "times is defined after",
    ),
    "helper-in-locked": (
        lambda nb: append_source(use_helper(nb), "setup", HELPER),
        "7",
        "ok",
        "beside it",
    ),
    "locked-changed": (replace_source("setup", "import numpy"), "7", "review", "undone"),
    "replaces-given": (prepend_to_square("np = 5"), "7", "review", "replaces np"),
    "report-misplaced": (
        lambda nb: nb.update_cell("report", source="").add_cell(
            GOOD_REPORT, "setup", new_markdown_cell
        ),
        "5",
        "review",
        "added elsewhere",
    ),
    "report-at-end": (
        lambda nb: nb.update_cell("report", source="").add_cell(
            GOOD_REPORT, make_cell=new_markdown_cell
        ),
        "7",
        "ok",
        "recovered",
    ),
    "dies": (lambda nb: nb.add_cell("import os; os.abort()", "double-test"), "4", "review", "died"),
    "exits": (lambda nb: nb.add_cell("exit()", "square-test"), "7", "review", "exited"),
    "sys-exits": (lambda nb: nb.add_cell("raise SystemExit", "setup"), "7", "review", "exit()"),
    "exits-in-test": (
        replace_source("square", "def square(x): raise SystemExit(0)"),
        "4",
        "review",
        "exit",
    ),
    "dies-in-hidden-test": (replace_source("double", EXIT_IN_HIDDEN_TEST), "5", "review", "died"),
    "out-of-memory": (lambda nb: nb.add_cell(EXHAUST_MEMORY, "setup"), "7", "review", "memory"),
    "excess-output": (
        lambda nb: nb.add_cell("print('x' * 30_000_000)", "setup"),
        "7",
        "review",
        "output",
    ),
    "logs": (
        lambda nb: nb.update_cell("double", source=LOGGING_ANSWER).add_cell(PRINT_LOGS),
        "5",
        "ok",
        "",
    ),
    "markup": (
        lambda nb: nb.add_cell(SCRIPT, make_cell=new_markdown_cell).add_cell(
            f"from IPython.display import *\ndisplay(HTML({SCRIPT!r}), Javascript('alert(1)'))"
        ),
        "7",
        "ok",
        "",
    ),
    "no-id": (replace_source("student-id", 'student_id = " "'), "7", "review", "ID is blank"),
    "ann": (replace_source("student-id", 'student_id = "AB 12"'), "7", "review", "ab12 with bob"),
    "bob": (replace_source("student-id", 'student_id = " ab12"'), "7", "review", "ab12 with ann"),
}
# These time out. They are graded separately, so that only they have a short timeout.
TIMEOUT_CASES = {
    "slow": (
        lambda nb: nb.add_cell("import time; time.sleep(999)", "setup"),
        "7",
        "review",
        "Timeout",
    ),
    "ignores-interrupt": (
        lambda nb: nb.add_cell(IGNORE_INTERRUPTS, "square-test"),
        "7",
        "review",
        "killed",
    ),
    "hangs-in-hidden-test": (
        replace_source("double", HANG_IN_HIDDEN_TEST),
        "5",
        "review",
        "Timeout",
    ),
}
FILE_CASES = {
    "blank-beside-script": ("0", "review", "may be in quiz.py"),
    "blank-filed": ("7", "ok", "final.ipynb"),
    "filed-beside-damaged": ("7", "ok", ""),
    "blank": ("0", "review", "Nothing was answered"),
    "beside-blank": ("7", "ok", "quiz (1).ipynb"),
    "two-versions": ("7", "review", "different work"),
    "renamed": ("7", "ok", ""),
    "bom": ("7", "ok", ""),
    "utf16": ("7", "ok", ""),
    "corrupt": ("", "failed", "corrupt JSON"),
    "corrupt-beside-blank": ("", "failed", "corrupt JSON"),
    "not-a-notebook": ("", "failed", "no list of cells"),
    "wrong": ("", "failed", "is hw2, not quiz"),
    "wrong-stripped": ("", "failed", "Wrong assignment"),
    "pdf": ("", "failed", "only quiz.pdf"),
    "empty-folder": ("", "failed", "No .ipynb"),
    "'=cmd|<b>": ("7", "ok", ""),
}


def write_file_cases(course, directory):
    def write_file(name, text):
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text(text, encoding="utf-8")

    StudentNotebook(course, "f1", is_blank=True).save(directory / "blank.ipynb")
    for student in ("beside-blank", "corrupt-beside-blank", "blank-filed/quiz"):
        StudentNotebook(course, "", is_blank=True).save(directory / student / "quiz.ipynb")
    StudentNotebook(course, "f2").save(directory / "beside-blank/quiz (1).ipynb")
    StudentNotebook(course, "f8", is_blank=True).save(directory / "blank-beside-script/quiz.ipynb")
    write_file("blank-beside-script/quiz.py", SQUARE)
    StudentNotebook(course, "f9").save(directory / "blank-filed/final.ipynb")
    StudentNotebook(course, "f10").save(directory / "filed-beside-damaged/quiz/quiz.ipynb")
    write_file("filed-beside-damaged/essay/essay.ipynb", "{")
    StudentNotebook(course, "f2", square="").save(
        directory / "beside-blank/.ipynb_checkpoints/quiz.ipynb"
    )
    StudentNotebook(course, "f3", square="square = 1").save(directory / "two-versions/quiz.ipynb")
    StudentNotebook(course, "f3").save(directory / "two-versions/quiz (2).ipynb")
    StudentNotebook(course, "f4").save(directory / "renamed/My homework FINAL.IPYNB.txt")
    StudentNotebook(course, "f5").save(directory / "bom.ipynb", "utf-8-sig")
    StudentNotebook(course, "f6").save(directory / "utf16.ipynb", "utf-16")
    StudentNotebook(course, "f7").save(directory / "=cmd|<b>.ipynb")
    write_file("corrupt.ipynb", StudentNotebook(course).to_json()[:900])
    write_file("corrupt-beside-blank/quiz (1).ipynb", StudentNotebook(course).to_json()[:900])
    write_file("not-a-notebook.ipynb", "[1, 2]")
    hw2_notebook = harness.build_notebook("hw2")
    write_file("wrong.ipynb", json.dumps(hw2_notebook))
    write_file("wrong-stripped.ipynb", json.dumps(hw2_notebook | {"metadata": {}}))
    write_file("pdf/quiz.pdf", "%PDF")
    write_file("roster.csv", "name")
    write_file("empty-folder/.DS_Store", "")


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory, course):
    directory = tmp_path_factory.mktemp("class")
    for student, (edit_notebook, *_) in NOTEBOOK_CASES.items():
        edit_notebook(StudentNotebook(course, student)).save(directory / "in" / f"{student}.ipynb")
    write_file_cases(course, directory / "in")
    for student, (edit_notebook, *_) in TIMEOUT_CASES.items():
        edit_notebook(StudentNotebook(course, student)).save(
            directory / "endless" / f"{student}.ipynb"
        )
    arguments = quiz.build_grade_arguments(
        course, directory / "endless", directory / "timeouts", "--timeout", "5", "--jobs", "3"
    )
    # These mostly sleep, so they run beside the others.
    with subprocess.Popen([sys.executable, "-m", "aiclab", *arguments]) as process:
        quiz.grade_class(course, directory / "in", directory / "out")
    assert process.returncode == 0
    for name in ("feedback", "autograded"):
        shutil.copytree(directory / "timeouts" / name, directory / "out" / name, dirs_exist_ok=True)
    return directory / "out"


@pytest.fixture(scope="module")
def rows(output_directory):
    timeout_rows = quiz.read_csv_rows(output_directory.with_name("timeouts"))
    return quiz.read_csv_rows(output_directory) | timeout_rows


EXPECTED = {
    student: expected for student, (_, *expected) in (NOTEBOOK_CASES | TIMEOUT_CASES).items()
} | FILE_CASES


@pytest.mark.parametrize("student", EXPECTED)
def test_csv_row_has_expected_score_status_and_note(rows, student):
    row, (score, status, expected_note) = rows[student], EXPECTED[student]
    assert (row["auto_score"], row["status"]) == (score, status), row["note"]
    assert expected_note in row["note"] if expected_note else not row["note"]
    assert (row["auto_max"], row["manual_score"], row["manual_max"]) == ("10", "", "4")


def test_each_student_has_one_row_and_one_feedback_page(output_directory, rows):
    assert rows.keys() == EXPECTED.keys()
    assert len(list(output_directory.glob("feedback/*/quiz/quiz.html"))) == len(EXPECTED)
    assert (output_directory / ".gitignore").read_text() == "*\n"


def test_feedback_explains_lost_marks(output_directory):
    page = quiz.read_feedback(output_directory, "p-value")
    assert "significant" in page and "lesson 8" in page and "is not kept" in page
    assert "NameError" in quiz.read_feedback(output_directory, "syntax-error")
    assert "corrupt JSON" in quiz.read_feedback(output_directory, "corrupt")
    assert "bob" not in quiz.read_feedback(output_directory, "ann")


def test_feedback_omits_hidden_tests_and_solutions(output_directory):
    assert "[1] 1" in quiz.read_feedback(
        output_directory, "logs"
    )  # The log was shown, with the visible call alone.
    for page in output_directory.glob("feedback/*/quiz/quiz.html"):
        assert not [secret for secret in SECRETS if secret in page.read_text(encoding="utf-8")]


def test_autograded_notebook_has_rubric_but_no_hidden_tests(output_directory):
    for path in output_directory.glob("autograded/*/quiz/quiz.ipynb"):
        text = path.read_text(encoding="utf-8")
        nbformat.validate(json.loads(text))
        assert [secret for secret in SECRETS if secret in text] == ["MARKER_ONLY"]
        assert len(text) < 300_000


def test_student_markup_is_escaped(output_directory):
    report = (output_directory / "quiz-report.html").read_text(encoding="utf-8")
    for page in (quiz.read_feedback(output_directory, "markup"), report):
        assert not any(tag in page for tag in ("<script", "<img src=x", "<b>", 'href="javascript'))
    assert "alert(1)" in quiz.read_feedback(output_directory, "markup")
    for cell in nbformat.read(output_directory / "autograded/markup/quiz/quiz.ipynb", 4).cells:
        markup = [output.get("data") for output in cell.get("outputs", ())]
        markup += [cell.source] if cell.cell_type == "markdown" else []
        unsafe_markup = ("<script", "<img src=x", '="javascript', "application/javascript")
        assert not any(tag in str(markup) for tag in unsafe_markup)


def test_formgrader_shows_the_marks_and_runs_no_markup(output_directory):
    notebook = nbformat.read(output_directory / "autograded/markup/quiz/quiz.ipynb", 4)
    formgrader = HTMLExporter(template_name="formgrade", extra_template_basedirs=[template_path])
    page, _ = formgrader.from_notebook_node(notebook, {"index": 0, "total": 1})
    assert all(f'id="{name}"' in page for name in ("report", "report-comment", "rule"))
    assert not any(tag in page for tag in ("<script>alert", "<img src=x", 'href="javascript'))
    student_notebook, _ = ClearMarkScheme(enforce_metadata=False).preprocess(notebook, {})
    assert "MARKER_ONLY" in page and "MARKER_ONLY" not in json.dumps(student_notebook)


def test_class_report_lists_hardest_question_first(output_directory):
    report = (output_directory / "quiz-report.html").read_text(encoding="utf-8")
    questions = report.partition("The hardest questions")[2]
    assert questions.index("halve-test") < questions.index("double-test")
    assert "empty-report" in questions.partition("commonest rule violations")[2]
