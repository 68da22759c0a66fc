"""Question 1: the phrases that can report a test, and those that only resemble one."""

from dataclasses import dataclass
from enum import Enum, auto

from aiclab.rules.findings import Rule
from aiclab.rules.prose.lexicon.phrases import Phrases


class SignalKind(Enum):
    """How much of a test a phrase reports by itself."""

    RESULT = auto()  # "p = 0.03", "significant", "we reject the null"
    NAME = auto()  # "a t-test", "the p-value"
    INTERVAL = auto()  # "the interval excludes zero"
    HINT = auto()  # "test", "chance", "stars": words that usually mean something else


@dataclass(frozen=True)
class Signal:
    """Phrases of one kind. They count only if their sentence, or the last two, has `keywords`."""

    name: str
    rule: Rule
    kind: SignalKind
    keywords: Phrases
    phrases: Phrases


def _make_signal(name: str, rule: Rule, kind: SignalKind, keywords: str, phrases: str) -> Signal:
    return Signal(name, rule, kind, Phrases(keywords), Phrases(phrases))


RESULT, NAME, INTERVAL, HINT = SignalKind
SIGNALS = (
    _make_signal("p", "p-value", RESULT, "p", r"""
        (?<![\w/*^(]\()(?<![/*^-])p\W?[<>=~:]{1,2} ?(FRACTION|alpha|\d\.?\d* ?%), p \(?FRACTION
        p( (COPULA|of|at|equals?|near|all|about|around|only|just|\w+ly|well|still|NOT|\
            COMPARED)){1,5} (FRACTION|alpha|LEVEL)
        (its|their|whose|the|an?|every|each|\w+'s) ~1 p (?!and|or)~8 \(?FRACTION
        p (for|of|equal|came) ~4 (= )?FRACTION, (?<=\*)p ?< ?FRACTION
        (its|their|the|\w+'s) p (for .. )?COPULA ~2 MAGNITUDE
        (small|low|tiny)(er|est)? p(?=[.,]| of)
    """),
    _make_signal("p-value", "p-value", RESULT, "p-value", r"""
        p-value\W{0,2}([<>=~:]{1,2} ?)?\(?(FRACTION|LEVEL|0(?![.,]?\d)), FRACTION p-value
        p-value(?:(?!aic|weight|r2|delta|interval|instead|but |since|because|;).){1,100}?\
            (FRACTION|[<=] ?alpha|COMPARED LEVEL)
        (table ~2 (presents|shows|lists|gives|reports|contains)|(below|here) are)\
            (?:(?!\b(no|not|without|rather|instead|but)\b).){1,90}p-value
        (MAGNITUDE|significant) p-value, p-value (\S+ ){0,8}?COPULA ~3 (MAGNITUDE|ZERO)
        p-value (of )?~1 (near|close|almost|nearly|approximately|essentially) (to )?ZERO
    """),
    _make_signal("table", "p-value", RESULT, "p-column", "p-column"),
    _make_signal("p in words", "p-value", RESULT, r"""
        (this|as|so|that|more|such an?) (extreme|large|big|steep|strong|far), like (ours|mine|these)
        \w+ (times? )?in \d[\d,]+
        (\d\S* ?%|per ?cent|FRACTION|in (an? )?[\w,]+) (chance|probability), unlikely
    """, r"""
        (if|^were|assuming|under(?= the null)|when) (\S+ ){0,9}?(no ~2 (RELATION|role)|\
            (BE|really) ~1 ZERO|unrelated|irrelevant|useless|null|nothing|not matter)
        (by|to|an?) ~1 (?!chance of)CHANCE, CHANCE alone
    """),
    _make_signal("stars", "p-value", RESULT, r"""
        \*, (stars?|asterisks?) ... (summary|output|table|TERM)
        (summary|output|table|TERM) ... (stars|asterisks)
    """, r"""
        \d+\)?\*{2,3}(?![\d(*]| \d), (?<=\.)\d\d+( ?\*+(?=[,.;)]| \||$)|\*+(?= \())
        [a-z]+\*{3}(?![\w*])
        (?<= )(?<!rated )\*{3}(?=[ ,.])
        (one|two|three|[123]) ~1 (stars|asterisks)(?! (hotel|rating|review))
        marked with an? (dot|star|asterisk)
        \(\*{1,3}\)
    """),
    _make_signal("significant", "significant", RESULT, r"significant(ly)?, statistically, ns", r"""
        (non-)?significant(ly)?, \(ns\), BE ns
        statistically (?!(speaking|independent|valid|invalid|sound|correct|efficient|but|and|or|\
            non|significant\w*)\b)\w+
    """),
    _make_signal("significance", "significant", RESULT, "significance", r"""
        (reach|achiev|attain|los[eti]|gain|retain|approach|miss|show|ha[sdv]|keep|kept|maintain|\
            confirm|reveal|indicat|lack)\w* ((the|any|an?|its|their|no|to|of|quite|\w+al) ){0,3}\
            significance(?![ -](test|claim|level|threshold|code|of (?!~3 TERM)))
        (with|without|(short|shy|edge|verge) of|towards?|close to|near|marginal|borderline|strong|\
            high\w*|low\w*|most|no) ~1 \
            significance(?![ -](test|\w+(ing|s)\b))
        non-significance, significance (levels? )?(of|for) ~3 TERM, (its|their|whose) significance
        statistical significance (of|for), BE (not )?significance
        significance BE ~1 (reached|achieved|attained|lost)
        into significance
    """),
    _make_signal("verdict", "test", RESULT, r"null, hypothes[ie]s, reject\w*", r"""
        (reject|accept|retain|refut|rul\w+ out|discard|disprov|uph[oe]ld|keep|kept|dismiss|\
            against|favou?r)\w* ~3 (null|alternative hypothesis|hypothesis (of|that))
        (null|hypothesis) ... (rejected|accepted|retained|refuted|ruled out|stands)(?! by aic)
        (fail\w* to|unable to|NOT|tests?|so( I)?) (\w+ly )?reject\w*(?! (the |any |an? )?~1 \
            (models?|candidates?|moves?|outliers?|points?|observations?|rows?)\b)
        reject\w* (at (the|an?|alpha|LEVEL)|beta|equal\w*|(an? )?ZERO), enough evidence
        rejection region
    """),
    _make_signal("non-zero", "test", RESULT, r"zero, 0", r"""
        (\w*distinguish\w*|differ(s|ed|ent|ences?)?|distinct|apart) ~2 from ZERO
        (confident|sure|certain|evidence) ... (not ZERO|non-?zero)
    """),
    _make_signal("threshold", "test", RESULT, r"""
        LEVEL, alpha, bonferroni, holm\S*, critical, tab\w+ed, conventional, 3\.84, 5\.99, 1\.9[26]
    """, r"""
        at (an? |the )?~1 (alpha ?(=|of)? ?)?LEVEL (significance |confidence )?THRESHOLD
        at (an? |the )?(alpha|significance)( level)? ?(=|of)? ?LEVEL
        MEET .. (LEVEL|alpha|significance) THRESHOLD, (MEET|differ\w*|real) ~2 at (the )?LEVEL
        (COMPARED|short of|MEET) (the |our |my )?~1 (alpha|0?\.05(?=[,.!]| so| THRESHOLD|$))
        (MEET|remain\w*) ... (bonferroni|holm), at ~1 conventional levels?
        (?<!\| )(exceed\w*|beyond|past|tops|against|MEET|COMPARED|[<>]) ~4 (critical(?! value of \
            [a-z0])|tab(led|ulated)|3\.84|\
            5\.99|1\.9[26](?! ?[x*s]))
    """),
    _make_signal("statistic", "test", RESULT, r"[tzfg](_?\d+)?, chi-square, wald, lrt?", r"""
        ([tf]|chi-square|g) ?_?[(\[] ?\d+(\.\d+)?(,\ ?\d+)? ?[)\]] ?[=<>] ?NUMBER
        f_?\d+,\ ?\d+ ?= ?NUMBER, \|[tz]\| ?(>|<|COMPARED) ?NUMBER
        (chi-square|wald|lrt?|g2)(_?\d| statistic)? ?(=|of) ?NUMBER
        (?<=[(,] )[tzf] ?= ?-?\d+\.\d+, (?<=\()[tzf] ?= ?-?\d+\.\d+
        [tzf]-(stat\w*|values?|ratios?) (\S+ ){0,8}?(of|=|COPULA|equals?|exceed\w*) \
            ~2 (NUMBER|MAGNITUDE)
    """),
    _make_signal("figure", "p-value", RESULT, r"p-value, (its|the|\w+-sided) p(?!:)", r"""
        (?<![\d.-])(?<!= )0?\.0(?!5(?!\d)|0*1(?!\d))\d+(?! ?(%|to \d)), \d(\.\d+)?e-\d+
    """),
    _make_signal("p-value name", "p-value", NAME, "p-value", "p-value"),
    _make_signal("significance name", "significant", NAME, "significance", "significance"),
    _make_signal("test name", "test", NAME, r"""
        \w*test\w*, anc?ova\w*, lsd, analysis, lrts?, [tzf]-\w+, hypothes[ie]s, tukey\S*
        dunnett\S*, wald
        scheff\S*, bonferroni, pairwise, hoc, chi-square
    """, r"""
        [tzfg]-(test|stat|value|ratio)\w*, null hypothes[ie]s, anc?ovas?(?![ -](model|design))
        lrts?
        (score|lr|chi-square|ratio|hypothesis|statistical|formal|permutation|deviance|squares|\
            type (i+|[123])|\w+-(sided|tailed)|nested|omnibus|joint|partial|overall|likelihood)\
            [ -]test\w*
        analysis of (variance|deviance), (post[ -]?hoc|pairwise) ~1 (tests?|comparisons?|contrasts?)
        lrtest, vuong\S* tests?, lsd, wald[ -](test|stat|chi|[pz]\b)\w*, chi-square
        tukey\S*, dunnett\S*, scheff\S*, bonferroni
    """),
    _make_signal("interval", "interval-as-test", INTERVAL, r"""
        INTERVAL, limits?, bounds?, forest plot, between NUMBER and NUMBER, CONTAIN ~1 (zero|unity)
    """, r"""
        (?<!= )(?<![=(\[.])(?<!from )(?<!toward )(?<!towards )(?!no )ZERO(?! to | and \d)
        no-effect, unity
        (reference|dashed|dotted|vertical) line, line at [01], null value, non-?zero
        (CONTAIN|COMPARED|(clear|sides?) of|reach\w*|le\w+ out|t\w+ in) (the value (of \
            )?)?(1(\.0+)?|one)(?![.,]?\d| \
            ?%| (?!so|and|but|which|for|in|meaning|therefore|while|whereas|I|BE)\w)
        (1|one) (COPULA|lies|falls) ~2 (in|inside|within|outside)
        (entirely|wholly|completely|all|strictly|both|only|BE|stays?) (positive|negative)
        (same|opposite|changes?|both) signs?, (?<=non-)overlapping
        overlap(ped|s|ping)?(?<!no overlap)
    """),
    _make_signal("interval hint", "interval-as-test", HINT, r"INTERVAL, zero, limits?", r"""
        INTERVAL, limits?, (CONTAIN|rul\w+ out) ~1 zero
    """),
    _make_signal("p-value hint", "p-value", HINT, r"""
        p, \*, star\w*, asterisks?, CHANCE, probabilit\w+
    """, r"""
        (?<![-+*/(,=&])(?<![-+*/,=] )p(?! ?[=+*/(,.-]| and q), (?<= )\*+(?=[,.])
        (?<!each )(?<!per )stars?, starred, asterisks?
        (by|to|than|out|an?|so) (?!chance of)CHANCE, (be|not) CHANCE
        CHANCE (can not|alone)
        (tail(ed)?|sided) (probabilit\w+|area)
    """),
    _make_signal("test hint", "test", HINT, r"""
        test\w*, reject\w*, null, hypothes[ie]s, statistic\w*, critical, [tzf], alpha, evidence
        standard errors?, confiden\w+
    """, r"""
        tests?(?= (=|(on|of|for|SHOW|BE|then|also|did|does|came|each)\b)|[.,;:]), BE tested
        test statistics?, statistic
        test(ed|ing)(?= ~4 (TERM|whether|if|against))(?!.*aic), reject\w*, the null(?! \w+s\b)
        (?<!null )hypothes[ie]s(?= test)
        critical (value|region), alpha(?= ?[=.,]| level| of)
        [tzf](?= ?(=|of) ?-?\d| for ), (sufficient|insufficient|enough) ~1 evidence
        (times|twice) ~2 standard errors?, standard errors? (away )?from
        9\d ?% (confiden(t|ce)|sure|certain)(?= that|[.,])
    """),
)  # fmt: skip

# Phrases that contain a signal and report no test. They are masked before signals are matched.
FALSE_POSITIVES = Phrases(r"""
    significant[ -](figures?|figs?|digits?|decimals?|places?|bits?|wave heights?|others?(?! TERM))
    (?<!statistically but not )(?<!statistically and )(practical|biological|clinical|ecological|\
        economic|historical|cultural|substantive|scientific)(ly)? (non-)?significan(t|ce)
    (soil|total|available|dissolved|leaf) p(?! ?<), (sea|michelin) stars?, stars? (rating|hotel)s?
    test(ing)?[ -](sets?|data\w*|rows?|errors?|rmse|mse|folds?|splits?|half|scores?|samples?|\
        accuracy|period|misclassification|metrics?|points?|cases?|r\^?2)
    (train|training)[ /-](and )?test, a/b test\w*, f-?1?[ -]scores?
    zero[ -](inflat\w+|truncat\w+|counts?|degrees), null (models?|deviance|values|entries|fit)
    (?<=[a-eg-z][a-z)]|.x)(?<!chi-square) ?\(\d(,\ ?\d){1,3}\)(?<!interval \(\d,\ \d\))
    (prediction|forecast|tolerance|sampling|time|\d+-\w+|two) intervals?
""")
