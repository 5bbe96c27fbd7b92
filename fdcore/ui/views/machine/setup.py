"""Choosing the simulated machine: by its controls, or as a mystery that a code stands for."""

import functools
import random
import re
import secrets
from dataclasses import dataclass, field, replace

import streamlit as st

from fdcore.data.recording import Recording
from fdcore.data.simulation import RIGS, simulate
from fdcore.data.simulation.explanations import EXPLANATIONS, Explanation
from fdcore.ui.runtime import state
from fdcore.ui.widgets.inputs import choose, remembered

PARAMETER = "mystery"
_CODE = re.compile(rf"({'|'.join(RIGS)})-([1-9]\d{{0,5}})")


@dataclass(frozen=True)
class Setup:
    """Models train on seed 0, so any other `seed` is a machine that they have never heard."""

    rig: str
    fault: str
    severity: float
    rpm: int
    noise: float
    seed: int = 1
    hidden: bool = False

    @property
    def explanation(self) -> Explanation:
        return EXPLANATIONS[self.rig][self.fault]

    @property
    def healthy(self) -> "Setup":
        return replace(self, fault=RIGS[self.rig].states[0], severity=0, seed=self.seed + 1)


@dataclass
class MysteryState:
    """`guesses` holds the answer that was given to each mystery, by its code."""

    code: str | None = None
    guesses: dict[str, str] = field(default_factory=dict)


@functools.lru_cache(maxsize=64)
def record(setup: Setup) -> Recording:
    data = simulate(
        setup.rig, states=[setup.fault], severity=setup.severity, rpm=setup.rpm,
        noise=setup.noise, specimens=1, seed=setup.seed,
    )  # fmt: skip
    title = "mystery" if setup.hidden else setup.explanation.title.lower()
    return replace(data[0].load(), name=f"simulated {setup.rig}, {title}, {setup.rpm} rpm")


def mystery_setup(code: str) -> Setup:
    """Return the machine that a code stands for, which is the same on every computer."""
    rig, number = code.split("-")
    draw, faults = random.Random(code).random, list(EXPLANATIONS[rig])
    fault = faults[int(draw() * len(faults))]
    rpm = round(RIGS[rig].rpm[1]) + 60 * (int(draw() * 5) - 2)
    return Setup(rig, fault, round(1 + draw() / 2, 1), rpm, 1.0, int(number), hidden=True)


def choose_setup() -> Setup:
    mystery = state.of(MysteryState)
    if (linked := st.query_params.pop(PARAMETER, None)) is not None:
        if _CODE.fullmatch(linked):
            mystery.code = linked
        else:
            st.error("That link names no mystery machine. Ask for it again.")
    return _controls() if mystery.code is None else _mystery(mystery, mystery.code)


def _controls() -> Setup:
    rig = choose("Machine", {name: name.capitalize() for name in RIGS}, key="machine-rig")
    titles = _fault_titles(rig)
    fault = choose("Fault", titles, key=f"machine-{rig}-fault", default=list(titles)[1])
    severity = remembered(
        st.slider, "Severity", key="machine-severity", default=1.0, min_value=0.0, max_value=3.0,
        step=0.1, format="%.1f", disabled=fault == RIGS[rig].states[0],
    )  # fmt: skip
    rpm = remembered(
        st.slider, "Speed (rpm)", key=f"machine-{rig}-rpm", default=round(RIGS[rig].rpm[1]),
        min_value=600, max_value=3600, step=60,
    )  # fmt: skip
    noise = remembered(
        st.slider, "Noise", key="machine-noise", default=1.0, min_value=0.0, max_value=8.0,
        step=0.5, format="%.1f",
    )  # fmt: skip
    st.button(f"Mystery {rig}", icon=":material/help:", on_click=_new_mystery, args=(rig,))
    return Setup(rig, fault, severity, rpm, noise)


def _mystery(mystery: MysteryState, code: str) -> Setup:
    setup = mystery_setup(code)
    titles, guess = _fault_titles(setup.rig), mystery.guesses.get(code)
    st.markdown(f"**Mystery {code.replace('-', ' ')}** runs at {setup.rpm:,} rpm.")
    if guess is None:

        def answer(fault: str) -> None:
            mystery.guesses = {code: fault} | mystery.guesses

        st.markdown("What is wrong with it? You have one guess.")
        with st.container(gap="xxsmall"):
            for fault, title in titles.items():
                st.button(title, on_click=answer, args=(fault,), width="stretch")
    elif guess == setup.fault:
        st.success(f"Right: {titles[guess].lower()}.")
    else:
        st.warning(f"You said: {titles[guess].lower()}. The answer: {titles[setup.fault].lower()}.")
    st.caption("This link gives a whole class the same machine:")
    st.code(f"{state.workspace().app_url}/machine?{PARAMETER}={code}", None, wrap_lines=True)
    with st.container(horizontal=True):
        st.button("Another", on_click=_new_mystery, args=(setup.rig,))
        st.button("Leave", on_click=setattr, args=(mystery, "code", None))
    return replace(setup, hidden=guess is None)


def _new_mystery(rig: str) -> None:
    state.of(MysteryState).code = f"{rig}-{1000 + secrets.randbelow(9000)}"


def _fault_titles(rig: str) -> dict[str, str]:
    return {fault: explanation.title for fault, explanation in EXPLANATIONS[rig].items()}
