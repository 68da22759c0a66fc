"""Precomputes everything that the explorer can display, for payload.js to look up.

A model is identified by its mask, which has one bit for each term that is not fixed. Each array
has an element for every mask, rounded to the displayed precision so that it compresses well.
"""

import re
import zlib
from collections.abc import Collection, Iterable
from contextlib import suppress

import numpy as np

from aiclab.criteria import CRITERIA, compute_penalty
from aiclab.errors import AiclabError
from aiclab.fitting.batch import PROBLEM_EXPLANATIONS
from aiclab.results.cautions import CautionKind
from aiclab.results.ranking import Ranking
from aiclab.widgets.explorer.data_plots import DataPlots

type JsonObject = dict[str, object]

MAX_DOTS = 64  # more models than this are drawn as a histogram
MAX_COEFFICIENTS_PER_TERM = 4
MISSING_EXPONENT = 127  # marks a coefficient with no estimate, or ±∞ if its significand is ±1
MAX_LABEL_LENGTH, VISIBLE_LABEL_LENGTH = 16, 8  # on a switch of the usual size
# The statistics of the trace. `sign` is 1 if higher is better; "" stands for the criterion's name.
SCORE_WORDS, FIT_WORDS = ["better", "worse"], ["closer fit", "worse fit"]
CRITERION_TRACE = {"title": "", "key": "score", "digits": 2, "sign": -1, "words": SCORE_WORDS}
LINEAR_TRACES = [
    {"title": "Adjusted R²", "key": "adjustedR2", "digits": 4, "sign": 1, "words": SCORE_WORDS},
    {"title": "R²", "key": "r2", "digits": 4, "sign": 1, "words": FIT_WORDS},
]
GLM_TRACES = [
    {"title": "−2 log L", "key": "minus2Loglik", "digits": 2, "sign": -1, "words": FIT_WORDS}
]
LINEAR_THRESHOLD = 4  # the Δ axis is nearly linear below this value, and logarithmic above it
PROBLEM_MESSAGES = [  # indexed by problem code
    "",
    *(f"{explanation}." for explanation in PROBLEM_EXPLANATIONS.values()),
    "AICc needs 2 more rows than parameters.",
]
UNDEFINED_AICC_CODE = len(PROBLEM_MESSAGES) - 1
# The other kinds refer to the ranking's table, which the explorer does not display.
DISPLAYED_CAUTION_KINDS = {
    CautionKind.DROPPED_ROWS,
    CautionKind.OVERDISPERSION,
    CautionKind.ALIASED_COLUMNS,
    CautionKind.SEPARATION,
    CautionKind.FREQUENCY_WEIGHTS,
}


