"""The views of the Decompose page. Each draws one decomposition, alone or beside another."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from fdcore.decomposition.result import Decomposition
from fdcore.export.tables import csv_bytes
from fdcore.pipeline.excerpts import mode_table, rebuild, residual_share, waveform_table
from fdcore.plots import decomposition as plots
from fdcore.ui import state
from fdcore.ui.lab import equations
from fdcore.ui.lab.piece import Piece, excerpt_of
from fdcore.ui.output import chart, download, table
from fdcore.ui.widgets import remembered
from fdcore.ui.zooming import Zoom

# An envelope spectrum reaches a little past this harmonic of the highest marked line.
HARMONICS_SHOWN = 3.3
ORDERS_SHOWN = 12


@dataclass(frozen=True)
class Side:
    """`name` keeps the two sides' charts and files apart."""

    name: str
    title: str
    found: Decomposition
    piece: Piece
    zoom: Zoom
    alone: bool


@dataclass(frozen=True)
class View:
    draw: Callable[[Side], None]
    sentence: str
    details: str = equations.VMD


def headline(side: Side) -> None:
    found = side.found
    facts = [f"**{side.title}**", f"residual {residual_share(found):.1%} of the energy"]
    if not found.converged:
        facts.append(f":orange-badge[not converged in {found.sweeps:,} sweeps]")
    if found.duplicates.any():
        facts.append(":orange-badge[some modes share a centre: try fewer]")
    st.markdown(" · ".join(facts))


def waveform_download(side: Side) -> None:
    found, start = side.found, side.piece.start / side.piece.rate
    download(
        "Modes as CSV", lambda: csv_bytes(waveform_table(found, start=start)),
        f"{side.name}-waveforms.csv", type="tertiary",
    )  # fmt: skip


def _modes(side: Side) -> None:
    ranges = side.zoom.ranges
    figure = plots.plot_modes(
        side.found, time_range=ranges.get("time"), frequency_range=ranges.get("frequency"),
        spectra=side.alone,
    )  # fmt: skip
    side.zoom.chart(figure, key=side.name, axes=["time", "frequency"])


def _spectra(side: Side) -> None:
    marks = {n: hertz for n, hertz in excerpt_of(side.piece).marks.items() if "mesh" in n}
    span = side.zoom.ranges.get("frequency")
    figure = plots.plot_mode_spectra(side.found, frequency_range=span, marks=marks)
    side.zoom.chart(figure, key=f"{side.name}-spectra", axes=["frequency"])


def _envelopes(side: Side) -> None:
    marks, span = _envelope_marks(side)
    figure = plots.plot_mode_envelopes(side.found, frequency_range=span, marks=marks)
    side.zoom.chart(figure, key=f"{side.name}-envelopes", axes=["envelope"])


def _convergence(side: Side) -> None:
    if side.found.center_history is None:
        st.info("EMD sifts its modes one after another, so it has no centres that converge.")
    else:
        chart(plots.plot_center_history(side.found), key=f"{side.name}-centres")


def _rebuilt(side: Side) -> None:
    found = side.found
    most_impulsive = int(found.table()["Kurtosis"].fillna(0).idxmax())
    numbers = remembered(
        st.pills, "Modes to add up", key=f"{side.name}-kept", default=[most_impulsive],
        options=list(range(1, found.n_modes + 1)), selection_mode="multi",
    )  # fmt: skip
    marks, span = _envelope_marks(side)
    figure = plots.plot_rebuilt(
        found, rebuild(found, numbers), time_range=side.zoom.ranges.get("time"),
        frequency_range=span, marks=marks,
    )  # fmt: skip
    side.zoom.chart(figure, key=f"{side.name}-rebuilt", axes=["time", "envelope"])


def _table(side: Side) -> None:
    frame = mode_table(side.found, fitness=state.recipe().search.fitness).reset_index()
    formats = dict(zip(frame.columns[1:5], ("%.1f", "%.1f", "%.2f", "%.4f"), strict=True))
    columns = {name: st.column_config.NumberColumn(format=one) for name, one in formats.items()}
    table(frame, key=f"{side.name}-table", column_config=columns, height="content")


def _envelope_marks(side: Side) -> tuple[dict[str, float], tuple[float, float] | None]:
    marks = {n: hertz for n, hertz in excerpt_of(side.piece).marks.items() if "mesh" not in n}
    top = marks and max(HARMONICS_SHOWN * max(marks.values()), ORDERS_SHOWN * marks["shaft"])
    return marks, side.zoom.ranges.get("envelope", (0.0, top) if top else None)


_DRAG = " Drag across a range for full detail."
VIEWS = {
    "Modes": View(
        _modes,
        "The signal on top, split into modes from low to high frequency, and what they leave. "
        "A kurtosis well above 3 points to impacts." + _DRAG,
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
