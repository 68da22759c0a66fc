"""Lesson 11: adjust for a confounder, a mediator or a collider, and compare AIC with the truth."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd
from markupsafe import Markup

from aiclab.markup import build_element
from aiclab.results.model import fit
from aiclab.widgets._toolkit.axis import Axis
from aiclab.widgets._toolkit.chart import Chart, build_figure
from aiclab.widgets._toolkit.controls import (
    CounterButton,
    build_checkbox,
    build_selection_slider,
    build_slider,
    build_toggle_buttons,
)
from aiclab.widgets._toolkit.html import (
    build_note,
    build_row,
    build_stack,
    build_table,
    format_number,
)
from aiclab.widgets._toolkit.panel import Panel
from aiclab.widgets._toolkit.states import StateGrid

type CausalRole = Literal["confounder", "mediator", "collider"]

TOTAL_EFFECT = 2  # marks per hour of tutoring, in every scenario
DIRECT_EDGE = ("hours", "mark")
NODE_POSITIONS = {"hours": (60, 200), "mark": (280, 200), "covariate": (170, 70)}


@dataclass(frozen=True)
class Scenario:
    """The covariate's display name, its edges in the causal graph, and the note to display."""

    covariate_name: str
    edges: tuple[tuple[str, str], ...]
    explanation: str


SCENARIOS: dict[CausalRole, Scenario] = {
    "confounder": Scenario(
        "Earlier mark",
        (("covariate", "hours"), ("covariate", "mark")),
        "Pupils with lower earlier marks are given more hours. Adjust, to compare similar pupils.",
    ),
    "mediator": Scenario(
        "Practice",
        (("hours", "covariate"), ("covariate", "mark")),
        "Tutoring works by making pupils practise. Adjusting removes that part of its effect.",
    ),
    "collider": Scenario(
        "Rating",
        (("hours", "covariate"), ("mark", "covariate")),
        "The rating depends on both hours and marks. Adjusting for it biases the slope downwards.",
    ),
}


def simulate_pupils(role: CausalRole, strength: float, nobs: int, seed: int) -> pd.DataFrame:
    """Simulate `nobs` pupils. `strength`, from 0 to 1, scales the covariate's associations."""
    hours_noise, mark_noise, covariate_noise = np.random.default_rng(seed).normal(size=(3, nobs))
    hours, error = 8 + 1.5 * hours_noise, 5 * mark_noise
    if role == "confounder":
        covariate = 50 + 10 * covariate_noise
        hours -= 0.15 * strength * (covariate - 50)
        mark = 40 + TOTAL_EFFECT * hours + 1.2 * strength * (covariate - 50) + error
    elif role == "mediator":
        covariate = hours + 2 * covariate_noise
        mark = 40 + TOTAL_EFFECT * ((1 - strength) * hours + strength * covariate) + error
    else:
        mark = 40 + TOTAL_EFFECT * hours + error
        covariate = strength * (2 * hours + 0.5 * mark) + 1.5 * covariate_noise
    return pd.DataFrame({"hours": hours, "mark": mark, "covariate": covariate})


@lru_cache(maxsize=256)
def fit_models(
    role: CausalRole, strength: float, nobs: int, seed: int
) -> tuple[list[float], list[float]]:
    """Return the AICs and the slopes of hours, without and with the covariate."""
    pupils = simulate_pupils(role, strength, nobs, seed)
    models = [fit(formula, pupils) for formula in ("mark ~ hours", "mark ~ hours + covariate")]
    return [model.aic for model in models], [model.coefficients["hours"] for model in models]


def adjust_for_covariate(pupils: pd.DataFrame) -> pd.DataFrame:
    """Subtract from hours and marks their regressions on the covariate, keeping their means."""
    variables, covariate = pupils[["hours", "mark"]], pupils["covariate"]
    slopes = pupils.cov()["covariate"][variables.columns] / covariate.var()
    return variables - np.outer(covariate - covariate.mean(), slopes)


def build_arrow(source: str, target: str) -> Markup:
    x, y = NODE_POSITIONS[source]
    dx, dy = np.subtract(NODE_POSITIONS[target], NODE_POSITIONS[source])
    margin = 28 if dy else 48  # avoids the node labels at both ends
    length, angle = np.hypot(dx, dy) - margin, np.degrees(np.arctan2(dy, dx))
    return build_element(
        "path",
        d=f"M{margin} 0H{length:.0f}m-9-5l9 5l-9 5",
        transform=f"translate({x} {y}) rotate({angle:.0f})",
        class_="line foreground",
        stroke_width=2,
    )


