"""Lesson 8: regress pure noise on UScrime's predictors, and count the false positives."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

import numpy as np
import pandas as pd
from markupsafe import Markup
from scipy.special import stdtr

from aiclab.criteria import BasicCriterion
from aiclab.data import load
from aiclab.simulate import Runs
from aiclab.widgets._toolkit.axis import Axis
from aiclab.widgets._toolkit.chart import Chart, TextAnchor
from aiclab.widgets._toolkit.controls import CounterButton, build_slider, build_toggle_buttons
from aiclab.widgets._toolkit.html import (
    build_note,
    build_readout,
    build_readout_grid,
    build_row,
    build_stack,
)
from aiclab.widgets._toolkit.panel import Panel, track_progress
from aiclab.widgets._toolkit.states import StateGrid

type Procedure = Literal["same", "split", "fixed"]

RUN_COUNT = 1000
BATCH_COUNT = 4
SEED = 8
SIGNIFICANCE_LEVEL = 0.05
SELECTION_ROW_COUNT = 24

PROCEDURES: dict[Procedure, tuple[str, str]] = {  # procedure: (label, description)
    "same": ("Select, then test", "The same 47 rows choose the terms and test them."),
    "split": ("Split the rows", "24 rows choose the terms, and the other 23 test them."),
    "fixed": ("Do not select", "The model is chosen beforehand, so no criterion is used."),
}


@dataclass(frozen=True)
class SlopeTests:
    """The t-test of each slope in each run (run × term). A dropped term's values are NaN."""

    t_values: pd.DataFrame
    p_values: pd.DataFrame

    @cached_property
    def test_count(self) -> int:
        return int(self.p_values.notna().to_numpy().sum())

    @cached_property
    def false_positive_count(self) -> int:
        return int((self.p_values < SIGNIFICANCE_LEVEL).to_numpy().sum())

    @cached_property
    def false_positive_rate(self) -> float:
        return self.false_positive_count / self.test_count

    @cached_property
    def familywise_error_rate(self) -> float:
        """The fraction of runs with at least one false positive."""
        return float((self.p_values < SIGNIFICANCE_LEVEL).any(axis=1).mean())


def run_procedure(
    predictors: pd.DataFrame, noise: np.ndarray, procedure: Procedure, criterion: BasicCriterion
) -> SlopeTests:
    """Run `procedure` once for each row of `noise`, with that row as the response."""

    def build_runs(rows: slice) -> Runs:
        data = predictors.assign(Noise=noise[0]).iloc[rows]
        return Runs("Noise ~ .", data, responses=noise[:, rows])

    selection_rows = test_rows = slice(None)
    if procedure == "split":
        selection_rows, test_rows = slice(SELECTION_ROW_COUNT), slice(SELECTION_ROW_COUNT, None)
    included = None
    if procedure != "fixed":
        included = build_runs(selection_rows).step(criterion=criterion)
    fits = build_runs(test_rows).fit(included)
    t_values = (fits.estimate / fits.se)[predictors.columns]
    p_values = 2 * stdtr(fits.residual_df[:, None], -np.abs(t_values.to_numpy()))
    return SlopeTests(t_values, pd.DataFrame(p_values, t_values.index, t_values.columns))


@cache
def simulate_tests(
    procedure: Procedure, criterion: BasicCriterion, candidate_count: int
) -> SlopeTests:
    """Simulate all the runs. The seed is fixed, so that only the analysis differs."""
    predictors = load("uscrime").drop(columns="Crime").iloc[:, :candidate_count]
    noise = np.random.default_rng(SEED).normal(size=(RUN_COUNT, len(predictors)))
    batches = track_progress(np.split(noise, BATCH_COUNT), f"Analysing {RUN_COUNT:,} data sets")
    results = [run_procedure(predictors, batch, procedure, criterion) for batch in batches]
    return SlopeTests(
        pd.concat([result.t_values for result in results], ignore_index=True),
        pd.concat([result.p_values for result in results], ignore_index=True),
    )


