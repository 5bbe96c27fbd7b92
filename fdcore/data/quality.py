"""Flags for recordings that would mislead a model: clipped, flat, duplicated or too short."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fdcore.core.cache import cached, digest
from fdcore.core.checks import Floats
from fdcore.core.progress import track
from fdcore.core.workers import thread_map
from fdcore.data.copies import find_copies
from fdcore.data.dataset import Dataset, Entry

Kind = Literal["clipped", "flat", "duplicated", "too short"]

MIN_SAMPLES = 2048
MIN_LEVELS = 8
MIN_CLIPPED = 5
# A finely sampled, quantised sine rests on its top level up to 2.4 times as long as on the next.
CLIPPED_RATIO = 3
DROPOUT_SHARE = 0.02
MIN_DROPOUT = 64


@dataclass(frozen=True)
class Flag:
    """`index` is the recording's position in the data set."""

    index: int
    recording: str
    kind: Kind
    detail: str


def quality_flags(dataset: Dataset, *, min_samples: int = MIN_SAMPLES) -> list[Flag]:
    """Check every recording. Pass the window length as `min_samples` where it is known."""
    flags = []
    twins = {later: dataset[earlier] for later, earlier in reversed(find_copies(dataset.entries))}
    with track("Checking recordings", len(dataset)) as task:
        examined = zip(dataset, thread_map(_examine, dataset), strict=True)
        for index, (entry, findings) in enumerate(examined):
            found = list(findings)
            if twin := twins.get(index):
                label = "" if twin.label == entry.label else f", which is labelled {twin.label}"
                found.append(("duplicated", f"It shares samples with {twin.name}{label}."))
            if entry.n_samples < min_samples:
                detail = f"It has {entry.n_samples:,} samples, fewer than {min_samples:,}."
                found.append(("too short", detail))
            flags += [Flag(index, entry.name, kind, detail) for kind, detail in found]
            task.advance()
    return flags


def longest_constant(signal: Floats) -> tuple[int, int]:
    """Return where the longest run of equal samples starts and stops."""
    changes = np.flatnonzero(np.r_[True, signal[1:] != signal[:-1], True])
    longest = np.diff(changes).argmax()
    return int(changes[longest]), int(changes[longest + 1])


def _examine(entry: Entry) -> list[tuple[Kind, str]]:
    def examine() -> list[tuple[Kind, str]]:
        return [
            (finding[0], f"{name} {finding[1]}")
            for name, signal in zip(entry.channel_names, entry.load().signals, strict=True)
            if (finding := _flaw(signal))
        ]

    return cached(digest("quality", entry.digest, entry.channel_names), examine)


def _flaw(signal: Floats) -> tuple[Kind, str] | None:
    if np.ptp(signal) == 0:
        return "flat", f"is {signal[0]:.4g} throughout."
    # Values that differ only by rounding are one level.
    steps = np.round((signal - signal.min()) / np.ptp(signal), 9)
    levels, counts = np.unique(steps, return_counts=True)
    if len(levels) < min(MIN_LEVELS, len(signal) / 8):
        return "flat", f"takes only {len(levels)} different values."
    start, stop = longest_constant(signal)
    if stop - start >= max(MIN_DROPOUT, DROPOUT_SHARE * len(signal)):
        return "flat", f"is constant for {stop - start:,} samples from {start:,} on."
    clipped = sum(
        counts[edge]
        for edge, inner in ((0, 1), (-1, -2))
        if counts[edge] >= MIN_CLIPPED and counts[edge] > CLIPPED_RATIO * counts[inner]
    )
    if clipped:
        return "clipped", f"has {clipped:,} samples ({clipped / len(signal):.2%}) at its limit."
    return None
