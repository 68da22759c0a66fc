"""The lessons' widgets, one module each. Call ``aiclab.widgets.NAME.show()`` in a notebook.

`_toolkit` holds the controls, charts and stylesheet that they share.
"""

lazy import aiclab.widgets.adjust as adjust
lazy import aiclab.widgets.grouping as grouping
lazy import aiclab.widgets.lasso as lasso
lazy import aiclab.widgets.likelihood as likelihood
lazy import aiclab.widgets.noise_machine as noise_machine
lazy import aiclab.widgets.optimism as optimism
lazy import aiclab.widgets.overfit as overfit
lazy import aiclab.widgets.penalty as penalty
lazy import aiclab.widgets.sites as sites
lazy import aiclab.widgets.stability as stability
lazy import aiclab.widgets.stepper as stepper
lazy import aiclab.widgets.threshold as threshold
lazy import aiclab.widgets.upload as upload

__all__ = [
    "adjust",
    "grouping",
    "lasso",
    "likelihood",
    "noise_machine",
    "optimism",
    "overfit",
    "penalty",
    "sites",
    "stability",
    "stepper",
    "threshold",
    "upload",
]
