"""Where fdcore keeps things, and how it writes a file without risking the old one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from fdcore.core.errors import InputError


def cache_folder() -> Path:
    """Holds what can be computed again."""
    return Path(os.environ.get("FDCORE_CACHE") or platformdirs.user_cache_dir("fdcore"))


def home_folder() -> Path:
    """Holds saved runs, uploads and downloads, which clearing the cache must not touch."""
    return Path(os.environ.get("FDCORE_HOME") or platformdirs.user_data_dir("fdcore"))


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` only if the block succeeds."""
    path = Path(path)
    scratch = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if path.exists():
                shutil.copymode(path, scratch)
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path.name}: {error.strerror or error}.") from error
