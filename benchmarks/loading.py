"""Benchmark `load` against `pandas.read_csv`, which is told each file's format.

python benchmarks/loading.py
"""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import aiclab

EUROPEAN = {"sep": ";", "decimal": ","}
TIMESTAMP_FORMAT = "%d/%m/%Y %H:%M"


def generate_numbers(row_count, column_count):
    values = np.random.default_rng(1).normal(20, 8, (row_count, column_count)).round(3)
    return pd.DataFrame(values).add_prefix("x")


def generate_survey(row_count):
    rng = np.random.default_rng(2)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=row_count), "D")
    return generate_numbers(row_count, 5).assign(
        site=rng.choice(["forêt", "bog", "fen"], row_count),
        date=days.strftime("%d/%m/%Y"),
        count=rng.poisson(4, row_count),
    )


def generate_incomplete(row_count):
    table = generate_numbers(row_count, 8)
    return table.mask(np.random.default_rng(3).random(table.shape) < 0.05)


def generate_log(row_count):
    times = pd.date_range("2020-01-01", periods=row_count, freq="10min")
    return generate_numbers(row_count, 6).assign(time=times.strftime(TIMESTAMP_FORMAT))


def generate_genotypes(row_count, column_count):
    levels = np.random.default_rng(4).choice(["AA", "AB", "BB"], (row_count, column_count))
    return generate_numbers(row_count, 1).join(pd.DataFrame(levels).add_prefix("locus"))


def measure_cpu_seconds(workload, repeat_count=5):
    seconds = []
    for _ in range(repeat_count):
        start = time.process_time()
        workload()
        seconds.append(time.process_time() - start)
    return float(np.median(seconds))


def measure_peak_megabytes(reader_name, path):
    (pd.read_csv if reader_name == "pandas" else aiclab.load)(path)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def compare_times(path):
    cases = {
        "150 x 2,000": (generate_numbers(150, 2000), {}),
        "150 x 2,000, decimal commas": (generate_numbers(150, 2000), EUROPEAN),
        "150,000 x 8": (generate_numbers(150_000, 8), {}),
        "150,000 x 8, decimal commas": (generate_numbers(150_000, 8), EUROPEAN),
        "150,000 x 8, decimal commas, text, dates": (generate_survey(150_000), EUROPEAN),
        "150,000 x 8, dots for missing values": (generate_incomplete(150_000), {"na_values": "."}),
        "150,000 timestamps": (
            generate_log(150_000),
            {"parse_dates": ["time"], "date_format": TIMESTAMP_FORMAT},
        ),
        "150 x 2,000, text": (generate_genotypes(150, 2000), {}),
    }
    for name, (table, options) in cases.items():
        table.to_csv(path, index=False, na_rep=".", **(EUROPEAN if options is EUROPEAN else {}))
        assert aiclab.load(path).shape == table.shape
        seconds = measure_cpu_seconds(partial(aiclab.load, path))
        peer_seconds = measure_cpu_seconds(partial(pd.read_csv, path, **options))
        print(
            f"{name}: {seconds:.3f} s, pandas {peer_seconds:.3f} s, {seconds / peer_seconds:.1f}x"
        )


def compare_memory(path):
    header, _, body = generate_numbers(10_000, 8).to_csv(index=False).partition("\n")
    with path.open("w") as file:
        file.writelines([header, "\n", *[body] * round(101e6 / len(body))])
    peaks = []
    for reader_name in ("aiclab", "pandas"):
        # A child of a fork server does not inherit this process's peak.
        with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
            peaks.append(pool.submit(measure_peak_megabytes, reader_name, path).result())
    print(
        f"{path.stat().st_size / 1e6:.0f} MB: peak {peaks[0]:.0f} MB, pandas {peaks[1]:.0f} MB, "
        f"{peaks[0] / peaks[1]:.2f}x"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        compare_memory(Path(directory, "large.csv"))
        compare_times(Path(directory, "table.csv"))
