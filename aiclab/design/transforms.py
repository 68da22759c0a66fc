"""Evaluating a formula's variables, with the meaning that R gives to its operators."""

import ast
import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from aiclab.design.columns import Values, convert_column
from aiclab.design.formula import Variable, decode_string, make_placeholder
from aiclab.design.functions import (
    FUNCTIONS,
    STATEFUL_NAMES,
    convert_to_numbers,
    format_labels,
    is_text,
)
from aiclab.design.missing import mask_missing, skip_missing
from aiclab.errors import AiclabError, format_list, make_unknown_name_error

# What the stateful functions store at the fit and reuse in prediction.
type TransformState = dict[str, Any]

MAX_MAGNITUDE = 1e100  # larger values risk overflow in sums of squares
# A NumPy function or a method, which need not propagate missing values as R does.
PYTHON_CALL = re.compile(r"\.[^\W\d]\w*\(")
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "In": np.isin,
    "And": np.logical_and,
    "Or": np.logical_or,
}


def _compare_values(operator_name: str, left: Any, right: Any) -> np.ndarray:
    """Compare as text if either side is text or a factor, and otherwise as numbers."""
    as_text = operator_name in ("Eq", "NotEq", "In") and (is_text(left) or is_text(right))
    operands = list(map(format_labels if as_text else convert_to_numbers, (left, right)))
    result = np.asarray((compare := COMPARISONS[operator_name])(*operands))
    if operator_name == "In":  # as in R, a missing value is in no set
        return result
    if operator_name in ("And", "Or"):  # missing only if the missing operand would decide it
        return mask_missing(result, result != compare(*map(np.nan_to_num, operands)))
    return mask_missing(result, pd.isna(operands[0]) | pd.isna(operands[1]))


class _RSemanticsTransformer(ast.NodeTransformer):
    """Make operators elementwise and floating-point, and reject what Python reads differently."""

    def visit(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.Call(ast.Name(name)) if name not in FUNCTIONS:
                raise NameError(name=name)
            case ast.Call(ast.Attribute(ast.Name("np"), name), arguments) if (
                isinstance(function := getattr(np, name, None), np.ufunc)
                and len(arguments) > function.nin
            ):
                raise SyntaxError(f"np.{name} would take its last argument as the output array")
            case ast.Subscript():
                raise SyntaxError("square brackets count from 1 in R, but from 0 in Python")
            case (
                ast.BinOp(ast.BinOp(op=ast.Mult() | ast.Div()), ast.Mod())
                | ast.Compare(ast.BinOp(), [ast.In()])
                | ast.Compare(_, [ast.In()], [ast.BinOp()])
            ):
                raise SyntaxError(
                    "the order of its operators is ambiguous; enclose the first operation in I()"
                )
        state_key = ast.Constant(ast.unparse(node) if isinstance(node, ast.Call) else None)
        match node := self.generic_visit(node):
            case ast.Constant(str(text)):
                return ast.Constant(decode_string(text))
            case ast.Call(ast.Name(name)) as call if name in STATEFUL_NAMES:
                call.keywords.append(ast.keyword("_state", _build_call("_get_state", state_key)))
            case ast.BinOp(left, binary_operator, right):
                left, right = _build_call("_numbers", left), _build_call("_numbers", right)
                return ast.BinOp(left, binary_operator, right)
            case ast.BoolOp(boolean_operator, values):
                return reduce(partial(_build_comparison, boolean_operator), values)
            case ast.UnaryOp(ast.Not(), operand):
                return _build_comparison(
                    ast.Eq(), _build_call("_numbers", operand), ast.Constant(0)
                )
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, ast.Name() | ast.Call() as operand):
                return ast.UnaryOp(sign, _build_call("_numbers", operand))
            case ast.Compare(left, [comparison_operator], [right]):
                return _build_comparison(comparison_operator, left, right)
        return node


def _build_call(function_name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(function_name), list(arguments), [])


def _build_comparison(operator_node: ast.AST, left: ast.expr, right: ast.expr) -> ast.expr:
    return _build_call("_compare", ast.Constant(type(operator_node).__name__), left, right)


def _build_globals(state: TransformState) -> dict[str, object]:
    helpers = {
        "_numbers": convert_to_numbers,
        "_compare": _compare_values,
        "_get_state": lambda call_code: state.setdefault(call_code, {}),
    }
    return {**FUNCTIONS, **helpers, "np": np, "pi": np.pi, "Inf": np.inf}


