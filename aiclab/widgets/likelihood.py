"""Lesson 2: set a line and its σ, and see each site's log density."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from markupsafe import Markup

from aiclab.data import load
from aiclab.errors import AiclabError
from aiclab.widgets._toolkit.axis import Axis, compute_limits
from aiclab.widgets._toolkit.chart import Chart
from aiclab.widgets._toolkit.controls import ActionButton, build_slider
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

MIN_LOG_DENSITY_RANGE = 10
SITE_VALUES = {  # finer near the maximum
    "height": (20, 30, 35, 38, 43, 45, 50, 60),
    "slope": (0, 6, 12, 15, 17, 19, 23, 30),
    "sigma": (2, 3, 5, 7, 8, 10, 11, 13, 16, 20, 30),
}


@dataclass(frozen=True)
class SnowData:
    """The sites' data. A line has a `height` at the mean elevation, and a `slope` per 1,000 ft."""

    elevation: np.ndarray
    depth: np.ndarray

    def predict_depth(self, height: float, slope: float, elevation: np.ndarray) -> np.ndarray:
        # Centring the elevation makes the best height independent of the slope.
        return height + slope * (elevation - self.elevation.mean()) / 1000

    def compute_residuals(self, height: float, slope: float) -> np.ndarray:
        return self.depth - self.predict_depth(height, slope, self.elevation)

    def compute_rmse(self, height: float, slope: float) -> float:
        return float(np.sqrt(np.mean(self.compute_residuals(height, slope) ** 2)))

    def compute_log_densities(self, height: float, slope: float, sigma: float) -> np.ndarray:
        """Compute each site's term of the log-likelihood."""
        return compute_normal_log_density(self.compute_residuals(height, slope), sigma)

    def estimate_parameters(self) -> tuple[float, float, float]:
        """Return the maximum likelihood estimates of the height, the slope and σ."""
        height, slope = self.depth.mean(), 1000 * np.polyfit(self.elevation, self.depth, 1)[0]
        return float(height), float(slope), self.compute_rmse(height, slope)


def compute_normal_log_density(residuals: np.ndarray, sigma: float) -> np.ndarray:
    return -np.log(sigma * np.sqrt(2 * np.pi)) - (residuals / sigma) ** 2 / 2


def build_elevation_axis(data: SnowData) -> Axis:
    return Axis("Elevation (ft)", *compute_limits(data.elevation))


def build_model_chart(data: SnowData, height: float, slope: float, sigma: float) -> Chart:
    x, y = data.elevation, data.depth
    chart = Chart(
        "Snow depth against elevation, with the line and a band of two σ on either side",
        build_elevation_axis(data),
        Axis("Snow depth (in)", *compute_limits(y, padding=0.25)),
        title="The model and the data",
    )
    line_x = np.array([chart.x_axis.low, chart.x_axis.high])
    line_y = data.predict_depth(height, slope, line_x)
    chart.add_band(line_x, line_y - 2 * sigma, line_y + 2 * sigma, label="Line ± 2σ")
    chart.add_line(line_x, line_y).add_segments(x, data.predict_depth(height, slope, x), x, y)
    return add_site_markers(chart, x, y, data.compute_residuals(height, slope) / sigma)


def compute_lower_limit(log_densities: np.ndarray) -> float:
    """Double the axis until it holds every site, so that small changes do not rescale it."""
    doubling_count = np.ceil(np.log2(max(-log_densities.min() / MIN_LOG_DENSITY_RANGE, 1)))
    return float(-MIN_LOG_DENSITY_RANGE * 2**doubling_count)


def build_log_density_chart(data: SnowData, height: float, slope: float, sigma: float) -> Chart:
    x, y = data.elevation, data.compute_log_densities(height, slope, sigma)
    chart = Chart(
        "Each site's log density, as a vertical line down from zero",
        build_elevation_axis(data),
        Axis("Log density", compute_lower_limit(y), 0),
        title="Each site's log density: higher is better",
    )
    max_y, x_axis = compute_normal_log_density(np.zeros(1), sigma), chart.x_axis
    chart.add_segments(x_axis.low, max_y, x_axis.high, max_y, dashed=True, label="If on the line")
    chart.add_segments(x, 0, x, y)
    return add_site_markers(chart, x, y, data.compute_residuals(height, slope) / sigma)


