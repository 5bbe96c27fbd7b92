"""Which separator and decimal mark a text file uses."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from fdcore.core.errors import InputError, SettingName
from fdcore.data.readers.cells import kind_of
from fdcore.data.spelling import delimiter_of

SPACES = " "
NO_DIGITS = str.maketrans("", "", "0123456789+-")
_ASK = (" Give ", SettingName("decimal"), " as . or , to say which.")


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: str

    def split(self, line: str) -> list[str]:
        if self.separator == SPACES:
            # A unit in brackets stays with its name: Time (s).
            cells = re.findall(r'"[^"]*"|\S+(?: [(\[][^)\]]*[)\]])?', line)
            return [cell.strip('"') for cell in cells]
        if '"' not in line:
            return line.rstrip("\r\n").split(self.separator)
        return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))


def find_dialect(head: list[str], delimiter: str | None, decimal: str | None) -> Dialect:
    """Settle what the user has not given, from the lower half of the first lines."""
    lines = list(filter(None, map(str.rstrip, head)))
    body = [line[:600] for line in lines[len(lines) // 2 :][-60:]]
    text = "\n".join(body)
    shapes = text.translate(NO_DIGITS).split("\n")
    usual = body[shapes.index(Counter(reversed(shapes)).most_common(1)[0][0])]
    usual = re.sub(r"[-+]?\d+", "0", re.sub(r"(?<=[,;])\s+|\s+(?=[,;])", "", usual))
    separator = {"tab": "\t", "space": SPACES}.get(delimiter or "", delimiter)
    is_spaced = decimal == "," or len(usual.split()) > 1
    separator = separator or delimiter_of(usual) or (SPACES if is_spaced else ",")
    if separator == "," and "," in text and '"' not in text:
        if not delimiter and (decimal == "," or not (decimal or _commas_part_cells(lines, body))):
            return Dialect(SPACES, ",")
        if "." not in text and re.search(r"(?m)(^|,)-0,\d", text):
            raise InputError(
                "Commas part both its columns and its decimals. Save it with semicolons or tabs "
                "between the columns, or with decimal points."
            )
        return Dialect(",", ".")
    if decimal or "," not in text:
        return Dialect(separator, decimal or ("," if separator == ";" and "." not in text else "."))
    cells = [cell.strip() for line in body for cell in Dialect(separator, ".").split(line)]
    points, commas = (sum(kind_of(cell, mark) == "number" for cell in cells) for mark in ".,")
    grouped = [cell for cell in cells if re.fullmatch(r"[-+]?\d+,\d{3}", cell)]
    # 1,234 beside 987 may be either; beside no such whole number, it has decimals.
    if points == commas and grouped and any(re.fullmatch(r"[-+]?\d{3}", cell) for cell in cells):
        raise InputError(f"The comma in {grouped[0]!r} could part thousands or decimals.", *_ASK)
    return Dialect(separator, "," if commas > points or (commas == points and grouped) else ".")


def _commas_part_cells(lines: list[str], body: list[str]) -> bool:
    """Decide whether lines such as 12,345 hold two whole numbers or one with decimals."""
    number = r"(?:[\d/.-]+ )?[-+−]?[\d:]+(?:,\d+)?(?:[eE][-+]?\d+)?"
    spaced = re.compile(rf" *{number}( +({number}|[^\s\d,]+))*")
    if not any(map(spaced.fullmatch, body[-4:-1] or body)):
        return True
    rows = [line for line in lines if spaced.fullmatch(line) or re.fullmatch(r"[-+\d, ]+", line)]
    if any(re.search(r",[-+]", row) for row in rows):
        return True
    if any(re.search(r"(?<![\deE])-0,|,0\d|\de[-+]?\d|,\d+ +\S", row, re.I) for row in rows):
        return False
    if words := lines[: lines.index(rows[0])]:
        return "," in words[-1]
    raise InputError(f"{rows[0]!r} could be two whole numbers or one with a decimal comma.", *_ASK)
