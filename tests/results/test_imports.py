import subprocess
import sys

import pytest


@pytest.mark.slow
def test_ranking_does_not_import_optional_subsystems():
    code = "from aiclab import dredge, load; repr(dredge('N ~ .', load('paramo')))"
    code += "; import sys; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "aiclab.results.ranking" in loaded
    assert not loaded & {"statsmodels", "seaborn", "nbgrader", "matplotlib", "ipywidgets"}
    assert "formulaic" not in loaded
    assert not loaded & {"aiclab.widgets", "aiclab.rules", "aiclab.course"}
