"""A manifest's columns, and the headers that stand for them."""

import difflib

from fdcore.core.errors import InputError
from fdcore.data.metadata import COLUMNS, RPM_UNITS, ManifestColumn
from fdcore.data.spelling import plain_name

VERSION_COLUMN = "manifest_version"
CHECKSUM_COLUMN = "file_checksum"  # It tells apart files that had one name.
_PATH = ManifestColumn(
    "naming", "File", "Its file.", spellings="file filename filepath", lookalikes=""
)
MANIFEST_COLUMNS = {"path": _PATH, **COLUMNS}
NUMBER_COLUMNS = {name: fact.units for name, fact in COLUMNS.items() if fact.units is not None}
# A speed is a number or a range, so tables and forms keep it as text.
QUANTITY_COLUMNS = {**NUMBER_COLUMNS, "rpm": RPM_UNITS}
_SPELLINGS = {plain_name(name): name for name in (VERSION_COLUMN, CHECKSUM_COLUMN)} | {
    spelling: name
    for name, column in MANIFEST_COLUMNS.items()
    for spelling in (plain_name(name), *column.spellings.split())
}


def column_named(name: str) -> str | None:
    return _SPELLINGS.get(plain_name(name))


def find_columns(header: list[str]) -> dict[int, str]:
    """Return the column at each position. A near miss is an error, since it would be lost."""
    columns: dict[int, str] = {}
    for index, name in enumerate(header):
        # A column under its own name wins over a synonym, such as path beside filename.
        column = column_named(name)
        if column and (
            plain_name(column) == plain_name(name)
            or plain_name(column) not in map(plain_name, header)
        ):
            if column in columns.values():
                raise InputError(f"Two columns give the {column}. Remove one.")
            columns[index] = column
    absent = {
        name: column.lookalikes.split()
        for name, column in MANIFEST_COLUMNS.items()
        if column.lookalikes is not None and name not in columns.values()
    }
    for index, name in enumerate(header):
        if index not in columns:
            _check_unused(name, absent)
    return columns


def _check_unused(name: str, absent: dict[str, list[str]]) -> None:
    plain = plain_name(name)
    if plain in ("split", "subset", "fold"):
        raise InputError(
            f"The column {name!r} would not be obeyed. Put the test recordings in a manifest of "
            f"their own and give that as the test set, or rename the column to 'note {name}'."
        )
    for column in () if plain.startswith("note") else absent:
        likeness = difflib.SequenceMatcher(None, plain, plain_name(column)).ratio()
        close = likeness >= 0.75 or sorted(plain) == sorted(column) or plain_name(column) in plain
        if close or plain in absent[column]:
            raise InputError(
                f"There is no manifest column {name!r}. Rename it to {column} if it means that, "
                f"or to 'note {name}' to have it passed over."
            )
