"""The functions that a formula may call. Each agrees with R's, or raises an error.

They have R's names and parameters, because a `TypeError` shows those to users. `_state` stores
what a function computed from the fitted rows, so that prediction reuses it.
"""

from collections.abc import Callable, Hashable
from functools import reduce
from inspect import signature
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import infer_dtype
from scipy.special import expit, logit
lazy from formulaic import transforms

from aiclab.design import splines
from aiclab.design.columns import Values
from aiclab.design.missing import mask_missing, skip_missing
from aiclab.errors import format_list

MAX_BASIS_SIZE = 200
MAX_SEQUENCE_LENGTH = 10_000


def is_text(x: Any) -> bool:
    """Test whether `x` is text or a factor, even one with numeric levels."""
    if isinstance(x, pd.Categorical):
        return True
    return np.asarray(x).dtype.kind not in "biuf" and not _is_logical(x)


def _is_logical(x: Any) -> bool:
    """Test for booleans. As in R, missing values alone count as booleans."""
    values = np.ravel(x)
    return infer_dtype(values) == "boolean" or (values.dtype == object and pd.isna(values).all())


def convert_to_numbers(x: object) -> np.ndarray:
    """Convert `x` to floats. NumPy alone would accept a factor with numeric levels, or "3"."""
    if is_text(x):
        raise TypeError("it needs numbers, not categories or text")
    if np.asarray(x).ndim > 1:
        raise ValueError("it needs one column, not a matrix")
    return np.asarray(x, dtype=float)


def format_labels(x: object) -> np.ndarray:
    """Convert `x` to strings as R does when it compares a number with text: 6.0 is "6"."""
    if isinstance(x, pd.Categorical):
        return mask_missing(format_labels(np.asarray(x.categories))[x.codes], x.isna())
    if _is_logical(values := np.asarray(x)):
        labels = np.where(values, "TRUE", "FALSE")
    else:
        labels = np.strings.mod("%.15g", values) if values.dtype.kind == "f" else values.astype(str)
    return mask_missing(labels, pd.isna(values))


def _validate_count(name: str, value: object, minimum: int) -> int:
    if not (isinstance(value, int | float) and value in range(minimum, MAX_BASIS_SIZE + 1)):
        raise ValueError(f"{name} must be an integer from {minimum} to {MAX_BASIS_SIZE}")
    return int(value)


@skip_missing
def as_factor(x: Values) -> pd.Categorical:
    """Convert `x` to a factor. One that is a factor already keeps its unused levels."""
    if isinstance(x, np.ndarray) and x.dtype == float and (x % 1 == 0).all():
        x = x.astype(np.int64)
    return pd.Categorical(x)


@skip_missing
def factor(
    x: Values,
    levels: list[Hashable] | None = None,
    labels: list[Hashable] | None = None,
    _state: Any = None,
) -> pd.Categorical:
    """Convert `x` to a factor, with its levels in the order of `levels`, and named by `labels`."""
    values = as_factor(x).remove_unused_categories()
    if levels is None and labels is None:
        return values
    observed = format_labels(np.asarray(values.categories))
    names = _state.setdefault("levels", observed if levels is None else format_labels(levels))
    if (codes := pd.Index(names).get_indexer(pd.Index(observed))).min(initial=0) < 0:
        raise ValueError(f"levels must include all of {format_list(observed)}")
    if labels is not None and np.shape(labels) != names.shape:
        raise ValueError(f"labels must list {len(names)} names, not {labels!r}")
    names = names if labels is None else format_labels(labels)
    return pd.Categorical(names[codes][values.codes], pd.unique(names))


def relevel(x: Values, ref: object, _state: Any = None) -> pd.Categorical:
    """Convert `x` to a factor whose reference level is `ref`: a level, or its position from 1."""
    values = as_factor(x)
    labels = format_labels(np.asarray(values.categories)).tolist()
    levels = _state.setdefault("levels", labels)
    candidates = {str(format_labels(ref))} & set(levels)
    if type(ref) is int and 1 <= ref <= len(levels):
        candidates.add(levels[ref - 1])
    if len(candidates) > 1:
        raise ValueError(f'ref={ref} could be a level or a position; write ref="{ref}" for a level')
    if not candidates:
        raise ValueError(f"there is no level {ref!r} for ref=")
    order = np.argsort([label not in candidates for label in labels], stable=True)
    return values.reorder_categories(values.categories[order])


def as_numeric(x: Values, _state: Any = None) -> np.ndarray:
    """Convert `x` to numbers. The levels of a factor become 1, 2, 3 and so on."""
    if not isinstance(x, pd.Categorical):
        return convert_to_numbers(x)
    levels = _state.setdefault("levels", pd.Index(format_labels(np.asarray(x.categories))))
    codes = levels.get_indexer(format_labels(x))
    return np.where(codes < 0, np.nan, codes + 1)


