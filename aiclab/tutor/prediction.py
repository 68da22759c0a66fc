"""A multiple-choice prediction: its state, and the feedback for each state."""

import traitlets
from markupsafe import Markup

from aiclab.markup import build_element
from aiclab.tutor.feedback import Feedback, FeedbackKind

PROMPT = Feedback(FeedbackKind.PENDING, "Choose before you continue.", "Click a letter.")


class Prediction(traitlets.HasTraits):
    """A question with a reply for each letter. Widgets observe the two traits."""

    chosen_letter = traitlets.Unicode(None, allow_none=True)
    is_revealed = traitlets.Bool(False)

    def __init__(self, correct_letter: str, replies: dict[str, str]) -> None:
        super().__init__()
        self.correct_letter, self.replies = correct_letter, replies

    def choose_letter(self, letter: str) -> None:
        """Record `letter`, unless the answer was already revealed for an earlier choice."""
        if letter in self.replies and not self.is_revealed:
            self.chosen_letter = letter

    def build_confirmation(self, letter: str | None) -> Feedback:
        """Confirm the choice of `letter`, without showing whether it is correct."""
        if letter is None:
            return PROMPT
        if self.is_revealed:
            message = f"You have seen the answer, so your prediction stays ({letter})."
            return Feedback(FeedbackKind.INFO, "Already revealed.", message)
        return Feedback(FeedbackKind.INFO, f"You predict ({letter}).", "The answer comes later.")

    def build_verdict(self, letter: str | None) -> Feedback:
        """Give the correct letter and its reason, compared with `letter` if there is one."""
        correct, explanation = self.correct_letter, self.replies[self.correct_letter]
        if letter is None:
            return Feedback(FeedbackKind.INFO, f"The answer is ({correct}).", explanation)
        if letter == correct:
            heading = f"You predicted ({correct}), which is correct."
            return Feedback(FeedbackKind.CORRECT, heading, explanation)
        return Feedback(
            FeedbackKind.INCORRECT,
            f"You predicted ({letter}); the answer is ({correct}).",
            f"{self.replies[letter]} {explanation}",
        )

    def render_buttons(self) -> Markup:
        """Render a button for each letter, with the chosen one pressed."""
        buttons = (
            build_element(
                "button",
                f"({letter})",
                type="button",
                value=letter,
                aria_pressed=str(letter == self.chosen_letter).lower(),
                aria_disabled=str(self.is_revealed).lower(),
            )
            for letter in self.replies
        )
        return build_element(
            "div", *buttons, class_="aiclab-choices", role="group", aria_label="Your prediction"
        )
