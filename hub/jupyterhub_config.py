"""A JupyterHub for one course, on Linux accounts. See docs/jupyterhub.md."""

import grp
import os
import sysconfig
from pathlib import Path

STUDENT_GROUP = "aic-students"
MARKER_GROUP = "aic-markers"
GRADER_USER = "aic-grader"  # owns the masters and the marks; the markers share its server

c = get_config()  # noqa: F821

c.JupyterHub.bind_url = "http://127.0.0.1:8000"  # Serve it through an HTTPS reverse proxy.

c.PAMAuthenticator.allowed_groups = {STUDENT_GROUP, MARKER_GROUP}
c.Authenticator.allowed_users = {GRADER_USER}  # It has no password, so it cannot log in.
c.Authenticator.allow_existing_users = False  # Leaving a group prevents the next login.
c.JupyterHub.load_roles = [
    {
        "name": "marker",
        "users": grp.getgrnam(MARKER_GROUP).gr_mem,
        "scopes": [f"{scope}!user={GRADER_USER}" for scope in ("servers", "access:servers")],
    }
]

c.Spawner.notebook_dir = "~"
c.Spawner.http_timeout = 120  # A whole class starts its servers at once.
c.Spawner.environment = {
    "PATH": sysconfig.get_path("scripts") + os.pathsep + os.defpath,
    "JUPYTER_CONFIG_PATH": str(Path(__file__).resolve().parent),  # for nbgrader_config.py
    "OPENBLAS_NUM_THREADS": "1",
}


def set_grader_directory(spawner):
    """Start the shared server in `aiclab grade`'s output: formgrader serves its cwd."""
    if spawner.user.name == GRADER_USER:
        marks_directory = Path(f"~{GRADER_USER}/course/marks").expanduser()
        spawner.cmd = ["env", f"--chdir={marks_directory}", "jupyterhub-singleuser"]


c.Spawner.pre_spawn_hook = set_grader_directory
