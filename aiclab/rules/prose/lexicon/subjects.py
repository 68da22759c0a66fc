"""Question 2: the words that say what a test is about."""

import re

from aiclab.rules.prose.lexicon.phrases import Phrases

# A test or plot that is only ever about an assumption.
DIAGNOSTIC = Phrases(r"""
    shap\w{3}\S*(?<!shapely)(?<!shaping), wilk, breus?c?h\S*, pagan, durbin\S*, levene\S*
    bartlett\S*, jarque\S*, ljung\S*
    anderson\W?darling, kolmogorov\S*, lilliefors, goldfeld\S*, hosmer\S*, ramsey\S*, godfrey
    brant, mcar, mcnemar\S*, no.information.rate, box.cox, hurst, arch effects?
    hoslem\S*, lemeshow, le cessie, lipsitz, osius\S*, stukel\S*, tsay, keenan
    mardia\S*, zivot\S*, johansen, engle\S*, cusum, cramer.von, box-ljung, non-?additivity
    hausman, portmanteau, moran\S*, fligner\S*, brown-forsythe, d'agostino\S*, harvey-collier
    dicke?y\S*, fuller, adf\w*, kpss, phillips.perron, box-pierce, grubbs\S*, mauchly\S*, schoenfeld
    (outlier|dispersion|reset|arch|gq|bg|rain)test, (box|pp|ks|ad|lillie)\.test, cox\.zph, ur\.df
    checkresiduals, (het|acorr)_\w+, normaltest, gvlma, lm (test )?(statistic|p-value)
    dharma, ncvtest, bptest, dwtest, cook-weisberg, box-tidwell, mcleod\S*, prob\((omnibus|jb|q|h)\)
    (white|zero.inflation|h-?l|df|k-?s|bp|b-p|sw|s-w|dw|jb|lb|box|runs|reset|rainbow|link|arch(-lm)?|\
        pp)('?s)?[ -]tests?
    p?acfs?, correlograms?, periodograms?, q-?q\w*, (dw|bp|jb|sw|w) ?=, dw
    (normality|\w*dispersion|outlier|lack.of.fit|goodness.of.fit|gof|diagnostic|assumption|\
        stationar\w+|root|\w*s[ck]h?eda\w+|autocorrelation|variance|adequacy|curvature|randomness|\
        cointegration|white.noise)\S* (\w-)?(tests?|checks?)
""")
ASSUMPTION = Phrases(r"""
    \S*normal(ity|ly|cy)?(?! (birth|weight|blood|range))
    gaussian(?! (ar|model|process|family|glm)\w*), \w*s[ck]h?[ea]da\w+
    \S*dispers\w+, auto-?\s?cor\w+, (serial|spatial|temporal)(ly)? (correlat|depend)\w+
    uncorrelated
    re[sd]i[sd]uals?(?! (deviance|standard|sum|mean|sugar|degrees|df|se\b)), assumptions?
    diagnostics?, adequacy, saturated model, cointegrat\w+, invertib\w+, error terms
    (constant|equal|unequal|non-?constant|changing|same) ~1 (variances?|spread), homogene\w+
    variances? BE ~1 (constant|equal|unequal), lack.of.fit, goodness.of.fit, skew\w*, kurtosis
    \S*stationar\w+, unit.roots?, differenc(ing|ed), white.noise, random walk, i\.?i\.?d, linearity
    (?<!retained )(?<!chosen )(?<!selected )(?<!ar )(?<!ma )(?<!\()(?<!this )lags?(?! (structure|\
        between|of [a-z]|(\S+ )?TERM))
    spikes?(?! in), outliers?(?! ~2 (removed|dropped))(?<!the outlier)
    errors ~2 (independent|correlated), independen(ce|tly distributed), proportional.(hazards|odds)
    parallel (regression|lines|slopes), influential (points?|observations?)
    spectr(um|al), peaks?, frequency domain, periodicit\w+, (dashed|dotted|blue) lines
    zero.inflation
""")
# Words for a term of a model, for a comparison of models, or for a test of either.
MODEL_TERM = Phrases(r"""
    TERM, TERMTEST, [tfz]-(test|stat|value)\w*, beta_?\w+, (?<!each )stars?, asterisks?
    (?<=significant )(fields?|columns?|attributes?)
    associat\w+, relationships?, s?(ar|ma)(\d|\.[ls]\S*| lag\w*), no trend, nested
    (larger|smaller|bigger|simpler|reduced|full|null|alternative) model, p-column
""")
# Unlike "variable" or "F-statistic", these seldom occur in a test of an assumption.
UNAMBIGUOUS_TERM = Phrases(r"""
    slopes?, (?<!correlation )coef\w*, predictors?, covariates?, interactions?, intercept, TERMTEST
    term, (?<!error )terms(?! of), p-column
""")
# Tests of terms have few names, so a test with any other name may be one of an assumption.
POSSIBLE_DIAGNOSTIC = Phrases(r"""
    (the|an?|above) (?!(\S+ )?(TERM|MODEL|TERMTEST|\w|\d\S*|significan\w+|hypothesis|statistical|\
        formal|chi-square|permutation|same|above|first|second|last|two|three|joint|overall|\
        \S+-(sided|tailed)|\S*ratio|\S*squares)[ -]tests?)~1 \S+ tests?
    adequate\w*, (good|poor|bad) fit, fits? (the data )?~1 (well|poorly), fit of MY model
    residual deviance, pearson
    deviance BE, series, seasonality, critical values, distributed, (correctly |mis-?)specified
""")
# In "a significant relationship between the residuals and age", the residuals are the subject.
ABOUT_RESIDUALS = Phrases(r"(between|in|of|among) ~2 (residuals|the residual(?= and))")
# These start a conclusion drawn from a test, which names its subject.
CONCLUSION = Phrases(r"""
    so, thus, hence, therefore, which, ^(this|that|it), (indicat|suggest|mean|impl|conclud|show)\w+
""")
# Weaker evidence, used only where no assumption is named.
SELECTION = Phrases(r"MODEL, \S*aicc?\S*, akaike, bic, CHOOSE, (top|best) ~1 models?")
MODEL_CONTEXT = Phrases(r"""
    models?, regression, winner, fits?, aicc?, bic, CHOOSE, step\w*, RELATION, summary, output
    estimates?, likelihood, specification, equation, predict\w*, table, kept, retained, dropped
""")
SUBJECTS = {
    "diagnostic": DIAGNOSTIC,
    "assumption": ASSUMPTION,
    "term": MODEL_TERM,
    "unambiguous term": UNAMBIGUOUS_TERM,
    "possible diagnostic": POSSIBLE_DIAGNOSTIC,
    "selection": SELECTION,
    "model": MODEL_CONTEXT,
}
DECISIVE = ("diagnostic", "assumption", "term")
# Words that cannot be the name of a variable.
NON_VARIABLE = Phrases(r"""
    I, MY, BE, NOT, MAY, COPULA, SHOW, MAGNITUDE, COMPARED, THRESHOLD, NUMBER, \w{1,2}, \w+ly
    the, its?, this, that, these, those, they, them, there, here, which, what, both, all, each, any
    and, but, yet, with, for, from, than, then, thus, hence, therefore, since, because, however
    also, again, still, now, very, well, much, far, just, only, about, around, quite, out, too, one
    ha[sd], have, do(es)?, did, g[eo]ts?, see, say, mean\w*, conclu\w+, obtain\w*, fail\w*, unable
    p-value, values?, test\w*, statistic\w*, significan\w+, null, hypothes[ie]s, alternative, alpha
    accept\w*, results?, evidence, enough, critical, confidence, case, time, non, given, favou?r
    fit, should, must, observe\w*, number, near, close, will, level, decision
    data\w*, series
""")

