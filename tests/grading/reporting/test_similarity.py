"""Near-identical written answers are found, and independent ones are not."""

import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aiclab.grading.reporting.similarity import (
    collect_ngrams,
    find_peer_matches,
    split_shared_spans,
)

VOCABULARY = ["".join(letters) for letters in product("abcdefg", repeat=3)]


def generate_words(seed, count=120):
    return random.Random(seed).choices(VOCABULARY, k=count)


def find_pairs(word_lists):
    ngrams = {str(i): collect_ngrams([" ".join(words)]) for i, words in enumerate(word_lists)}
    return {(int(match.key), int(match.other)) for match in find_peer_matches(ngrams)}


@pytest.mark.parametrize(
    "disguise",
    [
        lambda words: [f"{word.upper()}, 3.1" for word in words],
        lambda words: ["new" if index % 12 == 0 else word for index, word in enumerate(words)],
        lambda words: words[60:] + words[:60],
        lambda words: words + generate_words("padding", 300),
    ],
    ids=["case and numbers", "replaced words", "reordered", "padded"],
)
def test_disguised_copy_is_found(disguise):
    texts = [generate_words(seed) for seed in range(30)]
    assert find_pairs([*texts, disguise(texts[7])]) == {(7, 30), (30, 7)}


def test_text_copied_by_most_of_the_class_is_found():
    texts = [generate_words("shared") + generate_words(seed, 3) for seed in range(20)]
    assert {key for key, _ in find_pairs([*texts, generate_words(99)])} == set(range(20))


def test_common_phrases_and_short_answers_are_not_flagged():
    texts = [generate_words("template", 80) + generate_words(seed, 40) for seed in range(30)]
    assert find_pairs(texts + [generate_words("short", 25)] * 2) == set()


@given(st.text("ab <\n", max_size=80), st.text("ab ", max_size=40))
def test_spans_reassemble_the_text(text, other):
    assert "".join(split_shared_spans(text, collect_ngrams([other]))) == text
