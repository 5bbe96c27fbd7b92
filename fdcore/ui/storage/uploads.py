"""Uploaded files, kept by their content.

A stored file never changes, and an upload only grows. So tabs that share one cannot disturb each
other, a saved run's files stay as they were, and no order of dropping can lose a file.
"""

import secrets
import shutil
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from fdcore.core.errors import FdcoreError, InputError, MissingExtraError, about, explained
from fdcore.core.folders import home_folder, write_file
from fdcore.core.progress import tracked
from fdcore.data import limits
from fdcore.data.batch import Member, PassedOver
from fdcore.data.catalog import Catalog, catalog_of
from fdcore.data.entries import file_info
from fdcore.data.files import (
    File,
    checksum,
    clean_name,
    is_litter,
    stored_at,
    unwrapped,
    zipped_files,
)
from fdcore.data.metadata import Metadata
from fdcore.data.readers.contents import FileInfo
from fdcore.experiments.runs import list_runs
from fdcore.ui.runtime import classroom
from fdcore.ui.storage.placing import merged

KEEP_DAYS = 30

Dropped = tuple[str, bytes]
# What a file holds, as far as is known, and why it cannot be used as it is read.
Examined = tuple[FileInfo | None, FdcoreError | None]
# Gives the options that a file is read with, by its position in the upload.
Options = Callable[[int], Metadata]


@dataclass(frozen=True, eq=False)
class Upload:
    """`files` are in the order of their arrival, and `refused` could not be stored.

    `choices` say, by position, which earlier file the user wants a later one to replace, if any.
    """

    folder: Path = field(default_factory=lambda: uploads_folder() / secrets.token_hex(8))
    files: tuple[File, ...] = ()
    refused: Mapping[str, Member] = field(default_factory=dict)
    choices: Mapping[int, int | None] = field(default_factory=dict)
    _read: dict[object, Examined] = field(default_factory=dict, repr=False)

    def with_files(self, dropped: Sequence[Dropped]) -> "Upload":
        """Store files and the files of zips. One that fails is listed, and the others are kept."""
        with about("The uploaded files"):
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        room, zips, in_folders, loose = _room(self.folder), [], list[File](), list[File]()
        refused = dict(self.refused)
        for given_name, content in tracked("Storing files", dropped):
            name = clean_name(given_name).lstrip("/")
            refused.pop(name, None)
            try:
                with about(name):
                    if room is not None:
                        room -= _checked_size(content, room)
                    files = self._stored(name, content)
            except InputError as error:
                refused[name] = Member(name, None, problem=explained(error))
                continue
            if [file.name for file in files] == [name]:
                (in_folders if "/" in name else loose).extend(files)
            else:
                zips.append(files)
        files = list(self.files)
        # Loose files come last, so that a manifest among them outranks one in a zip.
        for group in filter(None, [*zips, unwrapped(in_folders), loose]):
            files = merged(files, group)
        return replace(self, files=tuple(files), refused=refused)

    def examine(self, file: File, options: Metadata) -> Examined:
        key = file.path, Path(file.name).suffix, options.for_parsing()
        if key not in self._read:
            try:
                info = file_info(file, options)
                flaws = [channel.problem for channel in info.channels]
                self._read[key] = info, InputError(flaws[0]) if all(flaws) else None
            except (InputError, MissingExtraError) as error:
                self._read[key] = None, explained(error)
        return self._read[key]

    def repairs(self, options: Options) -> Iterator[tuple[int, list[int], int | None]]:
        """Yield each file that may be a repair, the files that it could replace, and which it does.

        Unasked, it replaces only an unreadable file in its very place, and only for as long as
        that one stays unreadable.
        """

        def is_readable(position: int) -> bool:
            return not self.examine(self.files[position], options(position))[1]

        namesakes: dict[str, list[int]] = defaultdict(list)
        for position, file in enumerate(self.files):
            earlier = namesakes[file.base_name]
            olds = {old: self.files[old] for old in earlier if self.files[old].drop != file.drop}
            in_place = [old for old in olds if olds[old].full_name == file.full_name]
            near = [old for old in olds if f"/{olds[old].name}".endswith(f"/{file.name}")]
            broken = [old for old in near if not is_readable(old)]
            if position in self.choices or ((broken or in_place) and is_readable(position)):
                is_plain = len(in_place) == 1 and in_place[0] in broken
                replaced = self.choices.get(position, in_place[0] if is_plain else None)
                offered = [old for old in olds if old in (*broken, *in_place, replaced)]
                yield position, offered, replaced
                if replaced in earlier:
                    earlier.remove(replaced)
            earlier.append(position)

    def choosing(self, position: int, replaced: int | None) -> "Upload":
        return replace(self, choices={**self.choices, position: replaced})

    def catalog(self, options: Options, pattern: str = "") -> tuple[Catalog, dict[File, list[int]]]:
        """Scan the files. Return also each one's position, after those of the files it replaces."""
        current = {position: (file, [position]) for position, file in enumerate(self.files)}
        unused = list(self.refused.values())
        for position, _, replaced in self.repairs(options):
            if replaced in current:
                (old, line), (new, _) = current.pop(replaced), current[position]
                heir = replace(old, path=new.path, size=new.size)
                current[position] = heir, [*line, position]
                problem = PassedOver("A later file replaces it.")
                unused.append(Member(f"{old.name} (replaced)", None, problem=problem))
        lines = dict(sorted(current.values(), key=lambda pair: pair[1][0]))
        catalog = catalog_of(list(lines), pattern=pattern or None)
        return replace(catalog, members=(*catalog.members, *unused)), lines

    def _stored(self, name: str, content: bytes) -> list[File]:
        limits.check_limit("bytes", len(content), limits.MAX_FILE_BYTES)
        if is_litter(name):
            return []
        # A zip inside a folder is one recording.
        if "/" not in name and name.lower().endswith(".zip"):
            with TemporaryDirectory(dir=self.folder) as scratch:
                archive = File(name, Path(scratch, "zip"))
                archive.path.write_bytes(content)
                return [self._kept(file, file.read()) for file in zipped_files(archive)]
        return [self._kept(File(name, self.folder), content)]

    def _kept(self, file: File, content: bytes) -> File:
        path = stored_at(self.folder, checksum(content))
        if not path.exists():
            write_file(path, content)
        return replace(file, path=path, size=len(content), packed=None)


