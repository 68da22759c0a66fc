"""The --out directory: an nbgrader course directory that contains all student data."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from aiclab.errors import AiclabError
from aiclab.grading.filesystem import write_atomically
lazy from aiclab.grading.assignments.source import SourceAssignment

NBGRADER_CONFIG = """\
# Written by aiclab. Start `jupyter lab` in this directory to mark in formgrader.
c = get_config()
c.ClearMarkScheme.enforce_metadata = False
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.ClearMarkScheme",
    "nbgrader.preprocessors.GetGrades",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]
"""


@dataclass(frozen=True)
class OutputDirectory:
    """The paths of one assignment's results under `root`."""

    root: Path
    assignment_name: str

    @property
    def gradebook_path(self) -> Path:
        return self.root / "gradebook.db"

    @property
    def csv_path(self) -> Path:
        return self.root / f"{self.assignment_name}.csv"

    @property
    def report_path(self) -> Path:
        return self.root / f"{self.assignment_name}-report.html"

    @property
    def similar_path(self) -> Path:
        return self.root / f"{self.assignment_name}-similar.html"

    @property
    def upload_path(self) -> Path:
        return self.root / f"{self.assignment_name}-upload.csv"

    @property
    def feedback_zip_path(self) -> Path:
        return self.root / f"{self.assignment_name}-feedback.zip"

    @property
    def scratch_path(self) -> Path:
        return self.root / f".scratch-{self.assignment_name}"

    def get_step_directory(
        self, step: Literal["submitted", "autograded", "feedback"], student_key: str
    ) -> Path:
        return self.root / step / student_key / self.assignment_name

    def get_autograded_path(self, student_key: str) -> Path:
        return self.get_step_directory("autograded", student_key) / f"{self.assignment_name}.ipynb"

    def get_feedback_path(self, student_key: str) -> Path:
        return self.get_step_directory("feedback", student_key) / f"{self.assignment_name}.html"

    @contextmanager
    def acquire_lock(self) -> Iterator[None]:
        """Exclude other runs of this assignment, and provide an empty `scratch_path`."""
        name = self.assignment_name
        # An open transaction is a portable lock that is released when its process exits.
        with closing(sqlite3.connect(self.root / f".lock-{name}", timeout=0)) as lock:
            try:
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                raise AiclabError(
                    f"{name} is already being graded into {self.root}. Wait for that to end."
                ) from None
            shutil.rmtree(self.scratch_path, ignore_errors=True)
            self.scratch_path.mkdir(exist_ok=True)
            try:
                yield
            finally:
                shutil.rmtree(self.scratch_path, ignore_errors=True)

    def create_layout(self, source: SourceAssignment, submissions_path: Path) -> None:
        """Write .gitignore and the files that formgrader needs, unless `root` has another use."""
        source_path = self.root / "source" / self.assignment_name / f"{self.assignment_name}.ipynb"
        is_nbgrader_course = source_path.exists() and b'"aiclab"' not in source_path.read_bytes()
        is_repository = any((self.root / name).exists() for name in ("solutions", ".git"))
        if is_nbgrader_course or is_repository or self.root == submissions_path.resolve():
            raise AiclabError(
                f"{self.root} holds a course or the submissions, and results must not mix with "
                "those. Give --out a directory of its own, such as `--out marks`."
            )
        gitignore_path = self.root / ".gitignore"
        patterns = gitignore_path.read_bytes().splitlines() if gitignore_path.exists() else []
        if b"*" not in patterns:
            patterns.append(b"*")
        write_atomically(gitignore_path, b"\n".join([*patterns, b""]))
        if not (config_path := self.root / "nbgrader_config.py").exists():
            write_atomically(config_path, NBGRADER_CONFIG)
        # formgrader lists an assignment only if it is in source/.
        write_atomically(source_path, source.release_json)
