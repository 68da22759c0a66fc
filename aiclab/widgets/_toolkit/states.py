"""The finite set of a panel's states that the site offers, and the transitions between them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from aiclab.errors import AiclabError

type Values = dict[str, Any]  # {control name: value}
type Action = Callable[[Values], Values]  # returns the values that it changes

MAX_STATE_COUNT = 5000


@dataclass(frozen=True)
class StateGrid:
    """Limits the states that are rendered for the site, where there is no kernel.

    `values` maps a control's name to the values to render. A control that it omits keeps all
    its values, and a `CounterButton` gets five. A state is omitted if `is_included` returns
    False for its values; `note` then tells the reader about that limit.
    """

    values: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    is_included: Callable[[Values], bool] = lambda _: True
    note: str = ""


def enumerate_states(
    initial_values: Values, actions: Sequence[Action], is_included: Callable[[Values], bool]
) -> tuple[list[Values], list[list[int | None]]]:
    """Find the states that `actions` reach from `initial_values`, by breadth-first search.

    Also return, for each state and action, the index of the next state, or None if it is omitted.
    """
    states = [initial_values]
    indices: dict[tuple[Any, ...], int | None] = {tuple(initial_values.values()): 0}

    def get_state_index(values: Values) -> int | None:
        key = tuple(values.values())
        if key not in indices:
            indices[key] = None
            if is_included(values):
                indices[key] = len(states)
                states.append(values)
        return indices[key]

    transitions = []
    for state in states:  # get_state_index appends to this list
        transitions.append([get_state_index(state | action(state)) for action in actions])
        if len(states) > MAX_STATE_COUNT:
            raise AiclabError(
                f"The controls {', '.join(initial_values)} have more than {MAX_STATE_COUNT:,} "
                "states, too many to render for the site. Give the Panel a coarser site_grid."
            )
    return states, transitions
