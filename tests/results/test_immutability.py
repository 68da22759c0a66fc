"""Writing to an array or frame that a result returned leaves the result unchanged."""

from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import is_dataclass

import numpy as np
import pandas as pd
import pytest

import aiclab
from aiclab.course.api_reference import list_documented_members

CEMENT = aiclab.load("cement")
RESULT_BUILDERS = {
    "model": lambda: aiclab.fit("y ~ x1", CEMENT),
    "ranking": lambda: aiclab.dredge("y ~ x1 + x2", CEMENT),
    "top": lambda: aiclab.dredge("y ~ .", CEMENT).select_top(2),
    "path": lambda: aiclab.step("y ~ .", CEMENT),
}
METHODS = {"predict", "intervals", "compute_statistics", "averaged_coefficients", "summed_weights"}


def read_values(result):
    members = {name: getattr(result, name) for name in list_documented_members(type(result))}
    values = [value() if name in METHODS else value for name, value in members.items()]
    containers = np.ndarray | pd.DataFrame | pd.Series | pd.Index | list | dict
    return [value for value in values if isinstance(value, containers)]


def overwrite_value(value):
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            overwrite_value(item)
        value.clear()
    elif isinstance(value, np.ndarray):
        value[:] = 0
    elif isinstance(value, pd.Index):
        value.name = "changed"
        with suppress(ValueError):  # read-only
            value.to_numpy()[:] = 0
    elif isinstance(value, pd.DataFrame | pd.Series):
        value.iloc[:] = value.iloc[::-1].to_numpy()
        value.index.name = "changed"
        value["new"] = 0


@pytest.mark.parametrize("name", RESULT_BUILDERS)
def test_result_is_unchanged_by_writes_to_its_values(name):
    result = RESULT_BUILDERS[name]()
    expected_values, expected_text = repr(deepcopy(read_values(result))), str(result)
    overwrite_value(read_values(result))
    assert (repr(read_values(result)), str(result)) == (expected_values, expected_text)


def iterate_arrays(value):
    """Yield every array that can be reached from `value` through public attributes."""
    if isinstance(value, np.ndarray | pd.Categorical):
        yield value
    elif isinstance(value, tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from iterate_arrays(item)
    elif is_dataclass(value):
        for name, item in vars(value).items():
            if not name.startswith("_"):
                yield from iterate_arrays(item)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
@pytest.mark.parametrize("function", [aiclab.fit, aiclab.dredge, aiclab.step])
def test_stored_arrays_are_read_only(function, family):
    result = function("breaks ~ wool + tension", aiclab.load("warpbreaks"), family=family)
    assert str(result)  # fills the caches
    arrays = [array for array in iterate_arrays(result) if array.size]
    assert len(arrays) > 5
    for array in arrays:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = array[-1]


def test_model_is_unchanged_by_writes_to_its_data():
    data = CEMENT.copy()
    model = aiclab.fit("y ~ x1", data)
    for table in (data, model.design.model_frame.data):
        table.loc[:, "x1"] = 0
    assert model.predict().equals(RESULT_BUILDERS["model"]().predict())
