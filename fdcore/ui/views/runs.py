"""The run on the Pipeline page, and saved runs with their links."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import streamlit as st

from fdcore.core.errors import InputError
from fdcore.data.dataset import Dataset
from fdcore.data.loading import BUILT_IN, load_dataset
from fdcore.experiments.comparison import Comparison
from fdcore.experiments.runs import RUNS, Run, delete_run, list_runs, load_run, save_run
from fdcore.pipeline.evaluation import evaluate_after_preview
from fdcore.pipeline.result import DataInfo, Result
from fdcore.ui.labels import changes_text, data_title
from fdcore.ui.messages import show_error, showing_errors
from fdcore.ui.runtime import classroom, jobs, state
from fdcore.ui.storage import run_access
from fdcore.ui.storage.run_access import Access
from fdcore.ui.storage.uploads import uploads_folder
from fdcore.ui.widgets.inputs import refused_inputs
from fdcore.ui.widgets.pickers import LOADING

EVALUATING = "evaluate"
RUN_PARAMETER = "run"

Scored = TypeVar("Scored", Result, Comparison)


@dataclass
class RunState:
    """`run` holds `result` if that is saved. `tried_data` was last evaluated or opened.

    `asked` is set by Run, and acted on once the form has been read.
    """

    result: Result | None = None
    previous: Result | None = None
    run: Run | None = None
    tried_data: object = None
    asked: bool = False


def shown() -> RunState:
    own = state.of(RunState)
    if own.run and not RUNS.holds(own.run.id):  # It was deleted in another tab.
        own.run = None
    return own


def ask_for_evaluation() -> None:
    shown().asked = True


def evaluate_if_due() -> None:
    """Start if Run was pressed, or if nothing has been tried on the current data yet."""
    own, kept = shown(), state.workspace()
    if refused := refused_inputs():
        own.asked = False
        show_error(refused[0], then="Nothing runs until this is put right.")
        return
    tried = own.tried_data == state.data_key() and (own.result or EVALUATING in kept.jobs)
    if own.asked or not (tried or kept.lost or jobs.is_running(LOADING)):
        unasked, own.asked, own.tried_data = not own.asked, False, state.data_key()
        work = partial(evaluate_after_preview, state.dataset(), state.recipe(), state.test_set())
        title = "Training and testing"
        jobs.start_job(EVALUATING, work, title=title, then=show_result, unasked=unasked)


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
    own = shown()
    own.previous, own.result, own.run = own.result, result, run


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
    run = shown().run
    return run is not None and not uses_current_data(run.result) and not _may_load(run)


def save_result(result: Result, name: str) -> None:
    visitor, most = state.workspace().visitor, classroom.MAX_RUNS_PER_VISITOR
    if classroom.in_classroom() and sum(access(run).owns for run in visible_runs()) >= most:
        raise InputError(f"You can keep {most} runs here. Delete one on the Compare page.")
    run = save_run(result, name.strip() or f"{result.recipe.title} on {data_title(result.data)}")
    run_access.write_access(visitor, run.id, Access(owns=True))
    if shown().result is result:
        shown().run = run


def visible_runs() -> list[Run]:
    """All saved runs; in a classroom, those that this visitor saved or opened by link."""
    if not classroom.in_classroom():
        return list_runs()
    found = []
    for run_id in run_access.listed_runs(state.workspace().visitor):
        with suppress(InputError):  # Its owner has deleted it.
            found.append(load_run(run_id))
    return sorted(found, key=lambda run: run.saved, reverse=True)


def access(run: Run) -> Access:
    return run_access.read_access(state.workspace().visitor, run.id)


def may_delete(saved_id: str) -> bool:
    """Whether this visitor may delete a saved run or comparison."""
    visitor = state.workspace().visitor
    return not classroom.in_classroom() or run_access.read_access(visitor, saved_id).owns


def may_share(run: Run) -> bool:
    """Whether it is up to this visitor if the run's link brings its recordings."""
    return classroom.in_classroom() and access(run).owns and not _is_public(run.result)


def share_recordings(run: Run, shared: bool) -> None:
    if may_share(run):
        record = Access(owns=True, shares_recordings=shared)
        run_access.write_access(state.workspace().visitor, run.id, record)


def remove_run(run: Run) -> None:
    """Delete a run. Someone else's only leaves this visitor's list."""
    if may_delete(run.id):
        delete_run(run.id)
    run_access.remove_access(state.workspace().visitor, run.id)
    if (current := shown().run) and current.id == run.id:
        shown().run = None


def run_link(run: Run) -> str:
    return f"{state.workspace().app_url}/?{RUN_PARAMETER}={run.id}"


def without_server_sources(result: Scored) -> Scored:
    """In a classroom, drop the paths that the data were loaded from."""

    def public(info: DataInfo) -> DataInfo:
        hidden = classroom.in_classroom() and not _is_built_in(info)
        return replace(info, source=None) if hidden else info

    test = result.test_data
    return replace(result, data=public(result.data), test_data=test and public(test))


def open_linked_run() -> None:
    if (run_id := st.query_params.get(RUN_PARAMETER)) is not None:
        with showing_errors():
            open_run(load_run(run_id))
            del st.query_params[RUN_PARAMETER]


def open_run(run: Run) -> None:
    """Show a saved run with its recipe, and with its data if this visitor may have them."""
    visitor, may_load = state.workspace().visitor, _may_load(run)
    if classroom.in_classroom() and run.id not in run_access.listed_runs(visitor):
        run_access.write_access(visitor, run.id, Access())
    if not may_load:  # Or saving the result again would make its recordings this visitor's.
        run = replace(run, result=without_server_sources(run.result))
    result = run.result
    jobs.forget_job(EVALUATING)
    state.workspace().lost = False
    show_result(result, run)
    state.set_recipe(result.recipe)
    shown().tried_data = state.data_key()
    if may_load and not uses_current_data(result):
        known = {data.digest: data for data in state.workspace().recent_data}

        def load() -> list[Dataset | None]:
            both = (result.data, result.test_data)
            return [(known.get(one.digest) or _load_again(one)) if one else None for one in both]

        jobs.start_job(LOADING, load, title="Loading the run's data", then=_use_both)


def _may_load(run: Run) -> bool:
    return may_delete(run.id) or _is_public(run.result) or run_access.are_recordings_shared(run.id)


def _is_public(result: Result) -> bool:
    return all(_is_built_in(one) for one in (result.data, result.test_data) if one)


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
