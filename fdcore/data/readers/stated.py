"""The rate and speed that a file states beside its signals, in variables or title rows."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from fdcore.core.errors import InputError
from fdcore.data.readers.spelling import plain_name, quantity
from fdcore.data.recording import same_rate

_RATE = r"fs|sr|sfreq|srate|fsamp|sampl(?:e|ing)[ _]?(?:rate|freq(?:uency)?)|abtastrate|采样频?率"
_INTERVAL = r"dt|delta[ _]?[tx]|sampl(?:e|ing)[ _]?(?:interval|period)|time[ _]?step"
_SPEED = r"rpm|(?:shaft|motor|nicm)?[ _]?speed"
_UNITS = {
    _RATE: {"": 1.0, "hz": 1.0, "s/s": 1.0, "sps": 1.0, "khz": 1e3, "ks/s": 1e3, "mhz": 1e6},
    _INTERVAL: {"": 1.0, "s": 1.0, "sec": 1.0, "ms": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9},
    _SPEED: {"rpm": 1.0, "1/min": 1.0, "r/min": 1.0, "hz": 60.0},
}
# "Max speed: 3000 rpm" says what the rig can do, not what it did.
_LIMIT = re.compile(rf"(?<![\w/])(?:max|min)(?:imum)?\.?[ _](?:{_RATE}|{_SPEED})")
LOWEST_TITLE_RATE = 100  # "FS 10" is a full scale, or kilohertz without their unit.
_NUMBER = r"\d+(?:[ '.,]\d+)*(?:e[-+]?\d+)?"


@dataclass(frozen=True)
class Stated:
    sample_rate: float | None = None
    rpm: float | None = None
    notes: tuple[str, ...] = ()
    is_rounded: bool = False  # The rate comes from a printed time step, so a time column beats it.

    def within(self, outer: "Stated") -> "Stated":
        """Fill what is not stated here from the enclosing struct or file."""
        timed = self if self.sample_rate else outer
        return replace(timed, rpm=self.rpm or outer.rpm, notes=self.notes)


def in_scalars(scalars: Mapping[str, float]) -> Stated:
    values = {plain_name(name): v for name, v in scalars.items() if 0 < v < math.inf}
    rates = [v for name, v in values.items() if is_rate_name(name)]
    rates += [1e3 * v for name, v in values.items() if re.fullmatch(f"({_RATE})khz", name)]
    intervals = [1 / v for name, v in values.items() if re.fullmatch(f"({_INTERVAL})s?", name)]
    speeds = [v for name, v in values.items() if name.endswith("rpm") or name == "nicmspeed"]
    # Beside a sampling rate, a bare "rate" is the shaft's in Hz, as in the MFPT files.
    if "rate" in values and rates and values["rate"] < min(rates) / 10:
        speeds.append(60 * values["rate"])
    return _agreed(rates or intervals, speeds)


def is_rate_name(name: str) -> bool:
    return bool(re.fullmatch(f"({_RATE})(hz)?", plain_name(name)))


def in_titles(lines: Iterable[str]) -> Stated:
    """Find the likes of "Sample rate: 25.6 kHz" and "Speed [rpm] 1500". Tabs part the cells."""
    text = _LIMIT.sub("limit", "\n".join(lines).casefold())
    try:
        rates, steps = _values(text, _RATE), _values(text, _INTERVAL)
        rates = [rate for rate in rates if rate >= LOWEST_TITLE_RATE]
        # 0.000125 s is 8 kHz, but 0.000039 s is anything from 25.3 to 26 kHz.
        precise = [s for s in steps if round(1 / s, 6) % 1 == 0 or f"{s:.3g}" != f"{s:.9g}"]
        stated = _agreed(rates or [1 / step for step in precise], _values(text, _SPEED))
        return replace(stated, is_rounded=bool(stated.sample_rate and not rates))
    except InputError as error:
        return Stated(notes=(f"The title rows were not used. {error}",))


def _values(text: str, names: str) -> list[float]:
    pattern = (
        rf"(?<![^\W_])({names})[ _]*[(\[]?([a-zμ/1]*?)[)\]]?[ \t:=：\"]+"
        # A decimal or thousands comma that was taken for a separator leaves half a number.
        rf"((?>{_NUMBER}))(?!\t(?!\3\b)\d)[ \t\"]*((?:1/)?[a-zμ/]*)"
    )
    units, values = _UNITS[names], []
    for name, before, number, after in re.findall(pattern, text):
        unit = before or (after if after in units else "rpm" if name == "rpm" else "")
        if unit in units and re.search("[1-9]", number):
            trusted = units[unit] != 1
            values.append(units[unit] * quantity(name, number, {}, trusted=trusted))
    return values


def _agreed(rates: list[float], speeds: list[float]) -> Stated:
    rate = float(f"{rates[0]:.12g}") if rates and same_rate(min(rates), max(rates)) else None
    notes = ("It states several sampling rates, so none was taken.",) if rates and not rate else ()
    return Stated(rate, speeds[0] if len(set(speeds)) == 1 else None, notes)
