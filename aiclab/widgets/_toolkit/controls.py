"""The standard controls: sliders, toggle buttons, checkboxes and buttons."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import ipywidgets as ipw
import traitlets

from aiclab.widgets._toolkit.states import Action

UNTRUNCATED_LABEL_STYLE = {"description_width": "initial"}


def build_slider(
    label: str,
    low: float,
    high: float,
    value: float,
    step: float = 1,
    *,
    continuous_update: bool = True,
) -> ipw.ValueWidget:
    """Build a slider. It holds integers if `low`, `high`, `value` and `step` all are."""
    numbers = {"min": low, "max": high, "value": value, "step": step}
    options = _build_slider_options(label) | {"continuous_update": continuous_update}
    if all(isinstance(number, int) for number in numbers.values()):
        return ipw.IntSlider(**numbers, **options)
    digits = len(f"{step:f}".rstrip("0").partition(".")[2])
    return ipw.FloatSlider(**numbers, readout_format=f".{digits}f", **options)


def build_selection_slider(label: str, options: Sequence[object], value: object) -> ipw.ValueWidget:
    """Build a slider over `options`, which are values or (name, value) pairs."""
    return ipw.SelectionSlider(options=options, value=value, **_build_slider_options(label))


def _build_slider_options(label: str) -> dict[str, object]:
    layout = {"width": f"{230 + 7 * len(label)}px"}
    return {"description": label, "style": UNTRUNCATED_LABEL_STYLE, "layout": layout}


def build_toggle_buttons(
    label: str, options: Sequence[object], value: object = None
) -> ipw.ValueWidget:
    """Build a button for each value or (name, value) pair. `value` defaults to the first."""
    initial_state = {} if value is None else {"value": value}
    style = UNTRUNCATED_LABEL_STYLE | {"button_width": "auto"}
    return ipw.ToggleButtons(description=label, options=options, style=style, **initial_state)


def build_checkbox(label: str, value: bool = False) -> ipw.ValueWidget:
    return ipw.Checkbox(value, description=label, indent=False, layout={"width": "auto"})


class CounterButton(ipw.Button):
    """A button whose `value` is its click count, for use as a random seed."""

    value = traitlets.Int(0)

    def __init__(self, label: str) -> None:
        super().__init__(description=label)
        self.on_click(lambda _: setattr(self, "value", self.value + 1))


class ActionButton(ipw.Button):
    """A button that sets other controls. `action` maps the panel's values to those that change.

    `action` must be a pure function, as the site calls it for every state.
    """

    def __init__(self, label: str, action: Action) -> None:
        super().__init__(description=label)
        self.action = action


class CheckboxGroup(ipw.Box):
    """A checkbox for each option. `value` is the tuple of checked options."""

    value = traitlets.Tuple()

    def __init__(self, label: str, options: Sequence[str], value: Collection[str] = ()) -> None:
        self.description = label
        self.checkboxes = {option: build_checkbox(option, option in value) for option in options}
        super().__init__([ipw.Label(label), *self.checkboxes.values()])
        self.add_class("aic-checkbox-group")
        self.value = tuple(option for option in options if option in value)
        for checkbox in self.checkboxes.values():
            checkbox.observe(self._update_value, "value")
        self.observe(self._update_checkboxes, "value")

    def get_checked_options(self, value: tuple[Any, ...]) -> tuple[str, ...]:
        return value

    def apply_click(self, value: tuple[Any, ...], option: str, is_checked: bool) -> tuple[Any, ...]:
        """Return the value that follows `value` when the checkbox of `option` is set."""
        checked = self.get_checked_options(value)
        if (option in checked) == is_checked:
            return value
        toggled = {*checked} ^ {option}
        return self.build_value(value, tuple(filter(toggled.__contains__, self.checkboxes)))

    def build_value(self, previous: tuple[Any, ...], checked: tuple[str, ...]) -> tuple[Any, ...]:
        """Return the value for `checked`. A subclass can also keep the `previous` value."""
        return checked

    def _update_value(self, change: Mapping[str, Any]) -> None:
        option = next(name for name, box in self.checkboxes.items() if box is change["owner"])
        self.value = self.apply_click(self.value, option, change["new"])

    def _update_checkboxes(self, _: object) -> None:
        for option, checkbox in self.checkboxes.items():
            checkbox.value = option in self.get_checked_options(self.value)
