"""Evaluating expressions to abstract values."""

import ast

from aiclab.rules.code import api_names, dataframes, library_models, operators
from aiclab.rules.code.bindings import assign_target, get_attribute
from aiclab.rules.code.calls import evaluate_call, evaluate_elements
from aiclab.rules.code.iteration import run_loop
from aiclab.rules.code.parsing import format_column_key, format_expression
from aiclab.rules.code.rows import RowSets
from aiclab.rules.code.state import State
from aiclab.rules.code.tags import Tag
from aiclab.rules.code.values import (
    UNKNOWN,
    Function,
    Scope,
    Value,
    join_values,
    make_mapping,
    make_sequence,
    make_string,
    make_table,
    merge_provenance,
)

type Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


def evaluate_expression(state: State, node: ast.AST | None) -> Value:
    state.step_budget -= 1
    evaluate = state.evaluate
    match node:
        case None:
            return UNKNOWN
        case ast.Constant(value=str(text)):
            return make_string(text, state.trace.advance_clock()).add_tags(*state.intent)
        case ast.Constant(value=constant):
            return Value(constant=constant, literal_time=state.trace.advance_clock())
        case ast.Name(id=name):
            variable = state.scope.find_variable(name) or _make_undefined_value(name)
            if variable.selection_rows:
                state.trace.selected_value_cells.add(state.trace.cell_index)
            return variable
        case ast.Attribute(value=owner, attr=name):
            return get_attribute(state, evaluate(owner), name)
        case ast.Call():
            return evaluate_call(state, node)
        case ast.Subscript():
            return _evaluate_subscript(state, node)
        case ast.List(elts=elements) | ast.Tuple(elts=elements) | ast.Set(elts=elements):
            return make_sequence(evaluate_elements(state, elements))
        case ast.Dict():
            return _build_dict([*map(evaluate, node.keys)], [*map(evaluate, node.values)])
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
            return _evaluate_comprehension(state, node)
        case ast.Lambda():
            return Value(function=Function(node, state.scope, state.lines))
        case ast.NamedExpr(target=target, value=value):
            assign_target(state, target, evaluate(value))
            return evaluate(target)
        case ast.IfExp():
            rows = evaluate_condition(state, node.test).selection_rows
            return join_values(evaluate(node.body), evaluate(node.orelse)).mark_selected(rows)
        case ast.BinOp(left=left, op=op, right=right):
            return operators.apply_binary_operator(
                evaluate(left), op, evaluate(right), state.trace.advance_clock()
            )
        case ast.Compare():
            return _evaluate_comparison(state, node)
        case ast.UnaryOp():
            return operators.apply_unary_operator(node.op, evaluate(node.operand))
        case ast.JoinedStr():
            return operators.concatenate_strings([evaluate(part) for part in node.values])
        case ast.FormattedValue(value=value) | ast.Await(value=value):
            return evaluate(value)
    children = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
    return merge_provenance(*map(evaluate, children))


def evaluate_condition(state: State, node: ast.expr) -> Value:
    """Evaluate an expression that decides a branch or an index."""
    return state.trace.resolve_condition(state.evaluate(node))


def _make_undefined_value(name: str) -> Value:
    """Treat a name from a missing cell as a library, a function or a separate table."""
    return Value(name=name) if name in api_names.LIBRARIES else make_table(name).replace(name=name)


def _build_dict(keys: list[Value], values: list[Value]) -> Value:
    if any(key.constant is None for key in keys):
        merged = merge_provenance(*keys, *values)
        return merged.add_tags(Tag.GROUP_MAPPING) if merged.has_tag(Tag.GROUP) else merged
    fields = {}
    for key, value in zip(keys, values, strict=True):
        is_planned = api_names.PLANNED_WORDING.search(str(key.constant))
        fields[key.constant] = value.add_tags(Tag.PLANNED) if is_planned else value
    return make_mapping(fields)


