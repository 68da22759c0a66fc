"""Checking that a statsmodels fit is at the maximum of its likelihood, and whether that is finite.

statsmodels' optimisers can report convergence far below the maximum, so the checks evaluate the
likelihood near the estimates.
"""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
lazy from statsmodels.tsa.statespace.sarimax import SARIMAX

from aiclab.design.formula import quote_column_name
from aiclab.errors import AiclabError
from aiclab.results.fit_summary import FitSummary
from aiclab.results.model import fit
from aiclab.results.separation import NO_SEPARATION, Separation

type Results = Any  # statsmodels has no type annotations

MAX_LOGLIK_GAIN = 0.05  # a nearby point may be this much better than a converged fit
NEWTON_STEP_FRACTIONS = (1, 0.25, 0.05)
CHOLESKY_MULTIPLIERS = (0.1, 0.5, 0.9, 1.1, 2, 10)


def check_convergence(has_converged: bool, remedy: str = "fit(maxiter=1000)") -> None:
    if not has_converged:
        raise AiclabError(
            f"Its fit did not converge, so its likelihood is not the maximum. Try {remedy}."
        )


def _is_near_maximum(loglik: float, nearby_logliks: list[float]) -> bool:
    """Compare the likelihoods. statsmodels gives NaN or infinity at an invalid point."""
    return not any(loglik + MAX_LOGLIK_GAIN < nearby < np.inf for nearby in nearby_logliks)


def check_discrete_maximum(results: Results) -> None:
    """Check a discrete model by one Newton step."""
    model, parameters = results.model, np.asarray(results.params)
    has_converged = results.mle_retvals["converged"]
    with warnings.catch_warnings(action="ignore"):
        score, hessian = model.score(parameters), model.hessian(parameters)
        if np.isfinite(hessian).all():
            norms = np.sqrt(np.abs(hessian.diagonal())).clip(1e-100)
            step = np.linalg.lstsq(-hessian / np.outer(norms, norms), score / norms)[0] / norms
            # A likelihood that has only a limit, as under separation, is never reported as done.
            has_converged |= abs(score @ step) < 1e-3
            nearby = [model.loglike(parameters + step * share) for share in NEWTON_STEP_FRACTIONS]
            has_converged &= _is_near_maximum(results.llf, nearby)
    check_convergence(has_converged, 'fit(method="bfgs", maxiter=1000), or scale its predictors')


def check_mixed_maximum(results: Results, model: Any) -> None:
    """Check a mixed `model` by rescaling each of its covariance parameters in turn."""
    has_converged = results.converged
    parameters = results.params_object.get_packed(use_sqrt=model.use_sqrt, has_fe=False)
    # A variance of 0 is often reported as a failure. With one variance, this search settles it.
    if results.freepat is None and (has_converged or len(parameters) == 1):
        with warnings.catch_warnings(action="ignore"), suppress(np.linalg.LinAlgError):
            nearby = [
                model.loglike(np.where(is_scaled, multiplier, 1) * parameters)
                for is_scaled in np.eye(len(parameters), dtype=bool)
                for multiplier in CHOLESKY_MULTIPLIERS
            ]
            has_converged = _is_near_maximum(model.loglike(parameters), nearby)
    check_convergence(has_converged, 'fit(method="powell"), "nm" or a simpler random part')


def compute_arima_loglik(results: Results) -> float:
    """Compute the maximum that R's `arima` reports, which does not depend on the series' units.

    statsmodels starts a differenced series with a variance of 1e6, and R with 1e6 σ². They agree
    when σ² is concentrated out.
    """
    model = results.model
    exog = model.exog[:, -model.k_exog :] if model.k_exog else None  # without ARIMA's trend
    parameters = np.asarray(results.params)[np.not_equal(model.param_names, "sigma2")]
    with warnings.catch_warnings(action="ignore"):
        concentrated = model.clone(model.endog, exog, concentrate_scale=True)
        loglik = maximum = float(concentrated.loglike(parameters))
        has_converged = results.mle_retvals["converged"]
        if len(parameters) and (abs(loglik - results.llf) > 0.01 or not has_converged):
            refit = SARIMAX.fit(concentrated, parameters, disp=False, maxiter=500, cov_type="none")
            maximum = float(refit.llf)
    remedy = 'a lower order, or fit(method_kwargs={"maxiter": 1000}); in SARIMAX, fit(maxiter=1000)'
    check_convergence(has_converged or _is_near_maximum(loglik, [maximum]), remedy)
    return maximum


def find_results_separation(
    summary: FitSummary, rows: np.ndarray | slice = slice(None)
) -> Separation:
    """Find separation by a refit in aiclab: it depends only on the matrix and the response."""
    model, y = summary.fit.model, summary.response.round()
    names = list(map(str, model.exog_names[: model.exog.shape[1]]))
    data = pd.DataFrame(model.exog[rows], columns=names)
    data["(y)"], response = y, "`(y)`"
    if summary.trials is not None:
        data["(n)"], response = summary.trials.round(), "cbind(`(y)`, `(n)` - `(y)`)"
    formula = f"{response} ~ 0 + {' + '.join(map(quote_column_name, names))}"
    with suppress(AiclabError):
        refit = fit(formula, data, family="poisson" if summary.trials is None else "binomial")
        return FitSummary.from_model(refit).separation
    return NO_SEPARATION
