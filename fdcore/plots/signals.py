"""Waveforms, spectra and spectrograms.

Each figure takes a recording, and shows a row for each channel, or a data set, and shows a
row for each class with its first recording. Long lines are thinned to their extremes, so a
narrower `time_range` or `frequency_range` brings detail back.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from fdcore.core.checks import Floats
from fdcore.core.errors import InputError
from fdcore.data.channels import ChannelChoice, pick_channels
from fdcore.data.dataset import Dataset
from fdcore.data.recording import Recording
from fdcore.data.spectrum import (
    ChannelSpectrum,
    SpectrumPanel,
    channel_spectrum,
    expected_lines,
)
from fdcore.machinery.demodulation import MARKED_HARMONICS
from fdcore.machinery.tracking import FRAME_TURNS, SpeedTrack
from fdcore.plots.style import (
    LEGEND_ABOVE,
    LEGEND_BELOW,
    NEUTRAL,
    Range,
    colour,
    comb_lines,
    finish,
    mark_colour,
    plain,
    thinned_line,
)
from fdcore.signal import spectra
from fdcore.signal.resampling import BAND_LIMIT

if TYPE_CHECKING:
    from fdcore.data.readers.contents import FileInfo

MAX_ROWS = 16
ROW_HEIGHT = 120
DECIBEL_SPAN = 70
ORDER_TITLE = "Order (cycles a turn)"


@dataclass(frozen=True)
class _Row:
    """The stretch of one signal to draw. Without a known rate, time is counted in samples."""

    title: str
    signal: Floats
    rate: float
    start: float
    recording: Recording
    channel: int


def plot_waveform(
    data: Recording | Dataset, *, channel: ChannelChoice = None, time_range: Range = None
) -> go.Figure:
    rows = _rows(data, channel, time_range)
    traces = [
        thinned_line(row.signal, x0=row.start, dx=1 / row.rate, line_color=colour(index))
        for index, row in enumerate(rows)
    ]
    titles = [row.title for row in rows]
    time_title, _ = _axis_titles(rows[0])
    return _remarked(data, _stacked(titles, traces, time_title, "Amplitude (sensor units)"))


def plot_spectrum(
    data: Recording | Dataset,
    *,
    channel: ChannelChoice = None,
    time_range: Range = None,
    frequency_range: Range = None,
    decibels: bool = False,
    quantity: str | None = None,
    orders: bool = False,
    marks: bool | Mapping[str, float] = False,
    reference: Recording | None = None,
) -> go.Figure:
    """Draw amplitude spectra, in which a sine of height A reads A.

    Args:
        data: A recording, for a row a channel, or a data set, for a row a class.
        channel: The channels to draw, by name or index.
        time_range: The part of the signal to use, as (from, to) in seconds.
        frequency_range: The part of the axis to draw, as (from, to).
        decibels: Whether to draw levels in dB.
        quantity: "acceleration" or "velocity". A channel with no unit is taken to hold
            acceleration.
        orders: Whether the axis counts cycles a turn, in which case a changing speed is tracked.
        marks: True for the machine's expected lines, or names with their Hz.
        reference: A recording with the same channels, to draw behind at its own speed.
    """
    rows = _rows(data, channel, time_range)
    spectrum = partial(channel_spectrum, quantity=quantity, orders=orders)
    panels = []
    for row in rows:
        first = round(row.start * row.rate)
        shown = spectrum(row.recording, row.channel, slice(first, first + len(row.signal)))
        behind = None
        if reference:
            if len(reference.signals) != len(row.recording.signals):
                raise InputError("The reference must have the same channels as the recording.")
            behind = spectrum(reference, row.channel, slice(None)).in_unit_of(shown)
        places = expected_lines(row.recording, marks, orders=orders)
        panels.append(SpectrumPanel(row.title, shown, places, behind))
    x_title = ORDER_TITLE if orders else _axis_titles(rows[0])[1]
    titles = (quantity or "amplitude").title(), x_title
    return _remarked(data, draw_spectra(panels, *titles, frequency_range, decibels=decibels))


def draw_spectra(
    panels: Sequence[SpectrumPanel],
    quantity: str,
    x_title: str,
    frequency_range: Range = None,
    *,
    decibels: bool = False,
) -> go.Figure:
    """Draw a row for each spectrum, with its marks and its reference."""
    traces, extras = [], []
    for index, (_, spectrum, marks, reference) in enumerate(panels):
        span = frequency_range or spectrum.usual_range(marks)
        traces.append(_spectrum_line(spectrum, span, decibels, line_color=colour(index)))
        if reference:
            style = {"line_color": NEUTRAL, "line_width": 5, "opacity": 0.6, "zorder": -1}
            line = _spectrum_line(reference, span, decibels, name="reference", **style)
            extras.append((index, line))
        heights = traces[-1].y if len(traces[-1].y) else np.zeros(1)
        reach = heights.min(), heights.max() + 0.08 * np.ptp(heights)
        for name, place in marks.items():
            teeth = [tooth for tooth in harmonic_teeth(name, place) if span[0] < tooth[1] < span[1]]
            if teeth:
                extras.append((index, comb_lines(name, teeth, *reach, mark_colour(name))))
    unit, *others = {panel.spectrum.unit for panel in panels}
    unit = ("dB re 1 " if decibels else "") + ("channel's unit" if others else unit)
    figure = _stacked([panel.title for panel in panels], traces, x_title, f"{quantity} ({unit})")
    figure.update_traces(showlegend=False)
    listed: set[str] = set()
    for index, trace in extras:
        trace.update(legendgroup=trace.name, showlegend=trace.name not in listed)
        listed.add(trace.name)
        figure.add_trace(trace, row=index + 1, col=1)
    if extras:
        figure.update_layout(showlegend=True, legend=LEGEND_BELOW, height=figure.layout.height + 50)
    return figure


def harmonic_teeth(name: str, first: float) -> list[tuple[str, float]]:
    """Return the label and the place of a line's first harmonics, for `comb_lines`."""
    return [(f"{count} × {name}", count * first) for count in range(1, MARKED_HARMONICS + 1)]


