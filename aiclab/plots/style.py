"""The colours, layout and drawing helpers that all the plots share."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import matplotlib.pyplot as plt
lazy from matplotlib.axes import Axes

from aiclab.errors import AiclabError

# Okabe and Ito's palette, which colour-blind readers can distinguish.
COLORS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
BLUE, ORANGE = COLORS[:2]
GREY = "#666666"
LINE_STYLES = ["-", "--", ":", "-."]
MARKERS = "o^sDv"
MAX_AXES_PER_ROW = 3

type AxesArray = NDArray[np.object_]


def use_style() -> None:
    """Apply the course's style to every matplotlib figure created from now on.

    Examples
    --------
    >>> import matplotlib
    >>> with matplotlib.rc_context():
    ...     aiclab.plots.use_style()
    ...     matplotlib.rcParams["axes.spines.top"]
    False
    """
    plt.rc("figure", figsize=(6.4, 3.4), dpi=100)
    plt.rc("figure.constrained_layout", use=True)
    plt.rc("axes", prop_cycle=plt.cycler(color=COLORS), titlesize=11, titlelocation="left")
    plt.rc("axes.spines", top=False, right=False)
    plt.rc("legend", frameon=False)


def get_or_create_axes(
    ax: Axes | Sequence[Axes] | AxesArray | None,
    count: int = 1,
    size_inches: tuple[float, float] = (5.2, 3.4),
) -> AxesArray:
    """Return `ax` as a flat array or, if it is None, `count` new axes of `size_inches` each."""
    if ax is not None:
        axes_array = np.array(ax, object).ravel()
        if len(axes_array) != count:
            raise AiclabError(f"This plot needs {count} axes, but ax= has {len(axes_array)}.")
        return axes_array
    column_count, row_count = min(count, MAX_AXES_PER_ROW), math.ceil(count / MAX_AXES_PER_ROW)
    width, height = size_inches
    figure = plt.figure(figsize=(width * column_count, height * row_count), layout="constrained")
    return np.array([figure.add_subplot(row_count, column_count, i + 1) for i in range(count)])


def escape_mathtext(text: object) -> str:
    """Escape dollar signs, so that matplotlib does not parse `text` as mathtext."""
    return str(text).replace("$", r"\$")


def draw_points(
    ax: Axes, x: ArrayLike, y: ArrayLike, color: str = BLUE, alpha: float = 0.8
) -> None:
    """Draw a scatter plot, with smaller markers if there are many points."""
    marker_size = 5 if np.size(x) < 500 else 2
    ax.plot(x, y, "o", markeredgewidth=0, markersize=marker_size, color=color, alpha=alpha)
