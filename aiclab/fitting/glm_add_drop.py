"""The GLMs that differ from the current one by one term, for stepwise search.

Adding or dropping a weak term barely changes the working weights. So all these models iterate
with the current model's Hessian, updated for that term, and none needs a factorisation of its own.
The score is exact, so they reach the same maximum as with Newton's method. Those that converge
slowly, or whose rank is in doubt, are fitted by `solve_glms` instead.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from aiclab.design.matrix import Design
from aiclab.fitting.batch import FitBatch, build_glm_fits
from aiclab.fitting.glm import solve_glms
from aiclab.fitting.least_squares import BATCH_ELEMENT_COUNT
from aiclab.fitting.likelihood import Likelihood
from aiclab.fitting.newton import GlmSolution, maximize_likelihood
from aiclab.progress import split_batches

MAX_ITERATIONS = 16
TOLERANCE_FACTOR = 1000  # only the log-likelihood is used, and it converges before the coefficients
MAX_TERM_WIDTH = 24  # a wider term changes the weights too much
MIN_WORK = 30_000  # models × rows × columns; below this, fitting each model is as quick
MIN_RESIDUAL_FRACTION = 1e-5  # an added column with a smaller residual norm may be aliased


def fit_glm_options(
    design: Design, included: np.ndarray, terms: np.ndarray, eta: np.ndarray | None = None
) -> tuple[FitBatch, np.ndarray | None]:
    """Fit the model with the term mask `included`, then that model with each of `terms` toggled.

    The fits have no coefficients. Pass the second result as the next step's `eta`, a warm start.
    """
    toggles = np.append(-1, terms)[:, None] == np.arange(len(included))
    column_mask = design.build_column_mask(included ^ toggles)
    objective, theta = np.zeros((2, len(toggles)))
    rank, converged = np.zeros(len(toggles), int), np.zeros(len(toggles), bool)
    is_pending = np.ones(len(toggles), bool)

    def store_solution(options: np.ndarray, solution: GlmSolution) -> None:
        objective[options], _, theta[options], converged[options] = solution

    def solve_options(options: np.ndarray) -> GlmSolution:
        solution = solve_glms(design, column_mask[options], eta)
        store_solution(options, solution)
        rank[options], is_pending[options] = (~np.isnan(solution.coefficients)).sum(axis=1), False
        return solution

    is_large = column_mask.sum() * design.nobs >= MIN_WORK
    if is_large and column_mask[0].any():
        solution = solve_options(np.zeros(1, int))
        if converged[0]:
            eta = design.compute_eta(solution.coefficients)
            current = _CurrentModel(design, column_mask[0], solution.coefficients[0], theta[0])
            widths = np.abs(column_mask.sum(axis=1) - column_mask[0].sum())
            updatable = np.flatnonzero(widths < MAX_TERM_WIDTH)[1:]
            # A batch of only additions, or only removals, takes a quicker branch.
            updatable = updatable[np.argsort(included[terms[updatable - 1]], kind="stable")]
            # Stay in the CPU cache, unless the shared basis is already larger than that.
            batch_size = max(BATCH_ELEMENT_COUNT // (6 * design.nobs), rank[0] // 4)
            for batch in split_batches(len(updatable), batch_size):
                options = updatable[batch]
                batch_terms = terms[options - 1]
                batch_solution, rank[options] = current.fit_toggled_models(
                    batch_terms, included[batch_terms]
                )
                store_solution(options, batch_solution)
                is_pending[options] = ~batch_solution.converged
    if is_pending.any():
        solve_options(np.flatnonzero(is_pending))
    return build_glm_fits(design, GlmSolution(objective, np.empty(0), theta, converged), rank), eta


@dataclass(frozen=True, eq=False)
class _Vectors:
    """Orthonormal vectors, in groups that each belong to one model."""

    vectors: np.ndarray  # vector × element
    models: np.ndarray  # each vector's model, in ascending order

    def add_projection(self, values: np.ndarray, out: np.ndarray, sign: int) -> None:
        """Add `sign` × each model's projection of its row of `values` to that row of `out`."""
        if not len(self.models):
            return
        if np.array_equal(self.models, np.arange(len(values))):  # one vector for each model
            out += (sign * np.vecdot(self.vectors, values))[:, None] * self.vectors
            return
        memberships = self.models == np.arange(len(values))[:, None]
        out += (sign * np.vecdot(self.vectors, values[self.models]) * memberships) @ self.vectors

    def clear_models(self, mask: np.ndarray) -> Self:
        """Remove the vectors of the models in `mask`, keeping every model's index."""
        is_kept = ~mask[self.models]
        return type(self)(self.vectors[is_kept], self.models[is_kept])

    def select_models(self, mask: np.ndarray) -> Self:
        is_kept = mask[self.models]
        return type(self)(self.vectors[is_kept], (mask.cumsum() - 1)[self.models[is_kept]])


