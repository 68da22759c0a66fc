"""`aiclab site`: the lessons and the manual as web pages that need no kernel and no network."""

import os
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
lazy from sphinx.cmd.build import build_main

from aiclab.course.api_reference import build_reference_page
from aiclab.course.authoring import build_released_files
from aiclab.course.site_questions import append_export_cell, insert_forms
from aiclab.course.site_widgets import KERNEL_ARGUMENT, extract_scripts
from aiclab.errors import AiclabError
from aiclab.grading.filesystem import write_atomically
from aiclab.resources import MATERIALS_DIRECTORY
from aiclab.tutor.feedback import FeedbackKind, get_feedback_kind

TEMPLATE_DIRECTORY = Path(__file__).with_name("site_files")
MANIFEST_NAME = ".aiclab-site"  # the files of the last build; the next removes only these
REQUIRED_MODULES = ["sphinx", "myst_nb", "furo", "numpydoc"]
LINK_OR_CODE_BLOCK = re.compile(
    r"```.*?```|(?<!!)\[([^\[\]]*)\]\((?![a-z]+:|#)([^)#\s]+)([^)]*)\)", re.DOTALL
)


def build_site(
    output_directory: Path,
    materials_directory: Path = MATERIALS_DIRECTORY,
    course_directory: Path | None = None,
) -> int:
    """Run the lessons and write the site to `output_directory`. Return the exit status.

    An instructor's `course_directory` replaces the lessons and exercises of `materials_directory`.
    """
    if not all(map(find_spec, REQUIRED_MODULES)):
        raise AiclabError(
            "The site is built with Sphinx and a few additions, which are not all installed. "
            'In the project\'s directory, run: python -m pip install ".[site]"'
        )
    is_in_use = output_directory.exists() and (
        output_directory.is_file() or any(output_directory.iterdir())
    )
    if is_in_use and not (output_directory / MANIFEST_NAME).is_file():
        raise AiclabError(
            f"{output_directory} is in use, and not by a previous build of the site, so building "
            "there could overwrite your files. Name a new or empty directory."
        )
    with tempfile.TemporaryDirectory() as temporary_directory:
        source_directory = Path(temporary_directory, "source")
        html_directory = Path(temporary_directory, "html")
        copy_sources(materials_directory, source_directory, course_directory)
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            list(pool.map(prepare_lesson, sorted(source_directory.glob("notebooks/*.ipynb"))))
        run_sphinx(source_directory, html_directory)
        publish_site(html_directory, output_directory)
    index_path = output_directory / "index.html"
    print(f"The site is ready. Open {index_path}, or copy the directory to any web server.")
    return 0


def copy_sources(
    materials_directory: Path, source_directory: Path, course_directory: Path | None
) -> None:
    """Copy the publishable files. Sphinx sees nothing else, so no link can reach a solution."""
    shutil.copytree(TEMPLATE_DIRECTORY, source_directory)
    if course_directory:
        for name, content in build_released_files(course_directory).items():
            write_atomically(source_directory / name, content)
    for name in ("docs",) if course_directory else ("notebooks", "exercises", "docs"):
        ignore_hidden = shutil.ignore_patterns(".*", "__pycache__")
        shutil.copytree(materials_directory / name, source_directory / name, ignore=ignore_hidden)
    shutil.copy(materials_directory / "README.md", source_directory)
    (source_directory / "reference.rst").write_text(build_reference_page(), encoding="utf-8")
    with (source_directory / "assignments.md").open("a", encoding="utf-8") as page:
        notebook_paths = sorted(source_directory.glob("exercises/*/*.ipynb"))
        page.writelines(map(format_assignment_row, notebook_paths))
    for path in source_directory.rglob("*.md"):
        markdown = rewrite_links(path.read_text(encoding="utf-8"), path.parent)
        path.write_text(markdown, encoding="utf-8")


