"""Loading a data set from a manifest, a table, a folder, a zip or a built-in name."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlencode

from fdcore.core.errors import InputError
from fdcore.core.progress import track
from fdcore.core.workers import thread_map
from fdcore.data.dataset import Dataset, Entry
from fdcore.data.entries import file_entry, file_info
from fdcore.data.files import about, check_inside, find_recordings, locate
from fdcore.data.folders import SPLIT_NAMES, check_class_level, class_labels, find_manifest
from fdcore.data.manifest import Manifest, manifest_of, read_manifest, read_row
from fdcore.data.manifest_columns import COLUMNS, NUMBER_UNITS, Row
from fdcore.data.recording import ChannelChoice, check_lined_up, listed, namesakes

if TYPE_CHECKING:
    import pandas as pd

    from fdcore.machinery.bearings import Bearing
    from fdcore.machinery.gears import GearTrain

BUILT_IN = {
    "simulated-bearing": "Simulated bearing rig",
    "simulated-gearbox": "Simulated gearbox",
    "simulated-motor": "Simulated induction motor",
    "cwru-0hp": "CWRU bearings, unloaded (10 recordings)",
    "cwru-all": "CWRU bearings at four loads (40 recordings)",
}


def load_dataset(
    source: str | Path | Dataset,
    *,
    sample_rate: float | None = None,
    channel: ChannelChoice = None,
    rpm: float | None = None,
    bearing: Bearing | str | None = None,
    teeth: GearTrain | str | None = None,
    tacho_channel: ChannelChoice = None,
    pulses_per_turn: float | None = None,
    inside: str | Path | None = None,
) -> Dataset:
    """Load a manifest, a folder or zip with a subfolder a class, or a name in `BUILT_IN`.

    The options stand for manifest columns, and fill the cells that are empty. Without a
    `channel`, all of a file's channels are used. With `inside`, no file outside that folder
    is read.
    """
    options = {
        "sample_rate": sample_rate,
        "channel": channel,
        "rpm": rpm,
        "bearing": bearing,
        "teeth": teeth,
        "tacho_channel": tacho_channel,
        "pulses_per_turn": pulses_per_turn,
    }
    given = {name: value for name, value in options.items() if value is not None}
    if isinstance(source, Dataset) or _is_built_in(source):
        if given:
            raise InputError(f"This data set is complete as it is. Leave out {listed([*given])}.")
        return source if isinstance(source, Dataset) else _built_in(str(source))
    if not isinstance(source, str | os.PathLike) or not str(source).strip():
        raise InputError(
            "A data set is a manifest, a folder, a zip or a built-in name. "
            "For arrays, use Dataset.from_arrays."
        )
    path, recalled = _split_source(str(source))
    given = recalled | given
    root = None if inside is None else Path(inside)
    with about(path.name or path):
        check_inside(path, root)
        path = Path(os.path.normpath(path.absolute()))
        manifest, folder, root = _open(path, root)
        dataset = load_rows(
            manifest,
            folder,
            name=path.name if path.is_dir() else path.stem,
            inside=root,
            given=given,
        )
    query = urlencode({name: _as_cell(value) for name, value in given.items()})
    return replace(dataset, source=f"{path}?{query}" if query else str(path))


def load_table(
    table: pd.DataFrame, folder: str | Path, *, name: str = "", inside: str | Path | None = None
) -> Dataset:
    """Load a table of manifest columns, whose paths are relative to `folder`."""
    root = None if inside is None else Path(inside)
    return load_rows(manifest_of(table), Path(folder), name=name or Path(folder).name, inside=root)


def load_rows(
    manifest: Manifest,
    folder: Path,
    *,
    name: str,
    inside: Path | None = None,
    given: dict[str, Any] | None = None,
) -> Dataset:
    rows = _one_spelling(_filled(list(manifest.rows.values()), given or {}))

    def entry_of(row: Row) -> Entry:
        with about(row.path):
            return file_entry(locate(row.path, folder, inside=inside), row)

    def lined_up(row: Row, entry: Entry) -> Entry:
        """Columns in another order must not reach a model as other channels."""
        wanted, names = entries[0].channel_names, entry.channel_names
        if len(wanted) != len(names):
            return entry
        if (order := namesakes(wanted, names)) and order != names:
            return entry_of(replace(row, channel=order))
        with about(row.path):
            check_lined_up(wanted, names)
        return entry

    entries: list[Entry] = []
    with track("Reading recordings", len(rows)) as task:
        for row, entry in zip(rows, thread_map(entry_of, rows), strict=True):
            entries.append(lined_up(row, entry) if entries and row.channel is None else entry)
            task.advance()
    check_units(entries)
    unused = manifest.unused_columns
    notes = (f"These columns were not used: {listed(unused)}.",) if unused else ()
    return Dataset(tuple(entries), name, notes=(*notes, *_partly_known(entries)))


def check_units(entries: Sequence[Entry]) -> None:
    """A scope that switches from V to mV would hand a model a cue of a thousand to one."""
    first: dict[int, Entry] = {}
    for entry in entries:
        for place, unit in enumerate(entry.units):
            if unit and (other := first.setdefault(place, entry)).units[place] != unit:
                raise InputError(
                    f"{other.name} is in {other.units[place]}, but {entry.name} is in {unit} "
                    f"(channel {entry.channel_names[place]}). Save all recordings in one unit."
                )


def _partly_known(entries: list[Entry]) -> list[str]:
    lacking = {
        "speed": [one.name for one in entries if not (one.machine.rpm or one.has_tachometer)],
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


def _is_built_in(source: object) -> bool:
    return isinstance(source, str) and (
        source in BUILT_IN or (source.startswith("simulated-") and not Path(source).exists())
    )


def _built_in(name: str) -> Dataset:
    if name.startswith("simulated-"):
        from fdcore.data.simulation import simulate_named

        return simulate_named(name)
    from fdcore.data import cwru

    dataset = load_rows(cwru.manifest(name), cwru.download(name), name=BUILT_IN[name])
    return replace(dataset, source=name, citation=cwru.CITATION)


def _open(path: Path, inside: Path | None) -> tuple[Manifest, Path, Path | None]:
    """Return the rows, the folder that they start from, and the folder that confines them."""
    if not path.exists():
        raise InputError(
            f"There is no such file or folder in {path.parent}. "
            f"The built-in data sets are {', '.join(BUILT_IN)}."
        )
    if path.is_file() and path.suffix.lower() == ".zip":
        from fdcore.data.archives import unpacked

        path = inside = unpacked(path)
    manifest = find_manifest(path, inside=inside) if path.is_dir() else path
    if manifest is None:
        return _class_folders(path, inside), path, inside
    return read_manifest(manifest), manifest.parent, inside


def _class_folders(folder: Path, inside: Path | None) -> Manifest:
    labels = class_labels(folder, find_recordings(folder))
    labels = {file: label for file, label in labels.items() if label or not _is_prose(file, inside)}
    if not labels:
        raise InputError("It holds no recordings.")
    if loose := [file.name for file, label in labels.items() if label is None]:
        raise InputError(
            f"These files are in no class folder: {listed(loose)}. Put each recording in a "
            "subfolder named for its class, or list the recordings in a manifest."
        )
    names = sorted({str(label) for label in labels.values()})
    if len(names) > 1 and all(name.lower() in SPLIT_NAMES for name in names):
        raise InputError(
            f"Its subfolders {listed(names)} are not classes. Load one as the data set "
            "and another as the test set."
        )
    check_class_level(folder, list(labels))
    rows = (Row(file.relative_to(folder).as_posix(), label) for file, label in labels.items())
    return Manifest(dict(enumerate(rows, start=1)))


def _is_prose(file: Path, inside: Path | None) -> bool:
    """Whether a file beside the class folders is a description rather than a recording."""
    check_inside(file, inside)
    try:
        file_info(file)
    except InputError:
        return file.suffix.lower() in ("", ".txt", ".log")
    return False


def _split_source(source: str) -> tuple[Path, dict[str, Any]]:
    """Part a `Dataset.source` such as rig?sample_rate=12000 into its path and options."""
    path, _, query = source.rpartition("?")
    cells = dict(parse_qsl(query))
    if not path or not cells or not cells.keys() <= set(COLUMNS[2:]) or os.path.lexists(source):
        return Path(source).expanduser(), {}
    row = read_row(cells | {"path": path}, set(NUMBER_UNITS))
    return Path(path).expanduser(), {name: getattr(row, name) for name in cells}


def _as_cell(value: Any) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return "|".join(map(str, value))
    return str(getattr(value, "text", value))


def _filled(rows: list[Row], given: dict[str, Any]) -> list[Row]:
    for name, value in given.items():
        cells = [getattr(row, name) for row in rows]
        if cells and None not in cells and any(cell not in (value, str(value)) for cell in cells):
            raise InputError(f"It gives every recording its {name}. Change it there instead.")
        rows = [
            row if getattr(row, name) is not None else replace(row, **{name: value}) for row in rows
        ]
    return rows


def _one_spelling(rows: Iterable[Row]) -> list[Row]:
    """Make "Inner" and "inner" one class or group, spelt as it first appears."""
    first: dict[tuple[str, str], str] = {}

    def respelt(row: Row) -> Row:
        cells = {name: getattr(row, name) for name in ("label", "condition", "specimen")}
        spelt: dict[str, Any] = {
            name: first.setdefault((name, _plain(cell)), cell)
            for name, cell in cells.items()
            if cell
        }
        return replace(row, **spelt)

    return [respelt(row) for row in rows]


def _plain(cell: str) -> str:
    """Spreadsheets and pandas write the same whole number as 1 or as 1.0."""
    return re.sub(r"^(-?\d+)[.,]0$", r"\1", unicodedata.normalize("NFKC", cell).casefold())
