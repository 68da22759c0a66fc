"""The predictions and tasks of one lesson, and the student's progress through them."""

from collections.abc import Callable
from functools import cache

from aiclab.errors import make_unknown_name_error
from aiclab.tutor.answers import Answer
from aiclab.tutor.feedback import Feedback, FeedbackKind
from aiclab.tutor.parsing import is_blank, normalize_word
from aiclab.tutor.prediction import Prediction
lazy from aiclab.tutor.widget import LiveFeedback

type AnswerBuilder = Callable[[], Answer]


class Tutor:
    """The predictions and tasks of one lesson.

    A student calls `predict`, `reveal` and `check`. An author calls `add_prediction` and
    `register_task`.

    Examples
    --------
    >>> from aiclab.tutor.lesson02 import tutor
    >>> list(tutor.tasks)
    ['rival', 'mean_only', 'counts']
    """

    def __init__(self) -> None:
        self.predictions: dict[str, Prediction] = {}
        self.tasks: dict[str, AnswerBuilder] = {}

    def add_prediction(self, name: str, correct_letter: str, **replies: str) -> None:
        """Add a multiple-choice prediction.

        Parameters
        ----------
        name : str
            The key that the lesson passes to `predict` and `reveal`.
        correct_letter : str
            The letter of the correct choice.
        **replies : str
            For each letter, why that choice is correct or why it is not.

        Examples
        --------
        >>> from aiclab.tutor import Tutor
        >>> tutor = Tutor()
        >>> tutor.add_prediction("best", "a", a="Lower is better.", b="That is true of R².")
        >>> tutor.reveal("best")
        ● The answer is (a). Lower is better.
        """
        self.predictions[name] = Prediction(correct_letter, replies)

    def register_task(self, name: str) -> Callable[[AnswerBuilder], AnswerBuilder]:
        """Register a function that builds a task's `Answer`. It runs once, at the first check.

        Parameters
        ----------
        name : str
            The key that the lesson passes to `check`.

        Returns
        -------
        callable
            A decorator, which returns the function unchanged.

        Examples
        --------
        >>> from aiclab.tutor import Answer, Tutor
        >>> tutor = Tutor()
        >>> @tutor.register_task("penalty")
        ... def build_penalty_answer():
        ...     return Answer(2, "Each parameter adds 2.")
        >>> tutor.check("penalty", 2)
        ✓ Right. Each parameter adds 2.
        """

        def register_builder(build_answer: AnswerBuilder) -> AnswerBuilder:
            self.tasks[name] = cache(build_answer)
            return build_answer

        return register_builder

    def predict(self, name: str, letter: object = ...) -> Feedback:
        """Show a button for each choice. You can change your choice until you call `reveal`.

        Parameters
        ----------
        name : str
            The name of the prediction, as the lesson gives it.
        letter : str, optional
            The letter of your choice, such as ``"a"``, in place of a click.

        Returns
        -------
        Feedback
            A confirmation, which does not show whether the letter is correct.

        Examples
        --------
        >>> from aiclab.tutor import Tutor
        >>> tutor = Tutor()
        >>> tutor.add_prediction("best", "a", a="Lower is better.", b="That is true of R².")
        >>> tutor.predict("best", "b")
        ● You predict (b). The answer comes later.
        """
        prediction = _get_entry("prediction", name, self.predictions)
        if not is_blank(letter):
            if not isinstance(letter, str) or normalize_word(letter) not in prediction.replies:
                letters = ", ".join(f'`"{choice}"`' for choice in prediction.replies)
                heading = "That is not one of the choices."
                return Feedback(FeedbackKind.PENDING, heading, f"Use one of {letters}.")
            prediction.choose_letter(normalize_word(letter))
        return LiveFeedback.from_prediction(
            prediction, prediction.build_confirmation, has_buttons=True
        )

    def reveal(self, name: str) -> Feedback:
        """Show the answer to a prediction, beside your own choice.

        Parameters
        ----------
        name : str
            The name of the prediction, as the lesson gives it.

        Returns
        -------
        Feedback
            The correct letter, with the reason.

        Examples
        --------
        >>> from aiclab.tutor import Tutor
        >>> tutor = Tutor()
        >>> tutor.add_prediction("best", "a", a="Lower is better.", b="That is true of R².")
        >>> _ = tutor.predict("best", "b")
        >>> tutor.reveal("best")
        ✗ You predicted (b); the answer is (a). That is true of R². Lower is better.
        """
        prediction = _get_entry("prediction", name, self.predictions)
        if prediction.chosen_letter is None:
            # A presentation runs every cell before the class votes.
            return LiveFeedback.from_prediction(prediction, prediction.build_verdict)
        prediction.is_revealed = True
        return prediction.build_verdict(prediction.chosen_letter)

    def clear_predictions(self) -> None:
        """Forget every choice, so that another class can vote. The Present button calls this.

        Examples
        --------
        >>> from aiclab.tutor import Tutor
        >>> tutor = Tutor()
        >>> tutor.add_prediction("best", "a", a="Lower is better.", b="That is true of R².")
        >>> _ = tutor.predict("best", "b")
        >>> tutor.clear_predictions()
        >>> tutor.reveal("best")
        ● The answer is (a). Lower is better.
        """
        for prediction in self.predictions.values():
            prediction.chosen_letter, prediction.is_revealed = None, False

    def check(self, name: str, attempt: object = ...) -> Feedback:
        """Check your attempt at a "your turn" task.

        Parameters
        ----------
        name : str
            The name of the task, as the lesson gives it.
        attempt : object, optional
            Your answer: a number, a list, a name or a sentence, as the task asks.

        Returns
        -------
        Feedback
            Whether the attempt is correct and, if not, what to reconsider.

        Examples
        --------
        >>> from aiclab.tutor.lesson02 import tutor
        >>> tutor.check("counts", [0, 3, 4])
        ✗ Not yet. Those are the slopes. Add the intercept and σ.
        """
        build_answer = _get_entry("task", name, self.tasks)
        return build_answer().check_attempt(attempt)


def _get_entry[Entry](kind: str, name: str, entries: dict[str, Entry]) -> Entry:
    if name not in entries:
        raise make_unknown_name_error(kind, name, entries)
    return entries[name]