def add_site_markers(chart: Chart, x: np.ndarray, y: np.ndarray, z_scores: np.ndarray) -> Chart:
    outside = np.abs(z_scores) > 2
    chart.add_points(x[~outside], y[~outside], "blue", label="Within 2σ")
    return chart.add_points(x[outside], y[outside], "orange", label="Beyond 2σ")


def describe_fit(loglik_deficit: float, sigma: float, rmse: float) -> str:
    if loglik_deficit < 0.005:
        return "This is the maximum: the least-squares line, with σ equal to its RMSE."
    if sigma < 0.9 * rmse:
        return "σ is too small for this line: sites with large residuals get a very low density."
    if sigma > 1.1 * rmse:
        return "σ is too large for this line: even a site on the line gets a low density."
    if loglik_deficit < 0.3:
        return "Close to the maximum. Try small changes to each slider."
    return "σ is about right for this line. To do much better, move the line."


def render_output(data: SnowData, height: float, slope: float, sigma: float) -> Markup:
    parameters = height, slope, sigma
    loglik, rmse = data.compute_log_densities(*parameters).sum(), data.compute_rmse(height, slope)
    loglik_deficit = data.compute_log_densities(*data.estimate_parameters()).sum() - loglik
    return build_stack(
        build_readout_grid(
            build_readout(
                "Log-likelihood: sum of log densities", format_number(loglik), color="blue"
            ),
            build_readout("Below the maximum by", format_number(loglik_deficit)),
            build_readout("RMSE of this line", f"{format_number(rmse, 1)} in"),
        ),
        build_row(build_model_chart(data, *parameters), build_log_density_chart(data, *parameters)),
        build_note(describe_fit(loglik_deficit, sigma, rmse)),
    )


def extract_snow_data(snow: pd.DataFrame) -> SnowData:
    table = snow if isinstance(snow, pd.DataFrame) else pd.DataFrame()
    rows = table.reindex(columns=["Elevation", "Snow.Depth"]).dropna()
    if len(rows) < 3:
        raise AiclabError(
            "This widget fits a line to Snow.Depth against Elevation, so snow must be a table with "
            f"at least 3 rows of both, not a {type(snow).__name__} with {len(rows)}. "
            'Pass rows of aiclab.load("snotel"), or omit snow.'
        )
    return SnowData(*rows.to_numpy(float).T)


def show(snow: pd.DataFrame | None = None) -> Panel:
    """Build a widget with sliders for a line and its σ, which shows their log-likelihood.

    Parameters
    ----------
    snow : pandas.DataFrame, optional
        At least 3 rows of ``Snow.Depth`` and ``Elevation``. The default is the synthetic Snotel
        data without rows 9 and 22.

    Returns
    -------
    ipywidgets.VBox
        The widget, which a notebook displays when it is the last value in a cell.

    Examples
    --------
    >>> panel = aiclab.widgets.likelihood.show()
    >>> panel.title
    'The likelihood of a line, on synthetic sites'
    """
    title = "The likelihood of a line"
    if snow is None:
        snow, title = load("snotel_standin"), f"{title}, on synthetic sites"
        snow = snow.drop(snow.index[[8, 21]])
    data = extract_snow_data(snow)
    sliders = {
        "height": build_slider("Height (in)", 20, 60, 45.0, 0.1),
        "slope": build_slider("Slope (in per 1,000 ft)", 0, 30, 12.0, 0.1),
        "sigma": build_slider("σ (in)", 2, 30, 7.0, 0.1),
    }
    estimates = {
        name: float(np.clip(round(estimate, 1), slider.min, slider.max))
        for (name, slider), estimate in zip(
            sliders.items(), data.estimate_parameters(), strict=True
        )
    }
    return Panel(
        title,
        partial(render_output, data),
        StateGrid({name: (*values, estimates[name]) for name, values in SITE_VALUES.items()}),
        **sliders,
        maximize=ActionButton("Go to the maximum", lambda _: estimates),
    )
