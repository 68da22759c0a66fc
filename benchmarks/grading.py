"""Time `aiclab grade`, confined, on different submissions of hw2.

python benchmarks/grading.py fixed [--baseline PYTHON]   `check` and `grade` of one notebook
python benchmarks/grading.py nbgrader [N]   beside stock `nbgrader autograde`, marks compared
python benchmarks/grading.py copying [N]    the copying check's share of a run
python benchmarks/grading.py scale [N]      alone, at N/10 and at N, with peak memory

PYTHON is the interpreter of another release's installation.
"""

import argparse
import csv
import json
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections import namedtuple
from contextlib import closing, suppress
from pathlib import Path

import psutil
from nbgrader.api import Gradebook

from aiclab.grading.assignments.source import load_source_assignment
from aiclab.grading.reporting.copying import find_copying, read_lesson_texts
from aiclab.grading.reporting.gradebook import open_gradebook
from aiclab.grading.reporting.result_format import parse_result, serialize_result

ROOT = Path(__file__).parents[1]
ASSIGNMENT = "hw2"
REPEAT_COUNT = 5
MEMORY_INTERVAL_SECONDS = 5  # Reading a process tree's memory slows it.
SAMPLE_COUNTS = 4, 24
REPORT_WORD_COUNT = 300
ENVIRONMENT = os.environ | {
    "AICLAB_OFFLINE": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
# Each submission has each (correct, incorrect) edit with probability 0.2. None is one that stock
# nbgrader is known to mark wrongly.
MISTAKES = [
    ("-deltas(aic) / 2)", "-deltas(aic))"),
    ('["1", "Elevation", ', '["Elevation", '),
    ("model.df for", "model.df - 1 for"),
    ("< 2).sum()", "< 2).sum() - 1"),
    ("< whole]", "< whole + 2]"),
    ("The survey", "Shade is significant (p < 0.001). The survey"),
]

Measurement = namedtuple("Measurement", "seconds cpu_seconds process_megabytes tree_megabytes")


def write_submissions(directory, count):
    """Write submissions with their own IDs, data and mistakes, in nbgrader's directory layout."""
    source, rng = load_source_assignment(ROOT, ASSIGNMENT), random.Random(0)
    for number in range(count):
        student, notebook = f"s{number:04}", json.loads(source.release_json)
        mistakes = [mistake for mistake in MISTAKES if rng.random() < 0.2]
        for cell, solution_cell in zip(notebook["cells"], source.solution.cells, strict=True):
            if solution_cell.nbgrader_metadata.get("solution"):
                cell["source"] = solution_cell.source.replace("model answer", student)
                for correct, incorrect in mistakes:
                    cell["source"] = cell["source"].replace(correct, incorrect)
        path = directory / "submitted" / student / ASSIGNMENT / f"{ASSIGNMENT}.ipynb"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(notebook), encoding="utf-8")


def measure_command(directory, *command, python=sys.executable):
    """Measure the times, and the peak memory of the process and of its process tree."""
    start, start_cpu_seconds = time.perf_counter(), sum(os.times()[2:4])
    process_memory = tree_memory = 0
    with (directory / "log").open("wb") as log:
        process = psutil.Popen(
            [python, "-m", *command], cwd=directory, env=ENVIRONMENT, stdout=log, stderr=log
        )
        while True:
            with suppress(psutil.TimeoutExpired):
                status = process.wait(MEMORY_INTERVAL_SECONDS)
                break
            with suppress(psutil.Error):
                processes = [process, *process.children(recursive=True)]
                process_memory = max(process_memory, process.memory_info().rss)
                tree_memory = max(
                    tree_memory, sum(member.memory_full_info().pss for member in processes)
                )
    if status:
        sys.exit((directory / "log").read_text(encoding="utf-8"))
    seconds, cpu_seconds = time.perf_counter() - start, sum(os.times()[2:4]) - start_cpu_seconds
    return Measurement(seconds, cpu_seconds, process_memory / 1e6, tree_memory / 1e6)


def print_times(label, seconds, cpu_seconds, *_):
    print(f"{label:22} {seconds:7.1f} s {cpu_seconds:7.1f} CPU s")


def measure_aiclab(directory):
    return measure_command(
        directory, "aiclab", "grade", ASSIGNMENT, "submitted", "--out=out", f"--course={ROOT}"
    )


def read_auto_scores(path):
    with closing(Gradebook(f"sqlite:///{path}")) as gradebook:
        return {
            (submission.student_id, grade.name): grade.auto_score
            for submission in gradebook.assignment_submissions(ASSIGNMENT)
            for grade in submission.notebooks[0].grades
            if grade.cell_type == "code"
        }


