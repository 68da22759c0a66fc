"""The static site: how it is built, and what a reader finds in Chromium.

Other tests run every lesson. Here two are run, and the rest keep only their prose and links.
"""

import contextlib
import io
import re
import shutil
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from os.path import normpath
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from aiclab.course import site
from aiclab.errors import AiclabError
from tests.browser import TIMEOUT_SECONDS
from tests.lessons.notebooks import get_tutor
from tests.pages.explorer import click_button, locate_switch, measure_layout, read_readouts
from tests.pages.questions import answer_predictions, list_attempts, locate_task, submit_attempts

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:.*myst_:PendingDeprecationWarning"),
]

ROOT = Path(__file__).parents[2]
EXPLORER_LESSON, PANEL_LESSON = "notebooks/04_reading_an_aic_table", "notebooks/02_likelihood"
PHONE, LAPTOP = {"width": 375, "height": 700}, {"width": 1280, "height": 800}


@pytest.fixture(scope="module")
def build_result(tmp_path_factory):
    materials_directory = tmp_path_factory.mktemp("materials_directory")
    for name in ["notebooks", "exercises", "solutions", "docs"]:
        shutil.copytree(ROOT / name, materials_directory / name)
    shutil.copy(ROOT / "README.md", materials_directory)
    (materials_directory / "docs/leak.md").write_text(
        "# Leak\n\n[A master](../solutions/hw2/hw2.ipynb)"
    )
    for path in materials_directory.glob("notebooks/*.ipynb"):
        if f"notebooks/{path.stem}" not in (EXPLORER_LESSON, PANEL_LESSON):
            notebook = nbformat.read(path, as_version=4)
            notebook.cells = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
            nbformat.write(notebook, path)
    site_directory = tmp_path_factory.mktemp("out") / "site"
    with contextlib.redirect_stderr(io.StringIO()) as warnings:
        assert site.build_site(site_directory, materials_directory) == 0
    return site_directory, warnings.getvalue()


@pytest.fixture(scope="module")
def site_directory(build_result):
    return build_result[0]


@pytest.fixture(scope="module")
def pages(site_directory):
    return {
        path: BeautifulSoup(path.read_bytes(), "html.parser")
        for path in site_directory.rglob("*.html")
    }


