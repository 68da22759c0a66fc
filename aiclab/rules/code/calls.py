"""Interpreting calls: of the notebook's functions, of built-ins and of libraries."""

import ast

from aiclab.rules.code import api_names, library_models
from aiclab.rules.code.bindings import assign_target, get_attribute, invoke_function
from aiclab.rules.code.dataframes import make_predicate
from aiclab.rules.code.iteration import get_elements
from aiclab.rules.code.parsing import format_column_key, format_expression, parse_statements
from aiclab.rules.code.rows import make_opaque_predicate
from aiclab.rules.code.state import State
from aiclab.rules.code.tags import Tag
from aiclab.rules.code.values import (
    CRITERION_NAME,
    MAX_ITEMS,
    UNKNOWN,
    Call,
    Value,
    make_constant,
    make_mapping,
    make_sequence,
    merge_provenance,
)


def evaluate_elements(state: State, nodes: list[ast.expr]) -> list[Value]:
    """Evaluate positional arguments or the elements of a list, expanding starred ones."""
    values: list[Value] = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            iterable = state.evaluate(node.value)
            values += iterable.items or [iterable]
        else:
            values.append(state.evaluate(node))
    return values


def evaluate_call(state: State, node: ast.Call) -> Value:
    callee = state.evaluate(node.func)
    args = evaluate_elements(state, node.args)
    keywords: dict[str, Value] = {}
    for keyword in node.keywords:
        value = state.evaluate(keyword.value)
        keywords |= {keyword.arg: value} if keyword.arg else value.fields or {"**": value}
    result = _call_value(state, callee, args, keywords, node)
    if isinstance(node.func, ast.Attribute) and callee.method:
        if updated := _get_mutated_owner(state, *callee.method, args, keywords, result):
            assign_target(state, node.func.value, updated, in_place=True)
    elif callee.name.endswith("heappush") and node.args:
        assign_target(state, node.args[0], merge_provenance(*args))
    return result


def display_value(state: State, value: Value) -> None:
    """Record that `value` is displayed, and invoke its repr methods."""
    state.trace.record_display(value)
    if value.has_tag(Tag.INSTANCE):
        for name in api_names.REPR_METHODS:
            if method := get_attribute(state, value, name).function:
                invoke_function(state, method, [], {})


def _call_value(
    state: State, callee: Value, args: list[Value], keywords: dict[str, Value], node: ast.Call
) -> Value:
    """Call `callee`, directly or as a callback of the call `node`."""
    if callee.has_tag(Tag.INSTANCE) and callee.fields and "__call__" in callee.fields:
        callee = get_attribute(state, callee, "__call__")
    if callee.function:
        result = invoke_function(state, callee.function, args, keywords)
        return result.mark_selected(callee.selection_rows)
    if callee.has_tag(Tag.PARTIAL) and callee.items and callee.fields is not None:
        wrapped, *bound_args = callee.items
        return _call_value(state, wrapped, bound_args + args, callee.fields | keywords, node)
    owner, qualified_name = callee.method or (None, callee.name)
    call = Call(qualified_name, args, keywords, _make_sample_key(state, keywords))
    name = call.short_name
    if name in api_names.DISPLAY_FUNCTIONS and owner is None:
        for arg in args:
            display_value(state, arg)
    if name in api_names.ORDERING_FUNCTIONS:
        return _call_ordering(state, owner, call, node)
    if special := _call_higher_order(state, name, owner, call, node) or _call_container(
        name, owner, call
    ):
        return special
    if owner is not None:
        mask = _call_comparison_method(owner, call, node)
        return mask or library_models.call_library_method(state, owner, call)
    if callee.has_tag(Tag.GETTER) and callee.items and args:
        attributes = [_get_attribute_path(state, args[0], path) for path in callee.items]
        if callee.has_tag(Tag.METHOD_CALLER):
            return _call_value(state, attributes[0], [], {}, node)
        return attributes[0] if len(attributes) == 1 else make_sequence(attributes)
    if not name:
        return merge_provenance(callee, call.merged_arguments)
    return library_models.call_library_function(state, call)


