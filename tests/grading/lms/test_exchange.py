"""The commands of docs/jupyterhub.md, run as it is written."""

import io
import multiprocessing
import os
import re
import shlex
import shutil
import sysconfig

import pytest
from nbgrader.apps import NbGraderApp

from aiclab.cli import main
from aiclab.grading.lms.entries import Entry
from aiclab.grading.lms.exchange import write_feedback_files
from tests.grading import harness, quiz

GUIDE = (
    (harness.ROOT / "docs/jupyterhub.md")
    .read_text(encoding="utf-8")
    .partition("## An assignment")[2]
)


def run_command(program, arguments):
    """Run aiclab in this process, and nbgrader, whose applications are singletons, in a fork."""
    if program == "aiclab":
        with harness.share_fork_server():
            return main(arguments)
    context = multiprocessing.get_context("fork")
    process = context.Process(target=NbGraderApp.launch_instance, args=[arguments])
    process.start()
    process.join()
    return process.exitcode


@pytest.mark.slow
@harness.requires_isolation
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_documented_exchange_workflow_returns_feedback(tmp_path, monkeypatch):
    course, home = quiz.write_course(tmp_path / "course"), tmp_path / "student"
    for directory in (home, tmp_path / "exchange", tmp_path / "config"):
        directory.mkdir()
    (course / "notebooks").mkdir()
    shutil.copy(harness.ROOT / "notebooks/00_start.ipynb", course / "notebooks")
    steps = re.findall(r"(?s)```\w*\n(.*?)```", GUIDE.replace("/srv/aiclab", str(tmp_path)))
    config = (harness.ROOT / "hub/nbgrader_config.py").read_text()
    config = config.replace("/srv/aiclab", str(tmp_path))
    (tmp_path / "config/nbgrader_config.py").write_text(config)
    environment = {
        "HOME": str(home),
        "JUPYTER_CONFIG_DIR": str(tmp_path / "config"),
        "PATH": f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ['PATH']}",
        "JUPYTER_DATA_DIR": str(tmp_path / "data"),
    }
    harness.get_kernel_manager()  # It must inherit the real HOME, which has the font cache.
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    executed = []
    for step in steps:
        role_comment, *lines = step.replace("hw2", "quiz").replace(" ~ ", " . ").splitlines()
        directory = home if "student" in role_comment else course
        for program, *arguments in (shlex.split(line, comments=True) for line in lines):
            if program == "cd":
                directory /= arguments[0]
                continue
            if arguments[0] == "submit":
                (home / "exercises/quiz/quiz.ipynb").unlink()
                quiz.StudentNotebook(course).save(home / "exercises/quiz/quiz-Copy1.ipynb")
            if arguments[0] == "grade":  # This student submitted only an earlier assignment.
                (earlier := course / "submitted/absent/hw1").mkdir(parents=True, exist_ok=True)
                (earlier / "timestamp.txt").write_text("2027-01-02 12:00:00.000000 UTC")
                (earlier / "submission_secret.txt").write_text("0123abcd")
            monkeypatch.chdir(directory)
            assert run_command(program, arguments) == 0, arguments
            executed.append(arguments[0])
    assert {"release_assignment", "fetch_assignment", "submit", "collect", "grade"} <= set(executed)
    rows = quiz.read_csv_rows(course / "marks")
    assert rows.pop("absent")["status"] == "failed"
    [row] = rows.values()
    assert (row["auto_score"], row["status"]) == ("7", "ok")
    [page] = home.glob("exercises/quiz/feedback/*/quiz-Copy1.html")
    assert "7 of 10" in page.read_text(encoding="utf-8")
    assert (home / "exercises/quiz/record.json").exists()


def test_feedback_copies_follow_the_page_and_the_latest_submission(tmp_path):
    (page := tmp_path / "hw2/hw2.html").parent.mkdir()

    def write_feedback(text, *names):
        page.write_text(text)
        entries = [Entry(("ann", "hw2", name), lambda: io.BytesIO(b"secret")) for name in names]
        write_feedback_files(page, entries)
        return {path.stem: path.read_text() for path in page.parent.glob("*.html")}

    assert write_feedback("1", "a.ipynb", "submission_secret.txt") == {"hw2": "1", "a": "1"}
    assert write_feedback("2", "b.v2.ipynb") == {"hw2": "2", "b.v2": "2"}
    assert write_feedback("3") == {"hw2": "3", "b.v2": "3"}
    assert (page.parent / "submission_secret.txt").read_text() == "secret"
