"""Lesson 7: run a stepwise search manually, plotted against all the UScrime models."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import accumulate, pairwise

import numpy as np
from markupsafe import Markup

from aiclab.data import load
from aiclab.selection.stepwise import step
from aiclab.selection.subsets import dredge
from aiclab.widgets._toolkit.axis import Axis
from aiclab.widgets._toolkit.chart import Chart
from aiclab.widgets._toolkit.controls import ActionButton, CheckboxGroup, build_checkbox
from aiclab.widgets._toolkit.html import (
    Color,
    build_note,
    build_readout,
    build_readout_grid,
    build_row,
    build_stack,
    build_table,
    format_number,
)
from aiclab.widgets._toolkit.panel import Panel
from aiclab.widgets._toolkit.states import StateGrid, Values

type TermSet = frozenset[str]
type History = tuple[TermSet, ...]  # the models visited, ending with the current one

FORMULA = "Crime ~ ."
NO_MOVE = "<none>"
MAX_TABLE_ROWS = 9


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """Every model's AIC on the extractAIC scale, indexed by the bit mask of its terms."""

    terms: tuple[str, ...]
    scores: np.ndarray
    backward_path: list[TermSet]
    forward_path: list[TermSet]

    def get_score(self, model: Collection[str]) -> float:
        return float(self.scores[sum(1 << self.terms.index(term) for term in model)])

    def compute_rank(self, model: TermSet) -> int:
        return 1 + int((self.scores < self.get_score(model)).sum())


@lru_cache(maxsize=1024)
def rank_moves(space: SearchSpace, model: TermSet) -> list[tuple[str, TermSet]]:
    """List (label, resulting model) for `NO_MOVE` and each addition or drop, best first."""
    moves = [(f"{'−' if term in model else '+'} {term}", model ^ {term}) for term in space.terms]
    return sorted([(NO_MOVE, model), *moves], key=lambda move: space.get_score(move[1]))


def take_best_step(space: SearchSpace, history: History) -> History:
    _, neighbor = rank_moves(space, history[-1])[0]
    return history if neighbor == history[-1] else (*history, neighbor)


def count_manual_steps(space: SearchSpace, history: History) -> int:
    """Count the steps in `history` that a stepwise search would not have taken."""
    return sum(rank_moves(space, before)[0][1] != after for before, after in pairwise(history))


class HistoryCheckboxGroup(CheckboxGroup):
    """A checkbox for each term. `value` is the `History`, so a click appends a model to it."""

    def __init__(self, label: str, terms: Sequence[str]) -> None:
        super().__init__(label, terms)
        self.value = (frozenset(),)

    def get_checked_options(self, value: History) -> tuple[str, ...]:
        return tuple(sorted(value[-1]))

    def build_value(self, previous: History, checked: tuple[str, ...]) -> History:
        return (*previous, frozenset(checked))


@cache
def build_search_space() -> SearchSpace:
    crime = load("uscrime")
    ranking = dredge(FORMULA, crime)
    terms = tuple(crime.columns.drop("Crime"))
    masks = ranking.included[list(terms)].to_numpy() @ (1 << np.arange(len(terms)))
    scores = np.empty(len(ranking))
    scores[masks] = ranking.best.extract_aic + ranking.table["delta"].to_numpy()
    backward = step(FORMULA, crime, direction="backward").moves
    forward = step("Crime ~ 1", crime, direction="forward", upper=FORMULA).moves
    return SearchSpace(terms, scores, apply_moves(terms, backward), apply_moves((), forward))


def apply_moves(start: Collection[str], moves: Sequence[str]) -> list[TermSet]:
    """List `start` and the model after each of `moves`, which are labels such as "- So"."""
    return list(accumulate(moves, lambda model, move: model ^ {move[2:]}, initial=frozenset(start)))


def get_coordinates(space: SearchSpace, models: Sequence[TermSet]) -> tuple[list[int], list[float]]:
    return [len(model) for model in models], [space.get_score(model) for model in models]


