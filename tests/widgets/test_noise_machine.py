import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

import aiclab
from aiclab.widgets import noise_machine

PREDICTORS = aiclab.load("uscrime").drop(columns="Crime")


def compute_reference_tests(predictors, noise, procedure, criterion):
    """Run `procedure` on one response, with statsmodels' t-tests."""
    table = predictors.assign(Noise=noise)
    selection_data, test_data = (table[:24], table[24:]) if procedure == "split" else (table, table)
    terms = list(predictors)
    if procedure != "fixed":
        terms = list(aiclab.step("Noise ~ .", selection_data, criterion=criterion).best.terms)
    fit = sm.OLS(test_data["Noise"], test_data[terms].assign(Intercept=1.0)).fit()
    return fit.tvalues[terms].to_dict(), fit.pvalues[terms].to_dict()


@pytest.mark.parametrize("procedure", noise_machine.PROCEDURES)
@settings(max_examples=4)
@given(seed=st.integers(0, 99), size=st.integers(1, 15), criterion=st.sampled_from(["AIC", "BIC"]))
def test_run_procedure_matches_statsmodels(procedure, seed, size, criterion):
    predictors = PREDICTORS.iloc[:, :size]
    noise = np.random.default_rng(seed).normal(size=(2, 47))
    tests = noise_machine.run_procedure(predictors, noise, procedure, criterion)
    for run_index, response in enumerate(noise):
        t_values, p_values = compute_reference_tests(predictors, response, procedure, criterion)
        assert tests.t_values.iloc[run_index].dropna().to_dict() == pytest.approx(t_values)
        assert tests.p_values.iloc[run_index].dropna().to_dict() == pytest.approx(p_values)


@pytest.mark.parametrize(
    ("arguments", "expected_rate"),
    [
        (("same", "AIC", 15), 0.49),
        (("split", "AIC", 15), 0.05),
        (("fixed", "AIC", 15), 0.05),
    ],
)
@pytest.mark.slow
def test_only_testing_on_selection_rows_inflates_false_positives(arguments, expected_rate):
    assert noise_machine.simulate_tests(*arguments).false_positive_rate == pytest.approx(
        expected_rate, rel=0.15
    )


@pytest.mark.slow
def test_simulated_rates_match_lesson_text():
    aic, bic = (noise_machine.simulate_tests("same", criterion, 15) for criterion in ["AIC", "BIC"])
    assert bic.false_positive_count < aic.false_positive_count and bic.false_positive_rate > 0.8
    assert 0.25 < noise_machine.simulate_tests("same", "AIC", 1).false_positive_rate < 0.4
    assert noise_machine.simulate_tests("fixed", "AIC", 15).familywise_error_rate > 0.35


@pytest.mark.slow
def test_output_updates_with_controls():
    panel = noise_machine.show()
    panel.controls["run_index"].click()
    assert "Data set 2:" in panel.output.value
    for name, value in [("criterion", "BIC"), ("candidate_count", 1), ("procedure", "fixed")]:
        panel.controls[name].value = value
        tests = noise_machine.simulate_tests(*list(panel.values.values())[:3])
        assert f"<b>{tests.false_positive_rate:.0%}</b>" in panel.output.value
    assert "Data set 2: 1 reported" in panel.output.value


def test_site_grid_includes_a_data_set_with_no_false_positive():
    run_indices = noise_machine.show().site_grid.values["run_index"]
    p_values = noise_machine.simulate_tests("same", "AIC", 15).p_values.iloc[list(run_indices)]
    assert not (p_values < 0.05).any(axis=1).all()
