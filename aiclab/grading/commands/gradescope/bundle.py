"""The autograder's zip: Gradescope's two scripts, this installation of aiclab, and one master."""

import io
import json
import re
import stat
import sys
import tomllib
import zipfile
from collections.abc import Iterator
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

import aiclab
from aiclab.errors import AiclabError
from aiclab.grading.assignments.source import (
    SourceAssignment,
    find_course_root,
    load_source_assignment,
)
from aiclab.grading.filesystem import is_ignored_path, write_atomically
from aiclab.grading.limits import Limits
from aiclab.resources import MATERIALS_DIRECTORY, PACKAGE_DIRECTORY

SCRIPTS_DIRECTORY = Path(__file__).parent / "scripts"
SCRIPT_NAMES = ("setup.sh", "run_autograder")
SETTINGS_FILE = "settings.json"
IMPORTED_PACKAGE = re.compile(r"(?m)^\s*(?:lazy )?(?:from|import) +(\w+)")


def pin_requirement(requirement: str) -> str:
    """Pin `requirement` to the installed version. One for another platform is unchanged."""
    name = re.split(r"[^\w.-]", requirement)[0]
    try:
        return f"{name}=={metadata.version(name).partition('+')[0]}"
    except metadata.PackageNotFoundError:
        return requirement


def list_dependencies() -> list[str]:
    """List aiclab's dependencies. A checkout's installed metadata may predate its last update."""
    if (path := MATERIALS_DIRECTORY / "pyproject.toml").is_file():
        return tomllib.loads(path.read_text("utf-8"))["project"]["dependencies"]
    return [text for text in metadata.requires(aiclab.__name__) or () if "extra ==" not in text]


def list_requirements(source: SourceAssignment) -> list[str]:
    """List aiclab's dependencies and the packages that `source` imports, as installed here."""
    files = source.files | source.hidden_test_files
    sources = [
        *(cell.source for cell in source.solution.cells if cell.cell_type == "code"),
        *source.hidden_tests.values(),
        *(content.decode(errors="replace") for n, content in files.items() if n.endswith(".py")),
    ]
    pins = set(map(pin_requirement, list_dependencies()))
    packages = set(IMPORTED_PACKAGE.findall("\n".join(sources))) - sys.stdlib_module_names
    packages -= {aiclab.__name__, *(pin.partition("==")[0] for pin in pins)}
    distributions = metadata.packages_distributions() if packages else {}  # It reads every RECORD.
    pins.update(pin_requirement(name) for p in packages for name in distributions.get(p, ()))
    return sorted(pins)


def iterate_package_files() -> Iterator[tuple[str, bytes]]:
    """Yield aiclab's modules and data, without the course materials that a wheel has."""
    has_materials = MATERIALS_DIRECTORY.is_relative_to(PACKAGE_DIRECTORY)
    for path in sorted(PACKAGE_DIRECTORY.rglob("*")):
        relative_path = path.relative_to(PACKAGE_DIRECTORY)
        is_material = has_materials and path.is_relative_to(MATERIALS_DIRECTORY)
        if path.is_file() and not (is_material or is_ignored_path(relative_path.parts)):
            yield f"aiclab/{relative_path.as_posix()}", path.read_bytes()


def build_archive(source: SourceAssignment, course_directory: Path, limits: Limits) -> bytes:
    name = source.assignment.name
    master_path = f"solutions/{name}/{name}.ipynb"
    supporting_files = source.files | source.hidden_test_files
    # Reading as text converts the line endings of a Windows checkout.
    scripts = {script: (SCRIPTS_DIRECTORY / script).read_text("utf-8") for script in SCRIPT_NAMES}
    contents: dict[str, str | bytes] = {
        **scripts,
        SETTINGS_FILE: json.dumps({"assignment": name, "limits": asdict(limits)}, indent=1),
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}\n",
        "requirements.txt": "\n".join(list_requirements(source)) + "\n",
        master_path: (course_directory / master_path).read_bytes(),
        **{f"solutions/{name}/{path}": content for path, content in supporting_files.items()},
        **dict(iterate_package_files()),
    }
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, content in contents.items():
            member = zipfile.ZipInfo(path)
            member.create_system = 3  # Unix, or unzip ignores the mode.
            member.external_attr = (stat.S_IFREG | (0o755 if path in scripts else 0o644)) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def write_autograder(name: str, output_path: Path, course_directory: Path, limits: Limits) -> int:
    """Write the autograder of the assignment `name` to `output_path`, and return exit code 0."""
    if output_path.suffix.lower() != ".zip" or output_path.is_dir():
        raise AiclabError(f"--out must name a .zip file, such as {name}.zip, not {output_path}.")
    course_directory = find_course_root(course_directory)
    source = load_source_assignment(course_directory, name)
    write_atomically(output_path, build_archive(source, course_directory, limits))
    assignment = source.assignment
    print(f"Master: {course_directory / 'solutions' / name}")
    print(f"Wrote {output_path}. It contains the solutions: upload it only to Gradescope.")
    print(f"Autograder points: {assignment.max_auto_score:g}.")
    if assignment.max_manual_score:
        print(f"Enable manual grading for the written parts: {assignment.max_manual_score:g}.")
    return 0
