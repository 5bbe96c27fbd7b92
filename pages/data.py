"""Load recordings, and look at them before trusting a score."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from fdcore.core.display import listed
from fdcore.data.dataset import Dataset
from fdcore.data.quality import MIN_SAMPLES, quality_flags
from fdcore.data.spectrum import needed_speed
from fdcore.plots.signals import MAX_ROWS, plot_spectrogram, plot_spectrum, plot_waveform
from fdcore.plots.style import PALETTE
from fdcore.ui.labels import data_title
from fdcore.ui.messages import explain, literal, note, showing_errors
from fdcore.ui.runtime import classroom, jobs, state
from fdcore.ui.views.data.sources import cwru_loader, path_loader, rig_loader
from fdcore.ui.views.data.upload import is_edited, upload_editor
from fdcore.ui.widgets.inputs import choose, remembered, view_picker
from fdcore.ui.widgets.output import chart, table
from fdcore.ui.widgets.pickers import show_loading
from fdcore.ui.widgets.sound import MAX_SECONDS, listen
from fdcore.ui.widgets.spectrum import spectrum_options
from fdcore.ui.widgets.zoom import Zoom

SPECTRA = r"""
The amplitude spectrum of $N$ samples under a window $w$ is scaled so that a tone of amplitude $A$
gives a line of height $A$:

$$
|X(f_k)|=\frac{2}{\sum_n w_n}\left|\sum_{n=0}^{N-1} w_n x_n e^{-2\pi i kn/N}\right|
$$

The spectrogram is the same for short, overlapping stretches, in decibels.
"""


def loading_panel() -> None:
    sources = {
        "Upload": upload_editor,
        "From a path": path_loader,
        "CWRU bearings": cwru_loader,
        "Simulated rig": rig_loader,
    }
    if classroom.in_classroom():
        del sources["From a path"]
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        source = view_picker(list(sources), key="data-source")
        as_test = remembered(
            st.toggle, "Load a separate test set", key="as-test", default=False,
            help="All of the data then train, and only the test set is scored.",
        )  # fmt: skip
    with st.container():
        sources[source](as_test=as_test)
    show_loading()


def shown_data() -> Dataset:
    """Describe the data and the test set, and return the one to look at."""
    data, test = state.dataset(), state.test_set()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(literal(data_title(data)), anchor=False)
        if not is_edited():
            st.page_link("pages/pipeline.py", label="Score it", icon=":material/arrow_forward:")
    if is_edited():
        st.warning(
            "The table has changed since these recordings were loaded. Use it again, or the "
            "earlier ones are scored.",
            icon=":material/edit:",
        )
    if test is not None:
        tested = test.spelt_like(data).classes
        if untrained := [label for label in tested if label not in data.classes]:
            st.warning(
                f"The test set has classes that these data lack: {literal(listed(untrained))}. "
                "Remove it, or load data that have them."
            )
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**Test set:** {literal(data_title(test))}, {len(test)} recordings")
            if remembered(st.toggle, "Look at it", key="inspect-test", default=False):
                data = test
            st.button("Remove", on_click=partial(setattr, state.workspace(), "test", None))
    facts = data.summary()
    note(
        f"{len(data)} {'simulated ' * data.simulated}recordings of {len(data.classes)} classes, "
        f"{facts['Duration']} in all, at {facts['Sample rate']}, "
        f"{facts['Channels']} channel{'s' * (facts['Channels'] != '1')}. "
        f"{data.citation} {' '.join(data.notes)}"
    )
    return data


def quality(data: Dataset) -> None:
    windows = state.recipe().windows
    length = int(windows.length) if windows.length and windows.unit == "samples" else MIN_SAMPLES
    work = partial(quality_flags, data, min_samples=length)
    key = data.digest, [(entry.name, entry.channel_names) for entry in data], length
    flags = jobs.live_value("quality", key, work, title="Checking recordings")
    if flags is None:
        return
    if not flags:
        st.caption(
            ":material/check_circle: No recording is clipped, flat, duplicated or too short."
        )
        return
    kinds = ", ".join(dict.fromkeys(flag.kind for flag in flags))
    count = len({flag.index for flag in flags})
    st.warning(f"{count} of {len(data)} recordings are flagged: {kinds}.", icon=":material/flag:")
    rows = [(flag.recording, flag.kind, flag.detail) for flag in flags]
    table(pd.DataFrame(rows, columns=["Recording", "Flag", "Why"]), key="flags")


def some_classes(data: Dataset) -> tuple[str, ...]:
    """Page through more classes than a figure has rows, so that each keeps its colour."""
    count, step = len(data.classes), len(PALETTE)
    if count <= MAX_ROWS:
        return data.classes
    titles = {i: f"Classes {i + 1} to {min(i + step, count)}" for i in range(0, count, step)}
    first = choose("Classes", titles, key="shown-classes", label_visibility="collapsed", width=180)
    return data.classes[first : first + step]


def one_of_each_class(data: Dataset) -> tuple[Dataset, int, int]:
    """Let the user step through each class's recordings and channels."""
    by_class = [[entry for entry in data if entry.label == label] for label in some_classes(data)]
    most, channels = max(map(len, by_class)), data.entries[0].channel_names
    number = channel = 0
    if most > 1:
        titles = {index: f"Recording {index + 1} of each class" for index in range(most)}
        number = choose("Recording", titles, key="nth", label_visibility="collapsed", width=240)
    if len(channels) > 1:
        titles = dict(enumerate(channels))
        channel = choose("Channel", titles, key="channel", label_visibility="collapsed", width=200)
    entries = tuple(group[min(number, len(group) - 1)] for group in by_class)
    return replace(data, entries=entries), channel, number


