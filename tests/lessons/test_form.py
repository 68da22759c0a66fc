"""Static checks of the lesson notebooks."""

import ast
import re
from itertools import pairwise
from pathlib import Path

import nbformat
import pytest

import aiclab
from aiclab.tutor import FeedbackKind
from tests.lessons.notebooks import LESSONS, NOTEBOOKS, find_tutor_calls, get_tutor, read_notebook

parametrize_notebooks = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
parametrize_lessons = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)

MAX_CODE_CELL_LINES = 12
REFERENCE_PAGES = [NOTEBOOKS[0].with_name(f"{name}.ipynb") for name in ("glossary", "bibliography")]
EXERCISES = sorted(NOTEBOOKS[0].parents[1].glob("exercises/*/*.ipynb"))
NONSTANDARD_TERMS = re.compile(
    r"\b(?:passenger|fare|misfit|junk|price|dear|false star|typical miss|stalk|crown)s?\b",
    re.IGNORECASE,
)


def get_prose(path):
    text = "\n\n".join(
        cell.source for cell in read_notebook(path).cells if cell.cell_type == "markdown"
    )
    return re.sub(r"(?s)```.*?```", "", text)


def get_slide_types(cells):
    return [cell.metadata.get("slideshow", {}).get("slide_type") for cell in cells]


@parametrize_notebooks
def test_notebook_has_no_outputs_or_extra_metadata(path):
    notebook = read_notebook(path)
    nbformat.validate(notebook)
    assert set(notebook.metadata) == {"kernelspec", "language_info"}
    assert len({cell.id for cell in notebook.cells}) == len(notebook.cells)
    for cell in notebook.cells:
        assert cell.source.strip(), cell.id
        assert not any(map(cell.get, ["outputs", "execution_count", "attachments"])), cell.id


@parametrize_notebooks
def test_notebook_has_one_title_and_no_external_resource(path):
    assert read_notebook(path).cells[0].source.startswith("# ")
    assert len(re.findall(r"(?m)^# ", get_prose(path))) == 1
    assert not re.search(r"!\[|<(img|script|iframe|link)\b", get_prose(path))


@parametrize_notebooks
def test_notebook_link_targets_exist(path):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", get_prose(path))
    assert [target for target in targets if not (path.parent / target).exists()] == []


@pytest.mark.parametrize(
    "path", NOTEBOOKS + REFERENCE_PAGES + EXERCISES, ids=lambda path: path.stem
)
def test_each_link_to_a_notebook_section_matches_a_heading(path):
    for name, anchor in re.findall(r"\]\(([\w./]+\.ipynb)#([^)]+)\)", get_prose(path)):
        headings = re.findall(r"(?m)^#+ (.*)", get_prose(path.parent / name))
        # JupyterLab's anchor is the heading's text, with hyphens for spaces.
        assert anchor in [heading.replace(" ", "-") for heading in headings], name


@parametrize_notebooks
def test_lesson_links_to_the_glossary(path):
    assert "](glossary.ipynb#" in get_prose(path)


@parametrize_notebooks
def test_lesson_and_tutor_replies_use_standard_terms(path):
    text = "\n".join(cell.source for cell in read_notebook(path).cells)
    text = re.sub(r'tutor\.\w+\(\s*"\w+"', "", text)  # the keys are stored in students' notebooks
    tutor = get_tutor(path)
    replies = [reply for item in tutor.predictions.values() for reply in item.replies.values()]
    for build_answer in tutor.tasks.values():
        answer = build_answer()
        replies += [answer.explanation, *(advice for _, advice in answer.mistakes)]
    assert NONSTANDARD_TERMS.findall("\n".join([text.replace("_", " "), *replies])) == []


@pytest.mark.parametrize("path", EXERCISES, ids=lambda path: path.stem)
def test_exercise_and_its_master_use_standard_terms(path):
    master_path = path.parents[2] / "solutions" / path.stem / path.name
    cells = read_notebook(path).cells + read_notebook(master_path).cells
    text = "\n".join(cell.source for cell in cells).replace("_", " ")
    assert NONSTANDARD_TERMS.findall(text) == []
    assert "glossary.ipynb#" in get_prose(path)
    assert "**The rule** is about terms and models" in get_prose(path)


def test_widget_labels_and_cautions_use_standard_terms():
    package = Path(aiclab.__file__).parent
    for path in [*package.glob("widgets/**/*.py"), *package.glob("results/*.py")]:
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        constants = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
        phrases = [value for value in constants if isinstance(value, str) and " " in value]
        assert NONSTANDARD_TERMS.findall("\n".join(phrases)) == [], path.name


