import numpy as np
import pytest
from scipy import stats

from aiclab.widgets import threshold


def test_lr_statistic_matches_r_for_paramo():
    # R: anova() gives p = 0.7391 for N ~ AR + DEc against N ~ ., and logLik() gives LR = 0.9407.
    assert threshold.compute_lr_statistic(0.7391, 14, 2) == pytest.approx(0.9407, abs=1e-3)


@pytest.mark.parametrize("criterion", ["AIC", "AICc", "BIC"])
@pytest.mark.parametrize(("nobs", "extra_df"), [(14, 1), (14, 8), (47, 3), (10_000, 8)])
def test_equivalent_alpha_is_the_f_test_p_value_at_a_tie(criterion, nobs, extra_df):
    penalty = threshold.compute_extra_penalty(criterion, nobs, extra_df)
    residual_df = nobs - 3 - extra_df
    statistic = np.expm1(penalty / nobs) * residual_df / extra_df
    alpha = threshold.compute_equivalent_alpha(criterion, nobs, extra_df)
    assert alpha == pytest.approx(stats.f.sf(statistic, extra_df, residual_df), rel=1e-6, abs=0)


def test_output_updates_with_controls():
    panel = threshold.show()
    panel.controls["nobs"].value = 10_000
    assert "<b>0.157</b>" in panel.output.value and "more often" in panel.output.value
    panel.controls["extra_df"].value = 8
    assert "less often" in panel.output.value
    panel.controls["criterion"].value = "BIC"
    assert "&lt; 0.001" in panel.output.value and "curve is above 20" in panel.output.value
