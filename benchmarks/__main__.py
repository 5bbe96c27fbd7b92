"""Run the named benchmarks, or all of them: `python -m benchmarks [name ...]`."""

import importlib
import os
import platform
import sys
import tempfile

# classifier_table is slow and has no target, so it runs only by name.
DEFAULT = (
    "vmd", "features", "optimizers", "svm_tuning", "paper_workload", "reading", "accuracy",
    "bearing_check", "unfamiliar", "scale", "waits", "slider", "visitors", "networks",
    "decompositions", "decomposition_table", "time_frequency", "adaptation", "verdicts", "trend",
    "previews", "owners", "thresholds",
)  # fmt: skip

names = sys.argv[1:] or DEFAULT
print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
print("| Figure | Measured | Target | Detail |\n|---|---|---|---|", flush=True)
for name in names:
    module = importlib.import_module(f"benchmarks.{name}")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(FDCORE_CACHE=f"{scratch}/cache", FDCORE_HOME=f"{scratch}/home")
        for figure in module.measure():
            print(figure, flush=True)
