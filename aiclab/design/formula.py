"""Parsing an R-style formula into a response and terms.

Each column name is first replaced by a placeholder that is a Python identifier, so that `M.F`,
`class` and `C` are valid column names. Strings are encoded too, so that no later step alters them.
"""

import ast
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from aiclab.design.term_algebra import BarePowerError, expand_terms
from aiclab.errors import AiclabError, make_unknown_name_error

IDENTIFIER = r"\.?[^\W\d][\w.]*"
TOKEN = re.compile(
    rf"""`(?P<quoted>(?:\\[`\\]|[^`])+)`
    | (?P<string>"(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*')
    | (?<=[%(,=])\s*(?P<start>-?\d+)\s*:\s*(?P<end>-?\d+)(?![\w.]|\s*(?:\^|\*\*))  # a range: 1:3
    | (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?  # a number: not translated
    | (?P<call>{IDENTIFIER})(?=\s*\()
    | (?P<keyword>{IDENTIFIER})(?=\s*=(?!=))
    | (?P<name>{IDENTIFIER})
    | (?P<operator>[.^−]|&&?|\|\|?|!(?!=)|%%|%in%)""",
    re.VERBOSE,
)
PLACEHOLDER_PREFIX = "_column_"
PLACEHOLDER = re.compile(rf"\b{PLACEHOLDER_PREFIX}([0-9a-f]*)")
STRING_PREFIX = "_string_"
ENCODED_TEXT = re.compile(rf"{PLACEHOLDER.pattern}|'({STRING_PREFIX}[0-9a-f]*)'")
DOT_PLACEHOLDER = "_all_"
CONSTANTS = dict.fromkeys(["TRUE", "True", "T"], "True") | {"pi": "pi", "Inf": "Inf"}
CONSTANTS |= dict.fromkeys(["FALSE", "False", "F"], "False")
R_TO_PYTHON = {".": DOT_PLACEHOLDER, "^": "**", "−": "-", "%%": "%", "%in%": " in "}
# Python's own & and | have higher precedence than comparisons, unlike R's.
R_TO_PYTHON |= {"&": " and ", "&&": " and ", "|": " or ", "||": " or ", "!": " not "}
PYTHON_TO_R = {" ** ": "^", " / ": "/", " % ": " %% ", " in ": " %in% ", "as_": "as."}
PYTHON_TO_R |= {" and ": " & ", " or ": " | ", "not ": "!", "=True": " = TRUE"}
PYTHON_TO_R |= {"is_na": "is.na", "na_rm": "na.rm", "_knots": ".knots", "_lowest": ".lowest"}
PYTHON_TOKEN = re.compile("|".join(map(re.escape, PYTHON_TO_R)))


def make_placeholder(column_name: str) -> str:
    """Encode `column_name` as a Python identifier."""
    return PLACEHOLDER_PREFIX + column_name.encode().hex()


def _decode_placeholder(match: re.Match[str]) -> str:
    return bytes.fromhex(match[1]).decode()


def decode_string(encoded: str) -> str:
    """Return the text of a string literal in a `Variable`'s code."""
    return bytes.fromhex(encoded.removeprefix(STRING_PREFIX)).decode()


def _format_encoded_text(match: re.Match[str]) -> str:
    if match[2]:
        return repr(decode_string(match[2]))
    return quote_column_name(_decode_placeholder(match))


def quote_column_name(column_name: str) -> str:
    """Return `column_name` in formula syntax: in backticks, unless it is an R identifier."""
    if re.fullmatch(IDENTIFIER, column_name):
        return column_name
    return "`" + re.sub(r"([`\\])", r"\\\1", column_name) + "`"


