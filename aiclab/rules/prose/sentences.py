"""Split text into paragraphs, sentences and clauses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from aiclab.rules.prose.lexicon.clauses import CLAUSE_START, SUBORDINATOR
from aiclab.rules.prose.normalization import normalize_text

# A longer sentence is read in overlapping chunks, which bounds the cost of every pattern.
MAX_SENTENCE_LENGTH = 800
CHUNK_OVERLAP = 120

HIDDEN_MARKUP = re.compile(r"<!--(?:(?!<!--).)*?-->|data:image/[\w+]+;base64,[\w+/=]+", re.DOTALL)
EMPHASIS = re.compile(r"(?<![\w*\\.)])(\*{1,3})(?=[^\s*),])([^*]{1,600})(?<=[^\s(])\1(?!\*)")
# knitr starts each line of R's output with "##", which otherwise starts a heading.
KNITR_OUTPUT = re.compile(r"(?:^##(?: .*|\r)?(?:\n|\Z)){2,}", re.MULTILINE)
SENTENCE_END = re.compile(
    r"""(?P<paragraph>\n[ \t\r]{0,80}\n | ^\#{1,6}[ ].*\n(?:[ \t\r]{0,80}\n)?)
    | \n(?=[ \t]{0,8}(?:[-*+•]|\d{1,2}[.)]|\#{1,6})[ ])
    | (?<=[.!?]) (?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bal\.)(?<!\bcf\.)(?<!\bapprox\.)
      (?<!\bstd\.)(?<!\bstat\.)(?<!\bsignif\.)(?<!\bcoef\.)(?<!\berr\.)(?<!\bc\.i\.)(?<!\bs\.e\.)
      (?<!\bprob\.)(?<!\bresid\.)
      (?<!\bfig\.)(?<!\bdr\.)(?<!\bprof\.)(?<!\bmin\.)(?<!\bmax\.)(?<!\badj\.)(?<!\best\.)
      (?!(?<=\bsig\.)[ ](?-i:[a-z(=<]))(?!(?<=\bn\.s\.)[ ](?-i:[a-z(]))
      ["”’)\0]{0,4} (?=\s) (?![ ]{0,20}\|)""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class Sentence:
    """A sentence as typed (`source`) and normalized (`text`), with its paragraph's index."""

    source: str
    text: str
    paragraph_index: int


def _mask_markup(text: str) -> str:
    """Replace emphasis marks and knitr's prefixes with null characters, keeping every index."""
    text = KNITR_OUTPUT.sub(lambda match: match[0].replace("##", "\0\0"), text)
    return EMPHASIS.sub(lambda match: match[2].center(len(match[0]), "\0"), text)


def _find_sentence_spans(text: str) -> Iterator[tuple[int, int, int]]:
    """Yield the start, end and paragraph index of each sentence."""
    start = paragraph_index = 0
    for match in SENTENCE_END.finditer(text + "\n\n"):
        last_start = max(start + 1, match.end() - CHUNK_OVERLAP)
        for chunk_start in range(start, last_start, MAX_SENTENCE_LENGTH - CHUNK_OVERLAP):
            yield chunk_start, min(chunk_start + MAX_SENTENCE_LENGTH, match.end()), paragraph_index
        start = match.end()
        # A colon joins a paragraph to the table or list that it introduces.
        if match["paragraph"] and text[match.start() - 1 : match.start()] != ":":
            paragraph_index += 1


def split_sentences(text: str) -> list[Sentence]:
    """Return the sentences that are visible when `text` is rendered. A table is one sentence."""
    text = HIDDEN_MARKUP.sub(" ", text)
    masked = _mask_markup(text)
    return [
        Sentence(source, normalize_text(masked[start:end]), paragraph_index)
        for start, end, paragraph_index in _find_sentence_spans(masked)
        if (source := text[start:end].strip())
    ]


@lru_cache(maxsize=16)
def find_clause_starts(text: str) -> tuple[int, ...]:
    """Return the index at which each clause of the normalized sentence `text` starts."""
    starts = sorted({0, *(match.start() for match in CLAUSE_START.find_all(text))})
    for start, end in zip(starts.copy(), [*starts[1:], len(text)], strict=True):
        comma_index = text.find(", ", start, end)
        clause = re.sub(r"^\W*(?:(?:but|and|so) )?", "", text[start:end])
        if comma_index > 0 and SUBORDINATOR.pattern.match(clause):
            starts.append(comma_index + 2)
    return tuple(sorted(starts))
