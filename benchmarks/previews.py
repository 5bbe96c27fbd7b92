"""A preview beside the full run of each paper's recipe, on the gearbox recordings.

Every run has the data loaded, the kernels compiled and an empty cache. Ten times the windows
come from repeating each recording ten times over.
"""

import os
import tempfile
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np

import fdcore
from benchmarks.harness import Figure, real_data, seconds


def measure() -> Iterator[Figure]:
    gearbox = fdcore.load_dataset(real_data() / "gearbox.csv")
    data, tenfold = _repeated(gearbox, 1), _repeated(gearbox, 10)
    for recipe in ("olgto-vmd-svm", "idbo-vmd-tsne"):
        preview = _seconds(data, recipe, preview=True, repeats=2)
        larger = _seconds(tenfold, recipe, preview=True)
        full = _seconds(data, recipe, preview=False)
        detail = f"{preview:.1f} s against {full:.1f} s"
        yield Figure(f"Preview over full run, {recipe}", preview / full, detail=detail)
        name = f"Preview of ten times the windows, {recipe}"
        yield Figure(name, larger / preview, at_most=2, detail=f"{larger:.1f} s")


def _repeated(data: fdcore.Dataset, times: int) -> fdcore.Dataset:
    return fdcore.Dataset.from_arrays(
        [np.tile(entry.load().signals, times) for entry in data],
        [entry.label for entry in data],
        sample_rate=data[0].sample_rate,
        condition=[entry.condition for entry in data],
    )


def _seconds(data: fdcore.Dataset, recipe: str, *, preview: bool, repeats: int = 1) -> float:
    def run() -> None:
        with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, FDCORE_CACHE=cache):
            fdcore.evaluate(data, recipe, preview=preview)

    return seconds(run, repeats=repeats)
