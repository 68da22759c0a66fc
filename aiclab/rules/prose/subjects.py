"""Question 2: is the subject of a test a term or the selected model, rather than an assumption?"""

import re
from collections.abc import Iterator
from enum import Enum, auto

from aiclab.rules.prose.lexicon import subjects as lexicon
from aiclab.rules.prose.lexicon.phrases import find_table_names
from aiclab.rules.prose.mentions import Mention
from aiclab.rules.prose.reporting import NEARBY_WORD_COUNT, UNKNOWN_PROBABILITY, get_modified_words

WIDE_SCOPES = ("previous", "next", "paragraph", "above")


class Subject(Enum):
    """What the last test in the code is about."""

    MODEL = auto()
    ASSUMPTION = auto()
    UNKNOWN = auto()


def find_subject_evidence(mention: Mention) -> Iterator[str]:
    """Yield the kinds of subject that each scope names, and those of the narrowest with one."""
    before = mention.before[lexicon.COORDINATOR.find_last_end(mention.before) :]
    after = lexicon.COORDINATOR.pattern.split(mention.after, maxsplit=1)[0]
    group = "significant" if mention.signal.name == "significant" else "test"
    has_variable = _has_variable_name(lexicon.NAME_BEFORE.findall(before))
    narrowest = ""
    for scope, text in _get_scopes(mention, before, after).items():
        names = find_table_names(lexicon.SUBJECTS, text)
        if scope == "conclusion" and has_variable and not narrowest:
            narrowest = "variable"  # the grammatical subject of a clause that names nothing else
        # Once a subject is named, a wider scope has separate weights.
        prefix = f"beyond {narrowest} " if narrowest and scope in WIDE_SCOPES else ""
        yield from (f"{prefix}{scope} {name}" for name in names)
        yield from (f"{prefix}{group} {scope} {name}" for name in names)
        if not narrowest and (narrowest := "+".join(n for n in names if n in lexicon.DECISIVE)):
            yield f"narrowest {scope} {narrowest}"
    yield f"narrowest {narrowest or 'none'}"
    if lexicon.ABOUT_RESIDUALS.search(mention.after):
        yield "about residuals"
    if has_variable:
        yield "variable before"
    if _has_variable_name(lexicon.NAME_AS_COMPLEMENT.findall(f"{before}@{mention.words}{after}")):
        yield "variable after"
    paragraph = f"{mention.sentence} {mention.context.paragraph}"
    if _has_variable_name([mention.sentence]) or lexicon.MODEL_CONTEXT.search(paragraph):
        yield "implied"


def limit_subject_probability(probability: float, evidence: set[str], in_code: Subject) -> float:
    """Return `probability`, corrected where the text alone does not settle the subject.

    `in_code` is the subject of the last test in the code above the text.
    """
    is_open = "subject:narrowest none" in evidence or "subject:narrowest above term" in evidence
    if in_code is Subject.ASSUMPTION and is_open:
        # "The p-value for sales" can be that of a term or of a stationarity test.
        return min(probability, UNKNOWN_PROBABILITY) if "subject:variable after" in evidence else 0
    if in_code is Subject.MODEL and is_open:
        return 1
    is_implied = "subject:implied" in evidence
    return probability if is_implied or not is_open else min(probability, UNKNOWN_PROBABILITY)


def _get_scopes(mention: Mention, before: str, after: str) -> dict[str, str]:
    """Return the text of each scope, narrowest first. `before` and `after` share one subject."""
    context = mention.context
    conclusions = (
        text[match.start() :]
        for text in (mention.suffix, context.next)
        if (match := lexicon.CONCLUSION.search(text))
    )
    nearby = [*before.split()[-NEARBY_WORD_COUNT:], mention.words]
    return {
        "modified": get_modified_words(mention),
        "nearby": " ".join(nearby + after.split()[:NEARBY_WORD_COUNT]),
        "before": before + mention.words,
        "after": mention.words + after,
        "conclusion": " ".join(conclusions),
        "prefix": mention.prefix.removesuffix(before),
        "suffix": mention.suffix.removeprefix(after),
        "previous": "".join(context.preceding[:1]),
        "next": context.next,
        "paragraph": " ".join(context.preceding[1:] + context.following[1:]),
        "above": " ".join(context.earlier_paragraphs),
    }


def _has_variable_name(texts: list[str]) -> bool:
    """Return whether any of `texts` has a word that can be the name of a variable."""
    return bool(re.search(r"[a-z]\w+", lexicon.NON_VARIABLE.pattern.sub(" ", " ".join(texts))))
