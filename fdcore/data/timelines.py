"""A catalog as histories: which machine each recording is of, and their order in time.

Files whose names differ only in a date or a counter are a series. Series that run side by side
are different machines. One that follows another continues it if their names agree.
"""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from fdcore.core.errors import FdcoreError, InputError, SettingName
from fdcore.data.batch import Failure, Member
from fdcore.data.files import natural_order
from fdcore.data.metadata import Metadata
from fdcore.data.readers.file_times import stated_time
from fdcore.data.spelling import folded
from fdcore.data.times import (
    MONTH_NAME,
    Time,
    is_day_first,
    past_midnight,
    read_times,
    without_dates,
)

FEWEST_OF_A_SERIES = 3
_PERIOD = re.compile(
    rf"(?<![a-z])(?:{MONTH_NAME}|(?:year|month|week|day|part|batch|[qw])[\W_]*\d+)(?![a-z])", re.I
)
_COUNTER = re.compile(r"(.*?)(\d+)(\D*)")
_WORD = re.compile(r"[^\W\d_]+(?:[\W_]*\d+)?|\d+")


@dataclass(frozen=True, eq=False)
class Timeline:
    """One machine's recordings in order, readable or not. All times are of one kind, or None."""

    asset: str
    members: tuple[Member, ...]
    times: tuple[Time | None, ...]
    notes: tuple[str, ...] = ()


@dataclass(eq=False)
class _Series:
    """`places` are its dates or else its counters, in order. A stated asset is its one folder."""

    wrapper: str
    folders: tuple[str, ...]
    stem: str = ""
    is_stated: bool = False
    indices: list[int] = field(default_factory=list)
    places: list[Any] = field(default_factory=list)
    words: set[str] = field(default_factory=set)

    @property
    def names(self) -> list[str]:
        """What names its machine. A folder with a bare number may as well be a period."""
        named = [name for name in self.folders if self.is_stated or not _key(name).isdigit()]
        return named or ([self.stem] if self.stem else [])

    @property
    def keys(self) -> set[str]:
        return set(map(_key, self.names))

    @property
    def title(self) -> str:
        return "/".join(filter(None, (*self.folders, self.stem))) or self.wrapper


def timelines(
    members: Sequence[Member], day_first: bool | None = None, same_machine: bool | None = None
) -> tuple[list[Timeline], list[Failure]]:
    """Sort a catalog's members by machine and time, and list those that have no place.

    Args:
        members: Those of a catalog. None is read, but for a time stamp in its first lines.
        day_first: Whether 03/04/2024 is in April, where no other date tells.
        same_machine: The answer where names such as archive and new may be one machine or two.
    """
    failures = [Failure(one.name, one.problem) for one in members if one.problem and _is_stray(one)]
    members = [member for member in members if not _is_stray(member)]
    several = len({member.file.wrapper for member in members if member.file}) > 1
    places = [_place_of(member, with_wrapper=several) for member in members]
    times = _times(members, [posixpath.join(*place) for place in places], day_first)
    every_series = _series(members, places, times)
    machines: list[list[_Series]] = []
    for series in every_series:
        if earlier := _continued(series, machines, every_series, same_machine):
            earlier.append(series)
        else:
            machines.append([series])
    found = []
    for asset, machine in sorted(_named(machines), key=lambda pair: natural_order(pair[0])):
        indices = sorted(index for series in machine for index in series.indices)
        timeline, undated = _in_order(asset, [(members[i], times[i]) for i in indices])
        titles = dict.fromkeys(series.title for series in machine if series.keys != machine[0].keys)
        if titles.keys() - {""}:
            note = f"The files named {', '.join(filter(None, titles))} were taken to continue it."
            timeline = replace(timeline, notes=(note,))
        found.append(timeline)
        failures += undated
    return found, failures


def _is_stray(member: Member) -> bool:
    """A row whose file is missing still tells when its machine should have reported."""
    return member.passed_over or (member.source is None and not member.listed_in)


def _facts(member: Member) -> Metadata:
    own = getattr(member.source, "metadata", None)
    return own.overlaid(member.given.only("naming")) if isinstance(own, Metadata) else member.given


def _place_of(member: Member, *, with_wrapper: bool) -> tuple[str, str]:
    if member.file is None:
        return "", member.name
    return posixpath.basename(member.file.wrapper) if with_wrapper else "", member.file.name


