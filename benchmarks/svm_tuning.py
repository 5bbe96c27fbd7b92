"""Tuning the SVM: fdcore's solver against libsvm on equal work, and what sampling adds.

The rows are the nine time features of five VMD modes, from windows of 1,024 samples of CWRU at
three loads. The first 70% of each recording gives 12,000 training rows, and the rest tests.
Every time is processor time on one thread.

Equal work: both sides cross-validate on the same 2,000 rows and three folds, at every fourth
distinct point of the default search. libsvm runs through `cross_val_score`, once with its own
kernel and once with a precomputed one, whose distances are found only once, as fdcore's are.
fdcore's solver limits its steps and uses single precision, so only the points at which the two
sides' errors agree to half a percentage point are counted, and the others are listed.

Sampling: by default, fdcore tunes on a sample of 2,000 rows. Any solver would gain from that, so
the gain is timed on libsvm alone, at five points of the search. For its cost, libsvm
cross-validates on all rows at fdcore's choice and a decade to each side in C and gamma, and the
best of those five is fitted and tested.

The points that disagree are poor settings with a tiny gamma. At most of them, libsvm's error is the
far higher one.
"""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.harness import Figure, real_data
from fdcore.classifiers.folds import as_folds, even_sample
from fdcore.classifiers.svm import TunedSVM
from fdcore.classifiers.svm_objective import TUNING_ROWS, SvmObjective
from fdcore.core.checks import Floats, Ints
from fdcore.core.workers import threads
from fdcore.data.loading import load_dataset
from fdcore.decomposition.vmd import vmd
from fdcore.features.statistics import time_features
from fdcore.optimizers.objective import Objective
from fdcore.optimizers.search import minimize

WINDOW = 1024
TRAIN_WINDOWS, TEST_WINDOWS = 12_000, 3000
POINT_STRIDE, POINTS_ON_ALL_ROWS = 4, 5
BOUNDS = np.array([(1e-3, 1e3), (1e-8, 1e3)])
SAME_ERROR = 0.005


class Timing(NamedTuple):
    errors: Floats
    setup: float
    seconds: Floats


def measure() -> Iterator[Figure]:
    rows, codes = features(TRAIN_WINDOWS, 0, 0.7)
    kept = even_sample(codes, TUNING_ROWS, np.random.default_rng(0))
    with threads(1), threadpool_limits(1):
        points = visited_points(rows, codes)
        yield from equal_work(rows[kept], codes[kept], points[::POINT_STRIDE])
        middles = [part[len(part) // 2] for part in np.array_split(points, POINTS_ON_ALL_ROWS)]
        whole, sampled = (
            timed(plain_objective, rows[chosen], codes[chosen], np.array(middles)).seconds.sum()
            for chosen in (slice(None), kept)
        )
        yield Figure(
            f"Sampling: libsvm on {len(rows):,} rows against {len(kept):,}",
            whole / sampled,
            detail=f"{whole:.1f} s against {sampled:.2f} s for {len(middles)} points",
        )
        yield cost_of_sampling(rows, codes, *features(TEST_WINDOWS, 0.7, 1))


def equal_work(rows: Floats, codes: Ints, points: Floats) -> Iterator[Figure]:
    ours = timed(fdcore_objective, rows, codes, points)
    for kernel, peer in {
        "a precomputed": precomputed_objective,
        "its own": plain_objective,
    }.items():
        theirs = timed(peer, rows, codes, points)
        agree = np.abs(ours.errors - theirs.errors) <= SAME_ERROR
        our_time, their_time = (side.setup + side.seconds[agree].sum() for side in (ours, theirs))
        yield Figure(
            f"Cross-validating the SVM, against libsvm with {kernel} kernel",
            their_time / our_time,
            at_least=5,
            detail=f"{our_time:.2f} s against {their_time:.1f} s for {agree.sum()} points on "
            f"{len(rows):,} rows",
        )
    others = zip(points[~agree], ours.errors[~agree], theirs.errors[~agree], strict=True)
    yield Figure(
        "Points at which the two sides' errors agree",
        100 * agree.mean(),
        unit="%",
        detail=f"lowest errors {ours.errors.min():.2%} and {theirs.errors.min():.2%}"
        + "".join(f"; {a:.1%} and {b:.1%} at C {c:.2g}, gamma {g:.2g}" for (c, g), a, b in others),
    )


def timed(
    prepare: Callable[[Floats, Ints], Objective], rows: Floats, codes: Ints, points: Floats
) -> Timing:
    clock = [time.process_time()]
    objective, errors = prepare(rows, codes), []
    clock.append(time.process_time())
    for point in points:
        errors.append(objective(point))
        clock.append(time.process_time())
    return Timing(np.array(errors), clock[1] - clock[0], np.diff(clock[1:]))


def fdcore_objective(rows: Floats, codes: Ints) -> Objective:
    return SvmObjective(rows, codes, tuning_rows=len(rows))


def plain_objective(rows: Floats, codes: Ints) -> Objective:
    scaled = MinMaxScaler().fit_transform(rows)
    return lambda point: _error(SVC(C=point[0], gamma=point[1]), scaled, codes)


def precomputed_objective(rows: Floats, codes: Ints) -> Objective:
    distances = euclidean_distances(MinMaxScaler().fit_transform(rows), squared=True)

    def objective(point: Floats) -> float:
        # The floor keeps the peer clear of underflow, which would slow it for no gain.
        kernel = np.exp(np.maximum(-point[1] * distances, -60))
        return _error(SVC(C=point[0], kernel="precomputed"), kernel, codes)

    return objective


def _error(svm: SVC, table: Floats, codes: Ints) -> float:
    svm.set_params(class_weight="balanced")
    folds = as_folds(3, codes)
    return 1 - cross_val_score(svm, table, codes, cv=folds, scoring="balanced_accuracy").mean()


def cost_of_sampling(rows: Floats, codes: Ints, test_rows: Floats, test_codes: Ints) -> Figure:
    tuned = TunedSVM().fit(rows, codes)
    steps = np.array([(1, 1), (10, 1), (0.1, 1), (1, 10), (1, 0.1)])
    rivals = np.unique(np.clip(tuned.search_.x * steps, *BOUNDS.T), axis=0)
    penalty, gamma = min(rivals, key=plain_objective(rows, codes))
    scaler = MinMaxScaler().fit(rows)
    peer = SVC(C=penalty, gamma=gamma, class_weight="balanced").fit(scaler.transform(rows), codes)
    accuracy = 100 * tuned.score(test_rows, test_codes)
    peer_accuracy = 100 * peer.score(scaler.transform(test_rows), test_codes)
    return Figure(
        "Sampling: test accuracy lost",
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


def visited_points(rows: Floats, codes: Ints) -> Floats:
    """Repeat the default search, noting each distinct point."""
    objective, visited = SvmObjective(rows, codes), []

    def noting(point: Floats) -> float:
        visited.append(point)
        return objective(point)

    minimize(noting, BOUNDS, population=10, iterations=30, log=(0, 1), log_step=0.1)
    return np.array(visited)
