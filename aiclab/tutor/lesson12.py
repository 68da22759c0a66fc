"""The questions of lesson 12, with their answers. Try them in the notebook first."""

from scipy import special

import aiclab
from aiclab.tutor import Answer, Tutor

tutor = Tutor()

tutor.add_prediction(
    "level",
    correct_letter="c",
    a="That would need a penalty of more than 6 for the parameter.",
    b="That would need a penalty of nearly 4 for the parameter.",
    c="AIC needs LR to be above 2, and a noise predictor does that about one time in six.",
    d="That is true of BIC, whose penalty grows with n. AIC's penalty stays at 2.",
)


@tutor.register_task("months")
def build_equivalent_alpha_answer() -> Answer:
    extra_df = 11
    alpha = special.chdtrc(extra_df, 2 * extra_df)
    return Answer(
        alpha,
        "For a term with this many parameters, AIC is stricter than a test at 5%.",
        mistakes=[
            (special.chdtrc(12, 24), "A factor with 12 levels adds 11 parameters."),
            (special.chdtrc(1, 2), "That is for one parameter. This factor adds more."),
            (special.chdtrc(extra_df, 2), "The penalty is 2 for each extra parameter."),
            (special.chdtrc(extra_df, extra_df), "The penalty for each parameter is 2, not 1."),
            (1 - alpha, "That is the probability below the penalty. Use `sf`, not `cdf`."),
        ],
        tolerance=0.0005,
    )


@tutor.register_task("cp")
def build_mallows_cp_answer() -> Answer:
    birds = aiclab.load("paramo")
    model, full = aiclab.fit("N ~ AR", birds), aiclab.fit("N ~ .", birds)
    coefficient_count, nobs = len(model.coefficients), model.nobs
    cp = model.rss / full.sigma**2 - nobs + 2 * coefficient_count
    return Answer(
        cp,
        "That is far above its 2 coefficients, so this model omits something important.",
        mistakes=[
            (cp + 2, "You are 2 too high. Here p counts the coefficients, and not σ."),
            (cp - 2, "You are 2 too low. The intercept is a coefficient too."),
            (coefficient_count, "Use the largest model's variance, `s2`, not this model's own."),
            (cp + nobs, "Now subtract n."),
        ],
        tolerance=0.05,
    )


@tutor.register_task("shrink")
def build_lasso_slopes_answer() -> Answer:
    return Answer(
        [70, -20, 0],
        "The lasso moves each slope towards zero by the same amount, and stops at zero.",
        mistakes=[
            ([70, -20, -10], "A slope stops at zero. It does not change its sign."),
            ([70, -80, 0], "Move the negative slope towards zero too."),
            ([70, -80, -10], "Move each slope towards zero, and stop when it gets there."),
            ([100, -50, 0], "That is subset selection. The lasso also shrinks the kept slopes."),
        ],
    )
