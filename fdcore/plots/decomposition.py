"""Pictures of one signal's decomposition.

Long lines are thinned, so a `time_range` (in seconds, or in samples without a rate) or a
`frequency_range` brings detail back. `marks` names frequencies to draw lines at, such as those
of `Bearing.frequencies`.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go
from scipy import fft

from fdcore.core.checks import Floats
from fdcore.core.errors import InputError
from fdcore.decomposition.result import Decomposition
from fdcore.machinery.envelope import envelope_spectrum
from fdcore.plots.stack import Stack
from fdcore.plots.style import (
    LEGEND_ABOVE,
    NEUTRAL,
    Range,
    colour,
    count_axis,
    finish,
    plain,
    thinned_line,
)
from fdcore.signal.spectra import amplitude_spectrum, decibels

Marks = Mapping[str, float] | None
Line = tuple[Floats, float, float]  # Values, the first one's place, and their spacing.

DECIBEL_SPAN = 45
# A mode's axis reaches at least this share of the signal's highest line, so rounding errors stay
# flat.
LEAST_SPECTRUM_SCALE = 0.05


def plot_modes(
    decomposition: Decomposition,
    *,
    time_range: Range = None,
    frequency_range: Range = None,
    spectra: bool = True,
) -> go.Figure:
    """Draw the signal, its modes and the residual on one scale, each beside its spectrum."""
    decomposition = decomposition.single()
    parts = [decomposition.signal, *decomposition.modes, decomposition.residual]
    names = ["Signal", *_mode_names(decomposition), "Residual"]
    colours = [NEUTRAL, *map(colour, range(decomposition.n_modes)), NEUTRAL]
    rows = decomposition.table().itertuples()
    facts = {number: (kurtosis, share) for number, _, share, kurtosis, _ in rows if share > 0}
    if not spectra:  # A narrow figure has no room for notes on its right.
        for row, (kurtosis, _) in facts.items():
            names[row] = f"{names[row].partition('<br>')[2] or names[row]}<br>kurt. {kurtosis:.1f}"
    time, frequency = _time_title(decomposition), f"Frequency ({decomposition.frequency_unit})"
    stack = Stack(names, {time: (0, 0.56), frequency: (0.68, 1.0)} if spectra else {time: (0, 1)})
    waveforms = [_waveform(decomposition, part, time_range) for part in parts]
    lines = [_spectrum(decomposition, part, frequency_range) for part in parts if spectra]
    reach = 1.05 * max(float(np.abs(values).max()) for values, _, _ in waveforms) or 1.0
    for row, waveform in enumerate(waveforms):
        stack.add_line(row, 0, *waveform, colours[row])
        stack.set_range(row, 0, -reach, reach)
        if spectra:
            stack.add_line(row, 1, *lines[row], colours[row])
            top = max(lines[row][0].max(), LEAST_SPECTRUM_SCALE * lines[0][0].max())
            stack.set_range(row, 1, 0, 1.05 * float(top) or 1.0)
    stack.add_heading("Waveform", x=0.28 if spectra else 0.5)
    if spectra:
        stack.add_heading("Spectrum", x=0.84)
        for row, center in enumerate(decomposition.center_frequencies, start=1):
            if frequency_range is None or frequency_range[0] <= center <= frequency_range[1]:
                stack.add_mark(1, center, row=row)
        for row, (kurtosis, share) in facts.items():
            stack.add_note(row, f"kurtosis {kurtosis:.1f}<br>energy {share:.0f}%")
    return stack.figure()


def plot_mode_spectra(
    decomposition: Decomposition, *, frequency_range: Range = None, marks: Marks = None
) -> go.Figure:
    """Draw the spectra of the modes over the signal's, in decibels."""
    decomposition = decomposition.single()
    parts = [decomposition.signal, *decomposition.modes]
    spectra = [_spectrum(decomposition, part, frequency_range) for part in parts]
    levels = decibels(np.array([values for values, _, _ in spectra]), span=2 * DECIBEL_SPAN)
    _, first, step = spectra[0]
    names = ["Signal", *(f"Mode {number + 1}" for number in range(decomposition.n_modes))]
    colours = [NEUTRAL, *map(colour, range(decomposition.n_modes))]
    figure = go.Figure(
        [
            thinned_line(level, x0=first, dx=step, name=name, line_color=shade)
            for level, name, shade in zip(levels, names, colours, strict=True)
        ]
    )
    for name, frequency in _marks_within(marks, first, first + step * levels.shape[1]):
        figure.add_vline(frequency, line_dash="dot", line_color=NEUTRAL, annotation_text=name)
    top = levels.max() + 3
    return finish(
        figure,
        height=470,
        xaxis_title=f"Frequency ({decomposition.frequency_unit})",
        yaxis={"title": "Amplitude (dB re the signal's unit)", "range": [top - DECIBEL_SPAN, top]},
        legend=LEGEND_ABOVE,
    )


