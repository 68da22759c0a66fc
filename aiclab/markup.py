"""The HTML builder. A plain string is always escaped; only `Markup` passes through."""

from enum import Enum

from markupsafe import Markup, escape

VOID_ELEMENTS = frozenset({"br", "img", "input"})


def build_element(name: str, /, *children: object, **attributes: object) -> Markup:
    """Build an element. Write `class_` for class and `aria_label` for aria-label.

    An attribute whose value is None is omitted.
    """
    # Plain strings, as Markup.format is several times slower and a chart has 100 elements.
    attribute_text = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(value)!s}"'
        for key, value in attributes.items()
        if value is not None
    )
    start_tag = f"<{name}{attribute_text}>"
    if name in VOID_ELEMENTS:
        return Markup(start_tag)
    return Markup(f"{start_tag}{''.join(map(escape, children))}</{name}>")


class AlertStyle(Enum):
    """The symbol and colour of an alert. The symbol keeps colour from being the only cue."""

    SUCCESS = "✓", "#009e73"
    FAILURE = "✗", "#d55e00"
    PENDING = "○", "#888888"
    INFO = "●", "#3a8fd0"

    def __init__(self, symbol: str, color: str) -> None:
        self.symbol, self.color = symbol, color


def build_alert(style: AlertStyle, heading: str, *children: object, class_: str = "") -> Markup:
    """Build a tinted box with a bold `heading`, readable in a light or a dark theme."""
    return build_element(
        "div",
        build_element("strong", f"{style.symbol} {heading}"),
        " ",
        *children,
        class_=f"{class_} mathjax_ignore".strip(),
        role="status",
        style=(
            f"border-left:4px solid {style.color};background:{style.color}1f;margin:2px 0;"
            "padding:0.5em 0.8em;max-width:52em;line-height:1.5;white-space:pre-wrap"
        ),
    )
