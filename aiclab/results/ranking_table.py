"""The table that a ranking displays: each model's slopes, beside its statistics."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from aiclab.fitting.candidates import CandidateSet
from aiclab.results.formatting import format_significant, format_statistics

HEADINGS = {"r2": "R²", "adj_r2": "adj. R²", "loglik": "logLik", "delta": "Δ"}
MAX_LEADING_SLOPE_COLUMNS = 8


def format_ranking_table(
    groups: Sequence[CandidateSet], model_indices: np.ndarray, statistics: pd.DataFrame
) -> pd.DataFrame:
    """Format the models at `model_indices` in the concatenated `groups`, with `statistics`."""
    slopes = _format_slopes(groups, model_indices).set_axis(statistics.index)
    statistics = statistics.rename(columns=HEADINGS)
    r2_first = sorted(statistics.columns, key=lambda name: "R²" not in name)
    parts = [slopes, format_statistics(statistics[r2_first])]
    # In a table too wide for the screen, the slopes scroll out of view and the statistics do not.
    if slopes.shape[1] > MAX_LEADING_SLOPE_COLUMNS:
        parts.reverse()
    return pd.concat(parts, axis=1).rename_axis(index=None, columns="model")


def _format_slopes(groups: Sequence[CandidateSet], model_indices: np.ndarray) -> pd.DataFrame:
    """Format a column for each term: its slope, or + for a factor or several coefficients."""
    labels = {term: term.label for group in groups[::-1] for term in group.design.formula.terms}
    group_indices, local_indices = np.divmod(model_indices, len(groups[0]))
    rows: dict[tuple[int, int], dict[str, str]] = {}
    for group_index in np.unique(group_indices):
        group, members = groups[group_index], np.sort(local_indices[group_indices == group_index])
        design, fits = group.design, group.fit_with_coefficients(members)
        for member, coefficients in zip(members, fits.limit_coefficients, strict=True):
            row = rows[group_index, member] = {}
            if design.formula.has_intercept:
                row[design.column_names[0]] = format_significant(coefficients[0])
            for term in np.flatnonzero(group.included[member]):
                column = np.flatnonzero(design.column_terms == term)[0]
                slope = format_significant(coefficients[column]) or "aliased"
                has_single_slope = design.column_names[column] == design.term_labels[term]
                row[labels[design.formula.terms[term]]] = slope if has_single_slope else "+"
            row.update({offset.text: "+" for offset in design.formula.offsets})
    all_names = {name for row in rows.values() for name in row}
    intercepts = all_names & {"Intercept", "(Intercept)"} - set(labels.values())
    names = sorted(all_names, key=lambda name: (name not in intercepts, name.count(":"), name))
    keys = zip(group_indices, local_indices, strict=True)
    return pd.DataFrame(
        [[rows[key].get(name, "") for name in names] for key in keys], columns=names
    )
