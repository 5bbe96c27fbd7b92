"""Which machine each recording is of, where no manifest says.

Files whose names differ only in a date or a counter are a series. Series that run side by side
are different machines. One that follows another continues it if their names agree. Where the
names neither agree nor plainly differ, the user is asked.
"""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from fdcore.core.errors import InputError, SettingName
from fdcore.data.batch import Member
from fdcore.data.spelling import plain_name
from fdcore.data.times import MONTH_NAME, Time, without_dates

FEWEST_OF_A_SERIES = 3
_PERIOD = re.compile(
    rf"(?<![a-z])(?:{MONTH_NAME}|(?:year|month|week|day|part|batch|[qw])[\W_]*\d+)(?![a-z])", re.I
)
_COUNTER = re.compile(r"(.*?)(\d+)(\D*)")
_WORD = re.compile(r"[^\W\d_]+(?:[\W_]*\d+)?|\d+")


class Take:
    """A recording with its time, and the parts of its name without dates and periods.

    `stems` are what its own name could stand for: with its last number, and without.
    """

    def __init__(self, member: Member, wrapper: str, name: str, time: Time | None) -> None:
        self.member, self.time, self.wrapper = member, time, _bare(without_dates(wrapper))
        *folders, stem = without_dates(name).split("/")
        self.folders = tuple(filter(None, map(_bare, folders)))
        stem = re.sub(r"( \(\d+\))?(\.\w*)?$", "", stem)
        self.is_dated, counted = isinstance(time, datetime), _COUNTER.fullmatch(stem)
        self.counter = int(counted[2]) if counted else None
        self.stems = [_bare(stem)] if self.is_dated else []
        self.stems += [_bare(counted[1] + counted[3])] if counted else []


@dataclass(eq=False)
class _Series:
    """`places` are its dates or else its counters, in order. A stated asset is its one folder."""

    wrapper: str
    folders: tuple[str, ...]
    stem: str = ""
    is_stated: bool = False
    takes: list[Take] = field(default_factory=list)
    places: list[Any] = field(default_factory=list)
    words: set[str] = field(default_factory=set)

    @property
    def named_folders(self) -> list[str]:
        """A folder with a bare number may as well be a period."""
        return [name for name in self.folders if self.is_stated or not plain_name(name).isdigit()]

    @property
    def names(self) -> list[str]:
        return self.named_folders or [*filter(None, [self.stem])]

    @property
    def title(self) -> str:
        return posixpath.join(*self.folders, self.stem).strip("/")

    @property
    def kind(self) -> str:
        return type(next(iter(self.places), None)).__name__

    def is_named_in(self, other: _Series) -> bool:
        return other.words.issuperset(map(plain_name, self.names))

    def likeness(self, other: _Series) -> tuple[bool, int]:
        """Whether their names agree, and how many words they share."""
        return self.is_named_in(other) or other.is_named_in(self), len(self.words & other.words)

    def runs_beside(self, other: _Series) -> bool:
        """Whether each has a recording within the other's span, which one late file has not."""
        if self.kind != other.kind or not self.places:
            return not self.likeness(other)[0]
        return _reaches(self.places, other.places) and _reaches(other.places, self.places)


def by_machine(takes: Sequence[Take], same_machine: bool | None) -> dict[str, list[Take]]:
    """Group recordings by the name of their machine. `same_machine` answers any question."""
    every_series, machines = _series(takes), list[list[_Series]]()
    for series in every_series:
        if earlier := _continued(series, machines, every_series, same_machine):
            earlier.append(series)
        else:
            machines.append([series])
    assets = _assets([machine[0] for machine in machines])
    return {
        asset: [take for series in machine for take in series.takes]
        for asset, machine in zip(assets, machines, strict=True)
    }


def _bare(name: str) -> str:
    return _PERIOD.sub("", name).strip(" _-.\xa0")


def _words(name: str) -> set[str]:
    """Let fan_DE pass for a recording of the fan, but not pump 2 for one of the pump."""
    words = [plain_name(word) for word in _WORD.findall(name)]
    return {*words, *("".join(words[: count + 1]) for count in range(len(words)))}


def _reaches(places: list[Any], span: list[Any]) -> bool:
    first = bisect_left(places, span[0])
    return first < len(places) and places[first] <= span[-1]


