"""The grader's side of a kernel: starting it, sending it requests and stopping it."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Unpack, cast

from aiclab.errors import AiclabError
from aiclab.grading.filesystem import write_atomically
from aiclab.grading.limits import GRACE_SECONDS, MAX_OUTPUT_BYTES, MB, MIN_FREE_DISK_BYTES, Limits
from aiclab.grading.sandbox import server
from aiclab.grading.sandbox.protocol import (
    ExecuteOptions,
    ExecuteReply,
    ForkStatus,
    KernelReply,
    KernelRequest,
    StartRequest,
    write_message,
)

# macOS has fork, but its system libraries are not safe after one.
CAN_FORK = sys.platform == "linux" and hasattr(os, "fork")
START_TIMEOUT_SECONDS = 300
MAX_REPLY_BYTES = 7 * MAX_OUTPUT_BYTES  # JSON escapes a character in six bytes.

INHERITED_VARIABLES = """HOME LD_LIBRARY_PATH MPLCONFIGDIR XDG_CACHE_HOME SYSTEMROOT WINDIR COMSPEC
USERPROFILE LOCALAPPDATA"""
FIXED_VARIABLES = {
    "AICLAB_OFFLINE": "1",
    "LANG": "C.UTF-8",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "NBGRADER_EXECUTION": "autograde",
    "PIP_NO_INDEX": "1",
    "PYTHONBREAKPOINT": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    **dict.fromkeys(["USER", "USERNAME", "LOGNAME"], "student"),
}

# The server imports these slow modules once, when a notebook's code first contains the keyword.
PRELOADED_MODULES = {
    "statsmodels": ["statsmodels.api", "statsmodels.formula.api"],
    "seaborn": ["seaborn"],
    "scipy": ["scipy.stats", "scipy.optimize"],
    "explore": ["anywidget"],
}


class KernelDiedError(Exception):
    """The kernel died, or was killed because it `timed_out`."""

    def __init__(self, timed_out: bool = False) -> None:
        self.timed_out = timed_out


class MachineFaultError(AiclabError):
    """A fault of the grading machine. Grading stops, and stores no result for the submission."""


class ForkDeclinedError(Exception):
    """The kernel cannot fork: it has other threads, or its directory could not be copied."""


class Kernel:
    """The connection to one submission's kernel."""

    def __init__(self, request_stream: IO[bytes], reply_stream: IO[bytes], limits: Limits) -> None:
        self.request_stream, self.reply_stream, self.limits = request_stream, reply_stream, limits
        self.kill_process: Callable[[], None] = lambda: None

    def send_request(self, request: KernelRequest | None, timeout_seconds: float) -> KernelReply:
        """Send `request`, if any, and kill the kernel unless it replies in `timeout_seconds`."""
        timed_out = threading.Event()

        def handle_timeout() -> None:
            timed_out.set()
            self.kill_process()

        (timer := threading.Timer(timeout_seconds, handle_timeout)).start()
        try:
            if request is not None:
                write_message(self.request_stream, request)
            return cast(KernelReply, dict(json.loads(self.reply_stream.readline(MAX_REPLY_BYTES))))
        except OSError, ValueError, TypeError, RecursionError:
            raise KernelDiedError(timed_out.is_set()) from None
        finally:
            timer.cancel()

    def execute_cell(self, source: str, **options: Unpack[ExecuteOptions]) -> KernelReply:
        # A kernel kills its own fork after one grace period, and must have time to report that.
        grace_seconds = GRACE_SECONDS * (3 if options.get("is_hidden") else 1)
        timeout_seconds = self.limits.timeout_seconds + grace_seconds
        return self.send_request({"source": source, **options}, timeout_seconds)

    def execute_in_fork(self, source: str, **options: Unpack[ExecuteOptions]) -> ExecuteReply:
        """Execute `source` in a temporary fork, so that the kernel itself never receives it."""
        timeout_seconds = self.limits.timeout_seconds + GRACE_SECONDS
        status = self.send_request({"fork": True}, timeout_seconds).get("fork_status")
        if status == ForkStatus.DECLINED:
            raise ForkDeclinedError
        if status != ForkStatus.FORKED:
            raise KernelDiedError
        reply = self.execute_cell(source, **options)
        if reply.get("fork_status") == ForkStatus.RESUMED:
            return {"fork_died": True}
        self.send_request(None, timeout_seconds)
        return reply


def kill_process_group(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def build_environment(profile_directory: Path) -> dict[str, str]:
    """Build the server's environment variables, with none of the instructor's secrets."""
    inherited = {
        name: os.environ[name] for name in INHERITED_VARIABLES.split() if name in os.environ
    }
    system_path = os.environ["PATH"] if os.name == "nt" else os.defpath
    return {
        **inherited,
        **FIXED_VARIABLES,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), system_path]),
        "PYTHONPATH": os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path),
        "IPYTHONDIR": str(profile_directory),
    }


