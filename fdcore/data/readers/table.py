"""The tables that every format is read into, and what a column's name and unit say of it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from fdcore.data.readers.header import RPM, Header
from fdcore.data.spelling import as_text, folded, plain_name
from fdcore.data.units import SECONDS, unit_named

# Names the row with an index as the file's owner would count it.
Place = Callable[[int], str]

# Beside a long signal, this few numbers are a list of settings.
MAX_SETTINGS = 16
LABEL = re.compile(r"labels?|class(es)?|target|fault(type)?|condition|specimen|标签|类别")
COUNTER = re.compile(
    r"(sample|row|point)?(index|idx|no|nr|num|number|id|counter)|row|unnamed0|indexlevel0|序号"
    r"|(seq|sequence|packet)(no|nr|num|number|id|counter)?"
    r"|date(time)?|datum|year|month|day|hours?|min(ute)?s?|(micro|milli)?sec(ond)?s?"
)
_TIME = re.compile(
    r"(?:(?:rel|relative|elapsed|abs|absolute|sample|unix)?time(?:s|stamps?|vec|vector|axis)??"
    rf"|t|elapsed|zeit|temps|tiempo|tempo|时间|xvalue)(?:in)?({'|'.join(SECONDS)})?"
)
# A number before the unit, as in x_1500rpm, says at what speed a signal was taken.
_SPEED = re.compile(r"\D*rpm\d?|转速|drehzahl")
_FREQUENCY = re.compile(r"f?k?hz|(freq(uency|uenz)?|fréquence|frecuencia|频率)(k?hz)?")
_BRACKETS = re.compile(r"[(\[](?!\d+\])([^)\]]*)[)\]]")  # x[0] is a matrix's column.
# What instruments write for a reading that is out of range.
_OVERLOAD = 9.8e37


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, with NaN where a cell held none."""

    name: str
    values: np.ndarray
    unit: str = ""
    role: str = ""  # "signal" or "time", where the format or the user says so.
    is_stamp: bool = False  # Dates or times of day, turned into seconds.
    cells: Any = None  # A pandas Series of what was written, kept if any cell is no number.
    stated: Header = field(default_factory=Header)  # What holds for this column alone.
    alias: str = ""  # Another name by which it can be chosen.

    @cached_property
    def is_time(self) -> bool:
        return self.is_stamp or self.role == "time" or is_time_name(self.name)

    @property
    def is_counter(self) -> bool:
        return bool(COUNTER.fullmatch(plain_name(self.name)))

    @cached_property
    def is_speed(self) -> bool:
        return bool(RPM.keys() & self.written_units or _SPEED.fullmatch(plain_name(self.name)))

    @property
    def is_frequency(self) -> bool:
        return any(map(_FREQUENCY.fullmatch, map(plain_name, [self.name, *self.written_units])))

    @cached_property
    def written_units(self) -> list[str]:
        """What stands in its unit row and between the brackets of its name."""
        texts = [folded(self.unit), *_BRACKETS.findall(folded(self.name))]
        return [unit for text in texts if (unit := text.strip("()[] -"))]

    @property
    def signal_unit(self) -> str:
        """Its unit in one spelling, or "" if it names none that is known."""
        return next(filter(None, map(unit_named, self.written_units)), "")

    @cached_property
    def seconds(self) -> float | None:
        """The size of the one unit of time that it names, as in "Time [ms] - Plot 0" or timeMs."""
        # The s in "[10^-3 s]" is no second.
        units = [unit for unit in self.written_units if not re.search(r"[\d/]", unit)]
        words = re.split(r"[\W_]+", " ".join([*units, _BRACKETS.sub(" ", folded(self.name))]))
        sizes = {SECONDS[word] for word in words if word in SECONDS}
        if len(sizes) == 1:
            return sizes.pop()
        joined = _TIME.fullmatch(plain_name(self.name))
        return SECONDS.get(joined[1]) if joined and not is_bare_stamp_name(self.name) else None

    def text_at(self, index: int) -> str:
        is_number = self.cells is None or np.isfinite(self.values[index])
        return str(self.values[index]) if is_number else as_text(self.cells.iloc[index]) or ""

    def first_gap(self, name: str, rows: range, place: Place) -> str:
        """Describe the first of `rows` that holds no usable number, or return ""."""
        values = self.values[rows.start : rows.stop]
        if -_OVERLOAD < float(values.min(initial=0)) <= float(values.max(initial=0)) < _OVERLOAD:
            return ""
        index = rows[(np.abs(values.astype(np.float64)) < _OVERLOAD).argmin()]
        cell = self.text_at(index)
        flaw = f"holds {cell[:40]!r}, which is not a usable number," if cell else "has no value"
        return f"{name} {flaw} in {place(index)}. Repair it, or trim with start or stop."


def sample_place(index: int) -> str:
    return f"row {index + 1}"


@dataclass(eq=False)
class Table:
    """Columns, what the file `stated` of them, and inner `parts` such as sheets or structs."""

    columns: list[Column] = field(default_factory=list)
    stated: Header = field(default_factory=Header)
    notes: list[str] = field(default_factory=list)
    parts: list[Table] = field(default_factory=list)
    name: str = ""
    place: Place = sample_place
    cells_slide: bool = False  # Only spaces part its cells, so a missing one shifts the others.


def is_time_name(name: str) -> bool:
    # Simulink writes tout, and Tout is an outlet's temperature.
    return name == "tout" or bool(_TIME.fullmatch(plain_name(name)))


def is_bare_stamp_name(name: str) -> bool:
    """Whether a name is ts, short for time stamp, which unlike t (s) gives no unit."""
    return name.strip().casefold() == "ts"
