"""The function that a GLM fit maximises, and its derivatives.

The notation is the usual one for GLMs: `eta` is the linear predictor and `mu` the mean, both
model × row. `theta`, the negative binomial's shape, is model × 1.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, digamma, gammaln, zeta

from aiclab.design.families import compute_gamma_loglik, compute_gaussian_loglik
from aiclab.design.matrix import Design
from aiclab.progress import split_batches

TOLERANCE = 1e-10  # a fit has converged when its squared Newton decrement is below this
BLOCK_ELEMENT_COUNT = 2**13  # the temporary arrays of one block of rows stay in the CPU cache


class Evaluation(NamedTuple):
    """The objective of each model, and what Newton's method needs to improve it."""

    objective: np.ndarray
    score: np.ndarray  # model × row: the derivative in eta
    curvature: np.ndarray  # the observed information or, where that can be 0 or less, the expected
    log_theta_step: np.ndarray  # model × 1: a Newton step in log theta, capped at ±1
    theta_decrement: np.ndarray  # that step's squared decrement


class Likelihood:
    """The likelihood of `design`. Without `estimates_theta`, a negative binomial is a Poisson.

    The objective is the log-likelihood without its constant or, for a continuous response,
    −deviance / 2, which has the same maximum whatever the dispersion. A `barrier` moves the
    response that far from the edge of its range, which keeps the maximum inside the domain.
    """

    def __init__(self, design: Design, estimates_theta: bool = False, barrier: float = 0) -> None:
        response = design.model_frame.response
        self.family, self.link = design.family, design.family.link
        self.y, self.weights, self.offset = response.y, response.weights, design.offset
        self.loglik_constant, self.estimates_theta = response.loglik_constant, estimates_theta
        self.is_binomial = self.family.name == "binomial"
        self.is_count = self.family.name in ("poisson", "negbin")
        self.response_total = self.weights @ self.y
        self.response_mean = self.response_total / self.weights.sum()
        self.exact_fit_deviance = 0.0  # the largest deviance that rounding error can explain
        if self.family.is_continuous:
            squares = self.y**2 / self.family.compute_variance(self.y)
            precision = 1e-15 if self.family.name == "gamma" else 1e-24
            self.exact_fit_deviance = precision * self.weights @ squares
        if estimates_theta:  # the gamma functions are evaluated once per distinct positive count
            counts, count_indices = np.unique(self.y, return_inverse=True)
            self.counts = counts[counts > 0]
            self.count_weights = np.bincount(count_indices, self.weights)[counts > 0]
        self.barrier = barrier
        if barrier:
            self.y = self.y * (1 - barrier) if self.is_binomial else self.y + barrier

    @cached_property
    def max_theta(self) -> float:
        """The theta above which the fit is equivalent to a Poisson fit."""
        return 1e4 * (self.weights @ self.y**2) / self.response_total

    @cached_property
    def min_trial_objective(self) -> float:
        """An objective far enough below a constant mean's to show that a start is useless."""
        eta = np.full((1, len(self.y)), self.link.compute_eta(np.array(self.response_mean)))
        [objective] = self.evaluate_fit(eta, np.ones((1, 1))).objective
        return float(objective - abs(objective) - self.weights.sum())

    @property
    def discrete_tolerance(self) -> float:
        """`TOLERANCE`, raised if the counts are large enough to lose precision."""
        return max(TOLERANCE, 1e-14 * self.response_total)

    def compute_tolerances(self, objective: np.ndarray) -> tuple[np.ndarray | float, np.ndarray]:
        """Return the decrement below which a fit has converged, and the objective's precision."""
        if not self.family.is_continuous:
            return self.discrete_tolerance, 1e-11 * (1 + np.abs(objective))
        deviance, floor = -2 * objective, self.exact_fit_deviance
        tolerance = 1e-2 * (TOLERANCE * deviance / len(self.y) + floor)
        return tolerance, 1e-11 * deviance + floor

    def compute_initial_mean(self) -> np.ndarray:
        """Shift the response into the interior of the link's domain."""
        if self.is_binomial:
            return (self.weights * self.y + 0.5) / (self.weights + 1)
        if self.is_count:
            return self.y + 0.5
        return np.where(self.y > 0, 0.9 * self.y, 0) + 0.1 * self.response_mean

    def evaluate_fit(self, eta: np.ndarray, theta: np.ndarray) -> Evaluation:
        """Return each model's objective, NaN if `eta` is invalid, and its derivatives."""
        score, curvature = np.empty((2, *eta.shape))
        sums = np.zeros((3, len(eta)))  # the objective, and its two derivatives in theta
        for rows in split_batches(len(self.y), BLOCK_ELEMENT_COUNT // len(eta)):
            y, weights, block = self.y[rows], self.weights[rows], np.ascontiguousarray(eta[:, rows])
            unit_score, unit_curvature, *summands = self._evaluate_rows(y, block, theta)
            np.multiply(unit_score, weights, out=score[:, rows])
            np.multiply(unit_curvature, weights, out=curvature[:, rows])
            for index, summand in enumerate(summands):
                sums[index] += summand @ weights
        objective, gradient, hessian = sums
        if not self.estimates_theta:
            return Evaluation(objective, score, curvature, gradient[:, None], hessian)
        counts, weights = self.counts, self.count_weights
        objective += (gammaln(counts) - betaln(counts, theta) - counts * np.log(theta)) @ weights
        # The derivatives in theta treat the barrier as part of each count.
        objective -= self.barrier * self.weights.sum() * np.log(theta[:, 0])
        gradient += (digamma(counts + theta) - digamma(theta)) @ weights
        hessian += (zeta(2, counts + theta) - zeta(2, theta)) @ weights
        gradient *= theta[:, 0]  # with respect to log theta
        theta_curvature = -gradient - theta[:, 0] ** 2 * hessian
        step = gradient / np.maximum(theta_curvature, np.abs(gradient) + 1e-300)
        return Evaluation(objective, score, curvature, step[:, None], gradient * step)

    def _evaluate_rows(
        self, y: np.ndarray, eta: np.ndarray, theta: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """Return, at weight 1, each row's score, curvature, objective and derivatives in theta."""
        if self.is_binomial:
            return self._evaluate_binomial(y, eta)
        mu, is_log_link = self.link.compute_mean(eta), self.link.name == "log"
        if self.family.is_continuous:
            objective = self.family.compute_unit_deviance(y, mu) / -2
            if is_log_link and self.family.name == "gamma":
                return (ratio := y / mu) - 1, ratio, objective
            if self.link.name == "inverse" and self.y.min() >= 0:
                objective[eta <= 0] = np.nan  # a step across the pole leads to a spurious maximum
            derivative = self.link.compute_derivative(mu)
            scale = derivative / self.family.compute_variance(mu)
            curvature = scale * derivative
            if self.family.has_local_maxima and not is_log_link:
                # The observed information can be negative, but Fisher scoring oscillates.
                excess = 2 * (y / mu - 1) * (1 if self.family.name == "gamma" else -1)
                curvature *= np.maximum(1 + excess, 0.1)
            return scale * (y - mu), curvature, objective
        objective = y * (eta if is_log_link else np.log(mu))
        if not self.estimates_theta:
            if is_log_link:
                return y - mu, mu, objective - mu
            return (ratio := y / mu) - 1, ratio / mu, objective - mu
        shifted_mu, shifted_y, log_ratio = theta + mu, theta + y, np.log1p(mu / theta)
        residual, shrinkage = (y - mu) / shifted_mu, shifted_y / shifted_mu
        if is_log_link:
            score, curvature = theta * residual, theta * mu * shrinkage / shifted_mu
        else:
            score, curvature = y / mu - shrinkage, y / mu**2
            floor = 0.1 * curvature * theta / shifted_mu  # the observed information can be negative
            curvature = np.maximum(curvature - shrinkage / shifted_mu, floor)
        theta_derivatives = -residual - log_ratio, (mu / theta + residual) / shifted_mu
        return score, curvature, objective - shifted_y * log_ratio, *theta_derivatives

    def _evaluate_binomial(self, y: np.ndarray, eta: np.ndarray) -> tuple[np.ndarray, ...]:
        if self.link.name == "logit":  # one exponential gives every result
            odds = np.exp(np.minimum(eta, 40))  # above 40, log(1 + odds) equals eta
            total = 1 + odds
            mu = odds / total
            return y - mu, mu / total, y * eta - np.maximum(eta, np.log(total))
        log_mu, log_complement, log_derivative = self.link.compute_logs(eta)
        success_score = np.exp(log_derivative - log_mu)
        failure_score = np.exp(log_derivative - log_complement)
        successes, failures = y * success_score, (1 - y) * failure_score
        # The derivative of `log_derivative` in eta.
        slopes: dict[str, np.ndarray] = {"probit": -eta, "cloglog": 1 + log_complement}
        slope = slopes.get(self.link.name, np.ones(1))
        curvature = successes * (success_score - slope) + failures * (failure_score + slope)
        return successes - failures, abs(curvature), y * log_mu + (1 - y) * log_complement

    def compute_loglik(self, objective: np.ndarray) -> np.ndarray:
        """Convert the maximised `objective` to the log-likelihood that R reports."""
        if self.family.name == "gaussian":
            objective = compute_gaussian_loglik(2 * abs(objective), len(self.y))
        elif self.family.name == "gamma":
            objective = compute_gamma_loglik(-2 * objective, self.weights.sum())
        return objective + self.loglik_constant
