"""Find written answers that are nearly identical. A match is flagged for review, never for marks.

Texts are compared as sets of n-grams of words. Numbers are ignored, since each student's data
differ, and so is all that the course itself says. Code is not compared: correct code is alike.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

NGRAM_LENGTH = 4
MIN_SHARED_COUNT = 30
MIN_CONTAINMENT = 0.5  # of the shorter text's uncommon n-grams
MIN_JACCARD_INDEX = 0.8  # of all n-grams, so that a text copied by many is still found
MIN_COMMON_COUNT, MIN_COMMON_FRACTION = 6, 0.1  # of students, for an n-gram to be common
WORD = re.compile(r"[^\W\d_]+")

type Ngram = tuple[str, ...]


@dataclass(frozen=True)
class SimilarText:
    """The closest `other` text to that of `key`, and the n-grams that they share."""

    key: str
    other: str
    shared: frozenset[Ngram]


def iterate_ngrams(text: str) -> Iterator[Ngram]:
    words = WORD.findall(text.lower())
    return zip(*(words[offset:] for offset in range(NGRAM_LENGTH)), strict=False)


def collect_ngrams(texts: Iterable[str]) -> frozenset[Ngram]:
    return frozenset(ngram for text in texts for ngram in iterate_ngrams(text))


def find_reference_matches(
    ngrams: Mapping[str, frozenset[Ngram]], name: str, reference: frozenset[Ngram]
) -> Iterator[SimilarText]:
    """Yield the texts that contain much of `reference`, or that consist mostly of it."""
    for key, own in ngrams.items():
        shared = own & reference
        if len(shared) >= max(MIN_SHARED_COUNT, MIN_CONTAINMENT * min(len(own), len(reference))):
            yield SimilarText(key, name, shared)


def find_peer_matches(ngrams: Mapping[str, frozenset[Ngram]]) -> Iterator[SimilarText]:
    """Yield the closest match of each text that has one, using an inverted index."""
    keys, indices_by_ngram = list(ngrams), defaultdict(list)
    for index, key in enumerate(keys):
        for ngram in ngrams[key]:
            indices_by_ngram[ngram].append(index)
    postings = {n: np.array(found) for n, found in indices_by_ngram.items() if len(found) > 1}
    common_count = max(MIN_COMMON_COUNT, MIN_COMMON_FRACTION * len(keys))
    common = {ngram for ngram, indices in postings.items() if len(indices) >= common_count}
    sizes = np.array([len(ngrams[key]) for key in keys])
    uncommon_sizes = np.array([len(ngrams[key] - common) for key in keys])

    def count_shared(own: frozenset[Ngram], index: int) -> np.ndarray:
        arrays = [postings[ngram] for ngram in own if ngram in postings]
        counts = np.bincount(np.concatenate([[index], *arrays]), minlength=len(keys))
        counts[index] = 0
        return np.where(counts >= MIN_SHARED_COUNT, counts, 0)

    for index, key in enumerate(keys):
        counts, uncommon = (count_shared(own, index) for own in (ngrams[key], ngrams[key] - common))
        is_match = counts > MIN_JACCARD_INDEX * (sizes + sizes[index] - counts)
        is_match |= uncommon > MIN_CONTAINMENT * uncommon_sizes.clip(max=uncommon_sizes[index])
        if is_match.any():
            other = keys[int(np.argmax(counts * is_match))]
            yield SimilarText(key, other, ngrams[key] & ngrams[other])


def split_shared_spans(text: str, shared: frozenset[Ngram]) -> list[str]:
    """Split `text` into spans. Those at odd indices consist of `shared` n-grams."""
    words = list(WORD.finditer(text))
    boundaries: list[int] = []
    for index in range(len(words) - NGRAM_LENGTH + 1):
        window = words[index : index + NGRAM_LENGTH]
        if tuple(word[0].lower() for word in window) not in shared:
            continue
        if boundaries and window[0].start() <= boundaries[-1] + 1:
            boundaries[-1] = window[-1].end()
        else:
            boundaries += [window[0].start(), window[-1].end()]
    return [text[a:b] for a, b in zip([0, *boundaries], [*boundaries, None], strict=True)]
