"""Plots of arrays. Models, rankings and paths call these from their own plot methods."""

from aiclab.plots.criteria import plot_number_line, plot_path
from aiclab.plots.diagnostics import plot_influence, plot_qq, plot_residuals
from aiclab.plots.effects import plot_effect
from aiclab.plots.style import BLUE, COLORS, GREY, ORANGE, use_style

__all__ = [
    "BLUE",
    "COLORS",
    "GREY",
    "ORANGE",
    "plot_effect",
    "plot_influence",
    "plot_number_line",
    "plot_path",
    "plot_qq",
    "plot_residuals",
    "use_style",
]
