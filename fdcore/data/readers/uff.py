"""Universal files. Of their data sets, only the time records in number 58 are signals."""

import re
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pyuff

from fdcore.core.errors import InputError
from fdcore.data.metadata import Metadata
from fdcore.data.readers.header import Header
from fdcore.data.readers.table import Column, Table
from fdcore.data.readers.timing import Timing, rate_of

Record = dict[str, Any]

_FUNCTIONS = {
    2: "an auto spectrum",
    3: "a cross spectrum",
    4: "a frequency response",
    6: "a coherence",
    9: "a power spectral density",
    12: "a spectrum",
}
_DIRECTIONS = ("", "X", "Y", "Z", "RX", "RY", "RZ")
_GENERAL, _TIME_RESPONSE = 0, 1
_UNKNOWN_AXIS, _TIME_AXIS = 0, 17
_STEP_ERROR = 5e-6  # The format holds the time step to six digits.


def read(data: bytes, _given: Metadata) -> Table:
    # pyuff misses a closing mark that is padded with blanks.
    data = re.sub(rb"(?m)^( {4}-1)[ \t]+(?=\r?$)", rb"\1", data.rstrip(b"\0\x1a \t\r\n")) + b"\n"
    if not data.endswith(b" -1\n"):
        raise InputError("It is cut off in its last data set. Copy it again.")
    # It also takes the blanks that pad a last line for numbers.
    data = re.sub(rb"(?m)^([-+ \d.Ee]+[Ee][-+]\d+) +(?=\r?\n {4}-1)", rb"\1", data)
    with tempfile.TemporaryDirectory() as folder:  # pyuff reads only from a path.
        path = Path(folder, "recording.uff")
        path.write_bytes(data)
        file = pyuff.UFF(str(path))
        kinds = file.get_set_types()
        records = [file.read_sets(index) for index, kind in enumerate(kinds) if kind == 58]
    table = Table(notes=[] if records else ["It has no complete data set 58."])
    signals: list[Record] = []
    for record in records:
        names = (record["id1"].strip(), record["rsp_ent_name"].strip())
        name = next((name for name in names if name.upper() not in ("", "NONE")), "record")
        count = record["num_pts"]
        if not _is_time_record(record):
            what = _FUNCTIONS.get(record["func_type"], "another kind of function")
            table.notes.append(f"{name} is {what}, not a time record.")
        elif len(record["data"]) < count:
            raise InputError(f"{name} is cut off at {len(record['data']):,} of {count:,} samples.")
        else:  # The last line may be padded with zeros.
            _add(signals, record | {"title": name, "data": record["data"][:count]})
    sensors = [_sensor(record) for record in signals]
    titles = [record["title"] for record in signals]
    for index, (sensor, title) in enumerate(zip(sensors, titles, strict=True)):
        alias = title if titles.count(title) == 1 else f"{title} {index}"
        name = sensor if sensor and sensors.count(sensor) == 1 else alias
        table.parts.append(_part(signals[index], name, alias))
    return table


def _sensor(record: Record) -> str:
    """Name a sensor by its node and direction, as in 12:+X."""
    node, direction = record["rsp_node"], record["rsp_dir"]
    way = f":{'-' if direction < 0 else '+'}{_DIRECTIONS[abs(direction)]}" if direction else ""
    return f"node {node}{way}" if node or direction else ""


def _add(signals: list[Record], block: Record) -> None:
    """Join a block to an earlier one of its sensor. One that starts anew is another channel."""
    source = _sensor(block) or block["title"]
    same = [signal for signal in signals if (_sensor(signal) or signal["title"]) == source]
    if not same or block["abscissa_min"] <= same[-1]["abscissa_min"]:
        signals.append(block)
        return
    step, end = same[-1]["abscissa_inc"], block["abscissa_min"]
    lost = end - same[-1]["abscissa_min"] - step * len(same[-1]["data"])
    if step != block["abscissa_inc"] or abs(lost) > step / 2 + 2 * _STEP_ERROR * abs(end):
        raise InputError(f"A block of {block['title']} does not start where the one before ends.")
    same[-1]["data"] = np.concatenate([same[-1]["data"], block["data"]])


def _is_time_record(record: Record) -> bool:
    return (
        record["func_type"] in (_GENERAL, _TIME_RESPONSE)
        and record["abscissa_spec_data_type"] in (_UNKNOWN_AXIS, _TIME_AXIS)
        and record["abscissa_axis_units_lab"].strip().lower() != "hz"
        and record["data"].dtype.kind == "f"
    )


def _part(record: Record, name: str, alias: str) -> Table:
    signal = Column(name, record["data"], record["ordinate_axis_units_lab"], "signal", alias=alias)
    times = Column("time", record["x"][: len(signal.values)], record["abscissa_axis_units_lab"])
    seconds = times.seconds or 1.0
    if record["abscissa_spacing"]:
        rate = rate_of(Timing(record["abscissa_inc"], _STEP_ERROR), seconds)
        return Table([signal], Header(rate))
    return Table([Column("time", times.values * seconds, "s"), signal])
