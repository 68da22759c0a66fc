"""The batched least-squares solver, against statsmodels and certified values."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from aiclab import dredge, fit
from tests.datasets import load_dataset
from tests.random_data import CONDITIONINGS, SEEDS, build_matrix, generate_data


def test_raw_quartic_has_full_rank():
    sites = load_dataset("snotel_standin")
    raw = fit("Snow.Depth ~ poly(Elevation, 4, raw = TRUE)", sites)
    assert raw.df == 6
    assert raw.aic == approx(fit("Snow.Depth ~ poly(Elevation, 4)", sites).aic)


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
@pytest.mark.slow
@given(SEEDS, st.sampled_from(CONDITIONINGS), st.booleans())
def test_linear_subsets_match_statsmodels(seed, conditioning, weighted):
    data, reference_data, rng = generate_data(seed, conditioning)
    w = rng.uniform(0.2, 5, len(data)) if weighted else np.ones(len(data))
    ranking = dredge("y ~ . - w", data.assign(w=w), weights="w")
    for name, included in ranking.included.iterrows():
        reference = sm.WLS(
            reference_data.y, build_matrix(reference_data, included.index[included]), w
        ).fit()
        row = ranking.table.loc[name]
        assert (row.AIC, row.adj_r2) == approx(
            (reference.aic + 2, reference.rsquared_adj), abs=1e-5
        )
        fitted = build_matrix(data, included.index) @ ranking.coefficients.loc[name].fillna(0)
        assert list(data.y - fitted) == approx(list(reference.resid), abs=1e-5)


def test_longley_fit_matches_nist():
    longley = sm.datasets.longley.load_pandas().data
    ranking = dredge("TOTEMP ~ .", longley)
    # The certified values of NIST's Statistical Reference Datasets.
    certified = [-3482258.63459582, 15.0618722713733, -0.0358191792925910, -2.02022980381683]
    certified += [-1.03322686717359, -0.0511041056535807, 1829.15146461355]
    assert list(ranking.coefficients.loc[64]) == approx(certified, rel=1e-9)
    assert ranking.model(64).sigma == approx(304.854073561965, rel=1e-10)


@pytest.mark.slow
@given(SEEDS, st.integers(0, 2))
def test_sparse_subsets_match_individual_fits(seed, max_terms):
    data, _, rng = generate_data(seed, "aliased", row_count=30, column_count=70)
    ranking = dredge("y ~ .", data, max_terms=max_terms)
    assert ranking.table.index.is_unique
    for index in rng.integers(len(ranking), size=3):
        model = fit(ranking.table.formula.iloc[index], data)
        assert ranking.table.AIC.iloc[index] == approx(model.aic)
        assert dict(ranking.coefficients.iloc[index].dropna()) == approx(dict(model.coefficients))
