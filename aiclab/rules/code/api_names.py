"""What the names in pandas, NumPy, SciPy, statsmodels and aiclab mean to the checker."""

import re

from aiclab.rules.code.tags import Tag


def _split_names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Assumed to be libraries even if the cell that imports them is missing.
LIBRARIES = _split_names(
    "aiclab np numpy pd pandas sm smf stats st scipy plt sns math itertools pg patsy importlib"
)

LOAD_FUNCTIONS = re.compile(
    r"read_\w+|load(_dataset|txt|_[a-z]+)?|genfromtxt|get_rdataset|fetch_\w+|download|DataReader"
)
RANDOM_GENERATORS = _split_names("""
    normal standard_normal randn rand random uniform poisson binomial rvs exponential
    multivariate_normal make_regression make_classification
""")

AICLAB_SEARCHES = _split_names("dredge step compare explore")
OTHER_SEARCHES = re.compile(
    r"(?i)step_?(aic|wise)\w*|\w*(forward|backward|stepwise)_?(sel|elim|step|aic)\w*|best_?subsets?"
    r"|\w*(select|best|choose|pick)\w*_[ab]icc?|[ab]icc?_(sel|search|step)\w*"
)
# These fit a formula to data; the classes take the response and a design matrix.
FORMULA_FITS = _split_names("""
    ols wls gls glm logit probit poisson negativebinomial mnlogit mixedlm rlm quantreg gee glsar
    phreg from_formula
""")
MATRIX_FITS = _split_names("""
    OLS WLS GLS GLSAR GLM Logit Probit Poisson NegativeBinomial NegativeBinomialP MNLogit
    MixedLM RLM QuantReg GEE OrderedModel PHReg GeneralizedPoisson ZeroInflatedPoisson
""")

# The kind of model that each class or function fits. Any other class is a kind of its own.
TIME_SERIES_KINDS = {
    name: kind
    for kind, names in {
        "arima": """ARIMA SARIMAX ARMA AR AutoReg ARDL auto_arima AutoARIMA ar_select_order
            ardl_select_order arma_order_select_ic""",
        "var": "VAR VARMAX VECM select_order",
    }.items()
    for name in names.split()
}
ORDER_SEARCHES = _split_names(
    "auto_arima AutoARIMA ar_select_order ardl_select_order arma_order_select_ic"
)
# Classes with scores and tests that take their data in fit(): lifelines, pyGAM, pmdarima, sktime.
DEFERRED_DATA_ESTIMATORS = re.compile(r"\w+Fitter|\w*GAM|(Auto)?ARIMA")
# The keywords that hold hyperparameters.
SETTINGS = sorted(
    _split_names("""
    order seasonal_order lags maxlags k_ar_diff trend seasonal damped_trend level k_regimes
    p o q vol dist family link re_formula n_splines
""")
)
# The keywords of fit() that change the model.
FIT_KEYWORDS = _split_names("formula y X maxlags ic")

# Sorting scores, or taking their minimum, is a selection.
ORDERING_FUNCTIONS = _split_names("""
    min max sorted sort argmin argmax nanargmin nanmin amin idxmin idxmax argsort sort_values
    nsmallest nlargest rank heappop argpartition
""")
NON_SCORE_COLUMN = re.compile(
    r"(?i)r_?(2|sq)|r²|mse|mae|cv|^p_?val|name|formula|label|^(k|n|df|size)$"
)

