"""What the pages rest on, without a browser."""

import os
import re
import socket
import threading
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest
from streamlit import config

import fdcore
from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.progress import check_cancelled
from fdcore.optimizers.table import OPTIMIZERS
from fdcore.pipeline.fields import all_settings
from fdcore.ui.messages import describe_error
from fdcore.ui.runtime import classroom
from fdcore.ui.runtime.job_queue import RUNNING_JOBS, Job, JobQueue
from fdcore.ui.runtime.workspace import MAX_CLOSED_WORKSPACES, Workspaces
from fdcore.ui.storage import run_access, uploads
from tests.app.samples import QUICK, class_files
from tests.app.uploading import at_1000_hz, drop, files

ROOT = Path(__file__).parents[2]


@pytest.fixture
def address(monkeypatch):
    """Set the address that Streamlit is taken to listen on. Nothing is started."""
    monkeypatch.delenv("FDCORE_CLASSROOM", raising=False)
    before = config.get_option("server.address")
    yield lambda value: config.set_option("server.address", value)
    config.set_option("server.address", before)


def until_cancelled():
    while True:
        check_cancelled()
        time.sleep(0.005)


@pytest.mark.parametrize(
    ("value", "is_classroom"),
    [
        *((value, False) for value in ("127.0.0.1", "127.8.0.1", "::1", "localhost")),
        *((value, True) for value in (None, "", "0.0.0.0", "::", "192.0.2.7", "lab-pc")),
    ],
)
def test_any_address_but_loopback_is_a_classroom(address, value, is_classroom):
    address(value)
    assert classroom.in_classroom() is is_classroom


def test_the_shipped_settings_keep_the_app_on_this_machine():
    settings = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert settings["server"]["address"] == "127.0.0.1"
    assert settings["browser"]["gatherUsageStats"] is False


def test_a_page_under_a_foreign_host_name_gets_no_session(server):
    def status(host):
        with socket.create_connection(("127.0.0.1", int(server.rpartition(":")[2]))) as connection:
            connection.sendall(
                f"GET /_stcore/stream HTTP/1.1\r\nHost: {host}\r\nConnection: Upgrade\r\n"
                "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
            )
            return connection.recv(100).split()[1]

    assert (status("localhost"), status("other.invalid")) == (b"101", b"403")


def test_one_module_uses_streamlits_private_parts():
    private = re.compile(r"^\s*from streamlit(?!\.delta_generator| import column_config)\b", re.M)
    sources = [*ROOT.glob("fdcore/**/*.py"), *ROOT.glob("pages/*.py")]
    users = [path.name for path in sources if private.search(path.read_text("utf-8"))]
    assert users == ["streamlit_internals.py"]


def test_a_damaged_or_later_record_of_a_run_grants_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("FDCORE_HOME", str(tmp_path))
    run_access.write_access("ann", "run", run_access.Access(owns=True, shares_recordings=True))
    assert run_access.are_recordings_shared("run")
    (record,) = tmp_path.rglob("run.json")
    for text in (record.read_text().replace('"format":1', '"format":2'), "{"):
        record.write_text(text)
        assert not run_access.are_recordings_shared("run")
        assert not run_access.read_access("ann", "run").owns


def test_errors_show_server_paths_only_outside_a_classroom(address):
    home = os.environ["FDCORE_HOME"]
    error = fdcore.InputError(
        "worn/1.csv: There is no such file in ", Path(home, "uploads/worn"), "."
    )
    address("127.0.0.1")
    assert home in describe_error(error)
    assert home not in describe_error(KeyError(home))
    address("0.0.0.0")
    assert describe_error(error) == "worn/1.csv: There is no such file in …/worn."


