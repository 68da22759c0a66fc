"""Combine the answers to the three questions into at most one claim a sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import prod

from aiclab.rules.findings import SEVERITIES, Rule, Severity
from aiclab.rules.prose.answers import collect_evidence, compute_answers, load_vocabulary
from aiclab.rules.prose.lexicon.signals import SignalKind
from aiclab.rules.prose.mentions import Mention, find_mentions, get_context
from aiclab.rules.prose.remedies import Remedy, find_remedy
from aiclab.rules.prose.reporting import is_other_quantity, limit_report_probability
from aiclab.rules.prose.sentences import Sentence
from aiclab.rules.prose.subjects import Subject, limit_subject_probability

# Thresholds for the product of the three probabilities, so each must reach them by itself.
MIN_VIOLATION_PROBABILITY = 0.7
MIN_REVIEW_PROBABILITY = 0.25
# With any of this evidence, "significant" is not the writer's own everyday word.
NOT_EVERYDAY = frozenset(
    {"stance:quoted", "stance:scope refusal", "stance:scope condemnation"}
    | {"subject:nearby assumption", "subject:before diagnostic", "subject:after diagnostic"}
)


@dataclass(frozen=True)
class Claim:
    """A sentence that reports a test, with the remedy that it says was followed, if any."""

    rule: Rule
    severity: Severity
    sentence: Sentence
    remedy: Remedy | None = None


def find_claims(sentences: Sequence[Sentence], code_subject: Subject) -> Iterator[Claim]:
    """Yield the most severe claim of each sentence that has one.

    `code_subject` is the subject of the test in the code above `sentences`.
    """
    seen = set()
    for index, sentence in enumerate(sentences):
        context = get_context(sentences, index)
        # A passage that is pasted many times is classified once.
        if (key := (sentence.source, context)) in seen:
            continue
        seen.add(key)
        claims = [
            claim
            for mention in find_mentions(sentence, context)
            if not is_other_quantity(mention)
            and (claim := _classify_mention(mention, sentence, code_subject))
        ]
        if claims:
            yield min(claims, key=lambda claim: SEVERITIES.index(claim.severity))


def _classify_mention(mention: Mention, sentence: Sentence, code_subject: Subject) -> Claim | None:
    """Return a violation if all three answers are likely to be yes, and a review if in doubt."""
    evidence = collect_evidence(mention, load_vocabulary())
    reported, about_model, claimed = compute_answers(evidence)
    reported = limit_report_probability(reported, mention, evidence)
    about_model = limit_subject_probability(about_model, evidence, code_subject)
    remedy = find_remedy(mention)
    # The wording of a remedy resembles a disclaimer, but only the code can confirm a remedy.
    if remedy and mention.signal.kind is SignalKind.RESULT and "stance:disclaimer" not in evidence:
        claimed = 1
    probability = prod((reported, about_model, claimed))
    if probability >= MIN_REVIEW_PROBABILITY:
        is_violation = probability >= MIN_VIOLATION_PROBABILITY
        return Claim(
            mention.signal.rule, "violation" if is_violation else "review", sentence, remedy
        )
    is_word = mention.words.endswith(("significant", "significantly"))
    if is_word and reported < 0.5 and NOT_EVERYDAY.isdisjoint(evidence):
        return Claim("everyday-significant", "advice", sentence)
    return None
