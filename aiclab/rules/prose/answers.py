"""Weigh the evidence on each of the three questions, by one logistic regression for each.

`lexicon/weights.tsv` has the coefficients, and `tools/fit_weights.py` fits them.
"""

from collections.abc import Container, Mapping
from functools import cache
from math import exp, fsum
from typing import NamedTuple
lazy from importlib.resources import files

from aiclab.rules.prose import lexicon
from aiclab.rules.prose.mentions import Mention
from aiclab.rules.prose.reporting import find_report_evidence
from aiclab.rules.prose.stance import find_stance_evidence
from aiclab.rules.prose.subjects import find_subject_evidence
from aiclab.rules.prose.wording import find_word_evidence

type Weights = Mapping[str, tuple[float, ...]]


class Answers(NamedTuple):
    """The probability that each question about a mention is answered yes."""

    reported: float
    about_model: float
    claimed: float


def collect_evidence(mention: Mention, vocabulary: Container[str]) -> set[str]:
    """Return the names of the binary features of `mention`, each as "source:name"."""
    signal = mention.signal
    return {
        "signal:any",
        f"signal:{signal.name}",
        f"signal:any {signal.kind.name.lower()}",
        *(f"report:{name}" for name in find_report_evidence(mention)),
        *(f"subject:{name}" for name in find_subject_evidence(mention)),
        *(f"stance:{name}" for name in find_stance_evidence(mention)),
        *find_word_evidence(mention, vocabulary),
    }


def compute_answers(evidence: set[str]) -> Answers:
    """Return the probabilities that the fitted weights give to `evidence`."""
    weights = load_weights()
    columns = zip(*(weights[name] for name in evidence if name in weights), strict=True)
    return Answers(*(1 / (1 + exp(-fsum(column))) for column in columns))


@cache
def load_weights() -> Weights:
    """Return the coefficients of each feature, in the order of the fields of `Answers`."""
    lines = files(lexicon).joinpath("weights.tsv").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines[1:])
    return {
        name: (float(first), float(second), float(third)) for name, first, second, third in rows
    }


@cache
def load_vocabulary() -> frozenset[str]:
    """Return the stems that have weights of their own."""
    return frozenset(n.removeprefix("word:") for n in load_weights() if n.startswith("word:"))