class ExplorerPayload:
    """The data for the browser: `metadata` is sent as JSON, and `packed_arrays` as bytes."""

    def __init__(self, ranking: Ranking, fixed_terms: Collection[int]) -> None:
        (self.candidates,) = ranking.groups
        self.design = design = self.candidates.design
        term_indices = range(len(design.term_labels))
        free_terms = [index for index in term_indices if index not in fixed_terms]
        self.term_bits = np.zeros(len(term_indices), int)
        self.term_bits[free_terms] = 1 << np.arange(len(free_terms))
        self.masks = self.candidates.included @ self.term_bits
        self.rankings: dict[str, Ranking] = {}
        for criterion in CRITERIA:
            with suppress(AiclabError):  # with very few rows, AICc is undefined for every model
                self.rankings[criterion] = ranking.by(criterion)

        self.data_plots = DataPlots(design, int(self.term_bits.sum()) + 1)
        self.arrays: dict[str, np.ndarray] = {}
        self._add_fit_arrays()
        self._add_coefficient_arrays()
        for criterion_ranking in self.rankings.values():
            self._add_ranking_arrays(criterion_ranking)
        self.packed_arrays = pack_arrays(self.arrays.values())

        formula_suffix = [offset.text for offset in design.formula.offsets]
        if not design.formula.has_intercept:
            formula_suffix.append("0")
        self.metadata: JsonObject = {
            "response": design.response_label,
            "formulaSuffix": formula_suffix,
            "emptyModelLabel": "Mean only" if design.formula.has_intercept else "No terms",
            "isLinear": design.family.is_linear,
            "modelCount": len(ranking),
            "fullMask": int(self.term_bits.sum()),
            "terms": [self._build_term_metadata(index) for index in term_indices],
            "criteria": {
                criterion: self._build_criterion_metadata(criterion_ranking)
                for criterion, criterion_ranking in self.rankings.items()
            },
            "hasLongNames": has_long_names(design.term_labels),
            "data": self.data_plots.build_metadata(),
            "traces": [
                CRITERION_TRACE,
                *(LINEAR_TRACES if design.family.is_linear else GLM_TRACES),
            ],
            "problemMessages": PROBLEM_MESSAGES,
            "missingExponent": MISSING_EXPONENT,
            "linearThreshold": LINEAR_THRESHOLD,
            "layout": [
                [name, array.dtype.str[1:], len(array)] for name, array in self.arrays.items()
            ],
            "footer": build_footer_text(ranking),
        }

    def _add_array(self, name: str, values: np.ndarray, dtype: str) -> None:
        """Store `values`, which are in candidate order, in an array indexed by mask."""
        self.arrays[name] = np.zeros(self.term_bits.sum() + 1, "<" + dtype)
        self.arrays[name][self.masks] = values

    def _add_fit_arrays(self) -> None:
        fits = self.candidates.fits
        minus_2_loglik = np.where(fits.problem_code, np.nan, -2 * fits.loglik)
        self._add_array("minus_2_loglik", minus_2_loglik, "f8")
        self._add_array("df", fits.df, "u2")
        if self.design.family.is_linear:
            for name, values in zip(["r2", "adj_r2"], fits.compute_r2(), strict=True):
                self._add_array(name, np.round(1e4 * values), "f4")

    def _add_coefficient_arrays(self) -> None:
        """Add the displayed coefficients, and the fitted values that all of them give."""
        candidates = self.candidates
        columns = [
            column
            for term_index in range(len(self.term_bits))
            for column in self._get_term_columns(term_index)[:MAX_COEFFICIENTS_PER_TERM]
        ]
        # Batches bound the memory: a factor with many levels makes the full matrix large.
        batch_count = 1 + len(candidates) * len(self.design.column_names) // 2**22
        batches = np.array_split(np.arange(len(candidates)), batch_count)
        results = []
        for batch in batches:
            fits = candidates.fit_with_coefficients(batch)
            fitted = self.data_plots.compute_fitted(fits.coefficients)
            results.append(
                (
                    fits.limit_coefficients[:, columns],
                    self.data_plots.encode_positions(fitted),
                    self.data_plots.compute_residual_limits(fitted),
                )
            )
        coefficients, positions, limits = map(np.concatenate, zip(*results, strict=True))
        self._add_array("residual limit", limits, "f4")
        position_type = "u1" if self.data_plots.max_position < 256 else "u2"
        for row, values in enumerate(positions.T):
            self._add_array(f"fitted {row}", values, position_type)
        coefficients[candidates.fits.problem_code > 0] = np.nan
        for column, values in zip(columns, coefficients.T, strict=True):
            significands, exponents = encode_decimals(values)
            self._add_array(f"significand {column}", significands, "i2")
            self._add_array(f"exponent {column}", exponents, "i1")

    def _add_ranking_arrays(self, ranking: Ranking) -> None:
        criterion, fit_codes = ranking.criterion, self.candidates.fits.problem_code
        ranks = np.argsort(ranking.order)  # 0-based, in candidate order
        score_codes = np.where(np.isfinite(ranking.scores)[ranks], 0, UNDEFINED_AICC_CODE)
        self._add_array(f"{criterion} problem", np.where(fit_codes, fit_codes, score_codes), "i1")
        self._add_array(f"{criterion} rank", ranks, "u2")
        self._add_array(f"{criterion} weight", np.round(1000 * ranking.weights[ranks]), "u2")

    def _get_term_columns(self, term_index: int) -> list[int]:
        return np.flatnonzero(self.design.column_terms == term_index).tolist()

    def _build_term_metadata(self, term_index: int) -> JsonObject:
        """`addMask` includes the terms that this one requires, and `dropMask` its dependents."""
        label, required = self.design.term_labels[term_index], self.design.required_terms
        dependents = [index for index, terms in enumerate(required) if term_index in terms]
        columns = self._get_term_columns(term_index)

        def format_column_label(column: int) -> str:
            name = self.design.column_names[column]
            return "slope" if name == label else "".join(re.findall(r"\[.*?\]", name))

        return {
            "label": label,
            "bit": int(self.term_bits[term_index]),
            "addMask": int(self.term_bits[[term_index, *required[term_index]]].sum()),
            "dropMask": int(self.term_bits[[term_index, *dependents]].sum()),
            "columns": [
                [column, format_column_label(column)]
                for column in columns[:MAX_COEFFICIENTS_PER_TERM]
            ],
            "omittedColumnCount": len(columns[MAX_COEFFICIENTS_PER_TERM:]),
        }

    def _build_criterion_metadata(self, ranking: Ranking) -> JsonObject:
        fits, has_score = self.candidates.fits, np.isfinite(ranking.scores)
        penalties = compute_penalty(ranking.criterion, np.arange(fits.df.max() + 1), ranking.nobs)
        minus_2_loglik = -2 * fits.loglik[ranking.order][has_score]
        masks = self.masks[ranking.order]
        # The bars' axis is truncated: −2 log L can be negative, or far larger than its range.
        bar_min = minus_2_loglik.min()
        bar_max = min(ranking.scores[has_score][-1], minus_2_loglik.max() + 10 * fits.df.max())
        margin = max((bar_max - bar_min) / 8, 1)
        return {
            "bestMask": int(masks[0]),
            "minScore": float(ranking.scores[0]),
            "penalties": [float(value) if np.isfinite(value) else None for value in penalties],
            "barRange": [float(np.floor(bar_min - margin)), float(bar_max + margin / 8)],
        } | build_number_line(ranking.criterion, ranking.delta[has_score], masks[has_score])


