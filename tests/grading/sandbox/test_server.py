"""The modules that the kernel server imports."""

import subprocess
import sys

import pytest

from aiclab.grading.sandbox import client, session
from tests.grading import harness

pytestmark = pytest.mark.slow

FORK_ONLY = pytest.mark.skipif(not client.CAN_FORK, reason="Only a fork server warms up.")


def test_kernel_has_no_grader_or_course_module():
    with harness.get_kernel_manager().start_kernel({}, "") as kernel:
        reply = kernel.execute_cell("import sys; print(*sys.modules)")
    modules = set(reply["outputs"][0]["text"].split())
    assert session.__name__ in modules
    assert not modules & {"nbgrader", "aiclab.course", client.__name__}


@FORK_ONLY
def test_forked_kernel_imports_no_library_on_first_use():
    source = """import sys
previous_modules = set(sys.modules)
import aiclab
from aiclab.course.homework import Marks, by_hand, student_rng
model = aiclab.fit("N ~ log(AR)", aiclab.load("paramo"))
model.plot_diagnostics(), model.intervals(), student_rng("s1", "hw")
print(*{name.partition(".")[0] for name in set(sys.modules) - previous_modules})"""
    with harness.get_kernel_manager().start_kernel({}, source) as kernel:
        reply = kernel.execute_cell(source)
    packages = set(reply["outputs"][0]["text"].split())
    assert not reply["error_name"]
    assert packages - sys.stdlib_module_names <= {"aiclab"}


def test_client_does_not_import_the_kernel_libraries():
    code = f"import sys, {client.__name__}; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"IPython", "pandas", "matplotlib"}.intersection(modules)


def test_grade_command_launches_the_server_before_importing_nbgrader():
    code = "import sys, aiclab.grading.commands.grade; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"nbgrader", "nbformat", "jsonschema"}.intersection(modules)
