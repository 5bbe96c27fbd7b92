"""The views of the Decompose page. Each draws one decomposition, alone or beside another."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from fdcore.decomposition.result import Decomposition
from fdcore.features.decomposer import Decomposer
from fdcore.pipeline.excerpts import (
    decomposer_title,
    match_parts,
    mode_table,
    rebuild,
    residual_share,
    waveform_table,
)
from fdcore.plots import decomposition as plots
from fdcore.plots.images import plot_images
from fdcore.signal.time_frequency import TRANSFORMS, hilbert_spectrum, time_frequency
from fdcore.ui.messages import explain, note, showing_errors
from fdcore.ui.runtime import state
from fdcore.ui.views import equations
from fdcore.ui.views.decompose.segment import Selection
from fdcore.ui.views.decompose.settings import decompose
from fdcore.ui.widgets.inputs import remembered, view_picker
from fdcore.ui.widgets.output import chart, download_csv, table
from fdcore.ui.widgets.zoom import Zoom

# An envelope spectrum reaches a little past this harmonic of the highest marked line.
HARMONICS_SHOWN = 3.3
ORDERS_SHOWN = 12
IMAGE_ROWS, IMAGE_COLUMNS, IMAGE_SAMPLES = 96, 256, 32_768
KNOWN_PARTS = "Known parts"


@dataclass(frozen=True)
class Panel:
    """`name` keeps the two panels' charts and files apart."""

    name: str
    title: str
    decomposition: Decomposition
    segment: Selection
    zoom: Zoom
    alone: bool


@dataclass(frozen=True)
class View:
    draw: Callable[[Panel], None]
    sentence: str
    details: str = ""


def show_modes(segment: Selection, choices: list[Decomposer]) -> None:
    zoom = Zoom("decompose-zoom", segment.key)
    names = [name for name in VIEWS if name != KNOWN_PARTS or segment.excerpt.parts]
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = VIEWS[view_picker(names, key="decompose-view")]
        zoom.reset_button()
    if not (decompositions := decompose(segment, choices, history=view.draw is _convergence)):
        return
    panels = [
        Panel(name, decomposer_title(choice), modes, segment, zoom, alone=len(choices) == 1)
        for name, choice, modes in zip(
            ("modes", "second-modes"), choices, decompositions, strict=False
        )
    ]
    for column, panel in zip(st.columns(len(panels)), panels, strict=True):
        with column, showing_errors():
            _headline(panel)
            view.draw(panel)
    explain(
        view.sentence, view.details or equations.of_methods(choice.method for choice in choices)
    )
    note(segment.text)
    for column, panel in zip(st.columns(len(panels)), panels, strict=True):
        with column:
            make = partial(waveform_table, panel.decomposition, start=segment.start_seconds)
            download_csv("Modes as CSV", make, f"{panel.name}-waveforms")


def _headline(panel: Panel) -> None:
    decomposition = panel.decomposition
    facts = [f"**{panel.title}**", f"residual {residual_share(decomposition):.1%} of the energy"]
    if parts := panel.segment.excerpt.parts:
        facts.append(
            f"known parts missed by up to {match_parts(decomposition, parts)['Error'].max():.0%}"
        )
    if not decomposition.converged:
        facts.append(f":orange-badge[not converged in {decomposition.sweeps:,} sweeps]")
    if decomposition.duplicates.any():
        facts.append(":orange-badge[some modes share a centre: try fewer]")
    st.markdown(" · ".join(facts))


def _modes(panel: Panel) -> None:
    ranges = panel.zoom.ranges
    figure = plots.plot_modes(
        panel.decomposition, time_range=ranges.get("time"), frequency_range=ranges.get("frequency"),
        spectra=panel.alone,
    )  # fmt: skip
    panel.zoom.chart(figure, key=panel.name, axes=["time", "frequency"])


def _known_parts(panel: Panel) -> None:
    parts = panel.segment.excerpt.parts
    matches, span = match_parts(panel.decomposition, parts), panel.zoom.ranges.get("time")
    figure = plots.plot_parts(
        panel.decomposition, parts, matches["Nearest mode"].tolist(), time_range=span
    )
    panel.zoom.chart(figure, key=f"{panel.name}-parts", axes=["time"])
    table(matches, key=f"{panel.name}-matches", percent=("Error",), height="content")


def _spectra(panel: Panel) -> None:
    marks = {n: hertz for n, hertz in panel.segment.excerpt.marks.items() if "mesh" in n}
    span = panel.zoom.ranges.get("frequency")
    figure = plots.plot_mode_spectra(panel.decomposition, frequency_range=span, marks=marks)
    panel.zoom.chart(figure, key=f"{panel.name}-spectra", axes=["frequency"])


