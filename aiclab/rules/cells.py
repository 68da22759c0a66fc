"""A notebook's cells, reduced to the text that the checker reads."""

import html
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from aiclab.errors import AiclabError, make_unknown_name_error

CELL_KINDS = ("markdown", "code", "raw")
TEXT_MIME_TYPES = ("text/markdown", "text/html", "text/latex", "text/plain")
AICLAB_DISPLAY = re.compile(r"""\bclass=["']aiclab""")


@dataclass(frozen=True)
class Cell:
    """One cell of a notebook, as text.

    Parameters
    ----------
    kind : {"markdown", "code", "raw"}
        The cell's type.
    source : str
        Its prose or code.
    output : str, default ""
        Its saved output, as text.
    judged : bool, default True
        If False, the cell gets no findings, but its code still counts for later cells.
    report : bool, default False
        Whether the cell is an assignment's report, which must not be empty.

    Examples
    --------
    >>> Cell("code", "print(1 + 1)", output="2")
    Cell(kind='code', source='print(1 + 1)', output='2', judged=True, report=False)
    """

    kind: Literal["markdown", "code", "raw"]
    source: str
    output: str = ""
    judged: bool = True
    report: bool = False

    def __post_init__(self) -> None:
        if self.kind not in CELL_KINDS:
            raise make_unknown_name_error("kind of cell", self.kind, CELL_KINDS)
        if not isinstance(self.source, str):
            raise AiclabError(
                f"`source` must be text, but the checker was given {type(self.source).__name__}. "
                "Pass the words or the code as a string."
            )

    @classmethod
    def from_notebook(
        cls, cell: Mapping[str, Any], *, judged: bool = True, report: bool = False
    ) -> Cell:
        """Convert an nbformat cell. Its tags are ignored, because a student can add them.

        Parameters
        ----------
        cell : mapping
            A cell in notebook format 4.
        judged, report : bool
            As for `Cell`.

        Returns
        -------
        Cell

        Examples
        --------
        >>> Cell.from_notebook({"cell_type": "markdown", "source": ["Two ", "parts."]}).source
        'Two parts.'
        """
        output = "\n".join(filter(None, map(_extract_output_text, cell.get("outputs", ()))))
        return cls(cell["cell_type"], "".join(cell["source"]), output, judged, report)


def _extract_output_text(output: Mapping[str, Any]) -> str:
    """Return the text of an nbformat output, except errors, warnings and aiclab's displays."""
    if output["output_type"] == "stream":
        return "".join(output["text"]) if output["name"] == "stdout" else ""
    data = output.get("data", {})
    if AICLAB_DISPLAY.search("".join(data.get("text/html", ""))):
        return ""
    mime_type = next((name for name in TEXT_MIME_TYPES if name in data), None)
    text = "".join(data[mime_type]) if mime_type else ""
    return _convert_html_to_text(text) if mime_type == "text/html" else text


def _convert_html_to_text(page: str) -> str:
    """Return the text of `page`, with one line a table row and "|" between fields."""
    page = re.sub(r"(?i)</t[dh]>", " | ", " ".join(page.split()))
    page = re.sub(r"(?i)</(?:tr|p|div|li|h\d|caption|style)>|<br ?/?>", "\n", page)
    return html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", page))


def read_cells(path: str | Path) -> list[Cell]:
    """Return the cells of the notebook at `path`. Those tagged `exhibit` are not judged."""
    try:
        cells = json.loads(Path(path).read_bytes())["cells"]
        return [
            Cell.from_notebook(
                cell, judged="exhibit" not in cell.get("metadata", {}).get("tags", ())
            )
            for cell in cells
        ]
    except OSError as error:
        raise AiclabError(f"Cannot open {path}: {error.strerror}. Check the path.") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise AiclabError(
            f"{path} is not a Jupyter notebook of format 4, so it cannot be checked. "
            "Open it in JupyterLab and save it again as an .ipynb file."
        ) from error
