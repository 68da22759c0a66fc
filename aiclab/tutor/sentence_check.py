"""Checks the sentence of lesson 8's rewriting task, which must report the evidence for Ineq."""

import re
from enum import StrEnum, auto

import aiclab
from aiclab.rules import check_text


class Fault(StrEnum):
    """What is wrong with a sentence."""

    NONE = auto()
    NOT_TEXT = auto()
    REPORTS_TEST = auto()
    CLAIMS_CERTAINTY = auto()
    CLAIMS_CAUSE = auto()
    NO_EVIDENCE = auto()
    NO_CRITERION = auto()
    NO_NUMBER = auto()
    NO_DIFFERENCE = auto()
    REVERSED_DIRECTION = auto()
    CLAIMS_UNIMPORTANCE = auto()
    NO_TERM = auto()


def compile_word_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


NUMBER = re.compile(r"\d++(?:\.\d++)?+(?! ?(?:%|per ?cent))")
CLAUSE_BREAK = re.compile(r"[,;:(]|\.\s")
NEGATION = compile_word_pattern(
    r"not(?! only)|no|never|cannot|\w+n['’]t|far from|anything but|hardly|rather than"
)
CONJUNCTION = compile_word_pattern(r"and|but|so|because|since|as|while|whereas|which")
CAUSAL_CLAIM = compile_word_pattern(
    r"(?:caus\w+(?: of)?|drives?|raises?|increases?|leads? to|results? in)"
    r"(?: the| more| higher)* crime(?! predict| model)"
    r"|crime(?: rates?)? (?:is|are) (?:caused|driven)"
)
CERTAINTY_CLAIM = compile_word_pattern(
    r"prov(?:e[sdn]?|ing)|proof|definitely|certainly|undoubtedly|conclusive(?:ly)?"
    r"|beyond (?:any |all )?doubt|(?:real|true|genuine|non-?zero) (?:effect|predictor)"
    r"|(?:is|are|be) (?:\w+ly )?(?:real|genuine|non-?zero)|(?:really|truly) (?:affects|matters)"
    r"|(?:not|cannot be) (?:just )?(?:due to )?(?:chance|luck|zero)"
)
UNIMPORTANCE_CLAIM = compile_word_pattern(
    r"useless|unimportant|irrelevant|negligible|unnecessary|(?:adds|matters) (?:little|nothing)"
    r"|(?:not|\w+n['’]t) (?:an? |very )?(?:useful|important|needed|matter|help)"
)
# "Drop" describes either the term ("drop it") or AIC ("AIC drops", "a drop of 17").
AIC_DROP = re.compile(
    r"(?i)(\bAIC (?:\w+ly |will |would |then |to |has |value |score )*)drop\w*"
    r"|\bdrop(?:s|ped)?(?= (?:by |of |in |about |the |its )?(?:\d|AIC))"
)
REMOVAL = compile_word_pattern(r"(?:with)?out|(?:drop|remov|omit|exclud|delet)\w*")
INCLUSION = compile_word_pattern(r"(?:add|includ|keep)\w*|with (?:it|(?:income )?ineq\w*)")
INCREASE = compile_word_pattern(
    r"(?:rais|ris|increas|wors|cost|jump|grow)\w*|rose|higher|larger|bigger|greater|up|behind"
    r"|more (?:big|high|large)"
)
DECREASE = compile_word_pattern(r"(?:lower|fall|decreas|reduc|improv)\w*|fell|better|smaller|down")
DENIED_CHANGE = compile_word_pattern(r"(?:not|never|\w+n['’]t) (?:raise|rise|increase|change)")
REFERENCE_MODEL = compile_word_pattern(r"(?:than|ahead of|compared|versus|from)[^,;:(]*")
DIFFERENCE = re.compile(r"(?i)Δ|∆|delta|dAIC|differ|chang|gap|\bby\b")
ABSOLUTE_VALUE = re.compile(
    r"(?i)(?<!in )(?<!in the )(?<!delta[ -])(?<![Δ∆] )\bAIC(?: value| score)? ?"
    r"(?:of|is|was|=|equals|becomes|(?:\w+ )?to) ?(?:about )?[\d.]+"
    r"(?![\d.]| (?:units |points )?(?:higher|lower|larger|smaller|better|worse|more|less|above))"
)


