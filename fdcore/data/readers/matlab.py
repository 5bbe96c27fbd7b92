"""MATLAB files: versions 4 to 7 through SciPy, and 7.3, which is HDF5, through h5py."""

import io
import struct
import zlib
from typing import Any

import numpy as np

from fdcore.data import limits
from fdcore.data.readers.contents import Contents
from fdcore.data.readers.variables import read_variables

_HEADER_BYTES = 128
_COMPRESSED = 15
# Where MATLAB keeps the contents of objects, up to version 7 and in 7.3.
_OBJECT_STORES = {"__function_workspace__", "#subsystem#"}
_NUMERIC_CLASSES = ("double", "single", "int", "uint")


def read(data: bytes) -> Contents:
    is_hdf5 = data[512:516] == b"\x89HDF"
    variables = _read_hdf5(data) if is_hdf5 else _read_classic(data)
    contents = read_variables(
        {name: one for name, one in variables.items() if not name.startswith("__")}
    )
    if variables.keys() & _OBJECT_STORES:
        contents.notes.append(
            "It holds MATLAB objects, such as tables or timetables, which only MATLAB can read. "
            "For a table T, run there: data = T.Variables; save('run.mat', 'data'). For a "
            "timetable, also save fs = T.Properties.SampleRate."
        )
    return contents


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


def _read_hdf5(data: bytes) -> dict[str, Any]:
    import h5py

    samples = 0

    def value_of(item: Any) -> Any:
        nonlocal samples
        if isinstance(item, h5py.Group):
            if "MATLAB_sparse" in item.attrs:
                return None
            return {
                name: None if name.startswith("#") else value_of(item[name])
                for name in item
                if isinstance(item.get(name, getlink=True), h5py.HardLink)
            }
        # HDF5 can keep a variable in any other file on this machine.
        if item.external or item.is_virtual or "MATLAB_empty" in item.attrs:
            return None
        samples += item.size
        limits.check_samples(samples)
        if h5py.check_ref_dtype(item.dtype):
            return [value_of(item.file[reference]) for reference in item[()].ravel()]
        kind = np.asarray(item.attrs.get("MATLAB_class", "double")).astype(str).item()
        if not kind.startswith(_NUMERIC_CLASSES):
            return None
        values = item[()].T
        return values["real"] + 1j * values["imag"] if values.dtype.names else values

    with h5py.File(io.BytesIO(data), "r") as file:
        return value_of(file)
