"""A ranking of models that were fitted separately, in several families or by statsmodels."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from aiclab import criteria
from aiclab.errors import AiclabError
from aiclab.fitting.candidates import CandidateSet
from aiclab.results import cautions
from aiclab.results.cautions import Caution
from aiclab.results.fit_summary import FitSummary
from aiclab.results.formatting import Block, format_statistics
from aiclab.results.model import Model
from aiclab.results.ranking import Ranking
from aiclab.results.ranking_table import HEADINGS
from aiclab.results.separation import check_separation


@dataclass(frozen=True, eq=False, repr=False)
class FittedRanking(Ranking):
    """A `Ranking` that takes its statistics from `summaries`, in the order of `names`.

    `groups` is empty unless aiclab fitted every model, and only then can they be averaged.
    """

    summaries: tuple[FitSummary, ...] = field(kw_only=True)

    @property
    def nobs(self) -> int:
        """The number of observations in every model's likelihood."""
        return self.summaries[0].nobs

    def _get_groups(self) -> tuple[CandidateSet, ...]:
        if not self.groups:
            raise AiclabError(
                "Terms, coefficients and averages need models that all come from aiclab.fit, with "
                "the same response coding and row order. For other models, use each fit, "
                "ranking[i], with its weight, ranking.weights[i]."
            )
        return self.groups

    def _get_model(self, model_index: int) -> Any:
        fit = self.summaries[model_index].fit
        if isinstance(fit, Model):
            return replace(fit, selected=len(self.names) > 1, inflation=self.c_hat)
        return fit

    def _list_family_names(self) -> list[str]:
        return [summary.family_name for summary in self.summaries]

    def _compute_all_scores(self) -> np.ndarray:
        loglik, df = np.array([(summary.loglik, summary.df) for summary in self.summaries]).T
        return criteria.compute_score(self.criterion, loglik, df, self.nobs, self.c_hat)

    def _collect_field(self, name: str) -> np.ndarray:
        return np.array([getattr(self.summaries[index], name) for index in self._order])

    def _collect_descriptions(self) -> dict[str, np.ndarray]:
        return {"type": self._collect_field("title"), "formula": self._collect_field("formula")}

    def _collect_mean_only(self) -> np.ndarray:
        return self._collect_field("is_mean_only")

    def _compute_r2_columns(self) -> dict[str, np.ndarray]:
        return {}

    def _find_cautions(self) -> Iterator[Caution]:
        scores, df = self.scores, self._collect_field("df")
        frequency_total = self.summaries[0].frequency_total
        yield from cautions.check_frequency_weights(self.nobs, frequency_total)
        yield from cautions.check_invalid_fits(
            self.index, np.zeros(len(self)), scores, self.criterion
        )
        yield from self._find_separation()
        df = np.where(np.isfinite(scores), df, 0)
        largest = self.summaries[self._order[df.argmax()]]
        # A model that estimates the dispersion is itself the remedy.
        has_fixed_dispersion = set(self._list_family_names()) <= {"poisson", "binomial"}
        if largest.c_hat and has_fixed_dispersion and self.c_hat == 1:
            yield cautions.make_overdispersion_caution(
                largest.c_hat, largest.family_name, is_ranking=True
            )
        # REML fits must share their fixed effects, and a time series has no mean to test.
        if largest.reml_matrix is None and not largest.title.startswith("ARIMA"):
            yield from cautions.check_mean_only_model(self.mean_only)
        sample_size = frequency_total or self.nobs
        yield from cautions.check_sample_size(sample_size, df.max(), self.criterion)
        yield from cautions.check_model_count(len(self), sample_size)

    def _find_separation(self) -> Iterator[Caution]:
        return check_separation((self.summaries[i].separation for i in self._order), self.index)

    def _find_uninformative_terms(self) -> Iterator[Caution]:
        return iter(())  # models of different types are not nested by their terms alone

    def _build_summary(self) -> Iterator[Block]:
        positions, truncation_note = self._select_displayed_positions()
        table = self.table.iloc[positions].rename(columns=HEADINGS)
        descriptions = table[["type", "formula"]]
        statistics = format_statistics(table.drop(columns=descriptions.columns))
        yield pd.concat([statistics, descriptions], axis=1).rename_axis(index=None, columns="model")
        yield f"Fitted models; {self._describe_ranking()}{truncation_note}"
        for name, note in zip(self.index, self._collect_field("note"), strict=True):
            if note:
                yield f"Model {name} {note}"
        yield from self.cautions
