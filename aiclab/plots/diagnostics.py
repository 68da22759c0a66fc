"""Diagnostic plots of residuals. Each Series is indexed by row label."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import ndtri
lazy import matplotlib.pyplot as plt
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from aiclab.plots.style import (
    GREY,
    ORANGE,
    AxesArray,
    draw_points,
    escape_mathtext,
    get_or_create_axes,
)

PANEL_INCHES = 2.3, 2.25
# In multiples of the font size. Left fits a tick label such as -750000, and top a suptitle.
MARGIN_EMS = {"left": 6.8, "right": 1.4, "bottom": 3.7, "top": 4.2, "between": 5.2}
LABEL_OFFSET_EMS = {"x": 2.1, "y": 2.9}
MAX_TICK_INTERVALS = 5


def create_diagnostic_axes() -> AxesArray:
    """Create a pyplot figure with three axes. Unpickling it is 4 times as fast as building it."""
    _, pickled_figure = _build_template(dict.__repr__(plt.rcParams))  # Its own repr is slow.
    return np.array(plt.figure(pickle.loads(pickled_figure)).axes, object)


@cache
def _build_template(rc_params_key: str) -> tuple[Figure, bytes]:
    """Build a row of three axes with fixed margins: a layout engine doubles the drawing time.

    The cache keeps the figure alive, as unpickled transforms index their parents by original `id`.
    """
    em_inches = plt.rcParams["font.size"] / 72
    left, right, bottom, top, between = (em_inches * ems for ems in MARGIN_EMS.values())
    panel_width, panel_height = PANEL_INCHES
    width, height = left + 3 * panel_width + 2 * between + right, bottom + panel_height + top
    figure = Figure(figsize=(width, height), layout="none")  # type: ignore[arg-type]
    figure.subplots_adjust(
        left / width, bottom / height, 1 - right / width, 1 - top / height, between / panel_width
    )
    for index, axes in enumerate(figure.subplots(1, 3)):
        # An automatic position measures every tick label. Only raw residuals' can be wide.
        axes.xaxis.set_label_coords(0.5, -LABEL_OFFSET_EMS["x"] * em_inches / panel_height)
        if index:
            axes.yaxis.set_label_coords(-LABEL_OFFSET_EMS["y"] * em_inches / panel_width, 0.5)
        axes.locator_params(nbins=MAX_TICK_INTERVALS)
        for axis in (axes.xaxis, axes.yaxis):
            axis.get_major_ticks(MAX_TICK_INTERVALS + 1)  # creates the ticks
    return figure, pickle.dumps(figure)


def plot_residuals(
    fitted: pd.Series, residuals: pd.Series, xlabel: str, ylabel: str, ax: Axes | None = None
) -> Axes:
    """Plot `residuals` against `fitted`."""
    (axes,) = get_or_create_axes(ax)
    axes.axhline(0, color=GREY, linewidth=1, linestyle="--")
    draw_points(axes, fitted, residuals)
    _label_extreme_points(axes, fitted, residuals, residuals.abs())
    axes.set(xlabel=escape_mathtext(xlabel), ylabel=ylabel, title="Residuals vs fitted")
    return axes


def plot_qq(standardised_residuals: pd.Series, ax: Axes | None = None) -> Axes:
    """Plot the sorted `standardised_residuals` against standard normal quantiles."""
    (axes,) = get_or_create_axes(ax)
    y = standardised_residuals.dropna().sort_values()
    x = pd.Series(ndtri((np.arange(len(y)) + 0.5) / len(y)), y.index)
    axes.axline((0, 0), slope=1, color=GREY, linewidth=1, linestyle="--")
    draw_points(axes, x, y)
    _label_extreme_points(axes, x, y, y.abs())
    axes.set(xlabel="Normal quantile", ylabel="Standardised residual")
    axes.set_title("Normal Q-Q", y=1)  # An automatic position measures every tick label.
    return axes


def plot_influence(
    leverage: pd.Series,
    standardised_residuals: pd.Series,
    cooks_distance: pd.Series,
    coefficient_count: int,
    ax: Axes | None = None,
) -> Axes:
    """Plot `standardised_residuals` against `leverage`, with contours of Cook's distance."""
    (axes,) = get_or_create_axes(ax)
    draw_points(axes, leverage, standardised_residuals)
    _label_extreme_points(axes, leverage, standardised_residuals, cooks_distance)
    y_limit = max(3.0, 1.2 * standardised_residuals.abs().max())
    grid = np.linspace(1e-3, 1, 200) * min(1.1 * leverage.max(), 0.999)
    for distance, line_style in ((0.5, ":"), (1, "--")):
        contour = np.sqrt(distance * coefficient_count * (1 - grid) / grid)
        axes.plot(grid, contour, line_style, color=ORANGE, linewidth=1, label=f"{distance}")
        axes.plot(grid, -contour, line_style, color=ORANGE, linewidth=1)
    axes.legend(
        title="Cook's distance",
        ncols=2,
        framealpha=0.9,
        frameon=True,
        edgecolor="none",
        loc="lower left",
        borderpad=0,
        labelspacing=0.1,
    )
    axes.set(xlabel="Leverage", ylabel="Standardised residual")
    axes.set_title("Residuals vs leverage", y=1)
    axes.set(xlim=(0, None), ylim=(-1.45 * y_limit, y_limit))
    return axes


def _label_extreme_points(ax: Axes, x: pd.Series, y: pd.Series, magnitude: pd.Series) -> None:
    """Label the two rows of largest `magnitude`: the lower below its point, the higher above."""
    rows = sorted(np.argsort(-magnitude.fillna(0).to_numpy())[:2], key=lambda row: y.iloc[row])
    for row, (y_offset, alignment) in zip(rows, [(-5, "top"), (4, "bottom")], strict=False):
        is_in_right_half = x.iloc[row] > (x.min() + x.max()) / 2
        ax.annotate(
            escape_mathtext(x.index[row]),
            (x.iloc[row], y.iloc[row]),
            xytext=(-3 if is_in_right_half else 3, y_offset),
            textcoords="offset points",
            ha="right" if is_in_right_half else "left",
            va=alignment,
        )
    ax.margins(y=0.12)
