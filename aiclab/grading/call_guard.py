"""Detect library calls in an answer that the student must implement without the library."""

import importlib
import inspect
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import CodeType, FrameType

import aiclab
from aiclab import errors, grading
lazy from aiclab.design.immutability import cached_copy

DEFAULT_BANNED_PACKAGES = (aiclab.__name__, "statsmodels")
MONITORING_TOOL_IDS = (3, 4, 5, 2, 1, 0)  # Python reserves all but the first two by convention.


class ForbiddenCallError(AssertionError):
    """An answer called a function that `by_hand` bans."""


def get_qualified_name(target: object) -> str:
    """Return the dotted name of a function, class or module. A string is returned unchanged."""
    if hasattr(target, "__qualname__"):
        return f"{target.__module__}.{target.__qualname__}"
    return str(getattr(target, "__name__", target))


def get_frame_name(frame: FrameType) -> str:
    return f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"


def is_frame_within(frame: FrameType, qualified_names: Sequence[str]) -> bool:
    """Whether `frame` runs one of `qualified_names`, or a member of one."""
    return any(f"{get_frame_name(frame)}.".startswith(f"{name}.") for name in qualified_names)


def list_allowed_names(allow: Sequence[object]) -> list[str]:
    """List the names in `allow`, their inherited methods, and modules that compute no answer."""
    # Imports (lazy ones too), data loading, warnings, the grader's capture of output, and reading
    # a table from a result that the test passed in.
    always_allowed = [importlib, aiclab.data, errors, grading, cached_copy]
    inherited_members = [
        getattr(member, "fget", None) or getattr(member, "func", member)
        for cls in allow
        if isinstance(cls, type)
        for base in cls.__mro__[1:-1]
        for member in vars(base).values()
    ]
    methods = filter(inspect.isfunction, inherited_members)
    return [get_qualified_name(target) for target in (*allow, *methods, *always_allowed)]


@contextmanager
def by_hand(*banned: object, allow: Sequence[object] = ()) -> Iterator[None]:
    """Fail if code in the ``with`` block calls a banned package, module or function.

    Calls are traced at run time, so an alias or a helper function makes no difference.

    Parameters
    ----------
    *banned : module, class, function or dotted name
        By default, all of aiclab and statsmodels. A ban on one of aiclab's functions covers
        aiclab's methods of that name, such as ``Runs.step`` for ``step``.
    allow : sequence of module, class, function or dotted name, optional
        These may be called, and may themselves call anything. Importing, printing and
        loading data are always allowed.

    Returns
    -------
    context manager

    Raises
    ------
    AssertionError
        At a banned call, and at the end of the block if the answer caught that error.

    Examples
    --------
    >>> from aiclab.course.homework import by_hand
    >>> with by_hand(aiclab.dredge, aiclab.step):
    ...     model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
    >>> round(model.aic, 2)
    95.76
    """
    banned_names = [get_qualified_name(target) for target in banned or DEFAULT_BANNED_PACKAGES]
    package_prefix = f"{aiclab.__name__}."
    banned_names += [  # `Model` and `Ranking` inherit most of their members
        get_qualified_name(base)
        for cls in filter(inspect.isclass, banned)
        for base in cls.__mro__[1:]
        if base.__module__.startswith(package_prefix) and not inspect.isabstract(base)
    ]
    banned_method_names = {
        function.__name__
        for function in filter(inspect.isfunction, banned)
        if get_qualified_name(function).startswith(package_prefix)
    }
    allowed_names = list_allowed_names(allow)
    outer_frames = {frame for frame, _ in traceback.walk_stack(sys._getframe(1))}
    thread_id = threading.get_ident()
    violations: list[ForbiddenCallError] = []

    def check_call(code: CodeType, instruction_offset: int) -> object:
        if violations or threading.get_ident() != thread_id:
            return None
        frame = sys._getframe(1)
        name = get_frame_name(frame)
        is_method = code.co_name in banned_method_names and name.startswith(package_prefix)
        if not (is_method or is_frame_within(frame, banned_names)):
            return sys.monitoring.DISABLE
        callers = (
            caller for caller, _ in traceback.walk_stack(frame) if caller not in outer_frames
        )
        if not any(is_frame_within(caller, allowed_names) for caller in callers):
            message = f"Write this one yourself: your code called {name}."
            violations.append(ForbiddenCallError(message))
            raise violations[0]
        return None

    # Unlike a trace function, a monitor can disable itself for each function that is not banned.
    monitoring = sys.monitoring
    tool_id = next(index for index in MONITORING_TOOL_IDS if not monitoring.get_tool(index))
    monitoring.use_tool_id(tool_id, __name__)
    monitoring.register_callback(tool_id, monitoring.events.PY_START, check_call)
    monitoring.restart_events()
    monitoring.set_events(tool_id, monitoring.events.PY_START)
    try:
        yield
    finally:
        monitoring.free_tool_id(tool_id)
        if violations:  # even if the student's code caught it
            raise violations[0]