P_VALUE_ATTRIBUTES = _split_names("pvalues f_pvalue llr_pvalue")
STATISTIC_ATTRIBUTES = _split_names("tvalues zvalues fvalue llr")
TEST_METHODS = _split_names("""
    summary summary2 print_summary t_test f_test wald_test wald_test_terms t_test_pairwise
    compare_f_test compare_lr_test compare_lm_test score_test el_test test_causality
    test_inst_causality
""")
MODEL_TESTS = _split_names("anova_lm summary_col Stargazer summary_params summary_params_frame")
DATA_TESTS = _split_names("""
    ttest_ind ttest_rel ttest_1samp pearsonr spearmanr kendalltau linregress f_oneway kruskal
    mannwhitneyu wilcoxon chi2_contingency fisher_exact pairwise_tukeyhsd tukey_hsd
    permutation_test f_regression linear_regression logistic_regression anova ancova ztest ttest
    corr grangercausalitytests
""")
ASSUMPTION_TESTS = re.compile(
    r"shapiro|normaltest|jarque_bera|anderson|kstest\w*|lilliefors|levene|bartlett|fligner"
    r"|omni_normtest|normal_ad|het_\w+|acorr_\w+|linear_(reset|rainbow|harvey_collier|lm)"
    r"|durbin_watson|outlier_test|test_(normality|heteroskedasticity|serial_correlation|dispersion)"
    r"|adfuller|kpss|reset_ramsey|skewtest|kurtosistest|chisquare|test_whiteness"
    r"|proportional_hazard_test"
)
TAIL_PROBABILITIES = _split_names(
    "sf cdf logsf erf erfc ndtr stdtr chdtrc chdtr fdtrc fdtr betainc gammaincc"
)
CRITICAL_VALUES = (1.64, 1.645, 1.65, 1.96, 2.576, 2.58, 3.84, 3.841, 5.99, 5.991, 6.63, 6.635)
STANDARD_ERROR_NAME = re.compile(r"(?i)ses?(_\w+)?|\w+_se|std_?err\w*")
P_VALUE_NAME = re.compile(r"(?i)(\w+_)?p_?val(ue)?s?(_\w+)?|p_(perm|boot)\w*|(perm|boot)\w*_p")
EFFECT_SIZE_COLUMN = re.compile(r"(?i)coef|std|\[0|0\.9|sum_sq")
P_VALUE_COLUMN = re.compile(r"(?i)^p$|p[-_ ]?val|^pr? ?\(?>|prob")

# The tag of each attribute, column or method result of a model.
ATTRIBUTE_TAGS = {
    attribute: tag
    for tag, attributes in {
        Tag.SCORE: """aic aicc bic bic_llf bic_deviance extract_aic hqic info_criteria delta
            weight AIC_ AIC_partial_""",
        Tag.ESTIMATE: "params coefficients estimate coef coef_ averaged_coefficients",
        Tag.STANDARD_ERROR: "bse se cov_params HC0_se HC1_se HC2_se HC3_se",
        Tag.INTERVAL: "conf_int intervals",
        Tag.COUNT: "df df_model",
        Tag.CRITICAL_VALUE: "ppf isf",
        Tag.LOGLIK: "llf loglik llnull",
        Tag.DEVIANCE: "sigma scale ssr rss deviance null_deviance pearson_chi2 ess centered_tss",
        Tag.RESIDUAL: """resid residuals resid_pearson resid_deviance resid_response resid_working
            wresid get_influence OLSInfluence cooks_distance leverage""",
        Tag.PREDICTION: "predict get_prediction fitted fittedvalues forecast predict_proba mu",
    }.items()
    for attribute in attributes.split()
}
# These describe the terms of a model or table, and hold none of its rows.
METADATA_ATTRIBUTES = _split_names(
    "formula terms selected exog_names columns moves included shape nobs"
)
AGGREGATIONS = _split_names("mean std median var quantile len nunique unique")
MUTATING_METHODS = _split_names(
    "append extend insert add update remove discard pop setdefault heappush"
)
# These return their first argument, as far as provenance is concerned.
IDENTITY_FUNCTIONS = _split_names(
    "list tuple array asarray where flatnonzero set tqdm progress deepcopy copy iter Path delayed"
)
COMPARISON_METHODS = {
    "isin": "In",
    "eq": "Eq",
    "ne": "NotEq",
    "lt": "Lt",
    "gt": "Gt",
    "le": "LtE",
    "ge": "GtE",
}
CALLBACK_REGISTRARS = _split_names("interact interactive interact_manual on_click observe")
DISPLAY_FUNCTIONS = _split_names("print display str repr")
REPR_METHODS = ("__repr__", "__str__", "_repr_html_")

PLANNED_WORDING = re.compile(
    r"(?i)pre[-_ ]?(spec|reg|plan|declar|determ|defin)|planned|a[-_ ]priori|protocol|confirmatory"
    r"|in advance|beforehand|(?<![a-z])(primary|registered|declared|plan)(?![a-z])"
    r"|(fixed|chosen|specified|decided|written)\b.{0,40}\bbefore"
)
WINNER_WORDING = re.compile(
    r"(?i)(?<![a-z])(best|final|winn(er|ing)|wins|won|chosen|selected|picked|top|champion"
    r"|(lowe|smalle)(r|st) aicc?|aic (chose|picked|prefer\w*|favou?r\w*|kept))(?![a-z])"
)


def infer_intent(text: str) -> frozenset[Tag]:
    """Return what a name or comment says of a model: that it was planned, or that it won."""
    if PLANNED_WORDING.search(text):
        return frozenset({Tag.PLANNED})
    return frozenset({Tag.WINNER} if WINNER_WORDING.search(text) else ())
