"""Find the writer's statement that a test is valid: on held-out rows, or of a planned model."""

from enum import Enum, auto

from aiclab.rules.prose.lexicon import remedies as lexicon
from aiclab.rules.prose.mentions import Mention


class Remedy(Enum):
    """A way to make a test valid although a model was selected."""

    HELD_OUT = auto()
    PRESPECIFIED = auto()


def find_remedy(mention: Mention) -> Remedy | None:
    """Return the remedy that the writer says `mention` follows. The nearest statement applies."""
    earlier, later = (
        lexicon.UNUSED_REMEDY.pattern.sub(" ", text.replace("_", " "))
        for text in (f"{mention.context.previous} {mention.prefix}{mention.words}", mention.suffix)
    )
    if lexicon.HELD_OUT.search(later):
        return Remedy.HELD_OUT
    if lexicon.PRESPECIFIED.search(later):
        return Remedy.PRESPECIFIED
    if lexicon.SELECTION_ROWS.search(mention.after):
        return None
    if lexicon.HELD_OUT.find_last_end(earlier) > lexicon.SELECTION_ROWS.find_last_end(earlier):
        return Remedy.HELD_OUT
    selected_end = lexicon.IN_SELECTED_MODEL.find_last_end(earlier + mention.after)
    return (
        Remedy.PRESPECIFIED if lexicon.PRESPECIFIED.find_last_end(earlier) > selected_end else None
    )