def format_assignment_row(notebook: Path) -> str:
    text = "\n".join(cell.source for cell in nbformat.read(notebook, as_version=4).cells)
    title = re.search(r"(?m)^# (.*)", text)
    files = sorted(path for path in notebook.parent.iterdir() if path.is_file())
    links = (f"[{path.name}](exercises/{path.parent.name}/{path.name})" for path in files)
    return f"| {title[1] if title else notebook.stem} | {', '.join(links)} |\n"


def rewrite_links(markdown: str, directory: Path) -> str:
    """Turn links to exercises into downloads, and links to unpublished files into text."""

    def rewrite_link(link: re.Match[str]) -> str:
        label, target, fragment = link.groups()
        if target is None:  # a block of code
            return link[0]
        if not (directory / target).is_file():
            return label
        if "exercises" in Path(target).parts:
            return f"[{label}](path:{target})"
        # JupyterLab's heading anchors keep case and punctuation, and MyST's do not.
        anchor = re.sub(r"[^\w#-]", "", fragment.lower()) if fragment.startswith("#") else ""
        return f"[{label}]({target}{anchor})"

    return LINK_OR_CODE_BLOCK.sub(rewrite_link, markdown)


def prepare_lesson(path: Path) -> None:
    """Execute the lesson at `path` in place, and remove what a static page cannot offer."""
    print(f"Running {path.name}\n", end="", flush=True)
    notebook = nbformat.read(path, as_version=4)
    if any(cell.cell_type == "code" for cell in notebook.cells):
        append_export_cell(notebook)
        execute_notebook(notebook, path.name)
        insert_forms(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = rewrite_links(cell.source, path.parent)
        elif cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if should_publish_output(output)]
    extract_scripts(notebook, source_directory=path.parents[1])
    nbformat.write(notebook, path)


def execute_notebook(notebook: NotebookNode, name: str) -> None:
    # With no directories to search, the kernel is this Python, whatever others are registered.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, manager, timeout=600, store_widget_state=False)
    client.extra_arguments = [KERNEL_ARGUMENT]
    with tempfile.TemporaryDirectory() as empty_directory:
        # An empty cache gives the Snotel stand-in: the real data may not be redistributed.
        environment = os.environ | {"AICLAB_OFFLINE": "1", "AICLAB_DATA": empty_directory}
        environment.pop("MPLBACKEND", None)
        try:
            client.execute(
                cwd=empty_directory, env=environment, cleanup_kc=True, stderr=subprocess.DEVNULL
            )
        except CellExecutionError as error:
            raise AiclabError(
                f"{name} stopped with {error.ename}: {error.evalue}\n"
                "The site was not written. Run that lesson in JupyterLab to find the cell."
            ) from error


def should_publish_output(output: NotebookNode) -> bool:
    """Return False for stderr, which contains local paths, and for the tutor's prompts."""
    is_prompt = get_feedback_kind(output) is FeedbackKind.PENDING
    return not is_prompt and output.get("name") != "stderr"


def run_sphinx(source_directory: Path, html_directory: Path) -> None:
    doctree_directory = source_directory.with_name("doctrees")
    if build_main(["-q", "-d", str(doctree_directory), str(source_directory), str(html_directory)]):
        raise AiclabError("Sphinx stopped, for the reason above. The site was not written.")


def publish_site(html_directory: Path, output_directory: Path) -> None:
    """Replace the last build's files, and keep all others, such as a .git directory."""
    manifest = output_directory / MANIFEST_NAME
    if manifest.exists():
        previous_files = set(manifest.read_text(encoding="utf-8").splitlines())
        for name in previous_files & set(list_files(output_directory)):
            (output_directory / name).unlink()
    output_directory.mkdir(parents=True, exist_ok=True)
    manifest.write_text("\n".join(list_files(html_directory)), encoding="utf-8")
    shutil.copytree(html_directory, output_directory, dirs_exist_ok=True)


def list_files(directory: Path) -> list[str]:
    return sorted(p.relative_to(directory).as_posix() for p in directory.rglob("*") if p.is_file())
