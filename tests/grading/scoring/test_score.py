"""The conversion of a test's last expression to marks."""

import math

import numpy as np
import pandas as pd
import pytest

from aiclab.grading.sandbox.test_runner import build_outcome
from aiclab.grading.scoring.score import compute_score


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *[(value, 3) for value in (None, True, np.True_, "done", np.array([True, True]), 3)],
        *[(value, 0) for value in (False, np.False_, np.float64(0), math.nan, pd.NA, np.int64(0))],
        (np.array([True, False]), 0),
        (np.float32(1.5), 1.5),
        (pd.Series([2]), 2),
    ],
)
def test_last_expression_determines_marks(value, expected):
    assert compute_score({"outcome": build_outcome(value)}, points=3).marks == expected
