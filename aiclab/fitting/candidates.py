"""A candidate set: submodels of one design, with their fits and formulas."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from aiclab.design.immutability import FrozenArrays
from aiclab.design.matrix import Design
from aiclab.fitting.batch import FitBatch, fit_submodels


@dataclass(frozen=True, eq=False)
class CandidateSet(FrozenArrays):
    """The submodels of `design` that the rows of `included` select."""

    design: Design
    included: np.ndarray  # model × term mask

    def __len__(self) -> int:
        return len(self.included)

    @cached_property
    def fits(self) -> FitBatch:
        """The fits of all the models. Linear fits omit the coefficients, to save time."""
        return fit_submodels(self.design, self.included)

    def fit_with_coefficients(self, model_indices: np.ndarray) -> FitBatch:
        """Return the fits at `model_indices` with coefficients, refitting only linear models."""
        if self.design.family.is_linear:
            return fit_submodels(self.design, self.included[model_indices], with_coefficients=True)
        fields = ("rank", "loglik", "problem_code", "coefficients", "theta")
        selected = {field: getattr(self.fits, field)[model_indices] for field in fields}
        return replace(self.fits, **selected)

    def build_coefficient_table(self, model_indices: np.ndarray) -> pd.DataFrame:
        """Build the model × column table of coefficients for `model_indices`."""
        coefficients = self.fit_with_coefficients(model_indices).limit_coefficients
        return pd.DataFrame(coefficients, columns=self.design.column_names, copy=False)

    def format_formulas(self) -> np.ndarray:
        """Format every model's formula, using a 256-entry lookup table per eight terms."""
        formula = self.design.formula
        formulas = np.array([formula.prefix], object).repeat(len(self))
        has_terms = np.zeros(len(self), bool)
        packed_mask = np.packbits(self.included, axis=1, bitorder="little")
        for byte_index, term_bits in enumerate(packed_mask.T):
            fragments = [""]
            for term in formula.terms[8 * byte_index : 8 * byte_index + 8]:
                addend = " + " + term.text
                fragments += [fragment + addend for fragment in fragments]
            first_fragments = [formula.prefix + text.removeprefix(" + ") for text in fragments]
            formulas[has_terms] += np.array(fragments, object)[term_bits[has_terms]]
            formulas[~has_terms] = np.array(first_fragments, object)[term_bits[~has_terms]]
            has_terms |= term_bits > 0
        formulas[~has_terms] += "1"
        return formulas + formula.suffix if formula.suffix else formulas
