"""A catalog as histories: each machine's recordings in the order of time."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Any

from fdcore.core.display import listed
from fdcore.core.errors import FdcoreError, InputError
from fdcore.data.batch import Failure, Member
from fdcore.data.files import natural_order
from fdcore.data.machines import Take, by_machine
from fdcore.data.readers.file_times import stated_time
from fdcore.data.spelling import plain_name
from fdcore.data.times import Time, is_day_first, past_midnight, read_times

_UNDATED = "Its time is unknown, unlike the others'. Name it as they are named."


@dataclass(frozen=True, eq=False)
class Timeline:
    """One machine's recordings in order, readable or not. All times are of one kind, or None."""

    asset: str
    members: tuple[Member, ...]
    times: tuple[Time | None, ...]
    notes: tuple[str, ...] = ()
    undated: tuple[Member, ...] = ()
    """Those that were left out, for lack of a time like the others'."""


def timelines(
    members: Sequence[Member], day_first: bool | None = None, same_machine: bool | None = None
) -> tuple[list[Timeline], list[Failure]]:
    """Sort a catalog's members by machine and time, and list those that have no place.

    Args:
        members: Those of a catalog. None is read, but for a time stamp in its first lines.
        day_first: Whether 03/04/2024 is in April, where no other date tells.
        same_machine: The answer where names such as archive and new may be one machine or two.
    """
    takes = _takes([member for member in members if not member.passed_over], day_first)
    # A row whose file is missing still tells when its machine should have reported.
    takes = [t for t in takes if t.member.source is not None or (t.member.listed_in and t.time)]
    placed = {id(take.member) for take in takes}
    failures = [Failure(m.name, m.problem) for m in members if m.problem and id(m) not in placed]
    positions = {take: position for position, take in enumerate(takes)}
    machines = by_machine(takes, same_machine)
    histories = []
    for asset in sorted(machines, key=natural_order):
        timeline = _in_order(asset, sorted(machines[asset], key=positions.__getitem__))
        histories.append(timeline)
        failures += [Failure(m.name, m.problem or InputError(_UNDATED)) for m in timeline.undated]
    return histories, failures


def _takes(members: Sequence[Member], day_first: bool | None) -> list[Take]:
    wrappers = [
        posixpath.basename(member.file.wrapper) if member.file else "" for member in members
    ]
    if len({member.file.wrapper for member in members if member.file}) == 1:
        wrappers = [""] * len(members)  # What holds every file says nothing of any.
    names = [member.file.name if member.file else member.name for member in members]
    paths, written = list(map(posixpath.join, wrappers, names)), list(map(_written_time, members))
    if day_first is None:
        with suppress(InputError):  # Each machine's own dates may still tell.
            day_first = is_day_first([*written, *paths])
    groups, times = defaultdict(list), dict[int, Time | None]()
    for index, member in enumerate(members):
        groups[member.given.asset or posixpath.dirname(paths[index])].append(index)
    for group in groups.values():
        read = read_times([written[i] for i in group], [paths[i] for i in group], day_first)
        times |= zip(group, read, strict=True)
    return [Take(member, wrappers[i], names[i], times[i]) for i, member in enumerate(members)]


def _written_time(member: Member) -> str:
    with suppress(OSError, FdcoreError):  # Reading it will say what is wrong.
        return member.given.time or (member.file and stated_time(member.file)) or ""
    return ""


def _in_order(asset: str, takes: list[Take]) -> Timeline:
    """Among dated recordings, one without a date is left out. If most have none, none has."""
    kind = Counter(type(take.time) for take in takes).most_common(1)[0][0]
    odd = [take.member for take in takes if kind not in (type(take.time), type(None))]
    takes = [take for take in takes if kind in (type(take.time), type(None))]
    counters = {take.counter for take in takes if not take.member.listed_in} - {None}
    if kind in (datetime, float):
        takes.sort(key=attrgetter("time"))
    elif len(counters) == len(takes):  # They may run on from one folder into another.
        takes.sort(key=attrgetter("counter"))
    times: list[Any] = [take.time if kind is type(take.time) else None for take in takes]
    if kind is timedelta:
        times = past_midnight(times) or [None] * len(times)
    folders = {"/".join(take.folders): None for take in takes if not take.member.listed_in}
    note = f"The folders {listed([*filter(None, folders)])} were taken for one machine."
    notes = (note,) if len({*map(plain_name, folders)} - {""}) > 1 else ()
    members = tuple(take.member for take in takes)
    return Timeline(asset, members, tuple(times), notes, tuple(odd))
