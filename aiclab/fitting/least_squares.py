"""Least squares for many models at once.

Every model is fitted to the R factor of [X y] (see `aiclab.design.qr`), which has the same sums of
squares and products as the data, so the cost does not depend on the number of rows. `r_factors`
is always data set × row × column.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aiclab.design.qr import MIN_QR_WIDTH, compute_rank_tolerance, orthonormalize_vectors
from aiclab.progress import split_batches, track_progress

BATCH_ELEMENT_COUNT = 2**18  # small enough to stay in the CPU cache


class LeastSquaresSolution(NamedTuple):
    """One array element or row for each model."""

    rss: np.ndarray
    rank: np.ndarray
    coefficients: np.ndarray  # NaN for an excluded or aliased column; empty unless requested


class _EliminationStep(NamedTuple):
    """What back substitution needs from the elimination of one column, for each branch."""

    model_counts: np.ndarray
    is_used: np.ndarray
    slopes: np.ndarray  # later column × branch


def solve_least_squares(
    r_factors: np.ndarray,
    column_mask: np.ndarray,
    dataset_indices: np.ndarray | None = None,
    with_coefficients: bool = False,
) -> LeastSquaresSolution:
    """Fit row i of `column_mask` (model × column) to `r_factors[dataset_indices[i]]`."""
    tolerances = compute_rank_tolerance(r_factors)
    if dataset_indices is None:
        if (
            with_coefficients
            and len(column_mask) == 1
            and (solution := _solve_one_model(r_factors[0], tolerances[0], column_mask[0]))
        ):
            return solution
        return _solve_by_blocks(r_factors[0], tolerances[0], column_mask, with_coefficients)
    return _solve_by_columns(r_factors, tolerances, column_mask, dataset_indices, with_coefficients)


def _solve_one_model(
    r_factor: np.ndarray, tolerances: np.ndarray, column_mask: np.ndarray
) -> LeastSquaresSolution | None:
    """Fit one model directly, or return None if it is saturated or has an aliased column."""
    columns = np.flatnonzero(column_mask)
    reduced = np.linalg.qr(r_factor[:, [*columns, -1]], mode="r")
    squares = np.square(reduced.diagonal())
    if len(squares) <= len(columns) or (squares[:-1] <= tolerances[columns]).any():
        return None
    coefficients = np.full((1, len(column_mask)), np.nan)
    coefficients[0, columns] = np.linalg.solve(reduced[:-1, :-1], reduced[:-1, -1])
    return LeastSquaresSolution(squares[-1:], np.array([len(columns)]), coefficients)


def _solve_by_blocks(
    r_factor: np.ndarray, tolerances: np.ndarray, column_mask: np.ndarray, with_coefficients: bool
) -> LeastSquaresSolution:
    """Eliminate the widest run of columns that enter together, such as a large factor, first."""
    model_count, column_count = column_mask.shape

    def solve_in_order(mask: np.ndarray) -> LeastSquaresSolution:
        indices = np.zeros(len(mask), int)
        return _solve_by_columns(r_factor[None], tolerances[None], mask, indices, with_coefficients)

    if column_count < MIN_QR_WIDTH:
        return solve_in_order(column_mask)
    edges = np.flatnonzero(np.r_[True, np.diff(column_mask, axis=1).any(axis=0), True])
    start = np.diff(edges).argmax()
    block = np.arange(edges[start], edges[start + 1])
    if len(block) < MIN_QR_WIDTH:
        return solve_in_order(column_mask)
    has_block = column_mask[:, block[0]]
    # Eliminating the intercept first keeps the columns centred.
    leading = np.union1d([0], block) if column_mask[:, 0].all() else block
    rss, rank = np.zeros(model_count), np.zeros(model_count, int)
    coefficients = np.full(column_mask.shape if with_coefficients else (model_count, 0), np.nan)
    for models, removed, eliminated in [
        (np.flatnonzero(~has_block), block, block[:0]),
        (np.flatnonzero(has_block), leading, leading),
    ]:
        if not len(models):
            continue
        rest = np.delete(np.arange(column_count + 1), removed)  # The response is its last.
        used, reduced = _eliminate_block(r_factor, tolerances, eliminated, rest)
        head, tail = reduced[: len(used)], reduced[len(used) :, len(used) :]
        rest_mask = column_mask[models][:, rest[:-1]]
        solution = _solve_by_blocks(tail, tolerances[rest], rest_mask, with_coefficients)
        rss[models], rank[models] = solution.rss, solution.rank + len(used)
        if with_coefficients:
            targets = head[:, -1:] - head[:, len(used) : -1] @ np.nan_to_num(
                solution.coefficients.T
            )
            coefficients[np.ix_(models, used)] = np.linalg.solve(head[:, : len(used)], targets).T
            coefficients[np.ix_(models, rest[:-1])] = solution.coefficients
    # Which of several dependent columns is aliased depends on their order.
    deficient: np.ndarray | list[int] = (
        np.flatnonzero(rank < column_mask.sum(axis=1)) if with_coefficients and start else []
    )
    if len(deficient):
        coefficients[deficient] = solve_in_order(column_mask[deficient]).coefficients
    return LeastSquaresSolution(rss, rank, coefficients)


def _eliminate_block(
    r_factor: np.ndarray, tolerances: np.ndarray, block: np.ndarray, rest: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the independent columns of `block`, and the R factor of those followed by `rest`."""
    reduced = np.linalg.qr(r_factor[:, np.r_[block, rest]], mode="r")
    pivots = np.square(np.diagonal(reduced)[: len(block)])
    if len(pivots) == len(block) and (pivots > tolerances[block]).all():
        return block, reduced
    _, [is_used] = orthonormalize_vectors(r_factor.T[None, block], tolerances[None, block])
    used = block[is_used]
    return used, np.linalg.qr(r_factor[:, np.r_[used, rest]], mode="r")


