"""The two valid ways to test after a search: held-out rows, and a model fixed beforehand."""

from aiclab.rules.prose.lexicon.phrases import Phrases

HELD_OUT = Phrases(r"""
    h[eo]ld[ -]?(out|back), untouched, unseen, unused, withheld, reserved, sealed, out-of-sample
    (set|put|kept|lock\w*|sav\w+|left|h[eo]ld|split) (\S+ ){0,6}(aside|(?<!put )back|apart|away|\
        for later)
    (second|other|remaining|confirm\w+|validation|testing|test|later|inference) (\d\S* )?(half|\
        data\w*|rows|samples?|observations|set|split|part|portion|cohort|third|fold|\d+ ?%)
    (?<!was a )(fresh|new|independent|separate|replication|follow-up|external|second) ~2 (data\w*|\
        samples?|\
        rows|cohort|survey|experiment|trial|study|season|batch|plots|sites|wave)
    (on|in|among|from) (an? )?(second|another|separate) \
        (?!~2 (model|step|table|place|TERM|reduction|drop))\w+
    (CHOOSE|aic) ~4 (on|to|with|using) ~3 only(?=[.,;]), (CHOOSE|aic) (saw|used) only
    (on|to) \d{4}\S* ~1 (only|alone), (odd|even)(-numbered| rows), fro(ze|zen)
    (on|in|to|using) (the (rest|remainder|other(?! (hand|TERM)))|(those|these|that) ~2 (alone|\
        only)(?=[.,;]| \w+s\b))
    (search|selection|aic) (never|did not) (saw|see|touch\w*)
    no (part|role|say) in ~2 (CHOOSE|aic|model\w*)
    (NOT|none) ~2 (used?|involved|seen|saw|touched) (to|in|for|by|during|when) ~1 (CHOOSE|aic)
    CHOOSE ~5 (on|from|using) (last|the (first|earlier|odd|even)|one half|half|\d+ ?%|\d{4})
    (sample|data)[ -]split\w*, split (the|MY) \w+, (collected|gathered) (after|later), replication
""")
PRESPECIFIED = Phrases(r"""
    pre-?(specifi|regist|plann|determin|declar|defin)\w+, a priori
    (the|MY) (protocol|registration), (analysis|MY) plan
    (fixed|specified|planned|chosen|decided|declared|registered|stated|written|wrote|set|named|\
        committed|settled|agreed) ... (in advance|beforehand|ahead of|up front|at the outset|\
        from the start|prior to|before (?!and))
    before ... I ~2 (fixed|specified|planned|decided|registered|wrote|committed)
    (the|just) one model
    planned ~1 (comparison|contrast|\S*test|model|analysis|hypothesis), fixed model
    primary (hypothesis|analysis|comparison|endpoint|outcome), (theoretical|physical) grounds
    (no|without( any)?|before any) ~1 (selection|search|aic), not (by|with|from) (aic|a search)
    (BE NOT|never) ((selected|chosen)(?! because)|part of the (search|selection))
    (one|a single) model I
    (assignment|instructor|question|design|theory) ~1 (specifie|prescribe|fixe|dictate)[sd]
    (prescribed|dictated|specified|fixed|given|required) (by|in) (the|MY) (assignment|design|theory)
""")
# A remedy that is only wished for, or is used for something other than the test.
UNUSED_REMEDY = Phrases(r"""
    (no|without( an?)?|NOT ~2 )\ ?(h[eo]ld|pre-?(spec|reg|plan)|split|fresh|independent|\
        validation|test set|planned)\w*( \w+)?
    (should|needs?|must|yet to|ought to|could|would|hope|plan to|will) ~2 (check|confirm|test|\
        validat|replicat|verif|hold|need|collect)\w*[^.;]{0,60}
    (had I|if I had|I wish|should have|ideally|(intended|hoped|wanted) to) [^,.;]{0,80}
    (half|part) of the (year|season|day|month)
    (assumes?|requires?|presupposes?) [^.;]{0,80}
    (candidates?|models) ~3 (pre-?\w+|a priori|in advance|beforehand)
    (pre-?\w+|a priori) ~1 (candidates?|models|set)
    (test|held-out|holdout|validation) ROWS [^.;]{0,50}(rmse|mse|accuracy|auc|perform\w*)
    (predict\w*|rmse|mse|accuracy|auc|error) ~4 (test|held-out|holdout|validation|new) ROWS
""")
# The test is said to use the rows that selected the model, or the model that they selected.
SELECTION_ROWS = Phrases(r"""
    (?<!not )(?<!not on )the same ~1 ROWS, pooled, pooling, combined, merged, both halves
    (on|to|using|with|in) (all( of)?( the)?|the (full|whole|entire|complete|original)) ~1 ROWS
    (on|to|using|in|from) the (training|first|exploratory|selection|derivation) (ROWS|cohort)
""")
IN_SELECTED_MODEL = Phrases("(in|from|of|for) the MODEL, aic ~2 (added|kept|chose|selected|picked)")
