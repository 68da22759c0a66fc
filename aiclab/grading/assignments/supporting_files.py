"""Find the files beside a source notebook that its cells refer to. Others may be private."""

import re
from pathlib import Path

from aiclab.grading.assignments.schema import MANIFEST_FILE
from aiclab.grading.filesystem import is_ignored_path


def list_supporting_files(directory: Path, assignment_name: str) -> dict[str, Path]:
    """Map the relative POSIX path of each file in `directory` to its full path."""
    paths = {path.relative_to(directory).as_posix(): path for path in sorted(directory.rglob("*"))}
    return {
        name: path
        for name, path in paths.items()
        if path.is_file()
        and name not in (f"{assignment_name}.ipynb", MANIFEST_FILE)
        and not is_ignored_path(tuple(name.split("/")))
    }


def is_referenced(relative_path: str, text: str) -> bool:
    """Whether `text` contains each component of `relative_path`, or imports it as a module."""
    parts = relative_path.split("/")
    module = re.escape(parts[0].removesuffix(".py"))
    import_pattern = rf"(?m)^\s*(from |import ([\w. ]+, *)*){module}\b"
    if relative_path.endswith(".py") and re.search(import_pattern, text):
        return True
    directory_patterns = (rf"(?<![\w.-]){re.escape(part)}[\"'/\\]" for part in parts[:-1])
    name_pattern = rf"(?<![\w.-]){re.escape(parts[-1])}(?![\w-]|\.\w)"
    if "." not in parts[-1]:  # A name such as `solution` is an ordinary word unless it is quoted.
        name_pattern += "[\"']"
    return not relative_path.endswith(".ipynb") and all(
        re.search(pattern, text) for pattern in (*directory_patterns, name_pattern)
    )


def read_referenced_files(paths: dict[str, Path], sources: list[str]) -> dict[str, bytes]:
    """Read the `paths` that `sources` refer to, directly or through imported modules."""
    text = "\n".join(sources)
    contents: dict[str, bytes] = {}
    while names := [name for name in paths if name not in contents and is_referenced(name, text)]:
        contents |= {name: paths[name].read_bytes() for name in names}
        modules = (contents[n].decode(errors="replace") for n in names if n.endswith(".py"))
        text = "\n".join([text, *modules])
    return dict(sorted(contents.items()))
