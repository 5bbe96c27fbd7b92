"""Delimited text under any extension. The first lines tell the layout; pandas reads the rest."""

import io
import re
from dataclasses import replace
from itertools import islice
from typing import TextIO

import pandas as pd

from fdcore.core.errors import InputError, SettingName
from fdcore.data import limits
from fdcore.data.metadata import Metadata
from fdcore.data.readers.body import parse_body
from fdcore.data.readers.columns import has_axis
from fdcore.data.readers.dialect import NO_DIGITS, SPACES, Dialect, find_dialect
from fdcore.data.readers.grid import read_across, read_body, runs_across, without_blank_rows
from fdcore.data.readers.layout import HEAD_ROWS, find_layout
from fdcore.data.readers.table import Table
from fdcore.data.spelling import encoding_of

_RUN = 6


def read(data: bytes, given: Metadata) -> Table:
    encoding = given.encoding or encoding_of(data)

    def lines() -> TextIO:
        return io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace")

    head = list(islice(lines(), HEAD_ROWS))
    if not any(map(str.strip, head)):
        raise InputError("The file is empty.")
    dialect = find_dialect(head[given.header_row or 0 :] or head, given.delimiter, given.decimal)
    shapes = "".join(head).translate(NO_DIGITS).split("\n")
    width = _most_cells(list(dict(zip(shapes, head, strict=False)).values()), dialect)
    n_lines = len(head) - sum(map(str.isspace, head))
    # Counting all the lines takes time, so it is left to files where the count can matter.
    if len(head) == HEAD_ROWS and (width > n_lines or len(data) > limits.MAX_SAMPLES):
        n_lines = data.count(b"\n") or data.count(b"\r")
    limits.check_samples(n_lines * width)
    if runs_across(n_lines, width):
        return read_across(map(dialect.split, lines()), dialect.decimal, given)
    rows = [
        dialect.split(line)
        for line in head[: _rows_needed(head, shapes) + 2 * (given.header_row or 0)]
    ]
    layout = find_layout(rows, dialect.decimal, given.header_row)
    if layout is None:
        raise InputError(
            f"It has no columns of numbers in its first {HEAD_ROWS} lines. If it should, give ",
            SettingName("delimiter"), ".",
        )  # fmt: skip
    start = layout.start

    def place(index: int) -> str:
        body = islice(enumerate(lines(), start=1), start, None)
        filled = (number for number, line in body if not _is_skipped(line, dialect))
        return f"row {next(islice(filled, index, None))}"

    unlike = dict(zip(shapes[start:], head[start:], strict=False)).values()
    n_columns = max((len(dialect.split(line)) for line in unlike), default=1)
    if dialect.separator == SPACES and len(layout.names) > n_columns:
        layout = replace(layout, names=_spaced_names(head[layout.header_row], n_columns))
    padded = any(' "' in line for line in unlike)
    body, footer = parse_body(data, encoding, dialect, start, n_columns, padded=padded)
    table = read_body(body, layout, dialect.decimal, place, given)
    # A row of bare separators is a blank line or a lost sample. Only a time column can tell.
    if all(pd.isna(cells).any() for cells in body) and has_axis(table, given):
        body, its_place = without_blank_rows(body, place)
        table = read_body(body, layout, dialect.decimal, its_place, given)
    table.cells_slide = dialect.separator == SPACES
    table.notes += [f"Its closing line was left out: {line[:60]!r}." for line in footer]
    return table


def _rows_needed(head: list[str], shapes: list[str]) -> int:
    """Stop well inside the body, whose lines differ from the last only in their digits."""
    for first in range(0, len(head) - 2 * _RUN, _RUN):
        run = slice(first, first + _RUN)
        if set(shapes[run]) == {shapes[-2]} and f"{shapes[-2]}\n" not in head[run]:
            return 2 * (first + 1) + _RUN
    return len(head)


def _most_cells(head: list[str], dialect: Dialect) -> int:
    """Count the cells in the longest line of numbers, without splitting a huge line."""
    lines = [line for line in head if not re.search(r"[^\W\d]{4}", line[40:400])] or head
    line = max(lines, key=len).strip().rstrip(dialect.separator)
    if dialect.separator == SPACES:
        sample = line[: 10**6]
        return len(sample.split()) * len(line) // max(len(sample), 1)
    return line.count(dialect.separator) + 1


def _spaced_names(header: str, count: int) -> list[str]:
    """Part names that hold spaces themselves. Failing that, only the first is certain."""
    header = header.strip("#% \n")
    words = Dialect(SPACES, ".").split(header)
    splits = (words, re.split(r"\s{2,}|\t", header))
    return next((names for names in splits if len(names) == count), words[:1])


def _is_skipped(line: str, dialect: Dialect) -> bool:
    """Whether pandas takes a line for blank."""
    return not line.strip(" \n" if dialect.separator == "\t" else " \t\n")