def _evaluate_comprehension(state: State, node: Comprehension) -> Value:
    keys: list[Value] = []
    values: list[Value] = []

    def run_clause(index: int, selection_rows: RowSets) -> None:
        if index < len(node.generators):
            clause = node.generators[index]

            def run_body() -> None:
                rows = (evaluate_condition(state, test).selection_rows for test in clause.ifs)
                run_clause(index + 1, selection_rows.union(*rows))

            run_loop(state, clause.target, state.evaluate(clause.iter), run_body)
        elif isinstance(node, ast.DictComp):
            keys.append(state.evaluate(node.key))
            values.append(state.evaluate(node.value).mark_selected(selection_rows))
        else:
            values.append(state.evaluate(node.elt).mark_selected(selection_rows))

    with state.override_attributes(scope=Scope(state.scope)):
        run_clause(0, frozenset())
    if keys:
        return _build_dict(keys, values)
    match node.generators[0].ifs:
        case [ast.Compare(ops=[ast.NotIn()], comparators=[ast.Name() as excluded])]:
            # [row for row in all_rows if row not in train]
            if predicates := dataframes.negate_predicates(state.evaluate(excluded).predicates):
                return merge_provenance(*values, predicates=predicates)
    return make_sequence(values)


def _evaluate_subscript(state: State, node: ast.Subscript) -> Value:
    result = state.evaluate(node.value)
    indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    for axis, index in enumerate(indices):
        if axis and result.has_tag(Tag.TEST_TABLE) and _omits_test_columns(state, index):
            result = library_models.drop_p_values(state.trace, result)
        elif not isinstance(index, ast.Slice):
            result = _apply_index(state, result, index)
        elif not axis:
            result = _apply_slice(state, result, index)
    return result


def _omits_test_columns(state: State, index: ast.expr) -> bool:
    """Return whether a positional column `index` omits a summary's columns 2 and 3, t and p."""
    if isinstance(index, ast.Slice):
        return state.evaluate(index.upper).constant in (1, 2)
    positions = state.evaluate(index).items or [UNKNOWN]
    return all(position.constant in (0, 1, 4, 5, -1, -2) for position in positions)


def _apply_slice(state: State, owner: Value, node: ast.Slice) -> Value:
    lower, upper, step = map(state.evaluate, (node.lower, node.upper, node.step))
    if owner.has_tag(Tag.MODEL, Tag.FORMULA) or (owner.terms and not owner.rows):
        return merge_provenance(owner).mark_selected(lower.selection_rows | upper.selection_rows)
    return dataframes.slice_rows(owner, lower, upper, step, node)


def _apply_index(state: State, owner: Value, node: ast.expr) -> Value:
    index = evaluate_condition(state, node)
    key = index.constant
    if owner.items and isinstance(key, int) and -len(owner.items) <= key < len(owner.items):
        return owner.items[key].mark_selected(index.selection_rows)
    if owner.fields and key in owner.fields:
        item = owner.fields[key].mark_selected(index.selection_rows)
        return item.add_tags(*index.tags & {Tag.SCORE})
    if owner.is_table and not owner.has_tag(Tag.DICT):
        return dataframes.index_table(owner, index, format_column_key(node))
    return library_models.index_result(state.trace, owner, index)


def _evaluate_comparison(state: State, node: ast.Compare) -> Value:
    """Evaluate a comparison, which may be a test, a comparison of scores or a row mask."""
    operands = [state.evaluate(operand) for operand in (node.left, *node.comparators)]
    left, right = operands[:2]
    mask = merge_provenance(*operands).add_tags(Tag.MASK)
    relation = type(node.ops[0]).__name__
    if relation in ("Eq", "NotEq") and all(isinstance(value.constant, str) for value in operands):
        is_true = (left.constant == right.constant) == (relation == "Eq")
        return Value(constant=is_true, selection_rows=mask.selection_rows)
    compares_labels = isinstance(right.constant, str) and not left.has_tag(Tag.DATA)
    if relation.startswith("Is") or compares_labels:
        return mask.remove_tags(Tag.SCORE)
    if rule := operators.detect_manual_test(operands, mask):
        return library_models.record_test(state, mask, rule=rule)
    # Comparing one score with a number selects nothing; comparing a difference of scores does.
    has_number = any(value.constant and not value.tags for value in operands)
    is_relative = mask.has_tag(Tag.SCORE_DIFFERENCE) or not has_number
    if mask.has_tag(Tag.SCORE) and mask.rows and is_relative and not mask.has_tag(Tag.TEST_RESULT):
        return mask.add_tags(Tag.SCORE_COMPARISON)
    if mask.has_tag(Tag.MODEL) or (left.terms and not left.has_tag(Tag.DATA)):
        return mask
    key, bound_name = format_column_key(node.left), format_expression(node.comparators[0])
    return mask.replace(predicates=(dataframes.make_predicate(key, relation, right, bound_name),))
