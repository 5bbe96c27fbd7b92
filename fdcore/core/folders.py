"""Where fdcore keeps things, and how it writes a file without risking the old one."""

import os
import secrets
import shutil
from pathlib import Path

import platformdirs

from fdcore.core.errors import InputError


def cache_folder() -> Path:
    """Holds what can be computed again."""
    return Path(os.environ.get("FDCORE_CACHE") or platformdirs.user_cache_dir("fdcore"))


def home_folder() -> Path:
    """Holds saved runs, uploads and downloads, which clearing the cache must not touch."""
    return Path(os.environ.get("FDCORE_HOME") or platformdirs.user_data_dir("fdcore"))


def write_file(path: str | Path, content: bytes | str, *, private: bool = False) -> None:
    """Write bytes, or text as UTF-8. An earlier file is replaced only once all is on the disk.

    With `private`, the file's folder is made if it is missing, for this user alone.
    """
    path = Path(path)
    scratch = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        try:
            if private:
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with scratch.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, scratch)
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path.name}: {error.strerror or error}.") from error
