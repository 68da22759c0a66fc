"""Size-limited collection of a cell's outputs and errors, inside the kernel."""

import base64
import functools
import traceback
from collections.abc import Mapping
from dataclasses import asdict
from typing import cast

lazy from statsmodels.tools.sm_exceptions import ConvergenceWarning

from aiclab.grading import limits
from aiclab.grading.error_kinds import CELL_FILE_PREFIX, CellError, ErrorKind, classify_error
from aiclab.grading.sandbox.protocol import CellOutput, ExecuteReply, SerializedError

MIME_TYPES = {
    *("text/plain", "text/markdown", "text/latex", "text/html"),
    *("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"),
}
MAX_CELL_ERRORS = 100
MAX_TRACEBACK_FRAMES = 5
MAX_TRACEBACK_LINE_LENGTH = 2000
OUTPUT_OVERHEAD_BYTES = 100


class OutputCollector:
    """The outputs of the running cell, in nbformat's schema."""

    def __init__(self) -> None:
        self.reset_notebook()

    def reset_notebook(self) -> None:
        self.remaining_bytes = limits.MAX_OUTPUT_BYTES
        self.skipped_names: set[str] = set()  # in statements that raised an environment error
        self.reset_cell()

    def reset_cell(self) -> None:
        self.outputs: list[CellOutput] = []
        self.errors: list[CellError] = []
        self.remaining_characters = limits.MAX_CELL_OUTPUT_CHARACTERS
        self.is_truncated = False
        self.error_name = ""

    def add_stream_text(self, stream_name: str, text: str) -> None:
        prefix = text[: max(min(self.remaining_characters, self.remaining_bytes), 0)]
        self.is_truncated |= prefix != text
        if prefix:
            if not self.outputs or self.outputs[-1].get("name") != stream_name:
                self.outputs.append({"output_type": "stream", "name": stream_name, "text": []})
                self.remaining_bytes -= OUTPUT_OVERHEAD_BYTES
            self.outputs[-1]["text"].append(prefix)
            self.remaining_characters -= len(prefix)
            self.remaining_bytes -= len(prefix)

    def add_display_data(self, mime_bundle: Mapping[str, object]) -> None:
        data = {
            mime_type: base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
            for mime_type, value in mime_bundle.items()
            if mime_type in MIME_TYPES
        }
        byte_count = OUTPUT_OVERHEAD_BYTES + sum(map(len, data.values()))
        character_count = len(data.get("text/plain", "")) + len(data.get("text/markdown", ""))
        if byte_count > self.remaining_bytes or character_count > self.remaining_characters:
            self.is_truncated = True
        elif data:
            self.outputs.append({"output_type": "display_data", "data": data, "metadata": {}})
            self.remaining_characters -= character_count
            self.remaining_bytes -= byte_count

    def classify_error(self, error: BaseException) -> ErrorKind:
        if isinstance(error, NameError) and error.name in self.skipped_names:
            return ErrorKind.SKIPPED_NAME
        return classify_error(error)

    def record_error(self, error: BaseException, kind: ErrorKind | None = None) -> None:
        """Report `error` to the grader, without adding an output."""
        cell_error = CellError.from_exception(error, kind or self.classify_error(error))
        if cell_error not in self.errors and len(self.errors) < MAX_CELL_ERRORS:
            self.errors.append(cell_error)

    def add_traceback(self, error: BaseException) -> None:
        """Record `error`, and output its message with only the notebook's own frames."""
        self.record_error(error)
        error_type = MemoryError if isinstance(error, MemoryError) else type(error)
        self.error_name = error_type.__name__
        frame_lines = [
            f"line {frame.lineno}: {frame.line}"
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename.startswith(CELL_FILE_PREFIX)
        ]
        try:
            message = "".join(traceback.format_exception_only(error)).strip()
        except Exception:  # Its suggestions list directories and import packages.
            message = f"{self.error_name}: {error}"
        lines = [*frame_lines[-MAX_TRACEBACK_FRAMES:], message]
        self.outputs.append(
            {
                "output_type": "error",
                "ename": self.error_name,
                "evalue": str(error)[:MAX_TRACEBACK_LINE_LENGTH],
                "traceback": [line[:MAX_TRACEBACK_LINE_LENGTH] for line in lines],
            }
        )

    def build_reply(self) -> ExecuteReply:
        """Copy the outputs, as a thread or a warning may still write after the cell ends."""
        return {
            "outputs": [
                output | {"text": "".join(output["text"])} if "text" in output else output
                for output in list(self.outputs)
            ],
            "is_truncated": self.is_truncated,
            "error_name": self.error_name,
            "errors": [cast(SerializedError, asdict(error)) for error in self.errors],
        }


OUTPUTS = OutputCollector()


@functools.cache
def record_convergence_warnings() -> None:
    """Record statsmodels' ConvergenceWarning as it is created, which no warning filter prevents."""

    def initialize_warning(warning: Warning, *arguments: object) -> None:
        Warning.__init__(warning, *arguments)
        OUTPUTS.record_error(warning, ErrorKind.CONVERGENCE)

    ConvergenceWarning.__init__ = initialize_warning
