"""Render untrusted Markdown as self-contained HTML: raw HTML is escaped, and nothing is fetched."""

import re
from contextlib import suppress
from urllib.parse import unquote

import mistune
from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from aiclab.grading.images import extract_images, get_image_uri
from aiclab.grading.json_utils import Json
from aiclab.markup import build_element

MAX_FORMULA_CHARACTERS = 4000  # The converter recurses in native code.

DISPLAY_MATH = (
    r"\$\$(?:[^$\\]|\\[\s\S])+\$\$"
    r"|\\\\\[.+?\\\\\]"
    r"|\\begin\{(?P<{name}>[a-zA-Z]+\*?)\}(?:.|\n(?!\n))+?\\end\{(?P={name})\}"
)
# A closing dollar sign is not followed by a digit, so "$5 or $10" is text.
INLINE_MATH = r"\$(?:[^$\\`]|\\.)+\$(?!\d)|\\\\?\(.+?\\\)"
MATH_DELIMITERS = re.compile(r"\A(?:\$\$?|\\\\?[(\[])|(?:\$\$?|\\\\?[)\]])\Z")
CONVERTER = LatexToMathML(macros={"mbox": r"\text{#1}"}, allow_unreliable_rendering=True)


def render_math(source: str, *, is_display: bool) -> str:
    """Convert a formula, with its delimiters, to MathML. An invalid one is shown as typed."""
    # MathJax, which Jupyter uses, accepts these characters in \text{}; LaTeX does not.
    latex = re.sub(
        r"\\text\w*\{[^{}]*\}",
        lambda text: re.sub(r"(?<!\\)[_&#%]", r"\\\g<0>", text[0]),
        MATH_DELIMITERS.sub("", source),
    )
    if len(latex) <= MAX_FORMULA_CHARACTERS:
        with suppress(LatexError):
            return CONVERTER.convert_with_local_state(latex, displaystyle=is_display)
    return str(build_element("code", source))


def parse_math(
    parser: object, match: re.Match[str], state: mistune.BlockState | mistune.InlineState
) -> int:
    is_display = match.lastgroup != "inline_math"
    state.append_token(
        {"type": "math", "raw": match[0].strip(), "attrs": {"is_display": is_display}}
    )
    return match.end()


def register_math(md: mistune.Markdown) -> None:
    """A mistune plugin for Jupyter's delimiters. mistune's own misses `$ x $` and `\\begin`."""
    # The block rule stops a formula's lines from being parsed as lists or headings.
    block = rf"^ {{0,3}}(?:{DISPLAY_MATH.replace('{name}', 'block_environment')})[ \t]*$"
    display = DISPLAY_MATH.replace("{name}", "inline_environment")
    md.block.register("block_math", block, parse_math, before="list")
    md.inline.register("display_math", display, parse_math, before="escape")
    md.inline.register("inline_math", INLINE_MATH, parse_math, before="escape")


def render_image(uri: str, description: str = "") -> Markup:
    """In an `img` element an SVG runs no script and loads no resource."""
    return build_element("img", src=uri, alt=description)


class OfflineRenderer(mistune.HTMLRenderer):
    """`images` maps attachment names to data URIs. Each is removed when shown, to bound output."""

    def __init__(self, images: dict[str, str]) -> None:
        super().__init__(escape=True)
        self.images = images

    def math(self, source: str, is_display: bool) -> str:
        return render_math(source, is_display=is_display)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        name = unquote(url.removeprefix("attachment:"))
        if uri := self.images.pop(name, None):
            return str(render_image(uri, Markup(text).striptags()))
        return str(build_element("em", f"[Picture not shown: {name[:200]}]"))


def render_markdown(
    source: str, attachments: Json | None = None, *, hard_wrap: bool = False
) -> Markup:
    """Render `source`, then any `attachments` that it does not refer to."""
    source, images = extract_images(source)
    for name, bundle in (attachments or {}).items():
        if uri := get_image_uri(bundle):
            images[unquote(name)] = uri
    markdown = mistune.create_markdown(
        renderer=OfflineRenderer(images),
        hard_wrap=hard_wrap,
        plugins=["table", "strikethrough", register_math],
    )
    html = str(markdown(source))
    return Markup(html + "".join(map(render_image, images.values())))
