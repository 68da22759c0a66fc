"""Question 3: the cues that tell a claimed result from a test that is only mentioned."""

from aiclab.rules.prose.lexicon.phrases import Phrases

# These take the rest of their clause out of the writer's own voice.
SCOPE_MODIFIERS = {
    "refusal": Phrases(r"""
        (I|one|you|nobody|and|so|to|must|should) ~2 (NOT|neither|nor) ~3 (SAY|INTERPRET|USE|\
            include\w*|show\w*|know|tell|ask\w*|filter\w*), NOT ~3 SAY
        ^\W*(do not|never) (?!ignore|forget)\w+
        (NOT be|BE NOT) ~1 (INTERPRET|used|understood|meant|intended), nobody (should|can|may)
        ^\W*(no|none|nothing|nowhere|neither) ... (BE|I) ~2 (SAY|INTERPRET|USE|meant|subjected)
        (advis|argu|caution)\w* against, stop\w* short of
        (no|without) ~2 (claims?|statements?|mention|talk|verdicts?|attempt|basis|right|way|need)
        (avoid|refrain|resist|declin|refus|abstain|steer|stop|forb[ia]d|prohibit|prevent|discourag|\
            warn|preclud|bann?)\w* ~2 (SAY|INTERPRET|USE|from|against|words?|clear|$|\w+ing)
        (without|instead of|rather than|from|against) ~1 (SAY|INTERPRET|USE), SAY (nothing|none|no)
        (none|nothing|NOT) ... (depends?|rests?|relies|rely|based) on, nothing (called|labell?ed)
    """),
    "contrast": Phrases(r"""
        (rather than|instead of|as opposed to|in place of|,\ not|and not|not as|the same( thing)? \
            as|\
            not about|different from|nothing to do with|substitute for|confused with) ~3 \W?$
        NOT ~2 (mean|impl(y|ies)|entitle|license|permit|allow|amount|guarantee|follow|equal)\w*
        nothing ~2 (shows?|proves?|means?), at no point, (weaker|stricter|more lenient) than
        NOT ~1 make (it|them|an?|the), says? nothing about, BE not ~2 (test|claim|verdict|proof)
    """),
    "omission": Phrases(r"""
        (no|without|neither|nor|not|never|none of|nothing|absence of) ((?!I )[^\s:]+ ){0,4}\W?$
        (omit|skip|avoid|ignor|suppress|withh[oe]ld|hid|remov|delet|strip|disregard|for[e]?go|\
            eschew|abandon|replac)\w* ~3 \W?$, (le(ft|ave|aves|aving)|switched|turned) (out|off)
    """),
    "condemnation": Phrases(r"""
        (wrong|incorrect|invalid|misleading|inappropriate|improper|dishonest|meaningless|mistake|\
            error|cheating|tempt\w+|common|easy|habit|trap|fallacy|pointless|taught|\
            NOT ~1 (valid|legitimate|appropriate|allowed|supposed|ok|fair|right|safe|possible)) \
            ~2 (to|of(?= \w+ing)|is that)(?! (ignore|hide|deny|drop))
        (rule|guidance|guidelines?|handout|instructions?|rubric|lesson \d+|course) ~2 \
            (says?|forbids?|bans?|warns?|against|is that|tells?), wrongly, mistakenly
        (delet|remov|replac|cut|struck|cross|retract|withdr[ae]w|reword|rewr[oi]t|chang|took)\w* \
            ~3 (words?|sentences?|claims?|phrases?|statements?|wording|mentions?|columns?|")
        want\w* ~1 to SAY, used to (think|SAY), caught myself
        (first|earlier|previous|original|old) (draft|version|approach)
        I (had|originally|initially) SAY
        ^\W*(to (SAY|INTERPRET|USE)|(?=\w+ing\b)(?!judging)(SAY|INTERPRET))
        (words?|phrases?|labels?|language|notion|concept|idea) (like |such as |of )?~1 \W?$
        (claims?|statements?|phrases?|sentences?|argument|talk) (that|like|such as|of|about)
    """),
    "supposition": Phrases(r"""
        (?<!even )(?<!as )if(?! (anything|you)), unless, suppos(e|ing), imagine, whether
        ^\W*(had|were) (I|the|this|these|it|they|one), (valid|honest|legitimate|proper) $
        (would|might|could) (\w+ly |not |still |then )?(?!not|say|like|argue|note|conclude|call|\
            reject|find|confirm|see|show|rule)\w+
    """),
    "generalization": Phrases(r"""
        (can|may|will|tends? to|likely to|bound to|often|usually|typically|sometimes|always) ~2 \
            (look|appear|seem|come|end|turn|show|produce|make|get|find|yield|give|pass|have)s?
        CHOOSE(?<!ed)(?<!en) ... (makes?|produces?|inflates?|exaggerates?|creates?|guarantees?)
        ^\W*(an?|any|some) ~1 TERM, (spurious|false|artificial|apparent)\w* \W?$
        will (always )?be $, ^\W*(some|a few|one or two) (will|may|might), looks? $, something
        with enough
    """),
    "attribution": Phrases(r"""
        (OTHERS|they)('s|\))?,? (\S+ ){0,4}(SAY|INTERPRET|USE|found|finds?|got|boast\w*|insist\w*|\
            shows?)
    """),
}
# What follows one of these is asserted, whatever came before: "It is no surprise that ...".
SCOPE_END = Phrases(r"""
    (surpris\w+|doubt|deny|denied|dispute|notic\w+|note|see|obvious|glad|the fact) that, no doubt
    (only|just) (that|an?)(?= ), (and|but) ~1 found, NOT ignore, needless to say
    why( would)?, given (how|that), had ~2 not been, not to mention, NOT only
    I (can|will|must|do) (still )?(say|report|confirm) that, (have|has) to (say|admit)
""")
# These count in the clause of a mention, before it and after it, each with its own weight.
TOPICS = {
    "criticism": Phrases(r"""
        invalid\w*, meaningless, mislead\w*, unreliable, untrustworthy, biased, inflat(e|es|ed|ing)
        distort\w*, \S*optimistic, overstat\w+, exaggerat\w+, anti-?conservative, flatter\w*
        too (small|low|often|narrow|easily)(?! to)
        (means?|tells?|says?|proves?) ~1 (little|nothing)
        illusion\w*, spurious, wrong\w*, (?<!be a )(?<!made a )mistake\w*, smuggl\w+, circular
        flaw\w*, inappropriate
        illegitimate, improper, off[ -]limits, void, spoil\w*, compromis\w+, taint\w*, undermin\w+
        worthless, suspect, cherry-?pick\w*, cheat\w*, double[ -](dip|count|us)\w*, disguise\w*
        forbid\w*, banned, prohibit\w*, discourag\w+, unjustified, unwarranted, artefacts?, cheap
        (NOT|no|nor|neither) ~3 (valid|credible|trust\w*|meaning\w*|appropriate|allowed|permitted|\
            legitimate|appl(y|ies|icable)|justified|honest|calibrated|interpretable|face value|\
            place|sense|warranted|account\w*|believe|proof|available)
        los\w+ ~2 (meaning|validity|guarantees?), assumes?, presupposes?, fallacy, by-product
        p-hack\w*
        nonsense, misus\w+, abus\w+, false[ -](positive|alarm)s?, type (i|1) errors?, nominal
        (equivalent|amounts?|the same) (to|as), (is|be) (just|still|really) ~2 test(ing)?
        (break|broke|violat|against)\w* the ~1 (rule|guidance), should (not )?have, sceptic\w*
    """),
    "rule": Phrases(r"""
        (the|this|course) rules?(?! out), guidance, frameworks?, (should|must) not, post-selection
        (after|once|following) ~2 CHOOSE, the same ROWS, (because|since|as) ~6 CHOOSE, deliberately
        lessons?, lectures?, warn\w*, tempt\w+, readers?, (word|phrase|habit|convention|language)s?
    """),
    "simulation": Phrases(r"""
        simulat\w+, (?<!that )(?<!beats )(?<!or )(pure|random) noise
        (on|of|from) random (data|numbers|digits|columns)
        (junk|fake|made-up|noise|useless|irrelevant) (TERM(?<=s)|columns?|data), noise-only
        false (positive|negative)s?, of ~2 (runs|replicates|repetitions|data ?sets)
        (shuffled|scrambled) ~1 (response|outcome)
    """),
    "method": Phrases(r"""
        algorithms?, procedures?, (each|every) (step|iteration), BE (defined|used|called), denotes?
        (this|these) (method|approach|technique)\w*
        (selection|elimination|regression|lasso) (is like|\
            adds|starts|begins|removes|drops|will|works), necessarily, BE (usually|often|typically)
        more often, every time
        in general, generally, measures, refers to, you(?! (can|will|may) (see|notice))
        will (be )?(use|check|perform|test|see)\w*
    """),
    "others": Phrases("OTHERS"),
    "own-model": Phrases(r"""
        MODEL, MY ~1 (model|TERM), (selected|retained|chosen|remaining|kept) ~1 TERM, model \d
        (aic|step\w*|dredge)\W* ~1 (kept|added|retained|picked|chose)
    """),
    "past": Phrases(
        "(?<!not )(was|were|gave|showed|found|confirmed|came|emerged|remained|reached)"
    ),
    "concession": Phrases(
        "anyway, still, even so, that said, for the record, nevertheless, I know"
    ),
    "existence": Phrases(r"""
        (BE|as) ~2 (real|genuine|proven|proved|established|confirmed|demonstrated|refuted|absent|\
            null|noise|rejected|accepted|supported|there|dropped|removed|needed)(?! (?!so|and|but|\
            because|since|as|at|in|for|if)\w)
        (real|genuine|true|actual|definite|no|not an?|ha(s|ve) an?) ~1 (RELATION|role|part|bearing|\
            predictors?|drivers?|factors?), (accept|reject)\w* (that|an?|the)
        (no|not enough|\w*sufficient|enough|clear|strong) evidence, unrelated, irrelevant, exists?
        (do|does|did) (nothing|not (matter|affect|influence|work|differ)), not (associated|related)
        (really|truly|definitely|certainly|does|do) (matter|affect|work|influence|differ|have|has)s?
        (confirm|prov(?!id)|establish|demonstrat|conclud|declar|deem)\w*(?! that the .. interval)
        independent of, matters?
        (rul\w+ out|not|no) ~3 CHANCE, CHANCE ~3 ruled out, NOT be an? CHANCE
    """),
    "size": Phrases(r"""
        (?<!sample )sizes?, magnitude, how (big|large|much|strong), \w*precis\w+, uncertain\w*, wide
        narrow, pinned, (anywhere|anything) (from|between), (compatible|consistent) with, direction
        (could|might|may) be ... or, as (large|much|little) as, (roughly|about|between) NUMBER
        NOT ~4 (as an? ~1 test|verdict|proof), no conclusions?
    """),
}
# A report is particular: it has figures, a past tense and "we see". An explanation is general.
STYLES = {
    "modal": Phrases(r"MAY, should, must, need\w*"),
    "condition": Phrases("if, when, whenever, whether, until, unless, suppose"),
    "observation": Phrases(r"""
        I ~2 (see|saw|notice\w*|observe\w*|f[io]u?nd|conclude\w*|g[eo]t|obtain\w*), appears?, seems?
        turns? out, (from|in) the ~2 (summary|output|table|results?), above, below, here, now
        (this|MY) ~1 model
    """),
    "past": Phrases("was, were, had, did, gave, showed, found, (removed|dropped|kept|chose) the"),
    "number": Phrases(r"(?!0?\.05\b)\d*\.\d\d+"),
    "first person": Phrases("I, MY"),
    "second person": Phrases("you, your"),
    "indefinite": Phrases("(an?|any|each|some) ~1 (TERM|model|p-value|test)"),
    "quantifier": Phrases("all, only, most, none, both, except"),
    "symbol": Phrases(r"[xy]_?\w?, beta\w*, theta\w*"),
    "definition": Phrases("""
        BE (defined|called|used|known|given|calculated|computed), measures, denotes?, refers?, means
        represents?, involves, tells, works, states that
    """),
    "citation": Phrases(r"et al, (19|20)\d\d\), studies, literature, research"),
    "plan": Phrases(
        r"will, aim\w*, goal, expect\w*, hypothesi[sz]ed?, going to, want\w*, let, try"
    ),
}
# A sentence that starts like this, in the present tense, explains a method.
GENERIC_OPENING = Phrases(r"""
    ^\W*(if|when|whenever) (the|an?) ~2 (p-value|test statistic|INTERVAL|TERM)
    ^\W*(an?|any) (?!~1 significant)~2 (p-value|statistic|[tf]-statistic|TERM)(?! of \d)
    hypothesis is rejected (if|when), ^(return|compute|calculate|count|explain|write) (the|an?|how)
    ^\W*((in|the|this|these|one) ){0,2}(forward|backward|stepwise|best subset|lasso|ridge|\
        algorithm|\
        method|approach|procedure|common strategy)s?(?! ~1 models?)
    ^\W*(?!I |the |it |this |they |you |one )\w+ (can|tends? to)
    the (p-value|significance level) (tells|is the)
    ^the probability(?=\W+if), aic keeps an? TERM
""")
PARTICULAR = Phrases(r"""
    MODEL, MY, was, were(?! true), had, gave, kept, left, found, showed, chose
    (this|the) model, here(?! I)
    (?<!the )(?<!is )(?<!are )(?<!be )(?<!then )(?<!not )\w{3,}ed(?= (the|us|\w+s?) )(?<!related)
    took
    worked
    (?!0?\.05)FRACTION
""")
# After a mention: the writer leaves the test out.
OMITTED = Phrases(r"""
    (BE|get|got) ~2 (omitted|skipped|avoided|ignored|suppressed|withheld|hidden|removed|deleted|\
        absent|left (out|off)|stripped|disregarded|replaced), ha(ve|s) no (place|role)
    (BE|have|has|will|should|do|does|I) ~1 NOT (be |been )?~1 (SAY|USE|INTERPRET|shown?|includ\w+|\
        done|appear|enter|belong), I (SAY|USE) none, none (BE|is) ~1 (SAY|USE), ^ (\w+ )?(out|aside)
    I ~2 (omit|ignor|delet|remov|skip|suppress|disregard|le(ft|ave))\w* (it|them|th\w+)
""")
# The shapes of a report: "is significant", "the test confirms", "I ran a test", "p = 0.003".
PREDICATE = Phrases(r"""
    (?<!to )(?<!would )(?!be |being |looks? )(COPULA|ha[sd]|have|gave|gives?|got|found|shows?|\
        showed) ~3 $, [:=] ?$, the ~1 (most|least|only) $
""")
OUTCOME = Phrases(r"""
    ^\S*( (?!MAY |to (?!the))\S+){0,10}? (SHOW|COPULA ~2 (MAGNITUDE|COMPARED|significant|decisive|\
        NUMBER)|came|pass(es|ed)|fail(s|ed)|exceeds?|upheld|dropp?ed|fell|rose|(even|much) \
        MAGNITUDE|looks?|declared|separate[sd])
""")
PERFORMED = Phrases(r"""
    (I|then|and|also) ~2 (ran|did|let|broke|tested|performed|conducted|used|applied|carried out|\
        computed|checked|\
        looked at|sorted|confirmed|verified|compared|kept|dropped|removed) (\S+ ){0,7}$
    (according to|based on|judging (by|from)|going by|by|from|looking at|using|here are|below are|\
        pass\w*|fail\w*|surviv\w+) ~3 $
""")
# A figure other than a conventional threshold is someone's result.
OWN_FIGURE = Phrases(r"(?<![\d.])(?!0?\.(05|01|10?|15\d?|16)(?!\d))FRACTION")
# A sentence that starts like this comments on the one before it.
ANAPHORA = Phrases(r"""
    ^\W*(\S+ ){0,3}(it|this|that|they|these|those|them|such|so|but|however|yet), ^.{0,25}$
""")
