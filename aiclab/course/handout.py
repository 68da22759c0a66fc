"""The hand-out format: a zip of lessons and released assignments. Students read it as untrusted."""

import io
import json
import ntpath
import re
import stat
import sys
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
lazy from importlib.metadata import packages_distributions

from aiclab.errors import AiclabError
from aiclab.grading.filesystem import is_ignored_path, write_atomically
from aiclab.grading.limits import MB
from aiclab.grading.versioning import Schema, SchemaVersionError

MANIFEST_NAME = "handout.json"
MANIFEST_SCHEMA = Schema()
MATERIAL_DIRECTORIES = ("notebooks", "exercises")
MAX_TOTAL_BYTES = 200 * MB  # uncompressed
MAX_FILE_COUNT = 2000
MAX_PATH_BYTES = 200
# Files that Jupyter or Python can load although no cell imports them.
CONFIGURATION_NAME = re.compile(
    r"(jupyter|ipython|nbgrader)\w*config\..*|(site|user)customize(\..*)?|pyvenv\.cfg|matplotlibrc"
    r"|.*\.(_?pth|py[cdw]|so|dll|dylib|dist-info|egg-info)"
)


@dataclass(frozen=True)
class Handout:
    files: Mapping[str, bytes]  # by relative POSIX path
    created_at: float  # a POSIX timestamp


@cache
def list_installed_modules() -> frozenset[str]:
    names = (*sys.stdlib_module_names, *packages_distributions(), "aiclab")
    return frozenset(name.casefold() for name in names)


def get_rejection_reason(name: str) -> str | None:
    """Return why a hand-out cannot contain the path `name`, on any operating system."""
    parts = tuple(name.split("/"))
    if len(parts) < 2 or parts[0] not in MATERIAL_DIRECTORIES or {"", ".", ".."} & set(parts):
        return "is not a relative path inside notebooks/ or exercises/"
    if "\\" in name or ntpath.isreserved(name):
        return "is not a valid path on Windows"
    if len(name.encode()) > MAX_PATH_BYTES:
        return f"is longer than {MAX_PATH_BYTES} bytes"
    path = PurePosixPath(name.casefold())
    if is_ignored_path(parts) or any(map(CONFIGURATION_NAME.fullmatch, path.parts)):
        return "is hidden, or could configure Jupyter or Python"
    # A kernel starts in the notebook's directory, which is first on sys.path.
    module = path.parent.name if path.stem == "__init__" else path.stem
    if path.suffix == ".py" and module in list_installed_modules():
        return f"would shadow the Python module {module}"
    return None


def validate_entries(entries: Iterable[tuple[str, int]], source: Path) -> None:
    """Raise AiclabError unless each (path, size) is allowed. `source` is named in the message."""
    entries = list(entries)
    total_bytes = sum(size for _, size in entries)
    if len(entries) > MAX_FILE_COUNT or total_bytes > MAX_TOTAL_BYTES:
        raise AiclabError(
            f"{source} has {len(entries):,} files of {total_bytes / MB:,.0f} MB in total. The "
            f"limits of a hand-out are {MAX_FILE_COUNT:,} files and {MAX_TOTAL_BYTES // MB} MB."
        )
    files: set[PurePosixPath] = set()
    directories: set[PurePosixPath] = set()
    for name, _ in entries:
        reason = None if name == MANIFEST_NAME else get_rejection_reason(name)
        path = PurePosixPath(unicodedata.normalize("NFC", name).casefold())
        if not reason and (path in files or path in directories or files & set(path.parents)):
            reason = "collides with another path on a case-insensitive file system"
        if reason:
            raise AiclabError(f"In {source}, {name!r:.250} {reason}. Nothing was written.")
        files.add(path)
        directories.update(path.parents)


def write_handout(handout: Handout, path: Path) -> None:
    manifest = MANIFEST_SCHEMA.add_version({"created_at": handout.created_at})
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST_NAME, json.dumps(manifest, indent=1))
        for name, content in handout.files.items():
            archive.writestr(name, content)
    write_atomically(path, buffer.getvalue())


def list_files(directory: Path, pattern: str = "**/*") -> dict[str, Path]:
    """Map the relative POSIX path of each match that is a file, and not hidden, to its path."""
    return {
        path.relative_to(directory).as_posix(): path
        for path in sorted(directory.glob(pattern))
        if path.is_file() and not is_ignored_path(path.relative_to(directory).parts)
    }


def read_directory_entries(directory: Path) -> dict[str, bytes]:
    """Read an extracted hand-out: Safari extracts a zip when it downloads it."""
    if not (directory / MANIFEST_NAME).is_file():
        raise KeyError(MANIFEST_NAME)
    paths = {name: path for name, path in list_files(directory).items() if not path.is_symlink()}
    validate_entries(((name, path.stat().st_size) for name, path in paths.items()), directory)
    return {name: path.read_bytes() for name, path in paths.items()}


def read_zip_entries(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        archive.getinfo(MANIFEST_NAME)
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        validate_entries(((entry.orig_filename, entry.file_size) for entry in entries), path)
        contents = {}
        for entry in entries:
            if stat.S_ISLNK(entry.external_attr >> 16):
                raise AiclabError(
                    f"In {path}, {entry.filename!r} is a symbolic link. Nothing was written."
                )
            # zipfile bounds the output of a read only for these methods.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile(f"compression method {entry.compress_type}")
            with archive.open(entry) as file:
                contents[entry.orig_filename] = file.read(entry.file_size)
        return contents


def read_handout(path: Path) -> Handout:
    """Read and validate all of the hand-out at `path`, a zip or its extracted directory."""
    if not path.exists():
        raise AiclabError(f"There is no file {path}. Pass the hand-out's path to --from.")
    try:
        files = read_directory_entries(path) if path.is_dir() else read_zip_entries(path)
    except (
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        EOFError,
        RuntimeError,
        UnicodeError,
    ) as error:
        raise make_corrupt_handout_error(path) from error
    try:
        manifest = MANIFEST_SCHEMA.upgrade_document(json.loads(files.pop(MANIFEST_NAME)), str(path))
        return Handout(files, float(manifest["created_at"]))
    except SchemaVersionError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise make_corrupt_handout_error(path) from error


def make_corrupt_handout_error(path: Path) -> AiclabError:
    return AiclabError(
        f"{path} is corrupt, or was not written by `aiclab package`. Download it again."
    )
