"""The selections and tests found so far, and the validity of each test."""

import math
from collections import deque
from dataclasses import dataclass, field

from aiclab.rules.code.rows import UNKNOWN_ROWS, Overlap, compute_overlap
from aiclab.rules.code.selections import (
    VALIDITY_BY_OVERLAP,
    Selection,
    Validity,
    assess_literal_model,
    get_literal_time,
    make_selection,
)
from aiclab.rules.code.tags import Tag
from aiclab.rules.code.values import MAX_ITEMS, Specification, Value, merge_provenance

MAX_SELECTIONS = 8


@dataclass
class TracedTest:
    """A test in the code. `is_trimmed` means that columns without p-values were taken from it."""

    cell_index: int
    quote: str
    validity: Validity
    rule: str
    is_displayed: bool = False
    is_trimmed: bool = False


@dataclass
class Trace:
    """The events in the notebook up to the current statement."""

    cell_index: int = 0
    clock: int = 0  # logical time
    first_selection_cell: int | None = None
    first_comparison_cell: int | None = None
    tests: list[TracedTest] = field(default_factory=list)
    displayed_tests: dict[int, set[int]] = field(default_factory=dict)  # test indices by cell
    selections: deque[Selection] = field(default_factory=lambda: deque(maxlen=MAX_SELECTIONS))
    selected_value_cells: set[int] = field(default_factory=set)  # that read a selection's result
    # Each model whose score was read, with the logical time of reading.
    scored_models: deque[tuple[int, Value]] = field(default_factory=lambda: deque(maxlen=MAX_ITEMS))
    first_fit_times: dict[Specification, int] = field(default_factory=dict)
    first_test_times: dict[Specification, int] = field(default_factory=dict)

    def advance_clock(self) -> int:
        self.clock += 1
        return self.clock

    def record_selection(
        self,
        search_space: Value,
        candidates: tuple[Value, ...] | None = None,
        *,
        ranks_fits: bool = False,
    ) -> Value:
        """Record a selection by score, and return its result.

        `candidates` defaults to the scored models within `search_space`.
        """
        if self.first_selection_cell is None:
            self.first_selection_cell = self.cell_index
        if candidates is None:
            candidates = tuple(
                model
                for _, model in self.scored_models
                if model.terms <= search_space.terms and model.configs <= search_space.configs
            )
        search_space = merge_provenance(search_space)
        time = self.advance_clock()
        self.selections.append(
            make_selection(search_space, candidates, time, ranks_fits=ranks_fits)
        )
        return search_space.mark_selected(search_space.rows or frozenset({UNKNOWN_ROWS}))

    def resolve_condition(self, condition: Value) -> Value:
        """Record a comparison of scores as a selection, now that something depends on it."""
        if condition.has_tag(Tag.SCORE_COMPARISON) and not condition.selection_rows:
            return self.record_selection(condition).remove_tags(Tag.SCORE_COMPARISON, Tag.MASK)
        return condition

    def record_score(self, model: Value) -> None:
        """Record that the score of `model` was read. Two scores allow a manual selection."""
        if model.has_tag(Tag.MODEL) and not model.selection_rows:
            self.scored_models.append((self.advance_clock(), model))
            if self.first_comparison_cell is None and _are_distinct(self._find_competitors(model)):
                self.first_comparison_cell = self.cell_index

    def record_display(self, value: Value) -> None:
        self.displayed_tests.setdefault(self.cell_index, set()).update(value.test_indices)
        for index in value.test_indices:
            self.tests[index].is_displayed = True

    def _find_competitors(self, model: Value, before: float = math.inf) -> list[Value]:
        """Return the models of the same response whose scores were read `before` a time."""
        return [
            other
            for time, other in self.scored_models
            if time < before and other.response == model.response
        ]

    def _infer_manual_selections(self, model: Value) -> list[Selection]:
        """Return the comparison of scores, ranked by no code, that may have chosen `model`."""
        literal_time = get_literal_time(model)
        earlier = [
            other
            for other in self._find_competitors(model, before=literal_time)
            if compute_overlap(model.rows, other.rows) is not Overlap.DISJOINT
        ]
        if _are_distinct(earlier):  # the model was written down after the scores were seen
            time = max(time for time, other in self.scored_models if other in earlier)
            return [make_selection(merge_provenance(*earlier), earlier, time, is_manual=True)]
        competitors = self._find_competitors(model)
        if self.selections or not _are_distinct(competitors):
            return []
        time = max(map(get_literal_time, competitors)) + 1
        return [make_selection(merge_provenance(*competitors), competitors, time, is_manual=True)]

    def assess_validity(self, model: Value) -> Validity:
        """Return the validity of a test of `model` at the current statement."""
        if model.has_tag(Tag.RESIDUAL, Tag.PREDICTION):
            return Validity.ASSUMPTION
        if model.selection_rows:
            return VALIDITY_BY_OVERLAP[compute_overlap(model.rows, model.selection_rows)]
        if model.has_tag(Tag.MODEL) and (model.response or any(model.specification)):
            selections = [*self.selections, *self._infer_manual_selections(model)]
            default = Validity.FIXED
        else:  # Without column names, only a fit that was ranked itself can be recognised.
            selections = [s for s in self.selections if s.ranks_fits and model.configs]
            default = Validity.UNKNOWN if self.selections else Validity.FIXED
        first_fit_time = self.first_fit_times.get(model.specification, math.inf)
        first_test_time = self.first_test_times.get(model.specification, math.inf)
        validities = (
            assess_literal_model(model, selection, first_fit_time, first_test_time)
            for selection in selections
        )
        return min([default, *validities])


def _are_distinct(models: list[Value]) -> bool:
    """Return whether `models` holds at least two different models."""
    looped_count = sum(model.has_tag(Tag.LOOP_DEPENDENT) for model in models)
    return looped_count > 1 or len({(model.terms, model.configs) for model in models}) > 1
