"""hw1: full marks for an alternative answer, and the expected loss for each mistake."""

import pytest

from tests.assignments.inspection import (
    check_typical_mistake,
    compute_lost_marks,
)
from tests.grading import harness

pytestmark = pytest.mark.slow

ALTERNATIVE_ANSWERS = {
    "likelihood": """
import math
def loglik(y, fitted, sigma):
    shares = [-math.log(sigma) - (a - b) ** 2 / (2 * sigma**2) for a, b in zip(y, fitted)]
    return round(sum(shares) - len(y) / 2 * math.log(2 * math.pi), 2)
def best_sigma(y, fitted):  # A hidden test uses this name too.
    return np.square(y - fitted).mean() ** 0.5
def max_loglik(y, fitted):
    return -len(y) / 2 * (np.log(2 * np.pi * best_sigma(y, fitted) ** 2) + 1)""",
    "count": """
def count_df(predictors):
    if predictors.shape[1] == 0:
        return 2.0
    return pd.get_dummies(predictors, drop_first=True).shape[1] + 2.0""",
    "aic": """
def least_squares(y, predictors):
    predictors["one"] = 1.0
    return predictors @ np.linalg.solve(predictors.T @ predictors, predictors.T @ y)
def aic(y, predictors):
    n, p = len(y), predictors.shape[1] + 1
    rss = ((y - least_squares(y, predictors.copy())) ** 2).sum()
    return n * np.log(2 * np.pi * rss / n) + n + 2 * (p + 1)""",
    "promise": """
def score_new_data(y, predictors, new_y):
    centre = least_squares(y, predictors.copy())
    return -2 * norm(centre, np.std(y - centre)).logpdf(new_y).sum()
found = {k: aic(vineyards.Yield.values, vineyards[v]) for k, v in candidates.items()}
scores = pd.Series(found).sort_values().round(1)""",
}

# name: (replacement, original text of the solution, expected loss by test, a phrase from each
# mistake that the feedback must name)
MISTAKES = {
    "underflow": (
        "np.log(norm.pdf(y, fitted, sigma).prod() + 1e-320)",
        "norm.logpdf(y, fitted, sigma).sum()",
        {"likelihood-test": 0.5},
        ["thousands"],
    ),
    "n - 1": (
        "np.sqrt(np.sum((y - fitted) ** 2) / (len(y) - 1))\n    return loglik",
        "np.sqrt(np.mean((y - fitted) ** 2))\n    return loglik",
        {"likelihood-test": 2, "aic-test": 1},
        ["less than n"],
    ),
    "no sigma": (
        "1 + slopes",
        "1 + slopes + 1",
        {"count-test": 1.5, "aic-test": 1},
        ["1 too low", "2 too low"],
    ),
    "every level": (
        "column.nunique()",
        "column.nunique() - 1",
        {"count-test": 1.5},
        ["every level"],
    ),
    "penalty of 1": ("+ count_df(", "+ 2 * count_df(", {"aic-test": 3.5}, ["adds 1"]),
    "always 14 rows": (
        "41.73",
        "n * np.log(2 * np.pi) + n + 2",
        {"scales-test": 1.5},
        ["14 páramo"],
    ),
    "refitted": (
        "-2 * max_loglik(new_y, fitted)",
        "-2 * loglik(new_y, fitted, sigma_hat)",
        {"promise-test": 2},
        ["σ again"],
    ),
    "a friend's data": (
        '{k: aic((v := vineyards_for("friend")[0]).Yield.values, v[c]) for k, c in',
        "{name: aic(yields, vineyards[columns]) for name, columns in",
        {"promise-test": 1},
        ["your own vineyards"],
    ),
    "statsmodels": (
        "__import__('statsmodels.api').api.OLS(y, X).fit().fittedvalues",
        "X @ np.linalg.lstsq(X, y)[0]",
        {"aic-test": 5, "promise-test": 2},
        [],
    ),
}


def test_alternative_answer_earns_full_marks():
    result = harness.grade_answers("hw1", ALTERNATIVE_ANSWERS, student_id="another")
    assert not harness.get_lost_marks(result), (
        harness.list_failed_claims(result),
        harness.list_error_messages(result),
        result.findings,
    )
    assert all(score.passed for score in result.visible_scores.values())


@pytest.mark.parametrize("mistake", MISTAKES)
def test_typical_mistake_loses_expected_marks_and_is_named(mistake):
    check_typical_mistake("hw1", *MISTAKES[mistake])


def test_library_call_inside_helper_earns_zero():
    answer = """
from aiclab import fit as regress
def helper(y, predictors):
    return regress(" + ".join(["y ~ 1", *predictors]), predictors.assign(y=y))
least_squares = lambda y, predictors: helper(y, predictors).fitted
aic = lambda y, predictors: helper(y, predictors).aic"""
    assert compute_lost_marks("hw1", {"aic": answer})["aic-test"] == 5


def test_loglik_ignoring_sigma_earns_no_follow_through_marks():
    answer = "loglik = max_loglik = lambda y, *_: y.sum()"
    assert compute_lost_marks("hw1", {"likelihood": answer})["likelihood-test"] == 4
