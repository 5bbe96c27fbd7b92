"""The fleet, the trend chart, and the recording that is clicked on it."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from fdcore.core.errors import FdcoreError
from fdcore.monitoring.findings import Findings
from fdcore.monitoring.indicators import title
from fdcore.monitoring.trend import Trend
from fdcore.plots.trends import plot_beside_baseline, plot_trend
from fdcore.ui.messages import explain, note, show_error
from fdcore.ui.runtime import jobs, state
from fdcore.ui.views.trend.settings import TrendState
from fdcore.ui.widgets.inputs import choose, remembered
from fdcore.ui.widgets.output import chart, chart_config, download_csv, table

METHOD = """
Each indicator is compared in decibels with the baseline of the same condition, after allowing for
the speed and the load. Its limit lies at least 3 dB above what is expected, and further if the
baseline scatters. The **score** is the highest rise as a share of its limit.

An alarm is raised when one indicator is past its limit three times running, or in a good share of
the recordings. A clear fault, zone D and your own limit need only two recordings, and no baseline.
"""


def fleet_view(watched: Trend) -> Findings:
    """List the machines, and return the one that is chosen."""
    names = {findings.history.asset: findings.name for findings in watched.ranked}
    if len(names) == 1:
        return watched.asset()
    key = "trend-fleet"

    def picked() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            state.workspace().inputs["trend-asset"] = list(names)[row]

    rows = pd.DataFrame(watched.overview())
    rows = rows.loc[:, (rows != "").any()]
    table(rows, key=key, downloadable=False, on_select=picked, selection_mode="single-cell")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = choose("Machine", names, key="trend-asset")
        download_csv("Fleet", watched.fleet, "fleet")
    return watched.asset(name)


def trend_chart(findings: Findings) -> str:
    """Draw the chart with its pickers, and return the chosen channel."""
    history, inputs, kept = findings.history, state.workspace().inputs, state.of(TrendState)
    if kept.shown != history.asset:  # Each machine opens on what is wrong with it.
        for name in ("trend-indicator", "trend-channel", "trend-recording"):
            inputs.pop(name, None)
    left, right, mode = st.columns([3, 3, 2], vertical_alignment="bottom")
    with left:
        titles = {name: title(name) for name in findings.levels}
        indicator = choose("Indicator", titles, key="trend-indicator", default=findings.indicator)
    with right:
        names = {name: name for name in history.channels}
        first = history.channels[findings.channel]
        channel = choose("Channel", names, key="trend-channel", default=first)
    with mode:  # Streamlit's charts report either clicks or drags, and never both.
        dragging = remembered(st.toggle, "Drag a baseline", key="trend-dragging", default=False)
    versions = state.workspace().screen.versions
    key = f"trend-chart--{versions['trend-chart']}-{dragging}"

    def picked() -> None:
        selection: Any = st.session_state[key]["selection"]
        if selection["box"]:
            places = np.array(history.places, "M8[us]" if history.is_dated else float)
            first, last = np.sort(np.array(selection["box"][0]["x"], places.dtype))
            if inside := np.array(history.names)[(first <= places) & (places <= last)].tolist():
                kept.set(history.asset, "baseline", f"{inside[0]}..{inside[-1]}")
            inputs["trend-dragging"] = False
            versions["trend-chart"] += 1  # A new chart, without the box.
        elif points := [point for point in selection["points"] if "customdata" in point]:
            index, its_channel = points[0]["customdata"]
            inputs["trend-recording"] = history.names[index]
            inputs["trend-channel"] = history.channels[its_channel]
            kept.clicked = True

    figure = plot_trend(findings, indicator, channel)
    figure.update_layout(dragmode="select" if dragging else "zoom", selectdirection="h")
    st.plotly_chart(
        figure, key=key, config=chart_config("trend"), on_select=picked,
        selection_mode="box" if dragging else "points",
    )  # fmt: skip
    explain(
        "Above is each channel's score, for which 1 is the limit, and below is one indicator. "
        + ("Drag across the healthy recordings." if dragging else "Click a point to see it."),
        METHOD,
    )
    if kept.clicked:
        kept.clicked = False
        _clicked_view(findings, inputs["trend-recording"], channel)
    return channel


def recording_view(findings: Findings, channel: str) -> None:
    names = findings.history.names
    last = names[findings.last_running(findings.history.channels.index(channel))]
    name = choose("Recording", {name: name for name in names}, key="trend-recording", default=last)
    work = partial(plot_beside_baseline, findings, name, channel)
    figure = jobs.live_value("trend spectra", (findings, name, channel), work, title="Reading")
    if figure is not None:
        chart(figure, key="trend-spectra")
        note(f"{name} on {channel}, with the median of the baseline's spectra in grey.")


@st.dialog("The clicked recording", width="large")
def _clicked_view(findings: Findings, name: str, channel: str) -> None:
    note(f"{name} on {channel}, with the median of the baseline's spectra in grey.")
    try:
        chart(plot_beside_baseline(findings, name, channel), key="clicked-spectra")
    except FdcoreError as error:
        show_error(error)
