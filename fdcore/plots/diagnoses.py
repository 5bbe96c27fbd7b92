"""Figures of what a model or the physical checks found."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from fdcore.machinery.signatures import SIGNATURES
from fdcore.plots.results import class_bars
from fdcore.plots.signals import plot_spectrum
from fdcore.plots.style import (
    LEGEND_ABOVE,
    NEUTRAL,
    class_colours,
    colour,
    finish,
    label_axis,
    mark_colour,
    plain,
)

if TYPE_CHECKING:
    from fdcore.condition.checking import Checks
    from fdcore.models.diagnosis import Diagnoses, Diagnosis
    from fdcore.models.explanation import Explanation

MAX_CLASSES_SHOWN = 5
# The importance's axis spans at least this fall of the probability, so that noise does not fill it.
LEAST_SPAN = 0.2


def plot_votes(diagnosis: Diagnosis) -> go.Figure:
    """Mark each window at its time and probability, in the colour of the class it chose.

    Where the vote does not hold, the verdict is the title, and no probability is drawn.
    """
    holds = diagnosis.vote_holds
    times = diagnosis.window_starts + diagnosis.window_seconds / 2
    figure = finish(
        go.Figure(), height=320, showlegend=holds, legend=LEGEND_ABOVE, xaxis_title="Time (s)"
    )
    for index, (label, shade) in enumerate(class_colours(diagnosis.classes).items()):
        chosen = np.flatnonzero(diagnosis.window_probabilities.argmax(axis=1) == index)
        percents = 100 * diagnosis.window_probabilities[chosen, index]
        if chosen.size:
            figure.add_scatter(
                x=times[chosen],
                y=percents if holds else np.full(chosen.size, index),
                name=plain(label) + (f" ({diagnosis.votes[label]:.0%})" if holds else ""),
                mode="markers",
                marker={"color": shade, "size": 8},
            )
    if holds:
        return figure.update_yaxes(title="Probability of the vote (%)", range=[0, 104])
    return figure.update_layout(
        title=plain(diagnosis.verdict.text),
        margin_t=50,
        yaxis=label_axis(diagnosis.classes) | {"title": "Unreliable guess of each window"},
    )


def plot_probabilities(diagnosis: Diagnosis) -> go.Figure:
    """Draw the likeliest classes."""
    chances = diagnosis.probabilities
    labels = sorted(chances, key=chances.__getitem__, reverse=True)[:MAX_CLASSES_SHOWN]
    likeliest = {label: chances[label] for label in labels}
    return class_bars(likeliest, diagnosis.classes, "Mean probability")


def plot_batch(batch: Diagnoses) -> go.Figure:
    """Divide a bar for each file among its windows' classes, or write its verdict on a grey one."""
    diagnoses = batch.found
    bars = [
        go.Bar(
            x=[100 * diagnosis.votes[label] * diagnosis.vote_holds for diagnosis in diagnoses],
            name=plain(label),
            marker_color=shade,
        )
        for label, shade in class_colours(diagnoses[0].classes if diagnoses else ()).items()
    ]
    verdicts = go.Bar(
        x=[None if diagnosis.vote_holds else 100 for diagnosis in diagnoses],
        text=[plain(diagnosis.verdict.text) for diagnosis in diagnoses],
        marker_color=NEUTRAL,
        hoverinfo="text",
        showlegend=False,
    )
    figure = _bars_by_file([*bars, verdicts], [diagnosis.name for diagnosis in diagnoses])
    return figure.update_xaxes(title="Share of windows (%)", range=[0, 100])


def plot_checks(batch: Checks) -> go.Figure:
    """Draw how deep the lines of each file's named or suspected fault are."""
    checks = [check.bearing_check for check in batch.found]
    bars = [
        go.Bar(
            x=[
                100 * check.families[fault].depth
                if check and fault in (check.fault, check.suspected)
                else 0
                for check in checks
            ],
            marker={
                "color": mark_colour(signature.title),
                "opacity": [1 if check and check.fault else 0.4 for check in checks],
            },
            name=signature.title,
        )
        for fault, signature in SIGNATURES.items()
        if not signature.in_healthy
    ]
    figure = _bars_by_file(bars, [check.name for check in batch.found])
    return figure.update_xaxes(title="Modulation depth (%), pale where only suspected")


def plot_explanation(explanation: Explanation) -> go.Figure:
    """Draw the importance over the first channel's spectrum, on a logarithmic frequency axis."""
    edges, importance = explanation.edges, 100 * explanation.importance
    low, high = edges[1] / 2, edges[-1]
    figure = plot_spectrum(
        explanation.recording, channel=0, frequency_range=(low, high), decibels=True, marks=True
    )
    figure.add_scatter(
        x=np.repeat(edges.clip(low), 2)[1:-1],
        y=np.repeat(importance, 2),
        yaxis="y2",
        mode="lines",
        fill="tozeroy",
        line_color=colour(3),
        name=f"Importance for {plain(explanation.label)}",
    )
    top = 1.05 * max(importance.max(), 100 * LEAST_SPAN)
    axis = {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"}
    axis |= {"title": "Fall in probability (points)", "range": [min(importance.min(), 0), top]}
    figure.update_xaxes(type="log", range=np.log10([low, high]), dtick=1)
    return figure.update_layout(yaxis2=axis, height=440, margin_r=60)


def _bars_by_file(bars: list[go.Bar], names: list[str]) -> go.Figure:
    return finish(
        go.Figure(bars).update_traces(y=list(range(len(names))), orientation="h"),
        height=max(260, 110 + 22 * len(names)),
        barmode="stack",
        legend_traceorder="normal",
        yaxis=label_axis(names) | {"autorange": "reversed"},
    )
