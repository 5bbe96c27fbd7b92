"""The files of a folder, a zip or an upload, and their bytes.

A file's name is kept apart from its place on disk. So a name may hold any character on any
system, and no name decides where something is written.
"""

import hashlib
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Self

from fdcore.core.errors import InputError
from fdcore.data import archives, limits

_LITTER = re.compile(r"\.[^.].*|~\$.*|__macosx|__pycache__|thumbs\.db|desktop\.ini|icon\r", re.I)
# Phone apps add these to their exports.
_PHONE_NOTES = re.compile(r"(^|/)(meta/(device|time)|metadata|annotation)\.csv$", re.I)
_DOCUMENT = re.compile(
    r"(read_?me|licen[cs]e|notes?|description|labels?)(\.txt|\.rst)?"
    r"|.*\.(md|pdf|docx?|rtf|pptx?|html?|png|jpe?g|gif|bmp|svg|fig|py|m|ipynb|json|toml|ya?ml"
    r"|xml|ini|url|lnk|tdms_index|fdmodel)",
    re.I,
)


@dataclass(frozen=True)
class File:
    """A file that the user gave. `name` has slashes, and starts below `wrapper`.

    The wrapper is the folder or zip that was given. `packed` is the file's position in the zip
    at `path`, whose names may be in a `guessed_encoding`. `drop` counts an upload's drops.
    `modified` makes a file that was written again unequal to what it was.
    """

    name: str
    path: Path
    wrapper: str = ""
    size: int = 0
    modified: int = 0
    packed: int | None = None
    guessed_encoding: str | None = None
    drop: int | None = None

    @classmethod
    def at(cls, path: Path, name: str, wrapper: str = "") -> Self:
        """A missing file gives its error once it is read."""
        if not path.is_file():
            return cls(name, path, wrapper)
        stat = path.stat()
        return cls(name, path, wrapper, stat.st_size, stat.st_mtime_ns)

    @property
    def full_name(self) -> str:
        return posixpath.join(self.wrapper, self.name)

    @property
    def base_name(self) -> str:
        return posixpath.basename(self.name)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.name)

    @property
    def is_on_disk(self) -> bool:
        """Whether it lies under its own name, and not in a zip or an upload."""
        return self.packed is None and self.drop is None

    @property
    def checksum(self) -> str:
        is_stored = self.drop is not None
        return self.path.name.replace("-", ":") if is_stored else checksum(self.read())

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.packed is None:
            with self.path.open("rb") as stream:
                yield stream
            return
        with archives.opened(self.path) as archive:
            if self.packed >= len(archive.infolist()):
                raise InputError("Its zip has changed. Load it again.")
            with archive.open(archive.infolist()[self.packed]) as stream:
                yield stream

    def read(self, size: int = -1) -> bytes:
        """Return its bytes, or the first `size` of them."""
        if self.packed is None and size < 0:
            return read_bytes(self.path)
        with self.open() as stream:
            return stream.read(size)


def read_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise InputError("This is a folder. Name a file in it, or load it as a data set.")
    if not path.is_file():
        raise InputError("There is no such file in ", path.parent, ".")
    limits.check_limit("bytes", path.stat().st_size, limits.MAX_FILE_BYTES)
    return path.read_bytes()


def checksum(data: bytes) -> str:
    """Begin with a letter, so that no spreadsheet takes it for a number."""
    return "sha256:" + hashlib.sha256(data).hexdigest()[:16]


def stored_at(folder: Path, content: str) -> Path:
    """Return where an upload's folder keeps the file that has this checksum."""
    return folder / re.sub(r"\W", "-", content)


def clean_name(name: str) -> str:
    """macOS writes é as two characters, and Windows parts folders with a backslash."""
    return posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))


def is_litter(name: str) -> bool:
    """Whether a file is something that an operating system or editor left behind."""
    return any(_LITTER.fullmatch(part) for part in name.split("/"))


def is_document(name: str) -> bool:
    return bool(_DOCUMENT.fullmatch(posixpath.basename(name)) or _PHONE_NOTES.search(name))


def list_files(path: Path) -> list[File]:
    """List a folder or a zip, with 2 before 10. Any other file stands for itself."""
    if path.is_dir():
        return sorted(_walk(path), key=lambda file: natural_order(file.name))
    file = File.at(path, path.name, path.parent.as_posix())
    return zipped_files(file) if path.suffix.lower() == ".zip" and path.is_file() else [file]


