"""What all visitors share: the job queue and the start of the process."""

import importlib
from collections.abc import AsyncIterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager

import streamlit as st

from fdcore.ui.runtime import classroom
from fdcore.ui.runtime.job_queue import JobQueue
from fdcore.ui.runtime.streamlit_internals import set_option

LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "::1"]
# Imported once by one thread: plotly fails on a pandas that another thread is still importing,
# and two threads that import scikit-learn by different modules can deadlock.
_LIBRARIES = (
    "pandas",
    "pyarrow",
    "sklearn.svm",
    "fdcore.pipeline.evaluation",
    "fdcore.plots.results",
)


@st.cache_resource(show_spinner=False)
def job_queue() -> JobQueue:
    if classroom.in_classroom():
        return JobQueue(most_jobs=classroom.MAX_JOBS, most_minutes=classroom.MAX_JOB_MINUTES)
    return JobQueue()


@st.cache_resource(show_spinner=False)
def libraries() -> Future[None]:
    """Import the heavy libraries while the browser is still loading the page."""
    return ThreadPoolExecutor(1).submit(_prepare)


def _prepare() -> None:
    for name in _LIBRARIES:
        importlib.import_module(name)
    importlib.import_module("fdcore.ui.storage.uploads").drop_old_uploads()


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    if classroom.in_classroom():
        set_option("server.maxUploadSize", classroom.MAX_UPLOAD_MB)
    elif not st.get_option("server.allowedHosts"):
        # Keeps out a web page whose own host name has been pointed at this machine.
        set_option("server.allowedHosts", [*LOOPBACK_HOSTS, st.get_option("server.address")])
    libraries()
    yield
    job_queue().close()
