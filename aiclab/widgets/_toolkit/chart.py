"""A small SVG chart that renders in milliseconds and follows the notebook's theme.

Each colour has its own marker and dash pattern, so that colour is never the only cue.
Marks are drawn in the order that they are added, and every `add_` method returns the chart.
"""

from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from typing import Literal, Self

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from aiclab.markup import build_element
from aiclab.widgets._toolkit.axis import Axis
from aiclab.widgets._toolkit.html import Color

type Shape = Literal["circle", "square", "triangle", "diamond"]
type TextAnchor = Literal["start", "middle", "end"]
type TickPositions = tuple[tuple[float, str], ...]  # (position from 0 to 1, label)

COLOR_STYLES: dict[Color, tuple[Shape, str]] = {  # color: (marker shape, dash pattern)
    "blue": ("circle", "none"),
    "orange": ("triangle", "8 4"),
    "green": ("square", "2 3"),
    "purple": ("diamond", "9 3 2 3"),
    "grey": ("circle", "5 4"),
    "foreground": ("circle", "none"),
}
MARKER_PATHS: dict[Shape, str] = {  # centred on the current point, with radius r and diameter d
    "circle": "m-{r} 0a{r} {r} 0 1 0 {d} 0a{r} {r} 0 1 0-{d} 0z",
    "square": "m-{r}-{r}h{d}v{d}h-{d}z",
    "triangle": "m0-{r}l{r} {d}h-{d}z",
    "diamond": "m0-{r}l{r} {r}l-{r} {r}l-{r}-{r}z",
}
MARKER_SCALES: dict[Shape, float] = {"circle": 1, "square": 0.9, "triangle": 1.15, "diamond": 1.3}
SWATCH_PATH = "M3-6h14v12H3z"
CHARACTER_WIDTH = 7.2  # an upper estimate, in pixels


