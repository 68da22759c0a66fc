"""A Gradescope export: a directory a submission, and a YAML file that names its submitters."""

import re
from collections import Counter

import yaml

from aiclab.grading import limits
from aiclab.grading.lms.entries import (
    AmbiguousLayoutError,
    Entry,
    Layout,
    Origin,
    parse_timestamp,
)

SYSTEM = "Gradescope"
METADATA_FILE = "submission_metadata.yml"
DIRECTORY = re.compile(r"submission_[0-9]{5,}")
IDENTIFIERS = (":sid", ":email", ":name")


def match_entries(entries: list[Entry]) -> list[Entry]:
    if any(entry.parts == (METADATA_FILE,) for entry in entries):
        return [e for e in entries if e.parts[0].startswith("submission_")]
    return [entry for entry in entries if entry.parts[1:] and DIRECTORY.fullmatch(entry.parts[0])]


def parse_metadata(text: str) -> dict[str, Origin]:
    """Name each submitter by the first of `IDENTIFIERS` that nobody else has."""
    # The base loader keeps every scalar a string, so the ID 00123 keeps its zeros.
    records = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    counts = Counter(
        (field, submitter.get(field))
        for record in records.values()
        for submitter in record[":submitters"]
        for field in IDENTIFIERS
    )

    def get_identifier(submitter: dict[str, str]) -> str:
        for field in IDENTIFIERS:
            if submitter.get(field) and counts[field, submitter[field]] == 1:
                return submitter[field]
        raise AmbiguousLayoutError(f"{METADATA_FILE} lists {submitter[':name']} more than once.")

    return {
        directory: Origin(
            SYSTEM,
            "+".join(sorted(map(get_identifier, submitters))),
            directory,
            name=", ".join(submitter.get(":name", "") for submitter in submitters),
            submitted_at=parse_timestamp(record.get(":created_at", "")),
            is_group=len(submitters) > 1,
        )
        for directory, record in records.items()
        if (submitters := record[":submitters"])
    }


def read_layout(entries: list[Entry]) -> Layout:
    texts = (e.read_text(limits.MAX_NOTEBOOK_BYTES) for e in entries if e.parts == (METADATA_FILE,))
    try:
        origins = parse_metadata(next(texts, ""))
    except (yaml.YAMLError, LookupError, TypeError, AttributeError) as error:
        raise AmbiguousLayoutError(
            f"This Gradescope export has no readable {METADATA_FILE} to name its students."
        ) from error
    submitted = [entry for entry in entries if entry.parts[1:] or entry.is_gradable]
    if unlisted := [entry.parts[0] for entry in submitted if entry.parts[0] not in origins]:
        raise AmbiguousLayoutError(f"{METADATA_FILE} names no submitter for {unlisted[0]}.")
    identifier = "the student ID, or else the email address or name"
    return Layout(SYSTEM, identifier, {entry: origins[entry.parts[0]] for entry in submitted})
