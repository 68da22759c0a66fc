"""Panels with no kernel: their precomputed states. tests/pages/ runs their script."""

import json
import random
import zlib

import ipywidgets as ipw
import pytest

import aiclab
from aiclab.widgets._toolkit import controls
from aiclab.widgets._toolkit.native_controls import NativeControls
from aiclab.widgets._toolkit.panel import Panel
from aiclab.widgets._toolkit.standalone import pack_states, render_standalone_html
from aiclab.widgets._toolkit.states import StateGrid, enumerate_states

pytestmark = pytest.mark.filterwarnings("ignore:Snotel")

WIDGET_NAMES = [name for name in aiclab.widgets.__all__ if name != "upload"]


def format_values(size, kind, flag, rows, seed):
    if (size, kind) == (1, 2):
        raise aiclab.AiclabError("No such <model>.")
    return f"{size:g} {kind} {flag} [{''.join(rows)}] {seed}"


def build_panel():
    grid = StateGrid(
        {"size": (0, 0.25, 1), "seed": range(2)},
        is_included=lambda values: len(values["rows"]) <= 1,
        note="One row at most.",
    )
    return Panel(
        "Title",
        format_values,
        grid,
        size=controls.build_slider("Size", 0, 1, 0.5, 0.05),
        kind=controls.build_toggle_buttons("Kind", [("One", 1), ("</script>", 2)]),
        flag=controls.build_checkbox("Flag"),
        rows=controls.CheckboxGroup("Rows", ["x", "y"]),
        seed=controls.CounterButton("New"),
        reset=controls.ActionButton("Reset", lambda _: {"size": 0, "rows": ()}),
    )


def list_states(panel):
    return enumerate_states(
        panel.values, NativeControls(panel).actions, panel.site_grid.is_included
    )[0]


def test_stored_outputs_match_the_live_panel():
    panel, rng = build_panel(), random.Random(0)
    actions = NativeControls(panel).actions
    payload = json.loads(zlib.decompress(pack_states(panel, actions)))
    assert len(payload["outputs"]) == 4 * 2 * 2 * 3 * 2
    state = 0
    for index in rng.choices(range(len(actions)), k=200):
        if (offset := payload["offsets"][state][index]) is not None:
            state += offset
            for name, value in actions[index](panel.values).items():
                panel.controls[name].value = value
        output = "".join(payload["fragments"][index] for index in payload["outputs"][state])
        assert output == panel.output.value


@pytest.mark.slow
@pytest.mark.parametrize("name", WIDGET_NAMES)
def test_lesson_widget_has_a_valid_grid(name):
    panel = getattr(aiclab.widgets, name).show()
    states = list_states(panel)
    for values in random.Random(0).sample(states, 2):
        assert "<svg" in panel.render_state(values)
    for control_name in panel.values:
        assert len({values[control_name] for values in states}) > 1


@pytest.mark.parametrize(
    ("extra_control", "grid", "message"),
    [
        (controls.build_slider("B", 0, 100, 0), None, "coarser site_grid"),
        (ipw.Button(), None, "control b, a Button"),
        (controls.ActionButton("B", lambda _: {"a": 7}), StateGrid({"a": [0]}), "sets a=7"),
    ],
)
def test_unsupported_panel_error_names_the_cause(extra_control, grid, message):
    slider = controls.build_slider("A", 0, 60, 0)
    with pytest.raises(aiclab.AiclabError, match=message):
        render_standalone_html(Panel("Title", lambda **_: "", grid, a=slider, b=extra_control))
