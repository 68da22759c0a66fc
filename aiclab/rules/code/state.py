"""The interpreter's mutable state."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from aiclab.rules.code.rows import RowSets
from aiclab.rules.code.tags import Tag
from aiclab.rules.code.trace import Trace
from aiclab.rules.code.values import Scope, Value


@dataclass
class State:
    """Everything that changes as statements are interpreted.

    Python's grammar is recursive: a call contains expressions and runs statements. The modules
    below `expressions` and `statements` reach them through `evaluate` and `execute`.
    """

    evaluate: Callable[[ast.AST | None], Value]
    execute: Callable[[list[ast.stmt]], None]
    global_scope: Scope
    scope: Scope
    trace: Trace = field(default_factory=Trace)

    # The current cell
    cell_lines: list[str] = field(default_factory=list)
    cell_intent: frozenset[Tag] = frozenset()  # from the markdown above it
    step_budget: int = 0  # once negative, loops are not repeated and calls are not entered

    # The current function call
    lines: list[str] = field(default_factory=list)  # of the cell that defines the function
    call_stack: tuple[ast.AST, ...] = ()
    return_values: list[Value] = field(default_factory=list)
    global_names: set[str] = field(default_factory=set)

    # The current statement
    quote: str = ""
    intent: frozenset[Tag] = frozenset()  # from the adjacent comments
    branch_rows: RowSets = frozenset()  # the rows whose scores decided the enclosing conditions
    loop_depth: int = 0
    catches_exceptions: bool = False

    @contextmanager
    def override_attributes(self, **attributes: object) -> Iterator[None]:
        """Set `attributes` for the duration of a `with` block."""
        previous = {name: getattr(self, name) for name in attributes}
        vars(self).update(attributes)
        try:
            yield
        finally:
            vars(self).update(previous)
