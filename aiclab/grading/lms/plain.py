"""Plain files: `STUDENT.ipynb`, `STUDENT.zip` or `STUDENT/`."""

import re
from contextlib import suppress

from aiclab.errors import AiclabError
from aiclab.grading.assignments.schema import STUDENT_ID_CELL
from aiclab.grading.lms.entries import (
    READ_ERRORS,
    AmbiguousLayoutError,
    Entry,
    Layout,
    Origin,
    group_values,
)
from aiclab.grading.notebook_io import read_notebook

SYSTEM = "plain files"
FILE_NAME = re.compile(r"(?i)(.+)\.(zip|ipynb(\.txt|\.json)?)")
COPY_SUFFIX = r"\(\d+\)|copy ?\d*"
GENERIC_WORDS = (
    r"untitled\d*|(hw|homework|assignment|lesson|part|version|v)[ _-]?\d{0,2}|final|draft|old|new"
    r"|backup|scratch|notes|solutions?|answers?|work|notebooks?|exercises|my|of"
)
CLASS_DIRECTORY = re.compile(
    r"(?i)(.*[\W_])?(submissions?|submitted|students|class|downloads?|late|(section|week)[ _-]?\w?"
    r"\d*)([\W_].*)?"
)


def get_student(entry: Entry) -> str | None:
    if entry.parts[1:]:
        return entry.parts[0]
    return match[1] if (match := FILE_NAME.fullmatch(entry.name)) else None


def strip_generic_words(name: str, assignment_name: str) -> str:
    """Return the part of `name` that could identify a student: `ann` of `hw2_ann (1)`."""
    words = rf"(?<![^\W_])({re.escape(assignment_name)}|{GENERIC_WORDS})(?![^\W_])"
    stripped = re.sub(words, "", re.sub(COPY_SUFFIX, "", name.lower()), flags=re.IGNORECASE)
    return re.sub(r"[\W_]+", " ", stripped).strip()


def read_typed_id(entry: Entry) -> str:
    with suppress(AiclabError, *READ_ERRORS), entry.open() as file:
        for cell in read_notebook(file, entry.name).cells:
            match = re.search(r"""(?m)^\w+ *= *["']?([^"'\s#]*)""", cell.source)
            if match and STUDENT_ID_CELL in (cell.grade_id, cell.id):
                return match[1]
    return ""


def label_files(directory: str, entries: list[Entry], assignment_name: str) -> dict[Entry, str]:
    """Return the student that each file in `directory` seems to name, or "" for none.

    The result is empty if a file names `directory` itself, which is then that student's.
    """
    gradable = [entry for entry in entries if entry.is_gradable]
    labels = {e: strip_generic_words(get_student(e) or "", assignment_name) for e in gradable}
    own_label = strip_generic_words(directory, assignment_name)
    return {} if own_label and own_label in labels.values() else labels


def is_class_name(directory: str, assignment_name: str) -> bool:
    return (
        bool(CLASS_DIRECTORY.fullmatch(directory)) or directory.lower() == assignment_name.lower()
    )


def is_class_directory(
    directory: str, entries: list[Entry], assignment_name: str, *, is_sole_directory: bool
) -> bool:
    """Decide whether `directory`, which contains `entries`, holds several students' work.

    The only directory of a download (`is_sole_directory`) needs no typed student IDs as evidence.
    """
    labels = label_files(directory, entries, assignment_name)
    if len(set(labels.values()) - {""}) < 2:
        return False
    if is_class_name(directory, assignment_name):
        return True
    typed_ids = ((read_typed_id(e), label) for e, label in labels.items() if label)
    labels_by_id = group_values(pair for pair in typed_ids if pair[0])
    if len(labels_by_id) > 1 or not is_sole_directory:
        return len(labels_by_id) > 1
    if any(len(sharing) > 1 for sharing in labels_by_id.values()):
        raise AmbiguousLayoutError(f"{directory} could hold one student's files, or a class's.")
    return not labels_by_id and "" not in labels.values()


def count_wrappers(wrappers: list[tuple[str, list[Entry]]], assignment_name: str, stem: str) -> int:
    """Count the nested `wrappers` (name, contents) that enclose the students' own files.

    `stem` is the download's name: zipping a directory names the zip after it.
    """
    if wrappers and is_class_directory(*wrappers[-1], assignment_name, is_sole_directory=True):
        return len(wrappers)
    depth = 0
    for index, (directory, entries) in enumerate(wrappers):
        if directory != stem and not is_class_name(directory, assignment_name):
            break
        if any(label_files(directory, entries, assignment_name).values()):
            depth = index + 1
    return depth


def read_origins(entries: list[Entry]) -> dict[Entry, Origin]:
    return {
        entry: Origin(SYSTEM, student, entry.parts[0])
        for entry in entries
        if (student := get_student(entry))
    }


def read_layout(entries: list[Entry], assignment_name: str) -> Layout:
    origins = read_origins(entries)
    nested = group_values((e.parts[0], e.strip_directory()) for e in entries if e.parts[1:])
    for directory, contents in nested.items():
        if is_class_directory(directory, list(contents), assignment_name, is_sole_directory=False):
            raise AmbiguousLayoutError(f"{directory} holds the work of several students.")
    copy_name = re.compile(rf"(?i){re.escape(assignment_name)}([ _-]*({COPY_SUFFIX}))*")
    unnamed = sorted({o.entry_name for o in origins.values() if copy_name.fullmatch(o.student)})
    if len(unnamed) > 1:
        raise AmbiguousLayoutError(f"{unnamed[0]} and {unnamed[1]} do not name their students.")
    return Layout(SYSTEM, "the file or directory name", origins)
