"""Neither the grader's environment nor a fault of its machine costs marks silently."""

import copy
import errno
import os
import tempfile
from contextlib import closing
from dataclasses import replace

import pytest

from aiclab.cli import main
from aiclab.data import snotel
from aiclab.errors import AiclabWarning
from aiclab.grading.assignments.schema import CellRole, CellSpec
from aiclab.grading.error_kinds import CellError, ErrorKind
from aiclab.grading.limits import Limits
from aiclab.grading.notes import NoteKind
from aiclab.grading.sandbox.client import KernelManager, MachineFaultError
from aiclab.grading.scoring.autograder import Autograder
from aiclab.grading.scoring.error_notes import ErrorEvent
from aiclab.grading.scoring.execution import score_submission
from aiclab.grading.submissions.alignment import AlignedCell
from tests.grading import harness, quiz

pytestmark = pytest.mark.slow

SQUARE = "def square(x):\n    return x**2"
POOL = "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\n"
POOLED_SQUARE = "def square(x):\n    return pool.submit(pow, x, 2).result()"
COLAB = "from google.colab import drive\ndrive.mount('/content/drive')"
ZERO_DIVISION = {"output_type": "error", "ename": "ZeroDivisionError", "evalue": "division by zero"}


def make_notebook(course, square):
    """A notebook that is correct, apart from its answer to `square`."""
    return quiz.StudentNotebook(course, square=square, halve="def halve(x):\n    return x / 2")


def grade_quiz(course, notebook, autograder=None):
    return harness.grade_notebook(
        autograder or harness.get_autograder("quiz", course), notebook.json
    )


def get_review_texts(result):
    return [note.text for note in result.notes if note.needs_review]


@pytest.mark.parametrize(
    ("statement", "expected_quote"),
    [
        ("import not_installed", "No module named 'not_installed'"),
        (COLAB, "No module named 'google"),
        ("import os; key = os.environ['API_KEY']\nprint(key)", "KeyError: 'API_KEY'"),
        ("import locale; locale.setlocale(locale.LC_ALL, 'xx_YY')", "unsupported locale"),
        ("%not_a_magic", "UsageError"),
        ("import pandas; pandas.Series([1]).to_clipboard()", "PyperclipException"),
        ("from tqdm import tqdm\nfor i in tqdm(range(3)): pass", ""),
        (
            "import aiclab.progress as p; p.DISPLAY_DELAY_SECONDS = -1\n"
            "list(p.track_progress(range(3), 'Fit'))",
            "",
        ),
        ("import sys; sys.stdout.reconfigure(encoding='utf-8')", ""),
        ("import os; os.environ['USER']; get_ipython().kernel", ""),
        ("import asyncio; asyncio.create_task(asyncio.sleep(0))", ""),
        ("import warnings; warnings.simplefilter('error')", ""),
        ("import os; os.close(os.open('locked', os.O_CREAT, 0))", ""),
    ],
)
def test_statement_above_an_answer_costs_no_marks(course, statement, expected_quote):
    result = grade_quiz(course, make_notebook(course, f"{statement}\n{SQUARE}"))
    assert not harness.get_lost_marks(result) and not get_review_texts(result)
    assert [expected_quote in note.text for note in result.notes] == (
        [True] if expected_quote else []
    )


def test_thread_pool_kept_between_cells_costs_no_marks(course):
    notebook = make_notebook(course, POOLED_SQUARE).add_cell(
        f"{POOL}pool.submit(abs, 1).result()", "setup"
    )
    result = grade_quiz(course, notebook)
    assert not harness.get_lost_marks(result) and not result.notes


def test_hidden_test_runs_in_the_students_working_directory(course):
    source = """import os, pathlib
os.mkdir("work"); os.chdir("work"); pathlib.Path("power").write_text("2")
def square(x): return x ** int(pathlib.Path("power").read_text())"""
    assert not harness.get_lost_marks(grade_quiz(course, make_notebook(course, source)))


@harness.requires_isolation
@pytest.mark.parametrize("pool", ["multiprocessing.Pool", "futures.ProcessPoolExecutor"])
def test_process_pool_gives_review_naming_the_limit(course, pool):
    source = f"""import multiprocessing
from concurrent import futures
def square(x):
    with {pool}(1) as pool: return abs(x) * max(pool.map(abs, [x]))"""
    (text,) = get_review_texts(grade_quiz(course, make_notebook(course, source)))
    assert "no multiprocessing" in text


