"""The tags that describe an abstract value."""

from enum import StrEnum, auto


class Tag(StrEnum):
    """A property of a value, inherited by values computed from it."""

    # Data
    DATA = auto()
    MASK = auto()
    INDEX_RESET = auto()
    GROUPBY = auto()  # the result of groupby, resample or rolling
    GROUP = auto()  # one group's rows
    GROUP_MAPPING = auto()  # a dict of groups or worksheets

    # Models
    FORMULA = auto()
    MODEL = auto()
    AICLAB_MODEL = auto()  # aiclab's own models refuse to compute p-values
    MATRIX_MODEL = auto()  # fitted to a design matrix, not a formula
    SELECTOR = auto()  # an estimator whose fit() selects a model
    MARGINAL_EFFECTS = auto()
    LOOP_DEPENDENT = auto()  # differs between the iterations of a loop that was not unrolled

    # What a name or comment says of a model
    PLANNED = auto()
    WINNER = auto()
    FULL_MODEL = auto()

    # Quantities of a fit
    SCORE = auto()  # AIC or another information criterion
    SCORE_DIFFERENCE = auto()
    SCORE_COMPARISON = auto()
    SCORE_TABLE = auto()  # its summary() lists scores, not tests
    PENALTY = auto()
    ESTIMATE = auto()
    STANDARD_ERROR = auto()
    INTERVAL = auto()
    COUNT = auto()
    LOGLIK = auto()
    DEVIANCE = auto()  # or a residual sum of squares
    RESIDUAL = auto()
    PREDICTION = auto()
    SIGN = auto()

    # Tests
    STATISTIC = auto()
    CRITICAL_VALUE = auto()
    TEST_RESULT = auto()
    TEST_TABLE = auto()

    # Python objects
    DICT = auto()
    INSTANCE = auto()
    PARTIAL = auto()
    GETTER = auto()  # from operator.attrgetter, itemgetter or methodcaller
    METHOD_CALLER = auto()


INTENT_TAGS = frozenset({Tag.PLANNED, Tag.WINNER})
# The tags that a model inherits from its formula and settings.
SPECIFICATION_TAGS = INTENT_TAGS | {Tag.FULL_MODEL}
