"""Labelled recordings, which are read only when their samples are needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.cache import digest
from fdcore.core.checks import check_positive
from fdcore.core.display import Displayable
from fdcore.core.errors import InputError
from fdcore.data.recording import (
    ChannelChoice,
    Recording,
    as_channels,
    listed,
    pick_channels,
    rate_text,
)
from fdcore.machinery.bearings import Bearing, as_bearing
from fdcore.machinery.gears import GearTrain, as_gears
from fdcore.machinery.machine import Machine

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


@dataclass(frozen=True)
class Entry:
    """One labelled recording. `digest` covers its samples, tachometer and rate.

    `file_digest` covers the file it came from, which other entries may take other channels of.
    """

    name: str
    label: str
    sample_rate: float
    n_samples: int
    channel_names: tuple[str, ...]
    machine: Machine
    has_tachometer: bool
    condition: str | None
    specimen: str | None
    digest: str = field(repr=False)
    read: Callable[[], Recording] = field(repr=False, compare=False)
    file_digest: str | None = field(default=None, repr=False)
    units: tuple[str, ...] = field(default=(), repr=False)  # As far as the file states them.

    def load(self) -> Recording:
        """Return the chosen channels, with the machine and tachometer filled in."""
        return replace(self.read(), name=self.name, machine=self.machine)

    def select(self, channel: ChannelChoice) -> Entry:
        """Keep some channels, or put them in another order."""
        kept = self.load().select(channel)
        return replace(
            self,
            channel_names=kept.channel_names,
            units=self.units
            and tuple(self.units[i] for i in pick_channels(self.channel_names, channel)),
            digest=digest(samples_digest(kept), self.sample_rate),
            read=partial(_read_channels, self.read, channel),
        )

    @classmethod
    def from_recording(
        cls,
        recording: Recording,
        *,
        label: object,
        condition: object = None,
        specimen: object = None,
    ) -> Entry:
        """Label a recording in memory. The entry keeps a copy, so its digest stays true."""
        if recording.sample_rate is None:
            raise InputError(f"{recording.name or 'The recording'} needs a sample_rate.")
        if (label_text := as_text(label)) is None:
            raise InputError(f"{recording.name or 'The recording'} needs a label.")
        tachometer = recording.tachometer
        if tachometer is not None:
            tachometer = replace(tachometer, signal=_frozen_copy(tachometer.signal))
        kept = replace(recording, signals=_frozen_copy(recording.signals), tachometer=tachometer)
        return cls(
            name=kept.name,
            label=label_text,
            sample_rate=recording.sample_rate,
            n_samples=kept.n_samples,
            channel_names=kept.channel_names,
            machine=kept.machine,
            has_tachometer=tachometer is not None,
            condition=as_text(condition),
            specimen=as_text(specimen),
            digest=digest(samples_digest(kept), recording.sample_rate),
            read=_Held(kept),
        )


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Displayable):
    """Labelled recordings at their own rates. `load_dataset(source)` loads them again."""

    entries: tuple[Entry, ...]
    name: str
    simulated: bool = False
    source: str | None = None
    citation: str = ""
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "entries", tuple(self.entries))
        if not self.entries:
            raise InputError(f"{self.name} holds no recordings.")
        first = self.entries[0]
        for entry in self.entries:
            if len(entry.channel_names) != len(first.channel_names):
                raise InputError(
                    "Every recording must bring the same number of channels, but "
                    f"{first.name} has {listed(first.channel_names)} and {entry.name} has "
                    f"{listed(entry.channel_names)}. Choose them with channel."
                )

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __getitem__(self, index: int) -> Entry:
        return self.entries[index]

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(entry.label for entry in self.entries))

    @cached_property
    def digest(self) -> str:
        return digest(
            [(one.digest, one.label, one.condition, one.specimen, one.machine) for one in self]
        )

    @classmethod
    def from_arrays(
        cls,
        signals: Iterable[ArrayLike],
        labels: Iterable[object],
        *,
        sample_rate: float | Sequence[float],
        rpm: float | Sequence[float | None] | None = None,
        condition: object = None,
        specimen: object = None,
        bearing: Bearing | str | Sequence[Bearing | str] | None = None,
        teeth: GearTrain | str | None = None,
        name: str = "Arrays",
    ) -> Dataset:
        """Label arrays, each (samples,) or (channels, samples). They may differ in length.

        Each option takes one value for all recordings, or a list with one for each.
        """
        arrays = list(np.asarray(signals) if hasattr(signals, "columns") else signals)

        def each(option: str, value: Any) -> list[Any]:
            if isinstance(value, str) or not isinstance(value, Iterable):
                return [value] * len(arrays)
            if len(values := list(value)) != len(arrays):
                raise InputError(f"There are {len(arrays)} signals but {len(values)} {option}.")
            # A table's empty cell is NaN.
            return [None if as_text(one) is None else one for one in values]

        rows = zip(
            arrays,
            each("labels", labels),
            each("sample rates", sample_rate),
            map(as_machine, each("speeds", rpm), each("bearings", bearing), each("teeth", teeth)),
            each("conditions", condition),
            each("specimens", specimen),
            strict=True,
        )
        entries = []
        for index, (array, label, rate, machine, its_condition, its_specimen) in enumerate(rows):
            channels = as_channels(array, f"signal {index}")
            names = tuple(f"channel {row}" for row in range(len(channels)))
            recording = Recording(channels, names, rate, f"signal {index}", machine)
            entries.append(
                Entry.from_recording(
                    recording, label=label, condition=its_condition, specimen=its_specimen
                )
            )
        return cls(tuple(entries), name)

    def where(
        self, *, condition: object = None, specimen: object = None, label: object = None
    ) -> Dataset:
        """Keep the recordings that match. Each argument takes one value or several."""
        entries = self.entries
        for column, value in {"condition": condition, "specimen": specimen, "label": label}.items():
            if value is None:
                continue
            several = isinstance(value, Iterable) and not isinstance(value, str)
            wanted = [as_text(one) for one in (value if several else [value])]  # type: ignore
            known = list(dict.fromkeys(getattr(entry, column) for entry in self.entries))
            if unknown := [one for one in wanted if one not in known]:
                raise InputError(
                    f"No recording has the {column} {unknown[0]!r}. There are: {listed(known)}."
                )
            entries = tuple(entry for entry in entries if getattr(entry, column) in wanted)
        if not entries:
            raise InputError(f"No recording of {self.name} matches all of that.")
        return replace(self, entries=entries, source=None)

    def summary(self) -> dict[str, str]:
        rates = sorted({entry.sample_rate for entry in self})
        facts = {
            "Name": self.name,
            "Data": "simulated" if self.simulated else "",
            "Recordings": str(len(self)),
            "Classes": listed(self.classes),
            "Channels": str(len(self.entries[0].channel_names)),
            "Sample rate": listed([rate_text(rate) for rate in rates]),
            "Duration": f"{sum(entry.n_samples / entry.sample_rate for entry in self):,.1f} s",
            "Citation": self.citation,
            "Notes": " ".join(self.notes),
        }
        return {name: fact for name, fact in facts.items() if fact}

    def table(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(
            {
                "recording": entry.name,
                "label": entry.label,
                "sample_rate": entry.sample_rate,
                "samples": entry.n_samples,
                "seconds": entry.n_samples / entry.sample_rate,
                "channel": "|".join(entry.channel_names),
                "rpm": entry.machine.rpm,
                "condition": entry.condition,
                "specimen": entry.specimen,
            }
            for entry in self
        )

    def plot(self) -> Figure:
        from fdcore.plots.signals import plot_waveform

        return plot_waveform(self)


def samples_digest(recording: Recording) -> str:
    tachometer = recording.tachometer
    pulses = None if tachometer is None else (tachometer.signal, float(tachometer.pulses_per_turn))
    return digest(recording.signals, pulses)


def as_machine(
    rpm: float | None, bearing: Bearing | str | None, teeth: GearTrain | str | None
) -> Machine:
    return Machine(
        rpm=None if rpm is None else check_positive("rpm", rpm),
        bearing=None if bearing is None else as_bearing(bearing),
        gears=None if teeth is None else as_gears(teeth),
    )


def as_text(value: object) -> str | None:
    """Return a label or cell as text, and None for any of Python's and pandas' blanks."""
    if isinstance(value, float | np.floating):
        return None if np.isnan(value) else repr(float(value)).removesuffix(".0")
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    return str(value).strip() or None


@dataclass(frozen=True)
class _Held:
    recording: Recording

    def __call__(self) -> Recording:
        return self.recording


def _read_channels(read: Callable[[], Recording], channel: ChannelChoice) -> Recording:
    return read().select(channel)


def _frozen_copy(array: np.ndarray) -> np.ndarray:
    copy = np.array(array, dtype=np.float64)
    copy.flags.writeable = False
    return copy