class Chart:
    """A chart with fixed axes, so that only the data move. `description` is its ARIA label."""

    def __init__(
        self,
        description: str,
        x_axis: Axis,
        y_axis: Axis,
        *,
        title: str = "",
        size: tuple[int, int] = (460, 290),
        legend_rows: int = 1,
    ) -> None:
        self.description, self.title, self.size = description, title, size
        self.x_axis, self.y_axis = x_axis, y_axis
        self.y_ticks = y_axis.build_tick_labels(max(3, size[1] // 48))
        self.x_ticks = x_axis.build_tick_labels(max(3, size[0] // 65))
        max_label_length = max((max(len(text), 4) for text in self.y_ticks.values()), default=0)
        self.left = round((26 if y_axis.label else 4) + CHARACTER_WIDTH * max_label_length + 8)
        self.top = (22 if title else 0) + 18 * legend_rows + 8
        last_label = next(reversed(self.x_ticks.values()), "")
        self.width = size[0] - self.left - max(18, 4 * len(last_label) + 2)
        self.height = size[1] - self.top - (42 if x_axis.label else 24)
        self.marks: list[Markup] = []
        self.legend_entries: list[tuple[str, Markup]] = []

    def copy(self) -> Self:
        """Return a chart to which marks can be added without changing this one."""
        duplicate = copy(self)
        duplicate.marks, duplicate.legend_entries = [*self.marks], [*self.legend_entries]
        return duplicate

    def add_points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        color: Color = "blue",
        *,
        label: str = "",
        shape: Shape | None = None,
        radius: float = 4,
        hollow: bool = False,
    ) -> Self:
        """Add markers. A point outside the axes is drawn as an arrowhead at the edge."""
        shape = shape or COLOR_STYLES[color][0]
        radius = round(radius * MARKER_SCALES[shape], 1)
        marker = MARKER_PATHS[shape].format(r=radius, d=2 * radius)
        css_class = _get_fill_class(color, hollow)
        pixel_x, pixel_y = self._convert_to_pixels(x, y)
        edge_x, edge_y = np.clip(pixel_x, 0, self.width), np.clip(pixel_y, 0, self.height)
        outside = np.hypot(pixel_x - edge_x, pixel_y - edge_y) > 0.5
        path_data = _format_rows("M{} {}" + marker, pixel_x[~outside], pixel_y[~outside])
        self.marks.append(_build_path(path_data, css_class))
        angles = np.degrees(np.arctan2(pixel_y - edge_y, pixel_x - edge_x))
        for arrowhead in zip(edge_x[outside], edge_y[outside], angles[outside], strict=True):
            transform = "translate({:.1f} {:.1f}) rotate({:.0f})".format(*arrowhead)
            self.marks.append(_build_path("M-6-4L0 0-6 4", f"line {color}", transform=transform))
        return self._add_legend_entry(label, _build_path("M10 0" + marker, css_class))

    def add_density(
        self, x: ArrayLike, y: ArrayLike, color: Color = "grey", *, label: str = ""
    ) -> Self:
        """Add many points as a grid of 3-pixel cells, darker where a cell's count is higher."""
        pixel_x, pixel_y = self._convert_to_pixels(x, y)
        inside = (
            (pixel_x >= 0) & (pixel_x <= self.width) & (pixel_y >= 0) & (pixel_y <= self.height)
        )
        counts = np.zeros((self.height // 3 + 1, self.width // 3 + 1), int)
        np.add.at(counts, (pixel_y[inside].astype(int) // 3, pixel_x[inside].astype(int) // 3), 1)
        css_class = f"line {color}"
        for min_count in (1, 4, 16):
            edges = np.diff(counts >= min_count, axis=1, prepend=False, append=False)
            rows, columns = np.nonzero(edges)  # each run of cells has a start and an end
            runs = _format_rows(
                "M{} {}H{}", 3 * columns[::2], 3 * rows[::2] + 1.5, 3 * columns[1::2]
            )
            self.marks.append(_build_path(runs, css_class, stroke_width=3, opacity=0.4))
        swatch = _build_path("M3 2h3M8-2h3M13 1h3", css_class, stroke_width=3)
        return self._add_legend_entry(label, swatch)

    def add_line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        color: Color = "blue",
        *,
        label: str = "",
        dashed: bool | None = None,
        width: float = 2.2,
        opacity: float = 1,
    ) -> Self:
        """Add a line through the points, clipped to the axes, with a gap at each NaN."""
        dash_pattern = {None: COLOR_STYLES[color][1], True: "6 4", False: "none"}[dashed]
        pixel_x, pixel_y = self._convert_to_pixels(x, y, keep_nan=True)
        valid = ~np.isnan(pixel_x + pixel_y)
        commands = np.where(np.r_[False, valid[:-1]], "L", "M")[valid]
        path_data = _format_rows("{}{} {}", commands, pixel_x[valid], pixel_y[valid])
        stroke = {"stroke_width": width, "stroke_dasharray": dash_pattern, "opacity": opacity}
        self._add_clipped_mark(_build_path(path_data, f"line {color}", **stroke))
        return self._add_legend_entry(label, _build_path("M0 0h20", f"line {color}", **stroke))

    def add_segments(
        self,
        x0: ArrayLike,
        y0: ArrayLike,
        x1: ArrayLike,
        y1: ArrayLike,
        color: Color = "grey",
        *,
        label: str = "",
        dashed: bool = False,
        width: float = 1.4,
    ) -> Self:
        """Add separate line segments from (`x0`, `y0`) to (`x1`, `y1`)."""
        x0, y0, x1, y1 = np.broadcast_arrays(x0, y0, x1, y1)
        gap = np.full(x0.shape, np.nan)
        x, y = np.stack([x0, x1, gap], -1).ravel(), np.stack([y0, y1, gap], -1).ravel()
        return self.add_line(x, y, color, label=label, dashed=dashed, width=width)

    def add_hline(
        self, y: float, text: str = "", color: Color = "foreground", *, dashed: bool = True
    ) -> Self:
        """Add a horizontal reference line, with `text` at its right end."""
        self.add_segments(self.x_axis.low, y, self.x_axis.high, y, color, dashed=dashed)
        return self.add_text(self.x_axis.high, y, text, color, anchor="end", dy=-6)

    def add_vline(
        self, x: float, text: str = "", color: Color = "foreground", *, dashed: bool = True
    ) -> Self:
        """Add a vertical reference line, with `text` at its top."""
        self.add_segments(x, self.y_axis.low, x, self.y_axis.high, color, dashed=dashed)
        if self.x_axis.normalize_values(x)[0] > 0.7:
            return self.add_text(x, self.y_axis.high, text, color, anchor="end", dx=-5, dy=12)
        return self.add_text(x, self.y_axis.high, text, color, anchor="start", dx=5, dy=12)

    def add_rectangles(
        self,
        x0: ArrayLike,
        y0: ArrayLike,
        x1: ArrayLike,
        y1: ArrayLike,
        color: Color = "blue",
        *,
        label: str = "",
        hollow: bool = False,
        opacity: float = 1,
    ) -> Self:
        """Add rectangles with opposite corners at (`x0`, `y0`) and (`x1`, `y1`)."""
        x0, y0, x1, y1 = np.broadcast_arrays(x0, y0, x1, y1)
        left, bottom = self._convert_to_pixels(x0, y0, keep_nan=True)
        right, top = self._convert_to_pixels(x1, y1, keep_nan=True)
        visible = np.abs((right - left) * (top - bottom)) > 0
        path_data = _format_rows(
            "M{0} {1}H{2}V{3}H{0}z", left[visible], bottom[visible], right[visible], top[visible]
        )
        css_class = _get_fill_class(color, hollow)
        self._add_clipped_mark(_build_path(path_data, css_class, opacity=opacity))
        return self._add_legend_entry(label, _build_path(SWATCH_PATH, css_class, opacity=opacity))

    def add_bars(
        self,
        x: ArrayLike,
        heights: ArrayLike,
        color: Color = "blue",
        *,
        label: str = "",
        width: float = 0.8,
    ) -> Self:
        """Add vertical bars from zero. Orange bars are hollow, to distinguish them from blue."""
        centers = np.asarray(x, float)
        left, right = centers - width / 2, centers + width / 2
        hollow = color == "orange"
        return self.add_rectangles(left, 0, right, heights, color, label=label, hollow=hollow)

    def add_histogram(
        self, values: ArrayLike, color: Color = "blue", *, label: str = "", bins: int = 30
    ) -> Self:
        """Add a histogram of percentages. Values outside the axis count in the end bins."""
        low, high = self.x_axis.low, self.x_axis.high
        counts, edges = np.histogram(np.clip(values, low, high), bins, (low, high))
        bin_width, percentages = edges[1] - edges[0], 100 * counts / max(int(counts.sum()), 1)
        centers = edges[:-1] + bin_width / 2
        return self.add_bars(centers, percentages, color, label=label, width=bin_width)

    def add_band(
        self,
        x: ArrayLike,
        lower: ArrayLike,
        upper: ArrayLike,
        color: Color = "blue",
        *,
        label: str = "",
    ) -> Self:
        """Add a shaded area between the curves `lower` and `upper`."""
        x, lower, upper = np.broadcast_arrays(x, lower, upper)
        vertices = self._convert_to_pixels(np.r_[x, x[::-1]], np.r_[lower, upper[::-1]])
        path_data = _format_rows("L{} {}", *vertices).replace("L", "M", 1)
        css_class = f"area {color}"
        self._add_clipped_mark(_build_path(path_data, css_class, opacity=0.18))
        return self._add_legend_entry(label, _build_path(SWATCH_PATH, css_class, opacity=0.18))

    def add_text(
        self,
        x: float,
        y: float,
        text: str,
        color: Color = "foreground",
        *,
        anchor: TextAnchor = "middle",
        dx: float = 0,
        dy: float = 0,
    ) -> Self:
        """Add `text` at data coordinates, offset by `dx` and `dy` pixels (down is positive)."""
        for pixel_x, pixel_y in zip(*self._convert_to_pixels(x, y), strict=True):
            if text and 0 <= pixel_x <= self.width and 0 <= pixel_y <= self.height:
                self.marks.append(
                    _build_text(text, pixel_x + dx, pixel_y + dy, anchor, class_=f"halo {color}")
                )
        return self

    def __html__(self) -> Markup:
        origin = f"translate({self.left} {self.top})"
        plot_area = build_element("g", self._build_axes(), *self.marks, transform=origin)
        title = _build_text(self.title, 2, 15, "start", class_="title")
        children = title, *self._build_legend(), plot_area
        return build_figure(self.description, self.size, 1.25 * self.size[0], *children)

    def _convert_to_pixels(
        self, x: ArrayLike, y: ArrayLike, *, keep_nan: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        x, y = np.broadcast_arrays(self.x_axis.normalize_values(x), self.y_axis.normalize_values(y))
        pixel_x = (np.clip(x.ravel(), -999, 999) * self.width).round(1)
        pixel_y = ((1 - np.clip(y.ravel(), -999, 999)) * self.height).round(1)
        mask = keep_nan | ~np.isnan(pixel_x + pixel_y)
        return pixel_x[mask], pixel_y[mask]

    def _add_clipped_mark(self, mark: Markup) -> None:
        self.marks.append(build_element("svg", mark, width=self.width, height=self.height))

    def _add_legend_entry(self, label: str, swatch: Markup) -> Self:
        if label:
            self.legend_entries.append((label, swatch))
        return self

    def _build_axes(self) -> Markup:
        def locate_ticks(axis: Axis, ticks: dict[float, str]) -> TickPositions:
            positions = axis.normalize_values(list(ticks)).tolist()
            return tuple(zip(positions, ticks.values(), strict=True))

        return _build_axes(
            (self.x_axis.label, locate_ticks(self.x_axis, self.x_ticks)),
            (self.y_axis.label, locate_ticks(self.y_axis, self.y_ticks)),
            self.left,
            self.width,
            self.height,
        )

    def _build_legend(self) -> Iterator[Markup]:
        x, y = 2.0, 32 if self.title else 10
        for label, swatch in self.legend_entries:
            entry_width = 25 + CHARACTER_WIDTH * len(label)
            if x > 2 and x + entry_width > self.size[0]:
                x, y = 2, y + 18
            text = _build_text(label, 25, 4, "start")
            yield build_element("g", swatch, text, transform=f"translate({x} {y})")
            x += entry_width + 18


def build_figure(
    description: str, size: tuple[int, int], max_width: float, *children: Markup
) -> Markup:
    """Build an SVG figure that scales with its container, up to `max_width` pixels."""
    view_box = "0 0 {} {}".format(*size)
    svg = build_element("svg", *children, role="img", aria_label=description, viewBox=view_box)
    return build_element("figure", svg, class_="aic-chart", style=f"max-width:{max_width:.0f}px")


@lru_cache(maxsize=32)  # most updates keep the axes, which are half of a chart's elements
def _build_axes(
    x_axis: tuple[str, TickPositions],
    y_axis: tuple[str, TickPositions],
    left: int,
    width: int,
    height: int,
) -> Markup:
    (x_label, x_ticks), (y_label, y_ticks) = x_axis, y_axis
    elements = []
    for position, label in y_ticks:
        y = round((1 - position) * height, 1)
        elements += [_build_path(f"M0 {y}h{width}", "grid"), _build_text(label, -7, y + 4, "end")]
    for position, label in x_ticks:
        x = round(position * width, 1)
        elements += [_build_path(f"M{x} {height}v4", "axis"), _build_text(label, x, height + 18)]
    elements += [
        _build_path(f"M0 {height}h{width}", "axis"),
        _build_text(x_label, width / 2, height + 36),
        _build_text(y_label, -height / 2, 14 - left, transform="rotate(-90)"),
    ]
    return Markup().join(elements)


def _format_rows(template: str, *columns: np.ndarray) -> str:
    return "".join(map(template.format, *(column.tolist() for column in columns), strict=False))


def _get_fill_class(color: Color, hollow: bool) -> str:
    return f"{'hollow' if hollow else 'solid'} {color}"


def _build_path(path_data: str, css_class: str, **attributes: object) -> Markup:
    return build_element("path", d=path_data, class_=css_class, **attributes)


def _build_text(
    text: str, x: float, y: float, anchor: TextAnchor = "middle", **attributes: object
) -> Markup:
    return build_element(
        "text", text, x=round(x, 1), y=round(y, 1), text_anchor=anchor, **attributes
    )