def uploads_folder() -> Path:
    return home_folder() / "uploads"


def check_unpacked(name: str, content: bytes) -> None:
    """Hold a visitor's file to the limit, though it is only opened and not stored."""
    if classroom.in_classroom():
        with about(name):
            _checked_size(content, classroom.MAX_UPLOAD_MB * 1e6)


def drop_old_uploads() -> None:
    """Delete the copies that are older than `KEEP_DAYS` and belong to no saved run."""
    oldest = time.time() - KEEP_DAYS * 86_400
    old = {folder for folder in uploads_folder().glob("*") if folder.stat().st_mtime < oldest}
    if old:
        used = (info for run in list_runs() for info in (run.result.data, run.result.test_data))
        kept = {Path(info.source.location).parent.name for info in used if info and info.source}
        for folder in old:
            if folder.name not in kept:
                shutil.rmtree(folder, ignore_errors=True)


def _room(folder: Path) -> float | None:
    """Return how many more bytes a visitor may add, or None where there are no visitors."""
    if not classroom.in_classroom():
        return None
    in_folder = classroom.MAX_UPLOAD_MB * 1e6 - _size(folder)
    return max(0, min(in_folder, classroom.MAX_ALL_UPLOADS_MB * 1e6 - _size(uploads_folder())))


def _size(folder: Path) -> int:
    size = 0
    for path in folder.rglob("*"):
        with suppress(OSError):  # Another visitor's zip may just have been unpacked.
            size += path.stat().st_size
    return size


def _checked_size(content: bytes, room: float) -> int:
    size = len(content)
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
        packed = zipfile.ZipFile(BytesIO(content)).infolist()
        size = max(size, sum(file.file_size for file in packed))
    if size > room:
        raise InputError(
            f"It takes {size / 1e6:,.1f} MB, and this server has room for "
            f"{room / 1e6:,.1f} MB more of yours. Upload fewer or shorter recordings."
        )
    return size
