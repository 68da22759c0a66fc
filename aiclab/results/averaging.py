"""Model averaging. `weights` is always an array of shape (group, model within the group)."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from aiclab.errors import AiclabError, format_list
from aiclab.fitting.batch import FitBatch, compute_covariance_roots
from aiclab.fitting.candidates import CandidateSet
from aiclab.progress import split_batches, track_progress
from aiclab.results.intervals import compute_critical_value

MAX_UNBOUNDED_WEIGHT = 1e-4  # a larger share on infinite coefficients makes their average infinite
BATCH_ELEMENT_COUNT = 2**21
AVERAGES = ("full", "conditional")


class WeightedEstimates(NamedTuple):
    """Estimates from a batch of models. Each field broadcasts to (model, quantity)."""

    weights: np.ndarray
    values: np.ndarray
    variances: np.ndarray  # a leading axis holds several kinds of variance for the same values


def average_coefficients(
    groups: Sequence[CandidateSet], weights: np.ndarray, c_hat: float, level: float = 0.95
) -> pd.DataFrame:
    """Compute the full and the conditional average of each coefficient, in one pass.

    The columns are (average, statistic). As in MuMIn, the interval at `level` multiplies each
    model's variance by (t / z)², on its residual df.
    """
    used_groups = [group for group, row in zip(groups, weights, strict=True) if row.any()]
    if len(links := {group.design.family.link.name for group in used_groups}) > 1:
        raise AiclabError(
            f"These models have different links ({format_list(sorted(links))}), so their "
            "coefficients are on different scales. Average their predictions, with predict()."
        )
    z = compute_critical_value(level)
    names = pd.Index(list(dict.fromkeys(n for group in groups for n in group.design.column_names)))
    unbounded_weights = np.zeros((2, len(names)))  # of the models with -infinity, and +infinity
    estimated_weights = np.zeros(len(names))

    def estimate_batch(batch_weights: np.ndarray, fits: FitBatch) -> WeightedEstimates:
        values, variances = np.full((2, len(batch_weights), len(names)), np.nan)
        columns = names.get_indexer(pd.Index(fits.design.column_names))
        values[:, columns] = fits.coefficients
        variances[:, columns] = c_hat * np.square(compute_covariance_roots(fits)).sum(axis=2)
        # An unbounded coefficient is recorded by its weight, as its variance has no meaning.
        for sign_weights, limit in zip(unbounded_weights, (-np.inf, np.inf), strict=True):
            sign_weights[columns] += batch_weights @ (fits.limit_coefficients == limit)
        estimated_weights[columns] += batch_weights @ ~np.isnan(fits.coefficients)
        variances[:, columns] *= ~np.isinf(fits.limit_coefficients)
        is_counted = np.hstack([np.ones(values.shape, bool), ~np.isnan(values)])
        variances = np.tile(np.nan_to_num(variances), 2)
        t = compute_critical_value(level, (fits.nobs - fits.rank)[:, None])
        return WeightedEstimates(
            batch_weights[:, None] * is_counted,
            np.tile(np.nan_to_num(values), 2),
            np.stack([variances, variances * (t / z) ** 2]),
        )

    batches = iterate_batches(groups, weights, 2 * len(names), 0)
    mean, errors = average_estimates(estimate_batch(*batch) for batch in batches)
    # A coefficient that no model estimates, as for an empty cell, is unknown and not exactly 0.
    is_unknown = np.tile(estimated_weights == 0, 2)
    mean[is_unknown], errors[:, is_unknown] = np.nan, np.nan
    total_weights = np.append(np.ones(len(names)), estimated_weights)
    is_unbounded = np.tile(unbounded_weights.sum(axis=0), 2) > MAX_UNBOUNDED_WEIGHT * total_weights
    limits = np.tile(np.where(unbounded_weights.argmax(axis=0), np.inf, -np.inf), 2)
    mean = np.where(is_unbounded, limits, mean)
    se, adjusted_se = np.where(is_unbounded, np.nan, errors)
    statistics = {"estimate": mean, "se": se}
    statistics |= {"lower": mean - z * adjusted_se, "upper": mean + z * adjusted_se}
    columns = {
        (average, name): np.split(values, 2)[index]
        for index, average in enumerate(AVERAGES)
        for name, values in statistics.items()
    }
    return pd.DataFrame(columns, names)


def average_estimates(batches: Iterable[WeightedEstimates]) -> tuple[np.ndarray, np.ndarray]:
    """Return the weighted means, and se = √Σ weight × (variance + (value − mean)²)."""
    total_weight = mean = sum_of_squares = np.zeros(1)
    for weights, values, variances in batches:
        # Welford's update: one pass, and no precision lost when the mean is far from zero.
        previous_weight, previous_mean = total_weight, mean
        total_weight = total_weight + weights.sum(axis=0)
        mean = mean + (weights * (values - mean)).sum(axis=0) / np.maximum(total_weight, 1e-300)
        batch_sum = (weights * (variances + (values - mean) ** 2)).sum(axis=1)
        sum_of_squares = sum_of_squares + previous_weight * (previous_mean - mean) ** 2 + batch_sum
    total_weight = np.where(total_weight > 0, total_weight, np.nan)
    return np.where(total_weight > 0, mean, np.nan), np.sqrt(sum_of_squares / total_weight)


def iterate_batches(
    groups: Sequence[CandidateSet], weights: np.ndarray, quantity_count: int, min_weight: float
) -> Iterator[tuple[np.ndarray, FitBatch]]:
    """Yield the renormalised weights and the fits of the models above `min_weight`."""
    is_used = weights > min_weight
    weights = weights / weights[is_used].sum()
    batches = []
    for group_index in np.flatnonzero(is_used.any(axis=1)).tolist():
        design, model_indices = groups[group_index].design, np.flatnonzero(is_used[group_index])
        column_count = len(design.column_names) + 1
        row_count = max(quantity_count, column_count, 0 if design.family.is_linear else design.nobs)
        batch_size = BATCH_ELEMENT_COUNT // (row_count * column_count)
        for batch in split_batches(len(model_indices), batch_size):
            batches.append((group_index, model_indices[batch]))
    for group_index, model_indices in track_progress(batches, "Averaging"):
        fits = groups[group_index].fit_with_coefficients(model_indices)
        yield weights[group_index, model_indices], fits
