"""The display of results. A summary is a sequence of blocks, rendered as text or as HTML."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from textwrap import fill
from typing import NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from aiclab.design.model_frame import ModelFrame
from aiclab.markup import build_element
from aiclab.results.cautions import Caution

TEXT_WIDTH = 100
MAX_LABEL_WIDTH = 45  # so that a row label and one column always fit in TEXT_WIDTH
COLUMN_DECIMALS = {"R²": 4, "adj. R²": 4, "df": 0, "Df": 0, "logLik": 3, "weight": 3}


class CollapsibleTable(NamedTuple):
    """A table that a notebook hides until its heading is clicked."""

    heading: str
    table: pd.DataFrame


type Block = str | pd.DataFrame | CollapsibleTable


class SummaryMixin(ABC):
    """Provides the text and HTML display of a result, from its `_build_summary`."""

    @abstractmethod
    def _build_summary(self) -> Iterator[Block]:
        """Yield the paragraphs, tables and cautions to display, in order."""

    def __repr__(self) -> str:
        return "\n".join(map(_render_text, self._build_summary()))

    def _repr_html_(self) -> str:
        # The classes stop MathJax from typesetting a column name that contains $.
        classes = "aiclab tex2jax_ignore mathjax_ignore"
        return str(build_element("div", *map(_render_html, self._build_summary()), class_=classes))


def _render_text(block: Block) -> str:
    if isinstance(block, CollapsibleTable):
        return f"{_render_text(block.heading)}\n{_render_text(block.table)}"
    if isinstance(block, pd.DataFrame):
        return render_text_table(block) + "\n"
    return fill(f"Caution: {block}" if isinstance(block, Caution) else block, TEXT_WIDTH)


def render_text_table(table: pd.DataFrame) -> str:
    """Render `table` within `TEXT_WIDTH`. Columns that do not fit continue in further blocks."""
    if _measure_width(text := table.to_string()) <= TEXT_WIDTH:
        return text
    if _measure_width(text := _wrap_columns(table)) <= TEXT_WIDTH:
        return text
    shortened = table.map(_shorten_label).rename(index=_shorten_label, columns=_shorten_label)
    return f"{_wrap_columns(shortened)}\nText with … is shortened. A notebook shows it in full."


def _wrap_columns(table: pd.DataFrame) -> str:
    # pandas does not count the continuation mark, " \\", towards line_width.
    return table.to_string(line_width=TEXT_WIDTH - 3)


def _measure_width(text: str) -> int:
    return max(map(len, text.splitlines()))


def _shorten_label(label: object) -> str:
    """Cut out the middle of a long label, since similar labels often differ only at the end."""
    text, half_width = str(label), MAX_LABEL_WIDTH // 2
    return text if len(text) <= MAX_LABEL_WIDTH else f"{text[:half_width]}…{text[-half_width:]}"


def _render_html(block: Block) -> Markup:
    if isinstance(block, CollapsibleTable):
        heading = build_element("summary", block.heading)
        return build_element("details", heading, _render_html(block.table))
    if isinstance(block, pd.DataFrame):
        with pd.option_context("display.max_colwidth", None):
            table = Markup(block.to_html(border=0))  # pandas escapes the labels and cells
        return build_element("div", table, style="overflow-x:auto;white-space:nowrap")
    prefix = build_element("b", "Caution.") + " " if isinstance(block, Caution) else ""
    return build_element("p", prefix, block, style="margin:.3em 0")


def format_fixed(values: Iterable[float], decimals: int) -> list[str]:
    """Format `values` with `decimals` decimal places. NaN becomes an empty string."""
    return ["" if np.isnan(value) else f"{value:z.{decimals}f}" for value in values]


def format_significant(value: float, digits: int = 4) -> str:
    """Format `value` to `digits` significant digits, with no exponent from 1e-5 to 1e10."""
    if not 1e-5 <= abs(value) < 1e10:
        return "" if np.isnan(value) else f"{value:z.{digits}g}"
    return f"{value:.{max(0, digits - 1 - int(np.floor(np.log10(abs(value)))))}f}"


def format_statistics(table: pd.DataFrame) -> pd.DataFrame:
    """Format each column of `table` with the number of decimals that suits its name."""
    columns = {name: format_fixed(table[name], choose_decimals(table[name])) for name in table}
    return pd.DataFrame(columns, table.index)


def choose_decimals(column: pd.Series) -> int:
    """Choose the decimal places for a named column. A GAM's df is not a whole number."""
    decimals = COLUMN_DECIMALS.get(str(column.name), 2)
    return 2 if decimals == 0 and (column.to_numpy() % 1 > 0).any() else decimals


def describe_model_frame(model_frame: ModelFrame) -> str:
    """Name the family and, if there are any, the success level and the weights."""
    parts = [model_frame.family.title]
    if model_frame.response.success_label:
        parts.append(f"for the chance that {model_frame.response.success_label}")
    if model_frame.weights_name:
        parts.append(f"weighted by {model_frame.weights_name}")
    return ", ".join(parts)