def build_causal_diagram(role: CausalRole, strength: float, adjust: bool) -> Markup:
    """Build the DAG. A box around the covariate shows that the model adjusts for it."""
    scenario = SCENARIOS[role]
    labels = {"hours": "Hours", "mark": "Mark", "covariate": scenario.covariate_name}
    edges = list(scenario.edges)
    if role != "mediator" or strength != 1:
        edges.append(DIRECT_EDGE)
    marks = [build_element("text", "Causal diagram (DAG)", x=2, y=15, class_="title")]
    marks += [build_arrow(*edge) for edge in edges]
    if adjust:
        marks += [
            build_element("path", d="M115 54h110v32h-110z", class_="hollow orange"),
            build_element("text", "held fixed", x=170, y=46, text_anchor="middle", class_="orange"),
        ]
    marks += [
        build_element("text", labels[node], x=x, y=y + 5, text_anchor="middle", class_="title")
        for node, (x, y) in NODE_POSITIONS.items()
    ]
    description = "; ".join(
        f"{labels[source]} affects {labels[target]}" for source, target in edges
    )
    return build_figure(description, (340, 230), 400, *marks)


def build_scatter_chart(pupils: pd.DataFrame, slope: float, title: str) -> Chart:
    chart = Chart(
        "Marks against hours, with the fitted slope and the true total effect",
        Axis("Tutoring (hours)", 2, 14),
        Axis("Exam mark", 30, 85),
        title=title,
        size=(480, 270),
    )
    if len(pupils) > 500:
        chart.add_density(pupils["hours"], pupils["mark"])
    else:
        chart.add_points(pupils["hours"], pupils["mark"], "grey", radius=2.5)
    x = np.array([2, 14])
    centered_x, mean_mark = x - pupils["hours"].mean(), pupils["mark"].mean()
    true_label = f"Total effect: +{TOTAL_EFFECT}"
    chart.add_line(x, mean_mark + TOTAL_EFFECT * centered_x, "orange", label=true_label, width=3)
    fitted_label = f"Fitted slope: {format_number(slope, sign=True)}"
    return chart.add_line(x, mean_mark + slope * centered_x, "blue", label=fitted_label, width=3)


def render_output(role: CausalRole, adjust: bool, strength: float, nobs: int, seed: int) -> Markup:
    pupils, name = simulate_pupils(role, strength, nobs, seed), SCENARIOS[role].covariate_name
    aics, slopes = fit_models(role, strength, nobs, seed)
    header = ["Model for the mark", "AIC", "Δ", "Marks per hour"]
    rows = [
        [
            label,
            format_number(aic, 1),
            format_number(aic - min(aics), 1),
            format_number(slope, sign=True),
        ]
        for label, aic, slope in zip(["Hours", f"Hours + {name}"], aics, slopes, strict=True)
    ]
    title = f"With {name.lower()} held fixed" if adjust else "All pupils, not adjusted"
    plotted_data = adjust_for_covariate(pupils) if adjust else pupils
    return build_stack(
        build_row(
            build_causal_diagram(role, strength, adjust),
            build_scatter_chart(plotted_data, slopes[adjust], title),
        ),
        build_table(header, rows, highlighted_rows=[int(adjust)]),
        build_note(SCENARIOS[role].explanation),
    )


def show() -> Panel:
    """Build a widget that compares a slope with and without adjustment for a third variable.

    Returns
    -------
    ipywidgets.VBox
        The widget, which a notebook displays when it is the last value in a cell.

    Examples
    --------
    >>> panel = aiclab.widgets.adjust.show()
    >>> panel.title
    'Adjusting for a third variable'
    """
    role_options = [(role.title(), role) for role in SCENARIOS]
    return Panel(
        "Adjusting for a third variable",
        render_output,
        StateGrid({"strength": (0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1), "seed": range(2)}),
        role=build_toggle_buttons("Third variable", role_options, "collider"),
        adjust=build_checkbox("Adjust for it", True),
        seed=CounterButton("New sample"),
        strength=build_slider("Strength", 0.1, 1, 1, 0.1),
        nobs=build_selection_slider("Pupils", [30, 200, 1000, 5000], 200),
    )