def _spectrum_line(
    spectrum: ChannelSpectrum, span: tuple[float, float], decibels: bool, **style: Any
) -> go.Scatter:
    shown = _within("frequency_range", span, spectrum.step)
    heights = spectra.decibels(spectrum.amplitudes) if decibels else spectrum.amplitudes
    return thinned_line(heights[shown], x0=shown.start * spectrum.step, dx=spectrum.step, **style)


def plot_run_up(speed: SpeedTrack) -> go.Figure:
    """Draw the spectrogram of the shaft's first harmonics, with the speed on it."""
    slow_rate = speed.signal.size / speed.time[-1]
    segment = max(2, round(FRAME_TURNS * 60 / speed.mean * slow_rate))
    times, frequencies, amplitudes = spectra.spectrogram(
        speed.signal, sample_rate=slow_rate, segment=segment, max_columns=300
    )
    kept = frequencies <= BAND_LIMIT * slow_rate
    levels = spectra.decibels(amplitudes[kept], span=50).astype(np.float32)
    bar = {"title": "dB", "thickness": 12}
    image = go.Heatmap(x=times, y=frequencies[kept], z=levels, colorscale="Viridis", colorbar=bar)
    line = {"color": colour(3), "dash": "dot"}
    shaft = go.Scatter(x=speed.time, y=speed.rpm / 60, mode="lines", line=line, showlegend=True)
    shaft.name = f"Shaft: {speed.summary()['Speed']}"
    axes = {"xaxis_title": "Time (s)", "yaxis_title": "Frequency (Hz)"}
    return finish(go.Figure([image, shaft]), height=420, legend=LEGEND_ABOVE, **axes)


