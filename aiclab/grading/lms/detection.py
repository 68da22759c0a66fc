"""Decide the layout once for a whole download."""

from collections.abc import Iterable
from dataclasses import replace

from aiclab.grading.lms import (
    blackboard,
    brightspace,
    canvas,
    exchange,
    gradescope,
    moodle,
    plain,
)
from aiclab.grading.lms.entries import AmbiguousLayoutError, Entry, Layout

# A tie goes to the earlier system. Canvas is last: other systems' names can match its pattern.
SYSTEMS = (gradescope, blackboard, moodle, brightspace, canvas)
INDEX_FILES = (gradescope.METADATA_FILE, "index.html")
MAX_WRAPPER_DEPTH = 10


def count_top_level(entries: Iterable[Entry]) -> int:
    return len({entry.parts[0] for entry in entries})


def detect_lms(entries: list[Entry]) -> Layout | None:
    """Return the layout of the system that matches most entries, plus any manually added files."""
    matches = {system: system.match_entries(entries) for system in SYSTEMS}
    system = max(matches, key=lambda system: len(matches[system]))
    if not (matched := set(matches[system])):
        return None
    unmatched = [entry for entry in entries if entry not in matched]
    added = [entry for entry in unmatched if entry.is_gradable]
    for other in SYSTEMS:
        if foreign := other.match_entries(added):
            raise AmbiguousLayoutError(
                f"{matches[system][0].parts[0]} is named as in {system.SYSTEM}, but "
                f"{foreign[0].parts[0]} as in {other.SYSTEM}."
            )
    # A plain file can match Canvas's pattern by chance, so that takes a majority.
    majority = count_top_level(matched) - count_top_level(added) if system is canvas else 1
    if majority < 0 or not (layout := system.read_layout(matches[system])):
        return None
    if majority == 0:
        raise AmbiguousLayoutError(
            f"{matches[system][0].parts[0]} is named as in Canvas, but {added[0].parts[0]} is not."
        )
    return replace(layout, origins=layout.origins | plain.read_origins(unmatched))


def unwrap_directory(entries: list[Entry]) -> tuple[str, list[Entry]] | None:
    """Return the name and contents of the only directory, if no notebook lies beside it."""
    candidates = [entry for entry in entries if entry.parts[1:] or entry.is_gradable]
    if count_top_level(candidates) != 1 or not all(entry.parts[1:] for entry in candidates):
        return None
    return candidates[0].parts[0], [entry.strip_directory() for entry in candidates]


def detect_layout(
    entries: list[Entry], assignment_name: str, stem: str
) -> tuple[Layout, list[str]]:
    """Return the layout, and the names of the top-level files that belong to no student."""
    wrappers: list[tuple[str, list[Entry]]] = []
    levels = [entries]
    while len(wrappers) < MAX_WRAPPER_DEPTH and (wrapper := unwrap_directory(levels[-1])):
        wrappers.append(wrapper)
        levels.append(wrapper[1])
    for depth in range(len(levels)):
        if layout := detect_lms(levels[depth]) or exchange.read_layout(
            levels[depth], assignment_name
        ):
            break
    else:
        depth = plain.count_wrappers(wrappers, assignment_name, stem)
        layout = plain.read_layout(levels[depth], assignment_name)
    files = [entry for level in levels[: depth + 1] for entry in level if not entry.parts[1:]]
    ignored = [entry.name for entry in files if entry not in layout.origins]
    return layout, [name for name in ignored if name not in INDEX_FILES]
