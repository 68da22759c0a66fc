"""Reading the table in a CSV, TSV or xlsx file."""

import re
from typing import Any

import pandas as pd

from aiclab.data.delimited import read_delimited
from aiclab.data.options import ReadOptions
from aiclab.data.summary_rows import find_outdated_total, find_summary_rows
from aiclab.data.type_inference import apply_dtypes, infer_column_types
from aiclab.errors import AiclabError, emit_warning, format_list
lazy from aiclab.data.workbook import read_workbook

UNSUPPORTED_SUFFIX = re.compile(
    r"\.(xlsb?|ods|numbers|sav|dta|rds|rdata|parquet|json|pdf|docx|zip|gz)$"
)


def read_table(content: bytes, filename: str, **keywords: Any) -> pd.DataFrame:
    """Parse `content` in the format that `filename` implies, with the options of `aiclab.load`."""
    options = ReadOptions(**keywords)
    if UNSUPPORTED_SUFFIX.search(filename.lower()):
        raise AiclabError(f"aiclab does not read files like {filename}. Save it as CSV or xlsx.")
    if filename.lower().endswith((".xlsx", ".xlsm")):
        table, delimiter = read_workbook(content, filename, options.sheet), ""
    else:
        table, delimiter = read_delimited(content, filename, options)
    table = infer_column_types(table, delimiter, options)
    is_missing = table.isna().to_numpy(bool)
    is_empty_column = is_missing.all(axis=0) & table.columns.str.startswith("Unnamed: ")
    table = table.loc[~is_missing.all(axis=1), ~is_empty_column].reset_index(drop=True)
    if table.empty:
        raise AiclabError(f"{filename} has a header, but no rows of data under it.")
    if not options.keep_all_rows:
        if indices := find_summary_rows(table):
            emit_warning(
                f"Kept {len(table) - len(indices):,} rows of {filename}, and left out summaries, "
                f"such as totals, or notes ({_describe_rows(table, indices)}). If those are data, "
                "pass keep_all_rows=True."
            )
            # Without the labels of those rows, a text column may have another type.
            table = table.drop(index=indices).reset_index(drop=True)
            table = infer_column_types(table, delimiter, options)
        if outdated_total := find_outdated_total(table):
            index, name = outdated_total
            emit_warning(
                f"Kept the row {_describe_rows(table, [index])} of {filename} as data, since its "
                f"{name!r}, {table.at[index, name]:g}, is not the sum of the rows beside it. If it "
                "is an outdated total, delete it."
            )
    return apply_dtypes(table.infer_objects(), options)


def _describe_rows(table: pd.DataFrame, indices: list[int]) -> str:
    """List the first rows of `indices` by their labels or, without labels, by number."""
    labels = [
        next((repr(c[:30]) for c in table.iloc[index] if isinstance(c, str)), f"row {index + 1:,}")
        for index in indices[:3]
    ]
    return format_list([*labels, *indices[3:]], 3)
