"""Entries that stay in their files.

Everything is keyed on a digest of a file's bytes, and parsed from the very bytes that
were digested, so a file that changes can never pass for what it was.
"""

import hashlib
import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from fdcore.core.cache import cached, digest
from fdcore.core.errors import InputError
from fdcore.data.dataset import Entry, as_machine, samples_digest
from fdcore.data.files import about, read_bytes
from fdcore.data.manifest_columns import Row
from fdcore.data.readers.contents import Contents, FileInfo
from fdcore.data.readers.formats import is_slow, parse
from fdcore.data.recording import ChannelChoice, Recording
from fdcore.data.sensors import check_all_sensors

Value = TypeVar("Value")

# A small file is parsed mostly in Python, where threads only hold each other up.
SMALL_FILE_BYTES = 10**6
_small_files_turn = threading.RLock()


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
        return self.remembered("file contents", lambda: parse(self.data, self.name))

    def remembered(self, question: object, answer: Callable[[], Value]) -> Value:
        with _small_files_turn if len(self.data) < SMALL_FILE_BYTES else nullcontext():
            return cached(digest(question, self.key), answer)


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
        if row.channel is None:
            check_all_sensors(one)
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

    names, units, n_samples, rate, rate_notes, rpm, samples = snapshot.remembered(
        ("recording facts", choice), facts
    )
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


def file_info(path: Path) -> FileInfo:
    """Like `inspect_file`, but remembered, and with errors that leave naming to the caller."""
    snapshot = _Snapshot.of(path)
    info = snapshot.remembered("file info", lambda: snapshot.contents().info(""))
    return replace(info, name=path.name)
