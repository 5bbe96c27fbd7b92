"""LabVIEW's LVM files: delimited text, which may repeat its header for each segment."""

import re
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from fdcore.core.errors import InputError
from fdcore.data.metadata import Metadata
from fdcore.data.readers import text
from fdcore.data.readers.header import in_titles
from fdcore.data.readers.table import Table
from fdcore.data.spelling import encoding_of
from fdcore.data.units import unit_named

# A segment's tags, then its row of column names. Tags start with a letter, and samples never do.
_SPECIAL_BLOCK = r"\*{3}Start_Special(?:.*\n){1,100}?\*{3}End_Special"
_HEADER = re.compile(
    rf"\n(?:(?:[A-Za-z]|{_SPECIAL_BLOCK}).*\n){{1,100}}+\*{{3}}End_of_Header.*\n(X_Value.*)"
)
_DAY = 86_400


class _Segment:
    """What a header says of its first channel with samples. `clock` is the time of day, in s."""

    def __init__(self, header: re.Match[str], separator: str) -> None:
        lines = (line.split(separator) for line in header[0].split("\n"))
        self.rows = {tag: [cell.replace(",", ".") for cell in cells] for tag, *cells in lines}
        first = next((i for i, count in enumerate(self.rows["Samples"]) if count.strip("0")), 0)
        tags = {tag: row[first] for tag, row in self.rows.items() if row[first:]}
        if (dimension := tags.get("X_Dimension", "Time")) != "Time":
            raise InputError(f"It runs along {dimension.lower()}, so it is not a time record.")
        hours, minutes, seconds = map(float, tags["Time"].split(":"))
        self.names = header[1].rstrip(separator).split(separator)
        self.n_samples, self.step = int(tags["Samples"]), Decimal(tags["Delta_X"])
        self.x0, self.clock = float(tags["X0"]), 3600 * hours + 60 * minutes + seconds

    def lasts(self, seconds: float) -> bool:
        """Allow half a sample, and what the rounding of the printed step adds up to."""
        last_digit = 10.0 ** int(self.step.as_tuple().exponent)
        slack = (float(self.step) + self.n_samples * last_digit) / 2
        return abs(seconds - self.n_samples * float(self.step)) <= slack


def read(data: bytes, given: Metadata) -> Table:
    whole = data.decode(given.encoding or encoding_of(data), errors="replace")
    whole = re.sub(r"\r\n?", "\n", whole)
    separator = whole[len("LabVIEW Measurement")]
    separator = separator if separator in ",;" else "\t"
    headers = list(_HEADER.finditer(whole))
    if not headers:
        return text.read(data, given)
    segments = [_Segment(header, separator) for header in headers]
    for header, (before, segment) in zip(headers[1:], pairwise(segments), strict=True):
        if flaw := _break_between(before, segment):
            row = whole.count("\n", 0, header.start()) + 2
            raise InputError(f"The segment in row {row} {flaw}. Save it as a file of its own.")
    # Blank lines take the place of the headers, so that errors name the file's own rows.
    body = _HEADER.sub(lambda header: "\n" * header[0].count("\n"), whole[headers[0].end() :])
    body, first = re.sub(r"(?m)^[\t,; ]+$", "", body), segments[0]
    top = whole[: headers[0].start()] + "\n" * headers[0][0].count("\n") + headers[0][1]
    table = text.read((top + body).encode(), replace(given, encoding="utf-8"))
    counts, units, steps = (
        dict(zip(first.names[1:], first.rows.get(tag, ()), strict=False))
        for tag in ("Samples", "Y_Unit_Label", "Delta_X")
    )
    restarts = len(segments) > 1 and segments[1].x0 == first.x0
    columns, step = [], first.step
    for column in reversed(table.columns):  # Times belong to the channel that follows them.
        name, is_x = column.name, column.name == "X_Value"
        if counts.get(name) == "0":
            table.notes.append(f"{name} is empty.")
        elif not (is_x and restarts):
            step = step if is_x else Decimal(steps.get(name) or first.step)
            if step != 1:  # LabVIEW writes a step of 1 where none was set.
                name = "X_Value (s)" if is_x else name
                column = replace(column, name=name, stated=in_titles([f"Delta_X (s)\t{step}"]))
            columns.append(replace(column, unit=unit_named(units.get(name, "")) or column.unit))
    return replace(table, columns=columns[::-1])


def _break_between(before: _Segment, segment: _Segment) -> str:
    if (segment.names, segment.step) != (before.names, before.step):
        return "has other channels or another rate than the one before"
    # Depending on its settings, LabVIEW moves either X0 or the time of day on.
    if before.lasts(segment.x0 - before.x0) or before.lasts((segment.clock - before.clock) % _DAY):
        return ""
    return "does not start where the one before ends, so it is another recording"