def _make_sample_key(state: State, keywords: dict[str, Value]) -> str:
    seed = keywords.get("random_state", UNKNOWN).constant
    if seed is None:
        return f"draw {state.trace.advance_clock()}"
    sizes = [keywords.get(name, UNKNOWN).constant for name in ("frac", "n", "test_size")]
    return f"seed {seed!s:.40} {sizes!s:.80}"


def _get_attribute_path(state: State, owner: Value, path: Value) -> Value:
    for name in str(path.constant).split(".")[:4]:
        owner = get_attribute(state, owner, name)
    return owner


def _call_ordering(state: State, owner: Value | None, call: Call, node: ast.Call) -> Value:
    """Interpret a sort or a minimum, which is a selection if its key is a score."""
    collection = sort_key = merge_provenance(*([owner] if owner else call.args))
    if key_function := call.keywords.get("key"):
        iterable = owner or (call.args[0] if len(call.args) == 1 else make_sequence(call.args))
        sort_key = merge_provenance(
            *(_call_value(state, key_function, [item], {}, node) for item in get_elements(iterable))
        )
    elif owner and (columns := call.get_argument(len(call.args) - 1, "by", "columns")).terms:
        column = library_models.index_result(state.trace, owner, (columns.items or [columns])[0])
        sort_key = merge_provenance(column, columns.replace(terms=frozenset()))
    is_selected_test = collection.has_tag(Tag.TEST_RESULT) and collection.selection_rows
    if is_selected_test or not sort_key.has_tag(Tag.SCORE):
        return collection.replace(predicates=(owner or call.get_argument(0)).predicates)
    search_space = merge_provenance(collection, sort_key, rows=sort_key.rows or collection.rows)
    return state.trace.record_selection(search_space).remove_tags(Tag.DICT, Tag.DATA)


def _evaluate_source(state: State, source: str) -> Value:
    """Evaluate the expressions in a string, and return the value of the last."""
    state.step_budget -= len(source)
    nodes = [node.value for node in parse_statements(source) if isinstance(node, ast.Expr)]
    return [UNKNOWN, *map(state.evaluate, nodes)][-1]


def _call_higher_order(
    state: State, name: str, owner: Value | None, call: Call, node: ast.Call
) -> Value | None:
    """Interpret a call that takes a function, or code in a string. Return None for any other."""
    first, second = call.get_argument(0), call.get_argument(1)
    takes_string = isinstance(first.constant, str)

    def call_first(*args: Value) -> Value:
        return _call_value(state, first, list(args), {}, node)

    match name:
        case "getattr" if isinstance(second.constant, str):
            return get_attribute(state, first, second.constant)
        case "attrgetter" | "itemgetter" if takes_string:
            return Value(items=tuple(call.args[:MAX_ITEMS])).add_tags(Tag.GETTER)
        case "methodcaller" if takes_string:
            return Value(items=(first,)).add_tags(Tag.GETTER, Tag.METHOD_CALLER)
        case "eval" | "exec" if owner is None and takes_string:
            return _evaluate_source(state, first.constant) if state.step_budget > 0 else UNKNOWN
        case _ if name in api_names.CALLBACK_REGISTRARS and first.function:
            return invoke_function(state, first.function, [], {})
        case "reduce" if first.function:
            return call_first(merge_provenance(second), merge_provenance(second))
        case "filter" if owner is None and first.function:
            condition = state.trace.resolve_condition(call_first(merge_provenance(second)))
            return merge_provenance(second).mark_selected(condition.selection_rows)
        case "partial" if call.args:
            wrapped = first.items or () if first.has_tag(Tag.PARTIAL) else (first,)
            items = (*wrapped, *call.args[1:])[:MAX_ITEMS]
            return Value(items=items, fields=call.keywords).add_tags(Tag.PARTIAL)
        case "map" if owner is None and len(call.args) > 1:
            return make_sequence(map(call_first, get_elements(second)))
        case "map" | "apply" | "pipe" if owner and (first.function or first.name):
            return call_first(owner, *call.args[1:])
        case "query" if owner and takes_string:
            return _call_query(state, owner, first.constant)
    return None


