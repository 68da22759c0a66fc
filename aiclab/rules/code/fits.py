"""The effect of library calls that fit a model or search for one."""

import re
from collections.abc import Iterable

from aiclab.rules.code import api_names
from aiclab.rules.code.state import State
from aiclab.rules.code.tags import SPECIFICATION_TAGS, Tag
from aiclab.rules.code.trace import Trace
from aiclab.rules.code.values import (
    ALL_COLUMNS,
    REGRESSION,
    UNKNOWN,
    UNKNOWN_SETTING,
    Call,
    ModelConfig,
    Value,
    merge_provenance,
)


def call_model_function(state: State, call: Call) -> Value | None:
    """Model a function that fits or selects a model. Return None for any other function."""
    package, name = call.name.partition(".")[0], call.short_name
    first, data = call.get_argument(0, "formula", "endog"), call.get_argument(1, "data")
    is_aiclab = package in ("aiclab", name) or first.has_tag(Tag.FORMULA)
    if name in api_names.AICLAB_SEARCHES and is_aiclab:
        return _record_aiclab_search(state.trace, call)
    if name in api_names.TIME_SERIES_KINDS:
        return fit_estimator(state, call)
    if api_names.OTHER_SEARCHES.fullmatch(name):
        winner = state.trace.record_selection(call.merged_arguments, ())
        return winner.add_tags(Tag.MODEL, remove=[Tag.DATA])
    is_formula = first.has_tag(Tag.FORMULA) or (
        (first.terms or first.selection_rows) and not first.has_tag(Tag.DATA)
    )
    if name in api_names.FORMULA_FITS and (is_formula or package in ("statsmodels", "smf")):
        subset = data.filter_rows(*call.get_keyword("subset").predicates)
        return _record_regression(state, call, first, subset)
    if name == "fit" and is_aiclab:
        return _record_regression(state, call, first, data).add_tags(Tag.AICLAB_MODEL)
    # Poisson and NegativeBinomial without data are GLM families.
    if name in api_names.MATRIX_FITS and first is not UNKNOWN:
        formula = _make_formula(first, call.get_argument(1, "exog"))
        return _record_regression(state, call, formula, first).add_tags(Tag.MATRIX_MODEL)
    return None


def call_estimator_method(state: State, estimator: Value, call: Call) -> Value | None:
    """Model a method that fits `estimator`, an object of any class. Return None for any other."""
    constructor = estimator.constructor
    if constructor is None or call.name not in ("fit", "gridsearch", "select_order"):
        return None
    # statsmodels' models take their data in the constructor. Of the classes that take it in fit(),
    # most (scalers, scikit-learn's regressors) compute neither scores nor tests.
    takes_data = any(arg.rows for arg in call.args)
    if takes_data and not api_names.DEFERRED_DATA_ESTIMATORS.fullmatch(constructor.short_name):
        return None
    if constructor.short_name in api_names.ORDER_SEARCHES and estimator.selection_rows:
        rows = call.get_argument(0, "y").rows or estimator.rows
        return estimator.replace(rows=rows)  # refits the selected order
    if call.args or call.keywords.keys() & api_names.FIT_KEYWORDS or call.name == "select_order":
        return fit_estimator(state, constructor, call)
    return estimator if estimator.has_tag(Tag.MODEL) else fit_estimator(state, constructor)


def fit_estimator(state: State, constructor: Call, method: Call | None = None) -> Value:
    """Model `constructor(...).method(...)`, for a class that is not a known regression."""
    name = constructor.short_name
    kind = api_names.TIME_SERIES_KINDS.get(name, name)
    args = constructor.args + (method.args if method else [])
    keywords = constructor.keywords | (method.keywords if method else {})
    tables = [arg for arg in args if arg.has_tag(Tag.DATA)]
    if not tables and name in api_names.TIME_SERIES_KINDS:
        tables = [arg for arg in args[:1] if not arg.items]
    settings = [arg for arg in args if arg not in tables and not arg.has_tag(Tag.FORMULA)]
    call = Call(name, tables, keywords, constructor.sample_key)
    data = endog = call.get_argument(0, "endog", "y", "data")
    exog = call.get_argument(1, "exog", "exogenous", "X", "x")
    if kind == name and api_names.DEFERRED_DATA_ESTIMATORS.fullmatch(name):
        endog, exog = exog, endog  # fit(X, y)
    formula = next((arg for arg in args if arg.has_tag(Tag.FORMULA)), keywords.get("formula"))
    model = _record_fit(state, kind, formula or _make_formula(endog, exog), data, settings, call)
    is_order_table = "select_order" in (name, method and method.name)
    has_criterion = call.get_keyword("ic").has_tag(Tag.SCORE)
    is_search = is_order_table or has_criterion or name in api_names.ORDER_SEARCHES
    if is_search and data is not UNKNOWN:
        model = state.trace.record_selection(model, ())
    if is_order_table:
        model = model.add_tags(Tag.SCORE_TABLE)
    return model.replace(constructor=constructor)


