"""The kernel's figures look like Matplotlib's own, and a dry run draws none."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageFilter

from aiclab.grading.sandbox.figures import render_png
from tests.grading import harness

PLOT_SOURCE = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"


def make_figure(**text_options):
    figure = Figure((3, 2))
    axes = figure.add_axes((0.25, 0.25, 0.5, 0.5), xlabel="Depth, $x^2$", ylabel="Light gap")
    axes.plot([-1, 3], [0.5, 2])
    axes.text(1, 1, "Δ jig", **text_options)
    return figure


def read_blurred_pixels(png):
    """Blur the image, as cached text is aligned to whole pixels."""
    image = Image.open(io.BytesIO(png)).convert("RGB")
    return np.asarray(image.filter(ImageFilter.GaussianBlur(3)), int)


@pytest.mark.parametrize(
    "text_options",
    [{"color": "red"}, {"rotation": 90, "weight": "bold"}, {"rotation": 30}, {"alpha": 0.3}],
)
def test_figure_matches_matplotlib(text_options):
    make_figure(**text_options).savefig(expected := io.BytesIO())
    actual = read_blurred_pixels(render_png(make_figure(**text_options)))
    assert np.abs(actual - read_blurred_pixels(expected.getvalue())).max() < 20


def test_cached_text_follows_the_font_family():
    default_png = render_png(make_figure())
    with plt.rc_context({"font.sans-serif": ["DejaVu Serif"]}):
        assert render_png(make_figure()) != default_png


def test_image_grows_to_include_a_legend_outside_the_figure():
    figure = make_figure()
    figure.axes[0].legend(["line"], loc="upper left", bbox_to_anchor=(2, 1))
    assert Image.open(io.BytesIO(render_png(figure))).width > figure.bbox.width


@pytest.mark.slow
@pytest.mark.parametrize(("discards_figures", "expected"), [(False, [1, 1, 0]), (True, [0, 0, 0])])
def test_discarding_figures_changes_no_error(discards_figures, expected):
    manager = harness.get_kernel_manager()
    with manager.start_kernel({}, "", discards_figures=discards_figures) as kernel:
        sources = [
            f"%matplotlib inline\n{PLOT_SOURCE}",
            f"{PLOT_SOURCE}plt.show()",
            PLOT_SOURCE + r"plt.title(r'$\undefined$')",
        ]
        replies = list(map(kernel.execute_cell, sources))
        replies.append(test_reply := kernel.execute_cell(sources[-1], is_test=True))
    assert [str(reply["outputs"]).count("image/png") for reply in replies] == [*expected, 0]
    assert ("could not be drawn" in str(replies[2]["outputs"])) is not discards_figures
    assert not any(reply["errors"] or reply["error_name"] for reply in replies)
    assert test_reply["outcome"] == {"value": True}
