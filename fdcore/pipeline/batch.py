"""Which recordings a batch holds, and what is known of each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from fdcore.core.errors import InputError
from fdcore.data.dataset import Entry
from fdcore.data.files import about, find_recordings, locate
from fdcore.data.recording import Recording
from fdcore.pipeline.file_lists import holds_findings, lists_files, manifest_rows
from fdcore.pipeline.intake import Given, Source

Sources = str | Path | Recording | Entry | Iterable[Source]


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    source: Source
    given: Given
    from_manifest: bool = False


def list_batch(sources: Sources, given: Given) -> list[Member]:
    """Open up folders and manifests. `given` fills the cells that a manifest leaves empty."""
    if isinstance(sources, np.ndarray):  # Its rows could be recordings or channels.
        raise InputError("Give a list with an array for each recording, or use diagnose for one.")
    if isinstance(sources, str | Path | Recording | Entry):
        sources = [sources]
    members: list[Member] = []
    for index, source in enumerate(sources):
        if isinstance(source, str | Path):
            members += _at(Path(source).expanduser(), given)
        else:
            name = source.name if isinstance(source, Recording | Entry) else ""
            members.append(Member(name or f"signal {index}", source, given))
    if not members:
        raise InputError("There are no files to diagnose there.")
    n_rows = Counter(member.source for member in members if member.from_manifest)
    # A file that a manifest describes is not diagnosed a second time without it.
    members = [
        member
        for member in members
        if member.from_manifest
        or not (isinstance(member.source, Path) and member.source.resolve() in n_rows)
    ]
    n_named = Counter(member.name for member in members)

    def told_apart(member: Member) -> Member:
        if n_named[member.name] == 1 or not isinstance(member.source, Path):
            return member
        if n_rows[member.source] == n_named[member.name] and member.given.channel is not None:
            return replace(member, name=f"{member.name} ({member.given.channel})")
        return replace(member, name=str(member.source))

    return [told_apart(member) for member in members]


def folder_contents(folder: Path) -> tuple[list[Path], dict[str, Path]]:
    """Return a folder's manifests, and its recordings by their paths within it."""
    manifests, recordings = [], {}
    for file in find_recordings(folder):
        if lists_files(file):
            manifests.append(file)
        elif not holds_findings(file):
            recordings[file.relative_to(folder).as_posix()] = file
    return manifests, recordings


def _at(path: Path, given: Given) -> Iterator[Member]:
    if path.is_dir():
        manifests, recordings = folder_contents(path)
    else:
        manifests, recordings = ([path], {}) if lists_files(path) else ([], {path.name: path})
    for manifest in manifests:
        with about(manifest.name):
            for row in manifest_rows(manifest):
                cells = {field.name: getattr(row, field.name) for field in fields(Given)}
                own = replace(given, **{k: cell for k, cell in cells.items() if cell is not None})
                file = locate(row.path, manifest.parent, inside=None)
                yield Member(row.path, file, own, from_manifest=True)
    yield from (Member(name, file, given) for name, file in recordings.items())
