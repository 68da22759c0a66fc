"""The rule checker's speed or, given a directory of labelled cases, its accuracy.

python benchmarks/rules.py              # speed
python benchmarks/rules.py DIRECTORY    # accuracy

DIRECTORY has any of three JSON Lines files. Each row has `violates`, and `text` (prose.jsonl),
`cells` (code.jsonl) or `file`, a path relative to DIRECTORY (notebooks.jsonl). Only aggregate rates
are printed, so a held-out set stays unseen.
"""

import json
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NotRequired, TypedDict

from scipy.stats import binomtest

from aiclab import rules
from aiclab.rules.cells import read_cells

ROOT = Path(__file__).parent.parent
INPUT_SIZES = (125_000, 250_000, 500_000, 1_000_000)
# The baseline: what an instructor might search for in place of the checker.
KEYWORDS = re.compile(r"(?i)p[- ]?values?|\bp ?[<=>]|significan|\.summary\(")
FIRST_CALL_SCRIPT = """
import sys, time, aiclab
start = time.process_time()
aiclab.rules.check_notebook(sys.argv[1])
print(time.process_time() - start)
"""


class Case(TypedDict):
    violates: bool
    text: NotRequired[str]
    cells: NotRequired[list[str]]
    file: NotRequired[str]


def read_cases(*paths: Path) -> list[Case]:
    lines = (line for path in paths for line in path.read_text("utf-8").split("\n"))
    return [json.loads(line) for line in lines if line.strip()]


def measure_cpu_seconds(function: Callable[[], object]) -> float:
    start = time.process_time()
    function()
    return time.process_time() - start


def sample_texts(texts: list[str], total_length: int) -> list[str]:
    """Sample `texts` up to `total_length` characters, numbered so that few are duplicates."""
    generator = random.Random(1)
    sample: list[str] = []
    while total_length > 0:
        sample.append(generator.choice(texts).replace(" the ", f" the {len(sample)}th "))
        total_length -= len(sample[-1]) + 1
    return sample


def report_notebook_speed() -> None:
    paths = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("solutions/*/*.ipynb")])
    command = [sys.executable, "-c", FIRST_CALL_SCRIPT]
    first_times = [float(subprocess.check_output([*command, str(path)])) for path in paths]
    for path in paths:
        rules.check_notebook(path)
    later_times = [measure_cpu_seconds(partial(rules.check_notebook, path)) for path in paths]
    print(f"CPU seconds for each of the course's {len(paths)} notebooks")
    for label, times in (("first call, with import", first_times), ("later calls", later_times)):
        print(f"  {label:<28} median {statistics.median(times):.3f}, maximum {max(times):.3f}")


def report_scaling() -> None:
    directory = ROOT / "tests/rules/cases"
    prose = [case["text"] for case in read_cases(*sorted(directory.glob("prose/*.jsonl")))]
    code_cases = read_cases(directory / "code.jsonl")
    code = ["\n".join(case["cells"]) for case in code_cases]
    ordinary = ["Snow depth rose with the height of the site.", "We ranked the models by AIC."]
    times: dict[str, list[float]] = {}
    for size in INPUT_SIZES:
        table = "\n".join(f"{index},0.{index},site" for index in range(size // 17))
        checks = {
            "ordinary prose": partial(rules.check_text, " ".join(sample_texts(ordinary, size))),
            "prose about tests": partial(rules.check_text, " ".join(sample_texts(prose, size))),
            "a pasted table": partial(rules.check_text, table),
            "code, in cells": partial(rules.check_code, sample_texts(code, size)),
            "code, in one cell": partial(rules.check_code, "\n".join(sample_texts(code, size))),
        }
        for label, check in checks.items():
            times.setdefault(label, []).append(measure_cpu_seconds(check))
    print(f"\n{'CPU seconds by size':<22}" + "".join(f"{n // 1000:>6} kB" for n in INPUT_SIZES))
    for label, row in times.items():
        print(f"  {label:<20}" + "".join(f"{seconds:>9.2f}" for seconds in row))


def format_rate(flags: list[bool]) -> str:
    if not flags:
        return "no cases"
    count = sum(flags)
    low, high = binomtest(count, len(flags)).proportion_ci(method="wilson")
    return f"{count}/{len(flags)} = {count / len(flags):.1%} ({low:.1%} to {high:.1%})"


def check_case(case: Case, directory: Path) -> tuple[set[str], bool]:
    """Return the severities of the findings for `case`, and whether it matches `KEYWORDS`."""
    if "text" in case:
        findings, source = rules.check_text(case["text"]), case["text"]
    elif "cells" in case:
        findings, source = rules.check_code(case["cells"]), "\n".join(case["cells"])
    else:
        cells = read_cells(directory / case["file"])
        findings, source = rules.check_cells(cells), "\n".join(cell.source for cell in cells)
    return {finding.severity for finding in findings}, bool(KEYWORDS.search(source))


def report_accuracy(directory: Path) -> None:
    paths = [directory / f"{name}.jsonl" for name in ("prose", "code", "notebooks")]
    if not any(path.exists() for path in paths):
        sys.exit(f"{directory} has no prose.jsonl, code.jsonl or notebooks.jsonl.")
    print("Counts, with 95% Wilson intervals")
    for path in filter(Path.exists, paths):
        cases = read_cases(path)
        violating = [check_case(case, directory) for case in cases if case["violates"]]
        clean = [check_case(case, directory) for case in cases if not case["violates"]]
        rows = {
            "violations caught": ["violation" in found for found, _ in violating],
            "violations sent to review": [_is_review(found) for found, _ in violating],
            "clean cases penalised": ["violation" in found for found, _ in clean],
            "clean cases sent to review": [_is_review(found) for found, _ in clean],
            "keyword search, caught": [has_keyword for _, has_keyword in violating],
            "keyword search, penalised": [has_keyword for _, has_keyword in clean],
        }
        print(path.stem)
        for label, flags in rows.items():
            print(f"  {label:<30}{format_rate(flags)}")


def _is_review(severities: set[str]) -> bool:
    return "review" in severities and "violation" not in severities


if __name__ == "__main__":
    if len(sys.argv) > 1:
        report_accuracy(Path(sys.argv[1]))
    else:
        report_notebook_speed()
        report_scaling()
