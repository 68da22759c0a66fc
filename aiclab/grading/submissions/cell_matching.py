"""Compare submitted cells with released cells, and match them by name or by source."""

import hashlib
from typing import Protocol

from rapidfuzz import fuzz, process

from aiclab.grading.assignments.schema import Assignment, CellRole, CellSpec, make_plain_cell_id
from aiclab.grading.notebook import SubmittedCell, SubmittedNotebook

STUB_LINES = {"", "# YOUR CODE HERE", "raise NotImplementedError()", "YOUR ANSWER HERE"}


class HasSource(Protocol):
    @property
    def source(self) -> str: ...


def split_lines(source: str) -> list[str]:
    """Return the non-blank lines of `source`, stripped of whitespace."""
    return [line.strip() for line in source.splitlines() if line.strip()]


def is_unedited(cell: HasSource, spec: CellSpec) -> bool:
    """Whether `cell` is blank or, apart from whitespace, has the source of `spec`."""
    return split_lines(cell.source) in ([], split_lines(spec.source))


def find_insertions(edited: str, released: str) -> tuple[str, str] | None:
    """Return the statements inserted before the `released` code, and those after its first line.

    Return None if `edited` changes or deletes a released statement.
    """
    remaining = [line.rstrip() for line in reversed(released.splitlines()) if line.strip()]
    line_count, is_statement_start = len(remaining), True
    before: list[str] = []
    after: list[str] = []
    for line in edited.splitlines():
        if remaining and line.rstrip() == remaining[-1]:
            remaining.pop()
            is_statement_start = True
        elif line.strip() or not is_statement_start:
            if is_statement_start and line[0].isspace():
                return None  # The line extends a released block.
            (before if len(remaining) == line_count else after).append(line)
            is_statement_start = False
    return None if remaining else ("\n".join(before).strip(), "\n".join(after).strip())


def has_release_checksum(cell: SubmittedCell) -> bool:
    """Whether a locked cell matches its own checksum, which may be from an earlier release.

    This reimplements nbgrader's checksum, as importing nbgrader would double a dry run's time.
    """
    if cell.id.rstrip("x") == make_plain_cell_id(cell.source):
        return True
    metadata = cell.nbgrader_metadata
    is_graded, points = bool(metadata.get("grade")), metadata.get("points")
    points_text = float(points) if is_graded and isinstance(points, int | float) else ""
    text = f"{cell.source}{cell.cell_type}{is_graded}FalseTrue{cell.grade_id}{points_text}"
    checksum = hashlib.md5(text.encode(errors="replace"), usedforsecurity=False)
    return metadata.get("checksum") == checksum.hexdigest()


def compute_similarity(notebook: SubmittedNotebook, assignment: Assignment) -> float:
    """Return the fraction of the assignment's distinctive lines that `notebook` contains."""
    expected = {line for line in assignment.source_lines - STUB_LINES if len(line) > 8}
    actual = {line for cell in notebook.cells for line in split_lines(cell.source)}
    return len(expected & actual) / max(len(expected), 1)


def match_cells(cells: list[SubmittedCell], specs: tuple[CellSpec, ...]) -> list[int | None]:
    """Return each cell's index in `specs`: by grade_id, cell ID, equal source or similar source."""
    indices_by_name = {spec.name: index for index, spec in enumerate(specs)}
    matches = [indices_by_name.get(cell.grade_id, indices_by_name.get(cell.id)) for cell in cells]
    texts = ["\n".join(split_lines(cell.source)) for cell in cells]
    released_texts = {
        index: "\n".join(split_lines(spec.source))
        for index, spec in enumerate(specs)
        if spec.role != CellRole.ANSWER
    }
    for cutoff in (100, 85):
        for spec_index in sorted(released_texts.keys() - set(matches)):
            unmatched = {
                index: texts[index]
                for index, cell in enumerate(cells)
                if matches[index] is None
                and cell.cell_type == specs[spec_index].cell_type
                and texts[index]
            }
            if best := process.extractOne(
                released_texts[spec_index], unmatched, scorer=fuzz.ratio, score_cutoff=cutoff
            ):
                matches[best[2]] = spec_index
    # A duplicate of a test cell matches that test too.
    test_indices = {
        text: index for index, text in released_texts.items() if specs[index].is_autograded and text
    }
    return [
        test_indices.get(text) if spec_index is None else spec_index
        for spec_index, text in zip(matches, texts, strict=True)
    ]


def get_order_weight(spec: CellSpec) -> int:
    """An answer's position outweighs all prompts', and a prompt's outweighs all tests'."""
    if spec.is_autograded:
        return 1
    return 10_000 if spec.role == CellRole.ANSWER else 100


def find_anchors(matches: list[int | None], specs: tuple[CellSpec, ...]) -> list[int]:
    """Return the index of the spec that each cell follows, or -1. Moved non-answers are ignored."""
    # The maximum-weight increasing subsequence of `matches`, by its last spec index.
    subsequences: dict[int, tuple[int, list[int]]] = {-1: (0, [])}
    for cell_index, spec_index in enumerate(matches):
        if spec_index is not None and spec_index not in subsequences:
            weight, indices = max(subsequences[end] for end in subsequences if end < spec_index)
            weight += get_order_weight(specs[spec_index])
            subsequences[spec_index] = (weight, [*indices, cell_index])
    ordered_indices = set(max(subsequences.values())[1])
    anchors, anchor, seen = [], -1, set()
    for cell_index, spec_index in enumerate(matches):
        if spec_index is not None:
            is_new_answer = specs[spec_index].role == CellRole.ANSWER and spec_index not in seen
            if cell_index in ordered_indices or is_new_answer:
                anchor = spec_index
            seen.add(spec_index)
        anchors.append(anchor)
    return anchors
