"""The table of an upload: its files are scanned, and then the user's edits are applied."""

import posixpath
import re
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

import pandas as pd

from fdcore.core.display import listed
from fdcore.core.errors import FdcoreError, InputError
from fdcore.core.folders import write_file
from fdcore.core.progress import collect
from fdcore.core.workers import thread_map
from fdcore.data.batch import Member
from fdcore.data.catalog import Catalog
from fdcore.data.dataset import Dataset
from fdcore.data.files import File, checksum, stored_at
from fdcore.data.folders import SPLIT_NAMES, with_guesses
from fdcore.data.loading import load_dataset
from fdcore.data.manifest import manifest_text
from fdcore.data.manifest_columns import CHECKSUM_COLUMN, MANIFEST_COLUMNS, NUMBER_COLUMNS
from fdcore.data.metadata import COLUMNS, LAYOUT, OPTIONS, Metadata
from fdcore.data.readers.contents import FileInfo
from fdcore.data.spelling import as_text
from fdcore.ui.storage.uploads import Dropped, Upload

Cells = dict[str, Any]
# A file's position in the upload, and which of its rows it is where a manifest gives it several.
Key = tuple[int, int]

USE, SIDE = "use", "side"
_LATE_COPY = "an equal file that came earlier"
_UNTICKED = "It is not ticked."
FILE_NAME, AUTOMATIC = -1, -2
# A number at the end of a name counts recordings, as in "inner_2" or "inner (2)".
_COUNTER = re.compile(r"[\s_-]+\(?\d+\)?$")


@dataclass(frozen=True, eq=False)
class Row:
    """A member with its cells in the table, and what its file holds or why it is refused.

    `overruled` names the edited cells of which a manifest says otherwise.
    """

    key: Key
    member: Member
    file: File
    cells: Cells
    info: FileInfo | None
    problem: FdcoreError | None
    overruled: list[str]

    @property
    def channels(self) -> tuple[str, ...]:
        return self.info.channel_names if self.info else ()


