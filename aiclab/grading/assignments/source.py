"""Split a source notebook (a master in solutions/) into the release and the hidden parts."""

import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.nbgraderformat.common import SchemaMismatchError

from aiclab.errors import AiclabError, make_unknown_name_error
from aiclab.grading.assignments.delimiters import MARK_SCHEME, validate_delimiters
from aiclab.grading.assignments.schema import (
    STUDENT_ID_CELL,
    Assignment,
    CellRole,
    CellSpec,
    make_plain_cell_id,
)
from aiclab.grading.assignments.supporting_files import list_supporting_files, read_referenced_files
from aiclab.grading.hashing import compute_digest
from aiclab.grading.notebook import CellType, SubmittedNotebook, normalize_source
from aiclab.resources import PACKAGE_DIRECTORY

KERNELSPEC = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
PUBLIC_COURSE_DIRECTORY = PACKAGE_DIRECTORY.parent  # It has solutions/ only in a checkout.
PRIVATE_KEY = "private"  # true in `metadata.aiclab` if the master is not the public one
MAX_CELL_ID_LENGTH = 64  # nbformat's limit


@dataclass(frozen=True)
class SourceAssignment:
    """An assignment together with the parts that only the instructor has."""

    assignment: Assignment
    release_json: str  # The released notebook.
    solution: SubmittedNotebook  # The released notebook, with the instructor's answers.
    hidden_tests: dict[str, str]  # The full source of each test with a hidden region, by cell name.
    rubrics: dict[str, str]
    files: dict[str, bytes]  # Released with the notebook.
    hidden_test_files: dict[str, bytes]  # Available only to hidden tests.
    unreleased_files: list[str]


def find_course_root(course_directory: Path | None) -> Path:
    """Return the directory that contains solutions/: by default the cwd, else the checkout."""
    candidates = [course_directory] if course_directory else [Path.cwd(), PUBLIC_COURSE_DIRECTORY]
    for directory in candidates:
        if (directory / "solutions").is_dir():
            return directory.resolve()
    raise AiclabError(
        f"There is no solutions/ directory in {candidates[0]}, and the masters are never installed "
        "with aiclab. Name the directory that contains solutions/ with --course DIR."
    )


def list_assignment_names(course_directory: Path) -> list[str]:
    paths = (course_directory / "solutions").glob("[!.]*/*.ipynb")
    return sorted({path.parent.name for path in paths})


def load_source_assignment(course_directory: Path, name: str) -> SourceAssignment:
    if name not in (names := list_assignment_names(course_directory)):
        raise make_unknown_name_error("assignment", name, names)
    path = course_directory / "solutions" / name / f"{name}.ipynb"
    if not path.is_file():
        raise AiclabError(f"The master must be named after its directory. Save it as {path}.")
    public_path = PUBLIC_COURSE_DIRECTORY / path.relative_to(course_directory)
    is_private = not public_path.is_file() or public_path.read_bytes() != path.read_bytes()
    try:
        notebook = nbformat.reads(path.read_text("utf-8-sig"), 4)
        return split_source(name, notebook, path.parent, is_private)
    except (ValueError, RuntimeError, nbformat.ValidationError, SchemaMismatchError) as error:
        raise AiclabError(f"{path} cannot be used. {error}") from error


def split_source(
    name: str, notebook: NotebookNode, directory: Path, is_private: bool
) -> SourceAssignment:
    for cell_number, cell in enumerate(notebook.cells, 1):
        cell.source = normalize_source(cell.source)
        try:
            validate_delimiters(cell.source, cell.cell_type == "code")
        except AiclabError as error:
            raise AiclabError(f"In cell {cell_number}, {error}") from None
    MetadataValidator().validate_nb(notebook)
    release = strip_hidden_content(notebook)
    specs = tuple(iterate_cell_specs(release))
    full_sources = {s.name: cell.source for s, cell in zip(specs, notebook.cells, strict=True)}
    validate_rule_cells(specs, full_sources)
    hidden_tests = {
        spec.name: full_sources[spec.name]
        for spec in specs
        if spec.role == CellRole.TEST and full_sources[spec.name] != spec.source
    }
    paths = list_supporting_files(directory, name)
    released_sources = [spec.source for spec in specs]
    files = read_referenced_files(paths, released_sources)
    test_files = read_referenced_files(paths, [*hidden_tests.values(), *released_sources])
    assignment = Assignment(name, specs, {n: compute_digest(data) for n, data in files.items()})
    release = finalize_release(release, assignment)
    if is_private:
        release.metadata.aiclab[PRIVATE_KEY] = True
    return SourceAssignment(
        assignment,
        release_json=nbformat.writes(release) + "\n",
        solution=build_solution(release, specs, full_sources),
        hidden_tests=hidden_tests,
        rubrics={
            cell_name: match[1]
            for cell_name, source in full_sources.items()
            if (match := MARK_SCHEME.search(source))
        },
        files=files,
        hidden_test_files={n: data for n, data in test_files.items() if n not in files},
        unreleased_files=[file_name for file_name in paths if file_name not in files],
    )


