"""The checker's findings, and the explanation and suggestion for each rule."""

from dataclasses import dataclass
from typing import Literal

type Severity = Literal["violation", "review", "advice"]
type Rule = Literal[
    "p-value",
    "significant",
    "test",
    "interval-as-test",
    "test-in-code",
    "possible-test",
    "p-values-in-output",
    "unconfirmed-remedy",
    "unreadable-code",
    "empty-report",
    "everyday-significant",
    "true-model",
    "causal-claim",
    "no-mean-only",
    "no-delta",
    "no-diagnostics",
]

SEVERITIES: tuple[Severity, ...] = ("violation", "review", "advice")  # most severe first
MAX_QUOTE_LENGTH = 240

# rule: (explanation, suggestion)
RULE_MESSAGES: dict[Rule, tuple[str, str]] = {
    "p-value": (
        "A p-value assumes that the model was fixed before the data were seen, so after "
        "selection it comes out too small.",
        'Give the AIC evidence instead: "Dropping Elevation raises AIC by 29."',
    ),
    "significant": (
        '"Significant" and "not significant" report a test, and tests are not valid on the rows '
        "that chose the model.",
        'Call the term important or useful, or say that it adds little: "Elevation is a useful '
        'predictor (ΔAIC = 29 without it)."',
    ),
    "test": (
        "Selection keeps the terms that happen to look strong, so a test on the same rows "
        "rejects too often.",
        'Let the ranking be the evidence: "Adding the interaction lowers AIC by 6."',
    ),
    "interval-as-test": (
        "Asking whether an interval holds zero is a test by another name, and selection spoils "
        "it in the same way.",
        'Use the interval for size: "Depth rises by 0.017 to 0.031 inches a foot, an interval '
        'that ignores selection."',
    ),
    "test-in-code": (
        "This tests a model on the rows that chose it, so its p-values come out too small.",
        "Show the AIC table and `intervals()`, or choose on some rows and test on the others.",
    ),
    "possible-test": (
        "If AIC had a say in this model on these rows, a test of it is not valid, and the code "
        "leaves that open.",
        "Write a planned model down before the search, or test on rows that the search never saw.",
    ),
    "p-values-in-output": (
        "This output shows tests of a selected model, and their p-values come out too small.",
        "Show the AIC table and `intervals()` instead, then run the cell again.",
    ),
    "unconfirmed-remedy": (
        "A test is valid on held-out rows or on a model fixed beforehand, but the code does not "
        "show that this is one.",
        "Show the split or the planned model in the code, and test only that.",
    ),
    "unreadable-code": (
        "This code seems to run a test, but which model it tests could not be followed.",
        "Write the step as plain Python, and test no model on the rows that chose it.",
    ),
    "empty-report": (
        "The marks are for reporting a selected model well, and there is no report here yet.",
        "Write a few sentences: the candidates, the top model, its ΔAIC and what it says.",
    ),
    "everyday-significant": (
        'In a statistical report, a reader takes "significant" to mean that a test was run.',
        'Say what you mean: "large", "important", "much lower", or give the size of the change.',
    ),
    "true-model": (
        "AIC finds the best of the candidates, which need not be the true model.",
        'Write "the best-supported of the eight models compared".',
    ),
    "causal-claim": (
        "AIC rewards prediction, so with observational data a kept term need not be a cause.",
        'Write "is associated with" or "helps to predict".',
    ),
    "no-mean-only": (
        "Without the mean-only model a reader cannot tell whether any candidate is of use.",
        'Add "The mean-only model has ΔAIC = 39.6."',
    ),
    "no-delta": (
        "One AIC means nothing alone: the evidence is in the differences.",
        'Add "The runner-up is close (ΔAIC = 1.4)."',
    ),
    "no-diagnostics": (
        "A ranking is evidence about predictors only if the assumptions are reasonable.",
        "Say what the residual plots of the starting model and of the top model show.",
    ),
}


@dataclass(frozen=True)
class Finding:
    """One passage, line of code or output to correct.

    Attributes
    ----------
    rule : str
        The rule's ID, such as ``"p-value"``.
    severity : {"violation", "review", "advice"}
        Only a violation costs marks. A review goes to the marker.
    cell : int
        The index of the cell, from 0. It is printed from 1.
    quote : str
        The sentence or line, shortened to 240 characters.
    explanation : str
        Why it matters.
    suggestion : str
        What to write or do instead.

    Examples
    --------
    >>> from aiclab.rules import check_text
    >>> (finding,) = check_text("Area is significant.")
    >>> finding.rule, finding.severity, finding.quote
    ('significant', 'violation', 'Area is significant.')
    """

    rule: Rule
    severity: Severity
    cell: int
    quote: str
    explanation: str
    suggestion: str

    def __str__(self) -> str:
        heading = f"{self.severity.capitalize()} ({self.rule}) in cell {self.cell + 1}"
        return f"{heading}: “{self.quote}”\n  {self.explanation}\n  {self.suggestion}"


def make_finding(rule: Rule, severity: Severity, cell_index: int, quote: str) -> Finding:
    """Return a finding with the messages of `rule`, and `quote` shortened to one line."""
    explanation, suggestion = RULE_MESSAGES[rule]
    quote = " ".join(quote.split())
    if len(quote) > MAX_QUOTE_LENGTH:
        quote = quote[: MAX_QUOTE_LENGTH - 1] + "…"
    return Finding(rule, severity, cell_index, quote, explanation, f"{suggestion} See lesson 8.")
