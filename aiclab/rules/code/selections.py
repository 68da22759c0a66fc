"""Selections, and whether a model written out by hand is the winner of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

from aiclab.rules.code.rows import Overlap, compute_overlap
from aiclab.rules.code.tags import Tag
from aiclab.rules.code.values import ALL_COLUMNS, REGRESSION, UNKNOWN_SETTING, Specification, Value


class Validity(IntEnum):
    """What a test is applied to, ordered from invalid to valid."""

    SELECTED = auto()  # a model selected on the same rows
    DOUBTFUL = auto()  # a model that may have been
    UNKNOWN = auto()  # a model that could not be traced
    HELD_OUT = auto()  # a selected model, on other rows
    FIXED = auto()  # a model that was not selected
    ASSUMPTION = auto()  # an assumption, not a term


VALIDITY_BY_OVERLAP = {
    Overlap.SHARED: Validity.SELECTED,
    Overlap.POSSIBLE: Validity.DOUBTFUL,
    Overlap.DISJOINT: Validity.HELD_OUT,
}


@dataclass(frozen=True)
class Selection:
    """A comparison by score of models within `search_space`."""

    search_space: Value
    time: int
    candidates: frozenset[Specification]  # those that are known
    is_open: bool  # it has other candidates too, from a library's search or a loop
    is_manual: bool  # the scores were read, but no code ranked them
    ranks_fits: bool  # aiclab.compare received the fitted models themselves


def _has_unknown_setting(model: Value) -> bool:
    return any(UNKNOWN_SETTING in config.settings for config in model.configs)


def _is_term_subset(model: Value) -> bool:
    """Return whether `model` stands for the subsets of its terms that a loop fits."""
    has_subsets = len(model.terms - model.response) > 1 or ALL_COLUMNS in model.terms
    return model.has_tag(Tag.LOOP_DEPENDENT) and has_subsets and not _has_unknown_setting(model)


def make_selection(
    search_space: Value,
    candidates: Sequence[Value],
    time: int,
    *,
    is_manual: bool = False,
    ranks_fits: bool = False,
) -> Selection:
    known = frozenset(model.specification for model in candidates if not _is_term_subset(model))
    is_open = (len(known) < 2 and not (is_manual or ranks_fits)) or any(
        model.has_tag(Tag.LOOP_DEPENDENT) or _has_unknown_setting(model) for model in candidates
    )
    return Selection(search_space, time, known, is_open, is_manual, ranks_fits)


def get_literal_time(model: Value) -> int:
    """Return the logical time at which the specification of `model` was complete."""
    _, configs = model.specification
    return max([model.literal_time, *(config.literal_time for config in configs)])


def _get_kinds(value: Value) -> set[str]:
    return {config.kind for config in value.configs}


def _is_unrelated(model: Value, space: Value) -> bool:
    """Return whether `model` has another response, or is of another kind, than the search's."""
    if model.response and space.response and model.response.isdisjoint(space.response):
        return True
    return bool(space.configs) and _get_kinds(space).isdisjoint(_get_kinds(model) or {REGRESSION})


def assess_literal_model(
    model: Value, selection: Selection, first_fit_time: float, first_test_time: float
) -> Validity:
    """Assess a test of a model specified by literals, which may be a copy of the winner.

    `first_fit_time` and `first_test_time` are those of any model with the same specification.
    """
    space = selection.search_space
    if _is_unrelated(model, space):
        return Validity.FIXED
    overlap = compute_overlap(model.rows, space.rows)
    if overlap is Overlap.DISJOINT:
        return Validity.HELD_OUT
    is_looped = model.has_tag(Tag.LOOP_DEPENDENT)
    is_candidate = model.specification in selection.candidates or (is_looped and selection.is_open)
    terms = model.terms - space.response
    is_in_space = terms <= space.terms or ALL_COLUMNS in space.terms
    may_be_listed = selection.is_open and is_in_space and first_fit_time < selection.time
    if selection.ranks_fits and (is_candidate or may_be_listed):
        return Validity.DOUBTFUL if model.has_tag(Tag.PLANNED) else VALIDITY_BY_OVERLAP[overlap]

    # Every candidate was fitted before the selection, so only an earlier test shows a plan.
    first_use_time = first_test_time if is_candidate else first_fit_time
    is_prespecified = is_looped or min(get_literal_time(model), first_use_time) < selection.time
    _, hyperparameters = model.specification
    if model.has_tag(Tag.PLANNED):
        return Validity.FIXED if is_prespecified or not is_in_space else Validity.DOUBTFUL
    may_be_winner = is_candidate or (is_in_space and not is_prespecified)
    if model.has_tag(Tag.WINNER) and (terms or hyperparameters) and may_be_winner:
        return VALIDITY_BY_OVERLAP[overlap]
    has_all_terms = terms == space.terms - space.response or ALL_COLUMNS in terms
    is_full_model = has_all_terms and (model.has_tag(Tag.FULL_MODEL) or not is_candidate)
    if not hyperparameters and (is_full_model or not terms):
        return Validity.FIXED
    if is_prespecified:
        return Validity.DOUBTFUL if is_candidate else Validity.FIXED
    if hyperparameters and not space.configs:  # the search fitted models of an unknown kind
        return Validity.DOUBTFUL
    # A design matrix's columns are traced less exactly than a formula's terms.
    is_inexact = model.has_tag(Tag.MATRIX_MODEL) and not selection.is_manual
    if is_in_space and (is_candidate or selection.is_open or is_inexact):
        return VALIDITY_BY_OVERLAP[overlap]
    is_similar = is_in_space or hyperparameters or len(terms & space.terms) > 1
    return Validity.DOUBTFUL if is_similar else Validity.FIXED
