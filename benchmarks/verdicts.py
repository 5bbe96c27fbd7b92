"""How often `model.diagnose` is right, wrong or says that it cannot tell, on whole recordings.

Each model learns one rig's normal, inner and outer records, in windows of 1.5 s at 12 kHz. It
judges the same rig at other loads or speeds, other rigs with their speed and bearing, and inputs
that are no bearing rig at all, with and without a speed and a bearing.

Other models use `robust` as it is, on real and simulated rigs. They judge a fault that was left out
of their training, and a condition that was. `check` alone judges the rotor rig's bearings.
"""

import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import fft

import fdcore
from benchmarks.harness import Figure, real_data, seconds
from fdcore.data.dataset import Entry
from fdcore.data.recording import Recording
from fdcore.machinery.bearings import FAULT_TITLES
from fdcore.models.diagnosis import Diagnosis

RATE, SECONDS = 12_000, 5
WINDOWS = {"windows.sample_rate": RATE, "windows.length": 1.5 * RATE}
# It has no normal records, so it cannot train.
HELD_OUT = "MFPT"
REAL_RIGS = ("gearbox", "helical", "motor", "hit", "cwru-loads")
HEALTHY = {"normal", "healthy", "case-1"}
WITHHELD: list[dict[str, Any]] = [
    dict.fromkeys(names) for names in ((), ("bearing", "teeth"), ("bearing", "teeth", "rpm"))
]

Split = tuple[fdcore.Dataset, fdcore.Dataset]
Judged = list[tuple[str, Diagnosis]]  # With each recording's true class.


def measure() -> Iterator[Figure]:
    yield from _check_figures()
    yield from _bearing_figures()
    real = {name: fdcore.load_dataset(real_data() / f"{name}.csv") for name in REAL_RIGS}
    yield from _open_set_figures("five real rigs", real)
    yield from _open_set_figures("rotor", {"rotor": fdcore.load_dataset(real_data() / "rotor.csv")})
    simulated = {name: fdcore.simulate(name) for name in ("gearbox", "motor", "bearing")}
    yield from _open_set_figures("simulated", simulated)


def _check_figures() -> Iterator[Figure]:
    """The cache must not hold these files yet."""
    manifest = real_data() / "rotor.csv"
    fdcore.check(real_data() / "mfpt.csv")  # Imports are in neither time.
    first, again = (seconds(lambda: fdcore.check(manifest).table(), repeats=n) for n in (1, 3))
    detail = f"{first:.2f} s, then {again:.3f} s"
    yield Figure("check again on unchanged files", first / again, at_least=10, detail=detail)
    truths = [entry.label for entry in fdcore.load_dataset(manifest)]
    pairs = list(zip(truths, (each.fault for each in fdcore.check(manifest).found), strict=True))
    races = [fault == truth for truth, fault in pairs if truth in ("inner", "outer")]
    yield Figure("Rotor rig: races named", sum(races), "", at_least=15, detail=f"of {len(races)}")
    sound = [bool(fault) for truth, fault in pairs if truth not in FAULT_TITLES]
    yield Figure(
        "Rotor rig: sound ones accused", sum(sound), "", at_most=1, detail=f"of {len(sound)}"
    )
    wrong = sum(fault not in (None, truth) for truth, fault in pairs if truth in FAULT_TITLES)
    yield Figure("Rotor rig: wrong parts", wrong, "", at_most=0)


def _bearing_figures() -> Iterator[Figure]:
    rigs = bearing_rigs()
    recipe = fdcore.load_recipe("robust").replace(WINDOWS)
    same = {
        name: tally(judged(_one_condition_trains(rigs[name]), recipe))
        for name in ("CWRU drive end", "HIT")
    }
    yield _share("Same machine: right", same, "right", at_least=95)
    yield _share("Same machine: wrong", same, "wrong", at_most=0)
    models = {name: fdcore.train(rig, recipe) for name, rig in rigs.items() if name != HELD_OUT}
    new = {
        name: tally([p for own, model in models.items() if own != name for p in _judge(model, rig)])
        for name, rig in rigs.items()
    }
    yield _share("New machine: right", new, "right", at_least=79)
    yield _share("New machine: wrong", new, "wrong", at_most=0)
    yield _share("New machine: healthy called abnormal", new, "false alarm", "healthy", at_most=0)
    yield from _foreign_figures(list(models.values()))


def _open_set_figures(kind: str, rigs: dict[str, fdcore.Dataset]) -> Iterator[Figure]:
    unseen = {name: tally(judged(left_out_faults(rig))) for name, rig in rigs.items()}
    yield _share(f"Left-out fault given another class, {kind}", unseen, "wrong", at_most=20)
    yield _share(f"Left-out fault called healthy, {kind}", unseen, "missed", at_most=0)
    yield _share(f"Left-out fault called abnormal, {kind}", unseen, "abnormal", at_least=70)
    unstated = {n: tally(judged(left_out_faults(rig), stated=False)) for n, rig in rigs.items()}
    yield _share(
        f"The same called healthy, no meanings stated, {kind}", unstated, "missed", at_most=0
    )
    known = {name: tally(judged(held_out_conditions(rig))) for name, rig in rigs.items()}
    yield _share(f"Held-out condition: right, {kind}", known, "right", at_least=70)
    yield _share(f"Held-out condition: wrong, {kind}", known, "wrong", at_most=2)
    yield _share(f"Held-out condition: faults called abnormal, {kind}", known, "abnormal")
    name = f"Held-out condition: healthy called abnormal, {kind}"
    yield _share(name, known, "false alarm", "healthy", at_most=5)


def left_out_faults(rig: fdcore.Dataset) -> Iterator[Split]:
    for fault in (name for name in rig.classes if name not in HEALTHY):
        yield rig.where(label=set(rig.classes) - {fault}), rig.where(label=fault)


