"""The questions of lesson 7, with their answers. Try them in the notebook first."""

import numpy as np

import aiclab
from aiclab.tutor import Answer, Tutor

tutor = Tutor()

tutor.add_prediction(
    "forward",
    correct_letter="b",
    a="There is one lowest AIC, but a search that tries only neighbours may not reach it.",
    b="Forward search stops at six terms, where no single addition lowers AIC. The eight-term "
    "model is better, but it is two moves away.",
    c="That is possible, but a term is added only if it lowers AIC at that step.",
)

tutor.add_prediction(
    "junk",
    correct_letter="a",
    a="A noise predictor often lowers −2 log L by more than 2 by chance, and there are 15 of them.",
    b="That would be right with many rows. With 47, chance improvements in fit are larger.",
    c="That is the rule, but even a noise predictor lowers −2 log L, often by more than 2.",
)


@tutor.register_task("row")
def build_drop_term_answer() -> Answer:
    n, rss, sum_of_squares = 47, 1_556_227, 54_830
    fit_term = n * np.log((rss + sum_of_squares) / n)
    aic = fit_term + 2 * 7
    return Answer(
        aic,
        f"{aic:.2f}: RSS increases, but the penalty decreases enough to lower AIC.",
        mistakes=[
            (aic + 2, "You are 2 too high. Drop `U1`, and do not count σ on this scale."),
            (aic + 4, "You are 4 too high. Count only the six slopes left and the intercept."),
            (aic - 2, "You are 2 too low. The intercept is a coefficient too."),
            (fit_term, "That is n log(RSS/n) alone. Add 2 for each coefficient."),
            (
                n * np.log((rss - sum_of_squares) / n) + 14,
                "Dropping a term raises RSS: add `Sum of Sq`.",
            ),
            (n * np.log(rss / n) + 14, "Add `Sum of Sq` to the RSS first."),
            (n * np.log(rss / n) + 16, "That is the row `<none>`. Now drop `U1`."),
            (fit_term / np.log(10) + 14, "Use the natural logarithm, `np.log`."),
        ],
        tolerance=0.05,
    )


@tutor.register_task("shared")
def build_common_terms_answer() -> Answer:
    ranking = aiclab.dredge("Crime ~ .", aiclab.load("uscrime"))
    close_models = ranking.included[ranking.table["delta"] < 2]
    common_terms, all_terms = (
        set(close_models.columns[close_models.all()]),
        set(close_models.columns[close_models.any()]),
    )
    return Answer(
        common_terms,
        "Every close model is these six terms, with or without a few extras.",
        mistakes=[
            (
                set(ranking.best.terms),
                "Those are the best model's terms. Some close models omit two.",
            ),
            (all_terms, "Those are in at least one close model. Which are in all of them?"),
            (
                set(close_models.columns) - common_terms,
                "Those are the terms that some close model leaves out.",
            ),
        ],
        choices=list(close_models.columns),
    )
