"""How well `check` does with what an owner knows: a range of speeds, and no bearing data.

The true speed is the tachometer's, or else the manifest's. Ranges run from 0.7 to 1.4 times it,
and a second, lopsided range shows that the answer does not come from the middle. Sound bearings are
those of the normal records, the motors and gearboxes without a bearing fault, and the rotor rig's
other faults. The simulated pumps are sound, have strong vane passing, and run up to 6% below the
speed that is typed.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import fdcore
from benchmarks.bearing_check import GEARBOXES_WITH_SOUND_BEARINGS
from benchmarks.harness import Figure, cpu_seconds, real_data
from fdcore import Metadata, Recording
from fdcore.condition.evidence import Evidence, measure_evidence
from fdcore.machinery.orders import order_spectrum
from fdcore.pipeline.speeds import recording_rpm

BEARING_RIGS = ("cwru-bearings", "cwru-fan-end", "hit", "mfpt", "rotor")
PARTS = ("inner", "outer", "ball", "cage")


def _recordings(*manifests: str) -> list[Recording]:
    """Load recordings with their true speed stated, and no tachometer."""
    loaded = [
        entry.load()
        for name in manifests
        for entry in fdcore.load_dataset(real_data() / f"{name}.csv")
    ]
    return [replace(told(one, rpm=recording_rpm(one)), tachometer=None) for one in loaded]


def told(recording: Recording, **facts: Any) -> Recording:
    return replace(recording, metadata=replace(recording.metadata, **facts))


def _span(recording: Recording, low: float = 0.7, high: float = 1.4) -> tuple[float, float]:
    assert recording.machine.rpm
    return low * recording.machine.rpm, high * recording.machine.rpm


def _share(name: str, count: int, total: int, **target: Any) -> Figure:
    return Figure(name, 100 * count / total, "%", detail=f"{count} of {total}", **target)


def speeds() -> Iterator[Figure]:
    sets = ("cwru-0hp", "cwru-loads", "cwru-fan-end", "hit", "mfpt", "rotor", "motor")
    steady = _recordings(*sets, "gearbox", "helical")
    for low, high in ((0.7, 1.4), (0.9, 1.8)):
        counts: Counter[str] = Counter()
        for recording in steady:
            assert recording.sample_rate
            span = _span(recording, low, high)
            speed = fdcore.track_speed(
                recording.signals, sample_rate=recording.sample_rate, rpm=span
            )
            is_right = np.allclose(speed.rpm, span[0] / low, rtol=0.03)
            counts.update(right=is_right, unsure=speed.unsure, wrong=not (is_right or speed.unsure))
        given = f"given {low} to {high}"
        yield _share(f"Speeds within 3%, {given}", counts["right"], len(steady), at_least=90)
        yield _share(f"Wrong but not unsure, {given}", counts["wrong"], len(steady), at_most=2)
        yield _share(f"Unsure, {given}", counts["unsure"], len(steady))


def run_ups() -> Iterator[Figure]:
    for name, ends in (("rising", (15, 45)), ("falling", (45, 15))):
        recording = fdcore.read_recording(real_data() / f"run-ups/{name}.flac", rpm=(600, 3600))
        speed, x = recording.speed, recording.signals[0]
        assert speed
        assert recording.sample_rate
        for end, setting in zip(speed.rpm[[0, -1]] / 60, ends, strict=True):
            error, detail = 100 * abs(end / setting - 1), f"{end:.1f} Hz"
            yield Figure(
                f"The {name} run's end at {setting} Hz, off by", error, "%", None, 5, detail
            )
        orders, amplitudes = order_spectrum(x, speed.turns(x.size, recording.sample_rate))
        gaps = np.abs(orders - np.arange(1, 5)[:, None])
        sharp = ((gaps < 0.01) @ amplitudes**2) / ((gaps < 0.2) @ amplitudes**2)
        detail = "the least of orders 1 to 4, against the power within 0.2"
        yield Figure("Its power within 0.01 orders", 100 * sharp.min(), "%", 50, None, detail)

    faults: Counter[str] = Counter()
    for run_up, seed in product((2, 0.5), range(4)):
        rig: dict[str, Any] = {"rpm": 1200 if run_up > 1 else 2400, "run_up": run_up, "seed": seed}
        for entry in fdcore.simulate("bearing", **rig):
            named = measure_evidence(told(entry.load(), rpm=(900, 3000))).fault
            is_sound = entry.label == "normal"
            faults.update(faulty=not is_sound, right=named == entry.label)
            faults.update(wrong=named not in (None, entry.label))
    yield _share("Simulated run-ups named", faults["right"], faults["faulty"], at_least=90)
    yield Figure("Simulated run-ups named wrong", faults["wrong"], "", at_most=0)


def bearings() -> Iterator[Figure]:
    rigs = _recordings(*BEARING_RIGS)
    races = [one for one in rigs if one.metadata.label in ("inner", "outer")]
    sound = [one for one in rigs if one.metadata.label not in PARTS]
    sound += [
        one for one in _recordings("cwru-0hp", "cwru-loads") if one.metadata.label == "normal"
    ]
    sound += [one for one in _recordings("motor") if one.metadata.label != "bearing"]
    gearboxes = _recordings("gearbox", "helical")
    sound += [one for one in gearboxes if one.metadata.specimen in GEARBOXES_WITH_SOUND_BEARINGS]
    for case, has_bearing, has_speed, least, most in (
        ("no bearing", False, True, 80, 3),
        ("a range", True, False, 70, 2),
        ("no bearing and a range", False, False, None, None),
    ):

        def named(recording: Recording, bearing: bool = has_bearing, rpm: bool = has_speed) -> Any:
            facts: dict[str, Any] = {} if bearing else {"bearing": None, "teeth": None}
            facts |= {} if rpm else {"rpm": _span(recording)}
            return measure_evidence(told(recording, **facts)).fault

        answers = [(one.metadata.label, named(one)) for one in races]
        right = sum(label == fault for label, fault in answers)
        wrong = sum(label != fault and fault in PARTS for label, fault in answers)
        found = right if has_bearing else sum(fault is not None for _, fault in answers)
        yield _share(f"Race faults found, {case}", found, len(races), at_least=least)
        if not has_bearing:
            yield _share(f"With the right part, {case}", right, len(races))
        yield _share(f"With the wrong part, {case}", wrong, len(races), at_most=most)
        accused = sum(named(one) is not None for one in sound)
        yield _share(f"Sound bearings accused, {case}", accused, len(sound), at_most=2)


def pump(rpm: float, vanes: int, seed: int) -> Recording:
    """A sound pump whose vanes pulse its flow noise, and whose shaft line is faint."""
    random, turns = np.random.default_rng(seed), rpm / 60 * np.arange(48_000) / 12_000
    pulses = np.exp(2 * np.cos(2 * np.pi * vanes * turns)) / 3
    shaft = random.choice([0.02, 0.1, 0.5]) * np.cos(2 * np.pi * turns)
    x = shaft + 2 * pulses + (1 + pulses) * random.normal(size=turns.size)
    return Recording(x, ["pump"], 12_000, metadata=Metadata(rpm=1500))


def pumps() -> Iterator[Figure]:
    cases = list(product((1410, 1440, 1460, 1480), (3, 4, 5, 6, 7), ("6205", "6203", None)))
    accused = sum(
        measure_evidence(told(pump(rpm, vanes, seed), bearing=bearing)).fault is not None
        for seed, (rpm, vanes, bearing) in enumerate(cases)
    )
    yield _share("Simulated sound pumps accused", accused, len(cases), at_most=0)


def rotors() -> Iterator[Figure]:
    rig = fdcore.load_dataset(real_data() / "rotor.csv")
    faulty = rig.where(label=[label for label in rig.classes if label != "healthy"])
    checks: list[Evidence] = fdcore.check(faulty, reference=rig.where(label="healthy")).found
    cases = [
        (entry.label == "unbalance", check) for entry, check in zip(faulty, checks, strict=True)
    ]
    named = [check.fault == "unbalance" for unbalanced, check in cases if unbalanced]
    yield _share("Unbalance named against the reference", sum(named), len(named), at_least=90)
    raised = [check.rotor.verdict is not None for unbalanced, check in cases if not unbalanced]
    yield _share("Any rotor verdict on the others", sum(raised), len(raised), at_most=5)


def timing() -> Iterator[Figure]:
    settings: dict[str, Any] = {"rpm": 1800, "seconds": 10, "axes": 3, "states": "outer"}
    for name, run_up in (("steady", 1), ("in a run-up", 1.5)):
        known = fdcore.simulate("bearing", **settings)[0].load()
        unknown = fdcore.simulate("bearing", run_up=run_up, **settings)[0].load()
        unknown = told(unknown, rpm=(1400, 2800), bearing=None)
        times = [
            min(cpu_seconds(partial(measure_evidence, one)) for _ in range(4))
            for one in (unknown, known)
        ]
        detail = f"{times[0]:.3f} s against {times[1]:.3f} s"
        yield Figure(f"Time with neither known, {name}", times[0] / times[1], "×", None, 3, detail)


def measure() -> Iterator[Figure]:
    for part in (speeds, run_ups, bearings, pumps, rotors, timing):
        yield from part()
