"""The OLGTO paper's bearing workload against the same work on vmdpy, on one thread each.

The workload is the paper's: on each of ten CWRU records, OLGTO (15 members, 20 iterations)
searches K and alpha by PE/MI with tau = 1, and then 120 windows give nine features each.
fdcore runs all of it, after compilation and from an empty cache.

vmdpy's time is extrapolated. A seeded sample of the very calls that fdcore made is timed on
vmdpy, with the same number drawn for each K, and weighted by how often that K was called.
Only vmdpy's decomposition counts; fitness and features are left out of its time.

Both sides get only the distinct points of each search. What remembering repeats saves is a
figure of its own, since any VMD would gain it.

Single precision would halve the time of the sweeps, but it moves some windows' modes by 1e-3.
"""

import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits
from vmdpy import VMD

import fdcore
from benchmarks.harness import Figure, real_data, seconds
from fdcore.core.checks import Floats
from fdcore.features.decomposer import Decomposer
from fdcore.papers.olgto import BEARING_FRAMING, METHOD
from fdcore.papers.windows import lay_windows

SAMPLED_EACH_K = 4
SEARCH_TOLERANCE = 1e-7


class Call(NamedTuple):
    window: Floats
    n_modes: int
    alpha: float
    tolerance: float


@contextmanager
def logging_calls() -> Iterator[list[Call]]:
    """Note each window that is decomposed inside the block."""
    calls: list[Call] = []
    decompose = Decomposer.decompose

    def logged(self: Decomposer, windows: Floats, *rest: Any) -> fdcore.Decomposition:
        settings = {"tolerance": SEARCH_TOLERANCE, **self.settings}
        calls.extend(Call(one, *map(settings.get, Call._fields[1:])) for one in windows)
        return decompose(self, windows, *rest)

    with patch.object(Decomposer, "decompose", logged):
        yield calls


def vmdpy_seconds(calls: list[Call], random: np.random.Generator) -> tuple[float, int]:
    """Return the extrapolated time of the calls, and how many were timed."""
    by_modes = defaultdict(list)
    for call in calls:
        by_modes[call.n_modes].append(call)
    total, timed = 0.0, 0
    for n_modes, own in by_modes.items():
        times = [
            seconds(partial(VMD, window, alpha, 1, n_modes, 0, 1, tolerance), repeats=1)
            for index in random.permutation(len(own))[:SAMPLED_EACH_K]
            for window, _, alpha, tolerance in [own[index]]
        ]
        total += len(own) * float(np.mean(times))
        timed += len(times)
    return total, timed


def measure() -> Iterator[Figure]:
    windows = lay_windows(fdcore.load_dataset(real_data() / "cwru-0hp.csv"), BEARING_FRAMING)
    with (
        tempfile.TemporaryDirectory() as cache,
        patch.dict(os.environ, FDCORE_CACHE=cache),
        fdcore.threads(1),
        threadpool_limits(1),
    ):
        noise = np.random.default_rng(0).normal(size=(1, BEARING_FRAMING.length))
        METHOD.describe(noise, METHOD.pick_modes(noise, METHOD.vmd(3, 100.0)), 1.0)

        with logging_calls() as calls:
            start = time.perf_counter()
            choices = METHOD.choose_for_each_class(windows.firsts, seed=0)
            n_searched = len(calls)
            METHOD.describe_each_class(windows, choices)
            ours = time.perf_counter() - start

        candidates = sum(
            int(METHOD.run_search(windows.firsts[[index]], index).evaluations[-1])
            for index in range(len(choices))
        )
        random = np.random.default_rng(0)
        searching, timed_searches = vmdpy_seconds(calls[:n_searched], random)
        extracting, timed_windows = vmdpy_seconds(calls[n_searched:], random)

    n_windows = len(calls) - n_searched
    theirs = searching + extracting
    yield Figure(
        "OLGTO bearing workload against vmdpy, the same calls",
        theirs / ours,
        at_least=250,
        detail=f"{ours:.1f} s against {theirs / 60:.0f} min for {n_searched:,} search points and "
        f"{n_windows:,} windows, extrapolated from {timed_searches + timed_windows} calls",
    )
    with_repeats = searching * candidates / n_searched + extracting
    yield Figure(
        "vmdpy's time with repeated points against without",
        with_repeats / theirs,
        detail=f"{with_repeats / 60:.0f} min for {candidates:,} candidates",
    )
