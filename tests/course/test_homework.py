"""The reporting-rule check inside a notebook."""

import pytest

from aiclab.course.homework import check_rule
from aiclab.errors import AiclabError
from tests.grading.quiz import GOOD_REPORT, StudentNotebook, write_course

P_VALUE_REPORT = f"{GOOD_REPORT} Elevation is significant (p < 0.001)."


def test_check_rule_reads_the_open_notebook(tmp_path, monkeypatch):
    course = write_course(tmp_path / "course")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JPY_SESSION_NAME", "week/mine.ipynb")
    with pytest.raises(AiclabError, match="Save this notebook"):
        check_rule("quiz")
    StudentNotebook(course).save(tmp_path / "renamed.ipynb")
    assert repr(check_rule("quiz")) == "2"
    StudentNotebook(course, report=P_VALUE_REPORT).save(tmp_path / "mine.ipynb")
    StudentNotebook(course).save(tmp_path / "newer.ipynb")
    rule_check = check_rule("quiz")
    assert repr(rule_check) == "0" and "mine.ipynb" in rule_check._repr_html_()
    assert "p &lt; 0.001" in rule_check._repr_html_()
