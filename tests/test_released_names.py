"""The names that the lessons, assignments and manual of release 0.1.0 use still resolve.

`released_names.json` was extracted from that release's notebooks and pages. Only add to it.
"""

import importlib
import inspect
import json
import subprocess
import sys
from pathlib import Path

import pytest

import aiclab

RELEASED = json.loads((Path(__file__).parent / "data/released_names.json").read_bytes())


@pytest.fixture(scope="module")
def namespace():
    variables = {"aiclab": aiclab, "birds": aiclab.load("paramo")}
    exec("\n".join(RELEASED["imports"]), variables)
    return variables


@pytest.mark.slow
def test_released_paths_resolve_after_importing_only_aiclab():
    source = "\n".join(["import aiclab", *reversed(RELEASED["paths"]), *RELEASED["imports"]])
    process = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)
    assert (process.returncode, process.stderr) == (0, "")


@pytest.mark.parametrize("expression", RELEASED["attributes"])
def test_released_attributes_exist(expression, namespace):
    instance = eval(expression, namespace)
    assert [
        name for name in RELEASED["attributes"][expression] if not hasattr(instance, name)
    ] == []


@pytest.mark.parametrize("expression", RELEASED["keywords"])
def test_released_keywords_are_accepted(expression, namespace):
    parameters = inspect.signature(eval(expression, namespace)).parameters
    assert set(RELEASED["keywords"][expression]) <= set(parameters)


@pytest.mark.parametrize("lesson", RELEASED["tutor_keys"])
def test_released_tutor_keys_exist(lesson):
    tutor = importlib.import_module(f"aiclab.tutor.{lesson}").tutor
    assert set(RELEASED["tutor_keys"][lesson]) <= {*tutor.predictions, *tutor.tasks}
