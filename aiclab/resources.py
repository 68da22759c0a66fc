"""The location of the course materials: notebooks/, exercises/ and docs/."""

from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).parent
_WHEEL_DIRECTORY = PACKAGE_DIRECTORY / "course" / "material"
# A wheel bundles the materials. In a checkout they are beside the package.
MATERIALS_DIRECTORY = _WHEEL_DIRECTORY if _WHEEL_DIRECTORY.is_dir() else PACKAGE_DIRECTORY.parent
# A working copy that has this file holds an instructor's course, and never the public materials.
HANDOUT_LOG_NAME = ".aiclab-handouts.json"
