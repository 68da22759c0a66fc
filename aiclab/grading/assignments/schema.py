"""A released assignment and its manifest. Neither contains a solution or a hidden test."""

import base64
import json
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from aiclab.grading.hashing import compute_digest
from aiclab.grading.json_utils import Json
from aiclab.grading.notebook import CellType
from aiclab.grading.versioning import Codec, Schema, SchemaVersionError

STUDENT_ID_CELL = "student-id"
MANIFEST_FILE = "record.json"


class CellRole(StrEnum):
    """The values are stored in manifests: changing one needs a schema upgrade."""

    READ_ONLY = "given"  # The instructor's text, or locked code.
    EDITABLE = "open"  # The instructor's code, which a student may edit.
    ANSWER = "answer"
    TASK = "task"
    TEST = "test"
    RULE = "rule"  # The call to check_rule.


def make_plain_cell_id(source: str) -> str:
    """Name a cell that has no grade_id. The name also serves as a checksum of `source`."""
    return f"plain-{compute_digest(source)[:8]}"


@dataclass(frozen=True)
class CellSpec:
    """One released cell. `title` is the heading above it; `points` is None if it is ungraded."""

    name: str
    cell_type: CellType
    role: CellRole
    source: str
    title: str = ""
    points: float | None = None
    is_exempt: bool = False  # from the reporting rule
    is_report: bool = False

    @property
    def is_autograded(self) -> bool:
        return self.role in (CellRole.TEST, CellRole.RULE)

    @property
    def is_manually_graded(self) -> bool:
        return self.points is not None and not self.is_autograded

    @property
    def label(self) -> str:
        return f"{self.title} [{self.name}]" if self.title else self.name

    @property
    def metadata(self) -> Json:
        """The cell's metadata. nbgrader rejects a grade_id that the source notebook lacks."""
        return {} if self.name.startswith("plain-") else {"nbgrader": self.nbgrader_metadata}

    @property
    def nbgrader_metadata(self) -> Json:
        """The value of `metadata.nbgrader`, in nbgrader's schema version 3."""
        return {
            "grade_id": self.name,
            "grade": self.points is not None and self.role != CellRole.TASK,
            "solution": self.role == CellRole.ANSWER,
            "locked": self.role != CellRole.ANSWER,
            "task": self.role == CellRole.TASK,
            "schema_version": 3,
        } | ({} if self.points is None else {"points": self.points})


@dataclass(frozen=True)
class Assignment:
    """The released cells, and the digest of each released file by its relative path."""

    name: str
    cell_specs: tuple[CellSpec, ...]
    file_digests: dict[str, str] = field(default_factory=dict)

    @cached_property
    def graded_specs(self) -> list[CellSpec]:
        return [spec for spec in self.cell_specs if spec.points is not None]

    @cached_property
    def source_lines(self) -> frozenset[str]:
        """Every released line, stripped of whitespace."""
        return frozenset(
            line.strip() for spec in self.cell_specs for line in spec.source.splitlines()
        )

    @property
    def max_auto_score(self) -> float:
        return sum(spec.points or 0 for spec in self.graded_specs if spec.is_autograded)

    @property
    def max_score(self) -> float:
        return self.max_auto_score + self.max_manual_score

    @property
    def max_manual_score(self) -> float:
        return sum(spec.points or 0 for spec in self.graded_specs if spec.is_manually_graded)

    @property
    def requires_student_id(self) -> bool:
        return any(spec.name == STUDENT_ID_CELL for spec in self.cell_specs)

    @property
    def manifest(self) -> str:
        """The content of `MANIFEST_FILE`."""
        document = ASSIGNMENT_CODEC.encode(self, slots=CELL_SPEC_CODEC.encode_list)
        return json.dumps(MANIFEST_SCHEMA.add_version(document), indent=1) + "\n"

    @property
    def embedded_manifest(self) -> Json:
        """A notebook's `metadata.aiclab`. Base64 protects the manifest from find-and-replace."""
        encoded = base64.b64encode(self.manifest.encode()).decode()
        return MANIFEST_SCHEMA.add_version({"assignment": self.name, "record": encoded})

    @staticmethod
    def from_manifest(manifest: str | bytes, file_name: str = MANIFEST_FILE) -> Assignment | None:
        """Return None if `manifest` is corrupt. Raise SchemaVersionError if it is too new."""
        try:
            document = MANIFEST_SCHEMA.upgrade_document(json.loads(manifest), file_name)
            assignment = ASSIGNMENT_CODEC.decode(document, slots=_decode_cell_specs)
            assignment._validate_types()
        except SchemaVersionError:
            raise
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            return None
        return assignment

    @classmethod
    def from_embedded_manifest(
        cls, embedded_manifest: Json, file_name: str = "The notebook"
    ) -> Assignment | None:
        MANIFEST_SCHEMA.check_version(embedded_manifest.get("schema_version", 1), file_name)
        try:
            manifest = base64.b64decode(embedded_manifest["record"])
        except ValueError, LookupError, TypeError:
            return None
        return cls.from_manifest(manifest, file_name)

    def _validate_types(self) -> None:
        """A manifest in a submission is untrusted input."""
        texts = [self.name, *self.file_digests.values()]
        texts += [text for spec in self.cell_specs for text in (spec.name, spec.source)]
        if not all(isinstance(text, str) for text in texts):
            raise TypeError("The names, sources and file digests in a manifest must be strings.")
        hash(self.cell_specs)


def _decode_cell_specs(documents: list[Json]) -> tuple[CellSpec, ...]:
    return tuple(CELL_SPEC_CODEC.decode(document, role=CellRole) for document in documents)


# Version 2 adds only `schema_version`. It keeps version 1's keys and roles, so a student who has
# not upgraded can still check an assignment from an instructor who has.
MANIFEST_SCHEMA = Schema(lambda version_1: version_1)
ASSIGNMENT_CODEC = Codec(Assignment, name="name", slots="cell_specs", files="file_digests")
CELL_SPEC_CODEC = Codec(
    CellSpec,
    name="name",
    kind="cell_type",
    role="role",
    source="source",
    title="title",
    points="points",
    exempt="is_exempt",
    report="is_report",
)
