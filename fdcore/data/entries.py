"""Entries that stay in their files.

Everything is keyed on a digest of a file's bytes, and parsed from the very bytes that
were digested, so a file that changes can never pass for what it was.
"""

import hashlib
import threading
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TypeVar

from fdcore.core.cache import cached, digest
from fdcore.core.errors import InputError, about
from fdcore.core.workers import after_fork
from fdcore.data.dataset import Entry, recording_digest
from fdcore.data.files import File
from fdcore.data.metadata import Metadata
from fdcore.data.readers.contents import Contents, FileInfo, no_rate_error
from fdcore.data.readers.formats import TEXT, format_of, parse
from fdcore.data.recording import Recording
from fdcore.data.sensors import check_all_sensors

Value = TypeVar("Value")

# A small file is parsed mostly in Python, where threads only hold each other up.
SMALL_FILE_BYTES = 10**6
_small_files_turn = threading.RLock()
# Parsing this little text costs about as much as storing it.
QUICK_BYTES = 200_000


class Snapshot:
    """A file's bytes at one moment. `key` covers them and the ending that may name their format."""

    def __init__(self, file: File) -> None:
        self.data, self.name = file.read(), file.name
        self.key = digest(hashlib.sha256(self.data).hexdigest(), Path(file.name).suffix.lower())

    def contents(self, given: Metadata) -> Contents:
        """Parse the bytes. The contents of a slow format are cached."""
        work = partial(parse, self.data, self.name, given)
        if not format_of(self.data, self.name).slow:
            return work()
        return self.remembered(("file contents", given.for_parsing()), work)

    def remembered(self, question: object, answer: Callable[[], Value]) -> Value:
        if len(self.data) < QUICK_BYTES and format_of(self.data, self.name) is TEXT:
            return answer()
        with _small_files_turn if len(self.data) < SMALL_FILE_BYTES else nullcontext():
            return cached(digest(question, self.key), answer)


def _read_again(file: File, key: str, given: Metadata) -> Recording:
    with about(file.base_name):
        snapshot = Snapshot(file)
        if snapshot.key != key:
            raise InputError("It has changed since the data set was loaded. Load it again.")
        return snapshot.contents(given).recording(given)


def file_entry(file: File, given: Metadata, *, name: str) -> Entry:
    """Describe the recording in a file. All but a short text is parsed only the first time."""
    if given.label is None:
        raise InputError("It needs a label.")
    snapshot, reading = Snapshot(file), given.only("reading", "layout")

    def examine() -> tuple[Metadata, int, str]:
        contents = snapshot.contents(reading)
        recording = contents.recording(reading)
        if reading.channel is None:
            check_all_sensors(recording)
        if recording.sample_rate is None:
            raise no_rate_error(contents.rate_notes)
        return recording.metadata, recording.n_samples, recording_digest(recording)

    stated, n_samples, content = snapshot.remembered(("entry", reading, reading.origins), examine)
    return Entry(
        name=name,
        metadata=stated.overlaid(given.only("naming", "machine")),
        n_samples=n_samples,
        has_tachometer=reading.tacho_channel is not None,
        digest=content,
        read=partial(_read_again, file, snapshot.key, reading),
        file_digest=snapshot.key,
    )


def file_info(file: File, layout: Metadata) -> FileInfo:
    """Like `inspect_file`, but with errors that leave naming the file to the caller."""
    return Snapshot(file).contents(layout.for_parsing()).info(file.base_name, Metadata())


@after_fork
def _new_lock() -> None:
    global _small_files_turn
    _small_files_turn = threading.RLock()
