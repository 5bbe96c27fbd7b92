"""Tables as people lay them out, in text files and sheets alike: titles, header, units, body."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from fdcore.core.errors import InputError
from fdcore.data import limits
from fdcore.data.readers.cells import as_column, kind_of, text_of
from fdcore.data.readers.clocks import MIN_ROWS
from fdcore.data.readers.columns import Column, Place, sort_columns
from fdcore.data.readers.contents import Contents
from fdcore.data.readers.stated import Stated, in_scalars, in_titles
from fdcore.data.readers.variables import MAX_SETTINGS
from fdcore.data.recording import listed

Rows = Sequence[Sequence[object]]

HEAD_ROWS = 500
_UNIT = re.compile(
    r"[(\[].*[)\]]|[mμµunk]?(s|secs?|seconds?|g|v|volts?|a|pa|n|nm|m|hz)|mm?/s(ec)?(\^?2|²)?"
    r"|rpm|1/min|°?c|deg ?c?|-|%|counts?|eu|in/s|ips|min",
    re.I,
)


@dataclass(frozen=True)
class Layout:
    """`start` is the index of the first row of numbers."""

    start: int = 0
    names: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)


def find_layout(head: Rows, decimal: str) -> Layout | None:
    """Find the body from the first rows of a table. None if they hold no numbers."""
    kinds = [[kind_of(cell, decimal) for cell in row] for row in head]
    shapes = [
        frozenset(index for index, kind in enumerate(row) if kind == "number") for row in kinds
    ]
    with_numbers = [shape for shape in shapes if shape]
    if not with_numbers:
        return None
    usual = Counter(reversed(with_numbers[len(with_numbers) // 2 :])).most_common(1)[0][0]
    start = next(index for index, shape in enumerate(shapes) if shape >= usual)
    above = [index for index in range(start) if set(kinds[index]) - {"blank"}]

    def is_header(index: int) -> bool:
        row = kinds[index]
        words = sum(row[column] in ("text", "stamp") for column in usual if column < len(row))
        fits = len(row) > max(usual) and words > 0 and words >= len(usual) - 1
        return fits and not shapes[index] & usual and not states_something(index)

    def states_something(index: int) -> bool:
        return in_titles([_line(head[index])]) != Stated()

    def is_flawed_sample(index: int) -> bool:
        if set(kinds[index]) <= {"number", "missing", "blank"}:
            return len(kinds[index]) > max(usual) or (len(above) > 1 and is_header(above[-2]))
        numbers = len(shapes[index] & usual)
        under_header = len(above) > 1 and is_header(above[-2]) and not states_something(index)
        return numbers > len(usual) / 2 or (numbers > 0 and under_header)

    # A flaw in the first rows must be reported like any other, not skipped as a title.
    while above and is_flawed_sample(above[-1]):
        start = above.pop()
    if _numbers_its_columns(head[start : start + 3]):
        return Layout(start + 1, titles=[_line(head[index]) for index in above])
    headers = [index for index in above[-3:] if is_header(index)]
    rows = [[text_of(cell).lstrip("#% ") for cell in head[index]] for index in headers]
    has_units = len(rows) > 1 and all(_UNIT.fullmatch(cell) for cell in rows[-1] if cell)
    units = rows.pop() if has_units else []
    used = headers[-2:] if has_units else headers[-1:]
    titles = [_line(head[index]) for index in above if index not in used]
    return Layout(start, rows[-1] if rows else [], units, titles)


def runs_across(n_rows: int, width: int) -> bool:
    """Whether signals lie in rows. A recording has more samples than channels."""
    return width > n_rows and width >= MIN_ROWS


def read_body(
    body: pd.DataFrame, layout: Layout, decimal: str, place: Place, outer: Stated | None = None
) -> Contents:
    """Read the cells under the header, whose columns are numbered from 0."""
    limits.check_limit("columns", body.shape[1], limits.MAX_CHANNELS)
    names, units = dict(enumerate(layout.names)), dict(enumerate(layout.units))
    series = [
        (names.get(index, ""), units.get(index, ""), body.iloc[:, index])
        for index in range(body.shape[1])
    ]
    return _read_series(series, layout.titles, decimal, place, outer)


def read_across(rows: Rows, decimal: str, outer: Stated | None = None) -> Contents:
    """Read a table with a signal in each row, perhaps behind a name and a unit."""
    series, titles = [], []
    for row in rows:
        if sum(text_of(cell) != "" for cell in row[: 4 * MIN_ROWS]) < MIN_ROWS:
            titles.append(_line(row))
            continue
        words = next((i for i in range(2) if kind_of(row[i], decimal) != "text"), 2)
        name, unit = [*map(text_of, row[:words]), "", ""][:2]
        series.append((name, unit, pd.Series(row[words:], dtype=object), words))
    limits.check_limit("signals in rows", len(series), limits.MAX_CHANNELS)
    offset = max((words for *_, words in series), default=0)
    # The corner above a column of names is blank.
    lined_up = [
        (name, unit, cells[offset:] if not words and not text_of(cells[0]) else cells)
        for name, unit, cells, words in series
    ]
    contents = _read_series(
        lined_up, titles, decimal, lambda index: f"column {index + offset + 1}", outer
    )
    contents.notes.append("Each row was read as a signal, since there are more columns than rows.")
    return contents


def _read_series(
    series: list[tuple[str, str, pd.Series]],
    titles: list[str],
    decimal: str,
    place: Place,
    outer: Stated | None,
) -> Contents:
    columns, words = [], []
    for name, unit, cells in series:
        if (column := as_column(name, unit, cells, decimal)) is not None:
            columns.append(column)
        elif name and cells.notna().any():
            words.append(name)
    lengths = [_filled_length(column) for column in columns]
    longest = max(lengths, default=0)
    kept, settings = [], {}
    for column, length in zip(columns, lengths, strict=True):
        numbers = np.isfinite(column.values)
        if numbers.sum() <= min(MAX_SETTINGS, longest / 10):
            if (
                not column.name
                and not words
                and column is columns[-1]
                and len(kept) + 1 == len(series)
            ):
                raise InputError(
                    f"There are more cells in {place(int(numbers.argmax()))} than in the others."
                )
            settings[column.name] = float(column.values[numbers.argmax()])
        else:
            # A few missing cells at the end are a gap; many mean a shorter recording.
            shorter = length < longest - MAX_SETTINGS
            kept.append(replace(column, values=column.values[: length if shorter else longest]))
    stated = in_titles(titles).within(in_scalars(settings)).within(outer or Stated())
    contents = sort_columns(kept, stated, place)
    if words:
        contents.notes.append(f"These hold text, not signals: {listed(words)}.")
    if titles:
        contents.notes.append(f"Title rows above the numbers: {len(titles)}.")
    return contents


def _filled_length(column: Column) -> int:
    """Count up to the last number, or up to a first flaw that is more than a blank."""
    finite = np.isfinite(column.values)
    if finite[-1] or column.bad_cell != "":
        return len(finite)
    return len(finite) - int(finite[::-1].argmax())


def _numbers_its_columns(rows: Rows) -> bool:
    """Whether the first row is the 0, 1, 2 that pandas writes above unnamed columns."""
    first = [text_of(cell) for cell in rows[0]]
    under_corner = first[:1] == [""]
    labels = [cell.removesuffix(".0") for cell in first[under_corner:]]
    counts = labels == [str(index) for index in range(len(labels))]
    # Two cells could as well be a time of 0 and a sample of 1.
    return counts and (len(labels) > 2 or (under_corner and len(rows) > 1))


def _line(row: Sequence[object]) -> str:
    return "\t".join(text_of(cell).removesuffix(".0") for cell in row)
