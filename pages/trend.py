"""Watch a machine over time, with no labels: its state, its alarms and their evidence."""

from functools import partial
from pathlib import Path

import streamlit as st

from fdcore.export.report import report_html
from fdcore.monitoring.findings import Findings
from fdcore.monitoring.trend import Trend
from fdcore.plots.trends import plot_waterfall
from fdcore.ui.messages import literal, note
from fdcore.ui.runtime import jobs
from fdcore.ui.views.trend.charts import recording_view, trend_chart
from fdcore.ui.views.trend.settings import DETAILS, RECEIVING, Request, place_form, settings_form
from fdcore.ui.widgets.details import details
from fdcore.ui.widgets.inputs import choose, view_picker
from fdcore.ui.widgets.intake import place_of
from fdcore.ui.widgets.output import chart, download, download_csv, facts, panels, table
from fdcore.ui.widgets.uploader import show_left_out

BANNERS = {
    "alarm": partial(st.warning, icon=":material/notifications_active:"),
    "watch": partial(st.warning, icon=":material/visibility:"),
    "normal": partial(st.success, icon=":material/check_circle:"),
}


def chosen_asset(trend: Trend) -> Findings:
    if len(trend.assets) == 1:
        return trend.asset()
    titles = {name: f"{name or 'The rest'}: {one.state}" for name, one in trend.assets.items()}
    first = trend.asset().history.asset
    return trend.asset(choose("Asset", titles, key="trend-asset", default=first))


def headline(found: Findings) -> None:
    summary = found.summary()
    state, advice = literal(summary.pop("State")), literal(summary.pop("Advice"))
    with st.container(key="trend-state"):
        BANNERS.get(found.state, st.info)(f"**{state}.** {advice}")
    facts(summary)
    if found.notes:
        st.info("\n".join(f"- {literal(one)}" for one in found.notes))


def alarms(found: Findings) -> None:
    for alarm in reversed(found.alarms):
        with st.expander("Alarm" if alarm.stands else "Cleared alarm", expanded=alarm.stands):
            facts(alarm.summary())


def views(trend: Trend, found: Findings, place: Path | None) -> None:
    channel = trend_chart(found, place)
    with st.container():
        alarms(found)
    view = view_picker(["Recording", "Waterfall", "Table"], key="trend-view")
    with st.container():
        if view == "Recording":
            recording_view(found, channel)
        elif view == "Waterfall":
            chart(plot_waterfall(found, channel), key="waterfall")
            note(f"Each column is the spectrum of one recording on {channel}.")
        else:
            table(trend.table(), key="trend-table", downloadable=False)


settings, results = panels()
with settings:
    catalog = place_form()
    where = place_of(RECEIVING)
    keywords = settings_form(where)
with results:
    with st.container():
        jobs.show_job(RECEIVING)
        if where is None:
            note("This run to failure is simulated. Drop in your own recordings to watch those.")
        else:
            keywords |= details(DETAILS, placeholder="if needed")
    request = Request(catalog, keywords)
    watched = jobs.live_value("trend", request, request.run, title="Watching")
    if watched is not None:
        with st.container():
            show_left_out(watched.failures)
            asset = chosen_asset(watched)
            headline(asset)
        views(watched, asset, where)
        with st.container(horizontal=True, vertical_alignment="center"):
            download("Report", partial(report_html, watched), "trend.html")
            download_csv("CSV", watched.table, "trend")
        st.caption("What was run:")
        st.code(request.code(watched), wrap_lines=True)
