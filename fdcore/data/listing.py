"""Which file each row of a manifest means, and which of several manifests is obeyed."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from fdcore.core.errors import InputError, about
from fdcore.data.batch import Member, PassedOver
from fdcore.data.files import File, clean_name, locate, stored_at
from fdcore.data.manifest import Manifest

MANIFEST_NAME = "manifest.csv"
_TEST = re.compile(r"(?<![a-z])test(ing)?(?![a-z])", re.I)

Finder = Callable[[Member], File]


def lists_tests(manifest: File) -> bool:
    return bool(_TEST.search(manifest.base_name))


def obey(
    manifests: Sequence[Manifest], files: Sequence[File], inside: Path | None
) -> tuple[list[Member], list[Manifest]]:
    """Return a member for each row, file and unused manifest, and the manifests that rule."""
    manifests = [_located(manifest, files, inside) for manifest in sorted(manifests, key=_rank)]
    # Of those that outrank a manifest, the highest comes last and so is kept.
    outranked = {low: high for low in manifests for high in manifests if _outranks(high, low)}
    ruling = [manifest for manifest in manifests if manifest not in outranked]
    listed: dict[object, list[Member]] = {}
    problems = {manifest.file: manifest.problem for manifest in ruling if manifest.problem}
    for manifest in ruling:
        for key, rows in _by_file(manifest.rows).items():
            listed[key] = _overlaid(listed.pop(key, []), rows)
    for low, high in outranked.items():
        # A manifest that came with the better one still describes the files that only it lists.
        if low.file.drop == high.file.drop and (spare := low.files - listed.keys()):
            listed |= _by_file([row for row in low.rows if row.file in spare])
        else:
            problems[low.file] = PassedOver(f"{high.file.name} is the manifest of these files.")
    listed |= {file: [Member(file.name, file)] for file in files if file not in listed}
    for file in _not_chosen(files, [manifest for manifest in ruling if manifest.labelled]):
        listed[file] = [replace(row, left_out="the manifest") for row in listed[file]]
    members = [member for rows in listed.values() for member in rows]
    members.sort(key=lambda member: bool(member.left_out))
    members += [Member(file.name, file, problem=problem) for file, problem in problems.items()]
    return members, ruling


def _not_chosen(files: Sequence[File], labelled: Sequence[Manifest]) -> Iterator[File]:
    """A manifest with labels also chooses the data set, so it leaves out the files near it."""
    unlisted = set(files).difference(*(manifest.files for manifest in labelled))
    for manifest in labelled:
        # One that is dropped beside zips speaks for all of them, and one in a zip for that zip.
        wrapper = manifest.file.wrapper
        is_overall = not wrapper and any(file.wrapper for file in manifest.files)
        # One that lies in a folder of its own speaks for the folders that it reaches into.
        names = [file.name for file in (manifest.file, *manifest.files.intersection(files))]
        top = "".join(posixpath.commonprefix(names).rpartition("/")[:2])
        for file in unlisted:
            if (is_overall or file.wrapper == wrapper) and file.name.startswith(top):
                yield file


def _rank(manifest: Manifest) -> tuple[int, bool, int, bool]:
    file = manifest.file
    is_usual = file.base_name.lower() == MANIFEST_NAME
    return file.drop or 0, manifest.labelled, -file.name.count("/"), is_usual


def _outranks(high: Manifest, low: Manifest) -> bool:
    if high.labelled != low.labelled or _rank(high) <= _rank(low):
        return False
    shares_files = bool(high.files & low.files)
    if high.file.drop != low.file.drop:
        is_same_side = lists_tests(high.file) == lists_tests(low.file)
        return is_same_side and (shares_files or not low.files)
    is_test_set = lists_tests(low.file) and not shares_files
    return high.labelled and _is_below(low.file, high.file) and not is_test_set


def _is_below(file: File, manifest: File) -> bool:
    return file.name.startswith(posixpath.join(manifest.folder, ""))


def _by_file(rows: Sequence[Member]) -> dict[object, list[Member]]:
    """A file has several rows where they take other channels or parts of it."""
    grouped: dict[object, list[Member]] = defaultdict(list)
    for row in rows:
        grouped[row.file or row.name].append(row)
    return grouped


def _overlaid(under: list[Member], over: list[Member]) -> list[Member]:
    """Merge two manifests' rows of one file. A single row holds for each of the other's."""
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


def _located(manifest: Manifest, files: Sequence[File], inside: Path | None) -> Manifest:
    """Give each row its file, or the reason why it has none."""
    at = manifest.file
    if manifest.problem:  # Nothing says which of the files beside it needed its details.
        problem = InputError(f"The manifest {at.name} cannot be read. ", *manifest.problem.args)
        beside = (file for file in files if _is_below(file, at))
        rows = (Member(file.name, file, problem=problem, listed_in=at) for file in beside)
        return replace(manifest, rows=tuple(rows))
    find = _on_disk(at, files, inside) if at.is_on_disk else _among(manifest, files)

    def located(row: Member) -> Member:
        try:
            with about(row.name):
                return replace(row, source=find(row))
        except InputError as error:
            return replace(row, problem=row.problem or error)

    return replace(manifest, rows=tuple(map(located, manifest.rows)))


def _on_disk(manifest: File, files: Sequence[File], inside: Path | None) -> Finder:
    by_path, folder = {file.path.resolve(): file for file in files}, manifest.path.parent

    def find(row: Member) -> File:
        stored = stored_at(folder, row.checksum or "")  # An upload keeps its files by content.
        path = locate(stored.name if stored.is_file() else row.name, folder, inside=inside)
        if not path.exists():
            raise InputError("There is no such file in ", path.parent, ".")
        file = by_path.get(path) or File.at(path, clean_name(row.name), manifest.wrapper)
        if row.checksum and file.checksum != row.checksum:
            raise InputError("It is not the file that was labelled: its checksum differs.")
        return file

    return find


def _among(manifest: Manifest, files: Sequence[File]) -> Finder:
    """Look among the files of a zip or an upload, and nowhere else."""
    at, index = manifest.file, defaultdict(list)
    by_content = any(row.checksum for row in manifest.rows)
    for file in files:
        index["name", file.name.casefold()].append(file)
        index["full name", file.full_name.casefold()].append(file)
        index["content", file.checksum if by_content else ""].append(file)
    paths = {clean_name(row.name).casefold() for row in manifest.rows}
    n_ending = Counter(ending for path in paths for ending in _endings(path))

    def find(row: Member) -> File:
        written = clean_name(row.name)
        keys = [("name", clean_name(posixpath.join(at.folder, written)).casefold())]
        # A browser drops the folders of files that are picked one by one.
        keys += [("full name", end) for end in _endings(written.casefold()) if n_ending[end] == 1]
        for key in [("content", row.checksum)] if row.checksum else keys:
            if index[key]:
                return min(index[key], key=lambda file: _distance(file, written, at))
        raise InputError(
            f"{at.name} lists it, but it is not here{' as it was' if row.checksum else ''}. "
            "A manifest can name nothing outside the uploaded files or its zip."
        )

    return find


def _distance(file: File, written: str, manifest: File) -> tuple[bool, bool, bool, int]:
    """A later file of the same name never takes the row of one that the manifest has found."""
    age, is_exact = (manifest.drop or 0) - (file.drop or 0), file.full_name.endswith(written)
    return age < 0, not is_exact, file.wrapper != manifest.wrapper, abs(age)


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
