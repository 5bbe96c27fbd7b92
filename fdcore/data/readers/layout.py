"""Where a table's numbers begin, and which rows above them are titles, names and units."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from fdcore.core.errors import InputError
from fdcore.data.readers.cells import Kind, kind_of, text_of
from fdcore.data.readers.header import Header, in_titles
from fdcore.data.readers.table import is_time_name
from fdcore.data.units import unit_named

Rows = Sequence[Sequence[object]]

HEAD_ROWS = 500
_UNIT = re.compile(
    r"[(\[].*[)\]]|[mμµunk]?(s|secs?|seconds?|a|n|nm|m|hz)|rpm|1/min|°?c|deg ?c?|-|%|counts?|eu"
    r"|min|sequence",
    re.I,
)
_MARRED = re.compile(r"([^\W\d]+ )?\W?\d+[.,．]\d{3,}")
# Some loggers begin the row of names with a tag, which stands above no column.
_TAG = re.compile(r"\W*(headers?|legend|columns|fields)\W*", re.I)


@dataclass(frozen=True)
class Layout:
    """`start` is the index of the first row of numbers."""

    start: int = 0
    names: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    header_row: int = 0


def find_layout(head: Rows, decimal: str, header_row: int | None = None) -> Layout | None:
    """Find the body from the first rows of a table. None if they hold no numbers."""
    kinds = [[kind_of(cell, decimal) for cell in row] for row in head]
    shapes = [_places(row, "number") for row in kinds]
    with_numbers = [shape for shape in shapes if shape]
    if not with_numbers:
        return None
    usual = Counter(reversed(with_numbers[len(with_numbers) // 2 :])).most_common(1)[0][0]
    matching = [index for index, shape in enumerate(shapes) if shape >= usual]
    # A setting such as "Samples, 3000" has a word in front, where the body has none.
    body_words = _places(kinds[matching[len(matching) // 2]], "text")
    body_places = body_words | _places(kinds[matching[len(matching) // 2]], "stamp")
    front = frozenset(range(min(usual))) - body_words
    start = next(index for index in matching if not front & _places(kinds[index], "text"))
    above = [index for index in range(start) if set(kinds[index]) - {"blank"}]

    def is_header(index: int) -> bool:
        row = kinds[index]
        words = sum(row[column] in ("text", "stamp") for column in usual if column < len(row))
        fits = len(row) > max(usual) and words > 0 and words >= len(usual) - 1
        return fits and not shapes[index] & usual and not states_something(index)

    def states_something(index: int) -> bool:
        return in_titles([as_line(head[index])]) != Header()

    def is_flawed_sample(index: int) -> bool:
        if set(kinds[index]) <= {"number", "missing", "blank"}:
            return len(kinds[index]) > max(usual) or (len(above) > 1 and is_header(above[-2]))
        numbers = len(shapes[index] & usual)
        under_header = len(above) > 1 and is_header(above[-2]) and not states_something(index)
        stamped = kinds[index][0] == kinds[start][0] == "stamp"
        # In a lone column, "about 0.1257" is a sample to repair and no second row of names.
        numbers += bool(_MARRED.fullmatch(as_line(head[index]))) and under_header
        return numbers > len(usual) / 2 or ((numbers > 0 or stamped) and under_header)

    def cells(index: int) -> list[str]:
        row = [text_of(cell).lstrip("#% ") for cell in head[index]]
        is_longer = len([*filter(None, row)]) == max(usual | body_places) + 2
        return row[1:] if is_longer and (_TAG.fullmatch(row[0]) or is_time_name(row[1])) else row

    def is_units(index: int) -> bool:
        filled = [cell for cell in cells(index)[:width] if cell]
        return bool(filled) and all(unit_named(cell) or _UNIT.fullmatch(cell) for cell in filled)

    width = max(usual) + 1
    tagged = [index for index in above if len(cells(index)) < len(head[index])]
    if header_row is not None and header_row >= len(head):
        raise InputError(f"The header_row is {header_row}, but no numbers follow that row.")
    if header_row:  # Whatever lies above, the numbers begin below it.
        below = find_layout([["name"] * width, *head[header_row:]], decimal) or Layout(1)
        units = cells(header_row) if is_units(header_row) else []
        titles = [as_line(row) for row in head[: header_row - 1]]
        start = header_row + max(below.start - 1, 0)
        return Layout(start, cells(header_row - 1), units, titles, header_row - 1)
    # A flaw in the first rows must be reported like any other, not skipped as a title.
    while above and is_flawed_sample(above[-1]):
        start = above.pop()
    if header_row == 0:
        return Layout(start, titles=[as_line(head[index]) for index in above])
    if names := numbered_header(head[start], decimal):
        return Layout(start + 1, names, titles=[as_line(head[index]) for index in above])
    headers = [index for index in above[-3:] if is_header(index)]
    has_units = bool(headers) and is_units(headers[-1])
    if tagged:
        headers = [tagged[-1], *headers[-1:] * has_units]
    # Oscilloscopes may head their channels with bare numbers: x-axis, 1, 2.
    if has_units and len(headers) == 1 and headers[0] - 1 in above:
        over = headers[0] - 1
        numbered = kinds[over][:width] == ["text", *["number"] * (width - 1)]
        if numbered and width > 2 and not states_something(over):
            headers.insert(0, over)
    used = headers[-2:] if has_units else headers[-1:]
    names = cells(used[0]) if used else []
    units = cells(used[1]) if len(used) > 1 else []
    titles = [as_line(head[index]) for index in above if index not in used]
    # They also put settings beside the names, with the values beneath: Increment, 4e-05.
    titles += [
        "\t".join(pair) for pair in zip(names[width:], units[width:], strict=False) if all(pair)
    ]
    return Layout(start, names, units, titles, min(used, default=0))


def _places(kinds: list[Kind], wanted: Kind) -> frozenset[int]:
    return frozenset([index for index, kind in enumerate(kinds) if kind == wanted])


def numbered_header(row: Sequence[object], decimal: str) -> list[str]:
    """Name the columns under the 0, 1, 2 that pandas writes, or return no names."""
    cells = as_line(row).rstrip("\t").split("\t")
    corner = kind_of(cells[0], decimal) in ("blank", "text")
    numbers = cells[1:] if corner else cells
    counts = [
        [str(first + i) for i in range(len(numbers))] for first in ((0, 1) if corner else (0,))
    ]
    # Without a corner, two cells could as well be a time of 0 and a sample of 1.
    if not numbers or numbers not in counts or not (corner or len(numbers) > 2):
        return []
    return [cells[0] or "index"] * corner + [""] * len(numbers)


def as_line(row: Sequence[object]) -> str:
    return "\t".join(text_of(cell).removesuffix(".0") for cell in row)
