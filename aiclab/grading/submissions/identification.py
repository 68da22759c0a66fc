"""Check which assignment, and which release of it, a submitted notebook came from."""

from dataclasses import replace

from aiclab.errors import AiclabError
from aiclab.grading.assignments.schema import Assignment, CellRole
from aiclab.grading.notebook import SubmittedNotebook
from aiclab.grading.notes import Note, NoteKind
from aiclab.grading.submissions.cell_matching import (
    compute_similarity,
    has_release_checksum,
    match_cells,
)
from aiclab.grading.submissions.release_diff import compare_releases
from aiclab.grading.versioning import SchemaVersionError


def check_assignment(
    notebook: SubmittedNotebook, assignment: Assignment, file_name: str
) -> list[Note]:
    """Raise AiclabError unless `notebook` is `assignment`. Cell names recur across a course."""
    similarity = compute_similarity(notebook, assignment)
    embedded_name = notebook.embedded_manifest.get("assignment")
    has_other_name = embedded_name not in (None, assignment.name)
    if similarity >= (0.9 if has_other_name else 0.5):
        return []
    answer_names = {spec.name for spec in assignment.cell_specs if spec.role == CellRole.ANSWER}
    cell_names = {name for cell in notebook.cells for name in (cell.grade_id, cell.id)}
    if not has_other_name and (answer_names <= cell_names or (embedded_name and similarity >= 0.2)):
        text = f"Much of the text of {assignment.name} is missing or different."
        return [Note(text, needs_review=True)]
    relation = f"is {str(embedded_name)[:40]}, not" if has_other_name else "is not"
    raise AiclabError(f"Wrong assignment: {file_name} {relation} {assignment.name}.")


def infer_release(notebook: SubmittedNotebook, assignment: Assignment) -> Assignment:
    """Reconstruct a lost manifest: `assignment`, updated with the cells whose checksums match."""
    specs = list(assignment.cell_specs)
    matches = match_cells(notebook.cells, assignment.cell_specs)
    for cell, index in zip(notebook.cells, matches, strict=True):
        if (
            index is not None
            and specs[index].role != CellRole.ANSWER
            and has_release_checksum(cell)
        ):
            specs[index] = replace(specs[index], source=cell.source)
    return replace(assignment, cell_specs=tuple(specs))


def check_release(
    notebook: SubmittedNotebook, assignment: Assignment, file_name: str
) -> list[Note]:
    """Return a note if the release behind `notebook` differs from `assignment`."""
    try:
        release = Assignment.from_embedded_manifest(notebook.embedded_manifest, file_name)
    except SchemaVersionError as error:
        return [Note(str(error), needs_review=True, kind=NoteKind.OTHER_RELEASE)]
    return compare_releases(release or infer_release(notebook, assignment), assignment)
