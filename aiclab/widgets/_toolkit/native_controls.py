"""A panel's controls as native HTML inputs, with the action that each input value triggers.

An input's `data-action` attribute is the index of its first action. A button has one action, a
checkbox two (unchecked, checked), and a slider one for each position.
"""

import json
from collections.abc import Collection
from functools import partial
from typing import Any

import ipywidgets as ipw
import numpy as np
from markupsafe import Markup

from aiclab.errors import AiclabError
from aiclab.markup import build_element
from aiclab.widgets._toolkit.controls import ActionButton, CheckboxGroup, CounterButton
from aiclab.widgets._toolkit.panel import Panel
from aiclab.widgets._toolkit.states import Action, Values

DEFAULT_COUNTER_VALUES = range(5)


class NativeControls:
    """The `elements` and `actions` of a panel's controls, and `notes` on what the grid omits."""

    def __init__(self, panel: Panel) -> None:
        self.grid = panel.site_grid
        self.actions: list[Action] = []
        self.notes = [self.grid.note] if self.grid.note else []
        self.elements = [self._build_control(*item) for item in panel.controls.items()]

    def _build_control(self, name: str, control: Any) -> Markup:
        match control:
            case ActionButton():
                return self._build_button(control.description, partial(self._run_action, control))
            case CounterButton():
                return self._build_counter(name, control.description)
            case ipw.Checkbox():
                actions = _build_assignment(name, False), _build_assignment(name, True)
                return self._build_checkbox(control.description, *actions)
            case CheckboxGroup():
                return self._build_checkbox_group(name, control)
            case ipw.IntSlider() | ipw.FloatSlider() | ipw.SelectionSlider():
                return self._build_slider(name, control)
            case ipw.ToggleButtons() | ipw.Dropdown() | ipw.RadioButtons():
                buttons = (
                    self._build_button(label, _build_assignment(name, value), aria_pressed="false")
                    for value, label in self._get_labels(name, control).items()
                )
                return _build_group(control.description, *buttons)
        raise AiclabError(
            f"The site cannot render the control {name}, a {type(control).__name__}. "
            "Use one from aiclab.widgets._toolkit.controls, such as ActionButton."
        )

    def _add_actions(self, *actions: Action) -> int:
        """Append `actions`, and return the index of the first."""
        self.actions += actions
        return len(self.actions) - len(actions)

    def _run_action(self, button: ActionButton, values: Values) -> Values:
        changes = button.action(values)
        for name, value in changes.items():
            if value not in self.grid.values.get(name, [value]):
                raise AiclabError(
                    f"The button {button.description!r} sets {name}={value!r}. "
                    "Add that value to the Panel's site_grid."
                )
        return changes

    def _build_button(self, label: str, action: Action, **attributes: object) -> Markup:
        index = self._add_actions(action)
        return build_element("button", label, type="button", data_action=index, **attributes)

    def _build_counter(self, name: str, label: str) -> Markup:
        counts = sorted({0, *self.grid.values.get(name, DEFAULT_COUNTER_VALUES)})
        successors = dict(zip(counts, [*counts[1:], 0], strict=True))
        self.notes.append(f"“{label}” repeats after {len(counts)} presses.")
        return self._build_button(label, lambda values: {name: successors[values[name]]})

    def _build_checkbox(self, label: str, *actions: Action) -> Markup:
        index = self._add_actions(*actions)
        checkbox = build_element("input", type="checkbox", data_action=index, autocomplete="off")
        return build_element("label", checkbox, label)

    def _build_checkbox_group(self, name: str, group: CheckboxGroup) -> Markup:
        def build_action(option: str, is_checked: bool) -> Action:
            return lambda values: {name: group.apply_click(values[name], option, is_checked)}

        checkboxes = (
            self._build_checkbox(option, build_action(option, False), build_action(option, True))
            for option in group.checkboxes
        )
        return _build_group(group.description, *checkboxes)

    def _build_slider(self, name: str, control: Any) -> Markup:
        labels = self._get_labels(name, control)
        note = "Sliders move in larger steps than in the notebook."
        if name in self.grid.values and note not in self.notes:
            self.notes.append(note)
        slider = build_element(
            "input",
            type="range",
            max=len(labels) - 1,
            autocomplete="off",
            aria_label=control.description,
            data_action=self._add_actions(*(_build_assignment(name, value) for value in labels)),
            data_labels=json.dumps(list(labels.values()), ensure_ascii=False),
        )
        readout = build_element("b", labels[control.value], aria_hidden="true")
        return build_element("label", control.description, slider, readout, class_="aic-slider")

    def _get_labels(self, name: str, control: Any) -> dict[Any, str]:
        """Return {value: label} for the grid's values of `control`, and its initial value."""
        grid_values: Collection[Any] | None = self.grid.values.get(name)
        if isinstance(control, ipw.IntSlider | ipw.FloatSlider):
            if grid_values is None:
                stop = control.max + control.step / 2
                grid_values = np.arange(control.min, stop, control.step).round(9).tolist()
            values = sorted({control.value, *map(type(control.value), grid_values)})
            return {value: f"{value:{control.readout_format}}" for value in values}
        pairs = (item if isinstance(item, tuple) else (item, item) for item in control.options)
        return {
            value: str(label)
            for label, value in pairs
            if grid_values is None or value in grid_values or value == control.value
        }


def _build_assignment(name: str, value: object) -> Action:
    return lambda _: {name: value}


def _build_group(label: str, *inputs: Markup) -> Markup:
    return build_element(
        "div", build_element("span", label), *inputs, role="group", aria_label=label
    )
