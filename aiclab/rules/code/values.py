"""Abstract values: what the interpreter knows about a value without computing it."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from aiclab.rules.code.rows import UNKNOWN_ROWS, RowPredicate, RowSet, RowSets
from aiclab.rules.code.tags import Tag

# Collections are truncated to these sizes, so that a step's cost is independent of notebook size.
MAX_ITEMS = 32
MAX_TERMS = 64
MAX_ROW_SETS = 8
ALL_COLUMNS = "."
REGRESSION = "regression"
UNKNOWN_SETTING = "?"

CRITERION_NAME = re.compile(r"(?i)(?<![a-z])(?:[qd]?aicc?|bic|akaike)s?(?![a-z])")
COLUMN_NAME = re.compile(r"(?<![\w.])(?:[^\W\d][\w.]*+(?!\(|=[^=])|\.(?![\w.]))")


@dataclass(frozen=True)
class ModelConfig:
    """What specifies a model besides its terms. Classes of one `kind` fit equivalent models."""

    kind: str
    settings: tuple[str, ...] = ()  # hyperparameters, such as an ARIMA order or a GLM family
    literal_time: int = field(default=0, compare=False)  # of the latest literal in `settings`


type Specification = tuple[frozenset[str], frozenset[ModelConfig]]


@dataclass(frozen=True, eq=False)
class Value:
    """An abstract value. Values computed from it inherit its provenance, but not its structure."""

    # Provenance
    rows: RowSets = frozenset()  # the rows that it holds, or was fitted to
    selection_rows: RowSets = frozenset()  # the rows whose scores selected it
    tags: frozenset[Tag] = frozenset()
    terms: frozenset[str] = frozenset()  # the columns that it names
    response: frozenset[str] = frozenset()
    literal_time: int = 0  # the logical time of a literal, or of the latest to name those columns
    configs: frozenset[ModelConfig] = frozenset()  # of the models that it was computed from
    test_indices: frozenset[int] = frozenset()  # the tests whose results it holds

    # Structure
    constant: Any = None
    name: str = ""  # the dotted name of an import
    predicates: tuple[RowPredicate, ...] = ()  # the rows that it selects as a mask or an index
    items: tuple[Value, ...] | None = None
    fields: dict[Any, Value] | None = None
    function: Function | None = None
    method: tuple[Value, str] | None = None  # the object and attribute that it was read from
    constructor: Call | None = None  # the library call that returned it

    def replace(self, **changes: Any) -> Value:
        # dataclasses.replace validates each field, which triples the cost of this hot path.
        copy = object.__new__(Value)
        vars(copy).update(vars(self), **changes)
        return copy

    def add_tags(self, *tags: Tag, remove: Iterable[Tag] = ()) -> Value:
        return self.replace(tags=self.tags.difference(remove).union(tags))

    def remove_tags(self, *tags: Tag) -> Value:
        return self.add_tags(remove=tags)

    def has_tag(self, *tags: Tag) -> bool:
        """Return whether it has any of `tags`."""
        return not self.tags.isdisjoint(tags)

    @property
    def is_table(self) -> bool:
        """Whether it is data, as opposed to something fitted to data."""
        return self.has_tag(Tag.DATA) and not self.has_tag(Tag.MODEL, Tag.SCORE)

    @property
    def index_predicates(self) -> tuple[RowPredicate, ...]:
        """The predicates that describe its row index."""
        return self.predicates or min(self.rows, key=str, default=UNKNOWN_ROWS).predicates

    @property
    def specification(self) -> Specification:
        """What identifies it as a candidate. A regression is identified by its terms alone."""
        return self.terms, frozenset(c for c in self.configs if c.kind != REGRESSION and c.settings)

    def mark_selected(self, rows: RowSets) -> Value:
        """Return a copy that depends on a selection made on `rows`."""
        if rows <= self.selection_rows:
            return self
        return self.replace(selection_rows=_truncate_set(self.selection_rows | rows), items=None)

    def filter_rows(self, *predicates: RowPredicate) -> Value:
        """Return a copy restricted to the rows that satisfy `predicates`."""
        return merge_provenance(
            self,
            rows=frozenset(rows.add_predicates(predicates) for rows in self.rows),
            predicates=(*self.predicates, *predicates)[-MAX_ITEMS:],
            tags=self.tags - {Tag.INDEX_RESET},
        )


@dataclass
class Scope:
    """The variables of a function call, a branch or the notebook."""

    parent: Scope | None = None
    variables: dict[str, Value] = field(default_factory=dict)
    is_call: bool = False
    has_returned: bool = False

    def find_variable(self, name: str) -> Value | None:
        scope: Scope | None = self
        while scope and name not in scope.variables:
            scope = scope.parent
        return scope.variables[name] if scope else None

    def find_mutation_scope(self, name: str) -> Scope:
        """Return the scope that records an in-place change: this one, unless `name` is nonlocal."""
        scope, is_nonlocal = self, False
        while name not in scope.variables and scope.parent:
            scope, is_nonlocal = scope.parent, is_nonlocal or scope.is_call
        return scope if is_nonlocal else self


@dataclass(frozen=True, eq=False)
class Function:
    """A function or class defined in the notebook, with its cell's source lines."""

    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef
    scope: Scope
    lines: list[str]
    bound_args: tuple[Value, ...] = ()


