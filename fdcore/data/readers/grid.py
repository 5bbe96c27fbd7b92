"""Reading a grid of cells as a table, for text files and sheets alike."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fdcore.core.display import listed
from fdcore.core.errors import InputError, SettingName
from fdcore.data import limits
from fdcore.data.metadata import Metadata
from fdcore.data.readers.cells import Cells, as_column, kind_of, text_of
from fdcore.data.readers.columns import has_axis
from fdcore.data.readers.contents import WindowsError
from fdcore.data.readers.header import Header, in_scalars, in_titles
from fdcore.data.readers.layout import Layout, as_line, numbered_header
from fdcore.data.readers.table import LABEL, MAX_SETTINGS, Column, Place, Table, is_time_name
from fdcore.data.readers.timing import MIN_ROWS
from fdcore.data.spelling import folded, plain_name

MIN_WINDOW = 64
_SENSOR = re.compile(r"(sensor|channel|axis|variable|signal)(id|name|type)?")
_MAX_SENSORS = 16
Series = tuple[str, str, Cells]  # Name, unit and cells.


def runs_across(n_rows: int, width: int) -> bool:
    """Whether signals lie in rows. A recording has more samples than channels."""
    return width > n_rows and width >= MIN_ROWS


def read_body(
    body: list[Cells], layout: Layout, decimal: str, place: Place, given: Metadata
) -> Table:
    """Read the cells under the header."""
    # A header that numbers the samples of windows passes for the first row of numbers.
    header = layout.names or [cell for cells in body for cell in cells[:1]]
    if len(body) > MIN_WINDOW and _heads_windows(header, given.label_column):
        raise WindowsError()
    limits.check_limit("columns", len(body), limits.MAX_CHANNELS)
    names, units = dict(enumerate(layout.names)), dict(enumerate(layout.units))
    series = ((names.get(i, ""), units.get(i, ""), cells) for i, cells in enumerate(body))
    return _read_series(series, layout.titles, decimal, place, given)


def more_cells_error(place: str) -> InputError:
    return InputError(
        f"There are more cells in {place} than in the others. Repair it, or if it is the last "
        "row above the samples, give it as ", SettingName("header_row"), ".",
    )  # fmt: skip


def without_blank_rows(body: list[Cells], place: Place) -> tuple[list[Cells], Place]:
    """Drop the rows that are empty from end to end, and keep the numbering of the rest."""
    kept = np.flatnonzero(np.any([pd.notna(cells) for cells in body], axis=0))
    return [cells.take(kept) for cells in body], lambda index: place(int(kept[index]))


def read_across(rows: Iterable[Sequence[object]], decimal: str, given: Metadata) -> Table:
    """Read a table with a signal in each row, perhaps behind a name and a unit."""
    titles: list[str] = []
    offsets: list[int] = []

    def series() -> Iterator[Series]:
        for row in rows:
            if sum(text_of(cell) != "" for cell in row[: 4 * MIN_ROWS]) < MIN_ROWS:
                titles.extend([as_line(row)] if as_line(row).strip() else [])
                continue
            if not offsets and _heads_windows(row, given.label_column):
                raise WindowsError()
            if re.search(r"[,;|]-?\d*\.\d+$", text_of(row[0])):
                raise InputError(f"It has two kinds of separator, as {row[0]!r} shows. Use one.")
            kinds = [kind_of(cell, decimal) for cell in row[:2]]
            words = next((index for index, kind in enumerate(kinds) if kind != "text"), 2)
            name, unit = [*map(text_of, row[:words]), "", ""][:2]
            # The corner above a column of names is blank.
            in_corner = not offsets and bool(numbered_header(row, decimal))
            offsets.append(int(kinds[0] != "number") if in_corner else words)
            limits.check_limit("signals in rows or more", len(offsets), limits.MAX_CHANNELS)
            yield name, unit, pd.Series(row[offsets[-1] :], dtype=object)

    def place(index: int) -> str:
        return f"column {index + max(offsets) + 1}"

    table = _read_series(series(), titles, decimal, place, given)
    table.notes.append("Each row was read as a signal, since there are more columns than rows.")
    return table


def _heads_windows(row: Sequence[object], label: str | None) -> bool:
    return any(_is_label(text_of(cell), label) for cell in (*row[:3], *row[-3:]))


def _is_label(name: str, chosen: str | None) -> bool:
    if chosen:
        return name.casefold() == chosen.casefold()
    return bool(LABEL.fullmatch(plain_name(name)))


def _read_series(
    series: Iterable[Series], titles: list[str], decimal: str, place: Place, given: Metadata
) -> Table:
    columns: list[Column] = []
    empty: list[Column] = []
    unused = []
    for name, unit, cells in series:
        if (column := as_column(name, unit, cells, decimal)) is not None:
            # An empty channel keeps its place, or the later ones would take its index.
            columns += [*empty, column]
            empty.clear()
        elif name and not is_time_name(name) and pd.isna(cells).all():
            empty.append(Column(name, np.full(len(cells), np.nan), cells=pd.Series(cells)))
        elif _is_label(name, given.label_column):
            codes, labels = pd.Series(cells).ffill().bfill().factorize()
            classes, _ = labels.map(lambda label: folded(text_of(label))).factorize()
            columns.append(Column(name, classes[codes]))
        elif pd.notna(cells).any():
            if pd.notna(cells).all():
                _check_one_sensor(name, pd.factorize(cells)[0], place)
            unused.append(name or "an unnamed column")
    longest = max(map(_filled_length, columns), default=0)
    stated = in_titles(titles)
    kept: list[Column] = []
    surplus: list[int] = []  # The rows that have more cells than the others.
    for column in columns:
        if column.cells is None and len(column.values) == longest:
            kept.append(column)
            continue
        numbers = np.isfinite(column.values)
        if 0 < np.count_nonzero(numbers) <= min(MAX_SETTINGS, longest / 10):
            first = int(numbers.argmax())
            if (setting := in_scalars({column.name: column.values[first]})) != Header():
                stated = stated.within(setting)
                continue
            if not column.name and unused:  # Notes beside the table.
                continue
            if not column.name and kept:
                surplus += np.flatnonzero(numbers).tolist()
                continue
        # A few missing cells at the end are a gap; many mean a shorter recording.
        length = _filled_length(column)
        length = length if length < longest - MAX_SETTINGS else longest
        kept.append(replace(column, values=column.values[:length]))
    table = Table(kept, stated, place=place)
    # Some loggers end their first row with settings. Elsewhere, a cell has slipped in.
    if any(surplus) or (surplus and not has_axis(table, given)):
        raise more_cells_error(place(max(surplus)))
    if surplus:
        table.notes.append(f"The extra cells at the end of {place(0)} were left out.")
    if unused := unused + [column.name for column in empty]:
        table.notes.append(f"These hold no signal: {listed(unused)}.")
    if titles:
        table.notes.append(f"Title rows above the numbers: {len(titles)}.")
    return table


def _check_one_sensor(name: str, values: np.ndarray, place: Place) -> None:
    """Refuse a table whose column of tags shows it to be several sensors in one."""
    changes = np.flatnonzero(values[1:] != values[:-1])
    takes_turns = (
        changes.size > 0.9 * len(values) > 2 * _MAX_SENSORS
        and len(set(values[:1000])) <= _MAX_SENSORS
    )
    if changes.size and (takes_turns or _SENSOR.fullmatch(plain_name(name))):
        raise InputError(
            f"Its rows seem to belong to several sensors: {name or 'a column of words'} changes "
            f"in {place(changes[0] + 1)}. Give each sensor a column or a file of its own."
        )


def _filled_length(column: Column) -> int:
    """Count up to the last number, or up to a first flaw that is more than a blank."""
    if column.cells is None or column.text_at(int(np.isfinite(column.values).argmin())):
        return len(column.values)
    return len(column.values) - int(np.isfinite(column.values[::-1]).argmax())
