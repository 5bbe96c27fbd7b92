"""The run on the Pipeline page, and saved runs with their links."""

from functools import partial
from pathlib import Path
from urllib.parse import urljoin

import streamlit as st

from fdcore.core.errors import InputError
from fdcore.core.folders import home_folder
from fdcore.data.dataset import Dataset
from fdcore.data.loading import BUILT_IN, load_dataset
from fdcore.pipeline.evaluation import evaluate
from fdcore.pipeline.result import DataInfo, Result
from fdcore.pipeline.runs import Run, list_runs, load_run, save_run
from fdcore.ui import classroom, jobs, state
from fdcore.ui.choices import LOADING
from fdcore.ui.labels import changes_text
from fdcore.ui.messages import showing_errors

EVALUATING = "evaluate"
RUN_PARAMETER = "run"


def current_result() -> Result | None:
    return state.workspace().values.get("result")


def previous_result() -> Result | None:
    return state.workspace().values.get("previous result")


def current_run() -> Run | None:
    """The saved run that holds the current result, if there is one."""
    run: Run | None = state.workspace().values.get("run")
    return run if run is not None and run.result is current_result() else None


def start_evaluation() -> None:
    work = partial(evaluate, state.dataset(), state.recipe(), test=state.test_set())
    jobs.start_job(EVALUATING, work, title="Training and testing", then=show_result)


def show_result(result: Result) -> None:
    state.workspace().values.update({"previous result": current_result(), "result": result})


def uses_current_data(result: Result) -> bool:
    return state.data_key() == (result.data.digest, result.test_data and result.test_data.digest)


def changes_since(result: Result) -> list[str]:
    changes = changes_text(result.recipe.differences(state.recipe()))
    return changes if uses_current_data(result) else ["The data are different", *changes]


def keep_run(result: Result, name: str) -> None:
    values = state.workspace().values
    most = classroom.MAX_RUNS_PER_VISITOR
    if classroom.in_classroom() and len(values.get("own runs", ())) >= most:
        raise InputError(f"You can keep {most} runs here. Delete one on the Compare page.")
    run = values["run"] = save_run(result, name.strip())
    values["own runs"] = (run, *values.get("own runs", ()))


def visible_runs() -> list[Run]:
    """All saved runs; in a classroom, those that this visitor saved or opened by link."""
    if not classroom.in_classroom():
        return list_runs()
    values = state.workspace().values
    runs = {run.id: run for run in (*values.get("own runs", ()), *values.get("opened runs", ()))}
    return sorted(runs.values(), key=lambda run: run.saved, reverse=True)


def run_link(run: Run) -> str:
    return urljoin(st.context.url or "/", f"./?{RUN_PARAMETER}={run.id}")


def open_linked_run() -> None:
    if (run_id := st.query_params.pop(RUN_PARAMETER, None)) is not None:
        with showing_errors():
            open_run(load_run(run_id))


def open_run(run: Run) -> None:
    """Show a saved run, with its recipe, and with its data if they are still there."""
    result, values = run.result, state.workspace().values
    jobs.forget_job(EVALUATING)
    show_result(result)
    state.set_recipe(result.recipe)
    values["run"] = run
    values["opened runs"] = (run, *values.get("opened runs", ()))[: classroom.MAX_RUNS_PER_VISITOR]
    if not uses_current_data(result):
        known = {data.digest: data for data in state.recent_data()}

        def load() -> list[Dataset | None]:
            both = (result.data, result.test_data)
            return [info and (known.get(info.digest) or _load_again(info)) for info in both]

        jobs.start_job(LOADING, load, title="Loading the run's data", then=_use_both)


def is_built_in(source: str) -> bool:
    return source.partition("?")[0] in BUILT_IN


def _load_again(info: DataInfo) -> Dataset:
    source = info.source
    if source is not None and is_built_in(source):
        return (state.simulated if info.simulated else load_dataset)(source)
    if source is not None and Path(source).exists():
        if Path(source).resolve().is_relative_to((home_folder() / "uploads").resolve()):
            return load_dataset(source, inside=Path(source).parent)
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
