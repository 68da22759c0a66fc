"""Reading the cells of a CSV, TSV or space-separated file."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Mapping
from functools import partial
from io import BytesIO, TextIOWrapper
from itertools import chain
from typing import TextIO

import numpy as np
import pandas as pd
lazy import chardet

from aiclab.data.header_detection import PREVIEW_ROW_COUNT, contains_number, find_header
from aiclab.data.numerals import is_number, list_ambiguous_columns
from aiclab.data.options import NUMERIC_NA_VALUES, ReadOptions, list_na_values
from aiclab.data.type_inference import list_text_columns
from aiclab.errors import AiclabError, emit_warning

MAX_PREVIEW_CHARACTERS = 2**15  # shortens the preview of a wide table
# More code pages would reduce accuracy: a few accents among numbers fit several of them.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
ENCODING_ADVICE = 'save the file as CSV UTF-8. Or name its encoding, as in encoding="cp1250".'
NON_ASCII_WORD = re.compile(rb"[A-Za-z]{0,20}+[^\0-\x7f\xa0][A-Za-z\x80-\xff]{0,20}")


def read_delimited(content: bytes, filename: str, options: ReadOptions) -> tuple[pd.DataFrame, str]:
    """Return the table and its delimiter. Only plain, unambiguous numbers are converted."""
    encoding = str(options.encoding or _detect_encoding(content, filename))
    try:
        if b"\0" in content:  # pandas would end a cell there
            content, encoding = content.decode(encoding).replace("\0", "").encode(), "utf-8"
        file = TextIOWrapper(BytesIO(content), encoding)
        lines = [file.readline().removeprefix("\ufeff") for _ in range(8)]
        lines += file.readlines(MAX_PREVIEW_CHARACTERS)[:PREVIEW_ROW_COUNT]
        delimiter = max("\t;,| ", key=partial(_score_delimiter, lines))
        rows = _split_lines(lines, delimiter)
        if _has_row_names(rows) and (delimiter != "," or lines[1].startswith('"')):
            rows[0].insert(0, "")
        header_index, names = find_header(rows, filename)
        table = _parse_body(file, rows, header_index, names, delimiter, options)
        if b'"' in content:
            _reject_joined_rows(table, delimiter)
    except UnicodeError, LookupError:
        raise AiclabError(
            f"{filename} is not text in the encoding {encoding!r}, so {ENCODING_ADVICE}"
        ) from None
    except (csv.Error, pd.errors.ParserError, pd.errors.ParserWarning, OverflowError) as error:
        raise AiclabError(
            f"The rows of {filename} do not line up ({str(error).split('error: ')[-1].strip()}). "
            "Look there for a stray quotation mark or separator, such as an unquoted decimal comma."
        ) from error
    return table, delimiter


def _detect_encoding(content: bytes, filename: str) -> str:
    """Detect Unicode. Anything else is taken for cp1252, so show a word as it is read."""
    encoding = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=ENCODINGS, compat_names=False
    )["encoding"]
    if encoding == "cp1252" and (match := NON_ASCII_WORD.search(content)):
        word = match[0].decode(encoding, "replace")
        emit_warning(
            f"Read {filename} as Western European text (cp1252), which gives {word!r}. "
            f"If that is misspelled, {ENCODING_ADVICE}"
        )
    return encoding or "utf-8"


def _split_lines(lines: list[str], delimiter: str) -> list[list[str]]:
    if delimiter == " ":
        lines = [line.strip().replace("\t", " ") for line in lines]
    return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))


def _score_delimiter(lines: list[str], delimiter: str) -> float:
    """Score how well `delimiter` splits `lines` into a header and rows of equal length."""
    lines = [line for line in lines if line.strip() and not line.startswith("#")] or lines
    try:
        rows = _split_lines(lines, delimiter)
    except csv.Error:  # a field over the size limit, as a wide table has under other delimiters
        return 0
    [(width, row_count)] = Counter(map(len, rows)).most_common(1)
    rows = [row[:12] for row in rows if len(row) == width]
    if width < 2 or (delimiter == " " and not any(map(contains_number, rows))):
        # One column, which may have decimal commas.
        return row_count if all(map(contains_number, rows[1:])) and "," not in lines[0] else 0
    cells = [cell.strip() for row in rows[:20] for cell in row]
    unsplit_count = sum(bool(re.search("[\t;,|]", cell)) and not is_number(cell) for cell in cells)
    score = row_count * (1.1 - unsplit_count / len(cells))
    return score / (4 if contains_number(rows[0]) else 1) / (3 if delimiter == " " else 1)


def _has_row_names(rows: list[list[str]]) -> bool:
    """Test for the output of R's write.table, whose header has no cell for the row names."""
    body = [row for row in rows[1:] if row]
    is_wider = all(len(row) == len(rows[0]) + 1 and row[-1] for row in body)
    return is_wider and 0 < len({row[0] for row in body}) == len(body) and contains_number(body[0])


