"""All-subsets selection: every submodel of one formula."""

import re
from collections.abc import Iterable
from math import comb
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from aiclab.criteria import Criterion, validate_criterion
from aiclab.design.families import FamilyName
from aiclab.design.formula import Term
from aiclab.design.links import LinkName
from aiclab.design.matrix import Design
from aiclab.design.model_frame import DataLike
from aiclab.docstrings import fill_docstring
from aiclab.errors import AiclabError, format_list
from aiclab.fitting.candidates import CandidateSet
from aiclab.results.ranking import Ranking

MAX_LINEAR_MODELS = 2**22
MAX_GLMS = 2**16  # lower, because each GLM needs several passes over the rows


@fill_docstring
def dredge(
    formula: str,
    data: DataLike,
    *,
    family: FamilyName = "gaussian",
    link: LinkName | None = None,
    weights: str | None = None,
    criterion: Criterion = "AIC",
    c_hat: float | None = None,
    fixed: str | Iterable[str] | None = (),
    max_terms: int | None = None,
    mutually_exclusive: Iterable[Iterable[str]] | None = None,
) -> Ranking:
    """Fit every submodel of `formula`, and rank them.

    A submodel has an interaction only if it has the interaction's lower-order terms. The limit is
    4,194,304 linear models, or 65,536 of another family.

    Parameters
    ----------
    {formula}
    {data}
    {family}
    {link}
    {weights}
    {criterion}
    {c_hat}
    fixed : str or list of str, optional
        The terms to keep in every model.
    max_terms : int, optional
        The largest number of terms in a model, counting the fixed ones.
    mutually_exclusive : list of tuples of str, optional
        Groups of terms, such as correlated predictors. A model has at most one term of each group.

    Returns
    -------
    Ranking
        The models, best first, numbered as R's MuMIn package numbers them.

    See Also
    --------
    compare : Rank a set of models that was specified in advance.
    step : Search by adding or dropping one term at a time.

    Examples
    --------
    >>> birds = aiclab.load("paramo")
    >>> ranking = aiclab.dredge("N ~ AR + EL + DEc + DNI", birds)
    >>> len(ranking), ranking.best.formula
    (16, 'N ~ AR + DEc')
    >>> len(aiclab.dredge("N ~ .", birds, fixed="AR", max_terms=2))
    4
    >>> len(aiclab.dredge("N ~ .", birds, mutually_exclusive=[("AR", "EL")]))
    12
    """
    design = Design.from_formula(formula, data, family, weights, link)
    return rank_subsets(design, criterion, fixed, max_terms, c_hat, mutually_exclusive)


def rank_subsets(
    design: Design,
    criterion: str = "AIC",
    fixed: str | Iterable[str] | None = (),
    max_terms: int | None = None,
    c_hat: float | None = None,
    mutually_exclusive: Iterable[Iterable[str]] | None = None,
) -> Ranking:
    """Rank the submodels of `design`. The other parameters are those of `dredge`."""
    criterion, c_hat = validate_criterion(criterion, c_hat, design.family.name)
    fixed_terms = design.find_term_indices(() if fixed is None else fixed)
    exclusive_groups = _find_exclusive_groups(design, mutually_exclusive)
    included = enumerate_subsets(design, fixed_terms, max_terms, exclusive_groups)
    index = pd.Index(compute_model_numbers(design, included, fixed_terms), name="model")
    return Ranking((CandidateSet(design, included),), index, criterion, c_hat)


