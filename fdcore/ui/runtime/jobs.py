"""Starting background jobs from a page, and showing their progress.

A workspace has one job and one last result under each name. Most pages need only `job_panel`
or `live_value`.
"""

import time
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import replace
from typing import Any, Literal, TypeVar

import streamlit as st

from fdcore.core.errors import Cancelled, InputError
from fdcore.core.progress import Task
from fdcore.ui.messages import literal, show_error, showing_errors
from fdcore.ui.runtime import classroom
from fdcore.ui.runtime.job_queue import Job
from fdcore.ui.runtime.server import job_queue
from fdcore.ui.runtime.state import workspace
from fdcore.ui.runtime.workspace import JobResult

POLL_SECONDS = 0.5
# Work that ends this soon is shown at once, with no flash of a progress bar.
QUICK_SECONDS = 0.4
MAX_TASKS_SHOWN = 3

T = TypeVar("T")


def job_panel(
    name: str,
    key: Any,
    work: Callable[[], T],
    *,
    title: str,
    button: str = "Run",
    auto: Literal["never", "first", "always"] = "first",
) -> JobResult[T] | None:
    """Draw a job's button, progress and errors, and return its last result, if any.

    Args:
        name: The job's name in the workspace.
        key: Any value that compares unequal once the settings of `work` change.
        work: Runs on another thread, so it must not call Streamlit or `state`.
        title: What the job is called while it runs.
        button: The label of the button, which shows while there is something to start.
        auto: When the job starts unasked: never, on the first visit, or whenever the key changes.
    """
    last = last_result(name)
    if last and last.key == key and (auto == "always" or not is_running(name)):
        forget_job(name)  # The settings are back at those of the last result.
    job = workspace().jobs.get(name)
    tried = job or last
    is_untried = tried is None or tried.key != key
    has_failed = job is not None and not is_running(name)
    with st.container():
        if (auto == "always" and is_untried) or (auto == "first" and tried is None):
            start_job(name, work, title=title, key=key, unasked=True)
        # Not in a callback, whose `work` would lack a value that was typed just before the click.
        elif (is_untried or has_failed) and not is_held_back() and _start_button(button, name):
            start_job(name, work, title=title, key=key)
            st.rerun()
        show_job(name)
        last = last_result(name)
        if last is None or last.key == key:
            return last
        if not is_running(name):
            show_out_of_date()
        elif auto != "always":
            show_out_of_date("Below is the earlier result.")
        return replace(last, stale=True)


def _start_button(label: str, name: str) -> bool:
    return st.button(label, key=f"start-{name}", type="primary", icon=":material/play_arrow:")


def is_held_back() -> bool:
    """Say so if a field drawn so far shows a refused value, with which nothing may start."""
    screen = workspace().screen
    refused = [
        field.error for key, field in screen.fields.items() if field.error and key in screen.drawn
    ]
    if refused:
        show_error(refused[0], then="Nothing runs until this is put right.")
    return bool(refused)


def forget_old_failure(name: str, key: Any) -> None:
    """Drop the error of a job that was started for other settings than the result shown."""
    job = workspace().jobs.get(name)
    if job and job.key != key and not is_running(name):
        forget_job(name)


def live_value(name: str, key: Any, work: Callable[[], T], *, title: str) -> T | None:
    """Redo `work` whenever `key` changes. Return its value, or None while there is none.

    A value for other settings is dropped at once, so nothing out of date is ever drawn.
    """
    if (last := last_result(name)) and last.key != key:
        del workspace().results[name]
    last = job_panel(name, key, work, title=title, auto="always")
    return last.value if last else None


def start_job(
    name: str,
    work: Callable[[], T],
    *,
    title: str,
    key: Any = None,
    then: Callable[[T], None] | None = None,
    unasked: bool = False,
) -> None:
    """Start work in place of any job of that name. `then` gets its value on the page's thread.

    A job for which there is no room fails like any other, so `show_job` says why.
    """
    kept = workspace()
    forget_job(name)
    job = Job(title, key, kept.page, then, unasked)
    try:
        _make_room(job)
        job_queue().submit(job, work)
    except InputError as error:
        job.future.set_exception(error)
    kept.jobs[name] = job
    wait([job.future], timeout=QUICK_SECONDS)
    if then is None:
        collect_finished(name)


