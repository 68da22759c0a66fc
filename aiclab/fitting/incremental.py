"""Least squares that adds or drops one column at a time, for a stepwise search on many data sets.

Each R factor of [X y] is kept rotated so that its first `rank` rows span the current model. The
other rows are then every column's residuals. Only reflections are applied, so redundant columns
need no special case, and a move costs one pass over the R factor. Each data set is one run.
"""

import numpy as np

from aiclab.design.matrix import Design
from aiclab.design.qr import compute_rank_tolerance, orthonormalize_vectors
from aiclab.fitting.least_squares import pack_columns

MAX_PADDED_WIDTH = 8  # terms of 2 to this many columns are padded, and solved in one batch
MAX_UPDATE_COUNT = 2  # for more changed columns than this, a small R factor is recomputed


class IncrementalLeastSquares:
    """Each run's current model among the terms of `design`. The arrays are run × column × row."""

    def __init__(self, design: Design, r_factors: np.ndarray) -> None:
        self.design, self.tolerances = design, compute_rank_tolerance(r_factors)[:, :-1]
        self.rotated = r_factors.mT.copy()
        # For each estimated column, the direction that it alone contributes: a row of R⁻¹.
        self.duals = np.zeros_like(self.rotated[:, :-1])
        self.is_estimated, self.column_mask = np.zeros((2, *self.tolerances.shape), bool)
        self.term_widths = np.bincount(design.column_terms + 1)[1:]
        self.first_columns = design.column_terms.searchsorted(np.arange(len(self.term_widths)))
        is_padded = (self.term_widths > 1) & (self.term_widths <= MAX_PADDED_WIDTH)
        widths = np.where(is_padded, self.term_widths[is_padded].max(initial=0), self.term_widths)
        self.term_groups = {width: widths == width for width in set(widths.tolist())}

    def select_runs(self, mask: np.ndarray) -> None:
        """Keep only the runs in `mask`."""
        for name in ("rotated", "duals", "tolerances", "is_estimated", "column_mask"):
            setattr(self, name, getattr(self, name)[mask])

    def compute_options(
        self, included: np.ndarray, offered: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Move to the models `included`, and compute the RSS and rank of each option.

        The arguments are run × term masks. The results are run × option: the current model, then
        each term toggled. An option that is not `offered` has the current model's values.
        """
        column_mask = self.design.build_column_mask(included)
        self._set_columns(column_mask)
        is_aliased = column_mask & ~self.is_estimated
        is_residual = ~self._find_spanned_rows()
        y, y_residuals = self.rotated[:, -1, :, None], self.rotated[:, -1] * is_residual
        option_count = 1 + included.shape[1]
        rss = np.vecdot(y_residuals, y_residuals)[:, None].repeat(option_count, axis=1)
        rank = self.is_estimated.sum(axis=1, keepdims=True).repeat(option_count, axis=1)
        # Dropping a column moves its dual out of the model. Adding one moves its residual in.
        vectors = np.where(is_residual[:, None], self.rotated[:, :-1], self.duals)
        tolerances = self.tolerances * ~self.is_estimated
        for width, term_mask in self.term_groups.items():
            runs, terms = (offered & term_mask).nonzero()
            if not len(runs):
                continue
            offsets = np.minimum(np.arange(width), self.term_widths[terms, None] - 1)
            indices = runs[:, None], self.first_columns[terms, None] + offsets
            is_padding = offsets < np.arange(width)
            directions, is_used = orthonormalize_vectors(
                vectors[indices], np.where(is_padding, np.inf, tolerances[indices])
            )
            loadings, counts = directions @ y[runs], is_used.sum(axis=1)
            is_drop = included[runs, terms]
            if is_aliased.any():
                # Other terms' aliased columns can take the place of the dropped ones.
                aliased = np.flatnonzero(is_aliased.any(axis=0))
                indices = runs[:, None], aliased
                is_usable = is_aliased[indices] & is_drop[:, None]
                is_usable &= self.design.column_terms[aliased] != terms[:, None]
                columns = self.rotated[:, aliased]  # one run's columns broadcast without a copy
                regained, is_regained = orthonormalize_vectors(
                    (columns[runs] if len(columns) > 1 else columns) @ directions.mT,
                    np.where(is_usable, self.tolerances[indices], np.inf),
                )
                loadings -= regained.mT @ (regained @ loadings)
                counts -= is_regained.sum(axis=1)
            signs, loadings = np.where(is_drop, 1, -1), loadings[..., 0]
            new_rss = rss[runs, 0] + signs * np.vecdot(loadings, loadings)
            if (is_inexact := new_rss < 1e-3 * rss[runs, 0]).any():  # the subtraction lost digits
                explained = np.vecmat(loadings[is_inexact], directions[is_inexact])
                new_rss[is_inexact] = np.square(y_residuals[runs[is_inexact]] - explained).sum(
                    axis=1
                )
            rss[runs, terms + 1], rank[runs, terms + 1] = new_rss, rank[runs, 0] - signs * counts
        return rss, rank

    def _find_spanned_rows(self) -> np.ndarray:
        return np.arange(self.rotated.shape[2]) < self.is_estimated.sum(axis=1, keepdims=True)

    def _set_columns(self, column_mask: np.ndarray) -> None:
        change_count = (column_mask != self.column_mask).sum(axis=1).max()
        self.column_mask = column_mask
        if change_count > max(MAX_UPDATE_COUNT, column_mask.shape[1] / 16):
            self._recompute_factors()
            return
        while (is_dropped := self.is_estimated & ~column_mask).any():
            self._drop_columns(is_dropped.argmax(axis=1), is_dropped.any(axis=1))
        is_pending = column_mask & ~self.is_estimated
        if is_pending.sum(axis=1).max() > change_count:  # skip the columns that are still aliased
            residuals = self.rotated[:, :-1] * ~self._find_spanned_rows()[:, None]
            is_pending &= np.vecdot(residuals, residuals) > self.tolerances
        while is_pending.any():
            columns = is_pending.argmax(axis=1)
            self._add_columns(columns, is_pending.any(axis=1))
            is_pending[np.arange(len(columns)), columns] = False

    def _recompute_factors(self) -> None:
        """Rotate to `column_mask` by one QR factorisation, which is quicker for many changes."""
        runs = np.arange(len(self.rotated))[:, None]
        columns, is_used = pack_columns(self.column_mask)
        tolerances = np.where(is_used, self.tolerances[runs, columns], np.inf)
        _, is_independent = orthonormalize_vectors(self.rotated[runs, columns], tolerances)
        self.is_estimated[:], self.duals[:] = False, 0
        self.is_estimated[runs, columns] = is_independent
        columns, is_used = pack_columns(self.is_estimated)
        q_factors, r_factors = np.linalg.qr(self.rotated[runs, columns].mT, mode="complete")
        self.rotated = self.rotated @ q_factors
        self.rotated[:, :-1] *= self._find_spanned_rows()[:, None] | ~self.is_estimated[..., None]
        width, is_pair_used = columns.shape[1], is_used[:, None] & is_used[..., None]
        inverses = np.linalg.inv(np.where(is_pair_used, r_factors[:, :width], np.eye(width)))
        self.duals[runs, columns, :width] = inverses * is_pair_used

    def _add_columns(self, columns: np.ndarray, run_mask: np.ndarray) -> None:
        """Add `columns[i]` in each run i of `run_mask`, unless it is aliased."""
        runs, is_spanned = np.arange(len(columns)), self._find_spanned_rows()
        residuals = self.rotated[runs, columns] * ~is_spanned
        is_new = np.vecdot(residuals, residuals) > self.tolerances[runs, columns]
        if not (run_mask := run_mask & is_new).any():
            return
        rank = is_spanned.sum(axis=1)
        start = rank.min()
        _reflect_rows([self.rotated[..., start:]], residuals[:, start:], rank - start, run_mask)
        slopes = np.matvec(self.duals, self.rotated[runs, columns])
        slopes[runs, columns] = -1
        runs, columns, rank = runs[run_mask], columns[run_mask], rank[run_mask]
        self.duals[runs, :, rank] = slopes[runs] / -self.rotated[runs, columns, rank, None]
        self.is_estimated[runs, columns] = True
        self.rotated[runs, columns] *= self._find_spanned_rows()[runs]  # clears rounding error

    def _drop_columns(self, columns: np.ndarray, run_mask: np.ndarray) -> None:
        """Drop `columns[i]` in each run i of `run_mask`."""
        runs, rank = np.arange(len(columns)), self.is_estimated.sum(axis=1)
        spanned = np.s_[..., : rank.max()]
        arrays = [self.rotated[spanned], self.duals[spanned]]
        _reflect_rows(arrays, self.duals[runs, columns][spanned], rank - 1, run_mask)
        runs, columns, rank = runs[run_mask], columns[run_mask], rank[run_mask]
        self.duals[runs, columns] = self.duals[runs, :, rank - 1] = 0
        self.is_estimated[runs, columns] = False
        self.rotated[runs, :-1, rank - 1] *= ~self.is_estimated[runs]  # clears rounding error


def _reflect_rows(
    arrays: list[np.ndarray], vectors: np.ndarray, axes: np.ndarray, run_mask: np.ndarray
) -> None:
    """Apply to `arrays` the reflections that map `vectors` onto `axes`, in the runs `run_mask`."""
    is_axis = np.arange(vectors.shape[1]) == axes[:, None]
    reflectors = vectors * run_mask[:, None]
    if not reflectors.any(where=~is_axis):
        return
    reflectors += is_axis * np.copysign(
        np.sqrt(np.vecdot(reflectors, reflectors))[:, None], vectors
    )
    squares = np.vecdot(reflectors, reflectors)[:, None]
    scaled = 2 * reflectors / np.where(squares > 0, squares, 1)
    for array in arrays:
        array -= np.matvec(array, reflectors)[..., None] * scaled[:, None]
