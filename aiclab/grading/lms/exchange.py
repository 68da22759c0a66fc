"""nbgrader's exchange: `submitted/STUDENT/ASSIGNMENT/`, and the files that return feedback."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from aiclab.grading.filesystem import write_atomically
from aiclab.grading.lms.entries import Entry, Layout, Origin, parse_timestamp

SYSTEM = "nbgrader"
TIMESTAMP_FILE, SECRET_FILE = RECEIPT_FILES = ("timestamp.txt", "submission_secret.txt")
MAX_RECEIPT_BYTES = 200


def read_layout(entries: list[Entry], assignment_name: str) -> Layout | None:
    """Leave out the other assignments of each student who submitted `assignment_name`."""
    if not any(entry.parts[2:] == (TIMESTAMP_FILE,) for entry in entries):
        return None
    submitters = {e.parts[0] for e in entries if e.parts[2:] and e.parts[1] == assignment_name}
    times = {
        entry.parts[0]: parse_timestamp(entry.read_text(MAX_RECEIPT_BYTES))
        for entry in entries
        if entry.parts[1:] == (assignment_name, TIMESTAMP_FILE)
    }
    origins = {
        entry: Origin(SYSTEM, student, student, submitted_at=times.get(student))
        for entry in entries
        if entry.parts[1:]
        if (student := entry.parts[0]) not in submitters or entry.parts[1] == assignment_name
    }
    return Layout(SYSTEM, "the username", origins)


def write_feedback_files(page: Path, entries: list[Entry]) -> None:
    """Write what `release_feedback` and `fetch_feedback` need beside the feedback `page`.

    `release_feedback` stops at a page without both receipts, so a student who has none gets a
    random secret. `fetch_feedback` looks for a page named after each submitted notebook.
    """
    directory = page.parent
    submitted = {e.name: e for e in entries if e.parts[1:-1] == (directory.name,)}
    for name, default in {TIMESTAMP_FILE: "", SECRET_FILE: secrets.token_hex(32)}.items():
        if name in submitted:
            write_atomically(directory / name, submitted[name].read_bytes(MAX_RECEIPT_BYTES))
        elif not (directory / name).exists():
            write_atomically(directory / name, default)
    copies = set(directory.glob("*.html")) - {page}
    if submitted:
        for stale_copy in copies:
            stale_copy.unlink()
        notebooks = [directory / name for name in submitted if name.endswith(".ipynb")]
        copies = {notebook.with_suffix(".html") for notebook in notebooks} - {page}
    for copy in copies:
        with suppress(shutil.SameFileError):  # HW2.html is hw2.html on macOS and Windows.
            shutil.copyfile(page, copy)
