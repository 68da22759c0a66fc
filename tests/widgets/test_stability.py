import re

import numpy as np
import pandas as pd
import pytest

import aiclab
from aiclab.widgets import stability


def parse_readouts(html):
    return re.findall(r"<b>(.*?)</b>", html)


@pytest.mark.parametrize(("method", "criterion"), [("nonparametric", "AIC"), ("parametric", "BIC")])
def test_bootstrap_selection_matches_individual_searches(method, criterion):
    data = stability.load_data_with_noise(3)
    model = aiclab.step("Crime ~ .", data, criterion=criterion).best
    included = stability.bootstrap_selection(data, model, method, criterion, seed=5)
    rng = np.random.default_rng([5, 1])
    if method == "nonparametric":
        samples = [data.iloc[rows] for rows in rng.integers(47, size=(4, 47))]
    else:
        samples = [data.assign(Crime=rng.normal(model.fitted, model.sigma)) for _ in range(4)]
    for run_index, sample in enumerate(samples):
        best = aiclab.step("Crime ~ .", sample, criterion=criterion).best
        assert set(included.columns[included.loc[run_index]]) == set(best.terms)


def test_readouts_and_chart_count_included_terms():
    included = pd.DataFrame({"Ed": [True] * 100, "Pop": False, "Noise": [True] * 30 + [False] * 70})
    html = stability.build_summary(included, aiclab.fit("Crime ~ Ed", aiclab.load("uscrime")))
    assert parse_readouts(html) == ["70 of 100", "2", "1.3", "30%"]
    assert "above 1 of 2 predictors" in html
    tiles = {
        color: re.search(rf'd="([^"]*)" class="solid {color}"', html[html.index("<svg w") :])
        for color in ["blue", "orange"]
    }
    assert {color: match[1].count("M") for color, match in tiles.items()} == {
        "blue": 100,
        "orange": 30,
    }


@pytest.mark.slow
def test_readouts_match_lesson_text():
    panel = stability.show()
    match_count, distinct_count, mean_term_count, _ = parse_readouts(panel.output.value)
    assert int(match_count.split()[0]) < 5 and int(distinct_count) > 80

    frequencies = []
    for _ in range(10):
        panel.controls["noise_seed"].click()
        frequencies.append(int(parse_readouts(panel.output.value)[3].rstrip("%")))
    assert min(frequencies) > 25 and max(frequencies) > 60

    before = panel.output.value
    panel.controls["bootstrap_seed"].click()
    assert panel.output.value != before

    panel.controls["method"].value = "parametric"
    assert int(parse_readouts(panel.output.value)[0].split()[0]) < 20
    panel.controls["criterion"].value = "BIC"
    assert float(parse_readouts(panel.output.value)[2]) < float(mean_term_count) - 2


def test_noise_column_is_independent_of_simulated_errors():
    panel = stability.show()  # both seeds are 0
    panel.controls["method"].value = "parametric"
    assert int(parse_readouts(panel.output.value)[3].rstrip("%")) < 50
