"""Ranking a set of models that was specified in advance."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from aiclab.criteria import Criterion, validate_criterion
from aiclab.design.families import FamilyName
from aiclab.design.formula import Formula, Term, parse_formula
from aiclab.design.links import LinkName
from aiclab.design.matrix import Design
from aiclab.design.model_frame import DataLike, ModelFrame, coerce_dataframe
from aiclab.docstrings import fill_docstring
from aiclab.errors import AiclabError
from aiclab.fitting.candidates import CandidateSet
from aiclab.results.fit_summary import FitSummary, check_comparable
from aiclab.results.fitted_ranking import FittedRanking
from aiclab.results.model import Model
from aiclab.results.ranking import Ranking
from aiclab.results.statsmodels_fits import summarize_results


@fill_docstring
def compare(
    formulas: Iterable[Any] | Mapping[str, Any],
    data: DataLike | None = None,
    *,
    family: FamilyName = "gaussian",
    link: LinkName | None = None,
    weights: str | None = None,
    criterion: Criterion = "AIC",
    c_hat: float | None = None,
) -> Ranking:
    """Rank a set of formulas on the rows that all of them can use, or a set of fitted models.

    Parameters
    ----------
    formulas : list, or dict of {name: model}
        The candidate models, all with the same response. Those in a list are numbered from 1.
        Give either formulas, or fitted models and no `data`: results of `fit`, or of statsmodels'
        OLS, WLS, GLM, discrete and zero-inflated models, MixedLM, GLMGam, ARIMA and SARIMAX.
    {data}
    {family}
    {link}
    {weights}
    {criterion}
    {c_hat}

    Returns
    -------
    Ranking
        The models, best first. Parameters are counted as R counts them.

    Raises
    ------
    AiclabError
        If the input is invalid, or the likelihoods of fitted models are not comparable.

    See Also
    --------
    dredge : Rank all the submodels of one formula.

    Examples
    --------
    >>> candidates = {"mean": "N ~ 1", "area": "N ~ AR", "area and distance": "N ~ AR + DEc"}
    >>> ranking = aiclab.compare(candidates, aiclab.load("paramo"))
    >>> ranking.table.index[0], round(ranking.best.aic, 2)
    ('area and distance', 95.76)

    Fitted models may belong to different families:

    >>> school = aiclab.load("quine")
    >>> fits = {f: aiclab.fit("Days ~ Eth", school, family=f) for f in ("poisson", "negbin")}
    >>> aiclab.compare(fits).table["df"].to_dict()
    {'negbin': 3, 'poisson': 2}
    """
    if isinstance(formulas, str | pd.DataFrame | Ranking) or not isinstance(formulas, Iterable):
        received = repr(formulas) if isinstance(formulas, str) else type(formulas).__name__
        raise AiclabError(
            'compare needs a list of formulas, such as ["y ~ x", "y ~ 1"], or of fitted models, '
            f"but got {received}. To rank all the submodels of one formula, use dredge."
        )
    candidates = dict(formulas if isinstance(formulas, Mapping) else enumerate(formulas, 1))
    if not candidates:
        raise AiclabError("There are no formulas to compare. Give at least one, in a list.")
    names = list(candidates)
    index = pd.Index(names, name="model", tupleize_cols=False)
    formula_count = sum(isinstance(candidate, str) for candidate in candidates.values())
    if not formula_count:
        if data is not None or family != "gaussian" or link is not None or weights is not None:
            raise AiclabError(
                "compare got no formulas. Fitted models already have their data, family and "
                "weights, so leave those arguments out, as in compare([model_a, model_b])."
            )
        return _rank_fitted_models(candidates, index).by(criterion, c_hat)
    if formula_count < len(candidates) or data is None:
        raise AiclabError(
            'compare needs formulas and their data, as in compare(["y ~ x", "y ~ 1"], data), or '
            "fitted models only. To mix them, fit each formula first with aiclab.fit."
        )
    table = coerce_dataframe(data)
    parsed_formulas = _unify_terms(
        parse_formula(text, table.columns) for text in candidates.values()
    )
    _check_no_duplicates(names, parsed_formulas)
    model_frame = ModelFrame.from_formulas(parsed_formulas, table, family, weights, link)
    criterion, c_hat = validate_criterion(criterion, c_hat, model_frame.family.name)
    groups = tuple(_build_group(formula, model_frame) for formula in parsed_formulas)
    return Ranking(groups, index, criterion, c_hat, numbered=False)


def _build_group(formula: Formula, model_frame: ModelFrame) -> CandidateSet:
    return CandidateSet(Design(formula, model_frame), np.ones((1, len(formula.terms)), bool))


def _rank_fitted_models(fits: Mapping[Any, Any], index: pd.Index) -> Ranking:
    """Rank `fits` by AIC, after checking that their likelihoods are comparable."""
    summaries = {name: _summarize_fit(name, fit) for name, fit in fits.items()}
    check_comparable(summaries)
    groups: tuple[CandidateSet, ...] = ()
    frames = [fit.design.model_frame for fit in fits.values() if isinstance(fit, Model)]
    if len(frames) == len(fits) and all(
        np.array_equal(frame.response.y, frames[0].response.y) for frame in frames
    ):
        formulas = _unify_terms(fit.design.formula for fit in fits.values())
        groups = tuple(map(_build_group, formulas, frames, strict=True))
        if len({(frame.family, frame.response.weights.tobytes()) for frame in frames}) == 1:
            return Ranking(groups, index, "AIC", numbered=False)
    return FittedRanking(groups, index, "AIC", numbered=False, summaries=tuple(summaries.values()))


def _summarize_fit(name: Hashable, fit: object) -> FitSummary:
    try:
        return FitSummary.from_model(fit) if isinstance(fit, Model) else summarize_results(fit)
    except AiclabError as error:
        raise AiclabError(f"Model {name!r} cannot be compared. {error}") from None


def _unify_terms(formulas: Iterable[Formula]) -> list[Formula]:
    """Use each term's first spelling throughout, so that a:b and b:a share coefficient names."""
    canonical_terms: dict[Term, Term] = {}
    return [
        formula.with_terms(canonical_terms.setdefault(term, term) for term in formula.terms)
        for formula in formulas
    ]


def _check_no_duplicates(names: Sequence[Hashable], formulas: Sequence[Formula]) -> None:
    names_by_key: dict[Hashable, Hashable] = {}
    for name, formula in zip(names, formulas, strict=True):
        key = (formula.response, formula.has_intercept, frozenset(formula.terms + formula.offsets))
        if (first_name := names_by_key.setdefault(key, name)) != name:
            raise AiclabError(
                f"Models {first_name!r} and {name!r} are the same model, {formula}. Listed twice, "
                "it would take twice its share of the weight. Remove one."
            )
