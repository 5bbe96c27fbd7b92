"""Figures of a machine over time: scores, indicators, a waterfall, and one recording's spectra."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from fdcore.core.checks import check_choice
from fdcore.data.channels import pick_channels
from fdcore.machinery.bearings import FAULT_TITLES
from fdcore.machinery.severity import ZONES
from fdcore.monitoring.findings import Findings
from fdcore.monitoring.indicators import ENVELOPE_UP_TO, HARMONICS, title
from fdcore.monitoring.spectra import beside_baseline, waterfall
from fdcore.plots.evidence import mark_colour
from fdcore.plots.style import LEGEND_ABOVE, NEUTRAL, colour, finish, plain, thinned_line

ALARM = colour(3)
# The alarm's colour is kept for alarms.
CHANNEL_COLOURS = (0, 1, 2, 4, 5, 6, 7, 9, 11)


def plot_trend(
    found: Findings, indicator: str | None = None, channel: str | int | None = None
) -> go.Figure:
    """Draw every channel's score, and under it one indicator with its limit.

    The channel and the indicator default to those of the latest alarm. Each point's `customdata`
    holds the position of its recording and of its channel.
    """
    history, shown = found.history, _position(found, channel)
    indicator = indicator or found.indicator
    check_choice("indicator", indicator, history.indicators)
    places, running, figure = np.array(history.places), ~found.scores.stopped, go.Figure()
    names, joint = np.array([plain(name) for name in history.names]), found.scores.joint

    def points(own: int, values: np.ndarray, kept: np.ndarray, **trace: Any) -> None:
        at = np.flatnonzero(kept & np.isfinite(values))
        shade = colour(CHANNEL_COLOURS[own % len(CHANNEL_COLOURS)])
        style = {"mode": "lines+markers", "line": {"width": 1, "color": shade}, "marker_size": 5}
        figure.add_scatter(
            x=places[at], y=values[at], text=names[at],
            customdata=[[one, own] for one in at.tolist()],
            hovertemplate="%{text}<br>%{y:.3g}<extra></extra>", unselected_marker_opacity=1,
            **style | trace,
        )  # fmt: skip

    for own, name in enumerate(history.channels):
        points(own, np.maximum(joint[:, own], 0), running, name=plain(name), yaxis="y2")
    levels = history.series(shown, indicator)
    points(shown, levels, running, showlegend=False)
    floor = np.full(len(levels), np.fmin.reduce(levels[running], initial=np.inf))
    cross = {"symbol": "x", "color": NEUTRAL, "size": 7}
    stop = {"mode": "markers", "marker": cross, "name": "stopped"}
    points(shown, floor, ~running, **stop)
    figure.data[-1].hovertemplate = "%{text}<br>stopped<extra></extra>"
    dashed = {"color": ALARM, "width": 1, "dash": "dash"}
    limits = found.limits(shown, indicator)
    at = np.isfinite(limits)
    figure.add_scatter(
        x=places[at], y=limits[at], mode="lines", line=dashed, name="alarm limit", hoverinfo="skip"
    )
    figure.add_shape(type="line", xref="paper", x0=0, x1=1, yref="y2", y0=1, y1=1, line=dashed)
    _mark_levels(figure, found, indicator)
    _mark_events(figure, found)
    unit = history.unit_of(shown, indicator)
    label = title(indicator) + (f" ({unit})" if unit else "")
    return finish(
        figure,
        height=440,
        legend=LEGEND_ABOVE | {"y": 1.05},
        xaxis=_time_axis(found),
        yaxis={"title": label[0].upper() + label[1:], "domain": [0, 0.54], "type": "log"},
        yaxis_tickformat=".3~g",
        yaxis2={"title": "Score", "domain": [0.62, 1], "anchor": "x", "rangemode": "tozero"},
    )


def plot_waterfall(found: Findings, channel: str | int | None = None) -> go.Figure:
    """Draw a column for the spectrum of each recording with the machine running."""
    shown, hertz, levels = waterfall(found, _position(found, channel))
    places = np.array(found.history.places)[shown]
    order = np.argsort(places, kind="stable")
    heatmap = go.Heatmap(
        x=places[order], y=hertz, z=levels[:, order].astype(np.float32), colorscale="Viridis",
        colorbar={"title": "dB", "thickness": 12},
        hovertemplate="%{x}<br>%{y:.0f} Hz<br>%{z:.0f} dB<extra></extra>",
    )  # fmt: skip
    return finish(go.Figure(heatmap), xaxis=_time_axis(found), yaxis_title="Frequency (Hz)")


def plot_beside_baseline(
    found: Findings, recording: str | None = None, channel: str | int | None = None
) -> go.Figure:
    """Draw a recording's spectrum and envelope spectrum over the baseline's.

    By default it is the last one with the machine running.
    """
    history, shown = found.history, _position(found, channel)
    if recording is not None and recording not in history.names:
        check_choice("recording", recording, history.names[:3])
    index = found.last_running(shown) if recording is None else history.names.index(recording)
    spectra, figure = beside_baseline(found, index, shown), go.Figure()
    reach = max(spectra.marks.values(), default=0) * (HARMONICS + 0.3) or ENVELOPE_UP_TO
    hover = "%{x:.1f} Hz<br>%{y:.3g}<extra></extra>"
    for name in reversed(spectra.signal):
        line: dict[str, Any] = {"dx": spectra.step, "name": name, "legendgroup": name}
        line |= {"hovertemplate": hover, "line_color": NEUTRAL if name == "baseline" else colour(0)}
        envelope = spectra.envelope[name][: int(reach / spectra.step)]
        figure.add_trace(thinned_line(spectra.signal[name], max_points=2000, **line))
        figure.add_trace(thinned_line(envelope, xaxis="x2", yaxis="y2", showlegend=False, **line))
    for fault, hertz in spectra.marks.items():
        name = FAULT_TITLES[fault]
        for count in range(1, HARMONICS + 1):
            figure.add_shape(
                type="line", xref="x2", yref="y2 domain", x0=count * hertz, x1=count * hertz, y0=0,
                y1=1, layer="below", name=name, legendgroup=name, showlegend=count == 1,
                line={"color": mark_colour(name), "width": 1, "dash": "dot"},
            )  # fmt: skip
    unit = f" ({history.units[shown]})" if history.units[shown] else ""
    peaks = np.nan_to_num(np.concatenate(list(spectra.signal.values())))
    span = np.log10(np.maximum([np.percentile(peaks, 5) / 2, 2 * peaks.max()], 1e-12))
    return finish(
        figure,
        height=480,
        legend=LEGEND_ABOVE,
        xaxis_title="Frequency (Hz)",
        yaxis={"title": f"Spectrum{unit}", "domain": [0.6, 1], "type": "log", "dtick": 1},
        yaxis_range=span,
        xaxis2={"title": "Envelope frequency (Hz)", "anchor": "y2"},
        yaxis2={"title": f"Envelope{unit}", "domain": [0, 0.4], "anchor": "x2"},
    )


def _position(found: Findings, channel: str | int | None) -> int:
    return found.channel if channel is None else pick_channels(found.history.channels, channel)[0]


def _time_axis(found: Findings) -> dict[str, str]:
    titles = {"datetime": "", "timedelta": "Hours since the first recording", "float": "Time"}
    return {"title": titles.get(type(found.history.times[0]).__name__, "Recording")}


def _mark_levels(figure: go.Figure, found: Findings, indicator: str) -> None:
    levels = {}
    if indicator == "velocity" and found.machine_class:
        zones = [f"zone {zone}" for zone in ZONES][1:]
        levels = dict(zip(zones, found.machine_class.boundaries, strict=True))
    if indicator == found.limit.indicator and found.limit.value:
        levels["your limit"] = found.limit.value
    for name, level in levels.items():
        figure.add_shape(
            type="line", xref="paper", x0=0, x1=1, y0=level, y1=level,
            line={"color": NEUTRAL, "width": 1, "dash": "dot"},
            label={"text": name, "textposition": "start", "font_size": 11, "yanchor": "bottom"},
        )  # fmt: skip


def _mark_events(figure: go.Figure, found: Findings) -> None:
    places, names = found.history.places, found.history.names
    tall = {"yref": "paper", "y0": 0, "y1": 1}
    label = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False, "font_size": 11}
    learning = np.asarray(found.scores.in_baseline.any(axis=1))
    if learning.any():
        first = int(learning.argmax())
        judged = np.append(np.isfinite(found.scores.joint).any(axis=1), True)
        last = int(np.flatnonzero(learning[: judged.argmax()])[-1])
        figure.add_shape(
            type="rect", x0=places[first], x1=places[last], fillcolor=NEUTRAL, opacity=0.15,
            line_width=0, layer="below", **tall,
        )  # fmt: skip
        figure.add_annotation(x=places[first], text="baseline", xanchor="left", **label)
    for alarm in found.alarms:
        place = places[names.index(alarm.recording)]
        figure.add_shape(type="line", x0=place, x1=place, line={"color": ALARM, "width": 2}, **tall)
        figure.add_annotation(x=place, text="alarm", font_color=ALARM, **label)
