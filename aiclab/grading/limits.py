"""The size and resource limits of a submission."""

from dataclasses import dataclass

MB = 1_000_000

MAX_ZIP_BYTES = 2000 * MB  # uncompressed
MAX_ZIP_ENTRIES = 50_000
MAX_NOTEBOOK_BYTES = 50 * MB
MAX_NOTEBOOKS_PER_STUDENT = 20
MAX_CELLS = 2000
MAX_SOURCE_CHARACTERS = 2 * MB
MAX_CELL_OUTPUT_CHARACTERS = 200_000
MAX_OUTPUT_BYTES = 10 * MB  # per notebook, images included
MAX_FILE_BYTES = 100 * MB  # per file that a student's code writes
MEMORY_RESERVE_BYTES = 250 * MB  # released for the cells after a MemoryError
MIN_FREE_DISK_BYTES = 1 * MB  # with less, a lost mark may be the machine's fault
GRACE_SECONDS = 5  # between interrupting a cell and killing its kernel


@dataclass(frozen=True)
class Limits:
    """The timeout of one cell and the memory limit of one notebook."""

    timeout_seconds: float = 30
    memory_megabytes: float = 2000

    @property
    def notebook_timeout_seconds(self) -> float:
        return 10 * self.timeout_seconds
