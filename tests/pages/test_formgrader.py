"""The manual's marking steps in real formgrader, and the pages that result, on a phone."""

import pytest
from nbformat.v4 import new_markdown_cell

from tests.grading import quiz
from tests.grading.overrides import AMBIGUOUS, make_notebook
from tests.grading.reporting.test_rendering import PNG_URI, SVG

pytestmark = [pytest.mark.browser, pytest.mark.slow]

TIMEOUT_MILLISECONDS = 120_000
LONG_NAME = "a_student_with_a_very_long_identifier_20231234"
EXTRA_MARKDOWN = rf"""Its $R^2$ is **high**: ![plot]({PNG_URI}) ![](plot.png)

$$\Delta_i = \text{{AIC}}_i - \min_j \text{{AIC}}_j {"+ x" * 40}$$

| {"Elevation | " * 9}
|{"---|" * 9}
| {"1234.5 | " * 9}
"""
ARE_IMAGES_LOADED_JS = "images => images.map(image => image.naturalWidth > 0)"


@pytest.fixture(scope="module")
def regrade_class(lab, tmp_path_factory):
    """Grade into the directory that JupyterLab serves. Return a function that grades again."""
    course = quiz.write_course(tmp_path_factory.mktemp("course"))
    notebook = make_notebook(course, "ann", AMBIGUOUS).add_cell(
        EXTRA_MARKDOWN, "report", new_markdown_cell
    )
    notebook.update_cell("report", attachments={"plot.svg": {"image/svg+xml": SVG}})
    notebook.save(course / "in/ann.ipynb")
    (course / f"in/{LONG_NAME}.ipynb").write_text("{")
    assert quiz.grade_class(course, course / "in", lab.root_directory)["ann"]["status"] == "review"
    return lambda: quiz.grade_class(course, course / "in", lab.root_directory)


@pytest.fixture
def page(lab):
    with lab.browser.new_context(viewport={"width": 1000, "height": 800}) as context:
        context.set_default_timeout(TIMEOUT_MILLISECONDS)
        # formgrader's own template asks a CDN for MathJax.
        context.route(lambda url: not url.startswith((lab.url, "file:")), lambda r: r.abort())
        yield context.new_page()


def test_full_credit_resolves_review_finding(lab, regrade_class, page):
    page.goto(f"{lab.url}lab?token={lab.token}", wait_until="commit")  # Sets the XSRF cookie.
    page.goto(f"{lab.url}formgrader/gradebook/quiz/quiz")
    link = page.locator("tbody tr", has_text="ann").locator("a").first
    page.goto(lab.url.rstrip("/") + link.get_attribute("href"))
    page.locator("#rule.needs_manual_grade").wait_for()
    finding = page.locator(".tex2jax_ignore", has_text="press Full credit")
    assert AMBIGUOUS[:100] in finding.inner_text()
    assert finding.evaluate("element => element.scrollWidth <= element.clientWidth")
    assert page.locator("math").count() == 2
    assert page.locator("#notebook img").evaluate_all(ARE_IMAGES_LOADED_JS) == [True, True]

    with page.expect_response(lambda response: response.request.method == "PUT"):
        rule = page.locator(".nbgrader_cell", has=page.locator("#rule"))
        rule.get_by_text("Full credit").click()
    row = regrade_class()["ann"]
    assert (row["auto_score"], row["status"], row["note"]) == ("7", "ok", "")


@pytest.mark.parametrize(
    ("path", "image_count"), [("quiz-report.html", 0), ("feedback/ann/quiz/quiz.html", 2)]
)
def test_page_fits_phone_viewport_without_external_requests(
    lab, regrade_class, page, path, image_count
):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(url := (lab.root_directory / path).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.locator("img").evaluate_all(ARE_IMAGES_LOADED_JS) == [True] * image_count
    assert requests == [url]
