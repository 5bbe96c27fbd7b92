"""Reading files, against a bare `pandas.read_csv`.

The file has a header, a time column and four channels of noise with six decimals, and is
written afresh. `read_recording` uses no cache; its time includes finding the layout, taking
the rate from the time column and checking every sample. Times are the best of three, with
the file in the system's page cache. Memory is the peak that `tracemalloc` sees.

Both sides parse on all cores. fdcore also holds the file's bytes, checks it and copies the channels
into one array, and those steps run on one core.
"""

import os
import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from benchmarks.harness import Figure, seconds
from fdcore import load_dataset, read_recording, threads

RATE = 25_600
ROWS = 2_100_000  # About 100 MB.
BLOCK = 21_000


def write_csv(path: Path, rows: int, seed: int = 0) -> Path:
    noise = np.random.default_rng(seed).normal(size=(min(rows, BLOCK), 4))
    samples = [",".join(f"{value:.6f}" for value in row) for row in noise]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.write("time (s),x,y,z,microphone\n")
        file.writelines(f"{row / RATE:.6f},{samples[row % BLOCK]}\n" for row in range(rows))
    return path


def peak_bytes(path: Path) -> int:
    tracemalloc.start()
    read_recording(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        large = write_csv(folder / "large.csv", ROWS)
        small = write_csv(folder / "small.csv", ROWS // 10)
        bare = seconds(lambda: pd.read_csv(large))
        ours = seconds(lambda: read_recording(large))
        yield Figure(
            f"Time to read a {large.stat().st_size / 1e6:.0f} MB CSV, against pandas.read_csv",
            ours / bare,
            at_most=1.5,
            detail=f"{ours:.2f} s against {bare:.2f} s",
        )
        with pd.option_context("mode.max_threads", 1), threads(1):
            bare_alone = seconds(lambda: pd.read_csv(large))
            ours_alone = seconds(lambda: read_recording(large))
        yield Figure(
            "The same, both on one thread",
            ours_alone / bare_alone,
            at_most=1.5,
            detail=f"{ours_alone:.2f} s against {bare_alone:.2f} s",
        )
        tenth = seconds(lambda: read_recording(small))
        yield Figure(
            "Time to read ten times the rows",
            ours / tenth,
            at_most=12,
            detail=f"{ours:.2f} s against {tenth:.3f} s",
        )
        most, least = peak_bytes(large), peak_bytes(small)
        yield Figure(
            "Memory to read ten times the rows",
            most / least,
            at_most=12,
            detail=f"{most / 1e6:.0f} MB against {least / 1e6:.0f} MB",
        )
        yield _loading_again(folder)
        yield _small_files(folder)


def _small_files(folder: Path) -> Figure:
    files = [
        write_csv(folder / "many" / f"class {index % 4}" / f"{index}.csv", 2560, seed=index)
        for index in range(600)
    ]
    bare = seconds(lambda: [pd.read_csv(file) for file in files])

    def load_afresh() -> None:
        with mock.patch.dict(os.environ, FDCORE_CACHE=tempfile.mkdtemp(dir=folder)):
            load_dataset(folder / "many")

    ours = seconds(load_afresh)
    return Figure(
        "Time to load 600 CSV files of 2,560 rows with an empty cache, against pandas.read_csv",
        ours / bare,
        at_most=3,
        detail=f"{ours:.2f} s against {bare:.2f} s",
    )


def _loading_again(folder: Path) -> Figure:
    for index in range(20):
        write_csv(folder / "rig" / f"class {index % 4}" / f"{index}.csv", 100_000, seed=index)
    with mock.patch.dict(os.environ, FDCORE_CACHE=str(folder / "cache")):
        first = seconds(lambda: load_dataset(folder / "rig"), repeats=1)
        again = seconds(lambda: load_dataset(folder / "rig"))
    return Figure(
        "Speed-up when a folder of 20 CSV files is loaded again",
        first / again,
        detail=f"{again:.3f} s against {first:.2f} s",
    )
