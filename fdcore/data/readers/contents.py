"""The channels that were found in a file, and how a recording is chosen from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from fdcore.core.display import Displayable, listed, rate_text
from fdcore.core.errors import InputError, SettingName
from fdcore.data.channels import pick_channels
from fdcore.data.metadata import Metadata
from fdcore.data.recording import Recording
from fdcore.machinery.machine import Tachometer
from fdcore.signal.resampling import same_rate

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


CHOSEN_ROLES = {"time_column": "time", "speed_column": "speed", "label_column": "label"}
PREVIEW_ROWS = 5


class WindowsError(InputError):
    """A table of ready-cut windows was taken for one recording."""

    def __init__(self, *parts: object) -> None:
        told = "It holds ready-cut windows, a row each with a label. Load it as a data set."
        super().__init__(*parts or [told])


class RateNote(str):
    """A note on why a file gave no rate, where it seemed to state one."""


@dataclass(frozen=True, eq=False)
class Channel:
    """One signal. Its `problem`, such as a gap, is an error only for those who choose it.

    `possible_rates` are what its time column could mean, where that has no unit. An `alias` is
    another name by which it can be chosen.
    """

    name: str
    samples: np.ndarray
    role: str
    unit: str
    problem: str
    alias: str
    sample_rate: float | None
    possible_rates: tuple[float, ...]
    rate_range: tuple[float, float] | None

    def info(self, rate: float | None) -> ChannelInfo:
        first = tuple(f"{value:.10g}" for value in self.samples[:PREVIEW_ROWS].tolist())
        rate = self.sample_rate if rate is None else _stated_rate(self, rate) or rate
        return ChannelInfo(
            self.name, len(self.samples), rate, self.problem, self.unit, self.role, first
        )


@dataclass(frozen=True)
class ChannelInfo:
    name: str
    n_samples: int
    sample_rate: float | None
    problem: str = ""
    unit: str = ""
    role: str = "signal"
    first_values: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class FileInfo(Displayable):
    """What a file holds. `sample_rate` is None unless it states one for all its channels."""

    name: str
    format: str
    channels: tuple[ChannelInfo, ...]
    sample_rate: float | None
    rpm: float | None
    notes: tuple[str, ...]
    others: tuple[ChannelInfo, ...] = ()  # Columns of times, speeds, labels and the like.

    @property
    def channel_names(self) -> tuple[str, ...]:
        return tuple(channel.name for channel in self.channels)

    def summary(self) -> dict[str, str]:
        lengths = dict.fromkeys(f"{channel.n_samples:,}" for channel in self.channels)
        rates = dict.fromkeys(rate_text(channel.sample_rate) for channel in self.channels)
        facts = {
            "File": self.name,
            "Format": self.format,
            "Channels": listed(self.channel_names),
            "Samples": listed([*lengths]),
            "Sample rate": listed([*rates]),
            "Speed": f"{self.rpm:g} rpm" if self.rpm else "",
            "Notes": " ".join(self.notes),
        }
        return {name: fact for name, fact in facts.items() if fact}

    def table(self) -> pd.DataFrame:
        import pandas as pd

        rows = map(attrgetter("name", "n_samples", "sample_rate", "problem"), self.channels)
        return pd.DataFrame(rows, columns=["channel", "samples", "sample_rate", "problem"])

    def plot(self) -> Figure:
        from fdcore.plots.signals import plot_channel_lengths

        return plot_channel_lengths(self)


@dataclass(eq=False)
class Contents:
    """The signal channels of a file, and what else it states."""

    channels: list[Channel] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    rpm: float | None = None
    format: str = ""
    others: list[Channel] = field(default_factory=list)

    @property
    def rate_notes(self) -> list[str]:
        return [note for note in self.notes if isinstance(note, RateNote)]

    def info(self, name: str, given: Metadata) -> FileInfo:
        """Describe the channels that `given` chooses, with its rate and units."""
        pool = self._pool(given)
        chosen = [pool[index] for index in pick_channels(_names(pool), given.channel)]
        for index, unit in zip(range(len(chosen)), cycle(given.unit or ()), strict=False):
            chosen[index] = replace(chosen[index], unit=unit)
        channels = tuple(channel.info(given.sample_rate) for channel in chosen)
        rate = channels[0].sample_rate if _share_rate(chosen) else None
        known = Metadata.of("file", sample_rate=rate, rpm=self.rpm).overlaid(given)
        problems = dict.fromkeys(channel.problem for channel in chosen if channel.problem)
        notes = (*self.notes, *problems)
        others = tuple(other.info(None) for other in self.others if other not in chosen)
        return FileInfo(name, self.format, channels, rate, known.machine.rpm, notes, others)

    def _pool(self, given: Metadata) -> list[Channel]:
        """What can be chosen: the signals, and any other column that is asked for by name."""
        asked = {*given.text("channel").split("|"), *given.text("tacho_channel").split("|")} - {""}
        signals = [
            replace(channel, name=channel.alias) if channel.alias in asked else channel
            for channel in self.channels
        ]
        return signals + [other for other in self.others if other.name in asked]

    def recording(self, given: Metadata, name: str = "") -> Recording:
        """Take the channels that `given` chooses, and lay it over what the file states."""
        pool = self._pool(given)
        names = _names(pool)
        tacho = [] if given.tacho_channel is None else pick_channels(names, given.tacho_channel)
        picked = [index for index in pick_channels(names, given.channel) if index not in tacho]
        if len(tacho) > 1 or not picked:
            raise InputError(SettingName("tacho_channel"), " must be one channel, and not all.")
        _check_usable([pool[index] for index in picked + tacho])
        used = [pool[index] for index in picked]
        tachometer = None
        if tacho:
            pulses = np.array(pool[tacho[0]].samples, dtype=np.float64)
            tachometer = Tachometer(pulses, given.pulses_per_turn or 1.0)
        units = tuple(channel.unit for channel in used)
        stated = Metadata.of(
            "file",
            sample_rate=_stated_rate(used[0], given.sample_rate),
            rpm=self.rpm or None,
            unit=units if any(units) else None,
        )
        metadata = replace(stated.overlaid(given), channel=_names(used))
        # A lone channel is not copied, since a long one fills much of the memory.
        signals = used[0].samples if len(used) == 1 else [channel.samples for channel in used]
        return Recording(
            np.require(signals, np.float64, "W"), None, None, name, metadata, tachometer
        )


def no_rate_error(rate_notes: Sequence[str]) -> InputError:
    cause = " ".join(rate_notes) or "It states no sample rate."
    return InputError(f"{cause} Give ", SettingName("sample_rate"), ", in Hz.")


def _stated_rate(channel: Channel, given: float | None) -> float | None:
    """A time column without a unit states whichever of its possible rates the user gives."""
    possible, (low, high) = channel.possible_rates, channel.rate_range or (0, np.inf)
    if given and not (channel.sample_rate or low <= given <= high):
        raise InputError(
            "The ", SettingName("sample_rate"), f" given is {rate_text(given)}, but its time step ",
            f"allows only {low:,.0f} to {high:,.0f} Hz.",
        )  # fmt: skip
    if given is None or not possible:
        return channel.sample_rate
    if not any(same_rate(given, rate) for rate in possible):
        raise InputError(
            "The ", SettingName("sample_rate"), f" given is {rate_text(given)}, but its time ",
            f"column {either_rate(possible)}. Correct the rate, or give time_unit.",
        )  # fmt: skip
    return given


def either_rate(possible: tuple[float, ...]) -> str:
    in_seconds, in_milliseconds = map(rate_text, possible[:2])
    return f"gives {in_seconds} if it is in seconds and {in_milliseconds} if in milliseconds"


def joined(parts: list[tuple[str, Contents]]) -> Contents:
    """Join sheets, structs or members. Their titles go in front where several hold signals."""
    several = sum(bool(part.channels) for _, part in parts) > 1

    def titled(channel: Channel, title: str) -> Channel:
        is_needed = several and title not in ("", channel.name)
        return replace(channel, name=f"{title}/{channel.name}") if is_needed else channel

    speeds = {part.rpm for _, part in parts} - {None}
    return Contents(
        channels=[titled(channel, title) for title, part in parts for channel in part.channels],
        others=[titled(other, title) for title, part in parts for other in part.others],
        notes=[*dict.fromkeys(note for _, part in parts for note in part.notes)],
        rpm=speeds.pop() if len(speeds) == 1 else None,
    )


def with_distinct_names(channels: list[Channel]) -> list[Channel]:
    """Give each channel a name of its own that a manifest can hold."""
    names = [name.replace("|", "/").strip() for name in _names(channels)]
    counts = Counter(names)
    for index, name in enumerate(names):
        if not name or counts[name] > 1:
            names[index] = f"{name or 'channel'} {index}"
    return [replace(channel, name=name) for channel, name in zip(channels, names, strict=True)]


def _names(channels: list[Channel]) -> list[str]:
    return [channel.name for channel in channels]


def _share_rate(channels: list[Channel]) -> bool:
    rates = [channel.sample_rate or 0.0 for channel in channels]
    return same_rate(min(rates), max(rates))


def _check_usable(channels: list[Channel]) -> None:
    for channel in channels:
        if channel.problem:
            raise InputError(channel.problem)
    if len({len(channel.samples) for channel in channels}) > 1:
        lengths = [f"{channel.name} ({len(channel.samples):,} samples)" for channel in channels]
        raise InputError(f"Its channels differ in length: {listed(lengths)}. Choose with channel.")
    if not _share_rate(channels):
        rates = [f"{channel.name} ({rate_text(channel.sample_rate)})" for channel in channels]
        raise InputError(f"Its channels differ in rate: {listed(rates)}. Choose with channel.")
