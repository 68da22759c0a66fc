"""Stepwise selection on one data set: `step`, and the validation of its scope."""

from dataclasses import replace

import numpy as np

from aiclab.criteria import CRITERIA, BasicCriterion
from aiclab.design.families import FamilyName
from aiclab.design.formula import Formula, parse_formula
from aiclab.design.links import LinkName
from aiclab.design.matrix import Design
from aiclab.design.model_frame import DataLike, ModelFrame, coerce_dataframe
from aiclab.docstrings import fill_docstring
from aiclab.errors import AiclabError, format_list, validate_choice
from aiclab.progress import track_progress
from aiclab.results.model import Model
from aiclab.results.path import Path, PathStep
from aiclab.selection.search import DIRECTIONS, Direction, StepwiseSearch


@fill_docstring
def step(
    formula: str,
    data: DataLike,
    *,
    family: FamilyName = "gaussian",
    link: LinkName | None = None,
    weights: str | None = None,
    criterion: BasicCriterion = "AIC",
    direction: Direction = "both",
    lower: str | None = None,
    upper: str | None = None,
) -> Path:
    """Start at `formula`, and add or drop one term at a time while the criterion improves.

    Parameters
    ----------
    {formula}
    {data}
    {family}
    {link}
    {weights}
    {criterion}
    direction : {"both", "backward", "forward"}, default "both"
        Whether a move may add or drop a term, only drop one, or only add one.
    lower : str, optional
        The formula of the smallest model, such as ``"~ AR"``. Its terms are never dropped.
    upper : str, optional
        The formula of the largest model, such as ``"~ ."``. Only its terms may be added.
        The default is `formula`.

    Returns
    -------
    Path
        The moves, the options at each step, and the final model as ``best``.

    See Also
    --------
    dredge : Rank all the submodels, where a stepwise search fits only some.

    Examples
    --------
    >>> birds = aiclab.load("paramo")
    >>> aiclab.step("N ~ AR + EL + DEc + DNI", birds).best.formula
    'N ~ AR + DEc'
    >>> aiclab.step("N ~ 1", birds, direction="forward", upper="~ AR + DEc").moves
    ['+ DEc', '+ AR']
    """
    data, direction = coerce_dataframe(data), validate_choice("direction", direction, DIRECTIONS)
    start = parse_formula(formula, data.columns)
    lower_formula, upper_formula = (
        None if text is None else parse_formula(text, data.columns, start.response)
        for text in (lower, upper)
    )
    scope = _build_scope(start, lower_formula, upper_formula or start, direction)
    model_frame = ModelFrame.from_formulas([scope], data, family, weights, link)
    design = Design(scope, model_frame, supports_submodels=True)
    criterion = validate_choice("criterion", criterion, CRITERIA)
    term_indices = {term: index for index, term in enumerate(scope.terms)}
    start_terms = [term_indices[term] for term in start.terms]
    if set(design.add_required_terms(start_terms)) != set(start_terms):
        design = replace(design, ignores_marginality=True)
    lower_terms = [term_indices[term] for term in lower_formula.terms] if lower_formula else []
    search_steps = StepwiseSearch(design, criterion, direction).iterate_steps(
        start_terms, lower_terms
    )
    steps: list[PathStep] = []
    visited_models: set[bytes] = set()
    for _, included, offered, fits, choice in track_progress(search_steps, "Stepping"):
        if not steps and np.isinf(fits.compute_scores(criterion)[0]):
            Model(design.select_terms(start_terms)).check_valid_fit("A search cannot start from")
            raise AiclabError(
                f"A search cannot start from {start}: its AICc is infinite, as that needs at least "
                "two more rows than parameters. Start from a smaller model, with upper=."
            )
        if included.tobytes() in visited_models:  # impossible if each model has one score
            raise AiclabError(
                f"The search from {start} returned to an earlier model, because a fit depends on "
                "its starting values. Use another link, or dredge."
            )
        visited_models.add(included.tobytes())
        steps.append(PathStep(included[0], offered[0], fits, int(choice[0])))
    return Path(design, criterion, direction, tuple(start_terms), tuple(steps))


def _build_scope(
    start: Formula, lower: Formula | None, upper: Formula, direction: Direction
) -> Formula:
    """Check that `lower` ⊆ `start` ⊆ `upper`, and return the largest reachable model."""
    start_terms, upper_terms = set(start.terms), set(upper.terms)
    if lower and (missing := [term.label for term in lower.terms if term not in start_terms]):
        raise AiclabError(
            f"lower= has terms that the starting model lacks: {format_list(missing)}. They are "
            "meant to stay in every model, so add them to the starting formula."
        )
    if missing := [term.label for term in start.terms if term not in upper_terms]:
        raise AiclabError(
            f"upper= lacks terms of the starting model: {format_list(missing)}. It is the largest "
            "model that the search may reach, so add them to it."
        )
    scope_offsets = upper.offsets + (lower.offsets if lower else ())
    if missing := [offset.label for offset in scope_offsets if offset not in start.offsets]:
        raise AiclabError(
            f"lower= or upper= has an offset that the starting model lacks: {missing[0]}. An "
            "offset stays in every model, so put it in the starting formula."
        )
    if len(upper.terms) == len(start.terms) and (direction == "forward" or not start.terms):
        raise AiclabError(
            f"There is nothing to add to {start}. Start small, and name the largest model with "
            f'upper=, as in step("{start.prefix}1", data, upper="{start.prefix}.").'
        )
    if direction == "backward" and not start.terms:
        raise AiclabError(
            f'With direction="backward", there is nothing to drop from {start}. '
            "Start from the largest model."
        )
    terms = start.terms if direction == "backward" else upper.terms
    return replace(start, terms=terms, dot_columns=start.dot_columns | upper.dot_columns)
