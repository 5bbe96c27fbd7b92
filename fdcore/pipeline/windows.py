"""How recordings are cut into windows."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fdcore.core.cache import digest
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError, SettingName
from fdcore.data.dataset import Entry
from fdcore.data.loading import shared_units
from fdcore.data.recording import Recording
from fdcore.data.units import conversion
from fdcore.pipeline.segments import Segment, in_order
from fdcore.pipeline.settings import WindowSettings
from fdcore.pipeline.speeds import entry_rpm
from fdcore.pipeline.splits import Fold
from fdcore.signal.framing import frame
from fdcore.signal.resampling import band_limit, resampled_length, same_rate

MIN_LENGTH = 64
MAX_WINDOWS = 2_000_000
AUTOMATIC_TURNS = 16
AUTOMATIC_SECONDS = 0.5
# An automatic window leaves room for this many in each class's training data.
AUTOMATIC_MIN_WINDOWS = 5
# A stray short recording may shrink everyone's automatic window by at most this factor.
AUTOMATIC_MAX_SHRINKING = 4
# A redrawn segment starts up to this share of its length later.
MAX_DELAY = 0.05
LENGTH, OVERLAP = SettingName("windows.length"), SettingName("windows.overlap")


@dataclass(frozen=True)
class WindowPlan:
    """A recipe's window settings, resolved for a data set. Lengths count working samples.

    Speed and geometry count as known only if every recording has them: otherwise
    their mere presence would tell recordings apart. Channels are converted to the `units`.
    """

    sample_rate: float
    length: int
    hop: int
    knows_speed: bool = False
    knows_bearing: bool = False
    knows_gears: bool = False
    units: tuple[str, ...] = ()

    @property
    def seconds(self) -> float:
        return self.length / self.sample_rate

    def starts(self, n_samples: int) -> Ints:
        return np.arange(0, n_samples - self.length + 1, self.hop)

    def count(self, segment: Segment) -> int:
        return max(0, (segment.length_at(self.sample_rate) - self.length) // self.hop + 1)

    def windows_by_class(self, segments: Sequence[Segment]) -> dict[str, list[tuple[Segment, int]]]:
        """List the windows that may be used, each as its segment and its number there."""
        by_class: dict[str, list[tuple[Segment, int]]] = defaultdict(list)
        for segment in segments:
            numbers = segment.windows or range(self.count(segment))
            by_class[segment.entry.label] += [(segment, number) for number in numbers]
        return by_class

    def prepare(self, recording: Recording) -> Floats:
        """Return the recording's (channels, samples) at the working rate, band limit and units."""
        assert recording.sample_rate is not None
        signals = band_limit(recording.signals, recording.sample_rate, self.sample_rate)
        for signal, unit, wanted in zip(signals, recording.units, self.units, strict=False):
            signal *= conversion(unit, wanted)
        return signals

    def with_units_stated_by(self, entries: Sequence[Entry]) -> Self:
        """Keep a channel's unit only if all these recordings state one."""
        stated = map(all, zip(*(entry.units for entry in entries), strict=True))
        pairs = zip(self.units, stated, strict=True)
        return replace(self, units=tuple(unit if known else "" for unit, known in pairs))

    def cut(self, signals: Floats, starts: Ints) -> Floats:
        """Return (windows, channels, length), each with its mean removed."""
        windows = np.ascontiguousarray(frame(signals, self.length, starts=starts).swapaxes(0, 1))
        windows -= windows.mean(axis=-1, keepdims=True)
        return windows


def draw_windows(
    by_class: Mapping[str, list[tuple[Segment, int]]], counts: Mapping[str, int], seed: int
) -> dict[Segment, list[int]]:
    """Draw so many of each class's windows at random, and return their numbers by segment."""
    random = np.random.default_rng(seed)
    drawn: dict[Segment, list[int]] = defaultdict(list)
    for label, candidates in by_class.items():
        for choice in random.choice(len(candidates), counts[label], replace=False):
            segment, number = candidates[choice]
            drawn[segment].append(number)
    return drawn


def delay_windows(folds: Sequence[Fold], plan: WindowPlan, seed: int) -> tuple[Fold, ...]:
    """Start each segment a little later, so that each seed cuts other windows.

    The delay does not depend on the windows, as long as one still fits. Recipes with different
    windows therefore see the same samples and the same noise.
    """

    def delayed(segment: Segment) -> Segment:
        entry, n_samples = segment.entry, segment.stop - segment.start
        random = np.random.default_rng(int(digest("delay", seed, entry.digest, segment.start), 16))
        spare = max(0, n_samples - math.ceil(plan.seconds * entry.sample_rate) - 1)
        delay = min(spare, round(random.uniform(0, MAX_DELAY) * n_samples))
        later = replace(segment, start=segment.start + delay)
        return later if plan.count(later) else segment

    return tuple(
        replace(fold, train=tuple(map(delayed, fold.train)), test=tuple(map(delayed, fold.test)))
        for fold in folds
    )


