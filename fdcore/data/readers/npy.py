"""NumPy's NPY and NPZ files. Arrays of Python objects are pickles, and are never opened."""

import io
import math
import zipfile
from typing import IO

import numpy as np
from numpy.lib import format as npy_format

from fdcore.core.errors import InputError
from fdcore.data import limits
from fdcore.data.archives import check_unpacked_size
from fdcore.data.metadata import Metadata
from fdcore.data.readers.table import Table
from fdcore.data.readers.variables import read_variables


def read(data: bytes, _given: Metadata) -> Table:
    if not data.startswith(b"PK"):
        return read_variables({"": _read_array(io.BytesIO(data))})
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked_size(archive)
        arrays = {}
        for member in archive.namelist():
            with archive.open(member) as stream:
                arrays[member.removesuffix(".npy")] = _read_array(stream)
    return read_variables(arrays)


def _read_array(stream: IO[bytes]) -> np.ndarray:
    oldest = npy_format.read_magic(stream) == (1, 0)
    read_header = npy_format.read_array_header_1_0 if oldest else npy_format.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise InputError(
            "It holds pickled Python objects, which can run code when opened, so fdcore never "
            "opens them. Save plain arrays of numbers."
        )
    limits.check_samples(math.prod(shape))
    limits.check_unpacked_file(math.prod(shape) * dtype.itemsize)
    stream.seek(0)
    return npy_format.read_array(stream, allow_pickle=False)