@dataclass(frozen=True, eq=False)
class UploadTable:
    """The fields hold only what the user did. Everything else is worked out from them.

    An edit of None empties a cell, and `fills` stand in for empty cells. `label_level` is the
    depth of the folders that give the labels, or `FILE_NAME`.
    """

    upload: Upload = field(default_factory=Upload)
    edits: Mapping[Key, Cells] = field(default_factory=dict)
    fills: Cells = field(default_factory=dict)
    pattern: str = ""
    label_level: int = AUTOMATIC

    def with_files(self, dropped: Sequence[Dropped]) -> "UploadTable":
        return replace(self, upload=self.upload.with_files(dropped))

    def edited(self, changes: Mapping[Key, Mapping[str, Any]]) -> "UploadTable":
        edits = dict(self.edits)
        for key, cells in changes.items():
            check_cells(cells)
            edits[key] = edits.get(key, {}) | dict.fromkeys(cells) | filled_in(cells)
        return self if edits == self.edits else replace(self, edits=edits)

    def read(self) -> "UploadTable":
        """Work out the rows now, so that any slow reading or any error happens here."""
        _ = self.rows
        return self

    def options(self, position: int) -> Metadata:
        return _layout(filled_in(self.fills) | filled_in(self.edits.get((position, 0), {})))

    @property
    def name(self) -> str:
        files = self.upload.files
        return (
            files[0].wrapper.partition("/")[0] if files and files[0].wrapper else "Uploaded files"
        )

    @cached_property
    def _scan(self) -> tuple[Catalog, dict[File, list[int]]]:
        catalog, positions = self.upload.catalog(self.options, self.pattern)
        # The table shows the guesses, so only a doubt about the manifests needs words.
        notes = (*catalog.notes, *map(str, catalog.questions))
        members = _without_late_copies(catalog.members)
        return with_guesses(Catalog(members, notes)), positions

    @property
    def catalog(self) -> Catalog:
        return self._scan[0]

    @cached_property
    def all_rows(self) -> list[Row]:
        """A row for each recording, readable or not. It reads the files that it has not yet."""
        counts, arguments = Counter[File](), []
        for member in self.catalog.members:
            if member.file and (member.listed_in or not member.problem):
                arguments.append((member, member.file, counts[member.file]))
                counts[member.file] += 1
        rows = thread_map(lambda row: self._row(*row), arguments)
        return collect("Reading files", rows, len(arguments))

    @cached_property
    def rows(self) -> list[Row]:
        return [row for row in self.all_rows if not row.problem]

    @cached_property
    def left_out(self) -> list[Member]:
        """Every file that has no row in the table or that a manifest fails on, with the reason."""
        unread = [
            replace(row.member, problem=row.problem)
            for row in self.all_rows
            if row.problem and not row.member.problem
        ]
        return [*unread, *(member for member in self.catalog.members if member.problem)]

    def yielding(self) -> "UploadTable":
        """Take back the edits of which a manifest says otherwise."""
        edits = {key: dict(cells) for key, cells in self.edits.items()}
        for row in self.rows:
            for name in row.overruled:
                del edits[row.key][name]
        return replace(self, edits=edits)

    def frame(self, rows: Sequence[Row] | None = None) -> pd.DataFrame:
        types: Cells = {
            name: float if name in NUMBER_COLUMNS else "string" for name in MANIFEST_COLUMNS
        }
        types |= {USE: bool, SIDE: "string"}
        cells = [row.cells for row in (self.rows if rows is None else rows)]
        return pd.DataFrame(cells, columns=list(types), dtype=object).astype(types)

    @property
    def is_split(self) -> bool:
        return len({row.cells.get(SIDE) == "test" for row in self.rows if row.cells[USE]}) > 1

    def side(self, *, test: bool) -> list[Row]:
        """Return the ticked rows of the test set, or all the other ticked rows."""
        is_split, ticked = self.is_split, (row for row in self.rows if row.cells[USE])
        return [row for row in ticked if (is_split and row.cells.get(SIDE) == "test") == test]

    def manifest_file(self, *, test: bool = False, by_content: bool = False) -> bytes:
        """Return a manifest to save. Files that came under one name go by their checksums."""
        rows, files = self.side(test=test), self.upload.files
        n_named = Counter(file.name for file in files)

        def needed_checksum(row: Row) -> str | None:
            name = files[row.key[0]].name
            is_plain = n_named[name] == 1 and name == row.member.name
            return row.file.checksum if by_content or not is_plain else None

        table = self.frame(rows).drop(columns=[USE, SIDE])
        table[CHECKSUM_COLUMN] = list(map(needed_checksum, rows))
        empty = [name for name in (*LAYOUT, CHECKSUM_COLUMN) if table[name].isna().all()]
        comments = (f"Left out: {name}: {reason}" for name, reason in self._unused)
        return manifest_text(table.drop(columns=empty), comments).encode("utf-8-sig")

    def rows_like(self, chosen: Row) -> list[Row]:
        """List the rows with the same columns or, if none were found, with the same ending."""

        def kind(row: Row) -> object:
            if row.info:
                return {column.name for column in (*row.info.channels, *row.info.others)}
            return posixpath.splitext(row.file.name)[1]

        return [row for row in self.all_rows if kind(row) == kind(chosen)]

    def label_choices(self) -> dict[int, str]:
        """Name each level that could give the labels, by the labels that it would give."""
        files = [row.file for row in self.rows]
        depth = max(self._path(file).count("/") for file in files)
        choices = {AUTOMATIC: "Automatic"}
        for level in (*range(depth), FILE_NAME):
            labels = dict.fromkeys(self._named_at(file, level).get("label") for file in files)
            title = "File names" if level == FILE_NAME else "Folders"
            choices[level] = f"{title}: {listed([*filter(None, labels)])}"
        return choices

    def load(self, *, test: bool = False) -> Dataset:
        """Store the table's manifest beside the files, so that a run can find both again."""
        if not (rows := self.side(test=test)):
            raise InputError("Tick at least one recording.")
        if unlabelled := [row.member.name for row in rows if "label" not in row.cells]:
            raise InputError(f"{listed(unlabelled)}: It needs a label.")
        text, folder = self.manifest_file(test=test, by_content=True), self.upload.folder
        manifest = stored_at(folder, checksum(text)).with_suffix(".csv")
        write_file(manifest, text)
        try:
            data = load_dataset(manifest, inside=folder)
        except InputError as error:
            error.subjects = error.subjects[1:]  # The user has never seen that manifest.
            raise
        names = list(dict(self._unused))
        notes = [f"These files were left out: {listed(names)}."] if names else []
        return replace(data, name=self.name + " (test)" * test, notes=(*data.notes, *notes))

    def load_windows(self, row: Row) -> Dataset:
        """Load a table of ready-cut windows, which needs its file's ending on disk."""
        ending = re.sub(r"\W", "", posixpath.splitext(row.file.name)[1])
        path = shutil.copyfile(row.file.path, f"{row.file.path}.{ending or 'txt'}")
        data = load_dataset(path, **{name: row.cells.get(name) for name in OPTIONS})
        return replace(data, name=posixpath.splitext(row.file.base_name)[0])

    def _row(self, member: Member, file: File, nth: int) -> Row:
        *replaced, position = self._scan[1][file]
        given = member.given
        cells: Cells = {"path": member.name, SIDE: member.side} | given.cells()
        cells |= {name: fact for name, fact in given.facts.items() if name in NUMBER_COLUMNS}
        cells[USE] = not (member.left_out or member.problem)
        is_stated = given.label and (self.pattern or given.origins["label"] == "manifest")
        # File names stand in for the folders only where those do not tell classes apart.
        is_sorted = given.label and self.label_level == FILE_NAME and self._has_classes
        if self.label_level != AUTOMATIC and not (is_stated or is_sorted):
            cells |= self._named_at(file, self.label_level)
        edits = self.edits.get((position, nth), {})
        stated = {name for name, origin in given.origins.items() if origin == "manifest"}
        if "label" in stated:  # A manifest with labels also chooses the recordings.
            stated.add(USE)
        overruled = [
            name for name in stated & edits.keys() if as_text(edits[name]) != as_text(cells[name])
        ]
        for earlier in replaced:  # What made a broken file readable need not suit its repair.
            inherited = self.edits.get((earlier, nth), {})
            cells |= {name: cell for name, cell in inherited.items() if name not in LAYOUT}
        cells = filled_in(cells | edits)
        fills = filled_in(self.fills)
        info, problem = self.upload.examine(file, _layout(fills | cells))
        if info:
            fills |= filled_in({"sample_rate": info.sample_rate, "rpm": as_text(info.rpm)})
        return Row((position, nth), member, file, fills | cells, info, problem, overruled)

    @cached_property
    def _unused(self) -> list[tuple[str, str]]:
        """The name of each file that is on neither side, and the reason."""
        unticked = [row.member for row in self.rows if not (row.cells[USE] or row.member.problem)]
        return [
            (member.name, str(member.problem or _UNTICKED).removeprefix(f"{member.name}: "))
            for member in (*unticked, *self.left_out)
        ]

    @cached_property
    def _has_classes(self) -> bool:
        return len({member.given.label for member in self.catalog.members} - {None}) > 1

    @cached_property
    def _has_several_wrappers(self) -> bool:
        return len({file.wrapper for file in self.upload.files} - {""}) > 1

    def _path(self, file: File) -> str:
        """The names of several zips or folders may be the labels too."""
        wrapper = posixpath.basename(file.wrapper) if self._has_several_wrappers else ""
        return posixpath.join(wrapper, file.name)

    def _named_at(self, file: File, level: int) -> Cells:
        *folders, name = self._path(file).split("/")
        if level == FILE_NAME:
            return {"label": _COUNTER.sub("", posixpath.splitext(name)[0]), "condition": None}
        above = (folder for folder in folders[:level] if folder.lower() not in SPLIT_NAMES)
        return {"label": "".join(folders[level : level + 1]), "condition": "/".join(above)}


def _without_late_copies(members: Sequence[Member]) -> tuple[Member, ...]:
    """Untick a file that returns under another name, or it could train under two labels."""
    first_drops: dict[Path, int | None] = {}
    used = (member.file for member in members if not (member.left_out or member.problem))
    for file in sorted(filter(None, used), key=attrgetter("drop")):
        first_drops.setdefault(file.path, file.drop)

    def checked(member: Member) -> Member:
        file = None if member.listed_in or member.left_out else member.file
        is_late = file and first_drops.get(file.path, file.drop) != file.drop
        return replace(member, left_out=_LATE_COPY) if is_late else member

    return tuple(map(checked, members))


def filled_in(cells: Mapping[str, Any]) -> Cells:
    filled = {name: cell for name, cell in cells.items() if as_text(cell)}
    return {name: cell.strip() if isinstance(cell, str) else cell for name, cell in filled.items()}


def check_cells(cells: Mapping[str, Any]) -> None:
    Metadata(**{name: cell for name, cell in filled_in(cells).items() if name in COLUMNS})


def _layout(cells: Cells) -> Metadata:
    return Metadata.of("options", **{name: cells.get(name) for name in (*LAYOUT, "sample_rate")})
