"""The feature stage: streams stretches through the workers and the cache into one table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fdcore.core.cache import digest, is_cached
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.core.progress import track
from fdcore.core.workers import worker_map
from fdcore.data.recording import Recording
from fdcore.pipeline.describing import AddedNoise, Describer, Description
from fdcore.pipeline.splits import Stretch
from fdcore.pipeline.stage_log import StageLog
from fdcore.pipeline.windows import load_stretch

MAX_TABLE_VALUES = 500_000_000


@dataclass(frozen=True, eq=False)
class WindowTable:
    """Features with a row a window.

    `labels` index the classes, `origins` index `stretches`, and `starts` count working
    samples from the start of the stretch. A noisy copy shares its window's start.
    """

    names: tuple[str, ...]
    families: tuple[str, ...]
    stretches: tuple[Stretch, ...]
    window_length: int
    cacheable: bool
    values: Floats
    levels: Floats
    labels: Ints
    origins: Ints
    starts: Ints

    def take(self, rows: Ints) -> "WindowTable":
        return replace(
            self,
            values=self.values[rows],
            levels=self.levels[rows],
            labels=self.labels[rows],
            origins=self.origins[rows],
            starts=self.starts[rows],
        )


def extract_table(
    stretches: Sequence[Stretch],
    describer: Describer,
    noise: AddedNoise,
    classes: Sequence[str],
    log: StageLog,
) -> WindowTable:
    """Describe every window of the stretches, each of which is cached on its own."""
    cacheable = all(isinstance(family, str) for family in describer.families)
    noises = {stretch: _own_noise(noise, stretch) for stretch in stretches}
    keys = {s: _key(s, describer, noises[s]) if cacheable else None for s in stretches}
    counts = {s: describer.plan.count(s) * (noise.copies + 1) for s in stretches}
    n_rows = sum(counts.values())

    def work(stretch: Stretch) -> tuple[Recording, AddedNoise]:
        return load_stretch(stretch, describer.plan.seconds), noises[stretch]

    def compute(stretch: Stretch, ready: Description | None) -> Description:
        return ready or describer.describe(*work(stretch))

    parts: list[Description] = []
    with log.stage("features"), track("Extracting features", n_rows) as task:
        missing = {s: None for s, key in keys.items() if key is None or not is_cached(key)}
        fresh = worker_map(partial(_describe, describer), map(work, missing))
        for stretch in stretches:
            ready = next(fresh) if stretch in missing else None
            parts.append(log.piece(keys[stretch], partial(compute, stretch, ready)))
            _check_columns(parts[0], parts[-1], stretch, n_rows)
            task.advance(counts[stretch])
        next(fresh, None)  # Lets joblib see that its work is done.
    sizes = list(counts.values())
    return WindowTable(
        names=parts[0].features.names,
        families=parts[0].features.families,
        stretches=tuple(stretches),
        window_length=describer.plan.length,
        cacheable=cacheable,
        values=np.concatenate([part.features.values for part in parts]),
        levels=np.concatenate([part.levels for part in parts]),
        labels=np.repeat([classes.index(s.entry.label) for s in stretches], sizes),
        origins=np.repeat(np.arange(len(stretches)), sizes),
        starts=np.concatenate([part.starts for part in parts]),
    )


def _describe(describer: Describer, work: tuple[Recording, AddedNoise]) -> Description:
    return describer.describe(*work)


def _own_noise(noise: AddedNoise, stretch: Stretch) -> AddedNoise:
    if noise.snr_db is None and not noise.copies:
        return AddedNoise()
    return replace(noise, seed=int(digest(noise.seed, stretch.entry.digest, stretch.start), 16))


def _key(stretch: Stretch, describer: Describer, noise: AddedNoise) -> str:
    entry = stretch.entry
    return digest(
        "features", entry.digest, entry.machine, stretch.start, stretch.stop, describer, noise
    )


def _check_columns(first: Description, part: Description, stretch: Stretch, n_rows: int) -> None:
    names = part.features.names
    if not names:
        raise InputError(
            "The chosen features need a speed or geometry that not every recording has. "
            "Fill in rpm, bearing and teeth, or add a family that works without them."
        )
    if names != first.features.names:
        raise InputError(
            f"{stretch.entry.name} gives other features than the recordings before it. "
            "All need the same number of channels and of gear pairs."
        )
    if n_rows * len(names) > MAX_TABLE_VALUES:
        raise InputError(
            f"{n_rows:,} windows of {len(names):,} features exceed the limit of "
            f"{MAX_TABLE_VALUES:,} values. Use fewer features or less overlap."
        )
