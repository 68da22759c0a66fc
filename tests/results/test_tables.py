"""Report tables, and the width and length of printed tables."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

import aiclab

CEMENT = aiclab.load("cement")
NAMES = ["=1+1", "<b>a & b</b>", "[50%] _$#{\\}", "#N/A"]
FORMULAS = ["y ~ x1 + x2", "y ~ I(x2^2) + I(x1 > 5)", "y ~ x3", "y ~ 1"]


@pytest.fixture
def report():
    return aiclab.compare(dict(zip(NAMES, FORMULAS, strict=True)), CEMENT).format_table()


def make_wide_data(column_count, prefix="x"):
    values = np.random.default_rng(0).normal(size=(200, column_count))
    data = pd.DataFrame(values).add_prefix(prefix)
    return data.assign(y=values[:, :3].sum(axis=1) + np.sin(np.arange(200)))


def test_report_is_rounded_after_its_weights_are_summed():
    ranking = aiclab.dredge("y ~ .", CEMENT, criterion="AICc")
    data = ranking.format_table().data
    assert data.iloc[0].tolist() == ["4", "y ~ x1 + x2", 4, -28.16, 69.31, 0, 0.566, 0.566]
    assert data["Cumulative weight"].tolist() == ranking.weights.cumsum().round(3).tolist()


def test_report_escapes_html(report):
    for html in (report._repr_html_(), report.format(precision=1).to_html()):
        assert "<b>" not in html and "&lt;b&gt;a &amp; b&lt;/b&gt;" in html


def test_report_escapes_latex(report):
    report.to_html()  # must leave no trace in the next format
    latex = report.to_latex()
    assert r"{[}50\%] \_\$\#\{\textbackslash{}\} & y $\sim$ x3" in latex
    assert r"\textless{}b\textgreater{}a \& b" in latex
    assert latex.isascii()
    assert {len(re.findall(r"(?<!\\)&", line)) for line in latex.splitlines()[1:-1]} == {7}


def test_report_keeps_text_and_numbers_in_xlsx(report, tmp_path):
    report.to_excel(tmp_path / "table.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "table.xlsx").active.iter_rows()
    assert [cell.value for cell in header] == list(report.data)
    assert [row[0].value for row in rows] == NAMES
    assert {"".join(cell.data_type for cell in row) for row in rows} == {"ssnnnnnn"}


@pytest.mark.parametrize("name_length", [1, 12, 37, 60, 120])
def test_printed_results_fit_100_columns(name_length):
    data = make_wide_data(7, "v" * name_length)
    results = [function("y ~ .", data) for function in (aiclab.fit, aiclab.dredge, aiclab.step)]
    for text in map(str, results):
        assert max(map(len, text.splitlines())) <= 100
        assert all(name in text for name in data) or "is shortened" in text


def test_averaged_coefficients_fit_80_columns():
    table = aiclab.dredge("y ~ .", CEMENT).averaged_coefficients()
    assert max(map(len, table.to_string().splitlines())) < 80


def test_long_path_displays_its_moves_and_names_what_it_omits():
    path = aiclab.step("y ~ .", make_wide_data(60))
    text = " ".join(str(path).split())
    assert f"1 {path.moves[0]} {path.scores[1]:.2f}" in text and path.moves[-1] in text
    assert f"path.tables. So are moves 16 to {len(path.moves) - 15}:" in text
    assert f"{1 + sum(len(table) - 1 for table in path.tables):,} fits compared" in text


def test_long_report_table_is_shortened_only_for_display(monkeypatch):
    monkeypatch.setattr("aiclab.results.report_table.MAX_DISPLAYED_ROWS", 3)
    table = aiclab.dredge("y ~ .", aiclab.load("cement")).format_table()
    assert "The top 3 of 16 models" in table._repr_html_()
    assert (table._repr_html_().count("y ~"), table.to_html().count("y ~")) == (3, 16)


def test_report_prints_as_a_table(report):
    assert "Cumulative weight" in str(report) and all(name in str(report) for name in NAMES)