def plot_spectrogram(
    data: Recording | Dataset,
    *,
    channel: ChannelChoice = None,
    time_range: Range = None,
    segment: int = 256,
) -> go.Figure:
    """All rows share one colour scale, so that their levels can be compared."""
    rows = _rows(data, channel, time_range)
    traces = []
    for row in rows:
        times, frequencies, amplitudes = spectra.spectrogram(
            row.signal, sample_rate=row.rate, segment=segment, max_columns=300
        )
        levels = spectra.decibels(amplitudes).astype(np.float32)
        traces.append(
            go.Heatmap(x=row.start + times, y=frequencies, z=levels, coloraxis="coloraxis")
        )
    top = max(float(trace.z.max()) for trace in traces)
    scale = {"colorscale": "Viridis", "cmin": top - DECIBEL_SPAN, "cmax": top}
    titles = [row.title for row in rows]
    figure = _remarked(data, _stacked(titles, traces, *_axis_titles(rows[0])))
    return figure.update_layout(coloraxis=scale | {"colorbar": {"title": "dB", "thickness": 12}})


def plot_channel_lengths(info: FileInfo) -> go.Figure:
    bars = go.Bar(
        x=[plain(channel.name) for channel in info.channels],
        y=[channel.n_samples for channel in info.channels],
        marker_color=colour(0),
    )
    axes = {"xaxis_title": "Channel", "xaxis_type": "category", "yaxis_title": "Length (samples)"}
    return finish(go.Figure(bars), height=360, **axes)


def _rows(data: Recording | Dataset, channel: ChannelChoice, time_range: Range) -> list[_Row]:
    def cut(title: str, recording: Recording, index: int) -> _Row:
        rate = recording.sample_rate or 1.0
        shown = _within("time_range", time_range, 1 / rate)
        signal = recording.signals[index, shown]
        return _Row(title, signal, rate, shown.start / rate, recording, index)

    if isinstance(data, Recording):
        picked = pick_channels(data.channel_names, channel)[:MAX_ROWS]
        rows = [cut(data.channel_names[index], data, index) for index in picked]
    else:
        rows = []
        for label in data.classes[:MAX_ROWS]:
            entry = next(entry for entry in data if entry.label == label)
            index = pick_channels(entry.channel_names, channel)[0]
            which = f", {entry.channel_names[index]}" if len(entry.channel_names) > 1 else ""
            rows.append(cut(f"{label} ({entry.name}{which})", entry.load(), index))
    if all(len(row.signal) < 2 for row in rows):
        raise InputError(f"There are fewer than two samples to draw in time_range={time_range}.")
    # A recording that ends before the range keeps its row, and so every class its colour.
    blank = np.zeros(2)
    return [
        row if len(row.signal) > 1 else replace(row, title=f"{row.title}: ended", signal=blank)
        for row in rows
    ]


def _within(name: str, span: Range, step: float) -> slice:
    if span is None:
        return slice(0, None)
    low, high = span
    if not -math.inf < low < high < math.inf:
        raise InputError(f"{name} must be (from, to), with the smaller first; got {span}.")
    return slice(max(0, math.floor(low / step)), max(0, math.ceil(high / step) + 1))


def _stacked(titles: list[str], traces: list, x_title: str, y_title: str) -> go.Figure:
    height = 130 + ROW_HEIGHT * max(len(titles), 2)
    figure = make_subplots(
        len(titles),
        shared_xaxes=True,
        vertical_spacing=34 / height,
        subplot_titles=[plain(title) for title in titles],
        y_title=y_title,
    )
    for title, trace in zip(titles, traces, strict=True):
        trace.name = plain(title)
    figure.add_traces(traces, rows=list(range(1, len(titles) + 1)), cols=1)
    figure.update_annotations(font_size=13).update_xaxes(title=x_title, row=len(titles), col=1)
    return finish(figure, height=height, showlegend=False, margin_l=70)


def _remarked(data: Recording | Dataset, figure: go.Figure) -> go.Figure:
    total = len(data.classes if isinstance(data, Dataset) else data.channel_names)
    remarks = ["Simulated data"] if isinstance(data, Dataset) and data.simulated else []
    if len(list(figure.select_yaxes())) == MAX_ROWS < total:
        remarks.append(f"The first {MAX_ROWS} of {total}")
    return figure.update_layout(title=". ".join(remarks), margin_t=70 if remarks else 40)


def _axis_titles(row: _Row) -> tuple[str, str]:
    """Return those of time and of frequency."""
    if row.recording.sample_rate is None:
        return "Time (samples)", "Frequency (cycles a sample)"
    return "Time (s)", "Frequency (Hz)"
