"""Every public name is documented, and every example in a docstring runs."""

import doctest
import importlib
import inspect
import pkgutil
from functools import cached_property

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpydoc.docscrape import NumpyDocString

import aiclab
from aiclab.course.api_reference import list_public_objects

MODULE_NAMES = [
    module.name
    for module in pkgutil.walk_packages(aiclab.__path__, "aiclab.")
    if not module.name.endswith("__main__")
    and ">>>" in module.module_finder.find_spec(module.name).loader.get_source(module.name)
]
PUBLIC_OBJECTS = dict(list_public_objects())


@pytest.mark.parametrize("module_name", MODULE_NAMES)
def test_docstring_examples_run(module_name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = doctest.testmod(
        importlib.import_module(module_name),
        extraglobs={"aiclab": aiclab, "np": np, "pd": pd},
        optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE,
    )
    plt.close("all")
    assert results.attempted and not results.failed


@pytest.mark.parametrize("name", PUBLIC_OBJECTS)
def test_public_object_has_numpydoc_docstring(name):
    public_object = PUBLIC_OBJECTS[name]
    docstring = NumpyDocString(inspect.getdoc(public_object) or "")
    assert docstring["Summary"][0]
    if isinstance(public_object, property | cached_property) or inspect.isclass(public_object):
        return
    signature = inspect.signature(public_object)
    documented = {
        parameter_name.strip("* \\")
        for parameter in docstring["Parameters"]
        for parameter_name in parameter.name.split(",")
    }
    assert documented == set(signature.parameters) - {"self", "cls"}
    assert docstring["Examples"]
    assert signature.return_annotation is None or docstring["Returns"] or docstring["Yields"]
