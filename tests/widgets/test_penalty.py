from functools import cache
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aiclab
from aiclab.widgets import penalty


@cache
def compute_minus_2_logliks(name):
    """Compute -2 log L for every subset, by ordinary least squares."""
    data, response = aiclab.load(name), penalty.FORMULAS[name][0]
    y, nobs, results = data[response], len(data), {}
    for size in range(5):
        for terms in combinations(data.columns.drop(response), size):
            x = np.column_stack([np.ones(nobs), data[list(terms)]]).astype(float)
            variance = ((y - x @ np.linalg.lstsq(x, y)[0]) ** 2).mean()
            results[terms] = nobs * (np.log(2 * np.pi * variance) + 1)
    return results


@given(st.sampled_from(["cement", "paramo"]), st.floats(0, 60))
def test_selected_size_matches_exhaustive_search_and_penalty_range(name, k):
    scores = {
        terms: minus_2_loglik + k * (len(terms) + 2)
        for terms, minus_2_loglik in compute_minus_2_logliks(name).items()
    }
    best, models = min(scores, key=scores.get), penalty.find_best_models(name)
    size = models.select_size(k)
    assert set(models.names[size].split(" + ")) == (set(best) or {"mean only"})
    assert models.compute_scores(k)[size] == pytest.approx(scores[best])
    ranges = [models.get_penalty_range(index) for index in range(5)]
    assert [index for index, (low, high) in enumerate(ranges) if low <= k <= high] == [size]


def test_criterion_selections_match_r():
    cement = penalty.find_best_models("cement")
    selected = [
        cement.names[cement.select_size_by_criterion(name)] for name in ("AIC", "AICc", "BIC")
    ]
    assert selected == ["x1 + x2 + x4", "x1 + x2", "x1 + x2"]


def test_selected_model_updates_with_controls():
    panel = penalty.show()
    assert "Selected: x1 + x2 + x4, for any k from 0.03 to 2.45" in panel.output.value
    panel.controls["k"].value = 2.5
    assert "Selected: x1 + x2, for" in panel.output.value
    panel.controls["dataset_name"].value = "paramo"
    assert "Selected: AR + DEc, for" in panel.output.value
    panel.controls["k"].value = 10
    assert "Selected: mean only" in panel.output.value and "upwards" in panel.output.value