def _times(
    members: Sequence[Member], paths: list[str], day_first: bool | None
) -> list[Time | None]:
    written = [_facts(member).time for member in members]
    groups = defaultdict(list)
    for index, member in enumerate(members):
        groups[_facts(member).asset or posixpath.dirname(paths[index])].append(index)
        if member.file and not written[index]:
            with suppress(OSError, FdcoreError):  # Reading it will say what is wrong.
                written[index] = stated_time(member.file)
    if day_first is None:
        with suppress(InputError):  # Each machine's own dates may still tell.
            day_first = is_day_first([*filter(None, written), *paths])
    times: dict[int, Time | None] = {}
    for group in groups.values():
        read = read_times([written[i] for i in group], [paths[i] for i in group], day_first)
        times |= zip(group, read, strict=True)
    return [times[index] for index in range(len(members))]


def _key(name: str) -> str:
    """Make Pump 1, pump_1 and pump1 one name."""
    return re.sub(r"[\W_]", "", folded(name))


def _words(name: str) -> set[str]:
    """Let fan_DE pass for a recording of the fan, but not pump 2 for one of the pump."""
    words = [_key(word) for word in _WORD.findall(name)]
    return {*words, *("".join(words[: count + 1]) for count in range(len(words)))}


def _bare(name: str) -> str:
    return _PERIOD.sub("", name).strip(" _-.\xa0")


def _parts(path: str) -> tuple[tuple[str, ...], list[str], int | None]:
    """Return the folders and the readings of a file's name without dates, and its counter."""
    *folders, name = without_dates(path).split("/")
    stem = re.sub(r"( \(\d+\))?(\.\w*)?$", "", name)
    counted = _COUNTER.fullmatch(stem)
    stems = [stem] if without_dates(path) != path else []
    stems += [counted[1] + counted[3]] if counted else []
    named = tuple(filter(None, map(_bare, folders)))
    return named, [*map(_bare, stems)] or [""], int(counted[2]) if counted else None


def _series(
    members: Sequence[Member], places: list[tuple[str, str]], times: list[Time | None]
) -> list[_Series]:
    parts = [_parts(name) for _, name in places]
    for index, (_, name) in enumerate(places):
        folders, stems, counter = parts[index]
        if stems == [""] and isinstance(times[index], datetime):  # Its date lies inside.
            parts[index] = (
                folders,
                [_bare(posixpath.splitext(posixpath.basename(name))[0])],
                counter,
            )
    assets = [_facts(member).asset for member in members]
    counts = Counter(key for _, stems, _ in parts for key in set(map(_key, stems)))
    known = {_key(name) for folders, _, _ in parts for name in folders}
    known |= {_key(name) for name in (*assets, *(wrapper for wrapper, _ in places)) if name}
    known |= {key for key, count in counts.items() if count >= FEWEST_OF_A_SERIES and key}
    shared = posixpath.commonprefix([[*map(_key, folders)] for folders, _, _ in parts])
    n_named = sum(
        len(folders) > len(shared) or any(_key(stem) in known for stem in stems)
        for folders, stems, _ in parts
    )
    found: dict[tuple[object, ...], _Series] = {}
    for index, (folders, stems, counter) in enumerate(parts):
        # Among names that never recur, a name tells nothing.
        is_loose = len(folders) == len(shared) and 2 * n_named > len(parts)
        stem = next((one for one in stems if _key(one) in known), stems[-1] if is_loose else "")
        wrapper = _bare(without_dates(places[index][0]))
        new = _Series(wrapper, folders, stem)
        if asset := assets[index]:
            new = _Series("", (asset,), is_stated=True)
        elif members[index].listed_in and not any(assets):
            # A manifest that names no assets orders one machine's files, whatever their names.
            is_dated = isinstance(times[index], datetime)
            new = _Series("", folders if is_dated else ())
        key = (new.is_stated, _key(new.wrapper), *map(_key, new.folders), _key(new.stem))
        series = found.setdefault(key, new)
        series.indices.append(index)
        series.words |= {*map(_key, (wrapper, *new.folders, *folders)), *_words(stem)} - {""}
        place = times[index] if isinstance(times[index], datetime) else counter
        series.places += [] if place is None else [place]
    for series in found.values():
        dates = [place for place in series.places if isinstance(place, datetime)]
        series.places = sorted(dates or series.places)
        if len(found) > 1 and not series.is_stated:
            series.folders = series.folders[len(shared) :]
    return sorted(found.values(), key=lambda one: (not one.is_stated, _kind(one), one.places[:1]))


def _kind(series: _Series) -> str:
    return type(series.places[0]).__name__ if series.places else "none"


