"""Judge a notebook's prose and saved output in the light of what its code does."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import cast

from aiclab.rules.advice import find_advice, is_report_empty
from aiclab.rules.cells import Cell
from aiclab.rules.code.interpreter import Interpreter
from aiclab.rules.code.parsing import parse_statements
from aiclab.rules.code.selections import Validity
from aiclab.rules.code.trace import TracedTest
from aiclab.rules.findings import Finding, Rule, Severity, make_finding
from aiclab.rules.outputs import TERM_TEST_HEADER, find_p_value_line, remove_tutor_feedback
from aiclab.rules.prose.claims import Claim, find_claims
from aiclab.rules.prose.lexicon.remedies import SELECTION_ROWS
from aiclab.rules.prose.lexicon.subjects import (
    ASSUMPTION,
    DIAGNOSTIC,
    SELECTED_MODEL,
    SELECTION_STATEMENT,
)
from aiclab.rules.prose.remedies import Remedy
from aiclab.rules.prose.sentences import split_sentences
from aiclab.rules.prose.subjects import Subject

# Printed sentences are the student's own only if a string in the code has such words.
TEST_WORDS_IN_STRING = re.compile(
    r"""(?i)["'][^"'\n]{0,200}?(?:signif|\bp[ _-]?val|\bp ?[<=]|reject|zero)"""
)
# A cell that loads or fits something prints results of its own, not the selected model's.
SEPARATE_ANALYSIS = re.compile(r"\b(?:fit|gridsearch|read_\w+|load\w*)\(")
VALIDITY_BY_REMEDY = {Remedy.HELD_OUT: Validity.HELD_OUT, Remedy.PRESPECIFIED: Validity.FIXED}


def _extract_prose(cell: Cell) -> str:
    """Return the student's prose in `cell`: its text, a report in a string, or what it printed."""
    if cell.kind != "code":
        return cell.source
    if cell.report:
        nodes = (
            node for statement in parse_statements(cell.source) for node in ast.walk(statement)
        )
        constants = (node.value for node in nodes if isinstance(node, ast.Constant))
        return "\n\n".join(value for value in constants if isinstance(value, str))
    if cell.output and TEST_WORDS_IN_STRING.search(cell.source):
        return remove_tutor_feedback(cell.output)
    return ""


def _get_words(cell: Cell) -> str:
    """Return the source and output of `cell` in lower case, with each name split into words."""
    return f"{cell.source} {cell.output}".lower().replace("_", " ")


def _is_diagnostic(cell: Cell) -> bool:
    """Return whether `cell` is code that checks an assumption, judging by its names and output."""
    if cell.kind != "code" or TERM_TEST_HEADER.search(cell.output):
        return False
    return bool(DIAGNOSTIC.search(_get_words(cell)))


