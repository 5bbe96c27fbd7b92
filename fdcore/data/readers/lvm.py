"""LabVIEW's LVM files: delimited text, which may repeat its header for each segment."""

import functools
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

from fdcore.core.errors import InputError
from fdcore.data.metadata import Metadata
from fdcore.data.readers import text
from fdcore.data.readers.contents import Contents
from fdcore.data.spelling import encoding_of
from fdcore.data.units import unit_named

# A segment's tags, then its row of column names. Tags start with a letter, and samples never do.
_SPECIAL_BLOCK = r"\*{3}Start_Special(?:.*\n){1,100}?\*{3}End_Special"
_HEADER = re.compile(
    rf"\n(?:(?:[A-Za-z]|{_SPECIAL_BLOCK}).*\n){{1,100}}+\*{{3}}End_of_Header.*\n(X_Value.*)"
)
_DAY = 86_400


@dataclass(frozen=True)
class _Segment:
    """What a header says of its first channel with samples. `clock` is the time of day, in s."""

    names: list[str]
    tags: dict[str, list[str]]
    n_samples: int
    step: Decimal
    x0: float
    clock: float

    @classmethod
    def of(cls, header: re.Match[str], separator: str) -> "_Segment":
        rows = {row[0]: row[1:] for row in (one.split(separator) for one in header[0].split("\n"))}
        first = next((i for i, count in enumerate(rows["Samples"]) if count.strip("0")), 0)
        tags = {tag: row[first].replace(",", ".") for tag, row in rows.items() if row[first:]}
        if (dimension := tags.get("X_Dimension", "Time")) != "Time":
            raise InputError(f"It runs along {dimension.lower()}, so it is not a time record.")
        hours, minutes, seconds = map(float, tags["Time"].split(":"))
        return cls(
            header[1].rstrip(separator).split(separator),
            rows,
            int(tags["Samples"]),
            Decimal(tags["Delta_X"]),
            float(tags["X0"]),
            3600 * hours + 60 * minutes + seconds,
        )

    def lasts(self, seconds: float) -> bool:
        """Allow half a sample, and what the rounding of the printed step adds up to."""
        last_digit = 10.0 ** int(self.step.as_tuple().exponent)
        slack = (float(self.step) + self.n_samples * last_digit) / 2
        return abs(seconds - self.n_samples * float(self.step)) <= slack


def read(data: bytes, given: Metadata) -> Contents:
    whole = data.decode(given.encoding or encoding_of(data), errors="replace")
    whole = re.sub(r"\r\n?", "\n", whole)
    separator = whole[len("LabVIEW Measurement")]
    separator = separator if separator in ",;" else "\t"
    headers = list(_HEADER.finditer(whole))
    if not headers:
        return text.read(data, given)
    segments = [_Segment.of(header, separator) for header in headers]
    for header, (before, segment) in zip(headers[1:], pairwise(segments), strict=True):
        if flaw := _break_between(before, segment):
            row = whole.count("\n", 0, header.start()) + 2
            raise InputError(f"The segment in row {row} {flaw}. Save it as a file of its own.")
    # Blank lines take the place of the headers, so that errors name the file's own rows.
    body = _HEADER.sub(lambda header: "\n" * header[0].count("\n"), whole[headers[0].end() :])
    body, first = re.sub(r"(?m)^[\t,;]+$", "", body), segments[0]
    top = whole[: headers[0].start()] + "\n" * (headers[0][0].count("\n") - 1)
    counts, units, steps = (
        dict(zip(first.names[1:], first.tags.get(tag, ()), strict=False))
        for tag in ("Samples", "Y_Unit_Label", "Delta_X")
    )
    restarts = len(segments) > 1 and segments[1].x0 == first.x0

    @functools.cache
    def at(step: Decimal) -> Contents:
        """Read the table at one time step. Its column of times is that of the first channel."""
        names, title = headers[0][1], ""
        if step != 1:  # LabVIEW writes a step of 1 where none was set.
            names, title = names.replace("X_Value", "X_Value (s)"), f"Delta_X (s){separator}{step}"
        timeless = restarts or step != first.step
        rows = re.sub(rf"\n[^\n{separator}]+", "\n", body) if timeless else body
        return text.read(f"{top}{title}\n{names}{rows}".encode(), replace(given, encoding="utf-8"))

    contents, channels = at(first.step), []
    for position, channel in enumerate(contents.channels):
        if counts.get(channel.name) == "0":
            contents.notes.append(f"{channel.name} is empty.")
            continue
        step = Decimal(steps.get(channel.name, "").replace(",", ".") or first.step)
        unit = unit_named(units.get(channel.name, "")) or channel.unit
        channels.append(replace(at(step).channels[position], unit=unit))
    return replace(contents, channels=channels)


def _break_between(before: _Segment, segment: _Segment) -> str:
    if (segment.names, segment.step) != (before.names, before.step):
        return "has other channels or another rate than the one before"
    # Depending on its settings, LabVIEW moves either X0 or the time of day on.
    if before.lasts(segment.x0 - before.x0) or before.lasts((segment.clock - before.clock) % _DAY):
        return ""
    return "does not start where the one before ends, so it is another recording"
