"""Figures of a machine over time: scores, indicators, a waterfall, and one recording's spectra."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from fdcore.core.checks import check_choice
from fdcore.core.errors import InputError
from fdcore.data.channels import pick_channels
from fdcore.machinery.severity import ZONES
from fdcore.monitoring.findings import Findings
from fdcore.monitoring.indicators import ENVELOPE_UP_TO, title
from fdcore.monitoring.spectra import beside_baseline, fault_frequencies, waterfall
from fdcore.plots.style import (
    LEGEND_ABOVE,
    NEUTRAL,
    colour,
    comb_lines,
    finish,
    mark_colour,
    plain,
    thinned_line,
)

ALARM = colour(3)
# The alarm's colour is kept for alarms.
CHANNEL_COLOURS = (0, 1, 2, 4, 5, 6, 7, 9, 11)
ZONE_COLOURS = dict(zip(ZONES, map(colour, (2, 5, 1, 3)), strict=True))
HARMONICS = 3


def plot_trend(
    findings: Findings, indicator: str | None = None, channel: str | int | None = None
) -> go.Figure:
    """Draw every channel's score, and under it one indicator with its limit.

    The `channel` and the `indicator` default to those of the latest alarm in the `findings`. Each
    point's `customdata` holds the position of its recording and of its channel.
    """
    history, shown = findings.history, _position(findings, channel)
    indicator = indicator or findings.indicator
    check_choice("indicator", indicator, findings.levels)
    places, running, figure = np.array(history.places), ~findings.scores.stopped, go.Figure()
    names, joint = np.array([plain(name) for name in history.names]), findings.scores.joint

    def points(row: int, values: np.ndarray, kept: np.ndarray, **trace: Any) -> None:
        at = np.flatnonzero(kept & np.isfinite(values))
        shade = colour(CHANNEL_COLOURS[row % len(CHANNEL_COLOURS)])
        style = {"mode": "lines+markers", "line": {"width": 1, "color": shade}, "marker_size": 5}
        figure.add_scatter(
            x=places[at], y=values[at], text=names[at],
            customdata=[[index, row] for index in at.tolist()],
            hovertemplate="%{text}<br>%{y:.3g}<extra></extra>", unselected_marker_opacity=1,
            **style | trace,
        )  # fmt: skip

    for row, name in enumerate(history.channels):
        points(row, np.maximum(joint[:, row], 0), running, name=plain(name), yaxis="y2")
    levels = findings.levels[indicator][:, shown]
    points(shown, levels, running, showlegend=False)
    floor = np.fmin.reduce(levels[running], initial=np.inf)
    untrusted = ~findings.scores.trusted[:, shown]
    for name, symbol, kept in (
        ("stopped", "x", ~running),
        ("not trusted", "circle-open", untrusted),
    ):
        marker = {"symbol": symbol, "color": NEUTRAL, "size": 9}
        heights = np.where(running & np.isfinite(levels), levels, floor)
        points(shown, heights, kept, mode="markers", marker=marker, name=name)
        figure.data[-1].hovertemplate = f"%{{text}}<br>{name}<extra></extra>"
    dashed = {"color": ALARM, "width": 1, "dash": "dash"}
    limits = findings.limits(shown, indicator)
    at = np.isfinite(limits)
    figure.add_scatter(
        x=places[at], y=limits[at], mode="lines", line=dashed, name="alarm limit", hoverinfo="skip"
    )
    figure.add_shape(type="line", xref="paper", x0=0, x1=1, yref="y2", y0=1, y1=1, line=dashed)
    _mark_levels(figure, findings, indicator)
    _mark_zones(figure, findings, places)
    _mark_events(figure, findings)
    unit = findings.unit_of(shown, indicator)
    label = title(indicator) + (f" ({unit})" if unit else "")
    return finish(
        figure,
        height=440,
        legend=LEGEND_ABOVE | {"y": 1.02},
        xaxis=_time_axis(findings),
        yaxis={"title": label[0].upper() + label[1:], "domain": [0, 0.54], "type": "log"},
        yaxis_tickformat=".3~g",
        yaxis_dtick="D2" if 3 * floor < np.fmax.reduce(levels[running], initial=0) else None,
        yaxis_nticks=6,
        yaxis2={"title": "Score", "domain": [0.62, 1], "anchor": "x", "rangemode": "tozero"},
        yaxis3={"domain": [0.555, 0.605], "anchor": "x", "tickvals": [0], "ticktext": ["Zone"]},
        yaxis4={"overlaying": "y", "range": [0, 1.04], "visible": False, "fixedrange": True},
    )


def plot_waterfall(findings: Findings, channel: str | int | None = None) -> go.Figure:
    """Draw a column for the spectrum of each recording with the machine running.

    Args:
        findings: One machine's, as `trend.asset()` gives them.
        channel: A name or a position. By default it is the channel to look at first.
    """
    shown, hertz, levels = waterfall(findings, _position(findings, channel))
    places = np.array(findings.history.places)[shown]
    order = np.argsort(places, kind="stable")
    heatmap = go.Heatmap(
        x=places[order], y=hertz, z=levels[:, order].astype(np.float32), colorscale="Viridis",
        colorbar={"title": "dB", "thickness": 12},
        hovertemplate="%{x}<br>%{y:.0f} Hz<br>%{z:.0f} dB<extra></extra>",
    )  # fmt: skip
    return finish(go.Figure(heatmap), xaxis=_time_axis(findings), yaxis_title="Frequency (Hz)")


def plot_beside_baseline(
    findings: Findings, recording: str | None = None, channel: str | int | None = None
) -> go.Figure:
    """Draw a recording's spectrum and envelope spectrum over the baseline's.

    Args:
        findings: One machine's, as `trend.asset()` gives them.
        recording: A name. By default it is the last one with the machine running.
        channel: A name or a position. By default it is the channel to look at first.
    """
    history, shown = findings.history, _position(findings, channel)
    if recording is not None and recording not in history.names:
        check_choice("recording", recording, history.names[:3])
    index = findings.last_running(shown) if recording is None else history.names.index(recording)
    spectra, figure = beside_baseline(findings, index, shown), go.Figure()
    marks = fault_frequencies(history.points[index])
    reach = max(marks.values(), default=0) * (HARMONICS + 0.3) or ENVELOPE_UP_TO
    hover, top = "%{x:.1f} Hz<br>%{y:.3g}<extra></extra>", 0.0
    for name, power in spectra.items():
        line: dict[str, Any] = {"dx": power.step, "name": name, "legendgroup": name}
        line |= {"hovertemplate": hover, "line_color": NEUTRAL if name == "baseline" else colour(0)}
        envelope = np.sqrt(power.envelope[0, : int(reach / power.step)])
        figure.add_trace(thinned_line(np.sqrt(power.signal[0]), max_points=2000, **line))
        figure.add_trace(thinned_line(envelope, xaxis="x2", yaxis="y2", showlegend=False, **line))
        top = np.nanmax(envelope, initial=top)
    for name, hertz in marks.items():
        teeth = [(f"{name} × {count}", count * hertz) for count in range(1, HARMONICS + 1)]
        comb = comb_lines(name, teeth, 0, 1.1 * top, mark_colour(name))
        figure.add_trace(comb.update(xaxis="x2", yaxis="y2"))
    unit = f" ({history.units[shown]})" if history.units[shown] else ""
    peaks = np.sqrt(np.nan_to_num([power.signal for power in spectra.values()]))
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


def _position(findings: Findings, channel: str | int | None) -> int:
    channels = findings.history.channels
    if not channels:
        raise InputError(f"No recording of {findings.history.asset} could be read.")
    return findings.channel if channel is None else pick_channels(channels, channel)[0]


def _time_axis(findings: Findings) -> dict[str, str]:
    titles = {"datetime": "", "timedelta": "Hours since the first recording", "float": "Time"}
    return {"title": titles.get(type(findings.history.times[0]).__name__, "Recording")}


def _mark_levels(figure: go.Figure, findings: Findings, indicator: str) -> None:
    levels = {}
    if indicator == "velocity" and findings.plan.machine_class:
        zones = [f"zone {zone}" for zone in ZONES][1:]
        levels = dict(zip(zones, findings.plan.machine_class.boundaries, strict=True))
    if indicator == findings.plan.limit_on and findings.plan.limit:
        levels["your limit"] = findings.plan.limit
    for name, level in levels.items():
        figure.add_shape(
            type="line", xref="paper", x0=0, x1=1, y0=level, y1=level,
            line={"color": NEUTRAL, "width": 1, "dash": "dot"},
            label={"text": name, "textposition": "start", "font_size": 11, "yanchor": "bottom"},
        )  # fmt: skip


def _mark_zones(figure: go.Figure, findings: Findings, places: np.ndarray) -> None:
    """Draw a strip with each recording's worst zone, whichever indicator is shown."""
    at = np.flatnonzero(findings.zones.astype(bool).any(axis=1))
    if zones := [max(filter(None, row), key=str) for row in findings.zones[at]]:
        figure.add_scatter(
            x=places[at], y=[0] * len(at), yaxis="y3", mode="markers", showlegend=False,
            marker={"symbol": "square", "color": [ZONE_COLOURS[zone.letter] for zone in zones]},
            text=list(map(str, zones)), hovertemplate="Zone %{text}<extra></extra>",
        )  # fmt: skip


