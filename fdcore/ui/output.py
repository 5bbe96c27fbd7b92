"""Figures, tables and downloads, drawn the same way on every page."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import streamlit as st

from fdcore.ui.messages import literal

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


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
    downloadable: bool = True,
    **options: Any,
) -> Any:
    """Draw a table, with a button that saves it as `key`.csv. `percent` names columns of shares."""
    shares = {name: st.column_config.NumberColumn(format="percent", step=0.001) for name in percent}
    options["column_config"] = shares | options.get("column_config", {})
    # The grid would cut the digits off where all else rounds them.
    rounded = frame.round(dict.fromkeys(percent, 3))
    options.setdefault("hide_index", True)
    shown = st.dataframe(rounded, key=key, placeholder="", **options)
    if downloadable:
        download("CSV", lambda: _csv(frame), f"{key}.csv", type="tertiary")
    return shown


def download(label: str, make: Callable[[], bytes | str], file_name: str, **options: Any) -> None:
    """A button that makes its file when clicked, on another thread."""
    options = {"key": f"download-{file_name}", "icon": ":material/download:"} | options
    st.download_button(label, make, file_name, on_click="ignore", **options)


def facts(summary: dict[str, str]) -> None:
    """List a result's `summary()`."""
    lines = (f"**{literal(name)}:** {literal(value)}" for name, value in summary.items())
    st.markdown("  \n".join(lines))


def _csv(frame: pd.DataFrame) -> bytes:
    from fdcore.export.tables import csv_bytes

    return csv_bytes(frame)
