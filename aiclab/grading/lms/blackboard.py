"""Blackboard Learn: `TITLE_USERNAME_attempt_TIME_FILENAME`, and a .txt receipt for each attempt.

TITLE and USERNAME may both contain underscores. The receipts, or else the prefix that all entries
share, say where one ends.
"""

import re
from itertools import takewhile

from aiclab.grading.lms.entries import (
    AmbiguousLayoutError,
    Entry,
    Layout,
    Origin,
    match_top_level,
    parse_timestamp,
)

SYSTEM = "Blackboard"
PATTERN = re.compile(
    r"(?P<prefix>.+?_.+?)_attempt_(?P<date>\d{4}-\d\d-\d\d)-(?P<time>\d\d-\d\d-\d\d)"
    r"(?:_.+|(?P<receipt>\.txt))"
)
RECEIPT_HEADER = re.compile(r"[^:\n]+: *(?P<name>.*?) *\((?P<username>[^()\n]+)\)\s*$", re.M)


def is_receipt(entry: Entry) -> bool:
    return bool((match := PATTERN.fullmatch(entry.name)) and match["receipt"])


def match_entries(entries: list[Entry]) -> list[Entry]:
    return list(match_top_level(PATTERN, entries))


def read_layout(entries: list[Entry]) -> Layout:
    matches = match_top_level(PATTERN, entries)
    titles, names = set(), {}
    for entry, match in matches.items():
        header = RECEIPT_HEADER.match(entry.read_text(1000)) if match["receipt"] else None
        if header and match["prefix"].endswith(f"_{header['username']}"):
            titles.add(match["prefix"].removesuffix(header["username"]))
            names[header["username"]] = header["name"]
    prefixes = sorted({match["prefix"] for match in matches.values()})
    token_columns = zip(*(prefix.split("_")[:-1] for prefix in prefixes), strict=False)
    shared_columns = takewhile(lambda tokens: len(set(tokens)) == 1, token_columns)
    common_prefix = "".join(f"{tokens[0]}_" for tokens in shared_columns)
    title = min(titles, default=common_prefix)
    if not title or len(titles) > 1 or not common_prefix.startswith(title):
        raise AmbiguousLayoutError(
            f"{prefixes[0]} and {prefixes[-1]} are from different Blackboard assignments."
        )
    origins = {
        entry: Origin(
            SYSTEM,
            username := match["prefix"].removeprefix(title),
            match.string,
            name=names.get(username, ""),
            submitted_at=parse_timestamp(f"{match['date']} {match['time'].replace('-', ':')}"),
        )
        for entry, match in matches.items()
    }
    return Layout(SYSTEM, "the username", origins)
