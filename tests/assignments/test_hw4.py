"""hw4: full marks for an alternative answer, and the expected loss for each mistake."""

import pytest

from tests.assignments.inspection import (
    check_typical_mistake,
    compute_lost_marks,
    evaluate_in_solution,
)
from tests.grading import harness

pytestmark = pytest.mark.slow

ALTERNATIVE_ANSWERS = {
    "score": """
def score(data, response, terms):
    centred = data - data.mean()
    y, x = centred[response].values, centred[list(terms)].values
    left = y - x @ np.linalg.solve(x.T @ x, x.T @ y)
    return len(y) * np.log(left @ left / len(y)) + 2 * len(terms) + 2""",
    "neighbours": """
def neighbours(terms, scope, direction):
    barred = {"forward": "-", "backward": "+", "both": ""}[direction]
    signs = {term: "-" if term in terms else "+" for term in reversed(scope)}
    return {sign + t: tuple(set(terms) ^ {t}) for t, sign in signs.items() if sign != barred}""",
    "search": """
def stepwise(data, response, start, direction):
    options = neighbours(start, [c for c in data if c != response], direction)
    table = [(score(data, response, terms), move) for move, terms in options.items()]
    move = min([(score(data, response, start), ""), *table])[1]
    if not move:
        return (), set(start)
    later, terms = stepwise(data, response, options[move], direction)
    return (move, *later), terms""",
    "own": """
down = aiclab.step("Crime ~ .", states, direction="backward").best
up = aiclab.step("Crime ~ 1", states, direction="forward", upper="Crime ~ .").best
table = aiclab.dredge("Crime ~ .", states).table
backward_terms, forward_terms, near_ties = down.terms, set(up.terms), len(table.query("delta < 2"))
backward_delta, forward_delta = (round(m.aic - table.AIC.min(), 2) for m in (down, up))""",
    "traps": """
def masked(n, rng):
    a = rng.uniform(0, 100, n)
    b = -a + rng.normal(size=n)
    return pd.DataFrame(dict(a=a, b=b, c=rng.random(n), y=a + b + rng.normal(size=n)))
def decoy(n, rng):
    data = pd.DataFrame(rng.normal(size=(n, 4)), columns=["c", "b", "a", "y"])
    return data.assign(y=data.y + 3 * (data.a - data.b), c=data.c + 2 * (data.b - data.a))""",
}

# name: (replacement, original text of the solution, expected loss by test, a phrase from each
# mistake that the feedback must name)
MISTAKES = {
    "sigma counted": (
        "2 * (p + 1)",
        "2 * p",
        {"score-test": 2, "own-test": 1.5},
        ["2 too high", "different scales"],
    ),
    "never adds back": (
        '"both": drops}',
        '"both": drops | additions}',
        {"neighbours-test": 1, "search-test": 2},
        ["one direction", "never reverses"],
    ),
    "needs a gain of 2": (
        ">= score(data, response, terms) - 2:",
        ">= score(data, response, terms):",
        {"search-test": 4.5, "own-test": 1},
        ["less than 2"],
    ),
    "no moves left": (
        "while [options := neighbours(terms, scope, direction)]:",
        "while options := neighbours(terms, scope, direction):",
        {"search-test": 1},
        ["no move is left"],
    ),
    "mixed scales": ("best.aic", "best.extract_aic", {"own-test": 1.5}, ["different scales"]),
    "a friend's states": (
        'states = states_for("friend")\nbackward_terms = ',
        "backward_terms = ",
        {"own-test": 3},
        [],
    ),
    "nothing masked": (
        "= shared + gap, shared - gap",
        "= shared + 0.03 * gap, shared - 0.03 * gap",
        {"traps-test": 2},
        ["on its own"],
    ),
    "a real c": (
        '"y": c + 0.5 * noise',
        '"y": a + b + 0.5 * noise',
        {"traps-test": 2},
        ["c still improves"],
    ),
    "no noise": ('"y": gap,', '"y": gap + 0.5 * noise,', {"traps-test": 2}, ["no noise"]),
}


def test_alternative_answer_earns_full_marks():
    result = harness.grade_answers("hw4", ALTERNATIVE_ANSWERS, student_id="another")
    assert not harness.get_lost_marks(result), (
        harness.list_failed_claims(result),
        harness.list_error_messages(result),
        result.findings,
    )
    assert all(score.passed for score in result.visible_scores.values())


@pytest.mark.parametrize("mistake", MISTAKES)
def test_typical_mistake_loses_expected_marks_and_is_named(mistake):
    check_typical_mistake("hw4", *MISTAKES[mistake])


def test_aliased_library_search_earns_zero():
    answer = """
from aiclab.selection.stepwise import step as walk
def stepwise(data, response, start, direction):
    first = " + ".join([f"{response} ~ 1", *start])
    path = walk(first, data, direction=direction, upper=f"{response} ~ .")
    return path.moves, list(path.best.terms)"""
    assert compute_lost_marks("hw4", {"search": answer}) == {"search-test": 6}


def test_rubric_names_searches_that_find_best_subset():
    expression = """[
        sum(
            sorted(aiclab.step(start, data, upper="y ~ .").best.terms) == ["a", "b"]
            for data in (generate(80, np.random.default_rng(seed)) for seed in range(20))
        ) > 10
        for generate in (masked, decoy)
        for start in ("y ~ .", "y ~ 1")
    ]"""
    assert evaluate_in_solution("hw4", expression) == [True, False, True, True]


@pytest.mark.parametrize(("gap", "loss"), [(0.03, 0), (0.06, 0), (0.12, 1.5), (1, 2)])
def test_hidden_and_visible_marks_agree_for_generated_data(gap, loss):
    result = harness.grade_answers("hw4", edits=[("0.03 * gap", f"{gap} * gap")])
    assert harness.get_lost_marks(result).get("traps-test", 0) == loss
    assert result.visible_scores["traps-test"].marks == 4 - loss


def test_unseeded_generator_loses_marks():
    edits = [("blur, noise = rng.normal", "blur, noise = np.random.default_rng().normal")]
    assert compute_lost_marks("hw4", edits=edits) == {"traps-test": 2}


def test_best_subset_given_as_both_results_loses_delta_marks():
    answer = """
backward_terms = forward_terms = aiclab.dredge("Crime ~ .", states).best.terms
backward_delta = forward_delta = near_ties = 0"""
    assert compute_lost_marks("hw4", {"own": answer})["own-test"] >= 2.5
