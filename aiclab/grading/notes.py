"""Notes on a graded submission, shown in the CSV, the class report and the dry run."""

from dataclasses import dataclass
from enum import StrEnum


class NoteKind(StrEnum):
    """What code may branch on, in place of a note's text. The values are stored: never edit one."""

    OTHER = "other"
    LATE = "late"
    BLANK = "blank"
    OTHER_RELEASE = "other_release"
    DATA_MISMATCH = "data_mismatch"
    CELL_ERROR = "cell_error"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out_of_memory"
    KERNEL_DIED = "kernel_died"
    MACHINE_FAULT = "machine_fault"  # The result is never current, so a rerun grades it again.
    ID_CHANGED = "id_changed"
    COPYING = "copying"  # Never shown to the student.


@dataclass(frozen=True)
class Note:
    """With `needs_review`, the submission's status is `review`."""

    text: str
    needs_review: bool = False
    kind: NoteKind = NoteKind.OTHER
