"""The points of the explorer's two data plots, for every model, as positions on a fixed axis."""

import numpy as np

from aiclab.design.matrix import Design

MAX_ROWS = 300
MAX_POINTS = 3_300_000  # over all models
MAX_FINE_POINTS = 300_000  # With more, positions are rounded to about a pixel, to compress well.


class DataPlots:
    """The plotted rows of `design`, which are a fixed random sample if there are too many."""

    def __init__(self, design: Design, mask_count: int) -> None:
        self.design = design
        row_count = min(design.nobs, MAX_ROWS, MAX_POINTS // mask_count)
        self.rows = np.sort(np.random.default_rng(0).choice(design.nobs, row_count, replace=False))
        self.max_position = 60_000 if row_count * mask_count <= MAX_FINE_POINTS else 100
        self.observed = design.model_frame.response.y[self.rows]
        self.low, self.high = float(self.observed.min()), float(self.observed.max())
        margin = 0.15 * (self.high - self.low or 1)  # A fitted value can lie beyond the data.
        self.start, self.span = self.low - margin, self.high - self.low + 2 * margin

    def compute_fitted(self, coefficients: np.ndarray) -> np.ndarray:
        """Compute the model × row fitted means. An excluded column's coefficient is NaN."""
        design = self.design
        eta = np.nan_to_num(coefficients) @ design.matrix[self.rows].T + design.offset[self.rows]
        with np.errstate(all="ignore"):  # An invalid fit is not drawn.
            return np.nan_to_num(design.family.inverse_link(eta))

    def encode_positions(self, values: np.ndarray) -> np.ndarray:
        fractions = (values.clip(self.start, self.start + self.span) - self.start) / self.span
        return np.round(fractions * self.max_position).astype(np.uint16)

    def compute_residual_limits(self, fitted: np.ndarray) -> np.ndarray:
        """Round each model's largest residual up to 1, 2 or 5 times a power of ten."""
        largest = np.abs(self.observed - fitted).max(axis=1).clip(1e-30, 1e30)
        power = 10 ** np.floor(np.log10(largest))
        return power * np.array([1, 2, 5, 10])[np.searchsorted([1, 2, 5], largest / power)]

    def build_metadata(self) -> dict[str, object]:
        row_count, nobs = len(self.rows), self.design.nobs
        return {
            "observed": ((self.observed - self.start) / self.span).round(5).tolist(),
            "maxPosition": self.max_position,
            "span": self.span,
            "ticks": [
                [(value - self.start) / self.span, f"{value:z.4g}".replace("-", "−")]
                for value in (self.low, self.high)
            ],
            "sampleNote": f"{row_count} of {nobs:,} rows" if row_count < nobs else "",
        }
