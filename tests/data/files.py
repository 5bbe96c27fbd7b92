"""Small files for the data tests."""

import io
import zipfile

import numpy as np


def noise(seed=0, shape=300):
    return np.random.default_rng(seed).normal(size=shape)


def csv_bytes(seed=0, *, rate=None, n=300):
    columns = {} if rate is None else {"time (s)": np.arange(n) / rate}
    columns["acc"] = noise(seed, n)
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return "\n".join([",".join(columns), *(",".join(map(repr, row)) for row in rows)]).encode()


def zip_bytes(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def one_file(folder, data, name="signal.csv"):
    return write(folder, {name: data}) / name
