"""Converting a DataFrame column to numbers or to a factor, and rejecting ambiguous columns."""

import re
import unicodedata
from collections import Counter
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from aiclab.data.dates import DATE, MONTH
from aiclab.design.formula import quote_column_name
from aiclab.errors import AiclabError

type Values = np.ndarray | pd.Categorical[Any]

NUMERIC_TEXT = re.compile(r"\s*[-+−(]?[$£€]?\s?[-−]?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?[-%$£€)]?\s*")
CENSORED_NUMBER = re.compile(r"\s*[<>≤≥~]=?\s*[\d.,]+\s*")
QUANTITY = re.compile(r"[-+−]?\d[\d.,]* ?(?P<unit>(?:[°º‰]|[^\W\d_])[^\s\d]{0,7}[23]?)")
LABEL_SUFFIX = re.compile(r"st|nd|rd|th|(?![mgshlL])[A-Za-z]\d?")  # as in 2nd and 1A
PARTIAL_DATE_OR_TIME = re.compile(  # or a date in a spelling that `load` does not parse
    rf"""\d\d?[:h]\d\d(:[\d.]+)?(\ ?[ap]\.?m\.?)? | .*\d:\d\d:\d\d.*
    | (19|20)\d\d[-/_](0[1-9]|1[0-2]|W\d\d)(_\d\d)? | (0?[1-9]|1[0-2])/(19|20)\d\d
    | \d\d?(st|nd|rd|th)?[-/.\ ]+({MONTH})\.? | ({MONTH})[-/.\ ]+\d{{1,4}}
    | \d\d?[-/.\ ]+([^\W\d]{{2,12}}[-/.\ ]+){{1,3}}(19|20)\d\d\b.*
    | [0-3]\d-[^\W\d]{{3,5}}\.?-\d\d""",
    re.IGNORECASE | re.VERBOSE,
)
ID_NAME = re.compile(r"(?i:(.*[\W_]|user)?id|id[\W_].*|subject|participant|patient)|.*[a-z](ID|Id)")
ROW_NUMBER_NAME = re.compile(  # an ID only if all the values are distinct
    r"(.*[\W_])?(no|nr|num|number)\.?|unnamed: \d+|index|row|row.?names?|obs|case|student|sample"
    r"|record|#",
    re.IGNORECASE,
)
MAX_TYPICAL_LEVELS = 8  # a column with more distinct values is unlikely to be categorical


def convert_column(column: pd.Series, *, as_factor: bool = False) -> Values:
    """Convert `column`, which has no missing values, to floats, booleans or a factor.

    Dates and durations become days. `as_factor` skips the checks for unintended factors.
    """
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, copy=True)
    if isinstance(column.array, pd.Categorical):
        factor = column.array.remove_unused_categories()
        if (
            not as_factor
            and len(factor.categories) > MAX_TYPICAL_LEVELS
            and not types.is_numeric_dtype(factor.categories)
        ):
            levels = list(map(str, factor.categories))
            _reject_dates_and_quantities(column, levels)
            _reject_numeric_text(column, levels)
        return factor
    if column.dtype == object:
        column = column.infer_objects()
    if types.is_bool_dtype(column):
        return column.to_numpy(bool)
    if types.is_datetime64_any_dtype(column):
        column = column - pd.Timestamp(0, tz=column.dt.tz)
    if types.is_timedelta64_dtype(column):
        column = column / pd.Timedelta(days=1)
    if types.is_any_real_numeric_dtype(column):
        return column.to_numpy(float, copy=True)
    if types.infer_dtype(column) == "date":
        return convert_column(pd.to_datetime(column))
    if not all(map(types.is_hashable, column.array[:1])):
        raise AiclabError(
            f"The column {column.name!r} must hold one value per row, "
            f"not a {type(column.iloc[0]).__name__}."
        )
    codes, unique_values = pd.factorize(np.asarray(column, object))
    if all(isinstance(value, Number) and not isinstance(value, complex) for value in unique_values):
        return column.to_numpy(float)
    levels = list(map(str, unique_values))
    if not (as_factor or isinstance(column.dtype, pd.PeriodDtype)):
        _reject_dates_and_quantities(column, levels)
        _reject_numeric_text(column, levels)
        _reject_inconsistent_levels(column, levels)
    categories, level_codes = np.unique(np.array(levels, object), return_inverse=True)
    return pd.Categorical.from_codes(
        level_codes[codes], pd.Index(categories, dtype="str"), validate=False
    )