@pytest.mark.parametrize("source", [f"1 / 0\n{SQUARE}", "def square(x): return 1 / 0"])
def test_lost_marks_need_review_only_if_the_saved_output_lacks_the_error(course, source):
    notebook = make_notebook(course, source)
    (text,) = get_review_texts(result := grade_quiz(course, notebook))
    assert (
        harness.get_lost_marks(result) == {"square-test": 3}
        and "ZeroDivisionError: division by zero" in text
    )
    notebook.update_cell("square", outputs=[ZERO_DIVISION]).update_cell(
        "square-test", outputs=[ZERO_DIVISION]
    )
    if source.startswith("1 / 0"):
        name_error = {"ename": "NameError", "evalue": "name 'square' is not defined"}
        notebook.update_cell("square-test", outputs=[ZERO_DIVISION | name_error])
    assert not grade_quiz(course, notebook).notes


def test_visible_test_that_passed_for_the_student_needs_review_if_it_fails(course):
    notebook = make_notebook(course, "def square(x): return 5")
    assert not grade_quiz(course, notebook).notes
    (text,) = get_review_texts(
        grade_quiz(course, notebook.update_cell("square-test", execution_count=7))
    )
    assert "AssertionError" in text


@pytest.mark.parametrize("quote", ["&#x27;", "&#39;"])
def test_hint_in_the_saved_output_matches_in_any_html_escaping(quote):
    spec = CellSpec("test", "code", CellRole.TEST, "", points=1)
    cell = AlignedCell("code", "", spec, saved_html=f"<div>KeyError: {quote}N{quote}</div>")
    for message, expected in (("'N'", True), ("'AR'", False)):
        event = ErrorEvent(CellError(ErrorKind.OTHER, "KeyError", message), cell, 0, False)
        assert event.is_in_saved_output is expected


def test_not_implemented_error_needs_review_only_from_a_library(course):
    assert not grade_quiz(course, make_notebook(course, "raise NotImplementedError()")).notes
    notebook = make_notebook(
        course, f"import asyncio; asyncio.AbstractEventLoop().time()\n{SQUARE}"
    )
    (text,) = get_review_texts(grade_quiz(course, notebook))
    assert "NotImplementedError" in text


def test_syntax_error_in_the_saved_output_needs_no_review(course):
    saved_error = {"ename": "SyntaxError", "evalue": "invalid syntax (2718281828.py, line 1)"}
    notebook = make_notebook(course, "square = = 2").update_cell(
        "square", outputs=[ZERO_DIVISION | saved_error]
    )
    assert not grade_quiz(course, notebook).notes


def test_error_after_the_last_lost_mark_needs_no_review(course):
    result = grade_quiz(course, make_notebook(course, "square = abs").add_cell("1 / 0", "halve"))
    assert harness.get_lost_marks(result) == {"square-test": 3} and not result.notes


def test_error_in_a_hidden_test_is_not_quoted(course):
    source = "def square(x):\n    return x**2 if x > 0 else open(str(x))"
    (text,) = get_review_texts(grade_quiz(course, make_notebook(course, source)))
    assert "hidden test" in text and "97531" not in text


def test_note_names_a_convergence_warning_even_if_it_is_filtered(course):
    source = """import warnings, aiclab, statsmodels.formula.api as smf
warnings.filterwarnings("ignore")
smf.negativebinomial("N ~ AR", aiclab.load("paramo")).fit(maxiter=1)
square = abs"""
    (text,) = get_review_texts(grade_quiz(course, make_notebook(course, source)))
    assert "ConvergenceWarning" in text and "cell square" in text


def test_check_prints_the_cause_before_its_symptoms(course, tmp_path, capsys):
    notebook = make_notebook(course, "from not_installed import power\nsquare = power(2)")
    path = notebook.add_cell("print(square)", "square").save(tmp_path / "quiz.ipynb")
    assert main(["check", str(path), "--timeout", "300"]) == 1
    heading, _, first_line, *other_lines = capsys.readouterr().out.splitlines()
    assert str(path.resolve()) in heading and "No module named 'not_installed'" in first_line
    assert "error in a cell that you added" not in other_lines


def test_failed_copy_for_a_hidden_test_costs_no_marks(course):
    source = f"""import errno, pathlib, shutil
pathlib.Path("power").write_text("2")
def fail_copy(*paths, **options): raise OSError(errno.ENOSPC, "No space left on device")
shutil.copyfile = fail_copy
{SQUARE[:-1]} int(pathlib.Path("power").read_text())"""
    result = grade_quiz(course, make_notebook(course, source))
    assert result.fork_declined and not harness.get_lost_marks(result)


