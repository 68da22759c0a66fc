"""Whether two releases of an assignment differ in data or tasks. Tests and typos do not count."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from rapidfuzz.distance import DamerauLevenshtein

from aiclab.grading.assignments.schema import STUDENT_ID_CELL, Assignment, CellRole, CellSpec
from aiclab.grading.notes import Note, NoteKind

STOP_WORDS = frozenset(
    re.findall(r"\w+", "a an the is are be it its of to that which their there then than s")
)
# Link targets, headings, point values and cross-references do not define a task.
NOT_TASK_TEXT = re.compile(r"(?im)\]\([^)]*\)|^#+ .*|[\d.]+ (?:marks?|points?)\b|\blessons? \d+")
DISPLAY_FUNCTIONS = {"print", "display", "head", "tail", "use_style"}
MIN_PROSE_WORDS = 5  # A shorter string literal may be a column name or a seed, so it is exact.

type Statements = dict[str, list[ast.stmt]]


def split_words(text: str) -> list[str]:
    return re.findall(r"\d+(?:\.\d+)?|\w+|[<>=+~%^/≤≥−]", NOT_TASK_TEXT.sub(" ", text))


def is_misspelling(old: str, new: str) -> bool:
    """Numbers, symbols and single letters are exact. An acronym (AIC, AICc) keeps its letters."""
    if not (old + new).isalpha() or len(old + new) == 2:
        return old == new
    if any(character.isupper() for character in old[1:] + new[1:]):
        return sorted(old.lower()) == sorted(new.lower())
    old, new = old.lower(), new.lower()
    return set(old) == set(new) or DamerauLevenshtein.distance(old, new) <= 1


@lru_cache(256)
def is_same_text(old: str, new: str) -> bool:
    """Whether `old` and `new` differ only by typos, punctuation, stop words and repeats."""
    old_words, new_words = split_words(old), split_words(new)
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        removed, added = old_words[old_start:old_end], new_words[new_start:new_end]
        if "".join(removed) == "".join(added):
            continue
        if len(removed) == len(added) and all(map(is_misspelling, removed, added, strict=True)):
            continue
        neighbours = old_words[max(old_start - 1, 0) : old_start] + old_words[old_end : old_end + 1]
        if {word.lower() for word in removed + added if word not in neighbours} - STOP_WORDS:
            return False
    return True


def affects_data(node: object) -> bool:
    match node:
        case ast.Assert() | ast.Raise() | ast.Import() | ast.ImportFrom():
            return False
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name))):
            return name not in DISPLAY_FUNCTIONS
        case ast.Expr(value):
            return isinstance(value, ast.Yield | ast.YieldFrom)
    return True


def is_same_code(old: object, new: object) -> bool:
    """Compare syntax trees, so that comments, layout and messages are ignored."""
    if isinstance(old, list) and isinstance(new, list):
        old, new = list(filter(affects_data, old)), list(filter(affects_data, new))
        return len(old) == len(new) and all(map(is_same_code, old, new, strict=True))
    if isinstance(old, ast.AST) and type(old) is type(new):
        return all(is_same_code(value, getattr(new, name)) for name, value in ast.iter_fields(old))
    if isinstance(old, str) and isinstance(new, str) and "~" not in old:
        return old == new or (len(old.split()) >= MIN_PROSE_WORDS and is_same_text(old, new))
    return old == new


def find_targets(node: ast.AST) -> Iterator[str]:
    """Yield the variables that `node` binds, or that it may modify by item assignment or a call."""
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
            yield name
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()) | ast.Expr():
            yield from (child.id for child in ast.walk(node) if isinstance(child, ast.Name))
        case _:
            for child in filter(affects_data, ast.iter_child_nodes(node)):
                yield from find_targets(child)


def group_statements(sources: list[str]) -> Statements:
    """Group the top-level statements in `sources` by each variable that they set."""
    statements: Statements = defaultdict(list)
    for source in sources:
        try:
            body = ast.parse(re.sub(r"(?m)^(\s*)[%!][%\w].*", r"\1pass", source)).body
        except SyntaxError, RecursionError, MemoryError:
            continue
        for statement in filter(affects_data, body):
            for name in set(find_targets(statement)):
                statements[name].append(statement)
    return statements


@lru_cache(16)
def find_changed_variables(
    old_specs: tuple[CellSpec, ...], new_specs: tuple[CellSpec, ...]
) -> list[str]:
    """List the variables in released code that `new_specs` drops or assigns differently."""
    old, new = (
        group_statements([s.source for s in specs if s.cell_type == "code" and not s.is_autograded])
        for specs in (old_specs, new_specs)
    )
    return sorted(name for name in old if not is_same_code(old[name], new[name]))


def collect_prompts(assignment: Assignment) -> dict[CellSpec, str]:
    """Map each answer or task cell to the instructor's text since the previous one."""
    prompts, paragraphs = {}, []
    for spec in assignment.cell_specs:
        if spec.cell_type == "markdown" and spec.role != CellRole.ANSWER:
            paragraphs.append(spec.source)
        if spec.role in (CellRole.ANSWER, CellRole.TASK):
            if spec.name != STUDENT_ID_CELL:
                prompts[spec] = "\n".join(paragraphs)
            paragraphs = []
    return prompts


def compare_releases(old: Assignment, new: Assignment) -> list[Note]:
    """Return notes for a notebook that came from `old` and is graded on `new`.

    A reworded automatic task needs review only if marks are lost, which is not yet known.
    """
    if (old.cell_specs, old.file_digests) == (new.cell_specs, new.file_digests):
        return []
    old_prompts = {spec.name: text for spec, text in collect_prompts(old).items()}
    new_prompts = collect_prompts(new)
    reworded = [
        spec
        for spec, text in new_prompts.items()
        if not is_same_text(old_prompts.get(spec.name, text), text)
    ]
    files = [
        name
        for name, checksum in old.file_digests.items()
        if new.file_digests.get(name) != checksum
    ]
    differences = {
        "data files": files,
        "given code for": find_changed_variables(old.cell_specs, new.cell_specs),
        "tasks": sorted(old_prompts.keys() ^ {spec.name for spec in new_prompts}),
        "wording of tasks": [spec.name for spec in reworded],
    }
    details = [f"{label} {', '.join(names[:5])}" for label, names in differences.items() if names]
    if not details:
        return []
    text = f"Done on another release of {new.name}, with different {'; '.join(details):.300}."
    needs_review = len(details) > bool(reworded) or any(
        spec.is_manually_graded for spec in reworded
    )
    return [Note(text, needs_review, NoteKind.OTHER_RELEASE)]
