"""Partial credit: a test cell divided into parts that pass or fail independently."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum

from aiclab.grading.call_guard import ForbiddenCallError
from aiclab.markup import AlertStyle, build_alert, build_element

MAX_HINT_LENGTH = 600


class FaultKind(StrEnum):
    """Why a part failed. Only NONE is falsy. The values are stored: never edit one."""

    NONE = ""
    WRONG_RESULT = "wrong"
    ERROR = "error"
    UNANSWERED = "blank"
    FORBIDDEN_CALL = "library"


# The only explanation of a hidden part, as an exception's message could quote the test.
FAULT_MESSAGES = {
    FaultKind.WRONG_RESULT: "The result was not right.",
    FaultKind.ERROR: "Your code raised an error, or gave a result of the wrong kind.",
    FaultKind.UNANSWERED: "Not answered, or a name that the test needs is not defined.",
    FaultKind.FORBIDDEN_CALL: (
        "This task is to write it yourself, but your code called the library."
    ),
}


@dataclass(frozen=True)
class Part:
    """The outcome of testing one `claim` about an answer."""

    points: float
    claim: str
    fault: FaultKind = FaultKind.NONE
    hint: str = ""

    @property
    def heading(self) -> str:
        """The claim as a sentence. A failed one is quoted, so that it does not read as praise."""
        claim = self.claim.rstrip(".")
        return f"Failed the check “{claim}”." if self.fault else f"{claim}."

    @property
    def explanation(self) -> str:
        return self.hint or FAULT_MESSAGES.get(self.fault, "")


def has_mistaken_part(parts: list[Part]) -> bool:
    """Whether a part was answered, and failed."""
    return any(part.fault not in (FaultKind.NONE, FaultKind.UNANSWERED) for part in parts)


def describe_fault(error: Exception) -> tuple[FaultKind, str]:
    """Return the fault and the hint of a part that raised `error`."""
    match error:
        case ForbiddenCallError():
            return FaultKind.FORBIDDEN_CALL, str(error)
        case AssertionError():
            return FaultKind.WRONG_RESULT, str(error)
        case NotImplementedError():
            return FaultKind.UNANSWERED, "Not answered yet."
        case NameError():
            return FaultKind.UNANSWERED, f"{error}. Answer the task, and run the cells above."
    return FaultKind.ERROR, f"{type(error).__name__}: {error}"


class Marks:
    """Partial credit for a test cell. End the cell with this object.

    Parameters
    ----------
    points : float
        The cell's points. Its parts, hidden ones included, must add up to this.

    Examples
    --------
    >>> from aiclab.course.homework import Marks
    >>> marks = Marks(3)
    >>> with marks.part(1, "The minimum is right"):
    ...     assert min([12, 10]) == 10
    >>> with marks.part(2, "The maximum is right"):
    ...     assert max([12, 10]) == 10, "Take the largest value."
    >>> marks
    1
    """

    def __init__(self, points: float) -> None:
        self.points = points
        self.parts: list[Part] = []
        self.errors: list[Exception] = []  # what the parts raised, for the grader
        self.mistakes: list[tuple[str, Callable[[], object]]] = []

    @contextmanager
    def part(self, points: float, claim: str) -> Iterator[None]:
        """Award `points` if the ``with`` block completes without an exception.

        An exception fails only this part, and its message becomes the student's hint.

        Parameters
        ----------
        points : float
            The points of this part.
        claim : str
            What the block tests. Students see it, even if the part is hidden.

        Returns
        -------
        context manager

        Examples
        --------
        >>> from aiclab.course.homework import Marks
        >>> marks = Marks(2)
        >>> with marks.part(2, "The sum is right"):
        ...     assert sum([1, 2]) == 3
        >>> marks
        2
        """
        fault, hint = FaultKind.NONE, ""
        try:
            yield
        except MemoryError:
            raise
        except Exception as error:
            self.errors.append(error)
            fault, hint = describe_fault(error)
        self.parts.append(Part(float(points), str(claim), fault, hint.strip()[:MAX_HINT_LENGTH]))

    def add_mistake(
        self, message: str, predicate: Callable[[], object], *, lesson: int | None = None
    ) -> None:
        """Declare a likely mistake, in a hidden region. It never changes a mark.

        If the cell fails, the grader calls `predicate` once the cell's marks are recorded, and
        puts `message` in the feedback if the result is true.

        Parameters
        ----------
        message : str
            Fixed text that names the mistake. Students see it, so omit expected values.
        predicate : callable
            Takes no arguments, and is called after the whole cell. An exception counts as false.
        lesson : int, optional
            The number of the lesson that covers the mistake.

        Examples
        --------
        >>> from aiclab.course.homework import Marks
        >>> marks, best_aic = Marks(1), max([12, 10])
        >>> with marks.part(1, "The best AIC is right"):
        ...     assert best_aic == 10
        >>> marks.add_mistake("You took the highest AIC.", lambda: best_aic == 12, lesson=3)
        >>> marks.detect_mistakes()
        ['You took the highest AIC. See lesson 3.']
        """
        reference = "" if lesson is None else f" See lesson {lesson}."
        self.mistakes.append((f"{message}{reference}", predicate))

    def detect_mistakes(self) -> list[str]:
        """Return the messages of the declared mistakes whose predicates are true.

        Returns
        -------
        list of str

        Examples
        --------
        >>> from aiclab.course.homework import Marks
        >>> marks, delta = Marks(1), -2
        >>> marks.add_mistake("The sign of Δ is reversed.", lambda: delta < 0)
        >>> marks.detect_mistakes()
        ['The sign of Δ is reversed.']
        """
        messages = []
        for message, predicate in self.mistakes:
            with suppress(Exception):
                if predicate():
                    messages.append(message)
        return messages

    def __repr__(self) -> str:
        """The marks not lost, which is how nbgrader itself reads partial credit."""
        lost_points = sum(part.points for part in self.parts if part.fault)
        return f"{round(self.points - lost_points, 6):g}"

    def _repr_html_(self) -> str:
        elements = [
            build_alert(
                AlertStyle.FAILURE if part.fault else AlertStyle.SUCCESS,
                part.heading,
                part.explanation,
            )
            for part in self.parts
        ]
        hidden_points = round(self.points - sum(part.points for part in self.parts), 6)
        if hidden_points > 0:
            text = f"Hidden tests decide {hidden_points:g} of the {self.points:g} marks here."
            elements.append(build_element("p", text))
        return "".join(elements)
