"""Keeping the arrays and frames of a result safe from changes by its callers."""

from functools import cached_property
from typing import Any, Self, overload

import numpy as np
import pandas as pd


def freeze_values[Values](values: Values) -> Values:
    """Make an array read-only in place, or return a read-only view of a factor."""
    if isinstance(values, np.ndarray):
        values.flags.writeable = False
    elif isinstance(values, pd.Categorical):  # `codes` is a read-only view
        return values.from_codes(values.codes, dtype=values.dtype, validate=False)
    return values


class FrozenArrays:
    """A base for dataclasses, which makes their array fields read-only."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            freeze_values(value)


class cached_copy[Value: pd.DataFrame | pd.Index | list[pd.DataFrame]](cached_property[Value]):  # noqa: N801
    """Compute a frame once, and return a new copy at each access.

    The copies are shallow: pandas copies the values only when a caller writes to them.
    """

    @overload
    def __get__(self, instance: None, owner: type | None = None) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type | None = None) -> Value: ...
    def __get__(self, instance: object, owner: type | None = None) -> Self | Value:
        if instance is None:
            return self
        return _copy_shallow(super().__get__(instance, owner))

    # Defining __set__ gives the descriptor precedence over the value cached in the instance.
    def __set__(self, instance: object, value: Value) -> None:
        raise AttributeError(f"{self.attrname} is read-only.")


def _copy_shallow(value: Any) -> Any:
    return list(map(_copy_shallow, value)) if isinstance(value, list) else value.copy(deep=False)
