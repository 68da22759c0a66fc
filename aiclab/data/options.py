"""The options of `load`, and the error that asks for one of them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from aiclab.errors import AiclabError, format_list, make_unknown_name_error, validate_choice

type DecimalMark = Literal[".", ","]
type DateOrder = Literal["dmy", "mdy", "ymd"]

DATE_ORDERS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
# "None" is excluded: it is a common label for a control group.
NA_VALUES = frozenset(
    {"", "NA", "na", "N/A", "n/a", "N/a", "n.a.", "N.A.", "NaN", "nan", "NAN", "NULL", "null"}
    | {"<NA>", "#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#SPILL!"}
    | {"#CALC!", "#ERROR!", "#FIELD!", "#BLOCKED!", "#CONNECT!", "#UNKNOWN!", "#GETTING_DATA"}
)
# Missing values only among numbers or dates, in any case. In a text column they may be levels.
NUMERIC_NA_VALUES = {".", "..", "-", "--", "–", "—", "?", "*", "na", "n/a", "missing", "unknown"}


class AmbiguousFileError(AiclabError):
    """A file that `load` can read once one of its options is set.

    Attributes
    ----------
    question : str
        What is ambiguous, in words and without code, for display beside a control.
    option : str
        The name of the keyword argument of `load` that resolves it.
    choices : dict
        Each valid value of `option`, mapped to its label.
    """

    def __init__(self, question: str, option: str, choices: Mapping[Any, str]) -> None:
        super().__init__(question, option, choices)
        self.question, self.option, self.choices = question, option, dict(choices)

    def __str__(self) -> str:
        arguments = [
            f"{self.option}={value!r}" + ("" if label == value else f" ({label})")
            for value, label in self.choices.items()
        ]
        return f"{self.question} Pass one of these to load: {format_list(arguments, 12)}."


@dataclass
class ReadOptions:
    """The keyword arguments of `aiclab.load`, which documents them."""

    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    sheet: str | None = None
    encoding: str | None = None
    dtype: Any = None
    na_values: Any = None
    keep_all_rows: bool = False

    def __post_init__(self) -> None:
        if self.decimal is not None:
            validate_choice("decimal mark", self.decimal, (".", ","))
        if self.date_order is not None:
            self.date_order = validate_choice("date order", self.date_order, DATE_ORDERS)


def expand_option(option: Any, names: Collection[str]) -> Mapping[str, Any]:
    """Map column `names` to their `option`, which is None, a value for all, or a dict."""
    if not isinstance(option, Mapping):
        return {} if option is None else dict.fromkeys(names, option)
    if unknown_names := [name for name in option if name not in names]:
        raise make_unknown_name_error("column", unknown_names[0], names)
    return option


def list_na_values(option: Any) -> frozenset[str]:
    """Return the missing values that one column's `na_values` option specifies."""
    if option is None:
        return NA_VALUES
    is_scalar = isinstance(option, str) or not isinstance(option, Iterable)
    return frozenset(["", *map(str, [option] if is_scalar else option)])
