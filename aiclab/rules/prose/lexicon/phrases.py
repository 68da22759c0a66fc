"""The notation in which the lexicon is written.

Alternatives are separated by a comma and a space, or by a new line. Each is a regular expression
that matches whole words of normalized text. A word in capitals names a class in `word_classes`,
`~3` matches up to three words, `..` a short gap of any text and `...` a longer one. Every gap is
bounded, which keeps matching linear in the text. A backslash continues a line.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from aiclab.rules.prose.lexicon.word_classes import WORD_CLASSES

GAPS = {" ... ": r"(?!\w).{1,80}?(?<!\w)", " .. ": r"(?!\w).{1,28}?(?<!\w)"}
# A phrase cannot start or end inside a word.
START_BOUNDARY = r"(?:(?<!\w)|(?![\w ]))"
END_BOUNDARY = r"(?:(?<!\w)|(?!\w))"


def _build_alternation(source: str) -> str:
    """Translate the phrases in `source` into one regular expression."""
    phrases = re.split(r", |\n", re.sub(r"\\\n *", "", source))
    expression = "|".join(phrase.strip() for phrase in phrases if phrase.strip())
    for gap, gap_expression in GAPS.items():
        expression = expression.replace(gap, gap_expression)
    expression = re.sub(r"~(\d) ", r"(?:[\\w'%-]+ ){0,\1}?", expression)
    return re.sub(
        r"(?<!\\)[A-Z]+",
        lambda name: f"(?:{_build_alternation(WORD_CLASSES[name[0]])})",
        expression,
    )


class Phrases:
    """A pattern that matches any phrase in `source`. It is compiled on first use."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """The compiled regular expression."""
        return re.compile(f"{START_BOUNDARY}(?:{_build_alternation(self.source)}){END_BOUNDARY}")

    def search(self, text: str) -> re.Match[str] | None:
        """Return the first match in `text`, if any."""
        return self.pattern.search(text)

    def find_all(self, text: str) -> Iterator[re.Match[str]]:
        """Yield the non-overlapping matches in `text`."""
        return self.pattern.finditer(text)

    def find_last_end(self, text: str) -> int:
        """Return the index at which the last match in `text` ends, or 0 if there is none."""
        return max((match.end() for match in self.find_all(text)), default=0)


def find_table_names(tables: Mapping[str, Phrases], text: str) -> list[str]:
    """Return the names of the `tables` that have a phrase in `text`."""
    return [name for name, phrases in tables.items() if text and phrases.search(text)]
