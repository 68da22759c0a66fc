"""A class list exported by an LMS, and the matching of submitters to its students."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from aiclab.grading.lms.entries import Origin, group_values
from aiclab.grading.random_streams import normalize_student_id


def normalize_identifier(text: str) -> str:
    """Ignore case, spaces, and the leading zeros that a spreadsheet removes."""
    return normalize_student_id(text).lstrip("0")


def split_words(text: str) -> tuple[str, ...]:
    """Split `text` into runs of letters and of digits, ignoring case and accents."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return tuple(re.findall(r"[^\W\d_]+|\d+", "".join(letters).casefold()))


def parse_number(text: str) -> float | None:
    match = re.fullmatch(r"\s*\d+([.,]\d+)?\s*", text)
    return float(text.replace(",", ".")) if match else None


@dataclass(frozen=True)
class Enrollment:
    """One student's row. `identifiers` are the institution's: number, login and email."""

    lms_id: str
    name: str
    identifiers: tuple[str, ...]
    cells: tuple[str, ...]
    submitted_at: str = ""
    lateness: str = ""

    @property
    def aliases(self) -> set[str]:
        """The normalised spellings by which a file name or a typed ID can mean this student."""
        local_parts = (identifier.partition("@")[0] for identifier in self.identifiers)
        return set(map(normalize_identifier, (*self.identifiers, *local_parts))) - {""}


@dataclass(frozen=True)
class Roster(ABC):
    """`max_grade` is the assignment's maximum as the LMS wrote it, such as "25,00", or empty."""

    system: ClassVar[str]
    header: tuple[str, ...]
    enrollments: tuple[Enrollment, ...]
    grade_index: int
    max_grade: str
    delimiter: str

    @cached_property
    def enrollments_by_id(self) -> dict[str, Enrollment]:
        return {enrollment.lms_id: enrollment for enrollment in self.enrollments}

    @cached_property
    def enrollments_by_alias(self) -> dict[str, set[Enrollment]]:
        return group_values((alias, e) for e in self.enrollments for alias in e.aliases)

    def find_enrollments(self, origin: Origin) -> list[Enrollment]:
        """Return the students who get `origin`'s mark: one, a group's members, or none."""
        by_id = self.enrollments_by_id.get(origin.student)
        if origin.system == self.system:
            return [by_id] if by_id else []
        matches = self.enrollments_by_alias.get(normalize_identifier(origin.student), set())
        matches = matches | {by_id} if by_id else matches
        return list(matches) if len(matches) == 1 else []

    def is_group_name(self, name: str, enrollment: Enrollment) -> bool:
        """Whether the download's `name` is that of a group, which `enrollment` stands for."""
        return False

    def format_grade(self, value: float) -> str:
        text = f"{round(value, 2):.10g}"
        return text.replace(".", ",") if "," in self.max_grade else text

    @abstractmethod
    def build_upload_rows(self, grades: Mapping[str, float]) -> list[list[str]]:
        """Build the file to import, from the finished `grades` by `lms_id`."""

    @abstractmethod
    def make_feedback_name(self, enrollment: Enrollment, origins: Iterable[Origin]) -> str | None:
        """Make the prefix of a file name that the bulk upload gives to `enrollment`, if any."""
