"""hw3: full marks for an alternative answer, and the expected loss for each mistake."""

import pytest

from tests.assignments.inspection import (
    check_typical_mistake,
    compute_lost_marks,
    evaluate_in_solution,
)
from tests.assignments.test_every_assignment import STUDENT_IDS
from tests.grading import harness

pytestmark = pytest.mark.slow

STUDENT_ID = "20270104"  # whose papers 1, 3 and 4 have the faults pseudoreplication, curve and rows

ALTERNATIVE_ANSWERS = {
    "tools": """
from math import log
def aic_difference(response, terms_a, terms_b, data):
    data = data[list({response, *terms_a, *terms_b})].dropna()
    score = lambda t: aiclab.fit(f"{response} ~ {'+'.join(t) or 1}", data).extract_aic
    return round(score(terms_a) - score(terms_b), 2)
def in_original_units(aic, derivative):
    return aic - sum(log(s * s) for s in derivative)""",
    "repair-1": """
pair = aiclab.compare([salmon_a.formula, salmon_b.formula], salmon.groupby("Tank").mean())
fault_1 = "Pseudoreplication "
difference_1 = round(pair.model(1).aic, 2) - round(pair.model(2).aic, 2)""",
    "repair-2": """
fault_2 = "RESPONSE"
difference_2 = van_a.aic + 2 * np.log(100 / vans.Economy**2).sum() * -1 - van_b.aic""",
    "repair-3": """
wheat = wheat[wheat.Seed.notna()]
fault_3 = "rows"
difference_3 = aiclab.fit(wheat_a.formula, wheat).bic - wheat_b.bic + np.log(len(wheat)) - 2""",
    "repair-4": """
curved = [aiclab.fit(f"Pressure ~ poly(Age, 2) + {x}", clinic).aic for x in ("Waist", "Sleep")]
fault_4, difference_4 = "curve", float(curved[0] - curved[1])""",
    "repair-5": """
fault_5, difference_5 = "scale", round(old_rule.extract_aic - search.scores[-1], 2)""",
}

# name: (replacement, original text of the solution, expected loss by test, a phrase from each
# mistake that the feedback must name)
MISTAKES = {
    "too few rows": (
        "dropna()",
        "dropna(subset=[response, *terms_a, *terms_b])",
        {"tools-test": 2.5, "repair-4-test": 1.5},
        ["neither model uses", "neither model uses"],
    ),
    "no absolute value": (
        "np.log(np.where(derivative > 0, derivative, np.nan))",
        "np.log(np.abs(derivative))",
        {"tools-test": 0.5, "repair-2-test": 1.5},
        ["absolute value", "NaN"],
    ),
    "the library": (
        "aiclab.compare([a.formula, b.formula], data).model(1).aic - b.aic",
        "a.aic - b.aic",
        {"tools-test": 2.5},
        [],
    ),
    "one fish a tank": (".first()", ".mean()", {"repair-1-test": 1.5}, ["one row from each unit"]),
    "the derivative of the log": (
        '1 / vans["Litres"].to_numpy()',
        '-100 / vans["Litres"].to_numpy() ** 2',
        {"repair-2-test": 1.5},
        ["derivative of log y"],
    ),
    "wrong name": (
        '= "outlier", data.assign',
        '= "curve", data.assign',
        {"repair-3-test": 1},
        ["named “outlier”"],
    ),
    "square in one": (
        "= terms_a,",
        '= [*terms_a, "Square"],',
        {"repair-3-test": 1.5},
        ["only one model"],
    ),
    "wrong way round": (
        "search.best.aic - old_rule.aic",
        "old_rule.aic - search.best.aic",
        {"repair-5-test": 1.5},
        ["wrong sign"],
    ),
}


def test_alternative_answer_earns_full_marks():
    result = harness.grade_answers("hw3", ALTERNATIVE_ANSWERS, student_id="another")
    assert not harness.get_lost_marks(result), (
        harness.list_failed_claims(result),
        harness.list_error_messages(result),
        result.findings,
    )
    assert all(score.passed for score in result.visible_scores.values())


@pytest.mark.parametrize("mistake", MISTAKES)
def test_typical_mistake_loses_expected_marks_and_is_named(mistake):
    check_typical_mistake("hw3", *MISTAKES[mistake], student_id=STUDENT_ID)


def test_answers_from_another_id_earn_only_shared_diagnoses():
    pairs = ", ".join(f"(fault_{i}, round(float(difference_{i}), 2))" for i in range(1, 6))
    values = evaluate_in_solution("hw3", f"[{pairs}]", student_id="friend")
    copied = {
        f"repair-{i}": f"fault_{i}, difference_{i} = {pair}" for i, pair in enumerate(values, 1)
    }
    lost = compute_lost_marks("hw3", copied, student_id=STUDENT_ID)
    assert list(lost.values()) == [1.5, 1.5, 2.5, 2.5, 1.5]


def test_student_ids_cover_every_variant():
    faults = [
        evaluate_in_solution("hw3", "[fault_1, fault_3, fault_4]", student_id=student_id)
        for student_id in STUDENT_IDS
    ]
    assert [len(set(paper_faults)) for paper_faults in zip(*faults, strict=True)] == [3, 3, 3]