def has_long_names(labels: Collection[str]) -> bool:
    """Whether a switch of the usual size would cut a label short, or make two look alike."""
    prefixes = {label[:VISIBLE_LABEL_LENGTH] for label in labels}
    return len(prefixes) < len(labels) or any(len(label) > MAX_LABEL_LENGTH for label in labels)


def build_footer_text(ranking: Ranking) -> str:
    """Describe the family, the weights and the row count, followed by any cautions."""
    model_frame = ranking.model_frame
    family = model_frame.family
    clauses = [family.title]
    if model_frame.response.success_label:
        clauses.append(f"for the chance that {model_frame.response.success_label}")
    if not family.is_linear:
        clauses.append(f"on the {family.link.scale_name} scale")
    if model_frame.weights_name:
        clauses.append(f"weighted by {model_frame.weights_name}")
    cautions = [caution for caution in ranking.cautions if caution.kind in DISPLAYED_CAUTION_KINDS]
    return " ".join([f"{', '.join(clauses)}; n = {ranking.nobs:,}.", *cautions])


def compute_delta_limit(deltas: np.ndarray) -> float:
    """Compute the upper limit of an axis for the finite, ascending `deltas`."""
    return max(1.03 * float(deltas[-1]), 6.0)


def build_number_line(criterion: str, deltas: np.ndarray, masks: np.ndarray) -> JsonObject:
    """Lay out the Δ axis, with a dot for each model or a histogram for over `MAX_DOTS`."""
    delta_limit = compute_delta_limit(deltas)
    axis_length = np.log1p(delta_limit / LINEAR_THRESHOLD)

    def normalize_delta(delta: float | np.ndarray) -> np.ndarray:
        return np.asarray(np.log1p(delta / LINEAR_THRESHOLD) / axis_length)

    ticks = [0, 2, 4]
    for tick in (digit * 10**exponent for exponent in range(1, 12) for digit in (1, 2, 5)):
        if normalize_delta(ticks[-1]) + 0.035 * len(f"{tick:,}") < normalize_delta(tick) <= 1:
            ticks.append(tick)
    dots: list[list[int]] = []
    bins: list[list[float]] = []
    if len(deltas) <= MAX_DOTS:
        last_positions = np.full(4, -1.0)  # each dot goes in the lowest row where it has no overlap
        for mask, position in zip(masks.tolist(), normalize_delta(deltas), strict=True):
            is_free = position - last_positions > 0.013
            row = int(is_free.argmax() if is_free.any() else last_positions.argmin())
            last_positions[row] = position
            dots.append([mask, row])
        legend = "Each dot is a model"
    else:
        counts, edges = np.histogram(normalize_delta(deltas), 96, (0, 1))
        edges = LINEAR_THRESHOLD * np.expm1(edges * axis_length)
        heights = 0.06 + 0.94 * np.sqrt(counts / counts.max())
        best_masks = masks[(counts.cumsum() - counts).clip(max=len(masks) - 1)]
        columns = [edges[:-1], edges[1:], heights, best_masks]
        bins = np.column_stack(columns)[counts > 0].round(4).tolist()
        legend = "Taller bars hold more models"
    tie_summary = f"With Δ below 2: {(deltas < 2).sum():,} of {len(deltas):,}"
    return {
        "deltaLimit": delta_limit,
        "ticks": [[tick, f"{tick:,}"] for tick in ticks],
        "dots": dots,
        "bins": bins,
        "caption": f"Δ{criterion}, stretched near 0. {legend}. {tie_summary}.",
    }


def encode_decimals(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return 4-digit significands and exponents: a value is significand × 10 ** exponent."""
    infinite_signs = np.where(np.isinf(values), np.sign(values), 0)
    representable = np.isfinite(values) & (np.abs(values) < 1e120)
    values = np.where(representable & (np.abs(values) > 1e-120), values, 0)
    # Dividing by 0.99995 gives 9.9996 the exponent of 10.00, to which it rounds.
    exponents = np.floor(np.log10(np.where(values == 0, 1, np.abs(values)) / 0.99995)) - 3
    significands = np.round(values / 10**exponents) + infinite_signs
    return significands, np.where(representable, exponents, MISSING_EXPONENT)


def pack_arrays(arrays: Iterable[np.ndarray]) -> bytes:
    """Byte-shuffle each array (all first bytes, then all second bytes, ...), and deflate them."""
    planes = (array.view(np.uint8).reshape(len(array), -1).T.tobytes() for array in arrays)
    return zlib.compress(b"".join(planes), level=1)
