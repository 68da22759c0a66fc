import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import aiclab
from aiclab.rules import Cell, check_cells, check_notebook, check_text
from aiclab.tutor.feedback import Feedback, FeedbackKind
from tests.rules.helpers import SELECT, get_rules, get_verdict

CLAIM = "Area is significant (p = 0.01)."
FIXED = 'smf.ols("y ~ dose", data).fit().summary()'
SPLIT = """
first, second = train_test_split(data)
best = aiclab.dredge("y ~ a + b", first).best
smf.ols(best.formula, second).fit().summary()
"""


@pytest.fixture
def check_saved(tmp_path):
    def check_saved(*cells):
        nbformat.write(new_notebook(cells=list(cells)), tmp_path / "a.ipynb")
        return check_notebook(tmp_path / "a.ipynb")

    return check_saved


@pytest.fixture(scope="module")
def ranking():
    return aiclab.dredge("N ~ AR + EL + DEc", aiclab.load("paramo"))


@pytest.fixture(scope="module")
def summary(ranking):
    return ranking.best.to_statsmodels().summary()


def make_stream_cell(text, source="show()"):
    return new_code_cell(source, outputs=[new_output("stream", name="stdout", text=str(text))])


def make_display_cell(value, source="show()"):
    data = {"text/plain": repr(value), "text/html": value._repr_html_()}
    return new_code_cell(source, outputs=[new_output("display_data", data=data)])


def test_notebook_without_selection_has_no_findings(check_saved, summary):
    prose = new_markdown_cell(f"{CLAIM} It causes growth. Next week we will choose by AIC.")
    assert check_saved(make_display_cell(summary, FIXED), prose) == []


@pytest.mark.parametrize(
    ("abstract", "expected"), [(CLAIM, "review"), (f"In the best model: {CLAIM}", "violation")]
)
def test_abstract_is_a_violation_only_if_it_names_the_selected_model(
    check_saved, abstract, expected
):
    assert get_verdict(check_saved(new_markdown_cell(abstract), new_code_cell(SELECT))) == expected


def test_prose_is_about_the_selected_model_only_after_the_search(check_saved):
    claim, load = new_markdown_cell(CLAIM), new_code_cell("data = aiclab.load('paramo')")
    findings = check_saved(load, claim, new_code_cell(SELECT), new_markdown_cell(CLAIM))
    assert [(finding.cell, finding.severity) for finding in findings] == [(3, "violation")]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("stats.shapiro(best.residuals)", "pass"),
        ("run_adf_test(data.y)", "pass"),
        ("best.coefficients", "review"),
    ],
)
def test_bare_p_value_takes_its_subject_from_the_code_above(check_saved, code, expected):
    prose = new_markdown_cell("The p-value is 0.61, so we do not reject the null.")
    assert get_verdict(check_saved(new_code_cell(SELECT), new_code_cell(code), prose)) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("report()", "review"),
        ("report(best)", "violation"),
        ("run_ljung_box(x)", "pass"),
        ("mine(pd.read_csv('b.csv'))", "pass"),
    ],
)
def test_printed_p_value_is_a_violation_only_with_the_selected_model(check_saved, source, expected):
    cell = make_stream_cell("p-value: 0.03", source)
    assert get_verdict(check_saved(new_code_cell(SELECT), cell)) == expected


def test_fixed_test_before_the_search_may_be_reported(check_saved):
    assert check_saved(new_code_cell(FIXED), new_markdown_cell(CLAIM), new_code_cell(SELECT)) == []


@pytest.mark.parametrize(
    "code",
    [
        "m <- stepAIC(lm(y ~ ., d))",
        'print(smf.ols("y~a", d).fit().aic, smf.ols("y~b", d).fit().aic)',
    ],
)
def test_untraced_selection_counts_if_the_writer_states_it(check_saved, code):
    statement = new_markdown_cell(f"The model was chosen by AIC. {CLAIM}")
    assert get_verdict(check_saved(new_code_cell(code), statement)) == "violation"


@pytest.mark.parametrize(
    ("code", "prose", "expected"),
    [
        (SPLIT, "On the held-out half, area had p = 0.01.", "pass"),
        (SELECT, "On the held-out half, area had p = 0.01.", "review"),
        (SPLIT, CLAIM, "pass"),
        (SPLIT, "In the training data, area is significant.", "review"),
        (f"{FIXED}\n{SELECT}", "In the model fixed beforehand, dose had p = 0.01.", "pass"),
        (SELECT, "In the model fixed beforehand, dose had p = 0.01.", "review"),
        (f"{FIXED}\n{SELECT}", "In the best model, area had p = 0.01.", "violation"),
    ],
)
def test_remedy_passes_only_if_the_code_confirms_it(check_saved, code, prose, expected):
    assert get_verdict(check_saved(new_code_cell(code), new_markdown_cell(prose))) == expected


