"""The wheel, and the working copy that `aiclab lab` makes from it."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

from aiclab import AiclabError
from aiclab.course import lab

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def site_packages(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(directory), versions=["standard"])
    ZipFile(wheel).extractall(directory / "site")
    return directory / "site"


@pytest.mark.slow
def test_wheel_contains_course_without_solutions(site_packages):
    material = site_packages / "aiclab/course/material"
    for pattern in ("notebooks/*.ipynb", "exercises/*/*", "docs/*"):
        expected = {path.relative_to(ROOT) for path in ROOT.glob(pattern) if path.name[0] != "."}
        assert {path.relative_to(material) for path in material.glob(pattern)} == expected != set()
    assert not list(site_packages.rglob("solutions")) + list(site_packages.rglob("snotel_s.csv"))
    for notebook in site_packages.rglob("*.ipynb"):
        assert not re.search("BEGIN (SOLUTION|HIDDEN|MARK)", notebook.read_text(encoding="utf-8"))


def wait_for_port(port):
    """Jupyter prints its address just before it starts to listen."""
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)


@pytest.mark.slow
def test_lab_serves_a_working_copy_on_loopback_with_a_token(site_packages, tmp_path):
    jupyter_env = {
        f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")
    }
    server = subprocess.Popen(
        [sys.executable, "-m", "aiclab", "lab", "my course", "--no-browser"],
        cwd=tmp_path,
        env=os.environ | jupyter_env | {"PYTHONPATH": str(site_packages)},
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        matches = (
            re.search(r"(http://127\.0\.0\.1:\d+)(\S*)\?token=(\w+)", line)
            for line in server.stderr
        )
        address, page, token = next(filter(None, matches)).groups()
        assert page == "/lab/tree/notebooks/00_start.ipynb"
        wait_for_port(int(address.rpartition(":")[2]))
        open_url = build_opener(ProxyHandler({})).open
        entries = json.load(open_url(f"{address}/api/contents?token={token}"))["content"]
        assert {entry["name"] for entry in entries} == {"notebooks", "exercises"}
        with pytest.raises(HTTPError, match="403"):
            open_url(f"{address}/api/contents")
    finally:
        server.terminate()
        server.communicate()


def test_jupyter_option_overrides_default():
    arguments = lab.build_jupyter_arguments(Path("here"), ["--ip", "localhost", "--allow-root"])
    assert not [a for a in arguments if a.startswith(("--ServerApp.ip", "--ServerApp.allow_root"))]


@pytest.fixture
def course_directory(tmp_path, monkeypatch):
    monkeypatch.delenv("JUPYTER_SERVER_ROOT", raising=False)
    directory = tmp_path / lab.DEFAULT_DIRECTORY
    lab.copy_course(directory, None)
    return directory


@pytest.mark.parametrize("cwd", ["..", ".", "notebooks", "exercises/hw1", "exercises/hw3"])
@pytest.mark.parametrize("argument", ["hw1.ipynb", "hw1/hw1.ipynb", "exercises/hw1/hw1.ipynb"])
def test_notebook_path_resolves_from_any_directory(course_directory, monkeypatch, cwd, argument):
    monkeypatch.chdir(course_directory / cwd)
    assert lab.resolve_notebook_path(Path(argument)) == course_directory / "exercises/hw1/hw1.ipynb"


def test_notebook_in_clone_is_used_only_if_edited(course_directory, monkeypatch):
    monkeypatch.chdir(course_directory.parent)
    path = Path("exercises/hw2/hw2.ipynb")
    (ROOT / "exercises").copy("exercises")
    assert lab.resolve_notebook_path(path) == course_directory / path
    assert lab.resolve_notebook_path(path.resolve()) == path.resolve()
    path.write_text("edited")
    assert lab.resolve_notebook_path(path) == path.resolve()


def test_ambiguous_notebook_name_lists_matches(course_directory, monkeypatch):
    monkeypatch.chdir(course_directory)
    Path("exercises/hw1").copy(".hidden")
    assert lab.resolve_notebook_path(Path("hw1.ipynb")).parent.name == "hw1"
    Path("exercises/hw1").copy("backup")
    with pytest.raises(AiclabError, match=r"2 files.*\n.*backup.*\n.*exercises"):
        lab.resolve_notebook_path(Path("hw1.ipynb"))
    assert lab.resolve_notebook_path(Path("hw[12].ipynb")) == course_directory / "hw[12].ipynb"


def test_notebook_lookup_falls_back_to_jupyter_root(tmp_path, monkeypatch):
    (ROOT / "exercises").copy(tmp_path / "fetched")
    monkeypatch.chdir(tmp_path / "fetched/hw2")
    monkeypatch.setenv("JUPYTER_SERVER_ROOT", str(tmp_path))
    assert lab.resolve_notebook_path(Path("hw1.ipynb")) == tmp_path / "fetched/hw1/hw1.ipynb"