def _mark_events(figure: go.Figure, findings: Findings) -> None:
    """Alarms are one trace with no labels, so that any number draws quickly and none overprints."""
    history, joined = findings.history, findings.scores.joined
    periods, shaded = findings.plan.periods, 0
    for period in periods:
        if rows := [index for index in period.compared if joined[index].any()][: period.wanted]:
            figure.add_shape(
                type="rect", x0=history.places[rows[0]], x1=history.places[rows[-1]], yref="paper",
                y0=0, y1=1, fillcolor=NEUTRAL, opacity=0.15, line_width=0, layer="below",
                name="baseline", showlegend=not shaded,
            )  # fmt: skip
            shaded += 1
    place_of = dict(zip(history.names, history.places, strict=True))
    alarms = [(f"Alarm on {alarm.channel}", place_of[alarm.recording]) for alarm in findings.alarms]
    repairs = [("Repaired after", history.places[period.span.start - 1]) for period in periods[1:]]
    for name, events, shade in (("alarm", alarms, ALARM), ("repair", repairs, colour(2))):
        if events:
            lines = comb_lines(name, events, 0, 1, shade)
            style = {"line": {"width": 1.5, "dash": "solid"}, "yaxis": "y4"}
            figure.add_trace(lines.update(hovertemplate="%{text}: %{x}<extra></extra>", **style))
