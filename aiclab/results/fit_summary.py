"""What a comparison needs to know about a fitted model, and the checks that two are comparable."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from aiclab.criteria import TIE_TOLERANCE
from aiclab.design.model_frame import sum_frequencies
from aiclab.errors import AiclabError, format_list
from aiclab.results.model import Model
from aiclab.results.separation import NO_SEPARATION, Separation, find_separation

DISCRETE_FAMILIES = frozenset({"binomial", "poisson", "negbin", "count"})


@dataclass(frozen=True, eq=False, kw_only=True)
class FitSummary:
    """A fitted model's likelihood, on R's conventions, and the observations that it describes."""

    fit: Any  # a Model, or a statsmodels result
    title: str  # the kind of model, such as "MixedLM, REML"
    formula: str
    family_name: str  # a density unless it is in DISCRETE_FAMILIES
    loglik: float
    df: float
    response: np.ndarray  # if binomial, the number of successes
    row_labels: pd.Index | None
    trials: np.ndarray | None = None  # binomial only
    case_weights: np.ndarray | float = 1.0  # the multiplier of each row's log-likelihood
    reml_matrix: np.ndarray | None = None  # the fixed effects that REML integrates out
    difference_lags: tuple[int, ...] = ()  # one lag for each differencing of a time series
    is_mean_only: bool = False
    c_hat: float | None = None  # set only if the counts are overdispersed
    separation: Separation = NO_SEPARATION
    note: str = ""  # a convention that the display must state, to follow "Model N"

    @classmethod
    def from_model(cls, model: Model) -> Self:
        """Summarise one of aiclab's own fits."""
        model.check_valid_fit("Its formula is")
        family, model_frame = model.design.family, model.design.model_frame
        y, weights, trials = model_frame.response.y, model_frame.response.weights, None
        if family.name == "binomial":
            trials = model_frame.response.trials
            trials = np.ones(len(y)) if trials is None else trials
            y, weights = y * trials, weights / trials
        return cls(
            fit=model,
            title=family.title,
            formula=model.formula,
            family_name=family.name,
            loglik=model.loglik,
            df=model.df,
            response=y,
            row_labels=model_frame.data.index,
            trials=trials,
            # Gaussian weights model the variance, so fits with different weights are comparable.
            case_weights=1.0 if family.name == "gaussian" else weights,
            is_mean_only=not model.terms and model.design.formula.has_intercept,
            c_hat=model.c_hat if model.is_overdispersed else None,
            separation=find_separation(model._fit),
        )

    @property
    def nobs(self) -> int:
        """The number of observations in the likelihood: differencing uses up the first rows."""
        return len(self.response) - sum(self.difference_lags)

    @property
    def frequency_total(self) -> int | None:
        """The sum of the weights, if they can be frequencies that repeat a discrete response."""
        is_discrete = self.family_name in DISCRETE_FAMILIES
        return sum_frequencies(np.asarray(self.case_weights)) if is_discrete else None


def check_comparable(summaries: Mapping[Hashable, FitSummary]) -> None:
    """Raise an `AiclabError` unless all the likelihoods describe the same observations."""
    items = list(summaries.items())
    for index, (name, summary) in enumerate(items):
        # Every pair is checked, because a fit without row labels matches any labels.
        for other_name, other in items[:index]:
            if reason := _find_mismatch(other, summary):
                raise AiclabError(f"Models {other_name!r} and {name!r} {reason}")