class KernelManager:
    """Starts kernels, each with its own home directory under `scratch_directory`.

    Construction launches the first server, which imports its libraries while the caller goes on.
    `scratch_directory` need not exist until a kernel is started. If the caller is root, kernels
    can run as the unprivileged `user_id`.
    """

    def __init__(
        self,
        scratch_directory: Path,
        limits: Limits,
        *,
        confined: bool,
        use_fork: bool | None = None,
        user_id: int | None = None,
    ) -> None:
        self.scratch_directory = scratch_directory.resolve()
        self.limits, self.confined, self.user_id = limits, confined, user_id
        self.use_fork = CAN_FORK if use_fork is None else use_fork
        self.running_kernels: set[Kernel] = set()
        self.closed = False
        self.profile_directory = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.unused_servers: list[subprocess.Popen[bytes]] = []
        if self.use_fork:
            self.control_socket, server_socket = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with server_socket:
                self.fork_server = self.launch_server(server_socket.fileno())
            self.unused_servers.append(self.fork_server)
        else:
            self.unused_servers.append(self.launch_server())

    def launch_server(self, *descriptors: int) -> subprocess.Popen[bytes]:
        """Launch a fork server if given a control socket's descriptor, or else one kernel."""
        stream = subprocess.DEVNULL if self.use_fork else subprocess.PIPE
        return subprocess.Popen(
            [sys.executable, "-P", "-m", server.__name__, *map(str, descriptors)],
            stdin=stream,
            stdout=stream,
            cwd=self.profile_directory.name,
            env=build_environment(Path(self.profile_directory.name)),
            start_new_session=True,
            pass_fds=descriptors,
        )

    def connect_kernel(self, code: str, stack: contextlib.ExitStack) -> Kernel:
        if self.use_fork:
            self.unused_servers.clear()
            modules = [
                module
                for keyword, modules in PRELOADED_MODULES.items()
                if keyword in code
                for module in modules
            ]
            client_socket, kernel_socket = socket.socketpair()
            with client_socket, kernel_socket:
                message = json.dumps(modules).encode()
                socket.send_fds(self.control_socket, [message], [kernel_socket.fileno()])
                streams = client_socket.makefile("wb"), client_socket.makefile("rb")
                return Kernel(*streams, self.limits)
        try:
            process = self.unused_servers.pop()
        except IndexError:
            process = self.launch_server()
        stack.callback(process.wait)
        assert process.stdin and process.stdout
        kernel = Kernel(process.stdin, process.stdout, self.limits)
        kernel.kill_process = process.kill
        return kernel

    @contextlib.contextmanager
    def start_kernel(
        self, files: dict[str, bytes], code: str, *, discards_figures: bool = False
    ) -> Iterator[Kernel]:
        """Start a kernel for a notebook with this `code`, in a directory with only `files`."""
        with contextlib.ExitStack() as stack:
            try:
                home_directory = stack.enter_context(
                    tempfile.TemporaryDirectory(
                        dir=self.scratch_directory, ignore_cleanup_errors=True
                    )
                )
                for name, content in files.items():
                    write_atomically(Path(home_directory, name), content)
            except OSError as error:
                raise self.make_disk_error(error) from error
            request = StartRequest(
                home_directory=home_directory,
                confined=self.confined,
                user_id=self.user_id,
                discards_figures=discards_figures,
                timeout_seconds=self.limits.timeout_seconds,
                memory_megabytes=self.limits.memory_megabytes,
            )
            try:
                if self.closed:
                    raise KernelDiedError
                kernel = self.connect_kernel(code, stack)
                stack.callback(self.stop_kernel, kernel)
                reply = kernel.send_request(request, START_TIMEOUT_SECONDS)
            except KernelDiedError, OSError:
                raise MachineFaultError(
                    "A kernel could not be started, so the notebook was not run. "
                    "Check that `python -m IPython` works here and that memory is free."
                ) from None
            if reason := reply.get("confinement_error"):
                raise MachineFaultError(f"A kernel could not be confined: {reason}")
            if os.name == "posix":
                kernel.kill_process = lambda: kill_process_group(reply["pid"])
            self.running_kernels.add(kernel)
            yield kernel

    def make_disk_error(self, error: OSError) -> MachineFaultError:
        return MachineFaultError(
            f"Cannot write to {self.scratch_directory} ({error.strerror}), so no mark was stored "
            f"for this notebook. Free more than {MIN_FREE_DISK_BYTES // MB} MB, and run the "
            "command again."
        )

    def check_disk_space(self) -> None:
        """Raise MachineFaultError if the disk is full. Only a real write also detects a quota."""
        try:
            with tempfile.TemporaryFile(dir=self.scratch_directory) as file:
                file.write(os.urandom(MIN_FREE_DISK_BYTES))
        except OSError as error:
            raise self.make_disk_error(error) from error

    def stop_kernel(self, kernel: Kernel) -> None:
        self.running_kernels.discard(kernel)
        kernel.kill_process()
        for stream in (kernel.request_stream, kernel.reply_stream):
            with contextlib.suppress(OSError):
                stream.close()

    def close(self) -> None:
        self.closed = True
        for kernel in list(self.running_kernels):
            kernel.kill_process()
        while self.unused_servers:
            with self.unused_servers.pop() as process:
                process.kill()
        if self.use_fork:
            self.control_socket.close()
            self.fork_server.wait()
        self.profile_directory.cleanup()
