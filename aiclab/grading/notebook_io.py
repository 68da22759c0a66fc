"""Read an untrusted .ipynb file, within the size limits."""

import json
import re
from pathlib import Path
from typing import IO

from aiclab.errors import AiclabError
from aiclab.grading import limits
from aiclab.grading.notebook import SubmittedNotebook

# Colab pastes images into Markdown. They count towards the file size, but not the source length.
IMAGE_DATA_URI = re.compile(r"data:image/[\w+.-]+;base64,[\w+/=]+")


def read_notebook(file: IO[bytes], name: str) -> SubmittedNotebook:
    """Parse `file`. `name` identifies it in error messages."""
    content = file.read(limits.MAX_NOTEBOOK_BYTES + 1)
    if len(content) > limits.MAX_NOTEBOOK_BYTES:
        raise AiclabError(
            f"{name} is over the limit of {limits.MAX_NOTEBOOK_BYTES // limits.MB} MB for a "
            "notebook. Clear its outputs and save it again."
        )
    try:
        notebook = SubmittedNotebook.from_json(json.loads(content))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"corrupt JSON: {error}" if isinstance(error, ValueError) else "no list of cells"
        raise AiclabError(
            f"{name} cannot be read as a notebook ({cause if content else 'the file is empty'}). "
            "Save it again from JupyterLab as an .ipynb file."
        ) from error
    character_count = sum(
        len(IMAGE_DATA_URI.sub("", cell.source) if cell.cell_type == "markdown" else cell.source)
        for cell in notebook.cells
    )
    if len(notebook.cells) > limits.MAX_CELLS or character_count > limits.MAX_SOURCE_CHARACTERS:
        raise AiclabError(
            f"{name} is over the limit of {limits.MAX_CELLS:,} cells or "
            f"{limits.MAX_SOURCE_CHARACTERS:,} characters of code and text: it has "
            f"{len(notebook.cells):,} and {character_count:,}. Remove what was pasted in."
        )
    return notebook


def load_notebook(path: Path) -> SubmittedNotebook:
    if not path.is_file():
        raise AiclabError(f"There is no file {path}. Give the path of an .ipynb file.")
    with path.open("rb") as file:
        return read_notebook(file, path.name)
