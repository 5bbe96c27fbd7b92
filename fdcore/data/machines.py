"""Which machine each recording is of, where no manifest says.

Files whose names differ only in a date or a counter are a series. Series that run side by side
are different machines. One that follows another continues it if their names agree. Where the
names neither agree nor plainly differ, the user is asked.
"""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left, bisect_right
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
        self.stems = [_bare(stem)] if self.is_dated or not counted else []
        self.stems += [_bare(counted[1] + counted[3])] if counted else []


@dataclass(eq=False)
class _Series:
    """Files whose names differ only in a date or a counter. A stated asset is its one folder.

    `places` are its dates or else its counters, in order. `words` are those of its names, and
    `namesakes` the series of other times whose names agree with its own.
    """

    wrapper: str
    folders: tuple[str, ...]
    stem: str = ""
    is_stated: bool = False
    takes: list[Take] = field(default_factory=list)
    places: list[Any] = field(default_factory=list)
    words: set[str] = field(default_factory=set)
    namesakes: list[_Series] = field(default_factory=list, repr=False)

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
    def full_title(self) -> str:
        return posixpath.join(self.wrapper, self.title).strip("/") or "otherwise"

    @property
    def ending(self) -> str:
        return plain_name("".join(self.names[-1:]))

    @property
    def kind(self) -> str:
        return type(next(iter(self.places), None)).__name__

    def agrees_with(self, other: _Series) -> bool:
        """Whether all the names of one are among the words of the other."""
        is_named_there = other.words.issuperset(map(plain_name, self.names))
        return is_named_there or self.words.issuperset(map(plain_name, other.names))

    def likeness(self, other: _Series) -> tuple[bool, int]:
        return self.agrees_with(other), len(self.words & other.words)

    def runs_beside(self, other: _Series) -> bool:
        """Whether each has a recording within the other's span, which one late file has not."""
        if self.kind != other.kind or not self.places:
            return not self.agrees_with(other)
        return _reaches(self.places, other.places) and _reaches(other.places, self.places)


_Machine = list[_Series]


def by_machine(takes: Sequence[Take], same_machine: bool | None) -> dict[str, list[Take]]:
    """Group recordings by the name of their machine. `same_machine` answers any question."""
    every_series = _series(takes)
    machines = [[series] for series in every_series if series.is_stated]
    unstated = [series for series in every_series if not series.is_stated]
    for series in unstated:
        if earlier := _continued(series, machines, unstated, same_machine):
            earlier.append(series)
        else:
            machines.append([series])
    assets = _assets([min(machine, key=_length_of_name) for machine in machines])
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


def _machine_stems(takes: Sequence[Take], n_shared: int) -> list[str]:
    """Return what each file's own name says of its machine, or "" if it may be a mere remark.

    A name counts if it recurs, or is also that of a folder or a stated asset.
    """
    counts = Counter(stem for take in takes for stem in set(map(plain_name, take.stems)))
    known = {stem for stem, count in counts.items() if count >= FEWEST_OF_A_SERIES}
    for take in takes:
        known.update(map(plain_name, (take.wrapper, *take.folders, take.member.given.asset or "")))
    known.discard("")
    stems = [next((stem for stem in take.stems if plain_name(stem) in known), "") for take in takes]
    pairs = list(zip(takes, stems, strict=True))
    # A rare name is a new machine's only where the other files go by their machines too.
    if 2 * sum(bool(stem or take.folders[n_shared:]) for take, stem in pairs) <= len(takes):
        return stems
    return [stem if stem or take.folders[n_shared:] else take.stems[-1] for take, stem in pairs]


def _series(takes: Sequence[Take]) -> list[_Series]:
    """Return the series of stated assets, and then the others in the order of their starts."""
    has_assets = any(take.member.given.asset for take in takes)
    n_shared = len(posixpath.commonprefix([[*map(plain_name, take.folders)] for take in takes]))
    by_name: dict[tuple[object, ...], _Series] = {}
    for take, stem in zip(takes, _machine_stems(takes, n_shared), strict=True):
        new = _Series(take.wrapper, take.folders, stem)
        if asset := take.member.given.asset:
            new = _Series("", (asset,), is_stated=True)
        elif take.member.listed_in and not has_assets:  # That manifest orders one machine's files.
            new = _Series("", take.folders if take.is_dated else ())
        key = (new.is_stated, *map(plain_name, (new.wrapper, *new.folders, new.stem)))
        series = by_name.setdefault(key, new)
        series.takes.append(take)
        series.words |= {*map(plain_name, (take.wrapper, *new.folders, *take.folders))} - {""}
        series.words |= _words(stem)
    every_series = list(by_name.values())
    for series in every_series:
        dates: list[Any] = [take.time for take in series.takes if take.is_dated]
        series.places = sorted(dates or {take.counter for take in series.takes} - {None})
        if len(every_series) > 1 and not series.is_stated:
            series.folders = series.folders[n_shared:]
    named = [series for series in every_series if series.names and not series.is_stated]
    for series in every_series:
        apart = (other for other in named if not series.runs_beside(other))
        series.namesakes = [other for other in apart if series.agrees_with(other)]
    return sorted(every_series, key=lambda each: (not each.is_stated, each.kind, each.places[:1]))


