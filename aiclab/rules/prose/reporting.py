"""Question 1: is a test reported, rather than only named or meant in an everyday sense?"""

import re
from collections.abc import Iterator

from aiclab.rules.prose.lexicon import reporting as lexicon
from aiclab.rules.prose.lexicon.phrases import find_table_names
from aiclab.rules.prose.lexicon.signals import SignalKind
from aiclab.rules.prose.mentions import Mention

UNKNOWN_PROBABILITY = 0.5
NEARBY_WORD_COUNT = 4


def find_report_evidence(mention: Mention) -> Iterator[str]:
    """Yield the evidence on whether `mention` gives the result of a test."""
    group = mention.signal.kind.name.lower()
    patterns = {
        "announcement": lexicon.ANNOUNCEMENT.search(
            f"{mention.before}@{mention.words}{mention.suffix}"
        ),
        # A heading or a caption is short and has no full stop.
        "fragment": re.fullmatch(r".{0,79}[^.!|]", mention.sentence),
    }
    yield from (f"{group} {name}" for name, is_present in patterns.items() if is_present)
    if mention.words.endswith(("significant", "significantly")):
        yield from _find_sense_evidence(mention)


def _find_sense_evidence(mention: Mention) -> Iterator[str]:
    """Yield the evidence on whether "significant" has its statistical sense."""
    modified = get_modified_words(mention)
    form = "adverb" if mention.words.endswith("ly") else "adjective" if modified else "predicate"
    yield form
    for name in find_table_names(lexicon.MODIFIED_WORDS, modified) or ["other"]:
        yield f"{form} modifies {name}"
    scopes = {
        "just before": " ".join(mention.before.split()[-NEARBY_WORD_COUNT:]),
        "just after": " ".join(mention.after.split()[:NEARBY_WORD_COUNT]),
        "sentence": mention.sentence,
        "paragraph": mention.context.paragraph,
    }
    for scope, text in scopes.items():
        yield from (f"{form} {scope} {name}" for name in find_table_names(lexicon.SETTINGS, text))
    if lexicon.ATTRIBUTION.search(mention.after):
        yield f"{form} attribution"


def limit_report_probability(probability: float, mention: Mention, evidence: set[str]) -> float:
    """Return `probability`, lowered where `mention` lacks what any report of a test has."""
    if _is_everyday_word(mention):
        return 0
    # "The slope is negative" reads an interval in an earlier sentence only if a verdict follows.
    has_verdict = not evidence.isdisjoint({"stance:clause existence", "stance:later existence"})
    is_interval = mention.signal.kind is SignalKind.INTERVAL
    if is_interval and not has_verdict and not mention.signal.keywords.search(mention.sentence):
        return min(probability, UNKNOWN_PROBABILITY)
    return probability


def _is_everyday_word(mention: Mention) -> bool:
    """Return whether `mention` is plainly everyday speech: "a significant role in pollination"."""
    modified = get_modified_words(mention)
    if not (lexicon.EVERYDAY.search(modified) or lexicon.METRIC.search(modified)):
        return False
    # "A significant time effect" and "a significant role in the best model" can report a test.
    return not (
        lexicon.STATISTICAL_NOUN.search(modified)
        or lexicon.STATISTICAL_PREDICATE.search(modified)
        or lexicon.STATISTICAL_SENSE.search(mention.sentence)
        or (lexicon.SELECTED_MODEL.search(mention.sentence) and not lexicon.METRIC.search(modified))
    )


def get_modified_words(mention: Mention) -> str:
    """Return the words that "significant" modifies, or "" if it is a predicate or absent."""
    after = mention.after.lstrip('"').removeprefix(" of a")
    following = lexicon.MODIFIED_PHRASE_END.pattern.split(after, maxsplit=1)[0].split()
    modified = " ".join(following[:NEARBY_WORD_COUNT])
    if mention.words.endswith("significantly"):
        return modified or " ".join(mention.before.split()[-3:])
    is_adjective = mention.words.endswith("significant")
    return modified if is_adjective and not lexicon.COPULA_BEFORE.search(mention.before) else ""


def is_other_quantity(mention: Mention) -> bool:
    """Return whether the number in `mention` is no p-value: "the fitted proportion is p = 0.4"."""
    if mention.signal.name in ("figure", "threshold"):
        is_named = re.search(r"\bp\b|signific|test", mention.clause)
        return not is_named and bool(lexicon.OTHER_STATISTIC.search(mention.clause))
    if mention.signal.name != "p" or re.search(r"<|0\.0[0-4]\d", mention.words):
        return False
    is_cited = re.search(r"\([^)]*$|(?:,|\bha[sd]|\bhave|\ban?) $", mention.prefix)
    return not is_cited and bool(lexicon.OTHER_MEANING_OF_P.search(mention.sentence))
