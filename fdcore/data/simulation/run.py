"""The simulated bearing rig, recorded again and again: alone, or as the machines of a plant."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np

from fdcore.core.checks import check_between, check_choice, check_count
from fdcore.data.metadata import Metadata
from fdcore.data.recording import Recording
from fdcore.data.simulation import bearing
from fdcore.data.simulation.parts import RigRun, simulate_turns
from fdcore.data.source import Source

NAME, PLANT = "simulated-run", "simulated-plant"
SETTINGS = ("fault", "recordings", "load", "slowest", "seed")
CHANNELS = ("drive end", "fan end")
RPM, SECONDS = 1800, 0.75
START, INTERVAL = datetime(2025, 3, 1), timedelta(hours=12)
# The flaw appears after this share of the run, and grows exponentially between two severities.
ONSET, FIRST_SEVERITY, LAST_SEVERITY = 0.5, 0.3, 8.0
# The share of the flaw's vibration that reaches the other bearing.
CROSS_TALK = 0.25
# The rig stands for two recordings in every so many, and its sensors give only their own noise.
STOP_EVERY, SENSOR_NOISE = 35, 0.005
# The plant is recorded so many times, and a loose sensor passes on this share in the last few.
PLANT_RECORDINGS, LOOSE_RECORDINGS, LOOSE_SHARE = 50, 4, 0.2


@lru_cache(maxsize=1)
def simulated(name: str) -> tuple[Recording, ...] | None:
    """Return the recordings that a name such as "simulated-run?fault=ball" stands for, if any."""
    source = Source.parse(name)
    if source.location != NAME:
        return tuple(simulate_plant()) if name == PLANT else None
    for setting in source.options:
        check_choice("A simulated run's setting", setting, SETTINGS)
    return tuple(simulate_run(**source.options))


def simulate_plant() -> Iterator[Recording]:
    """Yield the dated recordings of four machines, each of which is the bearing rig.

    The pump's outer race fails, and the compressor's fan-end sensor comes loose. The fan's speed
    varies, and it stays healthy, as does the mixer.
    """
    count = PLANT_RECORDINGS
    machines = {
        "compressor": simulate_run("normal", recordings=count, seed=1),
        "fan": simulate_run("normal", recordings=count, slowest=900, seed=2),
        "mixer": simulate_run("normal", recordings=count, load=0.3, seed=3),
        "pump": simulate_run("outer", recordings=count),
    }
    for asset, run in machines.items():
        for index, recording in enumerate(run):
            is_loose = asset == "compressor" and index >= count - LOOSE_RECORDINGS
            yield replace(
                recording,
                signals=recording.signals * np.array([[1], [LOOSE_SHARE if is_loose else 1]]),
                name=f"{asset}/{recording.name}",
                metadata=recording.metadata.overlaid(Metadata.of("file", asset=asset)),
            )


def simulate_run(
    fault: str = "outer",
    *,
    recordings: int = 100,
    load: float = 0.1,
    slowest: float = RPM,
    seed: int = 0,
) -> Iterator[Recording]:
    """Yield dated recordings of a rig whose drive-end bearing develops a fault, or stays normal.

    `fault` is inner, outer, ball or normal. There are so many `recordings`, twelve hours apart,
    and another `seed` gives another rig.

    The load follows a weekly cycle and varies by chance besides. `load` is the standard deviation
    of its logarithm. It raises the shaft's tones more than the rolling noise. Each recording's
    speed is drawn from between `slowest` and 1,800 rpm.

    >>> next(simulate_run()).name
    'simulated 2025-03-01 00:00'
    """
    check_choice("fault", fault, bearing.RIG.states)
    count = check_count("recordings", recordings, most=10_000)
    load, seed = check_between("load", load, 0, 1), check_count("seed", seed, least=0)
    rate, slowest = bearing.RIG.sample_rate, check_between("slowest", slowest, 600, RPM)
    speeds = np.random.default_rng(seed).uniform(slowest, RPM, count).round().tolist()
    for index, rpm in enumerate(speeds):
        chance = np.random.default_rng([seed, index, 1])
        turns = simulate_turns(rpm, sample_rate=rate, n_samples=int(SECONDS * rate), chance=chance)
        when = START + index * INTERVAL
        week = (when - START) / timedelta(weeks=1)
        gain = np.exp(load * (np.sin(2 * np.pi * week) + np.sqrt(0.5) * chance.normal()))
        runs = [RigRun(rate, turns, np.random.default_rng([seed, end]), chance) for end in (0, 1)]
        signals = np.array(
            [
                gain * bearing.background(run) + gain**1.5 * bearing.vibration(run, "normal", 0)
                for run in runs
            ]
        )
        wear = ((index + 1) / count - ONSET) / (1 - ONSET)
        if fault != "normal" and wear > 0:
            size = gain * FIRST_SEVERITY * (LAST_SEVERITY / FIRST_SEVERITY) ** wear
            ringing = runs[0].ring(bearing.flaw_force(runs[0], fault), bearing.PATHS[fault])
            signals += np.outer([size, CROSS_TALK * size], ringing)
        if index % STOP_EVERY >= STOP_EVERY - 2:
            signals = SENSOR_NOISE * chance.standard_normal(signals.shape)
        time = f"{when:%Y-%m-%d %H:%M}"
        facts = Metadata.of("file", rpm=rpm, bearing=bearing.BEARING, unit="m/s²", time=time)
        yield Recording(signals, CHANNELS, rate, f"simulated {time}", facts)
