"""nbgrader's gradebook, with one more table for results. Each student is one transaction."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from alembic.script import ScriptDirectory
from nbgrader import api
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import URL, select, text
from sqlalchemy.exc import DatabaseError

from aiclab.errors import AiclabError
from aiclab.grading.assignments.schema import Assignment, CellRole
from aiclab.grading.reporting.regrading import flag_changed_id, has_manual_mark, update_grade
from aiclab.grading.reporting.result import GradingResult
from aiclab.grading.reporting.result_format import RESULT_SCHEMA, parse_result, serialize_result

# nbgrader finds these rows by reading the whole table, which is quadratic over a class.
INDEXED_COLUMNS = {
    "grade": "notebook_id",
    "comment": "notebook_id",
    "submitted_notebook": "assignment_id",
    "submitted_assignment": "student_id",
}


def initialize_database(path: Path) -> None:
    """Create the tables and the revision. nbgrader would run `alembic`, which may be off PATH."""
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(
            "CREATE TABLE IF NOT EXISTS alembic_version (version_num VARCHAR(32) NOT NULL)"
        )
        connection.execute(
            "CREATE TABLE IF NOT EXISTS aiclab_result "
            "(assignment TEXT, student TEXT, result TEXT, PRIMARY KEY (assignment, student))"
        )
        version_query = (
            "SELECT DISTINCT json_extract(result, '$.schema_version') FROM aiclab_result"
        )
        for (version,) in connection.execute(version_query).fetchall():
            RESULT_SCHEMA.check_version(version or 1, f"The gradebook {path}")
        if not connection.execute("SELECT * FROM alembic_version").fetchone():
            head = ScriptDirectory(ALEMBIC_DIR).get_current_head()
            connection.execute("INSERT INTO alembic_version VALUES (?)", [head])


@contextmanager
def open_gradebook(path: Path, assignment: Assignment) -> Iterator[AssignmentGradebook]:
    try:
        initialize_database(path)
        with closing(api.Gradebook(URL.create("sqlite", database=str(path)))) as gradebook:
            yield AssignmentGradebook(gradebook, assignment)
    except (sqlite3.DatabaseError, DatabaseError) as error:
        raise AiclabError(
            f"The gradebook {path} cannot be used ({getattr(error, 'orig', error)}). Marks already "
            "saved were not touched. Close other programs that use it, or restore it from a copy."
        ) from error


class AssignmentGradebook:
    """One assignment's part of the gradebook."""

    def __init__(self, gradebook: api.Gradebook, assignment: Assignment) -> None:
        self.name = assignment.name
        self.specs = {spec.name: spec for spec in assignment.cell_specs}
        self.session = gradebook.db
        for table, column in INDEXED_COLUMNS.items():
            statement = f"CREATE INDEX IF NOT EXISTS by_{table} ON {table} ({column})"
            self.session.execute(text(statement))
        self.assignment_id = gradebook.update_or_create_assignment(self.name).id
        notebook = gradebook.update_or_create_notebook(self.name, self.name)
        self.notebook_id = notebook.id
        self._sync_cells(notebook)

    def _sync_cells(self, notebook: api.Notebook) -> None:
        """Add, update and delete cell rows, which nbgrader refuses once it has submissions."""
        expected: dict[tuple[type, str], dict[str, object]] = {}
        for name, spec in self.specs.items():
            if spec.points is not None:
                model = api.TaskCell if spec.role == CellRole.TASK else api.GradeCell
                expected[model, name] = {"max_score": spec.points, "cell_type": spec.cell_type}
            if spec.role == CellRole.ANSWER:
                expected[api.SolutionCell, name] = {}
        existing = notebook.grade_cells + notebook.solution_cells + notebook.task_cells
        cells = {(type(cell), cell.name): cell for cell in existing}
        for key in cells.keys() - expected.keys():
            self._delete_cell(cells.pop(key))
        for (model, name), values in expected.items():
            if (model, name) not in cells:
                cells[model, name] = model(id=api.new_uuid(), name=name, notebook=notebook)
                self.session.add(cells[model, name])
            for column, value in values.items():
                setattr(cells[model, name], column, value)
        # The names, by row ID, of the cells that have a Grade and of those that have a Comment.
        self.grade_names = {c.id: c.name for c in cells.values() if type(c) is not api.SolutionCell}
        self.comment_names = {c.id: c.name for c in cells.values() if type(c) is not api.GradeCell}
        self.session.commit()

    def _delete_cell(self, cell: api.BaseCell) -> None:
        grades = self.session.query(api.Grade).filter_by(cell_id=cell.id).all()
        comments = self.session.query(api.Comment).filter_by(cell_id=cell.id).all()
        if any(map(has_manual_mark, grades)) or any(comment.manual_comment for comment in comments):
            raise AiclabError(
                f"The master no longer has the cell {cell.name}, whose manual marks or comments "
                "would be lost. Give the cell its old name back (it may be worth 0), or grade "
                "into another --out."
            )
        for row in (*grades, *comments, cell):
            self.session.delete(row)

    def get_result(self, student_key: str) -> GradingResult | None:
        query = text("SELECT result FROM aiclab_result WHERE assignment = :name AND student = :key")
        serialized = self.session.scalar(query, {"name": self.name, "key": student_key})
        return parse_result(serialized) if serialized else None

    def iterate_results(self) -> Iterator[GradingResult]:
        query = text("SELECT student FROM aiclab_result WHERE assignment = :name ORDER BY student")
        student_keys = self.session.scalars(query, {"name": self.name}).all()
        return filter(None, map(self.get_result, student_keys))

    def find_submitted_notebook_id(self, student_key: str) -> str | None:
        return self.session.scalar(
            select(api.SubmittedNotebook.id)
            .join(api.SubmittedAssignment)
            .where(api.SubmittedNotebook.notebook_id == self.notebook_id)
            .where(api.SubmittedAssignment.student_id == student_key)
        )

    def get_grades_and_comments(
        self, submitted_notebook_id: str | None
    ) -> tuple[dict[str, api.Grade], dict[str, api.Comment]]:
        """Return a submission's grades and comments, each keyed by cell name."""
        grades = self.session.query(api.Grade).filter_by(notebook_id=submitted_notebook_id)
        comments = self.session.query(api.Comment).filter_by(notebook_id=submitted_notebook_id)
        return (
            {self.grade_names[grade.cell_id]: grade for grade in grades},
            {self.comment_names[comment.cell_id]: comment for comment in comments},
        )

    def _add_submission(self, result: GradingResult) -> str:
        """Insert a submission, and its student if new. Return the submitted notebook's ID."""
        key = result.student_key
        if not self.session.scalar(select(api.Student.id).filter_by(id=key)):
            # formgrader writes names into its pages unescaped.
            name = "".join(c for c in result.student_name if c.isalnum() or c in " .,-") or None
            self.session.add(api.Student(id=key, last_name=name, lms_user_id=key))
        submission = api.SubmittedAssignment(assignment_id=self.assignment_id, student_id=key)
        notebook = api.SubmittedNotebook(
            id=api.new_uuid(), notebook_id=self.notebook_id, assignment=submission
        )
        self.session.add(notebook)
        return notebook.id

    def save_result(self, result: GradingResult) -> None:
        key = result.student_key
        previous = self.get_result(key)
        result.cleared_marks = dict(previous.cleared_marks) if previous else {}
        notebook_id = self.find_submitted_notebook_id(key) or self._add_submission(result)
        grades, comments = self.get_grades_and_comments(notebook_id)
        if previous:
            flag_changed_id(result, previous, any(map(has_manual_mark, grades.values())))
        for cell_id, name in self.comment_names.items():
            if name not in comments:
                self.session.add(api.Comment(cell_id=cell_id, notebook_id=notebook_id))
        for cell_id, name in self.grade_names.items():
            if name not in grades:
                grades[name] = api.Grade(cell_id=cell_id, notebook_id=notebook_id)
                self.session.add(grades[name])
            update_grade(grades[name], self.specs[name], result, previous)
        self.session.execute(
            text("REPLACE INTO aiclab_result VALUES (:name, :key, :result)"),
            {"name": self.name, "key": key, "result": serialize_result(result)},
        )
        self.session.commit()