def zipped_files(archive: File) -> list[File]:
    """List the files of a zip, or the zip itself if it is one recording."""
    with archives.opened(archive.path) as opened:
        names, encoding = archives.member_names(opened)
        sizes = [member.file_size for member in opened.infolist()]
    inner = replace(archive, guessed_encoding=encoding)
    files = [
        replace(inner, name=clean_name(name).lstrip("/"), size=sizes[index], packed=index)
        for index, name in enumerate(names)
        if not name.endswith(("/", "\\")) and not is_litter(clean_name(name))
    ]
    if not files:
        raise InputError("It holds no recordings.")
    recordings = [file.name for file in files if not is_document(file.name)]
    notes = [file.read(200) for file in files if _PHONE_NOTES.search(file.name)]
    # A metadata.csv that names files is a manifest.
    is_export = any(not re.search(rb"path|file", head, re.I) for head in notes)
    # The name of a lone file may be all that tells its date or number.
    is_lone = len(files) == 1 and (_has_digit(archive.name) or not _has_digit(files[0].name))
    if (is_export or is_lone) and not any("/" in name for name in recordings):
        return [archive]
    files.sort(key=lambda file: natural_order(file.name))
    return unwrapped(files, posixpath.splitext(archive.base_name)[0])


def unwrapped(files: Sequence[File], wrapper: str = "") -> list[File]:
    """Take off the folders that hold everything, which zipping or dropping a folder adds.

    A folder that holds every file itself stays, since it may name the one class or machine.
    """
    folders = [file.name.split("/")[:-1] for file in files]
    shared = os.path.commonprefix(folders)  # noqa: RUF071 - These are lists of folders.
    if all(folder == shared for folder in folders):
        shared = shared[:-1]
    start, wrapper = len("/".join([*shared, ""])), "/".join(shared) or wrapper
    return [replace(file, name=file.name[start:], wrapper=wrapper) for file in files]


def natural_order(name: str) -> list[str]:
    return [natural_key(part) for part in name.split("/")]


def natural_key(name: str) -> str:
    return re.sub(r"\d+", lambda run: run[0].zfill(20), name.casefold())


def locate(written: str, folder: Path, *, inside: Path | None) -> Path:
    """Find a path as Windows would, which takes either slash and any letter case."""
    if "\0" in written:
        raise InputError("This is not a file name.")
    path = folder / written.replace("\\", "/")
    check_inside(path, inside)
    if not path.exists():
        path = _in_any_case(path)
        top, _, below = written.replace("\\", "/").partition("/")
        # A manifest may have been saved into the very folder that its paths start with.
        if not path.exists() and _folded(top) == _folded(folder.resolve().name) and below:
            return locate(below, folder, inside=inside)
        check_inside(path, inside)
    return path.resolve()


def check_inside(path: Path, root: Path | None) -> None:
    if root is None:
        return
    # The written path goes first: on Windows, merely resolving a network path contacts its host.
    written = Path(os.path.normpath(path.absolute()))
    roots = (Path(os.path.normpath(root.absolute())), root.resolve())
    if not any(map(written.is_relative_to, roots)) or not path.resolve().is_relative_to(roots[1]):
        raise InputError("It lies outside the uploaded files. Upload it, and name it from there.")


def _walk(folder: Path) -> list[File]:
    files: list[File] = []
    visited, wrapper = set(), folder.as_posix()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not is_litter(name))
        above = Path(parent).relative_to(folder).as_posix()
        files += [
            File.at(Path(parent, name), clean_name(f"{above}/{name}"), wrapper)
            for name in names
            if not is_litter(name)
        ]
        limits.check_limit("files or more", len(files), limits.MAX_MEMBERS)
    return files


def _has_digit(name: str) -> bool:
    return any(map(str.isdigit, posixpath.splitext(name)[0]))


def _in_any_case(path: Path) -> Path:
    if path.exists() or path.parent == path:
        return path
    parent = _in_any_case(path.parent)
    siblings = parent.iterdir() if parent.is_dir() else ()
    matches = [other for other in siblings if _folded(other.name) == _folded(path.name)]
    return matches[0] if len(matches) == 1 else path


def _folded(name: str) -> str:
    return clean_name(name).casefold()
