"""The questions of lesson 4, with their answers. Try them in the notebook first."""

import numpy as np

from aiclab.tutor import Answer, Tutor
from aiclab.tutor.snotel import rank_snotel_models

tutor = Tutor()

tutor.add_prediction(
    "noise",
    correct_letter="c",
    a="The fit cannot get worse, because least squares can always give the column a slope of zero.",
    b="That needs a fitted slope of exactly zero. By chance, the slope is never exactly zero.",
    c="The penalty rises by 2 and the fit cannot get worse, so AIC rises by at most 2.",
)


@tutor.register_task("delta")
def build_delta_answer() -> Answer:
    loglik, df, min_aic = -79.9, 7, rank_snotel_models().best.aic
    aic = -2 * loglik + 2 * df
    return Answer(
        aic - min_aic,
        f"Its AIC is {aic:.1f}. It fits better than all eight, but its Δ is "
        f"{aic - min_aic:.1f}: the penalty increases by more than −2 log L decreases.",
        mistakes=[
            (aic - min_aic - 2, "You are 2 too low. Did you count both the intercept and σ?"),
            (aic - min_aic - 4, "You are 4 too low. The intercept and σ are parameters too."),
            (aic, "That is the model's AIC. Now subtract the lowest AIC in the table."),
            (aic - 2, "That is nearly its AIC: count σ too, then subtract the lowest AIC."),
            (min_aic - aic, "Reverse the subtraction: this model's AIC minus the lowest."),
            (aic - df - min_aic, "The penalty for each parameter is 2, not 1."),
        ],
        tolerance=0.1,
    )


@tutor.register_task("weights")
def build_akaike_weights_answer() -> Answer:
    aic = np.array([-38.0, -41.2, -35.1])
    likelihoods = np.exp(-(aic - aic.min()) / 2)
    return Answer(
        likelihoods / likelihoods.sum(),
        "The second model is best. The lowest AIC is the most negative one.",
        mistakes=[
            (likelihoods, "Those are the relative likelihoods. Divide them by their sum."),
            (
                likelihoods**2 / (likelihoods**2).sum(),
                "Halve each Δ before you take the exponential.",
            ),
            (
                (1 / likelihoods) / (1 / likelihoods).sum(),
                "You have the order reversed. The lowest AIC is the most negative one, "
                "and a larger Δ must give a smaller weight.",
            ),
            (aic - aic.min(), "Those are the Δ values, the first of three steps."),
            (np.sort(likelihoods / likelihoods.sum())[::-1], "Keep the models in the order given."),
        ],
    )


@tutor.register_task("passengers")
def build_uninformative_terms_answer() -> Answer:
    ranking = rank_snotel_models()
    numbers = list(ranking.table.index)
    terms = [set(ranking.model(number).terms) for number in numbers]
    redundant_models = {
        number
        for rank, number in enumerate(numbers)
        if any(better < terms[rank] for better in terms[:rank])
    }
    return Answer(
        redundant_models,
        "Model 8 is model 4 plus Min.Temp, 6 is 2 plus Min.Temp, and 7 is 5 plus Max.Temp. "
        "In each pair, the extra term raises AIC by less than 2. "
        "So the real alternative to model 4 is model 2, Elevation alone.",
        mistakes=[
            ({8}, "Model 8 is one. There are more, further down the table."),
            ({8, 6}, "Those two are right. There is one more, among the poor models."),
            ({6, 7}, "Those two are right. Include model 8 as well."),
            ({4, 2, 5}, "Those are the smaller models. List the ones that have the extra term."),
            (
                redundant_models | {2},
                "Only larger models are better than model 2. Removing its one term raises AIC.",
            ),
        ],
        choices=[str(number) for number in sorted(numbers)],
    )