def _parse_body(
    file: TextIO,
    rows: list[list[str]],
    header_index: int,
    names: list[str],
    delimiter: str,
    options: ReadOptions,
) -> pd.DataFrame:
    """Parse with pandas, and reread as text each column whose conversion could be wrong."""
    body = rows[header_index + 1 :]
    # The mark affects speed only: pandas leaves the columns that use the other one as text.
    marks = re.findall(r"\d([.,])\d", " ".join(cell for row in body for cell in row[:12]))
    mark: str = options.decimal or max(".,", key=marks.count)
    # So do these symbols: they are missing among numbers, and the other columns are reread.
    symbols = NUMERIC_NA_VALUES.intersection(chain(*body) if options.na_values is None else ())
    shared_option = [] if isinstance(options.na_values, Mapping) else options.na_values
    na_values = [*list_na_values(shared_option), *symbols]
    columns = [*names, *(f" {i}" for i in range(len(names), max(map(len, rows)) + 1))]

    def read_columns(text_names: set[str]) -> pd.DataFrame:
        file.seek(0)
        column_na_values = dict.fromkeys({*columns} - text_names, na_values)
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            table = pd.read_csv(
                file,
                sep=r"\s+" if delimiter == " " else delimiter,
                decimal=mark,
                skiprows=header_index + 1,
                names=columns,
                index_col=False,
                dtype=dict.fromkeys(text_names, "str") or None,
                na_values=column_na_values if text_names else na_values,
                keep_default_na=False,
                skipinitialspace=True,
            )
        # A copy merges pandas' per-column blocks: quicker when wide, but it costs memory.
        table = table.copy() if len(names) > 200 else table
        if (is_overlong := table.iloc[:, len(names) :].notna().any(axis=1)).any():
            raise csv.Error(f"row {is_overlong.argmax() + 1} of the data is longer than the header")
        return table.iloc[:, : len(names)].set_axis(names, axis=1)

    table = read_columns(text_names := list_text_columns(names, options))
    # The dtype is object for very long integers, and if chunks of the file had different types.
    reread_names = set(table.columns[[dtype in (object, np.uint64) for dtype in table.dtypes]])
    if symbols:
        is_missing = table.isna()
        is_text = is_missing.all() | is_missing.any() & (table.dtypes == "str")
        reread_names |= set(table.columns[is_text])
    if not options.decimal and (delimiter, mark) != (",", "."):
        reread_names |= list_ambiguous_columns(table, body, mark, delimiter)
    return read_columns(text_names | reread_names) if reread_names else table


def _reject_joined_rows(table: pd.DataFrame, delimiter: str) -> None:
    """Reject a multiline cell that contains a data row, as an unbalanced quotation mark causes."""
    for name in table.columns[table.dtypes == "str"]:
        for cell in map(str, pd.unique(np.asarray(table[name]))):
            has_row = "\n" in cell and cell.count(delimiter) >= max(table.shape[1] - 1, 1)
            if has_row and re.search(rf"[{delimiter}]\d", cell):
                raise csv.Error(f"several are joined, from {cell[:30]!r} on")
