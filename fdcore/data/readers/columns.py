"""Sorting a table's columns into signals, clocks and the rest. Every format ends here."""

from dataclasses import replace

import numpy as np

from fdcore.core.display import listed
from fdcore.core.errors import InputError
from fdcore.data.metadata import Metadata
from fdcore.data.readers.axes import TimeBase
from fdcore.data.readers.contents import CHOSEN_ROLES, Contents, joined
from fdcore.data.readers.header import Header, in_scalars, is_rate_name
from fdcore.data.readers.table import LABEL, Column, Table, is_bare_stamp_name
from fdcore.data.readers.timing import is_ramp, looks_like_axis, mostly_rises, split_clock
from fdcore.data.spelling import plain_name

_AXES = ("time", "index")


def sort_table(table: Table, given: Metadata) -> Contents:
    """Turn a table and its parts into channels, each with its role, its rows and its rate."""
    parts = [(part.name, sort_table(part, given)) for part in table.parts]
    contents = joined([("", _sort_columns(table, given)), *parts])
    contents.notes += table.notes
    return contents


def has_axis(table: Table, given: Metadata) -> bool:
    """Whether a time or index column can vouch that no row is lost."""
    roles = _names_and_roles(table.columns, given)[1]
    return any(role in _AXES and mostly_rises(column.values) for column, role in roles.items())


def _sort_columns(table: Table, given: Metadata) -> Contents:
    names, roles = _names_and_roles(table.columns, given)
    axes = [column for column, role in roles.items() if role in _AXES]
    if any(axis.is_frequency for axis in axes):
        return Contents(notes=["It runs along frequency, so it is a spectrum, not a time record."])
    if given.time_column:
        axes = [replace(axis, role="time") for axis in axes]
    stated = table.stated
    for column in (column for column, role in roles.items() if role == "rate"):
        stated = stated.within(in_scalars({column.name: float(column.values[0])}))
    if len({len(axis.values) for axis in axes}) > 1:  # No one rate can hold for all of them.
        stated = replace(stated, gives_way=True)
    bases: dict[tuple[int, Header], TimeBase] = {}
    for column in roles:
        if roles[column] == "signal" and _clock(column) not in bases:
            its_axes = [axis for axis in axes if _clock(axis) == _clock(column)]
            rows, header = range(len(column.values)), column.stated.within(stated)
            bases[_clock(column)] = TimeBase(rows, header, table.place, given, its_axes)
    contents = Contents(notes=[*stated.notes], rpm=stated.rpm)
    contents.notes += [note for base in bases.values() for note in base.notes]
    for column, role in roles.items():
        base = bases.get(_clock(column)) or TimeBase(range(len(column.values)), stated, table.place)
        channel = base.channel(column, names[column], role)
        (contents.channels if role == "signal" else contents.others).append(channel)
        if role == "speed" and not channel.problem and channel.samples.mean() > 0:
            contents.rpm = float(channel.samples.mean())
        elif role == "label" and (changes := np.flatnonzero(np.diff(channel.samples))).size:
            raise InputError(
                f"Its {channel.name} changes in {table.place(base.rows[changes[0] + 1])}, but a "
                "file has one label. List it once for each, with start and stop, or split it."
            )
        if table.cells_slide and column.cells is not None and column.cells.iloc[base.rows].hasnans:
            raise InputError(channel.problem)
    if contents.others:
        taken = listed([f"{other.name} ({other.role})" for other in contents.others])
        contents.notes.append(f"Not taken as signals: {taken}.")
    return contents


def _clock(column: Column) -> tuple[int, Header]:
    """Columns share their times if they have one length and state one rate."""
    return len(column.values), column.stated


def _names_and_roles(
    columns: list[Column], given: Metadata
) -> tuple[dict[Column, str], dict[Column, str]]:
    """Names come before the user's roles, so that a role does not renumber the channels."""
    if len(columns) > 4 and (clock := split_clock([c.values for c in columns[:4]])) is not None:
        columns = [Column("columns 0 to 3", clock, "s", is_stamp=True), *columns[4:]]
    undeclared = [column for column in columns if column.role != "signal"]
    axes = _axes(undeclared)
    roles = {column: column.role or _role(column, axes) for column in columns}
    signals = [column for column in columns if roles[column] == "signal"]
    unnamed = {column: f"channel {index}" for index, column in enumerate(signals)}
    names = {
        column: column.name or unnamed.get(column, f"column {index}")
        for index, column in enumerate(columns)
    }
    for option, role in CHOSEN_ROLES.items():
        if wanted := (getattr(given, option) or "").casefold():
            replaced = _AXES if role == "time" else (role,)
            for index, column in enumerate(undeclared):
                name = names[column].casefold()
                if wanted in (name, str(index)) or wanted.endswith(f"/{name}"):
                    roles[column] = role
                elif roles[column] in replaced:
                    roles[column] = "unused"
    return names, roles


def _role(column: Column, axes: list[Column]) -> str:
    name, values = plain_name(column.name), column.values
    if column in axes:
        return "index" if column.is_counter and not column.is_stamp else "time"
    if is_rate_name(name) and values[0] > 0 and np.all(values == values[0]):
        return "rate"
    # A pulse train named rpm stays a channel.
    if column.is_speed and values.mean() > max(10, 5 * values.std()):
        return "speed"
    if LABEL.fullmatch(name) and np.all(values == np.round(values)):
        return "label"
    # MATLAB's logical vectors arrive as bytes.
    return "flag" if values.dtype == np.uint8 and values.max() <= 1 else "signal"


def _axes(columns: list[Column]) -> list[Column]:
    def by_name(column: Column) -> bool:
        if column.is_stamp or column.role == "time" or column.is_counter:
            return True
        # A column named T may well be a temperature or a torque.
        is_certain = len(plain_name(column.name)) > 3 or is_bare_stamp_name(column.name)
        if column.is_time and (is_certain or mostly_rises(column.values)):
            return True
        return bool(column.seconds) and (is_ramp(column.values) or mostly_rises(column.values))

    def by_values(column: Column) -> bool:
        leads = column is columns[0]
        climbs = looks_like_axis(column.values, leading=leads) or (leads and is_ramp(column.values))
        return climbs and not column.is_speed

    named = [column for column in columns if by_name(column)]
    axes = [column for column in columns if column in named or by_values(column)]
    return axes if len(axes) < len(columns) else named
