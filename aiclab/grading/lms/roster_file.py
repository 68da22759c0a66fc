"""Read the file given to `--roster`, and decide which LMS exported it."""

import csv
import io
from collections import Counter
from pathlib import Path

lazy import chardet

from aiclab.errors import AiclabError
from aiclab.grading.limits import MB
from aiclab.grading.lms import canvas_gradebook, moodle_worksheet
from aiclab.grading.lms.roster import Roster

MAX_ROSTER_BYTES = 50 * MB
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")  # what the LMSs and Excel write


def read_roster(path: Path, assignment_name: str, column: str | None = None) -> Roster:
    """Read a Canvas export or a Moodle worksheet, as downloaded or as a spreadsheet saves it."""
    if path.stat().st_size > MAX_ROSTER_BYTES:
        raise AiclabError(f"--roster {path} is over the limit of {MAX_ROSTER_BYTES // MB} MB.")
    content = path.read_bytes()
    encoding = chardet.detect(content, include_encodings=ENCODINGS)["encoding"]
    text = content.decode(encoding or "utf-8", "replace")
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    csv.field_size_limit(MAX_ROSTER_BYTES)  # A worksheet can hold students' online text.
    reader = csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), delimiter=delimiter)
    rows = [cells for row in reader if any(cells := [cell.strip() for cell in row])]
    rows = [(row + [""] * len(rows[0]))[: len(rows[0])] for row in rows]
    roster = len(rows) > 1 and (
        canvas_gradebook.parse_roster(rows, delimiter, assignment_name, column)
        or moodle_worksheet.parse_roster(rows)
    )
    if not roster or not roster.enrollments:
        raise AiclabError(
            f"--roster {path} is not a class list that aiclab knows. Give the CSV from Canvas's "
            "Grades > Export, or from the Moodle assignment's Download grading worksheet."
        )
    [(lms_id, count)] = Counter(e.lms_id for e in roster.enrollments).most_common(1)
    if count > 1:
        raise AiclabError(f"--roster {path} has {count} rows with the ID {lms_id!r}. Keep one.")
    return roster
