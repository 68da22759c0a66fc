"""The isolation of student code. The tests create every file and server that they use."""

import copy
import signal
import socket
import subprocess
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest
lazy from py_landlock import Landlock

from aiclab.cli import main
from aiclab.errors import AiclabError
from aiclab.grading.commands.grade import require_isolation
from aiclab.grading.limits import Limits
from aiclab.grading.sandbox import isolation
from aiclab.grading.sandbox.client import KernelManager
from aiclab.grading.sandbox.session import set_timeout
from tests.grading import harness, quiz

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=[True, False], ids=["forked", "fresh"])
def kernel(request, tmp_path_factory):
    scratch_directory = tmp_path_factory.mktemp("scratch_directory")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_TOKEN", "made-up-secret")
        with (
            closing(
                KernelManager(
                    scratch_directory,
                    Limits(timeout_seconds=300),
                    confined=True,
                    use_fork=request.param,
                )
            ) as manager,
            manager.start_kernel({"data.csv": b"1"}, "") as running_kernel,
        ):
            yield running_kernel


def capture_output(kernel, code):
    reply = kernel.execute_cell(code)
    return "".join(output.get("text", "") for output in reply["outputs"]) + reply["error_name"]


@harness.requires_isolation
@pytest.mark.parametrize(
    "code",
    [
        "open(path).read()",
        "open(path, 'a').write('x')",
        "os.listdir(os.path.dirname(path))",
        "os.remove(path)",
        "os.truncate(path, 0)",
        "os.symlink(path, 'link'); open('link').read()",
        "os.listdir('..')",
        "open('../new', 'w')",
        f"open({str(harness.ROOT / 'solutions/hw2/hw2.ipynb')!r})",
        f"os.listdir({str(harness.ROOT)!r})",
    ],
)
def test_kernel_cannot_access_outside_files(kernel, tmp_path, code):
    (path := tmp_path / "gradebook.db").write_text("marks")
    assert capture_output(kernel, f"import os; path = {str(path)!r}; {code}") == "PermissionError"
    assert path.read_text() == "marks"


@harness.requires_isolation
def test_subprocess_cannot_read_or_chmod_outside_files(kernel, tmp_path):
    (path := tmp_path / "private.txt").write_text("marks")
    mode = path.stat().st_mode
    assert "Permission denied" in capture_output(kernel, f"!chmod 000 {path}; cat {path}")
    assert path.stat().st_mode == mode


@harness.requires_isolation
@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_kernel_cannot_open_sockets(kernel, kind):
    with socket.socket(type=getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            server.listen()
        code = f"s = socket.socket(type=socket.{kind}); s.connect({server.getsockname()})"
        assert (
            capture_output(kernel, f"import socket\nif True: {code}; s.send(b'x')")
            == "PermissionError"
        )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept() if kind == "SOCK_STREAM" else server.recv(1)


@harness.requires_isolation
def test_kernel_cannot_access_other_processes(kernel):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        attempts = [f"open('/proc/{process.pid}/environ')", f"resource.prlimit({process.pid}, 0)"]
        if Landlock().abi_version >= 6:
            attempts.append(f"os.kill({process.pid}, 0)")
        for code in attempts:
            assert capture_output(kernel, f"import os, resource; {code}") == "PermissionError"


def test_set_timeout_interrupts_without_setitimer(monkeypatch):
    """As on Windows."""
    monkeypatch.delattr(signal, "setitimer", raising=False)
    previous_handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(ZeroDivisionError), set_timeout(0.01, lambda: 1 / 0):
        for _ in range(6000):
            time.sleep(0.01)
    signal.signal(signal.SIGINT, previous_handler)


@harness.requires_isolation
def test_kernel_does_not_inherit_environment_variables(kernel):
    output = capture_output(kernel, "import os; print(dict(os.environ))")
    assert "AICLAB_OFFLINE" in output and "made-up-secret" not in output


@harness.requires_isolation
def test_kernel_allows_files_asyncio_and_plots(kernel):
    code = """import asyncio, shutil, tempfile, decimal, matplotlib.pyplot as plt
shutil.copy("data.csv", tempfile.mkdtemp())
await asyncio.sleep(0)
plt.plot([1, 2]); plt.savefig("figure.png")"""
    reply = kernel.execute_cell(code)
    assert not reply["error_name"] and "image/png" in reply["outputs"][-1]["data"]


@harness.requires_isolation
def test_forked_kernels_kill_their_children_and_have_distinct_seeds():
    draws = set()
    for _ in range(2):
        with harness.get_kernel_manager().start_kernel({}, "") as kernel:
            draws.add(capture_output(kernel, "import numpy; print(numpy.random.rand())"))
            code = "import subprocess; print(subprocess.Popen(['sleep', '60']).pid)"
            child = psutil.Process(int(capture_output(kernel, code)))
        for _ in range(5000):
            try:
                if child.status() == psutil.STATUS_ZOMBIE:
                    break
            except psutil.NoSuchProcess:
                break
            time.sleep(0.02)
        else:
            pytest.fail("The student's process is still running.")
    assert len(draws) == 2


def test_grade_fails_if_isolation_is_unavailable(tmp_path, course, capsys, monkeypatch):
    arguments = ["grade", "quiz", str(tmp_path), "--out", str(tmp_path / "out")]
    monkeypatch.setattr(isolation, "get_unavailable_reason", lambda: "no Landlock")
    assert main([*arguments, "--course", str(course)]) == 2
    assert "no Landlock" in (message := capsys.readouterr().err) and "--unconfined" in message
    assert not any(tmp_path.iterdir())


@harness.requires_isolation
def test_require_isolation_rejects_course_in_readable_directory():
    with pytest.raises(AiclabError, match="must be able to read"):
        require_isolation([Path(pytest.__file__).parent / "solutions"])


def test_unforked_kernels_give_same_marks_without_leaking_hidden_tests(tmp_path, course):
    """As on macOS and Windows. The solution's cached result is reused, to save two kernels."""
    logging_answer = "seen = []\ndef double(x):\n    seen.append(x)\n    return 2 * x"
    notebook = quiz.StudentNotebook(course, double=logging_answer).add_cell("print(seen)")
    autograder = copy.copy(harness.get_autograder("quiz", course))
    autograder.kernel_manager = KernelManager(
        tmp_path, Limits(timeout_seconds=300), confined=False, use_fork=False
    )
    result = harness.grade_notebook(autograder, notebook.json)
    assert harness.get_lost_marks(result) == {"halve-test": 3} and not result.notes
    assert result.cells[-1].outputs[0]["text"] == "[1]\n"
