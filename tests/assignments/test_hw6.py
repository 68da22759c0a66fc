"""hw6: full marks for an alternative answer, and the expected loss for each mistake."""

import pytest

from tests.assignments.inspection import (
    check_typical_mistake,
)
from tests.grading import harness

pytestmark = pytest.mark.slow

ALTERNATIVE_ANSWERS = {
    "declare": """
usable = set(orchards.columns) - {"Bees", "Fruit", "Grant"}
core = "Bees~poly(Temp, 2)+Woods+Nests"
candidates = {
    "full": core + "+Organic*Flowers+Wind+Soil+Size",
    "sprays": core + "+Organic",
    "food": core + "+Flowers",
    "core": core,
    "mean only": "Bees~1",
}
criterion = 'BIC'""",
    "check": """
counts = aiclab.fit(candidates["full"], orchards, family="poisson")
pearson = ((orchards.Bees - counts.fitted) ** 2 / counts.fitted).sum()
c_hat, family = round(pearson / (160 - counts.df), 2), 'negbin'""",
    "rank": """
bic = {k: aiclab.fit(f, orchards, family=family).bic for k, f in candidates.items()}
deltas = {k: round(value - min(bic.values()), 2) for k, value in bic.items()}
top_weight = 1 / sum(np.exp(-gap / 2) for gap in deltas.values())""",
    "forecast": """
def forecast(training, new):
    r = aiclab.compare(list(candidates.values()), training, family="negbin", criterion="BIC")
    return sum(w * r[i].predict(new) for i, w in enumerate(r.table.weight)).round(1).tolist()""",
    "validate": """
def cv_rmse(procedure, data, folds):
    parts = [part for _, part in data.groupby(folds)]
    misses = [part.Bees - procedure(data.drop(part.index), part) for part in parts]
    return (pd.concat(misses) ** 2).mean() ** 0.5""",
    "explain": """
adjust_for = ("Woods", "Wind", "Organic")
m = aiclab.fit("Bees ~ Woods + Wind + Organic + Flowers", orchards, family="negbin")
ratio = round(np.exp(m.coefficients["Flowers"]) ** 10, 2)""",
}

# name: (replacement, original text of the solution, expected loss by test, a phrase from each
# mistake that the feedback must name)
MISTAKES = {
    "a predictor that comes too late": (
        '"Size", "Fruit"]\nhabitat, climate = "Fruit + ',
        '"Size"]\nhabitat, climate = "',
        {"declare-test": 2, "forecast-test": 3},
        ["after the May count"],
    ),
    "no curve": ('"Temp"\n', '"Temp + I(Temp^2)"\n', {"forecast-test": 1.5}, ["linear in Temp"]),
    "Poisson": ('family = "poisson"', 'family = "negbin"', {"check-test": 1}, ["Poisson family"]),
    "not the declared criterion": (
        "orchards, family=family)\ndeltas",
        "orchards, family=family, criterion=criterion)\ndeltas",
        {"rank-test": 2},
        ["different criterion"],
    ),
    "a friend's orchards": (
        'orchards = orchards_for("friend")\nc_hat = ',
        "c_hat = ",
        {"check-test": 1, "rank-test": 2, "explain-test": 1},
        [],
    ),
    "no averaging": (
        ").best.predict(new)",
        ").predict(new)",
        {"forecast-test": 2},
        ["only the best model"],
    ),
    "the whole register": (
        'candidates, pd.read_csv("orchards.csv"),',
        "candidates, training,",
        {"forecast-test": 5},
        ["ignores training"],
    ),
    "trained on every row": (
        "procedure(data,",
        "procedure(data[~left_out],",
        {"validate-test": 2.5},
        ["all the rows"],
    ),
    "the mediator": (
        '= ["Nests", "Organic", "Woods"]',
        '= ["Organic", "Woods"]',
        {"explain-test": 1.5},
        ["mediator"],
    ),
    "one point of flowers": (
        "ratio = np.exp(",
        "ratio = np.exp(10 * ",
        {"explain-test": 1},
        ["1 percentage point"],
    ),
}


def test_alternative_answer_earns_full_marks():
    result = harness.grade_answers("hw6", ALTERNATIVE_ANSWERS, student_id="another")
    assert not harness.get_lost_marks(result), (
        harness.list_failed_claims(result),
        harness.list_error_messages(result),
        result.findings,
    )
    assert all(score.passed for score in result.visible_scores.values())


@pytest.mark.parametrize("mistake", MISTAKES)
def test_typical_mistake_loses_expected_marks_and_is_named(mistake):
    check_typical_mistake("hw6", *MISTAKES[mistake])


def test_formula_may_subtract_unavailable_columns():
    full = 'f"Bees ~ {habitat} + {climate} + Wind + Soil"'
    result = harness.grade_answers("hw6", edits=[(full, '"Bees ~ . - Fruit - Grant + I(Temp^2)"')])
    assert not harness.get_lost_marks(result) and all(
        score.passed for score in result.visible_scores.values()
    )
    result = harness.grade_answers("hw6", edits=[(full, '"Bees ~ . + I(Temp^2)"')])
    assert "Fruit + Grant" in result.visible_scores["declare-test"].parts[-1].hint
    assert harness.get_lost_marks(result)["declare-test"] == 1


def test_rmse_averaged_over_folds_fails_visible_test():
    pooled = 'np.sqrt(np.mean((data["Bees"] - predicted) ** 2))'
    by_fold = '(((data["Bees"] - predicted) ** 2).groupby(folds).mean() ** 0.5).mean()'
    result = harness.grade_answers("hw6", edits=[(pooled, by_fold)])
    assert (
        harness.get_lost_marks(result) == {"validate-test": 2.5}
        and not result.visible_scores["validate-test"].passed
    )
    assert "averages the RMSEs" in result.scores["validate-test"].mistakes[0]


def test_planned_model_and_assumptions_may_be_tested():
    edits = [
        ("ratio = np.exp(", "print(planned.to_statsmodels().pvalues)\nratio = np.exp("),
        (
            "It holds nests",
            "In the planned model, flowers were significant (p < 0.001). It holds nests",
        ),
        ("We ranked six", "A Shapiro-Wilk test of the residuals gave p = 0.41. We ranked six"),
        ("**Advice.**", "**Advice.** Wild bees play a significant role in pollination."),
    ]
    result = harness.grade_answers("hw6", edits=edits)
    assert not harness.get_lost_marks(result), result.findings