def build_run_chart(tests: SlopeTests, run_index: int) -> Chart:
    t, p = tests.t_values.iloc[run_index], tests.p_values.iloc[run_index]
    included, significant = p.notna().to_numpy(), (p < SIGNIFICANCE_LEVEL).to_numpy()
    y = len(t) - np.arange(len(t))
    counts = f"{included.sum()} reported, {significant.sum()} with p < 0.05"
    chart = Chart(
        "The t statistic of each reported term in one data set of pure noise",
        Axis("t = estimate / standard error", -5, 5, [-4, -2, 0, 2, 4]),
        Axis("", 0.3, len(t) + 0.7, dict(zip(y, t.index, strict=True))),
        title=f"Data set {run_index + 1:,}: {counts}",
        size=(460, 312),
    )
    nonsignificant = included & ~significant
    chart.add_vline(0, color="grey", dashed=False)
    chart.add_segments(0, y[included], t[included], y[included])
    chart.add_points(t[significant], y[significant], "orange", label="False positive", radius=5)
    chart.add_points(t[nonsignificant], y[nonsignificant], label="p ≥ 0.05")
    chart.add_points(0, y[~included], "grey", label="Dropped", radius=2.5, hollow=True)
    for index in np.flatnonzero(significant):
        x = np.clip(t.iloc[index], -4, 4)
        stars = "★" * sum(p.iloc[index] < level for level in (SIGNIFICANCE_LEVEL, 0.01, 0.001))
        anchor: TextAnchor = "start" if x > 0 else "end"
        chart.add_text(x, int(y[index]), stars, "orange", anchor=anchor, dx=9 * np.sign(x), dy=4)
    return chart


def build_p_value_histogram(tests: SlopeTests) -> Chart:
    width, p_values = SIGNIFICANCE_LEVEL, tests.p_values.to_numpy()
    counts, edges = np.histogram(p_values[~np.isnan(p_values)], round(1 / width), (0, 1))
    percent, centers = 100 * counts / counts.sum(), edges[:-1] + width / 2
    chart = Chart(
        "A histogram of all the reported p-values, beside the uniform one that valid tests give",
        Axis("p-value", 0, 1),
        Axis("% of reported terms", 0, 100),
        title=f"All {RUN_COUNT:,} data sets",
        size=(460, 312),
    )
    chart.add_bars(centers[0], percent[0], "orange", label="False positive (p < 0.05)", width=width)
    chart.add_bars(centers[1:], percent[1:], label="p ≥ 0.05", width=width)
    label = f"{percent[0]:.0f}%"
    chart.add_text(width, min(percent[0], 94), label, "orange", anchor="start", dy=-8)
    return chart.add_hline(100 * SIGNIFICANCE_LEVEL, "Valid tests: 5% in every bar")


def render_output(
    procedure: Procedure, criterion: BasicCriterion, candidate_count: int, run_index: int
) -> Markup:
    tests = simulate_tests(procedure, criterion, candidate_count)
    false_positives = tests.false_positive_count
    counts = f"{false_positives:,} of {tests.test_count:,} reported"
    _, description = PROCEDURES[procedure]
    return build_stack(
        build_readout_grid(
            build_readout("False positives", f"{tests.false_positive_rate:.0%}", counts, "orange"),
            build_readout("Terms reported per data set", f"{tests.test_count / RUN_COUNT:.1f}"),
            build_readout("False positives per data set", f"{false_positives / RUN_COUNT:.2f}"),
            build_readout("Data sets with at least one", f"{tests.familywise_error_rate:.0%}"),
        ),
        build_row(build_run_chart(tests, run_index % RUN_COUNT), build_p_value_histogram(tests)),
        build_note(f"{description} The response is noise: each star is a false positive."),
    )


def show() -> Panel:
    """Build a widget that counts false positives after selection, over 1,000 noise responses.

    Returns
    -------
    ipywidgets.VBox
        The widget, which a notebook displays when it is the last value in a cell.

    Examples
    --------
    >>> panel = aiclab.widgets.noise_machine.show()
    >>> panel.title
    'False positives after selection, on pure noise'
    """
    procedure_options = [(label, procedure) for procedure, (label, _) in PROCEDURES.items()]
    return Panel(
        "False positives after selection, on pure noise",
        render_output,
        StateGrid({"candidate_count": (1, 3, 7, 15), "run_index": range(20)}),
        procedure=build_toggle_buttons("Analysis", procedure_options),
        criterion=build_toggle_buttons("Criterion", ["AIC", "BIC"]),
        candidate_count=build_slider("Candidate terms", 1, 15, 15, continuous_update=False),
        run_index=CounterButton("New noise"),
    )
