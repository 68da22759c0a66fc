"""The phrases behind the advice on reporting, and behind the check for an empty report."""

from aiclab.rules.findings import Rule
from aiclab.rules.prose.lexicon.phrases import Phrases

OVERCLAIMS: dict[Rule, Phrases] = {
    "true-model": Phrases(r"""
        (BE|found|finds|identifie[sd]|reveal(s|ed)|recover(s|ed)|gives|gave|discovered|selected|\
            chose|picked) (\w+ )?(us )?the (one )?(true|correct|real|right|actual) (\w+ \
            )?(model|relationship|equation)
        the (true|correct|real) model (is|was|has|contains|includes)
        model (is|was|must be) (true|correct)
        (chance|probability) .. (is|being) (the )?(true|correct), BE the (true )?data-generating
    """),
    "causal-claim": Phrases(r"""
        (?<!a )(?<!what )(?<!the )(?<!of )(?<!common )caus(es|ed|ing), (to|will|would) cause
        causal (effect|impact), (BE|as) (a|the) (\w+ )?(cause|driver) of
        leads? to (\w+ )?(more|less|higher|lower|fewer|greater|deeper|an? (in|de)crease)
        drives? (up|down), BE driven by, BE responsible for
        (increasing|raising|reducing|lowering|cutting|spending|hiring) ... (will|would) \
            (\w+ )?(increase|raise|reduce|lower|cut|decrease|prevent)
    """),
}  # fmt: skip
HEDGE = Phrases(r"""
    NOT, no, nor, neither, without, whether, if, unknown, unlikely, may, might, rather than
""")
METHOD_TERM = Phrases(r"""
    aicc?, bic, \w*fitting, \w*collinearity, selection, penalty, residuals?
""")
EXPERIMENT = Phrases(r"randomi[sz]ed, randomly (assigned|allocated), experiment\w*, simulat\w+")
# What a full report covers, in its prose or its code.
REQUIRED_TOPICS: dict[Rule, Phrases] = {
    "no-mean-only": Phrases(r"""
        (mean|intercept|constant)[ _-]only, (null|empty|baseline)[ _-]model, ~ ?1, no predictors
        (only|just) (an|the) (intercept|mean), (intercept|mean) alone, dredge
    """),
    "no-delta": Phrases(r"""
        \w*delta\w*, ∆\w*, daicc?, (aicc?|bic) (units?|points?|differences?|gap)
        units? (behind|ahead|COMPARED|of|lower|higher|worse|better)
        (aicc?|bic) ... (by|within) (\w+ )?NUMBER, (within|by) NUMBER .. (aicc?|bic)
        NUMBER (behind|ahead|higher|lower), difference (in|of) .. (aicc?|bic), dredge, compare(?=\()
    """),
    "no-diagnostics": Phrases(r"""
        \w*resid\w*, \w*diagnostic\w*, \w*q-?q\w*, cook\w*, leverage, \w*influen(tial|ce\()\w*
        assumptions?, normality, \w+[sc][ck]edastic\w+, constant variance, \w*dispersion
        plot_influence
    """),
}  # fmt: skip

PLACEHOLDER = Phrases(r"""
    your (answer|report|text|code|write-up)( goes)? here, todo.*, tb[da], fixme, xxx+, lorem ipsum.*
    (write|type|put|insert|replace this with) your [^.]{0,120}, ^.{0,80}placeholder.*
    ran out of time.*, (I will|will|to be) ~6 (later|soon|tomorrow).*
""")
REPORT_TOPIC = Phrases(
    r"\w*aic\w*, bic, models?, predict\w+, TERM, fits?, rank\w*, candidates?, delta"
)
TEST_TERM = Phrases(r"p-value, p(?= ?[<=]), significan\w+, [tf]-tests?")
