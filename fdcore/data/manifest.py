"""The manifest: a CSV file with a row for each recording."""

from __future__ import annotations

import csv
import difflib
import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fdcore.core.errors import InputError
from fdcore.core.folders import replacing
from fdcore.data import limits
from fdcore.data.dataset import as_text
from fdcore.data.files import about, read_bytes
from fdcore.data.readers.spelling import encoding_of, plain_name, quantity
from fdcore.data.recording import ChannelChoice

if TYPE_CHECKING:
    import pandas as pd

VERSION = "1"
VERSION_COLUMN = "manifest_version"
MAX_MANIFEST_BYTES = 50 * 10**6
MAX_TITLE_LINES = 50


@dataclass(frozen=True)
class Row:
    """What a manifest says about one recording."""

    path: str
    label: str | None = None
    sample_rate: float | None = None
    channel: ChannelChoice = None
    rpm: float | None = None
    condition: str | None = None
    specimen: str | None = None
    bearing: Any = None
    teeth: Any = None
    tacho_channel: ChannelChoice = None
    pulses_per_turn: float | None = None


@dataclass(frozen=True)
class Manifest:
    """Rows by their number in the file, and the columns that mean nothing to fdcore."""

    rows: dict[int, Row]
    unused_columns: tuple[str, ...] = ()


COLUMNS = tuple(column.name for column in fields(Row))
NUMBER_UNITS = {
    "sample_rate": {"hz": 1.0, "khz": 1e3},
    "rpm": {"rpm": 1.0},
    "pulses_per_turn": {},
}
_SPELLINGS = {plain_name(column): column for column in (*COLUMNS, VERSION_COLUMN)} | {
    spelling: column
    for column, spellings in {
        "path": "file filename filepath",
        "label": "class labels",
        "sample_rate": "fs samplingrate samplingfrequency sampleratehz samplingratehz fshz",
        "channel": "channels",
        "rpm": "speedrpm shaftspeedrpm",
    }.items()
    for spelling in spellings.split()
}
# Passing over one of these would change a score, and taking it for a column would be a guess.
_LOOKALIKES = {
    "sample_rate": "rate sr hz khz frequency",
    "channel": "sensor column variable ch",
    "rpm": "speed shaftspeed speedhz",
    "condition": "load operatingpoint operatingcondition",
    "specimen": "group bearingid unit",
    "teeth": "gears",
    "tacho_channel": "tacho tach tachometer",
    "pulses_per_turn": "ppr pulses",
}
_FORMULA_STARTS = ("=", "+", "-", "@", "'", "＝", "＋", "－", "＠")


def read_manifest(path: Path) -> Manifest:
    limits.check_limit("bytes", path.stat().st_size, MAX_MANIFEST_BYTES)
    text = _decoded(read_bytes(path))
    if (found := _find_header(text)) is None:
        raise InputError(
            "A manifest is a CSV file with the columns path and label, and this file lacks one. "
            "To load recordings without a manifest, give a folder with a subfolder for each class."
        )
    delimiter, skipped = found
    try:
        header, *body = _cells(io.StringIO(text, newline="").readlines()[skipped:], delimiter)
    except csv.Error as error:
        raise InputError(f"It is not valid CSV ({error}). Look for an unclosed quote.") from error
    return _manifest(header, dict(enumerate(body, start=skipped + 2)))


def is_manifest(path: Path) -> bool:
    if path.suffix.lower() not in (".csv", ".tsv", ".txt") or not path.is_file():
        return False
    with path.open("rb") as file:
        return _find_header(_decoded(file.read(2**16))) is not None


def manifest_of(table: pd.DataFrame, *, first_row: int = 1) -> Manifest:
    """Read a table with a manifest's columns."""
    cells = ([as_text(cell) or "" for cell in row] for row in table.itertuples(index=False))
    exact = {name for name in NUMBER_UNITS if name in table and table[name].dtype.kind in "iuf"}
    return _manifest(list(map(str, table.columns)), dict(enumerate(cells, start=first_row)), exact)


def write_manifest(table: pd.DataFrame, path: str | Path) -> None:
    """Save a table of manifest columns. A failure leaves the old file as it was."""
    text = manifest_text(table)
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8-sig", newline="")


