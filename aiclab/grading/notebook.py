"""A notebook as a student saved it. Its content is untrusted and may violate nbformat."""

from dataclasses import dataclass, field
from typing import Literal, Self

from aiclab.grading.json_utils import Json, get_dict

type CellType = Literal["code", "markdown"]


@dataclass(frozen=True)
class SubmittedCell:
    """One saved cell. A raw cell has the `cell_type` "markdown"."""

    cell_type: CellType
    source: str
    id: str = ""
    nbgrader_metadata: Json = field(default_factory=dict)
    outputs: list[Json] = field(default_factory=list)
    attachments: Json = field(default_factory=dict)
    was_executed: bool = False

    @property
    def errors(self) -> list[tuple[str, str]]:
        """The (ename, evalue) pair of each error output."""
        return [
            (str(output.get("ename", "")), str(output.get("evalue", "")))
            for output in self.outputs
            if output.get("output_type") == "error"
        ]

    @property
    def grade_id(self) -> str:
        return str(self.nbgrader_metadata.get("grade_id", ""))


@dataclass(frozen=True)
class SubmittedNotebook:
    """The saved cells, and the manifest that `aiclab release` embedded in the metadata."""

    cells: list[SubmittedCell]
    embedded_manifest: Json

    @classmethod
    def from_json(cls, document: Json) -> Self:
        cells = [
            SubmittedCell(
                "code" if cell["cell_type"] == "code" else "markdown",
                normalize_source("".join(cell.get("source") or "")),
                str(cell.get("id", "")),
                get_dict(get_dict(cell, "metadata"), "nbgrader"),
                [output for output in cell.get("outputs") or [] if isinstance(output, dict)],
                get_dict(cell, "attachments"),
                cell.get("execution_count") is not None,
            )
            for cell in document["cells"]
        ]
        return cls(cells, get_dict(get_dict(document, "metadata"), "aiclab"))


def extract_text(outputs: list[Json], mime_type: str = "text/plain") -> str:
    """Join the data of `mime_type` in `outputs`. Streams count as text/plain."""
    bundles = ({"text/plain": output.get("text")} | get_dict(output, "data") for output in outputs)
    texts = filter(None, (bundle.get(mime_type) for bundle in bundles))
    return "\n".join("".join(map(str, t)) if isinstance(t, list) else str(t) for t in texts)


def normalize_source(source: str) -> str:
    """Convert CRLF to LF, and replace lone surrogates, which UTF-8 cannot encode."""
    return source.replace("\r\n", "\n").encode(errors="replace").decode()
