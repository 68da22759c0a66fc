"""B-spline and natural cubic spline bases, with the knots that R's `bs` and `ns` choose."""

import numpy as np
lazy from scipy.interpolate import BSpline


def build_knot_vector(
    x: np.ndarray,
    degree: int,
    interior_count: int,
    interior_knots: np.ndarray | None,
    boundary_knots: np.ndarray | None,
) -> np.ndarray:
    """Build the clamped knot vector. By default the interior knots are quantiles of `x`."""
    lower, upper = (x.min(), x.max()) if boundary_knots is None else np.sort(boundary_knots)
    if not lower < upper:
        raise ValueError(f"a spline needs a range of values, not only {lower:g}")
    if interior_knots is None:
        probabilities = np.linspace(0, 1, interior_count + 2)[1:-1]
        interior_knots = np.quantile(x[(x >= lower) & (x <= upper)], probabilities)
        # Ties can put a quantile on a boundary. R moves it 1/8 of the way to the next knot.
        for boundary in (lower, upper):
            is_tied = interior_knots == boundary
            if is_tied.any() and not is_tied.all():
                offsets = interior_knots[~is_tied] - boundary
                interior_knots[is_tied] += offsets[np.abs(offsets).argmin()] / 8
    if not ((lower < interior_knots) & (interior_knots < upper)).all():
        raise ValueError(
            f"the knots {interior_knots.tolist()} must lie strictly between {lower:g} and "
            f"{upper:g}; choose others with knots="
        )
    return np.r_[[lower] * (degree + 1), np.sort(interior_knots), [upper] * (degree + 1)]


def _build_spline(knot_vector: np.ndarray, degree: int, has_intercept: bool) -> BSpline:
    coefficients = np.eye(len(knot_vector) - degree - 1)
    return BSpline(knot_vector, coefficients if has_intercept else coefficients[:, 1:], degree)


def evaluate_b_splines(
    x: np.ndarray, knot_vector: np.ndarray, degree: int, has_intercept: bool
) -> np.ndarray:
    """Evaluate the basis. Beyond a boundary, the last polynomial piece continues."""
    return _build_spline(knot_vector, degree, has_intercept)(x)


def evaluate_natural_splines(
    x: np.ndarray, knot_vector: np.ndarray, has_intercept: bool
) -> np.ndarray:
    """Evaluate the cubic basis that has no curvature at the boundaries, and is linear beyond."""
    spline, boundaries = _build_spline(knot_vector, 3, has_intercept), knot_vector[[0, -1]]
    clipped = x.clip(*boundaries)
    basis = spline(clipped) + (x - clipped)[:, None] * spline(clipped, nu=1)
    null_space = np.linalg.qr(spline(boundaries, nu=2).T, mode="complete").Q[:, 2:]
    return basis @ null_space