def manifest_text(table: pd.DataFrame) -> str:
    """Return a table as CSV. Text that a spreadsheet would run gets an apostrophe in front."""
    table = table.drop(columns=VERSION_COLUMN, errors="ignore")
    text = io.StringIO()
    # Quoting keeps a cell whole in spreadsheets that split at semicolons too.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow([*map(_guarded, table.columns), VERSION_COLUMN])
    writer.writerows([*map(_guarded, row), VERSION] for row in table.itertuples(index=False))
    return text.getvalue()


def _guarded(cell: object) -> str:
    text = as_text(cell) or ""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def _decoded(data: bytes) -> str:
    return data.decode(encoding_of(data, whole=True), errors="replace").lstrip("\ufeff")


def _cells(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in rows]


def _find_header(text: str) -> tuple[str, int] | None:
    """Return the delimiter, and how many lines stand above the header."""
    for index, line in enumerate(io.StringIO(text[: 2**16], newline="").readlines()):
        if index > MAX_TITLE_LINES:
            break
        for delimiter in ",;\t|":
            columns = {_SPELLINGS.get(plain_name(cell)) for cell in line.split(delimiter)}
            if {"path", "label"} <= columns:
                return delimiter, index
    return None


def _manifest(
    header: list[str], body: Mapping[int, list[str]], exact: Iterable[str] = ()
) -> Manifest:
    limits.check_limit("rows", len(body), limits.MAX_MEMBERS)
    columns = _columns(header)
    rows = {}
    for number, cells in body.items():
        if not any(cells) or cells == header or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        with about(f"Row {number}"):
            if any(cells[len(header) :]):
                raise InputError(
                    "It has more cells than the header. Put quotes around a cell that holds "
                    "the separator, and write decimals with a point."
                )
            named = {columns[i]: cell for i, cell in enumerate(cells) if cell and i in columns}
            rows[number] = _row(named, set(exact))
    unused = tuple(name for i, name in enumerate(header) if name and i not in columns)
    return Manifest(rows, unused)


def _columns(header: list[str]) -> dict[int, str]:
    columns: dict[int, str] = {}
    for index, name in enumerate(header):
        # A column under its own name wins over a synonym, such as path beside filename.
        column = _SPELLINGS.get(plain_name(name))
        if column and (
            plain_name(column) == plain_name(name)
            or plain_name(column) not in map(plain_name, header)
        ):
            if column in columns.values():
                raise InputError(f"Two columns give the {column}. Remove one.")
            columns[index] = column
    absent = [column for column in COLUMNS if column not in columns.values()]
    for index, name in enumerate(header):
        if index not in columns:
            _check_unused(name, absent)
    return columns


def _check_unused(name: str, absent: list[str]) -> None:
    plain = plain_name(name)
    if plain in ("split", "subset", "fold"):
        raise InputError(
            f"The column {name!r} would not be obeyed. Put the test recordings in a manifest of "
            f"their own and give that as the test set, or rename the column to 'note {name}'."
        )
    for column in () if plain.startswith("note") else absent:
        likeness = difflib.SequenceMatcher(None, plain, plain_name(column)).ratio()
        close = likeness >= 0.75 or sorted(plain) == sorted(column) or plain_name(column) in plain
        if close or plain in _LOOKALIKES.get(column, "").split():
            raise InputError(
                f"There is no manifest column {name!r}. Rename it to {column} if it means that, "
                f"or to 'note {name}' to have it passed over."
            )


def _row(cells: dict[str, str], exact: set[str]) -> Row:
    if version := cells.pop(VERSION_COLUMN, None):
        if not re.fullmatch(rf"{VERSION}([.,]0*)?", version):
            raise InputError(f"It is in manifest version {version}. Update fdcore to read it.")
        cells = {column: cell.removeprefix("'") for column, cell in cells.items()}
    if "path" not in cells:
        raise InputError("It has no path.")
    values: dict[str, Any] = dict(cells)
    for column in NUMBER_UNITS.keys() & cells.keys():
        trusted = bool(version) or column in exact
        values[column] = quantity(column, cells[column], NUMBER_UNITS[column], trusted=trusted)
    return Row(**values)
