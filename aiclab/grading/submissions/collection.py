"""The submissions in an LMS's zip or in a directory. No zip entry is ever extracted."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from aiclab.errors import AiclabError
from aiclab.grading import limits
from aiclab.grading.filesystem import is_ignored_path
from aiclab.grading.lms import exchange
from aiclab.grading.lms.detection import detect_layout
from aiclab.grading.lms.entries import Entry, Layout, Origin, iterate_members
from aiclab.grading.notes import Note
from aiclab.grading.submissions.submission import Submission

EMPTY_DIRECTORY_ENTRY = "a folder"  # Part of stored submission digests.


def open_file(path: Path, root: Path) -> IO[bytes]:
    if not path.resolve().is_relative_to(root) or not path.is_file():
        raise AiclabError(f"{path.name} is a link to a file elsewhere, which is never followed.")
    return path.open("rb")


def iterate_directory_entries(directory: Path, output_path: Path) -> Iterator[Entry]:
    """An empty student directory yields a placeholder, so that the student still gets a row."""
    for child in sorted(directory.iterdir()):
        if is_ignored_path((child.name,)) or output_path.is_relative_to(child):
            continue
        paths = sorted(p for p in child.rglob("*") if not p.is_dir()) if child.is_dir() else [child]
        files = {
            parts: path
            for path in paths
            if not is_ignored_path(parts := path.relative_to(directory).parts)
        }
        for parts, path in (files or {(child.name, EMPTY_DIRECTORY_ENTRY): child}).items():
            yield Entry(parts, partial(open_file, path, directory))


def list_zip_entries(archive: zipfile.ZipFile, path: Path) -> list[Entry]:
    sizes = [member.file_size for member in archive.infolist()]
    if len(sizes) > limits.MAX_ZIP_ENTRIES or sum(sizes) > limits.MAX_ZIP_BYTES:
        raise AiclabError(
            f"{path.name} is over the limit of {limits.MAX_ZIP_BYTES // limits.MB:,} MB unpacked "
            f"or {limits.MAX_ZIP_ENTRIES:,} files. Nothing was graded. Remove its largest files."
        )
    return list(iterate_members(archive))


def select_attempt(origins: dict[Entry, Origin]) -> Submission:
    """Keep the latest attempt that has a notebook, where the system dates each file."""
    times = {entry: origin.submitted_at for entry, origin in origins.items() if origin.submitted_at}
    if len(times) < len(origins) or len(attempts := set(times.values())) == 1:
        return Submission(origins)
    latest = max([time for entry, time in times.items() if entry.is_gradable] or attempts)
    text = f"Graded the attempt of {latest:%Y-%m-%d %H:%M}, "
    if latest == max(attempts):
        note = Note(f"{text}the latest of {len(attempts)}.")
    else:
        note = Note(f"{text}as no later attempt has a notebook.", needs_review=True)
    return Submission({e: origins[e] for e in origins if times[e] == latest}, [note])


@dataclass(frozen=True)
class Download:
    layout: Layout
    submissions: list[Submission]
    ignored_files: list[str]

    @property
    def description(self) -> str:
        text = f"Layout: {self.layout.system}. `student` is {self.layout.identifier}."
        added = [s.student for s in self.submissions if s.origin.system != self.layout.system]
        # The repr of a name has no terminal control codes.
        return f"{text} Named by file instead: {', '.join(map(repr, added))}." if added else text

    def write_exchange_files(self, pages: dict[str, Path]) -> None:
        """Prepare `pages`, the feedback page of each key, for `nbgrader release_feedback`."""
        if self.layout.system == exchange.SYSTEM:
            entries = {
                submission.student_key: submission.entries for submission in self.submissions
            }
            for key, page in pages.items():
                exchange.write_feedback_files(page, entries.get(key, []))


def read_download(entries: list[Entry], assignment_name: str, path: Path) -> Download:
    layout, ignored_files = detect_layout(entries, assignment_name, path.stem)
    by_student: dict[str, dict[Entry, Origin]] = defaultdict(dict)
    for entry, origin in layout.origins.items():
        by_student[origin.gradebook_id or origin.student][entry] = origin
    submissions = [select_attempt(by_student[student]) for student in sorted(by_student)]
    return Download(layout, submissions, ignored_files)


@contextmanager
def open_submissions(path: Path, assignment_name: str, output_path: Path) -> Iterator[Download]:
    if not path.exists():
        raise AiclabError(f"There is no {path}. Give the LMS's zip, or a directory of notebooks.")
    if path.is_dir():
        entries = list(iterate_directory_entries(path.resolve(), output_path))
        yield read_download(entries, assignment_name, path)
    elif path.suffix.lower() == ".ipynb":
        yield read_download([Entry((path.name,), lambda: path.open("rb"))], assignment_name, path)
    else:
        try:
            archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile as error:
            raise AiclabError(
                f"{path} is not a zip file, or its download was truncated. Download it again."
            ) from error
        with archive:
            yield read_download(list_zip_entries(archive, path), assignment_name, path)
