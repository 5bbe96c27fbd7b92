"""The rate, speed and unit of time that a file states in variables or title rows."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from fdcore.core.errors import InputError
from fdcore.data.readers.contents import RateNote
from fdcore.data.readers.timing import Timing, is_in_seconds, rate_of
from fdcore.data.spelling import by_spelling, folded, plain_name, quantity
from fdcore.data.units import SECONDS
from fdcore.signal.resampling import same_rate

RPM = dict.fromkeys(["rpm", "1/min", "r/min", "rev/min", "u/min", "转/分"], 1.0)
_HERTZ = by_spelling(
    {
        1.0: "hz s/s sa/s sps samples/s samples/sec samples/second",
        1e3: "khz ks/s ksa/s ksps k",
        1e6: "mhz ms/s msa/s msps",
    }
)
_RATE = r"fsamp|fs|srate|sr|sfreq|sampl(?:e|ing)[ _]?(?:rate|freq(?:uency)?)|abtastrate|采样频?率"
_INTERVAL = (
    r"dt|delta[ _]?[tx]|sampl(?:e|ing)[ _]?(?:interval|period)|time[ _]?step|tinterval|tinc"
    r"|increment"
)
_SPEED = r"rpm|(?:shaft|motor|nicm)?[ _]?speed"
_UNITS = {_RATE: _HERTZ | {"": 1.0}, _INTERVAL: SECONDS | {"": 1.0}, _SPEED: RPM | {"hz": 60.0}}
# "Max speed: 3000 rpm" says what the rig can do, not what it did.
_LIMIT = re.compile(rf"(?<![\w/])(?:(?:max|min)(?:imum)?\.?|rated)[ _]?(?:{_RATE}|{_SPEED})")
# "Dwell time unit: min", "X unit: ms⁻²" and "Time unit (s or ms)" name no unit of the rows' times.
_TIME_UNIT = re.compile(
    r"(?<!\w)(?<![^\W\d][ -])(?:time|x|horizontal)(?:[ _-]?axis)?[\t _-]?units?"
    r'[ \t:="]*?(?:[(\[](?=\w+[)\]]))?\b(\w+)[)\]}".]* *(?=$|[\t,;]|\(\w+\))',
    re.MULTILINE,
)
LOWEST_BARE_RATE = 100  # "FS 10" is a full scale, or kilohertz without their unit.
_NUMBER = r"\d+(?:[ '.,]\d+)*(?:e[-+]?\d+)?"


@dataclass(frozen=True)
class Header:
    """What a file states of some columns. Where a rate `gives_way`, a time column beats it."""

    sample_rate: float | None = None
    rpm: float | None = None
    notes: tuple[str, ...] = ()
    gives_way: bool = False
    rate_range: tuple[float, float] | None = None  # What a roughly printed time step allows.
    time_unit: str = ""  # Of time columns that name none themselves.

    def within(self, outer: "Header") -> "Header":
        """Fill what is not stated here from the enclosing struct or file."""
        timed = self if self.sample_rate or (self.rate_range and not outer.sample_rate) else outer
        rpm, time_unit = self.rpm or outer.rpm, self.time_unit or outer.time_unit
        return replace(timed, rpm=rpm, time_unit=time_unit, notes=self.notes)


def in_scalars(scalars: Mapping[str, float], time_unit: str = "") -> Header:
    """Find the likes of fs, dt and rpm among a file's single numbers."""
    values = {
        plain_name(name): value
        for name, value in scalars.items()
        if 0 < value < math.inf and not _LIMIT.match(name.casefold())
    }
    text = "\n".join(f"{name}={value:.17e}" for name, value in values.items())
    rates, steps = _values(text, _RATE), _values(text, _INTERVAL, time_unit)
    speeds = [v for name, v in values.items() if name.endswith("rpm") or name == "nicmspeed"]
    # Beside a sampling rate, a bare "rate" is the shaft's in Hz, as in the MFPT files.
    if "rate" in values and rates and values["rate"] < min(rates) / 10:
        speeds.append(60 * values["rate"])
    return replace(_agreed(rates or [1 / step for step in steps], speeds), time_unit=time_unit)