def _continued(
    series: _Series, machines: list[_Machine], rivals: list[_Series], answer: bool | None
) -> _Machine | None:
    """Return the machine that a series continues, or None if it begins another."""
    likest = _likest(series, machines)
    if len(likest) != 1 or not series.agrees_with(likest[0][0]):
        ended = _likest(series, _ended_before(series, machines))
        doubtful = [machine for machine in ended if not _is_contested(machine, series, rivals)]
    elif any(map(series.runs_beside, likest[0])):
        doubtful = likest if _may_overlap(likest[0], series) else []
    else:
        return None if _is_contested(likest[0], series, rivals) else likest[0]
    if not doubtful or answer is False:
        return None
    if answer and len(doubtful) == 1:
        return doubtful[0]
    earlier = " or ".join(machine[0].full_title for machine in doubtful)
    how = "Say which with " if len(doubtful) == 1 else "Keep them apart with "
    raise InputError(
        f"The files named {series.full_title} could continue those named {earlier}, "
        f"or be of another machine. {how}",
        SettingName("same_machine"),
        ", or give each file its asset in a manifest.",
    )


def _ended_before(series: _Series, machines: list[_Machine]) -> list[_Machine]:
    if len(machines) == 1 and not any(map(series.runs_beside, machines[0])):
        # Beside one long history, a stray file may be misnamed.
        return machines if len(_places(machines[0])) >= FEWEST_OF_A_SERIES else []
    return [machine for machine in machines if _has_ended(machine, series)]


def _may_overlap(machine: _Machine, series: _Series) -> bool:
    """Counters may begin anew in each folder, and a later zip may fill gaps in a history."""
    first = machine[0]
    restarts = series.kind != "datetime" and series.stem == first.stem
    fills_in = series.wrapper != first.wrapper and any(series.named_folders + first.named_folders)
    return (series.ending == first.ending and (restarts or fills_in)) or _has_ended(machine, series)


def _likest(series: _Series, machines: list[_Machine]) -> list[_Machine]:
    scores = [series.likeness(machine[0]) for machine in machines]
    best = max(scores, default=None)
    return [machine for machine, score in zip(machines, scores, strict=True) if score == best]


def _places(machine: _Machine) -> list[Any]:
    alike = (series for series in machine if series.kind == machine[0].kind)
    return sorted(place for series in alike for place in series.places)


def _has_ended(machine: _Machine, series: _Series) -> bool:
    """Whether a machine's files stop where a series begins. A few may be in both."""
    first = machine[0]
    later = [other for other in first.namesakes if other not in (*machine, series)]
    places = _places([*machine, *later])
    if first.kind != series.kind or len(places) < FEWEST_OF_A_SERIES:
        return False
    # On a round of the plant, a new machine's first file may come just after this one's last.
    is_overdue = series.places[-1] > places[-1] + (places[-1] - places[0]) / len(places) / 2
    return is_overdue and bisect_right(series.places, places[-1]) < FEWEST_OF_A_SERIES


def _is_contested(machine: _Machine, series: _Series, rivals: list[_Series]) -> bool:
    """Two series that run side by side cannot both continue one machine."""
    return len(series.takes) > 1 and any(
        len(rival.takes) > 1
        and series.runs_beside(rival)
        and rival.likeness(machine[0]) >= series.likeness(machine[0])
        and not any(map(rival.runs_beside, machine))
        for rival in rivals
        if rival not in (*machine, series)
    )


def _length_of_name(series: _Series) -> tuple[bool, bool, int]:
    """The fan keeps its name when its old files move to archive/fan."""
    return not series.is_stated, not series.named_folders, len(series.named_folders)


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