@skip_missing
def cut(
    x: np.ndarray,
    breaks: int | list[float],
    labels: list[str] | None = None,
    include_lowest: bool = False,
    right: bool = True,
    _state: Any = None,
) -> pd.Categorical:
    """Convert `x` to a factor of intervals. `breaks` is their number, or their ends."""
    x = convert_to_numbers(x)
    if "edges" not in _state and np.ndim(breaks) == 0:
        _state["edges"] = np.linspace(x.min(), x.max(), _validate_count("breaks", breaks, 2) + 1)
        _state["edges"][[0, -1]] += np.array([-1, 1]) * np.ptp(x) / 1000
    edges = _state.setdefault("edges", np.sort(convert_to_numbers(breaks), axis=None))
    if len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise ValueError(f"breaks must be distinct, not {edges.tolist()}")
    codes = np.searchsorted(edges, x, "left" if right else "right") - 1
    if include_lowest:
        codes[x == edges[0]], codes[x == edges[-1]] = 0, len(edges) - 2
    if (is_outside := (codes < 0) | (codes > len(edges) - 2)).any():
        raise ValueError(
            f"{x[is_outside][0]:g} is in none of the intervals. Widen breaks (-Inf and Inf are "
            "allowed), or add include.lowest=TRUE"
        )
    if labels is None:
        labels = _format_intervals(edges, right, include_lowest)
    if not isinstance(labels, list) or len(labels) != len(edges) - 1:
        raise ValueError(f"labels must list {len(edges) - 1} names, not {labels!r}")
    return pd.Categorical.from_codes(codes, pd.Index(labels))


def _format_intervals(edges: np.ndarray, right: bool, include_lowest: bool) -> list[str]:
    for digit_count in range(3, 18):
        ends = [f"{edge:.{digit_count}g}".replace("inf", "Inf") for edge in edges]
        if len(set(ends)) == len(ends):
            break
    template = "({},{}]" if right else "[{},{})"
    labels = [template.format(*pair) for pair in pairwise(ends)]
    if include_lowest:
        index = 0 if right else -1
        labels[index] = f"[{labels[index][1:-1]}]"
    return labels


@skip_missing
def poly(x: np.ndarray, degree: int = 1, *, raw: bool = False, _state: Any = None) -> np.ndarray:
    """Build the orthogonal polynomial basis of `x`, or its powers if `raw`."""
    x, degree = convert_to_numbers(x), _validate_count("degree", degree, 1)
    if not (raw or _state or degree < len(np.unique(x))):
        raise ValueError(f"degree must be below the number of distinct values, not {degree}")
    return np.asarray(transforms.poly(x, degree, raw=raw, _state=_state))


def _get_knot_vector(
    x: np.ndarray,
    degree: int,
    df: int | None,
    min_df: int,
    knots: ArrayLike | None,
    boundary_knots: ArrayLike | None,
    state: dict[str, np.ndarray],
) -> np.ndarray:
    if "knots" not in state:
        interior_count = 0 if df is None else _validate_count("df", df, min_df) - min_df
        interior, boundary = (
            None if values is None else convert_to_numbers(values).ravel()
            for values in (knots, boundary_knots)
        )
        state["knots"] = splines.build_knot_vector(x, degree, interior_count, interior, boundary)
    return state["knots"]


@skip_missing
def bs(
    x: np.ndarray,
    df: int | None = None,
    knots: ArrayLike | None = None,
    degree: int = 3,
    intercept: bool = False,
    Boundary_knots: ArrayLike | None = None,
    _state: Any = None,
) -> np.ndarray:
    """Build a B-spline basis with `df` columns."""
    x, degree = convert_to_numbers(x), _validate_count("degree", degree, 1)
    knot_vector = _get_knot_vector(x, degree, df, degree + intercept, knots, Boundary_knots, _state)
    return splines.evaluate_b_splines(x, knot_vector, degree, intercept)


@skip_missing
def ns(
    x: np.ndarray,
    df: int | None = None,
    knots: ArrayLike | None = None,
    intercept: bool = False,
    Boundary_knots: ArrayLike | None = None,
    _state: Any = None,
) -> np.ndarray:
    """Build a natural cubic spline basis with `df` columns."""
    x = convert_to_numbers(x)
    knot_vector = _get_knot_vector(x, 3, df, 1 + intercept, knots, Boundary_knots, _state)
    return splines.evaluate_natural_splines(x, knot_vector, intercept)


