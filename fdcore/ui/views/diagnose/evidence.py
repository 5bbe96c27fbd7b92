"""The physical evidence in one recording, and ways to look for oneself."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from fdcore.condition.channel import ChannelEvidence
from fdcore.condition.gear_check import GearCheck
from fdcore.condition.inspection import Inspection
from fdcore.machinery.demodulation import EnvelopeSpectrum
from fdcore.machinery.tracking import SpeedTrack
from fdcore.plots.signals import plot_spectrum
from fdcore.ui.messages import explain, note
from fdcore.ui.runtime import jobs
from fdcore.ui.widgets.inputs import choose, remembered, view_picker
from fdcore.ui.widgets.output import chart, facts, table
from fdcore.ui.widgets.spectrum import spectrum_options
from fdcore.ui.widgets.zoom import Zoom

MARKS = "A fault shows as a row of peaks on the dotted lines of one colour."
FAULT_FREQUENCIES = r"""
Each time an element rolls over a flaw, the structure rings. The envelope
$|x + i\,\mathcal{H}x|$ of the ringing band repeats at that rate. For $n$ elements of diameter $d$
on a pitch diameter $D$, at contact angle $\varphi$ and shaft speed $f$, with
$r=\frac{d}{D}\cos\varphi$:

$$
f_\text{outer}=\tfrac{n}{2}f(1-r) \qquad f_\text{inner}=\tfrac{n}{2}f(1+r) \qquad
f_\text{ball}=\tfrac{D}{d}f(1-r^2) \qquad f_\text{cage}=\tfrac12 f(1-r)
$$

The kurtogram rates each band's envelope $e$ by
$\langle e^4\rangle/\langle e^2\rangle^2-2$. Prewhitening keeps only the phases, $X/|X|$.
"""


def evidence_view(inspection: Inspection, *, subject: Any) -> None:
    """`subject` changes whenever the recording or what is said of it does."""
    check = inspection.evidence
    if len(check.metadata.channel) > 1 and "channel" not in check.sources():
        note(f"From the channel {check.channel}.")
    views: dict[str, Callable[[], None]] = {}
    shown: dict[str, str] = {}
    spectrum = partial(_signal_spectrum, inspection, subject)
    if rotor := check.rotor.verdict:
        shown["Rotor"] = f"{rotor.reason} {rotor.advice}"
        if check.fault == rotor.label:
            views["Spectrum"] = spectrum
    if bearing := check.bearing_check:
        shown["Bearing fault" if rotor else "Fault"] = bearing.verdict.text
        shown["Why"] = bearing.explanation
        views["Bearing check"] = partial(_bearing, bearing)
    if gears := check.gear_check:
        shown |= {"Stands out": gears.summary()["Stands out"], "Gears": gears.explanation}
        views["Gear check"] = partial(_gears, gears)
    shown |= {name: fact for name, fact in check.rotor.summary().items() if fact}
    facts(shown | {name.capitalize(): text for name, text in check.sources().items()})
    if not bearing:
        st.info(
            f"{check.verdict.advice} The fields are above for new files, and on the Data page "
            "for a data set."
        )
    views["Spectrum"] = spectrum
    if check.run_up:
        views["Run-up"] = partial(_run_up, check.run_up)
    views["Kurtogram"] = partial(_kurtogram, inspection, subject)
    views["Chosen band"] = partial(_band, inspection, subject)
    views["Prewhitened"] = partial(_prewhitened, inspection, subject)
    views["VMD mode"] = partial(_mode, inspection, subject)
    views[view_picker(list(views), key="evidence-view")]()


def _bearing(check: ChannelEvidence) -> None:
    chart(check.plot(), key="envelope-spectrum")
    explain(MARKS, FAULT_FREQUENCIES)
    if check.expected:
        table(check.table().round(1), key="bearing-check")


def _signal_spectrum(inspection: Inspection, subject: Any) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        has_speed = bool(inspection.evidence.channels)
        options = spectrum_options("evidence", has_speed=has_speed, for_rotor=True)
    zoom = Zoom("evidence-zoom", (subject, options["orders"]))
    zoom.reset_button()
    options |= {"reference": inspection.reference, "frequency_range": zoom.ranges.get("frequency")}
    figure = plot_spectrum(inspection.recording, **options)
    zoom.chart(figure, key="own-spectrum", axes=["frequency"])
    explain("Unbalance raises the first order, misalignment the second, and looseness many.")


def _run_up(speed: SpeedTrack) -> None:
    chart(speed.plot(), key="run-up")
    explain("The checks followed the dotted line, which should lie on the lowest bright one.")


def _gears(check: GearCheck) -> None:
    chart(check.plot(), key="gear-spectrum")
    explain("A damaged tooth puts sidebands around the mesh lines, spaced by its shaft's speed.")
    table(check.table().round(1), key="gear-check")


def _kurtogram(inspection: Inspection, subject: Any) -> None:
    if computed := _computed(("kurtogram", subject), inspection.kurtogram):
        kurtogram, spectrum = computed
        explain("The brighter a band, the more impulsive. The outlined one is demodulated below.")
        chart(kurtogram.plot().update_layout(height=300), key="kurtogram")
        _spectrum(spectrum)


def _band(inspection: Inspection, subject: Any) -> None:
    top = int(inspection.sample_rate / 2)
    band = remembered(
        st.slider, "Band to demodulate (Hz)", key="band", default=(top // 3, 2 * top // 3),
        min_value=0, max_value=top,
    )  # fmt: skip
    _spectrum(_computed((band, subject), partial(inspection.envelope_spectrum, band=band)))


def _prewhitened(inspection: Inspection, subject: Any) -> None:
    explain("Prewhitening flattens tones and resonances and keeps impacts, so no band is needed.")
    _spectrum(_computed(("whitened", subject), partial(inspection.envelope_spectrum, whiten=True)))


def _mode(inspection: Inspection, subject: Any) -> None:
    first, second, third = st.columns(3, gap="medium")
    slider = partial(remembered, st.slider)
    with first:
        n_modes = slider("Modes K", key="evidence-modes", default=4, min_value=1, max_value=10)
    with second:
        alpha = slider(
            "Penalty α", key="evidence-alpha", default=500, min_value=50, max_value=5000, step=50,
            help="A mode must be wide enough to hold the fault's sidebands, so keep α low.",
        )  # fmt: skip
    work = partial(inspection.mode_spectra, n_modes, alpha)
    if modes := _computed((n_modes, alpha, subject), work):
        titles = {
            i: f"Mode {i + 1}, around {centre:,.0f} Hz" for i, (centre, _) in enumerate(modes)
        }
        with third:
            index = choose("Mode", titles, key="evidence-mode", default=len(modes) - 1)
        _spectrum(modes[index][1], origin=titles[index].lower().replace("hz", "Hz"))


def _computed(key: Any, work: Callable[[], Any]) -> Any:
    return jobs.live_value("envelope", key, work, title="Demodulating")


def _spectrum(spectrum: EnvelopeSpectrum | None, *, origin: str | None = None) -> None:
    if spectrum is None:
        return
    figure = spectrum.plot()
    if origin:
        figure.update_layout(xaxis_title=f"Envelope frequency (Hz), from {origin}")
    chart(figure, key="envelope-spectrum")
    explain(MARKS, FAULT_FREQUENCIES)
    if spectrum.marks:
        with st.expander("The lines near each mark"):
            table(spectrum.table(), key="envelope-lines")
