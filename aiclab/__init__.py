"""Choosing regression models with AIC: the library under the course."""

# Lazy, so that the command line and the rule checker start without loading pandas or SciPy.
lazy import aiclab.criteria as criteria
lazy import aiclab.data as data
lazy import aiclab.plots as plots
lazy import aiclab.rules as rules
lazy import aiclab.simulate as simulate
lazy import aiclab.widgets as widgets
lazy from aiclab.data import describe, load
lazy from aiclab.errors import AiclabError, AiclabWarning
lazy from aiclab.results.model import Model, fit
lazy from aiclab.results.path import Path
lazy from aiclab.results.ranking import Ranking
lazy from aiclab.selection.comparison import compare
lazy from aiclab.selection.stepwise import step
lazy from aiclab.selection.subsets import dredge
lazy from aiclab.widgets.explorer.widget import explore

__version__ = "0.2.0"

__all__ = [
    "AiclabError",
    "AiclabWarning",
    "Model",
    "Path",
    "Ranking",
    "compare",
    "describe",
    "dredge",
    "explore",
    "fit",
    "load",
    "step",
]
