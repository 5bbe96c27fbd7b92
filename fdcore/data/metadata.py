"""What is known about a recording besides its samples, and where each fact came from.

A field of `Metadata` is a manifest's column, an option of the commands and the library, and a
cell of the app's tables. Nothing else lists them.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self

import numpy as np

from fdcore.core.checks import check_choice, check_positive
from fdcore.core.display import rate_text
from fdcore.core.errors import InputError, SettingName
from fdcore.data.spelling import as_text, folded, quantity
from fdcore.data.units import SECONDS, UNITS, unit_named
from fdcore.machinery.bearings import CATALOGUE, Bearing
from fdcore.machinery.gears import GearTrain, as_gears
from fdcore.machinery.machine import DIRECTIONS, Machine, SpeedRange, as_bearings, as_speed
from fdcore.machinery.severity import MachineClass
from fdcore.signal.resampling import same_rate

Origin = Literal["file", "name", "manifest", "options", "training"]
Role = Literal["naming", "reading", "layout", "machine", "watching"]

RPM_UNITS = {"rpm": 1.0}
# The facts that hold one value for all channels, or one for each.
BY_CHANNEL = ("unit", "direction")
_ORIGINS: dict[Origin, str] = {
    "file": "from the file",
    "name": "from its name",
    "manifest": "from the manifest",
    "options": "as given",
    "training": "as in the training data",
}


@dataclass(frozen=True)
class ManifestColumn:
    """How a field is shown and written. A number has the `units` that may be typed after it.

    Naming fields tell recordings apart, so they are no options for a whole data set. Reading
    fields decide which samples a file gives, and layout fields overrule the reader itself.
    `spellings` are other headers for the column. If `lookalikes` are declared, they and any
    misspelling are refused: to pass over one would change a score, and to take it would be a guess.
    """

    role: Role
    title: str
    help: str
    read: Callable[[Any], Any] = as_text
    units: Mapping[str, float] | None = None
    spellings: str = ""
    lookalikes: str | None = None
    may_be_zero: bool = False

    def checked(self, name: str, value: Any) -> Any:
        if self.units is None:
            return self.read(value)
        if self.may_be_zero and re.fullmatch(r"0+([.,]0*)? ?s?", str(value).strip()):
            return 0.0
        is_typed = isinstance(value, str)
        return quantity(name, value, self.units) if is_typed else check_positive(name, value)


def fact(role: Role, title: str, help: str, **details: Any) -> Any:
    return field(default=None, metadata={"column": ManifestColumn(role, title, help, **details)})


def _several(value: Any) -> Any:
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(np.array(list(value), object).tolist()) if is_list else value


def _units(value: Any) -> tuple[str, ...]:
    written = value.split("|") if isinstance(value, str) else value
    if unknown := [unit for unit in written if unit.strip() and not unit_named(unit)]:
        raise InputError(f"The unit must be one of {', '.join(UNITS)}; got {unknown[0]!r}.")
    return tuple(map(unit_named, written))


def _speed(value: Any) -> float | SpeedRange:
    if isinstance(value, str):
        ends = re.split(r"(?<=[\d\sm])(?:[-–~:]|\.\.|to)", value.strip(), maxsplit=1)
        value = [quantity("rpm", end, RPM_UNITS) for end in ends]
    return as_speed(value)


def _directions(value: Any) -> tuple[str, ...]:
    written = value.split("|") if isinstance(value, str) else value
    directions = tuple(str(direction).strip().lower() for direction in written)
    for direction in filter(None, directions):
        check_choice("The direction", direction, DIRECTIONS)
    return directions


def _blades(value: Any) -> int:
    if not (whole := re.fullmatch(r"([2-9]|[1-9]\d\d?)([.,]0*)?", str(value).strip())):
        raise InputError(f"blades must be a whole number from 2 to 999; got {value!r}.")
    return int(whole[1])


def _mark(name: str, marks: dict[str, str]) -> Callable[[Any], str]:
    """Read a character, or its name. A cell cannot hold a bare tab or space."""

    def read(value: Any) -> str:
        text = {"\t": "tab", "\\t": "tab", " ": "space"}.get(value, str(value).strip().lower())
        check_choice(f"The {name}", marks.get(text, text), list(marks.values()))
        return marks.get(text, text)

    return read


def _encoding(value: Any) -> str:
    try:
        b"0000".decode(value := str(value).strip(), errors="replace")
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {value!r}. Try utf-8, cp1252 or gbk.") from None
    return codecs.lookup(value).name


def _row_number(value: Any) -> int:
    if not (whole := re.fullmatch(r"(\d{1,6})([.,]0*)?", str(value).strip())):
        raise InputError(f"The header_row must be a row's number, or 0 for none; got {value!r}.")
    return int(whole[1])


def _time_unit(value: Any) -> str:
    if (unit := folded(str(value)).strip()) not in SECONDS:
        raise InputError(f"The time_unit must be s, ms, us, ns or min; got {value!r}.")
    return unit


@dataclass(frozen=True)
class Metadata:
    """A recording's facts. Any may be unknown, and is then None.

    They are a manifest's columns, which docs/your-data.md explains. Once a file is read, `channel`
    holds the names of the channels that were taken.

    Args:
        label, condition, specimen, asset, time: What tells it from other recordings.
        sample_rate, channel, unit, direction: What its samples are. The rate is in Hz.
        tacho_channel, pulses_per_turn: The tachometer, if there is one.
        rpm, bearing, teeth, blades: The machine. The speed may be a range.
        start, stop: The part of the file to keep, in seconds.
        time_column, time_unit, speed_column, label_column: The roles of a table's columns.
        header_row, delimiter, decimal, encoding: How a text file is laid out.
        iso_class, limit, limit_on, baseline, repaired: How a trend judges the machine.
        origins: Where each fact came from, which `of` fills in.
        overruled: What the file stated, for each fact that was given another value.

    >>> stated = Metadata.of("file", rpm=1797, sample_rate=12_000)
    >>> known = stated.overlaid(Metadata.of("options", bearing="6205"))
    >>> known.describe("rpm"), known.describe("bearing")
    ('1,797 rpm, from the file', '6205, as given')
    """

    label: str | None = fact(
        "naming", "Label", "Its class.", spellings="class labels", lookalikes=""
    )
    sample_rate: float | None = fact(
        "reading",
        "Sample rate (Hz)",
        "In Hz, for files that state none.",
        units={"hz": 1.0, "khz": 1e3},
        spellings="fs samplingrate samplingfrequency sampleratehz samplingratehz fshz",
        lookalikes="rate sr hz khz frequency",
    )
    channel: Any = fact(
        "reading",
        "Channel",
        "A name, a word of it, or an index from 0. Join several with |. Empty means all.",
        read=_several,
        spellings="channels",
        lookalikes="sensor column variable ch",
    )
    rpm: float | SpeedRange | None = fact(
        "machine",
        "Speed (rpm)",
        "The input shaft's speed, which may be about 2% off. If it is unknown or changes, give a "
        "range, as in 900-1500.",
        read=_speed,
        spellings="speedrpm shaftspeedrpm",
        lookalikes="speed shaftspeed speedhz",
    )
    condition: str | None = fact(
        "naming",
        "Condition",
        "The operating point, such as a load.",
        lookalikes="load operatingpoint operatingcondition",
    )
    specimen: str | None = fact(
        "naming", "Specimen", "The physical part.", lookalikes="group bearingid"
    )
    bearing: Bearing | tuple[Bearing | str, ...] | None = fact(
        "machine",
        "Bearing",
        f"One of {', '.join(CATALOGUE)}; elements/element diameter/pitch diameter, as in "
        "9/7.94/39.04; or fault orders, as in BPFO=3.585 BPFI=5.415 BSF=2.357. Any other "
        "designation, such as 6309, is checked without geometry. Join several with |.",
        read=as_bearings,
        lookalikes="",
    )
    teeth: GearTrain | None = fact(
        "machine",
        "Teeth",
        "Gear pairs from the input shaft on, as in 32:96|48:80.",
        read=as_gears,
        lookalikes="gears",
    )
    unit: tuple[str, ...] | None = fact(
        "reading",
        "Unit",
        "The samples' unit, such as g, m/s2 or mm/s. Join one for each channel with |.",
        read=_units,
        spellings="units",
    )
    direction: tuple[str, ...] | None = fact(
        "reading",
        "Direction",
        f"The sensor's: {', '.join(DIRECTIONS)}. Join one for each channel with |.",
        read=_directions,
        spellings="directions",
    )
    blades: int | None = fact(
        "machine",
        "Blades",
        "How many blades or vanes the input shaft carries.",
        read=_blades,
        spellings="vanes",
    )
    tacho_channel: Any = fact(
        "reading",
        "Tachometer channel",
        "The channel that holds the shaft's pulses.",
        read=_several,
        lookalikes="tacho tach tachometer",
    )
    pulses_per_turn: float | None = fact(
        "reading",
        "Pulses a turn",
        "Of the tachometer. Empty means 1.",
        units={},
        lookalikes="ppr pulses",
    )
    start: float | None = fact(
        "layout",
        "Start (s)",
        "Leave out what comes before, in seconds from the first sample.",
        units={"s": 1.0, "ms": 1e-3},
        spellings="starts",
        may_be_zero=True,
    )
    stop: float | None = fact(
        "layout",
        "Stop (s)",
        "Leave out what comes after, in seconds from the first sample.",
        units={"s": 1.0, "ms": 1e-3},
        spellings="stops",
    )
    time_column: str | None = fact(
        "layout", "Time column", "Its name, or its index from 0. With none, no times are used."
    )
    time_unit: str | None = fact(
        "layout", "Time unit", "Of the time column: s, ms, us, ns or min.", read=_time_unit
    )
    speed_column: str | None = fact(
        "layout", "Speed column", "The column of speeds in rpm, by name or index, or none."
    )
    label_column: str | None = fact(
        "layout", "Label column", "The column that holds the class, by name or index, or none."
    )
    header_row: int | None = fact(
        "layout",
        "Header row",
        "The row of column names, counted from 1, or 0 if there is none.",
        read=_row_number,
    )
    delimiter: str | None = fact(
        "layout",
        "Delimiter",
        "What parts the cells of a text file: comma, semicolon, bar, colon, tab or space.",
        read=_mark(
            "delimiter",
            {"comma": ",", "semicolon": ";", "bar": "|", "colon": ":"}
            | {"tab": "tab", "space": "space"},
        ),
    )
    decimal: str | None = fact(
        "layout",
        "Decimal mark",
        "point or comma.",
        read=_mark("decimal", {"point": ".", "comma": ","}),
    )
    encoding: str | None = fact(
        "layout", "Encoding", "Of a text file, such as utf-8, cp1252 or gbk.", read=_encoding
    )
    # It stays as written, since only a whole folder's dates can tell day from month.
    time: str | None = fact("naming", "Time", "When it was recorded.")
    asset: str | None = fact("naming", "Asset", "The machine that it was recorded on.")
    iso_class: str | None = fact(
        "watching",
        "ISO class",
        "The group and mounting for ISO 20816-3 zones, as in 2 rigid.",
        read=lambda cell: str(MachineClass.of(cell)),
    )
    limit: float | None = fact(
        "watching", "Limit", "The level at which you would stop the machine.", units={}
    )
    limit_on: str | None = fact("watching", "Limit on", "An indicator, such as rms or velocity.")
    baseline: str | None = fact(
        "watching", "Baseline", "How many first recordings, or FIRST..LAST as names or times."
    )
    repaired: str | None = fact(
        "watching", "Repaired", "The date of a repair. Join several with |."
    )

    origins: Mapping[str, Origin] = field(default_factory=dict, repr=False, compare=False)
    overruled: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)

    def __post_init__(self) -> None:
        for name, value in self.facts.items():
            object.__setattr__(self, name, COLUMNS[name].checked(name, value))
        for record in ("origins", "overruled"):  # They end with the fact that they speak of.
            kept = {n: said for n, said in vars(self)[record].items() if vars(self)[n] is not None}
            object.__setattr__(self, record, kept)

    @classmethod
    def of(cls, origin: Origin, /, **facts: Any) -> Self:
        """Check `facts` that come from one `origin`. Those that are None are left out."""
        for name in facts:
            check_choice("A keyword", name, COLUMNS)
        return cls(**facts, origins=dict.fromkeys(facts, origin))

    @property
    def facts(self) -> dict[str, Any]:
        values = vars(self)
        return {name: values[name] for name in COLUMNS if values[name] is not None}

    @property
    def machine(self) -> Machine:
        listed = self.bearing if isinstance(self.bearing, tuple) else (self.bearing,)
        first = next((bearing for bearing in listed if isinstance(bearing, Bearing)), None)
        others = tuple(bearing for bearing in listed if bearing and bearing != first)
        if isinstance(self.rpm, SpeedRange):
            return Machine(None, first, self.teeth, self.rpm, others, self.blades)
        return Machine(self.rpm, first, self.teeth, None, others, self.blades)

    def overlaid(self, other: "Metadata") -> Self:
        """The one rule for merging: `other` wins, except that it cannot contradict a rate.

        A manifest's row is laid over the user's options, and both over what the file states.
        """
        if not (facts := other.facts):
            return self
        stated = {name for name in facts if self.origins.get(name) == "file"}
        rates = self.sample_rate or 0, other.sample_rate or 0
        if "sample_rate" in stated and not same_rate(*rates):
            rate = SettingName("sample_rate")
            raise InputError(
                "The ", rate, f" given is {rate_text(rates[1])}, but the file states ",
                f"{rate_text(rates[0])}. Leave ", rate, " out, or correct the file.",
            )  # fmt: skip
        overruled = {
            name: self.text(name)
            for name in stated - {"sample_rate", "channel"}
            if self.text(name) != other.text(name)
        }
        origins = {n: self.origins[n] for n in self.origins if n not in facts} | {**other.origins}
        return replace(self, **facts, origins=origins, overruled={**self.overruled, **overruled})

    def only(self, *roles: Role) -> Self:
        """Keep the facts that have one of the `roles`."""
        kept = {name: value for name, value in self.facts.items() if COLUMNS[name].role in roles}
        return type(self)(**kept, origins=self.origins)

    def for_parsing(self) -> "Metadata":
        """Return the facts that a reader needs, and no others, since they key its cache."""
        rate = self.sample_rate if self.start or self.stop else None
        return Metadata(**self.only("layout").facts, sample_rate=rate)

    def text(self, name: str) -> str:
        """Return the fact `name` as a manifest's cell has it."""
        value = getattr(self, name)
        if isinstance(value, tuple) and not isinstance(value, SpeedRange):
            parts = value[:1] if name in BY_CHANNEL and len(set(value)) == 1 else value
            return "|".join(str(getattr(part, "text", part)) for part in parts)
        return as_text(getattr(value, "text", value)) or ""

    def cells(self) -> dict[str, str]:
        return {name: self.text(name) for name in self.facts}

    def describe(self, name: str) -> str:
        """Return the fact `name` and its origin, as in "1,500 rpm, from the file"."""
        unit = {"rpm": "rpm", "sample_rate": "Hz"}.get(name)
        words = [self.text(name)]
        if unit:
            ends = np.atleast_1d(getattr(self, name))
            words = [f"{' to '.join(f'{end:,.7g}' for end in ends)} {unit}"]
        if origin := self.origins.get(name):
            words.append(_ORIGINS[origin])
        if stated := self.overruled.get(name):
            words.append(f"in place of the file's {stated}")
        return ", ".join(words)


