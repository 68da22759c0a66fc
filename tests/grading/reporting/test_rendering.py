"""Untrusted Markdown, maths and images, as feedback pages and formgrader show them."""

import base64

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert.filters import markdown2html

from aiclab.grading.reporting.autograded_notebook import sanitize_output, wrap_html
from aiclab.grading.reporting.rendering import MAX_FORMULA_CHARACTERS, render_markdown

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501
PNG_URI = f"data:image/png;base64,{PNG}"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>alert(1)</script></svg>'


def parse_markdown(source, attachments=None):
    return BeautifulSoup(render_markdown(source, attachments), "html.parser")


@pytest.mark.parametrize(
    ("source", "is_display"),
    [
        ("The $R^2$ rose.", False),
        ("The $ R^2 $ rose.", False),
        (r"The \(R^2\) rose.", False),
        (r"The \\(R^2\\) rose.", False),
        (r"$\text{Snow_Depth}^2 < a_1 * b_1 * \mbox{c}$", False),
        ("| a |\n|---|\n| $R^2$ |", False),
        ("- **$R^2$**", False),
        ("So $$R^2$$ rose.", True),
        (r"\\[R^2\\]", True),
        ("Text\n$$\nR^2\n+ 1\n- 2\n$$\nText", True),
        ("\\begin{align}\na &= R^2 \\\\\n+ b &= 1\n\\end{align}", True),
    ],
)
def test_maths_becomes_mathml(source, is_display):
    page = parse_markdown(source)
    [formula] = page.select("math")
    assert formula.msup and (formula.get("display") == "block") == is_display
    assert not set(page.text) & set("$\\")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("It costs $5 or $10.", "It costs $5 or $10."),
        (r"\$x\$ and \[1\]", "$x$ and [1]"),
        ("`d$x` and `d$y`", "d$x and d$y"),
        (r"$\frac{a<b$", r"$\frac{a<b$"),
        (r"$\href{a}{b}$", r"$\href{a}{b}$"),
        ("<b>bold</b>", "<b>bold</b>"),
    ],
)
def test_other_text_is_shown_as_typed(source, expected):
    assert parse_markdown(source).text.strip() == expected


@pytest.mark.parametrize("prefix", ["{", r"\sqrt{", "x^{", r"\hat", r"\left("])
def test_deeply_nested_formula_does_not_crash(prefix):
    depth = MAX_FORMULA_CHARACTERS // (len(prefix) + 1) - 1
    assert "x" in render_markdown(f"${prefix * depth} x{'}' * depth * prefix.count('{')}$")


@pytest.mark.parametrize(
    ("source", "attachments"),
    [
        (f"![image.png]({PNG_URI})", {}),
        (f"![][plot]\n\n[plot]: <{PNG_URI}>", {}),
        (f'<img width="300" src="{PNG_URI}" onerror="alert(1)"/>', {}),
        ("![a](attachment:my%20plot.png)", {"my plot.png": {"image/png": [PNG, "\n"]}}),
        ("<img src='attachment:my plot.png'>", {"my plot.png": {"image/png": PNG}}),
        ("No reference.", {"plot.png": {"image/png": PNG}, "malformed": None}),
    ],
)
def test_pasted_image_is_shown_once(source, attachments):
    page = parse_markdown(source, attachments)
    assert [image["src"] for image in page.select("img")] == [PNG_URI]
    assert "base64" not in page.text and "not shown" not in page.text


def test_linked_image_is_named_and_not_loaded():
    page = parse_markdown("![a](plots/residuals.png)")
    assert not page.img and "plots/residuals.png" in page.text


def test_svg_output_is_shown_as_an_image():
    html = sanitize_output({"data": {"image/svg+xml": SVG, "text/plain": "<Figure>"}})["data"][
        "text/html"
    ]
    header, content = BeautifulSoup(html, "html.parser").img["src"].split(",")
    assert header == "data:image/svg+xml;base64" and base64.b64decode(content).decode() == SVG
    assert "<script" not in html


FRAGMENTS = [
    *("<script>", "</div>", "<img src=x onerror=y>", "<!--", '"', "&lt;", "$", "$$", "\\text{"),
    *("}", "\n", "\n\n", "\r", "    ", "`", "```", "![", "[", "](", ")", "javascript:x", "x", "- "),
    *("\\begin{align}", "\\end{align}", "\\label{", "\\operatorname{", "\\color{", PNG_URI),
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_no_active_markup_reaches_formgrader(source):
    html = wrap_html(render_markdown(source))
    assert markdown2html(html).strip() == html
    for element in BeautifulSoup(html, "html.parser").find_all():
        assert element.name != "script" and "onerror" not in element.attrs
        assert element.get("src", "data:image/").startswith("data:image/")
        assert not element.get("href", "").startswith("javascript:")
