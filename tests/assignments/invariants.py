"""The results that each assignment must give for every student ID.

Each function is run as a last cell of the graded solution, on that notebook's `globals()`.
"""

import numpy as np

import aiclab


def check_hw1(namespace):
    verdict = namespace["verdict"]
    selected, later = verdict["AIC"].idxmin(), verdict["−2 log L, later harvests"]
    assert verdict["−2 log L, first harvest"].idxmin() == "everything" != selected
    assert np.diff(np.sort(verdict["AIC"]))[0] > 0.5
    assert later["everything"] > later[selected] + 1


def check_hw3(namespace):
    assert all(namespace[f"claimed_{paper}"] > 2 for paper in range(1, 6))
    assert namespace["difference_1"] < 2 and namespace["difference_3"] < 2
    assert namespace["difference_2"] < -4 and namespace["difference_4"] < -4
    assert namespace["difference_5"] > 4
    assert namespace["search"].best.terms == ("Area", "Walk")
    assert namespace["clinic_a"].nobs == namespace["clinic_b"].nobs
    for paper, study in ((1, "salmon"), (3, "wheat"), (4, "clinic")):
        max_influence = max(namespace[f"{study}_{side}"].cooks_distance.max() for side in "ab")
        assert (
            max_influence > 2 if namespace[f"fault_{paper}"] == "outlier" else max_influence < 0.5
        )
    assert all(namespace[model].cooks_distance.max() < 0.5 for model in ("van_a", "old_rule"))


def check_hw4(namespace):
    assert abs(namespace["backward_delta"] - namespace["forward_delta"]) > 0.2
    assert namespace["near_ties"] > 1
    lesson_terms = {"M", "Ed", "Po1", "U2", "Ineq", "Prob"}
    for key in ("backward_terms", "forward_terms"):
        assert set(namespace[key]) not in (
            lesson_terms,
            lesson_terms | {"U1", "M.F"},
        )  # lesson 7's answers


def check_hw5(namespace):
    false_positives, covered = namespace["false_positives"], namespace["covered"]
    assert false_positives["search"] > 0.2 and covered["search"] < 0.9
    for procedure in ("fixed", "split"):
        assert false_positives[procedure] < 0.09 and covered[procedure] > 0.92
    assert namespace["again"] < 100
    # The report's statements are false in what they conclude, never in their figures.
    p = namespace["selected"].to_statsmodels().pvalues.drop("Intercept").sort_values()
    assert p.iloc[1] < 0.05 < p.iloc[-1]
    assert set(aiclab.dredge("Output ~ .", namespace["offices"]).best.terms) == set(p.index)
    assert len(namespace["faults"]) == 7


def check_hw6(namespace):
    assert namespace["c_hat"] > 2
    assert namespace["deltas"][["mean only", "habitat", "climate"]].min() > 10
    assert namespace["ratio"] > np.exp(10 * namespace["ranking"].best.coefficients["Flowers"])
    assert namespace["ratio"] > 1
