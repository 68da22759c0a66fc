"""Finding totals, subtotals and other summary rows by their arithmetic, and trailing notes.

Real data can add up by chance, so each match gets a rough probability of being a coincidence.
A label such as "Total" lowers that probability, but never replaces the arithmetic.
"""

import re
import warnings
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

SUM_LABEL = re.compile(r"(?i)total|\b(sum|summe|suma|somme|gesamt|all|overall)\b")
MEAN_LABEL = re.compile(r"(?i)\b(mean|average|avg|mittelwert|moyenne|media|all|overall)\b")
STATISTIC_LABEL = re.compile(r"(?i)^(median|min|max|minimum|maximum|count|n|sd)\W*$")
STATISTICS = ["sum", "mean", "median", "min", "max", "count", "std", "var", "sem"]
MAX_COINCIDENCE = 1e-6  # for rows among the data
MAX_FOOTER_COINCIDENCE = 5e-3  # for a last row, where few rows are tested
MAX_GROUP_COINCIDENCE = 0.05  # for a subtotal that other subtotals corroborate
PRECISION = 1e-4  # relative: further digits are no evidence, since a total may be rounded
LABEL_FACTOR = 1e-4
MISMATCH_FACTOR = 1e3  # for each number that is neither a sum nor a mean, such as a ratio
MAX_FOOTER_ROWS = 10
MAX_TESTED_COLUMNS = 20
MAX_SAMPLE_ROWS = 1000  # for the spread and the levels of a group
MAX_NESTING_DEPTH = 3
GROUP_SIZE_LIMITS = (32, 512, 4096)  # searched in turn, so that small groups are cheap
DECIMAL_UNITS = 0.1 ** np.arange(10)