def spectrum_controls(shown: Dataset) -> dict[str, Any]:
    with st.container(horizontal=True, vertical_alignment="center"):
        options = spectrum_options("spectrum", has_speed=all(entry.has_speed for entry in shown))
        titles = {-1: "No reference"} | {i: f"Against {e.label}" for i, e in enumerate(shown)}
        behind = choose("Reference", titles, key="behind", label_visibility="collapsed", width=200)
    return options | {"reference": shown[behind].load() if behind >= 0 else None}


def inspection(data: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        views = ["Waveform", "Spectrum", "Spectrogram", "Listen", "Table"]
        if all(entry.has_tachometer or entry.machine.rpm_range for entry in data):
            views.insert(3, "Speed")
        view = view_picker(views, key="data-view")
        if view != "Table":
            shown, channel, number = one_of_each_class(data)
    if view == "Table":
        table(data.table(), key="recordings")
        return
    if view == "Listen":
        for entry in shown:
            title = f"{entry.label} ({entry.name})"
            listen(entry.load().signals[channel], entry.sample_rate, title)
        explain(f"Each plays its first {MAX_SECONDS} seconds at most, and all are equally loud.")
        return
    if view == "Spectrogram":
        chart(plot_spectrogram(shown, channel=channel), key="spectrogram")
        explain("Steady tones run across, and impacts stand upright.", SPECTRA)
        return
    if view == "Speed":
        index = choose("Class", dict(enumerate(shown.classes)), key="speed-of", width=240)
        chart(needed_speed(shown[index].load()).plot(), key="speed")
        explain("The dotted line is the shaft's speed, and the bright ones are its harmonics.")
        return
    options = spectrum_controls(shown) if view == "Spectrum" else {}
    zoom = Zoom(f"{view.lower()}-zoom", (data.digest, number, options.get("orders")))
    zoom.reset_button()
    if not zoom.ranges:
        st.caption("Drag across a range to see it in full detail.")
    if view == "Waveform":
        figure = plot_waveform(shown, channel=channel, time_range=zoom.ranges.get("time"))
        zoom.chart(figure, key="waveform", axes=["time"])
        explain("Local damage shows as impacts that repeat; wear and noise raise the whole level.")
    else:
        span = zoom.ranges.get("frequency")
        figure = plot_spectrum(shown, channel=channel, frequency_range=span, **options)
        zoom.chart(figure, key="spectrum", axes=["frequency"])
        explain("Shafts and gears give sharp lines, and impacts ring broad resonances.", SPECTRA)


with st.container(border=True):
    loading_panel()
with st.container():
    inspected = shown_data()
with st.container():
    quality(inspected)
with showing_errors():
    inspection(inspected)
