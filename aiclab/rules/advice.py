"""The rest of the reporting guidance, which costs no marks, and the check for an empty report."""

import re
from collections.abc import Iterator, Sequence

from aiclab.rules.cells import Cell
from aiclab.rules.findings import Finding, Rule, make_finding
from aiclab.rules.prose.lexicon import advice as lexicon
from aiclab.rules.prose.lexicon.cues import TOPICS
from aiclab.rules.prose.lexicon.subjects import SELECTED_MODEL
from aiclab.rules.prose.sentences import Sentence, find_clause_starts
from aiclab.rules.prose.stance import find_scope_modifiers

MIN_REPORT_WORDS = 8
MIN_OFF_TOPIC_REPORT_WORDS = 24


def find_advice(cells: Sequence[Cell], prose: Sequence[Sequence[Sentence]]) -> Iterator[Finding]:
    """Yield the advice on a notebook. `prose` has the sentences of each of `cells`."""
    sentences = {
        (cell_index, sentence.text): sentence
        for cell_index, cell_sentences in enumerate(prose)
        for sentence in cell_sentences
    }
    full_text = " ".join(text for _, text in sentences)
    is_experiment = bool(lexicon.EXPERIMENT.search(full_text)) and "observational" not in full_text
    announcements = []
    for (cell_index, text), sentence in sentences.items():
        for rule in _find_overclaims(text, is_experiment):
            yield make_finding(rule, "advice", cell_index, sentence.source)
        if _announces_best_model(sentence):
            announcements.append((cell_index, sentence))
    if not announcements:
        return
    # An omission is reported at the last announcement of the best model, preferably in the report.
    cell_index, sentence = max(announcements, key=lambda item: (cells[item[0]].report, item[0]))
    code = " ".join(cell.source for cell in cells if cell.kind == "code").lower()
    for rule, phrases in lexicon.REQUIRED_TOPICS.items():
        if not phrases.search(f"{full_text} {code}"):
            yield make_finding(rule, "advice", cell_index, sentence.source)


def is_report_empty(sentences: Sequence[Sentence]) -> bool:
    """Return whether a report is blank, a placeholder, or a few words that name no model."""
    text = " ".join(lexicon.PLACEHOLDER.pattern.sub(" ", sentence.text) for sentence in sentences)
    word_count = len(set(re.findall(r"[^\W\d_]+", text)))
    is_on_topic = lexicon.REPORT_TOPIC.search(text)
    return word_count < (MIN_REPORT_WORDS if is_on_topic else MIN_OFF_TOPIC_REPORT_WORDS)


def _find_overclaims(text: str, is_experiment: bool) -> Iterator[Rule]:
    """Yield the rules that `text` breaks by calling the best model true, or a term a cause."""
    for rule, phrases in lexicon.OVERCLAIMS.items():
        if not (match := phrases.search(text)):
            continue
        clause_start = max(start for start in find_clause_starts(text) if start <= match.start())
        before = text[clause_start : match.start()]
        if lexicon.HEDGE.search(before + match[0]) or find_scope_modifiers(before):
            continue
        is_about_method = lexicon.METHOD_TERM.search(text[clause_start : match.end() + 12])
        if rule == "causal-claim" and (is_experiment or is_about_method):
            continue
        if not TOPICS["criticism"].search(text[match.end() :]):
            yield rule


def _announces_best_model(sentence: Sentence) -> bool:
    """Return whether `sentence` names the best model, and is no heading or mention of the rule."""
    if sentence.source.startswith("#") or lexicon.TEST_TERM.search(sentence.text):
        return False
    return bool(SELECTED_MODEL.search(sentence.text))