def find_summary_rows(table: pd.DataFrame) -> list[int]:
    """Return the indices of the rows of `table` that summarize other rows, or are notes."""
    numbers = table.select_dtypes("number")
    numbers = numbers.iloc[:, :: numbers.shape[1] // MAX_TESTED_COLUMNS + 1]
    rows = _Rows(
        indices=np.arange(len(table)),
        values=numbers.to_numpy(float, na_value=0),
        is_present=numbers.notna().to_numpy(bool),
        labels=_get_labels(table),
    )
    indices: list[int] = []
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty or infinite
        # Each pass removes one level of summaries. In reverse order, they precede their rows.
        for _ in range(MAX_NESTING_DEPTH + 2):
            searches = (
                find(rows[::step]) for find in (_find_footer, _find_subtotals) for step in (1, -1)
            )
            if not (found := next(filter(None, searches), None)):
                break
            indices += found
            rows = rows[~np.isin(rows.indices, found)]
    # Notes are trailing rows with only a first cell: below a summary, or wordier than the labels.
    if table.dtypes.iloc[0] == "str" and table.iloc[-1].iloc[1:].isna().all():
        end = len(np.trim_zeros(table.iloc[:, 1:].count(axis=1).to_numpy(), "b"))
        word_counts = table.iloc[:, 0].str.count(r"[^\W\d]\S*")
        if end - 1 in indices or word_counts[end:].max() > word_counts[:end].max():
            indices += range(end, len(table))
    return sorted(indices)


def find_outdated_total(table: pd.DataFrame) -> tuple[int, str] | None:
    """Return the index and column of a number that has a total's label and magnitude."""
    labels = _get_labels(table)
    for name in table.select_dtypes("number").columns[:MAX_TESTED_COLUMNS]:
        values = abs(table[name].to_numpy(float, na_value=0))
        index = int(values.argmax())
        if len(table) > 3 and SUM_LABEL.search(str(labels[index])):
            is_data = [not SUM_LABEL.search(str(row)) for row in labels.tolist()]
            if values[index] > 2 * values.max(where=is_data, initial=0) > 0:
                return index, name
    return None


def _get_labels(table: pd.DataFrame) -> np.ndarray:
    return table.iloc[:, :4].select_dtypes("str").to_numpy(object)


@dataclass
class _Rows:
    """Rows of a table, with tests of one row against a group of others."""

    indices: np.ndarray
    values: np.ndarray  # 0 where not `is_present`
    is_present: np.ndarray
    labels: np.ndarray

    def __getitem__(self, key: slice | np.ndarray) -> _Rows:
        return _Rows(self.indices[key], self.values[key], self.is_present[key], self.labels[key])

    @cached_property
    def label_counts(self) -> Counter[str]:
        return Counter(self.labels.flat)

    @cached_property
    def totals(self) -> np.ndarray:
        return np.array([self.values.sum(axis=0), self.is_present.sum(axis=0)])

    def sum_rows(self, group: slice) -> np.ndarray:
        """Return the sums and the counts of the numbers in the rows `group`."""
        if not group.start and 2 * group.stop > len(self.values):  # quicker, from the few others
            return self.totals - self[group.stop :].totals
        return self[group].totals

    def has_label(self, pattern: re.Pattern[str], index: int, group: slice, max_count: int) -> bool:
        """Test row `index` for a label. One in `group`, or in over `max_count` rows, is a level."""
        return any(
            cell not in self.labels[group][:MAX_SAMPLE_ROWS]
            and self.label_counts[cell] <= max_count
            for cell in filter(pattern.search, map(str, self.labels[index]))
        )

    def estimate_coincidence(self, index: int, group: slice, max_label_count: int) -> float:
        """Estimate the chance that row `index` matches the sums or means of the rows `group`."""
        row, is_present = self.values[index], self.is_present[index]
        sample = self[group][:: len(self.values[group]) // MAX_SAMPLE_ROWS + 1]
        block = sample.values
        sums, counts = self.sum_rows(group)
        resolution = _compute_resolution(block[:32]).min(axis=0, initial=1)
        mean_errors, row_resolution = abs(row - sums / counts), _compute_resolution(row)
        is_sum = is_present & _match_sums(row, sums, counts, resolution)
        is_mean = is_present & (mean_errors <= 0.51 * row_resolution) & (counts > 2)
        if 3 * np.count_nonzero(row[is_sum | is_mean]) < (np.count_nonzero(row) or 1):
            return 1
        # A value is less likely to equal a sum the further that sum is above its largest addend.
        largest = abs(block).max(axis=0, initial=0)
        sum_chances = (2 * abs(row - sums) + resolution) / np.fmax(abs(sums), largest) + PRECISION
        sum_chances *= 0.25 ** np.clip(abs(sums) / largest - 1, 0, 20)
        sum_chances[~is_sum | (np.count_nonzero(block, axis=0) < 2)] = 1
        sd = block.std(axis=0, where=sample.is_present)
        widths = 2 * mean_errors + np.fmin(row_resolution, resolution)
        mean_chances = np.where(is_mean, 10 * widths / sd, 1)
        coincidence = np.fmin(sum_chances, mean_chances).clip(max=1).prod()
        coincidence *= MISMATCH_FACTOR ** (is_present & ~is_sum & ~is_mean).sum()
        has_sum, has_mean = row[is_sum].any(), (sd > 1e-9 * largest)[is_mean].any()
        pattern = SUM_LABEL if has_sum else MEAN_LABEL
        if (has_sum or has_mean) and self.has_label(pattern, index, group, max_label_count):
            return coincidence * LABEL_FACTOR
        return coincidence if len(block) > 2 else 1

    def find_group(self, start: int) -> slice | None:
        """Find the fewest rows from `start` that the next row may summarize."""
        for size_limit in GROUP_SIZE_LIMITS:
            window = self[start : start + size_limit]
            block, counts = window.values, np.arange(len(window.values))[:, None]
            resolution = _compute_resolution(block[:32]).min(axis=0, initial=1)
            is_sum = _match_sums(block, block.cumsum(axis=0) - block, counts, resolution)
            match_counts = np.count_nonzero(block * is_sum, axis=1)
            is_candidate = 3 * match_counts >= np.count_nonzero(block, axis=1).clip(1)
            # Many rows are near the mean by chance, so a mean needs its label too.
            for label in filter(MEAN_LABEL.search, map(str, set(window.labels.flat))):
                is_candidate |= (window.labels == label).any(axis=1)
            for index in (start + np.flatnonzero(is_candidate)[:10]).tolist():
                group = slice(start, index)
                if (
                    self.estimate_coincidence(index, group, self.labels.size)
                    < MAX_GROUP_COINCIDENCE
                ):
                    return group
            if len(block) < size_limit:
                break
        return None


def _match_sums(
    values: np.ndarray, sums: np.ndarray, counts: np.ndarray, resolution: np.ndarray
) -> np.ndarray:
    """Test for equality, up to the rounding error of `counts` addends if that is negligible."""
    tolerance = resolution * (0.5 + 0.75 * np.sqrt(counts)) + PRECISION * abs(sums)
    return abs(values - sums) <= np.where(abs(sums) > 30 * tolerance, tolerance, 1e-9)


def _compute_resolution(values: np.ndarray) -> np.ndarray:
    """Return the unit of the last decimal digit of each of `values`, which is at most 1."""
    scaled = values[..., None] / DECIMAL_UNITS[:-1]
    return DECIMAL_UNITS[(abs(scaled - scaled.round()) > 1e-12 * abs(scaled)).sum(axis=-1)]


def _find_subtotals(rows: _Rows) -> list[int]:
    """Find a sequence of rows that each summarize the rows since the previous one."""
    groups, starts = [], range(MAX_NESTING_DEPTH)
    while group := next(filter(None, map(rows.find_group, starts)), None):
        groups.append(group)
        # A group may start after totals of a higher level, which another pass finds.
        starts = range(group.stop + 1, group.stop + 1 + MAX_NESTING_DEPTH)
    # A set, since a design that repeats 1, 2, 3, 6 is only one coincidence.
    chances = {rows.estimate_coincidence(group.stop, group, len(groups) + 1) for group in groups}
    return [rows.indices[g.stop] for g in groups] if np.prod([*chances]) < MAX_COINCIDENCE else []


def _find_footer(rows: _Rows) -> list[int]:
    """Find the last rows that are statistics of those above. One must be a sum or a mean."""
    stop = len(np.trim_zeros(rows.is_present.any(axis=1), "b"))
    start = max(stop - MAX_FOOTER_ROWS, 2)
    for index in range(start, stop):
        if rows.estimate_coincidence(index, slice(start), 1) < MAX_FOOTER_COINCIDENCE:
            numbers = pd.DataFrame(rows.values).where(rows.is_present)
            footer = numbers[start:stop].to_numpy()
            errors = abs(footer - numbers[:start].agg([*STATISTICS]).to_numpy()[:, None])
            is_other = errors > 0.51 * _compute_resolution(footer) + 1e-3 * abs(footer)
            if not np.delete(is_other.all(axis=0), index - start, axis=0).any():
                return rows.indices[start:stop].tolist()
        if not rows.has_label(STATISTIC_LABEL, index, slice(start), 1):
            start = index + 1
    return []
