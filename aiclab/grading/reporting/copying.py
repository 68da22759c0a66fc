"""Signs of copying: the master's delimiters, its model answers, and other students' answers."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from aiclab.grading.assignments.delimiters import DELIMITERS
from aiclab.grading.assignments.source import SourceAssignment
from aiclab.grading.notes import Note, NoteKind
from aiclab.grading.reporting import similarity
from aiclab.grading.reporting.result import GradingResult
from aiclab.grading.submissions.alignment import AlignedCell

MAX_ANSWER_CHARACTERS = 20_000
DATA_URI = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")


@dataclass(frozen=True)
class CopyingMatch:
    """Two similar texts. Each is split into spans, of which the odd ones are shared."""

    student_key: str
    other_key: str  # another student's, or empty for the master
    subject: str
    labels: tuple[str, str]
    spans: tuple[list[str], list[str]]

    @property
    def note(self) -> Note:
        other = f"that of {self.labels[1]}" if self.other_key else self.labels[1]
        return Note(f"{self.subject} closely matches {other}.", True, NoteKind.COPYING)


def drop_mirrored_matches(matches: Iterable[CopyingMatch]) -> list[CopyingMatch]:
    """Keep one match of two students who are each other's closest."""
    unique: dict[tuple[str, frozenset[str]], CopyingMatch] = {}
    for match in matches:
        names = frozenset([match.student_key, match.other_key or match.labels[1]])
        unique.setdefault((match.subject, names), match)
    return list(unique.values())


def find_delimiter_notes(cells: list[AlignedCell]) -> list[Note]:
    """A release has no delimiters, so these can only have come from a master."""
    text = "\n".join(cell.source for cell in cells if cell.is_student_written)
    found = [d for d in DELIMITERS if d.startswith("BEGIN") and d in text]
    message = f"Contains {' and '.join(found)}, which only the master has."
    return [Note(message, needs_review=True, kind=NoteKind.COPYING)] if found else []


def extract_written_answers(cells: list[AlignedCell]) -> dict[str, str]:
    """Return each written answer by cell name, with any Markdown cells added below it."""
    answers = {}
    for index, cell in enumerate(cells):
        if cell.spec and cell.spec.is_manually_graded:
            parts = [cell, *takewhile(lambda later: not later.spec, cells[index + 1 :])]
            texts = (c.source for c in parts if c.is_student_written and c.cell_type == "markdown")
            answers[cell.spec.name] = DATA_URI.sub("", "\n\n".join(texts))[:MAX_ANSWER_CHARACTERS]
    return answers


def read_lesson_texts(materials_directory: Path) -> Iterator[str]:
    """Yield the lessons' prose, whose model sentences students are taught to use."""
    for path in materials_directory.glob("notebooks/*.ipynb"):
        try:
            cells = json.loads(path.read_bytes())["cells"]
        except ValueError, LookupError:  # A lesson's draft must not stop the grading.
            continue
        yield from ("".join(cell["source"]) for cell in cells)


def make_match(
    similar: similarity.SimilarText,
    subject: str,
    texts: Mapping[str, str],
    references: Mapping[str, str],
    students: Mapping[str, str],
) -> CopyingMatch:
    """`texts` and `students` (their labels) are by student key, and `references` by label."""
    key, other = similar.key, similar.other
    is_peer = other not in references
    own_spans, other_spans = (
        similarity.split_shared_spans(text, similar.shared)
        for text in (texts[key], (texts if is_peer else references)[other])
    )
    labels = students[key], students[other] if is_peer else other
    return CopyingMatch(key, other if is_peer else "", subject, labels, (own_spans, other_spans))


def find_similar_answers(
    texts: Mapping[str, str], references: Mapping[str, str], provided: frozenset[similarity.Ngram]
) -> list[similarity.SimilarText]:
    ngrams = {key: similarity.collect_ngrams([text]) - provided for key, text in texts.items()}
    found = [
        match
        for label, text in references.items()
        for match in similarity.find_reference_matches(
            ngrams, label, similarity.collect_ngrams([text]) - provided
        )
    ]
    for match in found:  # Two copies of the master need no third note, about each other.
        ngrams.pop(match.key, None)
    return [*found, *similarity.find_peer_matches(ngrams)]


def find_copying(
    results: Iterable[GradingResult], source: SourceAssignment, lesson_texts: Iterable[str]
) -> list[CopyingMatch]:
    """Compare each written answer with the master's text, and then with the class's."""
    specs = source.assignment.cell_specs
    provided = similarity.collect_ngrams([*lesson_texts, *(spec.source for spec in specs)])
    texts_by_cell: dict[str, dict[str, str]] = defaultdict(dict)
    students, matches = {}, []
    for result in results:
        key, name = result.student_key, result.student_name
        students[key] = f"{result.student} ({name})" if name else result.student
        for cell_name, text in result.written_answers.items():
            texts_by_cell[cell_name][key] = text
    for spec, solution in zip(specs, source.solution.cells, strict=True):
        if not (texts := texts_by_cell.get(spec.name)):
            continue
        references = {
            "the model answer": solution.source,
            "the mark scheme": source.rubrics.get(spec.name, ""),
        }
        matches += [
            make_match(similar, f"The written answer “{spec.name}”", texts, references, students)
            for similar in find_similar_answers(texts, references, provided)
        ]
    return matches