def _call_query(state: State, table: Value, condition: str) -> Value:
    if (table.has_tag(Tag.SCORE) and CRITERION_NAME.search(condition)) or "delta" in condition:
        return state.trace.record_selection(table)
    predicates = _evaluate_source(state, condition.replace("@", "")).predicates
    return table.filter_rows(*predicates or [make_opaque_predicate(condition)])


def _call_container(name: str, owner: Value | None, call: Call) -> Value | None:
    """Interpret a built-in that keeps the items of a container distinct, or return None."""
    first = call.get_argument(0)
    if owner is not None:
        fields = owner.fields if owner.has_tag(Tag.DICT) else None
        match name:
            case "items" if fields:
                pairs = ([make_constant(key), value] for key, value in fields.items())
                return make_sequence(map(make_sequence, pairs))
            case "values" if fields:
                return make_sequence(fields.values())
            case "get" if fields:
                return fields.get(first.constant)
        return None
    match name:
        case "dict" | "SimpleNamespace" if call.keywords:
            return make_mapping(dict(call.keywords))
        case "next":
            return get_elements(first)[0]
        case "enumerate":
            return make_sequence(make_sequence([UNKNOWN, item]) for item in get_elements(first))
        case "zip" if call.args:
            columns = [get_elements(arg) for arg in call.args]
            if len({len(column) for column in columns}) > 1:
                columns = [[merge_provenance(*column)] for column in columns]
            return make_sequence(map(make_sequence, zip(*columns, strict=True)))
    return None


def _call_comparison_method(column: Value, call: Call, node: ast.Call) -> Value | None:
    """Interpret a Series method that returns a mask, such as `isin`, or return None."""
    if not (column.has_tag(Tag.DATA) and isinstance(node.func, ast.Attribute) and node.args):
        return None
    key, first = format_column_key(node.func.value), call.get_argument(0)
    if call.name == "isin" and (first.predicates or first.rows):
        predicates = first.index_predicates
    elif call.name == "between":
        predicates = (
            make_predicate(key, "GtE", first, call.sample_key),
            make_predicate(key, "LtE", call.get_argument(1), call.sample_key),
        )
    elif relation := api_names.COMPARISON_METHODS.get(call.name):
        predicates = (make_predicate(key, relation, first, format_expression(node.args[0])),)
    else:
        return None
    return merge_provenance(column, predicates=predicates).add_tags(Tag.MASK)


def _get_mutated_owner(
    state: State,
    owner: Value,
    name: str,
    args: list[Value],
    keywords: dict[str, Value],
    result: Value,
) -> Value | None:
    """Return the new value of `owner` if its method `name` mutates it, else None."""
    is_in_place = keywords.get("inplace", UNKNOWN).constant is True
    is_fitted_in_place = owner.has_tag(Tag.SELECTOR) or (result.constructor and not owner.rows)
    if name == "sort" or is_in_place or (name in ("fit", "gridsearch") and is_fitted_in_place):
        return result
    if name == "append" and owner.items is not None and len(owner.items) < MAX_ITEMS:
        items = (*owner.items, *(arg.mark_selected(state.branch_rows) for arg in args))
        return merge_provenance(owner, *items[-1:], items=items)
    if name not in api_names.MUTATING_METHODS:
        return None
    merged = merge_provenance(owner, *args, *keywords.values())
    # A list of a table's column names is traced as that table.
    if owner.is_table:
        return owner.mark_selected(merged.selection_rows)
    return merged.remove_tags(Tag.DICT)
