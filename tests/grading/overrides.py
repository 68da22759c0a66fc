"""Reports that the rule checker flags, and a marker's overrides of their marks."""

from contextlib import closing

from nbgrader.api import Gradebook

from tests.grading import quiz

VIOLATION = "Elevation is significant (p < 0.001)."
AMBIGUOUS = (
    "On held-out data that played no part in choosing the model or its terms, and that we "
    "collected in the following winter at twelve other sites, elevation is significant (p = 0.01)."
)


def set_grade(output_directory, student, cell, score, *, extra_credit=None, comment=None):
    """Store what formgrader's handlers store."""
    with closing(Gradebook(f"sqlite:///{output_directory / 'gradebook.db'}")) as gradebook:
        grade = gradebook.find_grade(cell, "quiz", "quiz", student)
        grade.manual_score, grade.extra_credit = score, extra_credit
        grade.needs_manual_grade = False
        if comment:
            gradebook.find_comment(cell, "quiz", "quiz", student).manual_comment = comment
        gradebook.db.commit()


def make_notebook(course, student, sentence=""):
    return quiz.StudentNotebook(course, student, report=f"{quiz.GOOD_REPORT} {sentence}")
