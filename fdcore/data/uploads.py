"""A folder that files and zips from a browser are added to."""

import itertools
import secrets
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path, PurePath

from fdcore.core.errors import InputError
from fdcore.core.folders import home_folder
from fdcore.data import limits
from fdcore.data.archives import unpack
from fdcore.data.files import about, check_inside, find_recordings, is_litter, safe_path
from fdcore.data.folders import top_folder
from fdcore.data.manifest import is_manifest


@dataclass(frozen=True)
class Upload:
    """Nothing is ever overwritten, and a file that fails leaves the folder as it was."""

    folder: Path

    @classmethod
    def create(cls) -> "Upload":
        folder = home_folder() / "uploads" / secrets.token_hex(8)
        with about(folder):
            folder.mkdir(parents=True, mode=0o700)
        return cls(folder)

    def add(self, name: str, data: bytes) -> list[str]:
        """Store a file, or a zip's files, and return their paths within the folder.

        A zip's class folders join those already here; a zip of loose files becomes a
        folder of its own name. Adding the same bytes again changes nothing.
        """
        with about(name), tempfile.TemporaryDirectory(dir=self.folder, prefix=".") as scratch:
            path = safe_path(name)
            limits.check_limit("bytes", len(data), limits.MAX_FILE_BYTES)
            if is_litter(path):
                return []
            moves: dict[Path, PurePath] = {}
            # A zip inside a class folder is one recording.
            if path.suffix.lower() == ".zip" and len(path.parts) == 1:
                unpack(BytesIO(data), Path(scratch, "unpacked"))
                moves = self._places(Path(scratch, "unpacked"), path.stem)
            # So is a zip of one loose file, and a manifest may call it by the zip's name.
            if len(moves) <= 1 and all(len(place.parts) == 1 for place in moves.values()):
                Path(scratch, "file").write_bytes(data)
                moves = {Path(scratch, "file"): path}
            return [self._store(file, place) for file, place in moves.items()]

    def remove(self, path: str) -> None:
        with about(path):
            (self.folder / safe_path(path)).unlink(missing_ok=True)

    def _places(self, unpacked: Path, stem: str) -> dict[Path, PurePath]:
        files = find_recordings(unpacked)
        if not files:
            raise InputError("It holds no recordings.")
        top = top_folder(unpacked, files)
        paths = {file: file.relative_to(top) for file in files}
        home = PurePath()
        if any(is_manifest(file, labelled=False) for file in files):
            # A manifest names its files, so none of them may be renamed to avoid a clash.
            home = next(
                folder
                for folder in _numbered(Path(stem), suffix="")
                if all(self._can_hold(folder / path, file) for file, path in paths.items())
            )
        elif len(files) > 1 and all(file.parent == top for file in files):
            home = Path(stem)
        return {file: home / path for file, path in paths.items()}

    def _store(self, file: Path, wanted: PurePath) -> str:
        path = next(one for one in _numbered(wanted, wanted.suffix) if self._can_hold(one, file))
        target = self.folder / path
        check_inside(target, self.folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)
        return path.as_posix()

    def _can_hold(self, path: PurePath, file: Path) -> bool:
        target = self.folder / path
        return not target.exists() or (target.is_file() and _same_bytes(target, file))


def _same_bytes(first: Path, second: Path) -> bool:
    return (
        first.stat().st_size == second.stat().st_size and first.read_bytes() == second.read_bytes()
    )


def _numbered(path: PurePath, suffix: str) -> Iterator[PurePath]:
    yield path
    for number in itertools.count(2):
        yield path.with_name(f"{path.name.removesuffix(suffix)} ({number}){suffix}")
