"""Executing statements: control flow, definitions and imports."""

import ast
from itertools import islice

from aiclab.rules.code.api_names import infer_intent
from aiclab.rules.code.bindings import assign_target, invoke_function
from aiclab.rules.code.calls import display_value
from aiclab.rules.code.expressions import evaluate_condition
from aiclab.rules.code.iteration import run_loop
from aiclab.rules.code.state import State
from aiclab.rules.code.values import MAX_ITEMS, UNKNOWN, Function, Scope, Value, join_values


def execute_block(state: State, body: list[ast.stmt]) -> None:
    with state.override_attributes(branch_rows=state.branch_rows):
        for statement in body:
            if state.scope.has_returned:
                break
            with state.override_attributes(**_get_source_context(state, statement)):
                _execute_statement(state, statement)


def _get_source_context(state: State, node: ast.stmt) -> dict[str, object]:
    """Return the `quote` and `intent` of a statement."""
    if state.lines is not state.cell_lines:
        return {}  # in a function from another cell, keep those of the calling statement
    end = node.lineno if hasattr(node, "body") else min(node.end_lineno or 0, node.lineno + 5)
    own_lines = [line[:300] for line in state.lines[node.lineno - 1 : end]]
    preceding = [line[:300] for line in state.lines[max(node.lineno - 4, 0) : node.lineno - 1]]
    comments = " ".join(line.partition("#")[2] for line in preceding + own_lines)
    return {"quote": "\n".join(own_lines), "intent": infer_intent(comments) or state.cell_intent}


def _execute_statement(state: State, node: ast.stmt) -> None:
    match node:
        case ast.Expr(value=ast.Yield(value=value)) | ast.Return(value=value):
            state.return_values.append(state.evaluate(value).mark_selected(state.branch_rows))
            state.scope.has_returned = state.scope.is_call and isinstance(node, ast.Return)
        case ast.Expr(value=value):
            state.global_scope.variables["_"] = result = state.evaluate(value)
            display_value(state, result)
        case ast.Assign():
            result = state.evaluate(node.value)
            for target in node.targets:
                assign_target(state, target, result)
        case ast.AnnAssign(target=target, value=value):
            assign_target(state, target, state.evaluate(value))
        case ast.AugAssign(target=target, op=op, value=value):
            assign_target(state, target, state.evaluate(ast.BinOp(target, op, value)))
        case ast.Import() | ast.ImportFrom():
            _execute_import(state, node)
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            _define_function(state, node)
        case ast.ClassDef():
            _define_class(state, node)
        case ast.Global(names=names):
            state.global_names.update(names)
        case ast.If():
            _execute_if(state, node)
        case ast.For() | ast.AsyncFor():
            iterable = state.evaluate(node.iter)
            run_loop(state, node.target, iterable, lambda: execute_block(state, node.body))
            execute_block(state, node.orelse)
        case ast.While():
            run_loop(state, None, UNKNOWN, lambda: _execute_while_iteration(state, node))
        case ast.With() | ast.AsyncWith():
            _execute_with(state, node)
        case ast.Try() | ast.TryStar():
            with state.override_attributes(catches_exceptions=bool(node.handlers)):
                execute_block(state, node.body)
            _execute_branches(state, [node.orelse, *(handler.body for handler in node.handlers)])
            execute_block(state, node.finalbody)
        case ast.Match():
            with state.override_attributes(
                branch_rows=evaluate_condition(state, node.subject).selection_rows
            ):
                _execute_branches(state, [case.body for case in node.cases])
        case ast.Assert(test=test):
            state.evaluate(test)


def _execute_import(state: State, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        top_level_name = alias.name.partition(".")[0]
        if isinstance(node, ast.ImportFrom):
            name = f"{node.module}.{alias.name}"
        else:
            name = alias.name if alias.asname else top_level_name
        state.scope.variables[alias.asname or top_level_name] = Value(name=name)


def _define_function(state: State, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    function = Function(node, state.scope, state.lines)
    state.scope.variables[node.name] = Value(function=function)
    if any("interact" in ast.unparse(decorator) for decorator in node.decorator_list):
        invoke_function(state, function, [], {})


def _define_class(state: State, node: ast.ClassDef) -> None:
    bases = [state.evaluate(base).fields or {} for base in reversed(node.bases)]
    members = {name: value for base in bases for name, value in islice(base.items(), MAX_ITEMS)}
    with state.override_attributes(scope=Scope(state.scope, members)):
        execute_block(state, node.body)
    constructor = Function(node, Scope(None, members), state.lines)
    state.scope.variables[node.name] = Value(function=constructor, fields=members)


def _execute_with(state: State, node: ast.With | ast.AsyncWith) -> None:
    for item in node.items:
        value = state.evaluate(item.context_expr)
        if item.optional_vars:
            assign_target(state, item.optional_vars, value)
    header = ast.unparse(node.items[0])
    with state.override_attributes(catches_exceptions="raises(" in header or "suppress(" in header):
        execute_block(state, node.body)


def _execute_if(state: State, node: ast.If) -> None:
    condition = evaluate_condition(state, node.test)
    if isinstance(condition.constant, bool) and not (condition.selection_rows or state.loop_depth):
        execute_block(state, node.body if condition.constant else node.orelse)
        return
    outer_rows = state.branch_rows
    state.branch_rows |= condition.selection_rows
    _execute_branches(state, [node.body, node.orelse])
    # After "if is_worse: continue", the rest of the block also depends on the condition.
    if not isinstance(node.body[-1], ast.Continue | ast.Break | ast.Return):
        state.branch_rows = outer_rows


def _execute_while_iteration(state: State, node: ast.While) -> None:
    rows = evaluate_condition(state, node.test).selection_rows
    with state.override_attributes(branch_rows=state.branch_rows | rows):
        execute_block(state, node.body)


def _execute_branches(state: State, bodies: list[list[ast.stmt]]) -> None:
    """Execute each of `bodies` in its own scope, then join the variables that they assign."""
    scopes = [Scope(state.scope) for _ in bodies]
    for scope, body in zip(scopes, bodies, strict=True):
        with state.override_attributes(scope=scope):
            execute_block(state, body)
    joined: dict[str, Value] = {}
    for scope in scopes:
        for name, value in scope.variables.items():
            joined[name] = join_values(joined.get(name, value), value)
    for name, value in joined.items():
        previous = state.scope.find_variable(name)
        if previous and not all(name in scope.variables for scope in scopes):
            value = join_values(value, previous)
        state.scope.variables[name] = value
