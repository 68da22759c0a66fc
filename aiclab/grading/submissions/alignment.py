"""Align a submission with the release: the student's cells among the instructor's restored cells.

Tests, points, tags and cell order come from the assignment, so a student's edits cannot alter them.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import chain

from rapidfuzz import fuzz, process

from aiclab.grading.assignments.schema import STUDENT_ID_CELL, Assignment, CellRole, CellSpec
from aiclab.grading.json_utils import Json
from aiclab.grading.notebook import CellType, SubmittedCell, SubmittedNotebook, extract_text
from aiclab.grading.notes import Note
from aiclab.grading.submissions.cell_matching import (
    STUB_LINES,
    find_anchors,
    find_insertions,
    has_release_checksum,
    is_unedited,
    match_cells,
    split_lines,
)
from aiclab.grading.submissions.identification import check_assignment, check_release


@dataclass
class AlignedCell:
    """A cell of the aligned notebook. `spec` is None for a cell that the student added.

    `saved_errors` has the (ename, evalue) pairs in the student's saved outputs. `has_saved_outputs`
    is also true for a cell that was saved with an execution count and printed nothing.
    """

    cell_type: CellType
    source: str
    spec: CellSpec | None = None
    outputs: list[Json] = field(default_factory=list)
    attachments: Json = field(default_factory=dict)
    saved_errors: tuple[tuple[str, str], ...] = ()
    has_saved_outputs: bool = False
    saved_text: str = ""  # the plain text of the saved outputs
    saved_html: str = ""

    @property
    def is_student_written(self) -> bool:
        """Whether this is an added cell, an answer cell or an edited cell."""
        return not self.spec or self.spec.role == CellRole.ANSWER or self.source != self.spec.source


@dataclass
class AlignedNotebook:
    cells: list[AlignedCell]
    notes: list[Note]

    @property
    def _edited_cells(self) -> list[AlignedCell]:
        return [
            cell
            for cell in self.cells
            if cell.is_student_written and not (cell.spec and is_unedited(cell, cell.spec))
        ]

    @property
    def student_sources(self) -> list[str]:
        """The source of each added or edited cell. Empty if only the student ID was entered."""
        cells = self._edited_cells
        has_only_id = all(cell.spec and cell.spec.name == STUDENT_ID_CELL for cell in cells)
        return [] if has_only_id else [cell.source for cell in cells]

    @property
    def answer_count(self) -> int:
        """The number of released cells that the student edited."""
        return sum(cell.spec is not None for cell in self._edited_cells)


class CellAligner:
    """Partitions submitted cells into `matched` and `added`, both keyed by spec index.

    `matched[i]` has the cells that correspond to spec i, and `added[i]` those inserted after it.
    `added[-1]` precedes the first spec. `anchors` has the specs whose position is reliable.
    """

    def __init__(self, notebook: SubmittedNotebook, assignment: Assignment) -> None:
        self.specs = assignment.cell_specs
        self.notes: list[Note] = []
        self.matched: dict[int, list[SubmittedCell]] = defaultdict(list)
        self.added: dict[int, list[SubmittedCell]] = defaultdict(list)
        matches = match_cells(notebook.cells, self.specs)
        anchors = find_anchors(matches, self.specs)
        self.anchors = set(anchors)
        for cell, index, anchor in zip(notebook.cells, matches, anchors, strict=True):
            if index is not None:
                self.assign_cell(cell, index, anchor)
            elif cell.source.strip() and not has_release_checksum(cell):
                self.added[anchor].append(cell)

    def add_note(self, text: str, *, needs_review: bool = False) -> None:
        if (note := Note(text, needs_review)) not in self.notes:
            self.notes.append(note)

    def assign_cell(self, cell: SubmittedCell, index: int, anchor: int) -> None:
        """Record that `cell` matches spec `index` and follows spec `anchor`."""
        spec, copies = self.specs[index], self.matched[index]
        if copies:
            self.add_note(f"Cell {spec.name} was duplicated.")
        if spec.role not in (CellRole.ANSWER, CellRole.EDITABLE):
            self.extract_additions(cell, index, anchor)
            copies.append(cell)
        elif not copies or is_unedited(copies[0], spec):
            copies[:] = [cell]
        elif not (
            is_unedited(cell, spec)
            or split_lines(cell.source) in (split_lines(copy.source) for copy in copies)
        ):
            text = f"The copies of {spec.name} differ; all were used, in order."
            self.add_note(text, needs_review=True)
            (self.added[anchor] if spec.cell_type == "code" else copies).append(cell)

    def extract_additions(self, cell: SubmittedCell, index: int, anchor: int) -> None:
        """Move what the student inserted into a locked cell to added cells."""
        spec = self.specs[index]
        if has_release_checksum(cell) or is_unedited(cell, spec):
            return
        released_lines = split_lines(spec.source)
        if spec.cell_type == "code":
            if "BEGIN HIDDEN TESTS" in cell.source:
                return
            if insertions := find_insertions(cell.source, spec.source):
                for target, code in zip((min(anchor, index - 1), anchor), insertions, strict=True):
                    if code:
                        self.added[target].append(replace(cell, cell_type="code", source=code))
                self.add_note(f"Code added to the locked cell {spec.name} was run beside it.")
            else:
                text = f"Edits to the locked cell {spec.name} were undone."
                self.add_note(text, needs_review=not spec.is_autograded)
        elif new_lines := [
            line
            for line in split_lines(cell.source)
            if not process.extractOne(line, released_lines, scorer=fuzz.ratio, score_cutoff=90)
        ]:
            self.added[anchor].append(SubmittedCell("markdown", "\n".join(new_lines)))

    def find_gap(self, index: int, bounds: set[int]) -> tuple[int, int, list[SubmittedCell]]:
        """Return the nearest `bounds` on both sides of `index`, and the cells added between."""
        start = max(bound for bound in bounds | {-1} if bound < index)
        end = min(bound for bound in bounds | {len(self.specs)} if bound > index)
        return start, end, [cell for anchor in range(start, end) for cell in self.added[anchor]]

    def find_answer_gap(self, index: int) -> tuple[int, int, list[SubmittedCell]]:
        """Return the gap around spec `index`, widened if it has no cell of the answer's type."""
        start, end, gap = self.find_gap(index, self.anchors)
        if any(cell.cell_type == self.specs[index].cell_type for cell in gap):
            return start, end, gap
        # The test may have been moved above the answer, or the answer written below the test.
        is_last = not any(spec.role == CellRole.ANSWER for spec in self.specs[index + 1 :])
        bounds = {
            anchor
            for anchor in self.anchors
            if anchor < index or not (is_last or self.specs[anchor].is_autograded)
        }
        return self.find_gap(index, bounds)

    def recover_answer(self, index: int) -> None:
        """Find the answer for spec `index` among the cells added around its position."""
        spec = self.specs[index]
        start, end, gap = self.find_answer_gap(index)
        later_answer_count = sum(
            (later.role, later.cell_type) == (CellRole.ANSWER, spec.cell_type)
            for later in self.specs[index + 1 : end]
        )
        candidates = [cell for cell in gap if cell.cell_type == spec.cell_type]
        if not later_answer_count and (stubs := [c for c in candidates if is_unedited(c, spec)]):
            # Beside an unedited stub, Markdown is the answer, and code runs as added cells.
            edited = [cell for cell in candidates if not is_unedited(cell, spec)]
            candidates = edited if edited and spec.cell_type == "markdown" else stubs[:1]
            gap = [cell for cell in gap if cell not in stubs or cell is candidates[0]]
        if not candidates:
            self.report_missing_answer(index)
            return
        selected = self.select_answer_cells(index, candidates, later_answer_count)
        if self.matched[index]:  # The stub kept its name, so the other cells' anchors are correct.
            self.matched[index] = selected
            for anchor in range(start, end):
                self.added[anchor] = [cell for cell in self.added[anchor] if cell not in selected]
            return
        offset = next(offset for offset, cell in enumerate(gap) if cell is selected[0])
        self.added.update({anchor: [] for anchor in range(start, end)})
        self.matched[index], self.added[start] = selected, gap[:offset]
        self.added[index] = [cell for cell in gap[offset:] if not any(cell is c for c in selected)]
        self.anchors.add(index)

    def report_missing_answer(self, index: int) -> None:
        spec, added_cells = self.specs[index], chain(*self.added.values())
        if not self.matched[index]:
            self.add_note(f"The answer cell {spec.name} is missing.", needs_review=True)
        elif spec.is_report and any(cell.cell_type == spec.cell_type for cell in added_cells):
            text = "The report is blank, but may be in a cell added elsewhere."
            self.add_note(text, needs_review=True)

    def select_answer_cells(
        self, index: int, candidates: list[SubmittedCell], later_answer_count: int
    ) -> list[SubmittedCell]:
        """Select among `candidates`, which `later_answer_count` other answers also draw on."""
        spec = self.specs[index]
        stub_lines = set(split_lines(spec.source)) - STUB_LINES
        with_stub = [cell for cell in candidates if stub_lines & set(split_lines(cell.source))]
        if len(with_stub) == 1 or len(candidates) == 1 + later_answer_count:
            has_stub = bool(self.matched[index])
            cause = "written beside their cell" if has_stub else "without their cell metadata"
            self.add_note(f"Answers {cause} were recovered by position.")
            return with_stub if len(with_stub) == 1 else candidates[:1]
        self.add_note(f"It is not clear which cell is the answer {spec.name}.", needs_review=True)
        is_only_text_answer = spec.cell_type == "markdown" and not later_answer_count
        return candidates if is_only_text_answer else candidates[:1]

    def move_code_after_stub(self, index: int) -> None:
        """Move the code added just above an unedited stub, or below its tests, to just below it."""
        end = index + 1
        while end < len(self.specs) and self.specs[end].role == CellRole.TEST:
            end += 1
        code_cells = []
        for anchor in range(index - 1, end):
            code_cells += [cell for cell in self.added[anchor] if cell.cell_type == "code"]
            self.added[anchor] = [cell for cell in self.added[anchor] if cell.cell_type != "code"]
        self.added[index] += code_cells

    def is_unanswered(self, index: int) -> bool:
        spec = self.specs[index]
        is_blank = all(is_unedited(cell, spec) for cell in self.matched[index])
        return spec.role == CellRole.ANSWER and is_blank

    def align_cells(self) -> list[AlignedCell]:
        for index, spec in enumerate(self.specs):
            is_recoverable = spec.cell_type == "markdown" or not self.matched[index]
            if is_recoverable and self.is_unanswered(index):
                self.recover_answer(index)
        for index, spec in enumerate(self.specs):
            if spec.cell_type == "code" and self.is_unanswered(index):
                self.move_code_after_stub(index)
        cells = self.build_added_cells(-1)
        for index in range(len(self.specs)):
            cells += [self.build_matched_cell(index), *self.build_added_cells(index)]
        return cells

    def build_matched_cell(self, index: int) -> AlignedCell:
        spec, cells = self.specs[index], self.matched[index]
        aligned = AlignedCell(spec.cell_type, spec.source, spec)
        is_edited = spec.role == CellRole.EDITABLE and cells and not has_release_checksum(cells[0])
        if cells and (spec.role == CellRole.ANSWER or is_edited):
            aligned = replace(
                aligned,
                source="\n\n".join(cell.source for cell in cells),
                outputs=cells[0].outputs,
                attachments={k: v for cell in cells for k, v in cell.attachments.items()},
            )
        return attach_saved_state(aligned, cells)

    def build_added_cells(self, anchor: int) -> list[AlignedCell]:
        return [
            attach_saved_state(
                AlignedCell(cell.cell_type, cell.source, None, cell.outputs, cell.attachments),
                [cell],
            )
            for cell in self.added[anchor]
        ]


def attach_saved_state(aligned: AlignedCell, cells: list[SubmittedCell]) -> AlignedCell:
    outputs = [output for cell in cells for output in cell.outputs]
    return replace(
        aligned,
        saved_errors=tuple(error for cell in cells for error in cell.errors),
        has_saved_outputs=any(cell.outputs or cell.was_executed for cell in cells),
        saved_text=extract_text(outputs),
        saved_html=extract_text(outputs, "text/html"),
    )


def align_submission(
    notebook: SubmittedNotebook, assignment: Assignment, file_name: str
) -> AlignedNotebook:
    """Align `notebook` with `assignment`. Raise AiclabError if it is another assignment."""
    notes = check_assignment(notebook, assignment, file_name)
    notes += check_release(notebook, assignment, file_name)
    aligner = CellAligner(notebook, assignment)
    cells = aligner.align_cells()
    return AlignedNotebook(cells, notes + aligner.notes)
