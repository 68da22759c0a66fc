"""The questions of lesson 11, with their answers. Try them in the notebook first."""

from aiclab.tutor import Answer, Tutor

tutor = Tutor()

tutor.add_prediction(
    "sign",
    correct_letter="a",
    a="The rating depends on the mark, so it predicts the mark very well. "
    "Adjusting for it reverses the sign of the slope for hours.",
    b="A slope depends on what else is in the model, and the rating depends on both variables.",
    c="AIC does not look for the model that generated the data. It looks for good predictions.",
)


@tutor.register_task("cycling")
def build_confounders_answer() -> Answer:
    confounders = {"age", "income"}
    return Answer(
        confounders,
        "Both are causes of cycling and of blood pressure. You needed no data to decide that.",
        mistakes=[
            ({"age"}, "Age is one. Another column also affects both cycling and blood pressure."),
            ({"income"}, "Income is one. Another column also affects both."),
            (
                confounders | {"fitness"},
                "Fitness is a mediator. Adjusting for it removes part of the effect of cycling.",
            ),
            (
                confounders | {"premium"},
                "The premium is a collider, like the teacher's rating: both arrows point to it.",
            ),
            (
                confounders | {"fitness", "premium"},
                "All four might predict well. But two are effects of cycling, and bias its slope.",
            ),
            ({"fitness", "premium"}, "Those are the two to leave out. List the ones to include."),
            (set(), "Cycling was not assigned at random, so you must adjust for confounders."),
        ],
        choices=["age", "fitness", "premium", "income"],
    )


@tutor.register_task("purpose")
def build_purpose_answer() -> Answer:
    return Answer(
        "explain",
        "The question is what the drug changes, so one planned model answers it, with no search.",
        mistakes=[
            ("predict", "A model can predict each stay well and have a biased drug effect."),
            ("explore", "There are many measurements, but the question was chosen beforehand."),
        ],
        choices=["predict", "explain", "explore"],
    )
