"""Figures of what a model or the physical checks found."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from fdcore.machinery.signatures import SIGNATURES
from fdcore.plots.evidence import mark_colour
from fdcore.plots.results import class_bars
from fdcore.plots.style import (
    LEGEND_ABOVE,
    NEUTRAL,
    class_colours,
    finish,
    label_axis,
    plain,
)

if TYPE_CHECKING:
    from fdcore.condition.checking import Checks
    from fdcore.models.diagnosis import Diagnoses, Diagnosis

MAX_CLASSES_SHOWN = 5


def plot_votes(diagnosis: Diagnosis) -> go.Figure:
    """Mark each window at its time and probability, in the colour of the class it chose.

    Where the vote does not hold, the verdict is the title, and no probability is drawn.
    """
    holds = diagnosis.vote_holds
    times = diagnosis.window_starts + diagnosis.window_seconds / 2
    traces = []
    for index, (label, shade) in enumerate(class_colours(diagnosis.classes).items()):
        chosen = np.flatnonzero(diagnosis.window_classes == index)
        if chosen.size:
            traces.append(
                go.Scatter(
                    x=times[chosen],
                    y=100 * diagnosis.window_probabilities[chosen, index]
                    if holds
                    else 0 * chosen + index,
                    name=plain(label) + f" ({diagnosis.votes[label]:.0%})" * holds,
                    mode="markers",
                    marker={"color": shade, "size": 8},
                )
            )
    figure = finish(
        go.Figure(traces), height=320, showlegend=holds, legend=LEGEND_ABOVE, xaxis_title="Time (s)"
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


def _bars_by_file(bars: list[go.Bar], names: list[str]) -> go.Figure:
    return finish(
        go.Figure(bars).update_traces(y=list(range(len(names))), orientation="h"),
        height=max(260, 110 + 22 * len(names)),
        barmode="stack",
        legend_traceorder="normal",
        yaxis=label_axis(names) | {"autorange": "reversed"},
    )
