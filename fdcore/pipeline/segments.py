"""Parts of recordings, which are what a pipeline is fitted and tested on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fdcore.data.dataset import Entry
from fdcore.data.files import natural_key
from fdcore.data.quality import check_alive
from fdcore.data.recording import Recording
from fdcore.signal.resampling import resampled_length


@dataclass(frozen=True, eq=False)
class Segment:
    """Samples `start` to `stop` of a recording, at its own rate.

    `index` counts through the data set, and on through a separate test set. If `windows` are
    given, only the windows with those numbers are used.
    """

    entry: Entry
    index: int
    start: int
    stop: int
    windows: tuple[int, ...] | None = None

    @property
    def seconds(self) -> float:
        return (self.stop - self.start) / self.entry.sample_rate

    def length_at(self, sample_rate: float) -> int:
        """Count its samples after resampling."""
        return resampled_length(self.stop - self.start, self.entry.sample_rate, sample_rate)

    def load(self, window_seconds: float = np.inf) -> Recording:
        recording = self.entry.load()
        check_alive(recording, window_seconds)
        return recording.cut(self.start, self.stop)


def whole(entries: Sequence[Entry], *, first_index: int = 0) -> tuple[Segment, ...]:
    return tuple(
        Segment(entry, index, 0, entry.n_samples)
        for index, entry in enumerate(entries, first_index)
    )


def in_order(segments: Iterable[Segment]) -> tuple[Segment, ...]:
    """Sort by what the recordings are, so that no score depends on how they were listed."""

    def key(segment: Segment) -> list[str]:
        entry = segment.entry
        names = (entry.label, entry.specimen or "", entry.condition or "", entry.name)
        return [*map(natural_key, names), *names, entry.digest]

    return tuple(sorted(segments, key=key))
