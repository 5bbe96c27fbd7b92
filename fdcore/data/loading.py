"""Loading a data set from a manifest, a table, a folder, a zip or a built-in name."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fdcore.core.display import listed
from fdcore.core.errors import InputError, SettingName, about
from fdcore.core.progress import track
from fdcore.core.workers import thread_map
from fdcore.data.archives import UnpackedZip
from fdcore.data.channels import check_lined_up, matching_names
from fdcore.data.dataset import Dataset, Entry
from fdcore.data.entries import QUICK_BYTES, file_entry, file_info
from fdcore.data.files import check_inside, checksum, file_size, find_recordings, locate
from fdcore.data.folders import check_class_level, class_labels, find_manifest, sides_of
from fdcore.data.manifest import Manifest, Row, is_manifest, read_manifest
from fdcore.data.metadata import COLUMNS, OPTIONS, Metadata, given_options
from fdcore.data.patterns import matching
from fdcore.data.source import Source
from fdcore.data.spelling import one_spelling
from fdcore.data.units import conversion

BUILT_IN = {
    "simulated-bearing": "Simulated bearing rig",
    "simulated-gearbox": "Simulated gearbox",
    "simulated-motor": "Simulated induction motor",
    "cwru-0hp": "CWRU bearings, unloaded (10 recordings)",
    "cwru-all": "CWRU bearings at four loads (40 recordings)",
}


def load_dataset(
    source: str | Path | Source | Dataset,
    *,
    pattern: str | None = None,
    inside: str | Path | None = None,
    **options: Any,
) -> Dataset:
    """Load a manifest, a folder or zip with a subfolder a class, or a name in `BUILT_IN`.

    A table of ready-cut windows, a row each with a label, is a data set too. A `pattern` such as
    "{label}_{rpm}.mat" takes the labels and other facts from the names in a folder or zip.

    The options are those of `read_recording`, and fill the cells that are empty. Without a
    `channel`, all of a file's channels are used. With `inside`, only that folder is read.
    """
    given = given_options(options)
    named = source if isinstance(source, Dataset) else _as_source(source)
    if isinstance(named, Dataset) or _is_built_in(named):
        if given.facts or pattern:
            names = listed([*given.facts] or ["pattern"])
            raise InputError(f"This data set is complete as it is. Leave out {names}.")
        return named if isinstance(named, Dataset) else _built_in(named)
    saved = dict(named.options)
    pattern = pattern or saved.get("pattern")
    saved.pop("pattern", None)
    given = given_options(saved).overlaid(given)
    path, root = Path(named.location).expanduser(), None if inside is None else Path(inside)
    with about(path.name or path):
        check_inside(path, root)
        path = Path(os.path.normpath(path.absolute()))
        if not path.exists():
            raise InputError(
                "There is no such file or folder in ", path.parent,
                f". The built-in data sets are {', '.join(BUILT_IN)}.",
            )  # fmt: skip
        dataset = _at(path, root, given, pattern)
    numbers = {name: value for name, value in given.facts.items() if isinstance(value, float)}
    return replace(
        dataset,
        source=Source(
            str(path), given.cells() | numbers | ({"pattern": pattern} if pattern else {})
        ),
    )


def _at(path: Path, inside: Path | None, given: Metadata, pattern: str | None) -> Dataset:
    name = path.name if path.is_dir() else path.stem
    archive = UnpackedZip.of(path) if path.is_file() and path.suffix.lower() == ".zip" else None
    if archive:
        path = inside = archive.folder
    if path.is_dir():
        files = find_recordings(path)
        if pattern or (found := find_manifest(path, files, inside)) is None:
            manifest = (
                _by_pattern(path, files, pattern)
                if pattern
                else _class_folders(path, files, inside)
            )
            return load_rows(manifest, path, name=name, inside=inside, given=given, archive=archive)
        path = found
    elif pattern:
        raise InputError("A ", SettingName("pattern"), " needs a folder or a zip, not one file.")
    elif not is_manifest(path):
        from fdcore.data.ready_cut import holds_windows, load_windows

        if holds_windows(path, given):
            return load_windows(path, given)
    manifest = read_manifest(path)
    return load_rows(manifest, path.parent, name=name, inside=inside, given=given, archive=archive)


def load_rows(
    manifest: Manifest,
    folder: Path,
    *,
    name: str,
    inside: Path | None = None,
    given: Metadata | None = None,
    archive: UnpackedZip | None = None,
) -> Dataset:
    rows = manifest.rows
    facts = _one_spelling(_filled([row.metadata for row in rows], given or Metadata()))
    files = []
    for row in rows:
        with about(row.path):
            files.append(locate(row.path, folder, inside=inside))
            if row.checksum and files[-1].is_file() and checksum(files[-1]) != row.checksum:
                raise InputError("It is not the file that was labelled: its checksum differs.")

    def entry_of(index: int, **facts_too: Any) -> Entry:
        with about(rows[index].path):
            known = facts[index].overlaid(Metadata.of("file", **facts_too))
            return file_entry(files[index], known, name=rows[index].path, archive=archive)

    def lined_up(index: int, entry: Entry) -> Entry:
        """Columns in another order must not reach a model as other channels."""
        wanted, names = entries[0].channel_names, entry.channel_names
        if len(wanted) != len(names):
            return entry
        if (order := matching_names(wanted, names)) and order != names:
            return entry_of(index, channel=order)
        with about(entry.name):
            check_lined_up(wanted, names)
        return entry

    entries: list[Entry] = []
    with track("Reading recordings", len(rows)) as task:
        # Samples take up to four times the room in memory that they take in a file.
        sizes = [4 * file_size(file) for file in files]
        found = thread_map(entry_of, range(len(rows)), size=sizes.__getitem__)
        if max(sizes, default=0) < 4 * QUICK_BYTES:  # Threads would only take turns.
            found = map(entry_of, range(len(rows)))
        for index, entry in enumerate(found):
            is_free = index and facts[index].channel is None
            entries.append(lined_up(index, entry) if is_free else entry)
            task.advance()
    shared_units(entries)
    notes = [*manifest.notes, *_partly_known(entries)]
    if unused := manifest.unused_columns:
        notes.insert(0, f"These columns were not used: {listed(unused)}.")
    if trimmed := [one.name for one in entries if one.metadata.start or one.metadata.stop]:
        notes.append(f"Trimmed by start and stop: {listed(trimmed)}.")
    if sides_of([row.path for row in rows]):
        notes.append("Its training and test folders are pooled, since one list holds them both.")
    return Dataset(tuple(entries), name, notes=tuple(notes))


def shared_units(entries: Sequence[Entry]) -> tuple[str, ...]:
    """Return each channel's first known unit, into which all the others must convert.

    A scope that switches from V to mV would otherwise hand a model a cue of a thousand to one.
    """
    first: dict[int, str] = {}
    for entry in entries:
        with about(entry.name):
            for place, unit in enumerate(entry.units):
                if unit:
                    conversion(unit, first.setdefault(place, unit))
    return tuple(first.get(place, "") for place in range(len(entries[0].units) if entries else 0))


def _partly_known(entries: list[Entry]) -> list[str]:
    lacking = {
        "speed": [one.name for one in entries if not one.has_speed],
        "bearing": [one.name for one in entries if not one.machine.bearing],
        "teeth": [one.name for one in entries if not one.machine.gears],
        "condition": [one.name for one in entries if not one.condition],
        "specimen": [one.name for one in entries if not one.specimen],
    }
    return [
        f"The {fact} of {listed(names)} must be given too, or that of the others goes unused."
        for fact, names in lacking.items()
        if 0 < len(names) < len(entries)
    ]


def _as_source(source: object) -> Source:
    if isinstance(source, Source):
        return source
    if not isinstance(source, str | os.PathLike) or not str(source).strip():
        raise InputError(
            "A data set is a manifest, a folder, a zip or a built-in name. "
            "For arrays, use Dataset.from_arrays."
        )
    if source in BUILT_IN or (isinstance(source, str) and not os.path.lexists(source)):
        return Source.parse(str(source))
    return Source(str(Path(source).expanduser().absolute()))


def _is_built_in(source: Source) -> bool:
    return source.location in BUILT_IN or source.location.startswith("simulated-")


def _built_in(source: Source) -> Dataset:
    name = source.location
    if name.startswith("simulated-"):
        from fdcore.data.simulation import simulate_source

        return simulate_source(source)
    from fdcore.data import cwru

    dataset = load_rows(cwru.manifest(name), cwru.download(name), name=BUILT_IN[name])
    return replace(dataset, source=Source(name), citation=cwru.CITATION)


def _by_pattern(folder: Path, files: list[Path], pattern: str) -> Manifest:
    paths = [file.relative_to(folder).as_posix() for file in files if not is_manifest(file)]
    found = matching(pattern, paths)
    others = [path for path in paths if path not in found]
    notes = [f"The pattern leaves out {listed(others)}."] * bool(others)
    return Manifest([Row(path, cells) for path, cells in found.items()], notes=tuple(notes))


def _class_folders(folder: Path, files: list[Path], inside: Path | None) -> Manifest:
    labels = class_labels(folder, files)
    labels = {file: label for file, label in labels.items() if label or not _is_prose(file, inside)}
    if not labels:
        raise InputError("It holds no recordings.")
    if loose := [file.name for file, label in labels.items() if label is None]:
        raise InputError(
            f"These files are in no class folder: {listed(loose)}. Put each recording in a "
            "subfolder named for its class, list them in a manifest, or give a ",
            SettingName("pattern"), " such as {label}_*.",
        )  # fmt: skip
    paths = {file.relative_to(folder).as_posix(): label for file, label in labels.items()}
    if sides := sides_of(paths):
        raise InputError(
            f"Its subfolders {listed(sorted(set(sides.values())))} are not classes. Load one "
            "as the data set and another as the test set, by its path or by a ",
            SettingName("pattern"), " such as train/{label}/*.",
        )  # fmt: skip
    check_class_level(folder, list(labels))
    return Manifest([Row(path, {"label": label}) for path, label in paths.items()])


def _is_prose(file: Path, inside: Path | None) -> bool:
    """Whether a file beside the class folders is a description rather than a recording."""
    check_inside(file, inside)
    try:
        file_info(file)
    except InputError:
        return file.suffix.lower() in ("", ".txt", ".log")
    return False


def _filled(rows: list[Metadata], given: Metadata) -> list[Metadata]:
    for name, cell in given.cells().items():
        cells = {row.text(name) for row in rows}
        if "" not in cells and cells - {cell}:
            raise InputError(f"It gives every recording its {name}. Change it there instead.")
    return [given.overlaid(row) for row in rows]


def _one_spelling(rows: list[Metadata]) -> list[Metadata]:
    for name in COLUMNS.keys() - OPTIONS:
        spelt = one_spelling(filter(None, (getattr(row, name) for row in rows)))
        changes: dict[Any, Any] = {old: {name: new} for old, new in spelt.items() if old != new}
        rows = [
            replace(row, **new) if (new := changes.get(getattr(row, name))) else row for row in rows
        ]
    return rows
