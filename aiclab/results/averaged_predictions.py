"""Model-averaged predictions, with their unconditional standard errors and intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from aiclab.design.formula import list_columns
from aiclab.design.matrix import Design
from aiclab.fitting.batch import FitBatch, compute_covariance_roots
from aiclab.fitting.candidates import CandidateSet
from aiclab.fitting.separation import find_unbounded
from aiclab.results.averaging import (
    MAX_UNBOUNDED_WEIGHT,
    WeightedEstimates,
    average_estimates,
    iterate_batches,
)
from aiclab.results.intervals import (
    IntervalKind,
    compute_critical_value,
    compute_relative_variances,
)
from aiclab.results.model import Model

NEGLIGIBLE_WEIGHT = 1e-13


class PredictionAverager:
    """Averages predictions on the response scale, for `data` or else for the fitted rows."""

    def __init__(
        self,
        groups: Sequence[CandidateSet],
        weights: np.ndarray,
        data: pd.DataFrame | None,
        c_hat: float,
    ) -> None:
        self.groups, self.weights, self.data, self.c_hat = groups, weights, data, c_hat
        self.best_design = groups[int(weights.max(axis=1).argmax())].design
        self.index = self.best_design.model_frame.data.index if data is None else data.index
        self.matrices = {
            group.design: _build_matrix(group, group_weights, data)
            for group, group_weights in zip(groups, weights, strict=True)
            if group_weights.any()
        }

    def compute_mean(self) -> pd.Series:
        """Compute the weighted mean of the predictions."""
        is_linear = all(design.family.is_linear for design in self.matrices)
        mean = np.zeros(len(self.index))
        for weights, fits in iterate_batches(
            self.groups, self.weights, 1 if is_linear else len(mean), NEGLIGIBLE_WEIGHT
        ):
            if is_linear:  # averaging the coefficients first is equivalent, and quicker
                matrix, offset = self.matrices[fits.design]
                mean += matrix @ (weights @ np.nan_to_num(fits.coefficients))
                mean += weights.sum() * offset
            else:
                mean += weights @ self._predict_batch(fits)
        return pd.Series(mean, self.index, name=self.best_design.response_label)

    def build_table(self, interval: IntervalKind | None, level: float) -> pd.DataFrame:
        """Tabulate the mean, its standard error and, if requested, the limits of `interval`."""

        def estimate_batch(weights: np.ndarray, fits: FitBatch) -> WeightedEstimates:
            mu, (matrix, _) = self._predict_batch(fits), self.matrices[fits.design]
            link_variances = np.square(matrix @ compute_covariance_roots(fits)).sum(axis=2)
            derivatives = fits.design.family.inverse_link_derivative(mu)
            variances = [self.c_hat * link_variances * derivatives**2]
            if interval:
                variances.append(
                    self._widen_variances(variances[0], weights, fits, interval, level)
                )
            return WeightedEstimates(weights[:, None], mu, np.stack(variances))

        batches = iterate_batches(self.groups, self.weights, len(self.index), NEGLIGIBLE_WEIGHT)
        mean, errors = average_estimates(estimate_batch(*batch) for batch in batches)
        table = pd.DataFrame({"estimate": mean, "se": errors[0]}, self.index)
        if not interval:
            return table.rename_axis(columns="averaged; unconditional se, within this set")
        # By the delta method on the link scale, so that the limits stay in the response's range.
        link = self.best_design.family.link
        with np.errstate(divide="ignore", invalid="ignore"):
            margin = compute_critical_value(level) * errors[1] / abs(link.compute_derivative(mean))
            table["lower"], table["upper"] = link.compute_mean_limits(
                link.compute_eta(mean), margin
            )
        return table.rename_axis(columns=f"averaged; {100 * level:g}% {interval}")

    def _predict_batch(self, fits: FitBatch) -> np.ndarray:
        matrix, offset = self.matrices[fits.design]
        return fits.design.family.inverse_link(np.nan_to_num(fits.coefficients) @ matrix.T + offset)

    def _widen_variances(
        self,
        variances: np.ndarray,
        weights: np.ndarray,
        fits: FitBatch,
        interval: IntervalKind,
        level: float,
    ) -> np.ndarray:
        """Return the variances for which z gives each model's own `interval`."""
        design, residual_df = fits.design, (fits.nobs - fits.rank)[:, None]
        if interval == "prediction":
            relative_variances = compute_relative_variances(design.model_frame, self.data)
            assert fits.rss is not None
            variances = variances + fits.rss[:, None] / residual_df * relative_variances
        if design.family.is_continuous:
            ratios = compute_critical_value(level, residual_df) / compute_critical_value(level)
            return variances * ratios**2
        is_unbounded = find_unbounded(design, fits.coefficients, self.matrices[design][0])
        return np.where(is_unbounded & (weights[:, None] > MAX_UNBOUNDED_WEIGHT), np.nan, variances)


def _build_matrix(
    group: CandidateSet, weights: np.ndarray, data: pd.DataFrame | None
) -> tuple[np.ndarray, np.ndarray]:
    """Build the matrix and offset. The offset is NaN in a row that some model cannot predict."""
    design = group.design
    if data is None:
        return design.matrix, design.offset
    # A predictor that no model uses may be absent or missing, so give it a placeholder value.
    used_design = design.select_terms(np.flatnonzero(group.included[weights > 0].any(axis=0)))
    unused_columns = {*list_columns(design.formula.predictors)}
    unused_columns -= {*list_columns(used_design.formula.predictors)}
    data = data.copy(deep=False)
    for name in unused_columns:
        data[name] = design.model_frame.data[name].bfill().iloc[0]
    matrix, offset = design.build_prediction_matrix(data)
    column_counts = np.bincount(design.column_terms + 1, minlength=len(design.term_labels) + 1)
    is_used = weights > NEGLIGIBLE_WEIGHT
    included = group.included[is_used]
    is_deficient = group.fits.rank[is_used] < column_counts[0] + included @ column_counts[1:]
    if is_deficient.any():
        offset[_find_inestimable_rows(design, included[is_deficient], data)] = np.nan
    return matrix, offset


def _find_inestimable_rows(design: Design, included: np.ndarray, data: pd.DataFrame) -> np.ndarray:
    """Find the rows of `data` that any model in the model × term mask `included` cannot predict.

    A row that a model can predict, all its submodels can, so only the largest are fitted.
    """

    def find_rows(term_mask: np.ndarray) -> np.ndarray:
        model = Model(design.select_terms(np.flatnonzero(term_mask)))
        return model.predict(data).isna().to_numpy()

    is_suspect, is_inestimable = find_rows(included.any(axis=0)), np.zeros(len(data), bool)
    while len(included) and (is_suspect & ~is_inestimable).any():
        largest = included[included.sum(axis=1).argmax()]
        is_inestimable |= find_rows(largest)
        included = included[(included & ~largest).any(axis=1)]
    return is_inestimable
