"""Each variant of a file yields the same table, or an error that names the cause."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aiclab
from aiclab.data import read_table

CLEAN_CSV = """\
Site,Depth,Temp,Kind,Count
Saint-Éloi,12.5,-3.25,None,1200
Bjørn,8.25,1.5,wet,35
Cañon,1030.75,2.125,dry,7
Delta,4.5,,wet,15000
Écho,7.75,0.5,dry,22
"""
EXPECTED_TABLE = pd.DataFrame(
    {
        "Site": ["Saint-Éloi", "Bjørn", "Cañon", "Delta", "Écho"],
        "Depth": [12.5, 8.25, 1030.75, 4.5, 7.75],
        "Temp": [-3.25, 1.5, 2.125, None, 0.5],
        "Kind": ["None", "wet", "dry", "wet", "dry"],
        "Count": [1200, 35, 7, 15000, 22],
    }
)
SEMICOLON_CSV = CLEAN_CSV.replace(",", ";").replace(".", ",")
VARIANTS = {
    "clean": CLEAN_CSV,
    "tabs": CLEAN_CSV.replace(",", "\t"),
    "decimal commas": SEMICOLON_CSV,
    "tabs and decimal commas": SEMICOLON_CSV.replace(";", "\t"),
    "thousands points": SEMICOLON_CSV.replace("1030,75", "1.030,75"),
    "thousands commas": CLEAN_CSV.replace("1200", '"1,200"'),
    "title": "Snow survey, April\n\n" + CLEAN_CSV,
    "padded title": "Snow survey;;;;\nBy;the lab;;;\n;;;;\n" + SEMICOLON_CSV,
    "separator line": "sep=;\n" + SEMICOLON_CSV,
    "empty rows": CLEAN_CSV.replace("Delta", "\n,,,,\n  \nDelta") + ",,,,\n\n",
    "stray spaces": CLEAN_CSV.replace(",", " , ").replace("\n", "\xa0\n"),
    "empty column": CLEAN_CSV.replace("\n", ",\n"),
    "trailing separators in the data": CLEAN_CSV.replace("\n", ",\n").replace("Count,", "Count"),
    "minus sign": CLEAN_CSV.replace("-3", "−3"),
    "comments": "# made by, a logger, in, the, field\n# twice\n" + CLEAN_CSV,
    "title with commas": "Snow, wind, rain, sun, hail\n\n" + CLEAN_CSV,
} | {
    na_value: CLEAN_CSV.replace(",,", f",{na_value},")
    for na_value in ("NA", "n/a", "#N/A", ".", "-", "?", "NULL")
}
SUMMARY_VARIANTS = {
    "total and source": CLEAN_CSV + "Total,1063.75,,,16264\nSource: the lab\n",
    "mean and sd": CLEAN_CSV + "Mean,212.8,,,3253\nSD,457,,,6587\n",
    "unlabelled total": CLEAN_CSV + ",1063.75,,,16264\n",
    "total": CLEAN_CSV + "Total,1063.75,,,16264\n",
}
ALL_VARIANTS = VARIANTS | SUMMARY_VARIANTS


@pytest.mark.filterwarnings("error::aiclab.errors.AiclabWarning")
@pytest.mark.parametrize("variant", VARIANTS)
def test_csv_variant_yields_expected_table(variant):
    pd.testing.assert_frame_equal(read_table(VARIANTS[variant].encode(), "a.csv"), EXPECTED_TABLE)


@pytest.mark.parametrize("variant", SUMMARY_VARIANTS)
def test_summary_rows_are_dropped_with_warning(variant):
    with pytest.warns(aiclab.AiclabWarning, match="Kept 5 rows of a.csv"):
        table = read_table(SUMMARY_VARIANTS[variant].encode(), "a.csv")
    pd.testing.assert_frame_equal(table, EXPECTED_TABLE)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::aiclab.errors.AiclabWarning")
@given(
    st.sampled_from([variant for variant in ALL_VARIANTS if variant != "minus sign"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_table_is_independent_of_encoding_and_newline(variant, encoding, newline):
    content = ALL_VARIANTS[variant].replace("\n", newline).encode(encoding)
    pd.testing.assert_frame_equal(read_table(content, "A.CSV"), EXPECTED_TABLE)


@pytest.mark.parametrize("name", ["Größe", "Höhe", "Temp °C", "élévation", "año", "µg/m²"])
def test_cp1252_is_detected_from_one_accented_name(name):
    text = f"{name};y\n" + "".join(f"{i},5;{i}\n" for i in range(30))
    with pytest.warns(aiclab.AiclabWarning, match="cp1252"):
        assert list(read_table(text.encode("cp1252"), "a.csv")) == [name, "y"]


def test_workbook_data_sheet_is_detected_or_selected_by_name(tmp_path):
    path = tmp_path / "my snow (2).xlsx"
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame(["Read me"]).to_excel(writer, sheet_name="Notes", header=False, index=False)
        EXPECTED_TABLE.to_excel(
            writer, sheet_name="2020", startrow=2, startcol=1, index=False, na_rep="n/a"
        )
        writer.sheets["2020"]["A1"] = "Snow survey"
    pd.testing.assert_frame_equal(aiclab.load(path), EXPECTED_TABLE)
    with pd.ExcelWriter(path, mode="a") as writer:
        EXPECTED_TABLE.head(3).to_excel(writer, sheet_name="2021", index=False)
    with pytest.raises(aiclab.AiclabError, match=r"several sheets \(2020, 2021\)"):
        aiclab.load(path)
    assert len(aiclab.load(path, sheet="2021")) == 3


@pytest.mark.parametrize(
    ("content", "filename", "expected_message"),
    [
        ("", "a.csv", "is empty"),
        ("a,b\n", "a.csv", "no rows of data"),
        ("1.5,2\n3,4\n5,6\n", "a.csv", "Add a header row"),
        ("A,1,2\nB,2,3\n", "a.csv", "Add a header row"),
        ("Trial, spring\ng,b\nx,2\ny,3\nx,5\n", "a.csv", "second header"),
        ('h,b,c\n"big,2,1\nsmall,3,1\n"big,5,2\nx,1,1\n', "a.csv", "stray quotation mark"),
        ("g,x,y\n,-,$\na,1,2\nb,2,5\nc,4,6\n", "a.csv", "units or a second header"),
        ("A,<0.1,2\nB,2,3\nC,4,1\n", "a.csv", "Add a header row"),
        ("a,b,a\n1,2,3\n", "a.csv", "named 'a'"),
        (CLEAN_CSV.replace("Count\n", "Count\n,cm,°C,,\n"), "a.csv", "units or a second header"),
        (CLEAN_CSV.replace("8.25", "8,25"), "a.csv", "row 2 of the data"),
        (CLEAN_CSV.replace("Delta", '"Delta'), "a.csv", "quotation mark"),
        ("a;b\n1,200;3\n35;4\n", "a.csv", "1,200 could be 1200 or 1.2"),
        ("a,b\n1,2\n", "a.xlsx", "not really an xlsx"),
        ("", "a.xls", "Save it as CSV or xlsx"),
    ],
)
def test_unreadable_file_error_names_cause(content, filename, expected_message):
    with pytest.raises(aiclab.AiclabError, match=expected_message):
        read_table(content.encode(), filename)


@pytest.mark.parametrize(("name", "encoding"), [("Wysokość", "cp1250"), ("Высота", "cp1251")])
def test_encoding_option_overrides_detection(name, encoding):
    table = read_table(f"{name};y\n1;2\n".encode(encoding), "a.csv", encoding=encoding)
    assert list(table) == [name, "y"]


def test_wrong_encoding_option_is_named_in_error():
    with pytest.raises(aiclab.AiclabError, match="encoding 'ascii'"):
        read_table(CLEAN_CSV.encode(), "a.csv", encoding="ascii")


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("łąka", "cp1250"), ("çayır", "cp1254"), ("Grünland", "mac_roman"), ("лес", "cp1251")],
)
def test_assumed_encoding_is_reported_with_decoded_word(word, encoding):
    decoded_word = word.encode(encoding).decode("cp1252")
    with pytest.warns(aiclab.AiclabWarning, match=f"cp1252.*'{decoded_word}'"):
        read_table(f"site;y\n{word};2\n".encode(encoding), "a.csv")


@pytest.mark.parametrize(
    "text",
    [
        '"x"\t"y"\n"1"\t5.1\t8\n"2"\t8.6\t9\n',
        '"x" "y"\n"plot a" 5.1 8\n"plot b" 8.6 9\n',
        "  x    y\n5.1    8\n 8.6   9 \n",
        "x y\n5,1 8\n8,6 9\n",
    ],
)
def test_r_row_names_and_space_delimiters_are_read(text):
    table = read_table(text.encode(), "a.txt")
    assert table[["x", "y"]].to_numpy().tolist() == [[5.1, 8], [8.6, 9]]


def test_numbers_are_names_beside_a_word_that_names_a_numeric_column():
    table = read_table(b"id,y,400,410\na,1.5,2,3\nb,2.5,3,4\nc,1,2,9\n", "a.csv")
    assert list(table) == ["id", "y", "400", "410"]


def test_decimal_option_resolves_ambiguous_numbers():
    content = b"a;b\n1,200;3\n2,400;4\n"
    assert list(read_table(content, "a.csv", decimal=",").a) == [1.2, 2.4]
    assert list(read_table(content, "a.csv", decimal=".").a) == [1200, 2400]


def test_non_numeric_value_raises_only_when_its_column_is_fitted():
    table = read_table(SEMICOLON_CSV.replace("4,5", "<0,1").encode(), "a.csv")
    assert aiclab.fit("Count ~ Temp", table).nobs == 4
    with pytest.raises(aiclab.AiclabError, match="'Depth' looks numeric, but '<0,1'"):
        aiclab.fit("Count ~ Depth", table)


def test_average_level_is_kept_and_iso_dates_are_parsed():
    table = read_table(b"g,a,t\nPoor,2,2020-01-01\nGood,3,\nAverage,5,2020-02-01\n", "a.csv")
    assert (len(table), table.t.max()) == (3, pd.Timestamp("2020-02-01"))


def test_symbols_in_text_column_are_not_missing_values():
    table = read_table(b"sign,y,z\n+,1,-\n-,-,-\nNone,3,-\n", "a.csv")
    assert table.fillna(0).to_numpy().tolist() == [["+", 1, "-"], ["-", 0, "-"], ["None", 3, "-"]]
