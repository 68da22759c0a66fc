"""One student's submitted files, and the selection of the notebook to grade."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from aiclab.errors import AiclabError
from aiclab.grading import limits
from aiclab.grading.assignments.schema import MANIFEST_FILE, Assignment
from aiclab.grading.hashing import compute_digest
from aiclab.grading.json_utils import Json
from aiclab.grading.lms import blackboard, exchange, plain
from aiclab.grading.lms.detection import detect_lms
from aiclab.grading.lms.entries import READ_ERRORS, Entry, Origin
from aiclab.grading.notebook_io import read_notebook
from aiclab.grading.notes import Note
from aiclab.grading.submissions.alignment import AlignedNotebook, align_submission


def make_student_key(student: str) -> str:
    """Return `student` as a directory name and gradebook ID: safe in a path, a URL and a page."""
    sanitized = re.sub(r"[^\w@.-]", "_", student)[:60].strip(".")
    return student if sanitized == student else f"{sanitized}-{compute_digest(ascii(student))[:8]}"


@dataclass
class Submission:
    """One student's or group's files, in the attempt that is graded."""

    origins: dict[Entry, Origin]
    notes: list[Note] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry]:
        return list(self.origins)

    @cached_property
    def origin(self) -> Origin:
        """The origin of the first notebook, or else of the first file."""
        return self.origins[max(self.origins, key=lambda entry: entry.is_gradable)]

    @property
    def student(self) -> str:
        return self.origin.student

    @property
    def student_name(self) -> str:
        return self.origin.name

    @property
    def student_key(self) -> str:
        return make_student_key(self.origin.gradebook_id or self.student)

    @property
    def is_late(self) -> bool:
        return any(origin.is_late for origin in self.origins.values())

    @cached_property
    def digest(self) -> str:
        """A digest of the lateness, the file names, and the content of notebooks and archives."""
        checksums = (
            hashlib.sha256(entry.read_bytes(limits.MAX_NOTEBOOK_BYTES + 1)).digest()
            for entry in self.entries
            if entry.is_notebook or entry.is_archive
        )
        return compute_digest(ascii([self.is_late, *(e.name for e in self.entries)]), *checksums)

    def list_notebooks(self, assignment_name: str) -> list[Entry]:
        """List every notebook or, above the limit, those with `assignment_name` in their path."""
        notebooks = [notebook for entry in self.entries for notebook in entry.find_notebooks()]
        if not notebooks:
            names = ", ".join(entry.name for entry in self.entries[:5]) or "nothing"
            raise AiclabError(f"No .ipynb notebook was handed in, only {names}.")
        layout = detect_lms(notebooks) if self.origin.system == plain.SYSTEM else None
        origins = layout.origins.values() if layout else ()
        if len({origin.student for origin in origins if origin.system != plain.SYSTEM}) > 1:
            raise AiclabError(
                f"{self.entries[0].parts[0]} holds the work of several students. Give it to "
                "`aiclab grade` itself."
            )
        max_count = limits.MAX_NOTEBOOKS_PER_STUDENT
        if len(notebooks) > max_count:
            notebooks = [e for e in notebooks if e.belongs_to(assignment_name)] or notebooks
        if len(notebooks) > max_count:
            raise AiclabError(f"More than the limit of {max_count} notebooks.")
        return notebooks

    def iterate_embedded_manifests(self, assignment_name: str) -> Iterator[Json]:
        """Stop at the first unreadable notebook, which grading reports."""
        with suppress(AiclabError, *READ_ERRORS):
            for entry in self.list_notebooks(assignment_name):
                with entry.open() as file:
                    yield read_notebook(file, entry.name).embedded_manifest

    def align_notebooks(
        self, assignment: Assignment
    ) -> tuple[list[tuple[AlignedNotebook, Entry]], list[str]]:
        """Return the notebooks that are `assignment`, and the errors of corrupt ones that may be.

        Raise AiclabError if there are none, or if all are blank and another is corrupt.
        """
        entries = self.list_notebooks(assignment.name)
        # In nbgrader's submitted/, a corrupt notebook of another assignment is irrelevant.
        has_assignment_directory = any(assignment.name in entry.parts[1:-1] for entry in entries)
        candidates = []
        read_errors: list[str] = []
        other_errors: list[str] = []
        for entry in entries:
            try:
                with entry.open() as file:
                    notebook = read_notebook(file, entry.name)
            except (AiclabError, *READ_ERRORS) as error:
                has_message = isinstance(error, AiclabError)
                message = str(error) if has_message else f"{entry.name} cannot be opened ({error})."
                is_relevant = ".ipynb" in entry.name.lower() and (
                    not has_assignment_directory or entry.belongs_to(assignment.name)
                )
                (read_errors if is_relevant else other_errors).append(message)
                continue
            try:
                candidates.append((align_submission(notebook, assignment, entry.name), entry))
            except AiclabError as error:
                other_errors.append(str(error))
        if not candidates or (read_errors and not any(a.student_sources for a, _ in candidates)):
            raise AiclabError(" ".join((read_errors + other_errors)[:3]))
        return candidates, read_errors

    def select_notebook(self, assignment: Assignment) -> AlignedNotebook:
        """Return the notebook of `assignment` that has the most answers."""
        candidates, read_errors = self.align_notebooks(assignment)
        best, best_entry = max(candidates, key=lambda candidate: compute_priority(*candidate))
        conflicting_names = [
            entry.name
            for aligned, entry in candidates
            if aligned.student_sources not in ([], best.student_sources)
        ]
        if conflicting_names:
            names = ", ".join(conflicting_names)
            text = f"Graded {best_entry.name}, but {names} has different work."
            best.notes.append(Note(text, needs_review=True))
        elif len(candidates) > 1:
            best.notes.append(Note(f"Graded {best_entry.name}."))
        best.notes += [*self.notes, *(Note(message, needs_review=True) for message in read_errors)]
        if not best.student_sources and (other_files := self.list_other_files(assignment)):
            text = f"The work may be in {', '.join(other_files[:3])}."
            best.notes.append(Note(text, needs_review=True))
        return best

    def list_other_files(self, assignment: Assignment) -> list[str]:
        """List the submitted files other than notebooks, receipts and released files."""
        released_names = {Path(path).name for path in assignment.file_digests}
        expected_names = {MANIFEST_FILE, *exchange.RECEIPT_FILES, *released_names}
        return [
            entry.name
            for entry in self.entries
            if not (
                entry.is_notebook or entry.name in expected_names or blackboard.is_receipt(entry)
            )
        ]


def compute_priority(aligned: AlignedNotebook, entry: Entry) -> tuple[bool, int, list[int]]:
    """Prefer more answers, then the later copy: Canvas's file IDs and a browser's "(2)" grow."""
    numbers = [int(number) for number in re.findall(r"\d{1,18}", entry.name)]
    return bool(aligned.student_sources), aligned.answer_count, numbers
