"""Converting one column's cells to numbers, booleans, dates or text, whatever the others hold."""

import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from aiclab.data.dates import parse_dates
from aiclab.data.numerals import parse_numbers
from aiclab.data.options import NUMERIC_NA_VALUES, ReadOptions, expand_option, list_na_values
from aiclab.errors import AiclabError


def normalize_text(text: str) -> str:
    """Collapse and strip whitespace, and apply Unicode NFC."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def list_text_columns(names: list[str], options: ReadOptions) -> set[str]:
    """List the columns whose spelling `options.dtype` keeps."""
    dtypes = expand_option(options.dtype, names)
    try:
        return {name for name in dtypes if pd.api.types.pandas_dtype(dtypes[name]).kind in "OUST"}
    except (TypeError, ValueError, ImportError) as error:
        raise AiclabError(f"dtype= is not a pandas data type, such as str: {error}.") from None


def infer_column_types(table: pd.DataFrame, delimiter: str, options: ReadOptions) -> pd.DataFrame:
    """Convert each column that pandas left as text. `delimiter` is empty for a workbook."""
    names = table.columns.tolist()
    text_names = list_text_columns(names, options)
    na_values = expand_option(options.na_values, names)
    table = table.copy(deep=False)
    for name in table.columns[[dtype.kind == "O" for dtype in table.dtypes]]:
        codes, raw_cells = pd.factorize(np.asarray(table[name], object))
        texts = [normalize_text(str(cell)) for cell in raw_cells]
        missing_texts = list_na_values(na_values.get(name))
        indices = [index for index, text in enumerate(texts) if text not in missing_texts]
        # A column of only symbols, such as "-" and "?", is text.
        symbols = () if name in na_values else NUMERIC_NA_VALUES
        present = [index for index in indices if texts[index].lower() not in symbols] or indices
        cells = [c if type(c := raw_cells[i]) in (int, float) else texts[i] for i in present]
        values = None if name in text_names else _parse_values(name, cells, delimiter, options)
        if values is not None:
            table[name] = pd.Series(values).set_axis(present).reindex(codes).set_axis(table.index)
        elif len(indices) < len(texts) or texts != raw_cells.tolist() or not delimiter:
            table[name] = (
                pd.Series(texts, dtype="str")[indices].reindex(codes).set_axis(table.index)
            )
    for name in na_values.keys() - text_names:  # -999 also matches -999.0
        sentinels = pd.to_numeric([*list_na_values(na_values[name])], errors="coerce")
        table[name] = table[name].mask(table[name].isin(sentinels))
    return table


def _parse_values(name: str, cells: list[Any], delimiter: str, options: ReadOptions) -> Any:
    """Parse unique, non-missing `cells` as numbers, booleans or dates, or else return None."""
    if (numbers := parse_numbers(cells, name, delimiter, options.decimal)) is not None:
        return numbers
    texts = list(map(str, cells))
    if all(text.lower() in ("true", "false") for text in texts):
        return [text.lower() == "true" for text in texts]
    return parse_dates(texts, name, options.date_order)


def apply_dtypes(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """Convert floats that are all whole to int64, and then apply `options.dtype`."""
    first_row = table.head(1).select_dtypes(float).iloc[0]
    floats = table[first_row.index[first_row % 1 == 0]]
    integers = floats.loc[:, ((floats.abs() < 2**53) & (floats.round() == floats)).all()]
    if integers.size:  # much quicker than assigning each column
        table = table.drop(columns=integers.columns).join(integers.astype(np.int64))[table.columns]
    for name, dtype in expand_option(options.dtype, table.columns).items():
        try:
            column = table[name]
            if pd.api.types.is_datetime64_any_dtype(dtype) and column.dtype.kind in "if":
                # pandas would take 20210503 for nanoseconds.
                column = pd.to_datetime(column.astype("Int64").astype("str"), format="%Y%m%d")
            column = column.astype(dtype)
            if column.dtype.kind in "iub" and (is_changed := column != table[name]).any():
                raise ValueError(f"it would change {table[name][is_changed].iloc[0]}")
        except (ValueError, TypeError, OverflowError) as error:
            raise AiclabError(f"Cannot convert the column {name!r} to {dtype!r}: {error}") from None
        table[name] = column
    return table
