"""Small files for the data tests."""

import io
import zipfile

import numpy as np

from fdcore import load_dataset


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


CLASSES = {"good/2.csv": csv_bytes(0), "good/10.csv": csv_bytes(1), "worn/1.txt": csv_bytes(2)}
CLEAN = "path,label,sample_rate,rpm\ngood/2.csv,NA,12000,1797.5\nworn/1.txt,défaut,12000,900\n"


def load(folder, manifest, **options):
    return load_dataset(one_file(write(folder, CLASSES), manifest, "m.csv"), **options)
