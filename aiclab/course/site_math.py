"""A Sphinx extension that writes formulas as MathML, which browsers render without a script."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata
from sphinx.writers.html5 import HTML5Translator

from aiclab.grading.reporting.rendering import render_math


def write_inline_math(translator: HTML5Translator, node: nodes.math) -> None:
    translator.body.append(render_math(f"${node.astext()}$", is_display=False))
    raise nodes.SkipNode


def write_display_math(translator: HTML5Translator, node: nodes.math_block) -> None:
    mathml = render_math(f"$${node.astext()}$$", is_display=True)
    translator.body.append(f"{translator.starttag(node, 'div', CLASS='math')}{mathml}</div>")
    raise nodes.SkipNode


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_html_math_renderer("mathml", (write_inline_math, None), (write_display_math, None))
    return {"parallel_read_safe": True}
