"""Fit aiclab/rules/prose/lexicon/weights.tsv.

python -m tools.fit_weights              # adjust the weights to the required cases that fail
python -m tools.fit_weights FILE ...     # fit afresh, to every case and the passages in each FILE

A FILE is JSON Lines, like tests/rules/cases/prose. `violates` is null for an undecidable passage.
"""

import json
import random
import sys
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, log_expit

from aiclab.rules import check_text
from aiclab.rules.cells import read_cells
from aiclab.rules.prose.answers import (
    Answers,
    Weights,
    collect_evidence,
    load_vocabulary,
    load_weights,
)
from aiclab.rules.prose.mentions import find_mentions, get_context
from aiclab.rules.prose.reporting import is_other_quantity
from aiclab.rules.prose.sentences import split_sentences
from aiclab.rules.prose.wording import tokenize_text

ROOT = Path(__file__).parents[1]
CASE_DIRECTORY = ROOT / "tests/rules/cases/prose"
WEIGHTS_PATH = ROOT / "aiclab/rules/prose/lexicon/weights.tsv"
# The tests require the right verdict on every case in these files.
REQUIRED_FILES = ("core.jsonl", "student_style.jsonl")
CASE_WEIGHTS = dict.fromkeys(REQUIRED_FILES, 3.0) | {"reports.jsonl": 0.5, "probes.jsonl": 0.3}
# The `kind` of a clean case says which question is answered no.
KINDS_BY_QUESTION = (
    {"everyday", "lookalike", "plain", "interval_for_size"},
    {"assumption", "diagnostics", "not_a_term_test", "other_test"},
    {"explains_rule", "textbook"},
)
# Such a case also counts, more weakly, as a yes to the other two.
NO_WEIGHT = 0.35
YES_WEIGHT = 0.07
UNDECIDABLE_WEIGHT = 0.3
# A report in this course has diagnostics, and often states the rule, beside its results.
NEIGHBOUR_KINDS = {"diagnostics", "assumption", "plain", "explains_rule"}
NEIGHBOUR_WEIGHT = 0.5
# The questions that each source of evidence bears on. Words and signals bear on all three.
QUESTIONS_BY_SOURCE = {"report": (1, 0, 0), "subject": (0, 1, 0), "stance": (1, 0, 1)}
CUE_PRIOR_SD = 0.9
WORD_PRIOR_SD = 0.65
PARAGRAPH_PRIOR_SD = 0.4
MIN_FEATURE_COUNT = 4
MIN_ABSOLUTE_WEIGHT = 0.05
# A study's topic must not affect a verdict, so the commonest topics in the cases get no weight.
TOPIC_WORDS = frozenset(
    tokenize_text(
        """
    advertising age altitude angle anxiety area aspect bird birds bmi canopy crime date dec demand
    density depth deterrence diet distance dni dose drug ecuador ed education el elevation
    elevation's exercise experience fertiliser gdp gender grazing growth habitat height horsepower
    humidity imprisonment inches income ineq inequality island islands isolation length load mass
    max mileage min nitrogen paramo patients ph po police price rain rainfall region richness road
    sales salinity schooling season sex shade site sites sleep smoking snotel snow soil species
    speed spending states station stations temp temperature treatment unemployment uscrime wage
    water wind wing year years yield
    """
    )
)


@dataclass(frozen=True)
class Passage:
    """A labelled text. `violates` is None if it is undecidable."""

    text: str
    violates: bool | None
    kind: str = ""
    weight: float = 1.0


def read_passages(paths: Iterable[Path]) -> list[Passage]:
    """Return the cases in `paths`, except those that only a notebook's code can settle."""
    return [
        Passage(
            case["text"], case["violates"], case.get("kind", ""), CASE_WEIGHTS.get(path.name, 1)
        )
        for path in paths
        for case in map(json.loads, path.read_text("utf-8").strip().split("\n"))
        if case.get("kind") not in ("held_out", "prespecified")
    ]


