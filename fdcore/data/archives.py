"""Reading the files of a zip where they lie, within limits. Nothing is unpacked to disk."""

import functools
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fdcore.core.errors import InputError, about
from fdcore.data import limits
from fdcore.data.spelling import encoding_of

_ENCRYPTED, _UTF8_NAMES = 0x1, 0x800
_DEFLATE64 = 9  # What Windows packs with above 2 GB.
# Windows writes a zip's names in the DOS code page of its language.
_CODE_PAGES = "gb18030 cp932 cp949 big5 cp866 cp850 cp852 cp857 cp737"
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)


class _ClosedBetweenReads(io.RawIOBase):
    """Windows would let nobody replace a zip that stayed open."""

    def __init__(self, path: Path) -> None:
        self.path, self.position = path, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        end = self.path.stat().st_size if whence == io.SEEK_END else 0
        self.position = max(0, offset + (self.position if whence == io.SEEK_CUR else end))
        return self.position

    def read(self, size: int = -1) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.position)
            data = file.read(size)
        self.position += len(data)
        return data


@contextmanager
def opened(path: Path) -> Iterator[zipfile.ZipFile]:
    """Open a zip. Its table of contents is kept, or reading every file would be quadratic."""
    stat = path.stat()
    try:
        yield _archive(path, stat.st_mtime_ns, stat.st_size)
    except _DAMAGE as error:
        raise InputError(
            f"It cannot be unpacked; it may be damaged or cut off ({error})."
        ) from error


@functools.lru_cache(maxsize=8)
def _archive(path: Path, modified: int, size: int) -> zipfile.ZipFile:
    return zipfile.ZipFile(_ClosedBetweenReads(path))


def member_names(archive: zipfile.ZipFile) -> tuple[list[str], str | None]:
    """Check the table of contents, and return its names with their encoding if that is a guess.

    zipfile stops at a member's declared size, so a false one cannot get past the limits.
    """
    listing = archive.infolist()
    limits.check_limit("members", len(listing), limits.MAX_MEMBERS)
    size = sum(member.file_size for member in listing)
    limits.check_limit("bytes when unpacked", size, limits.MAX_UNPACKED_BYTES)
    unmarked = (member for member in listing if not _is_unicode(member))
    raw = {member: member.filename.encode("cp437") for member in unmarked}
    guess = _code_page(list(raw.values()))
    names = [
        raw[member].decode(guess or "utf-8", "replace") if member in raw else member.filename
        for member in listing
    ]
    for member, name in zip(listing, names, strict=True):
        with about(name):
            limits.check_unpacked_file(member.file_size)
            if member.flag_bits & _ENCRYPTED:
                raise InputError("It needs a password. Unpack the zip yourself.")
            if member.compress_type == _DEFLATE64:
                raise InputError("The zip uses Deflate64, so unpack it and give the folder.")
    return names, guess


def check_unpacked_size(archive: zipfile.ZipFile) -> None:
    """Refuse a zip that is read into memory whole, and would not fit."""
    limits.check_limit("members", len(archive.infolist()), limits.MAX_MEMBERS)
    limits.check_unpacked_file(sum(member.file_size for member in archive.infolist()))


def _code_page(names: list[bytes]) -> str | None:
    """Return None for UTF-8. Folders name classes, so they must not read otherwise as well."""
    words = dict.fromkeys(word for name in names for word in name.split(b"/"))
    text = b" ".join(word for word in words if not word.isascii())
    with suppress(UnicodeDecodeError):
        text.decode("utf-8")
        return None
    folders = b" ".join(name.rpartition(b"/")[0] for name in names)
    with suppress(InputError, UnicodeDecodeError):
        guess = encoding_of(text, _CODE_PAGES)
        if folders.decode(guess) == folders.decode(encoding_of(text, among=None)):
            return guess
    raise InputError(
        "The zip does not say how its names are encoded, and they can be read in several ways. "
        "Unpack it on the computer that packed it, and give the folder."
    )


def _is_unicode(member: zipfile.ZipInfo) -> bool:
    """From Python 3.12, a Unicode Path field replaces the name without setting the flag."""
    is_replaced = member.filename != zipfile.ZipInfo(member.orig_filename).filename
    return is_replaced or bool(member.flag_bits & _UTF8_NAMES)
