"""Time-frequency images."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from fdcore.core.errors import InputError
from fdcore.plots.style import finish
from fdcore.signal.spectra import decibels
from fdcore.signal.time_frequency import TimeFrequency

DECIBEL_SPAN = 40
MAX_COLUMNS = 500


def plot_images(images: Sequence[TimeFrequency], *, columns: int = 1) -> go.Figure:
    """Draw images of one signal in a grid. They share their axes and their colour scale."""
    if any(image.values.size != image.frequencies.size * image.times.size for image in images):
        raise InputError("Only the image of one signal can be drawn. Transform that signal alone.")
    n_rows = -(-len(images) // columns)
    figure = make_subplots(
        n_rows,
        columns,
        shared_xaxes="all",
        shared_yaxes="all",
        horizontal_spacing=0.03,
        vertical_spacing=0.2 / n_rows,
        subplot_titles=[image.title for image in images],
        x_title="Time (s)",
        y_title="Frequency (Hz)",
    )
    for number, image in enumerate(images):
        # Long images keep each stretch's highest value, so that no impact is lost.
        starts = np.arange(0, len(image.times), -(-len(image.times) // MAX_COLUMNS))
        peaks = np.maximum.reduceat(image.values.reshape(-1, len(image.times)), starts, axis=1)
        heatmap = go.Heatmap(
            x=image.times[starts], y=image.frequencies, z=decibels(peaks), coloraxis="coloraxis"
        )
        figure.add_trace(heatmap, row=number // columns + 1, col=number % columns + 1)
    top = max(float(trace.z.max()) for trace in figure.data)
    scale = {"colorscale": "Viridis", "cmin": top - DECIBEL_SPAN, "cmax": top}
    figure.update_annotations(font_size=13)
    return finish(figure, height=100 + 250 * n_rows, coloraxis=scale, coloraxis_colorbar_title="dB")
