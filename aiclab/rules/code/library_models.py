"""The effect of library calls and attributes: loading, splitting, fitting, selecting, testing."""

from aiclab.rules.code import api_names, dataframes, fits
from aiclab.rules.code.rows import make_partition_predicate
from aiclab.rules.code.selections import Validity
from aiclab.rules.code.state import State
from aiclab.rules.code.tags import SPECIFICATION_TAGS, Tag
from aiclab.rules.code.trace import Trace, TracedTest
from aiclab.rules.code.values import (
    ALL_COLUMNS,
    UNKNOWN,
    Call,
    Value,
    make_sequence,
    make_string,
    make_table,
    merge_provenance,
)

QUANTITY_TAGS = frozenset(api_names.ATTRIBUTE_TAGS.values()) - {Tag.RESIDUAL, Tag.PREDICTION}


def _get_strings(value: Value) -> list[str]:
    """Return the string constant of `value`, or those of its items."""
    return [item.constant for item in value.items or (value,) if isinstance(item.constant, str)]


def record_test(
    state: State,
    *models: Value,
    rule: str = "test-in-code",
    min_validity: Validity = Validity.SELECTED,
) -> Value:
    """Record a test of `models`, and return its result."""
    trace = state.trace
    if state.catches_exceptions and all(model.has_tag(Tag.AICLAB_MODEL) for model in models):
        return merge_provenance(*models)  # the code demonstrates that aiclab raises an error
    # Under "if a.aic < b.aic", a test of either is a test of the winner.
    scored = {model.specification for _, model in trace.scored_models}
    subjects = [
        model.mark_selected(state.branch_rows) if model.specification in scored else model
        for model in models
    ]
    validity = min(trace.assess_validity(model.add_tags(*state.intent)) for model in subjects)
    if min_validity is not Validity.ASSUMPTION:
        for model in models:
            trace.first_test_times.setdefault(model.specification, trace.clock)
    trace.tests.append(TracedTest(trace.cell_index, state.quote, max(validity, min_validity), rule))
    result = Value(test_indices=frozenset({len(trace.tests) - 1}))
    return merge_provenance(*models, result).add_tags(Tag.TEST_RESULT)


def drop_p_values(trace: Trace, test_table: Value) -> Value:
    """Return `test_table` without its p-values, and mark its tests as trimmed."""
    for index in test_table.test_indices:
        trace.tests[index].is_trimmed = True
    trimmed = merge_provenance(test_table, test_indices=frozenset())
    return trimmed.remove_tags(Tag.TEST_RESULT, Tag.TEST_TABLE)


def get_library_attribute(state: State, owner: Value, name: str) -> Value:
    """Model `owner.name`, which may be a method."""
    if owner.name and not owner.rows:
        return Value(name=f"{owner.name}.{name}"[-200:])
    if name in api_names.P_VALUE_ATTRIBUTES:
        return record_test(state, owner)
    if name in api_names.STATISTIC_ATTRIBUTES:
        statistic = record_test(state, owner, min_validity=Validity.DOUBTFUL)
        return statistic.add_tags(Tag.STATISTIC, Tag.STANDARD_ERROR, remove=[Tag.TEST_RESULT])
    if owner.has_tag(Tag.TEST_TABLE) and name in ("conf_int", "effect", "sd", "sum_sq"):
        owner = drop_p_values(state.trace, owner)  # t_test was called for a contrast's size
    return _get_component(state.trace, owner, name).replace(method=(owner, name))


def _get_component(trace: Trace, owner: Value, name: str) -> Value:
    """Return the column of a table, or the quantity of a model, called `name`."""
    if name in api_names.METADATA_ATTRIBUTES:
        terms = owner.terms or frozenset({ALL_COLUMNS} if name == "columns" else ())
        tags = owner.tags & SPECIFICATION_TAGS
        return merge_provenance(owner, rows=frozenset(), terms=terms, tags=tags)
    if owner.is_table and name != "aic":
        if name == "index" and owner.has_tag(Tag.INDEX_RESET):
            return merge_provenance(owner, rows=frozenset())
        if name == "index":
            return merge_provenance(owner, predicates=owner.index_predicates)
        if name in ("loc", "iloc", "values", "dt", "str", "data", "T"):
            return owner
        if not owner.name or name not in api_names.ATTRIBUTE_TAGS:
            return dataframes.index_table(owner, make_string(name, trace.advance_clock()), name)
    if tag := api_names.ATTRIBUTE_TAGS.get(name):
        if tag is Tag.SCORE:
            trace.record_score(owner)
        return merge_provenance(owner).add_tags(tag, remove=QUANTITY_TAGS | {Tag.DATA})
    if name in ("rsquared", "rsquared_adj", "r2", "adj_r2", "df_resid"):
        return merge_provenance(owner).remove_tags(*QUANTITY_TAGS)
    return merge_provenance(owner, predicates=owner.predicates)


