"""The questions of lesson 9, with their answers. Try them in the notebook first."""

import numpy as np

import aiclab
from aiclab.simulate import Runs
from aiclab.tutor import Answer, Tutor

tutor = Tutor()

tutor.add_prediction(
    "again",
    correct_letter="a",
    a="The same model is selected only if all 15 decisions to keep or drop a term are the same. "
    "Many of those decisions depend on small differences in AIC.",
    b="That would be reasonable with only a few candidate models.",
    c="The data are similar, but Δ is so small that a small change selects another model.",
)

tutor.add_prediction(
    "honest",
    correct_letter="c",
    a="Each fit gets the terms that suit its own rows, which does not help for the row left out.",
    b="One state can change the selected terms, and such states are often the hardest to predict.",
    c="Selecting terms is part of fitting. When the selection also omits the state "
    "to be predicted, the estimate of the error is no longer optimistic.",
)


@tutor.register_task("police")
def build_inclusion_frequency_answer() -> Answer:
    rows = np.random.default_rng(seed=9).integers(47, size=(1000, 47))  # the lesson's resamples
    included = Runs("Crime ~ .", aiclab.load("uscrime"), rows=rows).step()
    has_po1, has_po2 = included["Po1"], included["Po2"]
    proportion = (has_po1 | has_po2).mean()
    return Answer(
        proportion,
        f"Separately, they are kept in {has_po1.mean():.0%} and {has_po2.mean():.0%} of the "
        "resamples. Consider collinear predictors as a group.",
        mistakes=[
            (
                (has_po1 & has_po2).mean(),
                "That is the share with both. For either, use `|`, not `&`.",
            ),
            (
                (has_po1 ^ has_po2).mean(),
                "That is the share with exactly one. Also count those with both.",
            ),
            (has_po1.mean() + has_po2.mean(), "A sum counts twice each resample that keeps both."),
            (has_po1.mean(), "That is `Po1` alone. Some resamples keep `Po2` in its place."),
            (
                (has_po1.mean() + has_po2.mean()) / 2,
                "Join the two columns with `|` before the mean.",
            ),
            (100 * proportion, "Give a share between 0 and 1, not a percentage."),
            (
                len(included) * proportion,
                "That is the count. Divide it by the number of resamples.",
            ),
        ],
    )


@tutor.register_task("flood")
def build_model_average_answer() -> Answer:
    weights, level, se = np.array([0.6, 0.4]), np.array([4.0, 6.0]), np.array([0.2, 0.3])
    average = weights @ level
    within_variance, between_variance = weights @ se**2, weights @ (level - average) ** 2
    return Answer(
        [average, np.sqrt(within_variance + between_variance)],
        f"Without the variance between models, it would be only {np.sqrt(within_variance):.2f}.",
        mistakes=[
            (
                [average, np.sqrt(within_variance)],
                "The average is right. Add the between-model variance.",
            ),
            (
                [average, within_variance + between_variance],
                "That is the variance. Take its square root.",
            ),
            (
                [average, np.sqrt(between_variance)],
                "That is the between-model part. Add each `se**2`.",
            ),
            (
                [level.mean(), np.sqrt(np.mean(se**2) + level.var())],
                "That gives the models equal weights. Use the weights `w`.",
            ),
        ],
        tolerance=0.006,
    )
