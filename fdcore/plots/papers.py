"""Figures of the papers' experiments and of leak studies."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from fdcore.core.checks import Ints
from fdcore.plots.decomposition import plot_modes
from fdcore.plots.features import plot_embedding
from fdcore.plots.results import plot_confusion
from fdcore.plots.search import plot_convergence, plot_orbit, plot_race
from fdcore.plots.signals import plot_waveform
from fdcore.plots.style import LEGEND_BELOW, NEUTRAL, colour, finish, label_axis, plain

if TYPE_CHECKING:
    import pandas as pd

    from fdcore.papers.leaks import LeakStudy
    from fdcore.papers.reproduction import Reproduction

LEAKY, HONEST = colour(1), colour(0)
LINE_HEIGHT, TITLE_LETTERS, SOURCE_LETTERS = 25, 44, 66
TITLE_STYLE = {"font_size": 16, "y": 1, "yanchor": "top", "pad_t": 24}


def plot_reproduction(reproduction: Reproduction, name: str) -> go.Figure:
    """Draw one of its figures, with a title that says what it was made from."""
    drawing = reproduction.drawings[name]
    figure = DRAWINGS[drawing.kind](*drawing.arguments, **drawing.options)
    title = f"{name} ({drawing.caption})" if drawing.caption else name
    return _titled(figure, title, reproduction.data_text, reproduction.quick)


def plot_accuracies(table: pd.DataFrame) -> go.Figure:
    """Draw the published accuracy of each method beside our two."""
    return _grouped_bars(table.iloc[:, :4], [NEUTRAL, LEAKY, HONEST])


def plot_leaks(study: LeakStudy, table: pd.DataFrame | None = None) -> go.Figure:
    """Draw the accuracy without and with each leak that the data allow."""
    table = study.table() if table is None else table
    figure = _grouped_bars(table.iloc[:, :3].dropna(), [HONEST, LEAKY])
    figure.add_vline(
        100 * study.chance,
        line={"color": NEUTRAL, "dash": "dot"},
        annotation={"text": "chance", "yanchor": "bottom"},
        annotation_position="top",
    )
    return _titled(figure, "Each leak alone", study.summary()["Data"], study.quick)


def plot_predictions(truth: Ints, predicted: Ints, classes: Sequence[str]) -> go.Figure:
    """Draw each test window's true and predicted class; a cross outside its ring is a miss."""
    figure = go.Figure()
    for name, labels, marker in (
        ("true", truth, {"symbol": "circle-open", "size": 12, "color": HONEST}),
        ("predicted", predicted, {"symbol": "x", "size": 6, "color": colour(3)}),
    ):
        numbers = np.arange(1, len(labels) + 1)
        figure.add_scatter(x=numbers, y=labels, name=name, mode="markers", marker=marker)
    return finish(figure, xaxis_title="Test window", yaxis=label_axis(classes) | {"title": "Class"})


def _grouped_bars(table: pd.DataFrame, colours: Sequence[str]) -> go.Figure:
    """Draw a group a row. The first column names the rows, and the others hold percentages."""
    figure, rows = go.Figure(), list(range(len(table)))
    for column, shade in zip(table.columns[1:], colours, strict=True):
        name = column.removesuffix(" (%)")
        figure.add_bar(x=table[column].tolist(), y=rows, name=name, marker_color=shade)
    figure.update_traces(orientation="h", hovertemplate="%{x:.2f}%")
    figure.update_traces(texttemplate="%{x:.1f}", textposition="outside", cliponaxis=False)
    figure.update_xaxes(title="Accuracy (%)", range=[0, 108])
    figure.update_yaxes(label_axis(table.iloc[:, 0].tolist()), autorange="reversed")
    return finish(figure, height=140 + 22 * len(table) * len(colours), legend=LEGEND_BELOW)


def _titled(figure: go.Figure, title: str, data: str, quick: bool) -> go.Figure:
    """Add a title in lines that a phone has room for."""
    small = textwrap.wrap(f"{data}, quick budget" if quick else data, SOURCE_LETTERS)
    lines = [*map(plain, textwrap.wrap(title, TITLE_LETTERS))]
    lines += [f"<sup>{plain(line)}</sup>" for line in small]
    figure.update_layout(title=TITLE_STYLE | {"text": "<br>".join(lines)})
    figure.layout.height += LINE_HEIGHT * len(lines)
    figure.layout.margin.t += LINE_HEIGHT * len(lines)
    return figure


DRAWINGS: dict[str, Callable[..., go.Figure]] = {
    "accuracies": plot_accuracies,
    "confusion": plot_confusion,
    "convergence": plot_convergence,
    "embedding": plot_embedding,
    "modes": plot_modes,
    "orbit": plot_orbit,
    "predictions": plot_predictions,
    "race": plot_race,
    "waveform": plot_waveform,
}
