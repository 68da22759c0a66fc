"""List the lesson widgets, and operate their controls in a browser."""

from aiclab import widgets

ENABLED_INPUT_SELECTOR = ", ".join(
    [
        ".noUi-handle",
        "input[type=checkbox]:enabled",
        "button:enabled:not(.mod-active, .widget-upload)",
        "select:enabled",
    ]
)


def list_lesson_widgets():
    """List the names of the modules in aiclab.widgets that have a `show()`."""
    return list(widgets.__all__)


def build_widget_cells(names):
    return [f"import aiclab\n{name} = aiclab.widgets.{name}.show()\n{name}" for name in names]


def find_controls(card):
    """Return a locator for each control in `card` that has an enabled input."""
    controls = card.locator(".aic-controls").first.locator("> *").all()
    return [control for control in controls if find_enabled_inputs(control).count()]


def find_enabled_inputs(control):
    selector = f":scope:is({ENABLED_INPUT_SELECTOR}), :is({ENABLED_INPUT_SELECTOR})"
    return control.locator(selector).locator("visible=true")


def operate_control(control):
    """Move a slider one step with the keyboard, select another option, or click."""
    target = find_enabled_inputs(control).first
    if target.get_attribute("role") == "slider":
        is_max = target.get_attribute("aria-valuenow") == target.get_attribute("aria-valuemax")
        target.press("ArrowLeft" if is_max else "ArrowRight")
    elif target.evaluate("node => node.matches('select')"):
        next_index = target.evaluate("select => (select.selectedIndex + 1) % select.length")
        target.select_option(index=next_index)
    else:
        target.click()


def find_output(card):
    return card.locator("> .widget-html").last
