"""Measuring each of a machine's recordings only once."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from fdcore.core.cache import cached, digest
from fdcore.core.errors import Cancelled, explained
from fdcore.core.progress import collect
from fdcore.core.workers import thread_map
from fdcore.data.batch import Failure, Member
from fdcore.data.sensors import check_all_sensors
from fdcore.monitoring.indicators import Reading, measure


@dataclass(frozen=True, slots=True, eq=False)
class Point:
    """A recording that has been measured, or has failed. `key` digests its file and its facts."""

    member: Member
    key: str | None
    reading: Reading
    failure: Failure | None = None


def measure_all(members: Sequence[Member]) -> list[Point]:
    """Any failure costs only its own recording."""
    points = thread_map(_measured, members, size=attrgetter("size"))
    return list(collect("Measuring", points, len(members)))


def _measured(member: Member) -> Point:
    def compute() -> Reading:
        recording = member.read()
        if member.given.channel is None:
            check_all_sensors(recording)
        return measure(recording)

    try:
        key = member.digest()
        return Point(member, key, cached(key and digest("reading", key), compute))
    except Cancelled:
        raise
    except Exception as error:
        cause = explained(error)
        cause.subjects = ()  # A failure has its name already.
        return Point(member, None, Reading(), Failure(member.name, cause))
