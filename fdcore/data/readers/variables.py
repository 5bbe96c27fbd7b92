"""Finding the signals among named variables and nested structs, as in MAT and NPZ files."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fdcore.data import limits
from fdcore.data.readers.header import Header, in_scalars, time_unit_in
from fdcore.data.readers.table import MAX_SETTINGS, Column, Table
from fdcore.data.readers.timing import looks_like_axis
from fdcore.data.units import unit_named


class _Struct:
    """Variables, sorted into texts, numeric arrays and inner structs."""

    def __init__(self, variables: Mapping[str, Any]) -> None:
        self.texts: dict[str, str] = {}
        self.arrays: dict[str, np.ndarray] = {}
        self.inner: dict[str, _Struct] = {}
        for name, value in variables.items():
            self._add(name, value)
        self.scalars = {name: float(a.item()) for name, a in self.arrays.items() if a.size == 1}
        sides = [side for array in self.arrays.values() for side in array.shape]
        self.longest: int = max([0, *sides, *(struct.longest for struct in self.inner.values())])

    def _add(self, name: str, value: Any) -> None:
        if type(value).__name__ in ("MatlabOpaque", "MatlabFunction"):
            return  # Their numbers are MATLAB's own bookkeeping.
        if isinstance(value, np.ndarray) and value.dtype.names:
            value = {field: value[field] for field in value.dtype.names}
        if isinstance(value, Mapping):
            # In an array of structs, as in the Paderborn files, a field tells each one's name.
            title = value.get("Name", value.get("name")) if name.endswith("]") else None
            self.inner[f"{name} {title}" if isinstance(title, str) else name] = _Struct(value)
        elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
            for index, cell in enumerate(value if isinstance(value, list) else value.ravel()):
                self._add(f"{name}[{index}]", cell)
        elif (array := np.squeeze(value)).dtype.kind in ("iufcmM" if array.size > 1 else "iuf"):
            self.arrays[name] = array
        elif array.dtype.kind == "U" and array.size == 1:
            self.texts[name.lower()] = str(array)

    def unit_of(self, name: str) -> str:
        """Return the unit that it gives for one variable, or for all."""
        keys = (f"{name.lower()}_unit", f"{name.lower()}_units", "unit", "units")
        return next(filter(None, map(self.texts.get, keys)), "")

    def lone_clock(self, name: str) -> Column | None:
        """Return its times, if it holds nothing else of any length."""
        long = [array for array in self.arrays.values() if array.size > MAX_SETTINGS]
        if len(long) != 1 or any(struct.longest > MAX_SETTINGS for struct in self.inner.values()):
            return None
        is_clock = long[0].ndim == 1 and long[0].dtype.kind == "f" and looks_like_axis(long[0])
        return Column(name, long[0], self.unit_of(""), "time") if is_clock else None


def read_variables(variables: Mapping[str, Any]) -> Table:
    struct = _Struct(variables)
    return _table("", struct, Header(), struct.longest, [])


def _table(title: str, struct: _Struct, outer: Header, longest: int, times: list[Column]) -> Table:
    """Read a struct, given what the structs around it state and the `times` that they hold."""
    settings: dict[str, float] = {}
    for inner in struct.inner.values():  # One without signals describes the signals beside it.
        settings |= inner.scalars if inner.longest <= MAX_SETTINGS else {}
    texts = "\n".join(f"{name}={text}" for name, text in struct.texts.items())
    stated = in_scalars(settings | struct.scalars, time_unit_in(texts) or outer.time_unit)
    table = Table(stated=stated.within(outer), name=title)
    for name, array in struct.arrays.items():
        if array.size <= 1:
            continue
        if reason := _why_no_signal(array, longest):
            table.notes.append(f"{name or 'The array'} {reason}.")
        else:
            table.columns += _columns(name, array, struct.unit_of(name))
    own_times = [c for c in table.columns if c.is_time and looks_like_axis(c.values)]
    # Some programs, such as dSPACE, give each time vector a struct of its own beside the signals.
    clocks = [*filter(None, (inner.lone_clock(name) for name, inner in struct.inner.items()))]
    clocks = clocks if len(clocks) < len(struct.inner) or table.columns else []
    table.parts = [
        _table(name, inner, table.stated, longest, own_times or clocks or times)
        for name, inner in struct.inner.items()
        if name not in [clock.name for clock in clocks]
    ]
    if not own_times:  # Simulink keeps the time vector one struct above its signals.
        lengths = {len(column.values) for column in table.columns}
        table.columns[:0] = [column for column in times if len(column.values) in lengths]
    return table


def _why_no_signal(array: np.ndarray, longest: int) -> str:
    if array.dtype.kind == "c":
        return "is complex, so it is not a time record"
    if array.ndim > 2:
        return f"has {array.ndim} dimensions; a signal has 1 or 2"
    return "is too short to be a signal" if max(array.shape) <= MAX_SETTINGS < longest else ""


def _columns(name: str, array: np.ndarray, unit: str) -> list[Column]:
    """Split a vector or matrix into columns. Time runs along its longer side."""
    if array.dtype.kind in "mM":
        return [Column(name, (array - array[0]) / np.timedelta64(1, "s"), is_stamp=True)]
    columns = [Column(name, array)]
    if array.ndim > 1:
        limits.check_limit("channels", min(array.shape), limits.MAX_CHANNELS)
        rows = array.T if array.shape[0] >= array.shape[1] else array
        columns = [Column(name and f"{name}[{index}]", row) for index, row in enumerate(rows)]

    def holds_times(column: Column) -> bool:
        return (column.is_time or array.ndim > 1) and looks_like_axis(column.values)

    # A unit such as g, given for a whole struct or matrix, is not that of its times.
    return [c if unit_named(unit) and holds_times(c) else replace(c, unit=unit) for c in columns]
