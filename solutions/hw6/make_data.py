"""Writes the survey's file. This is never released, and nor is the truth behind it."""

import ast
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd

if __name__ == "__main__":
    # The truth is written once, in the hidden test that draws next spring's orchards from it.
    cells = nbformat.read(Path(__file__).with_name("hw6.ipynb"), as_version=4).cells
    code = ast.parse(next(cell.source for cell in cells if cell.id == "forecast-test"))
    definition = next(n for n in ast.walk(code) if getattr(n, "name", "") == "simulate_orchards")
    names = {"np": np, "pd": pd}
    exec(ast.unparse(definition), names)
    survey = names["simulate_orchards"](1200, np.random.default_rng(6)).drop(columns="Mean")
    survey.to_csv(Path(__file__).with_name("orchards.csv"), index=False, float_format="%g")
