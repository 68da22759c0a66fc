"""Benchmark large and awkward searches against R: many terms, levels or rows, and separation.

    python benchmarks/wide_searches.py [path to Rscript]

R is stopped once its time proves the target ratio with a margin. Its ratio is then a lower bound.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from search import measure_median_seconds

import aiclab

MIN_R_TIMEOUT_SECONDS = 10
TARGET_MARGIN = 1.5
R_TEMPLATE = """
suppressMessages(library(MuMIn)); options(na.action = "na.fail")
data <- read.csv("data.csv", stringsAsFactors = TRUE)
upper <- formula(terms(y ~ ., data = data))
cat(system.time({{
  setTimeLimit(elapsed = {timeout_seconds}, transient = TRUE)
  tryCatch(suppressMessages({call}),
           error = function(e) if (!grepl("time limit", conditionMessage(e))) stop(e))
}})[["elapsed"]])
"""


class Case(NamedTuple):
    search: str
    family: str
    row_count: int
    term_count: int  # of the numeric terms
    level_count: int = 0  # of one factor
    has_redundant_column: bool = False
    has_separated_level: bool = False
    link: str | None = None


CASES = {
    "step, 70 terms, 1 redundant": Case("step", "gaussian", 800, 70, has_redundant_column=True),
    "step, 100 terms, 1 redundant": Case("step", "gaussian", 800, 100, has_redundant_column=True),
    "step from the mean, 400 terms": Case("forward", "gaussian", 1000, 400),
    "step, 20 terms, 150 levels": Case("step", "gaussian", 3000, 20, 150),
    "dredge, 6 terms, 150 levels": Case("dredge", "gaussian", 3000, 6, 150),
    "logistic step, 36 terms": Case("step", "binomial", 800, 36),
    "logistic from the mean, 300 terms": Case("forward", "binomial", 1000, 300),
    "Poisson step, 200 levels": Case("step", "poisson", 2000, 8, 200),
    "logistic dredge, 100,000 rows": Case("dredge", "binomial", 100_000, 6),
    "logistic dredge, separated level": Case(
        "dredge", "binomial", 5000, 6, 10, has_separated_level=True
    ),
    "Poisson step, identity link": Case("step", "poisson", 5000, 15, link="identity"),
}


def generate_data(case):
    rng = np.random.default_rng(3)
    data = pd.DataFrame(rng.normal(size=(case.row_count, case.term_count))).add_prefix("x")
    eta = 0.3 * data.iloc[:, :5].sum(axis=1)
    if case.has_redundant_column:
        data["total"] = data["x0"] + data["x1"]
    if case.level_count:
        codes = rng.integers(0, case.level_count, case.row_count)
        data["group"] = [f"g{code}" for code in codes]
        eta += rng.normal(0, 0.5, case.level_count)[codes]
        if case.has_separated_level:
            eta[codes == 1] = -np.inf
    if case.family == "binomial":
        return data.assign(y=rng.binomial(1, 1 / (1 + np.exp(-eta))))
    if case.family == "poisson":
        mean = 10 + 2 * eta if case.link == "identity" else np.exp(1 + eta)
        return data.assign(y=rng.poisson(mean))
    return data.assign(y=eta + rng.normal(size=case.row_count))


def measure_aiclab(case, data):
    options = {"family": case.family, "link": case.link}

    def run_search():
        if case.search == "dredge":
            return aiclab.dredge("y ~ .", data, **options).table
        start = "y ~ 1" if case.search == "forward" else "y ~ ."
        return aiclab.step(start, data, upper="y ~ .", **options).best.coefficients

    return measure_median_seconds(run_search, 3)


def measure_r(rscript, case, data, timeout_seconds):
    formula = "y ~ 1" if case.search == "forward" else "y ~ ."
    family = f"{case.family}({case.link or ''})"
    fit = f"lm({formula}, data)" if case.family == "gaussian" else f"glm({formula}, {family}, data)"
    call = f"step({fit}, upper, direction = 'both', trace = 0)"
    if case.search == "dredge":
        call = f"dredge({fit}, rank = 'AIC')"
    with tempfile.TemporaryDirectory() as directory:
        data.to_csv(Path(directory, "data.csv"), index=False)
        script = R_TEMPLATE.format(call=call, timeout_seconds=timeout_seconds)
        Path(directory, "case.R").write_text(script)
        return float(subprocess.check_output([rscript, "case.R"], cwd=directory))


def report_path_display():
    data = generate_data(Case("step", "gaussian", 1000, 300))
    paths = []
    seconds = measure_median_seconds(lambda: paths.append(aiclab.step("y ~ .", data)), 3)
    display_seconds = measure_median_seconds(lambda: paths.pop()._repr_html_(), 3)
    print(
        f"{'display of a path, 300 terms':34}{1000 * display_seconds:8.0f} ms  "
        f"search {seconds:.2f} s  {display_seconds / seconds:.2f} of it (target 0.10)"
    )


if __name__ == "__main__":
    for name, case in CASES.items():
        data = generate_data(case)
        seconds, r_seconds = measure_aiclab(case, data), np.nan
        target = 20 if case.family == "gaussian" else 10
        timeout_seconds = max(MIN_R_TIMEOUT_SECONDS, TARGET_MARGIN * target * seconds)
        if sys.argv[1:]:
            r_seconds = measure_r(sys.argv[1], case, data, timeout_seconds)
        bound = ">" if r_seconds >= 0.99 * timeout_seconds else ""
        comparison = f"R {bound}{r_seconds:.2f} s  {bound}{r_seconds / seconds:.0f}×"
        print(f"{name:34}{1000 * seconds:8.0f} ms  {comparison} (target {target}×)", flush=True)
    report_path_display()
