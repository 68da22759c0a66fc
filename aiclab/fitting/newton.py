"""Newton's method with step halving, for a batch of GLMs."""

from typing import NamedTuple, Protocol, Self

import numpy as np

from aiclab.fitting.likelihood import Likelihood

MAX_ITERATIONS = 200
MAX_STEP_HALVINGS = 40
MAX_TRIAL_STEP_HALVINGS = 4
MIN_GAIN_FRACTION = 0.25  # Armijo's condition, which stops Fisher scoring from oscillating
MAX_STEP_MULTIPLE = 8  # the longest step under separation, relative to the Newton step


class Basis(Protocol):
    """The columns of each model in a batch. Coefficients are relative to these columns."""

    def combine_columns(self, coefficients: np.ndarray) -> np.ndarray:
        """Return the linear predictors without the offset, model × row."""

    def compute_step(
        self, score: np.ndarray, curvature: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the Newton step, and its squared decrement: twice the predicted gain."""

    def select_models(self, mask: np.ndarray) -> Self:
        """Return the basis of the models in `mask`."""


class GlmSolution(NamedTuple):
    """One array element or row for each model."""

    objective: np.ndarray  # see `Likelihood`
    coefficients: np.ndarray
    theta: np.ndarray
    converged: np.ndarray


# A step that overflows or leaves the link's domain is halved, so its warnings are noise.
@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def maximize_likelihood(
    likelihood: Likelihood,
    basis: Basis,
    initial_coefficients: np.ndarray,
    initial_theta: float | np.ndarray,
    trial_iterations: int | None = None,
    tolerance_factor: float = 1.0,
) -> GlmSolution:
    """Iterate until each model converges, or cannot be improved.

    A caller that has a fallback passes `trial_iterations`, to replace `MAX_ITERATIONS`. A model
    then also fails at once if its start is poor or its step is far too long.
    """
    max_iterations = trial_iterations or MAX_ITERATIONS
    model_count, estimates_theta = len(initial_coefficients), likelihood.estimates_theta
    active, theta = np.arange(model_count), np.full((model_count, 1), initial_theta)
    coefficients, is_rejected = initial_coefficients, np.zeros(model_count, bool)
    eta = basis.combine_columns(coefficients) + likelihood.offset
    evaluation = likelihood.evaluate_fit(eta, theta)
    objective = evaluation.objective
    solution = GlmSolution(*map(np.empty_like, (objective, coefficients, objective, is_rejected)))
    can_extrapolate = not (likelihood.family.is_continuous or likelihood.family.is_constrained)
    previous_decrement = np.full(model_count, np.nan)
    for iteration in range(max_iterations + 1):
        objective, score, curvature, log_theta_step, theta_decrement = evaluation
        if trial_iterations:  # far from the maximum, the derivatives may be only rounding error
            is_failed = is_rejected | ~(objective > likelihood.min_trial_objective)
            objective[is_failed], curvature[is_failed] = np.nan, 1
        step, decrement = basis.compute_step(score, curvature)
        tolerance, rounding_error = likelihood.compute_tolerances(objective)
        # Under separation this test passes too, as the likelihood approaches its limit.
        # A singular Hessian can give a large negative decrement.
        converged, gain = abs(decrement) < tolerance_factor * tolerance, decrement / 2
        if estimates_theta:
            converged &= theta_decrement < 100 * tolerance
            gain = gain + theta_decrement / 2
            rounding_error += 1e-14 * theta[:, 0] * likelihood.weights.sum()
        is_valid = np.isfinite(objective + decrement)
        is_unbounded = estimates_theta and theta[:, 0] > likelihood.max_theta
        is_done = converged | is_unbounded | is_rejected | ~is_valid | (iteration == max_iterations)
        if is_done.any():
            # The last step is so small that its gain is known without an evaluation.
            is_last, done = converged & is_valid, active[is_done]
            solution.objective[done] = np.where(is_last, objective + gain, objective)[is_done]
            solution.coefficients[done], solution.theta[done] = (
                coefficients[is_done],
                theta[is_done, 0],
            )
            solution.coefficients[active[is_last]] += step[is_last]
            solution.theta[active[is_last]] *= np.exp(log_theta_step[is_last, 0])
            solution.converged[done] = ((converged | is_unbounded) & is_valid)[is_done]
            if is_done.all():
                break
            basis = basis.select_models(is_active := ~is_done)
            active, coefficients, eta, theta, objective = (
                array[is_active] for array in (active, coefficients, eta, theta, objective)
            )
            step, log_theta_step, decrement, rounding_error = (
                array[is_active] for array in (step, log_theta_step, decrement, rounding_error)
            )
        # Under separation each Newton step divides the decrement by e, so take several at once.
        is_diverging = abs(np.e * decrement / previous_decrement[active] - 1) < 0.02
        previous_decrement[active] = decrement
        if can_extrapolate and is_diverging.any():
            remaining_steps = np.log(abs(decrement[is_diverging, None]) / tolerance)
            step[is_diverging] *= remaining_steps.clip(1, MAX_STEP_MULTIPLE)
        new_eta, new_theta = eta + basis.combine_columns(step), theta * np.exp(log_theta_step)
        evaluation = likelihood.evaluate_fit(new_eta, new_theta)
        for _ in range(MAX_TRIAL_STEP_HALVINGS if trial_iterations else MAX_STEP_HALVINGS):
            min_gain = MIN_GAIN_FRACTION * decrement - rounding_error
            if not (is_rejected := ~(evaluation.objective - objective >= min_gain)).any():
                break
            for array in (step, log_theta_step, decrement):
                array[is_rejected] /= 2
            new_eta[is_rejected] = (eta[is_rejected] + new_eta[is_rejected]) / 2
            new_theta = theta * np.exp(log_theta_step)
            retry = likelihood.evaluate_fit(new_eta[is_rejected], new_theta[is_rejected])
            for array, values in zip(evaluation, retry, strict=True):
                array[is_rejected] = values
        coefficients, eta, theta = coefficients + step, new_eta, new_theta
    return solution
