"""Two representations of the columns of a batch of GLMs: one accurate, and one that shares work.

In both, each model is padded to the width of the largest. `is_used` is false for the padding.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
lazy from scipy import sparse

from aiclab.design.matrix import Design
from aiclab.fitting.least_squares import compute_inverse_root

MIN_SQUARED_PIVOT = 1e-7  # below this, cross-products of unit columns lose too many digits


@dataclass(frozen=True, eq=False)
class OrthonormalBasis:
    """An orthonormal basis for each model, which is accurate however collinear its columns are."""

    vectors: np.ndarray  # model × column × row
    transform: np.ndarray  # from coefficients on `vectors` to those on the design's columns
    is_used: np.ndarray

    @classmethod
    def from_design(cls, design: Design, column_indices: np.ndarray, is_used: np.ndarray) -> Self:
        """Build the bases of the models of full rank that `pack_columns` describes."""
        transform = compute_inverse_root(design.r_factor[0].T[column_indices].mT, is_used)
        return cls(transform.mT @ design.matrix.T[column_indices], transform, is_used)

    def combine_columns(self, coefficients: np.ndarray) -> np.ndarray:
        return (coefficients[:, None] @ self.vectors)[:, 0]

    def compute_step(
        self, score: np.ndarray, curvature: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        hessian = (self.vectors * curvature[:, None]) @ self.vectors.mT
        return _solve_newton_equations(hessian, self.vectors @ score[..., None], self.is_used)

    def select_models(self, mask: np.ndarray) -> Self:
        return type(self)(self.vectors[mask], self.transform[mask], self.is_used[mask])

    def convert_coefficients(self, coefficients: np.ndarray) -> np.ndarray:
        """Express `coefficients` relative to the design's columns."""
        return (self.transform @ coefficients[..., None])[..., 0]


class ColumnProducts:
    """A design's columns at unit length, and the nonzero products of each pair of columns.

    The Hessians of all its submodels are weighted sums of these products. A row has one nonzero in
    a factor's columns, however many levels there are, so with `is_sparse` the sums are short.
    """

    def __init__(self, design: Design, column_indices: np.ndarray, is_sparse: bool) -> None:
        self.norms = np.linalg.norm(design.r_factor[0][:, column_indices], axis=0)
        self.matrix = matrix = design.matrix[:, column_indices] / self.norms
        width = len(column_indices)
        pair_indices = np.full((width, width), -1, np.int32)  # the last product is all zero
        if is_sparse:
            self.matrix = matrix = sparse.csr_array(matrix)
            # Pair each stored entry with itself and with the later entries in its row.
            pair_counts = matrix.indptr[1:].repeat(np.diff(matrix.indptr)) - np.arange(matrix.nnz)
            starts = np.append(0, pair_counts.cumsum())
            second = np.arange(starts[-1]) + (np.arange(matrix.nnz) - starts[:-1]).repeat(
                pair_counts
            )
            pairs = (width * matrix.indices).repeat(pair_counts) + matrix.indices[second]
            used_pairs = np.flatnonzero(np.bincount(pairs))
            pair_indices.flat[used_pairs] = np.arange(len(used_pairs))
            values = matrix.data.repeat(pair_counts) * matrix.data[second]
            self.products = sparse.csr_array(
                (values, pair_indices.take(pairs), starts[matrix.indptr]),
                shape=(design.nobs, len(used_pairs) + 1),
            )
        else:
            first, second = np.triu_indices(width)
            pair_indices[first, second] = np.arange(len(first))
            self.products = np.zeros((design.nobs, len(first) + 1), order="F")
            for product, i, j in zip(self.products.T[:-1], first, second, strict=True):
                np.multiply(matrix[:, i], matrix[:, j], out=product)
        self.pair_indices = np.maximum(pair_indices, pair_indices.T)
        self.gram = design.model_frame.response.weights @ self.products


@dataclass(frozen=True, eq=False)
class ProductBasis:
    """Each model's own columns of one `ColumnProducts`."""

    shared: ColumnProducts
    columns: np.ndarray  # model × column: indices into `shared.matrix`
    is_used: np.ndarray
    hessian_indices: np.ndarray  # model × column × column: indices into `shared.products`

    @classmethod
    def from_products(
        cls, shared: ColumnProducts, columns: np.ndarray, is_used: np.ndarray
    ) -> Self:
        """Build the bases of the models of full rank that `pack_columns` describes."""
        indices = shared.pair_indices[columns[:, :, None], columns[:, None]]
        indices = np.where(is_used[:, :, None] & is_used[:, None], indices, -1)
        return cls(shared, columns, is_used, indices % len(shared.gram))

    @property
    def is_well_conditioned(self) -> bool:
        """Whether cross-products are accurate enough for every model."""
        gram = self.shared.gram[self.hessian_indices]
        np.einsum("mii->mi", gram)[:] = 1 + 1e-10  # positive definite despite rounding and padding
        pivots = np.einsum("mii->mi", np.linalg.cholesky(gram))
        return bool(pivots.min(initial=1) ** 2 > MIN_SQUARED_PIVOT)

    def combine_columns(self, coefficients: np.ndarray) -> np.ndarray:
        unpacked = np.zeros((len(coefficients), len(self.shared.norms)))
        unpacked[np.arange(len(coefficients))[:, None], self.columns] = coefficients
        return np.ascontiguousarray(unpacked @ self.shared.matrix.T)

    def compute_step(
        self, score: np.ndarray, curvature: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        models = np.arange(len(self.columns))[:, None] % len(score)  # all may share one row
        gradients = (score @ self.shared.matrix)[models, self.columns] * self.is_used
        sums = curvature @ self.shared.products
        hessian = sums.take(models[..., None] * sums.shape[1] + self.hessian_indices)
        return _solve_newton_equations(hessian, gradients[..., None], self.is_used)

    def select_models(self, mask: np.ndarray) -> Self:
        fields = ("columns", "is_used", "hessian_indices")
        return replace(self, **{field: getattr(self, field)[mask] for field in fields})

    def convert_coefficients(self, coefficients: np.ndarray) -> np.ndarray:
        """Express `coefficients` relative to the design's columns."""
        return coefficients / self.shared.norms[self.columns]


def _solve_newton_equations(
    hessian: np.ndarray, gradient: np.ndarray, is_used: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the step and its squared decrement. `hessian` is overwritten."""
    diagonal = np.einsum("mii->mi", hessian)
    ridge = 1e-15 * diagonal.sum(axis=1, keepdims=True) + 1e-300  # invertible even when separated
    diagonal += ridge + ~is_used
    step = np.linalg.solve(hessian, gradient)
    return step[..., 0], (step * gradient).sum(axis=(1, 2))
