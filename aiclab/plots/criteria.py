"""Plots of criterion scores: in a ranking, and along a stepwise path."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from aiclab.plots.style import BLUE, GREY, escape_mathtext, get_or_create_axes

MAX_PLOTTED_DELTA = 60  # a larger Δ would make the best models indistinguishable
MAX_LABELED_MODELS = 16
LABEL_LEVEL_COUNT = 4
MAX_HORIZONTAL_LABEL_LENGTH = 60  # characters in all the tick labels together


def plot_number_line(
    scores: np.ndarray,
    names: pd.Index,
    criterion: str,
    mean_only_position: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot `scores`, which must be in ascending order, on a line, labelled with `names`."""
    (axes,) = get_or_create_axes(ax, size_inches=(8.5, 2.3))
    scores = scores[np.isfinite(scores)]
    omitted_deltas = scores[scores > scores[0] + MAX_PLOTTED_DELTA] - scores[0]
    scores = scores[: len(scores) - len(omitted_deltas)]
    best, span = scores[0], max(scores[-1] - scores[0], 6)
    if len(omitted_deltas):
        note = f"{len(omitted_deltas):,} more, up to Δ = {omitted_deltas[-1]:,.0f} →"
        axes.text(1, 0.85, note, ha="right", transform=axes.transAxes)
    axes.axvspan(best, best + 2, color=BLUE, alpha=0.25, linewidth=0, label="Δ below 2")
    axes.axvspan(
        best + 2,
        best + 4,
        facecolor="none",
        edgecolor="#9ec5de",
        hatch="///",
        linewidth=0,
        label="Δ 2 to 4",
    )
    if len(scores) > MAX_LABELED_MODELS:
        x, marker = np.unique(np.round((scores - best) / span, 3)) * span + best, "|"
        labeled_positions = [0]
        if mean_only_position and mean_only_position < len(scores):
            labeled_positions.append(mean_only_position)
    else:
        x, marker, labeled_positions = scores, "o", list(range(len(scores)))
    axes.plot(x, np.zeros(len(x)), marker, color=BLUE, markersize=8)
    labels = [
        escape_mathtext(names[position])
        + (" (mean only)" if position == mean_only_position else "")
        for position in labeled_positions
    ]
    _draw_labels(axes, scores[labeled_positions], labels, span)
    axes.text(best - 0.03 * span, 0, "← the truth,\ndistance unknown", ha="right", va="center")
    axes.set(xlim=(best - 0.27 * span, best + 1.12 * span), ylim=(-0.3, 1.35), yticks=[])
    axes.set_xlabel(f"{criterion} (lower is better)")
    axes.spines[["left", "right", "top"]].set_visible(False)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.95), ncols=2, frameon=False)
    return axes


def _draw_labels(axes: Axes, scores: np.ndarray, labels: Sequence[str], span: float) -> None:
    """Draw each label above its score, on the lowest level where it overlaps no other."""
    right_edges = [-np.inf] * LABEL_LEVEL_COUNT
    arrow_style = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkB": 5}
    for score, label in zip(scores, labels, strict=True):
        half_width = span * 0.0075 * (len(label) + 1)
        free_levels = [level for level, edge in enumerate(right_edges) if edge < score - half_width]
        level = free_levels[0] if free_levels else int(np.argmin(right_edges))
        right_edges[level] = score + half_width
        text_position = (score, 0.3 + 0.25 * level)
        axes.annotate(label, (score, 0), text_position, ha="center", arrowprops=arrow_style)


def plot_path(
    scores: Sequence[float], moves: Sequence[str], ylabel: str, ax: Axes | None = None
) -> Axes:
    """Plot `scores`: the starting score, and then the score after each of `moves`."""
    (axes,) = get_or_create_axes(ax, size_inches=(7, 3.2))
    labels = ["start", *map(escape_mathtext, moves)]
    axes.plot(scores, "o-", color=BLUE)
    if sum(map(len, labels)) > MAX_HORIZONTAL_LABEL_LENGTH:
        axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right")
    else:
        axes.set_xticks(range(len(labels)), labels)
    axes.set(xlabel="Move", ylabel=ylabel)
    return axes
