"""The one list of what the user gave. A data set, a batch and a machine's history are its views.

Every file is a member, with its facts and where each came from, or with the reason why it cannot
be used. Only manifests are read here.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fdcore.core.display import listed
from fdcore.core.errors import InputError, SettingName, about
from fdcore.data.batch import Member, PassedOver, Recordings, as_member, holds_findings
from fdcore.data.dataset import Entry
from fdcore.data.files import File, check_inside, is_document, list_files
from fdcore.data.listing import lists_tests, obey
from fdcore.data.manifest import HEAD_BYTES, Manifest, is_manifest, read_manifest
from fdcore.data.metadata import Metadata
from fdcore.data.patterns import matching
from fdcore.data.recording import Recording

_TEXTS = (".csv", ".tsv", ".txt", ".html", ".htm")
_REPORT_MARK = b'<meta name="generator" content="fdcore">'


@dataclass(frozen=True)
class Catalog:
    """`questions` are what the user must settle, or see, before its members train a model."""

    members: tuple[Member, ...]
    notes: tuple[str, ...] = ()
    questions: tuple[InputError, ...] = ()


def scan(
    sources: Recordings | Catalog,
    options: Metadata | None = None,
    *,
    pattern: str | None = None,
) -> Catalog:
    """List files, folders, zips, manifests and recordings in memory, each under its own name.

    Args:
        sources: One of those or several, or a catalog that is to get the options.
        options: Facts for the members that lack them.
        pattern: Takes facts from the names of files, as in "{asset}/*".
    """
    if isinstance(sources, np.ndarray):  # Its rows could be recordings or channels.
        raise InputError("Give a list with an array for each recording, or use diagnose for one.")
    members: list[Member] = []
    notes: list[str] = []
    if isinstance(sources, Catalog):
        members, notes = _with_pattern(sources.members, pattern), list(sources.notes)
        sources = []
    elif isinstance(sources, str | Path | Recording | Entry):
        sources = [sources]
    for index, source in enumerate(sources):
        if not isinstance(source, str | Path):
            naming = getattr(source, "metadata", Metadata()).only("naming")
            members.append(as_member(source, naming, unnamed=f"signal {index}"))
            continue
        path = Path(source).expanduser()
        try:
            with about(path.name):
                files = list_files(path)
        except InputError as error:
            members.append(Member(path.name, None, problem=error))
        else:
            catalog = catalog_of(files, pattern=pattern)
            members += catalog.members
            notes += catalog.notes
    if not members:
        raise InputError("There are no recordings there.")
    # A file that a manifest describes is not taken a second time without it.
    described = {_place(member) for member in members if member.listed_in} - {None}
    members = [
        replace(member, given=(options or Metadata()).overlaid(member.given))
        for member in members
        if member.listed_in or not described or _place(member) not in described
    ]
    return Catalog(_told_apart(members), tuple(notes))


def catalog_of(
    files: Sequence[File], *, pattern: str | None = None, inside: Path | None = None
) -> Catalog:
    """Describe the files of one folder, zip or upload. The rows of one file share its name."""
    manifests, recordings, unused = [], [], []
    is_named = len(files) == 1 and files[0].is_on_disk  # A lone file is taken at its word.
    for file in files:
        try:
            check_inside(file.path, inside)
            head = _head(file) if is_named or file.name.lower().endswith(_TEXTS) else b""
            is_prose = is_document(file.name) and not file.name.lower().endswith(".csv")
            if (is_named or not is_prose) and is_manifest(head):
                manifest = read_manifest(file)
                if manifest.labelled and "{label" in str(pattern):
                    raise PassedOver("The pattern gives the labels in place of this manifest.")
                manifests.append(manifest)
            elif is_named or not (is_document(file.name) or holds_findings(head)):
                recordings.append(file)
            # What an earlier run wrote into the folder was not given to this one.
            elif not (file.is_on_disk and (holds_findings(head) or _REPORT_MARK in head)):
                raise PassedOver("It is no recording in a format that fdcore reads.")
        except InputError as error:
            unused.append(Member(file.name, file, problem=error))
    members, ruling = obey(manifests, recordings, inside)
    members = _named_by_file(_with_pattern(members, pattern) + unused, files)
    notes = []
    if columns := dict.fromkeys(name for manifest in ruling for name in manifest.unused_columns):
        notes.append(f"These columns were not used: {listed(list(columns))}.")
    for encoding in {file.guessed_encoding for file in files} - {None}:
        notes.append(f"The zip does not say how its names are encoded. They look like {encoding}.")
    return Catalog(tuple(members), tuple(notes), tuple(_rivals(ruling)))


def _head(file: File) -> bytes:
    """An unreadable file counts as a recording, and is named when that is read."""
    with suppress(OSError, InputError):
        return file.read(HEAD_BYTES)
    return b""


def _rivals(ruling: Sequence[Manifest]) -> Iterator[InputError]:
    side_by_side = defaultdict(list)
    for file in (manifest.file for manifest in ruling if manifest.labelled):
        side_by_side[file.drop, file.wrapper, file.folder, lists_tests(file)].append(file.name)
    for names in side_by_side.values():
        if len(names) > 1:
            yield InputError(f"It holds several manifests: {listed(names)}. Choose one of them.")


def _with_pattern(members: Sequence[Member], pattern: str | None) -> list[Member]:
    """Give members the facts in their names, unless a manifest states those."""
    files = [member.file for member in members if member.file and not member.problem]
    if not pattern or not files:
        return list(members)
    matches = matching(pattern, [file.name for file in files])
    if not any(matches):
        matches = matching(pattern, [file.full_name for file in files])
    if not any(matches):
        raise InputError(
            "The ", SettingName("pattern"), f" {pattern} fits no file, such as {files[0].name}."
        )
    facts = dict(zip(files, matches, strict=True))

    def described(member: Member) -> Member:
        if member.file not in facts:
            return member
        if (cells := facts[member.file]) is None:
            return replace(member, left_out="the pattern")
        with about(member.name):
            return replace(member, given=Metadata.of("name", **cells).overlaid(member.given))

    return [described(member) for member in members]


def _place(member: Member) -> Path | None:
    return member.file.path.resolve() if member.file and member.file.is_on_disk else None


def _named_by_file(members: list[Member], files: Sequence[File]) -> list[Member]:
    """Give each file a name of its own. Repeats are numbered in the order of `files`."""
    files = list(dict.fromkeys([*files, *(member.file for member in members if member.file)]))
    wrappers = defaultdict(set)
    for file in files:
        wrappers[file.name].add(file.wrapper)
    shortest = [file.name if len(wrappers[file.name]) == 1 else file.full_name for file in files]
    names = dict(zip(files, _numbered(shortest), strict=True))
    return [replace(row, name=names[row.file]) if row.file else row for row in members]


def _told_apart(members: Sequence[Member]) -> tuple[Member, ...]:
    """Make names unique: by the folder that was given, by the channel, or else by a number."""
    n_named = Counter(member.name for member in members)
    n_rows = Counter(member.file for member in members)

    def name_of(member: Member) -> str:
        if n_named[member.name] == 1 or member.file is None:
            return member.name
        if n_rows[member.file] < n_named[member.name]:
            return member.file.full_name
        channel = member.given.text("channel")
        return f"{member.name} ({channel})" if channel else member.name

    names = _numbered([name_of(member) for member in members])
    return tuple(replace(member, name=name) for member, name in zip(members, names, strict=True))


def _numbered(names: Sequence[str]) -> list[str]:
    """Number the repeats of a name as a browser does: run.csv, run (2).csv."""
    taken, counts, numbered = set(names), Counter[str](), []
    for name in names:
        stem, suffix = posixpath.splitext(name)
        counts[name] += 1
        unique = name
        while counts[name] > 1 and (unique := f"{stem} ({counts[name]}){suffix}") in taken:
            counts[name] += 1
        numbered.append(unique)
    return numbered