class NotebookAnalysis:
    """The sentences and code trace of `cells`. `selected` is as for `check_cells`."""

    def __init__(self, cells: Sequence[Cell], selected: bool) -> None:
        self.cells = cells
        self.prose = [split_sentences(_extract_prose(c)) if c.judged else [] for c in cells]
        code_indices = [index for index, cell in enumerate(cells) if cell.kind == "code"]
        self.first_code_index = min(code_indices, default=len(cells))
        interpreter = Interpreter()
        for index in code_indices:
            above = cells[max(index - 1, 0)]
            preceding_text = "" if above.kind == "code" else above.source
            interpreter.run_cell(index, cells[index].source, preceding_text)
        self.trace = interpreter.trace
        tests = [test for test in self.trace.tests if test.is_displayed or not test.is_trimmed]
        self.validities = {test.validity for test in tests}
        self.tests_by_cell: defaultdict[int, list[TracedTest]] = defaultdict(list)
        for test in tests:
            self.tests_by_cell[test.cell_index].append(test)
        self.selection_index = self._find_selection_index(selected)

    def _find_selection_index(self, selected: bool) -> int | None:
        """Return the index of the cell in which a model is first selected, if one ever is."""
        trace = self.trace
        if trace.first_selection_cell is not None:
            return trace.first_selection_cell
        # A manual selection, or one in code that is not Python, counts if the writer states it.
        is_untraceable = trace.first_comparison_cell is not None or not trace.first_fit_times
        texts = (sentence.text for sentences in self.prose for sentence in sentences)
        is_selected = selected or Validity.SELECTED in self.validities
        if is_selected or (is_untraceable and any(map(SELECTION_STATEMENT.search, texts))):
            return trace.first_comparison_cell or 0
        return None

    def iterate_findings(self) -> Iterator[Finding]:
        """Yield the findings of each judged cell, then the advice on the whole notebook."""
        last_term_test, code_subject = None, Subject.UNKNOWN
        for index, cell in enumerate(self.cells):
            tests = self.tests_by_cell[index]
            if term_tests := [test for test in tests if test.validity != Validity.ASSUMPTION]:
                last_term_test, code_subject = term_tests[-1], Subject.MODEL
            elif tests or _is_diagnostic(cell):
                code_subject = Subject.ASSUMPTION
            elif index == self.selection_index or cell.report:
                code_subject = Subject.UNKNOWN
            if not cell.judged:
                continue
            if cell.report and is_report_empty(self.prose[index]):
                yield make_finding("empty-report", "violation", index, cell.source)
            yield from self._check_code(index)
            # Output is judged only if the cell's code does not account for it.
            is_explained = tests or self.trace.displayed_tests.get(index)
            if self.selection_index is None or (is_explained and not cell.report):
                continue
            if line := find_p_value_line(cell.output):
                if index >= self.selection_index and (severity := self._get_output_severity(index)):
                    yield make_finding("p-values-in-output", severity, index, line)
            else:
                yield from self._check_prose(index, code_subject, last_term_test)
        if self.selection_index is not None:
            yield from find_advice(self.cells, self.prose)

    def _check_code(self, index: int) -> Iterator[Finding]:
        for test in self.tests_by_cell[index]:
            if test.validity == Validity.SELECTED:
                yield make_finding(cast(Rule, test.rule), "violation", index, test.quote)
            elif test.validity == Validity.DOUBTFUL:
                yield make_finding("possible-test", "review", index, test.quote)
            elif test.validity == Validity.UNKNOWN:
                yield make_finding("unreadable-code", "review", index, test.quote)

    def _get_output_severity(self, index: int) -> Severity | None:
        """Return the severity of p-values in a cell's output that its code does not explain."""
        cell = self.cells[index]
        if TERM_TEST_HEADER.search(cell.output):
            return "violation"
        if _is_diagnostic(cell) or ASSUMPTION.search(_get_words(cell)):
            return None
        if index in self.trace.selected_value_cells:
            return "violation"
        return None if SEPARATE_ANALYSIS.search(cell.source) else "review"

    def _check_prose(
        self, index: int, code_subject: Subject, last_term_test: TracedTest | None
    ) -> Iterator[Finding]:
        for claim in find_claims(self.prose[index], code_subject):
            quote = claim.sentence.source
            if claim.remedy:
                if VALIDITY_BY_REMEDY[claim.remedy] not in self.validities:
                    yield make_finding("unconfirmed-remedy", "review", index, quote)
            elif severity := self._get_claim_severity(claim, index, last_term_test):
                yield make_finding(claim.rule, severity, index, quote)

    def _get_claim_severity(
        self, claim: Claim, index: int, last_test: TracedTest | None
    ) -> Severity | None:
        """Return the severity of `claim`, reduced if it may be about a valid test."""
        cell, text = self.cells[index], claim.sentence.text
        if claim.severity == "advice":
            return "advice"
        # Prose directly under a valid test reads that test. A report is about the whole analysis.
        is_reading = last_test is not None and last_test.cell_index == index - 1 and not cell.report
        if last_test and last_test.validity == Validity.HELD_OUT:
            return None if is_reading and not SELECTION_ROWS.search(text) else "review"
        # A program's own "p = 0.25" is as often a probability.
        if cell.kind == "code" and not cell.report and text.startswith("p ="):
            return "review"
        if SELECTED_MODEL.search(text) or SELECTION_STATEMENT.search(text):
            return claim.severity
        selection_index = self.selection_index or 0
        if index < selection_index and not cell.report:
            # Above all code, a claim may be an abstract. Otherwise it is about an earlier step.
            return "review" if index < self.first_code_index else None
        if last_test and last_test.validity == Validity.FIXED:
            if is_reading and last_test.cell_index > selection_index:
                return None
            return "review" if last_test.cell_index >= selection_index else claim.severity
        return claim.severity
