"""Uploaded recordings with the table that describes them, before they become a data set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from fdcore.core.errors import InputError
from fdcore.data.dataset import Dataset
from fdcore.data.drafts import draft_table, row_problems
from fdcore.data.folders import MANIFEST_NAME
from fdcore.data.loading import load_dataset
from fdcore.data.manifest import write_manifest
from fdcore.data.readers import FileInfo
from fdcore.ui.upload_store import File, copy_of, with_files

USE = "use"
MAX_PROBLEMS_SHOWN = 3
# A number at the end of a name counts recordings, as in "inner_2" or "inner (2)".
_COUNTER = r"[\s_-]+\(?\d+\)?$"


@dataclass(frozen=True, eq=False)
class Staged:
    """`table` has a manifest's columns, and `USE`. `fills` stand in for its empty cells."""

    name: str
    folder: Path
    table: pd.DataFrame
    files: dict[str, FileInfo]
    problems: tuple[str, ...]
    fills: dict[str, Any] = field(default_factory=dict)

    @property
    def filled(self) -> pd.DataFrame:
        return self.table.fillna({name: fill for name, fill in self.fills.items() if fill})

    @property
    def manifest(self) -> pd.DataFrame:
        return self.filled[self.table[USE]].drop(columns=USE)

    def edited(self, rows: Mapping[int, Mapping[str, Any]]) -> "Staged":
        table = self.table.copy()
        for position, cells in rows.items():
            for column, cell in cells.items():
                table.loc[int(position), column] = None if cell == "" else cell
        return replace(self, table=table)

    def labelled_by_name(self) -> "Staged":
        stems = self.table["path"].map(lambda path: PurePosixPath(path).stem)
        labels = self.table["label"].fillna(stems.str.replace(_COUNTER, "", regex=True))
        return replace(self, table=self.table.assign(label=labels))

    def load(self) -> Dataset:
        """Save the table beside a copy of the files, so that a run can find both again."""
        table = self.manifest
        if table.empty:
            raise InputError("Tick at least one recording.")
        if problems := list(row_problems(table, self.folder).values()):
            more = len(problems) - MAX_PROBLEMS_SHOWN
            rest = f" {more} more rows cannot be loaded yet." if more > 0 else ""
            raise InputError(" ".join(problems[:MAX_PROBLEMS_SHOWN]) + rest)
        folder = copy_of(self.folder).folder
        # Not manifest.csv alone, which could be the name of a recording.
        manifest = folder / f"{folder.name}-{MANIFEST_NAME}"
        write_manifest(table, manifest)
        return replace(load_dataset(manifest, inside=folder), name=self.name)


def stage(before: Staged | None, files: Sequence[File]) -> Staged:
    """Add files. A bad one is named, and the others and all edits are kept."""
    folder, refusals = with_files(before.folder if before else None, files)
    draft = draft_table(folder, previous=before.table if before else None)
    unused = set(before.table.loc[~before.table[USE], "path"]) if before else set()
    table = draft.table.assign(**{USE: ~draft.table["path"].isin(unused)})
    first = PurePosixPath(files[0][0])
    named = first.suffix.lower() == ".zip" or len(first.parts) > 1
    name = PurePosixPath(first.parts[0]).stem if named else "Uploaded files"
    return Staged(
        name=before.name if before else name,
        folder=folder,
        table=table,
        files=draft.files,
        problems=(*refusals, *draft.problems.values()),
        fills=before.fills if before else {},
    )
