"""The dispatcher. Each format is a module with `read(data: bytes, given: Metadata) -> Table`."""

import importlib
import re
from dataclasses import dataclass
from pathlib import PurePath

from fdcore.core.display import listed
from fdcore.core.errors import FdcoreError, InputError, SettingName
from fdcore.data import limits
from fdcore.data.metadata import Metadata
from fdcore.data.readers.columns import sort_table
from fdcore.data.readers.contents import CHOSEN_ROLES, Contents, with_distinct_names


@dataclass(frozen=True)
class FileFormat:
    title: str
    module: str
    suffixes: str = ""
    signature: bytes | None = None
    slow: bool = False  # Parsing costs more than reading the samples back from the cache.


TEXT = FileFormat("delimited text", "text", slow=True)
ZIP = FileFormat("zip", "zipped", ".zip", rb"PK\x03\x04", slow=True)
FORMATS = (
    FileFormat("MATLAB", "matlab", ".mat", rb"MATLAB \d\.\d MAT-file"),
    FileFormat("HDF5", "hdf5", ".h5 .hdf5", rb"\x89HDF"),
    FileFormat("Excel", "excel", ".xlsx .xlsm .xlsb .xls", rb"\xd0\xcf\x11\xe0", slow=True),
    FileFormat("WAV", "wav", ".wav .flac", rb"(RIFF|RF64)....WAVE"),
    FileFormat("NumPy", "npy", ".npy .npz", rb"\x93NUMPY"),
    FileFormat("Parquet", "parquet", ".parquet .pq", rb"PAR1[\x00-\x1f]"),
    FileFormat("TDMS", "tdms", ".tdms", rb"TDSm"),
    FileFormat("UFF 58", "uff", ".uff .unv .uf", rb"\s* {4}-1 *\r?\n {3,4}\d{2,3}b?\s", slow=True),
    FileFormat("LabVIEW LVM", "lvm", signature=rb"LabVIEW Measurement\W", slow=True),
    ZIP,
)
_REFUSED = {
    ".pkl .pickle .joblib .pt .pth": "Opening a pickle can run code, so fdcore never does.",
    ".rar .7z .gz .tar .tgz .bz2 .xz": "Unpack this archive first; only zip files are opened.",
}
SAVE_AS = "Save it as MATLAB, HDF5, CSV, Excel, WAV, NPY, NPZ, Parquet, TDMS or UFF 58."


def format_of(data: bytes, name: str) -> FileFormat:
    suffix = PurePath(name).suffix.lower()
    for suffixes, reason in _REFUSED.items():
        if suffix in suffixes.split():
            raise InputError(f"{reason} {SAVE_AS}")
    named = next((kind for kind in FORMATS if suffix in kind.suffixes.split()), None)
    signed = next(
        (kind for kind in FORMATS if kind.signature and re.match(kind.signature, data[:200], re.S)),
        None,
    )
    if signed is ZIP:  # Workbooks and NPZ files are zips too.
        return named or ZIP
    # Loggers give the first ending to tab-separated text, and MATLAB's save -ascii the second.
    is_ascii_mat = suffix == ".mat" and re.match(rb"\s*-?\d\.\d+e[-+]\d", data)
    if signed is None and (suffix == ".xls" or is_ascii_mat):
        return TEXT
    return signed or named or TEXT


def parse(data: bytes, name: str, given: Metadata | None = None) -> Contents:
    if not data:
        raise InputError("The file is empty.")
    kind, given = format_of(data, name), (given or Metadata()).for_parsing()
    reader = importlib.import_module(f"fdcore.data.readers.{kind.module}")
    try:
        read = reader.read(data, given)  # A zip's files are each parsed, and so already sorted.
        contents: Contents = read if kind is ZIP else sort_table(read, given)
    except FdcoreError:
        raise
    except Exception as error:  # The libraries raise errors of every kind for a damaged file.
        reason = getattr(error, "error_string", error)  # soundfile would name a memory address.
        raise InputError(
            f"It cannot be read as {kind.title}; it may be damaged or cut off ({reason})."
        ) from error
    if not contents.channels:
        raise InputError(" ".join(["It holds no signal.", *contents.notes]))
    for option, role in CHOSEN_ROLES.items():
        wanted = getattr(given, option) or "none"
        if wanted.lower() != "none" and not any(other.role == role for other in contents.others):
            names = listed([column.name for column in contents.others + contents.channels])
            raise InputError(
                f"It has no column {wanted!r} for ", SettingName(option), f". It has {names}."
            )
    limits.check_samples(sum(len(channel.samples) for channel in contents.channels))
    contents.channels = with_distinct_names(contents.channels)
    contents.format = kind.title
    return contents