@skip_missing
def scale(
    x: np.ndarray, center: bool | float = True, scale: bool | float = True, _state: Any = None
) -> np.ndarray:
    """Subtract the mean of `x`, and divide by its standard deviation."""
    return transforms.scale(convert_to_numbers(x), center, scale, _state=_state)


def ifelse(test: np.ndarray, yes: Any, no: Any) -> np.ndarray:
    """Choose `yes` or `no` in each row. A missing value in the other one does not matter."""
    if is_text(yes) or is_text(no):
        yes, no = format_labels(yes), format_labels(no)
    elif not (_is_logical(yes) and _is_logical(no)):
        yes, no = convert_to_numbers(yes), convert_to_numbers(no)
    test = convert_to_numbers(test)
    return mask_missing(np.where(test != 0, yes, no), np.isnan(test))


def round_values(x: np.ndarray, digits: int = 0) -> np.ndarray:
    """Round to the nearer of the two candidates. NumPy's scaling can pick the other one."""
    x, multiplier = convert_to_numbers(x), 10.0 ** round(digits)
    floor = np.floor(x * multiplier)
    lower, upper = floor / multiplier, np.ceil(x * multiplier) / multiplier
    is_even_tie = (x - lower == upper - x) & (floor % 2 == 0)
    return np.where((x - lower < upper - x) | is_even_tie, lower, upper)


def seq(start: float, to: float, by: float | None = None) -> list[float]:
    """List the numbers from `start` to `to`, in steps of `by`. The parser reads `1:3` as this."""
    by = (1 if to >= start else -1) if by is None else by
    if not 0 <= (step_count := (to - start) / by + 1e-10) < MAX_SEQUENCE_LENGTH:
        raise ValueError(f"it must reach to={to} in fewer than {MAX_SEQUENCE_LENGTH:,} steps")
    return np.clip(start + by * np.arange(int(step_count) + 1), *sorted([start, to])).tolist()


def _make_statistic(compute: Callable[[np.ndarray], float]) -> Callable[..., float]:
    """Wrap `compute`, so that it skips missing values, and prediction reuses its value."""

    def get_value(x: np.ndarray, *, na_rm: bool = False, _state: Any = None) -> float:
        if "value" not in _state:
            _state["value"] = compute(convert_to_numbers(x))
        return _state["value"]

    return skip_missing(get_value)


def _make_unary(function: np.ufunc) -> Callable[..., np.ndarray]:
    """Wrap `function`, which would take a second argument as its output array."""
    return lambda x: function(convert_to_numbers(x))


def _make_variadic(function: np.ufunc, na_rm_function: np.ufunc) -> Callable[..., np.ndarray]:
    return lambda *values, na_rm=False: reduce(
        na_rm_function if na_rm else function, map(convert_to_numbers, values)
    )


UNARY_FUNCTIONS = {
    name: getattr(np, name)
    for name in "log2 log10 log1p exp sqrt abs sin cos tan asin floor".split()  # noqa: SIM905
} | {"ceiling": np.ceil, "qlogis": logit, "plogis": expit}
STATISTICS: dict[str, Callable[[np.ndarray], Any]] = {
    "mean": np.mean,
    "median": np.median,
    "sd": lambda x: np.std(x, ddof=1) if x.size > 1 else np.nan,
    "min": np.min,
    "max": np.max,
    "sum": np.sum,
}
FUNCTIONS: dict[str, Callable[..., object]] = {
    "I": lambda x: x,
    "offset": lambda x: x,
    "c": lambda *values: [x for v in values for x in (v if isinstance(v, list) else [v])],
    "seq": seq,
    "cbind": lambda *columns: np.column_stack(list(map(convert_to_numbers, columns))),
    "log": lambda x, base=np.e: np.log(convert_to_numbers(x)) / np.log(base),
    "factor": factor,
    "as_factor": as_factor,
    "C": factor,
    "relevel": relevel,
    "as_numeric": as_numeric,
    "cut": cut,
    "poly": poly,
    "bs": bs,
    "ns": ns,
    "scale": scale,
    "center": lambda x, *, _state: scale(x, scale=False, _state=_state),
    "ifelse": ifelse,
    "is_na": lambda x: pd.isna(x),
    "pmax": _make_variadic(np.maximum, np.fmax),
    "pmin": _make_variadic(np.minimum, np.fmin),
    "round": round_values,
    **{name: _make_unary(function) for name, function in UNARY_FUNCTIONS.items()},
    **{name: _make_statistic(compute) for name, compute in STATISTICS.items()},
}
STATEFUL_NAMES = {name for name, f in FUNCTIONS.items() if "_state" in signature(f).parameters}
