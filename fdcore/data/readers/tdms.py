"""LabVIEW's TDMS files, through the optional npTDMS."""

import io
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from fdcore.core.errors import import_extra
from fdcore.data import limits
from fdcore.data.metadata import Metadata
from fdcore.data.readers.header import Header, in_scalars
from fdcore.data.readers.table import Column, Table, is_time_name
from fdcore.data.units import SECONDS


def read(data: bytes, _given: Metadata) -> Table:
    nptdms = import_extra("nptdms", extra="tdms", feature="Reading TDMS files")
    with nptdms.TdmsFile.open(io.BytesIO(data)) as file:
        limits.check_samples(sum(sum(map(len, group.channels())) for group in file.groups()))
        table = Table(parts=[_group(group, _stated(file.properties)) for group in file.groups()])
        if file.file_status.incomplete_final_segment:
            table.notes.append("It was interrupted or cut off. The samples so far were read.")
        return table


def _group(group: Any, outer: Header) -> Table:
    """Waveforms, which have their own rates, come before the group's other channels."""
    waveforms, columns, notes, speeds = [], [], [], set()
    for channel in group.channels():
        name, properties = channel.name, channel.properties
        # LabVIEW writes an increment of 1 where none was set.
        step = properties.get("wf_increment", 1)
        seconds = SECONDS.get(properties.get("wf_xunit_string", "").lower() or "s", 0)
        is_spectrum = "freq" in properties.get("wf_xname", "").lower()
        if len(channel) < 2:
            notes.append(f"{name} is empty.")
        elif channel.dtype.kind == "M":
            times = (channel[:] - channel[0]) / np.timedelta64(1, "s")
            columns.append(Column(name, times, "s", is_stamp=True))
        elif channel.dtype.kind not in "iuf" or is_spectrum or not seconds:
            notes.append(f"{name} is not a time record.")
        else:
            stated, unit = _stated(properties), properties.get("unit_string", "")
            speeds.add(stated.rpm)
            is_timed = step > 0 and step * seconds != 1
            rate = float(f"{1 / (step * seconds):.12g}") if is_timed else stated.sample_rate
            if rate and not is_time_name(name):
                waveforms.append(Column(name, channel[:], unit, "signal", stated=Header(rate)))
            else:
                columns.append(Column(name, channel[:], unit))
    stated = _stated(group.properties).within(outer)
    stated = replace(stated, rpm=(speeds.pop() if len(speeds) == 1 else None) or stated.rpm)
    return Table(waveforms, notes=notes, parts=[Table(columns, stated)], name=group.name)


def _stated(properties: Mapping[str, Any]) -> Header:
    numbers = {
        name: float(value)
        for name, value in properties.items()
        if isinstance(value, Real) or str(value).replace(".", "", 1).isdecimal()
    }
    return in_scalars(numbers)
