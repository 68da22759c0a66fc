"""The spellings, markup and LaTeX that `normalize_text` maps to one form."""

SYMBOLS = str.maketrans(
    dict.fromkeys("−–‐‑‒", "-")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("$`{}\0\u200b\u200c\u200d\u00ad\ufeff", "")
    | dict.fromkeys("≤≪⩽", "<")
    | dict.fromkeys("≥≫⩾", ">")
    | dict.fromkeys("≈≃≅", "=")
    | {"—": " - ", "×": "x", "·": ".", "α": "alpha", "χ": "chi", "β": "beta", "δ": "delta "}
    | {"∉": " not in ", "∈": " in ", "⇒": " => "}
)
LATEX_COMMANDS = {
    **dict.fromkeys(("lt", "le", "leq", "leqslant", "ll", "textless"), "<"),
    **dict.fromkeys(("gt", "ge", "geq", "geqslant", "gg", "textgreater"), ">"),
    **dict.fromkeys(("approx", "sim", "simeq"), "="),
    **dict.fromkeys(("times", "cdot"), " x "),
    **dict.fromkeys(("alpha", "beta", "chi", "sigma", "rho", "pi", "mu", "in", "pr", "log"), ""),
    **{"pm": "±", "ast": "*", "star": "*", "ne": "≠", "neq": "≠", "notin": " outside "},
    **{"hat": "fitted ", "widehat": "fitted ", "delta": "delta "},
}
# (pattern, replacement) pairs, applied in order.
REWRITES = [
    (r"</?(?:[biu]|em|strong|span|su[bp]|code|mark)\b[^<>]*>", ""),
    (r"</?(?:p|div|br|t[dhr]|table|li|[uo]l)\b[^<>]*>", " "),
    (r"\]\([^()\s]*\)|https?://\S+", ""),
    (r"\\[,;:! ]", " "),
    (r"\\[()\[\]]|\\", ""),
    (r"(?<!\w)_+|_+(?!\w)", ""),
    (r"\s+", " "),
    (r"^[#>\s]+|^(?:[-*+•]|\d{1,2}[.)]) ", ""),
    (r"\^(?=\*)", ""),
    (r"\+/-|\+-", "±"),
    (r"\bcan'?t\b|\bcannot\b", "can not"),
    (r"\bwon'?t\b", "will not"),
    (r"\b(do|does|did|is|are|was|were|has|have|had|would|should|could|must|need)n'?t\b", r"\1 not"),
    (r"'ve\b", " have"),
    (r"'ll\b", " will"),
    (r"\bi'm\b", "i am"),
    (r"'re\b", " are"),
    (r"\b(i|we|you)'d\b", r"\1 would"),
    (r"\b(it|that|there)'s\b", r"\1 is"),
    (r"(?<!\w)'([^']{1,60})'(?!\w)", r'"\1"'),
    (
        r"\b[pq](?:ee)?[ _.-]{0,3}(?:val(?:ue|eu|u|e|or|eur)?|vlaue|vaule|vale?ue|[vw][ae]lue)s?\b",
        "p-value",
    ),
    (r"\bp'?s(?= (?:[<>=]|are|r|were|all)\b| [<=])|\bp's", "p-value"),
    (
        r"\b(?:probability|sig\.?\"?|pr|prob\.) (?:values?|column)\b|\bvalue-p\b"
        r"|\bp[ -](?:level|number|score)s?\b",
        "p-value",
    ),
    (r"\bp[_ -]?(?:adj(?:usted)?|holm|bonf|fdr|trend|int(?:eraction)?)\b", "p-value"),
    (
        r"\bp(?:_[\w-]+|\((?!detect|surviv|success|capture)\w+\))(?= ?[<=] ?(?:0?\.0|10\^))"
        r"|\bp \([\w .]{1,30}\)(?= ?[<=:] ?0?\.\d)",
        "p",
    ),
    (r"\b(?:pr?|prob) ?\(? ?> ?\|? ?(?:[tzf]|chi\w*)\b ?\|?\)?", "p-value"),
    (r"\bpr? ?\(\|?[tzf]\|? ?> ?[^()]{1,15}\)|-? ?log_?(?:10)? ?\(?p\b\)?(?! ?/)", "p-value"),
    (r"\bprob ?\(f-stat\w*\)|\b(?:f|llr)_pvalue\b", "p-value"),
    (r"\bstat(?:s|istically)?\.?[ -]?sig\b\.?", "statistically significant"),
    (r"\b(?:in|non-?|non )sig\b\.?|\bn\.s\b\.?", "not significant"),
    (r"\bsig(?:nif)?\b\.?(?![ -]*(?:figs?|figures?|digits?|=))", "significant"),
    (r"\b(?:zero |nought )?point (?:zero|oh|nought)(?: [a-z]{2,5}\b)?", "0.01"),
    (r"\bs\w{0,2}t[aist]{2,6}c\w{0,3}ly\b", "statistically"),
    (r"\bprob\.(?= ?[=<])", "p"),
    (r"\b([tz])'s\b", r"\1-values"),
    (
        r"\b(?:zero |null-)hypothesis\b|\bh[ -](?:nought|naught|null|zero)\b"
        r"|\bh[_ ]?[0o]\b(?! chi\b)",
        "null hypothesis",
    ),
    (r"\bh_?[1a](?= (?:is|was|holds)\b)|(?<=accept )h_?[1a]\b", "alternative hypothesis"),
    (r"\b([tzf])[ _]?(test|stat|value|ratio|score)", r"\1-\2"),
    (r"\bchi[ ^-]{0,2}(?:2(?:_?\d\d?)?|sq(?:uared?)?)\b|\bx\^?2(?= ?\(\d)", "chi-square"),
]

OFTEN_MISSPELT = ("significant", "significantly", "significance", "hypothesis", "hypotheses")
MISSPELLING_CANDIDATE = r"\b(in|non-?|un)?(s(?=[a-z]{0,4}[gf])[a-z]{7,14}|h[iy]p[a-z]{5,8})\b"
# Correctly spelt words that are close to one in OFTEN_MISSPELT.
SIMILAR_WORD_PREFIXES = ("signifie", "signify", "hypothet", "hypothesiz", "hypothesise")