def plan_windows(settings: WindowSettings, folds: Sequence[Fold]) -> WindowPlan:
    """Settle the rate and length, and refuse data that cannot be cut that way."""
    folds = [Fold(fold.train, fold.test + fold.unlabelled) for fold in folds]
    segments = in_order(dict.fromkeys(s for fold in folds for s in (*fold.train, *fold.test)))
    entries = [segment.entry for segment in segments]
    slowest = min(entries, key=lambda entry: entry.sample_rate)
    rate = float(settings.sample_rate or slowest.sample_rate)
    if rate > slowest.sample_rate and not same_rate(rate, slowest.sample_rate):
        raise InputError(
            f"{slowest.name} was sampled at {slowest.sample_rate:g} Hz, below the working rate ",
            f"of {rate:g} Hz. Lower ", SettingName("windows.sample_rate"), ".",
        )  # fmt: skip
    knows_speed = all(entry.has_speed for entry in entries)
    length = _length(settings, folds, rate, knows_speed)
    plan = WindowPlan(
        rate,
        length,
        hop=max(1, round(length * (1 - settings.overlap))),
        knows_speed=knows_speed,
        knows_bearing=all(entry.machine.bearing for entry in entries),
        knows_gears=all(entry.machine.gears for entry in entries),
        units=shared_units(entries),
    )
    _check_fit(plan, segments)
    return plan


def _length(settings: WindowSettings, folds: Sequence[Fold], rate: float, knows_speed: bool) -> int:
    def turn_seconds() -> float:
        if not knows_speed:
            raise InputError(
                "A window length in turns needs the speed of every recording. "
                "Give each an rpm, or give the length in samples or seconds."
            )
        training = {s.index: s.entry for fold in folds for s in fold.train}
        return 60 / min(map(entry_rpm, training.values()))

    entries = [segment.entry for segment in (*folds[0].train, *folds[0].test)]
    if settings.length is None and any(entry.window_length for entry in entries):
        return min(
            resampled_length(e.window_length or e.n_samples, e.sample_rate, rate) for e in entries
        )
    if settings.length is None:
        wanted = AUTOMATIC_TURNS * turn_seconds() if knows_speed else AUTOMATIC_SECONDS
        _check_no_stub(folds[0], wanted)
        return max(MIN_LENGTH, min(round(wanted * rate), _longest_that_fits(folds, rate)))
    if settings.unit == "samples":
        return round(settings.length)
    return round(settings.length * rate * (turn_seconds() if settings.unit == "turns" else 1))


def _check_no_stub(fold: Fold, wanted_seconds: float) -> None:
    entries = [segment.entry for segment in (*fold.train, *fold.test)]
    seconds = np.array([entry.n_samples / entry.sample_rate for entry in entries])
    usual = float(np.median(seconds))
    if seconds.min() * AUTOMATIC_MAX_SHRINKING < min(usual, wanted_seconds):
        raise InputError(
            f"{entries[seconds.argmin()].name} lasts only {seconds.min():.3g} s, against a usual "
            f"{usual:.3g} s, and every window would have to be as short. "
            "Leave that recording out, or set ", LENGTH, ".",
        )  # fmt: skip


def _longest_that_fits(folds: Sequence[Fold], rate: float) -> int:
    """Return the longest window that fits every segment, and gives each class enough to train."""
    limits = [segment.length_at(rate) for fold in folds for segment in (*fold.train, *fold.test)]
    for fold in folds:
        class_samples: dict[str, int] = defaultdict(int)
        for segment in fold.train:
            class_samples[segment.entry.label] += segment.length_at(rate)
        limits.append(min(class_samples.values()) // AUTOMATIC_MIN_WINDOWS)
    return min(limits)


def _check_fit(plan: WindowPlan, segments: Sequence[Segment]) -> None:
    if plan.length < MIN_LENGTH:
        raise InputError(
            f"A window needs at least {MIN_LENGTH} samples, and this one would have "
            f"{plan.length}. Raise ", LENGTH, ", or check ", SettingName("windows.unit"), ".",
        )  # fmt: skip
    counts = [plan.count(segment) for segment in segments]
    if 0 in counts:
        short = segments[counts.index(0)]
        is_whole = short.stop - short.start == short.entry.n_samples
        side = "" if is_whole else "One side of the split of "
        raise InputError(
            f"{side}{short.entry.name} lasts {short.seconds:.3g} s, less than one window of "
            f"{plan.seconds:.3g} s ({plan.length:,} samples). "
            "Shorten ", LENGTH, ", or leave that recording out.",
        )  # fmt: skip
    if sum(counts) > MAX_WINDOWS:
        raise InputError(
            f"These settings give {sum(counts):,} windows, and the limit is {MAX_WINDOWS:,}. "
            "Lower ", OVERLAP, " or raise ", LENGTH, ".",
        )  # fmt: skip
