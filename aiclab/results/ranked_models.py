"""A set of models in order of an information criterion: their scores, Δ, weights and table."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral, Real
from typing import Self

import numpy as np
import pandas as pd

from aiclab import criteria
from aiclab.criteria import Criterion
from aiclab.design.immutability import cached_copy, freeze_values
from aiclab.design.model_frame import ModelFrame
from aiclab.docstrings import fill_docstring
from aiclab.errors import AiclabError
from aiclab.fitting.candidates import CandidateSet
from aiclab.results.model import Model


@dataclass(frozen=True, eq=False, repr=False)
class RankedModels:
    """The base of `Ranking`, which documents the fields."""

    groups: tuple[CandidateSet, ...]
    names: pd.Index
    criterion: Criterion
    c_hat: float = 1.0
    numbered: bool = True
    top_indices: np.ndarray | None = None

    def __post_init__(self) -> None:
        freeze_values(self.top_indices)
        if np.isinf(self._scores[0]):
            if self.groups:
                self.best.check_valid_fit("No model can be ranked, not even")
            raise AiclabError(
                f"With only {self.nobs} rows, {self.criterion} is infinite for every model. It "
                "needs at least two more rows than parameters, so use smaller models or more "
                "data."
            )

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, position: int) -> Model:
        """Return the model at `position` in the ranking: 0 is the best."""
        if not isinstance(position, Integral):
            raise AiclabError(
                f"ranking[i] takes a position, not {position!r}. For a model's number or name, "
                "use ranking.model(...); for columns, ranking.table."
            )
        return self._get_model(int(self._order[position]))

    @property
    def best(self) -> Model:
        """The model with the lowest score.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.best.formula
        'N ~ AR + DEc'
        """
        return self[0]

    @property
    def model_frame(self) -> ModelFrame:
        """The rows, response and family that all the models share.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.model_frame.family.name
        'gaussian'
        """
        return self._get_groups()[0].design.model_frame

    @property
    def nobs(self) -> int:
        """The number of rows to which every model was fitted.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.nobs
        14
        """
        return len(self.model_frame.response.y)

    @property
    def order(self) -> np.ndarray:
        """The indices that sort `names`, best first.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.order.tolist()
        [3, 1, 2, 0]
        """
        return self._order.copy()

    @cached_copy
    def index(self) -> pd.Index:
        """The number or name of each model, best first.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.index.tolist()
        [4, 3, 2, 1]
        """
        return self.names[self._order]

    @property
    def scores(self) -> np.ndarray:
        """The criterion of each model, best first. An invalid fit scores infinity.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.scores.round(2).tolist()
        [95.76, 101.93, 105.35, 109.16]
        """
        return self._scores.copy()

    @property
    def delta(self) -> np.ndarray:
        """Δ: each model's score minus the lowest score, best first.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.delta.round(2).tolist()
        [0.0, 6.17, 9.59, 13.39]
        """
        return self._scores - self._scores[0]

    @property
    def weights(self) -> np.ndarray:
        """The Akaike weights, best first: exp(−Δ / 2), scaled to sum to 1.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.weights.round(2).tolist()
        [0.95, 0.04, 0.01, 0.0]
        """
        return criteria.compute_akaike_weights(self.delta)

    @cached_copy
    def table(self) -> pd.DataFrame:
        """A row for each model, best first: its formula, and then `compute_statistics`.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.table.columns.tolist()
        ['formula', 'df', 'loglik', 'AIC', 'delta', 'weight', 'r2', 'adj_r2']
        """
        columns = self._collect_descriptions() | self.compute_statistics()
        return pd.DataFrame(columns, self.index, copy=False)

    @cached_copy
    def coefficients(self) -> pd.DataFrame:
        """The estimates, model × coefficient, with NaN where a model lacks the term.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.coefficients["AR"].round(1).tolist()
        [6.7, nan, 8.0, nan]
        """
        tables = [group.build_coefficient_table(indices) for group, indices in self._list_members()]
        table = pd.concat(tables).iloc[self._member_order].set_axis(self.index)
        return table if self.top_indices is None else table.dropna(axis=1, how="all")

    @cached_copy
    def included(self) -> pd.DataFrame:
        """Whether each model has each term, model × term.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.included["AR"].tolist()
        [True, False, True, False]
        """
        formulas = [group.design.formula for group in self._get_groups()]
        terms = list(dict.fromkeys(term for formula in formulas for term in formula.terms))

        def build_term_mask(group: CandidateSet) -> np.ndarray:
            mask = np.zeros((len(group), len(terms)), bool)
            mask[:, [terms.index(term) for term in group.design.formula.terms]] = group.included
            return mask

        labels = [term.label for term in terms]
        table = pd.DataFrame(self._collect_ranked(build_term_mask), self.index, labels)
        return table if self.top_indices is None else table.loc[:, table.any()]

    @cached_property
    def mean_only(self) -> int | None:
        """The position of the model with an intercept and no terms, or None if it is absent.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking[ranking.mean_only].formula
        'N ~ 1'
        """
        is_mean_only = self._collect_mean_only()
        return int(is_mean_only.argmax()) if is_mean_only.any() else None

    def model(self, name: Hashable) -> Model:
        """Look up a model by its label in `table`.

        Parameters
        ----------
        name : int or str
            The model's number, or its name if `compare` was given a dict.

        Returns
        -------
        Model

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.model(2).formula
        'N ~ AR'
        """
        return self[self._find_position(name)]

    @fill_docstring
    def by(self, criterion: Criterion, c_hat: float | None = None) -> Self:
        """Rank the same fits by another criterion.

        Parameters
        ----------
        criterion : {"AIC", "AICc", "BIC", "QAIC", "QAICc"}
            The new criterion.
        {c_hat}

        Returns
        -------
        Ranking

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.by("BIC").scores.round(2).tolist()
        [98.32, 103.85, 107.27, 110.44]
        """
        for family_name in self._list_family_names():
            validated = criteria.validate_criterion(criterion, c_hat, family_name)
        return replace(self, criterion=validated[0], c_hat=validated[1])

    def select_top(
        self, max_delta: float | None = None, *, cumulative_weight: float | None = None
    ) -> Self:
        """Keep the best models, with their weights renormalised to sum to 1.

        Nothing is refitted, so averages over the result use the rows of the whole set.

        Parameters
        ----------
        max_delta : float, optional
            Keep the models whose Δ is at most this.
        cumulative_weight : float, optional
            Keep the fewest models whose weights sum to at least this, and any that tie with the
            last of them. Give either this or `max_delta`.

        Returns
        -------
        Ranking

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.select_top(max_delta=7).weights.round(2).tolist()
        [0.96, 0.04]
        >>> len(ranking.select_top(cumulative_weight=0.995))
        3
        """
        if (max_delta is None) == (cumulative_weight is None):
            raise AiclabError(
                "select_top needs exactly one threshold, such as max_delta=2 or "
                "cumulative_weight=0.95."
            )
        delta = self.delta[np.isfinite(self._scores)]
        if cumulative_weight is not None:
            if not (isinstance(cumulative_weight, Real) and 0 < cumulative_weight <= 1):
                raise AiclabError(
                    "cumulative_weight must be above 0 and at most 1, such as 0.95, not "
                    f"{cumulative_weight!r}."
                )
            is_short = self.weights.cumsum()[: len(delta) - 1] < cumulative_weight - 1e-12
            max_delta = delta[-1 if cumulative_weight == 1 else is_short.sum()]
        if not (isinstance(max_delta, Real) and max_delta >= 0):
            raise AiclabError(f"max_delta must be a number, 0 or more, not {max_delta!r}.")
        count = np.count_nonzero(delta <= max_delta + criteria.TIE_TOLERANCE)
        return replace(self, top_indices=np.sort(self._order[:count]))

    def compute_statistics(self) -> dict[str, np.ndarray]:
        """Compute the numeric columns of `table`, without the cost of formatting the formulas.

        Returns
        -------
        dict of str to numpy.ndarray
            ``df``, ``loglik``, the criterion, ``delta`` and ``weight``, best first; for linear
            models, also ``r2`` and ``adj_r2``.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> ranking.compute_statistics()["df"].tolist()
        [4, 3, 3, 2]
        """
        return {
            "df": self._collect_field("df"),
            "loglik": self._collect_field("loglik"),
            self.criterion: self.scores,
            "delta": self.delta,
            "weight": self.weights,
        } | self._compute_r2_columns()

    def evidence_ratio(self, name: Hashable, other_name: Hashable) -> float:
        """Divide one model's weight by another's. This is not the odds that the model is true.

        Parameters
        ----------
        name, other_name : int or str
            The labels in `table` of the numerator and the denominator.

        Returns
        -------
        float
            Above 1 if the evidence favours the first model.

        Examples
        --------
        >>> ranking = aiclab.dredge("N ~ AR + DEc", aiclab.load("paramo"))
        >>> round(ranking.evidence_ratio(4, 3), 1)
        21.8
        """
        position, other_position = self._find_position(name), self._find_position(other_name)
        with np.errstate(over="ignore"):
            return float(np.exp((self._scores[other_position] - self._scores[position]) / 2))

    @cached_property
    def _order_and_scores(self) -> tuple[np.ndarray, np.ndarray]:
        scores, top = self._compute_all_scores(), self.top_indices
        order = np.argsort(scores) if top is None else top[np.argsort(scores[top])]
        scores = scores[order]
        ties_previous = np.append(False, scores[1:] <= scores[:-1] + criteria.TIE_TOLERANCE)
        if ties_previous.any():  # the lower number goes first, so rounding never decides a tie
            dense_ranks = np.cumsum(~ties_previous) - 1
            tied = np.flatnonzero(ties_previous | np.roll(ties_previous, -1))
            numbers = self.names.to_numpy()[order[tied]] if self.numbered else order[tied]
            order[tied] = order[tied][np.lexsort((numbers, dense_ranks[tied]))]
            scores = scores[~ties_previous][dense_ranks]
        return order, scores

    @property
    def _order(self) -> np.ndarray:
        return self._order_and_scores[0]

    @property
    def _scores(self) -> np.ndarray:
        return self._order_and_scores[1]

    @property
    def _member_order(self) -> np.ndarray:
        """The indices that sort the concatenated models of `_list_members`, best first."""
        top = self.top_indices
        return self._order if top is None else np.searchsorted(top, self._order)

    def _list_members(self) -> list[tuple[CandidateSet, np.ndarray]]:
        """List each group that has models in this ranking, with their indices within it."""
        groups = self._get_groups()
        is_member = np.zeros(len(self.names), bool)
        is_member[self._order] = True
        masks = zip(groups, is_member.reshape(len(groups), -1), strict=True)
        return [(group, np.flatnonzero(mask)) for group, mask in masks if mask.any()]

    # FittedRanking overrides the methods from here to _compute_r2_columns.

    def _get_groups(self) -> tuple[CandidateSet, ...]:
        return self.groups

    def _get_model(self, model_index: int) -> Model:
        group_index, local_index = divmod(model_index, len(self.groups[0]))
        group = self.groups[group_index]
        design = group.design.select_terms(np.flatnonzero(group.included[local_index]))
        return Model(design, selected=len(self.names) > 1, inflation=self.c_hat)

    def _list_family_names(self) -> list[str]:
        return [self.model_frame.family.name]

    def _compute_all_scores(self) -> np.ndarray:
        return np.concatenate(
            [group.fits.compute_scores(self.criterion, self.c_hat) for group in self.groups]
        )

    def _collect_field(self, name: str) -> np.ndarray:
        return self._collect_ranked(lambda group: getattr(group.fits, name))

    def _collect_descriptions(self) -> dict[str, np.ndarray]:
        formulas = [
            CandidateSet(group.design, group.included.take(indices, axis=0)).format_formulas()
            for group, indices in self._list_members()
        ]
        return {"formula": np.concatenate(formulas).take(self._member_order)}

    def _collect_mean_only(self) -> np.ndarray:
        return self._collect_ranked(
            lambda group: (group.included.sum(axis=1) == 0) & group.design.formula.has_intercept
        )

    def _compute_r2_columns(self) -> dict[str, np.ndarray]:
        if not self.model_frame.family.is_linear:
            return {}
        r2, adj_r2 = self._collect_ranked(lambda g: np.column_stack(g.fits.compute_r2())).T
        return {"r2": r2, "adj_r2": adj_r2}

    def _collect_ranked(self, get_values: Callable[[CandidateSet], np.ndarray]) -> np.ndarray:
        """Concatenate the per-model values of all the groups, and sort them best first."""
        arrays = [get_values(group) for group in self.groups]
        return (np.concatenate(arrays) if len(arrays) > 1 else arrays[0]).take(self._order, axis=0)

    def _find_position(self, name: Hashable) -> int:
        if not isinstance(name, Hashable) or name not in self.index:
            raise AiclabError(
                f"There is no model {name!r}. The best are {self.index[:10].tolist()}."
            )
        position = self.index.get_loc(name)
        assert isinstance(position, int)  # the names are unique
        return position
