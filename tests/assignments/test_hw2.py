"""hw2: full marks for correct answers, zero for the blank, and the loss for each mistake."""

import pytest

from aiclab import rules
from aiclab.grading.reporting.result import compute_answer_digests
from tests.assignments.inspection import check_typical_mistake
from tests.grading import harness

pytestmark = pytest.mark.slow

WITHOUT_PLOTS = {"diagnostics": ""}  # The plots earn no automatic marks, and are most of the time.

ALTERNATIVE_ANSWERS = {
    "evidence": """
import math
def deltas(aic):
    return [value - min(aic) for value in aic]
def akaike_weights(aic):
    odds = [math.exp(-0.5 * gap) for gap in deltas(aic)]
    return pd.Series(odds) / sum(odds)""",
    "table": """
from itertools import combinations
def aic_table(formulas, data):
    rows = []
    for f in formulas:
        m = aiclab.fit(f, data)
        rows.append((m.formula, m.df, m.loglik, 2 * m.df - 2 * m.loglik))
    t = pd.DataFrame(sorted(rows, key=lambda r: r[3]), columns=["formula", "df", "loglik", "AIC"])
    return t.assign(delta=deltas(t.AIC), weight=akaike_weights(t.AIC)).round(3)
names = ["Max.Temp", "Min.Temp", "Elevation"]
subsets = [subset for k in range(4) for subset in combinations(names, k)]
snow_formulas = ["Snow.Depth~" + "+".join(("1", *subset)) for subset in subsets]
""",
    "ranking": """
r = aiclab.dredge("Trout ~ .", streams.drop(columns="Raffle"))
top_terms, top_weight = r[0].terms[::-1], round(r.table.weight.max(), 2)
mean_only_delta, near_ties = round(r.table.delta[1], 2), len(r.table.query("delta < 2"))""",
    "useless": """
def uninformative_terms(response, terms, data):
    full = aiclab.fit(f"{response} ~ {'+'.join(terms)}", data)
    less = {t: aiclab.fit(full.formula + f" - {t}", data) for t in terms}
    return [t for t in terms if full.loglik - less[t].loglik < 1]
longer = aiclab.fit("Trout ~ Raffle + " + "+".join(top_terms), streams)
raffle_increase = round(longer.loglik - r[0].loglik, 2)
raffle_change = round(longer.aic - r[0].aic, 2)
""",
}

# name: (replacement, original text of the solution, expected loss by test, a phrase from each
# mistake that the feedback must name)
MISTAKES = {
    "no half": ("-deltas(aic))", "-deltas(aic) / 2)", {"evidence-test": 2.5}, ["divide Δ by 2"]),
    "overflow": ("-aic / 2)", "-deltas(aic) / 2)", {"evidence-test": 1}, ["rounds to zero"]),
    "size of AIC": (
        "abs(aic) - abs(aic).min()",
        "aic - aic.min()",
        {"evidence-test": 2},
        ["absolute values"],
    ),
    "no mean-only": ('["Elevation", ', '["1", "Elevation", ', {"table-test": 1}, ["mean-only"]),
    "unsorted": (
        "table",
        'table.sort_values("AIC", ignore_index=True)',
        {"table-test": 2},
        ["Sort them"],
    ),
    "no sigma": ("model.df - 1 for", "model.df for", {"table-test": 1}, ["1 too low"]),
    "library": (
        "aiclab.compare(formulas, data).table",
        'table.sort_values("AIC", ignore_index=True)',
        {"table-test": 4},
        [],
    ),
    "top left out": ("< 2).sum() - 1", "< 2).sum()", {"ranking-test": 1}, ["leaves out the top"]),
    "AIC for Δ": (
        "streams).aic",
        "streams).aic - ranking.best.aic",
        {"ranking-test": 1},
        ["that model's AIC"],
    ),
    "wrong way round": (
        "ranking.best.aic - with_raffle.aic",
        "with_raffle.aic - ranking.best.aic",
        {"useless-test": 1},
        ["wrong sign"],
    ),
    "within 2": ("< whole + 2]", "< whole]", {"useless-test": 1}, ["less than 2"]),
    "no empty model": (")}", ") or '1'}", {"useless-test": 0.5}, ["not for one"]),
    "p-value": (
        "Shade is significant (p < 0.001). The survey",
        "The survey",
        {"rule": 3},
        [],
    ),
}


def test_solution_earns_full_marks_without_notes():
    result = harness.grade_answers("hw2", draws_figures=True)
    assert (
        harness.sum_marks(result),
        harness.list_error_messages(result),
        result.notes,
        result.findings,
    ) == (20, [], [], [])
    assert all(score.passed for score in result.visible_scores.values())
    assert sum("image/png" in o.get("data", {}) for p in result.cells for o in p.outputs) == 2
    assert harness.get_autograder("hw2").isolated
    assert compute_answer_digests(result).keys() == {
        s.name for s in harness.get_source("hw2").assignment.graded_specs
    }
    rubric = rules.check_text(harness.get_source("hw2").rubrics["report"])
    assert all(finding.severity == "advice" for finding in rubric)


@pytest.mark.parametrize("student_id", ["a1", "B 2", 300, "zoë", ""])
def test_correct_answers_earn_full_marks_for_any_id(student_id):
    answers = ALTERNATIVE_ANSWERS if student_id in ("a1", 300) else {}
    result = harness.grade_answers("hw2", WITHOUT_PLOTS | answers, student_id=student_id)
    assert not harness.get_lost_marks(result), (
        harness.list_failed_claims(result),
        harness.list_error_messages(result),
    )


def test_shadowing_builtins_loses_no_marks():
    shadowing = [("# raffle_increase = ...", "sum, sorted, abs = 0, [], 1")]
    assert not harness.get_lost_marks(harness.grade_answers("hw2", WITHOUT_PLOTS, edits=shadowing))


def test_blank_notebook_earns_zero():
    assert harness.sum_marks(harness.grade_answers("hw2", blank=True)) == 0


def test_values_from_another_id_earn_zero():
    copied = [("dredge(starting, streams)", "dredge(starting, streams := survey('friend'))")]
    failed_claims = " ".join(
        harness.list_failed_claims(harness.grade_answers("hw2", WITHOUT_PLOTS, edits=copied))
    )
    for name in ("top_weight", "mean_only_delta", "raffle_increase", "raffle_change"):
        assert name in failed_claims


@pytest.mark.parametrize("mistake", MISTAKES)
def test_typical_mistake_loses_expected_marks_and_is_named(mistake):
    check_typical_mistake("hw2", *MISTAKES[mistake], answers=WITHOUT_PLOTS)


def test_rebinding_provided_function_loses_no_marks():
    result = harness.grade_answers(
        "hw2", edits=[("top_terms = ", "survey = streams\ntop_terms = ")]
    )
    assert not harness.get_lost_marks(result) and not result.notes


def test_star_import_of_numpy_does_not_pass_wrong_answer():
    edits = [("raffle_increase = with", "from numpy import *\nraffle_gain = 5 + with")]
    assert harness.get_lost_marks(harness.grade_answers("hw2", edits=edits)) == {"useless-test": 1}


def test_hidden_test_variables_do_not_overwrite_student_helpers():
    answer = """
def gaps(aic): return aic - aic.min()
def shares(support): return support / support.sum()
level = 2
def deltas(aic): return gaps(aic)
def akaike_weights(aic): return shares(np.exp(-gaps(aic) / level))"""
    assert not harness.get_lost_marks(
        harness.grade_answers("hw2", WITHOUT_PLOTS | {"evidence": answer})
    )
