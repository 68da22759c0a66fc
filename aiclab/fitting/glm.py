"""Generalised linear models, fitted in batches by Newton's method."""

from collections.abc import Iterator

import numpy as np

from aiclab.design.matrix import Design
from aiclab.design.qr import compute_rank_tolerance, orthonormalize_vectors
from aiclab.fitting.bases import ColumnProducts, OrthonormalBasis, ProductBasis
from aiclab.fitting.least_squares import BATCH_ELEMENT_COUNT, pack_columns
from aiclab.fitting.likelihood import Likelihood
from aiclab.fitting.newton import Basis, GlmSolution, maximize_likelihood
from aiclab.progress import split_batches, track_progress

MAX_TRIAL_ITERATIONS = 30
BARRIER_COUNT = 8
EXTRA_START_MEAN_SHARES = (1e-6, 1)  # start at the response, as R does, and at its mean
MAX_NARROW_WIDTH = 32  # wider models are batched separately
MAX_SPARSE_DENSITY = 0.4
MAX_DENSE_PRODUCT_COUNT = 2**25  # rows × pairs of columns
MIN_DENSE_SQUARED_PIVOT = 1e-3  # strict, as orthonormal bases of dense columns cost little more
MIN_WARM_START_WORK = 50_000  # models × rows; below this, the extra fit costs more than it saves


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def solve_glms(
    design: Design, column_mask: np.ndarray, initial_eta: np.ndarray | None = None
) -> GlmSolution:
    """Maximise the likelihood for each row of `column_mask`, a model × column mask.

    The coefficient of an excluded or aliased column is NaN. `initial_eta` is the linear predictor
    of a similar model, for a warm start. In a large set, it defaults to that of the largest model.
    """
    model_count, family = len(column_mask), design.family
    if family.has_local_maxima:
        initial_eta = None  # the start decides which maximum is found
    elif (
        initial_eta is None and model_count > 8 and model_count * design.nobs > MIN_WARM_START_WORK
    ):
        largest = solve_glms(design, column_mask[[column_mask.sum(axis=1).argmax()]])
        initial_eta = design.compute_eta(largest.coefficients) if largest.converged[0] else None
    solution = GlmSolution(
        objective=np.empty(model_count),
        coefficients=np.full(column_mask.shape, np.nan),
        theta=np.empty(model_count),
        converged=np.zeros(model_count, bool),
    )
    is_wide = column_mask.sum(axis=1) > MAX_NARROW_WIDTH

    def solve_pending_models(eta: np.ndarray | None, is_trial: bool) -> None:
        solvers = _build_solvers(design, eta, is_trial)
        for is_in_group in (~solution.converged & ~is_wide, ~solution.converged & is_wide):
            if not len(group := np.flatnonzero(is_in_group)):
                continue
            for indices, columns, basis in _iterate_bases(design, column_mask[group]):
                batch, models = _find_best_solution(solvers, basis), group[indices]
                coefficients = basis.convert_coefficients(batch.coefficients)
                coefficients[~basis.is_used] = np.nan
                solution.coefficients[models[:, None], columns] = coefficients
                solution.objective[models], solution.theta[models] = batch.objective, batch.theta
                solution.converged[models] = batch.converged

    if initial_eta is not None or design.family.is_constrained:
        solve_pending_models(initial_eta, is_trial=True)
    if not solution.converged.all():
        solve_pending_models(None, is_trial=False)
    return solution


def _build_solvers(design: Design, eta: np.ndarray | None, is_trial: bool) -> list[_NewtonSolver]:
    """Build a solver that starts from `eta`, and one for each other maximum that may exist."""
    family = design.family
    solvers = [_NewtonSolver(design, eta, is_trial, estimates_theta=False)]
    if family.name == "negbin":  # the Poisson limit may be a separate maximum
        solvers.append(_NewtonSolver(design, eta, is_trial, estimates_theta=True))
    elif family.has_local_maxima and family.link.name != "log":
        likelihood = solvers[0].likelihood
        for share in EXTRA_START_MEAN_SHARES:
            mean = (1 - share) * likelihood.y.clip(0) + share * likelihood.response_mean
            start = family.link.compute_eta(mean[None])
            solvers.append(_NewtonSolver(design, start, is_trial, estimates_theta=False))
    return solvers


def _find_best_solution(solvers: list[_NewtonSolver], basis: Basis) -> GlmSolution:
    """Fit the models of `basis` with each of `solvers`, and keep each model's highest maximum."""
    best = solvers[0].solve_batch(basis)
    for solver in solvers[1:]:
        other = solver.solve_batch(basis)
        use_other = other.objective > best.objective
        if solver.likelihood.estimates_theta:  # the Poisson limit must not hide a failure
            use_other |= ~other.converged
        else:
            use_other &= other.converged
        for values, other_values in zip(best, other, strict=True):
            values[use_other] = other_values[use_other]
    return best


