"""Canvas: `NAME[_LATE]_USERID_FILEID_FILENAME`, or `[LATE_]anon_ANONID_FILEID_FILENAME`.

A group's NAME may end in a number (`team_1`) and FILENAME may start with one, so three numbers in
a row have two parses. The rest of the download decides between them.
"""

import re
from collections import Counter
from collections.abc import Callable

from aiclab.grading.lms.entries import (
    AmbiguousLayoutError,
    Entry,
    Layout,
    Origin,
    group_values,
)

SYSTEM = "Canvas"
ID = r"[1-9][0-9]{0,18}"
FILE = rf"(?:(?P<file_id>{ID})_.+|(?:text|link)\.html)"
ANONYMOUS = re.compile(rf"(?P<name>)(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]{{5}})_{FILE}")
NAMED, NUMBERED = (
    re.compile(rf"(?P<name>[^\sA-Z]*?{suffix})_(?P<late>LATE_|late_)?(?P<user>{ID})_{FILE}")
    for suffix in ("", "_[0-9]+")
)
GROUP_NAME = re.compile(r"(team|group[es]?|grp|gruppe|grupo|equipo|pair|project|lab|section)$")


def parse_student_filename(entry_name: str) -> list[Origin]:
    """Return each valid parse of `entry_name`, the one with the shorter NAME first."""
    if not (first := ANONYMOUS.fullmatch(entry_name) or NAMED.fullmatch(entry_name)):
        return []
    if re.fullmatch(r"20\d\d_1?\d", f"{first['user']}_{first['file_id']}"):  # A year and a month.
        return []
    matches = [first]
    second = NUMBERED.fullmatch(entry_name)
    if second and first.re is NAMED and second["name"] == f"{first['name']}_{first['user']}":
        matches = [second] if second["late"] else [first, second]
    return [
        Origin(
            SYSTEM,
            match["user"],
            entry_name,
            name=match["name"],
            file_id=match["file_id"] or "",
            is_late=bool(match["late"]),
        )
        for match in matches
    ]


def resolve_parses(parses: dict[str, list[Origin]]) -> dict[str, Origin]:
    """Choose a parse of each entry name, by the first test that exactly one of them passes."""
    certain = [options[0] for options in parses.values() if len(options) == 1]
    known_users = {(origin.name, origin.student) for origin in certain}
    file_ids = sorted(int(origin.file_id) for origin in certain if origin.file_id)
    median_file_id = file_ids[len(file_ids) // 2] if file_ids else 0
    id_counts = Counter(origin.file_id for options in parses.values() for origin in options)
    shortest = [options[0] for options in parses.values()]
    numbers_by_name = group_values((origin.name, origin.student) for origin in shortest)
    names_by_number = group_values((origin.student, origin.name) for origin in shortest)
    first_id_counts = Counter(origin.file_id for origin in shortest)
    tests: list[Callable[[Origin], bool]] = [
        lambda origin: (origin.name, origin.student) in known_users,
        # File IDs are sequential, so those of one assignment have the same magnitude.
        lambda origin: median_file_id / 2 < int(origin.file_id or 0) < median_file_id * 2,
    ]

    def choose_parse(short: Origin, numbered: Origin) -> Origin:
        for test in tests:
            if test(short) != test(numbered):
                return short if test(short) else numbered
        is_shared = len(numbers_by_name[short.name]) > 1 or len(names_by_number[short.student]) > 1
        is_group = is_shared or GROUP_NAME.search(short.name)
        if first_id_counts[short.file_id] > 1 or (is_group and len(short.student) <= 3):
            return numbered
        if len(short.student) > 1 or id_counts[numbered.file_id] > 1:
            return short
        raise AmbiguousLayoutError(
            f"{short.entry_name} could be from Canvas user {short.student} or {numbered.student}."
        )

    return {
        name: choose_parse(*options) if options[1:] else options[0]
        for name, options in parses.items()
    }


def check_not_course_code(uploads: list[Origin]) -> None:
    """Refuse `stat_301_STUDENT_hw2.ipynb`, which parses as many uploads by user 301."""
    users = {origin.student for origin in uploads}
    if not users or len(uploads) < 2 * len(users):
        return
    file_names = {(o.student, o.entry_name.partition(f"_{o.file_id}_")[2]) for o in uploads}
    has_code_lengths = all(len(o.student) <= 4 and len(o.file_id) >= 6 for o in uploads)
    if len(file_names) < len(uploads) or has_code_lengths or len(uploads) > 3 * len(users):
        first, second = sorted(uploads, key=lambda origin: origin.student)[:2]
        raise AmbiguousLayoutError(
            f"{first.entry_name} and {second.entry_name} could be from one Canvas user, "
            f"{first.student}, or from different students."
        )


def match_entries(entries: list[Entry]) -> list[Entry]:
    matched = [entry for entry in entries if parse_student_filename(entry.parts[0])]
    # Canvas writes no directories, though an instructor may have extracted a student's zip.
    return matched if any(len(entry.parts) == 1 for entry in matched) else []


def read_layout(entries: list[Entry]) -> Layout | None:
    """Return None if the numbers are not user IDs, as with `ann_301_2027_hw2.ipynb`."""
    origins = resolve_parses({e.parts[0]: parse_student_filename(e.parts[0]) for e in entries})
    names_by_user = group_values((origin.student, origin.name) for origin in origins.values())
    if conflicts := {user: names for user, names in names_by_user.items() if len(names) > 1}:
        if 2 * sum(map(len, conflicts.values())) > sum(map(len, names_by_user.values())):
            return None
        user, names = conflicts.popitem()
        raise AmbiguousLayoutError(f"Canvas user {user} is named {' and '.join(sorted(names))}.")
    gradable_names = {entry.parts[0] for entry in entries if entry.is_gradable}
    check_not_course_code([origins[name] for name in sorted(gradable_names)])
    is_anonymous = all(map(ANONYMOUS.fullmatch, origins))
    identifier = "the anonymous ID" if is_anonymous else "the user ID (for a group, one member's)"
    return Layout(SYSTEM, identifier, {entry: origins[entry.parts[0]] for entry in entries})
