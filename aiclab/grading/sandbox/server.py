"""The process that runs student code: `python -m aiclab.grading.sandbox.server [SOCKET_FD]`.

Without an argument it is one kernel. With a socket, it imports the libraries once and forks a
kernel for each submission. It starts with a minimal environment and receives one cell at a time,
so it never holds the source notebook, the instructor's secrets or another student's work.
"""

import contextlib
import gc
import json
import os
import signal
import socket
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import BinaryIO

# The client imports this module only for its name. `main` resolves these before any confinement.
lazy from matplotlib import artist

lazy from aiclab.grading.sandbox import isolation
lazy from aiclab.grading.sandbox.outputs import OUTPUTS
lazy from aiclab.grading.sandbox.session import Session
lazy from aiclab.grading.sandbox.shell import ZMQInteractiveShell, start_shell

# Every assignment needs these. They are imported while the grader itself is still starting.
PRELOAD_SOURCE = """
import aiclab
aiclab.load, aiclab.fit, aiclab.compare, aiclab.dredge, aiclab.plots.use_style
"""
# Runs once before forking, so that no kernel pays for lazy imports or cold caches.
WARM_UP_SOURCE = """
import numpy as np, matplotlib.pyplot as plt, tqdm
tqdm.tqdm.monitor_interval = 0  # Its thread would force hidden tests into a second kernel.
ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
aiclab.compare(["N ~ log(AR)", "N ~ 1"], aiclab.load("paramo")), aiclab.load("snotel")
aiclab.step, aiclab.simulate, np.testing.assert_allclose(1, 1), aiclab.describe
display(ranking, ranking.table, ranking.best, ranking.best.intervals())
with plt.rc_context():
    aiclab.plots.use_style()
    ranking.best.plot_diagnostics()
    plt.show()
"""
# Ten times Python's default: a figure alone allocates tens of thousands of objects.
GC_THRESHOLD = 20_000


@contextlib.contextmanager
def skip_development_aids() -> Iterator[None]:
    """Import the libraries a fifth faster, without two things that no notebook's result needs."""
    artist.kwdoc = lambda artist: ""  # It builds a table of properties for each class's docstring.
    sys.modules["pytest"] = None  # type: ignore[assignment]  # NumPy imports it if it can.
    yield
    del sys.modules["pytest"]


def warm_up_shell(shell: ZMQInteractiveShell, source: str) -> None:
    shell.run_cell(source)
    gc.freeze()  # `reset` runs a full collection, which skips frozen objects.
    shell.reset()
    OUTPUTS.reset_notebook()
    gc.set_threshold(GC_THRESHOLD)
    gc.enable()


def fork_kernels(session: Session, control_socket: socket.socket) -> None:
    """Fork a kernel per message. Each names modules to import, and carries the kernel's socket."""
    running_pids: set[int] = set()
    while True:
        message, descriptors, *_ = socket.recv_fds(control_socket, 4096, 1)
        if not message:
            break
        for module_name in json.loads(message):
            import_module(module_name)
        gc.freeze()  # A collection in a fork would otherwise copy every page.
        with socket.socket(fileno=descriptors[0]) as channel:
            if (child_pid := os.fork()) == 0:
                try:
                    os.setsid()
                    control_socket.close()
                    session.serve_requests(channel.makefile("rb"), channel.makefile("wb"))
                finally:
                    os._exit(0)
        running_pids.add(child_pid)
        running_pids = {pid for pid in running_pids if not os.waitpid(pid, os.WNOHANG)[0]}
    for pid in running_pids:  # The grader has finished, or was killed.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def detach_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Return duplicates of stdin and stdout, and point descriptors 0 to 2 at the null device."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null_descriptor, descriptor)
    return streams


def main() -> None:
    gc.disable()  # Imports create almost no garbage.
    request_stream, reply_stream = detach_standard_streams()
    control_socket = socket.socket(fileno=int(sys.argv.pop())) if sys.argv[1:] else None
    with skip_development_aids():
        shell = start_shell()
        isolation.import_dependencies()
        warm_up_shell(shell, PRELOAD_SOURCE + (WARM_UP_SOURCE if control_socket else ""))
    session = Session(shell, isolation.list_readable_paths())
    if control_socket:
        fork_kernels(session, control_socket)
    else:
        session.serve_requests(request_stream, reply_stream)
    os._exit(0)


if __name__ == "__main__":
    main()
