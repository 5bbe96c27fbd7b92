"""The evidence of many recordings, without parsing a file whose evidence is in the cache."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from fdcore.condition.evidence import Evidence, examine
from fdcore.core.cache import cached, digest, is_cached
from fdcore.core.errors import FdcoreError
from fdcore.data.batch import Failure, Member, map_batch
from fdcore.data.recording import Recording
from fdcore.machinery.signatures import SIGNATURES


def examine_all(members: Sequence[Member]) -> list[Evidence | Failure]:
    keys = {id(member): _key(member) for member in members}
    new = [member for member in members if not is_cached(keys[id(member)])]
    outcomes = map_batch("Checking", new, lambda member: (member.read(), keys[id(member)]), _stored)
    examined = dict(zip(map(id, new), outcomes, strict=True))

    def outcome(member: Member) -> Evidence | Failure:
        known = examined.get(id(member)) or cached(keys[id(member)], lambda: examine(member.read()))
        return replace(known, name=member.name)

    return [outcome(member) for member in members]


def _key(member: Member) -> str | None:
    with suppress(FdcoreError):  # Reading the file will report it.
        if content := member.digest():
            return digest("evidence of a file", content, list(SIGNATURES))
    return None


def _stored(recording: Recording, key: str | None) -> Evidence:
    return cached(key, lambda: examine(recording))