def validate_rule_cells(specs: tuple[CellSpec, ...], full_sources: dict[str, str]) -> None:
    rule_specs = [spec for spec in specs if spec.role == CellRole.RULE]
    if rule_specs and not any(spec.is_report for spec in specs):
        raise AiclabError("It scores the rule but has no report. Tag the report's cell `report`.")
    for spec in rule_specs:
        if re.search(r"(?m)^\s*(assert|with)\b", full_sources[spec.name]):
            raise AiclabError(
                f"The checks beside check_rule in {spec.name} would never be run. "
                "Move them to a test cell of their own."
            )


def build_solution(
    release: NotebookNode, specs: tuple[CellSpec, ...], full_sources: dict[str, str]
) -> SubmittedNotebook:
    """Fill the answer cells of `release` with the instructor's answers."""
    solution = SubmittedNotebook.from_json(release)
    for index, spec in enumerate(specs):
        if spec.role == CellRole.ANSWER:
            answer = MARK_SCHEME.sub("", full_sources[spec.name]).strip("\n")
            solution.cells[index] = replace(solution.cells[index], source=answer)
    return solution


def strip_hidden_content(notebook: NotebookNode) -> NotebookNode:
    """Copy `notebook` without its solutions, hidden tests, mark schemes and outputs."""
    release = copy.deepcopy(notebook)
    # Other metadata, such as a saved widget's state, can contain answers.
    release.metadata = {"kernelspec": KERNELSPEC, "language_info": {"name": "python"}}
    release.nbformat_minor = 5
    for preprocessor in (
        preprocessors.ClearSolutions(),
        preprocessors.ClearOutput(),
        preprocessors.ClearHiddenTests(),
        preprocessors.ClearMarkScheme(enforce_metadata=False),
    ):
        release, _ = preprocessor.preprocess(release, {})
    for cell, original in zip(release.cells, notebook.cells, strict=True):
        if cell.metadata.get("nbgrader", {}).get("grade_id") == STUDENT_ID_CELL:
            cell.source = 'student_id = ""  # Type your student ID between the quotation marks.'
        for attachment_name in original.get("attachments", {}):
            if f"attachment:{attachment_name}" not in cell.source:
                del cell.attachments[attachment_name]
    return release


def get_cell_role(cell: NotebookNode) -> CellRole:
    if utils.is_task(cell):
        return CellRole.TASK
    if utils.is_solution(cell):
        return CellRole.ANSWER
    if utils.is_grade(cell):
        is_rule = re.search(r"(?m)^[\w.]*check_rule\(", cell.source)
        return CellRole.RULE if is_rule else CellRole.TEST
    is_editable = cell.cell_type == "code" and not utils.is_locked(cell)
    return CellRole.EDITABLE if is_editable else CellRole.READ_ONLY


def iterate_cell_specs(release: NotebookNode) -> Iterator[CellSpec]:
    title, used_names = "", set()
    for cell in release.cells:
        role, tags = get_cell_role(cell), cell.metadata.get("tags", ())
        cell_type: CellType = "code" if cell.cell_type == "code" else "markdown"
        if cell_type == "markdown" and role != CellRole.ANSWER:
            title = [title, *re.findall(r"(?m)^#+ +(.+)", cell.source)][-1]
        metadata = cell.metadata.get("nbgrader", {})
        name = metadata.get("grade_id") or make_plain_cell_id(cell.source)
        while name in used_names:
            name += "x"
        used_names.add(name)
        is_graded = utils.is_grade(cell) or role == CellRole.TASK
        yield CellSpec(
            name,
            cell_type,
            role,
            cell.source,
            title,
            points=float(metadata["points"]) if is_graded else None,
            is_exempt="exhibit" in tags,
            is_report=role == CellRole.ANSWER and "report" in tags,
        )


def finalize_release(release: NotebookNode, assignment: Assignment) -> NotebookNode:
    """Set the cells' IDs, locks and checksums, and embed the manifest."""
    for cell, spec in zip(release.cells, assignment.cell_specs, strict=True):
        cell.id = spec.name if len(spec.name) <= MAX_CELL_ID_LENGTH else compute_digest(spec.name)
        tags = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        cell.metadata = tags | spec.metadata
        if spec.role == CellRole.READ_ONLY:
            cell.metadata.update(deletable=False, editable=False)
    for preprocessor in (preprocessors.LockCells(), preprocessors.ComputeChecksums()):
        release, _ = preprocessor.preprocess(release, {})
    release.metadata["aiclab"] = assignment.embedded_manifest
    return release