def held_out_conditions(rig: fdcore.Dataset) -> Iterator[Split]:
    return ((rest, alone) for alone, rest in _one_condition_trains(rig))


def _one_condition_trains(rig: fdcore.Dataset) -> Iterator[Split]:
    conditions = {str(entry.condition) for entry in rig}
    for condition in sorted(conditions):
        yield rig.where(condition=condition), rig.where(condition=conditions - {condition})


def judged(splits: Iterable[Split], recipe: Any = "robust", *, stated: bool = True) -> Judged:
    """Without `stated`, no class has a meaning, as if their names were codes."""
    pairs: Judged = []
    for known, new in splits:
        healthy = HEALTHY.intersection(known.classes) if stated else ()
        pairs += _judge(
            fdcore.train(known, recipe, healthy=healthy, faults=None if stated else {}), new
        )
    return pairs


def _judge(model: fdcore.Model, data: fdcore.Dataset) -> Judged:
    diagnoses = model.diagnose_all(data).found
    return [(entry.label, diagnosis) for entry, diagnosis in zip(data, diagnoses, strict=True)]


def tally(pairs: Judged) -> Counter[str]:
    counts: Counter[str] = Counter()
    for truth, diagnosis in pairs:
        label, is_abnormal = diagnosis.label, diagnosis.verdict.status == "abnormal"
        counts["recordings"] += 1
        counts["healthy"] += truth in HEALTHY
        counts["right"] += label == truth
        counts["wrong"] += label not in (None, truth)
        counts["missed"] += label in HEALTHY and truth not in HEALTHY
        counts["abnormal"] += is_abnormal and truth not in HEALTHY
        counts["false alarm"] += is_abnormal and truth in HEALTHY
    return counts


def _share(
    name: str, tallies: dict[str, Counter[str]], kind: str, of: str = "recordings", **target: Any
) -> Figure:
    total = sum(tallies.values(), Counter())
    rigs = ", ".join(f"{rig} {counts[kind]}/{counts[of]}" for rig, counts in tallies.items())
    detail = f"{total[kind]} of {total[of]}: {rigs}"
    return Figure(name, 100 * total[kind] / total[of], "%", detail=detail, **target)


def _foreign_figures(models: Sequence[fdcore.Model]) -> Iterator[Figure]:
    for name, recordings in _foreign().items():
        diagnoses = [each for model in models for each in model.diagnose_all(recordings).found]
        claims = sum(
            diagnosis.verdict.status in ("healthy", "fault", "abnormal")
            and not diagnosis.evidence.fault
            for diagnosis in diagnoses
        )
        stopped = sum(diagnosis.stopped for diagnosis in diagnoses)
        detail = f"of {len(diagnoses)} diagnoses; {stopped} called stopped"
        yield Figure(f"Answers without evidence: {name}", claims, "", at_most=0, detail=detail)


def bearing_rigs() -> dict[str, fdcore.Dataset]:
    def entries(*manifests: str, label: str | None = None) -> list[Entry]:
        every = (e for name in manifests for e in fdcore.load_dataset(real_data() / f"{name}.csv"))
        return [e for e in every if e.label in ([label] if label else ["normal", "inner", "outer"])]

    fan_normal = fdcore.read_recording(
        real_data() / "cwru/original/97.mat", channel="X097_FE_time", sample_rate=48_000
    ).described(fdcore.Metadata.of("options", rpm=1796, bearing="6203"))
    rigs = {
        "CWRU drive end": entries("cwru-0hp", "cwru-loads", label="normal")
        + entries("cwru-bearings"),
        "CWRU fan end": [
            Entry.from_recording(fan_normal, label="normal"),
            *entries("cwru-fan-end"),
        ],
        "HIT": entries("hit"),
        HELD_OUT: entries("mfpt"),
    }
    return {name: fdcore.Dataset(tuple(own), name) for name, own in rigs.items()}


def _foreign() -> dict[str, list[Recording]]:
    """Each input comes three times: with its speed and bearing, its speed alone, and neither."""
    white = np.random.default_rng(0).normal(size=RATE * SECONDS)
    spectrum, angle = fft.rfft(white), 2 * np.pi * np.arange(white.size) / RATE
    coloured = [fft.irfft(spectrum / np.arange(1, spectrum.size + 1) ** p) for p in (0, 0.5, 1)]
    sines = [np.sin(hz * angle) + hiss * white for hz in (30, 107, 1000) for hiss in (0, 0.1)]
    # The rig is stopped in two files of a second each, and a window is longer than one.
    with zipfile.ZipFile(real_data() / "run-to-failure/ims-test2.zip") as archive:
        last = [np.loadtxt(archive.read(n).splitlines()) for n in sorted(archive.namelist())[-2:]]
    inputs = {
        "noise": [_described(0.1 * x / x.std(), RATE, 1797, "6205") for x in coloured],
        "sines": [_described(0.1 * x, RATE, 1797, "6205") for x in sines],
        "stopped rig": [_described(x, 20_000, 2000, "ZA-2115") for x in np.concatenate(last).T],
    }
    for name in ("motor", "gearbox", "helical"):
        inputs[name] = [
            e.load() for e in fdcore.load_dataset(real_data() / f"{name}.csv").entries[::3]
        ]
    return {
        name: [
            replace(one, metadata=replace(one.metadata, **withheld), tachometer=None)
            for one in recordings
            for withheld in WITHHELD
        ]
        for name, recordings in inputs.items()
    }


def _described(x: np.ndarray, rate: float, rpm: float, bearing: str) -> Recording:
    return Recording(
        x, ["x"], rate, metadata=fdcore.Metadata.of("options", rpm=rpm, bearing=bearing)
    )
