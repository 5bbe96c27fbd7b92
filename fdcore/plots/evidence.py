"""Figures of the physical evidence: envelope spectra, kurtograms and gear spectra."""

from itertools import cycle

import numpy as np
import plotly.graph_objects as go

from fdcore.condition.gear_check import MESH_HARMONICS, SIDEBANDS, GearCheck
from fdcore.core.checks import Floats
from fdcore.machinery.demodulation import MARKED_HARMONICS, EnvelopeSpectrum
from fdcore.machinery.kurtogram import Kurtogram
from fdcore.plots.signals import harmonic_teeth
from fdcore.plots.style import (
    LEGEND_ABOVE,
    colour,
    comb_lines,
    finish,
    label_axis,
    mark_colour,
    thinned_line,
)

SIDEBAND_SYMBOLS = ("circle-open", "diamond-open", "square-open")


def plot_envelope_spectrum(spectrum: EnvelopeSpectrum) -> go.Figure:
    """Draw the spectrum over a comb of harmonics for each mark, which the legend switches."""
    reach = (MARKED_HARMONICS + 0.3) * max(spectrum.marks.values(), default=np.inf)
    shown = spectrum.amplitudes[: max(2, np.searchsorted(spectrum.frequencies, reach))]
    top = 1.08 * shown.max() or 1.0
    figure = go.Figure()
    for name, fundamental in spectrum.marks.items():
        teeth, shade = harmonic_teeth(name, fundamental), mark_colour(name)
        figure.add_trace(comb_lines(f"{name}, {fundamental:.1f} Hz", teeth, 0, top, shade))
    figure.add_trace(_spectrum_line(shown, spectrum.frequencies[1]))
    return finish(
        figure,
        legend=LEGEND_ABOVE,
        xaxis_title=f"Envelope frequency (Hz), from the band {spectrum.origin}",
        xaxis_range=[0, spectrum.frequencies[shown.size - 1]],
        yaxis_title=spectrum.unit,
        yaxis_range=[0, 1.04 * top],
    )


def plot_kurtogram(kurtogram: Kurtogram) -> go.Figure:
    """Draw each level's bands as a row of cells, and outline the most impulsive."""
    counts = [level.size for level in kurtogram.levels]
    cells, nyquist = np.lcm.reduce(counts), kurtogram.sample_rate / 2
    figure = go.Figure(
        go.Heatmap(
            z=[np.repeat(level, cells // level.size) for level in kurtogram.levels],
            x=np.linspace(0, nyquist, cells + 1),
            colorscale="Viridis",
            colorbar_title={"text": "Spectral kurtosis", "side": "right"},
            hovertemplate="%{x:.0f} Hz<br>Spectral kurtosis %{z:.2f}<extra></extra>",
        )
    )
    low, high = kurtogram.band
    row = counts.index(round(nyquist / (high - low)))
    outline = {"color": colour(3), "width": 3}
    figure.add_shape(type="rect", x0=low, x1=high, y0=row - 0.5, y1=row + 0.5, line=outline)
    widths = [f"{nyquist / count:.0f}" for count in counts]
    return finish(
        figure,
        xaxis_title="Frequency (Hz)",
        yaxis=label_axis(widths) | {"title": "Band width (Hz)", "autorange": "reversed"},
    )


def plot_gear_spectrum(check: GearCheck) -> go.Figure:
    """Draw the spectrum with the mesh harmonics, and the sidebands of shafts that stand out."""
    top = 1.5 * check.amplitudes.max() or 1.0
    amplitudes = np.maximum(check.amplitudes, 1e-5 * top)
    bottom = np.quantile(amplitudes, 0.02) / 2
    figure = go.Figure()
    for pair, mesh in enumerate(check.meshes, start=1):
        teeth = harmonic_teeth(f"mesh {pair}", mesh)[: MESH_HARMONICS.size]
        figure.add_trace(
            comb_lines(f"mesh {pair}, {mesh:.0f} Hz", teeth, bottom, top, colour(pair))
        )
    for index, symbol in zip(check.standing_out, cycle(SIDEBAND_SYMBOLS)):
        shaft = check.shafts[index]
        centres = np.outer(check.meshes[max(index - 1, 0) : index + 1], MESH_HARMONICS)
        sidebands = np.add.outer(centres, SIDEBANDS * shaft.frequency).ravel()
        figure.add_scatter(
            x=sidebands,
            y=np.interp(sidebands, check.frequencies, amplitudes, left=np.nan, right=np.nan),
            mode="markers",
            marker={"color": colour(3), "size": 6, "symbol": symbol},
            name=f"sidebands of the {shaft.name}",
            hovertemplate="%{x:.1f} Hz<extra></extra>",
        )
    figure.add_trace(_spectrum_line(amplitudes, check.frequencies[1]))
    return finish(
        figure,
        legend=LEGEND_ABOVE,
        xaxis={"title": "Frequency (Hz)", "range": [0, check.frequencies[-1]]},
        yaxis={"title": "Amplitude (signal units)", "type": "log", "dtick": 1},
        yaxis_range=np.log10([bottom, 1.5 * top]),
    )


def _spectrum_line(amplitudes: Floats, step: float) -> go.Scatter:
    hover = "%{x:.1f} Hz<br>%{y:.3g}<extra></extra>"
    return thinned_line(
        amplitudes,
        dx=step,
        line_color=colour(0),
        line_width=1.4,
        showlegend=False,
        hovertemplate=hover,
    )
