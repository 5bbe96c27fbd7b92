"""The feature stage: streams segments through the workers and the cache into one table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from fdcore.core.cache import digest, is_cached
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.core.progress import track
from fdcore.core.stages import cache_key
from fdcore.core.workers import worker_map
from fdcore.data.recording import Recording
from fdcore.pipeline.extractor import AddedNoise, Extractor, WindowFeatures
from fdcore.pipeline.segments import Segment
from fdcore.pipeline.stage_log import StageLog


@dataclass(frozen=True, eq=False)
class WindowTable:
    """Features with a row a window.

    `names` and `families` describe the columns of `values`, and `levels` are the channels' log RMS.
    `labels` index the classes, and are −1 for any other class. `origins` index `segments`, and
    `starts` count working samples from the segment's start. A noisy copy shares its window's start.
    """

    names: tuple[str, ...]
    families: tuple[str, ...]
    segments: tuple[Segment, ...]
    window_length: int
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
    segments: Sequence[Segment],
    extractor: Extractor,
    noise: AddedNoise,
    classes: Sequence[str],
    log: StageLog,
) -> WindowTable:
    """Describe the windows of the segments, each of which is cached on its own."""
    plan = extractor.plan
    noises = {segment: _seeded_for(noise, segment) for segment in segments}
    keys = {s: _key(s, extractor, noises[s]) for s in segments}
    counts = {s: plan.count(s) * (noise.copies + 1) for s in segments}
    describe = partial(_describe, extractor, sum(counts.values()))

    def work(segment: Segment) -> _Work:
        return _Work(segment.load(plan.seconds), noises[segment], segment.entry.n_bytes)

    def compute(segment: Segment, ready: WindowFeatures | None) -> WindowFeatures:
        return ready or describe(work(segment))

    parts: list[WindowFeatures] = []
    with log.stage("features"), track("Extracting features", sum(counts.values())) as task:
        missing = {s: None for s, key in keys.items() if not is_cached(key)}
        fresh = worker_map(describe, map(work, missing), size=attrgetter("n_bytes"))
        for segment in segments:
            ready = next(fresh) if segment in missing else None
            parts.append(log.piece("features", keys[segment], partial(compute, segment, ready)))
            if parts[-1].features.names != parts[0].features.names:
                raise InputError(
                    f"{segment.entry.name} gives other features than the recordings before it. "
                    "All need the same number of channels, of modes and of gear pairs."
                )
            task.advance(counts[segment])
    sizes, codes = list(counts.values()), {label: code for code, label in enumerate(classes)}
    table = WindowTable(
        names=parts[0].features.names,
        families=parts[0].features.families,
        segments=tuple(segments),
        window_length=plan.length,
        values=np.concatenate([part.features.values for part in parts]),
        levels=np.concatenate([part.levels for part in parts]),
        labels=np.repeat([codes.get(s.entry.label, -1) for s in segments], sizes),
        origins=np.repeat(np.arange(len(segments)), sizes),
        starts=np.concatenate([part.starts for part in parts]),
    )
    if all(segment.windows is None for segment in segments):
        return table
    used = [
        np.isin(part.starts // plan.hop, segment.windows or range(plan.count(segment)))
        for segment, part in zip(segments, parts, strict=True)
    ]
    return table.take(np.flatnonzero(np.concatenate(used)))


class _Work(NamedTuple):
    """`n_bytes` counts the whole recording, which a part of it keeps in memory."""

    part: Recording
    noise: AddedNoise
    n_bytes: int


def _describe(extractor: Extractor, n_rows: int, work: _Work) -> WindowFeatures:
    return extractor.extract(work.part, work.noise, n_rows)


def _seeded_for(noise: AddedNoise, segment: Segment) -> AddedNoise:
    """Give a segment noise of its own, which does not depend on the segments beside it."""
    if noise.snr_db is None and not noise.copies:
        return AddedNoise()
    return replace(noise, seed=int(digest(noise.seed, segment.entry.digest, segment.start), 16))


def _key(segment: Segment, extractor: Extractor, noise: AddedNoise) -> str | None:
    entry = segment.entry
    source = (entry.digest, entry.machine, entry.units, segment.start, segment.stop)
    return cache_key("features", source, extractor, noise, parts=extractor.parts)
