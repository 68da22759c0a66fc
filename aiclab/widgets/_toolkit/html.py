"""The HTML components of a widget's output, and its static rendering."""

import re
from collections.abc import Collection, Iterable, Sequence
from importlib.resources import files
from math import isnan
from typing import Literal
from urllib.parse import quote

from markupsafe import Markup

from aiclab.markup import build_element

type Color = Literal["blue", "orange", "green", "purple", "grey", "foreground"]


def read_asset(relative_path: str) -> str:
    """Read a stylesheet or script at `relative_path` in the `aiclab.widgets` package."""
    return files("aiclab.widgets").joinpath(relative_path).read_text(encoding="utf-8")


CHART_STYLESHEET = read_asset("_toolkit/theme.css") + read_asset("_toolkit/chart.css")
STYLESHEET = CHART_STYLESHEET + read_asset("_toolkit/panel.css")
CHART_PATTERN = re.compile(r'<svg role="img" aria-label="(.*?)"(.*?)(?=</figure>)')


def format_number(value: float, digits: int = 2, *, sign: bool = False) -> str:
    """Format `value` with a Unicode minus sign and no negative zero. NaN is a dash."""
    if isnan(value):
        return "–"
    return f"{value:{'+' if sign else ''}z,.{digits}f}".replace("-", "−").replace("inf", "∞")


def build_stack(*children: object) -> Markup:
    """Lay out `children` vertically."""
    return build_element("div", *children, class_="aic-stack")


def build_row(*children: object) -> Markup:
    """Lay out `children` horizontally, wrapping on a narrow screen."""
    return build_element("div", *children, class_="aic-row")


def build_scroll_area(child: object, min_width: int) -> Markup:
    """Scroll `child` horizontally on a screen narrower than `min_width` pixels."""
    content = build_element("div", child, style=f"min-width:{min_width}px")
    return build_element("div", content, class_="aic-scroll")


def build_note(text: str) -> Markup:
    return build_element("p", text, class_="aic-note")


def build_readout(label: str, value: str, detail: str = "", color: Color = "foreground") -> Markup:
    """Build a tile with `value` in large type, `label` above it and `detail` below."""
    return build_element(
        "div",
        build_element("span", label, title=label),
        " ",
        build_element("b", value),
        " ",
        build_element("span", detail, title=detail) if detail else "",
        class_=f"aic-readout {color}",
    )


def build_readout_grid(*readouts: Markup) -> Markup:
    """Lay out `readouts` in columns of equal width."""
    return build_element("div", *readouts, class_="aic-readouts")


def build_table(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    highlighted_rows: Collection[int] = (),
    first_column_percent: int = 40,
) -> Markup:
    """Build a table. `highlighted_rows` holds the indices of the rows to show in bold."""
    header_row = build_element(
        "tr",
        build_element("th", header[0], style=f"width:{first_column_percent}%"),
        *(build_element("th", name) for name in header[1:]),
    )
    body_rows = (
        build_element(
            "tr",
            *(build_element("td", cell) for cell in cells),
            class_="highlighted" if index in highlighted_rows else None,
        )
        for index, cells in enumerate(rows)
    )
    head, body = build_element("thead", header_row), build_element("tbody", *body_rows)
    table = build_element("table", head, body, class_="aic-table")
    return build_element("div", table, class_="aic-scroll")


def render_static_html(content: object, caption: str) -> Markup:
    """Render `content` as HTML that needs no kernel, script or external file."""
    html = str(Markup.escape(content)).replace("\n", " ")
    card = build_element(
        "div",
        Markup(CHART_PATTERN.sub(_convert_chart_to_image, html)),
        build_element("p", caption, class_="aic-static-caption"),
        class_="aic aic-card mathjax_ignore",
    )
    return build_element("style", Markup(STYLESHEET)) + card


def _convert_chart_to_image(match: re.Match[str]) -> str:
    """Embed a chart in an `img`, as untrusted notebooks and most viewers strip inline SVG."""
    escaped_label, remainder = match.groups()
    remainder = remainder.replace(">", f"><style>{CHART_STYLESHEET}</style>", 1)
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" class="aic"{remainder}'
    source = "data:image/svg+xml," + quote(svg, safe=" =:/;,(){}")
    return build_element("img", alt=Markup(escaped_label), src=source)
