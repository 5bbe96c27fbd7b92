"""A drop zone that hands its files over and empties itself."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from fdcore.data.batch import Failure, Member
from fdcore.ui.messages import describe_error, literal, showing_errors
from fdcore.ui.runtime import classroom, state
from fdcore.ui.runtime.streamlit_internals import release_upload
from fdcore.ui.storage.uploads import Dropped, Options, Upload
from fdcore.ui.widgets.inputs import bound

MAX_LISTED, MAX_ASKED = 10, 50
FORMATS = "MATLAB, HDF5, CSV or text, Excel, WAV, NumPy, Parquet, TDMS or UFF, or a zip of them."


def uploader(
    label: str, *, key: str, receive: Callable[[list[Dropped]], None], **options: Any
) -> None:
    """Call `receive` with each file's name and bytes, once, then draw the page again."""
    versions = state.workspace().screen.versions
    if classroom.in_classroom():
        options.setdefault("max_upload_size", classroom.MAX_UPLOAD_MB)
    with st.container(key=key):
        given = st.file_uploader(label, key=f"{key}-{versions[key]}", **options)
        if not given:
            return
        files = given if isinstance(given, list) else [given]
        with showing_errors():
            receive([(file.name, file.getvalue()) for file in files])
            versions[key] += 1
            for file in files:
                release_upload(file.file_id)
            st.rerun()


def show_left_out(members: Sequence[Member | Failure]) -> None:
    """List the files that are not used, each with its reason."""
    faults, others = list[str](), list[str]()
    for member in members:
        cause = member.cause if isinstance(member, Failure) else member.problem
        reason = describe_error(cause) if cause else ""
        line = reason if reason.startswith(f"{member.name}: ") else f"{member.name}: {reason}"
        (others if member.passed_over else faults).append(literal(line))
    if faults:
        heading = "**Left out.** The other files are kept."
        st.warning("\n- ".join([heading, *faults[:MAX_LISTED]]), icon=":material/scan_delete:")
    if others := faults[MAX_LISTED:] + others:
        with st.expander(f"{'Also not' if faults else 'Not'} used: {len(others)}", type="compact"):
            st.markdown("\n".join(f"- {line}" for line in others))


def ask_about_repairs(
    key: str, upload: Upload, options: Options, keep: Callable[[Upload], None]
) -> None:
    """Let the user say which earlier file a later one of its name replaces, if any."""
    repairs = list(upload.repairs(options))
    if not repairs:
        return

    def choose(position: int, replaced: int) -> None:
        keep(upload.choosing(position, None if replaced < 0 else replaced))

    is_open = any(replaced is None or new in upload.choices for new, _, replaced in repairs)
    with st.expander("Files that share a name", expanded=is_open, icon=":material/help:"):
        for new, olds, replaced in repairs[-MAX_ASKED:]:
            titles = {-1: "None, it is another recording"}
            titles |= {
                old: f"{upload.files[old].name} (drop {upload.files[old].drop})" for old in olds
            }
            bound(
                st.selectbox,
                literal(f"Which file does the later {upload.files[new].name} replace?"),
                key=f"{key}-replaces-{new}",
                value=-1 if replaced is None else replaced,
                options=titles,
                on_change=partial(choose, new),
            )
