"""The widgets and the slides, in real JupyterLab."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from tests import controls
from tests.browser import CURRENT_PANEL_JS
from tests.pages.explorer import (
    PUBLISHED_ROWS,
    click_button,
    locate_switch,
    measure_layout,
    read_enabled_terms,
    read_readouts,
)
from tests.slides import (
    DISPLAYED_CELLS,
    MIN_FONT_PIXELS,
    SCREEN_SIZE,
    click_widget,
    measure_slide,
    start_presentation,
)

pytestmark = [pytest.mark.browser, pytest.mark.slow]

SNOTEL = """\
import aiclab
sites = aiclab.load("snotel_standin")
snow = sites.drop(sites.index[[8, 21]])
snotel = aiclab.explore("Snow.Depth ~ Elevation + Min.Temp + Max.Temp", snow)
snotel"""
MARKUP_COLUMNS = ['<img src=x onerror="window.hacked=1">', "</script><b>$x^2$ &amp;"]
CELLS = {
    "snotel": SNOTEL,
    "crime": 'crime = aiclab.explore("Crime ~ .", aiclab.load("uscrime"))\ncrime',
    "boxed": """\
import ipywidgets
warpbreaks = aiclab.explore("breaks ~ wool * tension", aiclab.load("warpbreaks"), family="poisson")
ipywidgets.VBox([ipywidgets.Label("In a box"), warpbreaks])""",
    "tiny": 'aiclab.explore("Crime ~ Ed + M + Po1", aiclab.load("uscrime")[:6], fixed=["Ed"])',
    "markup": f"""\