def _is_diagnostics_table(tables: Value, index: Value) -> bool:
    """Return whether `tables[index]` is a part of a summary that tests only assumptions."""
    if not (tables.method and tables.method[1] == "tables"):
        return False
    # A regression's first table holds its F or likelihood-ratio test.
    is_time_series = any(config.kind == "arima" for config in tables.configs)
    return index.constant == 2 or (index.constant == 0 and is_time_series)


def index_result(trace: Trace, owner: Value, index: Value) -> Value:
    """Model `owner[index]`, where `owner` is a result and not data."""
    if owner.has_tag(Tag.TEST_TABLE) and _is_diagnostics_table(owner, index):
        return drop_p_values(trace, owner)
    if index.has_tag(Tag.SCORE) and isinstance(index.constant, str) and len(owner.configs) == 1:
        trace.record_score(owner)  # pyGAM's statistics_["AIC"]
    keys = _get_strings(index)
    has_p_value_key = any(map(api_names.P_VALUE_COLUMN.search, keys))
    if keys and owner.has_tag(Tag.TEST_TABLE) and not has_p_value_key:
        if any(map(api_names.EFFECT_SIZE_COLUMN.match, keys)):
            return drop_p_values(trace, owner)
    elif len(keys) == 1 and keys[0] in api_names.ATTRIBUTE_TAGS:
        return _get_component(trace, owner, keys[0])
    elif len(keys) == 1 and api_names.NON_SCORE_COLUMN.search(keys[0]):
        return merge_provenance(owner).remove_tags(Tag.SCORE)
    result = merge_provenance(owner).mark_selected(index.selection_rows)
    result = result.add_tags(*index.tags & {Tag.SCORE})
    if index.predicates and not owner.has_tag(Tag.MODEL):
        return result.filter_rows(*index.predicates)
    return result


def call_library_method(state: State, owner: Value, call: Call) -> Value:
    """Model `owner.name(...)`."""
    name, arguments = call.name, call.merged_arguments
    if model := fits.call_estimator_method(state, owner, call):
        return model
    if name == "select_top" and not owner.selection_rows:
        return state.trace.record_selection(owner, ()).add_tags(Tag.MODEL, remove=[Tag.DATA])
    is_traced = owner.rows or owner.selection_rows or owner.configs
    is_testable = is_traced and not owner.has_tag(Tag.TEST_RESULT, Tag.SCORE_TABLE)
    if name in api_names.TEST_METHODS and is_testable:
        others = [arg for arg in call.args if name.startswith("compare") and arg.has_tag(Tag.MODEL)]
        return record_test(state, owner, *others).add_tags(Tag.TEST_TABLE)
    if name == "summary_frame" and owner.has_tag(Tag.MARGINAL_EFFECTS):
        return record_test(state, owner).add_tags(Tag.TEST_TABLE)
    if name in api_names.TAIL_PROBABILITIES or api_names.ASSUMPTION_TESTS.fullmatch(name):
        return call_library_function(state, call)
    if name in api_names.RANDOM_GENERATORS or name in ("permutation", "choice", "default_rng"):
        return call_library_function(state, call)
    if name == "drop" and owner.has_tag(Tag.TEST_TABLE):
        dropped_columns = _get_strings(call.get_argument(0, "columns"))
        if any(map(api_names.P_VALUE_COLUMN.search, dropped_columns)):
            return drop_p_values(state.trace, owner)
    if name == "split" and arguments.has_tag(Tag.DATA):
        return make_sequence([dataframes.split_rows([UNKNOWN], 2, call.sample_key)])
    if name in ("transform", "fit_transform") and arguments.is_table:
        return arguments.mark_selected(owner.selection_rows)
    if name == "fit" and owner.has_tag(Tag.SELECTOR):
        return state.trace.record_selection(arguments, ()).remove_tags(Tag.DATA)
    if name in api_names.ATTRIBUTE_TAGS:
        return _get_component(state.trace, owner, name)
    if owner.is_table:
        return dataframes.call_table_method(owner, call)
    match name:
        case "fit" | "fit_regularized" | "get_robustcov_results" if owner.has_tag(Tag.MODEL):
            return merge_provenance(owner)
        case "to_statsmodels":
            return merge_provenance(owner).add_tags(Tag.MODEL, remove=[Tag.AICLAB_MODEL, Tag.SCORE])
        case "get_margeff":
            return merge_provenance(owner).add_tags(Tag.MARGINAL_EFFECTS)
    return merge_provenance(owner, arguments)


def call_library_function(state: State, call: Call) -> Value:
    """Model a call of a function that the notebook did not define."""
    name, first = call.short_name, call.get_argument(0)
    is_statsmodels = call.name.startswith("statsmodels.")
    if name in api_names.TEST_METHODS and is_statsmodels and first.has_tag(Tag.MODEL):
        return record_test(state, first)
    return (
        fits.call_model_function(state, call)
        or _call_test_function(state, name, call)
        or _call_data_function(name, call)
        or _call_other_function(name, call)
    )


