"""A student's working copy, updated from the public course or from an instructor's hand-out."""

import json
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import count
from pathlib import Path

from aiclab.course.handout import MATERIAL_DIRECTORIES, Handout, list_files
from aiclab.errors import AiclabError
from aiclab.grading.filesystem import write_atomically
from aiclab.grading.json_utils import Json
from aiclab.grading.versioning import Schema
from aiclab.resources import HANDOUT_LOG_NAME, MATERIALS_DIRECTORY

COPY_MANIFEST_NAME = ".aiclab-copied.json"  # the SHA-256 of each file when it was copied
COPY_SCHEMA = Schema(lambda version_1: {"files": version_1})
# For each file: the `created_at` of the newest hand-out that had it, and the `sha256` that it had
# in the hand-out that it was copied from.
HANDOUT_LOG_SCHEMA = Schema()
BACKUP_DIRECTORY = "previous-work"
ASSIGNMENT_LINK = re.compile(rb"\[([^][\n]+)\]\(\.\./(exercises/[\w.-]+)/[\w.-]+\.ipynb\)")


@dataclass
class UpdateResult:
    """Relative paths, by what happened to them."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)  # modified by the student, so not updated
    moved: dict[str, str] = field(default_factory=dict)  # the backup of each modified public path


def read_file_table(path: Path, schema: Schema) -> Json:
    try:
        document = dict(json.loads(path.read_bytes()))
    except FileNotFoundError, ValueError, TypeError:
        return {}
    return schema.upgrade_document(document, str(path)).get("files", {})


def write_file_table(path: Path, schema: Schema, table: Json) -> None:
    write_atomically(path, json.dumps(schema.add_version({"files": table}), indent=1))


def read_copied_hashes(course_directory: Path) -> dict[str, str]:
    """Map each copied file's relative path to its SHA-256 at the time of copying."""
    return read_file_table(course_directory / COPY_MANIFEST_NAME, COPY_SCHEMA)


def hash_file(path: Path) -> str | None:
    """Return the SHA-256 of `path`, or None unless it is a regular file."""
    is_regular = path.is_file() and not path.is_symlink()
    return sha256(path.read_bytes()).hexdigest() if is_regular else None


def is_from_handout(course_directory: Path) -> bool:
    return (course_directory / HANDOUT_LOG_NAME).exists()


def get_group_name(name: str) -> str:
    """Return exercises/NAME for an assignment's files, which change together; otherwise `name`."""
    return "/".join(name.split("/")[:2]) if name.startswith("exercises/") else name


def copy_files(course_directory: Path, files: Mapping[str, bytes]) -> UpdateResult:
    """Add the missing `files`, and update those that the student has not modified."""
    copied_hashes = read_copied_hashes(course_directory)
    new_hashes = {name: sha256(content).hexdigest() for name, content in files.items()}
    result, unmodified = UpdateResult(), []
    for name, new_hash in new_hashes.items():
        actual_hash = hash_file(course_directory / name)
        if not os.path.lexists(course_directory / name):
            result.added.append(name)
        elif actual_hash == new_hash:
            copied_hashes[name] = new_hash
        elif actual_hash and actual_hash == copied_hashes.get(name):
            unmodified.append(name)
        elif copied_hashes.get(name) != new_hash:
            result.outdated.append(name)
    # A notebook from an earlier release needs that release's data files.
    outdated_groups = set(map(get_group_name, result.outdated))
    result.updated = [name for name in unmodified if get_group_name(name) not in outdated_groups]
    try:
        for name in result.added + result.updated:
            write_atomically(course_directory / name, files[name])
            copied_hashes[name] = new_hashes[name]
    finally:
        write_file_table(course_directory / COPY_MANIFEST_NAME, COPY_SCHEMA, copied_hashes)
    return result


