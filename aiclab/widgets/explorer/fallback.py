"""The explorer's static output, for viewers that run no script."""

from collections.abc import Collection

import numpy as np
from markupsafe import Markup

from aiclab.results.ranking import Ranking
from aiclab.widgets._toolkit.axis import Axis
from aiclab.widgets._toolkit.chart import Chart
from aiclab.widgets._toolkit.html import (
    build_readout,
    build_readout_grid,
    build_stack,
    build_table,
    format_number,
)
from aiclab.widgets.explorer.payload import compute_delta_limit

TOP_MODEL_COUNT = 5


def build_fallback(ranking: Ranking, selected_terms: Collection[str]) -> Markup:
    """Build the selected model's readouts, its position on the Δ axis, and the top models."""
    criterion, included = ranking.criterion, ranking.included
    statistics, term_masks = ranking.compute_statistics(), included.to_numpy(bool)
    selected_index = int((term_masks == included.columns.isin(selected_terms)).all(axis=1).argmax())

    def format_row(index: int) -> list[str]:
        terms = " + ".join(included.columns[term_masks[index]]) or "no terms"
        scores = [format_number(statistics[key][index]) for key in (criterion, "delta")]
        return [f"{index + 1:,}. {terms}", str(statistics["df"][index]), *scores]

    readouts = [
        build_readout(label, format_number(statistics[key][selected_index], digits))
        for label, key, digits in [
            (criterion, criterion, 2),
            (f"Δ{criterion}", "delta", 2),
            ("Adjusted R²", "adj_r2", 4),
        ]
        if key in statistics
    ]
    indices = sorted({*range(min(len(ranking), TOP_MODEL_COUNT)), selected_index})
    table = build_table(
        ["Rank and terms", "df", criterion, "Δ"],
        map(format_row, indices),
        highlighted_rows=[indices.index(selected_index)],
        first_column_percent=46,
    )
    chart = build_delta_chart(ranking, selected_index)
    return build_stack(build_readout_grid(*readouts), chart, table)


def build_delta_chart(ranking: Ranking, selected_index: int) -> Chart:
    deltas = ranking.delta[np.isfinite(ranking.delta)]
    limit = compute_delta_limit(deltas)
    chart = Chart(
        f"The models on a line of Δ{ranking.criterion}",
        Axis(f"Δ{ranking.criterion}", -limit / 60, limit),
        Axis("", 0, 1, {}),
        size=(640, 124),
    )
    chart.add_rectangles(0, 0, 2, 1, "green", opacity=0.3, label="Δ below 2")
    chart.add_rectangles(2, 0, 4, 1, "green", opacity=0.12, label="2 to 4")
    distinct_deltas = np.unique(np.round(deltas / limit * 200)) * limit / 200
    chart.add_points(distinct_deltas, 0.4, "grey", label="Models")
    return chart.add_points(
        ranking.delta[selected_index], 0.4, "blue", shape="diamond", radius=7, label="This model"
    )
