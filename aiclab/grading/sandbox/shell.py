"""The IPython shell inside a kernel. Overridden methods keep IPython's names."""

import asyncio
import contextlib
import io
import os
import subprocess
import sys
from types import CodeType, SimpleNamespace
from typing import Any

import pandas as pd
from IPython.core.async_helpers import get_asyncio_loop
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from matplotlib.figure import Figure
from traitlets.config import Config

from aiclab.grading.error_kinds import ENVIRONMENT_KINDS, ErrorKind
from aiclab.grading.sandbox.figures import register_renderer, render_png
from aiclab.grading.sandbox.outputs import OUTPUTS


class OutputStream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str) -> None:
        self.name = name

    def write(self, text: str) -> int:
        OUTPUTS.add_stream_text(self.name, text + "")  # Bytes raise a TypeError.
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def reconfigure(self, **options: object) -> None:
        """The stream is always unbuffered UTF-8."""

    def close(self) -> None:
        """Do nothing, as later cells need the stream."""


class CollectingPublisher(DisplayPublisher):
    def publish(self, data: dict[str, object], *args: object, **kwargs: object) -> None:
        OUTPUTS.add_display_data(data)

    def clear_output(self, wait: bool = False) -> None:
        OUTPUTS.outputs.clear()


class CollectingDisplayHook(DisplayHook):
    def write_output_prompt(self) -> None:
        """There is no prompt to write."""

    def write_format_data(self, format_dict: dict[str, object], md_dict: object = None) -> None:
        OUTPUTS.add_display_data(format_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class ZMQInteractiveShell(InteractiveShell):
    """Named as ipykernel's shell, as notebooks and libraries detect Jupyter by the class name."""

    discards_figures = False

    def render_figure(self, figure: Figure) -> bytes | None:
        """A failure is no error of the cell, so a kernel that `discards_figures` has the same."""
        try:
            return None if self.discards_figures else render_png(figure)
        except Exception as error:
            print(f"This figure could not be drawn ({type(error).__name__}).", file=sys.stderr)
            return None

    def execute_cell(self, source: str) -> None:
        """Run a cell inside a running event loop, as ipykernel does."""
        # Created here and not at startup, as forked kernels must not share its descriptors.
        asyncio.set_event_loop(loop := get_asyncio_loop())
        task = loop.create_task(self.execute_cell_async(source))
        try:
            loop.run_until_complete(task)
        finally:
            if task.cancel():  # After a timeout, it must not resume during the next cell.
                loop.run_until_complete(asyncio.wait([task]))

    async def execute_cell_async(self, source: str) -> None:
        try:
            code = self.transform_cell(source)
        except Exception as error:
            OUTPUTS.add_traceback(error)
            return
        if not self.should_run_async(source, transformed_cell=code):
            self.run_cell(source, store_history=True)
            return
        await self.run_cell_async(source, store_history=True, transformed_cell=code)
        self.events.trigger("post_execute")

    def showtraceback(self, exc_tuple: Any = None, *args: object, **kwargs: object) -> None:
        if error := (exc_tuple or sys.exc_info())[1]:
            OUTPUTS.add_traceback(error)

    def _format_exception_for_storage(self, *args: object, **kwargs: object) -> dict[str, object]:
        return {}  # IPython would format a full traceback, for a history that is disabled.

    def showsyntaxerror(self, *args: object, **kwargs: object) -> None:
        self.showtraceback()

    def enable_gui(self, gui: str | None = None) -> None:
        """Figures are shown inline, with no event loop."""

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """Use the inline backend, whichever `gui` is requested."""
        backend = super().enable_matplotlib("inline")
        register_renderer(self, self.render_figure)
        return backend

    async def run_code(
        self, code_obj: CodeType, result: ExecutionResult | None = None, **kwargs: Any
    ) -> bool:
        """Skip a statement that raises an environment error, and its dependents."""
        if not await super().run_code(code_obj, result, **kwargs):
            return False
        if result is None or (error := result.error_in_exec) is None:
            return True
        OUTPUTS.record_error(error)  # IPython shows no traceback when a debugger quits.
        if OUTPUTS.classify_error(error) not in {*ENVIRONMENT_KINDS, ErrorKind.SKIPPED_NAME}:
            return True
        OUTPUTS.skipped_names.update(code_obj.co_names)
        return False

    def ask_exit(self) -> None:
        os._exit(0)

    def system(self, cmd: str) -> None:
        """Run `!cmd` without a pseudo-terminal, which confinement denies."""
        process = subprocess.run(self.var_expand(cmd, depth=1), shell=True, capture_output=True)
        OUTPUTS.add_stream_text(
            "stdout", (process.stdout + process.stderr).decode(errors="replace")
        )
        self.user_ns["_exit_code"] = process.returncode

    def _tee(self, channel: str) -> contextlib.nullcontext[None]:  # type: ignore[override]
        """Copy no output. IPython 9's version, a generator, keeps a second, unbounded copy."""
        return contextlib.nullcontext()


def skip_installation(line: str) -> None:
    print("Nothing is installed while a notebook is checked or graded.")


def start_shell() -> ZMQInteractiveShell:
    config = Config()
    config.HistoryManager.enabled = False
    pd.set_option("display.max_columns", 20, "display.width", 110)  # as wide as in a notebook
    sys.stdout, sys.stderr = OutputStream("stdout"), OutputStream("stderr")
    shell = ZMQInteractiveShell.instance(
        config=config,
        display_pub_class=CollectingPublisher,
        displayhook_class=CollectingDisplayHook,
    )
    kernel = SimpleNamespace(shell=shell, get_parent=lambda *channel: {})
    shell.kernel = kernel  # type: ignore[attr-defined]  # Only ipykernel's shell declares it.
    shell.db = {}  # `%cd` and `%bookmark` would write to an unwritable profile.
    shell.set_hook("show_in_pager", lambda *data, **options: None)  # `name?` adds no output.
    for installer in ("pip", "conda", "mamba", "micromamba", "uv"):
        shell.register_magic_function(skip_installation, magic_name=installer)
    register_renderer(shell, shell.render_figure)
    return shell
