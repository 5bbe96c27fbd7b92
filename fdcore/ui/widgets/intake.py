"""Taking in recordings that need no labels: by dropping them, or by a path."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from fdcore.core.errors import InputError
from fdcore.data.batch import Member, PassedOver
from fdcore.data.catalog import Catalog, scan
from fdcore.data.files import File
from fdcore.data.manifest import is_manifest
from fdcore.data.metadata import given_options
from fdcore.ui.runtime import classroom, jobs, state
from fdcore.ui.storage.upload_table import filled_in
from fdcore.ui.storage.uploads import Dropped, Upload
from fdcore.ui.widgets.inputs import remembered, typed_path
from fdcore.ui.widgets.uploader import FORMATS, ask_about_repairs, uploader


def intake(key: str, label: str, *, adds: bool, back: str = "Start over") -> Catalog | None:
    """Ask for recordings, and return their catalog once there are some.

    With `adds`, later files join the earlier ones. Otherwise only a manifest does, and anything
    else starts anew. Storing is the job `key`. What was typed into the fields of
    `details(f"{key} details")` is forgotten when the recordings are others.
    """
    inputs = state.workspace().inputs
    upload: Upload | None = inputs.get(f"{key} upload")

    def keep(new: Upload | None) -> None:
        state.workspace().inputs |= {f"{key} upload": new, f"{key}-path": ""}

    def receive(files: list[Dropped]) -> None:
        joins = adds or all(is_manifest(content) for _, content in files)
        joined = upload if upload and joins else Upload()
        jobs.start_job(key, partial(joined.with_files, files), title="Storing files", then=keep)

    uploader(
        "Add later recordings" if upload and adds else label,
        key=f"drop-{key}",
        receive=receive,
        disabled=jobs.is_running(key),
        accept_multiple_files=True,
        help=FORMATS,
    )
    if upload:
        st.button(back, on_click=partial(keep, None))
    typed = ""
    if not classroom.in_classroom():
        typed = typed_path("Or a file, folder or zip path", key=f"{key}-path")
    place = Path(typed).expanduser() if typed else upload.folder if upload else None
    if place_of(key) != place:
        inputs |= {f"{key} place": place, f"{key} details": {}, f"{key}-left-out": []}
    if place and typed:
        try:
            return scan(place)
        except InputError as error:
            return Catalog((Member(place.name, None, problem=error),))
    if upload is None:
        return None
    given = given_options(filled_in(inputs.get(f"{key} details", {})))
    ask_about_repairs(key, upload, lambda _: given, keep)
    catalog, positions = upload.catalog(lambda _: given)
    return _without_unwanted(key, catalog, positions) if adds else catalog


def place_of(key: str) -> Path | None:
    """Where the recordings are from. It stays the same while files are added to an upload."""
    return state.workspace().inputs.get(f"{key} place")


def _without_unwanted(key: str, catalog: Catalog, positions: dict[File, list[int]]) -> Catalog:
    """Let the user leave out single files. They go by position, since a name may yet change."""
    titles = {positions[member.file][0]: member.name for member in catalog.members if member.file}
    unwanted: list[int] = remembered(
        st.multiselect, "Leave out", key=f"{key}-left-out", default=[], options=titles
    )
    files = {file for file in positions if positions[file][0] in unwanted}
    reason = PassedOver("You left it out.")
    members = (
        Member(member.name, None, problem=reason) if member.file in files else member
        for member in catalog.members
    )
    return replace(catalog, members=tuple(members))
