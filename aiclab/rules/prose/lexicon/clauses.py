"""The words at which a sentence is split into clauses."""

from aiclab.rules.prose.lexicon.phrases import Phrases

# A new clause starts here, outside the scope of an earlier "not" or "if".
CLAUSE_START = Phrases(r"""
    ;, (?<= )--? (?=[a-z]), :(?= (I|it|they|the|an?|all|every|each|both|since|because) )
    but(?! (also|rather)), (?<!not )yet(?= ), however, although, though, whereas, nevertheless
    nonetheless, that said, (?<=,\ )(while|still|so|since|and|which|as(?= (I|the|it|they) ))(?= )
    so(?= (I|the|it|there|this|that is|they) ), therefore, hence, thus
    (?<!not )(?<!just )(?<!only )(?<!simply )(?<!merely )because
    and(?= (I|it|they|all|every) ), (?<=,\ )(?=(I|it|they|here|there) )
""")
# A clause that starts with one of these ends at its first comma.
SUBORDINATOR = Phrases(r"""
    although, though, even, while, whereas, since, because, as, when, after, once, despite, without
    rather than, instead of, unlike, whatever, regardless, given, having, if, unless, whether, to
    with, like, according to
""")