def compare_with_nbgrader(directory, count):
    write_submissions(directory, count)
    shutil.copytree(ROOT / "solutions" / ASSIGNMENT, directory / "source" / ASSIGNMENT)
    measure_command(directory, "nbgrader", "generate_assignment", ASSIGNMENT)
    print(f"{count} submissions of {ASSIGNMENT}")
    print_times("aiclab grade", *(aiclab := measure_aiclab(directory)))
    print_times("again, unchanged", *measure_aiclab(directory))
    pages = (directory / "out/feedback").rglob("*.html")
    figure_count = sum(page.read_text("utf-8").count("data:image/png") for page in pages)
    print(f"{figure_count} of {2 * count} figures are in the feedback")
    nbgrader = measure_command(directory, "nbgrader", "autograde", ASSIGNMENT)
    print_times("nbgrader autograde", *nbgrader)
    print(f"aiclab is {nbgrader.seconds / aiclab.seconds:.1f} times as fast")
    actual, expected = (
        read_auto_scores(directory / "out/gradebook.db"),
        read_auto_scores(directory / "gradebook.db"),
    )
    differing = {
        key: (actual.get(key), expected[key])
        for key in expected
        if actual.get(key) != expected[key]
    }
    with (directory / "out" / f"{ASSIGNMENT}.csv").open(encoding="utf-8") as file:
        totals = {row["auto_score"] for row in csv.DictReader(file)}
    print(f"{len(expected) - len(differing)} of {len(expected)} marks agree", differing or "")
    print(f"The class has {len(totals)} different totals")
    return int(bool(differing) or actual.keys() != expected.keys() or figure_count != 2 * count)


def measure_fixed_costs(directory, baseline_python):
    """Print the median wall and CPU seconds of one notebook's run, alternating the releases."""
    write_submissions(directory, 1)
    (notebook_path,) = directory.glob("submitted/*/*/*.ipynb")
    commands = {
        "check": ["check", notebook_path],
        "grade": ["grade", ASSIGNMENT, "submitted", "--out=out", f"--course={ROOT}"],
    }
    pythons = {"this release": sys.executable}
    if baseline_python:
        pythons["baseline"] = baseline_python.absolute()
    for name, command in commands.items():
        measurements = {release: [] for release in pythons}
        for _ in range(REPEAT_COUNT):
            for release, python in pythons.items():
                shutil.rmtree(directory / "out", ignore_errors=True)
                measurement = measure_command(directory, "aiclab", *command, python=python)
                measurements[release].append(measurement)
        for release, rows in measurements.items():
            print_times(f"{name}, {release}", *map(statistics.median, zip(*rows, strict=True)))
    return 0


def measure_scaling(directory, count):
    print("submissions  seconds  s each  grader MB  with kernels MB")
    for size in (max(count // 10, 1), count):
        write_submissions(directory / str(size), size)
        seconds, _, process_memory, tree_memory = measure_aiclab(directory / str(size))
        print(
            f"{size:11}  {seconds:7.1f}  {seconds / size:6.2f}  "
            f"{process_memory:9.0f}  {tree_memory:15.0f}"
        )
    return 0


def generate_reports(count):
    """Join random phrases of the lessons, so that reports overlap. Each tenth copies another."""
    words, rng = " ".join(read_lesson_texts(ROOT)).split(), random.Random(0)
    phrases = [" ".join(rng.sample(words, 6)) for _ in range(2000)]
    reports = [" ".join(rng.sample(phrases, REPORT_WORD_COUNT // 6)) for _ in range(count)]
    return [reports[index - (index % 10 == 9)] for index in range(count)]


def measure_copying(directory, count):
    """Time the check on `count` stored results, beside a run extrapolated from SAMPLE_COUNTS."""
    sample_seconds = []
    for size in SAMPLE_COUNTS:
        write_submissions(directory / str(size), size)
        print_times(f"grade, {size} notebooks", *(sample := measure_aiclab(directory / str(size))))
        sample_seconds.append(sample.seconds)
    slope, intercept = statistics.linear_regression(SAMPLE_COUNTS, sample_seconds)
    run_seconds = intercept + slope * count
    source = load_source_assignment(ROOT, ASSIGNMENT)
    with open_gradebook(directory / f"{size}/out/gradebook.db", source.assignment) as gradebook:
        result = next(gradebook.iterate_results())
    rows = []
    for index, report in enumerate(generate_reports(count)):
        result.student_key, result.written_answers = f"s{index}", {"report": report}
        rows.append(serialize_result(result))
    start = time.perf_counter()
    matches = find_copying(map(parse_result, rows), source, read_lesson_texts(ROOT))
    seconds = time.perf_counter() - start
    print(f"The check of {count} students took {seconds:.1f} s, and found {len(matches)} matches")
    print(f"That is {seconds / run_seconds:.1%} of a run, extrapolated as {run_seconds:.0f} s")
    return int(seconds > run_seconds / 10)


def main(directory):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=["fixed", "nbgrader", "copying", "scale"])
    parser.add_argument("count", nargs="?", type=int, help="default: 60 for nbgrader, else 1,000")
    parser.add_argument("--baseline", type=Path, metavar="PYTHON")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    if options.part == "fixed":
        return measure_fixed_costs(directory, options.baseline)
    if options.part == "nbgrader":
        return compare_with_nbgrader(directory, options.count or 60)
    measure = measure_copying if options.part == "copying" else measure_scaling
    return measure(directory, options.count or 1000)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary)))
