"""Drive real JupyterLab in Chromium.

In a test:       put it in tests/pages/, and request the `lab` or `chromium` fixture
For screenshots: python -m tests.browser NOTEBOOK OUTPUT_DIRECTORY [--dark]
"""

import argparse
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

TIMEOUT_SECONDS = 180  # long enough for a heavily loaded machine
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}
CURRENT_PANEL_JS = "window.jupyterapp.shell.currentWidget"

expect.set_options(timeout=TIMEOUT_SECONDS * 1000 / 3)


def find_chromium():
    names = ["chromium", "chromium-browser", "google-chrome"]
    return os.environ.get("AICLAB_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def open_chromium():
    path = find_chromium()
    if not path:
        abort_test = pytest.fail if os.environ.get("CI") else pytest.skip
        abort_test("No Chromium: put it on PATH, or set AICLAB_CHROMIUM to its location.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


class NotebookPage:
    """A notebook open in JupyterLab. `page` is its Playwright page."""

    def __init__(self, page):
        self.page = page
        self.script_errors = []
        page.on("pageerror", lambda error: self.script_errors.append(str(error)))

    def execute_command(self, name, **arguments):
        script = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def run_all_cells(self):
        self.execute_command("notebook:run-all-cells")
        self.wait_until_idle()
        return self

    def run_cell(self, index):
        """Run one cell again, and return its output."""
        self.page.evaluate(f"{CURRENT_PANEL_JS}.content.activeCellIndex = {index}")
        self.execute_command("notebook:run-cell")
        self.wait_until_idle()
        return self.locate_output(index)

    def wait_until_idle(self):
        """Wait until the kernel has replied to every request, and the widgets are rendered."""
        self.evaluate_expression("None")
        self.page.wait_for_function("!document.body.innerText.includes('Loading widget...')")
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def evaluate_expression(self, expression):
        """Return the repr of a Python `expression`, evaluated in the notebook's kernel."""
        script = f"""async value => {{
            const request = {{code: "", silent: true, user_expressions: {{value}}}};
            const kernel = {CURRENT_PANEL_JS}.sessionContext.session.kernel;
            return (await kernel.requestExecute(request).done).content.user_expressions.value }}"""
        reply = self.page.evaluate(script, expression)
        assert reply["status"] == "ok", reply
        return reply["data"]["text/plain"]

    def locate_output(self, index):
        """Return a locator for the output of the cell at `index`."""
        cell = self.page.locator(".jp-Notebook .jp-Cell").nth(index)
        return cell.locator(".jp-Cell-outputArea")

    def locate_widget(self, index=0):
        """Return a locator for the aiclab widget at `index`."""
        return self.page.locator(".jp-OutputArea .aic-card").nth(index)

    def read_errors(self):
        """Return the text of every traceback and warning on the page."""
        stderr = '.jp-OutputArea [data-mime-type="application/vnd.jupyter.stderr"]'
        error = '.jp-OutputArea [data-mime-type="application/vnd.jupyter.error"]'
        return self.page.locator(f"{stderr}, {error}").all_inner_texts()

    def save_screenshots(self, output_directory):
        """Save the notebook from top to bottom, one viewport at a time."""
        output_directory.mkdir(parents=True, exist_ok=True)
        view = self.page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer")
        end = view.evaluate(
            """view => view.scrollTop - view.getBoundingClientRect().top
            + [...view.querySelectorAll('.jp-Cell')].at(-1).getBoundingClientRect().bottom"""
        )
        stride = view.evaluate("view => view.clientHeight") - 60
        for number, top in enumerate(range(0, max(int(end) - 60, 1), stride), 1):
            view.evaluate("(view, top) => view.scrollTo(0, top)", top)
            self.page.wait_for_timeout(200)
            view.screenshot(path=(path := output_directory / f"{number:02}.png"))
            yield path


class Terminal:
    """A JupyterLab terminal, opened by calling `open_terminal` on `page`."""

    def __init__(self, page, open_terminal):
        self.page, self.output = page, ""
        with page.expect_websocket(lambda socket: "/terminals/" in socket.url) as opened:
            open_terminal()
        opened.value.on("framereceived", self.record_frame)
        page.locator(".jp-Terminal:visible .xterm-screen").click()

    def record_frame(self, frame):
        kind, *payload = json.loads(frame)
        if kind == "stdout":
            self.output += payload[0]

    def run_command(self, command):
        """Type `command`, wait for it to exit, and return its exit status and output."""
        self.output = ""
        self.page.keyboard.type(f"{command}\n")
        self.page.keyboard.type("echo exit-status=$?\n")
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (status := re.search(r"exit-status=(\d+)\r", self.output)):
            assert time.monotonic() < deadline, self.output
            self.page.wait_for_timeout(100)
        return int(status[1]), self.output


class LabServer:
    """A running JupyterLab server, which serves `root_directory`."""

    def __init__(self, browser, root_directory, url, token):
        self.browser, self.root_directory, self.url, self.token = (
            browser,
            root_directory,
            url,
            token,
        )

    @contextmanager
    def open_notebook(
        self,
        source,
        *,
        dark=False,
        size=(1280, 900),
        scale=1,
        run_cells=True,
        default_windowing=False,
    ):
        """Open a copy of a notebook (a path, a notebook, or a list of code cells), and run it.

        Every cell is kept in the page, unless `default_windowing` is true.
        """
        name = f"{secrets.token_hex(4)}.ipynb"
        nbformat.write(make_notebook(source), self.root_directory / name)
        theme = {"theme": "JupyterLab Dark" if dark else "JupyterLab Light"}
        write_setting(self.root_directory.parent, "apputils-extension/themes", theme)
        windowing = {} if default_windowing else {"windowingMode": "none"}
        write_setting(self.root_directory.parent, "notebook-extension/tracker", windowing)
        viewport = dict(zip(("width", "height"), size, strict=True))
        with self.browser.new_context(viewport=viewport, device_scale_factor=scale) as context:
            context.set_default_timeout(TIMEOUT_SECONDS * 1000)
            notebook = NotebookPage(page := context.new_page())
            page.goto(f"{self.url}lab/workspaces/{name[:8]}/tree/{name}?token={self.token}")
            kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
            page.wait_for_function(f"{kernel}?.connectionStatus == 'connected'")
            page.locator("#jupyterlab-splash").wait_for(state="detached")
            page.evaluate("window.jupyterapp.shell.collapseLeft()")
            yield notebook.run_all_cells() if run_cells else notebook
            page.evaluate(f"{CURRENT_PANEL_JS}.sessionContext.shutdown()")


def make_notebook(source):
    if isinstance(source, str | Path):
        source = nbformat.read(source, as_version=4)
    if isinstance(source, list):
        source = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in source])
    source.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    return source