def test_jobs_queue_up_to_the_limit():
    queue, started = JobQueue(most_jobs=RUNNING_JOBS + 2), threading.Semaphore(0)
    jobs = [Job("work") for _ in range(queue.most_jobs)]
    try:
        for job in jobs:
            queue.submit(job, lambda: (started.release(), until_cancelled()))
        assert all(started.acquire(timeout=60) for _ in range(RUNNING_JOBS))
        assert [queue.waiting_before(job) for job in jobs[RUNNING_JOBS:]] == [0, 1]
        with pytest.raises(fdcore.InputError, match="queue is full"):
            queue.submit(Job("one more"), int)
        jobs[-1].cancel()
        queue.submit(last := Job("one more"), lambda: 7)
        for job in jobs:
            job.cancel()
        assert last.future.result(timeout=60) == 7
    finally:
        queue.close()


def test_a_job_past_the_time_limit_is_stopped_with_the_reason():
    job = Job("work")
    JobQueue(most_minutes=0.001).submit(job, until_cancelled)
    with pytest.raises(fdcore.InputError, match=r"may take 0\.001 minutes"):
        job.future.result(timeout=60)


@dataclass
class PageState:
    picked: int


def test_a_link_gives_a_copy_and_only_a_reload_takes_the_jobs():
    open_sessions = {"first"}
    kept = Workspaces(open_sessions.__contains__)
    first = kept.open("ann", None, "first")
    first.inputs["band"], first.jobs["search"] = 1, Job("search")
    first.pages[PageState] = PageState(1)

    second = kept.open("ann", first.token, "second tab")
    assert (second.inputs, second.jobs) == ({"band": 1}, {})
    second.inputs["band"] = second.pages[PageState].picked = 2
    open_sessions.clear()
    reloaded = kept.open("ann", first.token, "reloaded")
    assert (reloaded.inputs, list(reloaded.jobs)) == ({"band": 1}, ["search"])
    assert reloaded.pages == {PageState: PageState(1)}
    assert len({first.token, second.token, reloaded.token}) == 3
    assert kept.open("ann", "a guess", "stranger").inputs == {}
    assert kept.open("ben", reloaded.token, "classmate").inputs == {}


def test_only_the_oldest_closed_workspaces_are_forgotten():
    kept = Workspaces(lambda session: session == "open")
    alive, closed = kept.open("ann", None, "open"), kept.open("ann", None, "closed")
    alive.inputs["x"] = closed.inputs["x"] = 1
    job = closed.jobs["search"] = Job("search")
    for number in range(MAX_CLOSED_WORKSPACES + 1):
        kept.open("ann", None, f"closed {number}")
    assert kept.open("ann", alive.token, "again").inputs == {"x": 1}
    assert kept.open("ann", closed.token, "again").inputs == {}
    assert job.monitor.cancelled.is_set()


@pytest.mark.parametrize(
    "changes",
    [
        *({"classifier": name} for name in CLASSIFIERS),
        *({"search.optimizer": name} for name in OPTIMIZERS),
        *({"reduction": name} for name in ("tsne", "pca", "lle")),
    ],
    ids=str,
)
def test_every_setting_has_a_widget_whose_value_the_recipe_takes(changes):
    recipe = fdcore.load_recipe("olgto-vmd-svm").replace(changes)
    settings = all_settings(recipe)
    assert recipe.settings().keys() - {"name", "split.unknown"} <= settings.keys()
    assert not [name for name, setting in settings.items() if setting.kind == "text"]
    values = {name: setting.value for name, setting in settings.items()}
    assert all_settings(recipe.replace(values)) == settings


def test_old_uploads_go_unless_a_saved_run_needs_them(tmp_path, monkeypatch):
    monkeypatch.setenv("FDCORE_HOME", str(tmp_path))
    data = at_1000_hz(drop(class_files())).load()
    drop(files("old.csv"))
    fdcore.save_run(fdcore.evaluate(data, QUICK))
    for folder in uploads.uploads_folder().iterdir():
        os.utime(folder, (0, 0))
    recent = drop(files("new.csv")).upload
    uploads.drop_old_uploads()
    assert set(uploads.uploads_folder().iterdir()) == {
        Path(data.source.location).parent,
        recent.folder,
    }
    assert fdcore.load_dataset(data.source).digest == data.digest