def is_asserted(claim: re.Pattern[str], sentence: str) -> bool:
    """Return whether `claim` occurs with no negation before it in its clause."""
    clauses = (CLAUSE_BREAK.split(sentence[: m.start()])[-1] for m in claim.finditer(sentence))
    return any(not NEGATION.search(CONJUNCTION.split(clause)[-1]) for clause in clauses)


def is_reversed(sentence: str, index: int) -> bool:
    """Return whether the clause that contains `index` says that AIC is lower without the term."""
    clause = CLAUSE_BREAK.split(sentence)[len(CLAUSE_BREAK.findall(sentence[:index]))]
    if DENIED_CHANGE.search(clause):
        return True
    increases, decreases = bool(INCREASE.search(clause)), bool(DECREASE.search(clause))
    for text in (clause, sentence):
        subject = REFERENCE_MODEL.sub("", text)
        removed, included = bool(REMOVAL.search(subject)), bool(INCLUSION.search(subject))
        if removed or included:
            break
    # Ambiguous wording, with both directions or neither, is accepted.
    return increases != decreases and not (removed and included) and removed == decreases


def is_pair_reversed(sentence: str, low: re.Match[str], high: re.Match[str]) -> bool:
    """Return whether `sentence` assigns the `low` AIC to the model without the term."""
    first, second = sorted((low, high), key=re.Match.start)
    between = sentence[first.end() : second.start()]
    if between.strip() in {"to", "→", "->"}:
        direction = "higher" if first is low else "lower"
        clause = CLAUSE_BREAK.split(sentence[: first.start()])[-1]
        prefix = re.sub(r"from\s*$", "", sentence[: first.start()])
        return bool((DECREASE if first is low else INCREASE).search(clause)) or is_reversed(
            prefix + direction + sentence[second.end() :], len(prefix)
        )
    separator = re.search(r"[,;(]|\b(?:and|but|against|versus|vs|compared|to)\b|$", between)
    index = first.end() + (separator.start() if separator else 0)
    parts = sentence[:index], sentence[index:]
    low_part, high_part = parts if first is low else reversed(parts)
    return bool(REMOVAL.search(low_part)) and not REMOVAL.search(high_part)


def find_number(sentence: str, value: float) -> re.Match[str] | None:
    """Return the first number in `sentence` that is within rounding of `value`."""
    return next((m for m in NUMBER.finditer(sentence) if abs(float(m[0]) - value) < 0.5), None)


def find_evidence_fault(sentence: str, best: aiclab.Model, increase: float) -> Fault | None:
    """Return any fault in the AIC evidence: `increase`, or the two AIC values that give it."""
    sentence = AIC_DROP.sub(r"\1falls", sentence)
    number = find_number(sentence, increase)
    if not re.search(r"(?i)AIC|Δ|delta|akaike", sentence):
        return Fault.NO_CRITERION if number else Fault.NO_EVIDENCE
    for aic in (best.aic, best.aic - 2, best.extract_aic):  # the three scales of AIC
        low, high = find_number(sentence, aic), find_number(sentence, aic + increase)
        if low and high and not number:
            return Fault.REVERSED_DIRECTION if is_pair_reversed(sentence, low, high) else None
    if not number:
        return Fault.NO_NUMBER
    is_absolute = any(m.end() - number.end() in (0, 1) for m in ABSOLUTE_VALUE.finditer(sentence))
    if is_absolute or not any(p.search(sentence) for p in (INCREASE, DECREASE, DIFFERENCE)):
        return Fault.NO_DIFFERENCE
    return Fault.REVERSED_DIRECTION if is_reversed(sentence, number.start()) else None


def find_sentence_fault(sentence: object, best: aiclab.Model, increase: float) -> Fault:
    """Return the first fault in `sentence`. Dropping Ineq from `best` adds `increase` to AIC."""
    if not isinstance(sentence, str):
        return Fault.NOT_TEXT
    findings = check_text(sentence.strip())
    if any(finding.severity == "violation" for finding in findings):
        return Fault.REPORTS_TEST
    if is_asserted(CERTAINTY_CLAIM, sentence):
        return Fault.CLAIMS_CERTAINTY
    if is_asserted(CAUSAL_CLAIM, sentence) or any(f.rule == "causal-claim" for f in findings):
        return Fault.CLAIMS_CAUSE
    if fault := find_evidence_fault(sentence, best, increase):
        return fault
    if is_asserted(UNIMPORTANCE_CLAIM, sentence):
        return Fault.CLAIMS_UNIMPORTANCE
    return Fault.NONE if "ineq" in sentence.casefold() else Fault.NO_TERM