@dataclass(frozen=True)
class Variable:
    """A column or a transform of columns, such as `log(AR)`, stored as Python code."""

    code: str

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The distinct names of the columns that `code` references, in order."""
        return tuple(dict.fromkeys(map(_decode_placeholder, PLACEHOLDER.finditer(self.code))))

    @cached_property
    def is_column(self) -> bool:
        """Whether the variable is an untransformed column."""
        return bool(PLACEHOLDER.fullmatch(self.code))

    @cached_property
    def text(self) -> str:
        """The variable in formula syntax."""
        text = PYTHON_TOKEN.sub(lambda match: PYTHON_TO_R[match[0]], self.code)
        return ENCODED_TEXT.sub(_format_encoded_text, text)

    @cached_property
    def label(self) -> str:
        """The display name: `text` without backticks, unless that would be ambiguous."""
        is_unambiguous = self.is_column and not re.search(r":|\w\(|\w\[", self.columns[0])
        return self.columns[0] if is_unambiguous else self.text


@dataclass(frozen=True)
class Term:
    """One variable, or an interaction of several. `a:b` and `b:a` compare equal."""

    variables: tuple[Variable, ...] = field(compare=False)
    variable_set: frozenset[Variable]

    @property
    def label(self) -> str:
        """The display name."""
        return ":".join(variable.label for variable in self.variables)

    @property
    def text(self) -> str:
        """The term in formula syntax."""
        return ":".join(variable.text for variable in self.variables)


@dataclass(frozen=True)
class Formula:
    """A parsed formula, with `.`, `*`, `/` and `^` expanded into terms."""

    response: Variable
    terms: tuple[Term, ...]
    has_intercept: bool = True
    offsets: tuple[Variable, ...] = ()
    dot_columns: frozenset[str] = frozenset()  # included by `.` and not by name

    def __str__(self) -> str:
        return self.prefix + (" + ".join(term.text for term in self.terms) or "1") + self.suffix

    @property
    def prefix(self) -> str:
        """The text before the terms: the response and `~`."""
        return f"{self.response.text} ~ "

    @property
    def suffix(self) -> str:
        """The text after the terms: the offsets, and `- 1` if there is no intercept."""
        offsets = "".join(f" + {offset.text}" for offset in self.offsets)
        return offsets + ("" if self.has_intercept else " - 1")

    @property
    def predictors(self) -> tuple[Variable, ...]:
        """The distinct variables on the right-hand side, including offsets."""
        variables = dict.fromkeys(variable for term in self.terms for variable in term.variables)
        return (*variables, *self.offsets)

    def with_terms(self, terms: Iterable[Term]) -> Self:
        """Return a copy that has `terms`, sorted by degree."""
        return replace(self, terms=tuple(sorted(terms, key=lambda term: len(term.variable_set))))


def list_columns(variables: Iterable[Variable]) -> list[str]:
    """List the distinct names of the columns that `variables` reference, in order."""
    return list(dict.fromkeys(column for variable in variables for column in variable.columns))


def parse_formula(text: str, columns: Collection[str], response: Variable | None = None) -> Formula:
    """Parse `y ~ terms`. If `response` is passed, `text` may also be `~ terms` or `terms`."""
    if not isinstance(text, str):
        raise AiclabError(
            f'formula must be a string such as "y ~ a + b", not {type(text).__name__}.'
        )
    left, _, right = _translate_to_python(text, columns).rpartition("~")
    if left.strip() in ("", DOT_PLACEHOLDER) and response is not None:
        left = response.code
    if not (PLACEHOLDER.search(left) and right.strip()) or "~" in left:
        raise AiclabError(
            f"The formula {text!r} needs a response column, one ~ and then the terms, "
            'as in "y ~ a + b". The mean-only model is "y ~ 1".'
        )
    try:
        parsed_response = Variable(ast.unparse(ast.parse(left.strip(), mode="eval")))
        if response is not None and response != parsed_response:
            raise make_response_mismatch_error(response, parsed_response)
        return _expand_terms(parsed_response, right, columns)
    except BarePowerError as error:
        power = Variable(error.msg).text
        message = f"In a formula, {power} is not a power. For that, write I({power})."
        raise AiclabError(message) from None
    except (SyntaxError, RecursionError, MemoryError, UnicodeError) as error:
        raise AiclabError(
            f"Cannot read the formula {text!r}. Check its brackets, and that + joins its terms. "
            "Arithmetic goes inside I(), and a name with spaces or a leading digit in `backticks`. "
            "Random effects (|) are not supported."
        ) from error


def make_response_mismatch_error(expected: Variable, actual: Variable) -> AiclabError:
    return AiclabError(
        f"These models have different responses, {expected.text} and {actual.text}. Likelihoods of "
        "different numbers cannot be compared, so neither can their AICs (lesson 6). "
        "Give every model the same response."
    )


def _expand_terms(response: Variable, right_side: str, columns: Collection[str]) -> Formula:
    """Build the formula from the translated `right_side`."""
    other_columns = [column for column in columns if column not in response.columns]
    dot_columns: frozenset[str] = frozenset()
    if DOT_PLACEHOLDER in right_side:
        dot_columns = frozenset(other_columns) - set(Variable(right_side).columns)
        column_sum = " + ".join(map(make_placeholder, other_columns)) or "1"
        right_side = right_side.replace(DOT_PLACEHOLDER, f"({column_sum})")
    terms, offsets = [], []
    term_codes, has_intercept = expand_terms(right_side)
    variables: dict[str, Variable] = {}  # by code
    distinct_codes = dict.fromkeys(code for codes in term_codes for code in codes)
    positions = {code: index for index, code in enumerate(distinct_codes)}
    for codes in term_codes:
        if len(codes) == 1 and codes[0].startswith("offset("):
            offsets.append(Variable(codes[0]))
        else:
            variable_set = frozenset(variables.setdefault(code, Variable(code)) for code in codes)
            ordered = sorted(variable_set, key=lambda variable: positions[variable.code])
            terms.append(Term(tuple(ordered), variable_set))
    for variable in variables.values():
        _validate_term_variable(variable, response)
    return Formula(response, tuple(terms), has_intercept, tuple(offsets), dot_columns)


def _validate_term_variable(variable: Variable, response: Variable) -> None:
    if variable == response:
        raise AiclabError(
            f"{response.text} is on both sides of the formula, so it would predict itself. "
            "Remove it from the right-hand side."
        )
    if not variable.columns or "offset(" in variable.code:
        raise AiclabError(
            f"{variable.text} cannot be part of a term. A term is built from columns, "
            "and an offset stands alone, as in y ~ x + offset(log(exposure))."
        )


def _translate_to_python(text: str, columns: Collection[str]) -> str:
    """Replace R's operators and constants by Python's, and column names by placeholders."""

    def translate_token(token: re.Match[str]) -> str:
        if operator := token["operator"]:
            return R_TO_PYTHON[operator]
        if token["start"]:
            return f"seq({token['start']}, {token['end']})"
        if literal := token["string"]:
            unescaped = re.sub(r"""\\(["'\\])""", r"\1", literal[1:-1])
            return f"'{STRING_PREFIX}{unescaped.encode(errors='replace').hex()}'"
        if keyword := token["keyword"]:
            return _validate_identifier(keyword).replace(".", "_")
        if callee := token["call"]:
            receiver, _, method = callee.rpartition(".")
            if receiver in columns and receiver not in ("np", "as", "is"):
                return f"{make_placeholder(receiver)}.{_validate_identifier(method)}"
            return _validate_identifier(callee).replace("as.", "as_").replace("is.", "is_")
        name = token["name"] or re.sub(r"\\([`\\])", r"\1", token["quoted"] or "")
        if not name:
            return token[0]
        if name in columns:
            return make_placeholder(name)
        if name.removeprefix("np.") in CONSTANTS:
            return CONSTANTS[name.removeprefix("np.")]
        raise _make_unknown_column_error(name, text, columns)

    return TOKEN.sub(translate_token, text).replace("\n", " ")


def _validate_identifier(name: str) -> str:
    """Reject a function's or keyword's `name` that could be mistaken for a placeholder."""
    if re.search(r"\b_|_all_", name):
        raise AiclabError(f"There is no function or argument {name!r} in a formula.")
    return name


def _make_unknown_column_error(name: str, text: str, columns: Collection[str]) -> AiclabError:
    for column in columns:
        quoted = quote_column_name(column)
        if name in column and column in text and quoted not in text:
            return AiclabError(f"In a formula, put backticks round this name: {quoted}.")
    return make_unknown_name_error("column", name, columns)
