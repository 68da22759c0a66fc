"""The questions of lesson 8, with their answers. Try them in the notebook first."""

from statistics import NormalDist

import aiclab
from aiclab.tutor import Answer, Tutor
from aiclab.tutor.sentence_check import Fault, find_sentence_fault

tutor = Tutor()

tutor.add_prediction(
    "stars",
    correct_letter="c",
    a="That is the rate for a model chosen beforehand.",
    b="That is the share of all candidate terms, but a table shows only those that are kept.",
    c="The search keeps a term for its large |t|, and the test gives a star for the same reason.",
)

tutor.add_prediction(
    "coverage",
    correct_letter="b",
    a="A confidence interval uses the same estimate and standard error as the test.",
    b="Strong effects are almost always kept, so the problem is smaller than on noise. But "
    "coverage is still well below 95%.",
    c="That is the rate on pure noise. Here several effects are strong, and almost always kept.",
)


@tutor.register_task("survivors")
def build_false_positive_answer() -> Answer:
    kept_rate, significant_rate = (2 * NormalDist().cdf(-cutoff) for cutoff in (2**0.5, 1.96))
    proportion = significant_rate / kept_rate
    return Answer(
        proportion,
        "AIC keeps every false positive but few other terms, so their share is much larger.",
        mistakes=[
            (
                significant_rate,
                "That is the share of all the terms. Count only those that AIC keeps.",
            ),
            (kept_rate, "That is the share that AIC keeps. How many of those have a star?"),
            (1 - proportion, "That is the share of the kept terms with no star."),
            (1, "That is the share of the false positives that AIC keeps. Reverse the condition."),
        ],
        tolerance=0.02,
    )


@tutor.register_task("referee")
def build_reported_tests_answer() -> Answer:
    return Answer(
        {2, 3, 5},
        "Each gives the result of a test on the rows that chose the model.",
        mistakes=[
            ({2}, "Sentence 2 is one. A test can be reported without a p-value: look again."),
            ({2, 3}, "Those two are right. Another sentence runs a test without naming it."),
            ({2, 5}, "Those two are right. A result against a term is also a test result."),
            (
                {2, 3, 4, 5},
                "Sentence 4 uses its interval for size and labels it, which is allowed.",
            ),
            ({2, 3, 4}, "Compare 4 and 5: one gives a size, and the other asks about zero."),
            ({1, 2, 3, 5}, "Sentence 1 gives AIC evidence, as a report should."),
        ],
        choices=list("12345"),
    )


@tutor.register_task("rewrite")
def build_rewrite_answer() -> Answer:
    crime = aiclab.load("uscrime")
    best = aiclab.step("Crime ~ .", crime).best
    increase = aiclab.fit(f"{best.formula} - Ineq", crime).aic - best.aic

    return Answer(
        Fault.NONE,
        "The checker finds no test in it, and it gives the AIC evidence.",
        mistakes=[
            (Fault.NOT_TEXT, "Write one whole sentence, between quotation marks."),
            (
                Fault.REPORTS_TEST,
                "It still reports a test. `aiclab.rules.check_text(sentence)` says where.",
            ),
            (
                Fault.CLAIMS_CERTAINTY,
                "AIC cannot prove that an effect is real. Say what helps to predict.",
            ),
            (
                Fault.CLAIMS_CAUSE,
                "It has no test, but these data cannot show a cause. Say what predicts.",
            ),
            (
                Fault.NO_EVIDENCE,
                "It has no test. Now add the evidence: the change in AIC.",
            ),
            (
                Fault.NO_CRITERION,
                "That is the right number. Name the criterion that it comes from.",
            ),
            (Fault.NO_NUMBER, "Say by how much AIC increases without `Ineq`. See the table above."),
            (Fault.NO_DIFFERENCE, "That number is a difference between two AIC values. Say so."),
            (
                Fault.REVERSED_DIRECTION,
                "Check the direction. Lower is better, so AIC increases without `Ineq`.",
            ),
            (
                Fault.CLAIMS_UNIMPORTANCE,
                "Such a large increase means that the term is important to the model.",
            ),
            (Fault.NO_TERM, "Say which term this is about: inequality."),
        ],
        extract_value=lambda sentence: find_sentence_fault(sentence, best, increase),
    )
