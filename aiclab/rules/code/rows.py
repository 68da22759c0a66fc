"""Symbolic sets of rows, and whether two of them can intersect."""

import operator
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import Any, NamedTuple

# Keyed by the class names of ast's comparison operators.
RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "In": lambda value, options: value in options,
    "NotIn": lambda value, options: value not in options,
}
NEGATIONS = {"Lt": "GtE", "LtE": "Gt", "Gt": "LtE", "GtE": "Lt", "In": "NotIn", "NotIn": "In"}
MAX_PREDICATES = 6


class Overlap(IntEnum):
    """Whether two sets of rows intersect, in increasing order of certainty that they do."""

    DISJOINT = 1
    POSSIBLE = 2
    SHARED = 3


class RowPredicate(NamedTuple):
    """A condition on rows, such as year < 2020. A bound known only by name is stored as 0."""

    key: str
    relation: str
    bounds: tuple[Any, ...]
    bound_name: str = ""

    @property
    def is_opaque(self) -> bool:
        return self.key.startswith("?")

    def negate_relation(self) -> RowPredicate:
        return self._replace(relation=NEGATIONS[self.relation])

    def accepts_value(self, value: object) -> bool:
        bound = self.bounds if self.relation.endswith("In") else self.bounds[0]
        return RELATIONS[self.relation](value, bound)


def make_partition_predicate(split_key: str, partition_index: int = 0) -> RowPredicate:
    """Return the predicate for one partition of the split identified by `split_key`."""
    return RowPredicate(split_key, "In", (partition_index,))


def make_opaque_predicate(key: str) -> RowPredicate:
    """Return a predicate known only to be disjoint from its own negation."""
    return RowPredicate(f"?{key}", "In", (0,))


class RowSet(NamedTuple):
    """The rows of the table `source` that satisfy all `predicates`."""

    source: str
    predicates: tuple[RowPredicate, ...] = ()

    def add_predicates(self, predicates: Iterable[RowPredicate]) -> RowSet:
        unique = tuple(dict.fromkeys((*self.predicates, *predicates)))
        return RowSet(self.source, unique[-MAX_PREDICATES:])


type RowSets = frozenset[RowSet]

UNKNOWN_ROWS = RowSet("?")


def _are_exclusive(left: RowPredicate, right: RowPredicate) -> bool:
    """Return whether no value satisfies both, by probing at and around each bound."""
    if (left.key, left.bound_name) != (right.key, right.bound_name):
        return False
    bounds = left.bounds + right.bounds
    if all(isinstance(bound, str) for bound in bounds):
        probes = ["", *bounds, *(bound + " " for bound in bounds)]
    elif all(isinstance(bound, int | float) and abs(bound) < 1e15 for bound in bounds):
        step = 1 if all(isinstance(bound, int) and abs(bound) > 1 for bound in bounds) else 1e-6
        probes = [bound + offset for bound in bounds for offset in (-step, 0, step)]
    else:
        return left == right.negate_relation()
    return not any(left.accepts_value(probe) and right.accepts_value(probe) for probe in probes)


def _are_incomparable(left: RowPredicate, right: RowPredicate) -> bool:
    has_different_bounds = left.key == right.key and left.bound_name != right.bound_name
    return left.is_opaque or right.is_opaque or has_different_bounds


def _compute_pair_overlap(left: RowSet, right: RowSet) -> Overlap:
    if UNKNOWN_ROWS.source in (left.source, right.source):
        return Overlap.SHARED
    if left.source != right.source or any(
        _are_exclusive(x, y) for x in left.predicates for y in right.predicates
    ):
        return Overlap.DISJOINT
    left_only = set(left.predicates) - set(right.predicates)
    right_only = set(right.predicates) - set(left.predicates)
    if any(_are_incomparable(x, y) for x in left_only for y in right_only):
        return Overlap.POSSIBLE
    return Overlap.SHARED


def compute_overlap(left: RowSets, right: RowSets) -> Overlap:
    """Return whether any row is in both. Untraced rows are assumed to be the same rows."""
    return max(
        _compute_pair_overlap(x, y) for x in left or {UNKNOWN_ROWS} for y in right or {UNKNOWN_ROWS}
    )
