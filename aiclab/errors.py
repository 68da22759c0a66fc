"""aiclab's error and warning classes, and helpers that build their messages."""

import os
import warnings
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import TextIO

MAX_LISTED_CHOICES = 40


class AiclabError(ValueError):
    """Invalid input. The message says what is wrong, why it matters and what to do.

    Examples
    --------
    >>> try:
    ...     aiclab.load("parramo")
    ... except aiclab.AiclabError as error:
    ...     print("Did you mean 'paramo'?" in str(error))
    True
    """


class AiclabWarning(UserWarning):
    """A notice about a result that is still usable. It is displayed as one plain line.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(action="ignore", category=aiclab.AiclabWarning):
    ...     snotel = aiclab.load("snotel")
    """


def emit_warning(message: str) -> None:
    """Issue an `AiclabWarning`, attributed to the first caller outside this package."""
    package_prefix = str(Path(__file__).parent) + os.sep
    warnings.warn(message, AiclabWarning, skip_file_prefixes=(package_prefix,))


def _show_warning(
    message: Warning | str,
    category: type[Warning],
    filename: str,
    lineno: int,
    file: TextIO | None = None,
    line: str | None = None,
) -> None:
    # The default display adds a path and a source line on stderr, which Jupyter colours red.
    if issubclass(category, AiclabWarning):
        print(message, file=file)
    else:
        _show_other_warning(message, category, filename, lineno, file, line)


_show_other_warning, warnings.showwarning = warnings.showwarning, _show_warning
# Appended, so that the user's own filters take precedence.
warnings.filterwarnings("always", category=AiclabWarning, append=True)


def make_unknown_name_error(kind: str, name: object, choices: Iterable[str]) -> AiclabError:
    """Build the error for a `name` that is not in `choices`, suggesting the closest match."""
    choices_by_key = {choice.casefold(): choice for choice in choices}
    matches = get_close_matches(str(name).casefold(), choices_by_key, n=1)
    suggestion = f" Did you mean {choices_by_key[matches[0]]!r}?" if matches else ""
    listed = format_list(list(choices_by_key.values()), MAX_LISTED_CHOICES) or "none"
    return AiclabError(f"There is no {kind} {name!r}.{suggestion} The choices are: {listed}.")


def validate_choice[Choice: str](kind: str, value: object, choices: Collection[Choice]) -> Choice:
    """Return the element of `choices` that equals `value`, ignoring case."""
    for choice in choices:
        if isinstance(value, str) and value.casefold() == choice.casefold():
            return choice
    raise make_unknown_name_error(kind, value, choices)


def format_list(items: Collection[object], max_count: int = 5) -> str:
    """Join the first `max_count` items for a message, and count the rest."""
    remainder = f" and {len(items) - max_count:,} more" if len(items) > max_count else ""
    return ", ".join(map(str, islice(items, max_count))) + remainder
