"""`aiclab lab`: a student's own copy of the course, opened in JupyterLab."""

import glob
import os
import re
import sys
import sysconfig
from pathlib import Path

lazy from jupyterlab.labapp import LabApp

from aiclab.course.handout import read_handout
from aiclab.course.working_copy import (
    BACKUP_DIRECTORY,
    COPY_MANIFEST_NAME,
    UpdateResult,
    hash_file,
    is_from_handout,
    is_inside,
    read_copied_hashes,
    update_working_copy,
)
from aiclab.errors import AiclabError
from aiclab.resources import MATERIALS_DIRECTORY

START_PAGE = "notebooks/00_start.ipynb"
DEFAULT_DIRECTORY = "aiclab-course"
ASSIGNMENT_NOTEBOOK = re.compile(r"exercises/([^/]+)/\1\.ipynb")


def find_working_copy() -> Path | None:
    """Return the working copy that contains the current directory, or the default one in it."""
    cwd = Path.cwd()
    candidates = (cwd, *cwd.parents, cwd / DEFAULT_DIRECTORY)
    return next((d for d in candidates if (d / COPY_MANIFEST_NAME).is_file()), None)


def find_default_directory() -> Path:
    """Return the default DIR, without nesting a new working copy inside another."""
    directory = Path(DEFAULT_DIRECTORY)
    return directory if directory.exists() else find_working_copy() or directory


def find_course_directory() -> Path:
    """Return the nearest working copy, else Jupyter's root, else the current directory."""
    # JUPYTER_SERVER_ROOT is set in Jupyter's terminals.
    return find_working_copy() or Path(os.environ.get("JUPYTER_SERVER_ROOT", Path.cwd()))


def resolve_notebook_path(path: Path) -> Path:
    """Return the absolute path of the student's notebook, from any directory of the course.

    A relative `path` is searched for in the course directory, down to exercises/NAME/, if it does
    not exist or is the unedited original of a copied file (as in the root of a clone). For a
    working copy made from a hand-out, it never resolves to a public exercise.
    """
    if path.anchor:
        return path
    course_directory = find_course_directory()
    copied_hash = read_copied_hashes(course_directory).get(path.as_posix())
    is_public = is_from_handout(course_directory) and is_inside(
        path, MATERIALS_DIRECTORY / "exercises"
    )
    if path.is_file() and hash_file(path) != copied_hash and not is_public:
        return path.resolve()
    if (course_directory / path).is_file():
        return course_directory / path
    matches = sorted(
        match
        for prefix in ("*/", "*/*/")
        for match in course_directory.glob(prefix + glob.escape(path.as_posix()))
        if match.is_file()
        and not any(
            part.startswith((".", BACKUP_DIRECTORY))
            for part in match.relative_to(course_directory).parts
        )
    )
    if len(matches) > 1:
        match_list = "".join(f"\n  {match}" for match in matches)
        raise AiclabError(f"{path} matches {len(matches)} files. Give one full path:{match_list}")
    if matches:
        return matches[0]
    return course_directory / path if is_public else path.resolve()


def print_update_result(course_directory: Path, result: UpdateResult) -> None:
    summary = f"Copied {len(result.added)} files" if result.added else "Nothing new to copy"
    print(f"Your course is in {course_directory.resolve()}. {summary}; no work was overwritten.")
    sections = {
        "New assignments:": [n for n in result.added if ASSIGNMENT_NOTEBOOK.fullmatch(n)],
        "Updated, as you had not changed them:": result.updated,
        "Your instructor's course replaces the public one. Your work on that was moved:": [
            f"{name} -> {backup_name}" for name, backup_name in result.moved.items()
        ],
        "You changed these, and they have a newer version. To get one, rename your copy and run "
        "this command again:": result.outdated,
    }
    for heading, lines in sections.items():
        if lines:
            print(heading, *lines, sep="\n  ")
    if is_from_handout(course_directory):
        print("This is your instructor's course. Add each new hand-out with --from FILE.zip.")
    sys.stdout.flush()


def copy_course(course_directory: Path, handout_path: Path | None) -> None:
    """Update the working copy from `handout_path` or the public course, and print the changes."""
    handout = read_handout(handout_path) if handout_path else None
    try:
        result = update_working_copy(course_directory, handout)
    except OSError as error:
        raise AiclabError(
            f"Cannot write to {course_directory}: {error.strerror}. Pass another DIR."
        ) from error
    print_update_result(course_directory, result)


def open_course(course_directory: Path, jupyter_options: list[str]) -> int:
    """Serve the working copy until interrupted, and return the exit status."""
    # The notebooks and JupyterLab's terminal must find this installation, activated or not.
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", "")
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")

    # When stdout is not a TTY (nohup), Jupyter defaults to a login shell, which can reset PATH.
    shell = {} if os.name == "nt" else {"shell_command": [os.environ.get("SHELL") or "sh"]}
    server = LabApp.initialize_server(
        build_jupyter_arguments(course_directory, jupyter_options), terminado_settings=shell
    )
    # Jupyter resolves a new terminal's directory against the process's, before trying root_dir.
    os.chdir(server.root_dir)
    server.start()
    return 0


def build_jupyter_arguments(course_directory: Path, options: list[str]) -> list[str]:
    """Return `options` after the defaults that they do not set: Jupyter rejects duplicates."""
    has_start_page = (course_directory / START_PAGE).is_file()
    defaults = {
        ("--ServerApp.root_dir", "--notebook-dir"): course_directory.resolve(),
        ("--ServerApp.ip", "--ip"): "127.0.0.1",
        ("--ServerApp.allow_root", "--allow-root"): True,
        ("--LabApp.default_url",): f"/lab/tree/{START_PAGE}" if has_start_page else "/lab",
    }
    option_names = {option.partition("=")[0] for option in options}
    default_arguments = [
        f"{names[0]}={value}" for names, value in defaults.items() if option_names.isdisjoint(names)
    ]
    return default_arguments + options
