"""Loading a data set from a manifest, a table, a folder, a zip or a built-in name."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from fdcore.core.display import listed
from fdcore.core.errors import FdcoreError, InputError, SettingName, about, explained
from fdcore.core.progress import collect
from fdcore.core.workers import thread_map
from fdcore.data.batch import Member
from fdcore.data.catalog import Catalog, catalog_of
from fdcore.data.channels import check_lined_up, matching_names
from fdcore.data.dataset import Dataset, Entry
from fdcore.data.entries import QUICK_BYTES, file_entry, file_info
from fdcore.data.files import File, check_inside, list_files
from fdcore.data.folders import with_guesses
from fdcore.data.metadata import COLUMNS, OPTIONS, WATCHING, Metadata, given_options
from fdcore.data.source import Source
from fdcore.data.spelling import one_spelling
from fdcore.data.units import conversion

MAX_FAULTS_LISTED = 10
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
    """Load labelled recordings.

    Args:
        source: A manifest, a folder or zip with a subfolder for each class, a table of ready-cut
            windows, or a name in `BUILT_IN`.
        pattern: Takes labels and other facts from the names of files, as in "{label}_{rpm}.mat".
        inside: The only folder that may be read.
        options: Those of `read_recording`, such as sample_rate, channel and rpm. They fill the
            cells that are empty. Without a channel, all of a file's channels are used.
    """
    given = given_options(options)
    named = source if isinstance(source, Dataset) else _as_source(source)
    if isinstance(named, Dataset) or _is_built_in(named):
        if given.facts or pattern:
            names = listed([*given.facts] or ["pattern"])
            raise InputError(f"This data set is complete as it is. Leave out {names}.")
        return named if isinstance(named, Dataset) else _built_in(named)
    saved = {"pattern": None, **named.options}
    saved_pattern = saved.pop("pattern")
    pattern, given = pattern or saved_pattern, given_options(saved).overlaid(given)
    path, root = Path(named.location).expanduser(), None if inside is None else Path(inside)
    with about(path.name or path):
        check_inside(path, root)
        path = Path(os.path.normpath(path.absolute()))
        dataset = _at(path, root, given, pattern)
    numbers = {name: value for name, value in given.facts.items() if isinstance(value, float)}
    used = given.cells() | numbers | ({"pattern": pattern} if pattern else {})
    return replace(dataset, source=Source(str(path), used))


def _at(path: Path, inside: Path | None, given: Metadata, pattern: str | None) -> Dataset:
    if not path.exists():
        raise InputError(
            "There is no such file or folder in ", path.parent,
            f". The built-in data sets are {', '.join(BUILT_IN)}.",
        )  # fmt: skip
    files = list_files(path)
    is_one_file = path.is_file() and files[0].packed is None
    if pattern and is_one_file:
        raise InputError("A ", SettingName("pattern"), " needs a folder or a zip, not one file.")
    catalog = with_guesses(catalog_of(files, pattern=pattern, inside=inside))
    if is_one_file and not any(member.listed_in or member.problem for member in catalog.members):
        from fdcore.data.ready_cut import holds_windows, load_windows

        if holds_windows(path, given):
            return load_windows(path, given)
        raise InputError(
            "It is no manifest, which is a CSV file with the columns path and label. "
            "To load recordings without a manifest, give a folder with a subfolder for each class."
        )
    members, notes = _for_training(catalog)
    name = path.name if path.is_dir() else path.stem
    return _load_members(members, name, given, notes)


def _for_training(catalog: Catalog) -> tuple[list[Member], list[str]]:
    """Return the members that make the data set, and notes that name all the others."""
    if catalog.questions:
        raise catalog.questions[0]
    members, loose, left_out = [], [], defaultdict(list)
    sides = {member.side for member in catalog.members if not member.left_out}
    for member in catalog.members:
        is_loose = not (member.given.label or member.listed_in or member.problem)
        if member.left_out:
            left_out[f"{member.left_out.capitalize()} leaves out"].append(member.name)
        elif member.side == "test" and "train" in sides:
            left_out["The test manifest, to be loaded by itself, lists"].append(member.name)
        elif member.passed_over or (is_loose and _is_prose(cast(File, member.file))):
            left_out["These files were passed over:"].append(member.name)
        elif is_loose:
            loose.append(member.name)
        else:
            members.append(member)
    if loose:
        raise InputError(
            f"These files are in no class folder: {listed(loose)}. Put each recording in a "
            "subfolder named for its class, list them in a manifest, or give a ",
            SettingName("pattern"), " such as {label}_*.",
        )  # fmt: skip
    if not members:
        raise InputError("It holds no recordings.")
    notes = [f"{why} {listed(names)}." for why, names in left_out.items()]
    return members, [*catalog.notes, *notes]


def _is_prose(file: File) -> bool:
    """Whether a file beside the class folders is a description rather than a recording."""
    try:
        file_info(file, Metadata())
    except InputError:
        return True
    return False


def _load_members(members: list[Member], name: str, given: Metadata, notes: list[str]) -> Dataset:
    """Read the labelled members of a catalog. `given` fills in the facts that they lack."""
    facts = _one_spelling(_filled([member.given for member in members], given))

    def entry_of(index: int, channel: Sequence[str] | None = None) -> Entry:
        member = members[index]
        member.check()
        with about(member.name):
            known = facts[index].overlaid(Metadata.of("file", channel=channel))
            return file_entry(cast(File, member.file), known, name=member.name)

    def attempt(index: int) -> Entry | FdcoreError:
        try:
            return entry_of(index)
        except InputError as error:
            return explained(error)

    # Samples take up to four times the room in memory that they take in a file.
    attempts = thread_map(attempt, range(len(members)), size=lambda index: 4 * members[index].size)
    if all(member.size < QUICK_BYTES for member in members):  # Threads would only take turns.
        attempts = map(attempt, range(len(members)))
    outcomes = collect("Reading recordings", attempts, len(members))
    entries = [outcome for outcome in outcomes if isinstance(outcome, Entry)]
    if errors := [outcome for outcome in outcomes if isinstance(outcome, FdcoreError)]:
        raise _joined(errors)
    # Columns in another order must not reach a model as other channels.
    for index, entry in enumerate(entries):
        wanted, names = entries[0].channel_names, entry.channel_names
        if not index or facts[index].channel is not None or len(wanted) != len(names):
            continue
        if (order := matching_names(wanted, names)) and order != names:
            entries[index] = entry_of(index, order)
        else:
            with about(entry.name):
                check_lined_up(wanted, names)
    shared_units(entries)
    return Dataset(tuple(entries), name, notes=(*notes, *_notes_on(entries)))


def _joined(errors: list[FdcoreError]) -> FdcoreError:
    """Say what is wrong with every file at once. Files with the same fault share a sentence."""
    if len(errors) == 1:
        return errors[0]
    places = defaultdict(list)
    for error in errors:
        places[error.args].append(": ".join(error.subjects))
    parts: list[object] = [f"{len(errors)} recordings cannot be used."]
    for message, names in list(places.items())[:MAX_FAULTS_LISTED]:
        parts += [f"\n{listed(list(dict.fromkeys(names)))}: ", *message]
    if others := [name for names in list(places.values())[MAX_FAULTS_LISTED:] for name in names]:
        parts.append(f"\nThe others are {listed(others)}.")
    return InputError(*parts)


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


def _notes_on(entries: list[Entry]) -> Iterator[str]:
    """Name the recordings that lack a fact which others have, and those that were trimmed."""
    lacking = {
        "speed": [entry.name for entry in entries if not entry.has_speed],
        "bearing": [entry.name for entry in entries if not entry.machine.bearing],
        "teeth": [entry.name for entry in entries if not entry.machine.gears],
        "condition": [entry.name for entry in entries if not entry.condition],
        "specimen": [entry.name for entry in entries if not entry.specimen],
    }
    for fact, names in lacking.items():
        if 0 < len(names) < len(entries):
            yield (
                f"The {fact} of {listed(names)} must be given too, or that of the others goes "
                "unused."
            )
    if trimmed := [entry.name for entry in entries if entry.metadata.start or entry.metadata.stop]:
        yield f"Trimmed by start and stop: {listed(trimmed)}."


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

    cwru.download(name)
    dataset = _load_members(cwru.members(name), BUILT_IN[name], Metadata(), [])
    return replace(dataset, source=Source(name), citation=cwru.CITATION)


def _filled(rows: list[Metadata], given: Metadata) -> list[Metadata]:
    for name, cell in given.cells().items():
        cells = {row.text(name) for row in rows}
        if "" not in cells and cells - {cell}:
            raise InputError(f"It gives every recording its {name}. Change it there instead.")
    return [given.overlaid(row) for row in rows]


def _one_spelling(rows: list[Metadata]) -> list[Metadata]:
    """Make Worn and worn one class, and likewise for conditions and other names."""
    for name in COLUMNS.keys() - OPTIONS - set(WATCHING):
        spelt: dict[str, Any] = one_spelling(filter(None, (getattr(row, name) for row in rows)))
        for index, row in enumerate(rows):
            written = getattr(row, name)
            if written and spelt[written] != written:
                rows[index] = replace(row, **{name: spelt[written]})
    return rows
