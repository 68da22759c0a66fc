"""Missing values inside a formula's expressions, where they propagate as R's NA does.

A missing value is NaN: in a float array, in a factor, or in an object array of booleans or text.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd


def mask_missing(values: np.ndarray, is_missing: Any) -> np.ndarray:
    """Return `values`, with NaN where `is_missing` is true."""
    if not np.any(is_missing):
        return values
    return np.where(is_missing, np.nan, values.astype(float if values.dtype == float else object))


def skip_missing(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `function`, so that it sees only the rows where its first argument is present."""

    @wraps(function)
    def call_on_present_rows(x: Any, *args: Any, **kwargs: Any) -> Any:
        if np.ndim(x) != 1 or (is_present := np.asarray(pd.notna(x))).all():
            return function(x, *args, **kwargs)
        values = function(x[is_present], *args, **kwargs)
        if np.ndim(values) == 0:
            return values
        indices = np.where(is_present, is_present.cumsum() - 1, -1)
        return pd.api.extensions.take(values, indices, allow_fill=True)

    return call_on_present_rows
