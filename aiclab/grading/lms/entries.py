"""The files of a download, and what a layout says about who submitted each."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import IO

from aiclab.errors import AiclabError
from aiclab.grading import limits
from aiclab.grading.assignments.schema import MANIFEST_FILE
from aiclab.grading.filesystem import is_ignored_path

READ_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Entry:
    """A file, by the parts of its path."""

    parts: tuple[str, ...]
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def is_notebook(self) -> bool:
        """Browsers and mail programs add .txt or .json to the name."""
        return (
            bool(re.search(r"(?i)\.ipynb(\.txt)?$|\.json$", self.name))
            and self.name != MANIFEST_FILE
        )

    @property
    def is_archive(self) -> bool:
        return self.name.lower().endswith(".zip")

    @property
    def is_gradable(self) -> bool:
        """Whether the name indicates a notebook. A bare .json is more often data."""
        return self.is_archive or (self.is_notebook and ".ipynb" in self.name.lower())

    def belongs_to(self, assignment_name: str) -> bool:
        return assignment_name.lower() in "/".join(self.parts[1:] or self.parts).lower()

    def strip_directory(self) -> Entry:
        return Entry(self.parts[1:], self.open)

    def find_notebooks(self, depth: int = 2) -> list[Entry]:
        """Return this entry if it is a notebook, or the notebooks up to `depth` zips inside it."""
        if not (self.is_archive and depth):
            return [self] if self.is_notebook else []
        try:
            archive = zipfile.ZipFile(io.BytesIO(self.read_bytes(limits.MAX_NOTEBOOK_BYTES)))
        except READ_ERRORS:
            return []
        members = list(iterate_members(archive))
        archives = [entry for entry in members if entry.is_archive][:3]
        nested = [notebook for entry in archives for notebook in entry.find_notebooks(depth - 1)]
        return [entry for entry in members if entry.is_notebook] + nested

    def read_bytes(self, max_bytes: int) -> bytes:
        """Return the first `max_bytes` bytes, or none if the file is unreadable."""
        try:
            with self.open() as file:
                return file.read(max_bytes)
        except (*READ_ERRORS, AiclabError):
            return b""

    def read_text(self, max_bytes: int) -> str:
        return self.read_bytes(max_bytes).decode(errors="replace")


@dataclass(frozen=True)
class Origin:
    """Who submitted an entry, and when, as far as its `system` records it.

    `entry_name` is the file or directory name that the system wrote. `gradebook_id` is set only
    where it differs from `student`. `submitted_at` is naive where the system gives no time zone.
    """

    system: str
    student: str
    entry_name: str
    name: str = ""
    file_id: str = ""
    submitted_at: datetime | None = None
    is_late: bool = False
    is_group: bool = False
    gradebook_id: str = ""


@dataclass(frozen=True)
class Layout:
    """One reading of a download. `identifier` tells the user what the CSV's `student` holds."""

    system: str
    identifier: str
    origins: dict[Entry, Origin]


class AmbiguousLayoutError(AiclabError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"{reason} Nothing was graded. Give one assignment's download as the LMS wrote it, or "
            "a directory with STUDENT.ipynb or STUDENT/*.ipynb for each student."
        )


def group_values[K, V](pairs: Iterable[tuple[K, V]]) -> dict[K, set[V]]:
    groups = defaultdict(set)
    for key, value in pairs:
        groups[key].add(value)
    return groups


def match_top_level(pattern: re.Pattern[str], entries: list[Entry]) -> dict[Entry, re.Match[str]]:
    return {entry: match for entry in entries if (match := pattern.fullmatch(entry.parts[0]))}


def parse_timestamp(text: str) -> datetime | None:
    """Parse ISO 8601, or the `2027-01-09 12:39:31.47 UTC` of nbgrader and of Ruby's YAML."""
    try:
        return datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text.strip().replace("UTC", "Z")))
    except ValueError:
        return None


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise RuntimeError("an unusual compression, whose size cannot be bounded")
    return archive.open(member)


def iterate_members(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        parts = tuple(p for p in re.split(r"[/\\]", member.filename) if p not in ("", ".", ".."))
        if not (member.filename.endswith(("/", "\\")) or is_ignored_path(parts)):
            yield Entry(parts, partial(open_member, archive, member))
