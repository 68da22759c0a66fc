"""Run docs/jupyterhub.md on a real hub on loopback, with temporary Linux accounts.

Run it as root on a disposable machine, with a Python that every user can read. It needs aiclab
(from a clone) and jupyterhub in that Python, and configurable-http-proxy on PATH.
"""

import csv
import os
import pwd
import re
import secrets
import socket
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle
from pathlib import Path

import requests

from aiclab.grading.assignments.schema import STUDENT_ID_CELL, CellRole
from aiclab.grading.assignments.source import SourceAssignment, load_source_assignment

HUB_DIRECTORY = Path(__file__).resolve().parent
PREFIX = f"aic{secrets.token_hex(2)}-"  # replaces "aic-", so that no real account is touched
STUDENTS = [f"{PREFIX}student{number}" for number in (1, 2, 3)]
MARKERS = [f"{PREFIX}marker{number}" for number in (1, 2)]
MARKER_BY_STUDENT = dict(zip(STUDENTS, cycle(MARKERS)))
GRADER = f"{PREFIX}grader"
PASSWORD = secrets.token_hex(16)
SEARCH_PATH = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
TIMEOUT_SECONDS = 300


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if condition():
                return
        time.sleep(1)
    raise TimeoutError(f"The condition was false for {TIMEOUT_SECONDS} seconds.")


def find_free_url() -> str:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"http://127.0.0.1:{server.getsockname()[1]}"


def run_as(user: str, root: Path, command: str, check: bool = True) -> subprocess.CompletedProcess:
    account = pwd.getpwnam(user)
    return subprocess.run(
        ["sh", "-ec", command],
        user=user,
        group=account.pw_gid,
        extra_groups=[],
        cwd=account.pw_dir,
        env={
            "HOME": account.pw_dir,
            "PATH": SEARCH_PATH,
            "JUPYTER_CONFIG_PATH": str(root),
            "OPENBLAS_NUM_THREADS": "1",
        },
        stdout=subprocess.PIPE,
        text=True,
        check=check,
    )


class Client(requests.Session):
    """A user who is logged in with a password, and has only the cookies that a browser would."""

    def __init__(self, hub_url: str, user: str) -> None:
        super().__init__()
        self.hub_url, self.user, self.trust_env = hub_url, user, False
        self.get(f"{hub_url}/hub/login")
        form = {"username": user, "password": PASSWORD, "_xsrf": self.get_xsrf_token("/hub/")}
        response = self.post(f"{hub_url}/hub/login", form, allow_redirects=False)
        assert response.status_code == 302, f"{user} cannot log in"

    def get_xsrf_token(self, path: str) -> str | None:
        return self.cookies.get("_xsrf", path=path)

    def call_api(self, method: str, base_path: str, path: str, **options) -> requests.Response:
        headers = {"X-XSRFToken": self.get_xsrf_token(base_path)}
        response = self.request(method, self.hub_url + base_path + path, headers=headers, **options)
        response.raise_for_status()
        return response

    def open_page(self, owner: str, page: str) -> requests.Response:
        response = self.get(f"{self.hub_url}/user/{owner}/{page}")
        if response.ok and "/oauth2/authorize" in response.url:  # asked for another's server
            form = {
                "scopes": re.findall(r'name="scopes"\s+value="([^"]*)"', response.text),
                "_xsrf": self.get_xsrf_token("/hub/"),
            }
            response = self.post(response.url, form, headers={"Referer": response.url})
        return response

    def start_server(self, owner: str) -> None:
        self.get(f"{self.hub_url}/hub/spawn/{owner}").raise_for_status()
        expected_url = f"{self.hub_url}/user/{owner}/lab"
        wait_until(lambda: self.open_page(owner, "lab").url.startswith(expected_url))


@contextmanager
def create_accounts(root: Path) -> Iterator[None]:
    groups = {f"{PREFIX}students": STUDENTS, f"{PREFIX}markers": MARKERS}
    with ExitStack() as stack:
        for user in [GRADER, *STUDENTS, *MARKERS]:
            options = ["--create-home", "--base-dir", root, "--key", "HOME_MODE=0700"]
            subprocess.run(["useradd", *options, user], check=True)
            stack.callback(subprocess.run, ["userdel", "--force", user])
        for group, users in groups.items():
            subprocess.run(["groupadd", "--users", ",".join(users), group], check=True)
            stack.callback(subprocess.run, ["groupdel", group])
        passwords = "".join(f"{user}:{PASSWORD}\n" for user in STUDENTS + MARKERS)
        subprocess.run(["chpasswd"], input=passwords, text=True, check=True)
        yield


@contextmanager
def start_hub(root: Path) -> Iterator[str]:
    """Start the shipped configuration, with other account names, paths and ports."""
    for path in HUB_DIRECTORY.glob("*_config.py"):
        config = path.read_text().replace("aic-", PREFIX).replace("/srv/aiclab", str(root / "srv"))
        (root / path.name).write_text(config)
    (root / "state").mkdir(mode=0o700)
    hub_url = find_free_url()
    command = [
        "jupyterhub",
        f"--config={root / 'jupyterhub_config.py'}",
        f"--JupyterHub.bind_url={hub_url}",
        f"--JupyterHub.hub_bind_url={find_free_url()}",
        f"--ConfigurableHTTPProxy.api_url={find_free_url()}",
        "--log-level=WARN",
    ]
    environment = os.environ | {"PATH": SEARCH_PATH}
    with subprocess.Popen(command, cwd=root / "state", env=environment) as process:
        try:
            wait_until(lambda: requests.get(f"{hub_url}/hub/login").ok)
            yield hub_url
        finally:
            process.terminate()  # The hub stops its proxy and the users' servers.