def _call_test_function(state: State, name: str, call: Call) -> Value | None:
    if name in api_names.MODEL_TESTS:
        models = [model for arg in call.args for model in arg.items or (arg,)]
        return record_test(state, *models or [call.merged_arguments]).add_tags(Tag.TEST_TABLE)
    if name in api_names.DATA_TESTS:
        data = call.merged_arguments
        min_validity = Validity.SELECTED if data.selection_rows else Validity.FIXED
        return record_test(state, data, min_validity=min_validity)
    if api_names.ASSUMPTION_TESTS.fullmatch(name):
        data = call.merged_arguments.remove_tags(Tag.SCORE)  # as in adfuller(y, autolag="AIC")
        return record_test(state, data, min_validity=Validity.ASSUMPTION)
    if name in api_names.TAIL_PROBABILITIES:
        statistic = call.get_argument(0, "x")
        if statistic.has_tag(Tag.STATISTIC) or (
            statistic.selection_rows and not statistic.has_tag(Tag.ESTIMATE, Tag.DEVIANCE)
        ):
            return record_test(state, statistic)
        # One model's deviance against its degrees of freedom is a goodness-of-fit test.
        return record_test(state, statistic, min_validity=Validity.ASSUMPTION)
    return None


def _load_table(name: str, call: Call) -> Value:
    path = call.get_argument(0, "filepath_or_buffer", "io").constant
    sheet = call.get_argument(1, "sheet_name") if name == "read_excel" else UNKNOWN
    if "sheet_name" in call.keywords and sheet.constant is None:
        return make_table(call.sample_key).add_tags(Tag.GROUP_MAPPING)
    if not isinstance(path, str):
        return make_table(call.sample_key)
    section = [sheet.constant, call.get_keyword("skiprows").constant]
    return make_table(f"{path.removeprefix('./')}{section}")


def _call_data_function(name: str, call: Call) -> Value | None:
    first, second = call.get_argument(0), call.get_argument(1)
    if api_names.LOAD_FUNCTIONS.fullmatch(name):
        return _load_table(name, call)
    is_conditional = name == "where" and len(call.args) > 1
    if name in api_names.IDENTITY_FUNCTIONS and call.args and not is_conditional:
        return first
    if name in api_names.RANDOM_GENERATORS:
        parameters = call.merged_arguments.replace(terms=frozenset(), tags=frozenset())
        return merge_provenance(make_table(call.sample_key), parameters)
    match name:
        case "train_test_split":
            return dataframes.split_rows(call.args, 2, call.sample_key)
        case "array_split" | "split" if first.rows or first.predicates:
            return dataframes.split_rows([first], 4, call.sample_key)
        case "choice" | "sample" | "resample":
            return merge_provenance(first).filter_rows(make_partition_predicate(call.sample_key))
        case "permutation" | "shuffle":
            return first.filter_rows(make_partition_predicate(call.sample_key))
        case "setdiff1d" | "delete" if second.predicates:
            return first.filter_rows(*dataframes.negate_predicates(second.predicates))
        case "logical_not":
            predicates = dataframes.negate_predicates(first.predicates)
            return merge_provenance(first, predicates=predicates)
        case "dict" if first.has_tag(Tag.GROUPBY):
            return merge_provenance(first).add_tags(Tag.GROUP_MAPPING, remove=[Tag.GROUPBY])
        case "import_module" | "__import__" if isinstance(first.constant, str):
            return Value(name=first.constant)
        case "merge":
            return merge_provenance(first)
        case "dmatrices":
            data = call.get_argument(1, "data")
            design = merge_provenance(first, data, rows=data.rows)
            return make_sequence([design.replace(terms=first.response), design])
        case "DataFrame" if not call.merged_arguments.has_tag(Tag.SCORE, Tag.MODEL, Tag.FORMULA):
            columns = call.merged_arguments
            rows = columns.rows or make_table(call.sample_key).rows
            table = columns.replace(rows=rows, terms=frozenset())
            return table.add_tags(Tag.DATA, remove=[Tag.DICT])
    return None


def _call_other_function(name: str, call: Call) -> Value:
    arguments = call.merged_arguments
    if name in ("len", "range", "arange"):
        return Value(selection_rows=arguments.selection_rows).add_tags(Tag.COUNT)
    if name == "sign":
        return arguments.add_tags(Tag.SIGN)
    if name == "LassoLarsIC":
        return arguments.add_tags(Tag.SELECTOR)
    if tag := api_names.ATTRIBUTE_TAGS.get(name):
        return arguments.add_tags(tag, remove=[Tag.DATA])
    return arguments.replace(constructor=call)
