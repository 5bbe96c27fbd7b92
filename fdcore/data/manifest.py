"""The manifest: a CSV file with a row for each recording."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fdcore.core.errors import InputError, about
from fdcore.core.formats import Format
from fdcore.data import limits
from fdcore.data.batch import Member
from fdcore.data.files import File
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
HEAD_BYTES = 2**13
_NUMBERS = r"[-+]?\d*\.?\d+(e[-+]?\d+)?([\s,;].*)?"
_FILE_NAME = r".+\.[a-z]\w+"
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


@dataclass(frozen=True, eq=False)
class Manifest:
    """A member for each row, named by its path as written. A fault costs only its own row.

    One that is not `labelled` only adds details. One with a `problem` could not be read at all.
    """

    file: File
    labelled: bool
    rows: tuple[Member, ...] = ()
    unused_columns: tuple[str, ...] = ()
    problem: InputError | None = None

    @cached_property
    def files(self) -> set[File]:
        """The files of its rows, once those have been looked for."""
        return {row.file for row in self.rows if row.file}


def is_manifest(head: bytes) -> bool:
    """Whether a file that begins with these `HEAD_BYTES` lists other files."""
    # Every recording of a folder passes through here, and few need decoding to be ruled out.
    letters = head[:HEAD_BYTES].translate(None, b"\0").lower()
    with suppress(InputError):
        if b"path" in letters or b"file" in letters:
            return _find_header(_decoded(head[:HEAD_BYTES])) is not None
    return False


def read_manifest(file: File) -> Manifest:
    """Read a file that `is_manifest`."""
    layout = _find_header(_decoded(file.read(HEAD_BYTES)))
    assert layout is not None
    delimiter, skipped, labelled = layout
    try:
        limits.check_limit("bytes", file.size, MAX_MANIFEST_BYTES)
        lines = io.StringIO(_decoded(file.read()), newline="").readlines()
        header, *body = _cells(lines[skipped:], delimiter)
        limits.check_limit("rows", len(body), limits.MAX_MEMBERS)
    except csv.Error as error:
        problem = InputError(f"It is not valid CSV ({error}). Look for an unclosed quote.")
        return Manifest(file, labelled, problem=problem)
    except InputError as error:
        return Manifest(file, labelled, problem=error)
    return Manifest(file, labelled, *_rows(file, header, dict(enumerate(body, start=skipped + 2))))


def manifest_text(table: pd.DataFrame, comments: Iterable[str] = ()) -> str:
    """Return a table as CSV. Text that a spreadsheet would run gets an apostrophe in front."""
    table = table.drop(columns=VERSION_COLUMN, errors="ignore")
    text = io.StringIO()
    # Quoting keeps a cell whole in spreadsheets that split at semicolons too.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow([*map(_guarded, table.columns), VERSION_COLUMN])
    writer.writerows([*map(_guarded, row), FORMAT.version] for row in table.itertuples(index=False))
    writer.writerows([f"# {' '.join(comment.split())}"] for comment in comments)
    return text.getvalue()


def _guarded(cell: object) -> str:
    text = as_text(cell) or ""
    return f"'{text}" if text.startswith((*FORMULA_STARTS, "'")) else text


def _decoded(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace")


def _cells(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return [[cell.replace("\0", "").strip() for cell in row] for row in rows]


def _find_header(text: str) -> tuple[str, int, bool] | None:
    """Return the delimiter, how many lines stand above the header, and whether it has labels."""
    lines, unlabelled = io.StringIO(text, newline="").readlines(), None
    for index, line in enumerate(lines[: MAX_TITLE_LINES + 1]):
        delimiter = delimiter_of(line.strip()) or ","
        columns = [column_named(cell) for cell in line.split(delimiter)]
        if "path" in columns and "label" in columns:
            return delimiter, index, True
        if "path" in columns and _lists_files(columns, _cells(lines[index + 1 :], delimiter)):
            unlabelled = unlabelled or (delimiter, index, False)
    return unlabelled


def _lists_files(columns: list[str | None], below: list[list[str]]) -> bool:
    """Tell a header without a label from a recording's title line, such as "File,run 1"."""
    place = columns.index("path")
    cells = [row[place] for row in below if any(row[place : place + 1])]

    def mostly(pattern: str) -> bool:
        return 2 * sum(bool(re.fullmatch(pattern, cell, re.I)) for cell in cells) > len(cells)

    is_plain_header = len(columns) == 1 or len(set(columns) - {None}) > 1
    return mostly(_FILE_NAME) or (is_plain_header and not mostly(_NUMBERS))


