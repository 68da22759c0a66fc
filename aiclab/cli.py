"""The `aiclab` command. A subcommand's modules are imported only when it runs."""

import argparse
import atexit
import gc
import io
import math
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from aiclab.errors import AiclabError
from aiclab.grading.limits import Limits
lazy from aiclab.course import authoring, lab, site
lazy from aiclab.grading.commands import check, grade, release
lazy from aiclab.grading.commands.gradescope import bundle

# Far above Python's default: imports allocate many objects, and almost no garbage.
GC_THRESHOLD = 100_000


def parse_positive_number(text: str) -> float:
    with suppress(ValueError):
        if 0 < (number := float(text)) < math.inf:
            return number
    raise argparse.ArgumentTypeError(f"expected a positive number, got {text!r}")


def add_lab_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="handout_path",
        type=Path,
        metavar="FILE.zip",
        help="your instructor's hand-out, in place of the public course",
    )
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="aiclab", description="A Jupyter course on choosing regression models with AIC."
    )
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        return subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    lab_parser = add_command(
        "lab", "Copy the course to a working directory and open it in JupyterLab."
    )
    lab_parser.add_argument(
        "directory",
        nargs="?",
        metavar="DIR",
        help="default: aiclab-course, or the working copy that you are in",
    )
    add_lab_options(lab_parser)
    lab_parser.epilog = "Other options after DIR are passed to JupyterLab."

    check_parser = add_command(
        "check", "Try an assignment as the grader will: visible tests and the rule."
    )
    check_parser.add_argument("notebook", type=Path, metavar="NOTEBOOK")

    init_parser = add_command("init", "Start your own course from a copy of the public one.")
    init_parser.add_argument("directory", type=Path, metavar="DIR")

    package_parser = add_command(
        "package", "Write a hand-out: your lessons and the named assignments, with no solution."
    )
    package_parser.add_argument("names", nargs="*", metavar="NAME", help="default: lessons only")
    package_parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE.zip", help="the hand-out to write"
    )

    release_parser = add_command(
        "release", "Write the students' exercises/ from the masters in solutions/."
    )
    release_parser.add_argument(
        "names", nargs="*", metavar="NAME", help="default: every assignment"
    )

    grade_parser = add_command(
        "grade", "Grade a class. Run it again to take in new work or new marks."
    )
    grade_parser.add_argument("name", metavar="NAME", help="the assignment, such as hw2")
    grade_parser.add_argument(
        "submissions",
        type=Path,
        metavar="SUBMISSIONS",
        help="an LMS's zip as downloaded, or a directory of STUDENT.ipynb or STUDENT/*.ipynb",
    )
    grade_parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="where results go"
    )
    grade_parser.add_argument(
        "--roster",
        type=Path,
        metavar="FILE",
        help="Canvas's gradebook export or Moodle's grading worksheet, to write the uploads from",
    )
    grade_parser.add_argument(
        "--column", metavar="TITLE", help="the assignment's title in Canvas (default: from NAME)"
    )
    grade_parser.add_argument(
        "--jobs",
        type=parse_positive_number,
        metavar="N",
        help="notebooks run at once (default: one a core)",
    )
    grade_parser.add_argument(
        "--unconfined",
        action="store_true",
        help="let students' code use your files and network, where it cannot be confined",
    )

    gradescope_parser = add_command(
        "gradescope", "Build a Gradescope autograder for an assignment."
    )
    gradescope_parser.add_argument("name", metavar="NAME", help="the assignment, such as hw2")
    gradescope_parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE.zip", help="the autograder to upload"
    )

    for subparser in (check_parser, grade_parser, gradescope_parser):
        subparser.add_argument(
            "--timeout",
            type=parse_positive_number,
            default=Limits.timeout_seconds,
            metavar="SECONDS",
            help="time allowed for one cell (default: %(default)s)",
        )
        subparser.add_argument(
            "--memory",
            type=parse_positive_number,
            default=Limits.memory_megabytes,
            metavar="MB",
            help="memory allowed for one notebook (default: %(default)s)",
        )
    for subparser in (package_parser, gradescope_parser):
        subparser.add_argument(
            "--course",
            type=Path,
            default=Path(),
            metavar="DIR",
            help="the parent of solutions/ (default: this directory)",
        )
    for subparser in (release_parser, grade_parser):
        subparser.add_argument(
            "--course",
            type=Path,
            metavar="DIR",
            help="the parent of solutions/ (default: this directory, else aiclab's checkout)",
        )

    site_parser = add_command("site", "Build the lessons and the manual as a static web site.")
    site_parser.add_argument(
        "directory", nargs="?", type=Path, default=Path("aiclab-site"), metavar="DIR"
    )
    site_parser.add_argument(
        "--course", type=Path, metavar="DIR", help="your own course (default: the public one)"
    )
    return parser


def run_lab(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="aiclab lab", allow_abbrev=False)
    add_lab_options(parser)
    options, jupyter_options = parser.parse_known_args(arguments)
    # Parsed manually: in `lab --port 9000`, argparse would take 9000 for the directory.
    if jupyter_options and not jupyter_options[0].startswith("-"):
        directory = Path(jupyter_options.pop(0))
    else:
        directory = lab.find_default_directory()
    lab.copy_course(directory, options.handout_path)
    return 0 if options.copy_only else lab.open_course(directory, jupyter_options)


def run_command(arguments: list[str]) -> int:
    if arguments[:1] == ["lab"] and not {"-h", "--help"} & set(arguments):
        return run_lab(arguments[1:])

    options = build_parser().parse_args(arguments or ["--help"])
    if options.command == "site":
        return site.build_site(options.directory, course_directory=options.course)
    if options.command == "init":
        return authoring.create_course(options.directory)
    if options.command == "package":
        return authoring.package_course(options.names, options.course, options.out)
    if options.command == "release":
        return release.release_assignments(options.names, options.course)
    limits = Limits(options.timeout, options.memory)
    if options.command == "check":
        return check.check_notebook(lab.resolve_notebook_path(options.notebook), limits)
    if options.command == "gradescope":
        return bundle.write_autograder(options.name, options.out, options.course, limits)
    return grade.grade_class(
        options.name,
        options.submissions,
        options.out,
        course_directory=options.course,
        limits=limits,
        job_count=options.jobs and math.ceil(options.jobs),
        is_isolated=not options.unconfined,
        roster_path=options.roster,
        roster_column=options.column,
    )


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # Skips the slow collections at the interpreter's exit.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A Windows pipe cannot encode Δ.
    try:
        return run_command(list(sys.argv[1:] if arguments is None else arguments))
    except (AiclabError, OSError) as error:
        print(f"aiclab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\naiclab: stopped. Run the same command to go on.", file=sys.stderr)
        return 130
