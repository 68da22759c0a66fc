"""nbgrader's exchange, for every user of the hub. See docs/jupyterhub.md."""

from pathlib import Path

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "aic"
c.CourseDirectory.release_directory = "exercises"
c.Exchange.root = "/srv/aiclab/exchange"

assignment_directory = Path.home() / "exercises"  # The lessons link to this directory.
assignment_directory.mkdir(exist_ok=True)  # The Assignment List fails without it.
c.Exchange.assignment_dir = str(assignment_directory)
