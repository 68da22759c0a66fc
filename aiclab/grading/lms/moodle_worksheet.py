"""Moodle's offline grading worksheet, and the names in its zip of feedback files.

The headings are in the teacher's language, so columns are found by position and content.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import override

from aiclab.errors import AiclabError
from aiclab.grading.lms import moodle
from aiclab.grading.lms.entries import Origin, group_values
from aiclab.grading.lms.roster import Enrollment, Roster, parse_number, split_words

IDENTIFIER = re.compile(r"(?P<prefix>\D+)(?P<number>\d+)")
LATENESS = re.compile(r".* - (?P<duration>\d[\w ]*) late\b.*")  # in the English Status column
TIME = re.compile(r".*\d{4}.*\d:\d\d.*")


@dataclass(frozen=True)
class MoodleRoster(Roster):
    system = moodle.SYSTEM

    @cached_property
    def enrollments_by_group(self) -> dict[tuple[str, ...], set[Enrollment]]:
        """The Group column, if there is one, lies between the name and the grade."""
        return group_values(
            (split_words(cell), enrollment)
            for enrollment in self.enrollments
            for cell in enrollment.cells[2 : self.grade_index]
            if cell
        )

    @override
    def find_enrollments(self, origin: Origin) -> list[Enrollment]:
        """A group's ID can equal someone's participant number, so the name must agree too."""
        matches = super().find_enrollments(origin)
        if origin.system != self.system:
            return matches
        words = split_words(origin.name)
        for enrollment in matches:
            known_words = split_words(f"{enrollment.name} {enrollment.cells[0]}")
            if set(words) <= set(known_words):
                return matches
        if members := self.enrollments_by_group.get(words):
            return list(members)
        return [e for e in matches if set(words) & set(split_words(e.name))]

    @override
    def build_upload_rows(self, grades: Mapping[str, float]) -> list[list[str]]:
        """Moodle skips an empty grade, and one above the maximum."""
        rows, max_grade = [list(self.header)], parse_number(self.max_grade)
        for enrollment in self.enrollments:
            rows.append(row := list(enrollment.cells))
            grade = grades.get(enrollment.lms_id)
            row[self.grade_index] = (
                "" if grade is None else self.format_grade(min(grade, max_grade or grade))
            )
        return rows

    @override
    def make_feedback_name(self, enrollment: Enrollment, origins: Iterable[Origin]) -> str | None:
        """Moodle splits the directory's name at underscores, and ignores the first part."""
        name = " ".join(re.findall(r"[^\W_]+", enrollment.name)) or "Participant"
        return f"{name}_{enrollment.lms_id}_assignsubmission_file/"


def find_grade_column(header: list[str], rows: list[list[str]]) -> int:
    """The Grade column precedes Maximum Grade, which holds one number such as 25.00."""
    if "Grade" in header and "Scale" not in header:
        return header.index("Grade")
    for index in range(len(header) - 1, 1, -1):
        values = {row[index] for row in rows}
        if len(values) == 1 and parse_number(values.pop()):
            return index - 1
    raise AiclabError(
        "The Moodle worksheet has no maximum grade. Set the assignment's grade type to Point, "
        "and download the worksheet again."
    )


def parse_roster(rows: list[list[str]]) -> MoodleRoster | None:
    header, *records = rows
    matches = [match for row in records if (match := IDENTIFIER.fullmatch(row[0]))]
    is_worksheet = len(header) >= 3 and not IDENTIFIER.fullmatch(header[0])
    if not is_worksheet or len(matches) < len(records) or len({m["prefix"] for m in matches}) != 1:
        return None
    grade_index = find_grade_column(header, records)
    # Under blind marking, the status follows the identifier. Statuses repeat, and names rarely do.
    has_names = header[1] != "Status" and 2 * len({row[1] for row in records}) > len(records)
    enrollments = []
    for match, row in zip(matches, records, strict=True):
        details = row[2:grade_index]
        lateness = next(filter(None, map(LATENESS.fullmatch, row[1:grade_index])), None)
        # The submission's time is the first. A grade's time alone means no submission.
        times = [cell for cell in row[grade_index:] if cell == "-" or TIME.fullmatch(cell)]
        enrollments.append(
            Enrollment(
                match["number"],
                row[1] if has_names else "",
                tuple(cell for cell in details if re.fullmatch(r"\S*[\d@]\S*", cell)),
                tuple(row),
                submitted_at=times[0].removeprefix("-") if len(times) > 1 else "",
                lateness=lateness["duration"] if lateness else "",
            )
        )
    max_grade = "".join(records[0][grade_index + 1 : grade_index + 2])
    max_grade = max_grade if parse_number(max_grade) else ""
    return MoodleRoster(tuple(header), tuple(enrollments), grade_index, max_grade, ",")
