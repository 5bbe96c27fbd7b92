"""The papers' windows: a fixed number a class, in order, on any data set."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.data.dataset import Dataset, Entry
from fdcore.pipeline.splits import Split, SplitSettings, split_dataset
from fdcore.pipeline.windows import MIN_LENGTH
from fdcore.signal.framing import frame
from fdcore.signal.resampling import band_limit, same_rate

MIN_WINDOWS = 12


@dataclass(frozen=True)
class Framing:
    """`count` windows a class, of which the first `train_share` train. Sizes count samples."""

    length: int
    hop: int
    count: int
    train_share: float

    @property
    def n_train(self) -> int:
        return round(self.count * self.train_share)

    def split(self, data: Dataset) -> Split:
        """Return the strictest split that the data allow."""
        return split_dataset(data, SplitSettings(train_fraction=self.train_share))


@dataclass(frozen=True, eq=False)
class Windows:
    """A row a window, class after class: its recording, and its place among that one's windows.

    A class's recordings take turns, so its early rows hold the start of every recording.
    With a `working_rate`, each window is resampled on its own and loses its mean.
    """

    data: Dataset
    framing: Framing
    working_rate: float | None
    recordings: Ints
    places: Ints

    @property
    def labels(self) -> Ints:
        return np.arange(len(self.data.classes)).repeat(self.framing.count)

    @property
    def is_late(self) -> NDArray[np.bool_]:
        """Mark the rows that the papers test on."""
        return np.arange(len(self.places)) % self.framing.count >= self.framing.n_train

    def of_class(self, index: int) -> Ints:
        return np.arange(self.framing.count) + index * self.framing.count

    @cached_property
    def firsts(self) -> Floats:
        """Each class's first window, on which the papers choose its settings."""
        return self.cut(np.arange(0, len(self.places), self.framing.count))

    def cut(self, rows: Ints) -> Floats:
        """Return (rows, length) samples of the first channel."""
        windows = np.empty((len(rows), self.framing.length))
        for recording in np.unique(self.recordings[rows]):
            entry, is_here = self.data.entries[recording], self.recordings[rows] == recording
            span, hop = _raw_sizes(entry, self.framing, self.working_rate)
            pieces = frame(entry.load().signals[0], span, starts=self.places[rows[is_here]] * hop)
            if self.working_rate:
                pieces = band_limit(pieces, entry.sample_rate, self.working_rate)
                pieces = pieces[:, : self.framing.length]
                pieces = pieces - pieces.mean(axis=1, keepdims=True)
            windows[is_here] = pieces
        return windows

    def overlaps(self, rows: Ints, others: Ints) -> NDArray[np.bool_]:
        """Mark the `rows` that share a sample with one of the `others`."""
        sizes = np.array([_raw_sizes(e, self.framing, self.working_rate) for e in self.data])
        spans, hops = sizes[self.recordings[rows]].T[..., None]
        gaps = np.abs(self.places[rows, None] - self.places[others]) * hops
        is_same = self.recordings[rows, None] == self.recordings[others]
        return np.asarray((is_same & (gaps < spans)).any(axis=1))


def lay_windows(data: Dataset, wanted: Framing, *, resample: bool = False) -> Windows:
    """Take as many of the wanted windows as every class has, halving them if they are too few."""
    rate = lowest_rate(data) if resample else None
    fold = wanted.split(data).folds[0]
    shortest = min((*fold.train, *fold.test), key=lambda segment: segment.seconds)
    framing = wanted
    while framing.length >= MIN_LENGTH:
        taken = [_take_turns(data, label, framing, rate) for label in data.classes]
        count = min(map(len, taken))
        if count >= MIN_WINDOWS and shortest.seconds * lowest_rate(data) > framing.length - 0.5:
            places, recordings = np.concatenate([rows[:count] for rows in taken]).T
            return Windows(data, replace(framing, count=count), rate, recordings, places)
        framing = replace(framing, length=framing.length // 2, hop=max(1, framing.hop // 2))
    raise InputError(
        f"Each class needs {MIN_WINDOWS} windows of at least {MIN_LENGTH} samples, and each "
        f"recording room for one on its side of the split. The shortest is {shortest.entry.name} "
        f"with {shortest.entry.n_samples:,} samples. Use longer recordings."
    )


def framing_notes(windows: Windows, papers: Framing) -> list[str]:
    """Say what was cut, and where that is not what the paper cut."""
    framing, data = windows.framing, windows.data
    notes = [
        f"Each class gives {framing.count} windows of {framing.length} samples, {framing.hop} apart"
        + ("." if framing == papers else f"; the paper has {papers.count} of {papers.length}.")
    ]
    if len(data) > len(data.classes):
        notes.append("They come from the start of each of the class's recordings, in equal shares.")
    if len(data.entries[0].channel_names) > 1:
        notes.append("Only the first channel is used.")
    return notes


def excerpt(windows: Windows) -> Dataset:
    """Cut the data down to about as many windows, so that a run without leaks has no more."""
    data, framing = windows.data, windows.framing
    by_time = framing.split(data).method == "time"
    least = framing.length * (math.ceil(1 / (1 - framing.train_share)) + 1 if by_time else 1)
    entries = []
    for index, entry in enumerate(data):
        last = windows.places[windows.recordings == index].max(initial=0)
        needed = max(least, last * framing.hop + framing.length)
        entries.append(first_samples(entry, _stretched(needed, entry, lowest_rate(data))))
    return replace(data, entries=tuple(entries), source=None)


def first_samples(entry: Entry, count: int) -> Entry:
    """Return the start of an entry's first channel."""
    first = entry.load().select(0)
    return Entry.from_recording(replace(first, signals=first.signals[:, :count], tachometer=None))


def lowest_rate(data: Dataset) -> float:
    return min(entry.sample_rate for entry in data)


def _take_turns(data: Dataset, label: str, framing: Framing, rate: float | None) -> Ints:
    """Return a class's first windows as rows of (place, recording)."""
    rows = []
    for index, entry in enumerate(data):
        if entry.label == label:
            span, hop = _raw_sizes(entry, framing, rate)
            count = min(framing.count, (entry.n_samples - span) // hop + 1)
            rows += [(place, index) for place in range(count)]
    return np.array(sorted(rows)[: framing.count], dtype=np.int64)


def _raw_sizes(entry: Entry, framing: Framing, rate: float | None) -> tuple[int, int]:
    """Return a window's length and hop in the recording's own samples."""
    return _stretched(framing.length, entry, rate), _stretched(framing.hop, entry, rate)


def _stretched(count: int, entry: Entry, rate: float | None) -> int:
    if rate is None or same_rate(entry.sample_rate, rate):
        return count
    return math.ceil(count * entry.sample_rate / rate)
