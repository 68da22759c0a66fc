"""The model frame: the rows and evaluated variables that all models in a comparison share.

AICs are comparable only on identical rows, so incomplete rows are dropped once, here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aiclab.design.columns import Values, reject_identifier
from aiclab.design.families import Family, get_family
from aiclab.design.formula import (
    Formula,
    Variable,
    list_columns,
    make_placeholder,
    make_response_mismatch_error,
)
from aiclab.design.immutability import cached_copy, freeze_values
from aiclab.design.response import Response, build_response
from aiclab.design.transforms import (
    TransformState,
    compute_transform_state,
    evaluate_variable,
    find_missing_cells,
)
from aiclab.errors import AiclabError, format_list, make_unknown_name_error

type DataLike = pd.DataFrame | pd.Series | Mapping[str, ArrayLike]

MAX_LEVELS = 1000


@dataclass(frozen=True, eq=False)
class ModelFrame:
    """The complete rows of the columns that a set of formulas uses, and each variable's values."""

    _data: pd.DataFrame
    family: Family
    response: Response
    values: Mapping[Variable, Values]
    transform_state: TransformState
    weights_name: str | None
    notes: tuple[str, ...]  # which rows were dropped, and why

    @cached_copy
    def data(self) -> pd.DataFrame:
        """The complete rows."""
        return self._data

    @property
    def frequency_total(self) -> int | None:
        """The sum of the weights, if they can be frequencies that repeat a discrete response."""
        if self.weights_name is None or self.family.is_continuous:
            return None
        trials = self.response.trials
        return sum_frequencies(self.response.weights / (1 if trials is None else trials))

    @classmethod
    def from_formulas(
        cls,
        formulas: Sequence[Formula],
        data: pd.DataFrame,
        family: str,
        weights: str | None,
        link: str | None = None,
    ) -> Self:
        """Validate `data` for `formulas`, which must share one response."""
        response_family, response_variable = get_family(family, link), formulas[0].response
        for formula in formulas:
            if formula.response != response_variable:
                raise make_response_mismatch_error(response_variable, formula.response)
        if not isinstance(weights, str | None):
            raise AiclabError(
                f"weights must be a column name, not {type(weights).__name__}. Put the weights in "
                'a column, and give its name, as in weights="w".'
            )
        predictors = list(
            dict.fromkeys(variable for formula in formulas for variable in formula.predictors)
        )
        variables = [response_variable, *predictors]
        if weights:
            variables.append(Variable(make_placeholder(weights)))
        notes: list[str] = []
        all_rows = select_columns(data, list_columns(variables))
        data = _drop_incomplete_rows(all_rows, variables, notes)
        if weights:
            data = _drop_rows(
                data, _evaluate_weights(data, weights) == 0, "a weight of zero", notes
            )
        if response_variable.code.startswith("cbind(") and response_family.name == "binomial":
            counts = evaluate_variable(response_variable, data, {})
            data = _drop_rows(data, np.abs(counts).sum(axis=1) == 0, "no trials", notes)
        state = compute_transform_state(variables, all_rows) if notes else {}
        response = build_response(
            response_variable.label,
            evaluate_variable(response_variable, data, state),
            _evaluate_weights(data, weights),
            response_family,
        )
        values = frozendict(
            {
                variable: freeze_values(evaluate_variable(variable, data, state))
                for variable in predictors
            }
        )
        dot_columns = frozenset().union(*(formula.dot_columns for formula in formulas))
        for variable in predictors:
            _validate_predictor(variable, values[variable], dot_columns)
        return cls(data, response_family, response, values, state, weights, tuple(notes))

    def find_complete_rows(
        self, new_data: pd.DataFrame, variables: Sequence[Variable]
    ) -> np.ndarray:
        """Find the rows of `new_data` in which each of `variables` has a value."""
        return ~find_missing_cells(variables, new_data, self.transform_state).any(axis=1)

    def evaluate_variables(
        self, new_data: pd.DataFrame, variables: Sequence[Variable]
    ) -> dict[Variable, Values]:
        """Evaluate `variables` on `new_data`, with this frame's levels and transform state."""
        new_data = new_data.copy(deep=False)
        for name in new_data.columns:
            column, fitted_kind = new_data[name], self.data[name].dtype.kind
            if fitted_kind == "M" and column.dtype.kind != "M":
                dates = column.astype(str)
                new_data[name] = pd.to_datetime(dates, format="ISO8601", errors="coerce")
            elif fitted_kind in "iuf" and column.dtype.kind == "b":
                new_data[name] = column.astype(float)
        return {variable: self._evaluate_new_rows(variable, new_data) for variable in variables}

    def _evaluate_new_rows(self, variable: Variable, new_data: pd.DataFrame) -> Values:
        fitted_values = self.values[variable]
        if not (variable.is_column or self._is_elementwise(variable)):
            raise AiclabError(
                f"{variable.text} depends on the other rows, so it would mean something else in "
                "new data. Use mean(x), sd(x) or scale(x), which remember the fitted rows."
            )
        if isinstance(fitted_values, pd.Categorical) and variable.is_column:
            labels = np.asarray(new_data[variable.columns[0]], dtype=object)
            return _encode_levels(variable, labels, fitted_values.categories)
        values = evaluate_variable(variable, new_data, self.transform_state)
        if isinstance(fitted_values, pd.Categorical):
            labels = np.asarray(values, dtype=object)
            return _encode_levels(variable, labels, fitted_values.categories)
        if isinstance(values, pd.Categorical):
            raise AiclabError(
                f"{variable.text} must be numbers, as it was in the fitted rows, not {values[0]!r}."
            )
        return values

    def _is_elementwise(self, variable: Variable) -> bool:
        """Test on three rows whether `variable` is unchanged when a row is evaluated alone."""
        fitted_values = self.values[variable]
        for row_index in (0, len(fitted_values) // 2, -1):
            row = self.data.iloc[[row_index]]
            try:
                row_values = evaluate_variable(variable, row, self.transform_state)
            except AiclabError:
                return False
            if isinstance(fitted_values, pd.Categorical):
                actual, expected = str(row_values[0]), str(fitted_values[row_index])
                is_equal = actual.removesuffix(".0") == expected.removesuffix(".0")
            else:
                tolerance = 1e-12 * np.abs(fitted_values).max()
                is_equal = np.allclose(
                    np.asarray(row_values)[0], fitted_values[row_index], rtol=1e-9, atol=tolerance
                )
            if not is_equal:
                return False
        return True


def sum_frequencies(case_weights: np.ndarray) -> int | None:
    """Sum `case_weights`, unless some are fractional or all are 1."""
    counts = case_weights.round()
    return int(counts.sum()) if np.allclose(case_weights, counts) and counts.max() > 1 else None


def coerce_dataframe(data: DataLike) -> pd.DataFrame:
    """Convert a DataFrame, a mapping of columns or one row to a DataFrame with string labels."""
    if isinstance(data, Mapping | pd.Series):
        columns = dict(data)
        try:
            data = pd.DataFrame(columns if any(map(np.ndim, columns.values())) else [columns])
        except ValueError as error:
            raise AiclabError(f"The columns in data do not make a table: {error}.") from error
    if not isinstance(data, pd.DataFrame):
        raise AiclabError(
            f"data must be a pandas DataFrame, not {type(data).__name__}. The formula comes "
            'first, as in fit("y ~ x", data), and aiclab.load reads a file.'
        )
    if data.columns.inferred_type == "string":
        return data
    return data.set_axis(list(map(str, data.columns)), axis=1)


def select_columns(data: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Copy the columns `names`, each of which must occur exactly once in `data`."""
    indices = []
    for name in dict.fromkeys(names):
        if name not in data.columns:
            raise make_unknown_name_error("column", name, data.columns)
        if not pd.api.types.is_integer(index := data.columns.get_loc(name)):
            raise AiclabError(f"Two columns are named {name!r}. Rename or drop one of them.")
        indices.append(index)
    return data.take(indices, axis=1)  # Indexing by a list of labels takes twice as long.


def _encode_levels(variable: Variable, labels: np.ndarray, levels: pd.Index) -> pd.Categorical:
    """Match `labels` to the fitted `levels`, by value or else by string form."""
    new_levels = pd.Index(labels)
    codes = levels.astype(object).get_indexer(new_levels.astype(object))
    if (codes < 0).any():
        codes = levels.map(str).get_indexer(new_levels.map(str))
    if (codes < 0).any():
        raise AiclabError(
            f"{variable.text} is {new_levels[codes.argmin()]} in a new row, a level that the model "
            f"has not seen and cannot predict. The fitted levels are {format_list(levels, 20)}."
        )
    return pd.Categorical.from_codes(codes, levels)


def _drop_incomplete_rows(
    data: pd.DataFrame, variables: Sequence[Variable], notes: list[str]
) -> pd.DataFrame:
    is_missing = find_missing_cells(variables, data, {})
    if len(data) and not is_missing.any():
        return data
    counts = zip(data.columns, is_missing.sum(axis=0), strict=True)
    listed = format_list([f"{name} ({count:,})" for name, count in counts if count])
    return _drop_rows(data, is_missing.any(axis=1), f"missing values in {listed}", notes)


def _drop_rows(data: pd.DataFrame, mask: np.ndarray, reason: str, notes: list[str]) -> pd.DataFrame:
    """Drop the rows where `mask` is true, and append a note with `reason` to `notes`."""
    if mask.all():
        cause = f"Every row is left out for {reason}" if len(data) else "The table has no rows"
        raise AiclabError(
            f"There are no complete rows to fit. {cause}. Check the data, or leave the emptiest "
            "column out of the formula."
        )
    if not mask.any():
        return data
    notes.append(
        f"Left out {mask.sum():,} of {len(data):,} rows, for {reason}. "
        f"Their labels: {format_list(data.index[mask])}."
    )
    return data[~mask]


def _evaluate_weights(data: pd.DataFrame, column_name: str | None) -> np.ndarray:
    if column_name is None:
        return np.ones(len(data))
    weights = evaluate_variable(Variable(make_placeholder(column_name)), data, {})
    if isinstance(weights, pd.Categorical) or (weights < 0).any():
        invalid = weights[0] if isinstance(weights, pd.Categorical) else f"{weights.min():g}"
        raise AiclabError(
            f"weights={column_name!r} holds {invalid}. Weights must be numbers, and none may be "
            "negative."
        )
    return weights


def _validate_predictor(variable: Variable, values: Values, dot_columns: frozenset[str]) -> None:
    if variable.is_column:
        reject_identifier(variable.columns[0], values, variable.columns[0] in dot_columns)
    is_numeric_vector = isinstance(values, np.ndarray) and values.size == len(values)
    if variable.code.startswith("offset(") and not is_numeric_vector:
        raise AiclabError(f"{variable.text} must be one column of numbers.")
    if not isinstance(values, pd.Categorical):
        return
    if len(values.categories) < 2:
        raise AiclabError(
            f"{variable.text} is {values[0]} in every row used, so there is nothing to contrast. "
            "Leave it out of the formula."
        )
    if len(values.categories) > MAX_LEVELS:
        raise AiclabError(
            f"{variable.text} has {len(values.categories):,} levels, and the limit is "
            f"{MAX_LEVELS:,}. Merge levels, or leave it out of the formula."
        )