renamed = snow.rename(columns=dict(zip(["Elevation", "Min.Temp"], {MARKUP_COLUMNS!r})))
markup = aiclab.explore("Snow.Depth ~ .", renamed)
markup""",
    "fallback": 'display({"text/html": markup._repr_mimebundle_()["text/html"]}, raw=True)',
}
WIDGETS = controls.list_lesson_widgets()
CELLS |= {
    f"widgets.{name}": source
    for name, source in zip(WIDGETS, controls.build_widget_cells(WIDGETS), strict=True)
}


def build_slides(*slides):
    """Build a notebook from lists of cells, one list for each slide."""
    for first_cell, *_ in slides:
        first_cell.metadata.slideshow = {"slide_type": "slide"}
    return new_notebook(cells=[cell for slide in slides for cell in slide])


def build_text_slide(text):
    return [new_markdown_cell(text), new_markdown_cell("The same slide.")]


@pytest.fixture(scope="module")
def notebook(lab):
    """Each of `CELLS` on a slide with its moves, followed by a slide of text."""
    slides = [build_text_slide("# Title")]
    for name, source in CELLS.items():
        slides.append([new_markdown_cell(f"1. Move {name}."), new_code_cell(source)])
        slides.append(build_text_slide(f"Explanation {name}."))
    with lab.open_notebook(build_slides(*slides), size=SCREEN_SIZE) as opened:
        yield opened


@pytest.fixture
def locate_card(notebook):
    outputs = notebook.page.locator(".jp-Notebook .jp-Cell-outputArea")
    return lambda name: outputs.nth(list(CELLS).index(name)).locator(".aic-card").first


def test_widget_cells_run_without_errors(notebook):
    assert notebook.read_errors() == []


def test_explorer_matches_published_snotel_table(notebook, locate_card):
    snotel = locate_card("snotel")
    assert read_enabled_terms(snotel) == [] and read_readouts(snotel)["rank"] == "8"
    for rank, (terms, published) in enumerate(PUBLISHED_ROWS.items(), 1):
        for term in set(terms) ^ set(read_enabled_terms(snotel)):
            locate_switch(snotel, term).click()
        actual = read_readouts(snotel)
        assert float(actual.pop("score")) == pytest.approx(published["score"], abs=0.055)
        assert actual == published["readouts"] | {"rank": str(rank)}
    click_button(snotel, "Best")
    expect(locate_switch(snotel, "Elevation")).to_contain_text("slope 0.02408")
    expect(locate_switch(snotel, "Max.Temp")).to_contain_text("slope 1.253")
    expect(locate_switch(snotel, "Min.Temp")).to_contain_text("change if added▲ +1.37")
    expect(snotel).to_contain_text("−39.55 last click")
    expect(snotel.locator(".aic-legend")).to_contain_text("161.71(−43.55)Penalty8.00(+4.00)")


def test_explorer_state_syncs_with_kernel(notebook, locate_card):
    snotel = locate_card("snotel")
    click_button(snotel, "Full")
    notebook.wait_until_idle()
    assert (
        notebook.evaluate_expression("len(snotel.selected), round(snotel.model.aic, 1)")
        == "(3, 171.1)"
    )
    notebook.evaluate_expression("setattr(snotel, 'selected', ['Elevation'])")
    expect(snotel.locator(".aic-formula")).to_have_text("Snow.Depth ~ Elevation")
    assert read_readouts(snotel)["rank"] == "3"
    click_button(snotel, "AICc")
    assert read_readouts(snotel)["rank"] == "2"
    notebook.wait_until_idle()
    assert notebook.evaluate_expression("snotel.criterion") == "'AICc'"
    click_button(snotel, "AIC")


def test_explorer_switches_respond_to_keyboard(notebook, locate_card):
    snotel, keyboard = locate_card("snotel"), notebook.page.keyboard
    click_button(snotel, "Mean only")
    locate_switch(snotel, "Elevation").focus()
    for key in ["Space", "Tab", "Tab", "Enter"]:
        keyboard.press(key)
    assert read_enabled_terms(snotel) == ["Elevation", "Max.Temp"]
    expect(locate_switch(snotel, "Max.Temp")).to_be_focused()


@pytest.mark.parametrize("name", ["snotel", "crime", "boxed", "tiny"])
def test_explorer_layout_is_stable_across_clicks(locate_card, name):
    explorer = locate_card(name)
    explorer.get_by_role("switch").first.wait_for()
    before = measure_layout(explorer)
    for button in ["Full", "AICc", "BIC", "Best", "AIC"]:
        click_button(explorer, button)
        assert measure_layout(explorer) == before, button


def test_explorer_finds_best_of_fifteen_terms(locate_card):
    crime = locate_card("crime")
    click_button(crime, "Best")
    assert read_enabled_terms(crime) == ["M", "Ed", "Po1", "M.F", "U1", "U2", "Ineq", "Prob"]
    assert read_readouts(crime)["score"] == "639.32"
    expect(locate_switch(crime, "Prob")).to_contain_text("slope −3,796")
    expect(locate_switch(crime, "GDP")).to_contain_text("+1.14")
    expect(crime).to_contain_text("of 32,768")


def test_interaction_toggle_respects_marginality(notebook, locate_card):
    warpbreaks = locate_card("boxed")
    click_button(warpbreaks, "Mean only")
    expect(locate_switch(warpbreaks, "wool:tension")).to_contain_text("if added with 2 more")
    locate_switch(warpbreaks, "wool:tension").click()
    assert read_enabled_terms(warpbreaks) == ["wool", "tension", "wool:tension"]
    assert read_readouts(warpbreaks)["score"] == "468.97"  # R's glm
    locate_switch(warpbreaks, "wool").click()
    assert read_enabled_terms(warpbreaks) == ["tension"]


def test_explorer_disables_fixed_term_and_reports_undefined_score(locate_card):
    tiny = locate_card("tiny")
    expect(locate_switch(tiny, "Ed")).to_be_disabled()
    for button in ["Full", "AICc"]:
        click_button(tiny, button)
    assert read_readouts(tiny)["score"] == read_readouts(tiny)["rank"] == "–"
    expect(tiny.locator(".aic-problem")).to_contain_text("cannot be ranked")
    assert "NaN" not in tiny.inner_text()


@pytest.mark.parametrize("name", ["markup", "fallback"])
def test_explorer_escapes_column_names(notebook, locate_card, name):
    explorer = locate_card(name)
    click_button(explorer, "Full")
    assert all(
        column in explorer.locator(".aic-formula").text_content() for column in MARKUP_COLUMNS
    )
    assert explorer.locator("img, mjx-container").count() == 0
    assert notebook.page.evaluate("window.hacked") is None


@pytest.mark.parametrize("name", WIDGETS)
def test_lesson_widget_updates_on_control_change(notebook, locate_card, name):
    panel = locate_card(f"widgets.{name}")
    output = controls.find_output(panel)
    before, height = output.inner_html(), panel.bounding_box()["height"]
    controls.operate_control(controls.find_controls(panel)[0])
    has_changed_js = "([node, before]) => node.innerHTML !== before"
    notebook.page.wait_for_function(has_changed_js, arg=[output.element_handle(), before])
    assert output.inner_html() != before
    assert panel.bounding_box()["height"] == pytest.approx(height, abs=1)


def expect_slide(page, expected_text):
    expect(page.locator(DISPLAYED_CELLS)).to_contain_text([expected_text], use_inner_text=True)


def press_key(page, key, expected_text):
    page.keyboard.press(key)
    expect_slide(page, expected_text)


@pytest.fixture
def presented_page(notebook):
    notebook.page.evaluate(f"{CURRENT_PANEL_JS}.content.activeCellIndex = 0")
    notebook.execute_command("deck:start")
    expect_slide(notebook.page, "Title")
    yield notebook.page
    notebook.page.keyboard.press("Escape")
    expect(notebook.page.locator(".jp-Deck")).to_have_count(0)


def test_arrow_key_moves_one_slide_after_a_click_on_each_widget(presented_page):
    page = presented_page
    for name in CELLS:
        press_key(page, "ArrowRight", f"Move {name}.")
        assert measure_slide(page)["font_pixels"] >= MIN_FONT_PIXELS, name
        click_widget(page)
        press_key(page, "ArrowRight", f"Explanation {name}.")
    page.locator(".jp-Deck-Remote .jp-deck-mod-direction-back").click()
    expect(page.locator(f"{DISPLAYED_CELLS} .aic-card").first).to_be_visible()


def test_vote_folded_answer_and_reopened_notebook(lab):
    predict = 'from aiclab.tutor.lesson00 import tutor\ntutor.predict("metres", ...)'
    lesson = build_slides(
        [new_markdown_cell("Predict.\n\n$$-2 \\log L$$"), new_code_cell(predict)],
        [new_code_cell('tutor.reveal("metres")  # editable'), new_code_cell("total = 1")],
        [
            new_markdown_cell(
                "<details><summary>Answer</summary>\n\n" + "Line.\n\n" * 40 + "</details>"
            )
        ],
        [new_markdown_cell("\n\n".join(f"Paragraph {number}." for number in range(30)))],
    )
    with lab.open_notebook(
        lesson, size=SCREEN_SIZE, default_windowing=True, run_cells=False
    ) as notebook:
        page, request_urls = notebook.page, []
        page.on("request", lambda request: request_urls.append(request.url))
        displayed = page.locator(DISPLAYED_CELLS)
        verdict = notebook.locate_output(2)
        start_presentation(notebook)
        expect(displayed.locator("mjx-container")).to_be_in_viewport(ratio=1)
        displayed.get_by_role("button", name="(b)").click()
        expect(verdict).to_contain_text("You predicted (b); the answer is (a).")
        press_key(page, "ArrowRight", "You predicted (b)")
        displayed.locator(".cm-content").last.click()
        press_key(page, "PageDown", "Answer")
        displayed.locator("summary").click()
        assert measure_slide(page)["font_pixels"] >= MIN_FONT_PIXELS
        press_key(page, "ArrowRight", "Paragraph 0.")
        assert measure_slide(page)["overflow"] <= 0
        press_key(page, "Space", "Paragraph 29.")
        press_key(page, "ArrowLeft", "Paragraph 0.")
        press_key(page, "ArrowLeft", "Answer")
        displayed.locator("summary").click()
        settings_path = "settings/@deathbeds/jupyterlab-deck/plugin.jupyterlab-settings"
        assert '"active": true' not in (lab.root_directory.parent / settings_path).read_text()

        page.keyboard.press("Escape")
        start_presentation(notebook)
        expect(verdict).to_contain_text("The answer is (a).")
        expect(page.locator(".jp-Deck details[open]")).to_have_count(0)
        page.keyboard.press("Escape")

        # The student's own failing cell must not stop the widgets below it from being restored.
        page.evaluate(f"{CURRENT_PANEL_JS}.model.cells.get(1).sharedModel.source += ';1/0'")
        page.evaluate(f"{CURRENT_PANEL_JS}.context.save()")
        page.evaluate(f"{CURRENT_PANEL_JS}.sessionContext.shutdown()")
        page.reload()
        verdict.get_by_role("button", name="Restore widgets").click()
        expect(verdict).to_contain_text("The answer is (a).")
        assert [url for url in request_urls if not url.startswith((lab.url, "blob:"))] == []
