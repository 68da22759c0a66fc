"""Validating a response against its family, and converting it to numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import gammaln

from aiclab.design.columns import Values
from aiclab.design.families import Family
from aiclab.design.immutability import FrozenArrays
from aiclab.errors import AiclabError, format_list

SUCCESS_LEVELS = {"yes", "y", "true", "t", "1", "success", "present", "positive"}


@dataclass(frozen=True, eq=False)
class Response(FrozenArrays):
    """A numeric response. If binomial, `y` is a proportion and `weights` include the trials."""

    y: np.ndarray
    weights: np.ndarray
    loglik_constant: float  # the term of the log-likelihood that is the same for every model
    success_label: str = ""  # the event that a binary response codes as 1, such as "low = yes"
    trials: np.ndarray | None = None  # None unless some `y` lies strictly between 0 and 1


def build_response(name: str, values: Values, weights: np.ndarray, family: Family) -> Response:
    """Validate `values` for `family`. `name` is the response's label in messages."""
    if family.name == "binomial":
        response = _build_binomial_response(name, values, weights)
    else:
        y = _convert_to_vector(name, values)
        if family.name == "gaussian":
            if not family.is_linear and weights @ y <= 0:
                raise AiclabError(
                    f'link="{family.link.name}" needs a response with a positive mean, but that of '
                    f'{name} is {np.average(y, weights=weights):g}. Use link="identity".'
                )
            response = Response(y, weights, np.log(weights).sum() / 2)
        elif family.name == "gamma":
            if (y <= 0).any():
                raise AiclabError(
                    f'The response {name} holds {y[y <= 0][0]:g}, but family="gamma" needs values '
                    "above 0. Model whether it is zero separately, or use another family."
                )
            response = Response(y, weights, -weights @ np.log(y))
        else:
            _validate_counts(name, y, f'family="{family.name}"')
            response = Response(y.round(), weights, -weights @ gammaln(y.round() + 1))
    if np.ptp(response.y) <= 1e-15 * np.abs(response.y).max():
        raise AiclabError(
            f"The response {name} is the same in every row used, so there is nothing to explain. "
            "Check that it is the right column, and which rows were kept."
        )
    return response


def _convert_to_vector(name: str, values: Values) -> np.ndarray:
    if isinstance(values, pd.Categorical):
        if values.categories.dtype == bool:
            return np.asarray(values, dtype=float)
        raise AiclabError(
            f"The response {name} holds categories ({format_list(values.categories)}), not "
            'numbers. For a yes/no response, use family="binomial".'
        )
    if values.size != len(values):
        raise AiclabError(
            f"The response {name} has several columns. That suits only "
            'cbind(successes, failures) with family="binomial".'
        )
    return values.ravel()


def _build_binomial_response(name: str, values: Values, weights: np.ndarray) -> Response:
    success_label = ""
    if isinstance(values, pd.Categorical):
        level = _select_success_level(name, list(values.categories))
        y, trials = (values == level).astype(float), weights
        success_label = f"{name} = {level}"
    elif values.shape[1:] == (2,):
        _validate_counts(name, values, "cbind(successes, failures)")
        trials = values.sum(axis=1)
        y, weights = values[:, 0] / trials, weights * trials
    else:
        y, trials = _convert_to_vector(name, values), weights
        is_fraction = (y != 0) & (y != 1)
        has_integer_counts = _is_integer(y * trials) & _is_integer(trials)
        is_invalid = (y < 0) | (y > 1) | (is_fraction & ~has_integer_counts)
        if is_invalid.any():
            raise AiclabError(
                f'The response {name} holds {y[is_invalid][0]:g}, but family="binomial" needs '
                "0 or 1, yes or no, cbind(successes, failures), or an unrounded proportion with "
                "its number of trials as weights=."
            )
        if not is_fraction.any():
            success_label = f"{name} = 1"
    log_combinations = gammaln(trials + 1) - gammaln(trials * y + 1) - gammaln(trials * (1 - y) + 1)
    loglik_constant = (weights / trials) @ log_combinations
    return Response(y, weights, loglik_constant, success_label, trials if (y % 1).any() else None)


def _select_success_level(name: str, levels: list[object]) -> object:
    """Return the level that is in `SUCCESS_LEVELS` or, as R does, the second level."""
    if len(levels) > 2:
        listed = format_list(list(map(repr, levels)))
        raise AiclabError(
            f"The response {name} has {len(levels)} categories ({listed}), but "
            'family="binomial" needs two. Correct or merge the others.'
        )
    matches = (level for level in levels if str(level).strip().casefold() in SUCCESS_LEVELS)
    return next(matches, levels[-1])


def _is_integer(values: np.ndarray) -> np.ndarray:
    return np.abs(values - values.round()) < 1e-6


def _validate_counts(name: str, values: np.ndarray, required_by: str) -> None:
    is_invalid = (values < 0) | ~_is_integer(values)
    if is_invalid.any():
        raise AiclabError(
            f"The response {name} holds {values[is_invalid][0]:g}, but {required_by} needs counts: "
            "0, 1, 2 and so on. Other values have no likelihood, and so no AIC. Use the raw counts "
            '(for a rate, add offset(log(exposure))), or family="gaussian".'
        )
