"""Inline figures in one drawing pass. IPython's default takes three: idle, cropping and final."""

import cmath
import io
import math
from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.pylabtools import print_figure
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.typing import ColorType, RcKeyType
from numpy.typing import NDArray
from PIL import Image

GLYPH_MARGIN_PIXELS = 4
MAX_CACHED_TEXT_LENGTH = 100
PNG_COMPRESSION_LEVEL = 3
# The rcParams that decide which font file a FontProperties resolves to.
FONT_FAMILY_KEYS: tuple[RcKeyType, ...] = ("font.sans-serif", "font.serif", "font.monospace")

type TextKey = tuple[str, FontProperties, float, str]  # text, font, dpi, font families


@lru_cache(4096)
def measure_text(key: TextKey) -> tuple[float, float, float]:
    text, font, dpi, _ = key
    return RendererAgg(1, 1, dpi).get_text_width_height_descent(text, font, False)


@lru_cache(256)
def measure_font(key: TextKey) -> tuple[float | None, ...]:
    """Return the ascent, descent and line gap in pixels, or Nones if the font lacks them."""
    _, font, dpi, _ = key
    face = get_font(findfont(font))
    if (table := face.get_sfnt_table("OS/2")) is None:
        return None, None, None
    scale = font.get_size_in_points() * dpi / 72 / face.units_per_EM
    metrics = table["sTypoAscender"], -table["sTypoDescender"], table["sTypoLineGap"]
    return tuple(scale * value for value in metrics)


@lru_cache(1024)
def rasterize_text(key: TextKey, color: ColorType) -> NDArray[np.uint8]:
    """Draw horizontal text as RGBA, with GLYPH_MARGIN_PIXELS around its bounding box."""
    text, font, dpi, _ = key
    width, height, descent = map(math.ceil, measure_text(key))
    margin = GLYPH_MARGIN_PIXELS
    renderer = RendererAgg(width + 2 * margin, height + 2 * margin, dpi)
    (context := renderer.new_gc()).set_foreground(color)
    renderer.draw_text(context, margin, margin + height - descent, text, font, 0)
    return np.array(renderer.buffer_rgba())


class CachingRenderer(RendererAgg):
    """Reuses the text of earlier figures, and records whether any text leaves the canvas."""

    def __init__(self, width: int, height: int, dpi: float) -> None:
        super().__init__(width, height, dpi)
        self.font_families = repr([plt.rcParams[key] for key in FONT_FAMILY_KEYS])
        self.has_overflow = False

    def make_key(self, text: str, font: FontProperties) -> TextKey:
        return text, font.copy(), self.dpi, self.font_families  # FontProperties is mutable.

    def _get_font_height_metrics(self, prop: FontProperties) -> tuple[float | None, ...]:
        """Matplotlib's optional hook. Without it, each text's layout parses the font's tables."""
        return measure_font(self.make_key("", prop))

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        if ismath:
            return super().get_text_width_height_descent(s, prop, ismath)
        return measure_text(self.make_key(s, prop))

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        width, height, descent = self.get_text_width_height_descent(s, prop, ismath)
        origin, rotation = complex(x, self.height - y), cmath.rect(1, math.radians(angle))
        corners = [
            origin + rotation * complex(*corner)
            for corner in product((0, width), (-descent, height - descent))
        ]
        xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
        self.has_overflow |= min(*xs, *ys) < 0 or max(xs) > self.width or max(ys) > self.height
        if ismath or angle not in (0, 90) or gc.get_alpha() < 1 or len(s) > MAX_CACHED_TEXT_LENGTH:
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        image = np.rot90(rasterize_text(self.make_key(s, prop), gc.get_rgb()), int(angle) // 90)
        left, bottom = (round(min(values)) - GLYPH_MARGIN_PIXELS for values in (xs, ys))
        self.draw_image(gc, left, bottom, image[::-1])


def render_png(figure: Figure) -> bytes | None:
    """Draw `figure`, or return None if it is empty."""
    if not figure.axes and not figure.lines:
        return None
    width, height = map(round, figure.bbox.size)
    renderer = CachingRenderer(width, height, figure.dpi)
    figure.draw(renderer)
    if renderer.has_overflow:  # IPython enlarges the image to fit, as in a notebook.
        return print_figure(figure)
    image = Image.fromarray(np.asarray(renderer.buffer_rgba()))
    image.save(buffer := io.BytesIO(), "png", compress_level=PNG_COMPRESSION_LEVEL)
    return buffer.getvalue()


def register_renderer(shell: InteractiveShell, render: Callable[[Figure], bytes | None]) -> None:
    """Display figures with `render`. Activating a backend undoes this."""
    plt.switch_backend(plt.get_backend())
    plt.uninstall_repl_displayhook()  # It redraws each figure, for an interactive backend.
    assert shell.display_formatter is not None
    shell.display_formatter.formatters["image/png"].for_type(Figure, render)
