"""Which file each row of a manifest means, and which of several manifests is obeyed."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fdcore.core.errors import InputError, about
from fdcore.data.batch import Member, PassedOver
from fdcore.data.files import File, check_inside, checksum, clean_name, locate, stored_at
from fdcore.data.manifest import Manifest

MANIFEST_NAME = "manifest.csv"
_TEST = re.compile(r"(?<![a-z])test(ing)?(?![a-z])", re.I)
_NUMBERED = re.compile(r" \(\d+\)(?=(\.[^./]*)?$)")


def lists_tests(manifest: File) -> bool:
    return bool(_TEST.search(manifest.base_name))


def obey(
    manifests: Sequence[Manifest], files: Sequence[File], inside: Path | None
) -> tuple[list[Member], list[Manifest]]:
    """Return a member for each row, file and unused manifest, and the manifests that rule.

    A manifest with labels also chooses the data set, so it leaves out the other files near it.
    """
    finder = _Finder(files, inside)
    rows = {manifest: finder.rows_of(manifest) for manifest in sorted(manifests, key=_rank)}
    named = {manifest: {row.file for row in rows[manifest] if row.file} for manifest in rows}
    better = {one: next((by for by in rows if _outranks(by, one, named)), None) for one in rows}
    ruling = [manifest for manifest in rows if better[manifest] is None]
    listed: dict[object, list[Member]] = {}
    for manifest in ruling:
        for key, its_rows in _by_file(rows[manifest]).items():
            listed[key] = _overlaid(listed.pop(key, []), its_rows)
    unused = [Member(one.file.name, one.file, problem=one.problem) for one in ruling if one.problem]
    for manifest, by in better.items():
        if by is None:
            continue
        # A manifest that came with the better one still describes the files that only it lists.
        spare = named[manifest] - listed.keys() if by.file.drop == manifest.file.drop else set()
        listed |= _by_file([row for row in rows[manifest] if row.file in spare])
        if not spare:
            problem = PassedOver(f"{by.file.name} is the manifest of these files.")
            unused.append(Member(manifest.file.name, manifest.file, problem=problem))
    listed |= {file: [Member(file.name, file)] for file in files if file not in listed}
    choosing = [manifest for manifest in ruling if manifest.labelled]
    chosen = {file for manifest in choosing for file in named[manifest]}
    for manifest in choosing:
        wrappers = {file.wrapper for file in named[manifest]} or {manifest.file.wrapper}
        for file in files:
            if file not in chosen and file.wrapper in wrappers and _is_below(file, manifest.file):
                listed[file] = [replace(row, left_out="the manifest") for row in listed[file]]
    members = [member for its_rows in listed.values() for member in its_rows]
    return [*sorted(members, key=lambda member: bool(member.left_out)), *unused], ruling


def _rank(manifest: Manifest) -> tuple[int, bool, int, bool]:
    file = manifest.file
    is_usual = file.base_name.lower() == MANIFEST_NAME
    return file.drop or 0, manifest.labelled, -file.name.count("/"), is_usual


def _outranks(one: Manifest, other: Manifest, named: Mapping[Manifest, set[File]]) -> bool:
    if one.labelled != other.labelled or _rank(one) <= _rank(other):
        return False
    shares_files = bool(named[one] & named[other])
    if one.file.drop != other.file.drop:
        is_same_side = lists_tests(one.file) == lists_tests(other.file)
        return is_same_side and (shares_files or not named[other])
    is_test_set = lists_tests(other.file) and not shares_files
    return one.labelled and _is_below(other.file, one.file) and not is_test_set


def _is_below(file: File, manifest: File) -> bool:
    return file.name.startswith(posixpath.join(manifest.folder, ""))


def _by_file(rows: Sequence[Member]) -> dict[object, list[Member]]:
    """A file has several rows where they take other channels or parts of it."""
    grouped: dict[object, list[Member]] = defaultdict(list)
    for row in rows:
        grouped[row.file or row.name].append(row)
    return grouped


def _overlaid(under: list[Member], over: list[Member]) -> list[Member]:
    if not under:
        return over
    count = len(over) if len(over) > 1 else len(under)
    under, over = (rows if len(rows) == count else rows[:1] * count for rows in (under, over))
    return [
        replace(
            high,
            given=low.given.overlaid(high.given),
            problem=high.problem or low.problem,
            listed_in=high.listed_in if high.given.label else low.listed_in,
        )
        for low, high in zip(under, over, strict=True)
    ]


class _Finder:
    """Finds the files that rows name: on disk, or among those of a zip or an upload."""

    def __init__(self, files: Sequence[File], inside: Path | None) -> None:
        self.files, self.inside = files, inside
        self.by_path: dict[Path, File] = {}
        self.by_name: dict[str, list[File]] = defaultdict(list)
        self.by_full_name: dict[str, list[File]] = defaultdict(list)
        for file in files:
            if _is_on_disk(file):
                self.by_path[file.path.resolve()] = file
            self.by_name[file.name.casefold()].append(file)
            self.by_full_name[file.full_name.casefold()].append(file)

    def rows_of(self, manifest: Manifest) -> list[Member]:
        at = manifest.file
        if manifest.problem:  # Nothing says which of the files beside it needed its details.
            problem = InputError(f"The manifest {at.name} cannot be read. ", *manifest.problem.args)
            beside = (file for file in self.files if _is_below(file, at))
            return [Member(file.name, file, problem=problem, listed_in=at) for file in beside]
        paths = {clean_name(row.name).casefold() for row in manifest.rows}
        n_ending = Counter(ending for path in paths for ending in _endings(path))
        rows = []
        for row in manifest.rows:
            try:
                with about(row.name):
                    file = (
                        self._on_disk(row, at)
                        if _is_on_disk(at)
                        else self._given(row, at, n_ending)
                    )
                rows.append(replace(row, name=file.name, source=file))
            except InputError as error:
                rows.append(replace(row, problem=row.problem or error))
        return rows

    def _on_disk(self, row: Member, manifest: File) -> File:
        folder = manifest.path.parent
        if row.checksum and os.path.lexists(stored := stored_at(folder, row.checksum)):
            check_inside(stored, self.inside)
            return File.at(stored, row.name, manifest.wrapper)
        path = locate(row.name, folder, inside=self.inside)
        file = self.by_path.get(path) or File.at(path, clean_name(row.name), manifest.wrapper)
        if row.checksum and checksum(file.read()) != row.checksum:
            raise InputError("It is not the file that was labelled: its checksum differs.")
        return file

    def _given(self, row: Member, manifest: File, n_ending: Counter[str]) -> File:
        # The number that tells apart files of one name depends on the order of dropping.
        written = clean_name(row.name)
        spellings = [written, _NUMBERED.sub("", written)] if row.checksum else [written]
        candidates = []
        for spelling in spellings:
            path = clean_name(posixpath.join(manifest.folder, spelling)).casefold()
            candidates += self.by_name.get(path, [])
            # A browser drops the folders of files that are picked one by one.
            for ending in _endings(spelling.casefold()):
                if n_ending[ending] <= 1 and not candidates:
                    candidates += self.by_full_name.get(ending, [])
        if row.checksum:
            candidates = [file for file in candidates if checksum(file.read()) == row.checksum]
        if not candidates:
            raise InputError(
                f"{manifest.name} lists it, but it is not here{' as it was' * bool(row.checksum)}. "
                "A manifest cannot name files outside its zip or upload."
            )

        def distance(file: File) -> tuple[bool, bool, int]:
            drops = abs((file.drop or 0) - (manifest.drop or 0))
            return not file.name.endswith(written), file.wrapper != manifest.wrapper, drops

        return min(candidates, key=distance)


def _is_on_disk(file: File) -> bool:
    return file.packed is None and file.drop is None


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
