"""A real scheduler and two worker processes on loopback, which share no cache with the client."""

import os
import socket
from contextlib import suppress

import numpy as np
import pytest
from distributed import Client, LocalCluster

import fdcore
from fdcore.core import workers
from tests.pipeline.samples import RATE, SMALL_SEARCH, quick, tone, tones

RECIPE = quick(
    {"classifier.name": "tuned-svm", "classifier.settings.iterations": 2, "noise.test_snr_db": -3},
    search=SMALL_SEARCH,
)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address="127.0.0.1:0",
            env={"FDCORE_CACHE": str(tmp_path_factory.mktemp("worker-cache"))},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        client.wait_for_workers(2)
        yield client


def tasks_run(client):
    return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)


def here_and_there(client, work, tmp_path, monkeypatch):
    monkeypatch.setenv("FDCORE_CACHE", str(tmp_path / "here"))
    here = work()
    monkeypatch.setenv("FDCORE_CACHE", str(tmp_path / "there"))
    before = tasks_run(client)
    with fdcore.cluster(client.scheduler.address):
        there = work()
    assert tasks_run(client) > before
    return here, there


def test_a_sweep_with_searches_equals_the_local_one(client, tmp_path, monkeypatch):
    def work():
        swept = fdcore.sweep(tones(), RECIPE, {"seed": [0, 1]})
        return [result.folds for result in swept.results]

    here, there = here_and_there(client, work, tmp_path, monkeypatch)
    assert here == there


def test_a_batch_diagnosis_equals_the_local_one(client, tmp_path, monkeypatch):
    model = fdcore.train(tones(), quick())
    folder = tmp_path / "new"
    folder.mkdir()
    for label in ("low", "high"):
        np.save(folder / f"{label}.npy", tone(label, 5))
    np.save(folder / "short.npy", tone("low")[:100])

    def work():
        return [o.to_dict() for o in model.diagnose_all(folder, sample_rate=RATE).outcomes]

    here, there = here_and_there(client, work, tmp_path, monkeypatch)
    assert here == there
    assert [row.get("label") for row in there] == ["high", "low", None]


def test_a_worker_killed_midway_changes_nothing(client, tmp_path, monkeypatch):
    tester, grave = os.getpid(), tmp_path / "a worker died"

    def fatal_once(window):
        if os.getpid() != tester:
            with suppress(FileExistsError):
                grave.touch(exist_ok=False)  # Only one worker can be the first.
                os._exit(1)
        return window.std()

    data, recipe = tones(3), quick(features=["frequency", fatal_once])
    here, there = here_and_there(
        client, lambda: fdcore.evaluate(data, recipe, controls=False).folds, tmp_path, monkeypatch
    )
    assert grave.exists()
    assert here == there
    client.wait_for_workers(2)  # The cluster must not be closed while it restarts the worker.


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(fdcore.InputError, match=address), fdcore.cluster(address):
            pass


def test_losing_the_last_worker_is_explained(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 2)
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, protocol="tcp", **local) as small:

        def items():
            yield -1
            small.scale(0)
            small.sync(small._correct_state)
            yield from range(5)

        explained = pytest.raises(fdcore.FdcoreError, match="lost its workers")
        with fdcore.cluster(small.scheduler_address), explained:
            list(workers.worker_map(abs, items()))
