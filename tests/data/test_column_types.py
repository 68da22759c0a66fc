"""A column's type depends on its own values, the delimiter and the options."""

from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aiclab
from aiclab.data import AmbiguousFileError, read_table


def read_column(cells, delimiter=",", **options):
    text = f"x{delimiter}y\n" + "".join(f'"{cell}"{delimiter}a\n' for cell in cells)
    return read_table(text.encode(), "a.csv", **options).x


@pytest.mark.parametrize(
    ("cells", "delimiter", "expected"),
    [
        (["1.105", "2", "1.379"], ",", [1.105, 2, 1.379]),
        (["1,105", "1,379"], ";", [1.105, 1.379]),
        (["1,200", "35"], ",", [1200, 35]),
        (["1,200", "3,5"], ",", [1.2, 3.5]),
        (["1.200", "0.350"], ";", [1.2, 0.35]),
        (["1.200", "1.234,5"], ";", [1200, 1234.5]),
        (["1 200", "−3"], ";", [1200, -3]),
        (["1.5", "#REF!", "#NAME?"], ",", [1.5]),
        (["12345678901234567890", "12345678901234567891"], ",", None),
        (["98765432109876543210", "7"], ",", None),
    ],
)
def test_numbers_are_parsed_from_column_and_delimiter(cells, delimiter, expected):
    assert list(read_column(cells, delimiter).dropna()) == (expected or cells)


def test_point_before_three_digits_in_tsv_is_decimal_with_warning():
    with pytest.warns(aiclab.AiclabWarning, match="13.500 in the column 'x'"):
        assert list(read_column(["1.200", "13.500"], "\t")) == [1.2, 13.5]
    assert list(read_column(["1.200", "13.500"], "\t", decimal=",")) == [1200, 13500]


@pytest.mark.parametrize(
    ("cells", "delimiter"),
    [(["1,200", "2,400"], ","), (["1.200", "35"], ";"), (["1.200", "35"], "\t")],
)
def test_ambiguous_number_error_carries_option_and_choices(cells, delimiter):
    with pytest.raises(AmbiguousFileError, match=f"'x', {cells[0]} could be") as caught:
        read_column(cells, delimiter)
    error = caught.value
    assert "=" not in error.question
    columns = [read_column(cells, delimiter, **{error.option: value}) for value in error.choices]
    assert {column[0] for column in columns} == {1.2, 1200}


@pytest.mark.parametrize(
    "cells",
    [
        ["2021-05-03", "2021-06-17"],
        ["2021/5/3", "2021/6/17"],
        ["03/05/2021", "17/06/2021"],
        ["5/3/21", "6/17/21"],
        ["03.05.2021", "17.06.2021"],
        ["3. 5. 2021", "17. 6. 2021"],
        ["03-May-21", "17-Jun-21"],
        ["03MAY2021", "17JUN2021"],
        ["3rd May 2021", "17th of June 2021"],
        ["Monday, May 3, 2021", "Jun. 17, 2021"],
        ["3 May '21", "17 Jun '21"],
        ["2021年5月3日", "2021年6月17日"],
        ["2021-05-03", "17 June 2021"],
        ["5/3/2021 12:00 AM", "6/17/2021 0:00"],
    ],
)
def test_unambiguous_dates_are_parsed(cells):
    expected = [pd.Timestamp("2021-05-03"), pd.Timestamp("2021-06-17")]
    assert list(read_column([*cells, "-"]).dropna()) == expected


@pytest.mark.slow
@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    st.lists(st.datetimes(datetime(1969, 1, 1), datetime(2068, 1, 1)), max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d-%b-%y", "%A, %B %d, %Y"]),
    st.sampled_from([" %H:%M:%S", " %I:%M:%S %p", "T%H:%M:%S.000"]),
)
def test_formatted_timestamps_round_trip(timestamps, date_format, time_format):
    expected = [value.replace(microsecond=0) for value in [*timestamps, datetime(2021, 9, 30)]]
    cells = [value.strftime(date_format + time_format) for value in expected]
    assert list(read_column(cells)) == expected


@pytest.mark.parametrize("word", ["now", "today"])
def test_word_among_dates_is_not_parsed_as_current_time(word):
    assert list(read_column(["2021-05-03", word])) == ["2021-05-03", word]