@pytest.fixture
def server_url(site_directory):
    handler = partial(SimpleHTTPRequestHandler, directory=site_directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def open_page(chromium, site_directory):
    """Open a page, by default from its file. Script errors and external requests fail."""
    errors = []

    def record_failure(request):
        # A reload cancels the requests in flight. A blocked or missing file has another code.
        if request.failure != "net::ERR_ABORTED":
            errors.append(f"{request.url}: {request.failure}")

    with contextlib.ExitStack() as stack:

        def open_in_new_context(name, viewport=LAPTOP, base=None, **options):
            base = base or site_directory.as_uri()
            context = stack.enter_context(chromium.new_context(viewport=viewport, **options))
            context.set_default_timeout(TIMEOUT_SECONDS * 1000)
            context.route(lambda url: not url.startswith(base), lambda route: route.abort())
            page = context.new_page()
            page.on("pageerror", lambda error: errors.append(str(error)))
            page.on("requestfailed", record_failure)
            page.goto(f"{base}/{name}.html")
            # A click waits for its target to stop moving, which smooth scrolling delays.
            page.evaluate("document.documentElement.style.scrollBehavior = 'auto'")
            return page

        yield open_in_new_context
    assert errors == []


def load_widget(page, selector):
    """Scroll to the first widget, which loads its script, and wait for `selector`."""
    answer_predictions(page)
    page.locator(".aic-card").first.evaluate("card => card.scrollIntoView()")
    widget = page.locator(selector).first
    widget.wait_for()
    return widget


def test_build_emits_no_sphinx_warnings(build_result):
    assert re.findall(r".*(?:WARNING|ERROR).*", build_result[1]) == []


def test_index_links_every_lesson_and_manual_page(site_directory, pages):
    linked_paths = {
        link["href"] for link in pages[site_directory / "index.html"].select("article a")
    }
    sources = [*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("docs/*.md")]
    assert {f"{path.parent.name}/{path.stem}.html" for path in sources} <= linked_paths


def test_internal_links_resolve(pages):
    ids = {path: {node["id"] for node in page.find_all(id=True)} for path, page in pages.items()}
    for path, page in pages.items():
        for node in page.find_all(lambda tag: tag.has_attr("href") or tag.has_attr("src")):
            url = urlsplit(node.get("href", node.get("src")))
            if url.scheme:
                assert node.name == "a" or url.scheme == "data", (path.name, url)
                continue
            target = Path(normpath(path.parent / unquote(url.path))) if url.path else path
            assert target.is_file(), (path.name, url)
            if url.fragment and node.name == "a":
                assert unquote(url.fragment) in ids[target], (path.name, url)


def test_only_exercise_notebooks_are_published(site_directory):
    published = {path.read_bytes() for path in site_directory.rglob("*.ipynb")}
    assert published == {path.read_bytes() for path in ROOT.glob("exercises/*/*.ipynb")} != set()


def test_pages_contain_no_local_paths(site_directory):
    for path in [*site_directory.rglob("*.html"), site_directory / "searchindex.js"]:
        text = path.read_text(encoding="utf-8")
        for local_path in (
            f"{ROOT}/aiclab",
            sys.prefix + "/lib",
            str(site_directory.parents[1]),
            "ipykernel_",
        ):
            assert local_path not in text, path.name


def test_lessons_show_no_tutor_code(site_directory, pages):
    for name in (EXPLORER_LESSON, PANEL_LESSON):
        code = [
            cell.get_text() for cell in pages[site_directory / f"{name}.html"].select(".cell_input")
        ]
        assert code and not re.findall(r"tutor\.(?:check|predict|reveal)|\.\.\.", "".join(code))


@pytest.mark.browser
@pytest.mark.parametrize(("viewport", "scheme"), [(LAPTOP, "light"), (PHONE, "dark")])
def test_prediction_hides_its_answer_and_is_remembered(open_page, viewport, scheme):
    page = open_page(EXPLORER_LESSON, viewport, color_scheme=scheme)
    verdict, later_task = page.locator(".aiclab-reveal"), locate_task(page, "passengers")
    expect(verdict).to_be_hidden()
    expect(later_task).to_be_hidden()
    expect(page.get_by_role("heading", name="Recap")).to_be_visible()
    page.get_by_role("button", name="It rises by exactly 2").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")  # the first choice is final
    locate_task(page, "delta").get_by_role("textbox").fill("4.1")
    page.keyboard.press("Enter")
    page.reload()
    expect(verdict).to_contain_text("You predicted (b); the answer is (c).")
    expect(later_task).to_be_visible()
    expect(locate_task(page, "delta")).to_contain_text("Right.")
    expect(page.locator(".aiclab-progress")).to_contain_text("2 of 4")
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
    page.get_by_role("button", name="Clear my answers").click()
    expect(verdict).to_be_hidden()


@pytest.mark.browser
@pytest.mark.parametrize("lesson", [EXPLORER_LESSON, PANEL_LESSON])
def test_page_and_tutor_give_the_same_reply(open_page, lesson):
    page = open_page(lesson)
    for name, build_answer in get_tutor(Path(lesson)).tasks.items():
        answer = build_answer()
        attempts = list_attempts(answer)
        expected = [repr(answer.check_value(attempt)).replace("`", "") for attempt in attempts]
        assert submit_attempts(locate_task(page, name), attempts) == expected


@pytest.mark.browser
@pytest.mark.parametrize(("viewport", "scheme"), [(LAPTOP, "dark"), (PHONE, "light")])
def test_lesson_renders_with_interactive_explorer(open_page, viewport, scheme):
    page = open_page(EXPLORER_LESSON, viewport, color_scheme=scheme)
    assert page.locator("math").first.bounding_box()["width"] > 0
    answer = page.locator("details", has_text="Answer").first
    expect(answer.locator("pre")).to_be_hidden()
    answer.locator("summary").click()
    expect(answer.locator("pre")).to_be_visible()

    explorer = load_widget(page, ".aic-explorer")
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (background == "rgb(255, 255, 255)") == (scheme == "light")
    expect(explorer).to_have_css("background-color", background)
    before = measure_layout(explorer)
    click_button(explorer, "Mean only")
    for term in ["Elevation", "Max.Temp"]:
        locate_switch(explorer, term).click()
    assert read_readouts(explorer)["score"] == "169.71"
    assert measure_layout(explorer) == before
    points = explorer.locator(".aic-points").first
    outline = points.get_attribute("d")
    assert outline.count("M") == 23
    explorer.get_by_role("button", name="Elevation: 173.22").last.press("Enter")  # on the trace
    assert read_readouts(explorer)["score"] == "173.22" and points.get_attribute("d") != outline
    assert explorer.evaluate("card => card.scrollWidth <= card.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]


def test_pages_and_widgets_are_within_size_limits(site_directory, pages):
    for path, page in pages.items():
        assets = page.select("script[src], img[src]:not([src^=data]), link[rel=stylesheet]")
        urls = {urlsplit(node.get("src", node.get("href"))).path for node in assets}
        assert sum((path.parent / url).stat().st_size for url in [path.name, *urls]) < 10**6, path
    script_sizes = [path.stat().st_size for path in site_directory.glob("_static/widgets/*.js")]
    assert len(script_sizes) >= 2 and max(script_sizes) < 3 * 10**6


def test_lessons_show_no_latex_or_build_settings(pages):
    for path, page in pages.items():
        if path.parent.name == "notebooks":
            text = page.article.get_text()  # what search results quote
            assert not re.findall(r"\\(?:log|text|hat|sigma|frac)\b|AICLAB_OFFLINE", text), path


@pytest.mark.browser
@pytest.mark.parametrize(("viewport", "is_served"), [(LAPTOP, True), (PHONE, False)])
def test_panel_is_interactive(open_page, server_url, viewport, is_served):
    page = open_page(PANEL_LESSON, viewport, base=server_url if is_served else None)
    assert page.locator("script[src*=widgets]").count() == 0
    load_widget(page, ".aic-standalone fieldset:enabled")
    panel = page.locator(".aic-standalone")
    panel.get_by_role("slider", name="σ").press("End")
    expect(panel).to_contain_text("σ is too large")
    panel.get_by_role("button", name="Go to the maximum").click()
    expect(panel).to_contain_text("This is the maximum")
    assert panel.evaluate("card => card.scrollWidth <= card.clientWidth")


@pytest.mark.browser
@pytest.mark.parametrize("name", [EXPLORER_LESSON, PANEL_LESSON])
def test_widget_shows_a_chart_without_javascript(open_page, name):
    page = open_page(name, PHONE, java_script_enabled=False)
    chart = page.locator(".aic-chart > *").first
    assert 200 < chart.bounding_box()["width"] < PHONE["width"]


@pytest.mark.browser
def test_search_finds_a_lesson(server_url, open_page):
    page = open_page("index", base=server_url)
    page.get_by_placeholder("Search").fill("uninformative")
    page.keyboard.press("Enter")
    search_result = page.locator(f'#search-results li:has(a[href^="{EXPLORER_LESSON}"])').last
    expect(search_result).to_contain_text(re.compile("Reading an AIC table.*uninformative", re.S))


def test_build_rejects_nonempty_output_directory(tmp_path):
    (existing_file := tmp_path / "index.html").write_text("mine")
    for site_directory in (tmp_path, existing_file):
        with pytest.raises(AiclabError, match="new or empty directory"):
            site.build_site(site_directory)
    assert existing_file.read_text() == "mine"


def test_rebuild_removes_only_manifest_files(tmp_path):
    site_directory = tmp_path / "out"
    for name in ["old", "new"]:
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.html").write_text(name)
        site.publish_site(tmp_path / name, site_directory)
        (site_directory / "CNAME").touch()
    assert site.list_files(site_directory) == [site.MANIFEST_NAME, "CNAME", "new.html"]


def test_missing_extra_error_gives_install_command(tmp_path, monkeypatch):
    monkeypatch.setattr(site, "REQUIRED_MODULES", ["not_installed"])
    with pytest.raises(AiclabError, match=r"pip install .*\[site\]"):
        site.build_site(tmp_path)


def test_execution_error_names_the_lesson():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 / 0")])
    with pytest.raises(AiclabError, match="03_aic.ipynb stopped with ZeroDivisionError"):
        site.execute_notebook(notebook, "03_aic.ipynb")
