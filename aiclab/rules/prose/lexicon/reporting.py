"""Question 1: the words that tell a result from a named test, a lookalike or everyday speech."""

from aiclab.rules.prose.lexicon.phrases import Phrases
from aiclab.rules.prose.lexicon.subjects import MODEL_TERM, SELECTED_MODEL

# Before a named test: it is only planned, or its hypothesis is only stated. "@" marks the mention.
ANNOUNCEMENT = Phrases(r"""
    I ~2 (will|can|could|shall|(want|need|going|plan) to) \
        (?!~1 (not|see|say|conclude|tell))[^@]{0,80}@
    ^\W*(use|let|perform|run|fit) [^@]{0,60}@, @null hypothesis\W{0,3}(:|is that|for this)[^.]*\.?$
""")
# With one of these in the sentence, "p = 0.4" is a quantity and not a p-value.
OTHER_MEANING_OF_P = Phrases(r"""
    probabilit\w+, proportions?, frequenc\w+, prevalence, fraction, chances?, rates?, bernoulli
    binomial, quantiles?, dropout, tweedie, detect\w+, (re)?capture, occupancy, success\w*, allele
    predict(s|ed), fitted, power, exponent, survival, parameter, cut-?off, threshold, pressure
""")
# With one of these in the clause, a small number or a threshold is not a p-value's.
OTHER_STATISTIC = Phrases(r"""
    weights?, r\^?2, r-squared, delta\w*, rmse, vifs?, cook\S*, leverages?, per, ratio is
    (slope|estimate|coefficient|rate) (\S+ ){0,6}(is|was|of) (?=-?0?\.\d)
""")

# The rest tell the statistical sense of "significant" from the everyday one.
STATISTICAL_SENSE = Phrases(r"""
    tests? (SHOW|of|for), (models|slopes|coefficients) BE ~1 significantly different
    statistical(ly)?, p-value, p(?= ?[<=>]), [tfz]-(test|stat|value)\w*, anc?ova, wald, null, alpha
    LEVEL (level|significance), at (the )?LEVEL, [tzf] ?= ?NUMBER, likelihood.ratio, hypothes[ie]s
    (highly|marginally|borderline) significant\w*, non-significant\w*, from ZERO, than ZERO
    intervals?
""")
# "A significant predictor".
STATISTICAL_NOUN = Phrases(r"""
    TERM, RELATION, models?, regression, results?, ones?, correlates?, drivers?, contribut\w+
    fields?, columns?, attributes?
    estimates?, components?, positive, negative, levels?, rows, support, things?, evidence
""")
# "Significantly associated".
STATISTICAL_PREDICATE = Phrases(r"""
    affect\w*, predict(s|ed|ing)?, associated, related, correlat\w+, linked, influenc\w+, impact\w*
    differ(s|ed)?, different, explain\w*, depend\w*, interact\w*, matter\w*, contribut\w+, important
    (?<!false )(positive|negative)\w*, ZERO, non-?zero, so, var(y|ies|ied)
""")
# "A significant increase" and "significantly higher" can have either sense.
CHANGE = Phrases(r"""
    (in|de)creas\w+, improv\w+, reduc\w+, declin\w+, drop\w*, ris(e|es|ing), rose, f[ae]ll\w*
    chang\w+, gain\w*, gr[eo]w\w*, rais\w+, shr[iau]nk\w*, boost\w*, add\w*, better, worse, more
    less, elevated, (?!differ|after|other|under|number|order|matter|parameter)\w{3,}er, lower\w+
    differen\w+
    outperform\w*
""")
# "The plot shows a significant difference" and "a significant upward trend" need no test.
EXPLORATION = Phrases(r"""
    (scatter|box|bar)?-?plots?(?<!per plot), graphs?, charts?, figures?, histograms?, heat ?maps?
    with (each other|one another), visual\w*, correlation (matrix|table), explorat\w+
    eda, decomposition
    ((in|de)creasing|upward|downward|rising|falling|seasonal) trend
""")
# What changes in the everyday sense: a measure of fit, or the cost of a method.
METRIC = Phrases(r"""
    (?<!-)(aicc?s?|bic)(?!-| ~1 (model|winner|chose|kept|selected|preferred|had)), \w*rmse\w*, mse
    mae, mape, auc, r\^?2\^?, r.squared?, accuracy, vifs?
    (prediction|test|training|standard|squared|forecast) errors?
    perform\w+, loocv\S*, likelihood, deviance, score, (run|comput|training)\w* ?time, complexity
    forecasts?
    easier, simpler, harder, predictions?, results?, error rate, search, number of ~1 TERM
    over.?fit\w*, distribution, (?<=more )(observations|rows|values)
""")
# The change is attributed to a predictor or a group: "rose significantly with depth".
ATTRIBUTION = Phrases(r"^ ~4 (with|than|among|between|by)(?! ~3 (\d|models?))")
# After one of these, "significant" is a predicate and modifies no later word.
COPULA_BEFORE = Phrases(r"""
    (?<!there )(BE|how|remains?|stays?) ((not|both|all|also|still|very|super|\w+ly) )*$
""")
# The words that "significant" modifies end at one of these.
MODIFIED_PHRASE_END = Phrases(r"""
    [.,;:!?()], in, on, of, at, to, for, from, by, with, without, between, under, across, beyond
    about, except, when, after, as, and(?! \w+ly), or, but, than, that, which, if, because, since
    (?<=[a-z] )associated
    while, once, so, the, an?, its, their, no, I, is, are, was, were, according, based, using, given
    here, too, either, even, now, again, overall, anymore, enough, still
""")
# "A significant role" and "significantly faster" are everyday speech.
EVERYDAY = Phrases(r"""
    roles?, parts?, amounts?, numbers?, (pro)?portions?, shares?, fractions?, chunks?, percentages?
    problems?, issues?, concerns?, challenges?, limitations?, drawbacks?, risks? of, costs?, effort
    time, gaps?, events?, insights?, (dis)?advantages?, implications?, room, fluctuations?
    faster, slower, easier, harder, simpler, cheaper, fewer
""")
MODIFIED_WORDS = {
    "everyday": EVERYDAY,
    "statistical noun": STATISTICAL_NOUN,
    "statistical predicate": STATISTICAL_PREDICATE,
    "change": CHANGE,
    "metric": METRIC,
}
SETTINGS = {
    "statistics": STATISTICAL_SENSE,
    "metric": METRIC,
    "exploration": EXPLORATION,
    "selected model": SELECTED_MODEL,
    "term": MODEL_TERM,
}
