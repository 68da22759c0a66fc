"""The questions of lesson 10, with their answers. Try them in the notebook first."""

import numpy as np

import aiclab
from aiclab.tutor import Answer, Tutor

tutor = Tutor()

tutor.add_prediction(
    "scatter",
    correct_letter="c",
    a="A constant added to every AIC would cancel. This fault multiplies the differences.",
    b="More noise should mean less evidence, but the Poisson likelihood ignores it.",
    c="The likelihood treats each count as far more precise than it is, so chance patterns "
    "look like real ones, and a penalty of 2 is too small to exclude them.",
)


@tutor.register_task("wheat")
def build_interaction_df_answer() -> Answer:
    variety_count, soil_count = 4, 3
    interaction_df = (variety_count - 1) * (soil_count - 1)
    df = variety_count * soil_count + 2
    return Answer(
        df,
        "The interaction alone has 6 parameters, so it must lower −2 log L by over 12 to be kept.",
        mistakes=[
            (df - 1, "You are 1 too low. Did you count the intercept, rain and σ?"),
            (df - 2, "That covers `variety * soil`. Now add the slope of rain, and σ."),
            (
                df - interaction_df,
                "The `*` includes the interaction as well as both main effects.",
            ),
            (
                df - interaction_df + 1,
                "The interaction has a parameter for each product of dummy variables.",
            ),
            (
                df - interaction_df + variety_count * soil_count,
                "Multiply (levels − 1) for the two factors.",
            ),
            (df + 2, "Each factor has a reference level, which has no parameter."),
            (df + 8, "Each factor has a reference level, which has no dummy variable."),
            (6, "You have counted terms. A factor is one term, but has several parameters."),
        ],
    )


@tutor.register_task("qaic")
def build_qaic_answer() -> Answer:
    school = aiclab.load("quine")
    c_hat = aiclab.fit("Days ~ Eth + Sex + Age + Lrn", school, family="poisson").c_hat
    neg2_loglik, p = -2 * np.array([-1142.59, -1149.79]), np.array([7, 6])
    scores = neg2_loglik / c_hat + 2 * (p + 1)
    decrease = neg2_loglik[1] - neg2_loglik[0]
    return Answer(
        scores,
        f"Sex lowers −2 log L by {decrease:.1f}, but that is only "
        f"{decrease / c_hat:.1f} after dividing by ĉ, and its penalty is 2.",
        mistakes=[
            (scores - 2, "Both are 2 too low. Count ĉ as a parameter."),
            ((neg2_loglik + 2 * (p + 1)) / c_hat, "Divide only −2 log L by ĉ, not the penalty."),
            (neg2_loglik + 2 * p, "Those are the Poisson AICs. Divide −2 log L by `c_hat`."),
            (
                neg2_loglik / round(c_hat, 1) + 2 * (p + 1),
                "The method is right, but a rounded ĉ changes both values. Use `c_hat` itself.",
            ),
            (scores[::-1], "Put the full model first."),
        ],
        tolerance=0.06,  # room for a ĉ that was rounded to two decimals
    )


@tutor.register_task("looms")
def build_c_hat_answer() -> Answer:
    data = aiclab.load("warpbreaks")
    full = aiclab.fit("breaks ~ wool * tension", data, family="poisson")
    additive = aiclab.fit("breaks ~ wool + tension", data, family="poisson")
    residual_df = full.nobs - full.df
    return Answer(
        full.c_hat,
        "That is well above 1, so a Poisson AIC table would overstate its evidence.",
        mistakes=[
            (additive.c_hat, "That is for `wool + tension`. Use the largest model, with `*`."),
            (full.c_hat * residual_df, "That is the sum. Now divide it by n − p."),
            (full.c_hat * residual_df / full.nobs, "Divide by n − p, not by n."),
            (data["breaks"].var() / data["breaks"].mean(), "That ignores wool and tension."),
        ],
        tolerance=0.02,
    )