def write_setting(home, plugin, values):
    path = home / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(values), encoding="utf-8")


@contextmanager
def start_lab(browser, launcher=(sys.executable, "-m", "jupyterlab"), cwd=None, extra_env=None):
    """Run JupyterLab by the command `launcher`, on loopback with a token and temporary settings."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        home, token = Path(temporary_directory), secrets.token_hex(16)
        (root_directory := home / "work").mkdir()
        for plugin, values in SETTINGS.items():
            write_setting(home, plugin, values)
        directory_names = {
            "JUPYTER_CONFIG_DIR": "config",
            "JUPYTER_DATA_DIR": "data",
            "JUPYTER_RUNTIME_DIR": "runtime",
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
            "IPYTHONDIR": "ipython",
        }
        environment = os.environ | {
            name: str(home / directory_name) for name, directory_name in directory_names.items()
        }
        environment |= {"JUPYTER_TOKEN": token, "AICLAB_OFFLINE": "1"} | (extra_env or {})
        environment.pop("MPLBACKEND", None)  # plots must show inline, as they do for a student
        command = [*launcher, "--no-browser", "--allow-root"]
        command += ["--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
        command += ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
        with (home / "log").open("wb") as log:
            process = subprocess.Popen(
                command, cwd=cwd or root_directory, env=environment, stdout=log, stderr=log
            )
        try:
            info = wait_for_server_info(process, home)
            yield LabServer(browser, Path(info["root_dir"]), info["url"], token)
        finally:
            process.terminate()
            process.wait(TIMEOUT_SECONDS)


def wait_for_server_info(process, home):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        log = (home / "log").read_text(encoding="utf-8", errors="replace")
        if "is running at" in log:
            info = next((home / "runtime").glob("jpserver-*.json"))
            return json.loads(info.read_text(encoding="utf-8"))
        time.sleep(0.1)
    raise RuntimeError("JupyterLab did not start:\n" + (home / "log").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def chromium():
    with open_chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def lab(chromium):
    with start_lab(chromium) as server:
        yield server


def main():
    parser = argparse.ArgumentParser(description="Run a copy of a notebook and take screenshots.")
    parser.add_argument("notebook", type=Path)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--dark", action="store_true", help="use JupyterLab's dark theme")
    options = parser.parse_args()
    with (
        open_chromium() as browser,
        start_lab(browser) as server,
        server.open_notebook(options.notebook, dark=options.dark, size=(1200, 1200)) as notebook,
    ):
        notebook.page.wait_for_timeout(1000)  # for maths to be typeset
        for path in notebook.save_screenshots(options.output_directory):
            print(path)
        for text in notebook.read_errors():
            print("Error or warning on the page:", text[-600:], file=sys.stderr)


if __name__ == "__main__":
    main()
