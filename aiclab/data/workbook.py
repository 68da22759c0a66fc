"""Reading the cells of an xlsx workbook."""

import re
import warnings
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from openpyxl.utils import range_boundaries

from aiclab.data.header_detection import PREVIEW_ROW_COUNT, find_header
from aiclab.data.numerals import is_number
from aiclab.data.options import AmbiguousFileError
from aiclab.errors import AiclabError, format_list, validate_choice

# In read-only mode, openpyxl reports neither of these.
MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
UNCACHED_FORMULA = re.compile(  # t="str" with no value is a formula that gave empty text
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(content: bytes, filename: str, sheet_name: str | None) -> pd.DataFrame:
    """Return the unconverted table in `sheet_name`, or in the only visible sheet with data."""
    try:
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),  # about styles
            pd.ExcelFile(BytesIO(content), engine="openpyxl") as file,
        ):
            sheets = {sheet.title: sheet for sheet in file.book.worksheets}
            names = [name for name, sheet in sheets.items() if sheet.sheet_state == "visible"]
            if sheet_name is not None:
                names = [validate_choice("sheet", sheet_name, sheets)]
            grids = {name: _read_cells(file, sheets[name]) for name in names or sheets}
        cells = max(grids.values(), key=np.size)
    except AiclabError, MemoryError:
        raise
    except Exception as error:  # from zipfile, zlib, the XML parser or openpyxl's descriptors
        raise AiclabError(
            f"{filename} is damaged, locked by a password, or not really an xlsx file. "
            "Open it in a spreadsheet and save it again."
        ) from error
    names = [name for name, grid in grids.items() if _has_data(grid)]
    if len(names) > 1:
        question = f"{filename} has several sheets ({format_list(names)}). Which holds the data?"
        raise AmbiguousFileError(question, "sheet", {name: name for name in names})
    cells = grids[names[0]] if names else cells
    header_index, names = find_header(cells[:PREVIEW_ROW_COUNT].astype(str).tolist(), filename)
    return pd.DataFrame(cells[header_index + 1 :], columns=names, dtype=object)


def _has_data(cells: np.ndarray) -> bool:
    """Test whether a sheet has more numbers than a sheet of notes would."""
    return sum(bool(is_number(str(cell))) for cell in cells[:PREVIEW_ROW_COUNT].flat) > 2


def _read_cells(file: pd.ExcelFile, worksheet: Any) -> np.ndarray:
    """Read a sheet's numbers, and its other cells as text, to be parsed as in a CSV file."""
    with worksheet._get_source() as source:
        xml = source.read()
    if formula := UNCACHED_FORMULA.search(xml):
        raise AiclabError(
            f"Cell {formula[1].decode()} of the sheet {worksheet.title!r} holds a formula with no "
            "cached value. Open the file in a spreadsheet and save it, which calculates formulas."
        )
    table = pd.read_excel(file, worksheet.title, header=None, dtype=object, na_filter=False)
    table = table.fillna("").map(lambda cell: cell if type(cell) in (int, float) else str(cell))
    cells = table.to_numpy(object, copy=True)
    for reference in MERGED_RANGE.findall(xml):
        left, top, _, bottom = map(int, range_boundaries(reference.decode()))
        merged_cells = cells[top - 1 : bottom, left - 1 : left]
        merged_cells[:] = merged_cells[:1]
    return cells
