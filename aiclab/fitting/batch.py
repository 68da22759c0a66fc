"""Fitting a batch of submodels of one design, in any family, and detecting invalid fits."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from aiclab.criteria import compute_score
from aiclab.design.families import compute_gaussian_loglik
from aiclab.design.immutability import FrozenArrays, freeze_values
from aiclab.design.matrix import Design
from aiclab.fitting.glm import solve_glms
from aiclab.fitting.least_squares import (
    LeastSquaresSolution,
    compute_inverse_root,
    solve_least_squares,
)
from aiclab.fitting.likelihood import Likelihood
from aiclab.fitting.newton import GlmSolution
from aiclab.fitting.separation import find_limit_signs

type FitProblem = Literal["saturated", "exact", "unconverged"]

# Why a fit has no usable likelihood, and what to do about it.
PROBLEM_EXPLANATIONS: dict[FitProblem, str] = {
    "saturated": "it has a coefficient for every row, so it fits anything. Use fewer terms",
    "exact": "it leaves no residual at all, so its likelihood is infinite. Look for a predictor "
    "that is computed from the response",
    "unconverged": "its estimates did not converge. Use fewer terms or another link, and look for "
    "extreme values",
}
PROBLEM_NAMES: tuple[FitProblem | None, ...] = (None, *PROBLEM_EXPLANATIONS)


@dataclass(frozen=True, eq=False)
class FitBatch(FrozenArrays):
    """Fit statistics, with one array element or row for each model."""

    design: Design
    nobs: int
    rank: np.ndarray
    loglik: np.ndarray
    problem_code: np.ndarray  # an index into PROBLEM_NAMES: 0 for a valid fit
    coefficients: np.ndarray  # finite or NaN, so that they give a separated fit's predictions
    rss: np.ndarray | None = None  # linear models only
    theta: np.ndarray | None = None  # GLMs only

    @property
    def df(self) -> np.ndarray:
        """The number of estimated parameters, including any dispersion parameter."""
        return self.design.family.count_parameters(self.rank)

    @cached_property
    def limit_coefficients(self) -> np.ndarray:
        """The coefficients to report: ±infinity for one that separation leaves unbounded."""
        if self.design.family.is_continuous:
            return self.coefficients
        identity = np.eye(self.coefficients.shape[1])
        signs = find_limit_signs(self.design, self.coefficients, identity)
        signs[self.problem_code > 0] = 0
        return freeze_values(np.where(signs, np.copysign(np.inf, signs), self.coefficients))

    def compute_scores(self, criterion: str, c_hat: float = 1.0) -> np.ndarray:
        """Compute `criterion` for each model. An invalid fit scores infinity, and ranks last."""
        loglik = np.where(self.problem_code, -np.inf, self.loglik)
        return compute_score(criterion, loglik, self.df, self.nobs, c_hat)

    def compute_r2(self) -> tuple[np.ndarray, np.ndarray]:
        """Compute R² and adjusted R²: about the mean, or about zero if there is no intercept."""
        if self.rss is None:
            return np.full(len(self.rank), np.nan), np.full(len(self.rank), np.nan)
        null_rank = int(self.design.formula.has_intercept)
        null_rss = np.square(self.design.r_factor[0, null_rank:, -1]).sum()
        unexplained = np.where(self.rank > null_rank, self.rss / null_rss, 1)
        residual_df = np.where(self.rank < self.nobs, self.nobs - self.rank, np.nan)
        return 1 - unexplained, 1 - unexplained * (self.nobs - null_rank) / residual_df


def fit_submodels(
    design: Design, included: np.ndarray, with_coefficients: bool = False
) -> FitBatch:
    """Fit each row of `included`, a model × term mask. GLM fits always have coefficients."""
    column_mask = design.build_column_mask(included)
    if design.family.is_linear:
        solution = solve_least_squares(
            design.r_factor, column_mask, with_coefficients=with_coefficients
        )
        threshold = compute_exact_fit_threshold(design.r_factor)
        return build_linear_fits(design, design.nobs, solution, threshold)
    glm_solution = solve_glms(design, column_mask)
    return build_glm_fits(design, glm_solution, (~np.isnan(glm_solution.coefficients)).sum(axis=1))


def build_glm_fits(design: Design, solution: GlmSolution, rank: np.ndarray) -> FitBatch:
    """Add the log-likelihoods and the problem codes to a GLM `solution`."""
    objective, coefficients, theta, converged = solution
    family, likelihood = design.family, Likelihood(design)
    # A saturated Poisson or binomial model is valid, as it has no dispersion to estimate.
    problem_code = _encode_first_problem(
        {
            "saturated": (rank >= design.nobs) & (family.dispersion_parameter_count > 0),
            "exact": family.is_continuous & (-2 * objective <= likelihood.exact_fit_deviance),
            "unconverged": ~converged,
        }
    )
    loglik = likelihood.compute_loglik(objective)
    return FitBatch(design, design.nobs, rank, loglik, problem_code, coefficients, theta=theta)


def build_linear_fits(
    design: Design, nobs: int, solution: LeastSquaresSolution, exact_fit_threshold: np.ndarray
) -> FitBatch:
    """Add the Gaussian log-likelihoods and the problem codes to a least-squares `solution`."""
    rss, rank, coefficients = solution
    loglik = compute_gaussian_loglik(rss, nobs) + design.model_frame.response.loglik_constant
    problem_code = _encode_first_problem(
        {"saturated": rank >= nobs, "exact": rss <= exact_fit_threshold}
    )
    return FitBatch(design, nobs, rank, loglik, problem_code, coefficients, rss=rss)


def compute_exact_fit_threshold(r_factors: np.ndarray) -> np.ndarray:
    """Compute, for each data set, the largest RSS that rounding error alone can explain."""
    squares = np.square(r_factors[..., -1])
    return np.maximum(1e-22 * squares[:, 1:].sum(axis=1), 1e-29 * squares.sum(axis=1))


def _encode_first_problem(masks: dict[FitProblem, np.ndarray]) -> np.ndarray:
    """Return, for each model, the code of the first problem whose mask is true, or 0."""
    codes = np.zeros((), np.int8)
    for name, mask in reversed(masks.items()):
        codes = np.where(mask, np.int8(PROBLEM_NAMES.index(name)), codes)
    return codes


def compute_covariance_roots(fits: FitBatch) -> np.ndarray:
    """Compute, for each model, the matrix S such that S Sᵀ is the coefficients' covariance."""
    design, is_estimated = fits.design, ~np.isnan(fits.coefficients)
    if fits.rss is not None:
        sigma = np.sqrt(fits.rss / np.maximum(design.nobs - fits.rank, 1))
        return compute_inverse_root(design.r_factor[..., :-1], is_estimated) * sigma[:, None, None]
    assert fits.theta is not None
    family, response = design.family, design.model_frame.response
    mu = family.inverse_link(design.compute_eta(fits.coefficients))
    information = response.weights * family.compute_information(mu, fits.theta[:, None])
    if family.is_continuous:  # Pearson's estimate of the dispersion, as in R
        pearson = np.square(response.y - mu) / family.compute_variance(mu) @ response.weights
        information /= (pearson / np.maximum(design.nobs - fits.rank, 1))[:, None]
    else:  # a separated row's information can underflow to 0
        information += 1e-20 * information.max(axis=1, keepdims=True) + 1e-100
    root_weights = np.sqrt(information)
    return compute_inverse_root(design.matrix * root_weights[..., None], is_estimated)
