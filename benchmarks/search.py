"""Benchmark the library against R, from formula and data to result.

    python benchmarks/search.py [path to Rscript] [--quick]

R needs MuMIn, leaps and MASS (conda-forge: r-base r-mumin r-leaps r-mass). --quick skips R's
dredge of UScrime, which takes minutes.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import aiclab
from aiclab.simulate import Runs

BIRTHWT_FORMULA = "low ~ age + lwt + race + smoke + ptl + ht + ui + ftv"
INTERACTION_FORMULA = "y ~ (a + b + f + g)^2"
COUNT_FORMULA = "k ~ a + b + c + d + e + f + g + offset(log(w))"


def measure_median_seconds(workload, repeat_count):
    seconds = []
    for _ in range(repeat_count):
        start = time.perf_counter()
        workload()
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds))


def generate_mixed_data(row_count=400):
    rng = np.random.default_rng(1)
    data = pd.DataFrame(rng.normal(size=(row_count, 5)), columns=list("abcde"))
    data["f"], data["g"] = rng.choice(list("pqr"), row_count), rng.choice(list("stuv"), row_count)
    data["w"] = rng.uniform(1, 3, row_count)
    data["y"] = data.a + (data.f == "q") * data.b + rng.normal(size=row_count)
    data["k"] = rng.poisson(data.w * np.exp(0.4 * data.a) * rng.gamma(3, 1 / 3, row_count))
    return data


def compare_with_r(rscript, is_quick):
    crime, births, mixed = aiclab.load("uscrime"), aiclab.load("birthwt"), generate_mixed_data()
    noise = np.random.default_rng(1).normal(size=(10_000, len(crime)))
    weighted_formula = "y ~ a + b + c + d + e + f + g"

    def make_dredge_workload(formula, data, **options):
        return lambda: aiclab.dredge(formula, data, **options).table

    def dredge_with_coefficients():
        ranking = aiclab.dredge("Crime ~ .", crime)
        return ranking.table, ranking.coefficients

    workloads = {
        "UScrime table": make_dredge_workload("Crime ~ .", crime),
        "UScrime coefficients": dredge_with_coefficients,
        "UScrime step": lambda: aiclab.step("Crime ~ .", crime).best.coefficients,
        "birthwt logistic": make_dredge_workload(BIRTHWT_FORMULA, births, family="binomial"),
        "birthwt step": lambda: (
            aiclab.step(BIRTHWT_FORMULA, births, family="binomial").best.coefficients
        ),
        "factors and interactions": make_dredge_workload(INTERACTION_FORMULA, mixed),
        "interactions step": lambda: aiclab.step(INTERACTION_FORMULA, mixed).best.coefficients,
        "weights": make_dredge_workload(weighted_formula, mixed, weights="w"),
        "Poisson": make_dredge_workload(COUNT_FORMULA, mixed, family="poisson"),
        "negative binomial": make_dredge_workload(COUNT_FORMULA, mixed, family="negbin"),
        "10,000 searches on noise": lambda: Runs("Crime ~ .", crime, responses=noise).step(),
    }
    r_timings = {}
    if rscript:
        with tempfile.TemporaryDirectory() as directory:
            for name, data in {"crime": crime, "births": births, "mixed": mixed}.items():
                data.to_csv(Path(directory, f"{name}.csv"), index=False)
            script = Path(__file__).with_suffix(".R").resolve()
            lines = subprocess.check_output(
                [rscript, script, "quick" if is_quick else "full"], cwd=directory, text=True
            ).splitlines()
        r_timings = {name: float(seconds) for name, seconds in (line.split("\t") for line in lines)}
    print(f"{'':28}{'aiclab':>12}{'R':>14}{'ratio':>8}")
    for name, workload in workloads.items():
        seconds = measure_median_seconds(workload, 3 if "10,000" in name else 15)
        r_seconds = r_timings.get(name, np.nan)
        ratio = r_seconds / seconds
        print(f"{name:28}{1000 * seconds:9.1f} ms{1000 * r_seconds:11.1f} ms{ratio:7.0f}×")


def measure_large_dredge(term_count, row_count, max_terms):
    """Return the seconds, the model count and the peak memory of the process in MB."""
    rng = np.random.default_rng(2)
    data = pd.DataFrame(rng.normal(size=(row_count, term_count + 1))).add_prefix("x")
    dredge = aiclab.dredge  # resolve the lazy import before timing
    start = time.perf_counter()
    model_count = len(dredge("x0 ~ .", data, max_terms=max_terms).table)
    seconds = time.perf_counter() - start
    return seconds, model_count, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def report_large_dredges():
    sizes = [(20, 500, None), (22, 500, None), (40, 500, 3), (15, 10**5, None), (15, 10**6, None)]
    for term_count, row_count, max_terms in sizes:
        with ProcessPoolExecutor(1, get_context("spawn")) as executor:
            seconds, model_count, peak_mb = executor.submit(
                measure_large_dredge, term_count, row_count, max_terms
            ).result()
        label = f"{term_count} terms, {row_count:,} rows, {model_count:,} models"
        print(f"{label}: {seconds:.2f} s, {peak_mb:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rscript", nargs="?")
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()
    report_large_dredges()
    compare_with_r(arguments.rscript, arguments.quick)
