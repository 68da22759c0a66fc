"""Grade answers with the real grader, and evaluate expressions among the notebook's variables."""

import ast
import copy
from dataclasses import replace
from itertools import takewhile

from aiclab.grading.assignments.schema import CellRole
from aiclab.grading.notebook import SubmittedNotebook
from aiclab.grading.submissions.alignment import align_submission
from tests.grading import harness


def grade_with_added_cell(name, source, *, metadata=None, **options):
    """Grade the solution of assignment `name`, with a last code cell that holds `source`."""
    notebook = harness.build_notebook(name, **options)
    cell = {"cell_type": "code", "id": "added", "metadata": metadata or {}, "outputs": []}
    notebook["cells"].append(cell | {"source": source})
    assignment = harness.get_source(name).assignment
    submission = align_submission(SubmittedNotebook.from_json(notebook), assignment, name)
    return harness.get_autograder(name).grade_submission(submission)


def evaluate_in_solution(name, expression, **options):
    """Return the value of `expression`, which must be a literal, after the solution has run."""
    result = grade_with_added_cell(name, f"print(repr({expression}))", **options)
    return ast.literal_eval(result.cells[-1].outputs[0]["text"])


def check_typical_mistake(name, replacement, original, expected_loss, expected_phrases, **options):
    """Grade the edited solution. The feedback must name one mistake for each expected phrase."""
    source = harness.get_source(name)
    # The tests above the edit see only the solution, so their hidden parts are not run.
    cells = zip(source.assignment.cell_specs, source.solution.cells, strict=True)
    unaffected = takewhile(
        lambda pair: pair[0].role != CellRole.ANSWER or original not in pair[1].source, cells
    )
    skipped = {spec.name for spec, _ in unaffected if spec.role == CellRole.TEST}
    hidden_tests = {key: text for key, text in source.hidden_tests.items() if key not in skipped}
    autograder = copy.copy(harness.get_autograder(name))
    autograder.source = replace(source, hidden_tests=hidden_tests)
    notebook = harness.build_notebook(name, edits=[(original, replacement)], **options)
    result = harness.grade_notebook(autograder, notebook)
    losses = harness.get_lost_marks(result)
    assert {key: loss for key, loss in losses.items() if key not in skipped} == expected_loss
    messages = [message for score in result.scores.values() for message in score.mistakes]
    assert len(messages) == len(expected_phrases), messages
    for message, phrase in zip(messages, expected_phrases, strict=True):
        assert phrase in message and " See lesson " in message


def compute_lost_marks(name, answers=None, **options):
    return harness.get_lost_marks(harness.grade_answers(name, answers, **options))
