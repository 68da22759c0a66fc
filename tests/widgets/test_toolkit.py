import pkgutil
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aiclab import widgets
from aiclab.errors import AiclabError
from aiclab.widgets._toolkit.axis import Axis, compute_limits, compute_ticks
from aiclab.widgets._toolkit.chart import Chart
from aiclab.widgets._toolkit.controls import (
    CheckboxGroup,
    CounterButton,
    build_checkbox,
    build_selection_slider,
    build_slider,
    build_toggle_buttons,
)
from aiclab.widgets._toolkit.html import (
    build_note,
    build_readout,
    build_row,
    build_table,
    format_number,
    render_static_html,
)
from aiclab.widgets._toolkit.panel import Panel, track_progress

HTML_INJECTION = '<img src=x onerror="alert(1)">&</figure>'


def make_empty_chart(description="A chart"):
    return Chart(description, Axis("x", 0, 10), Axis("y", 0, 10))


def get_path_data(chart):
    return ElementTree.fromstring(chart.marks[0]).find("path").get("d")


def test_package_exports_every_widget_module():
    names = [module.name for module in pkgutil.iter_modules(widgets.__path__) if not module.ispkg]
    assert widgets.__all__ == names
    assert all(callable(getattr(widgets, name).show) for name in names)
    with pytest.raises(AttributeError, match="nonesuch"):
        _ = widgets.nonesuch


@pytest.mark.parametrize(
    ("value", "options", "expected"),
    [
        (-1.234, {}, "−1.23"),
        (-0.001, {}, "0.00"),
        (2, {"sign": True}, "+2.00"),
        (32768, {"digits": 0}, "32,768"),
        (np.nan, {}, "–"),
        (np.inf, {}, "∞"),
    ],
)
def test_format_number_handles_signs_and_nonfinite_values(value, options, expected):
    assert format_number(value, **options) == expected


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e6))
def test_ticks_are_evenly_spaced_within_limits(low, length):
    ticks = np.array(compute_ticks(low, low + length))
    assert 2 <= len(ticks) <= 7
    assert low - 1e-6 * length <= ticks[0] and ticks[-1] <= low + length * (1 + 1e-6)
    assert np.allclose(np.diff(ticks), ticks[1] - ticks[0], rtol=1e-5)


def test_axis_computes_log_ticks_and_validates_limits():
    assert list(Axis("n", 5, 2000, log=True).build_tick_labels(6).values()) == [
        "10",
        "100",
        "1,000",
    ]
    assert compute_limits([1, np.inf], [11, np.nan], padding=0.1) == (0, 12)
    assert compute_limits([3, 3]) == (2, 4)
    with pytest.raises(AiclabError, match="low=1, high=1"):
        Axis("x", 1, 1)


def test_line_maps_data_to_pixels():
    chart = make_empty_chart().add_line([0, 5, np.nan, 10], [0, 10, 1, 10])
    assert (
        get_path_data(chart) == f"M0.0 {chart.height}.0L{chart.width / 2} 0.0M{chart.width}.0 0.0"
    )


def test_out_of_range_point_is_drawn_at_edge():
    assert "rotate(-90)" in make_empty_chart().add_points(5, 99).__html__()


def test_histogram_counts_out_of_range_values():
    chart = Chart("", Axis("x", 0, 10), Axis("%", 0, 100)).add_histogram([-5, 1, 1, 50], bins=2)
    tops = [float(top) for top in re.findall(r"V([\d.]+)", get_path_data(chart))]
    assert tops == pytest.approx([0.25 * chart.height, 0.75 * chart.height], abs=0.1)


def test_density_markup_size_is_bounded():
    x, y = np.random.default_rng(0).normal(5, 1.5, (2, 32768))
    assert 2000 < len(make_empty_chart().add_density(x, y).__html__()) < 30_000


def test_components_escape_text():
    chart = Chart(
        HTML_INJECTION,
        Axis(HTML_INJECTION, 0, 1, {0: HTML_INJECTION}),
        Axis("y", 0, 1),
        title=HTML_INJECTION,
    )
    chart.add_points(0, 0, label=HTML_INJECTION).add_text(0, 0, HTML_INJECTION)
    html = build_row(
        chart,
        HTML_INJECTION,
        build_note(HTML_INJECTION),
        build_readout(*[HTML_INJECTION] * 3),
        build_table([HTML_INJECTION], []),
    )
    page = ElementTree.fromstring(html)
    assert not list(page.iter("img"))
    assert page.find("figure/svg").get("aria-label") == HTML_INJECTION
    assert "".join(page.itertext()).count(HTML_INJECTION) == 11


def test_static_html_embeds_charts_as_styled_images():
    html = str(
        render_static_html(
            build_row(make_empty_chart("One").add_line([0, 1], [0, 1]), make_empty_chart("Two")),
            "A caption",
        )
    )
    images = re.findall(r'<img alt="(\w+)" src="data:image/svg\+xml,(.*?)">', html)
    assert [alt for alt, _ in images] == ["One", "Two"] and "<svg" not in html
    assert "--blue" in ElementTree.fromstring(unquote(images[0][1]))[0].text


def test_panel_updates_with_controls():
    controls = {
        "a": build_slider("A", 0, 1, 0.5, 0.05),
        "b": build_selection_slider("B", [14, 50], 14),
        "c": build_toggle_buttons("C", [("one", 1), ("two", 2)]),
        "d": build_checkbox("D"),
        "e": CheckboxGroup("E", ["x", "y", "z"], ["x"]),
        "f": CounterButton("F"),
    }
    panel = Panel("Title", lambda **values: " ".join(map(str, values.values())), **controls)
    controls["c"].value = 2
    controls["e"].value = ("y", "z")
    controls["e"].checkboxes["z"].value = False
    controls["f"].click()
    assert panel.output.value == "0.5 14 2 False (&#39;y&#39;,) 1"
    bundle = panel._repr_mimebundle_()
    assert bundle["text/plain"].startswith("Title. A: 0.5. B: 14. C: two. D: no. E: y. Run")
    assert panel.output.value in bundle["text/html"]
    assert "application/vnd.jupyter.widget-view+json" in bundle


def test_panel_shows_progress_and_errors():
    def render_sum(run_count):
        if run_count == 0:
            raise AiclabError("Too few runs.")
        return str(sum(track_progress(range(run_count), "Adding")))

    panel, updates = Panel("Sums", render_sum, run_count=build_slider("Runs", 0, 100, 1)), []
    panel.progress.observe(lambda change: updates.append(change["new"]), "value")
    panel.controls["run_count"].value = 100
    assert panel.output.value == "4950"
    assert 'value="50" max="100"' in updates[10] and "Adding" not in updates[-1]
    panel.controls["run_count"].value = 0
    assert "Too few runs." in panel.output.value
