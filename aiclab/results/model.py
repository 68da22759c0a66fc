"""A single fitted model: its intervals, predictions, effect plots and display."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, overload

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes
lazy from statsmodels.base.wrapper import ResultsWrapper

from aiclab import plots
from aiclab.design.families import FamilyName
from aiclab.design.links import LinkName
from aiclab.design.matrix import Design
from aiclab.design.model_frame import DataLike, coerce_dataframe
from aiclab.docstrings import fill_docstring
from aiclab.errors import AiclabError
from aiclab.fitting.separation import find_unbounded
from aiclab.plots.effects import Curve
from aiclab.plots.style import MAX_AXES_PER_ROW, AxesArray, get_or_create_axes
from aiclab.results.cautions import (
    Caution,
    CautionKind,
    check_aliased_columns,
    check_boundary,
    check_dropped_rows,
    check_frequency_weights,
    make_overdispersion_caution,
)
from aiclab.results.conversion import refit_with_statsmodels
from aiclab.results.effects import EffectGrid, list_predictor_columns, resolve_predictor_column
from aiclab.results.formatting import Block, SummaryMixin, describe_model_frame, format_significant
from aiclab.results.intervals import (
    IntervalKind,
    compute_critical_value,
    compute_relative_variances,
    validate_interval,
)
from aiclab.results.model_diagnostics import ModelDiagnostics
from aiclab.results.model_statistics import describe_problem
from aiclab.results.separation import check_separation, find_separation

HYPOTHESIS_TEST_ATTRIBUTES = frozenset(
    {"pvalues", "pvalue", "p_values", "f_pvalue", "tvalues", "summary", "summary2", "anova"}
)


class _HypothesisTestError(AiclabError, AttributeError):
    """Raised for one of `HYPOTHESIS_TEST_ATTRIBUTES`. `hasattr` returns False for it."""


@fill_docstring
def fit(
    formula: str,
    data: DataLike,
    *,
    family: FamilyName = "gaussian",
    link: LinkName | None = None,
    weights: str | None = None,
) -> Model:
    """Fit one model by maximum likelihood.

    Parameters
    ----------
    {formula}
    {data}
    {family}
    {link}
    {weights}

    Returns
    -------
    Model
        The fit, with its criteria, coefficients, residuals and plots.

    Raises
    ------
    AiclabError
        If the input is invalid, or the fit has no usable likelihood (see `Model.problem`).

    Examples
    --------
    >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
    >>> round(model.aic, 2)
    95.76
    """
    full_design = Design.from_formula(formula, data, family, weights, link)
    model = Model(Design(full_design.formula, full_design.model_frame))
    model.check_valid_fit("Cannot use")
    return model


@dataclass(frozen=True, eq=False, repr=False)
class Model(ModelDiagnostics, SummaryMixin):
    """A fitted model, from `fit`, a `Ranking` or a `Path`. It has no p-values, by design.

    Attributes
    ----------
    design : Design
        The formula, the rows and the design matrix.
    selected : bool
        Whether a comparison chose this model. If so, its intervals are labelled as too narrow.
    inflation : float
        The ĉ of the QAIC ranking that it came from, which multiplies its variances; otherwise 1.

    Examples
    --------
    >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
    >>> model.formula, model.df, round(model.aic, 2)
    ('N ~ AR + DEc', 4, 95.76)
    """

    @property
    def cautions(self) -> tuple[Caution, ...]:
        """The cautions that end the display: strings, each with a `kind` attribute.

        Examples
        --------
        >>> model = aiclab.fit("Ozone ~ Wind", aiclab.load("airquality"))
        >>> [caution.kind.name for caution in model.cautions]
        ['DROPPED_ROWS']
        """
        cautions = list(check_dropped_rows(self.design.model_frame))
        if problem := self._invalid_fit_problem:
            return (*cautions, Caution(CautionKind.INVALID_FIT, describe_problem(problem)))
        cautions += check_frequency_weights(self.nobs, self.design.model_frame.frequency_total)
        cautions += check_separation([find_separation(self._fit)])
        cautions += check_boundary(self.design.family, self._mu)
        cautions += check_aliased_columns(self.coefficients)
        if self.inflation == 1 and self.is_overdispersed:
            family_name = self.design.family.name
            cautions.append(make_overdispersion_caution(self.c_hat, family_name, is_ranking=False))
        return tuple(cautions)

    @fill_docstring
    def intervals(self, level: float = 0.95) -> pd.DataFrame:
        """Compute each coefficient's confidence interval: for effect sizes, not for tests.

        Parameters
        ----------
        {level}

        Returns
        -------
        pandas.DataFrame
            Columns ``estimate``, ``se``, ``lower`` and ``upper``. The table is labelled
            "ignoring selection" if a comparison chose the model. An infinite estimate has NaN in
            the other columns.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.intervals(0.9).loc["AR"].round(2).to_dict()
        {'estimate': 6.68, 'se': 2.26, 'lower': 2.62, 'upper': 10.75}
        """
        estimate = self.coefficients
        se = np.where(np.isfinite(estimate), np.linalg.norm(self._covariance_root, axis=1), np.nan)
        margin = self._compute_critical_value(level) * se
        table = pd.DataFrame(
            {"estimate": estimate, "se": se, "lower": estimate - margin, "upper": estimate + margin}
        )
        table.attrs["note"] = label = self._describe_intervals(level)
        return table.rename_axis(columns=label)

    @overload
    def predict(self, data: DataLike | None = None) -> pd.Series: ...
    @overload
    def predict(
        self, data: DataLike | None = None, *, interval: IntervalKind, level: float = 0.95
    ) -> pd.DataFrame: ...
    @fill_docstring
    def predict(
        self,
        data: DataLike | None = None,
        *,
        interval: IntervalKind | None = None,
        level: float = 0.95,
    ) -> pd.Series | pd.DataFrame:
        """Predict the mean response, optionally with an interval.

        Parameters
        ----------
        data : pandas.DataFrame or dict of columns, optional
            The values of the predictors. By default, the rows used in the fit.
        {interval}
        {level}

        Returns
        -------
        pandas.Series or pandas.DataFrame
            On the response scale. NaN for a row that has a missing value or is not estimable.
            With an `interval`, the columns ``estimate``, ``lower`` and ``upper``.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.predict({"AR": [0.5, 1.0], "DEc": [300, 300]}).round(1).tolist()
        [29.0, 32.4]
        >>> model.predict({"AR": [0.5], "DEc": [300]}, interval="prediction").round(1).to_numpy()
        array([[29. , 13.7, 44.4]])
        """
        rows = self.design.model_frame.data if data is None else coerce_dataframe(data)
        eta, _ = self._compute_linear_predictor(rows)
        mean = self.design.family.inverse_link(eta)
        if interval is None:
            return pd.Series(mean, rows.index, name=self.design.response_label)
        lower, upper = self.band(rows, level)
        if (interval := validate_interval(interval)) == "prediction":
            sd = self.sigma * np.sqrt(compute_relative_variances(self.design.model_frame, rows))
            margin = np.hypot(upper - mean, self._compute_critical_value(level) * sd)
            lower, upper = mean - margin, mean + margin
        table = pd.DataFrame({"estimate": mean, "lower": lower, "upper": upper}, rows.index)
        label = self._describe_intervals(level).replace("intervals", f"{interval} intervals")
        return table.rename_axis(columns=label)

    @fill_docstring
    def band(self, data: DataLike, level: float = 0.95) -> np.ndarray:
        """Compute confidence limits for the mean response. They are not prediction limits.

        Parameters
        ----------
        data : pandas.DataFrame or dict of columns
            The values of the predictors.
        {level}

        Returns
        -------
        numpy.ndarray
            Of shape (2, rows): the lower limits, then the upper limits. NaN where separation
            leaves the linear predictor unbounded.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.band({"AR": [0.5], "DEc": [300]}).round(1).tolist()
        [[22.3], [35.8]]
        """
        eta, matrix = self._compute_linear_predictor(coerce_dataframe(data))
        se = np.linalg.norm(matrix @ self._covariance_root, axis=1)
        se[find_unbounded(self.design, self._fit.coefficients, matrix)[0]] = np.nan
        margin = self._compute_critical_value(level) * se
        return self.design.family.link.compute_mean_limits(eta, margin)

    def to_statsmodels(self) -> ResultsWrapper:
        """Repeat the fit in statsmodels. Its tests are valid only for a model fixed beforehand.

        Returns
        -------
        statsmodels results
            Of an OLS, WLS or GLM fit, without any aliased columns.

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> round(float(model.to_statsmodels().llf), 2)
        -43.88
        """
        coefficients = pd.Series(self._fit.coefficients[0], self.design.column_names)
        return refit_with_statsmodels(self.design, coefficients, self.theta)

    @fill_docstring
    def plot_term(self, name: str, ax: Axes | None = None) -> Axes:
        """Plot the mean response against one predictor, with the others held at typical values.

        The band is a 95% confidence interval. A predictor in an interaction has a curve for each
        of several values of the other. Otherwise a linear model also shows partial residuals.

        Parameters
        ----------
        name : str
            A column that the model uses, or one of `terms`.
        {ax}

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> model.plot_term("AR").get_ylabel()
        'N, others held'
        """
        grid = EffectGrid(self.design, resolve_predictor_column(self.design, name))
        curves = [
            Curve(label, self.predict(rows).to_numpy(), *self.band(rows))
            for label, rows in grid.build_curve_data().items()
        ]
        points = None
        if self.design.family.is_linear and grid.moderator is None:
            data = self.design.model_frame.data
            partial_fit = self.predict(data.assign(**grid.held_values))
            points = data[grid.column], partial_fit.to_numpy() + self.residuals.to_numpy()
        return plots.plot_effect(
            grid.values,
            curves,
            is_discrete=grid.is_discrete,
            xlabel=grid.column,
            ylabel=self.design.response_label + (", others held" if grid.held_values else ""),
            title=self._describe_intervals(0.95),
            legend_title=grid.legend_title,
            points=points,
            ax=ax,
        )

    def plot_terms(self, ax: Sequence[Axes] | AxesArray | None = None) -> AxesArray:
        """Draw `plot_term` for each column that the terms use.

        Parameters
        ----------
        ax : sequence of matplotlib.axes.Axes, optional
            One for each column. By default a new figure is created.

        Returns
        -------
        numpy.ndarray of matplotlib.axes.Axes

        Examples
        --------
        >>> model = aiclab.fit("N ~ AR + DEc", aiclab.load("paramo"))
        >>> [ax.get_xlabel() for ax in model.plot_terms()]
        ['AR', 'DEc']
        """
        columns = list_predictor_columns(self.design)
        if not columns:
            raise AiclabError(f"{self.formula} has no terms to plot.")
        height = 3.0 if len(columns) <= MAX_AXES_PER_ROW else 2.2
        axes = get_or_create_axes(ax, len(columns), (3.2, height))
        for column, column_axes in zip(columns, axes, strict=True):
            self.plot_term(column, column_axes)
        for column_axes in axes[1:]:
            column_axes.set_title("")
        return axes

    if not TYPE_CHECKING:  # so that type checkers still report misspelt attributes

        def __getattr__(self, name: str) -> object:
            if name in HYPOTHESIS_TEST_ATTRIBUTES:
                raise _HypothesisTestError(
                    f"A Model has no {name}. Once AIC has chosen a model, tests on the same rows "
                    "give p-values that are too small, because the search kept whatever happened "
                    "to look good (lesson 8). Report ΔAIC, and sizes from intervals(). For a model "
                    "fixed before you saw the data, use to_statsmodels()."
                )
            return object.__getattribute__(self, name)

    def _build_summary(self) -> Iterator[Block]:
        yield f"{describe_model_frame(self.design.model_frame)}: {self.formula}"
        if not self._invalid_fit_problem:
            yield self.intervals().map(lambda value: format_significant(value, digits=5))
            yield (
                f"n = {self.nobs:,}, df = {self.df}, logLik = {self.loglik:z.3f}, "
                f"AIC = {self.aic:.2f}, AICc = {self.aicc:.2f}, BIC = {self.bic:.2f}"
            )
            yield self._describe_goodness_of_fit()
        yield from self.cautions

    def _describe_goodness_of_fit(self) -> str:
        family, df_text = self.design.family, f"on {self.residual_df:,} residual df"
        if family.is_linear:
            return (
                f"R² = {self.r2:.4f}, adjusted R² = {self.adj_r2:.4f}, "
                f"residual SE = {format_significant(self.sigma)} {df_text}"
            )
        text = f"Deviance = {self.deviance:.2f} {df_text}"
        if family.name == "negbin":
            text += f", theta = {self.theta:.4g}"
        elif family.is_continuous:
            text += f", dispersion = {format_significant(self.c_hat)}"
        text += f". Coefficients are on the {family.link.scale_name} scale."
        if self.inflation != 1:
            text += f" Their standard errors allow for ĉ = {self.inflation:g}."
        return text

    def _describe_intervals(self, level: float) -> str:
        return f"{100 * level:g}% intervals" + (", ignoring selection" if self.selected else "")

    def _compute_critical_value(self, level: float) -> float:
        """Return the half-width of an interval in standard errors: t if continuous, otherwise z."""
        residual_df = self.residual_df if self.design.family.is_continuous else 0
        return float(compute_critical_value(level, residual_df))

    def _compute_linear_predictor(self, data: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return the linear predictor for `data`, and its design matrix."""
        matrix, offset = self.design.build_prediction_matrix(data)
        if (aliased := np.isnan(self._fit.coefficients[0])).any():
            offset[~self.design.is_estimable(matrix, aliased)] = np.nan
        return matrix @ self._beta + offset, matrix
