"""The digest of every input to a score except the submission. A change forces a regrade."""

import json
import site
import sys
from pathlib import Path

from aiclab.grading.assignments.source import SourceAssignment
from aiclab.grading.filesystem import is_ignored_path
from aiclab.grading.hashing import compute_digest
from aiclab.resources import PACKAGE_DIRECTORY


def compute_package_digest() -> str:
    """Digest each module and data file of aiclab, at any depth. Bundled notebooks are never run."""
    parts: list[str | bytes] = []
    for path in sorted(PACKAGE_DIRECTORY.rglob("*")):
        relative_path = path.relative_to(PACKAGE_DIRECTORY)
        if path.is_file() and not is_ignored_path(relative_path.parts) and path.suffix != ".ipynb":
            parts += [relative_path.as_posix(), path.read_bytes()]
    return compute_digest(*parts)


def list_distributions() -> list[str]:
    """List the name and version of each package that a notebook could import."""
    directories = map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    return sorted(path.stem for directory in directories for path in directory.glob("*.dist-info"))


def compute_cache_key(source: SourceAssignment, is_isolated: bool) -> str:
    inputs = [
        source.assignment.manifest,
        source.hidden_tests,
        source.rubrics,
        [cell.source for cell in source.solution.cells],
        {name: compute_digest(content) for name, content in source.hidden_test_files.items()},
        is_isolated,
        sys.version_info[:2],
        list_distributions(),
    ]
    return compute_digest(json.dumps(inputs), compute_package_digest())
