"""The manifest: a CSV file with a row for each recording."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fdcore.core.errors import InputError, about
from fdcore.core.folders import replacing
from fdcore.core.formats import Format
from fdcore.data import limits
from fdcore.data.files import read_bytes
from fdcore.data.manifest_columns import (
    CHECKSUM_COLUMN,
    QUANTITY_COLUMNS,
    VERSION_COLUMN,
    column_named,
    find_columns,
)
from fdcore.data.metadata import COLUMNS, LAYOUT, Metadata
from fdcore.data.spelling import as_text, delimiter_of, encoding_of, plain_name, quantity

if TYPE_CHECKING:
    import pandas as pd

FORMAT = Format("manifest")
MAX_MANIFEST_BYTES = 50 * 10**6
MAX_TITLE_LINES = 50
_HEAD_BYTES = 2**13
_NUMBERS = r"[-+]?\d*\.?\d+(e[-+]?\d+)?([\s,;].*)?"
_FILE_NAME = r".+\.[a-z]\w+"
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


@dataclass(frozen=True)
class Row:
    """A file and its filled cells, which are checked only when its `metadata` is asked for.

    So a bad cell need cost only its own row. `number` counts the rows of a manifest.
    A row that could not be read has a `problem` in place of its cells.
    """

    path: str
    cells: dict[str, Any]
    number: int | None = None
    checksum: str | None = None
    problem: InputError | None = None

    @cached_property
    def metadata(self) -> Metadata:
        with about(f"Row {self.number}") if self.number else nullcontext():
            return Metadata.of("manifest", **self.cells)


@dataclass(frozen=True)
class Manifest:
    """Its rows in order, and the columns that mean nothing to fdcore."""

    rows: list[Row]
    unused_columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def read_manifest(path: Path, *, labelled: bool = True, keep_bad_rows: bool = False) -> Manifest:
    """With `keep_bad_rows`, a fault in a row or in the header is the `problem` of its rows."""
    limits.check_limit("bytes", path.stat().st_size, MAX_MANIFEST_BYTES)
    data, text = read_bytes(path), ""
    with suppress(InputError):  # A workbook or a recording gets the advice below.
        text = _decoded(data)
    if (found := _find_header(text, labelled)) is None:
        raise InputError(
            "It is no manifest, which is a CSV file with the columns path and label. "
            "To load recordings without a manifest, give a folder with a subfolder for each class."
        )
    delimiter, skipped = found
    try:
        header, *body = _cells(io.StringIO(text, newline="").readlines()[skipped:], delimiter)
    except csv.Error as error:
        raise InputError(f"It is not valid CSV ({error}). Look for an unclosed quote.") from error
    return _manifest(header, dict(enumerate(body, start=skipped + 2)), keep_bad_rows=keep_bad_rows)


def is_manifest(path: Path, *, labelled: bool = True) -> bool:
    """Unless `labelled`, a list of files without a label column counts too."""
    if path.suffix.lower() not in (".csv", ".tsv", ".txt") or not path.is_file():
        return False
    # An unreadable file counts as a recording, and is named when that is read.
    with suppress(OSError, InputError), path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        # Every recording of a folder passes through here, and few need decoding to be ruled out.
        letters = head.translate(None, b"\0").lower()
        if b"path" in letters or b"file" in letters:
            return _find_header(_decoded(head), labelled) is not None
    return False


def manifest_of(table: pd.DataFrame, *, first_row: int = 1) -> Manifest:
    """Read a table with a manifest's columns."""
    cells = ([as_text(cell) or "" for cell in row] for row in table.itertuples(index=False))
    exact = {name for name in QUANTITY_COLUMNS if name in table and table[name].dtype.kind in "iuf"}
    return _manifest(
        list(map(str, table.columns)), dict(enumerate(cells, start=first_row)), exact, own=True
    )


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
    writer.writerows([*map(_guarded, row), FORMAT.version] for row in table.itertuples(index=False))
    return text.getvalue()


def _guarded(cell: object) -> str:
    text = as_text(cell) or ""
    return f"'{text}" if text.startswith((*FORMULA_STARTS, "'")) else text


