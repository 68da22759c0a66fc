"""The incremental and block solvers agree with column-by-column elimination."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from aiclab.design.matrix import Design
from aiclab.fitting.incremental import IncrementalLeastSquares
from aiclab.fitting.least_squares import solve_least_squares

FORMULAS = [
    "y ~ a + b + total + region + site + cover + time + year + I(year^2) + I(year^3)",
    "y ~ cover + site + region + a + region:a + site:b + b - 1",
    "y ~ site * region + a",
]


def build_design(formula, seed):
    """Build a design with redundant columns, nested factors, empty cells and large means."""
    rng = np.random.default_rng(seed)
    row_count = rng.choice([30, 120])
    sites = rng.integers(0, 12, row_count)
    data = pd.DataFrame(rng.normal(size=(row_count, 3)), columns=["a", "b", "y"]).assign(
        total=lambda data: data.a + data.b,
        site=pd.Categorical(sites),
        region=pd.Categorical(sites % 3),
        cover=np.sqrt(sites),
        time=1.7e9 + rng.uniform(0, 1e4, row_count),
        year=rng.integers(1900, 2020, row_count),
    )
    return Design.from_formula(formula, data), rng


def solve_by_columns(design, term_masks, with_coefficients=False):
    column_mask, indices = design.build_column_mask(term_masks), np.zeros(len(term_masks), int)
    return solve_least_squares(design.r_factor, column_mask, indices, with_coefficients)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("formula", FORMULAS)
def test_incremental_options_match_refits_along_a_random_walk(formula, seed):
    design, rng = build_design(formula, seed)
    solver, term_count = (
        IncrementalLeastSquares(design, design.r_factor.repeat(3, axis=0)),
        len(design.term_labels),
    )
    included = rng.random((3, term_count)) < 0.7
    for terms in rng.integers(0, term_count, (8, 3)):
        included[range(3), terms] ^= True
        rss, rank = solver.compute_options(included, np.ones_like(included))
        toggled = included[:, None] ^ np.eye(term_count + 1, term_count, -1, bool)
        expected = solve_by_columns(design, np.concatenate(toggled))
        assert list(rank.flat) == list(expected.rank)
        assert rss.ravel() == approx(expected.rss, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("formula", FORMULAS)
def test_block_elimination_matches_elimination_in_order(formula, seed):
    design, rng = build_design(formula, seed)
    term_masks = rng.random((20, len(design.term_labels))) < 0.6
    column_mask = design.build_column_mask(term_masks)
    solution = solve_least_squares(design.r_factor, column_mask, with_coefficients=True)
    expected = solve_by_columns(design, term_masks, with_coefficients=True)
    assert list(solution.rank) == list(expected.rank)
    assert solution.rss == approx(expected.rss, rel=1e-6, abs=1e-9)
    assert solution.coefficients == approx(expected.coefficients, rel=1e-4, abs=1e-8, nan_ok=True)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("formula", [*FORMULAS, "y ~ site:region + time + offset(a)", "y ~ site"])
def test_reducing_rows_to_groups_preserves_the_fits(formula, seed, monkeypatch):
    design, rng = build_design(formula, seed)
    data = design.model_frame.data.assign(w=rng.uniform(0.1, 5, design.nobs))
    term_masks = rng.random((20, len(design.term_labels))) < 0.6
    ungrouped = Design.from_formula(formula, data, weights="w")
    expected = solve_by_columns(ungrouped, term_masks, with_coefficients=True)
    monkeypatch.setattr("aiclab.design.matrix.MIN_GROUPED_COLUMNS", 2)
    grouped = Design.from_formula(formula, data, weights="w")
    solution = solve_by_columns(grouped, term_masks, with_coefficients=True)
    assert abs(grouped.r_factor[0, 0]) == approx(abs(ungrouped.r_factor[0, 0]))
    assert list(solution.rank) == list(expected.rank)
    assert solution.rss == approx(expected.rss, rel=1e-6, abs=1e-9)
    assert solution.coefficients == approx(expected.coefficients, rel=1e-4, abs=1e-8, nan_ok=True)
