"""The Data page's other ways to load: a path, the CWRU records and the simulated rigs."""

from functools import partial
from typing import Any

import streamlit as st

from fdcore.data import cwru
from fdcore.data.dataset import Dataset
from fdcore.data.loading import BUILT_IN, load_dataset
from fdcore.data.patterns import PATTERN_HELP
from fdcore.data.simulation import PREFIX, RIGS
from fdcore.data.source import Source
from fdcore.ui.messages import note
from fdcore.ui.runtime import classroom, jobs, state
from fdcore.ui.widgets.details import details
from fdcore.ui.widgets.inputs import choose, remembered, typed_path
from fdcore.ui.widgets.pickers import load_data

SPEEDS_OFFERED = (600, 900, 1200, 1500, 1800, 2100, 2400, 3000)


def path_loader(*, as_test: bool) -> None:
    left, right = st.columns([3, 1])
    with left:
        path = typed_path(
            "A manifest, or a folder or zip with a subfolder a class", key="data-path"
        )
    with right:
        pattern = remembered(
            st.text_input, "Pattern of names", key="data-pattern", default="", help=PATTERN_HELP,
            placeholder="{label}_{rpm}.mat",
        )  # fmt: skip
    given = details("path details", placeholder="where none is stated")
    st.caption("To label recordings or leave some out, drop the folder in under **Upload**.")
    if st.button("Load", type="primary"):
        load = partial(load_dataset, path, pattern=pattern.strip() or None, **given)
        load_data(load, title="Loading recordings", as_test=as_test, own=True)
        st.rerun()


def cwru_loader(*, as_test: bool) -> None:
    st.caption("Real recordings of a motor's drive-end bearing: healthy, and with nine faults.")
    for column, name in zip(st.columns(len(cwru.LOADS)), cwru.LOADS, strict=True):
        size = cwru.bytes_to_download(name)
        column.markdown(f"**{BUILT_IN[name]}**")
        column.button(
            f"Download {size / 1e6:.0f} MB and use" if size else "Use (already downloaded)",
            key=name,
            icon=":material/cloud_download:" if size else ":material/check:",
            on_click=partial(
                load_data, partial(_load_cwru, name), title="Loading CWRU", as_test=as_test
            ),
        )
        if size and not classroom.in_classroom():
            with column.expander("Without a connection", type="compact"):
                st.caption("Fetch these files on another computer:")
                st.code("\n".join(cwru.missing_addresses(name)), language=None, height=150)
                st.caption("Put them in this folder:")
                st.code(str(cwru.folder()), language=None)
    note(f"Please cite: {cwru.CITATION}")


def _load_cwru(name: str) -> Dataset:
    try:
        return load_dataset(name)
    except cwru.DownloadError as error:  # An address in a message cannot be copied intact.
        advice = " Try again, or follow the steps under “Without a connection”."
        if classroom.in_classroom():
            advice = " Try again, or tell whoever runs this server."
        raise cwru.DownloadError(error.args[0], advice) from error


def rig_loader(*, as_test: bool) -> None:
    first, second, third = st.columns(3, gap="medium")
    with first:
        name = choose("Rig", {name: rig.title for name, rig in RIGS.items()}, key="rig")
        usual = [round(rpm) for rpm in RIGS[name].rpm]
        speeds = remembered(
            st.multiselect, "Speeds (rpm)", key=f"rig-speeds-{name}", default=usual,
            options=sorted({*usual, *SPEEDS_OFFERED}),
        )  # fmt: skip
    with second:
        factor = partial(remembered, st.slider, default=1.0, min_value=0.0, step=0.1)
        severity = factor("Fault severity", key="rig-severity", max_value=3.0)
        noise = factor("Background noise", key="rig-noise", max_value=5.0)
    with third:
        count = partial(remembered, st.number_input, step=1)
        specimens = count("Specimens", key="rig-specimens", default=2, min_value=1, max_value=6)
        seed = count(
            "Seed", key=f"rig-seed-{as_test}", default=int(as_test), min_value=0,
            help="Another seed gives other specimens.",
        )  # fmt: skip
    settings = {"severity": severity, "noise": noise, "specimens": specimens, "seed": seed}
    with st.container(horizontal=True, vertical_alignment="center"):
        extras: dict[str, dict[str, Any]] = {
            "Run-up to twice the speed": {"run_up": 2},
            "Three axes": {"axes": 3},
            "Looseness": {"states": RIGS[name].all_states},
        }
        for number, (label, extra) in enumerate(extras.items()):
            if remembered(st.toggle, label, key=f"rig-extra-{number}", default=False):
                settings |= extra
    source = Source(PREFIX + name, {"rpm": sorted(speeds), **settings})
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Simulate", type="primary", disabled=jobs.is_held_back() or not speeds):
            load = partial(state.simulated, source)
            load_data(load, title="Simulating", as_test=as_test)
            st.rerun()
        note(f"States: {', '.join(RIGS[name].states)}.")
