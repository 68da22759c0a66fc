"""Features of xlsx files that CSV files lack."""

from datetime import datetime
from io import BytesIO

import openpyxl
import pytest

import aiclab
from aiclab.data import AmbiguousFileError, read_table


def make_workbook(*rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def read_workbook(workbook, **options):
    workbook.save(buffer := BytesIO())
    return read_table(buffer.getvalue(), "a.xlsx", **options)


def test_merged_cell_applies_to_each_of_its_rows():
    workbook = make_workbook(["habitat", "y"], ["bog", 1], [None, 5], ["fen", 2], [None, 9])
    workbook.active.merge_cells("A2:A3")
    assert list(read_workbook(workbook).habitat.fillna("")) == ["bog", "bog", "fen", ""]


def test_hidden_sheet_is_read_only_by_name_and_uncached_formula_is_rejected():
    workbook = make_workbook(["x", "y"], ["=1+1", "=A2*2"])
    hidden_sheet = workbook.create_sheet("Old")
    hidden_sheet.sheet_state = "hidden"
    for row in (["u", "v"], [1, 2], [3, 5]):
        hidden_sheet.append(row)
    with pytest.raises(aiclab.AiclabError, match=r"Cell A2 .* formula with no cached value"):
        read_workbook(workbook)
    assert list(read_workbook(workbook, sheet="Old")) == ["u", "v"]


def test_dates_mixed_with_text_are_parsed_unless_possibly_swapped():
    rows = [["date", "y"], [datetime(2021, 5, 3), 1], ["17/06/2021", 2]]
    with pytest.raises(AmbiguousFileError, match="17/06/2021 is text"):
        read_workbook(make_workbook(*rows))
    table = read_workbook(make_workbook(*rows, [datetime(2021, 5, 20), 4]))
    assert list(table.date.dt.day) == [3, 17, 20]


def test_dtype_and_na_values_apply_to_workbook():
    workbook = make_workbook(["plot", "region", "y"], ["1.1", "NA", -999], ["1.10", "EU", 2.5])
    table = read_workbook(workbook, dtype={"plot": str}, na_values=-999)
    assert table.fillna({"y": 0}).to_numpy().tolist() == [["1.1", "NA", 0], ["1.10", "EU", 2.5]]
