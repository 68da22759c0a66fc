"""`aiclab release`: write the students' copies to exercises/, never overwriting edited files."""

from collections.abc import Sequence
from pathlib import Path

from aiclab.errors import AiclabError
from aiclab.grading.assignments.schema import MANIFEST_FILE, Assignment
from aiclab.grading.assignments.source import (
    SourceAssignment,
    find_course_root,
    list_assignment_names,
    load_source_assignment,
)
from aiclab.grading.filesystem import write_atomically
from aiclab.grading.hashing import compute_digest
from aiclab.grading.notebook_io import load_notebook


def build_release_files(source: SourceAssignment) -> dict[str, bytes]:
    """Return the content of exercises/NAME/, by relative path."""
    return source.files | {
        f"{source.assignment.name}.ipynb": source.release_json.encode(),
        MANIFEST_FILE: source.assignment.manifest.encode(),
    }


def is_unmodified_release(path: Path, release_directory: Path) -> bool:
    """Whether `path` matches an earlier release, so that overwriting it loses nothing."""
    if path.suffix == ".ipynb":
        try:
            notebook = load_notebook(path)
        except AiclabError:
            return False
        previous = Assignment.from_embedded_manifest(notebook.embedded_manifest, str(path))
        sources = [cell.source for cell in notebook.cells if cell.source]
        return bool(previous and sources == [s.source for s in previous.cell_specs if s.source])
    if not (manifest_path := release_directory / MANIFEST_FILE).is_file():
        return False
    previous = Assignment.from_manifest(manifest_path.read_bytes(), str(manifest_path))
    name = path.relative_to(release_directory).as_posix()
    return previous is not None and (
        name == MANIFEST_FILE
        or previous.file_digests.get(name) == compute_digest(path.read_bytes())
    )


def find_changes(source: SourceAssignment, release_directory: Path) -> dict[Path, bytes]:
    """Return the files to write. Raise AiclabError if one has been edited since its release."""
    changes = {}
    for name, content in build_release_files(source).items():
        path = release_directory / name
        if path.exists() and path.read_bytes() == content:
            continue
        if path.exists() and not is_unmodified_release(path, release_directory):
            raise AiclabError(
                f"{path} has been worked in since it was released, and a release would "
                "destroy that work. Nothing was changed. Move it out of exercises/ or delete "
                "it, then release again."
            )
        changes[path] = content
    return changes


def print_release_summary(source: SourceAssignment, heading: str) -> None:
    assignment = source.assignment
    print(
        f"{heading} "
        f"({assignment.max_auto_score:g} automatic marks, "
        f"{assignment.max_manual_score:g} for the marker)"
    )
    for name in source.files:
        print(f"  with {name}")
    for name in source.unreleased_files:
        is_tested = name in source.hidden_test_files
        reason = "only hidden tests use it" if is_tested else "no released cell names it"
        print(f"  without {name}: {reason}")


def release_assignments(names: Sequence[str] = (), course_directory: Path | None = None) -> int:
    """Release `names` (default: all). Every assignment is validated before any file is written."""
    course_directory = find_course_root(course_directory)
    sources = {
        course_directory / "exercises" / name: load_source_assignment(course_directory, name)
        for name in names or list_assignment_names(course_directory)
    }
    if not sources:
        raise AiclabError(
            f"There is no master in {course_directory}. Save one as solutions/NAME/NAME.ipynb."
        )
    changes = {directory: find_changes(source, directory) for directory, source in sources.items()}
    for files in changes.values():
        for path, content in files.items():
            write_atomically(path, content)
    for directory, source in sources.items():
        status = "Released" if changes[directory] else "Up to date:"
        print_release_summary(source, f"{status} {directory}")
    return 0
