"""Widgets on the site: an IPython extension renders them, and their scripts load on demand."""

import re
from hashlib import sha256
from pathlib import Path

from nbformat import NotebookNode
lazy from IPython.core.interactiveshell import InteractiveShell

from aiclab.markup import build_element
lazy from aiclab.widgets._toolkit.panel import Panel
lazy from aiclab.widgets._toolkit.standalone import render_standalone_html
lazy from aiclab.widgets.upload import UploadPanel

KERNEL_ARGUMENT = f"--ext={__name__}"
MAX_INLINE_SCRIPT_LENGTH = 10_000
SCRIPT_PATTERN = re.compile(r"<script>(.*?)</script>", re.DOTALL)


def load_ipython_extension(shell: InteractiveShell) -> None:
    """Display each `Panel` as HTML that needs no kernel. IPython calls this by name."""
    assert shell.display_formatter is not None
    formatter = shell.display_formatter.mimebundle_formatter
    formatter.for_type(Panel, lambda panel: {"text/html": str(render_standalone_html(panel))})
    formatter.for_type(UploadPanel, lambda _: {"text/html": render_upload_notice()})


def render_upload_notice() -> str:
    notice = build_element(
        "p",
        "This widget fits models to a file of your own, which needs Python, so it is the one "
        "widget that does not run on this site. To use it and do the steps above, ",
        build_element("a", "run this lesson in JupyterLab", href="../README.html"),
        ".",
        class_="aiclab-unavailable",
    )
    return str(notice)


def extract_scripts(notebook: NotebookNode, source_directory: Path) -> None:
    """Move each long script in the outputs to a file, which lazy_scripts.js loads on demand."""
    script_directory = source_directory / "static" / "widgets"
    script_directory.mkdir(parents=True, exist_ok=True)

    def extract_script(match: re.Match[str]) -> str:
        if len(match[1]) <= MAX_INLINE_SCRIPT_LENGTH:
            return match[0]
        content = match[1].encode()
        filename = f"{sha256(content).hexdigest()[:16]}.js"
        (script_directory / filename).write_bytes(content)
        return build_element("template", data_script=f"widgets/{filename}")

    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if "text/html" in (data := output.get("data", {})):
                data["text/html"] = SCRIPT_PATTERN.sub(extract_script, data["text/html"])