def test_full_disk_stores_no_mark(course, tmp_path, monkeypatch, capsys):
    def fail_to_create(**options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    quiz.StudentNotebook(course).save(tmp_path / "in/ann.ipynb")
    with monkeypatch.context() as patch, harness.share_fork_server():
        patch.setattr(tempfile, "TemporaryFile", fail_to_create)
        assert main(quiz.build_grade_arguments(course, tmp_path / "in", tmp_path / "out")) == 2
    assert "No space left" in capsys.readouterr().err
    assert quiz.grade_class(course, tmp_path / "in", tmp_path / "out")["ann"]["auto_score"] == "7"
    assert "1 to grade" in capsys.readouterr().out


def inject_stalls(monkeypatch, count):
    """Make the next `count` executions time out in the `square` cell, without using the CPU."""
    stalls = iter(range(count))

    def score_with_stall(submission, *arguments):
        if next(stalls, None) is not None:
            stall = "import signal; signal.raise_signal(signal.SIGALRM)\n"
            cells = [
                replace(cell, source=stall + cell.source)
                if cell.spec and cell.spec.name == "square"
                else cell
                for cell in submission.cells
            ]
            submission = replace(submission, cells=cells)
        return score_submission(submission, *arguments)

    monkeypatch.setattr("aiclab.grading.scoring.autograder.score_submission", score_with_stall)


def test_stall_in_the_solution_is_retried_and_never_stored(course, monkeypatch):
    inject_stalls(monkeypatch, 1)
    autograder = Autograder(harness.get_source("quiz", course), harness.get_kernel_manager())
    assert autograder.isolated and not autograder.failing_solution_tests
    inject_stalls(monkeypatch, 100)
    with pytest.raises(MachineFaultError, match="--timeout"):
        Autograder(harness.get_source("quiz", course), harness.get_kernel_manager())


def test_stall_in_a_submission_is_retried(course, monkeypatch):
    autograder = harness.get_autograder("quiz", course)
    inject_stalls(monkeypatch, 1)
    result = grade_quiz(course, make_notebook(course, SQUARE), autograder)
    assert not harness.get_lost_marks(result) and not result.notes
    inject_stalls(monkeypatch, 2)
    result = grade_quiz(course, make_notebook(course, SQUARE), autograder)
    assert [note.kind for note in result.notes] == [NoteKind.TIMEOUT, NoteKind.MACHINE_FAULT]


def test_repeated_stall_is_cleared_by_the_same_command(course, tmp_path, monkeypatch):
    make_notebook(course, SQUARE).save(tmp_path / "in/ann.ipynb")
    autograder = harness.get_autograder("quiz", course)
    monkeypatch.setattr("aiclab.grading.commands.grade.Autograder", lambda *_: autograder)
    inject_stalls(monkeypatch, 2)
    for expected in (("7", "review"), ("10", "ok")):
        row = quiz.grade_class(course, tmp_path / "in", tmp_path / "out")["ann"]
        assert (row["auto_score"], row["status"]) == expected


@harness.requires_isolation
def test_instructors_cache_directory_does_not_affect_marks(course, tmp_path, monkeypatch):
    (cache_path := tmp_path / "cache/aiclab/snotel_s.csv").parent.mkdir(parents=True)
    cache_path.write_text("ID,Station\n")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    notebook = make_notebook(
        course, f"import aiclab\nassert len(aiclab.load('snotel')) == 25\n{SQUARE}"
    )
    autograder = copy.copy(harness.get_autograder("quiz", course))
    with closing(
        KernelManager(tmp_path, Limits(timeout_seconds=300), confined=True)
    ) as autograder.kernel_manager:
        result = grade_quiz(course, notebook, autograder)
    assert not harness.get_lost_marks(result) and not result.notes


def test_unreadable_snotel_cache_gives_the_synthetic_data(tmp_path, monkeypatch):
    def deny_read(path):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)

    (tmp_path / "snotel_s.csv").write_text("ID,Station\n")
    monkeypatch.setenv("AICLAB_DATA", str(tmp_path))
    monkeypatch.setattr(snotel.pooch, "file_hash", deny_read)
    with pytest.warns(AiclabWarning, match="unreadable"):
        assert snotel.load_published_data() is None
