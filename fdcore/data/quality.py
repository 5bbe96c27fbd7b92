"""Flags for recordings that would mislead a model: clipped, flat, duplicated or too short."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

import numpy as np

from fdcore.core.cache import cached, digest
from fdcore.core.checks import Floats
from fdcore.core.display import listed
from fdcore.core.errors import InputError
from fdcore.core.progress import track
from fdcore.core.workers import thread_map
from fdcore.data.copies import find_copies
from fdcore.data.dataset import Dataset, Entry
from fdcore.data.recording import Recording

Kind = Literal["clipped", "flat", "duplicated", "too short"]
Flaw = tuple[Kind, str]

MIN_SAMPLES = 2048
MIN_LEVELS = 8
MIN_CLIPPED = 5
# A finely sampled, quantised sine rests on its top level up to 2.4 times as long as on the next.
CLIPPED_RATIO = 3
DROPOUT_SHARE = 0.02
MIN_DROPOUT = 64
BLOCK_SAMPLES = 2**20
LEVEL_BLOCK = 1024


@dataclass(frozen=True)
class Flag:
    """`index` is the recording's position in the data set."""

    index: int
    recording: str
    kind: Kind
    detail: str


def quality_flags(dataset: Dataset, *, min_samples: int = MIN_SAMPLES) -> list[Flag]:
    """Flag the recordings of `dataset` that are clipped, flat, duplicated or too short.

    `min_samples` is the least length that passes. Give the window's length where it is known.
    """
    flags = []
    twins = {later: dataset[earlier] for later, earlier in reversed(find_copies(dataset.entries))}
    with track("Checking recordings", len(dataset)) as task:
        for index, (entry, flaws) in enumerate(_examined(dataset.entries)):
            findings = list(flaws)
            if twin := twins.get(index):
                label = "" if twin.label == entry.label else f", which is labelled {twin.label}"
                findings.append(("duplicated", f"It shares samples with {twin.name}{label}."))
            if entry.n_samples < min_samples:
                detail = f"It has {entry.n_samples:,} samples, fewer than {min_samples:,}."
                findings.append(("too short", detail))
            flags += [Flag(index, entry.name, kind, detail) for kind, detail in findings]
            task.advance()
    return flags


def quality_notes(entries: Sequence[Entry]) -> list[str]:
    """Warn, beside a score, of clipped and flat recordings, class by class."""
    flawed: dict[Kind, Counter[str]] = defaultdict(Counter)
    for entry, flaws in _examined(entries):
        for kind in dict(flaws):
            flawed[kind][entry.label] += 1
    sizes = Counter(entry.label for entry in entries)
    return [
        f"Some recordings are {kind}: "
        f"{listed([f'{n} of {sizes[label]} of {label}' for label, n in counts.items()])}. "
        "A model may tell the classes apart by that alone."
        for kind, counts in flawed.items()
    ]


def check_alive(recording: Recording, window_seconds: float) -> None:
    """Refuse a dead sensor, and a dropout or padding that would fill a window."""
    rate = recording.sample_rate
    assert rate is not None
    window = min(recording.n_samples, window_seconds * rate)
    for name, signal in zip(recording.channel_names, recording.signals, strict=True):
        start, stop = longest_constant(signal)
        if stop - start >= window:
            raise InputError(
                f"{recording.name or 'The recording'} is flat in {name} from {start / rate:.3g} s "
                f"to {stop / rate:.3g} s, which would pass for a sign of a class. "
                "Check the sensor, and leave out that stretch, channel or recording."
            )


def longest_constant(signal: Floats) -> tuple[int, int]:
    """Return where the longest run of equal samples starts and stops."""
    longest, start = (0, 0), 0
    for first in range(0, len(signal), BLOCK_SAMPLES):
        block = signal[first : first + BLOCK_SAMPLES + 1]
        ends = first + 1 + np.flatnonzero(block[1:] != block[:-1])
        is_last = first + BLOCK_SAMPLES >= len(signal)
        changes = np.r_[start, ends, [len(signal)] * is_last].astype(int)
        if len(changes) > 1:
            run = np.diff(changes).argmax()
            longest = max(longest, tuple(changes[run : run + 2].tolist()), key=np.ptp)
        start = changes[-1]
    return longest


def _examined(entries: Sequence[Entry]) -> Iterable[tuple[Entry, list[Flaw]]]:
    """Pair each entry with its sensors' flaws, which are looked for only once."""

    def remembered(entry: Entry) -> list[Flaw]:
        return cached(digest("quality", entry.digest, entry.channel_names), lambda: _flaws(entry))

    return zip(entries, thread_map(remembered, entries, size=attrgetter("n_bytes")), strict=True)


def _flaws(entry: Entry) -> list[Flaw]:
    flaws = zip(entry.channel_names, map(sensor_flaw, entry.load().signals), strict=True)
    return [(flaw[0], f"{name} {flaw[1]}") for name, flaw in flaws if flaw]


def sensor_flaw(signal: Floats) -> Flaw | None:
    """Tell whether a channel is flat (dead, or frozen for a while) or clipped.

    The text continues a sentence that begins with the channel's name.
    """
    low, high = signal.min(), signal.max()
    if low == high:
        return "flat", f"is {signal[0]:.4g} throughout."
    rounding = 1e-9 * (high - low)  # Values that differ by no more than this are one level.
    levels: set[float] = set()
    for first in range(0, len(signal), LEVEL_BLOCK):
        block = signal[first : first + LEVEL_BLOCK]
        levels.update(np.unique(np.round((block - low) / rounding)).tolist())
        if len(levels) >= MIN_LEVELS:
            break
    if len(levels) < min(MIN_LEVELS, len(signal) / 8):
        return "flat", f"takes only {len(levels)} different values."
    dropout = max(MIN_DROPOUT, DROPOUT_SHARE * len(signal))
    if np.count_nonzero(signal[1:] == signal[:-1]) + 1 >= dropout:  # Spares most the search.
        start, stop = longest_constant(signal)
        if stop - start >= dropout:
            return "flat", f"is constant for {stop - start:,} samples from {start:,} on."
    clipped = 0
    for inside, outmost in ((signal > low + rounding, np.min), (signal < high - rounding, np.max)):
        if (at_limit := len(signal) - int(np.count_nonzero(inside))) >= MIN_CLIPPED:
            level = outmost(signal, where=inside, initial=signal[inside.argmax()])
            at_next = np.count_nonzero((level - rounding <= signal) & (signal <= level + rounding))
            clipped += at_limit if at_limit > CLIPPED_RATIO * at_next else 0
    if clipped:
        return "clipped", f"has {clipped:,} samples ({clipped / len(signal):.2%}) at its limit."
    return None
