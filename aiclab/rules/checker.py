"""The checks that users call."""

from collections.abc import Sequence
from pathlib import Path

from aiclab.errors import AiclabError
from aiclab.rules.cells import Cell, read_cells
from aiclab.rules.findings import Finding
from aiclab.rules.notebook import NotebookAnalysis


def check_cells(cells: Sequence[Cell], *, selected: bool = False) -> list[Finding]:
    """Check the prose, code and saved output of a list of cells.

    Parameters
    ----------
    cells : sequence of Cell
        The cells, in notebook order.
    selected : bool, default False
        Whether a model is known to have been selected by AIC. If False, the cells must show it.

    Returns
    -------
    list of Finding
        The findings, in cell order.

    Examples
    --------
    >>> cells = [Cell("markdown", "Area is significant.")]
    >>> check_cells(cells)
    []
    >>> [finding.severity for finding in check_cells(cells, selected=True)]
    ['violation']
    """
    findings = dict.fromkeys(NotebookAnalysis(cells, selected).iterate_findings())
    violations = {(item.cell, item.quote) for item in findings if item.severity == "violation"}
    return [
        finding
        for finding in sorted(findings, key=lambda finding: finding.cell)
        if finding.severity != "review" or (finding.cell, finding.quote) not in violations
    ]


def check_text(text: str) -> list[Finding]:
    """Check the write-up of a model selected by AIC.

    Parameters
    ----------
    text : str
        Plain text or markdown, which may contain LaTeX and pasted output.

    Returns
    -------
    list of Finding
        The findings, each with ``cell=0``.

    Examples
    --------
    >>> [finding.rule for finding in check_text("Depth rises with elevation (p = 0.003).")]
    ['p-value']
    >>> check_text("The p-value is 0.61, so the residuals can be treated as normal.")
    []
    """
    return check_cells([Cell("markdown", text)], selected=True)


def check_code(cells: Sequence[str]) -> list[Finding]:
    """Check Python code without running it.

    Parameters
    ----------
    cells : sequence of str, or str
        The source of each code cell. One string counts as one cell.

    Returns
    -------
    list of Finding
        The findings, in cell order.

    Examples
    --------
    >>> select = 'best = aiclab.step("y ~ a + b", data).best'
    >>> [finding.rule for finding in check_code([select, "best.to_statsmodels().summary()"])]
    ['test-in-code']
    """
    if not isinstance(cells, Sequence):
        raise AiclabError(
            f"`cells` must be a list of code cells, but check_code was given {type(cells).__name__}"
            ". Pass a list of strings, or give a notebook's path to check_notebook."
        )
    sources = [cells] if isinstance(cells, str) else cells
    return check_cells([Cell("code", source) for source in sources])


def check_notebook(path: str | Path) -> list[Finding]:
    """Check a notebook's markdown, code and saved output.

    Parameters
    ----------
    path : str or Path
        An ``.ipynb`` file. Cells tagged ``exhibit`` are exempt.

    Returns
    -------
    list of Finding
        The findings, in cell order. There are none if the notebook selects no model.

    Examples
    --------
    >>> import json, tempfile
    >>> cell = {"cell_type": "markdown", "source": "AIC chose area, which is significant."}
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = Path(directory, "report.ipynb")
    ...     _ = path.write_text(json.dumps({"cells": [cell]}))
    ...     check_notebook(path)[0].rule
    'significant'
    """
    return check_cells(read_cells(path))