def _make_room(new: Job) -> None:
    kept = workspace()
    going = {name: job for name, job in kept.jobs.items() if job.active}
    if not classroom.in_classroom() or len(going) < classroom.MAX_JOBS_PER_VISITOR:
        return
    for name, job in going.items():
        # Two unasked jobs of one page would push each other out for ever.
        if job.unasked and not (new.unasked and name in kept.screen.drawn):
            forget_job(name)
            return
    raise InputError(f"You have {len(going)} jobs going. Wait for one, or cancel it.")


def forget_job(name: str) -> None:
    if job := workspace().jobs.pop(name, None):
        job.cancel()


def last_result(name: str) -> JobResult[Any] | None:
    return workspace().results.get(name)


def is_running(name: str) -> bool:
    """True from a job's start until its value is collected, or it fails."""
    job = workspace().jobs.get(name)
    return job is not None and (job.active or job.error is None)


def collect_finished(*names: str) -> None:
    """Turn the named jobs, or all, into results if they have succeeded."""
    kept = workspace()
    for name in names or list(kept.jobs):
        job = kept.jobs.get(name)
        if job and not job.active and job.error is None and kept.jobs.pop(name, None):
            kept.results[name] = JobResult(job.future.result(), job.key)
            if job.then is not None:
                with showing_errors():
                    job.then(job.future.result())


def show_job(name: str, *, shows_early: bool = False) -> Any:
    """Draw the job's progress, live curve and Cancel, or why it gave nothing.

    For a page that `shows_early`, return the result that the job has offered so far. Cancelling
    the job keeps it.
    """
    workspace().screen.drawn.add(name)
    job = workspace().jobs.get(name)
    if job is None:
        return None
    early = job.monitor.early
    if is_running(name):
        _watch(name, job, is_outdated=lambda: shows_early and job.monitor.early is not early)
    elif isinstance(job.error, Cancelled):
        st.info(f"{literal(job.title)}: cancelled.", icon=":material/stop_circle:")
    elif job.error:
        show_error(job.error)
        return None
    return early


def show_out_of_date(reason: str = "The settings or data have changed.") -> None:
    st.warning(f"**Out of date.** {literal(reason)}", icon=":material/history:")


def show_other_pages_jobs() -> None:
    """Offer Cancel for each job that the page, which must have been drawn, does not show."""
    kept = workspace()
    for name, job in list(kept.jobs.items()):
        if job.active and name not in kept.screen.drawn:
            _watch_briefly(name, job)


@st.fragment(run_every=POLL_SECONDS)
def _watch(name: str, job: Job, *, is_outdated: Callable[[], bool]) -> None:
    if not job.active or is_outdated():
        st.rerun()
    tasks = list(job.monitor.tasks)
    with st.container(border=True, key=f"job-{name}"):
        bars, picture = st.columns([3, 2])
        with bars:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{literal(job.title)}** · {_status(job)}", width="stretch")
                st.button("Cancel", key=f"cancel-{name}", on_click=job.cancel)
            for task in tasks[:MAX_TASKS_SHOWN]:
                st.progress(_share(task), text=literal(task.name))
        with picture.container(height=170, border=False):
            job.curve_task = next((t for t in reversed(tasks) if len(t.curve) > 1), job.curve_task)
            if job.curve_task is not None:
                _show_curve(name, job.curve_task)


@st.fragment(run_every=2 * POLL_SECONDS)
def _watch_briefly(name: str, job: Job) -> None:
    if not job.active:
        st.rerun()
    tasks = list(job.monitor.tasks)
    st.progress(_share(tasks[0]) if tasks else 0, f"{job.page}: {literal(job.title)}")
    st.button("Cancel", key=f"cancel-elsewhere-{name}", on_click=job.cancel)


def _status(job: Job) -> str:
    if job.monitor.cancelled.is_set():
        return "stopping"
    if job.started is None:
        return f"number {job_queue().waiting_before(job) + 1} in the queue"
    return f"{time.monotonic() - job.started:.0f} s"


def _share(task: Task) -> float:
    return min(1.0, task.done / task.total) if task.total else 0.0


def _show_curve(name: str, task: Task) -> None:
    from fdcore.plots.results import plot_progress

    figure = plot_progress(task.name, list(task.curve), task.total)
    st.plotly_chart(figure, key=f"curve-{name}", config={"staticPlot": True})
