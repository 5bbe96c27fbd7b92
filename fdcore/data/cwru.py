"""The Case Western Reserve University bearing records, fetched from their publisher."""

import csv
import os
from dataclasses import dataclass
from pathlib import Path

from fdcore.core.checks import check_choice
from fdcore.core.errors import FdcoreError
from fdcore.core.folders import home_folder
from fdcore.core.progress import Task, track
from fdcore.data.batch import Member
from fdcore.data.files import File
from fdcore.data.metadata import Metadata

BASE_URL = "https://engineering.case.edu/sites/default/files/"
CITATION = (
    "Case Western Reserve University Bearing Data Center, "
    "https://engineering.case.edu/bearingdatacenter"
)
LOADS = {"cwru-0hp": (0,), "cwru-all": (0, 1, 2, 3)}
TABLE = Path(__file__).with_name("cwru.tsv")
TIMEOUT_SECONDS = 20


class DownloadError(FdcoreError):
    """A download failed. The message gives the reason, and then how to do without it."""


@dataclass(frozen=True)
class Record:
    file: str
    label: str
    load_hp: int
    sample_rate: int
    rpm: int
    bytes: int
    sha256: str


def records(name: str) -> list[Record]:
    check_choice("name", name, LOADS)
    _, *rows = csv.reader(TABLE.read_text(encoding="utf-8").splitlines(), delimiter="\t")
    return [
        Record(file, label, int(load), int(rate), int(rpm), int(size), sha256)
        for file, label, load, rate, rpm, size, sha256 in rows
        if int(load) in LOADS[name]
    ]


def folder() -> Path:
    return home_folder() / "downloads" / "cwru"


def bytes_to_download(name: str) -> int:
    """Return the size of the files that are not here yet; 0 once the data set is complete."""
    return sum(record.bytes for record in _missing(name))


def missing_addresses(name: str) -> list[str]:
    return [_address() + record.file for record in _missing(name)]


def _missing(name: str) -> list[Record]:
    return [record for record in records(name) if not (folder() / record.file).is_file()]


def _address() -> str:
    return (os.environ.get("FDCORE_CWRU_URL") or BASE_URL).rstrip("/") + "/"


def members(name: str) -> list[Member]:
    """List the drive-end channels. Some files also hold another record, so each is named."""
    rows = []
    for record in records(name):
        cells = {
            "label": record.label,
            "sample_rate": record.sample_rate,
            "channel": f"X{int(Path(record.file).stem):03d}_DE_time",
            "rpm": record.rpm,
            "condition": f"{record.load_hp}hp",
            "specimen": record.label,
            "bearing": "6205",
        }
        file = File.at(folder() / record.file, record.file)
        rows.append(Member(record.file, file, Metadata.of("manifest", **cells)))
    return rows


def download(name: str) -> Path:
    """Fetch the files that are missing or damaged, and return their folder.

    `FDCORE_CWRU_URL` names a mirror. The checksums hold for it too.
    """
    import pooch

    url = _address()
    wanted = [
        record
        for record in records(name)
        if not (path := folder() / record.file).is_file() or pooch.file_hash(path) != record.sha256
    ]
    if not wanted:
        return folder()
    size = sum(record.bytes for record in wanted)
    with track(f"Downloading CWRU recordings ({size / 1e6:.0f} MB)", size) as task:
        for index, record in enumerate(wanted):
            try:
                _fetch(record, url, task)
            except (OSError, ValueError) as error:
                names = ", ".join(record.file for record in wanted[index:])
                raise DownloadError(
                    _reason(error, record),
                    f" Try again, or fetch {names} from {url} some other way and put them in ",
                    folder(),
                    ".",
                ) from error
    return folder()


def _fetch(record: Record, url: str, task: Task) -> None:
    import pooch
    import requests

    # pooch's own downloader cannot be cancelled, and would take a response of any size.
    def stream(address: str, output: str, _: object) -> None:
        with (
            requests.get(address, stream=True, timeout=TIMEOUT_SECONDS) as response,
            Path(output).open("wb") as file,
        ):
            response.raise_for_status()
            for chunk in response.iter_content(2**16):
                file.write(chunk)
                task.advance(len(chunk))
                if file.tell() > record.bytes:
                    break
            if file.tell() < record.bytes:
                raise requests.exceptions.ChunkedEncodingError

    pooch.get_logger().setLevel("WARNING")
    pooch.retrieve(url + record.file, record.sha256, record.file, folder(), downloader=stream)


def _reason(error: Exception, record: Record) -> str:
    from requests import exceptions

    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        return f"The server refused {record.file} (HTTP {error.response.status_code})."
    if isinstance(error, exceptions.ChunkedEncodingError):
        return f"The download of {record.file} was cut off."
    if isinstance(error, exceptions.RequestException):
        return "The CWRU server cannot be reached; this computer may be offline."
    if isinstance(error, OSError):
        return f"{record.file} cannot be saved: {error.strerror}."
    return f"{record.file} arrived damaged: its checksum is wrong, so it was not kept."
