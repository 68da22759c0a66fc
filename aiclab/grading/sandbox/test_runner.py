"""Execution of a test in the student's namespace, inside the kernel."""

import ast
import builtins
import linecache
import numbers
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import numpy as np
import pandas as pd
from IPython.core.inputtransformer2 import TransformerManager

from aiclab.grading.error_kinds import TEST_FILE
from aiclab.grading.partial_credit import Marks, has_mistaken_part
from aiclab.grading.sandbox.outputs import OUTPUTS
from aiclab.grading.sandbox.protocol import ExecuteReply, ExecuteRequest, Outcome, SerializedPart

UNSHADOWED_SUFFIX = "__unshadowed__"
RENAMED_SUFFIX = "__renamed__"


class NamespaceTracker:
    """The notebook's `namespace`, and the values that the instructor's cells bound in it."""

    def __init__(self, namespace: dict[str, object]) -> None:
        self.namespace = namespace
        self.provided_values: dict[str, object] = {}
        self.conflicting_names: set[str] = set()

    @contextmanager
    def track_bindings(self, reply: ExecuteReply, is_provided: bool) -> Iterator[None]:
        """Add to `reply` the names that the block binds."""
        previous_values, missing = dict(self.namespace), object()
        yield
        bindings = {
            name: value
            for name, value in self.namespace.items()
            if previous_values.get(name, missing) is not value and not str(name).startswith("_")
        }
        reply["bound_names"] = list(map(str, bindings))
        if is_provided:
            self.provided_values |= bindings

    def resolve_shadowed_name(self, name: str) -> object | None:
        """Return the function that a test calls as `name`, if the student shadowed it.

        After `survey = streams` this is the instructor's function. After `sum = 0`, or
        `from numpy import *` (whose `any` is true for every generator), it is the builtin.
        """
        value = self.namespace.get(name)
        if name in self.provided_values:
            original = self.provided_values[name]
            return original if callable(original) and not callable(value) else None
        is_notebook_function = callable(value) and getattr(value, "__module__", None) == "__main__"
        if name in self.namespace and not is_notebook_function:
            return getattr(builtins, name, None)
        return None

    def is_replaced(self, name: str) -> bool:
        """Whether the student rebound a `name` that the instructor provided."""
        provided = self.provided_values
        return name in provided and self.namespace.get(name) is not provided[name]

    def unshadow_calls(self, test: ast.Module) -> list[str]:
        """Redirect calls of shadowed functions. Return the provided names that remain replaced."""
        nodes = list(ast.walk(test))
        callees = {node.func for node in nodes if isinstance(node, ast.Call)}
        name_nodes = [node for node in nodes if isinstance(node, ast.Name)]
        local_names = {node.id for node in name_nodes if not isinstance(node.ctx, ast.Load)}
        local_names |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        local_names |= {
            node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.alias)
        }
        replaced_names = set()
        for node in name_nodes:
            if node.id in local_names:
                continue
            if node in callees and (function := self.resolve_shadowed_name(node.id)) is not None:
                node.id += UNSHADOWED_SUFFIX
                self.namespace[node.id] = function
            elif self.is_replaced(node.id):
                replaced_names.add(node.id)
        return sorted(replaced_names)

    def rename_conflicts(self, test: ast.Module, helper_names: list[str]) -> None:
        """Rename the variables of `test` that would overwrite the student's `helper_names`."""
        nodes = list(ast.walk(test))
        name_nodes = [node for node in nodes if isinstance(node, ast.Name)]
        functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
        bound_names = {node.id for node in name_nodes if isinstance(node.ctx, ast.Store)}
        bound_names |= {node.name for node in functions}
        self.conflicting_names |= bound_names.intersection(helper_names) - set(self.provided_values)
        # A parameter, an import or a class member also occurs in nodes that are not renamed.
        fixed_names = {node.arg for node in nodes if isinstance(node, ast.arg)}
        fixed_names |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
        if any(isinstance(node, ast.ClassDef | ast.Global | ast.Nonlocal) for node in nodes):
            return
        new_names = {name: name + RENAMED_SUFFIX for name in self.conflicting_names - fixed_names}
        for node in name_nodes:
            node.id = new_names.get(node.id, node.id)
        for function in functions:
            function.name = new_names.get(function.name, function.name)

    def run_test(self, request: ExecuteRequest, reply: ExecuteReply) -> None:
        """Run a test without the shell, which a student can reconfigure, and fill in `reply`."""
        try:
            test = ast.parse(code := request["source"])
        except SyntaxError:  # Only IPython's syntax needs its slow tokenizer.
            test = ast.parse(code := TransformerManager().transform_cell(request["source"]))
        linecache.cache[TEST_FILE] = (len(code), None, code.splitlines(True), TEST_FILE)
        self.rename_conflicts(test, request.get("helper_names", []))
        reply["replaced_names"] = self.unshadow_calls(test)
        last_node = test.body.pop() if test.body and isinstance(test.body[-1], ast.Expr) else None
        exec(compile(test, TEST_FILE, "exec", optimize=0), self.namespace)
        value = True
        if isinstance(last_node, ast.Expr):
            expression = ast.Expression(last_node.value)
            value = eval(compile(expression, TEST_FILE, "eval"), self.namespace)
        reply["outcome"] = build_outcome(value)
        if isinstance(value, Marks):
            for error in value.errors:
                OUTPUTS.record_error(error)
            if not request.get("detects_mistakes"):
                reply["mistakes"] = [message for message, _ in value.mistakes]
            elif has_mistaken_part(value.parts):
                reply["mistakes"] = value.detect_mistakes()


def build_outcome(value: object) -> Outcome:
    """Convert the `value` of a test's last expression to parts, marks, or pass/fail."""
    if isinstance(value, Marks):
        return {"parts": [cast(SerializedPart, vars(part)) for part in value.parts]}
    if isinstance(value, np.generic | np.ndarray | pd.Series):
        array = np.asarray(value)
        value = array.item() if array.size == 1 else array.dtype != bool or bool(array.all())
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return {"value": float(value)}
    return {"value": value is not False and value is not pd.NA}