def _envelopes(panel: Panel) -> None:
    marks, span = _envelope_marks(panel)
    figure = plots.plot_mode_envelopes(panel.decomposition, frequency_range=span, marks=marks)
    panel.zoom.chart(figure, key=f"{panel.name}-envelopes", axes=["envelope"])


def _images(panel: Panel) -> None:
    decomposition, rate = panel.decomposition, panel.decomposition.sample_rate or 1.0
    signal, modes = decomposition.signal[:IMAGE_SAMPLES], decomposition.modes[:, :IMAGE_SAMPLES]
    size: dict[str, Any] = {"n_frequencies": IMAGE_ROWS, "n_times": min(IMAGE_COLUMNS, signal.size)}
    images = [time_frequency(signal, name, sample_rate=rate, **size) for name in TRANSFORMS]
    images.append(hilbert_spectrum(modes, images[-1], sample_rate=rate))
    chart(plot_images(images, columns=2 if panel.alone else 1), key=f"{panel.name}-images")


def _convergence(panel: Panel) -> None:
    if panel.decomposition.center_history is None:
        st.info(f"{panel.decomposition.method} keeps no paths of centre frequencies. VMD does.")
    else:
        chart(plots.plot_center_history(panel.decomposition), key=f"{panel.name}-centres")


def _rebuilt(panel: Panel) -> None:
    decomposition = panel.decomposition
    most_impulsive = int(decomposition.table()["Kurtosis"].fillna(0).idxmax())
    numbers = remembered(
        st.pills, "Modes to add up", key=f"{panel.name}-kept", default=[most_impulsive],
        options=list(range(1, decomposition.n_modes + 1)), selection_mode="multi",
    )  # fmt: skip
    marks, span = _envelope_marks(panel)
    figure = plots.plot_rebuilt(
        decomposition, rebuild(decomposition, numbers), time_range=panel.zoom.ranges.get("time"),
        frequency_range=span, marks=marks,
    )  # fmt: skip
    panel.zoom.chart(figure, key=f"{panel.name}-rebuilt", axes=["time", "envelope"])


def _table(panel: Panel) -> None:
    fitness, fault_hz = state.recipe().search.fitness, panel.segment.excerpt.fault_hz
    frame = mode_table(panel.decomposition, fitness=fitness, fault_hz=fault_hz).reset_index()
    formats = dict(zip(frame.columns[1:5], ("%.1f", "%.1f", "%.2f", "%.4f"), strict=True))
    table(frame, key=f"{panel.name}-table", formats=formats, height="content")


def _envelope_marks(panel: Panel) -> tuple[dict[str, float], tuple[float, float] | None]:
    marks = {n: hertz for n, hertz in panel.segment.excerpt.marks.items() if "mesh" not in n}
    top = marks and max(HARMONICS_SHOWN * max(marks.values()), ORDERS_SHOWN * marks.get("shaft", 0))
    return marks, panel.zoom.ranges.get("envelope", (0.0, top) if top else None)


_DRAG = " Drag across a range for full detail."
VIEWS = {
    "Modes": View(
        _modes,
        "The signal on top, split into modes from low to high frequency, and what they leave. "
        "A kurtosis well above 3 points to impacts." + _DRAG,
    ),
    KNOWN_PARTS: View(
        _known_parts,
        "Each part that the signal was made of, in grey, under the mode that is nearest to it. The "
        "error is the RMS of their difference, as a share of the part's." + _DRAG,
    ),
    "Spectra": View(
        _spectra,
        "Each mode's spectrum over the signal's: the bands that the modes have claimed, and what "
        "no mode covers." + _DRAG,
    ),
    "Envelopes": View(
        _envelopes,
        "How fast each mode's loudness varies. A damaged bearing shows as a peak on one of the "
        "dotted lines, drawn where its geometry and speed are known. A greater Length sharpens "
        "the peaks.",
        equations.ENVELOPE,
    ),
    "Images": View(
        _images,
        f"Amplitude against time and frequency, over at most {IMAGE_SAMPLES:,} samples. "
        "A tone is a level line, and an impact an upright one. "
        "The first three need no modes. The last draws each mode at its frequency of the "
        "moment, so it is sharp only where the modes have parted the signal well.",
    ),
    "Convergence": View(
        _convergence,
        "Each centre frequency, sweep by sweep. Paths that meet mean too many modes.",
    ),
    "Rebuild": View(
        _rebuilt,
        "The sum of the chosen modes under the signal, and the envelope spectrum of both. Keeping "
        "the impulsive modes alone often makes a fault's line stand out." + _DRAG,
        equations.ENVELOPE,
    ),
    "Table": View(
        _table,
        "A row a mode. The fitness is the one that the recipe's search minimises: lower is better.",
    ),
}
