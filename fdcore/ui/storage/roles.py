"""The role and unit of each column of a file, and the manifest's cells that set them."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import cycle
from typing import Any, NamedTuple

from fdcore.core.errors import InputError
from fdcore.data.channels import pick_channels
from fdcore.data.readers.contents import CHOSEN_ROLES, FileInfo
from fdcore.data.units import SECONDS, UNITS, unit_named

UNUSED = "not used"
ROLES = ("signal", "tachometer", *CHOSEN_ROLES.values(), UNUSED)
TIME_UNITS = ("s", "ms", "us", "ns")


class Use(NamedTuple):
    role: str
    unit: str = ""


def column_uses(info: FileInfo, cells: Mapping[str, Any]) -> dict[str, Use]:
    """Say how each column is used, given the filled cells of the file's row."""
    columns = {column.name: column for column in (*info.others, *info.channels)}
    uses = {name: Use(UNUSED, column.unit) for name, column in columns.items()}
    uses |= {
        other.name: Use(other.role, other.unit) for other in info.others if other.role in ROLES
    }
    names = [*info.channel_names, *(other.name for other in info.others)]
    with suppress(InputError):  # Loading will say what is wrong with a cell.
        tacho = pick_channels(names, cells["tacho_channel"]) if "tacho_channel" in cells else []
        chosen = pick_channels(names, cells.get("channel", range(len(info.channels))))
        units = cycle(cells.get("unit", "").split("|"))
        uses |= {names[index]: Use("tachometer") for index in tacho}
        for name in (names[index] for index in chosen if index not in tacho):
            uses[name] = Use("signal", unit_named(next(units)) or columns[name].unit)
    times = {name: cells.get("time_unit", "") for name, use in uses.items() if use.role == "time"}
    return uses | {name: Use("time", unit) for name, unit in times.items()}


def cells_for(uses: Mapping[str, Use], name: str, new: Use) -> dict[str, str | None]:
    """Return the cells that give one column another role or unit, and leave the rest as is."""
    old = uses[name]
    allowed = SECONDS if new.role == "time" else UNITS
    if new.unit not in ("", old.unit, *allowed):
        raise InputError(f"{new.unit} is no unit of a column whose role is {new.role}.")
    signals = {key: use.unit for key, use in {**uses, name: new}.items() if use.role == "signal"}
    if not signals:
        raise InputError("At least one column must be a signal.")
    units = [unit_named(unit) for unit in signals.values()]
    cells = {"channel": "|".join(signals), "unit": "|".join(units) if any(units) else None}
    for option, role in (CHOSEN_ROLES | {"tacho_channel": "tachometer"}).items():
        if role == new.role:
            cells[option] = name
        elif role == old.role:
            cells[option] = None if role == "tachometer" else "none"
    if "time" in (old.role, new.role):
        cells["time_unit"] = new.unit if new.role == "time" and new.unit in SECONDS else None
    return cells
