"""The detection of library calls by `by_hand`."""

import statistics

import pytest

import aiclab
from aiclab.course.homework import by_hand
from aiclab.simulate import Runs
from tests.grading import harness, quiz


def test_by_hand_detects_aliased_call_whose_error_is_caught():
    aliased_median = statistics.median

    with pytest.raises(AssertionError, match="statistics.median"), by_hand("statistics"):
        try:
            aliased_median([])
        except AssertionError:
            aliased_median = None
    with by_hand("statistics", allow=[statistics.median]):
        assert statistics.median([1, 3]) == 2


def test_by_hand_bans_only_the_listed_functions():
    paramo = aiclab.load("paramo")
    with by_hand(aiclab.dredge, aiclab.step):
        assert round(aiclab.fit("N ~ AR + DEc", paramo).aic, 2) == 95.76
    with pytest.raises(AssertionError, match="dredge"), by_hand(aiclab.dredge, aiclab.step):
        aiclab.dredge("N ~ AR", paramo)
    with pytest.raises(AssertionError, match="yourself"), by_hand():
        aiclab.fit("N ~ AR", paramo)


def test_by_hand_allows_the_inherited_methods_of_an_allowed_class():
    paramo = aiclab.load("paramo")
    with by_hand(allow=[aiclab.fit, aiclab.Model]):
        model = aiclab.fit("N ~ AR + DEc", paramo)
        assert "95.76" in str(model) and model._repr_html_()
    with pytest.raises(AssertionError, match="dredge"), by_hand(allow=[aiclab.fit, aiclab.Model]):
        aiclab.dredge("N ~ AR", paramo)


@pytest.mark.parametrize("method", ["step", "dredge"])
def test_by_hand_bans_the_simulation_method_of_a_banned_function(method):
    paramo = aiclab.load("paramo")
    runs = Runs("N ~ AR + DEc", paramo, responses=[paramo["N"]])
    with pytest.raises(AssertionError, match=f"Runs.{method}"), by_hand(getattr(aiclab, method)):
        getattr(runs, method)()
    with by_hand(getattr(aiclab, method)):
        runs.fit()


@pytest.mark.slow
def test_by_hand_allows_printing_and_loading_in_the_graders_kernel(tmp_path):
    answer = (
        "def double(x):\n    import aiclab.simulate, warnings\n"
        "    aiclab.explore, aiclab.rules, warnings.warn('overflow')\n"
        "    print(x); display(aiclab.load('paramo'))\n    return 2 * x"
    )
    cells = quiz.make_source_cells()
    cells[2].source += "\nfrom aiclab.course.homework import by_hand"
    cells[5].source = "with by_hand():\n    assert double(1) == 2"
    course = quiz.write_course(tmp_path, cells)
    assert (
        harness.get_lost_marks(harness.grade_answers("quiz", {"double": answer}, course=course))
        == {}
    )
    answer = answer.replace("print(x)", "aiclab.fit('N ~ AR', aiclab.load('paramo'))")
    assert harness.get_lost_marks(
        harness.grade_answers("quiz", {"double": answer}, course=course)
    ) == {"double-test": 2}


def test_by_hand_allows_reading_a_table_of_a_given_result():
    fits = aiclab.simulate.Runs("N ~ AR", aiclab.load("paramo"), rows=[range(10)]).fit()
    with by_hand():
        assert (fits.estimate / fits.se).shape == (1, 2)


def test_ban_on_a_class_covers_its_inherited_members():
    model = aiclab.fit("N ~ AR", aiclab.load("paramo"))
    with pytest.raises(AssertionError, match="aic"), by_hand(aiclab.Model):
        assert model.aic
