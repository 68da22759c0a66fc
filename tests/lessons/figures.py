"""Match the figures that prose quotes against the outputs that compute them."""

import re

# Conventions, not results.
CONVENTIONAL = {"5%", "95%", "0.05", "1.96"}
MAX_UNCHECKED_COUNT = 12

IGNORED_TEXT = re.compile(
    r"```.*?```|`[^`]*`"  # code
    r"|\]\([^)]*\)|<[a-z/][^>]*>"  # link targets and tags
    r"|\*Minutes \d+–\d+\*|\b(?:\d+ to )?\d+ minutes\b"
    r"|\b(?:[Ss]ection|[Ll]ecture|[Cc]ourse) \d+(?:\.\d+)?"  # credits
    r"|\b[Ll]esson \d+|(?:\A# |\[)\d+\. "  # lesson numbers
    r"|\b(?:19|20)\d\d\b(?![.,]\d|%)",  # years
    re.DOTALL,
)
FIGURE = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?%?")


def parse_figure(figure):
    return float(figure.rstrip("%").replace(",", ""))


def find_quoted_figures(prose):
    """Every decimal, percentage and large count in the prose."""
    prose = IGNORED_TEXT.sub(" ", prose).replace(r"\%", "%").replace("{,}", ",")
    return {
        figure
        for figure in FIGURE.findall(prose)
        if not figure.isdigit() or int(figure) > MAX_UNCHECKED_COUNT
    } - CONVENTIONAL


def rounds_to_figure(figure, computed):
    """Whether a computed number rounds to the figure. A share may be quoted as a percentage."""
    if computed.endswith("%") and not figure.endswith("%"):
        return False
    scale = 100 if figure.endswith("%") and not computed.endswith("%") else 1
    decimals = len(figure.rstrip("%").partition(".")[2])
    return abs(parse_figure(computed) * scale - parse_figure(figure)) <= 0.5 * 10**-decimals + 1e-9


def find_unsupported_figures(prose, output, code=""):
    """The quoted figures that are neither in the output nor, digit for digit, in the code."""
    computed = set(FIGURE.findall(output))
    settings = {parse_figure(figure) for figure in FIGURE.findall(re.sub(r"(?<=\d)_", "", code))}
    return {
        figure
        for figure in find_quoted_figures(prose)
        if (figure.endswith("%") or parse_figure(figure) not in settings)
        and not any(rounds_to_figure(figure, number) for number in computed)
    }