def _iterate_bases(
    design: Design, column_mask: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, OrthonormalBasis | ProductBasis]]:
    """Yield each batch's indices in `column_mask`, its packed column indices, and its basis."""
    is_nonzero = design.r_factor[0, :, :-1].any(axis=0)  # an empty cell's column is all zero
    columns = np.flatnonzero(column_mask.any(axis=0) & is_nonzero)
    is_estimated = _find_unaliased(design.r_factor[..., columns], column_mask[:, columns])
    is_ever_estimated = is_estimated.any(axis=0)
    columns, is_estimated = columns[is_ever_estimated], is_estimated[:, is_ever_estimated]
    rank = is_estimated.sum(axis=1)
    products, width = _build_products(design, columns, rank), int(rank.max(initial=1))
    # A pass over the products is shared by several models, however many rows there are.
    model_size = min(4 * design.nobs, 2**15) + width**2 if products else 2 * design.nobs * width
    order = np.argsort(rank, kind="stable")  # a similar rank minimises a batch's padding
    batches = split_batches(len(order), BATCH_ELEMENT_COUNT // model_size)
    for batch in track_progress(batches, "Fitting"):
        packed, is_used = pack_columns(is_estimated[order[batch]])
        basis: OrthonormalBasis | ProductBasis | None = None
        if products:
            basis = ProductBasis.from_products(products, packed, is_used)
        if not (isinstance(basis, ProductBasis) and basis.is_well_conditioned):
            basis = OrthonormalBasis.from_design(design, columns[packed], is_used)
        yield order[batch], columns[packed], basis


def _find_unaliased(r_factors: np.ndarray, column_mask: np.ndarray) -> np.ndarray:
    """Remove from each row of `column_mask` the columns that its earlier columns determine."""
    pivots = np.linalg.qr(r_factors[0], mode="r").diagonal()
    [tolerances] = compute_rank_tolerance(r_factors)
    if len(pivots) == len(tolerances) and (pivots**2 > tolerances).all():
        return column_mask  # every subset of independent columns is independent
    is_estimated = np.zeros_like(column_mask)
    for batch in split_batches(len(column_mask), BATCH_ELEMENT_COUNT // r_factors.size):
        columns, is_used = pack_columns(column_mask[batch])
        _, is_independent = orthonormalize_vectors(
            r_factors[0].T[columns], np.where(is_used, tolerances[columns], np.inf)
        )
        np.put_along_axis(is_estimated[batch], columns, is_independent, axis=1)
    return is_estimated


def _build_products(design: Design, columns: np.ndarray, rank: np.ndarray) -> ColumnProducts | None:
    """Build the products of `columns`, unless orthonormal bases fit models of `rank` sooner."""
    nonzero_count = np.count_nonzero(design.matrix[:, columns]) / design.nobs  # in a row
    is_sparse, width = nonzero_count < MAX_SPARSE_DENSITY * len(columns), len(columns)
    # Each cost is roughly the nanoseconds per row to build the bases and to iterate on them.
    cost = (
        nonzero_count**2 * (20 + 1.5 * len(rank)) if is_sparse else width**2 * (5 + len(rank) / 4)
    )
    if cost + 100 + 5e5 / design.nobs > rank @ (40 + rank / 2):
        return None
    if not is_sparse:
        r_factor = design.r_factor[0][:, columns]
        pivots = np.linalg.qr(r_factor / np.linalg.norm(r_factor, axis=0), mode="r").diagonal()
        is_too_large = design.nobs * width**2 / 2 > MAX_DENSE_PRODUCT_COUNT
        if is_too_large or np.square(pivots).min() < MIN_DENSE_SQUARED_PIVOT:
            return None
    return ColumnProducts(design, columns, is_sparse)


class _NewtonSolver:
    """The starting point and the sequence of likelihoods that all the batches share.

    A trial assumes that the maximum is near `eta` and inside the link's domain, and stops
    early if it is not.
    """

    def __init__(
        self, design: Design, eta: np.ndarray | None, is_trial: bool, estimates_theta: bool
    ) -> None:
        self.likelihood = likelihood = Likelihood(design, estimates_theta)
        self.theta = np.full((1, 1), 1.0 if estimates_theta else np.inf)
        self.trial_iterations = MAX_TRIAL_ITERATIONS if is_trial else None
        self.stages = [likelihood]
        if design.family.is_constrained and not is_trial:
            # Newton's method stalls at the edge of the domain, so use a shrinking barrier.
            barriers = np.geomspace(0.1, 100 * likelihood.discrete_tolerance, BARRIER_COUNT)
            self.stages = [Likelihood(design, estimates_theta, barrier) for barrier in barriers]
        first = self.stages[0]
        if eta is None:
            eta = first.link.compute_eta(first.compute_initial_mean()[None])
        _, score, self.curvature, *_ = first.evaluate_fit(eta, self.theta)
        self.score = score + self.curvature * (eta - likelihood.offset)

    def solve_batch(self, basis: Basis) -> GlmSolution:
        coefficients, theta = self._compute_initial_coefficients(basis), self.theta[0]
        for stage in self.stages:
            objective, coefficients, theta, converged = maximize_likelihood(
                stage, basis, coefficients, theta[:, None], self.trial_iterations
            )
        if self.likelihood.family.is_constrained:
            objective = self._compute_objective(basis, coefficients, theta[:, None])
        return GlmSolution(objective, coefficients, theta, converged & np.isfinite(objective))

    def _compute_objective(
        self, basis: Basis, coefficients: np.ndarray, theta: np.ndarray
    ) -> np.ndarray:
        eta = basis.combine_columns(coefficients) + self.likelihood.offset
        return self.likelihood.evaluate_fit(eta, theta).objective

    def _compute_initial_coefficients(self, basis: Basis) -> np.ndarray:
        """Take one step from the starting point or, if that is invalid, fit a constant mean."""
        likelihood = self.likelihood
        coefficients, _ = basis.compute_step(self.score, self.curvature)
        if likelihood.family.is_constrained or likelihood.family.is_continuous:
            is_invalid = ~np.isfinite(self._compute_objective(basis, coefficients, self.theta))
            if is_invalid.any():
                constant = likelihood.link.compute_eta(np.array(likelihood.response_mean))
                # The offset must not push any row out of the domain.
                constant -= (
                    likelihood.offset.max() if likelihood.is_binomial else likelihood.offset.min()
                )
                ones = np.ones_like(self.score)
                fallback, _ = basis.compute_step(constant * ones, ones)
                coefficients[is_invalid] = fallback[is_invalid]
        return coefficients
