"""Separation: a likelihood that reaches its limit only as some coefficients become infinite.

Newton's method stops close to that limit, with large finite coefficients. The rows whose fitted
mean has then reached 0 or 1 carry no information. Whatever the other rows leave undetermined is
unbounded.
"""

import numpy as np

from aiclab.design.matrix import Design
from aiclab.fitting.least_squares import BATCH_ELEMENT_COUNT, compute_inverse_root, pack_columns
from aiclab.fitting.likelihood import Likelihood
from aiclab.progress import split_batches

MAX_NULL_EIGENVALUE = 1e-13


def find_unbounded(design: Design, coefficients: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Test, for each fit and each row x of `matrix`, whether x · coefficients is unbounded."""
    return find_limit_signs(design, coefficients, matrix) != 0


def find_limit_signs(design: Design, coefficients: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Find, for each fit and row x of `matrix`, ±1 if x · coefficients tends to ±infinity, or 0.

    `coefficients` is model × column, with NaN for a column that is not estimated.
    """
    signs = np.zeros((len(coefficients), len(matrix)), np.int8)
    if design.family.is_continuous or design.family.link.name == "identity":
        return signs
    is_estimated = ~np.isnan(coefficients)
    model_size = max(design.nobs, len(matrix)) * int(is_estimated.sum(axis=1).max(initial=1))
    for batch in split_batches(len(coefficients), BATCH_ELEMENT_COUNT // model_size):
        is_at_limit = _find_rows_at_limit(design, coefficients[batch])
        if not (is_suspect := is_at_limit.any(axis=1)).any():
            continue
        columns, is_used = pack_columns(is_estimated[batch][is_suspect])
        transform = compute_inverse_root(design.r_factor[0].T[columns].mT, is_used).mT
        directions = _find_null_directions(design, columns, transform, is_at_limit[is_suspect])
        coordinates = transform @ matrix.T[columns]
        null_parts = directions @ coordinates
        null_squares = np.square(null_parts).sum(axis=1)
        is_unbounded = null_squares > 1e-12 * np.square(coordinates).sum(axis=1)
        # Only the null part of the fit diverges. The rest can be larger, and of the other sign.
        eta = design.compute_eta(coefficients[batch][is_suspect])
        totals = (eta * design.model_frame.response.weights) @ design.matrix
        divergence = directions @ transform @ np.take_along_axis(totals, columns, 1)[..., None]
        signs[batch][is_suspect] = is_unbounded * np.copysign(1, (divergence * null_parts).sum(1))
    return signs


def find_separated_rows(design: Design, coefficients: np.ndarray) -> np.ndarray:
    """Find the rows of `design` whose linear predictor is unbounded in any of the fits."""
    is_separated = _find_rows_at_limit(design, coefficients).any(axis=0)
    is_unbounded = find_unbounded(design, coefficients, design.matrix[is_separated])
    is_separated[is_separated] = is_unbounded.any(axis=0)
    return is_separated


def _find_null_directions(
    design: Design, columns: np.ndarray, transform: np.ndarray, is_at_limit: np.ndarray
) -> np.ndarray:
    """Find the unit vectors that change only the rows at the limit, padded with zero vectors.

    They are relative to the orthonormal basis that `transform` makes of each model's `columns`.
    """
    weights, rows = design.model_frame.response.weights, is_at_limit.any(axis=0)
    # The few rows at the limit give the candidates cheaply, and the others test them accurately.
    basis = transform @ design.matrix[rows].T[columns]
    shares, vectors = np.linalg.eigh((basis * (weights * is_at_limit)[:, None, rows]) @ basis.mT)
    count = (shares > 0.5).sum(axis=1).max()
    candidates = vectors.mT[:, ::-1][:, :count]
    values = candidates @ transform @ design.matrix.T[columns]
    gram = (values * (weights * ~is_at_limit)[:, None]) @ values.mT
    is_padding = shares[:, ::-1][:, :count] <= 0.5
    eigenvalues, eigenvectors = np.linalg.eigh(gram + np.eye(count) * is_padding[:, None])
    return (eigenvectors.mT @ candidates) * (eigenvalues < MAX_NULL_EIGENVALUE)[..., None]


def _find_boundary_rows(design: Design) -> np.ndarray:
    """Find the rows whose response no finite linear predictor reaches: 0, or a proportion of 1."""
    family, y = design.family, design.model_frame.response.y
    return (y == 0) | ((y == 1) & (family.name == "binomial" and family.link.name != "log"))


def _find_rows_at_limit(design: Design, coefficients: np.ndarray) -> np.ndarray:
    likelihood = Likelihood(design)
    with np.errstate(over="ignore"):  # an unconverged fit
        mu = design.family.inverse_link(design.compute_eta(coefficients))
    residuals = likelihood.weights * np.abs(likelihood.y - mu)
    return _find_boundary_rows(design) & (residuals < 1000 * likelihood.discrete_tolerance)
