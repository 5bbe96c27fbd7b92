"""How often `check_bearing` is right, wrong or undecided, with no training.

Each recording of the manifests is checked whole, at its stated speed and with its catalogue
bearing. The CWRU records are checked again on their first second with the speed given 1.5% too
high. The healthy records, the stopped rig, and the motors and gearboxes with sound bearings count
false alarms; white noise of 1 to 4 s counts those of chance. The IMS run is checked on all four
bearings, of which only the first fails. `check_gears` is given each gearbox record with its true
teeth and with random ones.
"""

import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from benchmarks.harness import Figure, real_data
from fdcore import check_bearing, check_gears, load_dataset, read_recording
from fdcore.condition.channel import ChannelEvidence
from fdcore.condition.cross_checks import locate_faults
from fdcore.core.checks import Floats
from fdcore.data.dataset import Entry

NOISE_TRIALS = 200
GEARBOXES_WITH_SOUND_BEARINGS = ("spur-1", "spur-2", "spur-3", "helical-1")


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


def second_hit_rig() -> list[ChannelEvidence]:
    """Two healthy records whose outer-race line is deeper than most."""
    folder = real_data() / "hit-second-rig"
    records = {rpm: read_recording(folder / f"Normal_{rpm}.mat").signals for rpm in (900, 1200)}
    return [
        check_bearing(x, sample_rate=51_200, rpm=rpm, bearing="6205") for rpm, x in records.items()
    ]


def ims_checks(files: slice = slice(None)) -> Iterator[dict[str, ChannelEvidence]]:
    """Check the four bearings in each file. The rig is stopped in the last two."""

    def check(x: Floats) -> ChannelEvidence:
        return check_bearing(x, sample_rate=20_000, rpm=2000, bearing="ZA-2115")

    with zipfile.ZipFile(real_data() / "run-to-failure/ims-test2.zip") as archive:
        for name in sorted(archive.namelist())[files]:
            channels = np.loadtxt(archive.read(name).splitlines()).T
            yield {f"bearing {number}": check(x) for number, x in enumerate(channels, start=1)}


def _ims_figures() -> Iterator[Figure]:
    *running, last_but_one, last = ims_checks()
    still = [*last_but_one.values(), *last.values()]
    found = sum(check.stopped and not check.fault for check in still)
    yield Figure("Stopped IMS channels called stopped", found, "", at_least=8, detail="of 8")
    found = sum(check.stopped for file in running for check in file.values())
    detail = f"of {4 * len(running)}"
    yield Figure("Running IMS channels called stopped", found, "", at_most=0, detail=detail)
    for how, files in (("alone", running), ("together", map(locate_faults, running))):
        named = Counter((name, c.fault) for file in files for name, c in file.items() if c.fault)
        right = named.pop(("bearing 1", "outer"), 0)
        detail = f"bearing 1's outer race is named in {right} of {len(running)} files"
        yield Figure(f"Other IMS faults named, channels {how}", named.total(), "", detail=detail)


def _gear_figures() -> Iterator[Figure]:
    random, entries = np.random.default_rng(0), _entries("gearbox.csv", "helical.csv")
    accepted: Counter[str] = Counter()
    for entry in entries:
        x, rpm, gears = entry.load().signals[0], entry.machine.rpm, entry.machine.gears
        assert rpm
        assert gears
        pairs = [f"{random.integers(17, 45)}:{random.integers(45, 100)}" for _ in range(2)]
        trains = {"true": gears.text, "random, one pair": pairs[0], "random, two": "|".join(pairs)}
        for kind, teeth in trains.items():
            found = check_gears(x, sample_rate=entry.sample_rate, rpm=rpm, gears=teeth)
            accepted[kind] += bool(found.shafts)
    for kind, count in accepted.items():
        yield Figure(f"Tooth counts accepted: {kind}", count, "", detail=f"of {len(entries)}")


def measure() -> Iterator[Figure]:
    faulty = _entries("cwru-bearings.csv", "cwru-fan-end.csv")
    whole, short = tally(faulty), tally(faulty, seconds=1, speed=1.015)
    of_all = f"of {len(faulty)}"
    yield Figure("CWRU faults named right", whole["right"], "", at_least=26, detail=of_all)
    yield Figure("CWRU faults named wrong", whole["wrong"], "", at_most=0, detail=of_all)
    detail = f"{of_all}; {short['wrong']} wrong"
    yield Figure("Named right from 1 s, speed 1.5% off", short["right"], "", detail=detail)

    for rig in ("HIT", "MFPT"):
        faulty = [entry for entry in _entries(f"{rig.lower()}.csv") if entry.label != "normal"]
        right, count = tally(faulty)["right"], len(faulty)
        yield Figure(f"{rig} faults named right", right, "", at_least=count, detail=f"of {count}")

    sound = {
        "normal CWRU records": [
            entry for entry in _entries("cwru-0hp.csv", "cwru-loads.csv") if entry.label == "normal"
        ],
        "normal HIT records": [entry for entry in _entries("hit.csv") if entry.label == "normal"],
        "motors with sound bearings": [
            entry for entry in _entries("motor.csv") if entry.label != "bearing"
        ],
        "gearboxes with sound bearings": [
            entry
            for entry in _entries("gearbox.csv", "helical.csv")
            if entry.specimen in GEARBOXES_WITH_SOUND_BEARINGS
        ],
    }
    for name, entries in sound.items():
        alarms = sum(named_fault(entry) is not None for entry in entries)
        yield Figure(f"Faults named on {name}", alarms, "", at_most=0, detail=f"of {len(entries)}")

    alarms = sum(check.fault is not None for check in second_hit_rig())
    yield Figure("Faults named on HIT's second rig", alarms, "", at_most=0, detail="of 2")
    yield from _ims_figures()
    yield from _gear_figures()

    random = np.random.default_rng(0)
    noises = (random.normal(size=random.integers(12_000, 48_000)) for _ in range(NOISE_TRIALS))
    alarms = sum(
        check_bearing(noise, sample_rate=12_000, rpm=1797, bearing="6205").fault is not None
        for noise in noises
    )
    yield Figure("Faults named on white noise", alarms, "", at_most=0, detail=f"of {NOISE_TRIALS}")
