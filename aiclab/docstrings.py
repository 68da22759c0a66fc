"""The numpydoc entries of the parameters that several public functions share."""

import re
from collections.abc import Callable
from textwrap import indent

PARAMETERS = {
    "formula": """\
formula : str
    A model formula in R's notation, such as ``"N ~ AR + DEc"``. ``.`` stands for all other
    columns, ``a * b`` for two terms and their interaction, and ``1`` for the intercept.""",
    "data": """\
data : pandas.DataFrame or dict of columns
    One row for each observation. Rows with a missing value in a column that is used are left
    out, once for all the models. `data` is never modified.""",
    "family": """\
family : {"gaussian", "binomial", "poisson", "negbin", "gamma"}, default "gaussian"
    The distribution of the response: continuous, yes/no, counts, overdispersed counts, or
    positive and skewed.""",
    "link": """\
link : str, optional
    The link function. The default is the family's first, as in R. Gaussian: "identity", "log" or
    "inverse". Binomial: "logit", "probit", "cloglog" or "log". Poisson and negative binomial:
    "log" or "identity". Gamma: "inverse", "log" or "identity".""",
    "weights": """\
weights : str, optional
    The name of a column of prior weights, or of the numbers of trials for a binomial
    proportion. Rows of weight zero are left out.""",
    "criterion": """\
criterion : {"AIC", "AICc", "BIC"}, default "AIC"
    The information criterion. Lower is better. Where `c_hat` is accepted, so are "QAIC" and
    "QAICc".""",
    "c_hat": """\
c_hat : float, optional
    The overdispersion that QAIC and QAICc need, usually the ``c_hat`` of the largest model.""",
    "interval": """\
interval : {"confidence", "prediction"}, optional
    Add limits for the mean response or, in a linear model, for one new observation. If the
    model has weights, a prediction interval reads them from the same column of `data`.""",
    "level": """\
level : float, default 0.95
    The confidence level, between 0 and 1.""",
    "ax": """\
ax : matplotlib.axes.Axes, optional
    The axes to draw on. By default a new figure is created.""",
}
PLACEHOLDER = re.compile(r"(?m)^( *)\{(\w+)\}$")


def fill_docstring[Documented: Callable[..., object]](documented: Documented) -> Documented:
    """Replace each docstring line of the form ``{name}`` with that entry of `PARAMETERS`."""
    documented.__doc__ = PLACEHOLDER.sub(
        lambda match: indent(PARAMETERS[match[2]], match[1]), documented.__doc__ or ""
    )
    return documented
