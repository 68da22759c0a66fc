import pickle

import numpy as np
import pandas as pd
import pytest

from aiclab import compare, dredge, fit, step
from aiclab.results.cautions import CautionKind
from tests.datasets import load_dataset

paramo = load_dataset("paramo")
quine = load_dataset("quine")


@pytest.mark.parametrize(
    ("build_result", "kind", "expected_text"),
    [
        (
            lambda: compare(["N ~ AR", "N ~ EL"], paramo),
            CautionKind.NO_MEAN_ONLY_MODEL,
            "no mean-only model",
        ),
        (
            lambda: dredge("N ~ .", paramo, fixed="AR"),
            CautionKind.NO_MEAN_ONLY_MODEL,
            "no mean-only model",
        ),
        (lambda: dredge("N ~ AR", paramo), CautionKind.SMALL_SAMPLE, "AICc is advisable"),
        (
            lambda: dredge("N ~ AR + DEc + EL", paramo),
            CautionKind.UNINFORMATIVE_TERM,
            "Model 8 is model 4 plus EL",
        ),
        (
            lambda: dredge("N ~ .", paramo),
            CautionKind.TOO_MANY_MODELS,
            "16 models is very many for 14 rows",
        ),
        (
            lambda: dredge("Days ~ .", quine, family="poisson"),
            CautionKind.OVERDISPERSION,
            "c_hat=13.17",
        ),
        (
            lambda: step("Days ~ .", quine, family="poisson"),
            CautionKind.OVERDISPERSION,
            "Overdispersion",
        ),
    ],
)
def test_caution_has_kind_and_is_displayed(build_result, kind, expected_text):
    result = build_result()
    assert [caution.kind for caution in result.cautions if expected_text in caution] == [kind]
    assert expected_text in result._repr_html_()


def test_pickled_caution_keeps_kind_and_text():
    (caution,) = dredge("N ~ AR", paramo).cautions
    restored = pickle.loads(pickle.dumps(caution))
    assert (restored, restored.kind) == (caution, CautionKind.SMALL_SAMPLE)


def test_valid_ranking_has_no_cautions():
    assert dredge("Days ~ Eth", quine, family="negbin").cautions == ()


def test_term_with_large_likelihood_gain_is_not_flagged_uninformative():
    rng = np.random.default_rng(0)
    x = rng.normal(size=5000)
    noise = rng.normal(size=5000)
    y = noise - np.polyfit(x, noise, 1)[0] * x + 0.038 * x
    ranking = dredge("y ~ x", pd.DataFrame({"x": x, "y": y}), criterion="BIC")
    assert ranking.best.terms == () and ranking.table.delta.iloc[1] < 2
    assert ranking.cautions == ()


def test_frequency_weights_get_a_caution_and_no_advice_from_the_row_count():
    kicks = {"deaths": [0, 1, 2, 3, 4], "years": [109, 65, 22, 3, 1]}  # Bortkiewicz, 1898
    options = {"family": "poisson", "weights": "years"}
    model = fit("deaths ~ 1", kicks, **options)
    ranking = compare(["deaths ~ 1"], kicks, **options)
    for result in (model, ranking, compare([model.to_statsmodels()])):
        (caution,) = result.cautions
        assert "n = 5 counts rows, but the weights sum to 200" in caution
