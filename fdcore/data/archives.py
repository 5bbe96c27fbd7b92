"""Unpacking zips, within limits and never outside their folder."""

import hashlib
import lzma
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from fdcore.core.errors import InputError
from fdcore.core.folders import cache_folder
from fdcore.core.progress import track
from fdcore.data import limits
from fdcore.data.files import about, is_litter, safe_path

_ENCRYPTED, _UTF8_NAMES = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)


def members(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    """List the files worth unpacking, after checking the whole archive's table of contents.

    zipfile stops at a member's declared size, so a false one cannot get past the limits.
    """
    listing = archive.infolist()
    limits.check_limit("members", len(listing), limits.MAX_MEMBERS)
    size = sum(member.file_size for member in listing)
    limits.check_limit("bytes when unpacked", size, limits.MAX_UNPACKED_BYTES)
    found = {}
    for member, name in zip(listing, _names(listing), strict=True):
        if name.endswith(("/", "\\")):
            continue
        with about(name):
            path = safe_path(name)
            limits.check_unpacked_file(member.file_size)
            if member.flag_bits & _ENCRYPTED:
                raise InputError("It needs a password. Unpack the zip yourself.")
            if path in found:
                raise InputError("The zip holds two files of this name.")
        if not is_litter(path):
            found[path] = member
    return found


def unpack(source: Path | IO[bytes], folder: Path) -> list[PurePosixPath]:
    """Unpack into an empty folder. Only plain files are made: a link becomes its own text."""
    try:
        with zipfile.ZipFile(source) as archive:
            files = members(archive)
            with track("Unpacking", len(files)) as task:
                for path, member in files.items():
                    (folder / path).parent.mkdir(parents=True, exist_ok=True)
                    with archive.open(member) as packed, (folder / path).open("xb") as file:
                        shutil.copyfileobj(packed, file)
                    task.advance()
    except _DAMAGE as error:
        raise InputError(
            f"It cannot be unpacked; it may be damaged or cut off ({error})."
        ) from error
    return list(files)


def unpacked(path: Path) -> Path:
    """Return a folder in the cache with a zip's files, unpacking it the first time."""
    limits.check_limit("bytes", path.stat().st_size, limits.MAX_UNPACKED_BYTES)
    with path.open("rb") as file:
        folder = cache_folder() / "unpacked" / hashlib.file_digest(file, "sha256").hexdigest()[:32]
        if not folder.is_dir():
            cache_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
            folder.parent.mkdir(exist_ok=True)
            _drop_oldest(folder.parent)
            with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
                (fresh := Path(scratch, "files")).mkdir()
                unpack(file, fresh)
                try:
                    fresh.rename(folder)
                except OSError:
                    if not folder.is_dir():  # Otherwise another thread got there first.
                        raise
    folder.touch()
    return folder


def _names(listing: list[zipfile.ZipInfo]) -> list[str]:
    """macOS writes UTF-8 names without saying so, and zipfile then reads them as DOS names."""
    try:
        return [
            member.filename
            if member.flag_bits & _UTF8_NAMES
            else member.filename.encode("cp437").decode()
            for member in listing
        ]
    except UnicodeError:
        return [member.filename for member in listing]


def _drop_oldest(store: Path) -> None:
    folders = sorted(store.glob("[!.]*"), key=lambda folder: -folder.stat().st_mtime)
    size = 0
    for folder in folders:
        size += sum(file.stat().st_size for file in folder.rglob("*"))
        if size > limits.MAX_UNPACKED_BYTES:
            shutil.rmtree(folder, ignore_errors=True)
