"""The request loop of one kernel."""

import _thread
import contextlib
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

import matplotlib.pyplot as plt
import numpy as np

from aiclab.grading.limits import GRACE_SECONDS, Limits
from aiclab.grading.sandbox import isolation
from aiclab.grading.sandbox.outputs import OUTPUTS, record_convergence_warnings
from aiclab.grading.sandbox.protocol import (
    ExecuteReply,
    ExecuteRequest,
    ForkReply,
    ForkStatus,
    StartReply,
    StartRequest,
    write_message,
)
from aiclab.grading.sandbox.shell import ZMQInteractiveShell
from aiclab.grading.sandbox.test_runner import NamespaceTracker

TIMEOUT_REPEAT_SECONDS = 0.25  # Student code may catch the first interrupt.
MAX_STUDENT_ID_LENGTH = 100


@contextlib.contextmanager
def set_timeout(timeout_seconds: float, callback: Callable[[], object]) -> Iterator[None]:
    """Call `callback` in the main thread if the block outlasts `timeout_seconds`."""
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, lambda *_: callback())
        signal.setitimer(signal.ITIMER_REAL, timeout_seconds, TIMEOUT_REPEAT_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    else:
        signal.signal(signal.SIGINT, lambda *_: callback())
        (timer := threading.Timer(timeout_seconds, _thread.interrupt_main)).start()
        try:
            yield
        finally:
            timer.cancel()


def set_home_directory(directory: Path) -> None:
    """Make `directory` the working, home, temporary and cache directory."""
    os.chdir(directory)
    tempfile.tempdir = str(directory)
    variables = ["HOME", "PWD", "TMPDIR", "TEMP", "TMP", "XDG_CACHE_HOME"]
    os.environ.update(dict.fromkeys(variables, str(directory)))


class Session:
    """Serves the requests of one submission. A confined session can read `readable_paths`."""

    def __init__(self, shell: ZMQInteractiveShell, readable_paths: list[Path]) -> None:
        self.shell, self.readable_paths = shell, readable_paths

    def send_reply(self, reply: StartReply | ExecuteReply | ForkReply) -> None:
        write_message(self.reply_stream, reply)

    def serve_requests(self, request_stream: BinaryIO, reply_stream: BinaryIO) -> None:
        self.request_stream, self.reply_stream = request_stream, reply_stream
        self.send_reply(start_reply := self.start_kernel(json.loads(request_stream.readline())))
        if "confinement_error" in start_reply:
            return
        for line in request_stream:
            request = json.loads(line)
            self.send_reply(self.fork_kernel() if "fork" in request else self.execute_cell(request))

    def start_kernel(self, request: StartRequest) -> StartReply:
        self.home_directory, self.confined = Path(request["home_directory"]), request["confined"]
        self.limits = Limits(request["timeout_seconds"], request["memory_megabytes"])
        self.shell.discards_figures = request["discards_figures"]
        self.tracker = NamespaceTracker(self.shell.user_ns)
        set_home_directory(self.home_directory)
        sys.path.insert(0, "")
        random.seed()
        np.random.seed()  # noqa: NPY002 (forks would share the legacy stream that students use)
        try:
            isolation.limit_resources(self.limits)
            if (user_id := request["user_id"]) is not None:
                isolation.switch_user(user_id, self.home_directory)
            if self.confined:
                isolation.confine_process(self.readable_paths, self.home_directory)
            elif user_id is not None:
                isolation.confine_without_landlock()
        except Exception as error:
            return {"confinement_error": repr(error)}
        return {"pid": os.getpid()}

    def execute_cell(self, request: ExecuteRequest) -> ExecuteReply:
        reply: ExecuteReply = {}
        source, timeout_seconds = request["source"], self.limits.timeout_seconds
        pid, start_cpu_seconds = os.getpid(), time.process_time()

        def interrupt_cell() -> None:
            reply["timed_out"] = True
            reply["cpu_seconds"] = time.process_time() - start_cpu_seconds
            raise KeyboardInterrupt(f"the cell ran for more than {timeout_seconds:g} s")

        OUTPUTS.reset_cell()
        try:
            with set_timeout(timeout_seconds, interrupt_cell):
                if "statsmodels" in source or "statsmodels" in sys.modules:
                    record_convergence_warnings()
                if request.get("is_test"):
                    self.execute_test(request, reply)
                else:
                    with self.tracker.track_bindings(reply, request.get("is_provided", False)):
                        self.shell.execute_cell(source)
        except BaseException as error:
            OUTPUTS.add_traceback(error)
        if OUTPUTS.error_name == MemoryError.__name__:
            isolation.release_memory_reserve()
        if os.getpid() != pid:  # The student's code forked, and only one process may reply.
            os._exit(0)
        reply |= OUTPUTS.build_reply()
        if request.get("is_hidden"):
            reply["outputs"] = []
        return reply

    def execute_test(self, request: ExecuteRequest, reply: ExecuteReply) -> None:
        student_id = str(self.shell.user_ns.get("student_id") or "")
        reply["student_id"] = student_id[:MAX_STUDENT_ID_LENGTH]
        try:
            self.tracker.run_test(request, reply)
        finally:
            plt.close("all")  # Feedback shows a test's score, and not its outputs.

    def fork_kernel(self) -> ForkReply:
        """Serve the next request in a copy of this kernel and its directory, then discard both."""
        if threading.active_count() > 1:  # A fork has only the calling thread.
            return {"fork_status": ForkStatus.DECLINED}
        try:
            with tempfile.TemporaryDirectory(
                prefix=".test-", dir=self.home_directory, ignore_cleanup_errors=True
            ) as name:
                fork_directory = Path(name)
                shutil.copytree(
                    self.home_directory,
                    fork_directory,
                    symlinks=True,
                    ignore=shutil.ignore_patterns(fork_directory.name),
                    dirs_exist_ok=True,
                )
                self.serve_request_in_fork(fork_directory)
        except OSError:
            return {"fork_status": ForkStatus.DECLINED}
        return {"fork_status": ForkStatus.RESUMED}

    def serve_request_in_fork(self, fork_directory: Path) -> None:
        random_state, working_directory = random.getstate(), Path.cwd()
        # A library's native threads cause a DeprecationWarning, which a filter could make an error.
        with warnings.catch_warnings(action="ignore"):
            child_pid = os.fork()
        if child_pid == 0:
            try:
                random.setstate(random_state)  # Python reseeds on fork, undoing a student's seed.
                set_home_directory(fork_directory)
                if working_directory.is_relative_to(self.home_directory):
                    os.chdir(working_directory.relative_to(self.home_directory))
                if self.confined:
                    isolation.restrict_file_access([Path("/")], fork_directory)
                self.send_reply({"fork_status": ForkStatus.FORKED})
                self.send_reply(self.execute_cell(json.loads(self.request_stream.readline())))
            finally:
                os._exit(0)
        timeout_seconds = self.limits.timeout_seconds + GRACE_SECONDS
        with set_timeout(timeout_seconds, lambda: os.kill(child_pid, signal.SIGKILL)):
            os.waitpid(child_pid, 0)
