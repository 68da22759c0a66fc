import pytest

from aiclab.errors import AiclabError
from aiclab.rules import Cell, check_cells, check_code
from aiclab.rules.code.rows import (
    Overlap,
    RowPredicate,
    RowSet,
    compute_overlap,
    make_opaque_predicate,
)
from tests.rules.helpers import SELECT, get_verdict

SUMMARY_CALL = "best.to_statsmodels().summary()"


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (
            RowPredicate("year", "Lt", (2020,)),
            RowPredicate("year", "GtE", (2020,)),
            Overlap.DISJOINT,
        ),
        (
            RowPredicate("year", "LtE", (2020,)),
            RowPredicate("year", "GtE", (2020,)),
            Overlap.SHARED,
        ),
        (
            RowPredicate("year", "LtE", (2019,)),
            RowPredicate("year", "Gt", (2019,)),
            Overlap.DISJOINT,
        ),
        (
            RowPredicate("site", "In", ("a", "b")),
            RowPredicate("site", "In", ("c",)),
            Overlap.DISJOINT,
        ),
        (
            RowPredicate("site", "In", ("a", "b")),
            RowPredicate("site", "NotIn", ("a",)),
            Overlap.SHARED,
        ),
        (RowPredicate("year", "Lt", (2020,)), RowPredicate("site", "In", ("a",)), Overlap.SHARED),
        (
            RowPredicate("row", "Lt", (0,), "half"),
            RowPredicate("row", "GtE", (0,), "half"),
            Overlap.DISJOINT,
        ),
        (
            RowPredicate("row", "Lt", (0,), "half"),
            RowPredicate("row", "GtE", (0,), "third"),
            Overlap.POSSIBLE,
        ),
        (
            make_opaque_predicate("mask"),
            make_opaque_predicate("mask").negate_relation(),
            Overlap.DISJOINT,
        ),
        (make_opaque_predicate("mask"), make_opaque_predicate("other"), Overlap.POSSIBLE),
    ],
)
def test_overlap_of_row_predicates_is_symmetric_and_correct(left, right, expected):
    left_rows, right_rows = (
        frozenset({RowSet("data", (predicate,))}) for predicate in (left, right)
    )
    assert (
        compute_overlap(left_rows, right_rows) == compute_overlap(right_rows, left_rows) == expected
    )


def test_finding_has_cell_index_and_source_line():
    (finding,) = check_code([SELECT, "x = 1", f"y = 2\n{SUMMARY_CALL}\nz = 3"])
    assert (finding.rule, finding.cell, finding.quote) == ("test-in-code", 2, SUMMARY_CALL)


def test_finding_in_function_is_attributed_to_calling_cell():
    helper = "def show(model):\n    return model.to_statsmodels().pvalues"
    (finding,) = check_code([helper, SELECT, "show(best)"])
    assert (finding.cell, finding.quote) == (2, "show(best)")
    exempt = [Cell("code", helper), Cell("code", SELECT), Cell("code", "show(best)", judged=False)]
    assert check_cells(exempt) == []


@pytest.mark.parametrize(
    "cell",
    [
        f"%%time\n{SUMMARY_CALL}",
        f"%timeit -n 1 {SUMMARY_CALL}",
        f"!ls\nfiles = !ls\nbest?\n{SUMMARY_CALL}",
        f"    x = 1\n    {SUMMARY_CALL}",
        f"for x in:\n    pass\n{SUMMARY_CALL}",
        f"if True\n    {SUMMARY_CALL}",
        f"print({SUMMARY_CALL}",
        f"\ufeffx = '\\d'\r\n{SUMMARY_CALL}\r\n",
        f"x = {'(' * 5000}\n{SUMMARY_CALL}",
        f"x = 1{' + 1' * 900}\n{SUMMARY_CALL}",
        f"x = '\0'\n{SUMMARY_CALL}",
    ],
    ids=range(11),
)
def test_violation_is_found_despite_magics_and_syntax_errors(cell):
    assert get_verdict(check_code([SELECT, cell])) == "violation"


@pytest.mark.parametrize(
    "cell",
    [
        f"%%bash\n{SUMMARY_CALL}",
        f"%%writefile a.py\n{SUMMARY_CALL}",
        f"# {SUMMARY_CALL}",
        f"'{SUMMARY_CALL}'",
        f"!{SUMMARY_CALL}",
    ],
)
def test_non_python_text_has_no_findings(cell):
    assert check_code([SELECT, cell]) == []


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('smf.ols("y ~ a + c", data).fit().summary()', "violation"),
        ('# planned in advance\nsmf.ols("y ~ a + c", data).fit().summary()', "review"),
        ('smf.ols("y ~ a + b + c", data).fit().summary()', "pass"),
        ('smf.ols("z ~ a", data).fit().summary()', "pass"),
        ('smf.ols("y ~ a + c", new_data).fit().summary()', "pass"),
        ("best.to_statsmodels().tvalues", "review"),
        ("from_elsewhere.pvalues", "review"),
    ],
)
def test_severity_after_search_depends_on_tested_model(cell, expected):
    assert get_verdict(check_code([SELECT, cell])) == expected


def test_interpreter_terminates_on_exponential_and_recursive_code():
    doubling = "".join(f"def f{n + 1}(x): return f{n}(x) + f{n}(x) + f{n}(x)\n" for n in range(40))
    loops = "".join(f"{' ' * n}for i in [1, 2, 3, 4]:\n" for n in range(19)) + " " * 19 + "f40(i)"
    recursion = "def again(x): return again(x)\nagain(best)\ns = 'eval(s)'\neval(s)"
    assert (
        get_verdict(check_code([SELECT, doubling, loops, recursion, SUMMARY_CALL])) == "violation"
    )


def test_check_code_accepts_a_string_and_rejects_other_types():
    assert get_verdict(check_code(f"{SELECT}\n{SUMMARY_CALL}")) == "violation"
    with pytest.raises(AiclabError, match="list of code cells"):
        check_code(None)
    with pytest.raises(AiclabError, match="given int"):
        check_code([1])