COLUMNS: dict[str, ManifestColumn] = {
    entry.name: entry.metadata["column"] for entry in fields(Metadata) if entry.metadata
}
# The fields that can be given once for many recordings.
OPTIONS = tuple(name for name in COLUMNS if COLUMNS[name].role not in ("naming", "watching"))
# The fields that say how a trend watches the recording's machine.
WATCHING = tuple(name for name, column in COLUMNS.items() if column.role == "watching")
LAYOUT = tuple(name for name, column in COLUMNS.items() if column.role == "layout")


def given_options(options: Mapping[str, Any]) -> Metadata:
    """Check the keywords of a function that reads many recordings."""
    for name in options:
        check_choice("A keyword", name, OPTIONS)
    return Metadata.of("options", **options)


class HasMetadata:
    """The facts that are asked for most, as attributes of a recording or an entry."""

    metadata: Metadata

    @property
    def channel_names(self) -> tuple[str, ...]:
        return tuple(self.metadata.channel)

    @property
    def units(self) -> tuple[str, ...]:
        """A unit for each channel, which is "" where it is unknown."""
        units = self.metadata.unit or ("",)
        return units * len(self.channel_names) if len(units) == 1 else units

    @property
    def directions(self) -> tuple[str, ...]:
        """Each channel's direction, as given or as its whole name states it, or else ""."""
        names = tuple(name.lower() for name in self.channel_names)
        given = self.metadata.direction or tuple(n if n in DIRECTIONS else "" for n in names)
        return given * len(names) if len(given) == 1 else given

    @property
    def machine(self) -> Machine:
        return self.metadata.machine
