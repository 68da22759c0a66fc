"""Reading statsmodels' results with R's log-likelihoods and parameter counts.

statsmodels' own `aic` omits σ and the gamma's dispersion, and is NaN under REML. Classes are
matched exactly, because a subclass may have another likelihood.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
lazy from scipy import stats

from aiclab.design.families import compute_gaussian_loglik
from aiclab.errors import AiclabError
from aiclab.results.fit_summary import DISCRETE_FAMILIES, FitSummary
from aiclab.results.statsmodels_checks import (
    Results,
    check_convergence,
    check_discrete_maximum,
    check_mixed_maximum,
    compute_arima_loglik,
    find_results_separation,
)

GLM_FAMILY_NAMES = {
    "Gaussian": "gaussian",
    "Binomial": "binomial",
    "Poisson": "poisson",
    "NegativeBinomial": "negbin",
    "Gamma": "gamma",
    "InverseGaussian": "inverse gaussian",
}
DISCRETE_FAMILY_NAMES = {"Logit": "binomial", "Probit": "binomial", "Poisson": "poisson"}


def summarize_results(results: Results) -> FitSummary:
    """Summarise a statsmodels result, or raise an `AiclabError` if its class is not checked."""
    model_name = type(getattr(results, "model", results)).__name__
    results_name = type(getattr(results, "_results", results)).__name__
    is_statsmodels = type(getattr(results, "model", results)).__module__.startswith("statsmodels.")
    if is_statsmodels and model_name in READERS and not hasattr(results, "model"):
        raise AiclabError(f"This {model_name} has not been fitted. Pass the result of its fit().")
    if model_name == "NegativeBinomial" and results_name == "CountResults":
        results_name = "NegativeBinomialResults"  # its geometric form has no class of its own
    expected_results_name, read_results = READERS.get(model_name, (None, None))
    if not is_statsmodels or read_results is None or results_name != expected_results_name:
        received = model_name + (f" ({results_name})" if results_name != model_name else "")
        raise AiclabError(
            f"Its class is {received}, whose likelihood and parameter count have not been checked "
            "against R. compare takes the result of aiclab.fit, or of fit() on one of "
            f"statsmodels' {', '.join(READERS)}."
        )
    if results.model.endog is None:
        raise AiclabError("Its data were deleted by remove_data(), so its rows cannot be checked.")
    if getattr(results, "regularized", False):
        raise AiclabError("It comes from fit_regularized(), so its parameter count is not known.")
    if hasattr(results, "constraints") or getattr(results, "fixed_params", None):
        raise AiclabError("It comes from fit_constrained(), whose parameter count is not checked.")
    summary = read_results(results)
    if summary.family_name in DISCRETE_FAMILIES:
        _check_counts(summary.response)
    if not np.isfinite(summary.loglik):
        raise AiclabError(f"Its log-likelihood is {summary.loglik}, so the fit is not valid.")
    return summary


def _build_summary(
    results: Results, weights: np.ndarray | None = None, **fields: Any
) -> FitSummary:
    """Fill in the fields that most classes share, and drop the rows whose `weights` are zero."""
    model = results.model
    defaults = {
        "fit": results,
        "title": type(model).__name__,
        "formula": fields.get("formula") or _format_formula(model),
        "family_name": "gaussian",
        "response": np.array(model.endog, float).reshape(len(model.endog)),
        "row_labels": None if model.data.row_labels is None else pd.Index(model.data.row_labels),
        "is_mean_only": _is_constant(model.exog),
    }
    fields = defaults | fields
    if weights is not None:
        for name in ("response", "row_labels", "trials", "case_weights"):
            if np.ndim(fields.get(name, 0)):
                fields[name] = fields[name][weights > 0]
    return FitSummary(**fields)


def _read_least_squares(results: Results) -> FitSummary:
    model = results.model
    if model.endog.ndim > 1:
        raise AiclabError("Its response has several columns, but compare needs one.")
    weights = np.broadcast_to(model.weights, len(model.endog))
    loglik = _compute_gaussian_loglik(model.endog, np.asarray(results.fittedvalues), weights)
    df = _compute_rank(model.exog[weights > 0]) + 1
    return _build_summary(results, weights, loglik=loglik, df=df)


def _read_glm(results: Results) -> FitSummary:
    model, family = results.model, results.model.family
    class_name = type(family).__name__
    if (family_name := GLM_FAMILY_NAMES.get(class_name)) is None:
        raise AiclabError(
            f"Its family is {class_name}, but only {', '.join(GLM_FAMILY_NAMES)} have been "
            "checked against R."
        )
    has_dispersion = family_name not in DISCRETE_FAMILIES
    if has_dispersion and (model.freq_weights != 1).any():
        raise AiclabError(f"freq_weights is not checked for {class_name}. Repeat the rows instead.")
    if not has_dispersion and results.scale != 1:
        raise AiclabError(
            f"Its scale is {results.scale:.4g}, which makes it a quasi-likelihood fit with no AIC. "
            'Refit it without scale=, and compare with criterion="QAIC" and c_hat=.'
        )
    check_convergence(
        getattr(results, "converged", None)
        or getattr(results, "mle_retvals", {}).get("converged", False)
    )
    y, mu, trials = np.array(model.endog, float), np.asarray(results.mu), None
    prior_weights = weights = model.freq_weights * model.var_weights * model.n_trials
    note = ""
    match family_name:
        case "gaussian":
            loglik = _compute_gaussian_loglik(y, mu, weights)
        case "binomial":
            # As in R, the weights of a proportion are its numbers of trials.
            has_trials = (model.n_trials > 1).any() or not (y % 1).any()
            trials = model.n_trials if has_trials else model.var_weights
            trials = np.asarray(trials, float) if (y % 1).any() else np.ones(len(y))
            y, weights = y * trials, weights / np.maximum(trials, 1)
            loglik = weights @ stats.binom.logpmf(y.round(), trials.round(), mu)
        case "poisson" | "negbin":
            loglik = weights @ family.loglike_obs(y, mu)
        case _:  # R evaluates the density at a dispersion of deviance / n
            loglik = weights @ family.loglike_obs(y, mu, scale=results.deviance / weights.sum())
    if family_name == "negbin":
        note = (
            f"has alpha fixed at {family.alpha:g}, which df does not count. To estimate it, use "
            'statsmodels\' NegativeBinomial model, or aiclab.fit with family="negbin".'
        )
    df = _compute_rank(model.exog[weights > 0]) + has_dispersion
    summary = _build_summary(
        results,
        prior_weights,
        title=f"{type(model).__name__}, {class_name}, {type(family.link).__name__.lower()} link",
        family_name=family_name,
        loglik=float(loglik),
        df=df,
        response=y,
        trials=trials,
        case_weights=1.0 if family_name == "gaussian" else weights,
        note=note,
    )
    if family_name in DISCRETE_FAMILIES and type(model).__name__ == "GLM":
        summary = replace(summary, separation=find_results_separation(summary, prior_weights > 0))
    return _add_overdispersion(summary, results.resid_pearson)


def _read_gam(results: Results) -> FitSummary:
    model, summary = results.model, _read_glm(results)
    is_weighted = (model.var_weights * model.freq_weights != 1).any()
    is_checked_family = summary.family_name in ("gaussian", "binomial", "poisson")
    if is_weighted or not is_checked_family or results.method != "PIRLS":
        raise AiclabError(
            "GLMGam has been checked against R only for the Gaussian, Binomial and Poisson "
            'families, without weights, and with the default method="pirls".'
        )
    effective_df = float(results.get_hat_matrix_diag(observed=False).sum())
    terms = [*model.exog_names[: model.k_exog_linear]]
    terms += [f"s({name})" for name in model.smoother.variable_names]
    return replace(
        summary,
        formula=_join_terms(model.endog_names, terms),
        df=effective_df + (summary.family_name == "gaussian"),
        note="counts effective degrees of freedom, and treats its penalty weights as known.",
    )


def _read_discrete(results: Results) -> FitSummary:
    model, parameters = results.model, np.asarray(results.params)
    check_discrete_maximum(results)
    title, formula = type(model).__name__, _format_formula(model)
    family_name = DISCRETE_FAMILY_NAMES.get(title, "count")
    matrices = [model.exog]
    if hasattr(model, "exog_infl"):
        matrices.append(np.asarray(model.exog_infl).reshape(len(model.endog), -1))
        inflation_names = model.exog_names[: model.k_inflate]
        formula += " | " + " + ".join(name.removeprefix("inflate_") for name in inflation_names)
    summary = _build_summary(
        results,
        title=", ".join(filter(None, [title, getattr(model, "loglike_method", "")])),
        formula=formula,
        family_name=family_name,
        loglik=float(results.llf),
        df=len(parameters) - sum(matrix.shape[1] - _compute_rank(matrix) for matrix in matrices),
        trials=np.ones(len(model.endog)) if family_name == "binomial" else None,
        is_mean_only=all(map(_is_constant, matrices)),
    )
    if len(matrices) == 1:
        summary = replace(summary, separation=find_results_separation(summary))
    return _add_overdispersion(summary, results.resid_pearson) if title == "Poisson" else summary


def _read_mixed(results: Results) -> FitSummary:
    # `llf` is evaluated lazily from `model.reml`, which a later fit() of the same model overwrites.
    model = copy(results.model)
    model.reml = results.reml
    if results.cov_pen is not None or model.cov_pen is not None or model.fe_pen is not None:
        raise AiclabError("It is penalised by cov_pen or fe_pen, so its df is not known.")
    if _compute_rank(model.exog) < model.k_fe:
        raise AiclabError("Its fixed effects are collinear. Remove the redundant term, and refit.")
    check_mixed_maximum(results, model)
    parameter_count: int | np.integer = len(results.params)
    if results.freepat is not None:
        parameter_count = np.count_nonzero(results.freepat.get_packed(use_sqrt=False, has_fe=True))
    # statsmodels labels a random intercept with the name of the groups.
    names = model.data.exog_re_names if model.k_re else []
    random_terms = ["1" if _is_constant(model.exog_re[:, [i]]) else n for i, n in enumerate(names)]
    random_part = " + ".join([*random_terms, *model.exog_vc.names])
    return _build_summary(
        results,
        title=f"MixedLM, {results.method}",
        formula=f"{_format_formula(model)} + ({random_part} | {model.n_groups} groups)",
        loglik=float(model.loglike(results.params_object, profile_fe=False)),
        df=int(parameter_count) + 1,
        reml_matrix=np.array(model.exog, float) if results.reml else None,
    )


def _read_arima(results: Results) -> FitSummary:
    model = results.model
    if getattr(results, "mle_retvals", None) is None:
        raise AiclabError("It is not a maximum-likelihood fit. Use fit()'s default method.")
    lags = (1,) * model.k_diff + (model.seasonal_periods,) * model.k_seasonal_diff
    if model.measurement_error or model.state_regression:
        raise AiclabError("R's arima has no measurement_error, and no time-varying regression.")
    if model.simple_differencing or results.loglikelihood_burn != sum(lags):
        raise AiclabError(
            "Its likelihood leaves out initial rows that R's arima uses. Refit it with the default "
            "enforce_stationarity and simple_differencing."
        )
    if np.isnan(model.endog[: sum(lags)]).any():
        raise AiclabError(
            f"Its differencing starts from the first {sum(lags)} values, and one is missing, so "
            "its likelihood is inaccurate. Start the series later for every model, and refit."
        )
    loglik, note = compute_arima_loglik(results), ""
    if abs(loglik - results.llf) > 0.05:
        note = f"has the logLik of R's arima. statsmodels' {results.llf:.2f} is less accurate."
    order = f"ARIMA{model.order}" + (f"{model.seasonal_order}" if model.seasonal_periods else "")
    terms = results.model.param_names[: model.k_trend + model.k_exog]
    return _build_summary(
        results,
        np.isfinite(model.endog).ravel(),
        title=order.replace(" ", ""),
        formula=_join_terms(model.endog_names, terms),
        loglik=loglik,
        note=note,
        df=int(results.df_model),
        difference_lags=lags,
        is_mean_only=set(terms) <= {"const", "intercept"},
    )


def _compute_gaussian_loglik(y: np.ndarray, mu: np.ndarray, weights: np.ndarray) -> float:
    rss = float(weights @ (y - mu) ** 2)
    if rss <= max(1e-22 * weights @ (y - y.mean()) ** 2, 1e-29 * weights @ y**2):
        raise AiclabError("It leaves no residual at all, so its likelihood is infinite.")
    positive_weights = weights[weights > 0]
    loglik = compute_gaussian_loglik(rss, len(positive_weights))
    return float(loglik + np.log(positive_weights).sum() / 2)


def _compute_rank(matrix: np.ndarray) -> int:
    """Compute the rank with unit columns, so that it does not depend on units of measurement."""
    norms = np.linalg.norm(matrix, axis=0).clip(1e-300)
    return int(np.linalg.matrix_rank(matrix / norms, rtol=1e-10))


def _is_constant(matrix: np.ndarray | None) -> bool:
    return matrix is not None and matrix.shape[1] == 1 and bool(np.ptp(matrix) == 0)


def _add_overdispersion(summary: FitSummary, pearson_residuals: np.ndarray) -> FitSummary:
    """Set `c_hat` by the threshold of `Model.is_overdispersed`."""
    has_trials = summary.trials is not None and (summary.trials > 1).any()
    residual_df = summary.nobs - summary.df
    if not (summary.family_name == "poisson" or has_trials) or residual_df < 1:
        return summary
    if summary.frequency_total:  # the residual df would count rows, not observations
        return summary
    c_hat = float(np.square(pearson_residuals).sum() / residual_df)
    is_overdispersed = c_hat > max(1.2, 1 + 2 * np.sqrt(2 / residual_df))
    return replace(summary, c_hat=c_hat) if is_overdispersed else summary


def _check_counts(response: np.ndarray) -> None:
    if (is_invalid := np.abs(response - response.round()) > 1e-6).any():
        raise AiclabError(
            f"Its response holds {response[is_invalid][0]:g}, but its family needs counts. Other "
            "values have no likelihood, and so no AIC."
        )


def _format_formula(model: Any) -> str:
    if isinstance(formula := getattr(model, "formula", None), str):
        return " ".join(formula.split())
    first = getattr(model, "k_inflate", 0)
    return _join_terms(model.endog_names, model.exog_names[first : first + model.exog.shape[1]])


def _join_terms(response_name: object, terms: list[str]) -> str:
    return f"{response_name} ~ {' + '.join(map(str, terms)) or 0}"


# For each model class: the class of the result of its fit(), and the function that reads it.
READERS: dict[str, tuple[str, Callable[[Results], FitSummary]]] = {
    "OLS": ("OLSResults", _read_least_squares),
    "WLS": ("RegressionResults", _read_least_squares),
    "GLM": ("GLMResults", _read_glm),
    "Logit": ("LogitResults", _read_discrete),
    "Probit": ("ProbitResults", _read_discrete),
    "Poisson": ("PoissonResults", _read_discrete),
    "NegativeBinomial": ("NegativeBinomialResults", _read_discrete),
    "NegativeBinomialP": ("NegativeBinomialPResults", _read_discrete),
    "GeneralizedPoisson": ("GeneralizedPoissonResults", _read_discrete),
    "ZeroInflatedPoisson": ("ZeroInflatedPoissonResults", _read_discrete),
    "ZeroInflatedNegativeBinomialP": ("ZeroInflatedNegativeBinomialResults", _read_discrete),
    "MixedLM": ("MixedLMResults", _read_mixed),
    "GLMGam": ("GLMGamResults", _read_gam),
    "ARIMA": ("ARIMAResults", _read_arima),
    "SARIMAX": ("SARIMAXResults", _read_arima),
}
