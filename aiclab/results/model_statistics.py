"""The numbers of one fit: its likelihood, criteria, coefficients and goodness of fit."""

from dataclasses import dataclass
from functools import cached_property
from textwrap import shorten
from typing import Literal

import numpy as np
import pandas as pd

from aiclab import criteria
from aiclab.design.matrix import Design
from aiclab.errors import AiclabError
from aiclab.fitting.batch import (
    PROBLEM_EXPLANATIONS,
    PROBLEM_NAMES,
    FitBatch,
    FitProblem,
    compute_covariance_roots,
    fit_submodels,
)

MAX_QUOTED_FORMULA_LENGTH = 300


def compute_extract_aic_offset(design: Design, criterion: str) -> float:
    """Return the constant and the penalty for σ, which R's `extractAIC` omits if linear."""
    if not design.family.is_linear:
        return 0.0
    nobs, loglik_constant = design.nobs, design.model_frame.response.loglik_constant
    sigma_penalty = criteria.compute_penalty("BIC" if criterion == "BIC" else "AIC", 1, nobs)
    return float(nobs * (np.log(2 * np.pi) + 1) - 2 * loglik_constant + sigma_penalty)


@dataclass(frozen=True, eq=False, repr=False)
class ModelStatistics:
    """The base of `Model`, which documents the fields."""

    design: Design
    selected: bool = False
    inflation: float = 1.0

    @property
    def formula(self) -> str:
        """The model's formula, with ``.`` and ``*`` expanded.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.formula
        'N ~ AR + DEc'
        """
        return str(self.design.formula)

    @property
    def terms(self) -> tuple[str, ...]:
        """The labels of the terms, without the intercept or any offset.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.terms
        ('AR', 'DEc')
        """
        return self.design.term_labels

    @property
    def nobs(self) -> int:
        """The number of rows used in the fit.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.nobs
        14
        """
        return self.design.nobs

    @property
    def df(self) -> int:
        """The number of parameters: the coefficients, and σ, theta or the gamma's shape.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.df
        4
        """
        return int(self._fit.df[0])

    @property
    def residual_df(self) -> int:
        """The number of rows minus the number of estimated coefficients.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.residual_df
        11
        """
        return self.nobs - int(self._fit.rank[0])

    @property
    def loglik(self) -> float:
        """The maximised log-likelihood, as R's ``logLik`` gives it.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> round(model.loglik, 2)
        -43.88
        """
        return float(self._fit.loglik[0])

    @property
    def aic(self) -> float:
        """Akaike's information criterion, −2 `loglik` + 2 `df`. Lower is better.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> round(model.aic, 2)
        95.76
        """
        return float(self._fit.compute_scores("AIC")[0])

    @property
    def aicc(self) -> float:
        """AIC plus the small-sample correction, 2 df (df + 1) / (n − df − 1).

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> round(model.aicc, 2)
        100.21
        """
        return float(self._fit.compute_scores("AICc")[0])

    @property
    def bic(self) -> float:
        """The Bayesian information criterion, −2 `loglik` + `df` log n.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> round(model.bic, 2)
        98.32
        """
        return float(self._fit.compute_scores("BIC")[0])

    @property
    def extract_aic(self) -> float:
        """AIC on the scale that `step` prints: n log(RSS / n) + 2 × coefficients if linear.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> round(model.extract_aic, 2)
        54.03
        """
        return self.aic - compute_extract_aic_offset(self.design, "AIC")

    @property
    def r2(self) -> float:
        """R², the proportion of variance that a linear model explains. NaN for other families.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> round(model.r2, 3)
        0.711
        """
        return float(self._fit.compute_r2()[0][0])

    @property
    def adj_r2(self) -> float:
        """R² adjusted for the number of coefficients. NaN unless the model is linear.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> round(model.adj_r2, 3)
        0.659
        """
        return float(self._fit.compute_r2()[1][0])

    @property
    def deviance(self) -> float:
        """The residual deviance. For a linear model it equals `rss`.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> round(model.deviance, 1)
        432.7
        """
        return float(self._deviances.sum()) if self._fit.rss is None else float(self._fit.rss[0])

    @property
    def rss(self) -> float:
        """The (weighted) residual sum of squares of a linear model. NaN for other families.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> round(model.rss, 1)
        432.7
        """
        return self.deviance if self.design.family.is_linear else np.nan

    @property
    def sigma(self) -> float:
        """The residual standard error, √(`rss` / `residual_df`). NaN unless the model is linear.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> round(model.sigma, 2)
        6.27
        """
        return float(np.sqrt(self.rss / (self.residual_df or np.nan)))

    @property
    def theta(self) -> float:
        """The negative binomial's shape. Infinity means no more variance than a Poisson's.

        Examples
        --------
        >>> model = aiclab.fit("Days ~ Eth", aiclab.load("quine"), family="negbin")
        >>> round(model.theta, 2)
        1.16
        """
        return np.inf if self._fit.theta is None else float(self._fit.theta[0])

    @property
    def c_hat(self) -> float:
        """Pearson's estimate of overdispersion: near 1 if counts vary as the family assumes.

        Examples
        --------
        >>> model = aiclab.fit("Days ~ .", aiclab.load("quine"), family="poisson")
        >>> round(model.c_hat, 2)
        13.17
        """
        return float(np.square(self._pearson_residuals).sum() / (self.residual_df or np.nan))

    @property
    def is_overdispersed(self) -> bool:
        """Whether Poisson or binomial counts have a `c_hat` above 1.2 and beyond sampling error.

        Examples
        --------
        >>> aiclab.fit("Days ~ .", aiclab.load("quine"), family="poisson").is_overdispersed
        True
        """
        family, y = self.design.family.name, self.design.model_frame.response.y
        has_counts = family == "poisson" or (family == "binomial" and ((y > 0) & (y < 1)).any())
        if not (has_counts and self.residual_df) or self.design.model_frame.frequency_total:
            return False
        return bool(self.c_hat > max(1.2, 1 + 2 * np.sqrt(2 / self.residual_df)))

    @property
    def problem(self) -> FitProblem | Literal["separated"] | None:
        """None, or what is wrong: "separated", "saturated", "exact" or "unconverged".

        A separated fit has an infinite coefficient, but is ranked. The others are invalid.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.problem is None
        True
        """
        is_separated = np.isinf(self._fit.limit_coefficients).any()
        return "separated" if is_separated else self._invalid_fit_problem

    @property
    def coefficients(self) -> pd.Series:
        """The estimates, by name. NaN for a column that the columns before it determine.

        A coefficient that separation leaves unbounded is ±infinity.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.coefficients.round(2).to_dict()
        {'Intercept': 30.8, 'AR': 6.68, 'DEc': -0.02}
        """
        names = self.design.column_names
        return pd.Series(self._fit.limit_coefficients[0], names, name="estimate", copy=True)

    @property
    def fitted(self) -> pd.Series:
        """The fitted mean of each row, on the response scale.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.fitted.head(3).round(1).tolist()
        [32.4, 30.1, 35.1]
        """
        return self._build_row_series(self._mu, "fitted")

    def check_valid_fit(self, message_prefix: str) -> None:
        """Raise an `AiclabError` if the fit has a `problem` other than separation.

        Parameters
        ----------
        message_prefix : str
            The text that precedes the formula in the error message.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.check_valid_fit("Cannot use")
        """
        if problem := self._invalid_fit_problem:
            formula = shorten(self.formula, MAX_QUOTED_FORMULA_LENGTH, placeholder=" …")
            raise AiclabError(f"{message_prefix} {formula}. {describe_problem(problem)}")

    def _build_row_series(self, values: np.ndarray, name: str) -> pd.Series:
        return pd.Series(values, self.design.model_frame.data.index, name=name, copy=True)

    @cached_property
    def _fit(self) -> FitBatch:
        all_terms = np.ones((1, len(self.terms)), bool)
        return fit_submodels(self.design, all_terms, with_coefficients=True)

    @property
    def _invalid_fit_problem(self) -> FitProblem | None:
        return PROBLEM_NAMES[self._fit.problem_code[0]]

    @property
    def _beta(self) -> np.ndarray:
        """The coefficients, with 0 for an aliased column."""
        return np.nan_to_num(self._fit.coefficients[0])

    @cached_property
    def _mu(self) -> np.ndarray:
        return self.design.family.inverse_link(self.design.matrix @ self._beta + self.design.offset)

    @cached_property
    def _covariance_root(self) -> np.ndarray:
        return compute_covariance_roots(self._fit)[0] * np.sqrt(self.inflation)

    @property
    def _deviances(self) -> np.ndarray:
        family, response = self.design.family, self.design.model_frame.response
        return response.weights * family.compute_unit_deviance(response.y, self._mu, self.theta)

    @property
    def _pearson_residuals(self) -> np.ndarray:
        response = self.design.model_frame.response
        variance = self.design.family.compute_variance(self._mu, self.theta) / response.weights
        return (response.y - self._mu) / np.sqrt(np.maximum(variance, 1e-300))


def describe_problem(problem: FitProblem) -> str:
    return f"The fit is {problem}: {PROBLEM_EXPLANATIONS[problem]}."
