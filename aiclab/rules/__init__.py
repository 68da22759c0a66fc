"""The reporting-rule checker: no p-values, and nothing "significant", after selection by AIC.

It reads only text, and runs none of the code that it is given.
"""

from aiclab.rules.cells import Cell
from aiclab.rules.checker import check_cells, check_code, check_notebook, check_text
from aiclab.rules.findings import Finding

__all__ = ["Cell", "Finding", "check_cells", "check_code", "check_notebook", "check_text"]
