"""MATLAB files: versions 4 to 7 through SciPy, and 7.3, which is HDF5, through h5py."""

import io
import struct
import zlib
from typing import Any

from fdcore.data import limits
from fdcore.data.metadata import Metadata
from fdcore.data.readers import hdf5
from fdcore.data.readers.table import Table
from fdcore.data.readers.variables import read_variables

_HEADER_BYTES = 128
_COMPRESSED = 15
# Where MATLAB keeps the contents of objects, up to version 7 and in 7.3.
_OBJECT_STORES = {"__function_workspace__", "#subsystem#"}


def read(data: bytes, _given: Metadata) -> Table:
    is_hdf5 = data[512:516] == b"\x89HDF"
    variables = hdf5.variables_in(data) if is_hdf5 else _read_classic(data)
    table = read_variables({name: value for name, value in variables.items() if name[:2] != "__"})
    if variables.keys() & _OBJECT_STORES:
        table.notes.append(
            "It holds MATLAB objects, such as tables or timetables, which only MATLAB can read. "
            "For a table T, run there: data = T.Variables; save('run.mat', 'data'). For a "
            "timetable, also save fs = T.Properties.SampleRate."
        )
    return table


def _read_classic(data: bytes) -> dict[str, Any]:
    from scipy.io import loadmat

    limits.check_unpacked_file(_unpacked_size(data))
    return dict(loadmat(io.BytesIO(data), simplify_cells=True))


def _unpacked_size(data: bytes) -> int:
    """Add up the sizes that the variables declare, unpacking only the first bytes of each."""
    order = {b"IM": "<", b"MI": ">"}.get(data[_HEADER_BYTES - 2 : _HEADER_BYTES])
    total, start = 0, _HEADER_BYTES
    while order and start + 8 <= len(data):
        kind, size = struct.unpack_from(f"{order}II", data, start)
        start += 8
        if kind == _COMPRESSED:
            tag = zlib.decompressobj().decompress(data[start : start + min(size, 4096)], 8)
            total += struct.unpack(f"{order}II", tag)[1]
        start += size
    return total
