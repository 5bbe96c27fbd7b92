"""The benchmarks are too slow to run here, but must not lose their hold on the package."""

import importlib
import pkgutil

import numpy as np
import pytest

import benchmarks
from benchmarks.paper_workload import logging_calls
from fdcore.papers.olgto import METHOD

HELPERS = {"__main__", "harness", "tasks", "paper_figures", "peers"}
NAMES = sorted({module.name for module in pkgutil.iter_modules(benchmarks.__path__)} - HELPERS)


@pytest.mark.parametrize("name", NAMES)
def test_every_benchmark_can_be_imported(name):
    assert callable(importlib.import_module(f"benchmarks.{name}").measure)


def test_the_papers_workload_notes_every_decomposition():
    windows = np.random.default_rng(0).normal(size=(3, 128))
    with logging_calls() as calls:
        chosen = METHOD.pick_modes(windows[:1], METHOD.vmd(4, 500.0))
        METHOD.describe(windows, chosen, 1000.0)
    assert [call[1:] for call in calls] == [(4, 500.0, 1e-7)] + [(4, 500.0, 1e-6)] * 3