def submit_assignment(client: Client, root: Path, source: SourceAssignment) -> None:
    """Fetch, answer and submit hw2, with the requests that JupyterLab makes."""
    student, base_path = client.user, f"/user/{client.user}/"
    run_as(student, root, f"aiclab lab ~ --from {root}/srv/lessons.zip --copy-only")
    client.call_api("GET", base_path, "api/contents/notebooks/00_start.ipynb?content=0")
    assignment = {"course_id": "aic", "assignment_id": "hw2"}
    client.call_api("POST", base_path, "assignments/fetch", json=assignment)
    notebook_path = "api/contents/exercises/hw2/hw2.ipynb"
    model = client.call_api("GET", base_path, notebook_path).json()
    cells = model["content"]["cells"], source.assignment.cell_specs, source.solution.cells
    for cell, spec, solution in zip(*cells, strict=True):
        if spec.name == STUDENT_ID_CELL:
            cell["source"] = f'student_id = "{student}"'
        elif spec.is_manually_graded:
            cell["source"] = f"This answer by {student} compares the candidate models by AIC."
        elif spec.role == CellRole.ANSWER:
            cell["source"] = re.sub(r".*(BEGIN|END) SOLUTION.*", "", solution.source)
    client.call_api("PUT", base_path, notebook_path, json=model)
    client.call_api("POST", base_path, "assignments/submit", json=assignment)


def mark_reports(client: Client) -> None:
    """Give this marker's share of the reports one mark and a comment, in the shared formgrader."""
    assert "/formgrader" in client.open_page(GRADER, "formgrader/gradebook").url
    base_path = f"/user/{GRADER}/"
    notebooks_path = "formgrader/api/submitted_notebooks/hw2/hw2"
    for submission in client.call_api("GET", base_path, notebooks_path).json():
        if MARKER_BY_STUDENT[submission["student"]] != client.user:
            continue
        client.call_api("GET", base_path, f"formgrader/submissions/{submission['id']}/")
        updates = {
            "grade": {"manual_score": 1},
            "comment": {"manual_comment": f"From {client.user} to {submission['student']}"},
        }
        for kind, update in updates.items():
            path = f"formgrader/api/{kind}s?submission_id={submission['id']}"
            items = client.call_api("GET", base_path, path).json()
            [item_id] = [item["id"] for item in items if item["name"] == "report"]
            client.call_api("PUT", base_path, f"formgrader/api/{kind}/{item_id}", json=update)


def check_feedback(client: Client, root: Path) -> None:
    student = client.user
    assignment = {"course_id": "aic", "assignment_id": "hw2"}
    client.call_api("POST", f"/user/{student}/", "assignments/fetch_feedback", json=assignment)
    [path] = (root / student).glob("exercises/hw2/feedback/*/*.html")
    page = path.read_text(encoding="utf-8")
    other_students = [other for other in STUDENTS if other != student]
    assert f"From {MARKER_BY_STUDENT[student]} to {student}" in page
    assert not any(other in page for other in other_students)
    for owner in [GRADER, *other_students]:
        response = client.open_page(owner, "lab")
        assert response.status_code in (403, 404), (student, owner, response.status_code)
    private_paths = [root / owner for owner in [GRADER, *other_students]]
    private_paths += [root / "srv/exchange/aic" / name for name in ("inbound", "feedback")]
    for path in private_paths:
        result = run_as(student, root, f"test -e {path}; test ! -r {path}", check=False)
        assert result.returncode == 0, f"{student} can read {path}"


def check_workflow(root: Path, hub_url: str) -> None:
    (root / "srv").mkdir()
    os.chown(root / "srv", pwd.getpwnam(GRADER).pw_uid, -1)
    run_as(GRADER, root, f"mkdir -m 1777 {root}/srv/exchange; aiclab init course")
    run_as(GRADER, root, "mkdir course/marks")

    def run_in_course(command: str) -> str:
        output = run_as(GRADER, root, f"cd course; {command}").stdout
        print(output, flush=True)
        return output

    students, markers = ([Client(hub_url, user) for user in users] for users in (STUDENTS, MARKERS))
    grade_command = "aiclab grade hw2 submitted --out marks"
    with ThreadPoolExecutor(max_workers=8) as pool:
        futures = [
            pool.submit(run_in_course, f"aiclab package --out {root}/srv/lessons.zip"),
            pool.submit(run_in_course, "aiclab release hw2; nbgrader release_assignment hw2"),
            pool.submit(markers[0].start_server, GRADER),
            *(pool.submit(student.start_server, student.user) for student in students),
        ]
        source = load_source_assignment(root / GRADER / "course", "hw2")
        for future in futures:
            future.result()
        list(pool.map(lambda student: submit_assignment(student, root, source), students))
        # The shared server's gradebook can be open before the first grading run.
        markers[0].call_api("GET", f"/user/{GRADER}/", "formgrader/api/students")
        output = run_in_course(f"nbgrader collect hw2 --update; {grade_command}")
        assert re.search(r"(?m)^ +3  .*\[report\]", output)
        list(pool.map(mark_reports, markers))
    run_in_course(f"{grade_command}; cd marks; nbgrader release_feedback hw2")
    with (root / GRADER / "course/marks/hw2.csv").open(encoding="utf-8-sig") as file:
        totals = {row["student"]: float(row["total"]) for row in csv.DictReader(file)}
    assert totals == dict.fromkeys(STUDENTS, source.assignment.max_auto_score + 1)
    for student in students:
        check_feedback(student, root)


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        (root := Path(directory)).chmod(0o755)
        with create_accounts(root), start_hub(root) as hub_url:
            check_workflow(root, hub_url)
    print("Passed: three students, two markers, and each student's own feedback only.")


if __name__ == "__main__":
    main()
