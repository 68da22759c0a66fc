#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
chmod 700 /autograder
cd /autograder/source
umask 022  # The user that runs students' code must be able to read the installation.

export DEBIAN_FRONTEND=noninteractive
apt-get update
# gcc builds any dependency that has no wheel.
apt-get install --yes --no-install-recommends ca-certificates gcc libc6-dev libseccomp2 python3-venv

# The image's own Python is too old for aiclab, and only runs the installers.
installers=$(mktemp --directory)
trap 'rm -rf "$installers"' EXIT
python3 -m venv "$installers"
"$installers/bin/pip" install --no-cache-dir py-rattler uv
"$installers/bin/python" - "$(cat python-version)" "$installers/cache" <<'PYTHON'
import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def install_python(version, cache_directory):
    specs = [f"python {version}.*"]
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, "/opt/aiclab", cache_dir=cache_directory, show_progress=False)


asyncio.run(install_python(*sys.argv[1:]))
os._exit(0)  # rattler's native threads may still be running, which is unsafe at finalisation.
PYTHON

python=/opt/aiclab/bin/python
"$installers/bin/uv" pip install --no-cache --python $python --requirements requirements.txt
cp -r aiclab "$($python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
chmod -R go=u,go-w /opt/aiclab

# Fail the build unless the master earns full marks. This also caches bytecode and fonts.
$python -I -m aiclab.grading.commands.gradescope.runner --validate
