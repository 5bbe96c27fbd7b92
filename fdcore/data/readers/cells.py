"""What a cell holds, and how a column of cells becomes numbers."""

import datetime
import re
from contextlib import suppress
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from fdcore.core.checks import Floats
from fdcore.data.readers.table import Column

Cells: TypeAlias = np.ndarray | pd.Series
Kind = Literal["blank", "number", "missing", "stamp", "text"]

_NUMBERS = {
    decimal: re.compile(
        rf"[-+−]?(?:(?:[1-9]\d{{0,2}}(?:[{group} '’\xa0\u202f]\d{{3}})+|\d+)(?:[{decimal}]\d*)?"
        rf"|[{decimal}]\d+)(?:[eEdD][-+−]?\d+)?"
    )
    for decimal, group in ((".", ","), (",", "."))
}
_MISSING = re.compile(r"[-+]?(nan|inf|infinity)|n/?a|null|none|#(n/a|\w+(/0)?[!?])", re.I)
_STAMP = r"(?:^|[ T_])(?:(\d{1,2}):)?(\d{1,2}):(\d\d(?:[.,]\d+)?)"
_WITH_UNIT = (
    r"[-+−]?\d*[.,]?\d+\s*[^\d\s:-]{1,6}|[A-Za-z]\w*[:=] ?[-+]?\d*[.,]?\d+|\d+[,;|]-?\d*\.\d+"
)
_MONTH_OR_DAY = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)"
_HALF_DAY = 12 * 3600
_SAMPLE = 200
_BLOCK = 20_000  # Cells that are Python objects at one time.


def kind_of(cell: object, decimal: str) -> Kind:
    if isinstance(cell, str) and _NUMBERS[decimal].fullmatch(cell):  # Nearly every cell.
        return "number"
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta):
        return "stamp"
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return "number"
    text = text_of(cell)
    if not text:
        return "blank"
    if _NUMBERS[decimal].fullmatch(text):
        return "number"
    if _MISSING.fullmatch(text):
        return "missing"
    is_stamp = re.match(rf"\d|{_MONTH_OR_DAY}\b", text) and re.search(_STAMP, text)
    return "stamp" if is_stamp else "text"


def text_of(cell: object) -> str:
    return "" if cell is None else str(cell).strip()


def as_column(name: str, unit: str, cells: Cells, decimal: str) -> Column | None:
    """Return a column's numbers, or None if it holds words or nothing."""
    if cells.dtype.kind in "iuf":
        values = np.asarray(cells)
        blanks = np.isnan(values)
        written = pd.Series(values, copy=False) if blanks.any() else None
        return None if blanks.all() else Column(name, values, unit, cells=written)
    cells = pd.Series(cells)
    if cells.dtype.kind in "mM":
        seconds = (cells - cells.min()).dt.total_seconds()
        return Column(name, seconds.to_numpy(np.float64), "s", is_stamp=True, cells=cells)
    if decimal == ".":
        with suppress(ValueError, TypeError):
            float(cells.iloc[0] if len(cells) else "")  # Spares a long column of words the list.
            values = np.array(cells.tolist(), dtype=np.float64)
            if np.isfinite(values).all() and cells.dtype.kind != "b":
                return Column(name, values, unit)
    filled = np.flatnonzero(cells.notna())
    sample = _texts(cells.iloc[filled[:: max(1, len(filled) // _SAMPLE)]])
    sample = sample[sample != ""]
    # MATLAB writes a timetable's times as "0.001 sec".
    if len(sample) and sample.str.endswith(" sec").all():
        return as_column(name, "s", _texts(cells).str.removesuffix(" sec"), decimal)
    kinds = pd.Series([kind_of(cell, decimal) for cell in sample], dtype=object)
    either_mark = [kind_of(cell, "." if decimal == "," else ",") == "number" for cell in sample]
    numeric = kinds.isin(["number", "missing"]) | np.array(either_mark, dtype=bool)
    is_stamp = (kinds == "stamp").mean() > 0.5
    # Numbers with a unit or name stuck to each are a signal to repair, not words to pass over.
    with_units = sample.str.fullmatch(_WITH_UNIT).any() and sample.nunique() > len(sample) / 4
    if not (is_stamp or with_units or numeric.mean() > 0.1):
        return None
    blocks = (cells.iloc[first : first + _BLOCK] for first in range(0, len(cells), _BLOCK))
    values = np.concatenate(
        [_time_of_day(block) if is_stamp else _numbers(block, decimal) for block in blocks]
    )
    if is_stamp:  # Past midnight, or past noon on a clock of twelve hours.
        wraps = np.nan_to_num(np.round(np.diff(values, prepend=values[0]) / _HALF_DAY))
        values -= _HALF_DAY * np.cumsum(wraps)
    written = None if np.isfinite(values).all() else cells
    return Column(name, values, "s" if is_stamp else unit, is_stamp=is_stamp, cells=written)


def _texts(cells: pd.Series) -> pd.Series:
    return cells.astype("string").fillna("").str.strip()


def _numbers(cells: pd.Series, decimal: str) -> Floats:
    def number(cell: object, text: str) -> float:
        if isinstance(cell, float):
            return cell
        if not _NUMBERS[decimal].fullmatch(text):
            return np.nan
        return float(text.translate(spelling))

    group = "," if decimal == "." else "."
    spelling = str.maketrans(f"{decimal}−dD", ".-ee", f"{group} '’\xa0\u202f")
    return np.array(list(map(number, cells.tolist(), _texts(cells).tolist())), dtype=np.float64)


def _time_of_day(cells: pd.Series) -> Floats:
    """Read the time of day alone: the date adds nothing to a rate, and 01/02 is ambiguous."""
    stamps = _texts(cells)
    # A sheet gives the stamp at midnight as a bare date.
    parts = stamps.mask(stamps.str.fullmatch(r"\d{4}-\d\d-\d\d"), "0:00:00").str.extract(_STAMP)
    hours, minutes, seconds = (
        parts[index].str.replace(",", ".").astype("Float64").to_numpy(np.float64, na_value=np.nan)
        for index in range(3)
    )
    return np.nan_to_num(hours) * 3600 + minutes * 60 + seconds
