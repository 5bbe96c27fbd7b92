"""A manifest's columns, and the headers that stand for them."""

import difflib
from dataclasses import dataclass, fields
from typing import Any

from fdcore.core.errors import InputError
from fdcore.data.readers.spelling import plain_name
from fdcore.data.recording import ChannelChoice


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


VERSION_COLUMN = "manifest_version"
COLUMNS = tuple(column.name for column in fields(Row))
NAMING_COLUMNS = ("path", "label", "condition", "specimen")
NUMBER_UNITS: dict[str, dict[str, float]] = {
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
