"""Reference values from R 4.5.3 with MuMIn 1.48.11 and MASS."""

import json

import pytest

import aiclab
from tests.datasets import DATA_DIRECTORY, load_dataset, normalize_terms

CASES = json.loads((DATA_DIRECTORY / "r_values.json").read_text())


def parametrize_cases(function_name):
    cases = [case for case in CASES if case["call"] == function_name]
    return pytest.mark.parametrize("case", cases, ids=[case["formula"] for case in cases])


def run_case(case):
    data = load_dataset(case["data"])
    data = data.drop(data.index[case["drop_positions"]])
    result = getattr(aiclab, case["call"])(case["formula"], data, **case["options"])
    tolerance = 1e-4 if case["options"].get("family") == "negbin" else 1e-6
    return result, case["expect"], lambda value: pytest.approx(value, rel=tolerance, abs=1e-9)


@parametrize_cases("fit")
def test_fit_matches_r(case):
    model, expected, approx = run_case(case)
    for name, value in expected.items():
        actual = list(model.fitted[: len(value)]) if name == "fitted_head" else getattr(model, name)
        assert actual == approx(value), name


@parametrize_cases("dredge")
def test_dredge_matches_mumin(case):
    ranking, expected, approx = run_case(case)
    assert len(ranking) == expected["models"]
    assert (ranking.table.delta < 2).sum() == expected["within_2"]
    for index, row in enumerate(expected["top"]):
        actual = ranking.table.rename(columns={ranking.criterion: "score"}).iloc[index]
        assert actual.name == row["number"]
        assert normalize_terms(ranking[index].terms) == normalize_terms(row["terms"])
        assert ranking[index].formula == actual["formula"]
        for name in ("df", "loglik", "score", "delta", "weight"):
            assert actual[name] == approx(row[name]), name


@parametrize_cases("step")
def test_step_matches_r(case):
    path, expected, approx = run_case(case)
    assert [(move[0], normalize_terms(move[2:])) for move in path.moves] == [
        (move[0], normalize_terms(move[2:])) for move in expected["moves"]
    ]
    assert path.scores == approx(expected["path_scores"])
    assert normalize_terms(path.best.terms) == normalize_terms(expected["terms"])
    assert path.best.aic == approx(expected["aic"])


@pytest.mark.parametrize("case", json.loads((DATA_DIRECTORY / "mumin_averages.json").read_text()))
def test_averages_match_model_avg(case):
    data = load_dataset(case["data"])
    ranking = aiclab.dredge(case["formula"], data, **case["options"])
    averaged = ranking.predict(data.head(3), se=True)
    assert list(averaged.estimate) == pytest.approx(case["predicted"])
    assert list(averaged.se) == pytest.approx(case["predicted_se"], rel=1e-5)
    assert list(ranking.predict(data.head(3))) == pytest.approx(case["predicted"])
    assert dict(ranking.summed_weights()) == pytest.approx(case["summed"])
    assert ranking.evidence_ratio(*ranking.table.index[:2]) == pytest.approx(case["top_ratio"])
    coefficients = ranking.averaged_coefficients().rename({"Intercept": "(Intercept)"})
    for column in ("full", "full_se", "conditional", "conditional_se"):
        assert dict(coefficients[column]) == pytest.approx(case[column], rel=1e-5)


def test_model_numbers_sort_power_next_to_its_column():
    ranking = aiclab.dredge("mpg ~ hp + I(hp^2) + am", load_dataset("mtcars"))
    assert list(ranking.table.index[:3]) == [8, 4, 7]
