"""Join the graded submissions to the roster, and note where the two disagree."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from aiclab.errors import AiclabError
from aiclab.grading.lms import canvas, moodle
from aiclab.grading.lms.entries import Origin, group_values
from aiclab.grading.lms.roster import Enrollment, Roster, normalize_identifier
from aiclab.grading.notes import Note, NoteKind
from aiclab.grading.reporting.result import GradingResult


@dataclass(frozen=True)
class RosterMatch:
    """The students who get one submission's mark. There are none if its submitter is in doubt."""

    enrollments: list[Enrollment]
    notes: list[Note]
    has_unlisted_members: bool = False  # One student stands for a group, as in Canvas.

    @property
    def name(self) -> str:
        """The roster's name for an individual, or empty."""
        is_individual = len(self.enrollments) == 1 and not self.has_unlisted_members
        return self.enrollments[0].name if is_individual else ""


def check_same_system(roster: Roster, system: str) -> None:
    """One system's numbers would match other students in the other's roster."""
    if system in (canvas.SYSTEM, moodle.SYSTEM) and system != roster.system:
        raise AiclabError(
            f"The submissions are from {system}, but --roster is from {roster.system}. Give the "
            f"class list from {system}."
        )


def iterate_id_notes(
    typed_ids: list[str], enrollments: list[Enrollment], roster: Roster
) -> Iterator[Note]:
    """Note each typed ID that the roster contradicts. An email alone contradicts no number."""
    identifiers = [text for enrollment in enrollments for text in enrollment.identifiers]
    has_number = any("@" not in text for text in identifiers)
    for typed_id in typed_ids:
        alias = normalize_identifier(typed_id)
        if any(alias in {e.lms_id, *e.aliases} for e in enrollments):
            continue
        if owners := roster.enrollments_by_alias.get(alias):
            names = ", ".join(sorted(owner.name or owner.lms_id for owner in owners))
            yield Note(f"The typed ID {typed_id} belongs to {names} in the roster.", True)
        elif has_number:
            yield Note(f"The typed ID {typed_id} is not the roster's {identifiers[0]}.", True)


def match_results(
    results: Iterable[GradingResult], roster: Roster, default_system: str
) -> dict[str, RosterMatch]:
    """Match each result, by `student_key`. `default_system` is for results that record none."""
    submitters = {}
    for result in results:
        origin = Origin(
            result.lms_system or default_system, result.student, "", result.student_name
        )
        submitters[result.student_key] = origin, result.student_ids, roster.find_enrollments(origin)
    # An assignment is for groups or it is not. A minority of such names are changed ones.
    votes = [roster.is_group_name(o.name, found[0]) for o, _, found in submitters.values() if found]
    is_group = 2 * sum(votes) > len(votes)
    matches = {}
    for key, (_, typed_ids, enrollments) in submitters.items():
        if is_group:  # The ID may be any member's.
            known_ids = roster.enrollments_by_alias.keys() | roster.enrollments_by_id.keys()
            typed_ids = [text for text in typed_ids if normalize_identifier(text) not in known_ids]
        notes = list(iterate_id_notes(typed_ids, enrollments, roster))
        if not enrollments:
            notes = [Note("Not in the roster, so not in the upload.", needs_review=True)]
        elif lateness := enrollments[0].lateness:
            notes.append(Note(f"Submitted {lateness} late.", kind=NoteKind.LATE))
        matches[key] = RosterMatch(enrollments, notes, is_group)
    pairs = ((e, key) for key, match in matches.items() for e in match.enrollments)
    for enrollment, keys in group_values(pairs).items():
        for key in keys if len(keys) > 1 else ():
            names = " and ".join(sorted(submitters[other][0].student for other in keys))
            text = f"{names} are one student in the roster, so neither is in the upload."
            matches[key].enrollments.remove(enrollment)
            matches[key].notes.append(Note(text, needs_review=True))
    return matches
