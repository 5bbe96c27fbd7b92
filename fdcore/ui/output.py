"""Figures, tables and downloads, drawn the same way on every page."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from fdcore.ui.messages import literal, showing_errors
from fdcore.ui.state import workspace

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

Range = tuple[float, float]


def chart(figure: Figure, *, key: str, clickable: bool = False) -> list[dict[str, Any]]:
    """Draw a figure, whose camera button saves it as `key`.png. Return the clicked points."""
    if not clickable:
        st.plotly_chart(figure, key=key, config=_config(key))
        return []
    event = st.plotly_chart(
        figure, key=key, config=_config(key), on_select="rerun", selection_mode="points"
    )
    return list(event["selection"]["points"])


def zoomable_chart(draw: Callable[[Range | None], Figure], *, key: str, subject: Any) -> None:
    """Draw `draw(None)`, and `draw(range)` in full detail once a range is dragged out.

    The range is forgotten when `subject` changes.
    """
    values, name = workspace().values, f"{key} range"
    zoomed, span = values.get(name, (subject, None))
    span = span if zoomed == subject else None

    def zoom() -> None:
        for box in st.session_state[key]["selection"]["box"]:
            values[name] = (subject, (min(box["x"]), max(box["x"])))

    if span is None:
        st.caption("Drag across a range to see it in full detail.")
    else:
        show_all = partial(values.pop, name, None)
        st.button("Show all", key=f"{key}-all", icon=":material/zoom_out:", on_click=show_all)
    with showing_errors():
        figure = draw(span).update_layout(dragmode="select", selectdirection="h")
        st.plotly_chart(figure, key=key, config=_config(key), on_select=zoom, selection_mode="box")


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
    lines = (f"**{literal(n[:1].upper() + n[1:])}:** {literal(v)}" for n, v in summary.items())
    st.markdown("  \n".join(lines))


def _csv(frame: pd.DataFrame) -> bytes:
    from fdcore.export.tables import csv_bytes

    return csv_bytes(frame)


def _config(key: str) -> dict[str, Any]:
    return {
        "displaylogo": False,
        "modeBarButtonsToRemove": ["lasso2d", "sendChartToCloud"],
        "toImageButtonOptions": {"filename": key, "scale": 3},
    }
