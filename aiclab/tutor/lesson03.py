"""The questions of lesson 3, with their answers. Try them in the notebook first."""

from scipy.special import digamma

import aiclab
from aiclab.criteria import compute_penalty
from aiclab.tutor import Answer, Tutor

tutor = Tutor()

tutor.add_prediction(
    "useless",
    correct_letter="b",
    a="With more rows its estimated slope is closer to zero, but the error affects more rows.",
    b="−2 log L is about 1 lower on training data and 1 higher on test data: a difference of 2.",
    c="That increase is only half of the penalty. The other half cancels the better training fit.",
)


def fit_paramo_model(formula: str) -> aiclab.Model:
    return aiclab.fit(formula, aiclab.load("paramo"))


@tutor.register_task("gap")
def build_optimism_answer() -> Answer:
    # AICc's penalty is the exact average optimism, so a student's own seed will pass too.
    optimism = float(compute_penalty("AICc", 5, 14) - compute_penalty("AICc", 4, 14))
    training_change = 14 * (
        digamma(10 / 2) - digamma(11 / 2)
    )  # the mean of n log(RSS with / RSS without)
    return Answer(
        optimism,
        "Here one useless term adds about 5 to the optimism, but AIC's penalty is only 2. So in "
        "small samples AIC favours large models.",
        mistakes=[
            (
                optimism + 2 * training_change,
                "A value near 2 comes from many islands, or from adding the two changes.",
            ),
            (
                optimism + training_change,
                "That is the change on the test data. Subtract the training change.",
            ),
            (
                training_change,
                "That is the change on the training data. Subtract it from the test change.",
            ),
            (-optimism, "Reverse the subtraction: test minus training."),
        ],
        tolerance=0.4,
    )


@tutor.register_task("break_even")
def build_break_even_loglik_answer() -> Answer:
    small_model = fit_paramo_model("N ~ AR + DEc")
    return Answer(
        small_model.loglik + 3,
        "Three parameters add 6 to the penalty, and raising log L by 3 lowers −2 log L by 6.",
        mistakes=[
            (small_model.loglik + 6, "−2 log L must fall by 6. How much must log L rise?"),
            (small_model.loglik - 3, "She must fit better, and a better log-likelihood is higher."),
            (small_model.loglik - 6, "A better log-likelihood is higher, and AIC counts it twice."),
            (small_model.loglik + 1.5, "The penalty for each of the three parameters is 2, not 1."),
            (small_model.loglik + 1, "That is enough for one parameter. She has three."),
            (3, "That is the increase that she needs. Add it to the small model's log-likelihood."),
            (-2 * small_model.loglik - 6, "That is the −2 log L that she needs. Divide it by −2."),
        ],
        tolerance=0.03,
    )


@tutor.register_task("scales")
def build_scale_conversion_answer() -> Answer:
    model = fit_paramo_model("N ~ EL + DEc")
    constant = model.aic - model.extract_aic
    return Answer(
        model.aic,
        f"The scales differ by {constant:.2f}. On either one, his model is worse than ours.",
        mistakes=[
            (model.aic - 2, "You are 2 too low, on the statsmodels scale. Did you count σ?"),
            (model.aic - model.nobs, "You are 14 too low. The constant has n in it twice."),
            (
                model.extract_aic + 2,
                "That adds the penalty for σ. The rest of the constant is missing.",
            ),
            (model.extract_aic - constant, "`extractAIC` omits the constant, so add it back."),
            (constant, "That is the constant. Add it to his score."),
        ],
        tolerance=0.05,
    )
