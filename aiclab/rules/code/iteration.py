"""Loops over abstract values."""

import ast
from collections.abc import Callable

from aiclab.rules.code.bindings import assign_target
from aiclab.rules.code.rows import make_partition_predicate
from aiclab.rules.code.state import State
from aiclab.rules.code.tags import Tag
from aiclab.rules.code.values import UNKNOWN, Value, make_constant, make_sequence, merge_provenance

# A longer collection is represented by one merged element.
MAX_UNROLLED_ITEMS = 8


def get_elements(iterable: Value) -> list[Value]:
    """Return the values that a loop over `iterable` receives."""
    fields = iterable.fields
    if iterable.has_tag(Tag.DICT) and fields and len(fields) <= MAX_UNROLLED_ITEMS:
        key_rows = iterable.selection_rows - merge_provenance(*fields.values()).selection_rows
        return [make_constant(key).mark_selected(key_rows) for key in fields]
    if iterable.items and len(iterable.items) <= MAX_UNROLLED_ITEMS:
        return list(iterable.items)
    if iterable.has_tag(Tag.GROUPBY):
        group = iterable.add_tags(Tag.GROUP, remove=[Tag.GROUPBY])
        predicates = (make_partition_predicate("group order", index) for index in range(2))
        return [make_sequence([UNKNOWN, group.filter_rows(predicate)]) for predicate in predicates]
    return [merge_provenance(iterable, predicates=iterable.predicates).remove_tags(Tag.DICT)]


def _mark_loop_dependent(element: Value) -> Value:
    """Tag an `element` that stands for several values."""
    if element.items:
        return make_sequence(item.add_tags(Tag.LOOP_DEPENDENT) for item in element.items)
    return element if element.constant is not None else element.add_tags(Tag.LOOP_DEPENDENT)


def run_loop(
    state: State, target: ast.expr | None, iterable: Value, run_body: Callable[[], None]
) -> None:
    """Unroll a loop over a short collection; run any other twice, for loop-carried values."""
    elements = get_elements(iterable)
    if state.loop_depth > 1:
        elements = elements if len(elements) == 1 else [merge_provenance(*elements)]
    elif len(elements) == 1:
        elements *= 2
    if not iterable.items or len(elements) != len(iterable.items):
        elements = [_mark_loop_dependent(element) for element in elements]
    with state.override_attributes(loop_depth=state.loop_depth + 1):
        for index, element in enumerate(elements):
            if index and state.step_budget < 0:
                break
            if target is not None:
                assign_target(state, target, element)
            run_body()