def _find_mismatch(first: FitSummary, second: FitSummary) -> str | None:
    row_advice = (
        "AICs are comparable only on the same rows. Drop the incomplete rows once, with "
        "data.dropna(subset=[...]), and fit every model to that table."
    )
    row_counts = len(first.response), len(second.response)
    if row_counts[0] != row_counts[1]:
        return "were fitted to different rows, {:,} and {:,}. ".format(*row_counts) + row_advice
    rows: slice | np.ndarray = slice(None)
    labels, other_labels = first.row_labels, second.row_labels
    if labels is not None and other_labels is not None and not labels.equals(other_labels):
        unshared = labels[~labels.isin(other_labels)]
        if len(unshared) and not _is_index_reset(labels, other_labels, first.response):
            listed = format_list(unshared)
            return f"were fitted to different rows: only the first has {listed}. {row_advice}"
        if not len(unshared) and labels.is_unique and not _has_same_response(first, second, rows):
            rows = other_labels.get_indexer(labels)
    if not _has_same_response(first, second, rows):
        return (
            f"have different response values ({first.formula}; {second.formula}). AICs are "
            "comparable only for one response, on one scale and on the same rows: y cannot be "
            "compared with log(y). Rows are matched by their index, so keep it when you sort."
        )
    if (first.family_name in DISCRETE_FAMILIES) != (second.family_name in DISCRETE_FAMILIES):
        return (
            f"({first.title}; {second.title}) are not comparable: one likelihood is a density and "
            "the other is a probability. Compare models for counts with each other, and models "
            "for a continuous response with each other."
        )
    case_weights = np.broadcast_to(second.case_weights, row_counts[1])[rows]
    if not np.allclose(first.case_weights, case_weights, rtol=1e-9, atol=0):
        return (
            "have different weights, so their likelihoods count the rows differently. Fit both "
            "with the same weights."
        )
    return _find_fit_mismatch(first, second, rows)


def _is_index_reset(labels: pd.Index, other_labels: pd.Index, response: np.ndarray) -> bool:
    """Test whether different labels can be explained by `reset_index`, not by dropped rows.

    Dropping different rows leaves the responses equal only within a run of equal values.
    """
    if not any(index.equals(pd.RangeIndex(len(index))) for index in (labels, other_labels)):
        return False
    differs = labels.to_numpy(object) != other_labels.to_numpy(object)
    return bool((differs[1:] & differs[:-1] & (np.diff(response) != 0)).any())


def _has_same_response(first: FitSummary, second: FitSummary, rows: slice | np.ndarray) -> bool:
    codings = [second.response[rows]]
    if first.trials is not None and second.trials is not None:
        if not np.allclose(first.trials, second.trials[rows]):
            return False
        codings.append(first.trials - codings[0])  # either outcome may be coded as the success
    tolerance = 1e-9 * np.ptp(first.response)
    return any(np.allclose(first.response, coding, 1e-12, tolerance) for coding in codings)


def _find_fit_mismatch(
    first: FitSummary, second: FitSummary, rows: slice | np.ndarray
) -> str | None:
    if first.difference_lags != second.difference_lags:
        return (
            f"({first.title}; {second.title}) have different differencing, so their likelihoods "
            "describe different series. Choose d and D first, and compare models that share them."
        )
    if (first.reml_matrix is None) != (second.reml_matrix is None):
        return (
            "are not comparable: one was fitted by REML, and the other by maximum likelihood. "
            "Refit each mixed model with fit(reml=False)."
        )
    if not _has_same_reml_matrix(first.reml_matrix, second.reml_matrix, rows):
        return (
            "are REML fits with different fixed effects. REML removes the fixed effects from the "
            "data, so these likelihoods describe different data. Refit both with fit(reml=False)."
        )
    # Sorting the words makes a + b:c and c:b + a equal.
    keys = [(fit.title, sorted(re.findall(r"\w+", fit.formula)), fit.df) for fit in (first, second)]
    if keys[0] == keys[1] and abs(first.loglik - second.loglik) < TIE_TOLERANCE:
        return (
            f"are the same model, {first.formula}. Listed twice, it would take twice its share of "
            "the weight. Remove one."
        )
    return None


def _has_same_reml_matrix(
    first: np.ndarray | None, second: np.ndarray | None, rows: slice | np.ndarray
) -> bool:
    """Test for one column space and one determinant: rescaling a column shifts a REML logLik."""
    if first is None or second is None:
        return True
    if first.shape != (second := second[rows]).shape:
        return False
    norms = np.linalg.norm(first, axis=0)
    transform = np.linalg.lstsq(first / norms, second)[0] / norms[:, None]
    is_spanned = np.allclose(first @ transform, second, 0, 1e-8 * np.abs(second).max(axis=0))
    return is_spanned and abs(np.linalg.slogdet(transform).logabsdet) < 1e-6
