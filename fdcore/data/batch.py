"""A recording that is yet to be read, and work on many of them in which a failure costs one."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import ArrayLike

from fdcore.core.cache import digest
from fdcore.core.errors import Cancelled, FdcoreError, InputError, about, explained
from fdcore.core.progress import collect
from fdcore.core.workers import worker_map
from fdcore.data.channels import matching_names
from fdcore.data.dataset import Entry
from fdcore.data.entries import Snapshot
from fdcore.data.files import File
from fdcore.data.metadata import LAYOUT, Metadata
from fdcore.data.readers.contents import no_rate_error
from fdcore.data.readers.formats import parse
from fdcore.data.recording import Recording, as_channels

RecordingLike = Recording | Entry | str | Path | ArrayLike
Recordings = str | Path | Recording | Entry | Iterable[RecordingLike]
Extra = TypeVar("Extra")
Outcome = TypeVar("Outcome")

# A table of findings starts with these, and is not itself a recording.
FINDINGS_COLUMNS = ("recording", "label", "error")


class PassedOver(InputError):
    """A file is listed as unused, though nothing is wrong with it. A README is one."""


@dataclass(frozen=True)
class Member:
    """A row of a catalog: a file or an array, and what is known of it before it is read.

    One with a `problem` cannot be used. `listed_in` is the manifest that describes it, and
    `checksum` the content that the manifest expects. For training, `left_out` says why it is
    not part of the data set, and `side` is train or test.
    """

    name: str
    source: File | Recording | Entry | ArrayLike | None
    given: Metadata = field(default_factory=Metadata)
    problem: FdcoreError | None = field(default=None, compare=False)
    listed_in: File | None = None
    checksum: str | None = None
    left_out: str = ""
    side: str | None = None

    @property
    def file(self) -> File | None:
        return self.source if isinstance(self.source, File) else None

    @property
    def size(self) -> int:
        """The bytes of its file."""
        return self.file.size if self.file else 0

    @property
    def passed_over(self) -> bool:
        return isinstance(self.problem, PassedOver)

    def check(self) -> None:
        if self.problem is not None:
            raise copy.copy(self.problem)  # Whoever catches an error adds to its subjects.

    def digest(self) -> str | None:
        """Return a key for what `read` returns, or None for a recording in memory."""
        self.check()
        if self.file is None:
            return None
        with about(self.file.base_name):
            return digest(Snapshot(self.file).key, self.given, sorted(self.given.origins.items()))

    def read(self, preferred_channels: Sequence[str] = ()) -> Recording:
        """Return the recording with all that is known of it, which must include its rate.

        Unless channels were chosen, those with the preferred names are taken if all are there.
        """
        self.check()
        given, rate_notes = self.given, list[str]()
        if self.file:
            with about(self.file.base_name):
                contents = parse(self.file.read(), self.file.name, given)
                names = [channel.name for channel in contents.channels]
                recording = contents.recording(_choosing(given, preferred_channels, names))
            rate_notes = contents.rate_notes
        else:
            for option in given.facts.keys() & {"tacho_channel", *LAYOUT}:
                raise InputError(f"{option} applies to files; give it to read_recording.")
            recording = _in_memory(self.source)
            recording = recording.described(
                _choosing(given, preferred_channels, recording.channel_names)
            )
        if recording.sample_rate is None:
            raise no_rate_error(rate_notes)
        return replace(recording, name=self.name)


@dataclass(frozen=True)
class Failure:
    """A member of a batch that gave no result."""

    name: str
    cause: FdcoreError

    @property
    def error(self) -> str:
        return str(self.cause)

    @property
    def passed_over(self) -> bool:
        return isinstance(self.cause, PassedOver)

    def to_dict(self) -> dict[str, Any]:
        return {"recording": self.name, "error": self.error}

    def summary(self) -> dict[str, str]:
        return {"Recording": self.name, "Error": self.error}


def map_batch(
    title: str,
    members: Sequence[Member],
    read: Callable[[Member], tuple[Recording, Extra]],
    examine: Callable[[Recording, Extra], Outcome],
) -> tuple[Outcome | Failure, ...]:
    """Read each member here and examine it on a worker. Any failure costs only its own place."""
    loaded = (_attempt(member.name, read, member) for member in members)
    outcomes = worker_map(partial(_examined, examine), loaded, size=_size)
    return tuple(collect(title, outcomes, len(members)))


def as_member(source: RecordingLike, options: Metadata, *, unnamed: str = "") -> Member:
    if isinstance(source, str | Path):
        path = Path(source).expanduser()
        return Member(path.name, File.at(path, path.name), options)
    name = source.name if isinstance(source, Recording | Entry) else ""
    return Member(name or unnamed, source, options)


def holds_findings(head: bytes) -> bool:
    """Whether a file that begins so is the table of an earlier diagnosis."""
    text = head[:100].decode("utf-8-sig", errors="replace")
    return text.replace('"', "").startswith(",".join(FINDINGS_COLUMNS))


def _attempt(name: str, work: Callable[..., Outcome], *arguments: Any) -> Outcome | Failure:
    try:
        return work(*arguments)
    except Cancelled:
        raise
    except Exception as error:
        return Failure(name, explained(error))


def _examined(examine: Callable[..., Outcome], loaded: Any) -> Outcome | Failure:
    return loaded if isinstance(loaded, Failure) else _attempt(loaded[0].name, examine, *loaded)


def _size(loaded: Any) -> int:
    return 0 if isinstance(loaded, Failure) else int(loaded[0].signals.nbytes)


def _choosing(given: Metadata, preferred: Sequence[str], names: Sequence[str]) -> Metadata:
    channels = matching_names(preferred, names) if preferred else None
    return Metadata.of("training", channel=channels).overlaid(given)


def _in_memory(source: Any) -> Recording:
    if isinstance(source, Recording):
        return source
    if isinstance(source, Entry):
        return source.load()
    signals = as_channels(source, "The recording")
    return Recording(signals, [f"row {row}" for row in range(len(signals))])
