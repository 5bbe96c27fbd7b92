"""How people write names, numbers and units."""

import math
import re
from collections.abc import Mapping

from fdcore.core.errors import InputError

HEAD_BYTES = 2**16
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "gb18030"]
_GROUPED = re.compile(r"[1-9]\d?[.,]\d{3}|[1-9]\d\d,\d{3}")


def encoding_of(data: bytes, *, whole: bool = False) -> str:
    from charset_normalizer import from_bytes

    # The sample ends at a line's end, on an even byte, so that no character is cut in two.
    end = len(data) if whole else (data.rfind(b"\n", 0, HEAD_BYTES) + 2) // 2 * 2 or HEAD_BYTES
    best = from_bytes(data[:end], cp_isolation=_ENCODINGS, threshold=1.0).best()
    if best is None:
        raise InputError("It is neither text nor a format that fdcore reads.")
    return best.encoding


def plain_name(name: str) -> str:
    """Reduce "Sample Rate (Hz)" to "sampleratehz"."""
    return re.sub(r"[\W_]", "", name.casefold())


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
