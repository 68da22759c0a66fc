"""Lesson 1: as a polynomial's degree rises, training error falls but test error does not."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from markupsafe import Markup
from numpy.polynomial import Polynomial

from aiclab.widgets._toolkit.axis import Axis
from aiclab.widgets._toolkit.chart import Chart
from aiclab.widgets._toolkit.controls import CounterButton, build_checkbox, build_slider
from aiclab.widgets._toolkit.html import (
    build_note,
    build_readout,
    build_readout_grid,
    build_row,
    build_stack,
    format_number,
)
from aiclab.widgets._toolkit.panel import Panel
from aiclab.widgets._toolkit.states import StateGrid

TRAINING_HOURS = np.linspace(0, 12, 15)
TEST_HOURS = np.linspace(0, 12, 1000)
SIGMA = 0.3
DEGREES = np.arange(len(TRAINING_HOURS))
FIRST_SEED = 2  # reproduces the sample in the lesson


def compute_tide_height(hours: np.ndarray) -> np.ndarray:
    """Compute the true height of the water, in metres."""
    return 2 + np.sin(2 * np.pi * hours / 12)


def compute_rmse(observed: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.sqrt(np.mean((observed - predicted) ** 2)))


@dataclass(frozen=True)
class PolynomialFits:
    """Training and test data, with the fitted curve and its RMSEs for each degree."""

    training_heights: np.ndarray
    test_heights: np.ndarray
    curves: list[Polynomial]
    training_rmse: np.ndarray
    test_rmse: np.ndarray

    def compute_r2(self, degree: int) -> float:
        return float(1 - (self.training_rmse[degree] / self.training_rmse[0]) ** 2)


@lru_cache(maxsize=8)
def simulate_sample(seed: int) -> PolynomialFits:
    """Simulate training and test data, and fit a polynomial of each degree."""
    rng = np.random.default_rng(seed)
    training_heights = rng.normal(compute_tide_height(TRAINING_HOURS), SIGMA)
    test_heights = rng.normal(compute_tide_height(TEST_HOURS), SIGMA)
    curves = [
        Polynomial.fit(TRAINING_HOURS, training_heights, degree) for degree in DEGREES.tolist()
    ]
    return PolynomialFits(
        training_heights,
        test_heights,
        curves,
        np.array([compute_rmse(training_heights, curve(TRAINING_HOURS)) for curve in curves]),
        np.array([compute_rmse(test_heights, curve(TEST_HOURS)) for curve in curves]),
    )


def build_curve_chart(fits: PolynomialFits, degree: int, show_test_data: bool) -> Chart:
    chart = Chart(
        f"A polynomial of degree {degree} through {len(TRAINING_HOURS)} readings, "
        "beside the true tide",
        Axis("Time (hours)", -0.3, 12.3),
        Axis("Height of the water (m)", 0, 4),
        title="The fitted curve",
    )
    if show_test_data:
        x, y = TEST_HOURS[::10], fits.test_heights[::10]
        chart.add_points(x, y, "orange", label="Test data", radius=2.5, hollow=True)
    grid = np.linspace(0, 12, 241)
    chart.add_line(grid, compute_tide_height(grid), "grey", label="Truth")
    chart.add_line(grid, fits.curves[degree](grid), "blue", label="Fit")
    return chart.add_points(TRAINING_HOURS, fits.training_heights, "blue", label="Training data")


def build_error_chart(fits: PolynomialFits, degree: int) -> Chart:
    chart = Chart(
        "Error by degree: the training error only falls, but the test error falls and then rises",
        Axis("Degree of the polynomial", -0.5, DEGREES[-1] + 0.5, DEGREES[::2].tolist()),
        Axis("RMSE (m)", 0, 1.6),
        title="The error of every degree",
    )
    chart.add_rectangles(degree - 0.4, 0, degree + 0.4, 1.6, "grey", opacity=0.22)
    chart.add_hline(SIGMA, "Noise", "grey")
    chart.add_line(DEGREES, fits.training_rmse, "blue")
    chart.add_points(DEGREES, fits.training_rmse, "blue", label="Training")
    chart.add_line(DEGREES, fits.test_rmse, "orange")
    return chart.add_points(DEGREES, fits.test_rmse, "orange", label="Test")


def describe_test_error(fits: PolynomialFits, degree: int) -> str:
    best_degree = int(fits.test_rmse.argmin())
    if degree == best_degree:
        return "No other degree predicts better from this sample."
    excess = fits.test_rmse[degree] / fits.test_rmse[best_degree] - 1
    if excess < 0.05:
        return f"This predicts almost as well as degree {best_degree}, the best from this sample."
    diagnosis = "Underfitting" if degree < best_degree else "Overfitting"
    return f"{diagnosis}: the test RMSE is {excess:,.0%} above that of degree {best_degree}."


def render_output(degree: int, sample_index: int, show_test_data: bool) -> Markup:
    fits = simulate_sample(FIRST_SEED + sample_index)
    training_rmse, test_rmse = fits.training_rmse[degree], fits.test_rmse[degree]
    return build_stack(
        build_readout_grid(
            build_readout("Training R²", format_number(fits.compute_r2(degree), 3)),
            build_readout("Training RMSE", f"{format_number(training_rmse)} m", color="blue"),
            build_readout("Test RMSE", f"{format_number(test_rmse)} m", color="orange"),
        ),
        build_row(build_curve_chart(fits, degree, show_test_data), build_error_chart(fits, degree)),
        build_note(describe_test_error(fits, degree)),
    )


def show() -> Panel:
    """Build a widget that compares a polynomial's training and test errors, by degree.

    Returns
    -------
    ipywidgets.VBox
        The widget, which a notebook displays when it is the last value in a cell.

    Examples
    --------
    >>> panel = aiclab.widgets.overfit.show()
    >>> panel.title
    'Fit and prediction'
    """
    return Panel(
        "Fit and prediction",
        render_output,
        StateGrid({"sample_index": range(8)}),
        degree=build_slider("Degree", 0, int(DEGREES[-1]), 12),
        sample_index=CounterButton("New sample"),
        show_test_data=build_checkbox("Show some test data"),
    )