def read_course_passages() -> list[Passage]:
    """Return the prose of the lessons and assignments, which keeps the rule and students echo."""
    paths = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("solutions/*/*.ipynb")])
    cells = (cell for path in paths for cell in read_cells(path))
    return [
        Passage(cell.source, False) for cell in cells if cell.kind == "markdown" and cell.judged
    ]


def add_neighbours(passages: list[Passage]) -> list[Passage]:
    """Return a sample of `passages` inside clean text, which teaches that it changes no label."""
    generator = random.Random(0)
    neighbours = [p.text for p in passages if p.violates is False and p.kind in NEIGHBOUR_KINDS]
    surrounded = []
    for passage in generator.sample(passages, len(passages) // 2):
        texts = generator.sample(neighbours, generator.randint(1, 3))
        texts.insert(generator.randint(0, len(texts)), passage.text)
        surrounded.append(Passage(" ".join(texts), passage.violates, weight=NEIGHBOUR_WEIGHT))
    return surrounded


def build_vocabulary(passages: Iterable[Passage]) -> set[str]:
    """Return the common stems of `passages` that name no topic."""
    texts = (" ".join(sentence.text for sentence in split_sentences(p.text)) for p in passages)
    counts = Counter(stem for text in texts for stem in set(tokenize_text(text)))
    return {stem for stem, count in counts.items() if count >= MIN_FEATURE_COUNT} - TOPIC_WORDS


def collect_passage_evidence(passage: Passage, vocabulary: Container[str]) -> list[set[str]]:
    """Return the evidence on each mention in `passage`."""
    sentences = split_sentences(passage.text)
    return [
        collect_evidence(mention, vocabulary)
        for index, sentence in enumerate(sentences)
        for mention in find_mentions(sentence, get_context(sentences, index))
        if not is_other_quantity(mention)
    ]


def compute_prior_sds(names: list[str], matrix: csr_array, labels: NDArray) -> NDArray:
    """Return the prior SD of each weight. A word's is wider if it is rare or one-sided."""
    violating, clean = matrix.T @ (labels == 1), matrix.T @ (labels == 0)
    base_ratio = ((labels == 1).sum() + 1) / ((labels == 0).sum() + 1)
    log_ratios = np.log((violating + 2) / (clean + 2) / base_ratio)
    factors = np.minimum(0.3 + 1.2 * abs(log_ratios), 2) * (100 / (violating + clean + 20)) ** 0.2
    sds = np.empty((len(names), len(Answers._fields)))
    for index, name in enumerate(names):
        source = name.partition(":")[0]
        if source == "signal" or source in QUESTIONS_BY_SOURCE:
            sds[index] = CUE_PRIOR_SD * np.array(QUESTIONS_BY_SOURCE.get(source, 1))
        else:
            sd = PARAGRAPH_PRIOR_SD if source == "paragraph" else WORD_PRIOR_SD
            sds[index] = sd * factors[index]
    return sds


def fit_weights(examples: list[tuple[Passage, list[set[str]]]], prior: Weights) -> Weights:
    """Fit three ridge regressions, centred on `prior`, from the labels of whole passages.

    A mention's probability is the product of its three. A passage's odds are the 2-norm of its
    mentions' odds, which is a smooth maximum.
    """
    passages, evidence = zip(*(example for example in examples if example[1]), strict=True)
    counts = Counter(name for mentions in evidence for name in set().union(*mentions))
    names = sorted({name for name in counts if counts[name] >= MIN_FEATURE_COUNT} | prior.keys())
    columns = {name: index for index, name in enumerate(names)}
    rows = [sorted(columns[n] for n in mention if n in columns) for m in evidence for mention in m]
    row_starts = np.cumsum([0, *map(len, rows)])
    shape = (len(rows), len(names))
    matrix = csr_array((np.ones(row_starts[-1]), np.concatenate(rows), row_starts), shape)
    mention_counts = np.array(list(map(len, evidence)))
    owners = np.repeat(np.arange(len(passages)), mention_counts)
    labels = np.array([0.5 if p.violates is None else p.violates for p in passages], dtype=float)
    weights = np.array([p.weight for p in passages]) * np.where(labels % 1, UNDECIDABLE_WEIGHT, 1)
    is_no = [[p.violates is False and p.kind in k for k in KINDS_BY_QUESTION] for p in passages]
    kind_weights = ((weights / mention_counts)[:, None] * is_no)[owners]
    no_weights = NO_WEIGHT * kind_weights
    yes_weights = YES_WEIGHT * (kind_weights.sum(axis=1, keepdims=True) - kind_weights)
    sds = compute_prior_sds(names, matrix, labels[owners])
    means = np.array([prior.get(name, (0, 0, 0)) for name in names])

    def compute_loss(flat: NDArray) -> tuple[float, NDArray]:
        deviations = flat.reshape(sds.shape)
        scores = matrix @ (means + sds * deviations)
        probabilities = np.exp(log_expit(scores).sum(axis=1)).clip(1e-12, 1 - 1e-9)
        squares = (probabilities / (1 - probabilities)) ** 2
        totals = np.bincount(owners, squares)
        log_odds = np.log(totals) / 2
        loss = weights @ (np.logaddexp(0, log_odds) - labels * log_odds)
        loss -= (no_weights * log_expit(-scores) + yes_weights * log_expit(scores)).sum()
        slopes = (weights * (expit(log_odds) - labels) / totals)[owners]
        slopes *= squares / (1 - probabilities)
        gradient = (slopes[:, None] - yes_weights) * expit(-scores) + no_weights * expit(scores)
        return loss + flat @ flat / 2, (sds * (matrix.T @ gradient)).ravel() + flat

    result = minimize(compute_loss, np.zeros(sds.size), jac=True, method="L-BFGS-B", tol=1e-7)
    fitted = (means + sds * result.x.reshape(sds.shape)).round(2) + 0.0  # adding 0.0 removes -0.0
    return {
        name: tuple(row)
        for name, row in zip(names, fitted.tolist(), strict=True)
        if name.startswith(("word:", "signal:")) or max(map(abs, row)) >= MIN_ABSOLUTE_WEIGHT
    }


def has_expected_verdict(passage: Passage) -> bool:
    """Return whether the current weights judge `passage` as its label requires."""
    severities = {finding.severity for finding in check_text(passage.text)}
    if passage.violates is None:
        return "review" in severities and "violation" not in severities
    return ("violation" in severities) == passage.violates


def write_weights(weights: Weights) -> None:
    rows = [("feature", *Answers._fields)]
    rows += [(name, *(f"{weight:g}" for weight in row)) for name, row in weights.items()]
    WEIGHTS_PATH.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")


def main(*extra_files: str) -> None:
    if extra_files:
        passages = read_passages(sorted(CASE_DIRECTORY.glob("*.jsonl"))) + read_course_passages()
        vocabulary, prior = build_vocabulary(passages), {}
        passages += add_neighbours(read_passages([CASE_DIRECTORY / "invented.jsonl"]))
        passages += read_passages(map(Path, extra_files))
    else:
        required = read_passages(CASE_DIRECTORY / name for name in REQUIRED_FILES)
        passages = [passage for passage in required if not has_expected_verdict(passage)]
        vocabulary, prior = load_vocabulary(), load_weights()
    examples = [(passage, collect_passage_evidence(passage, vocabulary)) for passage in passages]
    if not any(evidence for _, evidence in examples):
        sys.exit("No weights changed: no required case with a mention has a wrong verdict.")
    write_weights(weights := fit_weights(examples, prior))
    print(f"{len(weights):,} features, from {len(passages):,} passages")


if __name__ == "__main__":
    main(*sys.argv[1:])
