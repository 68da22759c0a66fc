"""The public names, and the site's reference page that Sphinx fills from their docstrings."""

import inspect
from collections.abc import Iterator
from functools import cached_property
from pkgutil import resolve_name

import aiclab

SECTIONS = {
    "The library": [f"aiclab.{name}" for name in aiclab.__all__],
    "Simulations and plots": ["aiclab.simulate.Runs", "aiclab.plots.use_style"],
    "The rule checker": [
        f"aiclab.rules.{name}" for name in ("check_text", "check_code", "check_notebook", "Finding")
    ],
    "Assignments": [
        f"aiclab.course.homework.{name}"
        for name in ("Marks", "by_hand", "student_rng", "check_rule")
    ],
}


def list_documented_members(public_class: type) -> list[str]:
    """List the public methods and properties that `public_class` has from this package."""
    return [
        name
        for base in reversed(public_class.__mro__)
        if base.__module__.startswith("aiclab.")
        for name, member in vars(base).items()
        if not name.startswith("_")
        and (inspect.isfunction(member) or isinstance(member, property | cached_property))
    ]


def list_public_objects() -> Iterator[tuple[str, object]]:
    """Yield each public function, class, method and property with its dotted name."""
    for names in SECTIONS.values():
        for name in names:
            yield name, (public_object := resolve_name(name))
            if inspect.isclass(public_object):
                for member in list_documented_members(public_object):
                    yield f"{name}.{member}", getattr(public_object, member)


def build_reference_page() -> str:
    """Build the reStructuredText page, with one autodoc directive for each public name."""
    lines = ["API reference", "=============", ""]
    for title, names in SECTIONS.items():
        lines += [title, "-" * len(title), ""]
        for name in names:
            if inspect.isclass(public_object := resolve_name(name)):
                members = ", ".join(list_documented_members(public_object))
                lines += [f".. autoclass:: {name}()", f"   :members: {members}", ""]
            else:
                lines += [f".. autofunction:: {name}", ""]
    return "\n".join(lines)
