import pytest

import aiclab
from aiclab import dredge, fit, step
from tests.datasets import load_dataset

paramo = load_dataset("paramo")
crime = load_dataset("uscrime")


def test_long_ranking_shows_top_models_and_mean_only_model():
    lines = str(dredge("Crime ~ .", crime)).splitlines()
    assert [line.split()[0] for line in (lines[1], lines[11])] == ["25782", "1"]
    assert "n = 47; 32,768 models ranked by AIC" in " ".join(lines)


def test_intervals_of_selected_model_are_labeled():
    assert "ignoring selection" not in str(fit("N ~ AR", paramo).intervals())
    for result in (dredge("N ~ .", paramo), step("N ~ .", paramo)):
        assert "ignoring selection" in result.best.intervals()._repr_html_()
        assert "ignoring selection" in result.best.plot_term("AR").get_title()


@pytest.mark.parametrize("build_result", [fit, dredge, step])
def test_display_escapes_names_and_reports_no_hypothesis_test(build_result):
    result = build_result("N ~ .", paramo.rename(columns={"AR": "<script>$x$"}))
    assert "<script>" not in result._repr_html_()
    assert "&lt;script&gt;$x$" in result._repr_html_()
    assert {finding.severity for finding in aiclab.rules.check_text(str(result))} <= {"advice"}
