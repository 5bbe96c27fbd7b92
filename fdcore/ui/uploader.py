"""A drop zone that hands its files over and empties itself."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit import runtime

from fdcore.ui import classroom, state
from fdcore.ui.messages import literal, showing_errors

MAX_PROBLEMS_LISTED = 10
FORMATS = "MATLAB, CSV or other text, Excel, WAV, NumPy, Parquet, TDMS or UFF, or a zip of them."


def uploader(
    label: str, *, key: str, receive: Callable[[list[tuple[str, bytes]]], None], **options: Any
) -> None:
    """Call `receive` with each file's name and bytes, once, then draw the page again."""
    count = st.session_state.get(f"{key} uploads", 0)
    if classroom.in_classroom():
        options.setdefault("max_upload_size", classroom.MAX_UPLOAD_MB)
    with st.container(key=key):
        given = st.file_uploader(label, key=f"{key}-{count}", **options)
        if not given:
            return
        files = given if isinstance(given, list) else [given]
        with showing_errors():
            receive([(file.name, file.getvalue()) for file in files])
            st.session_state[f"{key} uploads"] = count + 1
            # Streamlit would hold every upload in memory until the tab is closed.
            held: Any = runtime.get_instance().uploaded_file_mgr
            for file in files:
                held.remove_file(state.workspace().session, file.file_id)
            st.rerun()


def show_left_out(problems: tuple[str, ...]) -> None:
    if problems:
        shown = [classroom.without_server_paths(one) for one in problems[:MAX_PROBLEMS_LISTED]]
        more = len(problems) - len(shown)
        lines = [*map(literal, shown), *([f"and {more} more"] if more else [])]
        heading = "**Left out.** The other files are kept."
        st.warning("\n- ".join([heading, *lines]), icon=":material/scan_delete:")
