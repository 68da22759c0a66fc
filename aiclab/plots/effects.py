"""Effect plots: the mean response against one predictor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from aiclab.plots.style import (
    COLORS,
    GREY,
    LINE_STYLES,
    MARKERS,
    draw_points,
    escape_mathtext,
    get_or_create_axes,
)

MAX_CURVES = len(COLORS)
MAX_HORIZONTAL_LABEL_LENGTH = 24  # characters in all the level names together


class Curve(NamedTuple):
    """The mean response and its confidence limits, at each value of a grid."""

    label: str
    mean: np.ndarray
    lower: np.ndarray
    upper: np.ndarray


def plot_effect(
    grid: pd.Index,
    curves: Sequence[Curve],
    *,
    is_discrete: bool,
    xlabel: str,
    ylabel: str,
    title: str,
    legend_title: str | None = None,
    points: tuple[pd.Series, np.ndarray] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot `curves` over `grid`, as error bars if `is_discrete`, and then the (x, y) `points`."""
    (axes,) = get_or_create_axes(ax)
    if is_discrete:
        _draw_error_bars(axes, grid, curves)
    else:
        _draw_bands(axes, grid, curves)
    label_length = sum(len(str(level)) for level in grid) if is_discrete else 0
    if label_length > MAX_HORIZONTAL_LABEL_LENGTH or grid.dtype.kind == "M":
        axes.tick_params(axis="x", labelrotation=45, labelsize=8)
    if legend_title:
        axes.legend(title=escape_mathtext(legend_title), fontsize=8, frameon=False)
    if points:
        values, y = points
        x = grid.get_indexer(pd.Index(values)) + 0.1 if is_discrete else values
        draw_points(axes, x, y, color=GREY, alpha=0.5)
    axes.set(xlabel=escape_mathtext(xlabel), ylabel=escape_mathtext(ylabel))
    axes.set_title(title, size=10)
    return axes


def _draw_error_bars(axes: Axes, levels: pd.Index, curves: Sequence[Curve]) -> None:
    for index, (label, mean, lower, upper) in enumerate(curves):
        axes.errorbar(
            np.arange(len(levels)) + 0.12 * (index - (len(curves) - 1) / 2),
            mean,
            np.abs([mean - lower, upper - mean]),
            fmt=MARKERS[index % len(MARKERS)],
            color=COLORS[index],
            label=escape_mathtext(label),
        )
    axes.set_xticks(range(len(levels)), list(map(escape_mathtext, levels)))
    axes.set_xlim(-0.5, len(levels) - 0.5)


def _draw_bands(axes: Axes, grid: pd.Index, curves: Sequence[Curve]) -> None:
    for index, (label, mean, lower, upper) in enumerate(curves):
        line_style, color = LINE_STYLES[index % len(LINE_STYLES)], COLORS[index]
        axes.plot(grid, mean, line_style, color=color, label=escape_mathtext(label))
        axes.fill_between(grid, lower, upper, color=color, alpha=0.15, linewidth=0)
