"""Reading a recording from any supported file."""

from pathlib import Path
from typing import Any

from fdcore.core.errors import about
from fdcore.data.files import read_bytes
from fdcore.data.metadata import Metadata
from fdcore.data.readers.contents import FileInfo
from fdcore.data.readers.formats import parse
from fdcore.data.recording import Recording


def read_recording(path: str | Path, **facts: Any) -> Recording:
    """Read a MATLAB, HDF5, text, Excel, WAV, NumPy, Parquet, TDMS or UFF file, or a zip of one.

    `path` is the file. The `facts` are a manifest's columns, and all are optional:

    - `sample_rate`, in Hz. The result's is None if neither the file nor the caller states it.
    - `channel`: a name, an index from 0, a list, or several joined by "|". It is needed where
      channels differ in length or rate. Time and index columns are not channels.
    - `unit` and `direction`, for all channels or for each.
    - `rpm`, `tacho_channel`, `pulses_per_turn`, `bearing`, `teeth` and `blades`, for the machine.
    - `start` and `stop`, which trim it, in seconds.
    - `delimiter`, `decimal`, `encoding`, `header_row`, `time_column`, `time_unit`, `speed_column`
      and `label_column`, which overrule the reader.
    - Any other field of `Metadata`, such as `label` or `asset`, which is kept with the recording.
    """
    path = Path(path).expanduser()
    with about(path.name):
        given = Metadata.of("options", **facts)
        return parse(read_bytes(path), path.name, given).recording(given, path.name)


def inspect_file(path: str | Path, **facts: Any) -> FileInfo:
    """Tell a file's channels with their lengths, its rate, and what was left out and why.

    `path` is the file, and the `facts` are those of `read_recording`, such as `header_row`.
    """
    path = Path(path).expanduser()
    with about(path.name):
        given = Metadata.of("options", **facts)
        return parse(read_bytes(path), path.name, given).info(path.name, given)
