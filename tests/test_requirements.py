"""The declared dependencies, and the environment that run.py builds from them."""

import ast
import importlib.util
import subprocess
import sys
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def find_imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


@pytest.mark.slow
def test_every_imported_package_is_declared():
    distributions = packages_distributions()
    extras = PROJECT["optional-dependencies"]
    undeclared = set()
    for directory in ("aiclab", "benchmarks", "tests"):
        for path in (ROOT / directory).rglob("*.py"):
            requirements = list(PROJECT["dependencies"])
            if directory != "aiclab":
                requirements += extras["site"] + extras["test"]
            elif path.relative_to(ROOT).as_posix().startswith("aiclab/course/site"):
                requirements += extras["site"]
            declared = {canonicalize_name(Requirement(line).name) for line in requirements}
            for module in set(find_imported_modules(path)) - sys.stdlib_module_names:
                is_local = (ROOT / module).is_dir() or path.with_name(f"{module}.py").is_file()
                providers = map(canonicalize_name, distributions.get(module, [module]))
                if not is_local and declared.isdisjoint(providers):
                    undeclared.add(f"{path.relative_to(ROOT)}: {module}")
    assert not undeclared


@pytest.mark.slow
def test_traceback_has_no_literal_ansi_codes(tmp_path):
    """Fails with Pygments 3.0 and IPython 9.19. Lift the bound on Pygments once it passes."""
    command = [sys.executable, "-m", "IPython", f"--ipython-dir={tmp_path}", "--colors=neutral"]
    output = subprocess.run([*command, "-c", "undefined(seed=1)"], capture_output=True).stdout
    assert b"NameError" in output and b"seed=\x1b[" in output
    assert b"^[" not in output


@pytest.fixture
def run_script(tmp_path, monkeypatch):
    """run.py as a module in an empty clone. `commands` records what it would install with."""
    (tmp_path / "pyproject.toml").write_text("first")
    script = (ROOT / "run.py").copy_into(tmp_path)
    spec = importlib.util.spec_from_file_location("run", script)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.commands = []
    monkeypatch.setattr(subprocess, "call", lambda command, cwd: module.commands.append(command))
    venv.create(module.VENV)
    module.install_project("")
    module.commands.clear()
    return module


def test_run_script_reinstalls_only_after_a_change(run_script):
    run_script.install_project("")
    assert run_script.commands == []
    (run_script.ROOT / "pyproject.toml").write_text("second")
    run_script.install_project("")
    create_venv, pip_install = run_script.commands
    assert "--clear" not in create_venv and "pip" in pip_install


@pytest.mark.parametrize("interpreter", ["older", "removed", "upgraded in place"])
def test_run_script_replaces_an_outdated_venv(run_script, interpreter):
    if interpreter == "older":
        run_script.MIN_PYTHON = (3, sys.version_info.minor + 1)
    elif interpreter == "removed":
        run_script.PYTHON.unlink()
    else:
        site_packages = next(run_script.VENV.rglob("site-packages"))
        site_packages.rename(site_packages.with_name("previous"))
    run_script.install_project("")
    assert "--clear" in run_script.commands[0]


def test_run_script_rejects_an_older_python(run_script, monkeypatch):
    minimum = PROJECT["requires-python"].removeprefix(">=")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=f"Python {minimum} or"):
        patch.setattr(sys, "version_info", (3, 14))
        run_script.main()
    assert run_script.commands == []