def _reject_numeric_text(column: pd.Series, levels: list[str]) -> None:
    """Reject a text column if at least half of its `levels` resemble numbers."""
    numeric_levels = [level for level in levels if NUMERIC_TEXT.fullmatch(level)]
    censored_count = sum(bool(CENSORED_NUMBER.fullmatch(level)) for level in levels)
    if not numeric_levels or 2 * (len(numeric_levels) + censored_count) < len(levels):
        return
    is_invalid = ~column.astype(str).isin(numeric_levels)
    if not is_invalid.any():
        is_invalid = pd.to_numeric(column, errors="coerce").isna()
    cause = "its numbers are stored as text"
    if is_invalid.any():
        invalid_values = column[is_invalid]
        cause = f"{invalid_values.iloc[0]!r} in row {invalid_values.index[0]} is not a number"
    advice = "Correct the data, or convert the column with pd.to_numeric"
    raise _make_text_error(column, len(levels), f"looks numeric, but {cause}", advice)


def _reject_dates_and_quantities(column: pd.Series, levels: list[str]) -> None:
    """Reject a text column if most of its `levels` are dates, times or numbers with one unit."""
    if len(levels) < 3:  # a factor of two levels has the same fit as a number
        return
    dates = [level for level in levels if _is_date_or_time(level)]
    if 2 * len(dates) > len(levels):
        problem = f"holds dates or times as text, such as {dates[0]!r}"
        if other_level := next((level for level in levels if not _is_date_or_time(level)), None):
            problem += f", and {other_level!r} is not one"
        advice = "Write full, valid dates and read the file with aiclab.load, or use numbers"
        raise _make_text_error(column, len(levels), problem, advice)
    matches = [match for level in levels if (match := QUANTITY.fullmatch(level))]
    units = Counter(match["unit"] for match in matches if not LABEL_SUFFIX.fullmatch(match["unit"]))
    for unit, count in units.most_common(1):
        if 2 * count > len(levels):
            example = next(match[0] for match in matches if match["unit"] == unit)
            problem = f"looks numeric, but values such as {example!r} include the unit {unit!r}"
            raise _make_text_error(column, len(levels), problem, "Move the unit to the header")


def _is_date_or_time(text: str) -> bool:
    match = DATE.match(text)
    # A date's longest field has 2 digits, unlike 1.2.3, or 4 if more text follows.
    min_length = 2 if match and match[0] == text else 4
    has_year = match and max(len(match["first"]), len(match["third"])) >= min_length
    return bool(has_year or PARTIAL_DATE_OR_TIME.fullmatch(text))


def _make_text_error(column: pd.Series, level_count: int, problem: str, advice: str) -> AiclabError:
    return AiclabError(
        f"The column {column.name!r} {problem}. As text it would be fitted with one coefficient "
        f"for each of its {level_count:,} values. {advice}. If these are categories, write "
        f"factor({quote_column_name(str(column.name))})."
    )


def _reject_inconsistent_levels(column: pd.Series, levels: list[str]) -> None:
    """Reject `levels` that differ only in case, whitespace, Unicode form or a final full stop."""
    levels_by_key: dict[str, str] = {}
    for level in levels:
        key = unicodedata.normalize("NFKC", level).strip().removesuffix(".")
        if len(key) > 2 or key.casefold() == "no":  # short codes, such as Aa and aa, keep case
            key = key.casefold()
        if levels_by_key.setdefault(key, level) != level:
            raise AiclabError(
                f"The column {column.name!r} holds both {levels_by_key[key]!r} and {level!r}, "
                "which would be fitted as different groups. Spell them alike or, if they do "
                f"differ, write factor({quote_column_name(str(column.name))})."
            )


def reject_identifier(name: str, values: Values, is_dot_column: bool) -> None:
    """Reject a column that identifies rows. A numeric one is rejected only if `is_dot_column`."""
    has_id_name = is_dot_column and ID_NAME.fullmatch(name)
    has_row_number_name = is_dot_column and ROW_NUMBER_NAME.fullmatch(name)
    if isinstance(values, np.ndarray) and not (
        (has_id_name or has_row_number_name) and (values % 1 == 0).all()
    ):
        return
    is_factor = isinstance(values, pd.Categorical)
    row_count, unique_count = len(values), len(pd.unique(values))
    is_mostly_unique = is_factor and unique_count > row_count / 2
    if unique_count == row_count or (
        unique_count > MAX_TYPICAL_LEVELS and (has_id_name or is_mostly_unique)
    ):
        quoted_name = quote_column_name(name)
        explicit_term = f"factor({quoted_name})" if is_factor else quoted_name
        example = f"{values[0]:g}" if isinstance(values[0], float) else repr(values[0])
        raise AiclabError(
            f"The column {name!r} has {unique_count:,} different values in {row_count:,} rows, "
            f"such as {example}. It looks like an ID, which says nothing about new rows. Leave it "
            f'out, as in "y ~ . - {quoted_name}". If you do mean it, add {explicit_term} by name.'
        )
