"""The stepwise search algorithm, vectorised over data sets. Each data set is one run.

At each step, option 0 keeps the current model, and option 1 + i adds or drops term i.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from aiclab.criteria import TIE_TOLERANCE, Criterion
from aiclab.design.matrix import Design
from aiclab.fitting.batch import FitBatch, build_linear_fits, compute_exact_fit_threshold
from aiclab.fitting.glm_add_drop import fit_glm_options
from aiclab.fitting.incremental import IncrementalLeastSquares
from aiclab.fitting.least_squares import LeastSquaresSolution

type Direction = Literal["both", "backward", "forward"]

DIRECTIONS: tuple[Direction, ...] = ("both", "backward", "forward")


class SearchStep(NamedTuple):
    """One step of all the runs that have not yet stopped."""

    run_indices: np.ndarray
    included: np.ndarray  # run × term mask, before the move
    offered: np.ndarray  # run × option mask
    fits: FitBatch  # one for each offered option, in row-major order
    choice: np.ndarray  # each run's chosen option


@dataclass(frozen=True, eq=False)
class StepwiseSearch:
    """A search among the terms of `design`, on its own data or on those of `r_factors`."""

    design: Design
    criterion: Criterion
    direction: Direction
    r_factors: np.ndarray | None = None  # one for each run; linear designs only
    nobs: int | None = None  # the number of rows in each run

    def iterate_steps(self, start_terms: list[int], lower_terms: list[int]) -> Iterator[SearchStep]:
        """Search from the term indices `start_terms`, never dropping those in `lower_terms`."""
        term_count = len(self.design.term_labels)
        requires = np.zeros((term_count, term_count), np.float32)
        for term_index, required_terms in enumerate(self.design.required_terms):
            if required_terms:
                requires[term_index, list(required_terms)] = 1
        r_factors = self.design.r_factor if self.r_factors is None else self.r_factors
        run_indices = np.arange(len(r_factors))
        included = np.zeros((len(r_factors), term_count), bool)
        included[:, start_terms] = True
        is_droppable = np.full(term_count, self.direction != "forward")
        is_droppable[lower_terms] = False
        # A model's terms are sorted by degree, then by order of entry. Excluded terms sort last.
        degree_keys = 1e6 * np.array([len(term.variable_set) for term in self.design.formula.terms])
        excluded_keys = 1e12 + np.arange(term_count)
        sort_keys = np.tile(degree_keys, (len(run_indices), 1))
        sort_keys[:, start_terms] += np.arange(len(start_terms))
        solver = (
            IncrementalLeastSquares(self.design, r_factors)
            if self.design.family.is_linear
            else None
        )
        exact_fit_threshold = compute_exact_fit_threshold(r_factors)
        eta = None
        for entry_count in count(len(start_terms)):
            can_drop = included & is_droppable & (included @ requires == 0)
            can_add = ~included & (~included @ requires.T == 0) & (self.direction != "backward")
            offered = np.ones((len(run_indices), 1 + term_count), bool)
            offered[:, 1:] = can_drop | can_add
            if solver:
                rss, rank = solver.compute_options(included, offered[:, 1:])
                solution = LeastSquaresSolution(rss[offered], rank[offered], np.empty(0))
                threshold = exact_fit_threshold[run_indices[offered.nonzero()[0]]]
                fits = build_linear_fits(
                    self.design, self.nobs or self.design.nobs, solution, threshold
                )
            else:
                terms = np.flatnonzero(offered[0, 1:])
                fits, eta = fit_glm_options(self.design, included[0], terms, eta)
            scores, rank = np.full((2, *offered.shape), np.inf)
            scores[offered], rank[offered] = fits.compute_scores(self.criterion), fits.rank
            choice = _choose_option(
                scores, rank, can_drop, np.where(included, sort_keys, excluded_keys)
            )
            yield SearchStep(run_indices, included, offered, fits, choice)
            if not (is_active := choice > 0).any():
                return
            if solver and not is_active.all():
                solver.select_runs(is_active)
            run_indices, toggled_terms = run_indices[is_active], choice[is_active] - 1
            included, sort_keys = included[is_active], sort_keys[is_active]
            rows = np.arange(len(run_indices))
            included[rows, toggled_terms] ^= True
            sort_keys[rows, toggled_terms] = degree_keys[toggled_terms] + entry_count


def _choose_option(
    scores: np.ndarray, rank: np.ndarray, can_drop: np.ndarray, sort_keys: np.ndarray
) -> np.ndarray:
    """Choose each run's lowest score. Ties go to option 0, then to the lowest of `sort_keys`."""
    if not sort_keys.shape[1]:
        return np.zeros(len(scores), int)
    is_aliased = rank[:, 1:] == rank[:, :1]  # the term uses no df
    move_scores = np.where(is_aliased, np.inf, scores[:, 1:])
    best_score = move_scores.min(axis=1)
    is_best = move_scores <= best_score[:, None] + TIE_TOLERANCE
    choice = 1 + np.where(is_best, sort_keys, np.inf).argmin(axis=1)
    choice[~(best_score + TIE_TOLERANCE < scores[:, 0])] = 0
    # As in R, aliased terms are dropped before any other move, the last one first.
    if not (must_drop := is_aliased & can_drop).any():
        return choice
    last_aliased_option = 1 + np.where(must_drop, sort_keys, -1).argmax(axis=1)
    return np.where(must_drop.any(axis=1), last_aliased_option, choice)