@dataclass(frozen=True, eq=False)
class _UpdatedBasis:
    """The current model's basis, with directions removed or added for each model.

    The vectors are orthonormal under the current working weights, so the shared Hessian is the
    identity. A model's "coefficients" are its linear predictor.
    """

    vectors: np.ndarray  # column × row
    dropped: _Vectors  # relative to `vectors`
    added: _Vectors  # with an element for each row

    def combine_columns(self, coefficients: np.ndarray) -> np.ndarray:
        return coefficients

    def compute_step(
        self, score: np.ndarray, curvature: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        gradient = score @ self.vectors.T
        self.dropped.add_projection(gradient, gradient, -1)
        step = gradient @ self.vectors
        self.added.add_projection(score, step, 1)
        return step, np.vecdot(step, score)

    def select_models(self, mask: np.ndarray) -> Self:
        return replace(
            self, dropped=self.dropped.select_models(mask), added=self.added.select_models(mask)
        )


class _CurrentModel:
    """A converged fit, with a basis that is orthonormal under its working weights."""

    def __init__(
        self, design: Design, column_mask: np.ndarray, coefficients: np.ndarray, theta: float
    ) -> None:
        aliased_columns = np.flatnonzero(column_mask & np.isnan(coefficients))
        self.design, self.theta = design, theta
        self.likelihood = likelihood = Likelihood(design, estimates_theta=theta < np.inf)
        self.columns = np.flatnonzero(~np.isnan(coefficients))
        matrix = design.matrix[:, self.columns]
        eta = (matrix @ coefficients[self.columns] + design.offset)[None]
        _, [self.score], [curvature], *_ = likelihood.evaluate_fit(eta, np.full((1, 1), theta))
        self.weights = curvature + 1e-8 * curvature.mean()  # positive in separated rows too
        r_factor = np.linalg.qr(matrix * np.sqrt(self.weights)[:, None], mode="r")
        self.transform = np.linalg.inv(r_factor)
        self.vectors = self.transform.T @ matrix.T
        self.coefficients = r_factor @ coefficients[self.columns]  # relative to `vectors`
        self.spanning_terms = self._find_spanning_terms(aliased_columns, r_factor)

    def fit_toggled_models(
        self, terms: np.ndarray, is_drop: np.ndarray
    ) -> tuple[GlmSolution, np.ndarray]:
        """Fit the models that toggle `terms`, and return their ranks too."""
        is_in_term = terms[:, None] == self.design.column_terms
        # Row j of `transform` gives coefficient j, which must stay 0 once its term is dropped.
        models, positions = np.nonzero(is_in_term[:, self.columns])
        dropped, _ = _orthonormalize_vectors(self.transform[positions], models)
        added, is_aliased = self._build_added_vectors(*np.nonzero(is_in_term & ~is_drop[:, None]))
        is_rank_known = ~np.isin(terms, self.spanning_terms)
        is_rank_known[added.models[is_aliased]] = False
        added, dropped = (group.clear_models(~is_rank_known) for group in (added, dropped))
        initial = np.tile(self.coefficients, (len(terms), 1))
        dropped.add_projection(initial, initial, -1)
        eta = initial @ self.vectors
        # The first Newton step needs no new score, and only an added term has one to take.
        added.add_projection(np.broadcast_to(self.score, eta.shape), eta, 1)
        basis = _UpdatedBasis(self.vectors, dropped, added)
        solution = maximize_likelihood(
            self.likelihood,
            basis,
            eta,
            self.theta,
            MAX_ITERATIONS,
            TOLERANCE_FACTOR,
        )
        solution.converged[:] &= is_rank_known
        if self.likelihood.estimates_theta:  # `solve_glms` compares these with the Poisson limit
            solution.converged[:] &= solution.theta < self.likelihood.max_theta
        elif self.design.family.name == "negbin":
            # The Poisson limit is a maximum only if the score for 1 / theta is negative there.
            y, weights = self.likelihood.y, self.likelihood.weights
            with np.errstate(over="ignore", invalid="ignore"):  # an unconverged fit
                mu = self.design.family.inverse_link(solution.coefficients + self.design.offset)
                solution.converged[:] &= ((y - mu) ** 2 - y) @ weights < 0
        added_count, dropped_count = (
            np.bincount(group.models, minlength=len(terms)) for group in (added, dropped)
        )
        return solution, len(self.columns) + added_count - dropped_count

    def _build_added_vectors(
        self, models: np.ndarray, columns: np.ndarray
    ) -> tuple[_Vectors, np.ndarray]:
        """Orthonormalise `columns` against the basis, and report which of them may be aliased."""
        values, root_weights = self.design.matrix.T[columns], np.sqrt(self.weights)
        weighted = values * self.weights
        norms = np.sqrt(np.vecdot(values, weighted))
        values -= weighted @ self.vectors.T @ self.vectors
        values *= root_weights
        is_new = np.vecdot(values, values) > (1e-12 * norms) ** 2  # the rest are certainly aliased
        added, residual_norms = _orthonormalize_vectors(values[is_new], models[is_new])
        is_aliased = residual_norms <= MIN_RESIDUAL_FRACTION * norms[is_new]
        return replace(added, vectors=added.vectors * (1 / root_weights)), is_aliased

    def _find_spanning_terms(self, aliased_columns: np.ndarray, r_factor: np.ndarray) -> np.ndarray:
        """Find the terms that alias a column of another term, which dropping them would restore."""
        aliased = self.design.matrix[:, aliased_columns]
        loadings = self.vectors @ (aliased * self.weights[:, None])
        contributions = (
            np.abs(self.transform @ loadings) * np.linalg.norm(r_factor, axis=0)[:, None]
        )
        terms = self.design.column_terms
        is_dependency = contributions > 1e-10 * np.linalg.norm(loadings, axis=0)
        is_dependency &= terms[self.columns, None] != terms[aliased_columns]
        return terms[self.columns[is_dependency.any(axis=1)]]


def _orthonormalize_vectors(vectors: np.ndarray, models: np.ndarray) -> tuple[_Vectors, np.ndarray]:
    """Orthonormalise each model's `vectors`, and return their residual norms too."""
    norms = np.sqrt(np.vecdot(vectors, vectors))
    result = vectors * (1 / np.maximum(norms, 1e-300))[:, None]
    for model in np.flatnonzero(np.bincount(models) > 1):
        members = np.flatnonzero(models == model)
        q_factor, r_factor = np.linalg.qr(vectors[members].T)
        norms[members] = 0  # stays for any vectors beyond the dimension
        members = members[: len(r_factor)]
        result[members], norms[members] = q_factor.T, np.abs(r_factor.diagonal())
    return _Vectors(result, models), norms
