"""Time and memory at 12,000 and at 120,000 windows.

Simulated ten-second recordings are written to disk. A fresh process loads them and evaluates
olgto-vmd-svm with K = 6 and α = 2000, from an empty cache. Memory is the process's peak,
as Linux reports it.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import fdcore
from benchmarks.harness import Figure

WINDOWS_A_RECORDING = 116
RUN = """
import json, re, sys, time
import fdcore
recipe = fdcore.load_recipe("olgto-vmd-svm").replace({"decomposition.n_modes": 6})
fdcore.evaluate("simulated-bearing", recipe, controls=False)  # Loads the kernels.
start = time.perf_counter()
data = fdcore.load_dataset(sys.argv[1], sample_rate=12_000)
result = fdcore.evaluate(data, recipe, split="time", controls=False)
print(json.dumps({
    "total": time.perf_counter() - start,
    "features": result.stages[0].seconds,
    "megabytes": int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]) / 1e3,
    "raw": sum(entry.n_samples for entry in data) * 8 / 1e6,
}))
"""


def measure() -> Iterator[Figure]:
    small, large = _run(12_000, seed=0), _run(120_000, seed=1)
    for part, name in {"features": "feature stage", "total": "whole evaluation"}.items():
        detail = f"{small[part]:.1f} s, then {large[part]:.1f} s"
        yield Figure(
            f"Time for ten times the windows, {name}",
            large[part] / small[part],
            at_most=12,
            detail=detail,
        )
    yield Figure(
        "Peak memory for ten times the windows",
        large["megabytes"] / small["megabytes"],
        detail=f"{small['megabytes']:.0f} MB, then {large['megabytes']:.0f} MB; "
        f"the larger set's samples are {large['raw']:.0f} MB",
    )


def _run(n_windows: int, *, seed: int) -> dict[str, float]:
    rig = [(e.label, e.load().signals[0]) for e in fdcore.simulate("bearing", seconds=10)]
    random = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as folder:
        # Two windows of each recording fall on the cut.
        for index in range(-(-n_windows // (WINDOWS_A_RECORDING - 2))):
            label, signal = rig[index % len(rig)]
            Path(folder, label).mkdir(exist_ok=True)
            fresh = signal + 0.3 * signal.std() * random.standard_normal(signal.size)
            np.save(Path(folder, label, f"{index}.npy"), fresh.astype(np.float32))
        return json.loads(subprocess.check_output([sys.executable, "-c", RUN, folder]))
