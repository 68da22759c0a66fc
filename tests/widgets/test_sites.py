import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aiclab
from aiclab.widgets import sites

SITES = aiclab.load("snotel_standin")
DATA = sites.extract_site_data(SITES)
X = np.column_stack([np.ones(25), SITES[["Elevation", "Min.Temp", "Max.Temp"]]])
Y = SITES["Snow.Depth"].to_numpy()


def predict_depth(included):
    return X @ np.linalg.lstsq(X[included], Y[included])[0]


@settings(max_examples=10)
@given(st.sets(st.integers(1, 25), max_size=17))
def test_analysis_matches_dredge_and_leave_one_out_refits(excluded_rows):
    included = np.array([row not in excluded_rows for row in range(1, 26)])
    analysis, fitted = sites.analyze_sites(DATA, excluded_rows), predict_depth(included)
    ranking = aiclab.dredge("Snow.Depth ~ Elevation + Min.Temp + Max.Temp", SITES[included])
    assert np.sort(analysis.aic) == pytest.approx(ranking.best.aic + ranking.delta)
    assert analysis.residuals == pytest.approx(Y - fitted, abs=1e-6)
    variance = ((Y - fitted)[included] ** 2).sum() / (included.sum() - 4)
    for row, distance in analysis.cooks_distance.items():
        shift = fitted - predict_depth(included & (np.arange(1, 26) != row))
        assert distance == pytest.approx((shift[included] ** 2).sum() / (4 * variance), abs=1e-6)


def read_best_model(panel):
    return panel.output.value.split('<tr class="highlighted"><td>')[1].split("<")[0]


def read_cooks_distance(panel, row):
    return re.search(rf"Row {row}: Cook[^<]*(?:\s*<[^>]*>)+([^<]+)", panel.output.value)[1]


def test_best_model_changes_only_when_both_outliers_are_excluded():
    panel = sites.show(SITES)
    checkboxes = panel.controls["excluded_rows"].checkboxes
    assert read_best_model(panel) == "Elevation" and "204.1" in panel.output.value
    assert (read_cooks_distance(panel, 9), read_cooks_distance(panel, 22)) == ("0.97", "0.10")
    checkboxes["9"].value = True
    assert read_best_model(panel) == "Elevation"
    assert (read_cooks_distance(panel, 9), read_cooks_distance(panel, 22)) == ("left out", "0.50")
    checkboxes["22"].value = True
    assert read_best_model(panel) == "Elevation + Max.Temp" and "169.7" in panel.output.value


def test_panel_reports_too_few_sites_and_recovers():
    with pytest.warns(aiclab.AiclabWarning, match="synthetic stand-in"):
        panel = sites.show()
    initial_output = panel.output.value
    panel.controls["excluded_rows"].value = tuple(str(row) for row in range(1, 20))
    assert "Only 6 sites are left" in panel.output.value
    panel.controls["excluded_rows"].value = ()
    assert panel.output.value == initial_output