def enumerate_subsets(
    design: Design,
    fixed_terms: Iterable[int] = (),
    max_terms: int | None = None,
    exclusive_groups: Iterable[list[int]] = (),
) -> np.ndarray:
    """Build the model × term mask of the submodels that respect marginality and the options."""
    term_count = len(design.term_labels)
    forced_terms = design.add_required_terms(fixed_terms)
    free_terms = sorted(set(range(term_count)) - set(forced_terms))
    conflicts: list[set[int]] = [set() for _ in range(term_count)]
    for group in exclusive_groups:
        if len(labels := [design.term_labels[term] for term in group if term in forced_terms]) > 1:
            raise AiclabError(
                f"fixed= keeps {format_list(labels)} in every model, but mutually_exclusive= "
                "allows only one of them."
            )
        for term in group:
            conflicts[term] |= set(group) - {term}
    max_free_count = len(free_terms)
    if max_terms is not None:
        _check_max_terms(max_terms, len(forced_terms))
        max_free_count = min(max_free_count, int(max_terms) - len(forced_terms))
    # The subsets of the unconstrained terms give a lower bound, without allocating anything.
    unconstrained_count = sum(not (design.required_terms[t] or conflicts[t]) for t in free_terms)
    max_size = min(max_free_count, MAX_LINEAR_MODELS.bit_length())
    _check_model_count(sum(comb(unconstrained_count, size) for size in range(max_size + 1)), design)
    # Packing eight terms per byte saves memory until the count is known to be within the limit.
    packed_mask = np.packbits(np.isin(np.arange(term_count), forced_terms)[None], axis=1)
    free_counts = np.zeros(1, np.int16)
    for term in free_terms:
        can_add = free_counts < max_free_count
        for required_term in design.required_terms[term]:
            can_add &= _has_term(packed_mask, required_term)
        for conflicting_term in conflicts[term]:
            can_add &= ~_has_term(packed_mask, conflicting_term)
        _check_model_count(len(packed_mask) + int(can_add.sum()), design)
        repeats = 1 + can_add
        packed_mask, free_counts = packed_mask.repeat(repeats, axis=0), free_counts.repeat(repeats)
        new_rows = repeats.cumsum()[can_add] - 1
        packed_mask[new_rows, term // 8] |= 128 >> term % 8
        free_counts[new_rows] += 1
    return np.unpackbits(packed_mask, axis=1, count=term_count).view(bool)


def compute_model_numbers(
    design: Design, included: np.ndarray, fixed_terms: Iterable[int] = ()
) -> np.ndarray:
    """Compute MuMIn's model numbers: 1 plus a bit for each included term that is not fixed."""
    terms = design.formula.terms
    free_terms = sorted(
        set(range(len(terms))) - set(fixed_terms), key=lambda index: _make_sort_key(terms[index])
    )
    numbers = np.ones(len(included), np.int64 if len(free_terms) < 63 else object)
    for bit, term in enumerate(free_terms):
        numbers[np.flatnonzero(included[:, term])] += 1 << bit
    return numbers


def _has_term(packed_mask: np.ndarray, term: int) -> np.ndarray:
    return packed_mask[:, term // 8] & (128 >> term % 8) > 0


def _find_exclusive_groups(design: Design, groups: object) -> list[list[int]]:
    """Convert `mutually_exclusive` to term indices. A flat list of terms is one group."""
    if groups is None:
        return []
    members: list[Any] = (
        list(groups) if isinstance(groups, Iterable) and not isinstance(groups, str) else [groups]
    )
    if members and all(isinstance(member, str) for member in members):
        members = [members]
    indices = [design.find_term_indices(member) for member in members]
    if any(len(group) < 2 for group in indices):
        raise AiclabError(
            'mutually_exclusive needs groups of two or more terms, such as [("a", "b")], not '
            f"{groups!r}."
        )
    return indices


def _make_sort_key(term: Term) -> tuple[int, str]:
    """Sort by degree, then by name, as MuMIn does. I(x^2) sorts as x^2, next to x."""
    names = sorted(re.sub(r"^I\((.*)\)$", r"\1", variable.label) for variable in term.variable_set)
    return len(names), ":".join(names)


def _check_max_terms(max_terms: object, fixed_count: int) -> None:
    if not isinstance(max_terms, Integral) or int(max_terms) < fixed_count:
        raise AiclabError(
            f"max_terms must be an integer, {fixed_count} or more, not {max_terms!r}. "
            "Fixed terms count towards it."
        )


def _check_model_count(model_count: int, design: Design) -> None:
    limit = MAX_LINEAR_MODELS if design.family.is_linear else MAX_GLMS
    if model_count > limit:
        raise AiclabError(
            f"These {len(design.term_labels)} terms give more than {limit:,} models, the limit for "
            f"this family. Cap their size with max_terms=, keep some terms in "
            "with fixed=, or search with step(). Better still, choose a few models beforehand."
        )
