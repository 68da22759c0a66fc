"""Classes of words, which the other tables name in capitals."""

WORD_CLASSES = {
    "I": r"i, we",
    "MY": r"my, our",
    "BE": r"is, are, was, were, be, been, being, am",
    "NOT": r"not, never, no longer, nowhere",
    "MAY": r"would, could, might, may, can, will",
    "COPULA": r"""
        is, are, was, were, be, been, (remain|stay|look|seem|appear|prove)(s|ed|d)?, became
        becomes?, (came|comes?|turn(s|ed)?) (out|back|up)
    """,
    # A number that could be a p-value, unless a unit follows.
    "FRACTION": r"""
        (\d(\.\d+)? ?(e ?- ?\d+|[x*] ?10 ?\^?\(? ?- ?\d+)|10 ?\^\(? ?- ?\d+|(?<![\d.])0?\.\d+|\
            0,\d+|1\.0+(e\+0+)?)(?!\d| ?(inch\w*|[km]?[nwv]\b(?! ?=)|mg|kg|g|mm|cm|km|ppm|\
            [kmh]?pa|atm|bar|mol)\b)
    """,
    "NUMBER": r"[-+]?(\d+(\.\d+)?|\.\d+)",
    "LEVEL": r"""
        (0?\.(05|01|001|10?)|(5|1|10|0\.1|five|one|ten) ?(%|per ?cent)|one in (twenty|a hundred|a \
            thousand)|a (hundredth|thousandth))
    """,
    "COMPARED": r"""
        below, under, above, over, beneath
        (less|smaller|lower|greater|more|larger|bigger|higher) (than|then)
    """,
    "MAGNITUDE": r"""
        tiny, small(er|est)?, low(er|est)?, large(r|st)?, high(er|est)?, big(ger|gest)?, huge
        enormous, minuscule, miniscule, microscopic, negligible, good, great, impressive, excellent
        borderline
    """,
    "ZERO": r"""
        (zero|0(\.0+)?|nought|naught|the origin|the (\w-|horizontal )?axis|nil|the null( value)?|\
            no[ -](effect|difference|change))(?![.,]?\d|-[a-z]| ?%)
    """,
    "CHANCE": r"""
        chance, luck, fluke, coincidence, accident, (random|sampling) (variation|error|noise)
    """,
    "MEET": r"""
        (pass|clear|miss|fail|reach|meet|surviv|cross|beat|mak|scrap|squeak|sneak|satisf|hold)\w*
        met, made, held
    """,
    "CONTAIN": r"""
        (exclu|inclu|contain|cover|span|cross|straddl|overlap|bracket|encompass|miss|omit|embrac|\
            enclos|touch|intersect|captur|clear|avoid)\w*
    """,
    "MODEL": r"""
        (best|top|final|highest|winning|selected|chosen|preferred|retained|stepwise|\
            \S*aic\S*)(-\w+)? ~1 \
            (model|fit|specification|regression|equation), winner
    """,
    "SAY": r"""
        say(s|ing)?, said, call(s|ed|ing)?, claim\w*, describ\w+, label\w*, declar\w+, report\w*
        stat(e|es|ed|ing|ements?), writ(e|es|ing|ten), wrote, conclu\w+, cit(e|ed|ing), quot\w+
        assert\w*, announc\w+, pronounc\w+, present(s|ed|ing)?, mention\w*, speak\w*, talk\w*
        refer\w*, argu\w+, term(ed|ing), brand\w*, tout\w*, advertis\w+, proclaim\w*, pretend\w*
    """,
    "SHOW": r"""
        show(s|ed|n|ing)?, confirm\w*, indicat\w+, suggest\w*, support(s|ed|ing)?
        prov(e|es|ed|en|ing), establish\w*, reveal\w*, demonstrat\w+, agree[sd]?, tells?, told
        finds?, found, says?, favou?r(s|ed)?, back(s|ed), verif\w+, detect(s|ed)?, gives?, gave
        yield(s|ed), return\w*, reject\w*, justif\w+, prefer(s|red)?, impl(y|ies|ied), corroborat\w+
        validat(es|ed)
    """,
    "CHOOSE": r"""
        cho(ose|se|sen|osing|ice), select\w*, pick\w*, search\w*, dredg\w+, stepwise, stepaic
    """,
    "ROWS": r"""
        data\w*, rows, samples?, observations, half, set, split, part, portion, subset, cases
        records
    """,
    "INTERPRET": r"""
        read(s|ing)?, interpret\w*, treat(s|ed|ing)?, tak(e|es|en|ing), took, infer\w*, judg\w+
        regard(ed)?, decid\w+, mistak(e|en|ing)
    """,
    "USE": r"""
        us(e|es|ed|ing), giv(e|es|en|ing), gave, run(s|ning)?, ran, perform\w*, conduct\w*, list\w*
        comput\w+, calculat\w+, appl(y|ied|ying), carr(y|ied) out, provid\w+, rel(y|ied|ying)
        look(ed|ing)? (at|for), check\w*, test(ed|ing)?, assess\w*, print\w*, trust\w*, attach\w*
    """,
    "THRESHOLD": r"levels?, thresholds?, cut-?offs?, bar, mark, criterion",
    "INTERVAL": r"""
        intervals?, c\.?is?(_?\d\d)?, error ?bars?, whiskers?, conf\.?[_ ]?ints?, margin of error
        (confidence|credible|[\d.]+ ?%|its|their|the|whose) (limits|bounds|bands?|ranges?|regions?|\
            bars?)
        (lower|upper|both|neither) ~2 (limits?|bounds?|ends?|endpoints?), plausible (values|ranges?)
        (±|plus or minus) ?(2|1\.96|two) ?\S{0,2} ?(ses?|standard errors?)
        (?<![\w)])(?<!ma )(?<!order )[\[(] ?-?(\d*\.\d+(,| to) ?-?\d*\.?\d+|\d+(,| to) \
            ?-?\d*\.\d+) ?[\])]
    """,
    "TERM": r"""
        (?<!long.)(?<!short.)(?!(?<=\bin )terms of|(?<=error )terms)terms?, slopes?, coefs?
        co-?eff?\w*, predictors?, covariates?, variables?, effects?
        interactions?, regressors?, factors?, betas?, intercept, parameters?, features?, dumm(y|ies)
        (odds|rate|hazard) ratios?, determinants?
    """,
    # A test that is only ever of a term, or of one model against another.
    "TERMTEST": r"""
        wald, anc?ova\w*, lrt(est)?, likelihood.ratio, (analysis.of|drop.in).deviance, vuong\S*
        tukey\S*, dunnett\S*, scheff\S*, post.?hoc, pairwise (comparisons|contrasts|tests)
        score(?= test), drop1, granger\S*, wilks\S*, llr, likelihood(?= test)
    """,
    "RELATION": r"""
        effects?, links?, relation(ship)?s?, associations?, differences?, influences?, impacts?
        trends?, correlations?, connection, dependence
    """,
    "OTHERS": r"""
        authors?, papers?, articles?, blog\w*, classmates?, colleagues?, friends?
        (lab|my) partner, he, she
        \w+-?mates?, reviewers?, referees?, analysts?, consultants?, researchers?, lecturer, someone
        tutorial, textbook, press release, manager, supervisor, advis[eo]r, client, journalist
        newspaper, manuscript, preprint, thesis, poster, vendor, chatbot, chatgpt, website, video
        professor, instructor, handout, people, et al
        (previous|earlier|published|original|other|another|their|his|her|a|one|some|many|flawed) \
            ~1 (students?|groups?|teams?|study|studies|reports?|write-up|analysis|work)
    """,
}  # fmt: skip