def _rows(
    file: File, header: list[str], body: Mapping[int, list[str]]
) -> tuple[tuple[Member, ...], tuple[str, ...]]:
    """Return the rows, and the columns that mean nothing to fdcore."""
    body = {
        number: cells
        for number, cells in body.items()
        if any(cells) and cells != header and (any(cells[1:]) or not cells[0].startswith("#"))
    }

    def bad_row(number: int, problem: InputError) -> Member:
        name = _path_in(body[number], header) or f"{file.name}, row {number}"
        # It keeps its place in a history, where an unusable last recording must not go unseen.
        cells = dict(zip(map(column_named, header), body[number], strict=False))
        is_aligned = cells.get("path") == name and not any(body[number][len(header) :])
        place = {key: cells.get(key) or None for key in ("asset", "time") if is_aligned}
        return Member(name, None, Metadata.of("manifest", **place), problem, listed_in=file)

    try:
        with about(file.name):
            recognised = find_columns(header)
    except InputError as error:
        return tuple(bad_row(number, error) for number in body), ()
    columns = {
        index: name
        for index, name in recognised.items()
        if name not in LAYOUT
        or _fits(name, {"".join(row[index : index + 1]) for row in body.values()})
    }
    rows: list[Member] = []
    for number, cells in body.items():
        try:
            with about(file.name), about(f"Row {number}"):
                if any(cells[len(header) :]):
                    raise InputError(
                        "It has more cells than the header. Put quotes around a cell that holds "
                        "the separator, and write decimals with a point."
                    )
                named = {columns[i]: cell for i, cell in enumerate(cells) if cell and i in columns}
                if rows or not _is_unit_row(named):
                    rows.append(_row(file, named))
        except InputError as error:
            rows.append(bad_row(number, error))
    return tuple(rows), tuple(name for i, name in enumerate(header) if name and i not in columns)


def _path_in(cells: list[str], header: list[str]) -> str:
    """Find a bad row's path, so that its file is not taken for one without details."""
    named = [index for index, name in enumerate(header) if column_named(name) == "path"]
    place = min(named, key=lambda index: plain_name(header[index]) != "path", default=len(cells))
    # Surplus cells may have pushed the path to the right.
    shifted = cells[place : place + 1 + max(0, len(cells) - len(header))] or [""]
    return next((cell for cell in shifted if re.fullmatch(_FILE_NAME, cell, re.I)), shifted[0])


def _fits(name: str, cells: set[str]) -> bool:
    """A column such as start may be the user's own, with dates. Then no cell suits the option."""
    for cell in cells - {""}:
        with suppress(InputError):
            COLUMNS[name].checked(name, cell)
            return True
    return cells <= {""}


def _is_unit_row(cells: dict[str, str]) -> bool:
    return not {"path", "label"} & cells.keys() and not re.search(r"\d", "".join(cells.values()))


def _row(file: File, cells: dict[str, str]) -> Member:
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
    for column in values.keys() & QUANTITY_COLUMNS if version else ():
        with suppress(InputError):  # A program wrote these, so 12.345 is no thousands.
            values[column] = quantity(column, cells[column], QUANTITY_COLUMNS[column], trusted=True)
    for column in values.keys() & {"bearing", "time_column", "speed_column", "label_column"}:
        values[column] = _whole(values[column])
    return Member(path, None, Metadata.of("manifest", **values), listed_in=file, checksum=checksum)


def _whole(cell: str) -> str:
    """pandas writes 6205.0 in a column that has blanks."""
    return re.sub(r"^(\d+)[.,]0*$", r"\1", cell)
