"""Canvas's gradebook export, its import, and the names that Re-Upload Submissions reads."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import override

from aiclab.errors import AiclabError, format_list
from aiclab.grading.lms import canvas
from aiclab.grading.lms.entries import Origin
from aiclab.grading.lms.roster import Enrollment, Roster, parse_number, split_words

ASSIGNMENT_HEADING = re.compile(r"(?P<title>.*) \(\d+\)")
HOMEWORK_WORDS = re.compile(r"\b(?:home ?work|assignment|problem set)(?: no)?\b")


@dataclass(frozen=True)
class CanvasRoster(Roster):
    system = canvas.SYSTEM

    @override
    def is_group_name(self, name: str, enrollment: Enrollment) -> bool:
        """Canvas joins the words of a student's name. A group's name lacks some of them."""
        letters = "".join(split_words(name))
        words = split_words(enrollment.name)
        return bool(letters) and 2 * sum(word in letters for word in words) < len(words)

    @override
    def build_upload_rows(self, grades: Mapping[str, float]) -> list[list[str]]:
        """Omit other assignments and unfinished rows: Canvas would import a blank or stale cell."""
        count = self.header.index("Section") + 1
        rows = [[*self.header[:count], self.header[self.grade_index]]]
        if self.max_grade:
            rows.append(["    Points Possible", *[""] * (count - 1), self.max_grade])
        for enrollment in self.enrollments:
            is_excused = enrollment.cells[self.grade_index].upper() == "EX"
            if enrollment.lms_id in grades and not is_excused:
                grade = self.format_grade(grades[enrollment.lms_id])
                rows.append([*enrollment.cells[:count], grade])
        return rows

    @override
    def make_feedback_name(self, enrollment: Enrollment, origins: Iterable[Origin]) -> str | None:
        """Canvas reads the first two numbers between underscores as the user and file IDs."""
        for origin in origins:
            if origin.system == self.system and origin.file_id:
                name = "".join(filter(str.isalpha, origin.name)) or "student"
                return f"{name}_{origin.student}_{origin.file_id}_"
        return None


def normalize_title(title: str) -> str:
    """Spell "HW2", "Homework #02" and "Assignment 2" alike, as " hw 2 "."""
    words = (word.lstrip("0") or "0" for word in split_words(title))
    return HOMEWORK_WORDS.sub("hw", f" {' '.join(words)} ")


def find_grade_column(header: list[str], assignment_name: str, column: str | None) -> int:
    """Find the column named `column`, or else the only one whose title has `assignment_name`."""
    matches = {index: ASSIGNMENT_HEADING.fullmatch(text) for index, text in enumerate(header)}
    titles = {index: match["title"] for index, match in matches.items() if match}
    if column:
        indices = [i for i, text in enumerate(header) if column in (text, titles.get(i))]
    else:
        name = normalize_title(assignment_name)
        indices = [i for i, title in titles.items() if normalize_title(title) == name]
        indices = indices or [i for i, title in titles.items() if name in normalize_title(title)]
    if len(indices) != 1 or indices[0] <= header.index("Section"):
        headings = format_list([repr(header[index]) for index in titles], 30) or "none"
        raise AiclabError(
            f"Cannot tell which column of the Canvas export is {column or assignment_name!r}. Name "
            f"it with --column. The assignments in the export are: {headings}."
        )
    return indices[0]


def parse_roster(
    rows: list[list[str]], delimiter: str, assignment_name: str, column: str | None
) -> CanvasRoster | None:
    header = rows[0]
    if not ("Section" in header[2:] and "ID" in header[: header.index("Section")]):
        return None
    id_index, grade_index = header.index("ID"), find_grade_column(header, assignment_name, column)
    identifier_indices = [i for i, text in enumerate(header) if re.fullmatch(r"SIS \w+ ID", text)]
    enrollments = tuple(
        Enrollment(
            row[id_index],
            ", ".join(row[:id_index]),  # An export can have separate last and first names.
            tuple(row[index] for index in identifier_indices if row[index]),
            tuple(row),
        )
        for row in rows[1:]
        if row[id_index] and row[0] not in ("Student, Test", "Test Student")
    )
    maxima = [row[grade_index] for row in rows[1:] if not row[id_index]]
    max_grade = next((text for text in maxima if parse_number(text) is not None), "")
    return CanvasRoster(tuple(header), enrollments, grade_index, max_grade, delimiter)
