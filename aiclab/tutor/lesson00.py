"""The questions of the start page, with their answers. Try them in the notebook first."""

from aiclab.tutor import Answer, Tutor
from aiclab.tutor.snotel import rank_snotel_models

tutor = Tutor()

tutor.add_prediction(
    "metres",
    correct_letter="a",
    a="The slope adjusts to the unit, so neither the predictions nor the penalty change.",
    b="The predictor's numbers are smaller, but the likelihood measures fit to the depths.",
    c="The slope is larger, but the penalty counts the slopes and ignores their size.",
)


@tutor.register_task("lowest")
def build_best_terms_answer() -> Answer:
    best = rank_snotel_models().best
    return Answer(
        set(best.terms),
        f"Its AIC is {best.aic:.1f}. Lesson 4 explains the whole table of eight models.",
        mistakes=[
            (
                {"Elevation", "Min.Temp", "Max.Temp"},
                "That fits best, but AIC is lower without one term.",
            ),
            ({"Elevation"}, "That is the best single predictor. One more term lowers AIC."),
            ({"Elevation", "Min.Temp"}, "Try the other temperature with Elevation."),
        ],
        choices=["Elevation", "Min.Temp", "Max.Temp"],
    )
