"""How often `check_bearing` is right, wrong or undecided, with no training.

Each recording of the manifests is checked whole, at its stated speed and with its catalogue
bearing. The CWRU records are checked again on their first second with the speed given 1.5% too
high. The motors and gearboxes with sound bearings count false alarms on other kinds of machine;
white noise of 1 to 4 s counts those of chance.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from benchmarks.harness import Figure, real_data
from fdcore import check_bearing, load_dataset, read_recording
from fdcore.data.dataset import Entry

NOISE_TRIALS = 200
GEARBOXES_WITH_SOUND_BEARINGS = ("spur-1", "spur-2", "spur-3")


def named_fault(entry: Entry, *, seconds: float | None = None, speed: float = 1.0) -> str | None:
    recording, machine = entry.load(), entry.machine
    assert machine.rpm
    assert machine.bearing
    return check_bearing(
        recording.signals[0, : None if seconds is None else round(seconds * entry.sample_rate)],
        sample_rate=entry.sample_rate,
        rpm=speed * machine.rpm,
        bearing=machine.bearing,
        gears=machine.gears,
    ).fault


def tally(entries: Iterable[Entry], **settings: float) -> Counter[str]:
    verdicts = [(entry.label, named_fault(entry, **settings)) for entry in entries]
    return Counter(
        "undecided" if fault is None else "right" if fault == label else "wrong"
        for label, fault in verdicts
    )


def _entries(*manifests: str) -> list[Entry]:
    return [entry for name in manifests for entry in load_dataset(real_data() / name).entries]


def measure() -> Iterator[Figure]:
    faulty = _entries("cwru-bearings.csv", "cwru-fan-end.csv")
    whole, short = tally(faulty), tally(faulty, seconds=1, speed=1.015)
    of_all = f"of {len(faulty)}"
    yield Figure("CWRU faults named right", whole["right"], "", at_least=28, detail=of_all)
    yield Figure("CWRU faults named wrong", whole["wrong"], "", at_most=2, detail=of_all)
    detail = f"{of_all}; {short['wrong']} wrong"
    yield Figure("Named right from 1 s, speed 1.5% off", short["right"], "", detail=detail)

    right = 0
    for fault in ("inner", "outer"):
        recording = read_recording(real_data() / f"formats/{fault.title()}RaceFault_vload_1.mat")
        found = check_bearing(recording.signals[0], sample_rate=48_828, rpm=1500, bearing="MFPT")
        right += found.fault == fault
    yield Figure("MFPT faults named right", right, "", at_least=2, detail="of 2")

    sound = {
        "normal CWRU records": [
            entry for entry in _entries("cwru-0hp.csv", "cwru-loads.csv") if entry.label == "normal"
        ],
        "motors with sound bearings": [
            entry for entry in _entries("motor.csv") if entry.label != "bearing"
        ],
        "gearboxes with sound bearings": [
            entry
            for entry in _entries("gearbox.csv")
            if entry.specimen in GEARBOXES_WITH_SOUND_BEARINGS
        ],
    }
    for name, entries in sound.items():
        alarms = sum(named_fault(entry) is not None for entry in entries)
        yield Figure(f"Faults named on {name}", alarms, "", at_most=0, detail=f"of {len(entries)}")

    random = np.random.default_rng(0)
    noises = (random.normal(size=random.integers(12_000, 48_000)) for _ in range(NOISE_TRIALS))
    alarms = sum(
        check_bearing(noise, sample_rate=12_000, rpm=1797, bearing="6205").fault is not None
        for noise in noises
    )
    yield Figure("Faults named on white noise", alarms, "", at_most=0, detail=f"of {NOISE_TRIALS}")
