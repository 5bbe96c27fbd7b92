"""Taking in recordings that need no labels: by dropping them, or by a path."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import streamlit as st

from fdcore.core.errors import InputError
from fdcore.data.batch import Member
from fdcore.data.catalog import Catalog, scan
from fdcore.data.manifest import is_manifest
from fdcore.data.metadata import given_options
from fdcore.ui.runtime import classroom, jobs, state
from fdcore.ui.storage.upload_table import filled_in
from fdcore.ui.storage.uploads import Dropped, Upload
from fdcore.ui.widgets.inputs import typed_path
from fdcore.ui.widgets.uploader import FORMATS, ask_about_repairs, uploader


@dataclass
class IntakeState:
    """Each page's upload, and the place that its recordings were last taken from."""

    uploads: dict[str, Upload | None] = field(default_factory=dict)
    places: dict[str, Path | None] = field(default_factory=dict)


def intake(key: str, label: str, *, adds: bool, back: str = "Start over") -> Catalog | None:
    """Ask for recordings, and return their catalog once there are some.

    With `adds`, later files join the earlier ones. Otherwise only a manifest does, and anything
    else starts anew. Storing is the job `key`. What was typed into the fields of
    `details(f"{key} details")` is forgotten when the recordings are others.
    """
    kept, inputs = state.of(IntakeState), state.workspace().inputs
    upload = kept.uploads.get(key)

    def keep(new: Upload | None) -> None:
        state.of(IntakeState).uploads[key] = new
        state.workspace().inputs[f"{key}-path"] = ""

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
    if kept.places.get(key) != place:
        kept.places[key] = place
        inputs.pop(f"{key} details", None)
    if place and typed:
        try:
            return scan(place)
        except InputError as error:
            return Catalog((Member(place.name, None, problem=error),))
    if upload is None:
        return None
    given = given_options(filled_in(inputs.get(f"{key} details", {})))
    ask_about_repairs(key, upload, lambda _: given, keep)
    return upload.catalog(lambda _: given)[0]


def place_of(key: str) -> Path | None:
    """Where the recordings are from. It stays the same while files are added to an upload."""
    return state.of(IntakeState).places.get(key)
