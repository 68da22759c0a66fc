"""Parsing numbers that are written with either decimal mark, and with thousands marks."""

import re
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pandas as pd

from aiclab.data.options import AmbiguousFileError, DecimalMark
from aiclab.errors import emit_warning

# With 3 decimals, 0.1% of values are whole. Far more suggests that the mark groups thousands.
MAX_INTEGER_FRACTION = 0.05
AMBIGUOUS_NUMBER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
BARCODE = re.compile(r"\d{17,}")  # a float would lose its last digits
NUMBER_TEMPLATE = (
    r"(?ai:[-+−]?(((\d+|[1-9]\d{0,2}([%s '’]\d{3})+)([%s]\d*)?|[%s]\d+)(e[-+]?\d+)?|inf(inity)?))"
)
NUMBERS = {mark: NUMBER_TEMPLATE % (other, mark, mark) for mark, other in [(".", ","), (",", ".")]}
is_number = re.compile("|".join(NUMBERS.values())).fullmatch
FLOAT_TRANSLATIONS = {  # from each decimal mark's notation to the one that float() parses
    ".": str.maketrans("−", "-", ", '’"),
    ",": str.maketrans("−,", "-.", ". '’"),
}


def _get_conventional_mark(delimiter: str) -> DecimalMark:
    return "," if delimiter == ";" else "."


def parse_numbers(
    cells: Sequence[str | float], name: str, delimiter: str, decimal: str | None
) -> np.ndarray | None:
    """Parse the unique `cells` of the column `name`. Return None unless they are all numbers."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    marks = [mark for mark in NUMBERS if all(map(re.compile(NUMBERS[mark]).fullmatch, texts))]
    if not marks or any(map(BARCODE.fullmatch, texts)):
        return None
    if len(marks) > 1 and not decimal and (examples := [*filter(AMBIGUOUS_NUMBER.match, texts)]):
        integer_count = sum(str(cell).lstrip("-+−0").isdigit() for cell in cells)
        has_integers = integer_count > MAX_INTEGER_FRACTION * len(cells)
        decimal = _resolve_mark(examples[0], name, delimiter, has_integers)
    translation = FLOAT_TRANSLATIONS[decimal if decimal in marks else marks[0]]
    return np.array([float(c.translate(translation) if isinstance(c, str) else c) for c in cells])


def _resolve_mark(example: str, name: str, delimiter: str, has_integers: bool) -> DecimalMark:
    """Choose the decimal mark of a column in which every mark precedes exactly three digits."""
    mark = _get_conventional_mark(delimiter)
    if (mark in example and not has_integers) or (delimiter == "," and has_integers):
        return mark
    point, comma = (float(example.translate(table)) for table in FLOAT_TRANSLATIONS.values())
    raise AmbiguousFileError(
        f"In the column {name!r}, {example} could be {point:g} or {comma:g}. "
        "Which is the decimal mark?",
        "decimal",
        {".": f"point: {point:g}", ",": f"comma: {comma:g}"},
    )


def list_ambiguous_columns(
    table: pd.DataFrame, preview: list[list[str]], mark: str, delimiter: str
) -> set[str]:
    """List the columns that pandas read with `mark`, but `parse_numbers` might read otherwise."""
    floats, ambiguous_names, example = table.select_dtypes(float), set(), None
    previews = dict(zip(table, zip_longest(*preview, fillvalue=""), strict=False))
    for name, values in zip(floats.columns, floats.to_numpy().T, strict=True):
        cells = (cell for cell in previews.get(name, ()) if mark in cell)
        if not all(map(AMBIGUOUS_NUMBER.fullmatch, map(str.strip, cells))):
            continue
        integers = values[(values.round() == values) & (values != 0)]
        if mark != _get_conventional_mark(delimiter) or (
            integers.size
            and len(np.unique(integers)) > MAX_INTEGER_FRACTION * len(np.unique(values))
        ):
            ambiguous_names.add(name)
        elif delimiter != ";" and not example and np.fmin.reduce(abs(values)) >= 1:
            example = f"{np.nanmax(values):.3f} in the column {name!r}"
    if example:
        emit_warning(
            f'Read {example} as a decimal. If the point groups thousands, pass decimal=",".'
        )
    return ambiguous_names
