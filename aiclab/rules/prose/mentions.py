"""Find the phrases that can report a test, each with the text around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from aiclab.rules.outputs import find_p_value_header
from aiclab.rules.prose.lexicon.signals import FALSE_POSITIVES, SIGNALS, Signal, SignalKind
from aiclab.rules.prose.sentences import Sentence, find_clause_starts

MAX_MATCHES_PER_SIGNAL = 4
MAX_CONTEXT_SENTENCES = 5


@dataclass(frozen=True)
class Context:
    """A sentence's neighbours, as normalized text. Each tuple starts with the nearest sentence."""

    preceding: tuple[str, ...]
    following: tuple[str, ...]
    earlier_paragraphs: tuple[str, ...]

    @property
    def previous(self) -> str:
        """The two sentences before this one in its paragraph."""
        return " ".join(reversed(self.preceding[:2]))

    @property
    def next(self) -> str:
        """The sentence after this one in its paragraph."""
        return "".join(self.following[:1])

    @property
    def paragraph(self) -> str:
        """The other sentences in the paragraph, and the last sentence above it."""
        return " ".join(self.preceding + self.following + self.earlier_paragraphs[:1])


@dataclass(frozen=True)
class Mention:
    """A signal's match, `words`, in a sentence of the form `prefix words suffix`.

    `before` and `after` are the parts of `prefix` and `suffix` in the clause of the match.
    """

    signal: Signal
    prefix: str
    before: str
    words: str
    after: str
    suffix: str
    context: Context

    @property
    def clause(self) -> str:
        """The clause that contains the match."""
        return self.before + self.words + self.after

    @property
    def sentence(self) -> str:
        """The sentence that contains the match."""
        return self.prefix + self.words + self.suffix


def get_context(sentences: Sequence[Sentence], index: int) -> Context:
    """Return the neighbours of `sentences[index]`, up to `MAX_CONTEXT_SENTENCES` on each side."""
    paragraph_index = sentences[index].paragraph_index
    earlier = sentences[max(index - MAX_CONTEXT_SENTENCES, 0) : index][::-1]
    later = sentences[index + 1 : index + 1 + MAX_CONTEXT_SENTENCES]
    return Context(
        tuple(other.text for other in earlier if other.paragraph_index == paragraph_index),
        tuple(other.text for other in later if other.paragraph_index == paragraph_index),
        tuple(other.text for other in earlier if other.paragraph_index != paragraph_index),
    )


def find_mentions(sentence: Sentence, context: Context) -> Iterator[Mention]:
    """Yield the mentions in `sentence`. Hints count only if it has no other signal."""
    # Masked words are joined by underscores, so that "test set" can still name a remedy.
    text = FALSE_POSITIVES.pattern.sub(
        lambda match: re.sub(r"\W", "_", match[0]) + "_", sentence.text
    )
    if find_p_value_header(sentence.source):
        text += " p-column"
    spans: list[tuple[int, int]] = []
    for signal in SIGNALS:
        if spans and signal.kind is SignalKind.HINT:
            break
        if not signal.keywords.search(f"{context.previous} {text}"):
            continue
        for match in islice(signal.phrases.find_all(text), MAX_MATCHES_PER_SIGNAL):
            start, end = match.span()
            if any(left <= start and end <= right for left, right in spans):
                continue
            if signal.kind is not SignalKind.HINT:
                spans.append((start, end))
            boundaries = (*find_clause_starts(text), len(text))
            clause_start = max(index for index in boundaries if index <= start)
            clause_end = min(index for index in boundaries if index >= end)
            before, after = text[clause_start:start], text[end:clause_end]
            yield Mention(signal, text[:start], before, match[0], after, text[end:], context)
