"""What a user waits for, from the start of the process, through each interface.

First start has no compiled kernels and no cached stages. Cold has the kernels. Warm has both.
Each time is a multiple of the time that Python needs to import NumPy, SciPy, scikit-learn and
Numba, which any tool built on them pays.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import nbformat
from nbclient import NotebookClient
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import ROOT, Figure, real_data, seconds
from tests.app.driving import launch_chromium, serving

Measured = dict[str, float]


def measure() -> Iterator[Figure]:
    imports = seconds(partial(_python, "-c", "import numpy, scipy.fft, sklearn.svm, numba"))
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch.dict(os.environ, NUMBA_CACHE_DIR=f"{scratch}/kernels"),
    ):
        waits = _app(Path(scratch)) | _commands(Path(scratch))
    for name, wait in waits.items():
        yield Figure(name, wait / imports, detail=f"{wait:.1f} s")


def _app(folder: Path) -> Measured:
    waits = {}
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for state, home in {"first start": "first", "cold": "second", "warm": "second"}.items():
            (folder / home).mkdir(exist_ok=True)
            page, start = browser.new_page(), time.perf_counter()
            with serving(folder / home) as url:
                page.goto(url)
                if state == "first start":
                    _until(page, "document.querySelector('.js-plotly-plot')")
                    waits["App, first picture, first start"] = time.perf_counter() - start
                _until(page, "document.body.textContent.includes('Lowest recall')")
                waits[f"App, first score, {state}"] = time.perf_counter() - start
            page.close()
    return waits


def _until(page: Page, condition: str) -> None:
    """Playwright's other waits look ever more seldom, and so can be a second late."""
    page.wait_for_function(condition, polling=20, timeout=120_000)


def _commands(folder: Path) -> Measured:
    def command(*arguments: object) -> Callable[[], object]:
        return partial(_python, "-m", "fdcore", *arguments)

    small, large = real_data() / "cwru-0hp.csv", real_data() / "gearbox.csv"
    model, record = folder / "m.fdmodel", real_data() / "cwru" / "original" / "105.mat"
    cached = {
        "evaluate, robust, cwru-0hp": command("evaluate", small),
        "evaluate, olgto-vmd-svm, cwru-0hp": command("evaluate", small, "--recipe=olgto-vmd-svm"),
        "evaluate, idbo-vmd-tsne, cwru-0hp": command("evaluate", small, "--recipe=idbo-vmd-tsne"),
        "evaluate, robust, gearbox": command("evaluate", large),
        "evaluate, olgto-vmd-svm, gearbox": command("evaluate", large, "--recipe=olgto-vmd-svm"),
        "train, robust, cwru-0hp": command("train", small, "-o", model),
        "The first notebook": partial(_notebook, ROOT / "notebooks" / "4-first-diagnosis.ipynb"),
    }
    waits = {}
    for index, (name, work) in enumerate(cached.items()):
        with patch.dict(os.environ, FDCORE_CACHE=str(folder / f"cache-{index}")):
            waits |= {f"{name}, {state}": seconds(work, repeats=1) for state in ("cold", "warm")}
    diagnose = command("diagnose", model, record, "--sample-rate=12000", "--channel=DE")
    return waits | {
        "diagnose, one file": seconds(diagnose, repeats=1),
        "inspect, one file": seconds(command("inspect", record), repeats=1),
        "--help": seconds(command("--help")),
    }


def _python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def _notebook(path: Path) -> None:
    NotebookClient(nbformat.read(path, 4)).execute()
