"""Question 3: does the writer claim the result?

A writer can also refuse a test, explain it, suppose it or quote someone else's.
"""

from collections.abc import Iterator

from aiclab.rules.prose.lexicon import cues
from aiclab.rules.prose.lexicon.phrases import find_table_names
from aiclab.rules.prose.mentions import Mention

# Evidence that says outright that a mention is not the writer's result.
DISCLAIMERS = frozenset({"scope refusal", "scope contrast", "scope condemnation", "generic"})


def find_stance_evidence(mention: Mention) -> Iterator[str]:
    """Yield the cues around `mention`, each also with the kind of mention."""
    names = set(_find_cues(mention))
    if names & DISCLAIMERS:
        names.add("disclaimer")
    yield from names
    yield from (f"{mention.signal.kind.name.lower()} {name}" for name in names)
    context = mention.context
    scopes = {
        "before": mention.before,
        "sentence": mention.sentence,
        "paragraph": context.paragraph,
    }
    for scope, text in scopes.items():
        yield from (f"{scope} {name}" for name in find_table_names(cues.STYLES, text))


def find_scope_modifiers(text: str) -> list[str]:
    """Return the names of the modifiers in `text` that still apply at its end."""
    return find_table_names(cues.SCOPE_MODIFIERS, text[cues.SCOPE_END.find_last_end(text) :])


def _find_cues(mention: Mention) -> Iterator[str]:
    yield from (f"scope {name}" for name in find_scope_modifiers(mention.before))
    following = mention.context.next
    later = f"{mention.suffix} {following}" if cues.ANAPHORA.search(following) else mention.suffix
    scopes = {
        "clause": mention.clause,
        "earlier": f"{mention.context.previous} {mention.prefix}".removesuffix(mention.before),
        "later": later.removeprefix(mention.after),
    }
    for scope, text in scopes.items():
        yield from (f"{scope} {name}" for name in find_table_names(cues.TOPICS, text))
    patterns = {
        "generic": cues.GENERIC_OPENING.search(mention.sentence)
        and not cues.PARTICULAR.search(mention.sentence),
        "omitted": cues.OMITTED.search(later),
        "predicate": cues.PREDICATE.search(mention.before),
        "outcome": cues.OUTCOME.search(mention.after),
        "performed": cues.PERFORMED.search(mention.before),
        "figure": cues.OWN_FIGURE.search(mention.words),
        "quoted": mention.prefix.count('"') % 2 and '"' in mention.suffix,
        "parenthesized": mention.prefix.count("(") > mention.prefix.count(")"),
        "question": mention.suffix.endswith("?"),
    }
    yield from (name for name, is_present in patterns.items() if is_present)