def test_time_zone_offsets_are_converted_to_utc():
    column = read_column(["2021-01-05T12:00+01:00", "2021-07-05T13:00+02:00"])
    assert (list(column.dt.hour), str(column.dt.tz)) == ([11, 11], "UTC")


@pytest.mark.parametrize("date", ["03/05/2021", "03.05.2021", "3/5/21"])
def test_date_order_resolves_ambiguous_dates(date):
    with pytest.raises(AmbiguousFileError, match=f"'x', {date} could be") as caught:
        read_column([date])
    assert (caught.value.option, list(caught.value.choices)) == ("date_order", ["dmy", "mdy"])
    assert read_column([date], date_order="mdy")[0] == pd.Timestamp("2021-03-05")


def test_na_values_replaces_defaults():
    assert list(read_column(["NA", "null", "?"], na_values="?").dropna()) == ["NA", "null"]
    assert list(read_column(["NA", "EU"], na_values={"x": []})) == ["NA", "EU"]
    assert list(read_column(["1,5", "-999,0", "-999"], ";", na_values=[-999]).dropna()) == [1.5]


def test_dtype_keeps_spelling_or_converts():
    assert list(read_column(["1.1", "1.10", "007"], dtype={"x": str})) == ["1.1", "1.10", "007"]
    assert list(read_column(["03/05/2021"], dtype="category").cat.categories) == ["03/05/2021"]
    assert read_column(["1,5", "2"], ";", dtype={"x": "float32"}).dtype == "float32"
    assert read_column(["20210503"], dtype={"x": "datetime64[s]"})[0] == datetime(2021, 5, 3)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"dtype": {"x": int}}, "Cannot convert the column 'x'"),
        ({"dtype": {"y": bool}}, "Cannot convert the column 'y'"),
        ({"dtype": "text"}, "not a pandas data type"),
        ({"dtype": {"X": str}}, "Did you mean 'x'"),
        ({"na_values": {"z": []}}, "no column 'z'"),
        ({"date_order": "dm"}, "no date order"),
    ],
)
def test_invalid_option_is_rejected(options, expected_message):
    with pytest.raises(aiclab.AiclabError, match=expected_message):
        read_column(["1.5", "2"], **options)


def fit_levels(levels, formula="y ~ x"):
    return aiclab.fit(formula, {"x": levels * 3, "y": [i**1.5 for i in range(3 * len(levels))]})


@pytest.mark.parametrize(
    "levels",
    [
        ["06:30", "07:00", "18:45"],
        ["2021-05", "2021-06", "2021-07"],
        ["3-May", "9-May", "2-Jun"],
        ["May 2021", "June 2021", "July 2021"],
        ["13/05/2021", "05/14/2021", "31/02/2021"],
        ["3 de mayo de 2021", "4 de mayo de 2021", "5 de junio de 2021"],
        ["03-Okt-21", "17-Dez-21", "01-Mai-21"],
        ["2021-05-03 10:00 CEST", "2021-05-04 10:00 CEST", "2021-12-05 10:00 CET"],
        ["6h30", "7h00", "8h15"],
        ["12°C", "-3°C", "14.5°C"],
        ["5 cm", "10 cm", "20 cm"],
    ],
)
def test_times_partial_dates_and_quantities_are_not_fitted_as_factors(levels):
    with pytest.raises(aiclab.AiclabError, match=f"'x' .* such as '{levels[0]}'"):
        fit_levels(list(read_column(levels)))
    assert len(fit_levels(levels, "y ~ factor(x)").coefficients) == 3


@pytest.mark.parametrize(
    "levels",
    [
        [f"{number}{letter}" for number in range(1, 6) for letter in "AB"],
        ["1st", "2nd", "3rd", "4th", "5th", "6th", "7th"],
        ["May", "June", "July"],
        ["1 low", "2 mid", "3 high"],
        ["1-oak-12", "2-ash-14", "3-elm-15"],
        ["1-2-3 north", "1-2-4 north", "2-1-3 south"],
        ["18-24", "25-34", "35-44"],
    ],
)
def test_labels_with_digits_are_fitted_as_factors(levels):
    assert len(fit_levels(levels).coefficients) == len(levels)
