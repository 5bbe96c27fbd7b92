"""The recordings that the Diagnose page works on: files with their details, or examples."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import streamlit as st

from fdcore.condition.checking import Checks, check_members
from fdcore.condition.evidence import Evidence
from fdcore.condition.inspection import Inspection
from fdcore.core.errors import FdcoreError, InputError
from fdcore.data.batch import Failure, Member, holds_findings, list_batch
from fdcore.data.dataset import Dataset
from fdcore.data.files import find_recordings
from fdcore.data.manifest import is_manifest
from fdcore.data.metadata import Metadata, given_options
from fdcore.models.diagnosis import Diagnoses
from fdcore.models.model import Model
from fdcore.ui.messages import describe_error
from fdcore.ui.runtime import classroom, jobs, state
from fdcore.ui.storage.uploads import File, StoredFiles, uploads_folder, with_files
from fdcore.ui.widgets.details import details
from fdcore.ui.widgets.inputs import typed_path
from fdcore.ui.widgets.uploader import FORMATS, show_left_out, uploader

RECEIVING, DETAILS = "new files", "given details"
MAX_EXAMPLES = 12
EXAMPLE_SECONDS = 4

Found = TypeVar("Found")


@dataclass
class DiagnoseState:
    """`described` is the file or folder for which the details were typed."""

    files: StoredFiles | None = None
    described: Path | None = None
    opened_model: Model | None = None
    model_name: str = ""


@dataclass(frozen=True)
class Batch:
    """Recordings by name. `remark` says where they come from, if they are not the user's.

    A batch is a job's key, so `modified` has a file diagnosed again once it is overwritten.
    """

    members: dict[str, Member]
    remark: str = ""
    modified: tuple[float, ...] = ()

    def judge(self, model: Model | None) -> Checks | Diagnoses:
        members = list(self.members.values())
        if model is None:
            return Checks(tuple(map(_reworded, check_members(members).outcomes)))
        return Diagnoses(tuple(map(_reworded, model.diagnose_members(members).outcomes)))

    def evidence(self, check: Evidence) -> Inspection:
        return Inspection.of(check, self.members[check.name].read(check.metadata.channel))


def _reworded(outcome: Found | Failure) -> Found | Failure:
    """Word a failure for the page now, since it also goes into the table and the report."""
    if not isinstance(outcome, Failure):
        return outcome
    return replace(outcome, cause=FdcoreError(describe_error(outcome.cause)))


def store_batch(before: StoredFiles | None, files: list[File]) -> StoredFiles:
    """New recordings replace the earlier ones. A manifest alone, or nothing usable, keeps them."""
    stored = with_files(None, files)
    if before is None or not all(_is_list(stored.folder / path) for path in stored.added):
        return stored
    joined = with_files(before.folder, files)
    if joined.added:
        for path in find_recordings(joined.folder):
            if _is_list(path) and path.relative_to(joined.folder).as_posix() not in joined.added:
                path.unlink()  # The new manifest corrects it.
    return joined


def _is_list(path: Path) -> bool:
    return is_manifest(path, labelled=False)


def place_form() -> Path | None:
    """Ask for new recordings, and return their file or folder."""
    own = state.of(DiagnoseState)

    def keep(stored: StoredFiles | None) -> None:
        state.of(DiagnoseState).files = stored
        state.workspace().inputs["diagnose-path"] = ""

    def receive(files: list[File]) -> None:
        work = partial(store_batch, own.files, files)
        jobs.start_job(RECEIVING, work, title="Storing files", then=keep)

    uploader(
        "One file or many",
        key="drop-new",
        receive=receive,
        accept_multiple_files=True,
        help=FORMATS,
    )
    folder, _, refusals = own.files or (None, [], [])
    show_left_out(refusals)
    if folder is not None:
        st.button("Back to the examples", on_click=partial(keep, None))
    if not classroom.in_classroom() and (
        path := typed_path("Or a file or folder path", key="diagnose-path")
    ):
        folder = Path(path).expanduser()
    return folder


def batch_form(folder: Path | None) -> Batch:
    """The user's files with their details; until there are some, examples."""
    if folder is None:
        return _examples()
    own = state.of(DiagnoseState)
    if own.described != folder:  # What was typed for other files need not hold for these.
        own.described = folder
        state.workspace().inputs.pop(DETAILS, None)
    given = given_options(details(DETAILS, placeholder="if needed"))
    if own.files and own.files.folder == folder:
        members = dropped_members(own.files, given)
    else:
        uploaded = folder.is_relative_to(uploads_folder())
        members = list_batch(folder, given, inside=folder if uploaded else None)
    files = (member.source for member in members if isinstance(member.source, Path))
    modified = tuple(file.stat().st_mtime for file in files if file.exists())
    return Batch(_by_name(members), modified=modified)


def dropped_members(stored: StoredFiles, given: Metadata) -> list[Member]:
    """Return a member for each dropped file, even one that is no recording or was not stored."""
    folder = stored.folder
    holds_any = any(not holds_findings(path) for path in find_recordings(folder))
    members = list_batch(folder, given, inside=folder) if holds_any else []
    taken = {member.source.resolve() for member in members if isinstance(member.source, Path)}
    problems = [
        (path.relative_to(folder).as_posix(), InputError(f"It is no recording. Give {FORMATS}"))
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path.resolve() not in taken and not _is_list(path)
    ]
    for error in stored.refusals:
        problems.append((str(error).partition(": ")[0], InputError(describe_error(error))))
    members += [Member(name, name, given, problem=problem) for name, problem in problems]
    if not members:
        raise InputError("There are no recordings there.")
    return members


def _by_name(members: list[Member]) -> dict[str, Member]:
    """Number the members that share a name, so that each keeps its row."""
    seen, named = Counter[str](), {}
    for member in members:
        seen[member.name] += 1
        name = member.name + f" #{seen[member.name]}" * (seen[member.name] > 1)
        named[name] = replace(member, name=name)
    return named


def _examples() -> Batch:
    data, test = state.dataset(), state.test_set()
    if test is not None:
        return _one_of_each(test, "These examples come from your separate test set.")
    if not (data.simulated and data.source):
        return _one_of_each(
            data,
            "These examples come from the current data. A model trained on them has seen them, "
            "so its verdicts prove nothing here: drop in new files.",
        )
    seed = data.source.options.get("seed", 0) + 1
    fresh = {"seed": seed, "specimens": 1, "seconds": EXAMPLE_SECONDS, "rpm": _middle_speed(data)}
    new = state.simulated(replace(data.source, options=data.source.options | fresh))
    return _one_of_each(new, "These examples are simulated, on specimens that are not in the data.")


def _middle_speed(data: Dataset) -> float:
    speeds = sorted(entry.machine.rpm or 0 for entry in data)
    return speeds[len(speeds) // 2]


def _one_of_each(data: Dataset, remark: str) -> Batch:
    firsts = [next(e for e in data if e.label == label) for label in data.classes[:MAX_EXAMPLES]]
    return Batch(
        {entry.name: Member(entry.name, entry, Metadata()) for entry in firsts}, remark=remark
    )