def test_prose_reads_a_fixed_test_only_if_it_is_directly_above(check_saved):
    cells, claim = [new_code_cell(SELECT), new_code_cell(FIXED)], new_markdown_cell(CLAIM)
    assert get_verdict(check_saved(*cells, claim)) == "pass"
    assert get_verdict(check_saved(*cells, new_code_cell("best"), claim)) == "review"


@pytest.mark.parametrize("make_cell", [make_stream_cell, make_display_cell])
def test_saved_summary_is_a_violation_after_selection(check_saved, summary, make_cell):
    assert get_rules(check_saved(new_code_cell(SELECT), make_cell(summary)), "violation") == [
        "p-values-in-output"
    ]
    assert check_saved(make_cell(summary), new_code_cell(SELECT)) == []


def test_summary_is_reported_once_and_only_if_its_test_is_invalid(check_saved, summary):
    source = "best.to_statsmodels().summary()"
    assert len(check_saved(new_code_cell(SELECT), make_display_cell(summary, source))) == 1
    assert check_saved(make_display_cell(summary, SPLIT)) == []
    kept = new_code_cell(SPLIT.replace("smf.", "table = smf."))
    assert check_saved(kept, make_display_cell(summary, "table")) == []


def test_summary_pasted_into_prose_is_a_violation(summary):
    for pasted in (summary.as_text(), summary.tables[1].as_text(), summary.as_latex()):
        assert get_verdict(check_text(f"```\n{pasted}\n```")) == "violation"


def test_printed_claim_is_a_violation_but_printed_diagnostic_is_not(check_saved):
    select = new_code_cell(SELECT)
    assert (
        get_verdict(check_saved(select, make_stream_cell(CLAIM, f"print({CLAIM!r})")))
        == "violation"
    )
    shapiro = make_stream_cell(
        "ShapiroResult(statistic=0.9, pvalue=0.4)", "stats.shapiro(best.residuals)"
    )
    assert check_saved(select, shapiro) == []
    assert check_saved(select, make_stream_cell("p = 3", "print('p =', len(best.terms))")) == []


def test_aiclab_displays_are_ignored(check_saved, ranking):
    path = aiclab.step("N ~ .", aiclab.load("paramo"))
    feedback = Feedback(
        FeedbackKind.INCORRECT, "Not yet.", "Area has p-value = 0.03, so it is significant."
    )
    with pytest.raises(aiclab.AiclabError) as refusal:
        _ = ranking.best.pvalues
    values = [ranking, ranking.table, ranking.best, ranking.best.intervals(), path, feedback]
    source = 'print("No p-values here")'
    cells = [
        make_cell(value, source)
        for value in values
        for make_cell in (make_stream_cell, make_display_cell)
    ]
    findings = check_saved(new_code_cell(SELECT), *cells, make_stream_cell(refusal.value, source))
    assert get_verdict(findings) == "pass"


def test_exhibit_is_exempt_but_its_code_is_traced(check_saved):
    exhibit = {"metadata": {"tags": ["exhibit"]}}
    findings = check_saved(
        new_code_cell(f"{SELECT}\nbest.to_statsmodels().pvalues", **exhibit),
        new_markdown_cell(CLAIM, **exhibit),
        new_code_cell("best.to_statsmodels().pvalues"),
    )
    assert [finding.cell for finding in findings] == [2]


def test_cell_from_notebook_ignores_tags():
    tagged = Cell.from_notebook(new_markdown_cell(CLAIM, metadata={"tags": ["exhibit"]}))
    assert get_verdict(check_cells([tagged], selected=True)) == "violation"


@pytest.mark.parametrize("content", [b"", b"not json", b"[]", b'{"cells": [{}]}', b"\xff\xfe\x00"])
def test_invalid_notebook_file_raises_clear_error(tmp_path, content):
    (tmp_path / "a.ipynb").write_bytes(content)
    with pytest.raises(aiclab.AiclabError, match="not a Jupyter notebook"):
        check_notebook(tmp_path / "a.ipynb")


def test_missing_file_raises_clear_error(tmp_path):
    with pytest.raises(aiclab.AiclabError, match="Cannot open"):
        check_notebook(tmp_path / "none.ipynb")
