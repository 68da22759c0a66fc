"""Locating a table's header row among titles and comments."""

import re
from collections import Counter
from itertools import dropwhile

from aiclab.data.numerals import is_number
from aiclab.data.options import NA_VALUES, NUMERIC_NA_VALUES
from aiclab.data.type_inference import normalize_text
from aiclab.errors import AiclabError, format_list

YEAR = re.compile(r"(19|20)\d\d")
WORD = re.compile(r"(?!\W*\d|-?inf)", re.IGNORECASE)  # unlike 12, <0.1 or $5
PREVIEW_ROW_COUNT = 100  # the rows from which the delimiter and the header are detected
MAX_CHECKED_COLUMNS = 50


def find_header(preview: list[list[str]], filename: str) -> tuple[int, list[str]]:
    """Return the header's index in `preview` and the column names. Titles have fewer cells."""
    rows = {
        index: cells
        for index, row in enumerate(preview)
        if any(cells := [cell.strip() for cell in row[:MAX_CHECKED_COLUMNS]])
    }
    uncommented = list(dropwhile(lambda index: rows[index][0].startswith("#"), rows))
    if uncommented and not contains_number(rows[uncommented[0]]):  # else the header starts with #
        rows = {index: rows[index] for index in uncommented}
    if not rows:
        raise AiclabError(f"{filename} is empty. Check that it was saved or exported in full.")
    counts = {index: sum(map(bool, row)) for index, row in rows.items()}
    # The upper quartile, which neither titles nor rows with missing values can lower.
    typical_count = sorted(counts.values())[3 * len(rows) // 4 - (len(rows) > 3)]
    index, *later = (index for index, count in counts.items() if count >= typical_count)
    # A full-width title is followed by an empty row, and then by a row without numbers.
    has_numbers = [contains_number(rows[index]) for index in later]
    if index + 1 not in rows and any(has_numbers) and not has_numbers[0]:
        index = later[0]
    # A header may lack one name, but then it must be the last row before the numbers begin.
    previous_index = max((other for other in rows if other < index), default=index)
    if counts[previous_index] >= max(typical_count - 1, 2) and contains_number(rows[index]):
        index = previous_index
    _validate_header({other: rows[other] for other in rows if other >= index}, filename)
    names = [normalize_text(cell) or f"Unnamed: {i}" for i, cell in enumerate(preview[index])]
    [(name, count)] = Counter(names).most_common(1)
    if count > 1:
        raise AiclabError(f"Two columns of {filename} are named {name!r}. Give each its own name.")
    return index, names


def contains_number(row: list[str]) -> bool:
    return any(map(is_number, row))


def _validate_header(rows: dict[int, list[str]], filename: str) -> None:
    """Check that the first of `rows`, but not the second, has words above columns of numbers."""
    (header_index, header), *body = rows.items()
    sample = [row for _, row in body[1:21]]

    def filter_numeric_columns(row: list[str]) -> list[str]:
        return [
            cell
            for index, cell in enumerate(row)
            if cell not in NA_VALUES and cell.lower() not in NUMERIC_NA_VALUES
            if 2 * sum(contains_number(other[index : index + 1]) for other in sample) > len(sample)
        ]

    numbers = list(filter(is_number, header))
    is_data = len(numbers) == sum(map(bool, header)) or not all(map(YEAR.fullmatch, numbers))
    if is_data and not any(map(WORD.match, filter_numeric_columns(header))):
        raise AiclabError(
            f"Line {header_index + 1} of {filename} ({format_list(header)}) holds numbers where "
            "the columns' names should be. Add a header row that names each column."
        )
    cells = filter_numeric_columns(body[0][1]) if len(body) > 2 else []
    if any(map(WORD.match, cells)) and not contains_number(cells):
        raise AiclabError(
            f"Line {body[0][0] + 1} of {filename} ({format_list(cells)}) has words above numbers, "
            "like units or a second header. Keep one row of names, right above the data."
        )
