"""The outputs of each lesson. All the tests of a lesson share one execution."""

import nbformat
import pytest

from aiclab.rules import check_notebook
from tests.lessons.figures import find_quoted_figures, find_unsupported_figures
from tests.lessons.notebooks import (
    NOTEBOOKS,
    REAL_SNOTEL,
    execute_lesson,
    find_tutor_calls,
    get_output_text,
    read_notebook,
)

pytestmark = pytest.mark.slow

PUBLISHED_FIGURES = {
    # Massey University 161.221, lecture 14: both Paramo models, on two scales.
    "03_aic": "95.7644 98.8237 54.03 57.09",
    # Greenwood, section 8.13: the Snotel table, a model a line.
    "04_reading_an_aic_table": """
        167.5 0.02408 1.253 0.8495 0.8344 80.855 169.7 0.568
        213.3 0.02686 1.243 0.9843 0.8535 0.8304 80.541 171.1 1.37 0.286
        80.41 0.01791 0.8087 0.7996 83.611 173.2 3.51 0.098
        130.7 0.02098 1.066 0.8134 0.7948 83.322 174.6 4.93 0.048
        179.6 5.009 0.6283 0.6106 91.249 188.5 18.79
        178.6 0.2687 4.624 0.6308 0.5939 91.170 190.3 20.63
        119.5 2.180 0.413 0.3852 96.500 199.0 29.29
        40.21 102.630 209.3 39.55
    """,
    # The same lecture: the UScrime search, and the winner's estimates and standard errors.
    "07_search": "514.65 512.65 511.01 509.37 507.77 506.33 505.07 503.93 505.16 537.93",
    "08_no_p_values": """
        9.332 18.012 10.265 2.234 6.087 18.735 6.133 3796.032
        3.350 5.275 1.552 1.360 3.339 7.248 1.396 1490.646
    """,
}


def generate_lesson_parameters():
    """A student gets the real Snotel data or the stand-in, and the prose must fit both."""
    for path in NOTEBOOKS:
        yield pytest.param((path, False), id=path.stem)
        sources = (cell.source for cell in read_notebook(path).cells)
        if REAL_SNOTEL and any('load("snotel")' in source for source in sources):
            yield pytest.param((path, True), id=f"{path.stem}-real-snotel")


@pytest.fixture(params=list(generate_lesson_parameters()))
def lesson(request):
    return execute_lesson(*request.param)


@pytest.mark.parametrize("name", PUBLISHED_FIGURES)
def test_lesson_shows_each_published_figure(name):
    cells = execute_lesson(NOTEBOOKS[0].with_name(f"{name}.ipynb"), False).notebook.cells
    output = "\n".join(map(get_output_text, cells))
    assert find_unsupported_figures(PUBLISHED_FIGURES[name], output) == set()


def test_lesson_runs_without_error_or_warning(lesson):
    messages = [
        f"{cell.metadata.get('answers', cell.id)}: {output.get('text') or output.evalue}"
        for cell in [*lesson.notebook.cells, *lesson.answers.values()]
        for output in cell.get("outputs", ())
        if output.output_type == "error" or output.get("name") == "stderr"
    ]
    assert messages == []


def test_no_cell_shows_a_bare_object(lesson):
    for cell in lesson.notebook.cells:
        for output in cell.get("outputs", ()):
            if set(output.get("data", ())) == {"text/plain"}:
                text = output.data["text/plain"]
                assert not text.startswith(("<", "[<", "Text(", "np.", "(np.")), cell.id


def test_unanswered_questions_show_prompt(lesson):
    cells = lesson.notebook.cells
    for index in find_tutor_calls(cells, "check").values():
        assert "Not answered yet" in get_output_text(cells[index]), cells[index].id
    for index in find_tutor_calls(cells, "predict").values():
        assert "Choose before you continue" in get_output_text(cells[index]), cells[index].id


def test_each_folded_answer_passes_its_check(lesson):
    failed = {
        name: get_output_text(c)
        for name, c in lesson.answers.items()
        if "✓ Right." not in get_output_text(c)
    }
    assert failed == {}


def test_lesson_has_no_rule_violation(lesson, tmp_path):
    nbformat.write(lesson.notebook, tmp_path / "lesson.ipynb")
    findings = check_notebook(tmp_path / "lesson.ipynb")
    assert [str(finding) for finding in findings if finding.severity == "violation"] == []


def test_every_figure_in_the_prose_was_computed(lesson):
    """A figure that no cell shows needs a reason, under `figures` in its cell's metadata."""
    cells = lesson.notebook.cells
    reveals = find_tutor_calls(cells, "reveal").values()
    code = [c for index, c in enumerate(cells) if c.cell_type == "code" and index not in reveals]
    output = "\n".join(map(get_output_text, [*code, *lesson.answers.values()]))
    source = "\n".join(cell.source for cell in code)
    unsupported = {}
    for cell in (cell for cell in cells if cell not in code):
        prose = cell.source if cell.cell_type == "markdown" else get_output_text(cell)
        exemptions = cell.metadata.get("figures", {})
        assert set(exemptions) <= find_quoted_figures(prose), (
            f"{cell.id} exempts a figure that it does not quote"
        )
        assert all(exemptions.values()), f"{cell.id} exempts a figure without a reason"
        if missing := find_unsupported_figures(prose, output, source) - set(exemptions):
            unsupported[cell.id] = sorted(missing)
    assert not unsupported, f"no output rounds to these figures: {unsupported}"
