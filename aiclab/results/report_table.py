"""The AIC table for a report: a Styler that escapes its text for each format that it writes."""

from collections.abc import Callable
from contextlib import nullcontext
from copy import deepcopy
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from pandas.io.formats.style import Styler

from aiclab.errors import AiclabError
from aiclab.results.formatting import choose_decimals, render_text_table

MAX_DISPLAYED_ROWS = 200
# pandas' escape="latex" leaves <, > and |, which LaTeX's default font prints as other glyphs, and
# [ and *, which the \\ that ends the previous row would take as its argument.
LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[*-`"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"$\sim$",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


class ReportStyler(Styler):
    """A Styler whose text columns stay text in HTML, LaTeX and xlsx."""

    data: pd.DataFrame

    def to_html(self, *args: Any, **kwargs: Any) -> Any:
        style = [{"selector": "", "props": "text-align: left"}]
        styles: Any = dict.fromkeys(self._text_columns, style)
        styler = self._escape_text(escape).set_table_styles(styles, overwrite=False)
        with pd.option_context("styler.render.max_elements", 2**62):  # pandas would drop rows
            return Styler.to_html(styler, *args, **kwargs)

    def _repr_html_(self) -> str:
        if len(self.data) <= MAX_DISPLAYED_ROWS:
            return self.to_html()
        return self.to_html(max_rows=MAX_DISPLAYED_ROWS, caption=self._truncation_note)

    def __repr__(self) -> str:
        return render_text_table(self.data.head(MAX_DISPLAYED_ROWS).set_index("Model")) + (
            f"\n{self._truncation_note}" if len(self.data) > MAX_DISPLAYED_ROWS else ""
        )

    def to_latex(self, *args: Any, **kwargs: Any) -> Any:
        styler = self._escape_text(lambda text: text.translate(LATEX_ESCAPES))
        return Styler.to_latex(styler, *args, **kwargs)

    def to_excel(self, excel_writer: Any, sheet_name: str = "Sheet1", **kwargs: Any) -> None:
        with (
            nullcontext(excel_writer)
            if isinstance(excel_writer, pd.ExcelWriter)
            else pd.ExcelWriter(excel_writer, engine="openpyxl")
        ) as writer:
            if writer.engine != "openpyxl":
                raise AiclabError(
                    f"The {writer.engine} engine could store a model's name as a formula. Give a "
                    'path, or an ExcelWriter with engine="openpyxl".'
                )
            kwargs.setdefault("index", False)
            super().to_excel(writer, sheet_name=sheet_name, **kwargs)
            texts = set(self.data[self._text_columns].to_numpy().flat)
            for row in writer.sheets[sheet_name].iter_rows():
                for cell in row:
                    if cell.value in texts:  # openpyxl takes =A1 as a formula, and #N/A as an error
                        cell.data_type = "s"

    @property
    def _truncation_note(self) -> str:
        return f"The top {MAX_DISPLAYED_ROWS} of {len(self.data):,} models. Exports have all."

    @property
    def _text_columns(self) -> list[Any]:
        return list(self.data.select_dtypes(exclude="number").columns)

    def _escape_text(self, escape_text: Callable[[Any], str]) -> Styler:
        return deepcopy(self).format(escape_text, subset=self._text_columns)


def build_report_table(table: pd.DataFrame, criterion: str) -> Styler:
    """Round a ranking's `table`, and add its cumulative weights."""
    texts = {"Model": table.index.to_series()} | {
        name.title(): table[name] for name in ("type", "formula") if name in table
    }
    columns: dict[str, Any] = {
        # Control characters are invalid in xlsx, and a blank line would end a LaTeX table.
        heading: column.map(str).str.replace(r"[\x00-\x1f\x7f]", " ", regex=True)
        for heading, column in texts.items()
    }
    numbers = {
        "df": (table["df"], choose_decimals(table["df"])),
        "logLik": (table["loglik"], 2),
        criterion: (table[criterion], 2),
        f"Delta {criterion}": (table["delta"], 2),
        "Weight": (table["weight"], 3),
        "Cumulative weight": (table["weight"].cumsum(), 3),
    }
    columns |= {heading: np.round(*number) for heading, number in numbers.items()}
    # The classes stop MathJax from typesetting a name that contains $.
    styler = ReportStyler(
        pd.DataFrame(columns), table_attributes='class="tex2jax_ignore mathjax_ignore"'
    )
    formats: dict[str, Any] = {
        heading: f"{{:z.{decimals}f}}" for heading, (_, decimals) in numbers.items()
    }
    return styler.format(formats, na_rep="").hide(axis="index")
