"""Repeating a linear model's analysis on thousands of data sets: simulations, bootstraps, folds."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aiclab.criteria import CRITERIA, TIE_TOLERANCE, BasicCriterion
from aiclab.design.immutability import FrozenArrays, cached_copy
from aiclab.design.matrix import Design
from aiclab.design.model_frame import DataLike, coerce_dataframe
from aiclab.design.qr import compute_r_factor
from aiclab.docstrings import fill_docstring
from aiclab.errors import AiclabError, validate_choice
from aiclab.fitting.batch import FitBatch, build_linear_fits, compute_exact_fit_threshold
from aiclab.fitting.least_squares import compute_inverse_root, solve_least_squares
from aiclab.progress import split_batches, track_progress
from aiclab.selection.search import DIRECTIONS, Direction, StepwiseSearch
from aiclab.selection.subsets import compute_model_numbers, enumerate_subsets

BATCH_ELEMENT_COUNT = 2**20


@fill_docstring
class Runs:
    """Many data sets for one linear model, searched and fitted together. Each is one run.

    Give `responses`, `rows`, or both. ``len(runs)`` is the number of runs.

    Parameters
    ----------
    {formula}
    data : pandas.DataFrame or dict of columns
        One row for each observation, with no missing value in a column that is used.
    responses : array_like, run × row, optional
        Each row replaces the response for one run, as in a simulation.
    rows : array_like of int, run × sample size, optional
        Each row has the positions in `data` of one run's rows, as in a bootstrap sample or a fold.

    Examples
    --------
    >>> birds = aiclab.load("paramo")
    >>> noise = np.random.default_rng(1).normal(size=(100, len(birds)))
    >>> runs = aiclab.simulate.Runs("N ~ .", birds, responses=noise)
    >>> len(runs), runs.step().shape
    (100, (100, 4))
    """

    def __init__(
        self,
        formula: str,
        data: DataLike,
        responses: ArrayLike | None = None,
        rows: ArrayLike | None = None,
    ) -> None:
        design = self.design = Design.from_formula(formula, data)
        if notes := design.model_frame.notes:
            raise AiclabError(f"Runs need complete rows; use data.dropna(). {notes[0]}")
        y, row_indices = _broadcast_runs(design, responses, rows)
        self.nobs = row_indices.shape[1]
        r_factors = []
        for batch in _split_runs(len(y), self.nobs * (len(design.column_names) + 2)):
            indices: np.ndarray = row_indices[batch]
            adjusted: np.ndarray = y[batch] - design.offset
            x, weights = design.matrix[indices], np.ones(indices.shape)
            batch_y = np.take_along_axis(adjusted, indices, axis=1)
            r_factors.append(compute_r_factor(x, batch_y, weights, design.formula.has_intercept))
        self._r_factors: np.ndarray = np.concatenate(r_factors)

    def __len__(self) -> int:
        return len(self._r_factors)

    @fill_docstring
    def step(
        self,
        direction: Direction = "both",
        criterion: BasicCriterion = "AIC",
        start: Literal["full", "mean"] = "full",
    ) -> pd.DataFrame:
        """Find the terms that `aiclab.step` selects in each run.

        Parameters
        ----------
        direction : {"both", "backward", "forward"}, default "both"
            Whether a move may add or drop a term, only drop one, or only add one.
        {criterion}
        start : {"full", "mean"}, default "full"
            Whether to start from the model with every term, or from the mean-only model.

        Returns
        -------
        pandas.DataFrame of bool
            A row for each run and a column for each term: True where the term was selected.

        Examples
        --------
        >>> runs = aiclab.simulate.Runs("N ~ .", aiclab.load("paramo"), rows=[range(14)])
        >>> runs.step()
             AR     EL   DEc    DNI
        0  True  False  True  False
        """
        direction = validate_choice("direction", direction, DIRECTIONS)
        criterion = validate_choice("criterion", criterion, CRITERIA)
        starts_full = validate_choice("start", start, ("full", "mean")) == "full"
        if direction == ("forward" if starts_full else "backward"):
            raise AiclabError(
                f'With direction="{direction}", there is no possible move from start="{start}". '
                'Use start="mean" for a forward search, and start="full" for a backward one.'
            )
        term_count = len(self.design.term_labels)
        start_terms = list(range(term_count)) if starts_full else []
        selected = np.zeros((len(self), term_count), bool)
        batches = _split_runs(len(self), self._r_factors[0].size * 4)
        for batch in track_progress(batches, "Searching"):
            r_factors = self._r_factors[batch]
            search = StepwiseSearch(self.design, criterion, direction, r_factors, self.nobs)
            for step in search.iterate_steps(start_terms, []):
                current_model_indices = np.append(0, step.offered.sum(axis=1).cumsum()[:-1])
                if np.isinf(step.fits.compute_scores(criterion)[current_model_indices]).any():
                    raise AiclabError(
                        "In some runs the starting model is saturated or fits exactly. "
                        'Give each run more distinct rows, or use start="mean".'
                    )
                selected[batch][step.run_indices] = step.included
        return pd.DataFrame(selected, columns=self.design.term_labels)

    @fill_docstring
    def dredge(self, criterion: BasicCriterion = "AIC") -> pd.DataFrame:
        """Find the terms of the model that `aiclab.dredge` ranks first in each run.

        Parameters
        ----------
        {criterion}

        Returns
        -------
        pandas.DataFrame of bool
            A row for each run and a column for each term: True where the term was selected.

        Examples
        --------
        >>> runs = aiclab.simulate.Runs("N ~ .", aiclab.load("paramo"), rows=[range(14)])
        >>> runs.dredge("BIC")
             AR     EL   DEc    DNI
        0  True  False  True  False
        """
        criterion = validate_choice("criterion", criterion, CRITERIA)
        included = enumerate_subsets(self.design)
        model_numbers = compute_model_numbers(self.design, included)
        column_mask = self.design.build_column_mask(included)
        best_indices = []
        for batch in track_progress(_split_runs(len(self), 32 * len(included)), "Searching"):
            run_indices = np.arange(len(self))[batch]
            fits = self._fit_models(
                np.tile(column_mask, (len(run_indices), 1)), run_indices.repeat(len(included))
            )
            scores = fits.compute_scores(criterion).reshape(len(run_indices), -1)
            is_best = scores <= scores.min(axis=1, keepdims=True) + TIE_TOLERANCE
            best_indices.append(np.where(is_best, model_numbers, np.inf).argmin(axis=1))
        return pd.DataFrame(included[np.concatenate(best_indices)], columns=self.design.term_labels)

    def fit(self, kept: ArrayLike | None = None) -> RunEstimates:
        """Fit one model in each run.

        Parameters
        ----------
        kept : array_like of bool, optional
            The terms of each run's model: run × term, as `step` and `dredge` return, or one row
            for all the runs. The default is every term.

        Returns
        -------
        RunEstimates
            ``estimate``, ``se``, ``residual_df``, ``rss``, ``loglik`` and ``predict(data)``.

        Examples
        --------
        >>> runs = aiclab.simulate.Runs("N ~ .", aiclab.load("paramo"), rows=[range(14)])
        >>> runs.fit(runs.step()).estimate.dropna(axis=1).columns.tolist()
        ['Intercept', 'AR', 'DEc']
        """
        design = self.design
        if isinstance(kept, pd.DataFrame | pd.Series):
            kept = kept[list(design.term_labels)]
        included = np.broadcast_to(
            np.asarray(True if kept is None else kept, bool), (len(self), len(design.term_labels))
        )
        fits = self._fit_models(
            design.build_column_mask(included), np.arange(len(self)), with_coefficients=True
        )
        assert fits.rss is not None
        is_estimated, residual_df = ~np.isnan(fits.coefficients), self.nobs - fits.rank
        inverse_roots = compute_inverse_root(self._r_factors[..., :-1], is_estimated)
        sigma = np.sqrt(fits.rss / np.where(residual_df > 0, residual_df, np.nan))
        se = np.where(is_estimated, np.linalg.norm(inverse_roots, axis=2) * sigma[:, None], np.nan)
        return RunEstimates(design, fits.coefficients, se, residual_df, fits.rss, fits.loglik)

    def _fit_models(
        self, column_mask: np.ndarray, run_indices: np.ndarray, with_coefficients: bool = False
    ) -> FitBatch:
        """Fit row i of `column_mask` in run `run_indices[i]`. `run_indices` must be sorted."""
        r_factors = self._r_factors[run_indices[0] : run_indices[-1] + 1]
        dataset_indices = run_indices - run_indices[0]
        solution = solve_least_squares(r_factors, column_mask, dataset_indices, with_coefficients)
        threshold = compute_exact_fit_threshold(r_factors)[dataset_indices]
        return build_linear_fits(self.design, self.nobs, solution, threshold)


@dataclass(frozen=True, eq=False, repr=False)
class RunEstimates(FrozenArrays):
    """The result of `Runs.fit`: one fitted model for each run.

    Attributes
    ----------
    residual_df, rss, loglik : numpy.ndarray
        Each run's residual degrees of freedom, residual sum of squares and log-likelihood.

    Examples
    --------
    >>> runs = aiclab.simulate.Runs("N ~ AR", aiclab.load("paramo"), rows=[range(10), range(4, 14)])
    >>> runs.fit().residual_df
    array([8, 8])
    """

    design: Design
    _estimate: np.ndarray
    _se: np.ndarray
    residual_df: np.ndarray
    rss: np.ndarray
    loglik: np.ndarray

    @cached_copy
    def estimate(self) -> pd.DataFrame:
        """The coefficients, run × coefficient. NaN for an excluded term.

        Examples
        --------
        >>> runs = aiclab.simulate.Runs("N ~ AR", aiclab.load("paramo"), rows=[range(10)])
        >>> list(runs.fit().estimate)
        ['Intercept', 'AR']
        """
        return pd.DataFrame(self._estimate, columns=self.design.column_names)

    @cached_copy
    def se(self) -> pd.DataFrame:
        """The standard error of each `estimate`.

        Examples
        --------
        >>> runs = aiclab.simulate.Runs("N ~ AR", aiclab.load("paramo"), rows=[range(10)])
        >>> runs.fit().se.shape
        (1, 2)
        """
        return pd.DataFrame(self._se, columns=self.design.column_names)

    def predict(self, data: DataLike) -> np.ndarray:
        """Predict the response for each row of `data`, with each run's model.

        Parameters
        ----------
        data : pandas.DataFrame or dict of columns
            The values of the predictors.

        Returns
        -------
        numpy.ndarray
            The predictions, run × row.

        Examples
        --------
        >>> birds = aiclab.load("paramo")
        >>> runs = aiclab.simulate.Runs("N ~ AR", birds, rows=[range(10), range(4, 14)])
        >>> runs.fit().predict({"AR": [0.5, 1.0, 1.5]}).shape
        (2, 3)
        """
        matrix, offset = self.design.build_prediction_matrix(coerce_dataframe(data))
        return np.nan_to_num(self._estimate) @ matrix.T + offset


def _broadcast_runs(
    design: Design, responses: ArrayLike | None, rows: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray]:
    """Validate `responses` and `rows`, and return both with one row for each run."""
    nobs = design.nobs
    with suppress(ValueError):  # ragged or non-numeric input, or unequal numbers of runs
        y = np.atleast_2d(design.model_frame.response.y if responses is None else responses)
        row_indices = np.atleast_2d(np.arange(nobs) if rows is None else rows)
        y = y.astype(float)
        (run_count,) = np.broadcast_shapes(y.shape[:-1], row_indices.shape[:-1])
        is_valid = y.shape[1] == nobs and np.isfinite(y).all() and row_indices.dtype.kind in "iu"
        if run_count and is_valid and 0 <= row_indices.min() <= row_indices.max() < nobs:
            return (
                np.broadcast_to(y, (run_count, nobs)),
                np.broadcast_to(row_indices, (run_count, row_indices.shape[1])),
            )
    received = " and ".join(
        f"{name}= of shape {np.asarray(value, object).shape}"
        for name, value in {"responses": responses, "rows": rows}.items()
        if value is not None
    )
    raise AiclabError(
        f"Each run needs one row of responses= ({nobs} finite numbers), or one row of rows= "
        f"(equally many integers from 0 to {nobs - 1}), or one of each. Got {received}."
    )


def _split_runs(run_count: int, elements_per_run: int) -> list[slice]:
    return split_batches(run_count, BATCH_ELEMENT_COUNT // elements_per_run)