def is_rate_name(name: str) -> bool:
    return bool(re.fullmatch(f"({_RATE})(hz)?|dt", plain_name(name)))


def in_titles(lines: Iterable[str]) -> Header:
    """Find the likes of "Sample rate: 25.6 kHz" and "Speed [rpm] 1500". Tabs part the cells."""
    # Where spaces part the cells, they also part the words of a name.
    text = re.sub(r"\b(sampl\w+|max\w*\.?|min\w*\.?|rated)\t", r"\1 ", "\n".join(lines).casefold())
    text = _LIMIT.sub("limit", text)
    time_unit = time_unit_in(text)
    try:
        rates, speeds = _values(text, _RATE), _values(text, _SPEED)
        steps = [_printed(step) for step in _values(text, _INTERVAL, time_unit)]
    except InputError as error:
        return Header(notes=(f"The title rows were not used. {error}",), time_unit=time_unit)
    stated = _agreed(rates or [rate for step in steps if (rate := rate_of(step, 1))], speeds)
    if steps:
        rate, error_share = 1 / steps[0].step, steps[0].error
        rate_range = rate / (1 + error_share), rate / (1 - error_share)
        stated = replace(stated, gives_way=not rates, rate_range=rate_range)
    return replace(stated, time_unit=time_unit)


def time_unit_in(text: str) -> str:
    """Find the likes of "Time unit: ms" and "Horizontal Units,s", unless they disagree."""
    units = {SECONDS[unit]: unit for unit in _TIME_UNIT.findall(folded(text)) if unit in SECONDS}
    return units.popitem()[1] if len(units) == 1 else ""


def _printed(step: float) -> Timing:
    """0.000125 s is 8 kHz, but 0.000039 s is anything from 25.3 to 26 kHz."""
    digits = f"{step:.9e}".partition("e")[0].replace(".", "").rstrip("0")
    return Timing(step, 0 if round(1 / step, 6) % 1 == 0 else 0.5 / int(digits))


def _values(text: str, names: str, time_unit: str = "") -> list[float]:
    pattern = (
        rf"(?<![^\W_])({names})[ _]*[(\[]?([a-zμ/1]*?)[)\]]?[ \t:=：\"]+"
        # A decimal or thousands comma that was taken for a separator leaves half a number.
        rf"((?>{_NUMBER}))(?!\t(?!\3\b)\d)([ \t\"]*)((?:1/)?[a-zμ/]*+(?! *[:=]))?"
    )
    units, values = _UNITS[names], []
    for name, before, number, space, after in re.findall(pattern, text):
        # A word in the next cell may be another setting; one in this cell is the unit.
        behind = after if after in units or ("\t" not in space and name != "rpm") else ""
        unit = before or behind or ("rpm" if name == "rpm" else "")
        if unit in units and re.search("[1-9]", number):
            value = units[unit] * quantity(name, number, {}, trusted=units[unit] != 1)
            if unit or _needs_no_unit(names, value, time_unit):
                values.append(value)
    return values


def _needs_no_unit(names: str, value: float, time_unit: str) -> bool:
    if names == _RATE:
        return value >= LOWEST_BARE_RATE
    # Beside "Time unit: ms", a bare step may be in either unit.
    return SECONDS.get(time_unit, 1) == 1 and is_in_seconds(1 / value)


def _agreed(rates: list[float], speeds: list[float]) -> Header:
    rate = float(f"{rates[0]:.12g}") if rates and same_rate(min(rates), max(rates)) else None
    notes = (RateNote("No rate was taken, since it states several."),) if rates and not rate else ()
    return Header(rate, speeds[0] if len(set(speeds)) == 1 else None, notes)
