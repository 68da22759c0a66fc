import numpy as np
import pytest

import aiclab
from aiclab.widgets import lasso


@pytest.mark.parametrize("index", range(len(lasso.PENALTIES)))
def test_lasso_slopes_satisfy_the_optimality_conditions(index):
    fits, penalty = lasso.fit_crime_models(), lasso.PENALTIES[index]
    slopes = fits.lasso_slopes[index]
    gradient, is_kept = fits.x.T @ (fits.y - fits.x @ slopes) / len(fits.y), slopes != 0
    assert gradient[is_kept] == pytest.approx(penalty * np.sign(slopes[is_kept]))
    assert (np.abs(gradient[~is_kept]) <= penalty).all()


def test_subset_slopes_reproduce_the_least_squares_fit():
    fits = lasso.fit_crime_models()
    model = aiclab.fit("Crime ~ Ed + Po1 + Ineq", aiclab.load("uscrime"))
    assert np.count_nonzero(fits.subset_slopes, axis=1).tolist() == list(range(16))
    assert fits.compute_rmse(fits.subset_slopes[3]) == pytest.approx(np.sqrt(model.rss / 47))


@pytest.mark.parametrize(
    ("penalty", "expected_note"),
    [
        (300, "null model"),
        (100, "the same predictors"),
        (30, "Only in the lasso: M.F. Only in the best subset: U2."),
    ],
)
def test_note_compares_the_kept_predictors(penalty, expected_note):
    panel = lasso.show()
    panel.controls["penalty"].value = penalty
    assert expected_note in panel.output.value
