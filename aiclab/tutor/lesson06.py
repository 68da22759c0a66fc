"""The questions of lesson 6, with their answers. Try them in the notebook first."""

import numpy as np
import pandas as pd

import aiclab
from aiclab.tutor import Answer, Tutor

tutor = Tutor()

tutor.add_prediction(
    "rows",
    correct_letter="a",
    a="Each day adds about 9 to −2 log L, so the five days explain 46.3 of the 51.0. "
    "Sunshine does help, but it lowers AIC by only 4.7.",
    b="The five days explain even more of the decrease than that.",
    c="Five days are a small share of each AIC, but a large share of the difference.",
)

tutor.add_prediction(
    "sites",
    correct_letter="b",
    a="An ordinary site would change little, but these two were omitted as influential.",
    b="Max.Temp is selected only when both sites are omitted. With all 25, Elevation alone is "
    "best, and the slope of Max.Temp changes from +1.25 to −0.59.",
    c="Row 22 is less extreme than row 9, but it changes the fit in the same direction.",
)


@tutor.register_task("wind")
def build_complete_cases_answer() -> Answer:
    def compute_difference(rows: pd.DataFrame) -> float:
        small_formula, large_formula = "Wind ~ Temp", "Wind ~ Temp + Solar.R"
        return aiclab.fit(small_formula, rows).aic - aiclab.fit(large_formula, rows).aic

    air = aiclab.load("airquality")
    rows = air.dropna(subset=["Solar.R"])
    return Answer(
        compute_difference(rows),
        f"On the same {len(rows)} days, the model without sunshine has the lower AIC.",
        mistakes=[
            (
                compute_difference(air),
                "Those fits still use different rows. Drop the incomplete rows first.",
            ),
            (
                compute_difference(air.dropna()),
                "That is valid, but loses data: it drops the days with no `Ozone`, which neither "
                "model uses. Give `dropna` a `subset`.",
            ),
            (
                -compute_difference(rows),
                "Check the sign: the smaller model's AIC minus the larger model's.",
            ),
        ],
        tolerance=0.05,
    )


@tutor.register_task("root")
def build_jacobian_answer() -> Answer:
    days = aiclab.load("airquality").dropna()
    y, aic = days["Ozone"], aiclab.fit("sqrt(Ozone) ~ Temp + Wind + Solar.R", days).aic
    log_jacobian = np.log(1 / (2 * np.sqrt(y))).sum()
    return Answer(
        aic - 2 * log_jacobian,
        "Its AIC is close to the log model's, and both are far below the untransformed model's.",
        mistakes=[
            (aic, "That is its AIC as a model of the square root. Now add the Jacobian term."),
            (aic + 2 * log_jacobian, "Check the sign: subtract twice the sum of log(dz/dy)."),
            (aic - log_jacobian, "AIC is on the scale of −2 log L, so double the correction."),
            (aic + 2 * np.log(y).sum(), "That is the correction for log(y). Use the new dz/dy."),
            (aic + np.log(y).sum(), "dz/dy is `1 / (2 * np.sqrt(y))`. You have omitted the 2."),
            (aic - 2 * (1 / (2 * np.sqrt(y))).sum(), "Take `np.log` of each dz/dy, then sum."),
            (
                aic - 2 * np.log(np.sqrt(y) / 2).sum(),
                "`1 / 2 * np.sqrt(y)` multiplies by the root. Use brackets: `1 / (2 * ...)`.",
            ),
            (-2 * log_jacobian, "That is the correction. Add it to `root_model.aic`."),
        ],
        tolerance=0.1,
    )


@tutor.register_task("referee")
def build_valid_pairs_answer() -> Answer:
    valid = {"a", "c", "f"}
    return Answer(
        valid,
        "Each of these pairs has the same rows, the same response and the same scale of AIC.",
        mistakes=[
            (valid - {"a"}, "One more is valid. Models need not be nested to be compared."),
            (valid - {"c"}, "One more is valid. A transformed predictor needs no correction."),
            (valid - {"f"}, "One more is valid. Both models may have the same log response."),
            (valid | {"b"}, "In pair b the responses differ, so it needs the Jacobian term."),
            (valid | {"d"}, "Pair d has the same number of rows, but are they the same rows?"),
            (valid | {"e"}, "Look again at pair e. Does statsmodels count σ as a parameter?"),
            ({"b", "d", "e"}, "Those are the invalid pairs. List the valid ones."),
        ],
        choices=list("abcdef"),
    )