UNKNOWN = Value()


def _truncate_set[T](members: frozenset[T], max_size: int = MAX_ITEMS) -> frozenset[T]:
    return members if len(members) <= max_size else frozenset(sorted(members, key=str)[:max_size])


def merge_provenance(*values: Value, **changes: Any) -> Value:
    """Return a value computed from `values`, with the fields in `changes` overridden."""
    union = frozenset[Any]().union
    provenance: dict[str, Any] = {
        "rows": _truncate_set(union(*[value.rows for value in values]), MAX_ROW_SETS),
        "selection_rows": _truncate_set(
            union(*[value.selection_rows for value in values]), MAX_ROW_SETS
        ),
        "tags": union(*[value.tags for value in values]),
        "terms": _truncate_set(union(*[value.terms for value in values]), MAX_TERMS),
        "response": _truncate_set(union(*[value.response for value in values])),
        "literal_time": max([value.literal_time for value in values if value.terms], default=0),
        "configs": _truncate_set(union(*[value.configs for value in values])),
        "test_indices": _truncate_set(union(*[value.test_indices for value in values])),
    }
    return UNKNOWN.replace(**provenance | changes)


def join_values(left: Value, right: Value) -> Value:
    """Return a value that may be either `left` or `right`, as after an `if`."""
    if left is right:
        return left
    items = None
    if left.items is not None and right.items is not None and len(left.items) == len(right.items):
        pairs = zip(left.items, right.items, strict=True)
        items = tuple(x if x is y else merge_provenance(x, y) for x, y in pairs)
    return merge_provenance(
        left,
        right,
        name=left.name or right.name,
        function=left.function or right.function,
        predicates=left.predicates or right.predicates,
        constructor=left.constructor or right.constructor,
        items=items,
        fields=next((value.fields for value in (left, right) if value.has_tag(Tag.INSTANCE)), None),
    )


def make_sequence(items: Iterable[Value]) -> Value:
    items = tuple(items)
    return merge_provenance(*items, items=items if len(items) <= MAX_ITEMS else None)


def make_mapping(fields: dict[Any, Value]) -> Value:
    keys = (make_string(key) for key in fields if isinstance(key, str))
    known_fields = fields if len(fields) <= MAX_ITEMS else None
    return merge_provenance(*fields.values(), *keys, fields=known_fields).add_tags(Tag.DICT)


def make_table(source: str) -> Value:
    """Return a value that holds all rows of the table identified by `source`."""
    return Value(rows=frozenset({RowSet(source)}), tags=frozenset({Tag.DATA}))


def make_string(text: str, literal_time: int = 0) -> Value:
    """Return the value of a string, which may be a formula, a column name or a criterion name."""
    text = text[:2000]
    left_side, tilde, right_side = text.rpartition("~")
    tags = set()
    if tilde:
        tags.add(Tag.FORMULA)
    elif len(text) < 20 and CRITERION_NAME.search(text):
        tags.add(Tag.SCORE)
    names_columns = tilde or "+" in text or " " not in text.strip()
    terms = frozenset(COLUMN_NAME.findall(right_side)[:MAX_TERMS] if names_columns else ())
    return Value(
        tags=frozenset(tags),
        terms=terms,
        response=frozenset(COLUMN_NAME.findall(left_side)[:MAX_ITEMS]),
        literal_time=literal_time,
        constant=text,
    )


def make_constant(constant: object) -> Value:
    return make_string(constant) if isinstance(constant, str) else Value(constant=constant)


@dataclass(frozen=True)
class Call:
    """A call's arguments. Two calls have the same `sample_key` only if they draw the same rows."""

    name: str
    args: list[Value]
    keywords: dict[str, Value]
    sample_key: str

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    def get_argument(self, position: int, *keywords: str) -> Value:
        """Return the argument passed by one of `keywords` or at `position`, else `UNKNOWN`."""
        named = [self.keywords[keyword] for keyword in keywords if keyword in self.keywords]
        return next(iter(named + self.args[position : position + 1]), UNKNOWN)

    def get_keyword(self, *keywords: str) -> Value:
        return self.get_argument(len(self.args), *keywords)

    @property
    def merged_arguments(self) -> Value:
        return merge_provenance(*self.args, *self.keywords.values())
