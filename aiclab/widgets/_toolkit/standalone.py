"""A panel that needs no kernel: every state is rendered here, and standalone.js looks it up."""

import json
import re
import zlib
from base64 import b64encode

from markupsafe import Markup

from aiclab.markup import build_element
from aiclab.widgets._toolkit.html import STYLESHEET, read_asset
from aiclab.widgets._toolkit.native_controls import NativeControls
from aiclab.widgets._toolkit.panel import Panel
from aiclab.widgets._toolkit.states import Action, enumerate_states

FRAGMENT_PATTERN = re.compile(r"<?[^<]+")  # a tag, with the text that follows it


def render_standalone_html(panel: Panel) -> Markup:
    """Render `panel` in its current state, with a script that holds all the other states."""
    controls = NativeControls(panel)
    notes = " ".join(controls.notes)
    card = build_element(
        "div",
        build_element("fieldset", *controls.elements, disabled="", aria_label=panel.title),
        build_element("p", class_="aic-limit", role="status", data_message=panel.site_grid.note),
        build_element("div", Markup(panel.output.value), class_="aic-output"),
        build_element("p", f"On this page: {notes}", class_="aic-static-caption") if notes else "",
        build_element("noscript", "The controls need JavaScript."),
        class_="aic aic-card aic-standalone",
    )
    payload = b64encode(pack_states(panel, controls.actions)).decode()
    call = f'activatePanel(document.currentScript.parentNode, "{payload}");'
    script = f"(() => {{\n{read_asset('_toolkit/standalone.js')}\n{call}\n}})();"
    style = build_element("style", Markup(STYLESHEET + read_asset("_toolkit/standalone.css")))
    return build_element("div", style, card, build_element("script", Markup(script)))


def pack_states(panel: Panel, actions: list[Action]) -> bytes:
    """Render each state of `panel`, and return the outputs and transitions as compressed JSON.

    States share most of their HTML, so an output is a list of indices into `fragments`. A
    transition is stored as an offset from its state's index, which compresses better.
    """
    states, transitions = enumerate_states(panel.values, actions, panel.site_grid.is_included)
    fragment_indices: dict[str, int] = {}
    outputs = [
        [
            fragment_indices.setdefault(fragment, len(fragment_indices))
            for fragment in FRAGMENT_PATTERN.findall(panel.render_state(values))
        ]
        for values in states
    ]
    offsets = [
        [None if target is None else target - source for target in targets]
        for source, targets in enumerate(transitions)
    ]
    payload = {"fragments": list(fragment_indices), "outputs": outputs, "offsets": offsets}
    return zlib.compress(json.dumps(payload, separators=(",", ":")).encode())
