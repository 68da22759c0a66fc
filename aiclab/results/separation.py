"""The caution for separated fits, which names the levels that cause the separation."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from aiclab.design.formula import Term
from aiclab.design.matrix import Design
from aiclab.errors import format_list
from aiclab.fitting.batch import FitBatch
from aiclab.fitting.separation import find_separated_rows
from aiclab.results.cautions import Caution, CautionKind


class Separation(NamedTuple):
    """The separation in one or more fits."""

    is_separated: np.ndarray  # for each fit
    causes: tuple[str, ...] = ()
    unbounded_names: tuple[str, ...] = ()


NO_SEPARATION = Separation(np.zeros(1, bool))


def find_separation(fits: FitBatch) -> Separation:
    """Find the separated models in `fits`, and the levels or terms that separate them."""
    design, is_unbounded = fits.design, np.isinf(fits.limit_coefficients)
    if not (is_separated := is_unbounded.any(axis=1)).any():
        return Separation(is_separated)
    columns = np.flatnonzero(is_unbounded.any(axis=0))
    rows = find_separated_rows(design, fits.coefficients[is_separated])
    terms = [design.formula.terms[i] for i in np.unique(design.column_terms[columns]) if i >= 0]
    names = tuple(design.column_names[column] for column in columns)
    return Separation(is_separated, tuple(_describe_causes(design, terms, rows)), names)


def check_separation(
    separations: Iterable[Separation], names: Iterable[Hashable] | None = None
) -> Iterator[Caution]:
    """Report `separations` in one caution. `names`, if given, labels each of their models."""
    separations = list(separations)
    causes = dict.fromkeys(cause for found in separations for cause in found.causes)
    unbounded_names = dict.fromkeys(name for found in separations for name in found.unbounded_names)
    if not causes:
        return
    heading = "Separation"
    if names is not None:
        is_separated = np.concatenate([found.is_separated for found in separations])
        affected = [name for name, flag in zip(names, is_separated, strict=True) if flag]
        heading += f" in model {format_list(affected)}"
    yield Caution(
        CautionKind.SEPARATION,
        f"{heading}: {format_list(causes)}. The score uses the limit of the likelihood, which is "
        f"finite. Unbounded, and so without an interval: {format_list(unbounded_names)}. A fitted "
        "value at that limit describes this sample, and does not show that another outcome is "
        "impossible.",
    )


def _describe_causes(design: Design, terms: list[Term], is_separated: np.ndarray) -> Iterator[str]:
    """Name each level or combination of levels with one outcome, and count the other rows."""
    y = design.model_frame.response.y
    is_binomial = design.family.name == "binomial"
    outcomes = ("no successes", "no failures") if is_binomial else ("only zeros",)
    is_unexplained = is_separated.copy()
    for term in terms:
        if (levels := _build_level_table(design, term)) is None:
            continue
        for rows in levels.groupby(list(levels.columns), observed=True).indices.values():
            if is_separated[rows].all() and is_unexplained[rows].any() and np.ptp(y[rows]) == 0:
                is_unexplained[rows] = False
                cell = " and ".join(f"{name} = {levels[name][rows[0]]}" for name in levels)
                yield f"{outcomes[int(y[rows[0]])]} where {cell}"
    if is_unexplained.any():
        labels = format_list([term.label for term in terms])
        yield f"the outcome of {is_separated.sum():,} rows is predicted exactly from {labels}"


def _build_level_table(design: Design, term: Term) -> pd.DataFrame | None:
    """Return the variables of `term`, or None unless each is a factor or has two values."""
    columns = {}
    for variable in term.variables:
        values = design.model_frame.values[variable]
        if not isinstance(values, pd.Categorical):
            if values.ndim > 1 or len(np.unique(values)) > 2:
                return None
            values = pd.Categorical(values).rename_categories(lambda value: f"{value:.15g}")
        columns[variable.label] = values
    return pd.DataFrame(columns)
