"""Access to the bundled data sets and to the fixtures in tests/data."""

from pathlib import Path

import pandas as pd

import aiclab

DATA_DIRECTORY = Path(__file__).parent / "data"
# `x` separates the binary response `y` completely.
SEPARATED_DATA = pd.DataFrame(
    {"y": [0, 0, 0, 0, 1, 1, 1, 1], "x": range(8), "z": [1, 3, 2, 5, 4, 1, 2, 2]}
)


def load_dataset(name):
    """Load the fixture `name`.csv if it exists, and otherwise the bundled data set `name`."""
    path = DATA_DIRECTORY / f"{name}.csv"
    return pd.read_csv(path) if path.exists() else aiclab.load(name)


def normalize_terms(terms):
    """Convert term labels to a set that ignores order and whitespace, so that a:b equals b:a."""
    terms = [terms] if isinstance(terms, str) else terms
    return {frozenset(term.replace(" ", "").split(":")) for term in terms}
