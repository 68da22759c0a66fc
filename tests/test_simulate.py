"""`Runs`, against a loop over the data sets."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from aiclab import AiclabError, dredge, step
from aiclab.simulate import Runs
from tests.random_data import SEEDS, generate_data


@pytest.mark.slow
@given(SEEDS, st.sampled_from(["y ~ .", "y ~ x0 * x1 + poly(x2, 2, raw = TRUE)"]), st.booleans())
def test_runs_match_individual_searches(seed, formula, resample):
    data, _, rng = generate_data(seed, row_count=20)
    responses = rng.normal(size=(3, 20))
    rows = rng.integers(20, size=(3, 25)) if resample else np.tile(np.arange(20), (3, 1))
    runs = Runs(formula, data, responses, rows)
    step_terms, dredge_terms = runs.step(criterion="BIC"), runs.dredge("AICc")
    fits = runs.fit(step_terms)
    for run in range(3):
        run_data = data.assign(y=responses[run]).iloc[rows[run]]
        best = step(formula, run_data, criterion="BIC").best
        assert set(step_terms.columns[step_terms.iloc[run]]) == set(best.terms)
        top = dredge(formula, run_data, criterion="AICc").best
        assert set(dredge_terms.columns[dredge_terms.iloc[run]]) == set(top.terms)
        assert dict(fits.se.iloc[run].dropna()) == approx(dict(best.intervals().se))
        assert (fits.loglik[run], fits.residual_df[run]) == approx((best.loglik, best.residual_df))
        assert list(fits.predict(data)[run]) == approx(list(best.predict(data)))


@pytest.mark.parametrize(
    "arguments", [{"responses": np.ones((2, 7))}, {"rows": [[0, 99]]}, {"rows": [[0.5]]}]
)
def test_runs_reject_invalid_responses_or_rows(arguments):
    with pytest.raises(AiclabError, match="Each run needs"):
        Runs("y ~ .", generate_data(0)[0], **arguments)
