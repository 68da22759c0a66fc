"""What a ranked set of models reports: its averages, cautions and display."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes
lazy from pandas.io.formats.style import Styler

from aiclab import criteria, plots
from aiclab.design.model_frame import DataLike, coerce_dataframe
from aiclab.docstrings import fill_docstring
from aiclab.errors import validate_choice
from aiclab.results import cautions
from aiclab.results.averaged_predictions import PredictionAverager
from aiclab.results.averaging import AVERAGES, average_coefficients
from aiclab.results.cautions import Caution, CautionKind
from aiclab.results.formatting import Block, SummaryMixin, describe_model_frame
from aiclab.results.intervals import IntervalKind, validate_interval
from aiclab.results.ranked_models import RankedModels
from aiclab.results.ranking_table import format_ranking_table
from aiclab.results.separation import check_separation, find_separation
lazy from aiclab.results.report_table import build_report_table

MAX_UNTRUNCATED_ROWS = 16
TRUNCATED_ROW_COUNT = 10
MAX_CHECKED_MODELS = 50  # the top models that are checked for separation and uninformative terms
# The cautions that name particular models, and so do not carry over from a set to its top models.
PER_MODEL_CAUTIONS = frozenset(
    {
        CautionKind.INVALID_FIT,
        CautionKind.INFINITE_AICC,
        CautionKind.SEPARATION,
        CautionKind.UNINFORMATIVE_TERM,
    }
)


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(RankedModels, SummaryMixin):
    """Models in order of a criterion, best first, from `compare` or `dredge`.

    ``len(ranking)`` is the number of models, and ``ranking[0]`` is the best.

    Attributes
    ----------
    groups : tuple of CandidateSet
        All of one length: `dredge` gives one group of many models, `compare` many groups of one.
    names : pandas.Index
        The number or name of each model, in the order of `groups`.
    criterion : {"AIC", "AICc", "BIC", "QAIC", "QAICc"}
        The criterion that orders the models.
    c_hat : float
        The overdispersion that QAIC uses; otherwise 1.
    numbered : bool
        Whether `names` are model numbers, which then break ties.
    top_indices : numpy.ndarray or None
        The sorted indices in `names` of the models that `select_top` kept. None means all.

    Examples
    --------
    >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
    >>> len(ranking), ranking.best.formula
    (4, 'N ~ AR + DEc')
    """

    @cached_property
    def cautions(self) -> tuple[Caution, ...]:
        """The cautions that end the display: strings, each with a `kind` attribute.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> [caution.kind.name for caution in ranking.cautions]
        ['SMALL_SAMPLE']
        """
        if self.top_indices is None:
            return tuple(self._find_cautions())
        # Selecting the top models does not undo the search, so the whole set's cautions stand.
        inherited = replace(self, top_indices=None).cautions
        return (
            *(caution for caution in inherited if caution.kind not in PER_MODEL_CAUTIONS),
            *self._find_separation(),
            *self._find_uninformative_terms(),
        )

    def format_table(self) -> Styler:
        """Format the table for a report: rounded, and with cumulative weights.

        Returns
        -------
        pandas.io.formats.style.Styler
            A row for each model. Its ``to_html``, ``to_latex`` and ``to_excel`` keep names and
            formulas as text, and its ``data`` holds the rounded numbers.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> report = ranking.select_top(max_delta=7).format_table()
        >>> report.data["Cumulative weight"].tolist()
        [0.956, 1.0]
        """
        return build_report_table(self.table, self.criterion)

    @fill_docstring
    def predict(
        self,
        data: DataLike | None = None,
        se: bool = False,
        *,
        interval: IntervalKind | None = None,
        level: float = 0.95,
    ) -> pd.Series | pd.DataFrame:
        """Average the models' predictions by weight, on the response scale.

        Parameters
        ----------
        data : pandas.DataFrame or dict of columns, optional
            The values of the predictors. By default, the rows used in the fits.
        se : bool, default False
            Whether to add the unconditional standard error of the mean response. It allows for
            uncertainty among these models, but not for omitted models or for residual variance.
        {interval}
        {level}

        Returns
        -------
        pandas.Series or pandas.DataFrame
            The predictions; or the column ``estimate``, with ``se`` if `se` is true, and ``lower``
            and ``upper`` if there is an `interval`. NaN for a row that one of the models cannot
            predict, such as a mix of levels never seen together.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.predict({"AR": [0.5], "DEc": [300]}, se=True).round(1).to_dict("list")
        {'estimate': [29.0], 'se': [3.3]}
        """
        data = None if data is None else coerce_dataframe(data)
        averager = PredictionAverager(self._get_groups(), self._weights_by_group, data, self.c_hat)
        if interval is None and not se:
            return averager.compute_mean()
        table = averager.build_table(
            None if interval is None else validate_interval(interval), level
        )
        return table if se else table.drop(columns="se")

    def averaged_coefficients(self) -> pd.DataFrame:
        """Average each coefficient by weight.

        A slope's meaning depends on the other terms in its model, so prefer `predict`.

        Returns
        -------
        pandas.DataFrame
            ``full`` counts an absent term as 0, and ``conditional`` uses only the models that
            have it. ``full_se`` and ``conditional_se`` are their unconditional standard errors.
            A coefficient that no model estimates is NaN.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.averaged_coefficients().loc["AR"].round(1).to_dict()
        {'full': 6.4, 'full_se': 2.6, 'conditional': 6.7, 'conditional_se': 2.3}
        """
        table = self._average_coefficients()
        columns: dict[str, pd.Series] = {}
        for average in AVERAGES:
            columns |= {average: table[average, "estimate"], f"{average}_se": table[average, "se"]}
        # A longer label would push a column out of an 80-column terminal.
        return pd.DataFrame(columns).rename_axis(columns="unsafe if collinear")

    @fill_docstring
    def intervals(
        self, level: float = 0.95, average: Literal["full", "conditional"] = "full"
    ) -> pd.DataFrame:
        """Compute a confidence interval for each averaged coefficient: for sizes, not for tests.

        The intervals allow for uncertainty among these models, but not for omitted models.

        Parameters
        ----------
        {level}
        average : {"full", "conditional"}, default "full"
            Whether an absent term counts as 0, or only the models that have the term are used.

        Returns
        -------
        pandas.DataFrame
            Columns ``estimate``, ``se``, ``lower`` and ``upper``.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.intervals().loc["AR"].round(1).to_dict()
        {'estimate': 6.4, 'se': 2.6, 'lower': 0.8, 'upper': 12.0}
        """
        average_name = validate_choice("average", average, AVERAGES)
        table = pd.DataFrame(self._average_coefficients(level)[average_name])
        return table.rename_axis(columns=f"{100 * level:g}%, {average_name} average")

    def summed_weights(self) -> pd.Series:
        """Sum the weights of the models that have each term.

        This is not a measure of importance: a noise predictor often gets 0.4.

        Returns
        -------
        pandas.Series
            By term, in descending order.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.summed_weights().round(2).to_dict()
        {'DEc': 0.99, 'AR': 0.96}
        """
        weights = self.weights
        sums = {term: weights[mask.to_numpy()].sum() for term, mask in self.included.items()}
        series = pd.Series(sums, dtype=float, name="summed weight, not a measure of importance")
        return series.sort_values(ascending=False, kind="stable")

    @fill_docstring
    def plot(self, ax: Axes | None = None) -> Axes:
        """Plot the scores on a number line. The truth is to the left, at an unknown distance.

        Parameters
        ----------
        {ax}

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.plot().get_xlabel()
        'AIC (lower is better)'
        """
        return plots.plot_number_line(self.scores, self.index, self.criterion, self.mean_only, ax)

    def _average_coefficients(self, level: float = 0.95) -> pd.DataFrame:
        table = average_coefficients(self._get_groups(), self._weights_by_group, self.c_hat, level)
        return (
            table if self.top_indices is None else table[table["conditional", "estimate"].notna()]
        )

    @property
    def _weights_by_group(self) -> np.ndarray:
        """The weights in the order of `groups`, with shape (group, model within the group)."""
        weights = np.zeros(len(self.names))
        weights[self._order] = self.weights
        return weights.reshape(len(self.groups), -1)

    def _find_cautions(self) -> Iterator[Caution]:
        yield from cautions.check_dropped_rows(self.model_frame)
        frequency_total = self.model_frame.frequency_total
        yield from cautions.check_frequency_weights(self.nobs, frequency_total)
        problem_codes = self._collect_field("problem_code")
        yield from cautions.check_invalid_fits(
            self.index, problem_codes, self.scores, self.criterion
        )
        yield from self._find_separation()
        df = np.where(np.isfinite(self.scores), self._collect_field("df"), 0)
        is_quasi = self.criterion in criteria.QUASI_CRITERIA
        if not is_quasi and (largest := self[int(df.argmax())]).is_overdispersed:
            family_name = self.model_frame.family.name
            yield cautions.make_overdispersion_caution(largest.c_hat, family_name, is_ranking=True)
        yield from cautions.check_mean_only_model(self.mean_only)
        sample_size = frequency_total or self.nobs
        yield from cautions.check_sample_size(sample_size, df.max(), self.criterion)
        yield from self._find_uninformative_terms()
        yield from cautions.check_model_count(len(self), sample_size)
        yield from cautions.check_aliased_columns((best := self.best).coefficients)
        if best.design.family.is_constrained:
            yield from cautions.check_boundary(best.design.family, best.fitted.to_numpy())

    def _find_separation(self) -> Iterator[Caution]:
        if all(group.design.family.is_continuous for group in self.groups):
            return
        group_indices, indices = np.divmod(self._order[:MAX_CHECKED_MODELS], len(self.groups[0]))
        batches = (
            self.groups[group_index].fit_with_coefficients(indices[group_indices == group_index])
            for group_index in dict.fromkeys(group_indices.tolist())
        )
        yield from check_separation(map(find_separation, batches), self.index[:MAX_CHECKED_MODELS])

    def _find_uninformative_terms(self) -> Iterator[Caution]:
        # Models with different offsets are not nested.
        if len({group.design.formula.offsets for group in self.groups}) == 1:
            close_count = min(int((self.delta <= 2 + 1e-6).sum()), MAX_CHECKED_MODELS)
            loglik, df = self._collect_field("loglik"), self._collect_field("df")
            yield from cautions.check_uninformative_terms(
                self.included.iloc[:close_count],
                -2 * loglik / self.c_hat,
                df,
            )

    def _select_displayed_positions(self) -> tuple[list[int], str]:
        """Return the positions of the models to display, and a note if any are left out."""
        if len(self) <= MAX_UNTRUNCATED_ROWS:
            return list(range(len(self))), ""
        positions = list(range(TRUNCATED_ROW_COUNT))
        note = f" The top {TRUNCATED_ROW_COUNT} are shown"
        if self.mean_only is not None and self.mean_only not in positions:
            positions.append(self.mean_only)
            note += ", then the mean-only model"
        return positions, note + "."

    def _describe_ranking(self) -> str:
        total_count = len(self.names)
        count = f"{total_count:,} {'model' if total_count == 1 else 'models'}"
        c_hat_note = f" with ĉ = {self.c_hat:g}" if self.criterion.startswith("Q") else ""
        text = f"{count} ranked by {self.criterion}{c_hat_note}"
        if len(self) < total_count:
            text = f"{len(self):,} kept of {text}, with weights renormalised"
        return f"n = {self.nobs:,}; {text}."

    def _build_summary(self) -> Iterator[Block]:
        positions, truncation_note = self._select_displayed_positions()
        columns = {name: values[positions] for name, values in self.compute_statistics().items()}
        statistics = pd.DataFrame(columns, self.index[positions])
        yield format_ranking_table(self.groups, self._order[positions], statistics)
        yield (
            f"{describe_model_frame(self.model_frame)}; "
            f"response {self.groups[0].design.response_label}; "
            f"{self._describe_ranking()}{truncation_note}"
        )
        yield from self.cautions
