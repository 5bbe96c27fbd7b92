"""Watch machines over time, with no labels: their states, their alarms and the evidence."""

from functools import partial

import streamlit as st

from fdcore.export.report import report_html
from fdcore.monitoring.findings import Findings
from fdcore.monitoring.trend import Trend
from fdcore.plots.trends import plot_waterfall
from fdcore.ui.messages import literal, note
from fdcore.ui.runtime import jobs, state
from fdcore.ui.views.trend import settings as forms
from fdcore.ui.views.trend.charts import fleet_view, recording_view, trend_chart
from fdcore.ui.widgets.details import details
from fdcore.ui.widgets.inputs import view_picker
from fdcore.ui.widgets.output import chart, download, download_csv, facts, panels, table
from fdcore.ui.widgets.uploader import show_left_out

BANNERS = {
    "alarm": partial(st.warning, icon=":material/notifications_active:"),
    "unreliable": partial(st.warning, icon=":material/sensors_off:"),
    "watch": partial(st.warning, icon=":material/visibility:"),
    "normal": partial(st.success, icon=":material/check_circle:"),
}


def headline(findings: Findings) -> None:
    summary = findings.summary()
    title, why, advice = (literal(summary.pop(name)) for name in ("State", "Why", "Advice"))
    with st.container(key="trend-state"):
        BANNERS.get(findings.state, st.info)(f"**{title}.** {why} {advice}")
    facts(summary)
    if findings.notes:
        st.info("\n".join(f"- {literal(text)}" for text in findings.notes))


def views(watched: Trend, findings: Findings) -> None:
    channel = trend_chart(findings)
    view = view_picker(["Alarms", "Recording", "Waterfall", "Table"], key="trend-view")
    with st.container():
        if view == "Alarms":
            alarms(findings)
        elif view == "Recording":
            recording_view(findings, channel)
        elif view == "Waterfall":
            chart(plot_waterfall(findings, channel), key="waterfall")
            note(f"Each column is the spectrum of one recording on {channel}.")
        else:
            table(watched.table(), key="trend-table", downloadable=False)


def alarms(findings: Findings) -> None:
    for alarm in reversed(findings.alarms):
        with st.expander("Alarm" if alarm.stands else "Past alarm", expanded=alarm.stands):
            facts(alarm.summary())
    if not findings.alarms:
        note("This machine has raised no alarm.")


settings, results = panels()
with settings:
    catalog = forms.place_form()
    keywords = forms.plant_form(has_files=catalog is not None)
with results:
    with st.container():
        jobs.show_job(forms.RECEIVING)
        if catalog is None:
            note("This plant is simulated. Drop in your own recordings to watch those.")
        else:
            keywords |= details(forms.DETAILS, placeholder="if needed")
    request = forms.Request(catalog, keywords)
    watched = jobs.live_value("trend", request, request.run, title="Watching")
    if watched is not None:
        with st.container():
            show_left_out(watched.unused)
            for remark in watched.remarks:
                note(remark)
            machine = fleet_view(watched)
            headline(machine)
        if machine.history.channels:
            views(watched, machine)
        state.of(forms.TrendState).shown = machine.history.asset
        with st.container(horizontal=True, vertical_alignment="center"):
            download("Report", partial(report_html, watched), "trend.html")
            download_csv("CSV", watched.table, "trend")
        st.caption("What was run:")
        st.code(request.code(watched), wrap_lines=True)
with settings:
    forms.machine_form()