def _series(takes: Sequence[Take]) -> list[_Series]:
    assets = {take.member.given.asset for take in takes} - {None}
    shared = len(posixpath.commonprefix([[*map(plain_name, take.folders)] for take in takes]))
    counts = Counter(stem for take in takes for stem in set(map(plain_name, take.stems)))
    known = {stem for stem, count in counts.items() if count >= FEWEST_OF_A_SERIES}
    known |= {plain_name(name) for take in takes for name in (take.wrapper, *take.folders)}
    known = (known | {plain_name(str(asset)) for asset in assets}) - {""}
    stems = [[stem for stem in take.stems if plain_name(stem) in known] for take in takes]
    n_named = sum(
        bool(own or take.folders[shared:]) for take, own in zip(takes, stems, strict=True)
    )
    found: dict[tuple[object, ...], _Series] = {}
    for take, own in zip(takes, stems, strict=True):
        # A rare name is a new machine's only where the other files go by their machines too.
        if not take.folders[shared:] and 2 * n_named > len(takes):
            own += take.stems[-1:]
        stem = next(iter(own), "")
        new = _Series(take.wrapper, take.folders, stem)
        if asset := take.member.given.asset:
            new = _Series("", (asset,), is_stated=True)
        elif take.member.listed_in and not assets:  # Such a manifest orders one machine's files.
            new = _Series("", take.folders if take.is_dated else ())
        key = (new.is_stated, *map(plain_name, (new.wrapper, *new.folders, new.stem)))
        series = found.setdefault(key, new)
        series.takes.append(take)
        series.words |= {*map(plain_name, (take.wrapper, *new.folders, *take.folders))} - {""}
        series.words |= _words(stem)
    for series in found.values():
        dates: list[Any] = [take.time for take in series.takes if take.is_dated]
        series.places = sorted(dates or {take.counter for take in series.takes} - {None})
        if len(found) > 1 and not series.is_stated:
            series.folders = series.folders[shared:]
    return sorted(found.values(), key=lambda one: (not one.is_stated, one.kind, one.places[:1]))


def _continued(
    series: _Series, machines: list[list[_Series]], rivals: list[_Series], answer: bool | None
) -> list[_Series] | None:
    """Return the machine that a series continues, or None if it begins another."""
    scores = [series.likeness(machine[0]) for machine in machines]
    if series.is_stated or not scores or scores.count(best := max(scores)) > 1:
        return None
    machine = machines[scores.index(best)]
    first = machine[0]
    endings = {plain_name("".join(one.names[-1:])) for one in (first, series)}
    if any(map(series.runs_beside, machine)):
        # Counters may begin anew in each folder, and a later zip may fill gaps in a history.
        restarts = series.kind != "datetime" and series.stem == first.stem
        fills_in = series.wrapper != first.wrapper and series.named_folders + first.named_folders
        is_doubtful = len(endings) == 1 and best[0] and bool(restarts or fills_in)
    elif series.takes[1:] and any(
        rival.takes[1:] and series.runs_beside(rival) and rival.likeness(first) >= best
        for rival in rivals
        if rival is not series and not rival.is_stated
    ):
        is_doubtful = False  # Two cannot continue one.
    elif best[0]:
        return machine
    else:
        is_long = sum(len(earlier.takes) for earlier in machine) >= FEWEST_OF_A_SERIES
        is_doubtful = is_long and (len(machines) == 1 or len(endings) == 1)
    if is_doubtful and answer is None:
        old, new = (posixpath.join(one.wrapper, one.title).strip("/") for one in (first, series))
        raise InputError(
            f"The files named {new or 'otherwise'} could continue those named "
            f"{old or 'otherwise'}, or be of another machine. Say which with ",
            SettingName("same_machine"), ", or give each file its asset in a manifest.",
        )  # fmt: skip
    return machine if is_doubtful and answer else None


def _assets(firsts: list[_Series]) -> list[str]:
    """Give each machine the shortest of its names that no other has."""
    if len(firsts) == 1:
        return ["/".join(firsts[0].named_folders)]
    choices = [("/".join(s.names), "/".join(s.folders), s.title, s.wrapper) for s in firsts]
    counts = Counter(pair for names in choices for pair in enumerate(map(plain_name, names)))
    assets: list[str] = []
    for series, names in zip(firsts, choices, strict=True):
        unique = [name for level, name in enumerate(names) if counts[level, plain_name(name)] == 1]
        asset = next(filter(None, unique), names[0]) if not series.is_stated else names[0]
        assets.append(f"{asset} ({len(assets) + 1})" if asset in assets else asset)
    return assets