def _side_by_side(one: _Series, other: _Series) -> bool:
    """Whether each has a recording within the other's span. A late copy of one file has not."""

    def reaches_into(places: list[Any], span: list[Any]) -> bool:
        first = bisect_left(places, span[0])
        return first < len(places) and places[first] <= span[-1]

    if _kind(one) != _kind(other) or not one.places:
        return bool(one.keys - other.words and other.keys - one.words)
    return reaches_into(one.places, other.places) and reaches_into(other.places, one.places)


def _continued(
    series: _Series,
    machines: list[list[_Series]],
    every_series: list[_Series],
    same_machine: bool | None,
) -> list[_Series] | None:
    """Return the machine that a series continues, or None if it begins another."""
    if series.is_stated or not machines:
        return None

    def likeness(one: _Series, machine: list[_Series]) -> tuple[bool, int]:
        first = machine[0]
        agree = one.keys <= first.words or first.keys <= one.words
        return agree, len(one.words & first.words)

    scores = [likeness(series, machine) for machine in machines]
    if scores.count(best := max(scores)) > 1:
        return None
    machine = machines[scores.index(best)]
    first, agree = machine[0], best[0]
    if any(_side_by_side(series, other) for other in machine):
        # Counters may begin anew in each folder or zip, so they prove less than dates.
        is_plain = _kind(series) == "datetime" or series.keys != first.keys
        if is_plain or _key(series.stem) != _key(first.stem):
            return None
    elif any(
        len(rival.indices) > 1 and _side_by_side(series, rival) and likeness(rival, machine) >= best
        for rival in (every_series if len(series.indices) > 1 else ())
        if rival is not series and not rival.is_stated
    ):
        return None
    elif agree:
        return machine
    elif sum(len(other.indices) for other in machine) < FEWEST_OF_A_SERIES or (
        len(machines) > 1 and _key(series.names[-1]) != _key(first.names[-1])
    ):
        return None
    if same_machine is None:
        titles = [
            one.title if series.title != first.title else one.wrapper for one in (first, series)
        ]
        raise InputError(
            f"The files named {titles[1] or 'otherwise'} could continue those named "
            f"{titles[0] or 'otherwise'}, or be of another machine. Say which with ",
            SettingName("same_machine"), ", or give each file its asset in a manifest.",
        )  # fmt: skip
    return machine if same_machine else None


def _named(machines: list[list[_Series]]) -> list[tuple[str, list[_Series]]]:
    """Give each machine the shortest of its names that no other has."""
    firsts = [machine[0] for machine in machines]
    if len(machines) == 1:
        folders = [name for name in firsts[0].names if name != firsts[0].stem]
        return [("/".join(folders), machines[0])]
    choices = [
        [
            "/".join(one.names),
            "/".join(one.folders),
            one.title,
            one.wrapper,
            f"{one.wrapper}/{one.title}",
        ]
        for one in firsts
    ]
    counts = Counter((level, _key(name)) for names in choices for level, name in enumerate(names))
    assets: list[str] = []
    for first, names in zip(firsts, choices, strict=True):
        unique = (name for level, name in enumerate(names) if counts[level, _key(name)] == 1)
        asset = names[0] if first.is_stated else next(filter(None, unique), "")
        asset = asset.strip("/")
        assets.append(f"{asset} ({len(assets) + 1})" if asset in assets else asset)
    return list(zip(assets, machines, strict=True))


def _in_order(asset: str, pairs: list[tuple[Member, Any]]) -> tuple[Timeline, list[Failure]]:
    """Among dated recordings, one without a date is left out. If most have none, none has."""
    kind = Counter(type(time) for _, time in pairs).most_common(1)[0][0]
    error = InputError("Its time is unknown, unlike the others'. Name it as they are named.")
    failures = []
    if kind is type(None):
        pairs = [(member, None) for member, _ in pairs]
    else:
        odd = [member for member, time in pairs if type(time) is not kind]
        failures = [Failure(member.name, member.problem or error) for member in odd]
        pairs = [(member, time) for member, time in pairs if type(time) is kind]
    counters = [_parts(member.file.name)[2] if member.file else None for member, _ in pairs]
    is_counted = None not in counters and len(set(counters)) == len(counters)
    if kind in (datetime, float):
        pairs.sort(key=lambda pair: pair[1])
    elif is_counted and not any(member.listed_in for member, _ in pairs):
        pairs = [pairs[index] for index in sorted(range(len(pairs)), key=counters.__getitem__)]  # type: ignore[arg-type]
    members, times = zip(*pairs, strict=True)
    if kind is timedelta:
        times = tuple(past_midnight(times) or [None] * len(times))
    return Timeline(asset, members, times), failures
