"""The questions of lesson 1, with their answers. Try them in the notebook first."""

import numpy as np
from numpy.polynomial import Polynomial

import aiclab
from aiclab.tutor import Answer, Tutor
from aiclab.widgets import overfit

tutor = Tutor()

tutor.add_prediction(
    "noise",
    correct_letter="a",
    a="By chance, every column is a little correlated with the residuals, so it lowers RSS.",
    b="It could fall if the new slopes were random too, but least squares chooses them.",
    c="Noise predictors do harm predictions, but R² measures only fit to the training data.",
)

tutor.add_prediction(
    "hidden",
    correct_letter="c",
    a="Its extra fit came from matching the noise in the training data.",
    b="With almost as many coefficients as islands, even the real slopes have high variance.",
    c="The model that fits best predicts worst. The RMSE is 7.5 species for area and distance, "
    "and only 11 for the mean-only model.",
)


@tutor.register_task("perfect")
def build_saturated_model_answer() -> Answer:
    island_count, coefficient_count = len(aiclab.load("paramo")), 3
    return Answer(
        island_count - coefficient_count,
        "That makes as many coefficients as islands, so the model can match any counts at all.",
        mistakes=[
            (island_count - 2, "One too many. The intercept is a coefficient too."),
            (
                island_count - 1,
                "That would be right with no other predictors. AR and DEc count too.",
            ),
            (
                island_count,
                "That is the number of coefficients needed. The model already has some.",
            ),
            (10, "Ten came close, but R² was still below 1. Count the coefficients."),
        ],
    )


@tutor.register_task("more_data")
def build_test_rmse_answer() -> Answer:
    lesson_fits = overfit.simulate_sample(overfit.FIRST_SEED)
    hours = np.linspace(0, 12, 200)
    heights = np.random.default_rng(3).normal(overfit.compute_tide_height(hours), overfit.SIGMA)
    curve = Polynomial.fit(hours, heights, 12)
    training_rmse = overfit.compute_rmse(heights, curve(hours))
    test_rmse = overfit.compute_rmse(lesson_fits.test_heights, curve(overfit.TEST_HOURS))
    return Answer(
        test_rmse,
        f"Its test RMSE is {test_rmse:.2f} m, only a little above the noise. With this much data, "
        "degree 12 overfits very little.",
        mistakes=[
            (training_rmse, "That is the training error, on the 200 readings. Use the test data."),
            (test_rmse**2, "That is the mean squared error. Take its square root."),
            (
                lesson_fits.test_rmse[12],
                "That is the curve from 15 readings. Fit a new one to the 200.",
            ),
        ],
        tolerance=0.005,
    )


@tutor.register_task("adjusted")
def build_adjusted_r2_answer() -> Answer:
    model = aiclab.fit("N ~ AR + EL + DEc + DNI", aiclab.load("paramo"))
    unexplained, n, p = 1 - model.r2, model.nobs, len(model.coefficients)
    return Answer(
        model.adj_r2,
        f"R² went up, but adjusted R² went down to {model.adj_r2:.3f}.",
        mistakes=[
            (1 - unexplained * (n - 1) / (n - p + 1), "Count the intercept: p is 5, not 4."),
            (1 - unexplained * (n - 1) / (n - p - 1), "p is 5 with the intercept: count it once."),
            (1 - unexplained * (n - 1) / (n - 3), "This model has 5 coefficients, not 3."),
            (1 - unexplained * n / (n - p), "TSS has n − 1 degrees of freedom, not n."),
            (1 - unexplained * (n - p) / (n - 1), "Invert the ratio: the result must be lower."),
            (1 - model.adj_r2, "That is the share left unexplained. Subtract it from 1."),
            (model.r2, "That is R² itself. Now adjust it for the number of coefficients."),
        ],
        tolerance=0.003,
    )
