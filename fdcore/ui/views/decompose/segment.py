"""Choosing what the Decompose page works on: a recording, a teaching signal or a dropped file."""

import functools
import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fdcore.core.errors import InputError
from fdcore.data.catalog import scan
from fdcore.data.dataset import Entry
from fdcore.data.metadata import given_options
from fdcore.data.recording import Recording
from fdcore.data.teaching import TEACHING_SIGNALS
from fdcore.pipeline.excerpts import Excerpt, cut_excerpt
from fdcore.signal.resampling import BAND_LIMIT, resampled_length
from fdcore.ui.messages import showing_errors
from fdcore.ui.runtime import jobs, state
from fdcore.ui.storage.uploads import Dropped, Upload
from fdcore.ui.widgets.details import details
from fdcore.ui.widgets.inputs import choose, remembered
from fdcore.ui.widgets.uploader import FORMATS, show_left_out, uploader

LENGTHS = [2**power for power in range(8, 20)]
USUAL_LENGTH = 2048
DETAILS = "signal details"


@dataclass(frozen=True, eq=False)
class Selection:
    """An excerpt of each channel, and the one that is shown. `key` changes when they do."""

    key: object
    text: str
    cut: Callable[[int], Excerpt]
    n_channels: int = 1
    channel: int = 0
    start_seconds: float = 0.0

    @property
    def excerpt(self) -> Excerpt:
        return self.cut(self.channel)


@dataclass
class SegmentState:
    """Planning the windows on each move of a slider would slow it down, so the plan is kept."""

    planned_for: object = None
    rate_and_length: tuple[float, int] | None = None
    files: Upload | None = None
    machine: Entry | None = None


_cut = functools.lru_cache(maxsize=16)(cut_excerpt)


def segment_picker(wide: DeltaGenerator) -> Selection | None:
    """Draw the choice of a signal. What a dropped file needs goes into `wide`."""
    machine = state.of(SegmentState).machine
    sources = ["Data", "Teaching", "File", *(["Machine"] if machine else [])]
    source = remembered(
        st.segmented_control, "Signal", key="decompose-source", default="Data", required=True,
        options=sources, width="stretch", label_visibility="collapsed",
    )  # fmt: skip
    if source in ("File", "Machine"):
        entry = _dropped_file(wide) if source == "File" else machine
        if entry is None:
            return None
        return _piece_of(entry, entry.name, entry.sample_rate, None, prepared=False)
    return _recording() if source == "Data" else _teaching_signal()


def show_window(recording: int, seconds: float) -> None:
    """Choose the window that starts so far into that recording of the data."""
    chosen = {"source": "Data", "recording": recording, "prepared": True, "start": seconds}
    inputs = {f"decompose-{name}": value for name, value in (chosen | {"length": 0}).items()}
    state.workspace().inputs.update(inputs)


def show_machine(recording: Recording) -> None:
    """Choose the Machine page's signal, at a length that resolves its envelope's lines."""
    state.of(SegmentState).machine = Entry.from_recording(recording, label="unknown")
    chosen = {"decompose-source": "Machine", "decompose-length": 8192, "decompose-start": 0.0}
    state.workspace().inputs.update(chosen)


def _recording() -> Selection:
    data = state.dataset()
    titles = {i: f"{entry.label} · {entry.name}" for i, entry in enumerate(data)}
    # Data sets tend to begin with a healthy machine, and a fault has more to show.
    second_class = next((i for i, e in enumerate(data) if e.label != data[0].label), 0)
    entry = data[choose("Recording", titles, key="decompose-recording", default=second_class)]
    name = entry.name
    if data.simulated and "simulated" not in name:
        name += " (simulated)"
    rate, window = _recipes_window() or (entry.sample_rate, None)
    if remembered(
        st.toggle, f"Limit to {BAND_LIMIT * rate:,g} Hz", key="decompose-prepared", default=True,
        help="The recipe resamples and band-limits each window. Switch this off to see the "
        "recording's whole band.",
    ):  # fmt: skip
        return _piece_of(entry, name, rate, window, prepared=True)
    return _piece_of(entry, name, entry.sample_rate, None, prepared=False)