def _record_aiclab_search(trace: Trace, call: Call) -> Value:
    first = call.get_argument(0, "formula", "formulas", "candidates", "models")
    search_space = merge_provenance(
        first,
        call.get_keyword("upper"),
        rows=call.get_argument(1, "data").rows or first.rows,
        tags=frozenset(),
        configs=first.configs or frozenset({ModelConfig(REGRESSION)}),
    )
    candidates: tuple[Value, ...] = ()
    ranks_fits = call.short_name == "compare" and first.has_tag(Tag.MODEL)
    if call.short_name == "compare":
        candidates = first.items or tuple((first.fields or {}).values())
    if ranks_fits and not candidates:
        candidates = (first.add_tags(Tag.LOOP_DEPENDENT),)
    ranking = trace.record_selection(search_space, candidates, ranks_fits=ranks_fits)
    return ranking.add_tags(Tag.MODEL, Tag.AICLAB_MODEL)


def _make_formula(endog: Value, exog: Value) -> Value:
    """Return the formula that is equivalent to a response and a design matrix."""
    formula = merge_provenance(exog, response=endog.response or endog.terms)
    # If both change in a loop, it iterates over data sets and not over candidates.
    is_other_data = endog.has_tag(Tag.LOOP_DEPENDENT)
    return formula.remove_tags(Tag.LOOP_DEPENDENT) if is_other_data else formula


def _record_regression(state: State, call: Call, formula: Value, data: Value) -> Value:
    # The class and the formula's numbers, such as a degree, distinguish fits of the same terms.
    numbers = re.findall(r"\b\d+\b", formula.constant) if isinstance(formula.constant, str) else []
    label = Value(constant=" ".join([call.short_name.lower(), *numbers]))
    if not (formula.response or formula.has_tag(Tag.DATA)):  # a loop may iterate over responses
        formula = formula.remove_tags(Tag.LOOP_DEPENDENT)
    return _record_fit(state, REGRESSION, formula, data, [label], call)


def _flatten_settings(settings: Iterable[Value]) -> list[Value]:
    return [item for setting in settings for item in setting.items or (setting,)]


def _format_setting(value: Value) -> str:
    if value.constant is not None:
        return f"{value.constant!s:.40}"
    return value.name or (value.constructor.short_name if value.constructor else UNKNOWN_SETTING)


def _record_fit(
    state: State, kind: str, formula: Value, data: Value, settings: list[Value], call: Call
) -> Value:
    """Record a fit. `settings` and the keywords of `call` hold its hyperparameters."""
    time = state.trace.advance_clock()
    settings = settings + [call.keywords[key] for key in api_names.SETTINGS if key in call.keywords]
    items = _flatten_settings(settings)
    literal_time = max((item.literal_time or time for item in items), default=0)
    config = ModelConfig(kind, tuple(map(_format_setting, items)), literal_time)
    inputs = merge_provenance(formula, *settings, call.keywords.get("**", UNKNOWN))
    tags = inputs.tags & SPECIFICATION_TAGS | formula.tags & {Tag.PREDICTION} | {Tag.MODEL}
    if state.loop_depth:
        tags |= inputs.tags & {Tag.LOOP_DEPENDENT}
    has_residual_response = any("resid" in column.lower() for column in formula.response)
    if has_residual_response or data.has_tag(Tag.RESIDUAL, Tag.DEVIANCE):
        tags |= {Tag.RESIDUAL}
    model = merge_provenance(
        formula,
        rows=data.rows,
        selection_rows=inputs.selection_rows,
        tags=tags,
        configs=frozenset({config}),
        test_indices=frozenset(),
    )
    state.trace.first_fit_times.setdefault(model.specification, time)
    # With "y ~ .", the table's columns are the formula.
    return model.mark_selected(data.selection_rows) if ALL_COLUMNS in formula.terms else model