def _solve_by_columns(
    r_factors: np.ndarray,
    tolerances: np.ndarray,
    column_mask: np.ndarray,
    dataset_indices: np.ndarray,
    with_coefficients: bool,
) -> LeastSquaresSolution:
    model_count, column_count = column_mask.shape
    max_width = column_mask.sum(axis=1, dtype=np.int32).max()
    if 0 < 5 * max_width < column_count:
        batch_size = BATCH_ELEMENT_COUNT // (r_factors.shape[1] * (max_width + 1) or 1)
        batches, solve_batch = split_batches(model_count, batch_size), _solve_sparse_subsets
    else:
        branch_points = _find_branch_points(column_mask, dataset_indices)
        batches = list(_bisect_models(branch_points, r_factors.shape[1:]))
        solve_batch = _eliminate_columns
    solutions = [
        solve_batch(
            r_factors, tolerances, column_mask[batch], dataset_indices[batch], with_coefficients
        )
        for batch in track_progress(batches, "Fitting")
    ]
    return LeastSquaresSolution(*map(np.concatenate, zip(*solutions, strict=True)))


def _eliminate_columns(
    r_factors: np.ndarray,
    tolerances: np.ndarray,
    column_mask: np.ndarray,
    dataset_indices: np.ndarray,
    with_coefficients: bool,
) -> LeastSquaresSolution:
    """Regress each included column out of all later ones, in order (modified Gram–Schmidt).

    Adjacent models whose masks have a common prefix share one branch of the computation.
    """
    model_count, column_count = column_mask.shape
    branch_points = _find_branch_points(column_mask, dataset_indices)
    residuals = r_factors[dataset_indices[branch_points < 0]].T  # column × row × branch
    rank, steps = np.zeros(residuals.shape[2], int), []
    for column_index in range(column_count):
        first_models = np.flatnonzero(branch_points <= column_index)  # one for each branch
        parents = np.cumsum(branch_points[first_models] < column_index) - 1
        if residuals.shape[1] >= 2 * len(residuals) >= 16:  # fewer columns need fewer rows
            residuals = np.linalg.qr(residuals.T, mode="r").T.copy()
        pivot, later_columns = residuals[0], residuals[1:]
        squared_norm = np.einsum("rb,rb->b", pivot, pivot)
        slopes = np.einsum("crb,rb->cb", later_columns, pivot)
        slopes /= np.where(squared_norm > 0, squared_norm, 1)
        tolerance = tolerances[dataset_indices[first_models], column_index]
        is_used = column_mask[first_models, column_index] & (squared_norm[parents] > tolerance)
        slopes = slopes.take(parents, axis=1) * is_used
        residuals = later_columns.take(parents, axis=2)
        residuals -= slopes[:, None] * pivot.take(parents, axis=1)
        rank = rank[parents] + is_used
        if with_coefficients:
            model_counts = np.diff(first_models, append=model_count)
            steps.append(_EliminationStep(model_counts, is_used, slopes))
    leaves = np.cumsum(branch_points < column_count) - 1
    rss = np.einsum("rb,rb->b", residuals[0], residuals[0])
    return LeastSquaresSolution(rss[leaves], rank[leaves], _back_substitute(steps, model_count))


