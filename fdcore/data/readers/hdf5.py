"""HDF5 files, plain or as MATLAB 7.3 writes them."""

import io
import re
from typing import Any

import numpy as np

from fdcore.data import limits
from fdcore.data.metadata import Metadata
from fdcore.data.readers.header import in_scalars
from fdcore.data.readers.table import Table
from fdcore.data.readers.variables import read_variables

_NUMERIC_CLASSES = ("double", "single", "int", "uint")
_UNIT = re.compile("units?", re.I)
_PACKING = {"scale_factor": 1.0, "add_offset": 0.0}


def read(data: bytes, _given: Metadata) -> Table:
    return read_variables(variables_in(data))


def variables_in(data: bytes) -> dict[str, Any]:
    import h5py

    samples = 0

    def group_of(group: Any) -> Any:
        names = [name for name in group if isinstance(group.get(name, getlink=True), h5py.HardLink)]
        variables = _attributes(group)
        for name in names:
            variables[name] = value = None if name.startswith("#") else value_of(group[name])
            if isinstance(value, np.ndarray):
                attrs = _attributes(group[name])
                numbers = {
                    key: float(attr) for key, attr in attrs.items() if not isinstance(attr, str)
                }
                variables[name] = value = _unpacked(value, numbers)
                for key in filter(_UNIT.fullmatch, attrs):
                    variables[f"{name}_{key}"] = attrs[key]
                if in_scalars(numbers).sample_rate:  # Its neighbours may have other rates.
                    variables[name] = attrs | {name: value}
        # MATLAB stores an array of structs as a list for each field, and marks only true cells.
        fields = [variables[name] for name in names if "MATLAB_class" not in group[name].attrs]
        if names and sum(isinstance(field, list) for field in fields) == len(names):
            return [dict(zip(names, row, strict=True)) for row in zip(*fields, strict=True)]
        return variables

    def value_of(item: Any) -> Any:
        nonlocal samples
        if isinstance(item, h5py.Group) and "MATLAB_sparse" not in item.attrs:
            return group_of(item)
        if not isinstance(item, h5py.Dataset):
            return None
        # HDF5 can keep a variable in any other file on this machine.
        if item.external or item.is_virtual or "MATLAB_empty" in item.attrs or not item.size:
            return None
        samples += item.size
        limits.check_samples(samples)
        kind = np.asarray(item.attrs.get("MATLAB_class", "double")).astype(str).item()
        values = np.asarray(item[()]).T
        if h5py.check_ref_dtype(item.dtype):
            return [value_of(item.file[reference]) for reference in values.ravel()]
        if kind == "char":
            return values.astype("<u2").tobytes().decode("utf-16-le", errors="replace")
        if values.dtype.names == ("real", "imag"):
            return values["real"] + 1j * values["imag"]
        return values if kind.startswith(_NUMERIC_CLASSES) else None

    with h5py.File(io.BytesIO(data), "r") as file:
        return group_of(file)


def _unpacked(values: np.ndarray, attributes: dict[str, float]) -> np.ndarray:
    """Follow netCDF's conventions for whole numbers that stand for scaled or missing ones."""
    missing = [attributes[name] for name in ("_FillValue", "missing_value") if name in attributes]
    if values.dtype.kind not in "iuf" or not (missing or attributes.keys() & _PACKING):
        return values
    scale, offset = (attributes.get(name, default) for name, default in _PACKING.items())
    return np.where(np.isin(values, missing), np.nan, values.astype(float) * scale + offset)


def _attributes(item: Any) -> dict[str, Any]:
    """Return the single numbers and texts that describe an item, such as its rate and unit."""
    attrs = {}
    for name in item.attrs:
        if not name.startswith("MATLAB") and (array := np.asarray(item.attrs[name])).size == 1:
            value = array.item()
            attrs[name] = value.decode(errors="replace") if isinstance(value, bytes) else value
    return {name: value for name, value in attrs.items() if isinstance(value, str | int | float)}
