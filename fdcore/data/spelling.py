"""How people write names, numbers and units."""

import csv
import functools
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping

import numpy as np

from fdcore.core.errors import InputError

_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp1252 cp1251 gb18030"
_GROUPED = re.compile(r"[1-9]\d?[.,]\d{3}|[1-9]\d\d,\d{3}")


def encoding_of(data: bytes, among: str | None = _ENCODINGS) -> str:
    if data.isascii() and b"\0" not in data:  # Most recordings, which are spared the import.
        return "utf-8"
    import chardet

    encoding = chardet.detect(data, include_encodings=among.split() if among else None)["encoding"]
    if encoding is None:
        raise InputError("It is neither text nor a format that fdcore reads.")
    return encoding


@functools.lru_cache(maxsize=256)
def delimiter_of(line: str) -> str | None:
    """Return what parts a line's cells. A comma comes last, since it may be a decimal mark."""
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", "|", ","]
    try:
        return sniffer.sniff(line, "".join(sniffer.preferred)).delimiter
    except csv.Error:
        return None


def folded(text: str) -> str:
    """Remove differences of letter case and of form, as between the two signs for micro."""
    return unicodedata.normalize("NFKC", text).casefold()


@functools.lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """Reduce "Sample Rate (Hz)" to "sampleratehz"."""
    return re.sub(r"[\W_]", "", folded(name))


def by_spelling(spellings: Mapping[float, str]) -> dict[str, float]:
    """Turn each size's spellings, with spaces between them, into each spelling's size."""
    return {unit: size for size, units in spellings.items() for unit in units.split()}


def one_spelling(names: Iterable[str]) -> dict[str, str]:
    """Make "Inner" and "inner" one class or group, spelt as it first appears."""
    first: dict[str, str] = {}
    spelt = {}
    for name in names:
        # Spreadsheets and pandas write the same whole number as 1 or as 1.0.
        key = re.sub(r"^(-?\d+)[.,]0$", r"\1", folded(name))
        spelt[name] = first.setdefault(key, unicodedata.normalize("NFC", name))
    return spelt


def quantity(name: str, text: str, units: Mapping[str, float], *, trusted: bool = False) -> float:
    """Read a typed number above 0, such as "12 kHz" or "66666,67".

    "12,000" could be two numbers, and is refused unless a program wrote it (`trusted`).
    """
    compact = re.sub(r"[\s'’_]", "", text.lower())
    unit = max((unit for unit in units if compact.endswith(unit)), key=len, default="")
    digits, scale = compact.removesuffix(unit), units.get(unit, 1.0)
    if _GROUPED.fullmatch(digits) and scale == 1 and not (trusted and "." in digits):
        raise InputError(
            f"The {name} {text!r} could be {re.sub('[.,]', '', digits)} or "
            f"{float(digits.replace(',', '.')):g}. Write it without a thousands separator."
        )
    if "," in digits and "." in digits:
        digits = digits.replace(min(",.", key=digits.index), "")
    try:
        value = float(digits.replace(",", ".")) * scale
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise InputError(f"The {name} must be a number above 0; got {text!r}.")
    return value


def as_text(value: object) -> str | None:
    """Return a label or cell as text, and None for any of Python's and pandas' blanks."""
    if isinstance(value, float | np.floating):
        return None if np.isnan(value) else repr(float(value)).removesuffix(".0")
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    return str(value).strip() or None
