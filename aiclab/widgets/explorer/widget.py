"""The explorer widget: switch terms on and off, and see the criterion change.

payload.py precomputes every model and explorer.js renders them, so a click needs no kernel.
"""

import json
from base64 import b64encode
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import anywidget
import traitlets
from markupsafe import Markup

from aiclab.criteria import CRITERIA, BasicCriterion, validate_criterion
from aiclab.design.families import FamilyName
from aiclab.design.links import LinkName
from aiclab.design.matrix import Design
from aiclab.design.model_frame import DataLike
from aiclab.docstrings import fill_docstring
from aiclab.errors import AiclabError
from aiclab.markup import build_element
from aiclab.results.model import Model
from aiclab.results.ranking import Ranking
from aiclab.selection.subsets import rank_subsets
from aiclab.widgets._toolkit.html import STYLESHEET, read_asset, render_static_html
from aiclab.widgets.explorer.fallback import build_fallback
from aiclab.widgets.explorer.payload import ExplorerPayload

MAX_TERMS = 16
EXPLORER_SCRIPT = "".join(
    read_asset(f"explorer/{name}.js") for name in ("payload", "plots", "explorer")
)
EXPLORER_STYLESHEET = read_asset("explorer/explorer.css")


@fill_docstring
def explore(
    formula: str,
    data: DataLike,
    *,
    family: FamilyName = "gaussian",
    link: LinkName | None = None,
    weights: str | None = None,
    criterion: BasicCriterion = "AIC",
    fixed: str | Iterable[str] | None = (),
) -> Explorer:
    """Build a widget with a switch for each term of `formula`.

    Parameters
    ----------
    {formula}
    {data}
    {family}
    {link}
    {weights}
    {criterion}
    fixed : str or list of str, optional
        Terms to keep in every model. At most 16 others are allowed, and they start switched off.

    Returns
    -------
    Explorer
        The widget. Its ``selected``, ``criterion`` and ``model`` follow the switches.

    Examples
    --------
    >>> explorer = aiclab.explore("N ~ AR + EL + DEc + DNI", aiclab.load("paramo"))
    >>> explorer.selected = ["AR", "DEc"]
    >>> explorer.model.formula
    'N ~ AR + DEc'
    """
    design = Design.from_formula(formula, data, family, weights, link)
    validated_criterion, _ = validate_criterion(criterion, None, design.family.name, CRITERIA)
    fixed_terms = design.add_required_terms(
        design.find_term_indices(() if fixed is None else fixed)
    )
    free_term_count = len(design.term_labels) - len(fixed_terms)
    if free_term_count > MAX_TERMS:
        raise AiclabError(
            f"The formula has {free_term_count} terms to switch, and the explorer takes "
            f"{MAX_TERMS}: it fits every model beforehand, and each term doubles their number. "
            "Name fewer terms, keep some in with fixed=, or search with step() or "
            "dredge(max_terms=...)."
        )
    fixed_labels = [design.term_labels[index] for index in fixed_terms]
    return Explorer(rank_subsets(design, validated_criterion, fixed_labels), fixed_terms)


class Explorer(anywidget.AnyWidget):
    """The widget that `explore` returns. Its attributes are synchronised with the browser.

    Attributes
    ----------
    selected : tuple of str
        The terms that are switched on. Assign a list of terms to change the switches.
    criterion : {"AIC", "AICc", "BIC"}
        The displayed criterion. Assign to change it.

    Examples
    --------
    >>> explorer = aiclab.explore("N ~ AR * DEc", aiclab.load("paramo"))
    >>> explorer.selected = ["AR:DEc"]
    >>> explorer.selected
    ('AR', 'DEc', 'AR:DEc')
    """

    _esm = EXPLORER_SCRIPT + "\nexport default { render };\n"
    _css = STYLESHEET + EXPLORER_STYLESHEET
    _metadata = traitlets.Dict().tag(sync=True)
    _packed_arrays = traitlets.Bytes().tag(sync=True)
    selected: Any = traitlets.TraitType(()).tag(sync=True)  # accepts an iterable, holds a tuple
    criterion = traitlets.Unicode().tag(sync=True)

    def __init__(self, ranking: Ranking, fixed_terms: Collection[int] = ()) -> None:
        payload = ExplorerPayload(ranking, fixed_terms)
        self._design, self._rankings = payload.design, payload.rankings
        self._fixed_terms = fixed_terms
        super().__init__(
            _metadata=payload.metadata,
            _packed_arrays=payload.packed_arrays,
            selected=[payload.design.term_labels[index] for index in fixed_terms],
            criterion=ranking.criterion,
        )

    @traitlets.validate("selected")
    def _complete_selection(self, proposal: Mapping[str, object]) -> tuple[str, ...]:
        """Add the fixed terms and each interaction's lower-order terms, in formula order."""
        if not isinstance(names := proposal["value"], Iterable):
            raise AiclabError(f"selected takes a list of terms ([] for none), not {names!r}.")
        design = self._design
        requested = design.find_term_indices(names if isinstance(names, str) else map(str, names))
        term_indices = design.add_required_terms([*self._fixed_terms, *requested])
        return tuple(design.term_labels[index] for index in term_indices)

    @traitlets.validate("criterion")
    def _validate_criterion(self, proposal: Mapping[str, str]) -> str:
        choices = [criterion for criterion in CRITERIA if criterion in self._rankings]
        return validate_criterion(proposal["value"], None, self._design.family.name, choices)[0]

    @property
    def model(self) -> Model:
        """The displayed `Model`. It counts as selected, so its intervals carry that caution.

        Examples
        --------
        >>> aiclab.explore("N ~ AR + DEc", aiclab.load("paramo"), fixed="AR").model.formula
        'N ~ AR'
        """
        term_indices = self._design.find_term_indices(self.selected)
        return Model(self._design.select_terms(term_indices), selected=True)

    def __repr__(self) -> str:
        return f"Explorer of {self._design.formula}, showing {self.model.formula}"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        # Returns the data alone, where anywidget returns (data, metadata).
        bundle, _ = super()._repr_mimebundle_(**options) or ({}, {})
        return bundle | {"text/html": str(self._render_standalone_html())}

    def _render_standalone_html(self) -> Markup:
        """Render the static fallback, and a script that replaces it with the explorer."""
        state = {
            "metadata": self._metadata,
            "packedArrays": b64encode(self._packed_arrays).decode(),
            "selected": self.selected,
            "criterion": self.criterion,
        }
        # Escaping "<" keeps a column name from closing the script element.
        state_json = json.dumps(state).replace("<", "\\u003c")
        call = f"replaceFallback(document.currentScript.parentNode, {state_json});"
        caption = f"{self._metadata['footer']} Run the notebook to switch the terms on and off."
        fallback = build_fallback(self._rankings[self.criterion], self.selected)
        return build_element(
            "div",
            render_static_html(fallback, caption),
            build_element("style", Markup(EXPLORER_STYLESHEET)),
            build_element("script", Markup(f"(() => {{\n{EXPLORER_SCRIPT}\n{call}\n}})();")),
        )
