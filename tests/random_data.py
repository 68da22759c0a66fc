"""Random regression data with numerically difficult designs, for property-based tests."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

SEEDS = st.integers(0, 2**32 - 1)
CONDITIONINGS = [
    "well conditioned",
    "collinear",
    "aliased",
    "timestamp",
    "badly scaled",
    "shifted response",
]


def generate_data(seed, conditioning="well conditioned", row_count=40, column_count=4):
    """Return the data, a well-scaled copy that gives the same fits, and the generator."""
    rng = np.random.default_rng(seed)
    reference = pd.DataFrame(rng.normal(size=(row_count, column_count))).add_prefix("x")
    if conditioning == "collinear":
        reference["x1"] = reference.x0 + 1e-5 * reference.x1
    if conditioning == "aliased":
        reference["x2"] = reference.x0 - 2 * reference.x1
    reference["y"] = 0.6 * reference.x0 - 0.4 * reference.x3 + rng.normal(size=row_count)
    data = reference.copy()
    if conditioning == "timestamp":
        data["x3"] = 1.7e9 + 100 * reference.x3
    if conditioning == "badly scaled":
        data["x3"], data["x0"] = 1e-12 * reference.x3, 1e12 * reference.x0
    if conditioning == "shifted response":
        data["y"] += 1e6
    return data, reference, rng


def build_matrix(data, column_names):
    """Build the design matrix of an intercept and the columns `column_names`."""
    return np.column_stack([np.ones(len(data)), *(data[name] for name in column_names)])
