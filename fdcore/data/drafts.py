"""A first manifest for a folder, for a person to complete."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import pandas as pd

from fdcore.core.errors import InputError, MissingExtraError
from fdcore.core.progress import track
from fdcore.core.workers import thread_map
from fdcore.data.dataset import as_text
from fdcore.data.entries import file_entry, file_info
from fdcore.data.files import about, check_inside, find_recordings, locate
from fdcore.data.folders import MANIFEST_NAME, guessed_cells
from fdcore.data.manifest import is_manifest, manifest_of, read_manifest
from fdcore.data.manifest_columns import COLUMNS, NUMBER_UNITS
from fdcore.data.readers import FileInfo

Cells = dict[str, Any]
# The key of the one problem that leaves no file out.
UNCLEAR_LABELS = "Labels from folder names"


@dataclass(frozen=True, eq=False)
class Draft:
    """A row for each readable file, what each holds, and why each other file was left out.

    `newly_listed` are the files that a manifest which was just added describes.
    """

    table: pd.DataFrame
    files: dict[str, FileInfo]
    problems: dict[str, str]
    newly_listed: frozenset[str]


def draft_table(
    folder: str | Path, *, previous: pd.DataFrame | None = None, added: Collection[str] = ()
) -> Draft:
    """Fill in what a folder tells: labels from its subfolders, rates and speeds from its files.

    Cells of a manifest among the paths just `added` come first; then those of `previous`, the
    table as edited so far; then those of other manifests. No file outside the folder is read.
    """
    folder = Path(folder).resolve()
    problems: dict[str, str] = {}
    manifests: list[Path] = []
    files: list[Path] = []
    for file in find_recordings(folder):
        with _noting(problems, file.relative_to(folder).as_posix()):
            check_inside(file, folder)
            (manifests if is_manifest(file, labelled=False) else files).append(file)
    listed: dict[str, list[Cells]] = {}
    newly_listed: dict[str, list[Cells]] = {}
    # The uppermost manifest has the last word, since edits are saved there.
    for manifest in sorted(manifests, key=lambda one: (-len(one.parts), one.name == MANIFEST_NAME)):
        path = manifest.relative_to(folder).as_posix()
        with _noting(problems, path):
            own = _listed_rows(manifest, folder, files, problems)
            listed |= own
            newly_listed |= own if path in added else {}
    edited: dict[str, list[Cells]] = {}
    for cells in [] if previous is None else previous.to_dict("records"):
        edited.setdefault(cells["path"], []).append(cells)

    def examine(file: Path) -> FileInfo | None:
        with _noting(problems, file.relative_to(folder).as_posix()):
            info = file_info(file)
            if all(channel.problem for channel in info.channels):
                raise InputError(info.channels[0].problem)
            return info
        return None

    rows, infos = [], {}
    guesses: dict[Path, Cells] = {}
    doubts: dict[str, str] = {}
    with _noting(doubts, UNCLEAR_LABELS):
        guesses = guessed_cells(folder, files)
    with track("Reading files", len(files)) as task:
        for file, info in zip(files, thread_map(examine, files), strict=True):
            task.advance()
            if info is None:
                continue
            path = file.relative_to(folder).as_posix()
            infos[path] = info
            found: Cells = {"sample_rate": info.sample_rate, "rpm": info.rpm}
            guess = guesses.get(file, {})
            # A manifest that gives a label and no condition means none.
            known = [found if any(one["label"] for one in listed.get(path, [])) else found | guess]
            for layer in (listed, edited, newly_listed):
                known = _overlaid(known, layer.get(path, []))
            rows += [cells | {"path": path} for cells in known]
    if not all(cells.get("label") for cells in rows):
        problems |= doubts
    return Draft(_table(rows), infos, dict(sorted(problems.items())), frozenset(newly_listed))


def row_problems(table: pd.DataFrame, folder: str | Path) -> dict[int, str]:
    """Say, by position from 0, why each row that cannot be loaded yet cannot."""
    root = Path(folder)

    def problem(position: int) -> str:
        try:
            for row in manifest_of(table.iloc[[position]], first_row=position + 1).rows.values():
                with about(row.path):
                    file_entry(locate(row.path, root, inside=root), row)
        except InputError as error:
            return str(error)
        return ""

    problems = enumerate(thread_map(problem, range(len(table))))
    return {position: message for position, message in problems if message}


@contextmanager
def _noting(problems: dict[str, str], path: str) -> Iterator[None]:
    try:
        with about(path):
            yield
    except InputError as error:
        problems[path] = str(error)
    except MissingExtraError as error:
        problems[path] = f"{path}: {error}"


def _listed_rows(
    manifest: Path, folder: Path, files: list[Path], problems: dict[str, str]
) -> dict[str, list[Cells]]:
    by_name: dict[str, list[Path]] = {}
    for file in files:
        by_name.setdefault(file.name, []).append(file)
    rows = list(read_manifest(manifest, labelled=False).rows.values())
    names = Counter(PureWindowsPath(path).name for path in {row.path for row in rows})
    listed: dict[str, list[Cells]] = {}
    for row in rows:
        with _noting(problems, row.path):
            file = locate(row.path, manifest.parent, inside=folder)
            if not file.is_file():
                # Browsers drop the folders of files that are picked one by one.
                name = PureWindowsPath(row.path).name
                if names[name] > 1 or by_name.get(name) != [folder / name]:
                    raise InputError(f"{manifest.name} lists it, but it is not here.")
                file = folder / name
            listed.setdefault(file.relative_to(folder).as_posix(), []).append(asdict(row))
    return listed


def _overlaid(under: list[Cells], over: list[Cells]) -> list[Cells]:
    """Lay one file's rows over its earlier ones. It has several where its channels differ."""
    if len(under) != len(over):
        under = under[:1] * len(over) or under
    return [low | _filled(high) for low, high in zip(under, over, strict=False)] or under


def _filled(cells: Cells) -> Cells:
    return {column: cell for column, cell in cells.items() if as_text(cell) is not None}


def _table(rows: list[Cells]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=list(COLUMNS), dtype=object)
    return table.astype({name: float if name in NUMBER_UNITS else "string" for name in COLUMNS})
