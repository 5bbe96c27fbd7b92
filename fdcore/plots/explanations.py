"""The bands that a model's answer rests on."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from fdcore.plots.signals import plot_spectrum
from fdcore.plots.style import colour, plain

if TYPE_CHECKING:
    from fdcore.models.explanation import Explanation

# The axis spans at least this fall of the probability, so that noise does not fill the figure.
LEAST_SPAN = 0.2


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
