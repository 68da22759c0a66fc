"""The `Panel`, which renders its output again whenever a control changes."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import ipywidgets as ipw
from markupsafe import Markup

from aiclab.errors import AiclabError
from aiclab.markup import build_element
from aiclab.widgets._toolkit.controls import ActionButton, CheckboxGroup, CounterButton
from aiclab.widgets._toolkit.html import STYLESHEET, build_note, render_static_html
from aiclab.widgets._toolkit.states import StateGrid, Values


class Panel(ipw.VBox):
    """Controls above an HTML output. `render` receives each control's value by keyword.

    A control with no value, such as an `ActionButton`, is displayed but not passed to `render`.
    The output must depend only on those values: the site renders each state of `site_grid`.
    """

    def __init__(
        self,
        title: str,
        render: Callable[..., object],
        /,
        site_grid: StateGrid | None = None,
        **controls: ipw.Widget,
    ) -> None:
        self.title, self.render, self.controls = title, render, controls
        self.site_grid = site_grid or StateGrid()
        self._is_running_action = False
        self.output, self.progress = ipw.HTML(), ipw.HTML()
        # The stylesheet has its own widget, so that an update does not send it again.
        style = ipw.HTML(build_element("style", Markup(STYLESHEET)), layout={"display": "none"})
        self.toolbar = ipw.Box(list(controls.values())).add_class("aic-controls")
        super().__init__([style, self.toolbar, self.progress, self.output])
        self.add_class("aic").add_class("aic-card")
        with self._show_render_progress():  # an error in the initial state is raised
            self.output.value = Markup.escape(render(**self.values))
        for name in self.values:
            controls[name].observe(self.update_output, "value")
        for control in controls.values():
            if isinstance(control, ActionButton):
                control.on_click(self._run_action)

    @property
    def values(self) -> Values:
        """The current value of each control that has one."""
        return {
            name: control.value
            for name, control in self.controls.items()
            if control.has_trait("value")
        }

    def update_output(self, _: object = None) -> None:
        if not self._is_running_action:
            with self._show_render_progress():
                self.output.value = self.render_state(self.values)

    def render_state(self, values: Values) -> Markup:
        """Render `values`. An `AiclabError` becomes a note, as a callback has no output cell."""
        try:
            return Markup.escape(self.render(**values))
        except AiclabError as error:
            return build_note(str(error))

    def show_progress(self, *children: object) -> None:
        """Replace the content of the progress line with `children`."""
        self.progress.value = build_element("div", *children, class_="aic-progress")

    def _run_action(self, button: ActionButton) -> None:
        """Set all the controls that `button` changes, and then render once."""
        self._is_running_action = True
        try:
            for name, value in button.action(self.values).items():
                self.controls[name].value = value
        finally:
            self._is_running_action = False
        self.update_output()

    @contextmanager
    def _show_render_progress(self) -> Iterator[None]:
        try:
            with _active_panel.set(self):
                yield
        finally:
            self.show_progress()

    def _describe_settings(self) -> str:
        controls = (self.controls[name] for name in self.values)
        return "".join(
            f" {control.description}: {_format_control_value(control)}."
            for control in controls
            if not isinstance(control, CounterButton)
        )

    def _repr_mimebundle_(self, **options: object) -> dict[str, Any]:
        caption = f"{self.title}.{self._describe_settings()} Run the notebook to use the controls."
        return super()._repr_mimebundle_(**options) | {
            "text/plain": caption,
            "text/html": str(render_static_html(Markup(self.output.value), caption)),
        }


_active_panel: ContextVar[Panel | None] = ContextVar("active_panel", default=None)


def track_progress[Item](items: Collection[Item], label: str) -> Iterator[Item]:
    """Yield `items`, updating the progress bar of the panel that is rendering, if any."""
    panel, stride = _active_panel.get(), max(1, len(items) // 20)
    for index, item in enumerate(items):
        if panel is not None and index % stride == 0:
            panel.show_progress(label, build_element("progress", value=index, max=len(items)))
        yield item


def _format_control_value(control: ipw.Widget) -> str:
    value = control.value
    for option in getattr(control, "options", ()):
        if isinstance(option, tuple) and option[1] == value:
            return str(option[0])
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(control, CheckboxGroup):
        return ", ".join(control.get_checked_options(value)) or "none"
    return f"{value:g}" if isinstance(value, float) else str(value)
