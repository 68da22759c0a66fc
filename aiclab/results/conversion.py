"""The conversion of a fitted model to statsmodels."""

import numpy as np
import pandas as pd
lazy import statsmodels.api as sm
lazy from statsmodels.base.wrapper import ResultsWrapper

from aiclab.design.matrix import Design

FAMILY_CLASSES = {
    "gaussian": "Gaussian",
    "gamma": "Gamma",
    "binomial": "Binomial",
    "poisson": "Poisson",
    "negbin": "Poisson",  # the limit, when theta is infinite
}
LINK_CLASSES = {
    "identity": "Identity",
    "log": "Log",
    "inverse": "InversePower",
    "logit": "Logit",
    "probit": "Probit",
    "cloglog": "CLogLog",
}


def refit_with_statsmodels(design: Design, coefficients: pd.Series, theta: float) -> ResultsWrapper:
    """Fit `design` in statsmodels, without the columns whose `coefficients` are NaN."""
    model_frame, response = design.model_frame, design.model_frame.response
    x = pd.DataFrame(design.matrix, model_frame.data.index, pd.Index(design.column_names))
    x = x.loc[:, coefficients.notna()]
    y = pd.Series(response.y, model_frame.data.index, name=design.response_label, copy=True)
    if design.family.is_linear:
        y, has_intercept = y - design.offset, design.formula.has_intercept
        if model_frame.weights_name:
            return sm.WLS(y, x, weights=response.weights, hasconst=has_intercept).fit("qr")
        return sm.OLS(y, x, hasconst=has_intercept).fit("qr")
    link = getattr(sm.families.links, LINK_CLASSES[design.family.link.name])()
    if theta < np.inf:
        family = sm.families.NegativeBinomial(link, alpha=1 / theta)
    else:
        family = getattr(sm.families, FAMILY_CLASSES[design.family.name])(link)
    endog: pd.Series | pd.DataFrame = y
    weights = response.weights
    if response.trials is not None:
        endog = pd.DataFrame({"successes": y, "failures": 1 - y}).mul(response.trials, axis=0)
        weights = weights / response.trials
    model = sm.GLM(endog, x, family, offset=design.offset, var_weights=weights)
    return model.fit(start_params=coefficients.dropna())
