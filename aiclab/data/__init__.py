"""Loading the course's data sets, and CSV, TSV and xlsx files."""

from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from aiclab.data.options import AmbiguousFileError, DateOrder, DecimalMark
from aiclab.data.readers import read_table
from aiclab.errors import AiclabError, make_unknown_name_error, validate_choice
lazy from aiclab.data.snotel import load_published_data

__all__ = ["DATASET_NAMES", "AmbiguousFileError", "describe", "load", "read_table"]

DATASET_DIRECTORY = files(__name__) / "datasets"
BUNDLED_NAMES = [
    file.name.removesuffix(".csv")
    for file in DATASET_DIRECTORY.iterdir()
    if file.name.endswith(".csv")
]
DATASET_NAMES = sorted(["snotel", *BUNDLED_NAMES])
INDEX_COLUMNS = {"paramo": "Island", "snotel_standin": "Station"}
MAX_FILE_BYTES = 2**30


def load(
    source: str | PathLike[str],
    *,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    date_order: DateOrder | None = None,
    dtype: Any = None,
    na_values: Any = None,
    keep_all_rows: bool = False,
) -> pd.DataFrame:
    """Load one of the course's data sets, or a CSV, TSV or xlsx file.

    The separator, the header row and the column types of a file are detected. The options are
    needed only when a file is ambiguous, and the error then names the one to pass.

    Parameters
    ----------
    source : str or path-like
        A file's path, or a data set's name: "airquality", "anscombe", "birthwt", "cement",
        "chickweight", "paramo", "quine", "snotel", "snotel_standin", "uscrime" or "warpbreaks".
    decimal : {".", ","}, optional
        The decimal mark, for a file in which ``1,200`` could be 1200 or 1.2.
    sheet : str, optional
        The name of the sheet, for a workbook with several sheets of data.
    encoding : str, optional
        The text encoding, such as "cp1251". UTF-8, UTF-16 and cp1252 are detected.
    date_order : {"dmy", "mdy", "ymd"}, optional
        The order of day, month and year, for a column in which ``03/05/2021`` could be either.
    dtype : type or dict, optional
        The type of every column of a file, or of each named one, as pandas takes it.
        ``{"plot": str}`` keeps the labels ``1.1`` and ``1.10`` distinct.
    na_values : scalar, list or dict, optional
        The values that are missing in every column of a file, or in each named one. They replace
        the defaults, so ``{"region": []}`` keeps the level ``NA``. An empty cell is always missing.
    keep_all_rows : bool, default False
        Whether to keep the rows that look like totals, other summaries or notes.

    Returns
    -------
    pandas.DataFrame
        A new table, with one row for each observation.

    Raises
    ------
    AiclabError
        If the name is unknown, or the file is unreadable, ambiguous or over 1 GB.

    Warns
    -----
    AiclabWarning
        If totals or notes are left out, if a file is not Unicode and cp1252 is assumed, or if
        "snotel" cannot be downloaded and its synthetic stand-in is returned.

    Examples
    --------
    >>> birds = aiclab.load("paramo")
    >>> list(birds.columns), len(birds)
    (['N', 'AR', 'EL', 'DEc', 'DNI'], 14)
    """
    if isinstance(source, str) and source.lower() in DATASET_NAMES:
        return _load_dataset(source.lower())
    if not isinstance(source, str | PathLike):
        raise AiclabError(
            f"source must be a data set's name or a path, not {type(source).__name__}."
        )
    path = Path(source).expanduser()
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise AiclabError(f"{path.name} is over the limit of 1 GB. Read it with pandas.")
        content = path.read_bytes()
    except OSError as error:
        if not path.suffix and not path.exists() and len(path.parts) == 1:
            raise make_unknown_name_error("data set", source, DATASET_NAMES) from None
        raise AiclabError(
            f"Cannot open {path}: {error.strerror}. A relative path starts from the working "
            "directory, which in JupyterLab is the one that holds the notebook."
        ) from None
    return read_table(
        content,
        path.name,
        decimal=decimal,
        sheet=sheet,
        encoding=encoding,
        date_order=date_order,
        dtype=dtype,
        na_values=na_values,
        keep_all_rows=keep_all_rows,
    )


def _load_dataset(name: str) -> pd.DataFrame:
    if name == "snotel":
        published_data = load_published_data()
        return _load_dataset("snotel_standin") if published_data is None else published_data
    with (DATASET_DIRECTORY / f"{name}.csv").open("rb") as file:
        table = pd.read_csv(file, index_col=INDEX_COLUMNS.get(name))
    table.attrs["synthetic"] = name == "snotel_standin"
    return table


class Description(str):
    """A string that a notebook renders as Markdown."""

    def _repr_markdown_(self) -> str:
        return str(self)

    __repr__ = str.__str__


def describe(name: str) -> Description:
    """Describe the columns, units and source of one of the course's data sets.

    Parameters
    ----------
    name : str
        A data set's name, as `load` takes it.

    Returns
    -------
    str
        Markdown, which a notebook displays formatted.

    Examples
    --------
    >>> "`DEc`" in aiclab.describe("paramo")
    True
    """
    name = validate_choice("data set", name, DATASET_NAMES).removesuffix("_standin")
    sections = (DATASET_DIRECTORY / "README.md").read_text(encoding="utf-8").split("\n## ")
    section = next(section for section in sections if section.startswith(name))
    return Description(section.partition("\n")[2].strip())
