"""R's formula operators: expanding `a * b`, `(a + b)^2` and `a / b` into terms.

The size is checked as each product grows, because a short formula can expand to millions of terms.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from aiclab.errors import AiclabError

# An ordered set of terms. A term is the set of its variables' indices.
type TermSet = dict[frozenset[int], None]

MAX_TERMS = 2000
TOKEN = re.compile(r"(?P<call>(?!in\b)[^\W\d][\w.]*\s*\()|[\w.]+|\*\*|\S")
PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "in": 3, ":": 4, "**": 5}


class BarePowerError(SyntaxError):
    """`x^2` outside a call, where it means `x:x`. The message is its code."""


@dataclass
class Expansion:
    """The value of an expression. `has_intercept` is None unless a `0` or a `1` decided it."""

    terms: TermSet = field(default_factory=dict)
    has_intercept: bool | None = None


def expand_terms(code: str) -> tuple[list[list[str]], bool]:
    """Expand `code` into terms, each a list of variables, and say whether it has an intercept."""
    parser = _Parser([*_split_tokens(code), ""][::-1], {})
    expansion = parser.parse_expression()
    if parser.tokens != [""]:
        raise SyntaxError(parser.tokens[-1])
    codes = list(parser.indices)
    terms = [[codes[index] for index in sorted(term)] for term in expansion.terms]
    return sorted(terms, key=len), expansion.has_intercept is not False


def _split_tokens(code: str) -> Iterator[str]:
    """Yield names, numbers and operators. A call is one token, with normalised spacing."""
    end = 0
    while match := TOKEN.search(code, end):
        token, end = match[0], match.end()
        if match["call"]:
            depths = accumulate((character == "(") - (character == ")") for character in code[end:])
            end += next((index + 1 for index, depth in enumerate(depths) if depth < 0), 0)
            token = ast.unparse(ast.parse(code[match.start() : end], mode="eval"))
        yield token


@dataclass
class _Parser:
    """A precedence-climbing parser."""

    tokens: list[str]  # reversed, with "" for the end of the input
    indices: dict[str, int]  # by the variable's code

    def parse_expression(self, min_precedence: int = 1) -> Expansion:
        first_token = self.tokens[-1]
        has_sign = min_precedence == 1 and first_token in ("+", "-")
        left = Expansion() if has_sign else self.parse_operand()
        while PRECEDENCE.get(self.tokens[-1], 0) >= min_precedence:
            operator = self.tokens.pop()
            while operator in ("+", "-") and self.tokens[-1] in ("+", "-"):
                operator = "+" if operator == self.tokens.pop() else "-"
            if operator != "**":
                right = self.parse_expression(PRECEDENCE[operator] + 1)
                _apply_operator(operator, left, right)
            elif first_token == "(":
                left.terms = _raise_to_power(left.terms, self.tokens.pop())
            else:
                raise BarePowerError(f"{first_token}^{self.tokens.pop()}")
        return left

    def parse_operand(self) -> Expansion:
        token = self.tokens.pop()
        if token == "(":
            expansion = self.parse_expression()
            if self.tokens.pop() != ")":
                raise SyntaxError("unclosed bracket")
            return expansion
        if token in ("0", "1"):
            return Expansion(has_intercept=token == "1")
        if not token[:1].isidentifier() or token in PRECEDENCE:
            raise SyntaxError(token)
        return Expansion({frozenset([self.indices.setdefault(token, len(self.indices))]): None})


def _apply_operator(operator: str, left: Expansion, right: Expansion) -> None:
    """Update `left` in place, so that a long sum takes linear time."""
    if right.has_intercept is not None:
        left.has_intercept = right.has_intercept != (operator == "-")
    if operator == "+":
        left.terms |= right.terms
    elif operator == "-":
        for term in right.terms:
            left.terms.pop(term, None)
    elif not (left.terms and right.terms):
        raise SyntaxError(f"{operator} needs a term on each side")
    elif operator == "*":
        left.terms |= right.terms | _multiply_terms(left.terms, right.terms)
    elif operator == "/":
        left.terms |= _multiply_terms([frozenset().union(*left.terms)], right.terms)
    elif operator == "in":
        left.terms = _multiply_terms(left.terms, {frozenset().union(*right.terms): None})
    else:
        left.terms = _multiply_terms(left.terms, right.terms)
    _check_term_count(len(left.terms))


def _raise_to_power(base: TermSet, exponent: str) -> TermSet:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", exponent):
        raise SyntaxError(exponent)
    terms = base
    for _ in range(int(exponent) - 1):
        previous_count, terms = len(terms), _multiply_terms(base, terms)
        if len(terms) == previous_count:
            break
    return terms


def _multiply_terms(left_terms: Iterable[frozenset[int]], right_terms: TermSet) -> TermSet:
    products: TermSet = {}
    for left in left_terms:
        products |= dict.fromkeys(left | right for right in right_terms)
        _check_term_count(len(products))
    return products


def _check_term_count(term_count: int) -> None:
    if term_count > MAX_TERMS:
        raise AiclabError(
            f"The formula expands to more than {MAX_TERMS:,} terms, and so passes the limit of "
            f"{MAX_TERMS:,} coefficients. Use fewer columns, or interactions of a lower order."
        )
