"""Each printed `aiclab check` command, typed in JupyterLab's terminal, for both installations."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.browser import TIMEOUT_SECONDS, Terminal, start_lab
from tests.grading import harness

pytestmark = [
    pytest.mark.browser,
    pytest.mark.slow,
    pytest.mark.skipif(os.name == "nt", reason="needs nohup"),
]

ROOT = Path(__file__).parents[2]
ASSIGNMENTS = sorted(path.parent.name for path in ROOT.glob("exercises/*/record.json"))
CLONE_ENTRIES = ["aiclab", "docs", "exercises", "notebooks", "solutions"]
CLONE_ENTRIES += ["LICENSE", "README.md", "pyproject.toml", "run.py"]
# Install only aiclab, and take its dependencies from the environment that runs the tests.
SHARED_DEPENDENCIES_ENV = {
    "PIP_NO_DEPS": "1",
    "PIP_NO_INDEX": "1",
    "PIP_NO_BUILD_ISOLATION": "0",  # pip inverts this variable: 0 turns isolation off
    "JUPYTERLAB_DIR": f"{sys.prefix}/share/jupyter/lab",
    "JUPYTER_PATH": f"{sys.prefix}/share/jupyter",
    "JUPYTER_CONFIG_PATH": f"{sys.prefix}/etc/jupyter",
}


def create_venv(directory):
    venv.create(directory, symlinks=True)
    site_packages = Path(sysconfig.get_path("purelib", "venv", {"base": directory}))
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return directory / "bin"


def install_clone(directory):
    for name in CLONE_ENTRIES:
        copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
        copy(ROOT / name, directory / name)
    create_venv(directory / ".venv")
    return [sys.executable, "run.py", "lab"]


def install_wheel(directory):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(directory), versions=["standard"])
    scripts = create_venv(directory / ".venv")
    pip_install = [scripts / "python", "-m", "pip", "install", "-q", "--ignore-installed", wheel]
    subprocess.run(pip_install, env=os.environ | SHARED_DEPENDENCIES_ENV, check=True)
    return [scripts / "aiclab", "lab"]


def read_printed_command(path):
    return re.search(r"aiclab check \S+\.ipynb", path.read_text(encoding="utf-8"))[0]


@pytest.fixture(scope="module", params=[install_clone, install_wheel], ids=["clone", "wheel"])
def course_lab(request, chromium, tmp_path_factory):
    directory = tmp_path_factory.mktemp("my course")
    launcher = request.param(directory)
    home = tmp_path_factory.mktemp("home")
    (home / ".profile").write_text(f"PATH={os.defpath}\n")  # as Debian's /etc/profile does
    extra_env = {"HOME": str(home), "PATH": os.defpath, "SHELL": "/bin/bash"}
    with start_lab(
        chromium, ["nohup", *launcher], directory, extra_env | SHARED_DEPENDENCIES_ENV
    ) as server:
        assert server.root_directory == directory / "aiclab-course"
        (server.root_directory / "exercises/hw2/hw2.ipynb").write_text(
            json.dumps(harness.build_notebook("hw2"))
        )
        yield server


@pytest.fixture
def page(course_lab):
    with course_lab.browser.new_context() as context:
        context.set_default_timeout(TIMEOUT_SECONDS * 1000)
        page = context.new_page()
        page.goto(f"{course_lab.url}lab?reset&token={course_lab.token}")
        page.locator(".jp-Launcher").wait_for()
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        yield page


def assert_checks_working_copy(terminal, command, course_directory, name):
    status, output = terminal.run_command(command)
    assert f"Checking {course_directory}/exercises/{name}/{name}.ipynb as {name}" in output
    is_solved = name == "hw2"
    assert ("Every check passed" if is_solved else "checks failed") in output
    assert status == (0 if is_solved else 1)


def test_check_command_runs_in_file_menu_and_subdirectory_terminals(course_lab, page):
    def open_terminal():
        page.get_by_role("menuitem", name="File", exact=True).click()
        page.locator(".lm-Menu").get_by_text("New", exact=True).click()
        page.locator('.lm-Menu [data-command="terminal:create-new"]').click()

    terminal = Terminal(page, open_terminal)
    assert f"\r{course_lab.root_directory}\r" in terminal.run_command("pwd")[1].replace("\n", "\r")
    for name in ASSIGNMENTS:
        command = read_printed_command(course_lab.root_directory / f"exercises/{name}/{name}.ipynb")
        assert_checks_working_copy(terminal, command, course_lab.root_directory, name)

    page.evaluate("window.jupyterapp.shell.currentWidget.dispose()")  # uncovers the launcher
    page.locator(".jp-DirListing-item", has_text="exercises").dblclick()
    page.locator(".jp-Launcher-cwd", has_text="exercises").wait_for()
    terminal = Terminal(page, page.locator(".jp-LauncherCard", has_text="Terminal").click)
    assert f"{course_lab.root_directory}/exercises\r" in terminal.run_command("pwd")[1]
    command = read_printed_command(ROOT / "docs/students.md")
    assert_checks_working_copy(terminal, command, course_lab.root_directory, "hw2")
