"""What the intervals of a model and of a model average have in common."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from aiclab.design.model_frame import ModelFrame
from aiclab.errors import AiclabError, validate_choice

type IntervalKind = Literal["confidence", "prediction"]

INTERVAL_KINDS: tuple[IntervalKind, ...] = ("confidence", "prediction")


def compute_critical_value(level: float, residual_df: np.ndarray | float = 0) -> np.ndarray:
    """Compute an interval's half-width in standard errors: t, or z where `residual_df` is 0."""
    if not (isinstance(level, float) and 0 < level < 1):
        raise AiclabError(f"The level must lie between 0 and 1, such as 0.95, not {level!r}.")
    probability = (1 + level) / 2
    return np.where(residual_df > 0, stdtrit(residual_df, probability), ndtri(probability))


def validate_interval(interval: str) -> IntervalKind:
    """Return the canonical spelling of `interval`."""
    return validate_choice("interval", interval, INTERVAL_KINDS)


def compute_relative_variances(model_frame: ModelFrame, data: pd.DataFrame | None) -> np.ndarray:
    """Compute the variance of a new response in each row of `data`, as a multiple of σ²."""
    if not model_frame.family.is_linear:
        raise AiclabError(
            f'interval="prediction" needs a linear model, but this is: {model_frame.family.title}. '
            'Use interval="confidence" for the mean response.'
        )
    if data is None:
        return 1 / model_frame.response.weights
    if (name := model_frame.weights_name) is None:
        return np.ones(len(data))
    if name in data.columns:
        weights = pd.to_numeric(data[name], errors="coerce").to_numpy(float, na_value=np.nan)
        if not ((weights <= 0) | (np.isnan(weights) & data[name].notna())).any():
            return 1 / weights
    raise AiclabError(
        f"In a weighted model, a new response has variance σ² / {name}. For a prediction interval, "
        f"give data a column {name!r} of positive numbers."
    )
