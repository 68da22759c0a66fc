"""hw5: full marks for an alternative answer, and the expected loss for each mistake."""

import pytest

from tests.assignments.inspection import (
    check_typical_mistake,
    grade_with_added_cell,
)
from tests.grading import harness

pytestmark = pytest.mark.slow

ALTERNATIVE_ANSWERS = {
    "stars": """
def false_positive_share(fits, slopes):
    found = []
    for term in slopes[slopes == 0].index:
        p = 2 * (1 - stats.t.cdf(abs(fits.estimate[term] / fits.se[term]), fits.residual_df))
        found += [value < 0.05 for value in p if not np.isnan(value)]
    return round(sum(found) / len(found), 3)""",
    "coverage": """
def coverage(fits, slopes, level=0.95):
    estimate, se = (x.drop(columns="Intercept").values for x in (fits.estimate, fits.se))
    lower, upper = stats.t.interval(level, fits.residual_df.reshape(-1, 1), estimate, se)
    return ((lower < slopes.values) & (slopes.values < upper))[~np.isnan(se)].mean()""",
    "audit": """
def analyse(formula, data, responses, procedure):
    rows = np.arange(len(data))
    choose, fit = np.split(rows, [len(rows) // 2]) if procedure == "split" else (rows, rows)
    kept = None if procedure == "fixed" else Runs(formula, data, responses, choose).step()
    return Runs(formula, data, responses, fit).fit(kept)
simulated = {r: analyse("Output ~ .", offices, responses, r) for r in ("split", "search", "fixed")}
false_positives = pd.Series({r: false_positive_share(f, slopes) for r, f in simulated.items()})
covered = pd.Series({r: coverage(f, slopes) for r, f in simulated.items()}).round(3)
print("Share with p < 0.05:", false_positives)""",
    "stability": """
kept = Runs("Output ~ .", offices, rows=resamples).step()
frequency = (kept.sum() / 300).round(2).sort_values().to_dict()
again = sum(set(kept.columns[row]) == set(selected.terms) for row in kept.values)""",
    "referee": """
faults = {"1": "Truth",
          "2": "Test",
          "3": "Validation",
          "4": "Test",
          "6": "Cause",
          "8": "Truth",
          "11": "Test"}""",
}

# name: (replacement, original text of the solution, expected loss by test, a phrase from each
# mistake that the feedback must name)
MISTAKES = {
    "one tail": ("p = stats.t.sf", "p = 2 * stats.t.sf", {"stars-test": 3}, ["one tail"]),
    "dropped terms counted": (
        "p.size",
        "np.isfinite(p).sum()",
        {"stars-test": 1.5},
        ["search dropped"],
    ),
    "real terms counted": (
        "slopes.index\n",
        "slopes.index[slopes == 0]\n",
        {"stars-test": 3},
        ["not zero"],
    ),
    "1.96": (
        "1.96",
        "stats.t.ppf((1 + level) / 2, fits.residual_df)",
        {"coverage-test": 3},
        ["1.96", "every level"],
    ),
    "lesson 8's function, pasted": (
        "0.975",
        "(1 + level) / 2",
        {"coverage-test": 3},
        ["every level"],
    ),
    "split, tested on the same half": (
        "first.fit(",
        "second.fit(",
        {"audit-test": 1.5},
        ["same half"],
    ),
    "the promised coverage, guessed": (
        'covered = {"fixed": 0.95, "search": 0.86, "split": 0.955}  # ',
        "covered = ",
        {"audit-test": 0.5},
        ["your own functions"],
    ),
    "a share for a count": (
        ".all(axis=1).mean()",
        ".all(axis=1).sum()",
        {"stability-test": 1},
        ["is a share"],
    ),
    "interval passed": ("", '"excludes": "test", ', {"referee-test": 1}, ["uses no p-value"]),
    "p = 6 labelled": (
        '{"With p": "test", "will add"',
        '{"will add"',
        {"referee-test": 1},
        ["count of coefficients"],
    ),
    "everything labelled": (
        'keywords = {"": "test"}\nfaults = {\n',
        "faults = {\n",
        {"referee-test": 5},
        ["count of coefficients", "description of size", "Akaike weight", "optimistic"],
    ),
    "a friend's numbers": (
        'report_for("friend")',
        "report_for(student_id)",
        {"referee-test": 5},
        ["uses no p-value", "negative result", "count of coefficients", "Akaike", "optimistic"],
    ),
}


def test_alternative_answer_earns_full_marks():
    result = harness.grade_answers("hw5", ALTERNATIVE_ANSWERS, student_id="another")
    assert not harness.get_lost_marks(result), (
        harness.list_failed_claims(result),
        harness.list_error_messages(result),
        result.findings,
    )
    assert all(score.passed for score in result.visible_scores.values())


@pytest.mark.parametrize("mistake", MISTAKES)
def test_typical_mistake_loses_expected_marks_and_is_named(mistake):
    check_typical_mistake("hw5", *MISTAKES[mistake])


def test_student_cannot_exempt_cell():
    source = "selected.to_statsmodels().pvalues"
    result = grade_with_added_cell("hw5", source, metadata={"tags": ["exhibit"]})
    assert harness.get_lost_marks(result) == {"rule": 3}


def test_shares_averaged_over_terms_fail_visible_test():
    pooled = "(p < 0.05).sum() / np.isfinite(p).sum()"
    result = harness.grade_answers(
        "hw5", edits=[(pooled, "((p < 0.05).sum(0) / np.isfinite(p).sum(0)).mean()")]
    )
    assert (
        harness.get_lost_marks(result) == {"stars-test": 1.5}
        and not result.visible_scores["stars-test"].passed
    )
