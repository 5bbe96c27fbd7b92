"""Downloads, from a server on this machine only."""

import hashlib
import io
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import scipy.io

from fdcore import Cancelled, Monitor, load_dataset
from fdcore.data import cwru
from tests.data.files import noise


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.asked.append(name)
        self.server.on_request()
        if name not in self.server.files:
            self.send_error(404)
            return
        data = self.server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if name == self.server.cut else data)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.asked, server.cut, server.on_request = {}, [], None, lambda: None
    thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
    thread.start()
    monkeypatch.setenv("FDCORE_CWRU_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("FDCORE_HOME", str(tmp_path / "home"))
    yield server
    server.shutdown()
    server.server_close()
    thread.join()


@pytest.fixture
def stand_ins(server, tmp_path, monkeypatch):
    """Two small files in place of the publisher's."""
    lines = ["header"]
    for number, label in ((97, "normal"), (105, "inner-007")):
        file = io.BytesIO()
        scipy.io.savemat(file, {"X001_DE_time": noise(), f"X{number:03d}_DE_time": noise(number)})
        data = server.files[f"{number}.mat"] = file.getvalue()
        checksum = hashlib.sha256(data).hexdigest()
        lines.append(f"{number}.mat\t{label}\t0\t12000\t1797\t{len(data)}\t{checksum}")
    (tmp_path / "table.tsv").write_text("\n".join(lines))
    monkeypatch.setattr(cwru, "TABLE", tmp_path / "table.tsv")
    return dict(server.files)


def test_files_are_fetched_once_with_progress(server, stand_ins):
    size, tasks = sum(map(len, stand_ins.values())), []
    assert cwru.bytes_to_download("cwru-0hp") == size
    with Monitor() as monitor:
        server.on_request = lambda: tasks.extend(monitor.tasks)
        dataset = load_dataset("cwru-0hp")
    assert tasks[0].done == tasks[0].total == size
    np.testing.assert_array_equal(dataset.entries[1].load().signals, [noise(105)])
    assert "Case Western" in dataset.citation
    assert load_dataset(dataset.source).digest == dataset.digest
    assert server.asked == ["97.mat", "105.mat"]
    assert cwru.bytes_to_download("cwru-0hp") == 0


@pytest.mark.parametrize("fault", ["cut off", "damaged", "HTTP 404"])
def test_a_failed_download_keeps_the_rest_and_can_be_repeated(server, stand_ins, fault):
    if fault == "cut off":
        server.cut = "105.mat"
    elif fault == "damaged":
        server.files["105.mat"] = stand_ins["105.mat"][::-1]
    else:
        del server.files["105.mat"]
    with pytest.raises(cwru.DownloadError, match=f"105.mat.*{fault}"):
        load_dataset("cwru-0hp")
    assert [path.name for path in cwru.folder().iterdir()] == ["97.mat"]
    server.files, server.cut = stand_ins, None
    assert len(load_dataset("cwru-0hp")) == 2
    assert server.asked == ["97.mat", "105.mat", "105.mat"]


def test_offline_the_message_names_a_folder_that_works(stand_ins, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        monkeypatch.setenv("FDCORE_CWRU_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
    with pytest.raises(cwru.DownloadError, match=r"offline.*97.mat, 105.mat") as failure:
        load_dataset("cwru-0hp")
    assert str(cwru.folder()) in str(failure.value)
    for name, data in stand_ins.items():
        (cwru.folder() / name).write_bytes(data)
    assert load_dataset("cwru-0hp").classes == ("normal", "inner-007")


def test_a_download_can_be_cancelled(server, stand_ins):
    with Monitor() as monitor:
        server.on_request = monitor.cancel
        with pytest.raises(Cancelled):
            cwru.download("cwru-0hp")
    assert list(cwru.folder().iterdir()) == []


def test_the_real_files_match_their_pinned_checksums(server, real_data):
    server.files = {path.name: path.read_bytes() for path in real_data.glob("cwru/original/*")}
    assert load_dataset("cwru-0hp").digest == load_dataset(real_data / "cwru-0hp.csv").digest


def test_every_bearing_is_listed_at_every_load():
    rows = cwru.members("cwru-all")
    assert (
        len({(row.given.label, row.given.condition) for row in rows})
        == len({row.name for row in rows})
        == 40
    )
