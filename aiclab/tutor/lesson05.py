"""The questions of lesson 5, with their answers. Try them in the notebook first."""

import numpy as np

import aiclab
from aiclab.tutor import Answer, Tutor

tutor = Tutor()

tutor.add_prediction(
    "million",
    correct_letter="d",
    a="That is true of BIC, whose penalty grows with n. AIC's penalty stays at 2.",
    b="With enough rows AIC keeps even a tiny real effect, but a noise predictor has no effect.",
    c="In a large sample it lowers −2 log L by only 1 on average, and the penalty is 2.",
    d="In any large sample, its likelihood-ratio statistic is above 2 about 16% of the time.",
)


@tutor.register_task("aicc")
def build_aicc_answer() -> Answer:
    full_model = aiclab.fit("y ~ .", aiclab.load("cement"))
    correction = full_model.aicc - full_model.aic
    return Answer(
        full_model.aicc,
        f"The correction adds {correction:.0f}, so the full model has almost no support.",
        mistakes=[
            (full_model.aic + 2 * 5 * 6 / 7, "That uses df = 5. Count both the intercept and σ."),
            (full_model.aic + 2 * 4 * 5 / 8, "That uses df = 4. The intercept and σ count too."),
            (correction, "That is the correction. Add it to the AIC."),
            (full_model.aic, "That is the AIC. Now add the correction."),
            (full_model.aic + 2 * 6 * 7 / 7, "The denominator is n − df − 1: subtract one more."),
            (full_model.aic + 2 * 6 * 7 / 13 - 7, "Put brackets around the whole denominator."),
        ],
        tolerance=0.05,
    )


@tutor.register_task("shortcut")
def build_leave_one_out_answer() -> Answer:
    model = aiclab.fit("y ~ x1 + x4", aiclab.load("cement"))
    residuals, leverage = np.asarray(model.residuals), np.asarray(model.leverage)
    errors = residuals / (1 - leverage)
    return Answer(
        np.sqrt(np.mean(errors**2)),
        "Each prediction error is larger than its residual, especially where leverage is high.",
        mistakes=[
            (np.sqrt(np.mean(residuals**2)), "That is the training RMSE. Divide by `1 - h`."),
            (np.mean(errors**2), "That is the mean square. Take its square root."),
            (np.sum(errors**2), "That is the sum of squares. Take the mean, and then the root."),
            (np.sqrt(np.sum(errors**2)), "Take the mean of the squares, not their sum."),
            (
                np.sqrt(np.mean(residuals**2 / (1 - leverage))),
                "Square the whole error, including `1 - h`.",
            ),
            (np.mean(np.abs(errors)), "Square the errors and average them before the root."),
        ],
    )


@tutor.register_task("bad_set")
def build_aicc_difference_answer() -> Answer:
    paramo = aiclab.load("paramo")
    mean_only, top_model = aiclab.fit("N ~ 1", paramo), aiclab.fit("N ~ EL", paramo)
    difference = mean_only.aicc - top_model.aicc
    return Answer(
        difference,
        "That is almost a tie. The weight was high only because his other model is worse.",
        mistakes=[
            (mean_only.aic - top_model.aic, "That is the difference in AIC. He ranked by AICc."),
            (-difference, "Reverse the subtraction: the mean-only model minus his top model."),
            (mean_only.aicc, "That is the mean-only model's AICc. Subtract his top model's."),
            (
                mean_only.aic - top_model.aicc,
                "That mixes two criteria. Use `aicc` for both models.",
            ),
        ],
        tolerance=0.05,
    )
