"""The words around a mention, by position. They are evidence on all three questions."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import pairwise

from aiclab.rules.prose.mentions import Mention
from aiclab.rules.prose.reporting import get_modified_words

MAX_WINDOW_TOKENS = 16
STEM_LENGTH = 6
TOKEN = re.compile(r"\d*\.?\d+|[a-z][a-z'_-]*|[^\w\s]")
# Replaces each word outside the vocabulary, so that a variable's name cannot affect a verdict.
UNKNOWN_WORD = "_"


def find_word_evidence(mention: Mention, vocabulary: Container[str]) -> Iterator[str]:
    """Yield the stems and pairs of stems around `mention`, each after the name of its position."""

    def get_stems(text: str) -> list[str]:
        return [stem if stem in vocabulary else UNKNOWN_WORD for stem in tokenize_text(text)]

    match = get_stems(mention.words)
    before, after = ["^", *get_stems(mention.before)], [*get_stems(mention.after), "$"]
    window = ["^", *get_stems(mention.prefix)][-MAX_WINDOW_TOKENS:]
    window += match + get_stems(mention.suffix)[:MAX_WINDOW_TOKENS]
    positions = {
        "word": window,
        "pair": map(" ".join, pairwise(window)),
        "clause": before + match + after,
        "match": match,
        "before": before[-4:],
        "after": after[:3],
        "modified": get_stems(get_modified_words(mention)),
        "left": [f"{before[-1]} <{mention.signal.name}>", " ".join(before[-2:])],
        "right": [f"<{mention.signal.name}> {after[0]}", " ".join(after[:2])],
        "paragraph": get_stems(mention.context.paragraph),
    }
    for position, stems in positions.items():
        yield from (f"{position}:{stem}" for stem in stems)


@lru_cache(maxsize=64)
def tokenize_text(text: str) -> tuple[str, ...]:
    """Split `text` into word stems and symbols. A number becomes "0.0" if small, or else "9"."""
    return tuple(
        ("0.0" if re.match(r"0?\.0", token) else "9")
        if token[-1].isdigit()
        else token[:STEM_LENGTH]
        for token in TOKEN.findall(text)
    )
