"""The shortcuts for stepwise search and for large factors, against separate dense fits."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from aiclab.design.matrix import Design
from aiclab.fitting.batch import fit_submodels
from aiclab.fitting.glm import solve_glms
from aiclab.fitting.glm_add_drop import fit_glm_options

FORMULA = "y ~ a + b + c + redundant + year + site + region + g + rare + offset(b / 50)"
FAMILIES = [
    ("binomial", "logit"),
    ("binomial", "cloglog"),
    ("poisson", "log"),
    ("negbin", "log"),
    ("gamma", "log"),
    ("gaussian", "log"),
]


def generate_design(family, link, seed, row_count=300):
    """Include an aliased column, nested factors, a large mean and a separated level."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(row_count, 3)), columns=list("abc"))
    site = rng.integers(30, size=row_count)
    data = data.assign(
        redundant=data.a - data.b,
        year=2000 + rng.integers(20, size=row_count),
        site=[f"s{index}" for index in site],
        region=np.array(list("pqr"))[site % 3],
        g=rng.choice(list("tuvw"), row_count),
        rare=np.arange(row_count) < 4,
        w=rng.integers(1, 4, row_count),
    )
    y = rng.gamma(2, np.exp(0.5 * data.a + 0.2 * (site % 3)) / 2)
    if family not in ("gamma", "gaussian"):
        y = rng.poisson(y) * ~data.rare
    data["y"] = y > 0 if family == "binomial" else y
    return Design.from_formula(FORMULA, data, family, "w", link), rng


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("family", "link"), FAMILIES)
def test_options_match_separate_dense_fits(family, link, seed, monkeypatch):
    design, rng = generate_design(family, link, seed)
    term_count = len(design.term_labels)
    included = rng.random(term_count) < 0.6
    monkeypatch.setattr("aiclab.fitting.glm_add_drop.MIN_WORK", 0)
    actual, _ = fit_glm_options(design, included, np.arange(term_count))
    monkeypatch.setattr("aiclab.fitting.glm._build_products", lambda *_: None)
    expected = fit_submodels(design, included ^ np.eye(term_count + 1, term_count, -1, bool))
    assert actual.rank.tolist() == expected.rank.tolist()
    assert not actual.problem_code.any()
    assert actual.loglik == approx(expected.loglik, abs=1e-6)


@pytest.mark.parametrize(("family", "link"), FAMILIES)
def test_sparse_basis_gives_dense_coefficients(family, link, monkeypatch):
    design, _ = generate_design(family, link, seed=3)
    included = np.isin(design.term_labels, ["a", "site", "region"])[None]
    actual = fit_submodels(design, included).limit_coefficients
    monkeypatch.setattr("aiclab.fitting.glm._build_products", lambda *_: None)
    expected = fit_submodels(design, included).limit_coefficients
    assert actual == approx(expected, abs=1e-5, nan_ok=True)


def test_negbin_options_leave_poisson_limit_when_overdispersed(monkeypatch):
    rng = np.random.default_rng(1)
    data = pd.DataFrame(rng.normal(size=(200, 3)), columns=list("abc"))
    data["y"] = np.exp(2 + 0.6 * data.a + rng.normal(0, 0.1, 200)).round()
    design = Design.from_formula("y ~ .", data, "negbin")
    included = np.array([True, True, False])
    monkeypatch.setattr("aiclab.fitting.glm_add_drop.MIN_WORK", 0)
    actual, _ = fit_glm_options(design, included, np.arange(3))
    expected = fit_submodels(design, included ^ np.eye(4, 3, -1, bool))
    assert np.isfinite(actual.theta).tolist() == [False, True, False, False]
    assert actual.loglik == approx(expected.loglik, abs=1e-6)


@pytest.mark.parametrize("scale", [1, 300])
@pytest.mark.parametrize(("family", "link"), FAMILIES)
def test_warm_start_reaches_cold_maximum_however_poor(family, link, scale, monkeypatch):
    design, rng = generate_design(family, link, seed=4)
    included = rng.random((12, len(design.term_labels))) < 0.6
    included[:, np.isin(design.term_labels, ["year", "site", "redundant"])] = False
    column_mask = design.build_column_mask(included)
    monkeypatch.setattr("aiclab.fitting.glm.MIN_WARM_START_WORK", np.inf)
    initial_eta = scale * design.compute_eta(solve_glms(design, column_mask[:1]).coefficients)
    actual = solve_glms(design, column_mask, initial_eta)
    monkeypatch.setattr("aiclab.fitting.glm._build_products", lambda *_: None)
    expected = solve_glms(design, column_mask)
    assert actual.converged.all()
    assert actual.objective == approx(expected.objective, abs=1e-6)
