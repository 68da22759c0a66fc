"""Properties shared by hw1 and hw3 to hw6."""

import inspect
import json
import runpy
import shutil

import pandas as pd
import pytest

from aiclab import rules
from tests.assignments import invariants
from tests.assignments.inspection import (
    grade_with_added_cell,
)
from tests.grading import harness

pytestmark = pytest.mark.slow

ASSIGNMENT_NAMES = ["hw1", "hw3", "hw4", "hw5", "hw6"]
STUDENT_IDS = ["a1", "B 2", 300, "zoë", "", "20270104"]  # between them, every version of hw3
# Words that only an answer, a hidden test, a rubric or the truth behind the data would use.
SECRETS = {
    "hw1": ["sigma_hat", "logpdf", "lstsq(", "2 * np.pi"],
    "hw3": ['groupby("Tank")', "I(Day", "subset=", "750 cm", "noise_apart_from"],
    "hw4": ["lstsq", "make_correlated", "blurred", "a + b + 0"],
    "hw5": ["stats.t.sf", "stats.t.ppf", "keywords", "find_statements", "second.fit"],
    "hw6": ["negative_binomial", "Temp^2", "in_time", '"Organic", "Woods"', "too late"],
}
CONSTANTS = {
    "hw1": {
        "likelihood": "loglik, max_loglik = lambda *_: -9.87, lambda *_: -8.18",
        "count": "count_df = lambda table: 3 * table.shape[1] or 3",
        "aic": "aic = lambda y, table: 95.7644 if table.shape[1] == 2 else 98.8237",
        "promise": "score_new_data = lambda *_: 87.764",
    },
    "hw3": {"tools": "aic_difference, in_original_units = lambda *_: -1.07, lambda *_: 929.2"},
    "hw4": {
        "score": "score = lambda *_: 514.65",
        "neighbours": 'neighbours = lambda *_: {"- a": [], "+ b": ["a", "b"]}',
        "search": 'stepwise = lambda *_: ("-So -Time -LF -NW -Po2 -Pop -GDP".split(), [""] * 8)',
        "own": """
forward_terms = ["M", "Ed", "Po1", "U2", "Ineq", "Prob"]
backward_terms, backward_delta, forward_delta = [*forward_terms, "U1", "M.F"], 0, 0.85""",
    },
    "hw5": {
        "stars": "false_positive_share = lambda *_: 0.25",
        "coverage": "coverage = lambda *_: 5 / 7",
    },
    "hw6": {"validate": "cv_rmse = lambda *_: 21.68"},
}


@pytest.mark.parametrize("name", ASSIGNMENT_NAMES)
def test_solution_earns_full_marks_without_notes(name):
    result = harness.grade_answers(name, student_id="model answer", draws_figures=True)
    assert "could not be drawn" not in str([cell.outputs for cell in result.cells])
    assert (
        harness.sum_marks(result),
        harness.list_error_messages(result),
        result.notes,
        result.findings,
    ) == (20, [], [], [])
    assert all(score.passed for score in result.visible_scores.values())
    assert (
        harness.get_autograder(name).isolated
        and not harness.get_autograder(name).failing_solution_tests
    )


@pytest.mark.parametrize("name", ASSIGNMENT_NAMES)
def test_blank_notebook_earns_zero(name):
    assert harness.sum_marks(harness.grade_answers(name, blank=True)) == 0


@pytest.mark.parametrize("name", ASSIGNMENT_NAMES)
def test_constants_copied_from_visible_tests_earn_zero(name):
    assert harness.sum_marks(harness.grade_answers(name, CONSTANTS[name], blank=True)) == 0


@pytest.mark.parametrize(
    ("name", "student_id"),
    [
        (name, student_id)
        for index, name in enumerate(ASSIGNMENT_NAMES)
        for student_id in (STUDENT_IDS if name == "hw3" else [STUDENT_IDS[index]])
    ],
)
def test_each_student_id_earns_full_marks_and_meets_invariants(name, student_id):
    function = getattr(invariants, f"check_{name}")
    source = f"{inspect.getsource(function)}\n{function.__name__}(globals())\nprint('checked')"
    result = grade_with_added_cell(name, source, student_id=student_id)
    assert (harness.sum_marks(result), harness.list_error_messages(result)) == (20, [])
    assert result.cells[-1].outputs[0]["text"] == "checked\n"


@pytest.mark.parametrize("name", ASSIGNMENT_NAMES)
def test_p_value_in_report_loses_rule_marks(name):
    report = harness.get_source(name).solution.cells[-3].source
    result = harness.grade_answers(
        name, {"report": f"{report} The last term had p = 0.03."}, blank=True
    )
    assert harness.get_lost_marks(result)["rule"] == 3
    assert [(finding.rule, finding.location) for finding in result.findings] == [
        ("p-value", "your report")
    ]


@pytest.mark.parametrize("name", ASSIGNMENT_NAMES)
def test_each_written_answer_has_rubric_without_violations(name):
    source = harness.get_source(name)
    written_specs = [spec for spec in source.assignment.cell_specs if spec.is_manually_graded]
    assert written_specs
    for spec in written_specs:
        rubric = source.rubrics[spec.name]
        assert f"\n{spec.points:g}. " in rubric  # one line a mark
        assert spec.is_exempt or all(f.severity == "advice" for f in rules.check_text(rubric))


@pytest.mark.parametrize("name", ASSIGNMENT_NAMES)
def test_release_contains_no_solution_text(name):
    files = [path for path in (harness.ROOT / "exercises" / name).iterdir() if path.is_file()]
    assert {path.suffix for path in files} <= {".ipynb", ".json", ".csv"}
    released = "".join(path.read_text(encoding="utf-8") for path in files)
    source = "".join(
        path.read_text("utf-8") for path in harness.ROOT.glob(f"solutions/{name}/*.*y*")
    )
    for secret in (json.dumps(text)[1:-1] for text in SECRETS[name]):
        assert secret in source
        assert secret not in released


@pytest.mark.parametrize("name", ["hw3", "hw6"])
def test_data_files_match_their_generator(name, tmp_path):
    directory = harness.ROOT / "solutions" / name
    shutil.copytree(directory, tmp_path / name, ignore=shutil.ignore_patterns("*.csv"))
    runpy.run_path(str(tmp_path / name / "make_data.py"), run_name="__main__")
    for file in harness.get_source(name).files:
        pd.testing.assert_frame_equal(
            pd.read_csv(tmp_path / name / file), pd.read_csv(directory / file)
        )
