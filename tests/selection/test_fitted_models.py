"""`compare` on fitted models. tests/data/fitted_models/generate.R writes the data and answers."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.gam.smooth_basis import GenericSmoothers, UnivariateGenericSmoother
from statsmodels.regression.mixed_linear_model import MixedLMParams

import aiclab
from aiclab import AiclabError
from tests.datasets import DATA_DIRECTORY, SEPARATED_DATA

pytestmark = pytest.mark.filterwarnings("ignore")  # statsmodels warns about the bad fits

DIRECTORY = DATA_DIRECTORY / "fitted_models"
DATA = pd.read_csv(DIRECTORY / "data.csv").eval("failures = trials - successes")
EXPECTED = json.loads((DIRECTORY / "expected.json").read_text())
families, links = sm.families, sm.families.links


def fit_glm(formula, family, data=DATA, **options):
    return smf.glm(formula, data, family=family, **options).fit()


def fit_mixed(formula="y ~ x + z", reml=False, free=None, **options):
    return smf.mixedlm(formula, DATA, groups="g", **options).fit(reml=reml, free=free)


def fit_gam(response, family):
    smooth = json.loads((DIRECTORY / "smooth.json").read_text())
    basis, penalty = np.array(smooth["basis"]), np.array(smooth["penalty"], float)
    smoother = UnivariateGenericSmoother(DATA["x"], basis, None, None, penalty)
    smoothers = GenericSmoothers(DATA[["x"]], [smoother])
    # statsmodels doubles alpha, so this is mgcv's sp = 1.
    return sm.GLMGam(DATA[response], add_constant("z"), smoothers, 0.5, family).fit()


def fit_arima(column="series", order=(1, 0, 0), **options):
    return sm.tsa.ARIMA(DATA[column], order=order, **options).fit()


def fit_counts(model_class, **options):
    return model_class(DATA["count"], add_constant("x"), **options).fit(disp=0, maxiter=500)


def add_constant(column):
    return sm.add_constant(DATA[[column]])


FITS = {
    "ols": lambda: smf.ols("y ~ x + z", DATA).fit(),
    "ols_aliased": lambda: smf.ols("y ~ x + z + I(x + z)", DATA).fit(),
    "ols_no_intercept": lambda: sm.OLS(DATA["y"].to_numpy(), DATA["x"].to_numpy()).fit(),
    "wls": lambda: smf.wls("y ~ x", DATA, weights=DATA["w"]).fit(),
    "wls_zero_weights": lambda: smf.wls("y ~ x", DATA, weights=DATA["w0"]).fit(),
    "glm_gaussian": lambda: fit_glm("y ~ x", families.Gaussian(), var_weights=DATA["w"]),
    "glm_gaussian_log": lambda: fit_glm("y ~ x", families.Gaussian(links.Log())),
    "glm_gamma": lambda: fit_glm("y ~ x", families.Gamma(links.Log())),
    "glm_gamma_weighted": lambda: fit_glm("y ~ x", families.Gamma(), var_weights=DATA["w"]),
    "glm_inverse_gaussian": lambda: fit_glm(
        "y ~ x", families.InverseGaussian(links.Log()), var_weights=DATA["w"]
    ),
    "glm_poisson_offset": lambda: fit_glm("count ~ x", families.Poisson(), exposure=DATA["w"]),
    "glm_poisson_weighted": lambda: fit_glm("count ~ x", families.Poisson(), freq_weights=DATA.w),
    "glm_cloglog": lambda: fit_glm("binary ~ z", families.Binomial(links.CLogLog())),
    "glm_binary_weighted": lambda: fit_glm("binary ~ z", families.Binomial(), var_weights=DATA.w),
    "glm_trials": lambda: fit_glm("successes + failures ~ x", families.Binomial()),
    "glm_proportion": lambda: fit_glm(
        "I(successes / trials) ~ x", families.Binomial(), var_weights=DATA["trials"]
    ),
    "glm_fixed_theta": lambda: fit_glm("count ~ x", families.NegativeBinomial(alpha=0.5)),
    "logit": lambda: smf.logit("binary ~ z", DATA).fit(disp=0),
    "probit": lambda: smf.probit("binary ~ z", DATA).fit(disp=0),
    "poisson": lambda: fit_counts(sm.Poisson),
    "negbin": lambda: fit_counts(sm.NegativeBinomial),
    "geometric": lambda: fit_counts(sm.NegativeBinomial, loglike_method="geometric"),
    "negbin_p1": lambda: fit_counts(sm.NegativeBinomialP, p=1),
    "generalized_poisson": lambda: fit_counts(sm.GeneralizedPoisson),
    "zero_inflated_poisson": lambda: fit_counts(
        sm.ZeroInflatedPoisson, exog_infl=add_constant("z")
    ),
    "zero_inflated_negbin": lambda: fit_counts(sm.ZeroInflatedNegativeBinomialP),
    "mixed_ml": fit_mixed,
    "mixed_nlme": lambda: fit_mixed("y ~ z"),
    "mixed_reml": lambda: fit_mixed(reml=True),
    "mixed_slope": lambda: fit_mixed(reml=True, re_formula="~z"),
    "mixed_uncorrelated": lambda: fit_mixed(
        re_formula="~z", free=MixedLMParams.from_components(np.ones(3), np.eye(2))
    ),
    "mixed_nested": lambda: fit_mixed(re_formula="1", vc_formula={"h": "0 + C(h)"}),
    "gam_gaussian": lambda: fit_gam("y", families.Gaussian()),
    "gam_poisson": lambda: fit_gam("count", families.Poisson()),
    "gam_probit": lambda: fit_gam("binary", families.Binomial(links.Probit())),
    "arma": lambda: fit_arima(order=(1, 0, 1)),
    "arma_regression": lambda: fit_arima(exog=DATA[["z"]]),
    "arma_missing": lambda: fit_arima("gappy"),
    "arima": lambda: fit_arima("walk", (1, 1, 1)),
    "sarimax": lambda: sm.tsa.SARIMAX(DATA["walk"], None, (1, 1, 0), (1, 1, 0, 4)).fit(disp=0),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_statistics_match_r(name):
    ranking, expected = aiclab.compare([FITS[name]()]), EXPECTED[name]
    row = ranking.table.iloc[0]
    actual = {"loglik": row["loglik"], "df": row["df"], "nobs": ranking.nobs}
    actual |= {criterion: ranking.by(criterion).scores[0] for criterion in ("AIC", "AICc", "BIC")}
    assert actual == pytest.approx(expected, rel=1e-5)
    assert max(map(len, str(ranking).splitlines())) <= 100


def test_mixed_model_fitted_twice_keeps_each_likelihood():
    model = smf.mixedlm("y ~ x + z", DATA, groups="g")
    fits = {"mixed_ml": model.fit(reml=False), "mixed_reml": model.fit(reml=True)}
    for name, fit in fits.items():
        assert aiclab.compare([fit]).scores[0] == pytest.approx(EXPECTED[name]["AIC"])


def test_arima_likelihood_does_not_depend_on_units():
    ranking = aiclab.compare([sm.tsa.ARIMA(DATA["walk"] * 1e4, order=(1, 1, 1)).fit()])
    expected = EXPECTED["arima"]["loglik"] - ranking.nobs * np.log(1e4)
    assert ranking.table["loglik"].item() == pytest.approx(expected, abs=0.01)
    assert "logLik of R's arima" in str(ranking)


def test_separation_is_reported_for_every_kind_of_fit():
    data = DATA.assign(habitat=np.where(DATA["count"] + DATA["g"] % 2 == 0, "dune", "bog"))
    fits = {
        "own": aiclab.fit("count ~ habitat", data, family="negbin"),
        "glm": fit_glm("count ~ habitat", families.Poisson(), data),
        "discrete": smf.poisson("count ~ habitat + x", data).fit(disp=0),
        "finite": FITS["poisson"](),
    }
    cautions = aiclab.compare(fits).cautions
    (caution,) = (caution for caution in cautions if caution.kind.name == "SEPARATION")
    assert [name in caution.split(":")[0] for name in fits] == [True, True, True, False]
    assert "only zeros where habitat = dune" in caution and "habitat[T.dune]" in caution


def test_own_and_statsmodels_fits_share_one_table():
    fits = {"mean": aiclab.fit("y ~ 1", DATA), "ols": FITS["ols"](), "mixed": fit_mixed()}
    ranking = aiclab.compare(fits)
    assert isinstance(ranking, aiclab.Ranking)
    assert ranking.table["df"].to_dict() == {"mixed": 5, "ols": 4, "mean": 2}
    assert ranking.table.loc["mixed", "formula"] == "y ~ x + z + (1 | 12 groups)"
    assert ranking.best is fits["mixed"] and ranking.model("mean").selected
    assert ranking.mean_only == 2
    assert ranking.select_top(max_delta=2).index.tolist() == ["mixed"]
    with pytest.raises(AiclabError, match="all come from aiclab.fit"):
        ranking.predict()


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x", {"weights": "w0"}),
        ("count ~ x", {"family": "poisson", "weights": "w"}),
        ("binary ~ z", {"family": "binomial", "weights": "w"}),
        ("cbind(successes, failures) ~ x", {"family": "binomial", "weights": "w"}),
        ("I(successes / trials) ~ x", {"family": "binomial", "weights": "trials"}),
    ],
)
def test_model_ties_with_its_statsmodels_conversion(formula, options):
    model = aiclab.fit(formula, DATA, **options)
    assert aiclab.compare([model, model.to_statsmodels()]).scores == pytest.approx([model.aic] * 2)


def test_own_fits_give_the_same_ranking_as_their_formulas():
    formulas = ["y ~ 1", "y ~ x * z", "y ~ z * x + w"]
    expected = aiclab.compare(formulas, DATA, criterion="AICc")
    actual = aiclab.compare([aiclab.fit(formula, DATA) for formula in formulas], criterion="AICc")
    assert str(actual) == str(expected)
    pd.testing.assert_frame_equal(actual.predict(se=True), expected.predict(se=True))


def test_predictions_are_averaged_across_families():
    fits = [aiclab.fit("count ~ x", DATA[:12], family=family) for family in ("poisson", "negbin")]
    ranking = aiclab.compare(fits)
    expected = ranking.weights @ [model.predict({"x": [0.5]}) for model in ranking]
    assert ranking.predict({"x": [0.5]}).to_numpy() == pytest.approx(expected)


def test_qaic_applies_only_to_families_without_a_dispersion():
    fits = [FITS["poisson"](), fit_glm("count ~ 1", families.Poisson())]
    expected = aiclab.compare(["count ~ x", "count ~ 1"], DATA, family="poisson")
    assert aiclab.compare(fits).cautions == expected.cautions
    ranking = aiclab.compare(fits, criterion="QAIC", c_hat=3)
    assert ranking.scores == pytest.approx(expected.by("QAIC", 3).scores)
    with pytest.raises(AiclabError, match="own dispersion"):
        aiclab.compare([*fits, FITS["negbin"]()], criterion="QAIC", c_hat=3)


def fit_ols(formula="y ~ x", data=DATA):
    return smf.ols(formula, data).fit()


SORTED_DATA = DATA.sort_values("binary", ignore_index=True)
COMPARABLE_PAIRS = {
    "shuffled rows": lambda: [fit_ols(), fit_ols("y ~ z", DATA.sample(frac=1, random_state=0))],
    "reset index": lambda: [fit_ols(data=DATA[5:]), fit_ols("y ~ z", DATA[5:].reset_index())],
    "GLM by Newton": lambda: [fit_ols(), smf.glm("y ~ z", DATA).fit(method="newton")],
    "no row labels": lambda: [fit_ols(), FITS["ols_no_intercept"]()],
    "variance weights": lambda: [fit_ols(), FITS["wls"]()],
    "two densities": lambda: [fit_ols(), FITS["glm_gamma"]()],
    "opposite success": lambda: [FITS["logit"](), fit_glm("C(binary) ~ x", families.Binomial())],
    "REML": lambda: [fit_mixed("y ~ z + x", reml=True), FITS["mixed_slope"]()],
    "shuffled REML": lambda: [
        fit_mixed(reml=True),
        smf.mixedlm("y ~ x + z", DATA.sort_values("x"), groups="g", re_formula="~z").fit(),
    ],
    "regression and ARMA": lambda: [fit_ols("series ~ z"), fit_arima()],
    "separated": lambda: [smf.logit(f, SEPARATED_DATA).fit(disp=0) for f in ("y ~ x", "y ~ z")],
}


@pytest.mark.parametrize("name", COMPARABLE_PAIRS)
def test_comparable_fits_are_accepted(name):
    assert np.isfinite(aiclab.compare(COMPARABLE_PAIRS[name]()).scores).tolist() == [True, True]


REFUSED_FITS = {
    "different rows, 120 and 119": lambda: [fit_ols(), fit_ols(data=DATA[1:])],
    "only the first has 3": lambda: [
        aiclab.fit("binary ~ z", SORTED_DATA.drop(row), family="binomial") for row in (1, 3)
    ],
    "only the first has 110": lambda: [
        aiclab.fit("binary ~ z", SORTED_DATA.drop(row), family="binomial") for row in (119, 110)
    ],
    "different response": lambda: [aiclab.fit("log(y) ~ x", DATA), fit_ols()],
    "density": lambda: [fit_ols("count ~ x"), FITS["poisson"]()],
    "different weights": lambda: [FITS["poisson"](), FITS["glm_poisson_weighted"]()],
    "different fixed effects": lambda: [fit_mixed(f, reml=True) for f in ("y ~ x", "y ~ z")],
    "REML fits": lambda: [fit_mixed(f, reml=True) for f in ("y ~ x", "y ~ I(10 * x)")],
    "one was fitted by REML": lambda: [FITS["ols"](), fit_mixed(reml=True)],
    "different differencing": lambda: [fit_arima(), fit_arima(order=(1, 1, 0))],
    "one is missing": lambda: [sm.tsa.ARIMA(DATA["walk"].shift(), order=(0, 1, 0)).fit()],
    "fit_regularized": lambda: [smf.ols("y ~ x", DATA).fit_regularized(alpha=0.1, refit=True)],
    'method="bfgs"': lambda: [fit_counts(sm.Poisson).model.fit([0, 0], "bfgs", disp=0, gtol=9)],
    'method="powell"': lambda: [smf.mixedlm("y ~ x", DATA, groups="g").fit(gtol=9)],
    "initial rows": lambda: [fit_arima(enforce_stationarity=False)],
    "not a maximum-likelihood": lambda: [sm.tsa.ARIMA(DATA.y, order=(1, 0, 0)).fit(method="burg")],
    "same model": lambda: [fit_ols("y ~ x + z"), fit_ols("y ~ z + x")],
    "class is RLM": lambda: [smf.rlm("y ~ x", DATA).fit()],
    "class is GEE": lambda: [smf.gee("y ~ x", "g", DATA).fit()],
    "class is int": lambda: [1, 2],
    "RegularizedResults": lambda: [smf.ols("y ~ x", DATA).fit_regularized(alpha=0.1)],
    "fit_constrained": lambda: [smf.glm("y ~ x + z", DATA).fit_constrained("x = 1")],
    "family is Tweedie": lambda: [fit_glm("y ~ x", families.Tweedie())],
    "has not been fitted": lambda: [smf.ols("y ~ x", DATA)],
    "quasi-likelihood": lambda: [FITS["glm_trials"]().model.fit(scale="X2")],
    "needs counts": lambda: [fit_glm("y ~ x", families.Poisson())],
    "did not converge": lambda: [smf.negativebinomial("count ~ x", DATA).fit(maxiter=1, disp=0)],
    "no residual": lambda: [fit_ols("y ~ I(2 * y)")],
    "fit each formula first": lambda: ["y ~ x", fit_ols()],
}


@pytest.mark.parametrize("message", REFUSED_FITS)
def test_incomparable_fits_are_refused(message):
    fits = REFUSED_FITS[message]()
    with pytest.raises(AiclabError, match=message):
        aiclab.compare(fits)


@pytest.mark.parametrize("options", [{"data": DATA}, {"family": "poisson"}, {"weights": "w"}])
def test_fitting_options_are_refused_with_fitted_models(options):
    with pytest.raises(AiclabError, match="leave those arguments out"):
        aiclab.compare([fit_ols()], **options)
