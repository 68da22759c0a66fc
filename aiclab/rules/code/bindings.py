"""Binding values to names: assignment, function parameters and instance attributes."""

import ast
from dataclasses import replace
from functools import reduce

from aiclab.rules.code import api_names
from aiclab.rules.code.library_models import get_library_attribute, record_test
from aiclab.rules.code.rows import make_partition_predicate
from aiclab.rules.code.selections import Validity
from aiclab.rules.code.state import State
from aiclab.rules.code.tags import Tag
from aiclab.rules.code.values import (
    CRITERION_NAME,
    MAX_ITEMS,
    UNKNOWN,
    Function,
    Scope,
    Value,
    join_values,
    make_sequence,
    merge_provenance,
)

MAX_CALL_DEPTH = 8


def invoke_function(
    state: State, function: Function, args: list[Value], keywords: dict[str, Value]
) -> Value:
    """Interpret a call of a function or class that the notebook defines."""
    node = function.node
    if isinstance(node, ast.ClassDef):
        return _create_instance(state, function.scope, node, args, keywords)
    stack = state.call_stack
    if state.step_budget < 0 or len(stack) >= MAX_CALL_DEPTH or node in stack:
        return merge_provenance(*args, *keywords.values())
    variables = _bind_arguments(state, node.args, [*function.bound_args, *args], keywords)
    with state.override_attributes(
        scope=Scope(function.scope, variables, is_call=True),
        lines=function.lines,
        call_stack=(*stack, node),
        return_values=[],
        global_names=set(),
    ):
        if isinstance(node, ast.Lambda):
            return state.evaluate(node.body)
        state.execute(node.body)
        result = reduce(join_values, state.return_values or [UNKNOWN])
    is_score = CRITERION_NAME.search(node.name) and not (result.selection_rows or result.items)
    return result.add_tags(Tag.SCORE) if is_score else result


def _bind_arguments(
    state: State, signature: ast.arguments, args: list[Value], keywords: dict[str, Value]
) -> dict[str, Value]:
    positional_names = [arg.arg for arg in signature.posonlyargs + signature.args]
    keyword_names = [arg.arg for arg in signature.kwonlyargs]
    state.step_budget -= len(positional_names) + len(keyword_names)
    defaults: list[tuple[str, ast.expr | None]] = [
        *zip(positional_names[::-1], signature.defaults[::-1], strict=False),
        *zip(keyword_names, signature.kw_defaults, strict=True),
    ]
    variables = dict.fromkeys(positional_names, UNKNOWN)
    variables |= {name: state.evaluate(node) for name, node in defaults}
    variables |= dict(zip(positional_names, args, strict=False)) | keywords
    if signature.vararg:
        variables[signature.vararg.arg] = make_sequence(args[len(positional_names) :])
    if signature.kwarg:
        extra = {name: value for name, value in keywords.items() if name not in positional_names}
        variables[signature.kwarg.arg] = merge_provenance(*extra.values(), fields=extra)
    return variables


def _create_instance(
    state: State, members: Scope, node: ast.ClassDef, args: list[Value], keywords: dict[str, Value]
) -> Value:
    state.step_budget -= len(node.body)
    if state.step_budget < 0:
        return merge_provenance(*args, *keywords.values())
    fields = dict(members.variables)
    instance = Value(fields=fields).add_tags(Tag.INSTANCE)
    if "__init__" not in fields:  # a dataclass or NamedTuple
        targets = [line.target for line in node.body if isinstance(line, ast.AnnAssign)]
        fields |= dict(zip(map(ast.unparse, targets), args, strict=False)) | keywords
    for name, arguments in (("__init__", (args, keywords)), ("__post_init__", ([], {}))):
        if name in fields and (initializer := get_attribute(state, instance, name).function):
            invoke_function(state, initializer, *arguments)
    return instance


def get_attribute(state: State, owner: Value, name: str) -> Value:
    """Interpret `owner.name`. A function read from an instance is bound to it."""
    if not (owner.fields and name in owner.fields):
        return get_library_attribute(state, owner, name)
    attribute = owner.fields[name]
    if not owner.has_tag(Tag.DICT):
        attribute = attribute.mark_selected(owner.selection_rows)
    if not (owner.has_tag(Tag.INSTANCE) and attribute.function):
        return attribute
    node = attribute.function.node
    decorators = " ".join(map(ast.unparse, getattr(node, "decorator_list", ())))
    if "staticmethod" in decorators or isinstance(node, ast.Lambda):
        return attribute
    method = replace(attribute.function, bound_args=(owner,))
    if "property" in decorators:
        return invoke_function(state, method, [], {})
    return attribute.replace(function=method)


