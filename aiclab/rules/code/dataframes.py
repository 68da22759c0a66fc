"""The effect of indexing, masks and DataFrame methods on a table's rows."""

import ast

from aiclab.rules.code import api_names
from aiclab.rules.code.parsing import format_expression
from aiclab.rules.code.rows import (
    NEGATIONS,
    RowPredicate,
    make_opaque_predicate,
    make_partition_predicate,
)
from aiclab.rules.code.tags import INTENT_TAGS, Tag
from aiclab.rules.code.values import ALL_COLUMNS, Call, Value, make_sequence, merge_provenance

# Added to negative positions, so that they sort after all positive ones.
END_POSITION = 10**9


def make_predicate(key: str, relation: str, bound: Value, bound_name: str) -> RowPredicate:
    """Return the predicate `key relation bound`. `bound_name` identifies a non-constant bound."""
    relation = {"Eq": "In", "NotEq": "NotIn"}.get(relation, relation)
    if relation not in NEGATIONS:
        return make_opaque_predicate(key)
    bounds = tuple(item.constant for item in bound.items or (bound,))
    if None in bounds:
        return RowPredicate(key, relation, (0,), bound_name)
    return RowPredicate(key, relation, bounds)


def _get_position_key(data: Value) -> str:
    """Return a key for row positions, equal only between tables in the same order."""
    return f"position after {[predicate.key[-40:] for predicate in data.index_predicates]}"


def get_mask_predicates(value: Value) -> tuple[RowPredicate, ...]:
    """Return the predicates of `value` as a row index. A single column is a boolean mask."""
    is_column = value.has_tag(Tag.DATA) and value.rows and len(value.terms) == 1
    if is_column and not value.predicates and not value.has_tag(Tag.MASK):
        return (make_partition_predicate(min(value.terms), True),)
    return value.predicates


def negate_predicates(predicates: tuple[RowPredicate, ...]) -> tuple[RowPredicate, ...]:
    """Return the predicates of the rows that the last of `predicates` excluded."""
    return (predicates[-1].negate_relation(),) if predicates else ()


def slice_rows(data: Value, lower: Value, upper: Value, step: Value, node: ast.Slice) -> Value:
    """Model `data[lower:upper:step]`."""
    key = _get_position_key(data)
    if isinstance(step.constant, int):
        remainder = lower.constant or 0
        return data.filter_rows(RowPredicate(f"{key} mod {step.constant}", "In", (remainder,)))
    predicates = []
    for relation, bound, bound_node in (("GtE", lower, node.lower), ("Lt", upper, node.upper)):
        if bound_node is not None:
            if isinstance(bound.constant, int) and bound.constant < 0:
                bound = Value(constant=END_POSITION + bound.constant)
            predicates.append(make_predicate(key, relation, bound, format_expression(bound_node)))
    return data.filter_rows(*predicates)


def index_table(data: Value, index: Value, key: str) -> Value:
    """Model `data[index]`, where `index` selects rows or columns and `key` identifies it."""
    if predicates := get_mask_predicates(index):
        return data.filter_rows(*predicates)
    if data.has_tag(Tag.GROUP_MAPPING):
        group = data.filter_rows(make_predicate("group", "In", index, key))
        return group.remove_tags(Tag.GROUP_MAPPING)
    if index.has_tag(Tag.RESIDUAL, Tag.PREDICTION, Tag.MASK):
        return data.filter_rows(make_opaque_predicate(key))
    if index.terms or index.selection_rows:
        columns = merge_provenance(
            data, terms=index.terms, literal_time=index.literal_time, predicates=data.predicates
        )
        tags = index.tags & (INTENT_TAGS | {Tag.LOOP_DEPENDENT})
        return columns.add_tags(*tags).mark_selected(index.selection_rows)
    if index.constant is None:
        return data.filter_rows(make_opaque_predicate(key))
    return merge_provenance(data)


def split_rows(values: list[Value], partition_count: int, split_key: str) -> Value:
    """Split each of `values` the same way, as `train_test_split` does."""
    return make_sequence(
        value.filter_rows(make_partition_predicate(split_key, index))
        for value in values
        for index in range(partition_count)
    )


def call_table_method(data: Value, call: Call) -> Value:
    """Model a method of a DataFrame or Series. Most leave the rows unchanged."""
    first = call.get_argument(0, "index", "labels")
    match call.name:
        case "sample":
            return data.filter_rows(make_partition_predicate(call.sample_key))
        case "head":
            position = make_opaque_predicate("head")
            if isinstance(first.constant, int):
                position = RowPredicate(_get_position_key(data), "Lt", (first.constant,))
            return data.filter_rows(make_partition_predicate("ends", 0), position)
        case "tail":
            position = RowPredicate(_get_position_key(data), "GtE", (END_POSITION - 1,))
            return data.filter_rows(make_partition_predicate("ends", 1), position)
        case "reset_index":
            return merge_provenance(data, predicates=data.predicates).add_tags(Tag.INDEX_RESET)
        case "drop" if first.predicates:
            return data.filter_rows(*negate_predicates(first.predicates))
        case "drop" if "columns" in call.keywords or "axis" in call.keywords:
            dropped = call.merged_arguments
            terms = data.terms - dropped.terms or frozenset({ALL_COLUMNS})
            literal_time = max(data.literal_time, dropped.literal_time)
            columns = merge_provenance(data, terms=terms, literal_time=literal_time)
            tags = dropped.tags & {Tag.LOOP_DEPENDENT}
            return columns.add_tags(*tags).mark_selected(dropped.selection_rows)
        case "difference":
            predicates = negate_predicates(first.predicates)
            return data.filter_rows(*predicates).replace(predicates=predicates)
        case "take" | "filter" | "reindex" | "get":
            return index_table(data, call.get_argument(0, "items", "columns"), call.sample_key)
        case "get_group":
            return data.filter_rows(make_predicate("group", "In", first, call.sample_key))
        case "append" | "combine_first":
            return merge_provenance(data, first)
        case name if name in api_names.AGGREGATIONS:
            if data.has_tag(Tag.GROUPBY):
                return merge_provenance(data, predicates=data.predicates).remove_tags(Tag.GROUPBY)
            return merge_provenance(data, rows=frozenset())
        case "groupby" | "resample" | "rolling" | "ewm" | "expanding":
            return merge_provenance(data).add_tags(Tag.GROUPBY)
    return merge_provenance(data, predicates=data.predicates, fields=data.fields)
