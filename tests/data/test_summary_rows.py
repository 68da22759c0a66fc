"""Summary rows are identified by their arithmetic, and other rows are kept."""

import numpy as np
import pandas as pd
import pytest

import aiclab
from aiclab.data import read_table

pytestmark = pytest.mark.filterwarnings("error::aiclab.errors.AiclabWarning")

NORTH = "a,5.1,8.5\nb,8.6,9.7\nc,2.2,9.0\nd,8.5,11.2\n"
SOUTH = "e,3.5,10.1\nf,4.4,9.4\ng,7.6,8.4\n"


def read_rows(rows):
    return read_table(f"site,x,y\n{rows}".encode(), "a.csv")


@pytest.mark.parametrize(
    "rows",
    [
        NORTH + SOUTH + "Yhteensä,39.9,66.3\n",
        NORTH + SOUTH + "Total,,66.3\n",
        NORTH + SOUTH + "Total,40.0,66.2\n",
        NORTH + SOUTH + "Total,39.9,9.47\n",
        NORTH + SOUTH + "Total,39.9,66.3\n\nNotes\nm\ng\nDry\nWet\nEnd\n",
        NORTH + SOUTH + "Min,2.2,8.4\nMax,8.6,11.2\nMean,5.7,9.47\nn,7,7\n",
        NORTH + SOUTH + "Source: the field book\n",
        "Country,39.9,66.3\n" + NORTH + SOUTH,
        NORTH + "North,24.4,38.4\n" + SOUTH,
        NORTH + "North,24.4,38.4\n" + SOUTH + "South,15.5,27.9\nBoth,39.9,66.3\n",
        "North,24.4,38.4\n" + NORTH + "South,15.5,27.9\n" + SOUTH + "Both,39.9,66.3\n",
        NORTH + "Mean,6.1,9.6\n" + SOUTH + "Mean,5.17,9.3\n",
    ],
)
def test_summary_rows_and_notes_are_dropped(rows):
    with pytest.warns(aiclab.AiclabWarning, match="Kept 7 rows of a.csv"):
        table = read_rows(rows)
    pd.testing.assert_frame_equal(table, read_rows(NORTH + SOUTH))


@pytest.mark.parametrize(
    "rows",
    [
        NORTH + "Total,4.3,9.5\n" + SOUTH,
        NORTH + SOUTH + "Total,4.3,9.5\n",
        NORTH + SOUTH + "Max,8.6,11.2\n",
        NORTH + SOUTH + "h,,\n",
        "a,1,2\nb,2,4\nc,3,6\nd,4,8\n",
        "a,1.105,0\nb,,0\nc,1.105,0\n",
        "a,10,3.1\nb,20,4.5\nc,30,5.2\nd,60,7.7\n",
        "".join(f"{site}{dose},{dose},0\n" for site in "abcdef" for dose in (0, 0.2, 0.4, 0.6)),
        "a,1,7\nb,2,7\nc,3,7\nAverage,2,7\nd,1,7\nAverage,3,7\ne,1,7\n",
        "Poor,2,1\nGood,3,1\nAverage,5,2\n",
    ],
)
def test_data_rows_are_kept(rows):
    assert len(read_rows(rows)) == rows.count("\n")


def test_keep_all_rows_keeps_totals_and_notes():
    content = f"site,x,y\n{NORTH}Total,24.4,38.4\nSource: the field book\n".encode()
    assert len(read_table(content, "a.csv", keep_all_rows=True)) == 6


@pytest.mark.parametrize("rows", [NORTH + SOUTH + "{}", NORTH + "{}" + SOUTH])
def test_total_that_is_not_a_sum_is_kept_with_warning(rows):
    with pytest.warns(aiclab.AiclabWarning, match="'Total'.*'x', 32.3, is not the sum"):
        assert len(read_rows(rows.format("Total,32.3,57.9\n"))) == 8


@pytest.mark.parametrize(
    "rows", ["a,3\nb,5\nc,2\nd,7\ne,4\nRazem,21\n", "a,1.11111\nb,2.22225\nc,4.5\nAll,7.833\n"]
)
def test_total_of_one_column_is_dropped(rows):
    with pytest.warns(aiclab.AiclabWarning, match="left out"):
        assert len(read_table(f"site,y\n{rows}".encode(), "a.csv")) == rows.count("\n") - 1


def test_boolean_column_keeps_its_type_above_total():
    with pytest.warns(aiclab.AiclabWarning, match="Kept 3 rows"):
        table = read_rows("a,1.5,TRUE\nb,2.7,FALSE\nc,4.1,TRUE\nTotal,8.3,\n")
    assert table.y.dtype == bool


@pytest.mark.slow
def test_random_tables_lose_no_rows():
    rng = np.random.default_rng(0)
    for row_count in rng.integers(4, 40, 30):
        table = pd.DataFrame(
            {
                "site": [f"s{index}" for index in range(row_count)],
                "count": rng.poisson(2, row_count),
                "x": rng.normal(size=row_count).round(1),
            }
        )
        assert len(read_table(table.to_csv(index=False).encode(), "a.csv")) == row_count
