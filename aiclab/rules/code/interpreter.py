"""The entry point: interpreting a notebook's code cells in order."""

from contextlib import suppress

from aiclab.rules.code.api_names import infer_intent
from aiclab.rules.code.expressions import evaluate_expression
from aiclab.rules.code.parsing import parse_statements, split_lines
from aiclab.rules.code.state import State
from aiclab.rules.code.statements import execute_block
from aiclab.rules.code.tags import Tag
from aiclab.rules.code.values import Scope

# A cell's step budget is proportional to its length, plus a share of one reserve for the whole
# notebook. That keeps the running time linear in the size of the code.
RESERVE_STEPS = 60_000
STEPS_PER_CHARACTER = 1


class Interpreter:
    """Interprets code cell by cell, and records selections and tests in `trace`."""

    def __init__(self) -> None:
        scope = Scope()
        self._state: State = State(
            evaluate=lambda node: evaluate_expression(self._state, node),
            execute=lambda body: execute_block(self._state, body),
            global_scope=scope,
            scope=scope,
        )
        self._reserve_steps = RESERVE_STEPS
        self.trace = self._state.trace

    def run_cell(self, cell_index: int, source: str, preceding_text: str = "") -> None:
        """Interpret one code cell. `preceding_text` is the markdown cell above it, if any."""
        state = self._state
        self.trace.cell_index = cell_index
        state.lines = state.cell_lines = split_lines(source)
        state.cell_intent = infer_intent(preceding_text[-400:]) - {Tag.WINNER}
        borrowed_steps = self._reserve_steps // 3
        state.step_budget = borrowed_steps + STEPS_PER_CHARACTER * len(source)
        for statement in parse_statements(source):
            with suppress(RecursionError):  # Python itself rejects such deeply nested code
                execute_block(state, [statement])
        self._reserve_steps += max(state.step_budget, 0) - borrowed_steps