SELECTED_MODEL = Phrases(r"""
    MODEL, (lowest|smallest|best) (aicc?|bic), aicc?-(best|selected)
    (aicc?|bic) ~1 (chose|chooses|select\w+|pick\w+|prefer\w+|favou?r\w+|kept)
""")
# The writer says that a model was selected by an information criterion.
SELECTION_STATEMENT = Phrases(r"""
    (?<!not )(?<!never )(?<!be )(chose|chosen|selected|picked|ranked) \
        (\S+ ){0,4}(by|with|using|via) (the )?~1 (aicc?|bic|stepaic|dredge)
    (aicc?|bic|stepaic|dredge|stepwise \w+) (chose|selected|picked|kept|retained|preferred|\
        favou?red)
    (has|had|with) the (lowest|smallest|lower|smaller) (aicc?|bic), aicc?-(best|selected)
""")

# The grammar that attaches a mention to its subject.
# "The residuals look normal and area is significant" has two subjects in one clause.
COORDINATOR = Phrases(r"(?<=,\ )and, and(?= (the |\S+ (\S+ ){0,3}(is|are|was|were|has|had)\b))")
# A name is the subject in "area is significant", "area has p = 0.01" and "area (p = 0.01)".
NAME_BEFORE = re.compile(
    r"(\S+) (?:(?:is|are|was|were|has|have|had|remain\w*|bec[ao]mes?|seem\w*|appear\w*) "
    r"(?:\S+ ){0,3}|\((?:[^()]*[,;] )?)$"
)
# It is also the subject in "the p-value for area" and "for area, p = 0.01". "@" marks the mention.
NAME_AS_COMPLEMENT = re.compile(
    r"(?:@\S+ (?:of|on)|@(?:\S+ ){1,4}for|^for(?= \S+, @)) (?:the )?([a-z]\S*+)(?! test)"
)
