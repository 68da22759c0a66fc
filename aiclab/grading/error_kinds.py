"""Classification of the exceptions that a cell raises, by type and origin, never by message."""

import errno
import locale
import traceback
from bdb import BdbQuit
from dataclasses import dataclass
from enum import StrEnum, auto

from aiclab.errors import AiclabError

CELL_FILE_PREFIX = "<ipython-"
TEST_FILE = f"{CELL_FILE_PREFIX}test>"
MAX_MESSAGE_LENGTH = 200


class ErrorKind(StrEnum):
    ENVIRONMENT = auto()  # The grader lacks a package, file, site, setting or keyboard.
    PROCESS_POOL = auto()
    DISK_FULL = auto()
    SKIPPED_NAME = auto()  # A NameError caused by a statement that was skipped.
    UNDEFINED_NAME = auto()
    UNANSWERED = auto()
    ASSERTION = auto()
    CONVERGENCE = auto()  # A warning: the cell continues, with wrong estimates.
    MEMORY = auto()
    EXIT = auto()
    INTERRUPT = auto()
    OTHER = auto()


ENVIRONMENT_KINDS = {ErrorKind.ENVIRONMENT, ErrorKind.PROCESS_POOL, ErrorKind.DISK_FULL}

KINDS_BY_TYPE: dict[type[BaseException], ErrorKind] = {
    **dict.fromkeys([ImportError, OSError, EOFError, locale.Error, BdbQuit], ErrorKind.ENVIRONMENT),
    NameError: ErrorKind.UNDEFINED_NAME,
    AssertionError: ErrorKind.ASSERTION,
    MemoryError: ErrorKind.MEMORY,
    SystemExit: ErrorKind.EXIT,
    KeyboardInterrupt: ErrorKind.INTERRUPT,
}
# Any exception that these modules define or raise depends on the machine, such as the KeyError of
# os.environ or the UsageError of a magic that is not installed.
ENVIRONMENT_MODULES = {"os", "pwd", "locale", "webbrowser", "tkinter", "_tkinter"}
ENVIRONMENT_MODULES |= {"IPython.core.error", "pandas.io.clipboard"}


@dataclass(frozen=True)
class CellError:
    """What the kernel reports of one exception. `undefined_name` is set for a NameError."""

    kind: ErrorKind
    name: str
    message: str
    undefined_name: str = ""
    in_notebook_code: bool = False  # False if only a test and the libraries were on the stack.

    @classmethod
    def from_exception(cls, error: BaseException, kind: ErrorKind) -> CellError:
        files = {frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)}
        # A SyntaxError's text ends with the cell's file name, which differs between kernels.
        message = error.msg if isinstance(error, SyntaxError) else error
        return cls(
            kind,
            type(error).__name__,
            str(message)[:MAX_MESSAGE_LENGTH],
            str(error.name or "") if isinstance(error, NameError) else "",
            any(file.startswith(CELL_FILE_PREFIX) for file in files - {TEST_FILE}),
        )


def classify_error(error: BaseException) -> ErrorKind:
    if isinstance(error, AiclabError) and isinstance(error.__context__, OSError):
        error = error.__context__  # aiclab.load wraps the error for a missing file.
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    modules = [str(frame.f_globals.get("__name__")) for frame in frames]
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return ErrorKind.DISK_FULL
    if isinstance(error, PermissionError) and any(
        module.startswith("multiprocessing.") for module in modules
    ):
        return ErrorKind.PROCESS_POOL
    if isinstance(error, NotImplementedError) and modules[-1:] == ["__main__"]:
        return ErrorKind.UNANSWERED  # A stub raised it, and not a library.
    for error_type, kind in KINDS_BY_TYPE.items():
        if isinstance(error, error_type):
            return kind
    if ENVIRONMENT_MODULES.intersection([type(error).__module__, *modules[-1:]]):
        return ErrorKind.ENVIRONMENT
    return ErrorKind.OTHER
