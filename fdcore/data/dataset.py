"""Labelled recordings, which are read only when their samples are needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.cache import digest
from fdcore.core.display import Displayable, listed, rate_text
from fdcore.core.errors import InputError
from fdcore.data.channels import ChannelChoice
from fdcore.data.metadata import HasMetadata, Metadata
from fdcore.data.recording import Recording, as_channels
from fdcore.data.source import Source
from fdcore.data.spelling import as_text, one_spelling

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

_NO_UNIT = "No unit is known for"


@dataclass(frozen=True)
class Entry(HasMetadata):
    """One labelled recording. `digest` covers its samples, tachometer and rate.

    `file_digest` covers the file it came from, which other entries may take other channels of.
    `window_length` is that of the ready-cut windows that it was made of, if any.
    """

    name: str
    metadata: Metadata
    n_samples: int
    has_tachometer: bool
    digest: str = field(repr=False)
    read: Callable[[], Recording] = field(repr=False, compare=False)
    file_digest: str | None = field(default=None, repr=False)
    window_length: int | None = field(default=None, repr=False)

    @property
    def label(self) -> str:
        return cast(str, self.metadata.label)

    @property
    def sample_rate(self) -> float:
        return cast(float, self.metadata.sample_rate)

    @property
    def condition(self) -> str | None:
        return self.metadata.condition

    @property
    def specimen(self) -> str | None:
        return self.metadata.specimen

    @property
    def has_speed(self) -> bool:
        return self.has_tachometer or self.metadata.rpm is not None

    @property
    def n_bytes(self) -> int:
        """What its samples take in memory."""
        return 8 * self.n_samples * len(self.channel_names)

    def load(self) -> Recording:
        """Return the chosen channels, with all that is known of them."""
        return replace(self.read(), name=self.name, metadata=self.metadata)

    def select(self, channel: ChannelChoice) -> Entry:
        """Keep some channels, or put them in another order."""
        kept = self.load().select(channel)
        read = partial(_read_channels, self.load, channel)
        return replace(self, metadata=kept.metadata, digest=recording_digest(kept), read=read)

    def with_facts(self, **facts: Any) -> Entry:
        """Return the same samples under another label, condition or the like."""
        return replace(self, metadata=replace(self.metadata, **facts))

    @classmethod
    def from_recording(cls, recording: Recording, **facts: Any) -> Entry:
        """Label a recording in memory. The entry keeps a copy, so its digest stays true."""
        recording = recording.described(Metadata.of("options", **facts))
        for needed in ("sample_rate", "label"):
            if getattr(recording.metadata, needed) is None:
                raise InputError(f"{recording.name or 'The recording'} needs a {needed}.")
        tachometer = recording.tachometer
        if tachometer is not None:
            tachometer = replace(tachometer, signal=_frozen_copy(tachometer.signal))
        kept = replace(recording, signals=_frozen_copy(recording.signals), tachometer=tachometer)
        has_tachometer, content = tachometer is not None, recording_digest(kept)
        read = partial(kept.select, None)  # Unlike a lambda, it can be sent to a worker.
        return cls(kept.name, kept.metadata, kept.n_samples, has_tachometer, content, read)


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Displayable):
    """Labelled recordings at their own rates. `load_dataset` and `from_arrays` make one.

    Args:
        entries: The recordings, each of which gives its samples with `load()`.
        name: What results call it.
        simulated: Whether the recordings are of a simulated rig.
        source: What `load_dataset` needs to load it again.
        citation: Whom to cite for it.
        notes: What was left out or assumed when it was loaded.
    """

    entries: tuple[Entry, ...]
    name: str
    simulated: bool = False
    source: Source | None = None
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
        others = (note for note in self.notes if not note.startswith(_NO_UNIT))
        object.__setattr__(self, "notes", (*others, *unit_notes(self.entries)))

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
        facts = [(e.digest, e.label, e.condition, e.specimen, e.machine) for e in self]
        given_units = [e.units for e in self if e.metadata.origins.get("unit", "file") != "file"]
        return digest(facts, *given_units)

    def spelt_like(self, other: Dataset) -> Dataset:
        """Spell the classes as the `other` data set does, so that HEALTHY matches healthy."""
        spelt = one_spelling([*other.classes, *self.classes])
        respelt = {label: spelt[label] for label in self.classes if label not in other.classes}
        entries = (entry.with_facts(label=respelt.get(entry.label, entry.label)) for entry in self)
        return replace(self, entries=tuple(entries)) if respelt else self

    def check_classes(self) -> None:
        if len(self.classes) < 2:
            raise InputError("The data need at least two classes. Label the recordings first.")

    @classmethod
    def from_arrays(
        cls,
        signals: Iterable[ArrayLike],
        labels: Iterable[object],
        *,
        sample_rate: float | Sequence[float],
        name: str = "Arrays",
        **facts: Any,
    ) -> Dataset:
        """Label arrays, which may differ in length.

        Args:
            signals: An array for each recording, shaped (samples,) or (channels, samples).
            labels: Each recording's class.
            sample_rate: In Hz, for all recordings or for each.
            name: The data set's name.
            facts: A manifest's columns, such as rpm, condition, specimen, bearing, teeth and unit.
                Each takes one value for all recordings, or a list with one for each. Write a
                range of speeds for all as text, such as "900-1500".
        """
        arrays = list(np.asarray(signals) if hasattr(signals, "columns") else signals)

        def each(option: str, value: Any) -> list[Any]:
            if isinstance(value, str) or not isinstance(value, Iterable):
                return [value] * len(arrays)
            if len(values := list(value)) != len(arrays):
                raise InputError(f"There are {len(arrays)} signals but {len(values)} {option}s.")
            # A table's empty cell is NaN.
            return [None if as_text(cell) is None else cell for cell in values]

        given = {"label": labels, "sample_rate": sample_rate, **facts}
        columns = {column: each(column, value) for column, value in given.items()}
        entries = []
        for index, array in enumerate(arrays):
            channels = as_channels(array, f"signal {index}")
            names = [f"channel {row}" for row in range(len(channels))]
            row = {column: cells[index] for column, cells in columns.items()}
            recording = Recording(channels, names, row.pop("sample_rate"), f"signal {index}")
            entries.append(Entry.from_recording(recording, **row))
        return cls(tuple(entries), name)

    def where(
        self, *, condition: object = None, specimen: object = None, label: object = None
    ) -> Dataset:
        """Keep the recordings that match. Each argument takes one value or several.

        Args:
            condition: The operating points to keep.
            specimen: The physical parts to keep.
            label: The classes to keep.
        """
        entries = self.entries
        for column, value in {"condition": condition, "specimen": specimen, "label": label}.items():
            if value is None:
                continue
            several = isinstance(value, Iterable) and not isinstance(value, str)
            wanted = [as_text(item) for item in (value if several else [value])]  # type: ignore
            known = list(dict.fromkeys(getattr(entry, column) for entry in self.entries))
            if unknown := [item for item in wanted if item not in known]:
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
                "rpm": entry.machine.rpm or entry.metadata.text("rpm") or None,
                "condition": entry.condition,
                "specimen": entry.specimen,
            }
            for entry in self
        )

    def plot(self) -> Figure:
        from fdcore.plots.signals import plot_waveform

        return plot_waveform(self)


def unit_notes(entries: Sequence[Entry]) -> list[str]:
    """Name the recordings that lack a channel's unit which others state."""
    stated = {place for entry in entries for place, unit in enumerate(entry.units) if unit}
    lacking = [entry.name for entry in entries if not all(entry.units[place] for place in stated)]
    note = (
        f"{_NO_UNIT} {listed(lacking)}, so those samples were used as they are, beside others "
        "that state one. Give the unit, since a difference in scale can decide the answer."
    )
    return [note] if lacking else []


def recording_digest(recording: Recording) -> str:
    tachometer = recording.tachometer
    pulses = None if tachometer is None else (tachometer.signal, float(tachometer.pulses_per_turn))
    return digest(digest(recording.signals, pulses), recording.sample_rate)


def _read_channels(read: Callable[[], Recording], channel: ChannelChoice) -> Recording:
    return read().select(channel)


def _frozen_copy(array: np.ndarray) -> np.ndarray:
    copy = np.array(array, dtype=np.float64)
    copy.flags.writeable = False
    return copy
