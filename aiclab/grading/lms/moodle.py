"""Moodle: `NAME_NUMBER_assignsubmission_PLUGIN`, as a directory or as a file name's prefix.

NUMBER is a participant number or, in a group assignment, a group ID. The default group has none.
"""

import re

from aiclab.grading.lms.entries import Entry, Layout, Origin

SYSTEM = "Moodle"
PATTERN = re.compile(r"(?P<name>.*?)(?:_(?P<number>[0-9]+))?_assignsubmission_[a-z]+.*")
# Older versions write `Group A-Ann Smith` for each member, with a participant number.
GROUP_NAME = re.compile(r"(?i)([^-]* )?(team|groupe?|gruppe|grupo|equipo|pair)(?![a-z])-?[^-]*")


def match_path(entry: Entry) -> re.Match[str] | None:
    return next(filter(None, map(PATTERN.fullmatch, entry.parts)), None)


def match_entries(entries: list[Entry]) -> list[Entry]:
    top_level = {entry.parts[0] for entry in entries if entry.parts[1:] or entry.is_gradable}
    is_wrapped = len(top_level) == 1 and not PATTERN.fullmatch(top_level.pop())
    return [] if is_wrapped else [entry for entry in entries if match_path(entry)]


def read_layout(entries: list[Entry]) -> Layout:
    matches = {entry: match for entry in entries if (match := match_path(entry))}
    submitters = {(match["name"], match["number"]) for match in matches.values()}
    group_count = sum(bool(GROUP_NAME.fullmatch(name)) for name, _ in submitters)
    is_group = 2 * group_count >= len(submitters) or any(not number for _, number in submitters)
    prefix = "group " if is_group else ""
    origins = {
        entry: Origin(
            SYSTEM,
            prefix + match["number"] if match["number"] else match["name"],
            match.string,
            name=match["name"],
            is_group=is_group,
            gradebook_id=(match["number"] or "") if is_group else "",
        )
        for entry, match in matches.items()
    }
    identifier = "the participant number (in a group assignment, the group ID)"
    return Layout(SYSTEM, "the group ID" if is_group else identifier, origins)
