"""The Machine page's drawing, figures and two verdicts."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

import fdcore
from fdcore.data.recording import Recording
from fdcore.data.simulation import RIGS
from fdcore.data.simulation.explanations import EXPLANATIONS, SHAFT
from fdcore.machinery.demodulation import EnvelopeSpectrum, demodulate
from fdcore.plots.machines import SLOW_MOTION, draw_machine, plot_lines
from fdcore.plots.signals import plot_spectrum
from fdcore.plots.style import LEGEND_ABOVE, NEUTRAL, thinned_line
from fdcore.ui.messages import literal
from fdcore.ui.runtime import jobs, state
from fdcore.ui.views.machine.setup import Setup, record
from fdcore.ui.widgets.inputs import remembered
from fdcore.ui.widgets.output import chart

TURNS_SHOWN = 3
# The rotor's lines lie below this order, and the envelope is taken above it.
LOW_ORDERS = 15
HIGHEST_SHARE = 0.42
LAYOUT = {"height": 215, "margin": {"l": 50, "r": 5, "t": 25, "b": 40}, "legend": LEGEND_ABOVE}


def show_drawing(setup: Setup) -> None:
    drawing = draw_machine(setup.rig, None if setup.hidden else setup.fault, rpm=setup.rpm)
    st.image(drawing.svg, f"Simulated, and drawn {SLOW_MOTION} times slower")


def show_explanation(setup: Setup) -> None:
    if setup.hidden:
        signs = (f"- **{fault.title}.** {fault.sign}" for fault in EXPLANATIONS[setup.rig].values())
        st.markdown("What to look for:\n" + "\n".join(signs))
        return
    explanation = setup.explanation
    st.markdown(f"{explanation.cause} The shaft turns at $f_r$.")
    st.latex(explanation.rate.formula(setup.rpm))
    st.markdown(explanation.sign)


def show_figures(setup: Setup) -> None:
    recording, healthy, shaft = record(setup), record(setup.healthy), setup.rpm / 60
    time = np.arange(recording.signals.shape[1]) / RIGS[setup.rig].sample_rate
    curves = {"healthy": (time, healthy.signals[0]), "this machine": (time, recording.signals[0])}
    waveform = plot_lines(curves, "Time (s)", "Waveform (m/s²)", x_range=(0, TURNS_SHOWN / shaft))
    chart(waveform.update_layout(LAYOUT), key="machine-waveform")

    is_healthy = setup.fault == setup.healthy.fault
    suspects = (
        EXPLANATIONS[setup.rig].values() if setup.hidden or is_healthy else [setup.explanation]
    )
    rates = [SHAFT, *(suspect.rate for suspect in suspects)]
    marks = {rate.name: rate.order * shaft for rate in rates if rate.order % 1 or rate is SHAFT}

    place = st.container()
    with st.container(horizontal=True):
        low = remembered(
            st.toggle, "Low orders", key=f"machine-{setup.rig}-low", default=setup.rig == "motor"
        )
        decibels = remembered(st.toggle, "Decibels", key="machine-decibels", default=False)
    meshes = recording.machine.gears.mesh_frequencies(setup.rpm) if recording.machine.gears else ()
    spectrum = plot_spectrum(
        recording, reference=healthy, decibels=decibels,
        marks=marks if low or not meshes else {"mesh": meshes[0]},
        frequency_range=(0, LOW_ORDERS * shaft if low else RIGS[setup.rig].sample_rate / 2),
    )  # fmt: skip
    spectrum.update_traces(
        name="healthy", line_width=7 if low else 3, selector={"name": "reference"}
    )
    with place:
        unit = "dB" if decibels else "m/s²"
        layout = LAYOUT | {"annotations": (), "yaxis_title": f"Spectrum ({unit})"}
        chart(spectrum.update_layout(layout, overwrite=True), key="machine-spectrum")

    envelope = replace(_envelope(recording, shaft), marks=marks, unit="Envelope (m/s²)").plot()
    behind = _envelope(healthy, shaft)
    heights = behind.amplitudes[behind.frequencies <= envelope.layout.xaxis.range[1]]
    line = thinned_line(heights, dx=behind.frequencies[1], name="healthy", line_color=NEUTRAL)
    chart(envelope.add_trace(line).update_layout(LAYOUT, height=250), key="machine-envelope")


def show_verdicts(setup: Setup) -> None:
    """Neither is told the fault. The physics gets the healthy machine, as the student does."""
    data, recipe = state.simulated(f"simulated-{setup.rig}"), state.recipe()
    recording, speeds = record(setup), RIGS[setup.rig].rpm
    physics, learned = st.container(key="physics-verdict"), st.container(key="model-verdict")
    with physics:
        check = fdcore.check(recording, reference=record(setup.healthy)).found[0]
        st.markdown(f"Physics: **{literal(check.verdict.text)}**")
    with learned:
        train = partial(fdcore.train, data, recipe)
        model = jobs.live_value("machine-model", (setup.rig, recipe), train, title="Training")
        if model is None:
            return
        diagnose = partial(model.diagnose, recording)
        if diagnosis := jobs.live_value("machine", (model, setup), diagnose, title="Diagnosing"):
            st.markdown(
                f"Model's vote: **{diagnosis.best_guess}**  \n"
                f"Its verdict, after checks: **{literal(diagnosis.verdict.text)}**"
            )
            st.caption(
                f"The model learned from other machines at {speeds[0]:,} to {speeds[-1]:,} rpm, "
                "with severity and noise at 1."
            )


def _envelope(recording: Recording, shaft: float) -> EnvelopeSpectrum:
    rate = recording.sample_rate or 1.0
    band = (LOW_ORDERS * shaft, HIGHEST_SHARE * rate)
    return demodulate(recording.signals[0], sample_rate=rate, band=band)
