"""Entries that stay in their files.

Everything is keyed on a digest of a file's bytes, and parsed from the very bytes that
were digested, so a file that changes can never pass for what it was.
"""

import hashlib
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from fdcore.core.cache import cached, digest
from fdcore.core.errors import InputError
from fdcore.data.dataset import Entry, as_machine, samples_digest
from fdcore.data.files import about, read_bytes
from fdcore.data.manifest_columns import Row
from fdcore.data.readers.contents import Contents, FileInfo
from fdcore.data.readers.formats import is_slow, parse
from fdcore.data.recording import ChannelChoice, Recording

# More channels than this, with fewer samples than this for each, look like a stack of windows.
MANY_CHANNELS = 16
SAMPLES_PER_CHANNEL = 100
_TACHOMETER = re.compile(r"(?<![a-z])(tach(o|ometer)?|key ?phasor)(?![a-z])", re.I)
_SLOW = re.compile(
    r"(?<![a-z])(temp(erature?)?|humidity|battery|status)(?![a-z])|^(rpm|speed)\b", re.I
)


@dataclass(frozen=True)
class _Snapshot:
    """A file's bytes at one moment."""

    data: bytes
    name: str
    key: str

    @classmethod
    def of(cls, path: Path) -> "_Snapshot":
        data = read_bytes(path)
        return cls(data, path.name, digest(hashlib.sha256(data).hexdigest(), path.suffix.lower()))

    def contents(self) -> Contents:
        if not is_slow(self.data, self.name):
            return parse(self.data, self.name)
        return cached(digest("file contents", self.key), lambda: parse(self.data, self.name))


@dataclass(frozen=True)
class FileReader:
    path: Path
    key: str
    channel: ChannelChoice
    tacho_channel: ChannelChoice
    pulses_per_turn: float | None
    sample_rate: float | None = None

    def __call__(self) -> Recording:
        with about(self.path.name):
            snapshot = _Snapshot.of(self.path)
            if snapshot.key != self.key:
                raise InputError("It has changed since the data set was loaded. Load it again.")
            return self.recording(snapshot.contents())

    def recording(self, contents: Contents) -> Recording:
        return contents.recording(
            sample_rate=self.sample_rate,
            channel=self.channel,
            tacho_channel=self.tacho_channel,
            pulses_per_turn=self.pulses_per_turn,
        )


class _Facts(NamedTuple):
    channel_names: tuple[str, ...]
    units: tuple[str, ...]
    n_samples: int
    sample_rate: float | None
    rate_notes: list[str]
    rpm: float | None
    samples_digest: str


def file_entry(path: Path, row: Row) -> Entry:
    """Describe the recording in a manifest's row. A file is parsed only the first time."""
    if row.label is None:
        raise InputError("It needs a label.")
    snapshot = _Snapshot.of(path)
    choice = (row.channel, row.tacho_channel, row.pulses_per_turn, row.sample_rate)
    reader = FileReader(path, snapshot.key, *choice)

    def facts() -> _Facts:
        contents = snapshot.contents()
        one = reader.recording(contents)
        units = {channel.name: channel.unit for channel in contents.channels}
        return _Facts(
            one.channel_names,
            tuple(units[name] for name in one.channel_names),
            one.n_samples,
            one.sample_rate,
            contents.rate_notes,
            one.machine.rpm,
            samples_digest(one),
        )

    names, units, n_samples, rate, rate_notes, rpm, samples = cached(
        digest("recording facts", snapshot.key, choice), facts
    )
    if row.channel is None:
        _check_all_sensors(names, n_samples)
    if rate is None:
        cause = " ".join(rate_notes) or "The file states no sampling rate."
        raise InputError(f"{cause} Give sample_rate, in Hz.")
    return Entry(
        name=row.path,
        label=row.label,
        sample_rate=rate,
        n_samples=n_samples,
        channel_names=names,
        machine=as_machine(rpm if row.rpm is None else row.rpm, row.bearing, row.teeth),
        has_tachometer=row.tacho_channel is not None,
        condition=row.condition,
        specimen=row.specimen,
        digest=digest(samples, rate),
        read=replace(reader, sample_rate=rate),
        file_digest=snapshot.key,
        units=units,
    )


def _check_all_sensors(names: tuple[str, ...], n_samples: int) -> None:
    """Refuse to take every channel unasked where some are plainly no vibration sensors."""
    if len(names) > MANY_CHANNELS and n_samples < SAMPLES_PER_CHANNEL * len(names):
        raise InputError(
            f"Its {len(names):,} by {n_samples:,} numbers look like ready-cut windows, not like "
            f"{len(names):,} sensors. Give the uncut recording, or pass the windows to "
            "Dataset.from_arrays. If they are sensors, choose them with channel."
        )
    if tachometer := next(filter(_TACHOMETER.search, names), None):
        raise InputError(
            f"Its channel {tachometer} looks like a tachometer. Give it as tacho_channel, with "
            "its pulses_per_turn, or choose the vibration with channel."
        )
    if 0 < len(slow := [*filter(_SLOW.search, names)]) < len(names):
        others = "|".join(name for name in names if name not in slow)
        raise InputError(
            f"Its channel {slow[0]} is no vibration, and a model could tell the classes apart by "
            f"it alone. Choose the channels to use with channel, such as {others!r}."
        )


def file_info(path: Path) -> FileInfo:
    """Like `inspect_file`, but remembered, and with errors that leave naming to the caller."""
    snapshot = _Snapshot.of(path)
    info = cached(digest("file info", snapshot.key), lambda: snapshot.contents().info(""))
    return replace(info, name=path.name)
