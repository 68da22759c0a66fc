"""The design matrix: each term of a formula coded as one or more numeric columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import compress, product, starmap
from math import prod
from operator import mul
from typing import Self

import numpy as np
import pandas as pd

from aiclab.design.columns import Values
from aiclab.design.families import Family
from aiclab.design.formula import Formula, Variable, list_columns, parse_formula
from aiclab.design.immutability import freeze_values
from aiclab.design.model_frame import DataLike, ModelFrame, coerce_dataframe, select_columns
from aiclab.design.qr import compute_r_factor, subtract_group_means
from aiclab.errors import AiclabError, make_unknown_name_error

# A variable, with the index of one of its levels or basis columns (None for a numeric vector).
type Component = tuple[Variable, int | None]
# A matrix column: the index of its term, and the components whose product it is.
type ColumnSpec = tuple[int, tuple[Component, ...]]

MAX_COLUMNS = 2000
MIN_GROUPED_COLUMNS = 32  # from here, a factor is worth reducing to one row for each level
INTERCEPT_TERM_INDEX = -1


@dataclass(frozen=True, eq=False)
class Design:
    """A formula's design matrix on a model frame.

    With `supports_submodels`, every submodel is a subset of the columns. With
    `ignores_marginality`, so is every model that has an interaction without its lower-order terms.
    """

    formula: Formula
    model_frame: ModelFrame
    supports_submodels: bool = False
    ignores_marginality: bool = False

    @classmethod
    def from_formula(
        cls,
        formula: str,
        data: DataLike,
        family: str = "gaussian",
        weights: str | None = None,
        link: str | None = None,
    ) -> Self:
        """Build the design for a search over the submodels of `formula`."""
        data = coerce_dataframe(data)
        parsed = parse_formula(formula, data.columns)
        model_frame = ModelFrame.from_formulas([parsed], data, family, weights, link)
        return cls(parsed, model_frame, supports_submodels=True)

    def select_terms(self, term_indices: Iterable[int]) -> Design:
        """Build the design of the submodel with `term_indices`, on the same model frame."""
        terms = (self.formula.terms[index] for index in term_indices)
        return Design(self.formula.with_terms(terms), self.model_frame)

    @property
    def family(self) -> Family:
        """The distribution of the response."""
        return self.model_frame.family

    @property
    def nobs(self) -> int:
        """The number of rows."""
        return len(self.model_frame.response.y)

    @property
    def response_label(self) -> str:
        """The display name of the response."""
        return self.formula.response.label

    @cached_property
    def term_labels(self) -> tuple[str, ...]:
        """The display name of each term."""
        return tuple(term.label for term in self.formula.terms)

    @cached_property
    def required_terms(self) -> tuple[tuple[int, ...], ...]:
        """For each term, the indices of the lower-order terms that marginality requires."""
        variable_sets = [term.variable_set for term in self.formula.terms]
        return tuple(
            tuple(index for index, other in enumerate(variable_sets) if other < variable_set)
            if len(variable_set) > 1
            else ()
            for variable_set in variable_sets
        )

    def add_required_terms(self, term_indices: Iterable[int]) -> list[int]:
        """Return the sorted union of `term_indices` and their `required_terms`."""
        return sorted(
            {index for term in term_indices for index in (term, *self.required_terms[term])}
        )

    def find_term_indices(self, names: str | Iterable[str]) -> list[int]:
        """Return the sorted indices of the terms `names`: labels, or text in formula syntax."""
        if isinstance(names, str) or not isinstance(names, Iterable):
            names = [names]
        indices = set()
        for name in names:
            if name in self.term_labels:
                indices.add(self.term_labels.index(name))
                continue
            try:
                parsed = parse_formula(name, self.model_frame.data.columns, self.formula.response)
                indices.update(map(self.formula.terms.index, parsed.terms))
            except ValueError:
                raise make_unknown_name_error("term", name, self.term_labels) from None
        return sorted(indices)

    @cached_property
    def _column_specs(self) -> list[ColumnSpec]:
        has_intercept = self.formula.has_intercept
        specs: list[ColumnSpec] = [(INTERCEPT_TERM_INDEX, ())] if has_intercept else []
        variable_sets = {term.variable_set for term in self.formula.terms}
        spans_intercept = has_intercept  # whether the columns so far span a constant
        for term_index, term in enumerate(self.formula.terms):
            components_by_variable = []
            for variable in term.variables:
                values = self.model_frame.values[variable]
                indices: list[int | None] = (
                    [None] if values.ndim == 1 else [*range(values.shape[1])]
                )
                if isinstance(values, pd.Categorical):
                    # Treatment coding omits the first level if a lower-order term spans it.
                    if margin := term.variable_set - {variable}:
                        omits_first = margin in variable_sets and not self.ignores_marginality
                        indices = [*range(omits_first, len(values.categories))]
                    else:
                        indices = [*range(spans_intercept, len(values.categories))]
                        if spans_intercept and self.supports_submodels and not has_intercept:
                            indices.append(0)  # for submodels that drop the first factor
                        spans_intercept = True
                components_by_variable.append([(variable, index) for index in indices])
            if len(specs) + prod(map(len, components_by_variable)) > MAX_COLUMNS:
                raise AiclabError(
                    f"With {term.label}, the model passes the limit of {MAX_COLUMNS:,} "
                    "coefficients. Use fewer terms, or merge the levels of its factors."
                )
            # Reversed twice, so that the first variable varies fastest, as in R.
            combinations = product(*components_by_variable[::-1])
            specs += [(term_index, components[::-1]) for components in combinations]
        return specs

    @cached_property
    def column_terms(self) -> np.ndarray:
        """The term index of each column, which is `INTERCEPT_TERM_INDEX` for the intercept."""
        return freeze_values(np.array([term_index for term_index, _ in self._column_specs], int))

    @cached_property
    def column_names(self) -> tuple[str, ...]:
        """The name of each column, such as `race[other]:age`."""
        has_collision = "Intercept" in self.model_frame.data.columns
        intercept_name = "(Intercept)" if has_collision else "Intercept"
        return tuple(
            ":".join(map(self._format_component, components)) or intercept_name
            for _, components in self._column_specs
        )

    def _format_component(self, component: Component) -> str:
        variable, index = component
        if index is None:
            return variable.label
        values = self.model_frame.values[variable]
        level = values.categories[index] if isinstance(values, pd.Categorical) else index + 1
        return f"{variable.label}[{level}]"

    def build_column_mask(self, term_mask: np.ndarray) -> np.ndarray:
        """Expand a model × term mask to a model × column mask that includes the intercept."""
        return np.concatenate([term_mask, np.ones((len(term_mask), 1), bool)], 1)[
            :, self.column_terms
        ]

    @cached_property
    def matrix(self) -> np.ndarray:
        """The design matrix, row × column."""
        return freeze_values(self._build_matrix(self.model_frame.values, self.nobs))

    @cached_property
    def offset(self) -> np.ndarray:
        """The sum of the formula's offsets in each row."""
        return freeze_values(self._sum_offsets(self.model_frame.values, self.nobs))

    def compute_eta(self, coefficients: np.ndarray) -> np.ndarray:
        """Compute the model × row linear predictors. A NaN in `coefficients` counts as 0."""
        return np.nan_to_num(coefficients) @ self.matrix.T + self.offset

    @cached_property
    def r_factor(self) -> np.ndarray:
        """R in the QR factorisation of the weighted [X y], with a leading axis of length 1."""
        response, values = self.model_frame.response, self.model_frame.values
        y, weights, within = response.y - self.offset, response.weights, None
        has_intercept = self.formula.has_intercept
        if grouping := self._find_row_groups():
            # Only the columns that vary within a group are built for every row.
            groups, is_varying = grouping
            _, first_rows, groups = np.unique(groups, return_index=True, return_inverse=True)
            first_values = {key: values[key][first_rows] for key in self.formula.predictors}
            matrix = self._build_matrix(first_values, len(first_rows))
            varying = self._build_matrix(values, self.nobs, is_varying)
            matrix[:, is_varying] = subtract_group_means(varying, weights, groups, first_rows)
            y_means = subtract_group_means(y[:, None], weights, groups, first_rows)[:, 0]
            r_factor = compute_r_factor(varying[None], y[None], weights[None], False)
            within = np.zeros((*r_factor.shape[:2], len(is_varying) + 1))
            within[..., np.append(is_varying, True)] = r_factor
            y, weights = y_means, np.bincount(groups, weights)
            within = within[..., int(has_intercept) :]
        else:  # Least squares needs only R, so a comparison of many formulas caches no `matrix`.
            matrix = self._build_matrix(values, self.nobs) if self.family.is_linear else self.matrix
        return freeze_values(
            compute_r_factor(matrix[None], y[None], weights[None], has_intercept, within)
        )

    def _find_row_groups(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Group the rows by the widest term of only factors, and mask the columns that still vary.

        Return None if that term has fewer than `MIN_GROUPED_COLUMNS` columns.
        """
        if len(self.column_terms) < MIN_GROUPED_COLUMNS:
            return None
        terms, values = self.formula.terms, self.model_frame.values
        factors = {key: x for key, x in values.items() if isinstance(x, pd.Categorical)}
        widths = np.bincount(self.column_terms + 1)[1:]
        widths *= [term.variable_set <= factors.keys() for term in terms]
        if widths.max() < MIN_GROUPED_COLUMNS:
            return None
        variables, groups = terms[widths.argmax()].variable_set, np.zeros(self.nobs, int)
        for variable in terms[widths.argmax()].variables:
            groups = groups * len(factors[variable].categories) + factors[variable].codes
        is_varying = np.array([*(not term.variable_set <= variables for term in terms), False])
        return groups, is_varying[self.column_terms]

    def build_prediction_matrix(self, data: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Build the matrix and offset for `data`. The offset is NaN in an incomplete row."""
        data = select_columns(data, list_columns(self.formula.predictors))
        is_complete = self.model_frame.find_complete_rows(data, self.formula.predictors)
        matrix, offset = np.zeros((len(data), len(self.column_terms))), np.full(len(data), np.nan)
        if row_count := int(is_complete.sum()):
            values = self.model_frame.evaluate_variables(data[is_complete], self.formula.predictors)
            matrix[is_complete] = self._build_matrix(values, row_count)
            offset[is_complete] = self._sum_offsets(values, row_count)
        return matrix, offset

    def is_estimable(self, matrix: np.ndarray, aliased: np.ndarray) -> np.ndarray:
        """Test which rows of `matrix` satisfy the linear dependencies of the `aliased` columns.

        Any other row, such as an unobserved combination of levels, has no unique prediction.
        """
        columns = self.r_factor[0, :, :-1]
        norms = np.linalg.norm(columns, axis=0).clip(1e-300)
        columns, matrix = columns / norms, matrix / norms
        dependencies = np.linalg.lstsq(columns[:, ~aliased], columns[:, aliased])[0]
        residuals = np.abs(matrix[:, ~aliased] @ dependencies - matrix[:, aliased])
        tolerance = 1e-4 * np.abs(matrix[:, ~aliased]).sum(axis=1, keepdims=True)
        return (residuals <= tolerance).all(axis=1)

    def _build_matrix(
        self,
        values: Mapping[Variable, Values],
        row_count: int,
        column_mask: np.ndarray | None = None,
    ) -> np.ndarray:
        def get_component(variable: Variable, index: int | None) -> np.ndarray:
            x = values[variable]
            if isinstance(x, pd.Categorical):
                return x.codes == index
            return x if index is None else x[:, index]

        specs = self._column_specs
        if column_mask is not None:
            specs = list(compress(specs, column_mask))
        matrix = np.empty((row_count, len(specs)), order="F")
        for column, (_, components) in zip(matrix.T, specs, strict=True):
            column[:] = reduce(mul, starmap(get_component, components)) if components else 1
        return matrix

    def _sum_offsets(self, values: Mapping[Variable, Values], row_count: int) -> np.ndarray:
        offsets = (np.reshape(values[variable], row_count) for variable in self.formula.offsets)
        return sum(offsets, np.zeros(row_count))
