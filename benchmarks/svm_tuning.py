"""Tuning the SVM on 12,000 windows, against the same search calling `cross_val_score`.

The rows are the nine time features of five VMD modes, from windows of 1,024 samples of CWRU at
three loads. The first 70% of each recording trains and the rest tests. Both sides use one
thread and the same three folds. fdcore's time includes its final fit.

The peer's whole search would take many minutes, so its time is extrapolated: it scores five
points spread through fdcore's search, and is charged only for that search's distinct points.
For accuracy, the peer cross-validates on all rows at fdcore's choice and a decade to each side
in C and gamma, and its best is fitted and tested.
"""

import time
from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from benchmarks.harness import Figure, real_data, seconds
from fdcore.classifiers.folds import as_folds
from fdcore.classifiers.svm import TunedSVM
from fdcore.classifiers.svm_objective import SvmObjective
from fdcore.core.checks import Floats, Ints
from fdcore.core.workers import threads
from fdcore.data.loading import load_dataset
from fdcore.decomposition.vmd import vmd
from fdcore.features.statistics import time_features
from fdcore.optimizers.search import minimize

WINDOW = 1024
TRAIN_WINDOWS, TEST_WINDOWS = 12_000, 3000
TIMED_POINTS = 5
BOUNDS = np.array([(1e-3, 1e3), (1e-8, 1e3)])


def measure() -> Iterator[Figure]:
    rows, codes = features(TRAIN_WINDOWS, 0, 0.7)
    test_rows, test_codes = features(TEST_WINDOWS, 0.7, 1)
    scaler = MinMaxScaler().fit(rows)
    scaled, folds = scaler.transform(rows), as_folds(3, codes)

    def peer_score(point: Floats) -> float:
        return cross_val_score(SVC(C=point[0], gamma=point[1]), scaled, codes, cv=folds).mean()

    with threads(1):
        TunedSVM(iterations=0).fit(rows[::100], codes[::100])  # Compiles the solver.
        start = time.perf_counter()
        tuned = TunedSVM().fit(rows, codes)
        ours = time.perf_counter() - start

    visited = visited_points(rows, codes)
    sample = [
        visited[(2 * k + 1) * len(visited) // (2 * TIMED_POINTS)] for k in range(TIMED_POINTS)
    ]
    theirs = seconds(lambda: list(map(peer_score, sample)), repeats=1) * len(visited) / len(sample)
    yield Figure(
        "Tuning the SVM on 12,000 windows, against cross_val_score",
        theirs / ours,
        at_least=5,
        detail=f"{ours:.1f} s against {theirs:.0f} s, extrapolated from {len(sample)} of "
        f"{len(visited)} points",
    )

    steps = np.array([(1, 1), (10, 1), (0.1, 1), (1, 10), (1, 0.1)])
    rivals = np.unique(np.clip(tuned.search_.x * steps, *BOUNDS.T), axis=0)
    penalty, gamma = max(rivals, key=peer_score)
    peer = SVC(C=penalty, gamma=gamma).fit(scaled, codes)
    accuracy = 100 * tuned.score(test_rows, test_codes)
    peer_accuracy = 100 * peer.score(scaler.transform(test_rows), test_codes)
    yield Figure(
        "Test accuracy lost by that tuning",
        peer_accuracy - accuracy,
        unit=" points",
        at_most=0,
        detail=f"{accuracy:.2f}% against {peer_accuracy:.2f}%",
    )


def features(n_windows: int, start: float, stop: float) -> tuple[Floats, Ints]:
    """Describe evenly spaced windows from one share of each recording."""
    data = load_dataset(real_data() / "cwru-loads.csv")
    count = n_windows // len(data.entries)
    rows = []
    for entry in data.entries:
        signal = entry.load().signals[0]
        starts = np.linspace(start * len(signal), stop * len(signal) - WINDOW, count).astype(int)
        windows = signal[starts[:, None] + np.arange(WINDOW)]
        modes = vmd(windows - windows.mean(axis=1, keepdims=True), 5).modes
        rows.append(np.hstack(list(time_features(modes).values())))
    codes = np.repeat([data.classes.index(entry.label) for entry in data.entries], count)
    return np.vstack(rows), codes


def visited_points(rows: Floats, codes: Ints) -> list[Floats]:
    """Repeat the default search, noting each distinct point."""
    objective, visited = SvmObjective(rows, codes), []

    def noting(point: Floats) -> float:
        visited.append(point)
        return objective(point)

    minimize(noting, BOUNDS, population=10, iterations=30, log=(0, 1), log_step=0.1)
    return visited