def retire_public_files(course_directory: Path, handout: Handout) -> dict[str, str]:
    """Remove the public files that `handout` lacks or changes. Back up any that were modified."""
    copied_hashes = read_copied_hashes(course_directory)
    retired_groups = {
        get_group_name(name)
        for name, copied_hash in copied_hashes.items()
        if name not in handout.files or sha256(handout.files[name]).hexdigest() != copied_hash
    }
    backup_names = (f"{BACKUP_DIRECTORY}-{n}" if n > 1 else BACKUP_DIRECTORY for n in count(1))
    backup_name = next(n for n in backup_names if not os.path.lexists(course_directory / n))
    moved = {}
    for group in sorted(retired_groups):
        path = course_directory / group
        if not path.exists() or not is_inside(path.parent, course_directory):
            continue
        members = [p for p in path.rglob("*") if not p.is_dir()] if path.is_dir() else [path]
        if path.is_symlink() or any(
            hash_file(member)
            != copied_hashes.get(member.relative_to(course_directory).as_posix(), "")
            for member in members
        ):
            moved[group] = f"{backup_name}/{group}"
            (course_directory / moved[group]).parent.mkdir(parents=True, exist_ok=True)
            path.rename(course_directory / moved[group])
        elif path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    remaining = {n: h for n, h in copied_hashes.items() if get_group_name(n) not in retired_groups}
    write_file_table(course_directory / COPY_MANIFEST_NAME, COPY_SCHEMA, remaining)
    return moved


def is_inside(path: Path, directory: Path) -> bool:
    return path.resolve().is_relative_to(directory.resolve())


def remove_dead_links(files: Mapping[str, bytes], course_directory: Path) -> dict[str, bytes]:
    """Turn each lesson's link into text if neither `files` nor the copy has its assignment."""
    groups = set(map(get_group_name, files))

    def rewrite_link(link: re.Match[bytes]) -> bytes:
        label, group = link[1], link[2].decode()
        is_present = group in groups or (course_directory / group).is_dir()
        return link[0] if is_present else label + b" (handed out separately)"

    return {
        name: ASSIGNMENT_LINK.sub(rewrite_link, content)
        if re.fullmatch(r"notebooks/[^/]+\.ipynb", name)
        else content
        for name, content in files.items()
    }


def apply_handout(course_directory: Path, handout: Handout) -> UpdateResult:
    for name in handout.files:
        if not is_inside(parent := (course_directory / name).parent, course_directory):
            raise AiclabError(
                f"A symbolic link takes {parent} outside {course_directory}. Nothing was written. "
                "Remove the link, or pass another DIR."
            )
    is_first_handout = not is_from_handout(course_directory)
    moved = retire_public_files(course_directory, handout) if is_first_handout else {}
    log_path = course_directory / HANDOUT_LOG_NAME
    log = read_file_table(log_path, HANDOUT_LOG_SCHEMA)
    copied_hashes = read_copied_hashes(course_directory)
    for name in handout.files:
        log.setdefault(name, {"created_at": 0, "sha256": copied_hashes.get(name)})
    # An earlier hand-out adds what is missing, and reverts nothing.
    files = {
        name: content
        for name, content in handout.files.items()
        if log[name]["created_at"] <= handout.created_at or not (course_directory / name).exists()
    }
    for name in files:
        log[name]["created_at"] = handout.created_at
    write_file_table(log_path, HANDOUT_LOG_SCHEMA, log)
    result = copy_files(course_directory, remove_dead_links(files, course_directory))
    new_hashes = {name: sha256(content).hexdigest() for name, content in files.items()}
    # A lesson that differs only in its links is no newer version.
    result.outdated = [name for name in result.outdated if log[name]["sha256"] != new_hashes[name]]
    for name in files.keys() - result.outdated:
        log[name]["sha256"] = new_hashes[name]
    write_file_table(log_path, HANDOUT_LOG_SCHEMA, log)
    result.moved = moved
    return result


def update_working_copy(course_directory: Path, handout: Handout | None = None) -> UpdateResult:
    """Copy `handout`, or else the public course unless a hand-out has ever been copied."""
    is_installation = course_directory.resolve() == MATERIALS_DIRECTORY.resolve()
    if is_installation or (course_directory / "solutions").exists():
        raise AiclabError(
            f"{course_directory} holds the course's master files, and nobody should work in those. "
            "Pass another directory as DIR, or omit it. To edit masters, run `jupyter lab` there."
        )
    if handout:
        return apply_handout(course_directory, handout)
    if is_from_handout(course_directory):
        return UpdateResult()
    public_files = {
        name: path.read_bytes()
        for directory in MATERIAL_DIRECTORIES
        for name, path in list_files(MATERIALS_DIRECTORY, f"{directory}/**/*").items()
    }
    return copy_files(course_directory, public_files)