def _teaching_signal() -> Selection:
    titles = {name: signal.title for name, signal in TEACHING_SIGNALS.items()}
    name = choose("Teaching signal", titles, key="decompose-teaching")
    entry, values = TEACHING_SIGNALS[name], {}
    st.caption(inspect.getdoc(entry.run))
    for setting, declared in entry.settings.model_json_schema()["properties"].items():
        kind = type(declared["default"])
        values[setting] = remembered(
            st.slider, declared["title"], key=f"decompose-{name}-{setting}",
            default=declared["default"], help=declared["description"],
            min_value=kind(declared["minimum"]), max_value=kind(declared["maximum"]),
        )  # fmt: skip
    made = entry.run(**values)
    excerpt = Excerpt(made.signal, made.sample_rate, made.marks, made.parts)
    text = f"{entry.title} (simulated), at {made.sample_rate:,g} Hz."
    return Selection((name, values), text, lambda _: excerpt)


def _dropped_file(wide: DeltaGenerator) -> Entry | None:
    kept = state.of(SegmentState)

    def receive(files: list[Dropped]) -> None:
        kept.files = Upload().with_files(files)
        state.workspace().inputs.pop(DETAILS, None)  # The last file's rate is not this one's.

    uploader("Any one file", key="drop-signal", receive=receive, help=FORMATS)
    with wide, showing_errors():
        if kept.files is None:
            st.info("Drop in a recording. It needs no label, and the data above stay as they are.")
            return None
        given = given_options(details(DETAILS, placeholder="if needed"))
        members = scan(kept.files.catalog(lambda _: given)[0], given).members
        show_left_out([member for member in members if member.problem])
        if not (members := tuple(member for member in members if not member.problem)):
            return None
        titles = {index: member.name for index, member in enumerate(members)}
        member = members[choose("File", titles, key="decompose-file") if members[1:] else 0]

        def read() -> Entry:
            return Entry.from_recording(member.read(), label="unknown")

        return jobs.live_value("read-signal", member, read, title="Reading the file")
    return None


def _piece_of(
    entry: Entry, name: str, rate: float, window: int | None, prepared: bool
) -> Selection:
    """Ask for a channel, a length and a start. `window` is the recipe's length at this rate."""
    channels, channel = entry.channel_names, 0
    if len(channels) > 1:
        channel = choose("Channel", dict(enumerate(channels)), key="decompose-channel")
        name += f", {channels[channel]}"

    total = resampled_length(entry.n_samples, entry.sample_rate, rate)
    usual = min(window or USUAL_LENGTH, total, LENGTHS[-1])
    lengths = {
        n: f"{n:,} samples" for n in sorted({*LENGTHS, total}) if n <= min(total, LENGTHS[-1])
    }
    if total in lengths:
        lengths[total] += " (all)"
    first = f"{usual:,} samples" + (" (one window)" if usual == window else " (usual)")
    length = choose("Length", {0: first} | lengths, key="decompose-length") or usual

    seconds = 0.0
    if last := math.ceil(1000 * (total - length) / rate) / 1000:
        values = state.workspace().inputs
        values["decompose-start"] = min(values.get("decompose-start", 0.0), last)
        seconds = remembered(
            st.slider, "Start (s)", key="decompose-start", default=0.0, min_value=0.0,
            max_value=last, step=0.001, format="%.3f",
        )  # fmt: skip
    start = min(round(seconds * rate), total - length)
    how = f"centred and limited to {BAND_LIMIT * rate:,g} Hz" if prepared else "centred"
    text = f"{name}, {start / rate:.3f} to {(start + length) / rate:.3f} s, at {rate:,g} Hz, {how}."
    cut = functools.partial(
        _cut, entry, sample_rate=rate if prepared else None, start=start, length=length
    )
    key = (entry, cut.keywords, channel)
    return Selection(
        key, text, lambda index: cut(channel=index), len(channels), channel, start / rate
    )


def _recipes_window() -> tuple[float, int] | None:
    """Return the working rate and window length, if the recipe can be laid over the data."""
    kept, key = state.of(SegmentState), state.recipe_key("decomposition.", "search.")
    if kept.planned_for != key:
        kept.planned_for, kept.rate_and_length = key, None
        with suppress(InputError):  # One class, or a short recording, can still be decomposed.
            plan = state.study().plan
            kept.rate_and_length = plan.sample_rate, plan.length
    return kept.rate_and_length