def assign_target(state: State, target: ast.expr, value: Value, in_place: bool = False) -> None:
    """Interpret `target = value`. `in_place` means a mutation of the object that `target` names."""
    value = value.mark_selected(state.branch_rows)
    match target:
        case ast.Name(id=name):
            scope = state.scope.find_mutation_scope(name) if in_place else state.scope
            scope = state.global_scope if name in state.global_names else scope
            scope.variables[name] = _tag_by_name(state, name, value)
        case ast.Tuple(elts=targets) | ast.List(elts=targets):
            for element, item in zip(targets, _unpack_value(state, value, targets), strict=False):
                assign_target(state, element, item)
        case ast.Starred(value=element):
            assign_target(state, element, value)
        case ast.Attribute(value=owner, attr=name):
            _set_item(state, owner, Value(constant=name), _tag_by_name(state, name, value))
        case ast.Subscript(value=owner, slice=index):
            _set_item(state, owner, state.evaluate(index), value)


def _unpack_value(state: State, value: Value, targets: list[ast.expr]) -> list[Value]:
    items = list(value.items or ())
    if len(items) >= len(targets) and not any(isinstance(node, ast.Starred) for node in targets):
        return items
    is_x_and_y = any(getattr(target, "id", "").lower() in ("x", "y") for target in targets)
    if not value.is_table or is_x_and_y:
        return [merge_provenance(value)] * len(targets)
    # Tables unpacked from an untraceable call are assumed to be a train/test split.
    split_key = f"draw {state.trace.advance_clock()}"
    return [
        value.filter_rows(make_partition_predicate(split_key, index % 2))
        for index in range(len(targets))
    ]


def _tag_by_name(state: State, name: str, value: Value) -> Value:
    """Add what the variable's name implies: `aic = ...` is a score however it was computed."""
    if CRITERION_NAME.search(name) and not (
        value.has_tag(Tag.MODEL, Tag.FORMULA) or value.function
    ):
        return value.add_tags(Tag.SCORE, remove=[Tag.DATA])
    if api_names.STANDARD_ERROR_NAME.fullmatch(name) and value.has_tag(Tag.MODEL):
        return value.add_tags(Tag.STANDARD_ERROR, remove=[Tag.INTERVAL])
    is_p_value = api_names.P_VALUE_NAME.fullmatch(name) or (
        name == "p" and value.has_tag(Tag.ESTIMATE)
    )
    is_proportion = value.has_tag(Tag.MASK) and not value.has_tag(Tag.TEST_RESULT)
    if is_p_value and is_proportion and value.selection_rows:
        # A permutation test is valid if it repeats the selection on each permutation.
        is_repeated = len(state.trace.selections) > 1
        min_validity = Validity.DOUBTFUL if is_repeated else Validity.SELECTED
        return record_test(state, value, min_validity=min_validity)
    if not (value.terms or value.configs or value.items):
        return value
    if not {"full", "global"}.isdisjoint(name.lower().split("_")):
        return value.add_tags(Tag.FULL_MODEL)
    return value.add_tags(*api_names.infer_intent(name))


def _set_item(state: State, target: ast.expr, key: Value, value: Value) -> None:
    """Interpret `target[key] = value` or `target.key = value`."""
    owner = state.evaluate(target)
    if owner.has_tag(Tag.INSTANCE) and owner.fields is not None:
        previous = owner.fields.get(key.constant, value)
        owner.fields[key.constant] = join_values(previous, value) if state.branch_rows else value
        return
    if owner.name and not owner.rows:
        return
    is_data = owner.is_table and not value.has_tag(Tag.SCORE)
    # Adding a column of residuals to the data does not make the data a selected model.
    updated = owner if is_data else merge_provenance(owner, key, value)
    fields = None
    if key.constant is not None and (is_data or owner.fields is not None):
        fields = (owner.fields or {}) | {key.constant: value}
    if fields is None or len(fields) > MAX_ITEMS:
        updated, fields = updated.remove_tags(Tag.DICT), owner.fields if is_data else None
    assign_target(state, target, updated.replace(fields=fields), in_place=True)
