"""The record of a stepwise search."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from aiclab import plots
from aiclab.criteria import Criterion
from aiclab.design.immutability import cached_copy, freeze_values
from aiclab.design.matrix import Design
from aiclab.docstrings import fill_docstring
from aiclab.errors import format_list
from aiclab.fitting.batch import PROBLEM_NAMES, FitBatch
from aiclab.results.cautions import Caution, CautionKind, check_dropped_rows
from aiclab.results.formatting import (
    Block,
    CollapsibleTable,
    SummaryMixin,
    describe_model_frame,
    format_fixed,
    format_statistics,
)
from aiclab.results.model import Model
from aiclab.results.model_statistics import compute_extract_aic_offset

MAX_DISPLAYED_OPTIONS = 500  # a path with more displays its moves, without each step's table
MAX_DISPLAYED_MOVES = 30


class PathStep(NamedTuple):
    """One step of a search. Option 0 keeps the current model, and option 1 + i toggles term i."""

    included: np.ndarray  # for each term, whether the model has it before the move
    offered: np.ndarray  # for each option, whether it is allowed
    fits: FitBatch  # one for each offered option
    choice: int  # the option taken


@dataclass(frozen=True, eq=False, repr=False)
class Path(SummaryMixin):
    """The models that `step` visited, and the options that it had at each.

    Attributes
    ----------
    design : Design
        The design of the largest model that the search could reach.
    criterion : {"AIC", "AICc", "BIC"}
        The criterion that the search minimised.
    direction : {"both", "backward", "forward"}
        Whether the search could drop terms, add them, or both.
    start : tuple of int
        The indices in `design` of the starting terms.
    steps : tuple of PathStep
        One for each move, and a last one at which no move improved the score.

    Examples
    --------
    >>> path = aiclab.step("N ~ AR + EL + DEc + DNI", aiclab.load("paramo"))
    >>> path.moves, path.best.formula
    (['- DNI', '- EL'], 'N ~ AR + DEc')
    """

    design: Design
    criterion: Criterion
    direction: str
    start: tuple[int, ...]
    steps: tuple[PathStep, ...]

    def __post_init__(self) -> None:
        for step in self.steps:
            freeze_values(step.included)
            freeze_values(step.offered)

    @cached_property
    def models(self) -> tuple[Model, ...]:
        """The starting model, and the model after each move.

        Examples
        --------
        >>> path = aiclab.step("N ~ AR + EL + DEc + DNI", aiclab.load("paramo"))
        >>> [model.df for model in path.models]
        [6, 5, 4]
        """
        return (*map(self._build_model, range(len(self.steps) - 1)), self.best)

    @cached_property
    def best(self) -> Model:
        """The model at which the search stopped. `dredge` may find a better one.

        Examples
        --------
        >>> path = aiclab.step("N ~ AR + EL + DEc + DNI", aiclab.load("paramo"))
        >>> path.best.formula
        'N ~ AR + DEc'
        """
        return self._build_model(len(self.steps) - 1)

    @property
    def moves(self) -> list[str]:
        """The moves in order: "+ term" for an addition, and "- term" for a removal.

        Examples
        --------
        >>> path = aiclab.step("N ~ AR + EL + DEc + DNI", aiclab.load("paramo"))
        >>> path.moves
        ['- DNI', '- EL']
        """
        return [self._format_option(step, step.choice) for step in self.steps[:-1]]

    @property
    def scores(self) -> list[float]:
        """The score of each of `models`: for linear models, on the scale of R's ``extractAIC``.

        Examples
        --------
        >>> path = aiclab.step("N ~ AR + EL + DEc + DNI", aiclab.load("paramo"))
        >>> [round(score, 2) for score in path.scores]
        [57.09, 55.16, 54.03]
        """
        return [float(scores[0]) for scores in self._option_scores]

    @cached_copy
    def tables(self) -> list[pd.DataFrame]:
        """For each step, a table of its options, best first. "<none>" is the current model.

        Examples
        --------
        >>> path = aiclab.step("N ~ AR + EL + DEc + DNI", aiclab.load("paramo"))
        >>> path.tables[-1]["AIC"].round(2).to_dict()
        {'<none>': 54.03, '+ EL': 55.16, '+ DNI': 55.98, '- AR': 60.2, '- DEc': 63.62}
        """
        return list(map(self._build_option_table, self.steps, self._option_scores, strict=True))

    @cached_property
    def cautions(self) -> tuple[Caution, ...]:
        """The cautions that end the display: strings, each with a `kind` attribute.

        Examples
        --------
        >>> path = aiclab.step("Days ~ .", aiclab.load("quine"), family="poisson")
        >>> [caution.kind.name for caution in path.cautions]
        ['OVERDISPERSION']
        """
        invalid_moves = dict.fromkeys(
            f"{self._format_option(step, option)} ({PROBLEM_NAMES[code] or 'infinite AICc'})"
            for step, scores in zip(self.steps, self._option_scores, strict=True)
            if (is_invalid := np.isinf(scores)).any()
            for option, code in zip(
                np.flatnonzero(step.offered)[is_invalid],
                step.fits.problem_code[is_invalid],
                strict=True,
            )
        )
        # A linear model of full rank has no cautions of its own, so a refit is not needed.
        design, rank = self.best.design, self.steps[-1].fits.rank[0]
        if design.family.is_linear and rank == len(design.column_terms):
            cautions = tuple(check_dropped_rows(design.model_frame))
        else:
            cautions = self.best.cautions
        if not invalid_moves:
            return cautions
        message = f"Moves excluded, as their fits are invalid: {format_list(list(invalid_moves))}."
        return (*cautions, Caution(CautionKind.INVALID_FIT, message))

    @fill_docstring
    def plot(self, ax: Axes | None = None) -> Axes:
        """Plot the score after each move.

        Parameters
        ----------
        {ax}

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> path = aiclab.step("N ~ AR + EL + DEc + DNI", aiclab.load("paramo"))
        >>> path.plot().get_ylabel()
        'AIC (extractAIC scale)'
        """
        scale = " (extractAIC scale)" if self.design.family.is_linear else ""
        return plots.plot_path(self.scores, self.moves, self.criterion + scale, ax)

    def _build_model(self, move_count: int) -> Model:
        """Build the model after `move_count` moves. An added term goes last, as in R."""
        terms = list(self.start)
        for step in self.steps[:move_count]:
            (terms.remove if step.included[step.choice - 1] else terms.append)(step.choice - 1)
        return Model(self.design.select_terms(terms), selected=True)

    @cached_property
    def _start_model(self) -> Model:
        return self._build_model(0)

    @cached_property
    def _option_scores(self) -> list[np.ndarray]:
        """For each step, the score of each option that it offered."""
        offset = compute_extract_aic_offset(self.design, self.criterion)
        return [step.fits.compute_scores(self.criterion) - offset for step in self.steps]

    def _format_option(self, step: PathStep, option: int | np.integer) -> str:
        if option == 0:
            return "<none>"
        sign = "-" if step.included[option - 1] else "+"
        return f"{sign} {self.design.term_labels[option - 1]}"

    def _build_option_table(self, step: PathStep, scores: np.ndarray) -> pd.DataFrame:
        fits, options = step.fits, np.flatnonzero(step.offered)
        is_move = options > 0
        columns = {"Df": np.where(is_move, np.abs(fits.rank - fits.rank[0]), np.nan)}
        if fits.rss is not None:
            columns["Sum of Sq"] = np.where(is_move, np.abs(fits.rss - fits.rss[0]), np.nan)
            columns["RSS"] = fits.rss
        elif self.design.family.dispersion_parameter_count:  # the score is not deviance + penalty
            columns["logLik"] = fits.loglik
        else:
            start_model = self._start_model
            columns["Deviance"] = start_model.deviance + 2 * (start_model.loglik - fits.loglik)
        columns[self.criterion] = scores
        order = np.lexsort((is_move, options != step.choice, scores.round(9)))
        labels = [self._format_option(step, option) for option in options[order]]
        return pd.DataFrame({name: values[order] for name, values in columns.items()}, labels)

    def _build_summary(self) -> Iterator[Block]:
        scale = " on R's extractAIC scale" if self.design.family.is_linear else ""
        direction = "in both directions" if self.direction == "both" else self.direction
        start_formula = self._start_model.formula
        yield f"Stepwise search {direction} by {self.criterion}{scale}, from {start_formula}"
        labels = ["Start", *self.moves]
        option_count = sum(map(len, self._option_scores))
        if option_count <= MAX_DISPLAYED_OPTIONS:
            for label, score, table in zip(labels, self.scores, self.tables, strict=True):
                heading = f"{label}: {self.criterion} = {score:.2f}"
                yield CollapsibleTable(heading, _format_option_table(table))
        else:
            yield from _summarize_moves(labels, self.scores, self.criterion)
        yield f"No move improves on {self.best.formula}"
        fit_count = 1 + option_count - len(self.steps)
        yield (
            f"{describe_model_frame(self.design.model_frame)}; n = {self.design.nobs:,}; "
            f"{fit_count:,} fits compared."
        )
        yield from self.cautions


def _summarize_moves(labels: list[str], scores: list[float], criterion: str) -> Iterator[Block]:
    positions, note = list(range(len(labels))), "Each step's options are left out: see path.tables."
    if (omitted_count := len(labels) - 1 - MAX_DISPLAYED_MOVES) > 0:
        first = 1 + MAX_DISPLAYED_MOVES // 2
        del positions[first : first + omitted_count]
        note += f" So are moves {first} to {first + omitted_count - 1}: see path.moves."
    columns = {
        "move": [labels[position] for position in positions],
        criterion: format_fixed((scores[position] for position in positions), 2),
    }
    yield pd.DataFrame(columns, positions)
    yield note


def _format_option_table(table: pd.DataFrame) -> pd.DataFrame:
    formatted = format_statistics(table)
    if "RSS" in table:  # seven significant digits, as R shows
        decimals = int(np.clip(6 - np.floor(np.log10(table["RSS"].max())), 0, 20))
        for name in ("Sum of Sq", "RSS"):
            formatted[name] = format_fixed(table[name], decimals)
    return formatted
