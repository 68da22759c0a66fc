"""The labelled cases, as a guard against regressions."""

import pytest

from aiclab.rules import Cell, check_cells, check_code, check_text
from tests.rules.helpers import get_verdict, load_cases


def check_case(case):
    if "text" in case:
        return check_text(case["text"])
    if isinstance(case["cells"][0], str):
        return check_code(case["cells"])
    return check_cells(
        [Cell(cell["cell_type"], cell["source"], cell.get("output", "")) for cell in case["cells"]]
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "pattern", ["prose/core.jsonl", "prose/student_style.jsonl", "notebooks.jsonl", "code.jsonl"]
)
def test_every_case_gets_its_label_and_quotes_its_source(pattern):
    cases = load_cases(pattern)
    assert cases
    for case in cases:
        findings = check_case(case)
        verdict = get_verdict(findings)
        if case["violates"] is None:
            assert verdict == "review", case
        else:
            assert (verdict == "violation") == (case["violates"] != ("known_miss" in case)), case
        if "text" in case:
            source = " ".join(case["text"].split())
            assert all(item.quote and item.quote.removesuffix("…") in source for item in findings)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "min_caught", "max_penalised", "max_reviewed"),
    [("reports", 0.9, 0.015, 0.15), ("invented", 0.93, 0.015, 0.1), ("probes", 0.78, 0.03, 0.2)],
)
def test_training_cases_meet_their_rates(name, min_caught, max_penalised, max_reviewed):
    verdicts = {True: [], False: []}
    for case in load_cases(f"prose/{name}.jsonl")[::3]:
        verdicts[case["violates"]].append(get_verdict(check_case(case)))
    violating, clean = verdicts[True], verdicts[False]
    assert violating.count("violation") >= min_caught * len(violating)
    assert clean.count("violation") <= max_penalised * len(clean)
    assert clean.count("review") <= max_reviewed * len(clean)