def plot_mode_envelopes(
    decomposition: Decomposition, *, frequency_range: Range = None, marks: Marks = None
) -> go.Figure:
    """Draw each mode's envelope spectrum, by default up to a tenth of the sample rate."""
    decomposition = decomposition.single()
    title = f"Envelope frequency ({decomposition.frequency_unit})"
    stack = Stack(_mode_names(decomposition), {title: (0, 1)})
    lines = [_envelope(decomposition, mode, frequency_range) for mode in decomposition.modes]
    for row, line in enumerate(lines):
        stack.add_line(row, 0, *line, colour(row))
    _add_marks(stack, marks, lines[0], column=0)
    return stack.figure()


def plot_rebuilt(
    decomposition: Decomposition,
    rebuilt: Floats,
    *,
    time_range: Range = None,
    frequency_range: Range = None,
    marks: Marks = None,
) -> go.Figure:
    """Draw the signal above a sum of its modes, each beside its envelope spectrum."""
    decomposition = decomposition.single()
    envelope_title = f"Envelope ({decomposition.frequency_unit})"
    columns = {_time_title(decomposition): (0.0, 0.39), envelope_title: (0.5, 1.0)}
    stack = Stack(["Signal", "Rebuilt"], columns)
    for row, (part, shade) in enumerate(((decomposition.signal, NEUTRAL), (rebuilt, colour(0)))):
        envelope = _envelope(decomposition, part, frequency_range)
        stack.add_line(row, 0, *_waveform(decomposition, part, time_range), shade)
        stack.add_line(row, 1, *envelope, shade)
    _add_marks(stack, marks, envelope, column=1)
    return stack.figure()


def plot_parts(
    decomposition: Decomposition,
    parts: Mapping[str, Floats],
    numbers: Sequence[int],
    *,
    time_range: Range = None,
) -> go.Figure:
    """Draw each known part under the mode of that number, which counts from 1."""
    decomposition = decomposition.single()
    names = [f"{plain(name)}<br>mode {number}" for name, number in zip(parts, numbers, strict=True)]
    stack = Stack(names, {_time_title(decomposition): (0, 1)})
    for row, (part, number) in enumerate(zip(parts.values(), numbers, strict=True)):
        stack.add_line(row, 0, *_waveform(decomposition, part, time_range), NEUTRAL)
        mode = _waveform(decomposition, decomposition.modes[number - 1], time_range)
        stack.add_line(row, 0, *mode, colour(number - 1))
    return stack.figure()


def plot_center_history(decomposition: Decomposition) -> go.Figure:
    """Draw the path of each centre frequency over the sweeps."""
    decomposition = decomposition.single()
    if decomposition.center_history is None:
        raise InputError("This decomposition has no history. Call vmd with history=True.")
    paths = decomposition.center_history[: int(decomposition.sweeps) + 1].T
    lines = [
        thinned_line(path, name=name.replace("<br>", ", "), line_color=colour(k), line_width=2)
        for k, (name, path) in enumerate(zip(_mode_names(decomposition), paths, strict=True))
    ]
    return finish(
        go.Figure(lines),
        height=470,
        xaxis=count_axis("Sweep", int(decomposition.sweeps)),
        yaxis_title=f"Centre frequency ({decomposition.frequency_unit})",
        legend=LEGEND_ABOVE,
    )


def _mode_names(decomposition: Decomposition) -> list[str]:
    """Name each mode by its number and, given a sample rate, its centre."""
    return [
        f"Mode {number}"
        + (f"<br>{center:,.{0 if center >= 10 else 1}f} Hz" if decomposition.sample_rate else "")
        for number, center in enumerate(decomposition.center_frequencies, start=1)
    ]


def _time_title(decomposition: Decomposition) -> str:
    return "Time (s)" if decomposition.sample_rate else "Sample"


def _waveform(decomposition: Decomposition, part: Floats, span: Range) -> Line:
    return _within("time_range", span, part, 1 / (decomposition.sample_rate or 1.0))


def _spectrum(decomposition: Decomposition, part: Floats, span: Range) -> Line:
    frequencies, amplitudes = amplitude_spectrum(part, sample_rate=decomposition.sample_rate or 1.0)
    return _within("frequency_range", span, amplitudes, frequencies[1])


def _envelope(decomposition: Decomposition, part: Floats, span: Range) -> Line:
    rate = decomposition.sample_rate or 1.0
    frequencies, amplitudes = envelope_spectrum(
        part[: fft.prev_fast_len(part.size)], sample_rate=rate
    )
    return _within("frequency_range", span or (0, rate / 10), amplitudes, frequencies[1])


def _within(name: str, span: Range, values: Floats, step: float) -> Line:
    reach = values.size * step
    start, end = span or (0, reach)
    if not (start < end and start < reach and end > 0):
        raise InputError(
            f"{name} must rise and overlap the signal's, from 0 to {reach:g}; "
            f"got {start:g} to {end:g}."
        )
    first = math.floor(max(start, 0) / step)
    return values[first : math.ceil(min(end, reach) / step) + 1], first * step, step


def _marks_within(marks: Marks, low: float, high: float) -> list[tuple[str, float]]:
    inside = [(plain(name), place) for name, place in (marks or {}).items() if low <= place <= high]
    return sorted(inside, key=lambda mark: mark[1])


def _add_marks(stack: Stack, marks: Marks, line: Line, *, column: int) -> None:
    values, first, step = line
    stack.add_named_marks(column, _marks_within(marks, first, first + step * values.size))
