"""Cautions: the reasons to distrust a result, and the checks that find them."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import chdtri

from aiclab.design.families import Family
from aiclab.design.model_frame import ModelFrame
from aiclab.errors import format_list
from aiclab.fitting.batch import PROBLEM_EXPLANATIONS

MIN_ROWS_PER_PARAMETER = 40  # below this, Burnham and Anderson advise AICc


class CautionKind(Enum):
    """The subject of a caution. Programs branch on this, never on the message."""

    DROPPED_ROWS = auto()
    INVALID_FIT = auto()
    INFINITE_AICC = auto()
    OVERDISPERSION = auto()
    NO_MEAN_ONLY_MODEL = auto()
    SMALL_SAMPLE = auto()
    UNINFORMATIVE_TERM = auto()
    TOO_MANY_MODELS = auto()
    ALIASED_COLUMNS = auto()
    SEPARATION = auto()
    BOUNDARY = auto()
    FREQUENCY_WEIGHTS = auto()


class Caution(str):
    """The message of a caution, as a string with a `kind` attribute."""

    kind: CautionKind

    def __new__(cls, kind: CautionKind, message: str) -> Self:
        caution = super().__new__(cls, message)
        caution.kind = kind
        return caution

    def __reduce__(self) -> tuple[type[Self], tuple[CautionKind, str]]:
        return type(self), (self.kind, str(self))


def check_dropped_rows(model_frame: ModelFrame) -> Iterator[Caution]:
    for note in model_frame.notes:
        yield Caution(CautionKind.DROPPED_ROWS, note)


def check_frequency_weights(nobs: int, frequency_total: int | None) -> Iterator[Caution]:
    if frequency_total:
        yield Caution(
            CautionKind.FREQUENCY_WEIGHTS,
            f"As in R, n = {nobs:,} counts rows, but the weights sum to {frequency_total:,}. If "
            "they count identical observations, AIC is correct, but AICc, BIC and c_hat need a row "
            "for each: fit data.loc[data.index.repeat(counts)], without weights.",
        )


def check_aliased_columns(coefficients: pd.Series) -> Iterator[Caution]:
    if names := list(coefficients.index[coefficients.isna()]):
        yield Caution(
            CautionKind.ALIASED_COLUMNS,
            f"Not estimated, and not counted in df: {format_list(names)}. Other columns of the "
            "model already give the same information (exact collinearity).",
        )


def check_boundary(family: Family, fitted: np.ndarray) -> Iterator[Caution]:
    """Report the `fitted` means that a constrained link holds at the edge of their range."""
    edge = int(family.name == "binomial")
    if family.is_constrained and (count := np.count_nonzero(abs(fitted - edge) < 1e-6)):
        yield Caution(
            CautionKind.BOUNDARY,
            f"The {family.link.name} link holds the fitted mean at {edge} in {count:,} of the "
            "rows, the edge of its range. The likelihood is the maximum within that range, but the "
            "intervals are too narrow and the penalty is approximate. Prefer the default link.",
        )


def check_invalid_fits(
    names: pd.Index, problem_codes: np.ndarray, scores: np.ndarray, criterion: str
) -> Iterator[Caution]:
    """Report the models with an infinite score, grouped by cause."""
    for code, (problem, explanation) in enumerate(PROBLEM_EXPLANATIONS.items(), 1):
        if affected := names[problem_codes == code].tolist():
            yield Caution(
                CautionKind.INVALID_FIT,
                f"Excluded from the ranking as {problem}: "
                f"model {format_list(affected)}. For each, {explanation}.",
            )
    if affected := names[(problem_codes == 0) & np.isinf(scores)].tolist():
        yield Caution(
            CautionKind.INFINITE_AICC,
            f"{criterion} is infinite for model {format_list(affected)}: it needs at least two "
            "more rows than parameters.",
        )


def check_mean_only_model(mean_only_position: int | None) -> Iterator[Caution]:
    if mean_only_position is None:
        yield Caution(
            CautionKind.NO_MEAN_ONLY_MODEL,
            "The set has no mean-only model, so it cannot show whether any predictor is useful.",
        )


def check_sample_size(nobs: int, max_df: int, criterion: str) -> Iterator[Caution]:
    if criterion in ("AIC", "QAIC") and nobs < MIN_ROWS_PER_PARAMETER * max_df:
        yield Caution(
            CautionKind.SMALL_SAMPLE,
            f"{criterion}c is advisable: the largest model has {nobs / max_df:.1f} rows per "
            f"parameter. Below {MIN_ROWS_PER_PARAMETER}, {criterion} tends to favour large models.",
        )


def check_model_count(model_count: int, nobs: int) -> Iterator[Caution]:
    if model_count > nobs:
        yield Caution(
            CautionKind.TOO_MANY_MODELS,
            f"{model_count:,} models is very many for {nobs:,} rows. Some will do well by chance, "
            "so treat the result as exploration.",
        )


def check_uninformative_terms(
    included: pd.DataFrame, neg2_loglik: np.ndarray, df: np.ndarray
) -> Iterator[Caution]:
    """Report the first model that is a better model plus one term that fits no better than noise.

    `included` is the model × term mask of the top models. All arguments are in ranked order.
    """
    mask = included.to_numpy()
    for i in range(1, len(mask)):
        extra_terms = mask[i] & ~mask[:i]
        is_nested = ~(mask[:i] & ~mask[i]).any(axis=1) & (extra_terms.sum(axis=1) == 1)
        threshold = chdtri(np.maximum(df[i] - df[:i], 1), 0.1)  # 90th percentile under H0
        matches = np.flatnonzero(is_nested & (neg2_loglik[:i] - neg2_loglik[i] < threshold))
        if len(matches):
            better = int(matches[0])
            yield Caution(
                CautionKind.UNINFORMATIVE_TERM,
                f"Model {included.index[i]} is model {included.index[better]} plus "
                f"{included.columns[extra_terms[better]][0]}, which may be uninformative: a "
                "noise predictor often improves the fit as much. A small Δ is no support for this "
                "term.",
            )
            return


def make_overdispersion_caution(c_hat: float, family_name: str, *, is_ranking: bool) -> Caution:
    """Build the caution for a single model, or for the largest model of a ranking."""
    if is_ranking:
        details = (
            "the largest model allows, so AIC favours too many terms and intervals are too "
            f'narrow. Rank with criterion="QAIC" and c_hat={c_hat:.2f}'
        )
    else:
        details = (
            "this model allows. A term may be missing. If the largest model shows it too, rank by "
            "QAIC with that model's c_hat"
        )
    alternative = ', or use family="negbin"' if family_name == "poisson" else ""
    return Caution(
        CautionKind.OVERDISPERSION,
        f"Overdispersion: the counts vary {c_hat:.2f} times as much as {details}{alternative}.",
    )
