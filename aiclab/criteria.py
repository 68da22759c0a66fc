"""The information criteria: -2 log-likelihood plus a penalty per parameter. Lower is better."""

from collections.abc import Sequence
from numbers import Real
from typing import Literal, overload

import numpy as np

from aiclab.errors import AiclabError, validate_choice

type BasicCriterion = Literal["AIC", "AICc", "BIC"]
type Criterion = BasicCriterion | Literal["QAIC", "QAICc"]

CRITERIA: tuple[BasicCriterion, ...] = ("AIC", "AICc", "BIC")
QUASI_CRITERIA: tuple[Criterion, ...] = ("QAIC", "QAICc")  # the criteria that take c_hat
ALL_CRITERIA: tuple[Criterion, ...] = (*CRITERIA, *QUASI_CRITERIA)
TIE_TOLERANCE = 1e-9  # scores this close differ only by rounding error


@overload
def compute_penalty(criterion: str, df: np.ndarray, nobs: int) -> np.ndarray: ...
@overload
def compute_penalty(criterion: str, df: float, nobs: int) -> float: ...  # type: ignore[overload-cannot-match]
def compute_penalty(criterion: str, df: np.ndarray | float, nobs: int) -> np.ndarray | float:
    """Compute the penalty for `df` parameters estimated from `nobs` rows."""
    match validate_choice("criterion", criterion, ALL_CRITERIA):
        case "AIC":
            return 2.0 * df
        case "AICc":
            with np.errstate(divide="ignore"):  # infinite when nobs <= df + 1
                return 2.0 * df + 2.0 * df * (df + 1) / np.maximum(nobs - df - 1, 0)
        case "BIC":
            return np.log(nobs) * df
        case "QAIC":  # the overdispersion c_hat counts as one more parameter
            return compute_penalty("AIC", df + 1, nobs)
        case "QAICc":
            return compute_penalty("AICc", df + 1, nobs)


def compute_score(
    criterion: str, loglik: np.ndarray, df: np.ndarray, nobs: int, c_hat: float = 1.0
) -> np.ndarray:
    """Compute `criterion` for each model. `c_hat` is 1 for every criterion but the quasi ones."""
    return -2 * loglik / c_hat + compute_penalty(criterion, df, nobs)


def compute_akaike_weights(delta: np.ndarray) -> np.ndarray:
    """Normalise the relative likelihoods, exp(-delta / 2), so that they sum to 1."""
    relative_likelihood = np.exp(-delta / 2)
    return relative_likelihood / relative_likelihood.sum()


def validate_criterion(
    criterion: str,
    c_hat: float | None,
    family_name: str,
    choices: Sequence[Criterion] = ALL_CRITERIA,
) -> tuple[Criterion, float]:
    """Return the canonical spelling of `criterion`, and the `c_hat` to use with it."""
    criterion = validate_choice("criterion", criterion, choices)
    if criterion not in QUASI_CRITERIA:
        if c_hat is not None:
            quasi = "QAICc" if criterion == "AICc" else "QAIC"
            raise AiclabError(
                f'{criterion} would ignore c_hat={c_hat}. To use it, set criterion="{quasi}".'
            )
        return criterion, 1.0
    if family_name not in ("poisson", "binomial"):
        raise AiclabError(
            f"{criterion} allows for overdispersion in Poisson and binomial models. With "
            f'family="{family_name}", the model estimates its own dispersion, so use '
            f"{criterion[1:]}."
        )
    if not isinstance(c_hat, Real) or not 1 <= c_hat < np.inf:
        raise AiclabError(
            f"{criterion} needs c_hat, a number that is 1 or more, but got {c_hat!r}. Take it from "
            f"the largest model, as fit(...).c_hat. If that is below 1, use {criterion[1:]}."
        )
    return criterion, float(c_hat)