def _back_substitute(steps: list[_EliminationStep], model_count: int) -> np.ndarray:
    """Solve for the model × column coefficients, from the last column to the first."""
    coefficients = np.zeros((len(steps), model_count))
    is_estimated = np.zeros((len(steps), model_count), bool)
    for index, step in reversed(list(enumerate(steps))):
        slopes = step.slopes.repeat(step.model_counts, axis=1)
        is_estimated[index] = step.is_used.repeat(step.model_counts)
        later_terms = np.einsum("cm,cm->m", slopes[:-1], coefficients[index + 1 :])
        coefficients[index] = slopes[-1] - later_terms
    return np.where(is_estimated, coefficients, np.nan).T


def _find_branch_points(column_mask: np.ndarray, dataset_indices: np.ndarray) -> np.ndarray:
    """Find the first column where each model differs from the previous; -1 for a new data set."""
    branch_points = np.zeros(len(column_mask), np.int16)
    shares_prefix = np.ones(len(column_mask) - 1, bool)
    for column in column_mask.T[:-1]:
        shares_prefix &= column[1:] == column[:-1]
        branch_points[1:] += shares_prefix
    branch_points[0] = -1
    branch_points[1:][dataset_indices[1:] != dataset_indices[:-1]] = -1
    return branch_points


def _bisect_models(
    branch_points: np.ndarray, r_factor_shape: tuple[int, ...], start: int = 0
) -> Iterator[slice]:
    """Halve the models recursively, until each batch's branches fit in `BATCH_ELEMENT_COUNT`."""
    row_count, column_count = r_factor_shape
    branch_counts = 1 + np.bincount(branch_points[1:] + 1, minlength=column_count).cumsum()
    peak_element_count = (branch_counts * np.arange(column_count, 0, -1)).max() * row_count
    if len(branch_points) == 1 or peak_element_count <= BATCH_ELEMENT_COUNT:
        yield slice(start, start + len(branch_points))
    else:
        middle = len(branch_points) // 2
        yield from _bisect_models(branch_points[:middle], r_factor_shape, start)
        yield from _bisect_models(branch_points[middle:], r_factor_shape, start + middle)


def _solve_sparse_subsets(
    r_factors: np.ndarray,
    tolerances: np.ndarray,
    column_mask: np.ndarray,
    dataset_indices: np.ndarray,
    with_coefficients: bool,
) -> LeastSquaresSolution:
    """Fit small models of a wide design, each on a copy of only its own columns."""
    column_indices, is_included = pack_columns(column_mask)
    indices_with_response = np.column_stack([column_indices, np.full(len(column_mask), -1)])
    solution = _eliminate_columns(
        r_factors[dataset_indices[:, None], :, indices_with_response].swapaxes(1, 2),
        tolerances[dataset_indices[:, None], column_indices],
        is_included,
        np.arange(len(column_mask)),
        with_coefficients,
    )
    if not with_coefficients:
        return solution
    coefficients = np.full(column_mask.shape, np.nan)
    np.put_along_axis(coefficients, column_indices, solution.coefficients, axis=1)
    return solution._replace(coefficients=coefficients)


def pack_columns(column_mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each model's column indices, padded to equal length, and the mask of non-padding."""
    max_width = column_mask.sum(axis=1).max()
    column_indices = np.argsort(~column_mask, axis=1, kind="stable")[:, :max_width]
    return column_indices, np.take_along_axis(column_mask, column_indices, axis=1)


def compute_inverse_root(matrices: np.ndarray, column_mask: np.ndarray) -> np.ndarray:
    """Compute each model's S with S Sᵀ = (XᵀX)⁻¹, from X or its R factor.

    The rows of S for columns outside `column_mask` are zero.
    """
    columns, is_used = pack_columns(column_mask)
    packed = matrices[np.arange(len(matrices))[:, None], :, columns].mT
    if not is_used.all():  # the padding keeps each R invertible
        packed = np.hstack(
            [packed * is_used[:, None], np.eye(is_used.shape[1]) * ~is_used[:, None]]
        )
    roots = np.zeros((*column_mask.shape, is_used.shape[1]))
    inverses = np.linalg.inv(np.linalg.qr(packed, mode="r")) * is_used[..., None]
    roots[np.arange(len(columns))[:, None], columns] = inverses
    return roots
