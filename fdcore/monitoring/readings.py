"""Finding a machine's recordings, and measuring each of them only once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from fdcore.core.cache import cached, digest
from fdcore.core.checks import check_choice
from fdcore.core.errors import Cancelled, explained
from fdcore.core.progress import track
from fdcore.core.workers import thread_map
from fdcore.data.batch import Failure, Member, Recordings
from fdcore.data.catalog import Catalog, scan
from fdcore.data.metadata import Metadata
from fdcore.data.recording import Recording
from fdcore.data.sensors import check_all_sensors
from fdcore.data.simulation import run
from fdcore.data.source import Source
from fdcore.monitoring.indicators import Reading, measure

Answer = TypeVar("Answer")


@dataclass(frozen=True, slots=True, eq=False)
class Point:
    """A recording that has been measured. `key` digests its file and facts, if it has a file."""

    member: Member
    key: str | None
    reading: Reading

    def ask(self, question: object, answer: Callable[[Recording], Answer]) -> Answer:
        """Read the recording again for a question, unless the cache has the answer."""
        return _remembered(self.key, question, lambda: answer(self.member.read()))


def is_simulated(source: object) -> bool:
    return isinstance(source, str) and source.partition("?")[0] == run.NAME


def list_recordings(
    source: Recordings | Catalog, options: Metadata, inside: Path | None
) -> list[Member]:
    if is_simulated(source):
        source = _simulated(str(source))
    return list(scan(source, options, inside=inside).members)


def measure_all(members: Sequence[Member]) -> tuple[list[Point], list[Failure]]:
    """Any failure costs only its own recording."""
    points, failures, shared = [], [], dict[Any, Any]()
    with track("Measuring", len(members)) as task:
        for outcome in thread_map(_measured, members, size=_size):
            if isinstance(outcome, Failure):
                failures.append(outcome)
            else:
                # Each reading comes with its own copy of the names, which outweighs its numbers.
                names = shared.setdefault(outcome.reading.indicators, outcome.reading.indicators)
                points.append(replace(outcome, reading=replace(outcome.reading, indicators=names)))
            task.advance()
    return points, failures


@lru_cache(maxsize=1)
def _simulated(name: str) -> tuple[Recording, ...]:
    settings = Source.parse(name).options
    for setting in settings:
        check_choice("A simulated run's setting", setting, run.SETTINGS)
    return tuple(run.simulate_run(**settings))


def _measured(member: Member) -> Point | Failure:
    def compute() -> Reading:
        recording = member.read()
        if member.given.channel is None:
            check_all_sensors(recording)
        return measure(recording)

    try:
        key = member.digest()
        return Point(member, key, _remembered(key, "reading", compute))
    except Cancelled:
        raise
    except Exception as error:
        cause = explained(error)
        cause.subjects = ()  # A failure has its name already.
        return Failure(member.name, cause)


def _remembered(key: str | None, question: object, compute: Callable[[], Answer]) -> Answer:
    return compute() if key is None else cached(digest("trend", question, key), compute)


def _size(member: Member) -> int:
    return member.size
