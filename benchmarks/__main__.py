"""Run the named benchmarks, or all of them: `python -m benchmarks [name ...]`."""

import importlib
import os
import pkgutil
import platform
import sys
import tempfile

import benchmarks

names = sys.argv[1:] or [
    module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name[0] != "_"
]
print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
print("| Figure | Measured | Target | Detail |\n|---|---|---|---|", flush=True)
for name in names:
    module = importlib.import_module(f"benchmarks.{name}")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(FDCORE_CACHE=f"{scratch}/cache", FDCORE_HOME=f"{scratch}/home")
        for figure in getattr(module, "measure", list)():
            print(figure, flush=True)
