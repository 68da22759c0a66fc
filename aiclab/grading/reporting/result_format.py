"""The JSON in the gradebook's `aiclab_result` table."""

import json
import re

from aiclab.grading.json_utils import Json
from aiclab.grading.limits import Limits
from aiclab.grading.notes import Note, NoteKind
from aiclab.grading.partial_credit import FaultKind, Part
from aiclab.grading.reporting.result import GradingResult
from aiclab.grading.scoring.rule_check import LocatedFinding
from aiclab.grading.scoring.score import Score
from aiclab.grading.versioning import Codec, Schema

LIMITS_CODEC = Codec(Limits, timeout_seconds="timeout_seconds", memory_megabytes="memory_megabytes")
NOTE_CODEC = Codec(Note, text="text", needs_review="needs_review", kind="kind")
PART_CODEC = Codec(Part, points="points", claim="claim", fault="fault", hint="hint")
SCORE_CODEC = Codec(
    Score, marks="marks", passed="passed", parts="parts", reason="reason", mistakes="mistakes"
)
FINDING_CODEC = Codec(
    LocatedFinding,
    rule="rule",
    severity="severity",
    location="location",
    quote="quote",
    explanation="explanation",
    suggestion="suggestion",
)
RESULT_CODEC = Codec(
    GradingResult,
    student="student",
    student_key="student_key",
    student_name="student_name",
    submission_digest="submission_digest",
    grader_digest="cache_key",
    exceeded_limits="exceeded_limits",
    failure="failure",
    notes="notes",
    scores="scores",
    findings="findings",
    student_ids="student_ids",
    previous_student_ids="previous_student_ids",
    answer_digests="answer_digests",
    cleared_marks="cleared_marks",
    written_answers="written_answers",
    lms_system="lms_system",
    submitted_at="submitted_at",
)


def _rename_keys(document: Json, **new_keys: str) -> Json:
    return {new_keys.get(key, key): value for key, value in document.items()}


def _upgrade_from_v1(document: Json) -> Json:
    """Version 1 stored attribute names, and `repr(Limits)` or an empty string."""
    limits = re.fullmatch(r"Limits\(seconds=(.+), megabytes=(.+)\)", document["limits"])
    return _rename_keys(
        document,
        key="student_key",
        name="student_name",
        work="submission_digest",
        terms="grader_digest",
        ids="student_ids",
        answers="answer_digests",
        cleared="cleared_marks",
    ) | {
        "exceeded_limits": limits
        and {"timeout_seconds": float(limits[1]), "memory_megabytes": float(limits[2])},
        "notes": [_rename_keys(note, review="needs_review") for note in document["notes"]],
        "findings": [_rename_keys(finding, place="location") for finding in document["remarks"]],
    }


RESULT_SCHEMA = Schema(_upgrade_from_v1)


def serialize_result(result: GradingResult) -> str:
    document = RESULT_CODEC.encode(
        result,
        exceeded_limits=LIMITS_CODEC.encode,
        notes=NOTE_CODEC.encode_list,
        findings=FINDING_CODEC.encode_list,
        scores=lambda scores: {
            name: SCORE_CODEC.encode(score, parts=PART_CODEC.encode_list)
            for name, score in scores.items()
        },
    )
    return json.dumps(RESULT_SCHEMA.add_version(document))


def _parse_note_kind(value: str) -> NoteKind:
    """A new kind needs no new schema version, so an unknown one is not an error."""
    return NoteKind(value) if value in NoteKind else NoteKind.OTHER


def _decode_parts(documents: list[Json]) -> list[Part]:
    return [PART_CODEC.decode(document, fault=FaultKind) for document in documents]


def parse_result(text: str) -> GradingResult:
    return RESULT_CODEC.decode(
        RESULT_SCHEMA.upgrade_document(json.loads(text), "A result in the gradebook"),
        exceeded_limits=LIMITS_CODEC.decode,
        notes=lambda notes: [NOTE_CODEC.decode(note, kind=_parse_note_kind) for note in notes],
        findings=FINDING_CODEC.decode_list,
        scores=lambda scores: {
            name: SCORE_CODEC.decode(score, parts=_decode_parts) for name, score in scores.items()
        },
    )
