"""The effect of operators on strings, masks, scores, intervals and test statistics."""

import ast
import operator
from collections.abc import Callable
from itertools import takewhile

from aiclab.rules.code.api_names import CRITICAL_VALUES
from aiclab.rules.code.dataframes import get_mask_predicates, negate_predicates
from aiclab.rules.code.rows import make_opaque_predicate
from aiclab.rules.code.tags import INTENT_TAGS, Tag
from aiclab.rules.code.values import Value, make_string, merge_provenance

FOLDED_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
}


def _is_small_integer(constant: object) -> bool:
    return type(constant) is int and abs(constant) < 10**12


def detect_manual_test(operands: list[Value], merged: Value) -> str | None:
    """Return the rule ID if `operands` compare an interval with 0, or a statistic with a cutoff."""
    numbers = [operand.constant for operand in operands if type(operand.constant) in (int, float)]
    if merged.has_tag(Tag.TEST_RESULT, Tag.PREDICTION):
        return None
    if merged.has_tag(Tag.INTERVAL) and not merged.has_tag(Tag.STATISTIC):
        compares_signs = all(operand.has_tag(Tag.SIGN) for operand in operands)
        return "interval-as-test" if 0 in numbers or compares_signs else None
    # Comparing a log-likelihood gain with 2 is AIC's own rule; comparing a t ratio with 2 is not.
    cutoffs = (*CRITICAL_VALUES, 2, 3) if merged.has_tag(Tag.STANDARD_ERROR) else CRITICAL_VALUES
    has_cutoff = merged.has_tag(Tag.CRITICAL_VALUE) or any(number in cutoffs for number in numbers)
    if merged.has_tag(Tag.STATISTIC) and has_cutoff:
        return "test-in-code"
    if operands[0].has_tag(Tag.ESTIMATE) and operands[1].has_tag(Tag.STANDARD_ERROR):
        return "test-in-code"
    return None


def concatenate_strings(parts: list[Value]) -> Value:
    merged = merge_provenance(*parts)
    if all(isinstance(part.constant, str) or _is_small_integer(part.constant) for part in parts):
        string = make_string("".join(str(part.constant) for part in parts), merged.literal_time)
        return string.mark_selected(merged.selection_rows).add_tags(*merged.tags & INTENT_TAGS)
    # In f"{response} ~ {terms}", the response may be known although the terms are not.
    prefix = takewhile(lambda part: isinstance(part.constant, str), parts)
    response = make_string("".join(part.constant for part in prefix)).response
    return merged.replace(response=response or merged.response)


def apply_unary_operator(op: ast.unaryop, operand: Value) -> Value:
    if isinstance(op, ast.USub) and isinstance(operand.constant, int | float):
        return Value(constant=-operand.constant)
    if isinstance(op, ast.Not) and isinstance(operand.constant, bool):
        return merge_provenance(operand, constant=not operand.constant)
    return merge_provenance(operand, predicates=negate_predicates(get_mask_predicates(operand)))


def apply_binary_operator(left: Value, op: ast.operator, right: Value, time: int) -> Value:
    """Model `left op right`, evaluated at the logical `time`."""
    merged = merge_provenance(left, right)
    op_type = type(op)
    if op_type is ast.Add and isinstance(left.constant, str):
        return concatenate_strings([left, right])
    if op_type is ast.Div and isinstance(right.constant, str):  # a path
        if left.constant is None:
            return right
        return concatenate_strings([left, make_string("/"), right])
    are_integers = _is_small_integer(left.constant) and _is_small_integer(right.constant)
    if op_type in FOLDED_OPERATORS and are_integers:
        return merged.replace(constant=FOLDED_OPERATORS[op_type](left.constant, right.constant))
    if op_type in (ast.BitAnd, ast.BitOr):
        if not merged.has_tag(Tag.DATA):
            return merged
        implied = left.predicates + right.predicates if op_type is ast.BitAnd else ()
        return merged.replace(predicates=(*implied[-4:], make_opaque_predicate(str(time))))
    if op_type is ast.Sub and right.predicates and not right.has_tag(Tag.DATA):
        return merged.replace(predicates=negate_predicates(right.predicates))
    return _tag_arithmetic_result(left, op_type, right, merged)


def _tag_arithmetic_result(left: Value, op_type: type, right: Value, merged: Value) -> Value:
    """Recognise a statistic, an interval or a score computed from the quantities of a fit."""
    shared_tags = left.tags & right.tags
    is_wald_pair = left.has_tag(Tag.ESTIMATE) and right.has_tag(Tag.STANDARD_ERROR)
    has_fit_measure = merged.has_tag(Tag.LOGLIK, Tag.DEVIANCE)
    match op_type:
        case ast.Sub if Tag.SCORE in shared_tags:
            return merged.add_tags(Tag.SCORE_DIFFERENCE)
        case ast.Sub if Tag.INTERVAL in shared_tags:
            return merged.remove_tags(Tag.INTERVAL)  # a width, which says nothing about 0
        case ast.Sub if shared_tags & {Tag.LOGLIK, Tag.DEVIANCE}:
            return merged.add_tags(Tag.STATISTIC)
        case ast.Pow if left.has_tag(Tag.RESIDUAL):
            return merged.add_tags(Tag.DEVIANCE, remove=[Tag.RESIDUAL])
        case ast.Div if is_wald_pair:
            return merged.add_tags(Tag.STATISTIC)
        case ast.Add | ast.Sub if is_wald_pair:
            return merged.add_tags(Tag.INTERVAL)
        case ast.Add | ast.Sub:
            has_one_penalty = left.has_tag(Tag.PENALTY) != right.has_tag(Tag.PENALTY)
            subtracts_count = left.has_tag(Tag.LOGLIK) and right.has_tag(Tag.COUNT)
            if (has_one_penalty and has_fit_measure) or subtracts_count:
                return merged.add_tags(Tag.SCORE)
        case ast.Mult if 2 in (left.constant, right.constant) and not has_fit_measure:
            return merged.add_tags(Tag.PENALTY)
    return merged
