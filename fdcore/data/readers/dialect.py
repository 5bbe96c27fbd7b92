"""Which separator and decimal mark a text file uses. The numbers themselves decide."""

import csv
import functools
import re
from collections import Counter
from dataclasses import dataclass

from fdcore.core.errors import InputError
from fdcore.data.readers.cells import MONTH_OR_DAY, kind_of

SPACES = " "
_LINE_SAMPLE = 600
_LINES = 60
_WHOLE_STAMP = re.compile(
    rf"(?:[\d/.-]+[ T_]|(?:\d\d?[ -])?(?:{MONTH_OR_DAY}[ ,-]+)+(?:\d+,? ){{1,2}})?"
    r"[\d:]+([.,]\d+)?(Z|[-+][\d:]+| [-+]\d\d:?\d\d| [A-Z]{2,4})?"
)


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: str

    def split(self, line: str) -> list[str]:
        if self.separator == SPACES:
            # A unit in brackets stays with its name: Time (s).
            return [
                cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+(?: [(\[][^)\]]*[)\]])?', line)
            ]
        if '"' not in line:
            return line.rstrip("\r\n").split(self.separator)
        return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))


_COMMAS = Dialect(",", ".")
# In order of preference, where several explain a file equally well.
_DIALECTS = (
    _COMMAS,
    *(Dialect(separator, decimal) for separator in ("\t", ";", "|", SPACES) for decimal in ".,"),
    Dialect(",", ","),
)


def find_dialect(head: list[str]) -> Dialect:
    lines = [line[:_LINE_SAMPLE].strip("\r\n") for line in head if line.strip()]
    body = lines[len(lines) // 2 :][-_LINES:]
    # Of a line's digits only leading zeros matter, so a folder of files has few patterns to try.
    patterns = Counter(re.sub(r"[2-9]|(?<=\d)0", "1", line) for line in body)
    scores = {
        dialect: sum(count * _digits_explained(line, dialect) for line, count in patterns.items())
        for dialect in _DIALECTS
    }
    # Between tabs or semicolons, the spaces in "motor 1500 rpm" part nothing.
    parted = any(
        score
        and dialect.separator in "\t;"
        and all(dialect.separator in one.strip() for one in body)
        for dialect, score in scores.items()
    )
    if parted and all(re.search(r"[A-Za-z]{2} | [A-Za-z]{2}", line) for line in body):
        scores |= {dialect: 0 for dialect in scores if dialect.separator == SPACES}
    tied = [dialect for dialect in _DIALECTS if scores[dialect] == max(scores.values())]
    if not max(scores.values()):
        return tied[0]
    text = "\n".join(body)
    decimal_comma = next((dialect for dialect in tied if dialect.decimal == ","), None)
    if tied[0] == _COMMAS and '"' not in text:
        if decimal_comma and decimal_comma.separator != "," and "," in text:
            return _COMMAS if _comma_parts_columns(lines) else decimal_comma
        if "." not in text and re.search(r"(?m)(^|,)-0,\d", text):
            raise InputError(
                "Commas part both its columns and its decimals. Save it with semicolons or tabs "
                "between the columns, or with decimal points."
            )
    elif tied[0].decimal == "." and decimal_comma:
        cells = [cell.strip() for line in body for cell in decimal_comma.split(line)]
        _check_not_thousands(cells)
        if any("," in cell for cell in cells) or tied[0].separator == ";":
            return decimal_comma
    return tied[0]


@functools.lru_cache(maxsize=4096)
def _digits_explained(line: str, dialect: Dialect) -> int:
    """Count the digits in cells that read as numbers or times."""
    values = (cell for cell in dialect.split(line) if _is_value(cell, dialect))
    return sum(map(str.isdigit, "".join(values)))


def _is_value(cell: str, dialect: Dialect) -> bool:
    kind = kind_of(cell, dialect.decimal)
    if kind == "number":  # 12 345 is two columns unless something else parts them.
        return " " not in cell.strip()
    return kind == "stamp" and bool(_WHOLE_STAMP.fullmatch(cell.strip()))


def _comma_parts_columns(lines: list[str]) -> bool:
    """Decide whether lines such as 12,345 hold two whole numbers or one with decimals."""
    body = [line for line in lines if re.fullmatch(r"[-+\d,eE\s;|]+", line)]
    pairs = [line.split(",") for line in body]
    if any(re.search(r",[-+]", line) for line in body):
        return True
    if any(re.search(r"(?<![\deE])-0,|,0\d|\de[-+]?\d", line, re.I) for line in body):
        return False
    if not body or any(len(pair) != 2 for pair in pairs[1:-1]):
        return False
    if words := [line for line in lines[: lines.index(body[0])] if line.strip()]:
        return "," in words[-1]
    firsts = [int(pair[0]) for pair in pairs if len(pair) == 2]
    if firsts == list(range(firsts[0], firsts[0] + len(firsts))):
        return True
    if set(firsts) == {0}:
        return False
    raise InputError(
        f"{body[0].strip()!r} could be two whole numbers or one with a decimal comma. "
        "Add a header row with one name for each column."
    )


def _check_not_thousands(cells: list[str]) -> None:
    """1,234 beside 987 may be either; beside no such whole number, it has decimals."""
    grouped = [cell for cell in cells if re.search(r"\d,\d{3}", cell)]
    if grouped and any(re.fullmatch(r"[-+]?\d{3}", cell) for cell in cells):
        raise InputError(
            f"The comma in {grouped[0]!r} could part thousands or decimals. "
            "Save the file without thousands separators, or with decimal points."
        )
