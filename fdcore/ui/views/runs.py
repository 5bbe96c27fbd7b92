"""The run on the Pipeline page, and saved runs with their links."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import streamlit as st

from fdcore.core.errors import InputError
from fdcore.data.dataset import Dataset
from fdcore.data.loading import BUILT_IN, load_dataset
from fdcore.experiments.comparison import Comparison
from fdcore.experiments.runs import RUNS, Run, load_run, save_run
from fdcore.pipeline.evaluation import evaluate_after_preview
from fdcore.pipeline.result import DataInfo, Result
from fdcore.ui.labels import changes_text, data_title
from fdcore.ui.messages import showing_errors
from fdcore.ui.runtime import classroom, jobs, state
from fdcore.ui.storage import run_access
from fdcore.ui.storage.run_access import Access
from fdcore.ui.storage.uploads import uploads_folder
from fdcore.ui.views import saved
from fdcore.ui.widgets.pickers import LOADING

EVALUATING = "evaluate"

Scored = TypeVar("Scored", Result, Comparison)


@dataclass
class RunState:
    """`run` holds `result` if that is saved. `tried_data` was last evaluated or opened.

    `asked` is set by Run, and acted on once the form has been read. `lacks_recordings` says that
    the run is someone else's, who kept its recordings private when it was opened.
    """

    result: Result | None = None
    previous: Result | None = None
    run: Run | None = None
    tried_data: object = None
    asked: bool = False
    lacks_recordings: bool = False


def shown() -> RunState:
    page = state.of(RunState)
    if page.run and not saved.is_listed(RUNS, page.run.id):
        page.run = None
    return page


def ask_for_evaluation() -> None:
    shown().asked = True


def evaluate_if_due() -> None:
    """Start if Run was pressed, or if nothing has been tried on the current data yet."""
    page, kept = shown(), state.workspace()
    if page.run and page.lacks_recordings and _may_load(page.run):  # Its owner now shares them.
        open_run(load_run(page.run.id))
        st.rerun()
    if jobs.is_held_back():
        page.asked = False
        return
    settings = (state.data_key(), state.recipe())
    if page.result is not None and not changes_since(page.result):
        jobs.forget_old_failure(EVALUATING, settings)
    tried = page.tried_data == state.data_key() and (page.result or EVALUATING in kept.jobs)
    if page.asked or not (tried or kept.lost or jobs.is_running(LOADING)):
        unasked, page.asked, page.tried_data = not page.asked, False, state.data_key()
        work = partial(evaluate_after_preview, state.dataset(), state.recipe(), state.test_set())
        title = "Training and testing"
        jobs.start_job(
            EVALUATING, work, title=title, key=settings, then=show_result, unasked=unasked
        )


def watch_evaluation() -> Result | None:
    """Show the evaluation's progress, and return its preview or its score without controls.

    A full score whose controls were cancelled becomes the page's result, and can be saved.
    """
    early: Result | None = jobs.show_job(EVALUATING, shows_early=True)
    if early is None or early.preview or jobs.is_running(EVALUATING):
        return early
    if shown().result is not early:
        show_result(early)
    return None


def show_result(result: Result, run: Run | None = None) -> None:
    page = shown()
    page.previous, page.result, page.run = page.result, result, run
    page.lacks_recordings = run is not None and not _may_load(run)


def data_of(result: Result) -> tuple[str, str | None]:
    """The result's `state.data_digests`."""
    return result.data.digest, None if result.test_data is None else result.test_data.digest


def have_same_test(first: Result, second: Result) -> bool:
    """Scores compare only where the same seconds of the same recordings were held out."""
    held_out = [[fold.test for fold in result.folds] for result in (first, second)]
    return data_of(first) == data_of(second) and held_out[0] == held_out[1]


def uses_current_data(result: Result) -> bool:
    return state.data_digests() == data_of(result)


def changes_since(result: Result) -> list[str]:
    changes = changes_text(result.recipe.differences(state.recipe()))
    if uses_current_data(result) or is_shown_without_recordings():
        return changes
    return ["The data are different", *changes]


def is_shown_without_recordings() -> bool:
    """Whether the current result is someone else's, who has kept its recordings private."""
    page = shown()
    return page.lacks_recordings and page.result is not None and not uses_current_data(page.result)


def save_result(result: Result, name: str) -> Run:
    return save_run(result, name or f"{result.recipe.title} on {data_title(result.data)}")


def may_share(run: Run) -> bool:
    """Whether it is up to this visitor if the run's link brings its recordings."""
    return classroom.in_classroom() and saved.access(run.id).owns and not _is_public(run.result)


def share_recordings(run: Run, shared: bool) -> None:
    if may_share(run):
        saved.set_access(run.id, Access(owns=True, shares_recordings=shared))


def without_server_sources(result: Scored) -> Scored:
    """In a classroom, drop the paths that the data were loaded from."""

    def public(info: DataInfo) -> DataInfo:
        hidden = classroom.in_classroom() and not _is_built_in(info)
        return replace(info, source=None) if hidden else info

    test = result.test_data
    return replace(result, data=public(result.data), test_data=test and public(test))


def open_linked_run() -> None:
    with showing_errors():
        if run := saved.open_link(RUNS):
            open_run(run)


def open_run(run: Run) -> None:
    """Show a saved run with its recipe, and with its data if this visitor may have them."""
    may_load = _may_load(run)
    if not may_load:  # Otherwise this visitor could get the recordings by saving the run again.
        run = replace(run, result=without_server_sources(run.result))
    result = run.result
    jobs.forget_job(EVALUATING)
    state.workspace().lost = False
    show_result(result, run)
    if not result.recipe.own_parts:  # Their code was not saved, so the page could not run them.
        state.set_recipe(result.recipe)
    shown().tried_data = state.data_key()
    if may_load and not uses_current_data(result):
        known = {data.digest: data for data in state.workspace().recent_data}

        def load() -> list[Dataset | None]:
            both = (result.data, result.test_data)
            return [
                (known.get(info.digest) or _load_again(info)) if info else None for info in both
            ]

        jobs.start_job(LOADING, load, title="Loading the run's data", then=_use_both)


def _may_load(run: Run) -> bool:
    is_open_to_all = _is_public(run.result) or run_access.are_recordings_shared(run.id)
    return is_open_to_all or saved.may_delete(run.id)


def _is_public(result: Result) -> bool:
    return all(_is_built_in(info) for info in (result.data, result.test_data) if info)


def _is_built_in(info: DataInfo) -> bool:
    return info.source is not None and info.source.location in BUILT_IN


def _load_again(info: DataInfo) -> Dataset:
    source = info.source
    if source and _is_built_in(info):
        return (state.simulated if info.simulated else load_dataset)(source)
    if source and (path := Path(source.location)).exists():
        if path.resolve().is_relative_to(uploads_folder().resolve()):
            return replace(load_dataset(source, inside=path.parent), name=info.name)
        if not classroom.in_classroom():
            return load_dataset(source)
    raise InputError(
        f"The run is shown, but its recordings ({info.name}) are not here. "
        "To run it again, load them on the Data page."
    )


def _use_both(both: list[Dataset | None]) -> None:
    data, test = both
    assert data is not None
    state.workspace().test = test
    state.set_dataset(data)
    shown().tried_data = state.data_key()
