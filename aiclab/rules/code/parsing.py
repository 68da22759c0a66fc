"""Parsing a cell that may contain IPython magics and syntax errors."""

import ast
import re
import warnings
from collections.abc import Iterator

NON_PYTHON_CELL = re.compile(r"\s*%%(?!(?:time|timeit|capture|prun|python3?|px)\b)")
# Line magics that execute the rest of their line.
EXECUTING_MAGIC = re.compile(r"(?<!%)%(?:time|timeit|prun)(?: +-[a-z] ?\d*)* +")
NON_PYTHON_LINE = re.compile(r"(?:[\w, ]{1,80}= ?)?(?:!(?!=)|%%?[a-zA-Z]).*|\?.*|[\w.]+\?\??\s*")
STATEMENT_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[A-Za-z_@]")
MAX_STATEMENT_LINES = 12


def _parse_lines(lines: list[str], line_offset: int = 0) -> list[ast.stmt] | None:
    with warnings.catch_warnings(action="ignore"):  # such as an invalid escape sequence
        try:
            tree = ast.parse("\n".join(lines))
        except SyntaxError, ValueError, RecursionError, MemoryError:
            return None
    return (ast.increment_lineno(tree, line_offset) if line_offset else tree).body


def _strip_magic(line: str) -> str:
    code = line.lstrip()
    indent = line[: len(line) - len(code)]
    code = EXECUTING_MAGIC.sub("", code, count=1)
    return indent + ("pass" if NON_PYTHON_LINE.fullmatch(code) else code)


def _recover_statements(lines: list[str]) -> Iterator[ast.stmt]:
    """Yield each statement that parses alone; in an invalid block, each logical line that does."""
    starts = sorted({0, *(i for i, line in enumerate(lines) if STATEMENT_START.match(line))})
    next_index = 0
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        if start >= next_index and (block := _parse_lines(lines[start:end], start)) is not None:
            yield from block
            continue
        for index in range(start, end):
            if index < next_index or not re.search(r"[=(.]|import", lines[index]):
                continue
            logical_line = [lines[index].strip()]
            for line in lines[index + 1 : index + MAX_STATEMENT_LINES]:
                if not logical_line[-1].rstrip().endswith((",", "(", "[", "{")):
                    break
                logical_line.append(line)
            statements = _parse_lines(logical_line, index)
            next_index = index + (len(logical_line) if statements else 1)
            # Otherwise close an open call, or keep only its first argument.
            repairs = (logical_line[0], logical_line[0].partition(",")[0])
            repaired = (_parse_lines([line + ")"], index) for line in repairs)
            yield from statements or next(filter(None, repaired), None) or ()


def split_lines(source: str) -> list[str]:
    """Split `source` at the line endings that Python's parser recognises."""
    return re.split(r"\r\n?|\n", source.removeprefix("\ufeff"))


def parse_statements(source: str) -> list[ast.stmt]:
    """Return the statements of a cell, omitting those that cannot be parsed."""
    if NON_PYTHON_CELL.match(source):
        return []
    lines = split_lines(source)
    if (statements := _parse_lines(lines)) is not None:
        return statements
    # IPython removes an indent that the whole cell shares.
    indent = next((line[: -len(line.lstrip())] for line in lines if line.strip()), "")
    lines = [_strip_magic(line.removeprefix(indent)) for line in lines]
    return _parse_lines(lines) or list(_recover_statements(lines))


def format_expression(node: ast.expr) -> str:
    """Return the source of `node`, or its position if it is long."""
    length = (node.end_col_offset or 0) - node.col_offset
    is_short = length < 80 and (node.end_lineno or 0) - node.lineno < 3
    return ast.unparse(node)[:200] if is_short else f"{node.lineno}:{node.col_offset}"


def format_column_key(node: ast.expr) -> str:
    """Return the source of `node` without its table: `year` for d["year"] and for other.year."""
    dotted = re.sub(r"\['(\w+)'\]", r".\1", format_expression(node))
    return re.sub(r"^\w+\.", "", dotted)
