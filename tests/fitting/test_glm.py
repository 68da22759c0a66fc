"""The batched GLM solver, against statsmodels and R."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize

from aiclab import dredge, fit, step
from tests.random_data import CONDITIONINGS, SEEDS, build_matrix, generate_data


def test_negbin_reduces_to_poisson_without_overdispersion():
    data = pd.DataFrame({"y": [3, 4, 3, 4, 5, 4, 5, 6], "x": range(8)})
    model = fit("y ~ x", data, family="negbin")
    assert model.theta == np.inf
    assert model.aic == approx(fit("y ~ x", data, family="poisson").aic + 2)


def test_negbin_finds_higher_of_two_local_maxima():
    x = [-0.46, -1.26, 0.19, -0.99, 0.24, 3.66, 0.66, 1.16, -1.19, -1.36]
    data = pd.DataFrame({"x": x, "y": [1, 4, 0, 0, 2, 84, 0, 0, 1, 0]})
    assert fit("y ~ x", data, family="negbin").aic == approx(44.93, abs=0.005)  # as glm.nb


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
@pytest.mark.slow
@given(
    SEEDS, st.sampled_from(CONDITIONINGS[:-1]), st.sampled_from(["binomial", "poisson", "negbin"])
)
def test_glm_subsets_match_statsmodels(seed, conditioning, family):
    data, reference_data, rng = generate_data(seed, conditioning, row_count=80)
    counts = rng.poisson(np.exp(1 + 0.7 * reference_data.y))
    data["y"] = 1 * (reference_data.y > 0) if family == "binomial" else counts
    ranking = dredge("y ~ .", data, family=family)
    model = ranking[int(rng.integers(len(ranking)))]
    assume(model.problem is None and (family != "negbin" or model.theta < 1e3))

    def fit_reference(theta):
        families = {"binomial": sm.families.Binomial(), "poisson": sm.families.Poisson()}
        reference_family = families.get(family) or sm.families.NegativeBinomial(alpha=1 / theta)
        estimated_terms = model.coefficients.dropna().index[1:]
        return sm.GLM(data.y, build_matrix(reference_data, estimated_terms), reference_family).fit(
            tol=1e-11
        )

    best = fit_reference(model.theta)
    assert ranking.table.set_index("formula").loglik[model.formula] == approx(best.llf, abs=1e-5)
    assert list(model.fitted) == approx(list(best.fittedvalues), rel=1e-4)
    assert list(model.residuals) == approx(list(best.resid_deviance), abs=1e-4)
    if family == "negbin":
        assert max(fit_reference(model.theta * factor).llf for factor in (0.99, 1.01)) < best.llf
    if conditioning == "well conditioned":
        assert list(model.intervals().se) == approx(list(best.bse), rel=1e-4)
        assert model.to_statsmodels().llf == approx(best.llf)


def test_negbin_identity_link_converges_with_a_level_of_zeros():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"g": list("abc") * 40, "x": rng.uniform(0, 3, 120)})
    data["y"] = rng.poisson(np.exp(data.x) * rng.gamma(1, 1, 120)) * (data.g != "b")
    # With one factor, both links have the same fitted means.
    expected = fit("y ~ g", data, family="negbin").loglik
    assert fit("y ~ g", data, family="negbin", link="identity").loglik == approx(expected, abs=1e-4)
    assert np.isfinite(dredge("y ~ g * x", data, family="negbin", link="identity").scores).all()


def test_log_binomial_is_fitted_when_a_level_has_only_successes():
    tree = np.repeat(np.arange(79), 5)
    data = {"y": tree >= 40, "day": np.tile([152, 174, 201, 227, 258], 79)}
    data["treatment"] = np.where(tree < 54, "ozone", "control")
    path = step("y ~ day + treatment", data, family="binomial", link="log")
    ranking = dredge("y ~ day + treatment", data, family="binomial", link="log")
    expected = 70 * np.log(14 / 54) + 200 * np.log(40 / 54)
    assert [path.best.loglik, ranking[0].loglik, ranking[1].loglik] == approx([expected] * 3)


@pytest.mark.parametrize(("family", "link"), [("gaussian", "inverse"), ("gamma", "identity")])
@pytest.mark.parametrize("seed", [14, 17, 24])
def test_skewed_response_reaches_minimum_deviance(family, link, seed):
    x = np.linspace(0, 1, 20)
    y = np.random.default_rng(seed).lognormal(3 * x, 1.5)

    def compute_deviance(mu):
        return ((y - mu) ** 2 if family == "gaussian" else 2 * (y / mu - 1 - np.log(y / mu))).sum()

    def compute_loss(log_ends):  # the linear predictor at x = 0 and x = 1, kept positive
        eta = np.interp(x, [0, 1], np.exp(log_ends))
        return compute_deviance(1 / eta if link == "inverse" else eta)

    expected = optimize.minimize(compute_loss, [0, 0], method="Nelder-Mead", tol=1e-9)
    model = fit("y ~ x", {"x": x, "y": y}, family=family, link=link)
    assert compute_deviance(model.fitted) == approx(expected.fun)


def test_gamma_identity_link_finds_higher_of_two_local_maxima():
    counts = [512, 313, 89, 19, 353, 207, 17, 8, 120, 205, 202, 391]  # R's UCBAdmissions
    counts += [138, 279, 131, 244, 53, 138, 94, 299, 22, 351, 24, 317]
    row = np.arange(24)
    data = {"y": counts, "rejected": row % 2, "female": row // 2 % 2, "department": row // 4}
    model = fit("y ~ rejected + female + factor(department)", data, family="gamma", link="identity")
    assert model.aic == approx(306.6529, abs=1e-3)  # as glm; the other maximum has 307.82
