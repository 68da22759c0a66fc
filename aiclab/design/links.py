"""The link functions. Each maps the mean `mu` to the linear predictor `eta`."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit, log_ndtr, logit, ndtr, ndtri, xlog1py

type LinkName = Literal["identity", "log", "inverse", "logit", "probit", "cloglog"]

MAX_EXPONENT = 700  # exp overflows a little above this
LOG_SQRT_2_PI = np.log(2 * np.pi) / 2
SCALE_NAMES = {"identity": "response", "logit": "log-odds", "cloglog": "complementary log-log"}


@dataclass(frozen=True)
class Link:
    """A link function, with its inverse and derivative."""

    name: LinkName

    @property
    def scale_name(self) -> str:
        """The name of the coefficients' scale, such as "log-odds"."""
        return SCALE_NAMES.get(self.name, self.name)

    def compute_eta(self, mu: np.ndarray) -> np.ndarray:
        """Return the linear predictor at the mean `mu`."""
        match self.name:
            case "identity":
                return mu
            case "log":
                return np.log(mu)
            case "inverse":
                return 1 / mu
            case "logit":
                return logit(mu)
            case "probit":
                return ndtri(mu)
            case "cloglog":
                return np.log(-np.log1p(-mu))

    def compute_mean(self, eta: np.ndarray) -> np.ndarray:
        """Return the mean at the linear predictor `eta`."""
        match self.name:
            case "identity":
                return eta
            case "log":
                return np.exp(eta)
            case "inverse":
                return 1 / eta
            case "logit":
                return expit(eta)
            case "probit":
                return ndtr(eta)
            case "cloglog":
                return -np.expm1(-np.exp(np.minimum(eta, MAX_EXPONENT)))

    def compute_derivative(self, mu: np.ndarray) -> np.ndarray:
        """Return d mu / d eta at the mean `mu`."""
        match self.name:
            case "identity":
                return np.ones_like(mu)
            case "log":
                return mu
            case "inverse":
                return -(mu**2)
            case "logit":
                return mu * (1 - mu)
            case "probit":
                return np.exp(-(ndtri(mu) ** 2) / 2 - LOG_SQRT_2_PI)
            case "cloglog":
                return -xlog1py(1 - mu, -mu)

    def compute_logs(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the logs of mu, 1 − mu and d mu / d eta, accurate where mu rounds to 0 or 1."""
        match self.name:
            case "log":
                return eta, np.log(-np.expm1(eta)), eta
            case "probit":
                tail, is_negative = log_ndtr(-abs(eta)), eta < 0
                rest = np.log(1 - np.exp(tail))
                log_derivative = -(eta**2) / 2 - LOG_SQRT_2_PI
                return (
                    np.where(is_negative, tail, rest),
                    np.where(is_negative, rest, tail),
                    log_derivative,
                )
        assert self.name == "cloglog"  # `Likelihood` has a quicker formula for the logit
        eta = eta.clip(-MAX_EXPONENT, MAX_EXPONENT)
        hazard = np.exp(eta)
        return np.log(-np.expm1(-hazard)), -hazard, eta - hazard

    def compute_mean_limits(self, eta: np.ndarray, margin: np.ndarray) -> np.ndarray:
        """Map `eta` ± `margin` to the response scale: the lower limits, then the upper limits."""
        limits = eta + np.stack([-margin, margin])
        if self.name != "inverse":
            return self.compute_mean(limits)
        # 1 / eta decreases, and is unbounded on an interval that includes 0.
        return np.where(limits * eta <= 0, np.copysign(np.inf, eta), 1 / limits)[::-1]
