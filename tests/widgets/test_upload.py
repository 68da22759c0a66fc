from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from markupsafe import Markup

import aiclab
from aiclab.widgets import upload

BIRTHS = aiclab.load("birthwt")[["lwt", "race", "smoke", "low"]]


def upload_file(panel, content, name="upload.csv"):
    """Send the message that upload.js sends."""
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False).encode()
    message = {"method": "custom", "content": {"name": name, "size": len(content)}}
    buffers = [memoryview(content)] if len(content) <= panel.upload_button.max_bytes else []
    panel.upload_button.comm.handle_msg({"content": {"data": message}, "buffers": buffers})


def check_columns(panel, *names):
    for name in names:
        panel.column_selector.checkboxes[name].value = True


def read_status(panel):
    return Markup(panel.output.value).striptags()


def compute_aic(y, x):
    n, x = len(y), np.column_stack([np.ones(len(y)), x])
    rss = np.linalg.lstsq(x, y)[1][0]
    return n * (np.log(2 * np.pi * rss / n) + 1) + 2 * (x.shape[1] + 1)


@pytest.fixture
def panel():
    return upload.show()


def test_panel_starts_with_example_data_and_static_image(panel):
    births = panel.data
    assert panel.explorer.model.aic == pytest.approx(
        compute_aic(births.bwt, births[["lwt", "smoke", "ui"]])
    )
    assert "<img alt=" in panel._repr_mimebundle_()["text/html"]


def test_status_reports_complete_row_count(panel):
    upload_file(panel, aiclab.load("airquality"))
    panel.controls["response"].value = "Ozone"
    check_columns(panel, "Solar.R", "Wind")
    assert "153 rows" in read_status(panel) and "same 111" in read_status(panel)
    panel.column_selector.checkboxes["Solar.R"].value = False
    assert "same 116" in read_status(panel) and panel.formula == "Ozone ~ Wind"


def test_status_includes_reader_warnings(panel):
    upload_file(panel, b"site,x,y\nA,1,2\nB,2,5\nC,4,6\nTotal,7,13\n")
    assert "Kept 3 rows" in read_status(panel) and "has 3 rows" in read_status(panel)
    (buttons,) = panel.question_container.children
    buttons.label = "Keep all 4 rows"
    assert len(panel.data) == 4 and not panel.question_container.children


def test_uploaded_file_fits_logistic_model(panel):
    upload_file(panel, BIRTHS)
    assert panel.explorer is None and "upload.csv has 189 rows. Choose" in read_status(panel)
    panel.controls["family"].value = "binomial"
    check_columns(panel, "lwt", "smoke")
    assert (panel.formula, panel.family) == ("low ~ lwt + smoke", "binomial")
    assert panel.explorer_container.children == (panel.explorer,)
    assert panel.explorer.model.aic == pytest.approx(230.34, abs=0.005)  # R's glm


def test_response_is_excluded_from_predictors(panel):
    panel.controls["response"].value = "lwt"
    assert panel.formula == "lwt ~ smoke + ui" and panel.column_selector.checkboxes["lwt"].disabled
    assert panel.explorer.selected == ("smoke", "ui")


def test_excel_and_semicolon_csv_give_same_table(panel):
    table = BIRTHS.assign(lwt=BIRTHS.lwt + 0.5)
    table.to_excel(workbook := BytesIO(), index=False)
    text = table.to_csv(index=False, sep=";", decimal=",").encode("utf-8-sig")
    for content, name in [(workbook.getvalue(), "b.xlsx"), (text, "b.csv")]:
        upload_file(panel, content, name)
        assert panel.filename == name
        pd.testing.assert_frame_equal(panel.data, table, check_dtype=False)


@pytest.mark.parametrize(
    "name", ["Größe (cm)", "a + b", "class", "2020", "x`y", "a~b", "<b>$x$</b>", "a:b"]
)
def test_column_names_with_special_characters_fit(panel, name):
    upload_file(panel, BIRTHS.rename(columns={"lwt": name, "low": f"y {name}"}))
    check_columns(panel, name, "smoke")
    assert panel.explorer.model.aic == pytest.approx(
        compute_aic(BIRTHS.low, BIRTHS[["lwt", "smoke"]])
    )


