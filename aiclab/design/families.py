"""The response distributions, each with its links, variance and deviance.

`eta` is the linear predictor, `mu` the mean, and `theta` the negative binomial's shape: its
variance is mu + mu² / theta.
"""

from dataclasses import dataclass
from typing import Literal, overload

import numpy as np
from scipy.special import gammaln, xlogy

from aiclab.design.links import Link, LinkName
from aiclab.errors import AiclabError, validate_choice

type FamilyName = Literal["gaussian", "gamma", "binomial", "poisson", "negbin"]

# The first link of each family is its default, as in R.
FAMILY_LINKS: dict[FamilyName, tuple[LinkName, ...]] = {
    "gaussian": ("identity", "log", "inverse"),
    "gamma": ("inverse", "log", "identity"),
    "binomial": ("logit", "probit", "cloglog", "log"),
    "poisson": ("log", "identity"),
    "negbin": ("log", "identity"),
}


@dataclass(frozen=True)
class Family:
    """A response distribution and its link."""

    name: FamilyName
    link: Link

    @property
    def title(self) -> str:
        """The model's name in a display, such as "Logistic regression"."""
        if self.is_linear:
            return "Linear model"
        if self.link.name == "logit":
            return "Logistic regression"
        title = f"{'Negative-binomial' if self.name == 'negbin' else self.name.title()} regression"
        is_usual_link = self.name in ("poisson", "negbin") and self.link.name == "log"
        return title if is_usual_link else f"{title} with the {self.link.name} link"

    @property
    def is_linear(self) -> bool:
        """Whether the model is fitted by least squares."""
        return self.name == "gaussian" and self.link.name == "identity"

    @property
    def is_continuous(self) -> bool:
        """Whether the likelihood is a density, whose variance has an estimated scale."""
        return self.name in ("gaussian", "gamma")

    @property
    def is_constrained(self) -> bool:
        """Whether the maximum may lie at a mean of 0 or 1, with a finite linear predictor."""
        edge_link = "log" if self.name == "binomial" else "identity"
        return not self.is_continuous and self.link.name == edge_link

    @property
    def has_local_maxima(self) -> bool:
        """Whether the log-likelihood is not concave, so that a fit can depend on its start."""
        if self.name == "gaussian":
            return not self.is_linear
        return self.link.name == "identity" and self.name != "poisson"

    @property
    def dispersion_parameter_count(self) -> int:
        """1 if σ, the gamma's shape or theta is estimated, and so counts towards df."""
        return int(self.name not in ("binomial", "poisson"))

    @overload
    def count_parameters(self, rank: int) -> int: ...
    @overload
    def count_parameters(self, rank: np.ndarray) -> np.ndarray: ...
    def count_parameters(self, rank: int | np.ndarray) -> int | np.ndarray:
        """Return the df of every criterion: `rank` coefficients plus the dispersion parameter."""
        return rank + self.dispersion_parameter_count

    def inverse_link(self, eta: np.ndarray) -> np.ndarray:
        """Return the mean at the linear predictor `eta`."""
        return self.link.compute_mean(eta)

    def inverse_link_derivative(self, mu: np.ndarray) -> np.ndarray:
        """Return d mu / d eta at the mean `mu`."""
        return self.link.compute_derivative(mu)

    def compute_variance(self, mu: np.ndarray, theta: float | np.ndarray = np.inf) -> np.ndarray:
        """Evaluate the variance function: the variance at weight 1 and dispersion 1."""
        match self.name:
            case "gaussian":
                return np.ones_like(mu)
            case "gamma":
                return mu**2
            case "binomial":
                return np.maximum(mu * (1 - mu), 1e-300)  # a separated fit's mu rounds to 0 or 1
        return np.maximum(mu + mu**2 / theta, 1e-300)

    def compute_information(self, mu: np.ndarray, theta: float | np.ndarray) -> np.ndarray:
        """Compute each row's Fisher information about eta, at weight 1 and dispersion 1."""
        return self.inverse_link_derivative(mu) ** 2 / self.compute_variance(mu, theta)

    def compute_unit_deviance(
        self, y: np.ndarray, mu: np.ndarray, theta: float = np.inf
    ) -> np.ndarray:
        """Compute each row's deviance from the saturated model, at weight 1."""
        if self.name == "gaussian":
            return (y - mu) ** 2
        if self.name == "gamma":
            ratio = y / mu
            return np.maximum(2 * (ratio - 1 - np.log(ratio)), 0)
        if self.name == "binomial":
            family_term = xlogy(1 - y, 1 - y) - xlogy(1 - y, 1 - mu)
        elif theta == np.inf:
            family_term = mu - y
        else:
            family_term = (y + theta) * np.log1p((mu - y) / (y + theta))
        return np.maximum(2 * (xlogy(y, y) - xlogy(y, mu) + family_term), 0)


def get_family(name: str, link: str | None = None) -> Family:
    """Validate `name` and `link`, ignoring case. If `link` is None, use the family's default."""
    if (lowercase_name := str(name).casefold()).startswith("quasi"):
        bases = [base for base in ("poisson", "binomial") if base in lowercase_name]
        options = " or ".join(f'family="{base}"' for base in bases or ("poisson", "binomial"))
        raise AiclabError(
            f'family="{name}" has no likelihood, and so no AIC. Use {options} with '
            'criterion="QAIC" and c_hat= (lesson 10).'
        )
    family_name = validate_choice("family", name, FAMILY_LINKS)
    links = FAMILY_LINKS[family_name]
    link_name = links[0] if link is None else validate_choice(f"{family_name} link", link, links)
    return Family(family_name, Link(link_name))


@overload
def compute_gaussian_loglik(rss: float, nobs: int) -> float: ...
@overload
def compute_gaussian_loglik(rss: np.ndarray, nobs: int) -> np.ndarray: ...
def compute_gaussian_loglik(rss: float | np.ndarray, nobs: int) -> float | np.ndarray:
    """Compute the log-likelihood of a least-squares fit at its maximum, σ² = `rss` / `nobs`."""
    with np.errstate(divide="ignore"):
        return -nobs / 2 * (np.log(2 * np.pi * rss / nobs) + 1)


def compute_gamma_loglik(deviance: np.ndarray, total_weight: float) -> np.ndarray:
    """Compute the log-likelihood without −Σ weight × log y, at R's estimate of the shape."""
    with np.errstate(divide="ignore", invalid="ignore"):
        shape = total_weight / deviance
        stirling_limit = np.log(shape / (2 * np.pi)) / 2 - 1 / (12 * shape)
        exact = shape * np.log(shape) - shape - gammaln(shape)  # cancels if shape is large
        return total_weight * (np.where(shape > 1e4, stirling_limit, exact) - 0.5)
