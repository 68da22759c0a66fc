"""The rows at which a model is evaluated to show the effect of one predictor."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from aiclab.design.formula import list_columns
from aiclab.design.matrix import Design
from aiclab.errors import make_unknown_name_error
from aiclab.plots.effects import MAX_CURVES

MODERATOR_QUANTILES = [0.1, 0.5, 0.9]


def list_predictor_columns(design: Design) -> list[str]:
    """List the data columns that the terms of `design` use. Offsets are excluded."""
    return list_columns(variable for term in design.formula.terms for variable in term.variables)


def resolve_predictor_column(design: Design, name: str) -> str:
    """Return the data column for `name`, which is a term label or a column name."""
    if name in design.term_labels:
        name = design.formula.terms[design.term_labels.index(name)].variables[0].columns[0]
    if name not in list_predictor_columns(design):
        raise make_unknown_name_error("term", name, list_predictor_columns(design))
    return name


@dataclass(frozen=True, eq=False)
class EffectGrid:
    """Varies `column` over its range, with the other predictors held at typical values."""

    design: Design
    column: str

    @cached_property
    def is_discrete(self) -> bool:
        return self._find_levels(self.column) is not None

    @cached_property
    def values(self) -> pd.Index:
        """The levels of `column`, or evenly spaced values over its range."""
        if levels := self._find_levels(self.column):
            return pd.Index(levels)
        observed = self.design.model_frame.data[self.column]
        return pd.Index(observed.min() + (observed.max() - observed.min()) * np.linspace(0, 1))

    @cached_property
    def held_values(self) -> dict[str, Any]:
        """For each other column, its mode if it is discrete, and otherwise its mean."""
        data = self.design.model_frame.data
        return {
            name: data[name].mode().iloc[0] if self._find_levels(name) else data[name].mean()
            for name in list_columns(self.design.formula.predictors)
            if name != self.column
        }

    @cached_property
    def moderator(self) -> str | None:
        """The first column that interacts with `column`, if any does."""
        for term in self.design.formula.terms:
            columns = list_columns(term.variables)
            if self.column in columns and len(columns) > 1:
                return next(name for name in columns if name != self.column)
        return None

    @property
    def legend_title(self) -> str | None:
        if self.moderator and len(self._find_levels(self.moderator) or ()) > MAX_CURVES:
            return f"{self.moderator} (first {MAX_CURVES})"
        return self.moderator

    def build_curve_data(self) -> dict[str, pd.DataFrame]:
        """Build the rows for each curve, by label: one curve for each value of the moderator."""
        columns = self.held_values | {self.column: self.values}
        if self.moderator is None:
            return {"": pd.DataFrame(columns)}
        observed = self.design.model_frame.data[self.moderator]
        values = self._find_levels(self.moderator) or list(observed.quantile(MODERATOR_QUANTILES))
        curve_data = {}
        for value in values[:MAX_CURVES]:
            label = f"{value:.4g}" if isinstance(value, float) else str(value)
            curve_data[label] = pd.DataFrame(columns | {self.moderator: value})
        return curve_data

    def _find_levels(self, name: str) -> list[object] | None:
        """Return the sorted values of a factor or a binary column, or None if it is continuous."""
        model_frame, max_level_count = self.design.model_frame, 2
        for variable in self.design.formula.predictors:
            values = model_frame.values[variable]
            if name in variable.columns and isinstance(values, pd.Categorical):
                max_level_count = max(max_level_count, len(values.categories))
        observed = model_frame.data[name].dropna().infer_objects()
        if observed.dtype.kind in "iufmM" and observed.nunique() > max_level_count:
            return None
        return list(observed.drop_duplicates().sort_values())
