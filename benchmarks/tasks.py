"""The tasks on which accuracy is measured. Each tests on something that training never saw."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

import fdcore
from benchmarks.harness import real_data
from fdcore.data.dataset import Dataset, Entry
from fdcore.experiments.design import conditions_of
from fdcore.experiments.engine import Trial
from fdcore.pipeline.recipe import Recipe

Pair = tuple[Dataset, Dataset | None]  # To train and to test; None splits the first by time.

APART = {"windows.overlap": 0}
MOTOR = APART | {"windows.sample_rate": 5250, "windows.length": 2048}
GEARBOX = APART | {"windows.sample_rate": 66_666.67 / 4, "windows.length": 8192}
SHORT = APART | {"windows.sample_rate": 12_000, "windows.length": 2048}
SECOND = APART | {"windows.sample_rate": 12_000, "windows.length": 12_000}
NOISE = {"split.method": "time", "noise.test_snr_db": -4}
NOISY_COPY = {"noise.training_copies": 1, "noise.training_snr_db": (-6, 10)}


@dataclass(frozen=True)
class Task:
    """`settings` replace those of every method's recipe. The score is the mean over `pairs`."""

    name: str
    settings: dict[str, Any]
    pairs: list[Pair]

    def trials(self, recipe: Recipe) -> list[Trial]:
        return [Trial(train, recipe, self.settings, test) for train, test in self.pairs]


def six_tasks() -> Iterator[Task]:
    loads = _load("cwru-loads.csv")
    yield Task("New load", SHORT, _one_to_another(loads))
    yield Task("Noise", SHORT | NOISE, [(loads, None)])
    yield Task("New bearing", SECOND, _each_size_held_out(_load("cwru-bearings.csv")))
    yield Task("Motor", MOTOR, _one_to_another(_load("motor.csv")))
    gears = _load("gearbox.csv")
    yield Task("Gear load", GEARBOX, [_between(gears, "30hz-high", "30hz-low")])
    yield Task("Gear speed", GEARBOX, [_between(gears, ["30hz-high", "50hz-high"], "40hz-high")])


def noise_tasks() -> Iterator[Task]:
    """No recipe trains with noise by default, so this shows what it gains when it does."""
    pairs: list[Pair] = [(_load("cwru-loads.csv"), None)]
    yield Task("Noise", SHORT | NOISE, pairs)
    yield Task("Noise, trained with a noisy copy", SHORT | NOISE | NOISY_COPY, pairs)


def further_tasks() -> Iterator[Task]:
    """Other sensors and rigs, to show how far the six scores carry."""
    yield Task("Fan-end bearing", SECOND, _each_size_held_out(_load("cwru-fan-end.csv")))
    yield Task("Motor, sensor 3", MOTOR, _one_to_another(_load("motor.csv", channel=3)))
    gears = _load("gearbox.csv", channel=1)
    conditions = conditions_of(gears)
    splits = [(one, [other for other in conditions if other != one]) for one in conditions]
    yield Task("Gear output, 4 to 1", GEARBOX, [_between(gears, rest, one) for one, rest in splits])
    yield Task("Gear output, 1 to 4", GEARBOX, [_between(gears, one, rest) for one, rest in splits])
    for name in ("simulated-bearing", "simulated-gearbox", "simulated-motor"):
        rig = fdcore.load_dataset(name)
        half_second = APART | {"windows.length": round(rig.entries[0].sample_rate / 2)}
        # Another seed gives other specimens, so both the part and the speed are new.
        others = fdcore.load_dataset(f"{name}?seed=1")
        pairs: list[Pair] = [
            (rig.where(condition=first), others.where(condition=second))
            for first, second in permutations(conditions_of(rig), 2)
        ]
        yield Task(rig.name, half_second, pairs)


def default_tasks() -> Iterator[Task]:
    """Whole manifests, with the windows and the split that fdcore chooses by itself."""
    names = "helical gearbox motor hit cwru-0hp cwru-loads cwru-bearings cwru-fan-end"
    for name in names.split():
        yield Task(name, {}, [(_load(f"{name}.csv"), None)])


def _load(manifest: str, channel: int | None = None) -> Dataset:
    rows = _rows(manifest)
    return _in_memory(rows if channel is None else rows.assign(channel=channel))


def _rows(manifest: str) -> pd.DataFrame:
    rows = pd.read_csv(real_data() / manifest)
    return rows.assign(path=[real_data() / path for path in rows["path"]])


def _in_memory(rows: pd.DataFrame) -> Dataset:
    """Hold the recordings in memory, so that reading files is in no method's time."""
    with TemporaryDirectory() as folder:
        manifest = Path(folder) / "manifest.csv"
        rows.to_csv(manifest, index=False)
        data = fdcore.load_dataset(manifest)
    entries = tuple(
        Entry.from_recording(e.load(), label=e.label, condition=e.condition, specimen=e.specimen)
        for e in data
    )
    return replace(data, entries=entries, source=None)


def _between(data: Dataset, train: str | list[str], test: str | list[str]) -> Pair:
    return data.where(condition=train), data.where(condition=test)


def _one_to_another(data: Dataset) -> list[Pair]:
    return [_between(data, train, test) for train, test in permutations(conditions_of(data), 2)]


def _each_size_held_out(data: Dataset) -> list[Pair]:
    specimens = {str(entry.specimen) for entry in data}
    held = [{one for one in specimens if one.endswith(size)} for size in ("007", "014", "021")]
    return [(data.where(specimen=specimens - out), data.where(specimen=out)) for out in held]
