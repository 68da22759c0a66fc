"""`aiclab init` and `aiclab package`: an instructor's own course, and its hand-outs."""

import os
import re
import shutil
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

lazy import nbformat

from aiclab.course.handout import Handout, list_files, validate_entries, write_handout
from aiclab.errors import AiclabError
from aiclab.resources import MATERIALS_DIRECTORY
lazy from aiclab.grading.assignments.source import (
    SourceAssignment,
    find_course_root,
    list_assignment_names,
    load_source_assignment,
)
lazy from aiclab.grading.commands.release import build_release_files, print_release_summary

COURSE_DIRECTORIES = ("notebooks", "solutions", "exercises")
GITIGNORE = ".ipynb_checkpoints/\n__pycache__/\n*.zip\n/*.csv\n/submitted/\ngradebook.db\n"
SOLUTION_DELIMITER = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)")


def create_course(course_directory: Path) -> int:
    """Copy the public course, masters included, to `course_directory`. Return the exit status."""
    if not (MATERIALS_DIRECTORY / "solutions").is_dir():
        raise AiclabError(
            "The masters are never installed with aiclab. In a clone of its repository, run: "
            f"python3 run.py init {course_directory}"
        )
    for name in COURSE_DIRECTORIES:
        if os.path.lexists(course_directory / name):
            raise AiclabError(
                f"{course_directory / name} already exists. Nothing was written. Pass another DIR."
            )
        if course_directory.resolve().is_relative_to((MATERIALS_DIRECTORY / name).resolve()):
            raise AiclabError(f"{course_directory} is inside aiclab's {name}/. Pass another DIR.")
    ignore_hidden = shutil.ignore_patterns(".*", "__pycache__")
    for name in COURSE_DIRECTORIES:
        shutil.copytree(MATERIALS_DIRECTORY / name, course_directory / name, ignore=ignore_hidden)
    if not (gitignore_path := course_directory / ".gitignore").exists():
        gitignore_path.write_text(GITIGNORE, encoding="utf-8")
    print(
        f"Your course is in {course_directory.resolve()}. Keep it private.\n"
        "  notebooks/  the lessons, to edit\n"
        "  solutions/  the masters. These solutions are public: change them for marks that count\n"
        "  exercises/  generated from the masters; do not edit\n"
        "In that directory, `jupyter lab` edits them, and `aiclab package hw1 --out week1.zip` "
        "writes a hand-out."
    )
    return 0


def read_lesson_file(path: Path) -> bytes:
    """Return the content of `path`, without outputs if it is a notebook."""
    content = path.read_bytes()
    if match := SOLUTION_DELIMITER.search(content):
        raise AiclabError(
            f"{path} contains {match[0].decode()}, and students get all of notebooks/. "
            "Nothing was written. Move the file to solutions/, or remove the solution."
        )
    if path.suffix != ".ipynb":
        return content
    try:
        notebook = nbformat.reads(content.decode("utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise AiclabError(f"{path} cannot be read as a notebook. {error}") from error
    # A saved widget would reopen as "model not found", and a saved reveal spoils its prediction.
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    return f"{nbformat.writes(notebook)}\n".encode()


def build_student_files(
    course_directory: Path, sources: Iterable[SourceAssignment]
) -> dict[str, bytes]:
    """Return the lessons and the release of each of `sources`, by relative path."""
    lesson_paths = list_files(course_directory, "notebooks/**/*")
    return {name: read_lesson_file(path) for name, path in lesson_paths.items()} | {
        f"exercises/{source.assignment.name}/{name}": content
        for source in sources
        for name, content in build_release_files(source).items()
    }


def build_released_files(course_directory: Path) -> dict[str, bytes]:
    """Return the lessons, and a new release of each assignment that is in exercises/."""
    course_directory = find_course_root(course_directory)
    sources = (
        load_source_assignment(course_directory, name)
        for name in list_assignment_names(course_directory)
        if (course_directory / "exercises" / name).is_dir()
    )
    return build_student_files(course_directory, sources)


def package_course(names: Sequence[str], course_directory: Path, output_path: Path) -> int:
    """Write a hand-out of the lessons and the assignments `names`. Return the exit status."""
    if output_path.suffix.lower() != ".zip" or output_path.is_dir():
        raise AiclabError(f"--out must name a .zip file, such as week1.zip, not {output_path}.")
    course_directory = find_course_root(course_directory)
    if output_path.resolve().is_relative_to(course_directory / "notebooks"):
        raise AiclabError(f"{output_path} would be in every later hand-out. Pass another --out.")
    sources = [load_source_assignment(course_directory, name) for name in dict.fromkeys(names)]
    files = build_student_files(course_directory, sources)
    if not files:
        raise AiclabError(f"{course_directory} has no lessons, and no assignment was named.")
    validate_entries(((name, len(data)) for name, data in files.items()), course_directory)
    write_handout(Handout(files, time.time()), output_path)
    for source in sources:
        print_release_summary(source, f"Packaged {source.assignment.name}")
    if not sources:
        print("No assignment is included. To include one, name it: aiclab package NAME ...")
    lesson_file_count = sum(name.startswith("notebooks/") for name in files)
    print(
        f"Packaged {lesson_file_count} files from {course_directory / 'notebooks'}\n"
        f"Wrote {output_path}. Students open it with: aiclab lab --from {output_path.name}"
    )
    return 0