def test_start_page_links_every_lesson():
    assert [path.name for path in LESSONS if f"]({path.name})" not in get_prose(NOTEBOOKS[0])] == []


@parametrize_notebooks
def test_code_cells_are_short_and_suppress_no_warning(path):
    for cell in read_notebook(path).cells:
        if cell.cell_type == "code":
            assert len(cell.source.splitlines()) <= MAX_CODE_CELL_LINES, cell.id
            assert not re.search(r"filterwarnings|simplefilter|catch_warnings", cell.source)


@parametrize_notebooks
def test_every_cell_has_slide_type(path):
    types = get_slide_types(read_notebook(path).cells)
    assert types[0] == "slide"
    assert set(types) <= {"slide", "", "fragment", "skip"}


@parametrize_lessons
def test_lesson_has_required_sections(path):
    text = get_prose(path)
    assert text.startswith(f"# {int(path.name[:2])}. ")
    for part in ["you will be able to", "Three moves", "For your report", "## Recap", "**In R"]:
        assert part in text


@parametrize_lessons
def test_section_times_sum_to_fifty_minutes(path):
    marks = re.findall(r"(?m)^## .*\n+(?:\*Minutes (\d+)–(\d+)\*)?", get_prose(path))
    assert ("", "") not in marks, "a section has no time mark"
    assert (marks[0][0], marks[-1][1]) == ("0", "50")
    assert all(before[1] == after[0] for before, after in pairwise(marks))


@parametrize_notebooks
def test_each_prediction_precedes_its_reveal_slide(path):
    cells, predictions = read_notebook(path).cells, get_tutor(path).predictions
    predicted, revealed = find_tutor_calls(cells, "predict"), find_tutor_calls(cells, "reveal")
    assert set(predicted) == set(revealed) == set(predictions) != set()
    for name, index in predicted.items():
        assert get_slide_types(cells)[index + 1] == "slide"
        assert index < revealed[name]
        assert cells[index].source.endswith(", ...)")
        letters = re.findall(r"(?m)^- \*\*\((\w)\)\*\*", cells[index - 1].source)
        assert letters == list(predictions[name].replies)
        assert predictions[name].correct_letter in letters


@parametrize_notebooks
def test_moves_share_a_slide_with_their_widget(path):
    cells = read_notebook(path).cells
    for cell, next_slide_type in zip(cells, get_slide_types(cells)[1:], strict=False):
        if re.search(r"(?s)Three moves.*\n3\. [^\n]*$", cell.source):
            assert next_slide_type != "slide", cell.id


@parametrize_notebooks
def test_each_task_has_a_folded_hint_and_answer(path):
    cells = read_notebook(path).cells
    tasks = find_tutor_calls(cells, "check")
    assert set(tasks) == set(get_tutor(path).tasks)
    assert len(tasks) >= (2 if path in LESSONS else 1)
    for index in tasks.values():
        assert "Your turn" in cells[index - 1].source
        details = re.findall(r"<details>\s*<summary>(\w+)</summary>\n\n", cells[index + 1].source)
        assert details == ["Hint", "Answer"]


@parametrize_notebooks
@pytest.mark.filterwarnings("error")
def test_each_likely_mistake_fails_with_its_own_advice(path, capsys):
    for name, build_answer in get_tutor(path).tasks.items():
        answer = build_answer()
        assert answer.mistakes, name
        assert answer.check_attempt(object()).kind == FeedbackKind.INCORRECT, name
        for mistake, advice in answer.mistakes:
            feedback = answer.check_value(mistake)
            assert (feedback.kind, feedback.message) == (FeedbackKind.INCORRECT, advice), name
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("attempt", "expected_kind"),
    [
        (["model 8", "model 6", "model 7"], FeedbackKind.CORRECT),
        (["Model8", "model #6", "#7"], FeedbackKind.CORRECT),
        ("Models 8, 6 and 7", FeedbackKind.CORRECT),
        ("8 6 7", FeedbackKind.CORRECT),
        (["model 8", "model 6"], FeedbackKind.INCORRECT),
        (["model 86", "model 7"], FeedbackKind.INCORRECT),
    ],
)
def test_model_numbers_are_read_with_or_without_a_label(attempt, expected_kind):
    assert (
        get_tutor(NOTEBOOKS[4]).tasks["passengers"]().check_attempt(attempt).kind == expected_kind
    )
