"""Tables that list recordings: manifests, which need no labels here, and earlier findings."""

from collections.abc import Iterable
from contextlib import suppress
from io import StringIO
from pathlib import Path

from fdcore.core.errors import InputError
from fdcore.data.files import read_bytes
from fdcore.data.manifest import is_manifest, manifest_of, read_manifest
from fdcore.data.manifest_columns import Row, column_named
from fdcore.data.readers.spelling import encoding_of
from fdcore.pipeline.diagnosis import LEADING_COLUMNS

HEAD_BYTES = 2**10


def holds_findings(path: Path) -> bool:
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(100).replace('"', "").startswith(",".join(LEADING_COLUMNS))
    return False


def lists_files(path: Path) -> bool:
    """Whether this is a manifest, with labels or without."""
    if path.suffix.lower() not in (".csv", ".tsv", ".txt"):
        return False
    # An unreadable file counts as a recording, and so gets its error row.
    with suppress(OSError, InputError), path.open("rb") as file:
        header, delimiter = _header(_decoded(file.read(HEAD_BYTES)))
        columns = [column_named(cell) for cell in header.split(delimiter)]
        # A recording's title line, such as "File,run 1", has no second column of a manifest.
        unlabelled = columns == ["path"] or ("path" in columns and sum(map(bool, columns)) > 1)
        return unlabelled or is_manifest(path)
    return False


def manifest_rows(path: Path) -> Iterable[Row]:
    import pandas as pd

    if is_manifest(path):
        return read_manifest(path).rows.values()
    text = _decoded(read_bytes(path))
    try:
        cells = pd.read_csv(
            StringIO(text), sep=_header(text)[1], header=None, dtype=str, keep_default_na=False
        )
    except ValueError as error:
        raise InputError(f"It is not valid CSV ({str(error).strip()}).") from error
    return manifest_of(cells[1:].set_axis(cells.iloc[0], axis=1), first_row=2).rows.values()


def _decoded(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace")


def _header(text: str) -> tuple[str, str]:
    """Return the first line and its delimiter."""
    line = "".join(text.splitlines()[:1])
    return line, max(",;\t", key=line.count)
