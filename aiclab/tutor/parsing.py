"""Parsing of attempts in the forms that students type."""

import re

import numpy as np
import pandas as pd

COLLECTION_TYPES = (list, tuple, set, frozenset, np.ndarray, pd.Series, pd.Index)
# Between members: punctuation, "and", a label before a number, or a space between two numbers.
SEPARATOR = re.compile(r"[,;+&#]|\band\b|\bmodels?[\s_]*(?=#?\d)|(?<=\d)\s+(?=\d)", re.IGNORECASE)
BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}

type ParsedValue = bool | str | set[str] | np.ndarray


def is_blank(attempt: object) -> bool:
    """Return whether `attempt` is empty or still contains the `...` placeholder."""
    if isinstance(attempt, list | tuple | set):
        return any(item is ... for item in attempt)
    return (
        attempt is ... or attempt is None or (isinstance(attempt, str) and not attempt.strip(". "))
    )


def normalize_word(attempt: object) -> str:
    """Return a letter, name or integer as lowercase text without brackets or whitespace."""
    if not isinstance(attempt, str | int | np.integer | np.bool_):
        raise TypeError(f"attempt must be a string or an integer, not {type(attempt).__name__}")
    return "".join(str(attempt).casefold().split()).strip("().")


def parse_members(attempt: object) -> set[str]:
    """Return the normalised names in a collection, a formula or a boolean Series.

    "max temp" equals "Max.Temp", and "model 8" equals 8.
    """
    if isinstance(attempt, pd.Series) and attempt.dtype == bool:
        attempt = attempt.index[attempt]
    items = attempt if isinstance(attempt, COLLECTION_TYPES) else [attempt]
    texts = (item if isinstance(item, str) else normalize_word(item) for item in items)
    names = (name for text in texts for name in SEPARATOR.split(text.split("~")[-1]))
    return {re.sub(r"[._]", "", normalize_word(name)) for name in names} - {""}


def parse_value(attempt: object, expected: object) -> ParsedValue:
    """Convert `attempt` to the canonical form for the type and shape of `expected`."""
    if isinstance(expected, bool | np.bool_):
        return BOOLEANS[normalize_word(attempt)]
    if isinstance(expected, str):
        return normalize_word(attempt)
    if isinstance(expected, set | frozenset):
        return parse_members(attempt)
    if isinstance(attempt, str):
        attempt = attempt.replace("−", "-")  # the minus sign, as copied from a lesson
    if np.iscomplexobj(np.asarray(attempt)):
        raise TypeError("attempt must be real, not complex")
    numbers, expected_numbers = np.asarray(attempt, dtype=float), np.asarray(expected)
    if np.isnan(numbers).any():
        raise ValueError("attempt must not contain NaN")
    if numbers.size == expected_numbers.size:
        return numbers.reshape(expected_numbers.shape)
    return numbers


def describe_expected_type(expected: object) -> str:
    """Describe the type and size of `expected` without revealing its value."""
    if isinstance(expected, bool | np.bool_):
        return "`True` or `False`"
    if isinstance(expected, str):
        return "a letter or a name in quotation marks"
    if isinstance(expected, set | frozenset):
        return "a list in square brackets, with any names in quotation marks"
    numbers = np.asarray(expected)
    return f"{numbers.size} numbers, in order" if numbers.ndim else "a single number"
