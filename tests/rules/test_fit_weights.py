"""The tool that fits the prose weights, and the file that it writes."""

from math import prod

import pytest

from aiclab.rules.prose import answers
from tools.fit_weights import Passage, collect_passage_evidence, fit_weights


def compute_probability(passage, weights, monkeypatch):
    (evidence,) = collect_passage_evidence(passage, answers.load_vocabulary())
    monkeypatch.setattr(answers, "load_weights", lambda: weights)
    return prod(answers.compute_answers(evidence))


@pytest.mark.parametrize("violates", [True, False])
def test_adjustment_moves_a_doubtful_case_and_keeps_unrelated_weights(violates, monkeypatch):
    passage, prior = Passage("Sales fell significantly.", violates), answers.load_weights()
    evidence = collect_passage_evidence(passage, answers.load_vocabulary())
    fitted = fit_weights([(passage, evidence)], prior)
    before, after = (compute_probability(passage, w, monkeypatch) for w in (prior, fitted))
    assert after > before + 0.1 if violates else after < before - 0.1
    assert all(fitted[name] == prior[name] for name in prior.keys() - evidence[0])
