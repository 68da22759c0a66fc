"""The questions of lesson 13, with their answers. Try them in the notebook first."""

from aiclab.tutor import Answer, Tutor

tutor = Tutor()

tutor.add_prediction(
    "chicks",
    correct_letter="c",
    a="Dependence does not add a constant to every AIC. It changes the differences.",
    b="That can happen for a predictor that varies within a chick, but diet does not.",
    c="Each chick has one diet, so the diets are compared with 50 chicks, and not with 578 "
    "independent rows.",
)


@tutor.register_task("icc")
def build_intraclass_correlation_answer() -> Answer:
    between_variance, within_variance = 478, 798
    total_variance = between_variance + within_variance
    return Answer(
        between_variance / total_variance,
        "In this model, over a third of the unexplained variance is between chicks.",
        mistakes=[
            (
                within_variance / total_variance,
                "That is the share within chicks. The numerator is τ².",
            ),
            (between_variance / within_variance, "Divide by the sum of the two variances."),
            (
                between_variance**0.5 / (between_variance**0.5 + within_variance**0.5),
                "Use the variances, not the standard deviations.",
            ),
        ],
        tolerance=0.006,
    )


@tutor.register_task("classes")
def build_effective_sample_size_answer() -> Answer:
    class_count, class_size, correlation = 30, 25, 0.2
    nobs, design_effect = class_count * class_size, 1 + (class_size - 1) * correlation
    return Answer(
        nobs / design_effect,
        "Even a small correlation removes most of the information when the groups are large.",
        mistakes=[
            (design_effect, "That is the design effect. Divide the number of pupils by it."),
            (nobs, "That would be right only if the pupils were independent."),
            (class_count, "That would be right only if the correlation were 1."),
            (nobs / (1 + class_size * correlation), "Use m − 1 in the formula, not m."),
            (nobs / (1 + (class_count - 1) * correlation), "m is the number of pupils in a class."),
            (class_count / design_effect, "n is the number of pupils, not of classes."),
        ],
        tolerance=0.5,
    )


@tutor.register_task("valid")
def build_valid_comparisons_answer() -> Answer:
    return Answer(
        {"A", "C", "D"},
        "ML fits of the same data can be compared. REML fits also need the same fixed effects.",
        mistakes=[
            ({"A", "D"}, "Those are valid. So is a REML comparison with the same fixed effects."),
            ({"A", "C"}, "Those are valid. Least squares is also a maximum-likelihood fit."),
            ({"A"}, "That is valid, and so are two more. What must two REML fits share?"),
            ({"A", "B", "C", "D"}, "In B the fixed effects differ, so REML cannot compare them."),
            ({"A", "C", "D", "E"}, "In E, the ML and REML likelihoods describe different data."),
        ],
        choices=list("ABCDE"),
    )
