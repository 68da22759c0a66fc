"""The R factor of a design matrix, and the tolerance that decides its numerical rank.

R has the same cross-products as the rows that it summarises, so least squares needs only R.
"""

import numpy as np

from aiclab.progress import track_progress

BLOCK_ROW_COUNT = 4096
MIN_QR_WIDTH = 8  # from here, one QR factorisation beats eliminating columns one by one
MAX_QR_BATCH_SIZE = 32  # up to here, it does so at any width


def compute_r_factor(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    has_intercept: bool,
    within_r_factors: np.ndarray | None = None,
) -> np.ndarray:
    """Compute R in the QR factorisation of the weighted [X y], for each data set on axis 0.

    The first row of R is proportional to the weighted column means. If the rows of [X y] are group
    means, `within_r_factors` adds the variation within the groups, for the non-intercept columns.
    """
    x = x[..., int(has_intercept) :]
    # Centring preserves the precision of columns with a large mean, such as timestamps.
    means = np.column_stack([np.zeros(len(y)), x.mean(axis=1), y.mean(axis=1)])[:, None]
    r_factors: np.ndarray = np.zeros((len(y), 0, means.shape[2]))
    if within_r_factors is not None:
        r_factors = np.insert(within_r_factors, 0, 0, axis=2)
    for start in track_progress(range(0, y.shape[1], BLOCK_ROW_COUNT), "Reading rows"):
        rows, r_row_count = np.s_[:, start : start + BLOCK_ROW_COUNT], r_factors.shape[1]
        # Column-major, which both the design matrix and LAPACK use.
        stacked = np.empty((len(y), means.shape[2], r_row_count + y[rows].shape[1])).mT
        stacked[:, :r_row_count], block = r_factors, stacked[:, r_row_count:]
        block[..., 0], block[..., 1:-1], block[..., -1] = 1, x[rows], y[rows]
        block -= means
        block *= np.sqrt(weights[rows])[..., None]
        r_factors = np.linalg.qr(stacked, mode="r")
    return (r_factors + r_factors[..., :1] * means)[..., int(not has_intercept) :]


def subtract_group_means(
    columns: np.ndarray, weights: np.ndarray, groups: np.ndarray, first_rows: np.ndarray
) -> np.ndarray:
    """Centre the row × column `columns` within each group, in place, and return the weighted means.

    `groups` is each row's group index, and `first_rows` is each group's first row index.
    """
    means, group_weights = columns[first_rows], np.bincount(groups, weights)
    for column, column_means in zip(columns.T, means.T, strict=True):
        column -= column_means[groups]  # summing differences from the first row preserves precision
        shifts = np.bincount(groups, weights * column) / group_weights
        column -= shifts[groups]
        column_means += shifts
    return means


def compute_rank_tolerance(r_factors: np.ndarray) -> np.ndarray:
    """Compute, for each column, the residual sum of squares below which it is aliased.

    This is `lm`'s tolerance, 1e-7 of the column's norm, unless that would discard real variation
    in a column with a large mean.
    """
    centred_squares = np.square(r_factors[:, 1:]).sum(axis=1)
    total_squares = centred_squares + np.square(r_factors[:, 0])
    tolerance = np.minimum(1e-14 * total_squares, 1e-8 * centred_squares)
    return np.maximum(tolerance, 1e-26 * total_squares)


def orthonormalize_vectors(
    vectors: np.ndarray, tolerances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormalise batch × vector × element `vectors` in order, and mask the independent ones.

    A vector becomes zero if its residual sum of squares is within its element of `tolerances`.
    """
    squares = np.vecdot(vectors, vectors)
    is_used, (_, vector_count, element_count) = squares > tolerances, vectors.shape
    if vector_count <= 1 or not is_used.any():
        return vectors * np.where(is_used, squares, np.inf)[..., None] ** -0.5, is_used
    if vector_count >= MIN_QR_WIDTH and not (is_kept := is_used.any(axis=0)).all():
        result = np.zeros_like(vectors)  # skip the zero vectors, such as those of empty cells
        result[:, is_kept], is_used[:, is_kept] = orthonormalize_vectors(
            vectors[:, is_kept], tolerances[:, is_kept]
        )
        return result, is_used
    is_qr_quicker = vector_count >= MIN_QR_WIDTH or len(vectors) <= MAX_QR_BATCH_SIZE
    is_padding_last = (is_used[:, :-1] >= is_used[:, 1:]).all()
    if is_qr_quicker and is_padding_last and vector_count <= element_count:
        q_factors, r_factors = np.linalg.qr(vectors.mT)
        if (np.diagonal(r_factors, axis1=1, axis2=2) ** 2 > tolerances).all(where=is_used):
            return q_factors.mT * is_used[..., None], is_used
    middle = vector_count // 2
    first, is_first_used = orthonormalize_vectors(vectors[:, :middle], tolerances[:, :middle])
    rest = vectors[:, middle:]
    for _ in range(2):  # a second pass restores the orthogonality lost to rounding
        is_tall = middle > element_count  # choose the smaller intermediate product
        rest = rest - (rest @ (first.mT @ first) if is_tall else rest @ first.mT @ first)
    rest, is_rest_used = orthonormalize_vectors(rest, tolerances[:, middle:])
    return np.concatenate([first, rest], 1), np.concatenate([is_first_used, is_rest_used], 1)
