"""Pictures of one signal's decomposition.

Sliders redraw these, so they are written as plain dictionaries and plotly is spared the
validation that would take most of the time. The tests validate them.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy import fft

from fdcore.core.checks import Floats, check_positive
from fdcore.core.errors import InputError
from fdcore.decomposition.result import Decomposition
from fdcore.machinery.envelope import envelope_spectrum
from fdcore.plots.style import NEUTRAL, colour, finish, plain, thinned_line

ROW_HEIGHT = 84
ROW_GAP = 0.16
MARK = {"color": NEUTRAL, "width": 1, "dash": "dot"}


def plot_modes(
    decomposition: Decomposition, *, time_range: tuple[float, float] | None = None
) -> go.Figure:
    """Draw the signal, its modes and the residual, each beside its amplitude spectrum.

    Long lines are thinned. `time_range`, in seconds or in samples without a rate, draws only
    that stretch and so in more detail; the spectra stay those of the whole signal.
    """
    one = decomposition.single()
    rate, n_samples = one.sample_rate or 1.0, one.signal.size
    shown = _samples_in(time_range, rate, n_samples)
    parts = [one.signal, *one.modes, one.residual]
    names = ["Signal", *_mode_names(one), "Residual"]
    colours = [NEUTRAL, *map(colour, range(one.n_modes)), NEUTRAL]
    time_title = "Time (s)" if one.sample_rate else "Sample"
    stack = _Stack(names, {time_title: (0, 0.6), f"Frequency ({one.frequency_unit})": (0.67, 1)})
    n_padded = fft.next_fast_len(n_samples)
    for row, part in enumerate(parts):
        spectrum = np.abs(fft.rfft(part - part.mean(), n_padded)) * (2 / n_samples)
        stack.add_line(row, 0, part[shown], shown.start / rate, 1 / rate, colours[row])
        stack.add_line(row, 1, spectrum, 0.0, rate / n_padded, colours[row])
    for row, center in enumerate(one.center_frequencies, start=1):
        stack.add_mark(1, center, row=row)
    stack.add_heading("Waveform (signal's unit)", x=0.3)
    stack.add_heading("Amplitude spectrum", x=0.835)
    return stack.figure()


def plot_mode_envelopes(
    decomposition: Decomposition,
    *,
    max_frequency: float | None = None,
    marks: Mapping[str, float] | None = None,
) -> go.Figure:
    """Draw each mode's envelope spectrum, by default up to a tenth of the sample rate.

    `marks` names frequencies to draw lines at, such as those of `Bearing.frequencies`.
    """
    one = decomposition.single()
    rate = one.sample_rate or 1.0
    top = rate / 10 if max_frequency is None else check_positive("max_frequency", max_frequency)
    stack = _Stack(_mode_names(one), {f"Envelope frequency ({one.frequency_unit})": (0, 1)})
    for row, mode in enumerate(one.modes[:, : fft.prev_fast_len(one.signal.size)]):
        frequencies, amplitudes = envelope_spectrum(mode, sample_rate=rate)
        stack.add_line(row, 0, amplitudes[frequencies <= top], 0.0, frequencies[1], colour(row))
    for name, frequency in (marks or {}).items():
        if frequency <= top:
            stack.add_mark(0, frequency)
            stack.add_heading(plain(name), x=frequency, xref="x")
    stack.add_heading("Envelope amplitude (signal's unit)", x=0.5, yshift=18 if marks else 0)
    return stack.figure()


def plot_center_history(decomposition: Decomposition) -> go.Figure:
    """Draw the path of each centre frequency over the sweeps."""
    one = decomposition.single()
    if one.center_history is None:
        raise InputError("This decomposition has no history. Call vmd with history=True.")
    paths = one.center_history[: int(one.sweeps) + 1].T
    lines = [
        thinned_line(path, name=name, line_color=colour(k), line_width=2)
        for k, (name, path) in enumerate(zip(_mode_names(one), paths, strict=True))
    ]
    return finish(
        go.Figure(lines),
        xaxis_title="Sweep",
        yaxis_title=f"Centre frequency ({one.frequency_unit})",
        legend_traceorder="reversed",
    )


def _mode_names(one: Decomposition) -> list[str]:
    """Name each mode by its number and, given a sample rate, its centre."""
    return [
        f"Mode {number}"
        + (f"<br>{center:,.{0 if center >= 10 else 1}f} Hz" if one.sample_rate else "")
        for number, center in enumerate(one.center_frequencies, start=1)
    ]


def _samples_in(time_range: tuple[float, float] | None, rate: float, n_samples: int) -> slice:
    if time_range is None:
        return slice(0, n_samples)
    start, end = time_range
    duration = n_samples / rate
    if not (start < end and start < duration and end > 0):
        raise InputError(
            f"time_range must rise and overlap the signal, from 0 to {duration:g}; "
            f"got {start:g} to {end:g}."
        )
    return slice(math.floor(max(start, 0) * rate), math.ceil(min(end, duration) * rate) + 1)


class _Stack:
    """Named rows of panels. The panels of a column share their x axis."""

    def __init__(self, names: list[str], columns: dict[str, tuple[float, float]]) -> None:
        self.names, self.n_columns = names, len(columns)
        self.lines: list[dict[str, Any]] = []
        self.layout: dict[str, Any] = {"showlegend": False, "shapes": [], "annotations": []}
        n_rows = len(names)
        for column, (title, domain) in enumerate(columns.items()):
            x_axis, lowest = self._axes(n_rows - 1, column)
            self.layout[f"xaxis{x_axis[1:]}"] = {
                "title": {"text": title},
                "domain": domain,
                "anchor": lowest,
                "zeroline": False,
            }
            for row, name in enumerate(names):
                self.layout[f"yaxis{self._axes(row, column)[1][1:]}"] = {
                    "title": {"text": "" if column else name, "font": {"size": 12}},
                    "domain": (1 - (row + 1 - ROW_GAP) / n_rows, 1 - row / n_rows),
                    "anchor": x_axis,
                    "nticks": 4,
                    "tickfont": {"size": 10},
                    "exponentformat": "e",
                    "zeroline": False,
                }

    def add_line(
        self, row: int, column: int, values: Floats, x0: float, dx: float, line_colour: str
    ) -> None:
        x_axis, y_axis = self._axes(row, column)
        line = thinned_line(values, x0=x0, dx=dx).to_plotly_json()
        line["line"]["color"] = line_colour
        self.lines.append(line | {"xaxis": x_axis, "yaxis": y_axis, "name": self.names[row]})

    def add_mark(self, column: int, x: float, *, row: int | None = None) -> None:
        """Draw a vertical line through one panel, or through the whole column."""
        x_axis, y_axis = self._axes(row or 0, column)
        reach = "paper" if row is None else f"{y_axis} domain"
        place = {"xref": x_axis, "x0": x, "x1": x, "yref": reach, "y0": 0, "y1": 1}
        self.layout["shapes"].append({"type": "line", "line": MARK} | place)

    def add_heading(self, text: str, **place: Any) -> None:
        above = {"xref": "paper", "xanchor": "center", "yref": "paper", "y": 1, "yanchor": "bottom"}
        self.layout["annotations"].append({"text": text, "showarrow": False} | above | place)

    def figure(self) -> go.Figure:
        figure = go.Figure(self.lines, self.layout, _validate=False)
        # Later edits need validation, which is also what looks up a template's name.
        for part in (figure, figure.layout, *figure.data):
            part._validate = True
        return finish(figure, height=90 + ROW_HEIGHT * max(len(self.names), 2))

    def _axes(self, row: int, column: int) -> tuple[str, str]:
        panel = row * self.n_columns + column
        return f"x{column + 1 if column else ''}", f"y{panel + 1 if panel else ''}"
