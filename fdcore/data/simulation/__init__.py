"""Simulated rigs: labelled vibration made from the physics of each fault."""

import math
from collections.abc import Iterable
from copy import deepcopy
from itertools import product
from types import SimpleNamespace

import numpy as np

from fdcore.core.checks import Floats, check_between, check_choice, check_count
from fdcore.core.errors import InputError
from fdcore.data.dataset import Dataset, Entry
from fdcore.data.metadata import Metadata
from fdcore.data.recording import Recording
from fdcore.data.simulation import bearing, gearbox, motor
from fdcore.data.simulation.parts import TURN, Rig, RigRun, simulate_turns
from fdcore.data.source import Source
from fdcore.data.spelling import as_text
from fdcore.machinery.machine import Tachometer

RIGS: dict[str, Rig] = {"bearing": bearing.RIG, "gearbox": gearbox.RIG, "motor": motor.RIG}
PREFIX = "simulated-"
# Each axis has its place around the shaft in turns, its share of the vibration, and the faults
# that it feels more or less than the others. A foot is stiffer upwards than sideways.
AXES: dict[str, tuple[float, float, dict[str, float]]] = {
    "horizontal": (0, 1, {}),
    "vertical": (0.25, 0.7, {"looseness": 2}),
    "axial": (0, 0.4, {"unbalance": 0.2, "misalignment": 4, "bowed rotor": 4, "looseness": 0.3}),
}
RUN_UP_SECONDS = 8.0
MAX_SAMPLES = 50_000_000


def simulate(
    rig: str,
    *,
    rpm: float | Iterable[float] | None = None,
    severity: float = 1.0,
    noise: float = 1.0,
    specimens: int = 2,
    seconds: float | None = None,
    seed: int = 0,
    states: str | Iterable[str] | None = None,
    run_up: float = 1.0,
    axes: int = 1,
) -> Dataset:
    """Record every state of a `rig` (bearing, gearbox or motor), on each specimen and speed.

    `severity` (up to 10) scales the faults and `noise` (up to 100) the background; 0 removes
    either. `rpm` (60 to 6,000) and `seconds` (0.1 to 600) default to the rig's own. There can be
    up to 50 `specimens`, and another `seed` gives others on the same rig.

    `states` chooses among the rig's states, and may add "looseness". With `run_up` (0.25 to 4) the
    speed changes evenly from `rpm` to so many times that, by default in 8 seconds, and only its
    range is stated. `axes` is 1, or up to 3 for horizontal, vertical and axial channels in m/s².

    >>> simulate("bearing", rpm=1800, specimens=1).classes
    ('normal', 'inner', 'outer', 'ball')
    """
    check_choice("rig", rig, RIGS)
    machine = RIGS[rig]
    usual_seconds = machine.seconds if run_up == 1 else RUN_UP_SECONDS
    states = states.split(",") if isinstance(states, str) else states
    settings = SimpleNamespace(
        rpm=_speeds(machine.rpm if rpm is None else rpm),
        severity=check_between("severity", severity, 0, 10),
        noise=check_between("noise", noise, 0, 100),
        specimens=check_count("specimens", specimens, most=50),
        seconds=check_between("seconds", usual_seconds if seconds is None else seconds, 0.1, 600),
        seed=check_count("seed", seed, least=0),
        states=list(dict.fromkeys(machine.states if states is None else states)),
        run_up=check_between("run_up", run_up, 0.25, 4),
        axes=check_count("axes", axes, most=len(AXES)),
    )
    for state in settings.states:
        check_choice("A state", state, machine.all_states)
    cases = list(product(settings.states, range(1, specimens + 1), settings.rpm))
    total = round(settings.seconds * machine.sample_rate) * settings.axes * len(cases)
    if total > MAX_SAMPLES:
        raise InputError(
            f"That would be {total:,} simulated samples and the limit is {MAX_SAMPLES:,}. "
            "Ask for fewer seconds, specimens or speeds."
        )
    entries = tuple(_record(machine, settings, *case) for case in cases)
    usual = {"rpm": list(machine.rpm), "seconds": usual_seconds, "states": list(machine.states)}
    defaults = _DEFAULTS | usual
    changed = {name: value for name, value in vars(settings).items() if value != defaults[name]}
    return Dataset(entries, machine.title, simulated=True, source=Source(PREFIX + rig, changed))


_DEFAULTS = simulate.__kwdefaults__ or {}


def simulate_source(source: Source) -> Dataset:
    check_choice("A simulated data set", source.location, [PREFIX + rig for rig in RIGS])
    for setting in source.options:
        check_choice("A simulated rig's setting", setting, _DEFAULTS)
    return simulate(source.location.removeprefix(PREFIX), **source.options)


def _record(rig: Rig, settings: SimpleNamespace, state: str, specimen: int, rpm: float) -> Entry:
    """Record one specimen at one speed. `settings` holds the checked arguments of `simulate`."""
    n_samples = round(settings.seconds * rig.sample_rate)
    run_up, axes = settings.run_up, settings.axes
    # Seeded by what it is, a recording stays the same when others are added to the set.
    identity = [settings.seed, rig.all_states.index(state), specimen]
    chance = np.random.default_rng([*identity, round(1000 * rpm)])
    turns = simulate_turns(rpm, sample_rate=rig.sample_rate, n_samples=n_samples, chance=chance)
    pace: Floats | float = 1.0
    if run_up != 1:
        ramp = np.linspace(1, run_up, n_samples)
        turns, pace = np.cumsum(np.diff(turns, prepend=0) * ramp), ramp / ramp.mean()
    # The sensor is mounted anew for each recording, so level alone is a poor guide to the state.
    mounting = math.exp(chance.uniform(-0.2, 0.2))
    signals = []
    for index, (angle, share, felt) in enumerate(list(AXES.values())[:axes]):
        # Every axis draws the same part and the same impacts, but hears other noise.
        part = np.random.default_rng(identity)
        run = RigRun(rig.sample_rate, turns, part, deepcopy(chance), pace, angle)
        background = np.roll(settings.noise * rig.background(run), index * n_samples // len(AXES))
        motion = share * rig.motion(run, state, settings.severity * felt.get(state, 1))
        signals.append(mounting * (background + motion))
    # Sloping edges let a reader time each pulse between samples.
    pulses = np.clip(2.5 + 40 * np.sin(TURN * turns), 0, 5) if rig.has_tachometer else None
    condition = f"{as_text(rpm)} rpm"
    facts = {"rpm": (rpm, run_up * rpm), "bearing": rig.bearing, "teeth": rig.gears}
    recording = Recording(
        signals=signals,
        channel_names=list(AXES)[:axes] if axes > 1 else ["acceleration"],
        sample_rate=float(rig.sample_rate),
        name=f"simulated {state} {specimen} at {condition}",
        metadata=Metadata.of("file", **facts, unit="m/s²" if axes > 1 else None),
        tachometer=None if pulses is None else Tachometer(pulses),
    )
    return Entry.from_recording(
        recording, label=state, condition=condition, specimen=f"{state} {specimen}"
    )


def _speeds(rpm: float | Iterable[float]) -> list[float]:
    given = rpm if isinstance(rpm, Iterable) and not isinstance(rpm, str) else [rpm]
    speeds = list(dict.fromkeys(check_between("rpm", speed, 60, 6000) for speed in given))
    if not speeds:
        raise InputError("rpm must give at least one speed.")
    return speeds
