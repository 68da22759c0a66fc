"""Feedback on a prediction that a notebook displays as a widget, so that a click updates it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, Self

import anywidget
import traitlets

from aiclab.tutor.feedback import Feedback
from aiclab.tutor.prediction import Prediction


class PredictionWidget(anywidget.AnyWidget):
    """Shows `render_html()` whenever `prediction` changes. A button in it chooses its letter."""

    _esm = files("aiclab.tutor").joinpath("widget.js").read_text(encoding="utf-8")
    _css = files("aiclab.tutor").joinpath("widget.css").read_text(encoding="utf-8")
    html = traitlets.Unicode().tag(sync=True)

    def __init__(self, prediction: Prediction, render_html: Callable[[], str]) -> None:
        super().__init__(html=render_html())
        prediction.observe(lambda _: self.set_trait("html", render_html()))
        self.on_msg(lambda _widget, message, _buffers: prediction.choose_letter(message["letter"]))


@dataclass(frozen=True, repr=False)
class LiveFeedback(Feedback):
    """Feedback whose display follows `prediction`. Its fields keep their initial values."""

    prediction: Prediction = field(compare=False)
    render_html: Callable[[], str] = field(compare=False)

    @classmethod
    def from_prediction(
        cls,
        prediction: Prediction,
        build_feedback: Callable[[str | None], Feedback],
        *,
        has_buttons: bool = False,
    ) -> Self:
        def render_html() -> str:
            buttons = str(prediction.render_buttons()) if has_buttons else ""
            return buttons + build_feedback(prediction.chosen_letter)._repr_html_()

        initial = build_feedback(prediction.chosen_letter)
        return cls(initial.kind, initial.heading, initial.message, prediction, render_html)

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, str]]:
        data, _metadata = PredictionWidget(
            self.prediction, self.render_html
        )._repr_mimebundle_() or (
            {},
            {},
        )
        return data | {"text/plain": repr(self)}, super()._repr_mimebundle_()[1]