@cache
def build_background_chart(space: SearchSpace, zoom: bool) -> Chart:
    """Plot all the models, and the paths of the backward and forward searches."""

    def add_search_path(path: list[TermSet], color: Color, label: str) -> None:
        chart.add_line(*get_coordinates(space, path), color, label=label)
        chart.add_points(*get_coordinates(space, path[-1:]), color, radius=5)

    min_score, term_count = space.scores.min(), len(space.terms)
    max_score = min_score + 13 if zoom else space.scores.max()
    chart = Chart(
        "AIC against number of terms for every model, with the paths of the searches",
        Axis("Number of terms", -0.6, term_count + 0.6, ticks=range(term_count + 1)),
        Axis("AIC (extractAIC scale)", min_score - (max_score - min_score) / 12, max_score + 1),
        size=(470, 280),
    )
    sizes = np.bitwise_count(np.arange(len(space.scores)))
    jitter = np.random.default_rng(7).uniform(-0.3, 0.3, len(sizes))
    chart.add_density(sizes + jitter, space.scores, label="All models")
    add_search_path(space.backward_path, "green", "Backward")
    add_search_path(space.forward_path, "orange", "Forward")
    return chart


def build_path_chart(space: SearchSpace, history: History, zoom: bool) -> Chart:
    chart = build_background_chart(space, zoom).copy()
    x, y = get_coordinates(space, history)
    chart.add_line(x, y).add_points(x, y, radius=3, label="You")
    return chart.add_points(x[-1], y[-1], radius=8, hollow=True)


@lru_cache(maxsize=1024)
def build_move_table(space: SearchSpace, model: TermSet) -> Markup:
    rows = []
    for label, neighbor in rank_moves(space, model)[:MAX_TABLE_ROWS]:
        score = space.get_score(neighbor)
        change = score - space.get_score(model)
        rows.append((label, format_number(score), format_number(change, sign=True)))
    header = [f"Top {MAX_TABLE_ROWS} choices", "AIC", "Change"]
    return build_table(header, rows, highlighted_rows=[0])


def describe_next_step(space: SearchSpace, model: TermSet) -> str:
    label, neighbor = rank_moves(space, model)[0]
    if neighbor != model:
        return f"Stepwise search would continue from here, with {label}."
    rank = space.compute_rank(model)
    if rank == 1:
        return "No move lowers AIC, so the search stops. This is the lowest of all the models."
    subject = "1 model is" if rank == 2 else f"{rank - 1:,} models are"
    return f"No move lowers AIC, so the search stops. But {subject} better: a local minimum."


def render_output(space: SearchSpace, history: History, zoom: bool) -> Markup:
    model = history[-1]
    score = space.get_score(model)
    return build_stack(
        build_readout_grid(
            build_readout("Your AIC", format_number(score), color="blue"),
            build_readout("Δ from the best", format_number(score - space.scores.min())),
            build_readout(f"Rank of {len(space.scores):,}", f"{space.compute_rank(model):,}"),
            build_readout("Steps taken", str(len(history) - 1)),
        ),
        build_row(build_path_chart(space, history, zoom), build_move_table(space, model)),
        build_note(describe_next_step(space, model)),
    )


def show() -> Panel:
    """Build a widget for adding and dropping UScrime terms one step at a time.

    Returns
    -------
    ipywidgets.VBox
        The widget, which a notebook displays when it is the last value in a cell.

    Examples
    --------
    >>> panel = aiclab.widgets.stepper.show()
    >>> panel.title
    'Stepwise search among all the UScrime models'
    """
    space = build_search_space()

    def build_button(label: str, update_history: Callable[[History], History]) -> ActionButton:
        return ActionButton(label, lambda values: {"history": update_history(values["history"])})

    def is_included(values: Values) -> bool:
        return count_manual_steps(space, values["history"]) <= 1

    note = "Only one step in a search can differ from the best step. Undo, or start again."
    return Panel(
        "Stepwise search among all the UScrime models",
        partial(render_output, space),
        StateGrid(is_included=is_included, note=note),
        best=build_button("Take the best step", partial(take_best_step, space)),
        undo=build_button("Undo", lambda history: history[:-1] or history),
        empty=build_button("Start from mean-only", lambda _: (frozenset(),)),
        full=build_button("Start from full", lambda _: (frozenset(space.terms),)),
        zoom=build_checkbox("Zoom in"),
        history=HistoryCheckboxGroup("Terms", space.terms),
    )