def compute_transform_state(variables: list[Variable], data: pd.DataFrame) -> TransformState:
    """Compute knots, means and so on as R does: before rows are dropped for other columns."""
    state: TransformState = {}
    for variable in variables:
        if not variable.is_column:
            rows = data
            if PYTHON_CALL.search(variable.code):
                rows = data.dropna(subset=list(variable.columns))
            # An invalid value may be in a row that is dropped. If not, it is reported later.
            with suppress(AiclabError):
                variable_state: TransformState = {}
                values = _evaluate_expression(variable, rows, variable_state)
                if not _find_invalid_rows(values).all():
                    state |= variable_state
    return state


def find_missing_cells(
    variables: Sequence[Variable], data: pd.DataFrame, state: TransformState
) -> np.ndarray:
    """Find the missing cells of `data` that leave one of `variables` without a value.

    Some do not: `ifelse(treated, dose, 0)` needs no `dose` where `treated` is false.
    """
    is_missing = data.isna().to_numpy()
    if not is_missing.any():
        return is_missing
    is_needed = np.zeros_like(is_missing)
    for variable in variables:
        indices, has_no_value = list(map(data.columns.get_loc, variable.columns)), np.ones(1, bool)
        if not (variable.is_column or PYTHON_CALL.search(variable.code)):
            with suppress(AiclabError):
                has_no_value = _find_invalid_rows(_evaluate_expression(variable, data, dict(state)))
        is_needed[:, indices] |= has_no_value[:, None]
    return is_missing & is_needed


def _find_invalid_rows(values: Values) -> np.ndarray:
    """Find the rows whose value is missing, undefined or too large."""
    if isinstance(values, pd.Categorical) or values.dtype.kind not in "iuf":
        return pd.isna(values)
    return ~(np.abs(values) < MAX_MAGNITUDE).all(axis=tuple(range(1, values.ndim)))


def evaluate_variable(variable: Variable, data: pd.DataFrame, state: TransformState) -> Values:
    """Evaluate `variable` on `data`, as a factor or as one or more columns of finite floats.

    Stateful transforms, such as `poly`, read and update `state`.
    """
    if variable.is_column:
        values = convert_column(data[variable.columns[0]])
    else:
        values = _evaluate_expression(variable, data, state)
    if (is_invalid := _find_invalid_rows(values)).any():
        raise AiclabError(
            f"{variable.text} is infinite or undefined in {is_invalid.sum():,} of the rows "
            f"({format_list(data.index[is_invalid])}), so those rows cannot be used. The usual "
            "causes are the log of zero or of a negative number, and division by zero. Correct "
            "those values, or choose another transform."
        )
    if isinstance(values, pd.Categorical):
        return values if variable.is_column else values.remove_unused_categories()
    if values.dtype.kind not in "iuf":
        return pd.Categorical(values)
    return values.astype(float, copy=False)


def _convert_operand(column: pd.Series, as_factor: bool) -> Values:
    """Convert `column`, which may have missing values. `as.numeric` counts unused levels too."""
    values = skip_missing(convert_column)(column, as_factor=as_factor)
    return column.array if isinstance(column.array, pd.Categorical) else values


def _evaluate_expression(variable: Variable, data: pd.DataFrame, state: TransformState) -> Values:
    as_factor = variable.code.startswith(("factor(", "as_factor(", "C(", "relevel("))
    columns = {name: _convert_operand(data[name], as_factor) for name in variable.columns}
    namespace = {make_placeholder(name): column for name, column in columns.items()}
    try:
        code = ast.unparse(_RSemanticsTransformer().visit(ast.parse(variable.code, mode="eval")))
        with np.errstate(all="ignore"):
            values = eval(code, namespace | _build_globals(state))
        values = values if isinstance(values, pd.Categorical) else np.asarray(values)
    except NameError as error:
        names = (name.replace("_", ".") for name in FUNCTIONS)
        raise make_unknown_name_error("function", error.name, names) from error
    except Exception as error:  # Any NumPy function may be called, with any arguments.
        factors = [name for name, column in columns.items() if isinstance(column, pd.Categorical)]
        cause = re.sub(r"^\S*<\w+>\S*\(\)", "a function in it", str(error)).rstrip(" .")
        if factors and not as_factor and isinstance(error, TypeError | AttributeError):
            cause = f"{factors[0]!r} holds categories, not numbers"
        raise AiclabError(f"Cannot evaluate {variable.text}: {cause}.") from error
    max_ndim = 2 if values.dtype.kind in "iuf" else 1
    if values.shape[:1] != (len(data),) or values.ndim > max_ndim or values.dtype.kind == "c":
        raise AiclabError(f"{variable.text} must give one value for each of {len(data):,} rows.")
    return values
