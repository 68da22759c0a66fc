"""Set up aiclab in .venv if that is needed, then run one command.

python3 run.py lab      open the course (or any other aiclab command)
python3 run.py test     run the tests
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
MIN_PYTHON = (3, 15)


def is_venv_outdated() -> bool:
    """Return whether .venv's interpreter is too old, was removed, or was upgraded in place."""
    if not (VENV / "pyvenv.cfg").is_file():
        return False
    probe = (
        "import os, sys, sysconfig; "
        "has_packages = os.path.isdir(sysconfig.get_path('purelib')); "
        f"sys.exit(sys.version_info < {MIN_PYTHON} or not has_packages)"
    )
    try:
        return subprocess.run([str(PYTHON), "-Ic", probe], capture_output=True).returncode != 0
    except OSError:
        return True


def install_project(extra: str) -> None:
    """Install once, and again if the requirements, the clone's path or the interpreter change."""
    stamp = VENV / f"installed-{extra or 'course'}"
    expected_stamp = os.fsencode(ROOT) + b"\n" + (ROOT / "pyproject.toml").read_bytes()
    venv_command = [sys.executable, "-m", "venv", str(VENV)]
    if is_venv_outdated():
        print("Replacing .venv, which was created by another version of Python.")
        venv_command.append("--clear")
    elif stamp.exists() and stamp.read_bytes() == expected_stamp:
        return
    print("Setting up aiclab in .venv. This takes a minute or two, once.", flush=True)
    project = f".[{extra}]" if extra else "."
    for command in (
        venv_command,
        [str(PYTHON), "-m", "pip", "install", "-q", "--disable-pip-version-check", "-e", project],
    ):
        if subprocess.call(command, cwd=ROOT):
            sys.exit("The set-up failed; the message above says why.")
    stamp.write_bytes(expected_stamp)


def main(command: str = "lab", *options: str) -> int:
    if sys.version_info < MIN_PYTHON:
        required, actual = "{}.{}".format(*MIN_PYTHON), sys.version.split()[0]
        sys.exit(
            f"aiclab needs Python {required} or newer, but {sys.executable} is {actual}. "
            f"Install it, and run: python{required} run.py {command}"
        )
    install_project(command if command in ("test", "site") else "")
    if command == "test":
        os.chdir(ROOT)
        arguments = [str(PYTHON), "-m", "pytest", "-n", "auto", "--dist", "loadfile"]
        # By default the files with fewest tests run last, and the browser's leave a core idle.
        arguments += ["--no-loadscope-reorder", *options]
    else:
        arguments = [str(PYTHON), "-m", "aiclab", command, *options]
    if os.name != "nt":
        os.execv(PYTHON, arguments)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the command to handle
    return subprocess.call(arguments)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
