"""The grader's confined shell binds the same names and raises the same errors as ipykernel."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from tests.grading import harness
from tests.grading.sandbox import habits

pytestmark = [pytest.mark.slow, harness.requires_isolation]

# The outcome where it differs from ipykernel. docs/grading-environment.md lists each.
DIFFERENCES = {
    "statement_after_missing_package": (["after"], ["ModuleNotFoundError", "NameError"]),
    "reconfigure": (["after", "sys"], []),
    "input": (["after"], ["EOFError"]),
    "process_pool": (["multiprocessing"], ["PermissionError"]),
    "parent_directory": (["os"], ["PermissionError"]),
}
# %reset collects garbage, which is slow unless the libraries' objects are frozen first.
RESET_SOURCE = "__import__('gc').freeze()\n%reset -f"


@pytest.fixture(scope="module")
def ipykernel_outcomes(tmp_path_factory):
    cells_by_habit = {
        name: [new_code_cell(source) for source in habits.split_cells(habit)]
        for name, habit in habits.HABITS.items()
    }
    notebook = new_notebook()
    for cells in cells_by_habit.values():
        notebook.cells += [new_code_cell(RESET_SOURCE), *cells]
    directory = tmp_path_factory.mktemp("ipykernel")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTEST_CURRENT_TEST")  # With it, ipykernel's streams have no fileno.
        patch.setenv("USER", "student")
        patch.setenv("IPYTHONDIR", str(directory / "ipython"))
        client = NotebookClient(
            notebook,
            allow_errors=True,
            startup_timeout=300,
            resources={"metadata": {"path": str(directory)}},
        )
        client.execute()
    return {
        name: habits.summarize_outputs([cell.outputs for cell in cells])
        for name, cells in cells_by_habit.items()
    }


@pytest.fixture(scope="module", params=["editable", "wheel"])
def grader_outcomes(request, tmp_path_factory):
    root, arguments = harness.ROOT, []
    if request.param == "wheel":
        root = tmp_path_factory.mktemp("wheel") / "site-packages"
        (wheel,) = WheelBuilder(str(harness.ROOT)).build(
            directory=str(root.parent), versions=["standard"]
        )
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(root)
        arguments = [root]
    report = json.loads(
        subprocess.check_output([sys.executable, "-P", habits.__file__, *arguments])
    )
    assert Path(report["package"]).is_relative_to(root)
    return report["outcomes"]


@pytest.mark.parametrize("habit", habits.HABITS)
def test_shell_matches_ipykernel(habit, grader_outcomes, ipykernel_outcomes):
    actual, expected = grader_outcomes[habit], ipykernel_outcomes[habit]
    if habit in DIFFERENCES:
        assert actual != expected
        expected = dict(zip(("names", "errors"), DIFFERENCES[habit], strict=True))
    assert actual == expected