def test_newline_in_name_fits_and_trailing_backslash_is_reported(panel):
    upload_file(panel, BIRTHS.rename(columns={"lwt": "Weight\n(lb)", "smoke": "yes\\"}))
    check_columns(panel, "Weight (lb)")
    assert panel.explorer.model.aic == pytest.approx(compute_aic(BIRTHS.low, BIRTHS.lwt))
    check_columns(panel, "yes\\")
    assert "ends in a backslash" in read_status(panel) and panel.explorer is None


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.text(st.sampled_from("ab1 .`\\\"'~+-^()[]#é"), min_size=1, max_size=6))
def test_build_formula_quotes_any_column_name(name):
    assume(not name.endswith("\\"))
    data = pd.DataFrame({"low": BIRTHS.low, name: BIRTHS.lwt})
    model = aiclab.fit(upload.build_formula("low", [name]), data)
    assert model.aic == pytest.approx(compute_aic(BIRTHS.low, BIRTHS.lwt))


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"", "empty.csv"),
        (b"1,2\n" * 2_500_001, "large.csv"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\xff\xfe", "photo.png"),
        (b"PK\x03\x04 cut short", "broken.xlsx"),
        (b"height\n1\n2\n3\n", "<i>one.csv"),
        (pd.DataFrame(np.eye(101)).add_prefix("x"), "wide.csv"),
    ],
    ids=["empty", "too large", "image", "broken", "one column", "too wide"],
)
def test_invalid_file_is_reported_and_state_is_kept(panel, content, name):
    explorer = panel.explorer
    upload_file(panel, content, name)
    assert name in read_status(panel) and "Still using birthwt" in read_status(panel)
    assert panel.explorer is explorer and panel.data.shape == (189, 10)
    upload_file(panel, BIRTHS, name="corrected.csv")
    assert "corrected.csv has 189 rows" in read_status(panel)


def test_invalid_family_is_reported_and_explorer_is_removed(panel):
    panel.controls["family"].value = "binomial"
    assert "bwt holds 2523" in read_status(panel) and panel.explorer_container.children == ()
    panel.controls["family"].value = "negbin"
    assert panel.explorer.model.df == 5


def test_id_column_is_rejected_as_predictor(panel):
    upload_file(panel, BIRTHS.assign(mother_id=[f"mother {i}" for i in range(189)]))
    panel.controls["response"].value = "lwt"
    check_columns(panel, "mother_id")
    assert "looks like an ID" in read_status(panel) and panel.explorer is None


def test_too_many_predictors_are_rejected(panel):
    upload_file(panel, pd.DataFrame(np.random.default_rng(0).normal(size=(30, 18))).add_prefix("x"))
    panel.column_selector.value = tuple(panel.data.columns[:17])
    assert "tick 1 to 16 predictors" in read_status(panel) and panel.explorer is None


def test_ambiguous_number_is_asked_about_with_buttons(panel):
    upload_file(panel, b'x,y\n1,"38,900"\n2,"41,250"\n3,"40,100"\n')
    assert "decimal mark" in read_status(panel) and "load" not in read_status(panel)
    (buttons,) = panel.question_container.children
    buttons.value = "."
    assert list(panel.data["y"]) == [38900, 41250, 40100] and not panel.question_container.children


def test_error_names_row_from_one_and_has_no_code(panel):
    upload_file(panel, b"x,y\n1,2\n2,3\n3o,5\n4,4\n5,7\n")
    check_columns(panel, "x")
    status = read_status(panel)
    assert "row 3 " in status and "pd." not in status and "factor(" not in status


@pytest.mark.parametrize("family", [name for _, name in upload.FAMILY_OPTIONS])
def test_response_error_has_no_code(panel, family):
    upload_file(panel, BIRTHS.assign(low=BIRTHS.lwt - 100.5))
    check_columns(panel, "smoke")
    panel.controls["family"].value = family
    assert not upload.CODE.search(read_status(panel))
