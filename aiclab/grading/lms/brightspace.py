"""Brightspace: `USER-ASSIGNMENT - NAME - TIME`, as a directory or as a file name's prefix."""

import re
from contextlib import suppress
from datetime import datetime

from aiclab.grading.lms.entries import (
    AmbiguousLayoutError,
    Entry,
    Layout,
    Origin,
    match_top_level,
)

SYSTEM = "Brightspace"
FIELD = r"(?:(?! - ).)*"
PATTERN = re.compile(
    rf"(?P<first>\d+)-(?P<second>\d+) - (?P<name>.+?) - (?P<time>{FIELD}\b20\d\d\b{FIELD})( - .*)?"
)


def parse_time(text: str) -> datetime | None:
    """Parse `Oct 1, 2026 1110 PM` or `1 October 2026 2310`. Other languages give None."""
    text = re.sub(r"([A-Za-z]{3})[a-z]*", r"\1", re.sub(r"[,.]", "", " ".join(text.split())))
    # Without a separator, strptime would read 110 as 11:00.
    text = re.sub(r"(\d{1,2})[:_]?(\d\d) ?([APap][Mm])?$", r"\1:\2\3", text)
    for date_format in ("%b %d %Y", "%d %b %Y", "%Y-%m-%d"):
        for time_format in ("%I:%M%p", "%H:%M"):
            with suppress(ValueError):
                return datetime.strptime(text, f"{date_format} {time_format}")
    return None


def match_entries(entries: list[Entry]) -> list[Entry]:
    return list(match_top_level(PATTERN, entries))


def read_layout(entries: list[Entry]) -> Layout:
    matches = match_top_level(PATTERN, entries)
    varying = [
        field
        for field in ("first", "second", "name")
        if len({match[field] for match in matches.values()}) > 1
    ]
    # The assignment's number is the one that every entry shares.
    if "second" in varying and varying != ["second", "name"]:
        raise AmbiguousLayoutError("The files are from more than one Brightspace assignment.")
    origins = {
        entry: Origin(
            SYSTEM,
            match["second" if "second" in varying else "first"],
            match.string,
            name=match["name"],
            submitted_at=parse_time(match["time"]),
        )
        for entry, match in matches.items()
    }
    return Layout(SYSTEM, "the user ID", origins)
