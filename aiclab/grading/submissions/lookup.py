"""Find the manifest and the data files of the assignment that a student's notebook came from."""

from pathlib import Path

from aiclab.errors import AiclabError
from aiclab.grading.assignments.schema import MANIFEST_FILE, Assignment
from aiclab.grading.hashing import compute_digest
from aiclab.grading.notebook import SubmittedNotebook
from aiclab.grading.submissions.cell_matching import compute_similarity
from aiclab.resources import HANDOUT_LOG_NAME, MATERIALS_DIRECTORY

MIN_SIMILARITY = 0.3


def list_search_directories(notebook_path: Path) -> list[Path]:
    """List the notebook's directory, the cwd, and nearby and installed assignment directories."""
    local = [notebook_path.resolve().parent, Path.cwd()]
    for directory in (*notebook_path.resolve().parents, Path.cwd(), *Path.cwd().parents):
        if (directory / HANDOUT_LOG_NAME).exists():  # The public assignments do not apply.
            manifest_paths = sorted(directory.glob(f"exercises/*/{MANIFEST_FILE}"))
            return [local[0], *(path.parent for path in manifest_paths)]
    parents = [*local, *(directory / "exercises" for directory in (*local, MATERIALS_DIRECTORY))]
    return local + [
        path.parent for parent in parents for path in sorted(parent.glob(f"*/{MANIFEST_FILE}"))
    ]


def find_assignment(notebook: SubmittedNotebook, notebook_path: Path) -> Assignment:
    """Use the embedded manifest or, if an editor removed it, the most similar manifest on disk."""
    if embedded := Assignment.from_embedded_manifest(
        notebook.embedded_manifest, notebook_path.name
    ):
        return embedded
    paths = [directory / MANIFEST_FILE for directory in list_search_directories(notebook_path)]
    assignments = [
        Assignment.from_manifest(path.read_bytes(), str(path)) for path in paths if path.is_file()
    ]
    best = max(
        filter(None, assignments),
        key=lambda assignment: compute_similarity(notebook, assignment),
        default=None,
    )
    if best is None or compute_similarity(notebook, best) < MIN_SIMILARITY:
        raise AiclabError(
            f"{notebook_path.name} is not an assignment, or an editor has removed its metadata. "
            f"Move it back to the assignment's directory, beside {MANIFEST_FILE}, and try again."
        )
    return best


def read_assignment_files(assignment: Assignment, notebook_path: Path) -> dict[str, bytes]:
    """Read a copy of each released file whose digest matches the manifest."""
    files = {}
    for name, expected_digest in assignment.file_digests.items():
        paths = (directory / name for directory in list_search_directories(notebook_path))
        contents = (path.read_bytes() for path in paths if path.is_file())
        content = next((c for c in contents if compute_digest(c) == expected_digest), None)
        if content is None or Path(name).anchor or ".." in Path(name).parts:
            raise AiclabError(
                f"{assignment.name} needs its file {name}, which is missing or changed. Put the "
                "released copy beside the notebook."
            )
        files[name] = content
    return files
