"""A chart axis: its limits, its ticks, and the normalised position of a value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from aiclab.errors import AiclabError


def compute_limits(*arrays: ArrayLike, padding: float = 0.06) -> tuple[float, float]:
    """Compute the range of all finite values, extended at each end by the fraction `padding`."""
    values = np.concatenate([np.ravel(np.asarray(array, float)) for array in arrays])
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 1.0)
    margin = padding * (high - low) if high > low else max(abs(low) / 10, 1.0)
    return float(low - margin), float(high + margin)


def compute_ticks(low: float, high: float, max_intervals: int = 6) -> list[float]:
    """Compute ticks whose spacing is 1, 2 or 5 times a power of ten."""
    min_step = (high - low) / max_intervals
    magnitude = 10 ** np.floor(np.log10(min_step))
    steps = (magnitude * multiplier for multiplier in (1, 2, 5, 10, 20))
    step = next(step for step in steps if step >= min_step * (1 - 1e-9))
    return list(np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step)


@dataclass(frozen=True)
class Axis:
    """An axis from `low` to `high`. `ticks` is a sequence of values, {value: label}, or None."""

    label: str
    low: float
    high: float
    ticks: Sequence[float] | Mapping[float, str] | None = None
    log: bool = False

    def __post_init__(self) -> None:
        lower_bound = 0 if self.log else -np.inf
        if not lower_bound < self.low < self.high < np.inf:
            raise AiclabError(
                f"The axis {self.label!r} has invalid limits: low={self.low}, high={self.high}."
            )

    def normalize_values(self, values: ArrayLike) -> np.ndarray:
        """Map `values` to positions on the axis: 0 at `low`, 1 at `high`."""
        array = np.atleast_1d(np.asarray(values, float))
        if self.log:
            return np.log(np.maximum(array, 1e-300) / self.low) / np.log(self.high / self.low)
        return (array - self.low) / (self.high - self.low)

    def build_tick_labels(self, max_intervals: int) -> dict[float, str]:
        if isinstance(self.ticks, Mapping):
            return dict(self.ticks)
        ticks = self._compute_default_ticks(max_intervals) if self.ticks is None else self.ticks
        return {tick: f"{tick:z,.10g}".replace("-", "−") for tick in ticks}

    def _compute_default_ticks(self, max_intervals: int) -> list[float]:
        if not self.log:
            return compute_ticks(self.low, self.high, max_intervals)
        exponents = compute_ticks(np.log10(self.low), np.log10(self.high), max_intervals)
        return [10**exponent for exponent in exponents if np.isclose(exponent, round(exponent))]
