"""Figures, tables and downloads, drawn the same way on every page."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st
from plotly.graph_objects import Figure
from streamlit.delta_generator import DeltaGenerator

from fdcore.export.tables import csv_bytes
from fdcore.ui.messages import literal, note
from fdcore.ui.runtime import state


def panels() -> tuple[DeltaGenerator, DeltaGenerator]:
    """Return a narrow panel for settings, and a wide one for results."""
    settings, results = st.columns([27, 73], gap="medium")
    return settings.container(border=True, key="settings"), results


def chart(figure: Figure, *, key: str, clickable: bool = False) -> list[dict[str, Any]]:
    """Draw a figure, whose camera button saves it as `key`.png. Return the clicked points."""
    if not clickable:
        st.plotly_chart(figure, key=key, config=chart_config(key))
        return []
    event = st.plotly_chart(
        figure, key=key, config=chart_config(key), on_select="rerun", selection_mode="points"
    )
    return list(event["selection"]["points"])


def chart_config(key: str) -> dict[str, Any]:
    return {
        "displaylogo": False,
        "modeBarButtonsToRemove": ["lasso2d", "sendChartToCloud"],
        "toImageButtonOptions": {"filename": key, "scale": 3},
    }


def table(
    frame: pd.DataFrame,
    *,
    key: str,
    percent: tuple[str, ...] = (),
    formats: dict[str, str] | None = None,
    downloadable: bool = True,
    **options: Any,
) -> None:
    """Draw a table, with a button that saves it as `key`.csv.

    `percent` names columns of shares, and `formats` gives others a format such as "%.2f".
    """
    number = st.column_config.NumberColumn
    columns = {name: number(format="percent", step=0.001) for name in percent}
    columns |= {name: number(format=form) for name, form in (formats or {}).items()}
    options["column_config"] = columns | options.get("column_config", {})
    # Streamlit's percent format truncates, so the shares are rounded first.
    rounded = frame.round(dict.fromkeys(percent, 3))
    st.dataframe(rounded, key=key, hide_index=True, placeholder="", **options)
    if downloadable:
        download_csv("CSV", lambda: frame, key)


def download_csv(label: str, make: Callable[[], pd.DataFrame], name: str) -> None:
    download(label, lambda: csv_bytes(make()), f"{name}.csv", type="tertiary")


def download(label: str, make: Callable[[], bytes | str], file_name: str, **options: Any) -> None:
    """A button that makes its file when clicked, on another thread."""
    options = {"key": f"download-{file_name}", "icon": ":material/download:"} | options
    st.download_button(label, make, file_name, on_click="ignore", **options)


def facts(summary: dict[str, str]) -> None:
    """List a result's `summary()`."""
    lines = (f"**{literal(name)}:** {literal(value)}" for name, value in summary.items())
    st.markdown("  \n".join(lines))


def data_note(text: str) -> None:
    note(f"{text} The data are simulated." if state.dataset().simulated else text)
