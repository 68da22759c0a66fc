"""Seeded property tests of the reader."""

from contextlib import suppress
from io import BytesIO

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aiclab
from aiclab.data import read_table

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::aiclab.errors.AiclabWarning")]
seeded = settings(max_examples=50, derandomize=True, deadline=None)

NUMBERS = ["1", "0", "35", "-2.5", "1,5", "1,200", "1.200", "1.105", "1e400", "9" * 20, "NA", "-"]
OTHERS = ["", "a", "Total", "TRUE", "3/5/21", "2021-05-03", "31 May 2021", "é", '"', "#", " "]
OTHERS += ["may-may-21", "0000-01-01", "1601-01-01", "2021-05-03 10:00:00.123456789"]
DELIMITERS = st.sampled_from(",;\t ")
cells = st.sampled_from(NUMBERS + OTHERS)


def assert_table_or_aiclab_error(content, filename):
    with suppress(aiclab.AiclabError):
        table = read_table(content, filename)
        assert not table.empty
        assert table.columns.is_unique


@seeded
@given(st.lists(st.lists(cells, max_size=4), max_size=8), DELIMITERS, st.booleans())
def test_any_rows_give_table_or_aiclab_error(rows, delimiter, has_header):
    lines = [delimiter.join(row) for row in [list("wxyz")] * has_header + rows]
    assert_table_or_aiclab_error("\n".join(lines).encode(), "a.csv")


@seeded
@given(st.binary(max_size=60))
def test_any_bytes_give_table_or_aiclab_error(content):
    assert_table_or_aiclab_error(content, "a.csv")


@settings(seeded, max_examples=20)
@given(st.integers(0, 4000), st.binary(min_size=1, max_size=4))
def test_corrupt_workbook_gives_table_or_aiclab_error(offset, replacement):
    pd.DataFrame({"x": [1, 2], "y": [3.5, 4]}).to_excel(buffer := BytesIO(), index=False)
    buffer.seek(offset)
    buffer.write(replacement)
    assert_table_or_aiclab_error(buffer.getvalue(), "a.xlsx")


@seeded
@given(
    st.lists(st.sampled_from(NUMBERS), min_size=3, max_size=3),
    st.sampled_from(["2.25", "2,25", "7", "b"]),
    st.sampled_from(",;\t"),
)
def test_column_is_independent_of_other_columns(column, other_cell, delimiter):
    def read_column(neighbor):
        rows = [["g", "x", *"uvwz"], *(["a", f'"{x}"', *[f'"{neighbor}"'] * 4] for x in column)]
        try:
            table = read_table("\n".join(map(delimiter.join, rows)).encode(), "a.csv")
        except aiclab.AiclabError as error:
            return str(error)
        return repr(table.x)

    assert read_column(other_cell) == read_column("0")
