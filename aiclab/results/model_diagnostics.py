"""The residuals and influence of each row of a fit, and their plots."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from aiclab import plots
from aiclab.docstrings import fill_docstring
from aiclab.plots.diagnostics import create_diagnostic_axes
from aiclab.plots.style import AxesArray, get_or_create_axes
from aiclab.results.model_statistics import ModelStatistics


class ModelDiagnostics(ModelStatistics):
    """The diagnostics that `Model` inherits."""

    @property
    def residuals(self) -> pd.Series:
        """Observed minus fitted for a linear model; deviance residuals for other families.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.residuals.head(3).round(1).tolist()
        [3.6, -0.1, 1.9]
        """
        residuals = self.design.model_frame.response.y - self._mu
        if not self.design.family.is_linear:
            residuals = np.sign(residuals) * np.sqrt(self._deviances)
        return self._build_row_series(residuals, "residual")

    @property
    def standardised_residuals(self) -> pd.Series:
        """Each residual divided by its standard error. NaN for a row whose leverage is 1.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.standardised_residuals.head(3).round(2).tolist()
        [0.78, -0.03, 0.37]
        """
        magnitudes = np.sqrt(self._deviances / self._dispersion / self._leverage_complement)
        signs = np.sign(self.residuals.to_numpy())
        return self._build_row_series(signs * magnitudes, "standardised residual")

    @property
    def leverage(self) -> pd.Series:
        """The diagonal of the hat matrix: how strongly each row determines its own fitted value.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.leverage.head(3).round(2).tolist()
        [0.45, 0.28, 0.33]
        """
        family, weights = self.design.family, self.design.model_frame.response.weights
        information = weights * family.compute_information(self._mu, self.theta)
        variance = np.square(self.design.matrix @ self._covariance_root).sum(axis=1)
        return self._build_row_series(information * variance / self._dispersion, "leverage")

    @property
    def cooks_distance(self) -> pd.Series:
        """For each row, a measure of how much the fit changes when that row is left out.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.cooks_distance.head(3).round(3).tolist()
        [0.166, 0.0, 0.023]
        """
        scaled_squares = self._pearson_residuals**2 / self._dispersion / self._fit.rank[0]
        distances = scaled_squares * self.leverage.to_numpy() / self._leverage_complement**2
        return self._build_row_series(distances, "Cook's distance")

    @fill_docstring
    def plot_residuals(self, ax: Axes | None = None) -> Axes:
        """Plot the residuals against the fitted values. Look for a curve or a funnel.

        Parameters
        ----------
        {ax}

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.plot_residuals().get_xlabel()
        'Fitted N'
        """
        model_frame, residuals = self.design.model_frame, self.residuals
        if not self.design.family.is_linear:
            ylabel = "Deviance residual"
        else:
            residuals = residuals * np.sqrt(model_frame.response.weights)
            ylabel = "Weighted residual" if model_frame.weights_name else "Residual"
        xlabel = f"Fitted {self.design.response_label}"
        return plots.plot_residuals(self.fitted, residuals, xlabel, ylabel, ax)

    @fill_docstring
    def plot_qq(self, ax: Axes | None = None) -> Axes:
        """Plot standardised residuals against normal quantiles. Look for a bend or outliers.

        Parameters
        ----------
        {ax}

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.plot_qq().get_xlabel()
        'Normal quantile'
        """
        return plots.plot_qq(self.standardised_residuals, ax)

    @fill_docstring
    def plot_influence(self, ax: Axes | None = None) -> Axes:
        """Plot residuals against leverage. Rows beyond the Cook's contours are influential.

        Parameters
        ----------
        {ax}

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.plot_influence().get_xlabel()
        'Leverage'
        """
        coefficient_count = self.nobs - self.residual_df
        return plots.plot_influence(
            self.leverage, self.standardised_residuals, self.cooks_distance, coefficient_count, ax
        )

    def plot_diagnostics(self, ax: Sequence[Axes] | AxesArray | None = None) -> AxesArray:
        """Draw the residual, normal quantile and influence plots side by side.

        Parameters
        ----------
        ax : sequence of three matplotlib.axes.Axes, optional
            The axes to draw on. By default a new figure is created.

        Returns
        -------
        numpy.ndarray of matplotlib.axes.Axes

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> [ax.get_xlabel() for ax in model.plot_diagnostics()]
        ['Fitted N', 'Normal quantile', 'Leverage']
        """
        axes = create_diagnostic_axes() if ax is None else get_or_create_axes(ax, 3)
        self.plot_residuals(axes[0])
        self.plot_qq(axes[1])
        self.plot_influence(axes[2])
        return axes

    @property
    def _dispersion(self) -> float:
        if self.design.family.is_linear:
            return self.sigma**2
        return self.c_hat if self.design.family.is_continuous else self.inflation

    @property
    def _leverage_complement(self) -> np.ndarray:
        """1 − leverage, or NaN for a row that the fit must pass through."""
        complement = 1 - self.leverage.to_numpy()
        return np.where(complement > 1e-9, complement, np.nan)