def _decoded(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace")


def _cells(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return [[cell.replace("\0", "").strip() for cell in row] for row in rows]


def _find_header(text: str, labelled: bool) -> tuple[str, int] | None:
    """Return the delimiter, and how many lines stand above the header."""
    lines = io.StringIO(text[:_HEAD_BYTES], newline="").readlines()
    for index, line in enumerate(lines[: MAX_TITLE_LINES + 1]):
        delimiter = delimiter_of(line.strip()) or ","
        columns = [column_named(cell) for cell in line.split(delimiter)]
        if "path" in columns and (
            "label" in columns
            or (not labelled and _lists_files(columns, _cells(lines[index + 1 :], delimiter)))
        ):
            return delimiter, index
    return None


def _lists_files(columns: list[str | None], below: list[list[str]]) -> bool:
    """Tell a header without a label from a recording's title line, such as "File,run 1"."""
    place = columns.index("path")
    cells = [row[place] for row in below if any(row[place : place + 1])]

    def mostly(pattern: str) -> bool:
        return 2 * sum(bool(re.fullmatch(pattern, cell, re.I)) for cell in cells) > len(cells)

    is_plain_header = len(columns) == 1 or len(set(columns) - {None}) > 1
    return mostly(_FILE_NAME) or (is_plain_header and not mostly(_NUMBERS))


def _manifest(
    header: list[str],
    body: Mapping[int, list[str]],
    exact: Iterable[str] = (),
    *,
    own: bool = False,
    keep_bad_rows: bool = False,
) -> Manifest:
    limits.check_limit("rows", len(body), limits.MAX_MEMBERS)
    body = {
        number: cells
        for number, cells in body.items()
        if any(cells) and cells != header and (any(cells[1:]) or not cells[0].startswith("#"))
    }
    try:
        found = find_columns(header)
    except InputError as error:
        if not keep_bad_rows:
            raise
        bad = (_bad_row(number, cells, header, error) for number, cells in body.items())
        return Manifest(list(bad))
    columns = {
        index: name
        for index, name in found.items()
        if own
        or name not in LAYOUT
        or _fits(name, {"".join(row[index : index + 1]) for row in body.values()})
    }
    rows: list[Row] = []
    for number, cells in body.items():
        try:
            with about(f"Row {number}"):
                if any(cells[len(header) :]):
                    raise InputError(
                        "It has more cells than the header. Put quotes around a cell that holds "
                        "the separator, and write decimals with a point."
                    )
                named = {columns[i]: cell for i, cell in enumerate(cells) if cell and i in columns}
                if rows or not _is_unit_row(named):
                    rows.append(_row(number, named, set(exact)))
        except InputError as error:
            if not keep_bad_rows:
                raise
            rows.append(_bad_row(number, cells, header, error))
    unused = tuple(name for i, name in enumerate(header) if name and i not in columns)
    return Manifest(rows, unused)


def _bad_row(number: int, cells: list[str], header: list[str], problem: InputError) -> Row:
    """Keep the row's path, so that its file is not taken for one without details."""
    named = [index for index, name in enumerate(header) if column_named(name) == "path"]
    place = min(named, key=lambda index: plain_name(header[index]) != "path", default=len(cells))
    # Surplus cells may have pushed the path to the right.
    shifted = cells[place : place + 1 + max(0, len(cells) - len(header))] or [""]
    path = next((cell for cell in shifted if re.fullmatch(_FILE_NAME, cell, re.I)), shifted[0])
    return Row(path, {}, number, problem=problem)


def _fits(name: str, cells: set[str]) -> bool:
    """A column such as start may be the user's own, with dates. Then no cell suits the option."""
    for cell in cells - {""}:
        with suppress(InputError):
            COLUMNS[name].checked(name, cell)
            return True
    return cells <= {""}


def _is_unit_row(cells: dict[str, str]) -> bool:
    return not {"path", "label"} & cells.keys() and not re.search(r"\d", "".join(cells.values()))


def _row(number: int, cells: dict[str, str], exact: set[str]) -> Row:
    """Read a row's filled cells. The numbers in the `exact` columns were not typed by hand."""
    if version := _whole(cells.pop(VERSION_COLUMN, "")):
        FORMAT.check(int(version) if version.isdecimal() else version)
        cells = {column: cell.removeprefix("'") for column, cell in cells.items()}
    if not (path := cells.pop("path", None)):
        raise InputError("It has no path.")
    checksum = cells.pop(CHECKSUM_COLUMN, None)
    values: dict[str, Any] = {
        column: cell
        for column, cell in cells.items()
        if COLUMNS[column].role == "naming"
        or (column.endswith("_column") and cell.lower() == "none")
        or cell.lower() not in ("na", "n/a", "nan", "none")
    }
    for column in values.keys() & (QUANTITY_COLUMNS if version else exact):
        with suppress(InputError):  # The row's metadata will say what is wrong.
            values[column] = quantity(column, cells[column], QUANTITY_COLUMNS[column], trusted=True)
    for column in values.keys() & {"bearing", "time_column", "speed_column", "label_column"}:
        values[column] = _whole(values[column])
    return Row(path, values, number, checksum)


def _whole(cell: str) -> str:
    """pandas writes 6205.0 in a column that has blanks."""
    return re.sub(r"^(\d+)[.,]0*$", r"\1", cell)
