import pytest

from tests.lessons.figures import find_unsupported_figures


@pytest.mark.parametrize(
    ("prose", "output", "code", "missing"),
    [
        ("Δ is 1.37.", "delta 1.3712", "", set()),
        ("Δ is 1.38.", "delta 1.3712", "", {"1.38"}),
        ("a slope of −167.5", "-167.52", "", set()),
        ("49% get a star", "0.4871", "", set()),
        (r"$49\%$ get a star", "48.7%", "", set()),
        ("49% get a star", "49 rows", "runs = 49", {"49%"}),
        ("all 32,768 models", "32768", "", set()),
        ("all 32,768 models", "32767", "", {"32,768"}),
        ("10,000 runs", "", "runs = 10_000", set()),
        ("Akaike (1974), lesson 8, a 95% interval, `x = 0.3`, *Minutes 15–25*", "", "", set()),
        ("50 minutes, after section 8.13, and lecture 14 of course 161.221", "", "", set()),
        ("# 13. Grouped data, or see lesson 13", "", "", set()),
        ("when $p < 0.01$ or $n > 40$", "", "", {"0.01", "40"}),
    ],
)
def test_quoted_figure_requires_matching_output(prose, output, code, missing):
    assert find_unsupported_figures(prose, output, code) == missing
