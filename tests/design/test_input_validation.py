"""Invalid input raises an AiclabError that names the cause."""

import numpy as np
import pandas as pd
import pytest

import aiclab
from aiclab import AiclabError, compare, dredge, fit, step
from tests.datasets import load_dataset

paramo, warpbreaks = load_dataset("paramo"), load_dataset("warpbreaks")
wide_data = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 41))).add_prefix("x")


def corrupt_area_column(text):
    return paramo.assign(AR=paramo.AR.astype(str).where(paramo.DEc != 234, text))


INVALID_CALLS = [
    (lambda: compare(["N ~ AR", "log(N) ~ AR"], paramo), "different responses, N and log(N)"),
    (lambda: step("N ~ 1", paramo, upper="log(N) ~ AR"), "different responses"),
    (lambda: compare(["N ~ AR * EL", "N ~ EL * AR"], paramo), "the same model"),
    (lambda: compare("N ~ AR", paramo), "a list of formulas"),
    (lambda: compare([], paramo), "no formulas"),
    (lambda: fit("N ~ Dec", paramo), "Did you mean 'DEc'?"),
    (lambda: fit("N ~ sqrt(Dec)", paramo), "Did you mean 'DEc'?"),
    (lambda: fit("N ~ sqr(DEc)", paramo), "Did you mean 'sqrt'?"),
    (lambda: fit("N ~ land area", paramo.assign(**{"land area": 1})), "`land area`"),
    (lambda: fit("N ~ AR", paramo, family="poison"), "Did you mean 'poisson'?"),
    (lambda: fit("N ~ AR", paramo, weights="el"), "Did you mean 'EL'?"),
    (lambda: fit("N ~ AR", paramo, weights=paramo.EL), "give its name"),
    (lambda: fit("N ~ AR", paramo.assign(w=-1), weights="w"), "negative"),
    (lambda: fit("N ~ AR", paramo.assign(w=-2), weights="w"), "weights='w' holds -2"),
    (lambda: fit(paramo, "N ~ AR"), "formula comes first"),
    (lambda: fit("N + AR", paramo), "one ~"),
    (lambda: fit("~ AR", paramo), "response column"),
    (lambda: fit("N ~ (AR + ", paramo), "Cannot read"),
    (lambda: fit("N ~ AR EL", paramo), "Cannot read"),
    (lambda: fit("N ~ AR + (1 | EL)", paramo), "Random effects"),
    (lambda: fit("N ~ AR + EL^2", paramo), "I(EL^2)"),
    (lambda: fit("N ~ N + AR", paramo), "both sides"),
    (lambda: fit("N ~ AR:offset(EL)", paramo), "an offset stands alone"),
    (lambda: fit("N ~ AR + offset(poly(EL, 2))", paramo), "one column of numbers"),
    (lambda: fit("N ~ poly(AR, 20)", paramo), "distinct values"),
    (lambda: fit("N ~ AR", paramo[["N", "AR", "AR"]]), "Two columns are named 'AR'"),
    (lambda: fit("breaks ~ log(wool)", warpbreaks), "holds categories"),
    (lambda: fit("breaks ~ relevel(wool, ref='C')", warpbreaks), "no level 'C'"),
    (lambda: dredge("N ~ .", paramo, criterion="AIK"), "Did you mean 'AIC'?"),
    (lambda: dredge("N ~ .", paramo, fixed=["Dec"]), "Did you mean 'DEc'?"),
    (lambda: dredge("N ~ AR", paramo, fixed=["EL"]), "no term 'EL'"),
    (lambda: dredge("N ~ .", paramo, fixed=["AR", "EL"], max_terms=1), "Fixed terms count"),
    (lambda: dredge("N ~ .", paramo, criterion="QAIC", c_hat=2), "use AIC"),
    (lambda: dredge("N ~ .", paramo, family="poisson", criterion="QAIC"), "needs c_hat"),
    (lambda: dredge("N ~ .", paramo, family="poisson", c_hat=2), "would ignore c_hat"),
    (lambda: dredge("N ~ .", paramo)["AIC"], "ranking.table"),
    (lambda: step("N ~ .", paramo, direction="backwards"), "Did you mean 'backward'?"),
    (lambda: step("N ~ .", paramo, criterion="QAIC"), "no criterion"),
    (lambda: step("N ~ AR", paramo, direction="forward"), "nothing to add"),
    (lambda: step("N ~ 1", paramo), "nothing to add"),
    (lambda: step("N ~ AR", paramo, lower="~ EL"), "starting model lacks: EL"),
    (lambda: step("N ~ AR", paramo, upper="~ EL"), "upper= lacks"),
    (lambda: step("N ~ 1", paramo, upper="~ AR", direction="backward"), "nothing to drop"),
    (lambda: fit("N ~ AR", paramo.assign(AR=np.nan)), "missing values in AR (14)"),
    (lambda: fit("N ~ AR", paramo[:0]), "no complete rows"),
    (lambda: fit("N ~ AR", paramo.replace(0.33, np.inf)), "infinite or undefined in 1 of the rows"),
    (lambda: fit("N ~ log(AR)", paramo.replace(0.33, 0)), "(Chiles)"),
    (lambda: fit("log(N - 36) ~ AR", paramo), "log of zero"),
    (lambda: dredge("N ~ .", paramo.assign(N=3)), "the same in every row"),
    (lambda: fit("AR ~ N", paramo, family="poisson"), "holds 0.33"),
    (lambda: fit("I(N - 20) ~ AR", paramo, family="negbin"), "needs counts"),
    (lambda: fit("N ~ AR", paramo, family="binomial"), "holds 36"),
    (lambda: fit("I(N / 100) ~ AR", paramo, family="binomial"), "number of trials"),
    (lambda: fit("tension ~ breaks", warpbreaks, family="binomial"), "3 categories"),
    (lambda: fit("wool ~ breaks", warpbreaks), 'family="binomial"'),
    (lambda: fit("cbind(N, DEc) ~ AR", paramo), "several columns"),
    (
        lambda: fit("N ~ AR", corrupt_area_column("n/a")),
        "'AR' looks numeric, but 'n/a' in row Las Papas",
    ),
    (lambda: dredge("N ~ .", corrupt_area_column("12,5")), "'12,5'"),
    (lambda: step("N ~ log(AR)", corrupt_area_column("<0.1")), "'<0.1'"),
    (lambda: fit("AR ~ N", corrupt_area_column("?")), "'?'"),
    (lambda: fit("N ~ AR", corrupt_area_column("n/a").astype({"AR": "category"})), "'n/a'"),
    (lambda: fit("N ~ AR", paramo.astype(str)), "stored as text"),
    (lambda: fit("N ~ .", paramo.reset_index()), "'Island' has 14 different values"),
    (lambda: dredge("N ~ .", paramo.assign(site_id=range(14))), "looks like an ID"),
    (lambda: fit("breaks ~ wool", warpbreaks.replace("B", "A")), "nothing to contrast"),
    (lambda: fit("breaks ~ tension", warpbreaks.replace("H", "M ")), "both 'M' and 'M '"),
    (lambda: fit("breaks ~ wool", warpbreaks).predict({"wool": "C"}), "has not seen"),
    (lambda: fit("N ~ AR", paramo).predict({"EL": 1}), "no column 'AR'"),
    (lambda: fit("N ~ AR", paramo).intervals(95), "between 0 and 1"),
    (lambda: fit("N ~ .", paramo[:5]), "saturated"),
    (lambda: step("N ~ .", paramo[:4]), "cannot start"),
    (lambda: step("N ~ .", paramo[:7], criterion="AICc"), "AICc is infinite"),
    (lambda: dredge("N ~ AR", paramo[:3], criterion="AICc"), "AICc is infinite"),
    (lambda: fit("N ~ I(2 * N + 1e6)", paramo), "no residual"),
    (lambda: dredge("x0 ~ .", wide_data), "more than 4,194,304 models"),
    (lambda: dredge("x0 ~ (x1 + x2 + x3 + x4 + x5 + x6 + x7 + x8)^2", wide_data), "max_terms="),
    (lambda: dredge("I(x0 > 0) ~ .", wide_data.iloc[:, :18], family="binomial"), "65,536"),
    (lambda: fit("N ~ AR", paramo).pvalues, "lesson 8"),
    (lambda: fit("N ~ AR", paramo).summary(), "to_statsmodels()"),
    (lambda: fit("N ~ I(AR - AR.mean())", paramo).predict(paramo[:3]), "depends on the other rows"),
    (lambda: fit("N ~ AR", paramo, family="quasipoisson"), "QAIC"),
    (lambda: fit("N ~ AR", paramo, family="quasi"), '"poisson" or family="binomial" with'),
    (lambda: fit("N ~ AR", paramo, family="poisson", link="probit"), "no poisson link 'probit'"),
    (lambda: fit("I(N - 4) ~ AR", paramo, family="gamma"), "needs values above 0"),
    (lambda: fit("I(-N) ~ AR", paramo, link="log"), "positive mean"),
    (lambda: dredge("N ~ .", paramo, mutually_exclusive=[("AR",)]), "two or more terms"),
    (lambda: dredge("N ~ .", paramo, mutually_exclusive=[("AR", "El")]), "Did you mean 'EL'"),
    (
        lambda: dredge("N ~ .", paramo, fixed=["AR", "EL"], mutually_exclusive=[("AR", "EL")]),
        "allows only one",
    ),
    (lambda: fit("breaks ~ q", warpbreaks.assign(q=[f"{i % 12} kg" for i in range(54)])), "'0 kg'"),
    (lambda: fit("breaks ~ q", warpbreaks.assign(q=["<0.1", "<1", "2.2"] * 18)), "'<0.1'"),
    (
        lambda: fit("breaks ~ q", warpbreaks.assign(q=[f"{i % 12}/1/20" for i in range(54)])),
        "'0/1/20'",
    ),
    (lambda: fit("breaks ~ .", warpbreaks.assign(userID=np.arange(54) // 5)), "looks like an ID"),
    (lambda: aiclab.load("snotle"), "Did you mean 'snotel'?"),
    (lambda: aiclab.load("absent.csv"), "Cannot open"),
]


@pytest.mark.parametrize(
    ("call", "expected_message"), INVALID_CALLS, ids=[message for _, message in INVALID_CALLS]
)
def test_invalid_call_raises_error_naming_cause(call, expected_message):
    with pytest.raises(AiclabError) as error_info:
        call()
    assert expected_message in str(error_info.value)


def test_workarounds_suggested_by_errors_succeed():
    assert fit("N ~ . - Island", paramo.reset_index()).terms == ("AR", "EL", "DEc", "DNI")
    assert "site_id" in fit("N ~ . + site_id", paramo.assign(site_id=range(14))).terms
    doses = warpbreaks.replace({"L": "1", "M": "2", "H": "3+"})
    assert fit("breaks ~ factor(tension)", doses).df == 4
    assert len(dredge("x0 ~ .", wide_data, max_terms=3)) == 10_701
