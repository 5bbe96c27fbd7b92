"""The decompositions other than VMD, against PyEMD, PySDKit and ewtpy.

Windows are seeded draws of 2,048 real samples, from the bearing, motor and gearbox sets in
turn, with a mean of 0 and a range of 1, since the peers' thresholds depend on the unit. Each
gets a call of its own for six modes, on one thread, after compilation. A ratio is of total
processor times, and a difference is the distance between the two sides' modes over the signal's
size.

- EMD: default sifting on both sides.
- CEEMDAN: 50 trials, noise 0.2 and PyEMD's default sifting on both sides. PyEMD's class follows
  the improved method, so `iceemdan` is its counterpart; `ceemdan` needs more sifts. fdcore sifts
  the noise once for all windows of one length, and PyEMD for each, to its last mode. The figure
  is for a run of windows, with the noise already sifted; the detail gives it for a first window.
- LMD: the defaults, which are the same. The modes differ where PySDKit passes over flat tops, and
  where it diverges; fdcore stops sifting there.
- SVMD: the same stages of alpha, tolerance and sweep limit.
- MVMD: two channels and 50 plain sweeps from even centres. PySDKit's time grows with the square
  of the length, so the windows have 512 samples. The ratio would be larger at 2,048.
- EWT: edges midway between 0 Hz and the five highest maxima of the unsmoothed spectrum. The
  modes differ because the peers put each edge one bin higher, and filter once instead of twice.

The last rows time one window with default settings, alone and as a recipe treats it, which adds the
band limit and nine time statistics of each mode. MVMD has two channels there.
"""

import itertools
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PyEMD import CEEMDAN, EMD
from threadpoolctl import threadpool_limits

import fdcore
from benchmarks.harness import Figure, cpu_seconds, real_data, run_peer
from fdcore.core.checks import Floats
from fdcore.decomposition.emd import emd
from fdcore.decomposition.ensemble import ceemdan, iceemdan
from fdcore.decomposition.ewt import ewt
from fdcore.decomposition.lmd import lmd
from fdcore.decomposition.mvmd import mvmd
from fdcore.decomposition.sifting import MAX_SIFTS
from fdcore.decomposition.svmd import svmd
from fdcore.decomposition.table import DECOMPOSITIONS
from fdcore.pipeline.extractor import Extractor
from fdcore.pipeline.windows import WindowPlan

MANIFESTS = ("cwru-loads.csv", "motor.csv", "gearbox.csv")
N_WINDOWS, WINDOW, N_MODES = 24, 2048, 6
RATE = 12_000
MVMD_WINDOW, MVMD_SWEEPS = 512, 50


def measure() -> Iterator[Figure]:
    rng = np.random.default_rng(2048)
    sets = [fdcore.load_dataset(real_data() / manifest).entries for manifest in MANIFESTS]
    signals = [entries[i].load().signals[0] for i in (1, -1) for entries in sets]
    windows = np.array([_cut(signals[i % len(signals)], rng) for i in range(N_WINDOWS)])
    with threadpool_limits(1), fdcore.threads(1):
        yield _emd(windows)
        yield from _ceemdan(windows[:3])
        yield from _others(windows)
        yield from _lengths(windows, max(signals, key=len))


def _cut(signal: Floats, rng: np.random.Generator) -> Floats:
    start = rng.integers(len(signal) - WINDOW)
    window = signal[start : start + WINDOW]
    return (window - window.mean()) / np.ptp(window)


def _emd(windows: Floats) -> Figure:
    theirs = []
    EMD().emd(windows[0, :64])
    seconds = _seconds(lambda x: theirs.append(EMD().emd(x, max_imf=N_MODES - 1)), windows, 1)
    return _ratio("EMD against PyEMD", emd, windows, seconds, 50, [m[::-1] for m in theirs])


def _ceemdan(windows: Floats) -> Iterator[Figure]:
    peer = CEEMDAN(trials=50, epsilon=0.2, parallel=False, seed=0)
    theirs = _seconds(partial(peer.ceemdan, max_imf=N_MODES - 1), windows, 1)
    seeds = itertools.count(1)
    for method in iceemdan, ceemdan:
        ours = partial(method, max_sifts=MAX_SIFTS)
        first = _seconds(lambda x, ours=ours: ours(x, seed=next(seeds)), windows)
        later = _seconds(ours, windows)
        detail = f"{_times(later, theirs)}; {theirs / first:.0f}× for a first window"
        name = f"`{method.__name__}` against PyEMD's CEEMDAN"
        yield Figure(name, theirs / later, at_least=100, detail=detail)


def _others(windows: Floats) -> Iterator[Figure]:
    pairs = np.stack([windows[:3, :MVMD_WINDOW], windows[6:9, :MVMD_WINDOW]], axis=1)
    given = {"lmd": windows[:12], "svmd": windows[:12], "mvmd": pairs, "ewt": windows}
    with tempfile.TemporaryDirectory() as folder:
        cases, answers = Path(folder) / "cases.npz", Path(folder) / "modes.npz"
        np.savez(cases, n_modes=N_MODES, mvmd_sweeps=MVMD_SWEEPS, **given)
        times = run_peer("decomposition_peers.py", cases, answers)
        with np.load(answers) as saved:
            modes = {n: [saved[f"{n} {i}"] for i in range(len(times[n]))] for n in times}
    modes["mvmd"] = [np.moveaxis(found, -1, 0) for found in modes["mvmd"]]  # Channels first.
    sweeping = partial(mvmd, max_sweeps=MVMD_SWEEPS, tolerance=0)
    for name, ours in {"lmd": lmd, "svmd": svmd, "mvmd": sweeping}.items():
        title = f"{name.upper()} against PySDKit"
        yield _ratio(title, ours, given[name], np.mean(times[name]), 50, modes[name])
    fastest = min("PySDKit", "ewtpy", key=lambda name: sum(times[name]))
    title, ours = f"EWT against the faster peer, {fastest}", partial(ewt, separation=0, trend=True)
    yield _ratio(title, ours, windows, np.mean(times[fastest]), 10, modes[fastest])


def _lengths(windows: Floats, signal: Floats) -> Iterator[Figure]:
    for name, entry in DECOMPOSITIONS.items():
        times = []
        for some in windows[:6, None, :1024], signal[None, None, :100_000]:
            some = np.concatenate([some, some[..., ::-1]], axis=1) if entry.joins_channels else some
            stage = fdcore.Recipe(decomposition=name).decomposer
            extractor = Extractor(
                WindowPlan(RATE, some.shape[-1], some.shape[-1]), stage, ("time",)
            )
            recording = fdcore.Recording(np.hstack(some), "ab"[: some.shape[1]], RATE)
            alone = _seconds(partial(fdcore.decompose, method=name, n_modes=N_MODES), some, 2)
            in_recipe = cpu_seconds(partial(extractor.extract, recording, None, len(some)))
            times += [1e3 * alone, 1e3 * in_recipe / len(some)]
        detail = "{:.2g} ms at 1,024; in a recipe, {:.2g} and {:,.0f} ms".format(
            *times[:2], times[3]
        )
        yield Figure(f"`{name}` with its defaults, 100,000 samples", times[2], " ms", detail=detail)


def _ratio(
    name: str,
    ours: Callable[[Floats], fdcore.Decomposition],
    windows: Floats,
    their_seconds: float,
    target: float,
    their_modes: Sequence[Floats],
) -> Figure:
    differences = [
        _difference(ours(x).modes, modes) / np.linalg.norm(x)
        for x, modes in zip(windows, their_modes, strict=True)
    ]
    seconds = _seconds(ours, windows)
    detail = f"{_times(seconds, their_seconds)}; median difference {np.median(differences):.0e}"
    return Figure(name, their_seconds / seconds, at_least=target, detail=detail)


def _difference(ours: Floats, theirs: Floats) -> float:
    """Compare each of the peer's modes with our nearest, since their order and number vary."""
    distances = np.linalg.norm(ours[..., None, :, :] - theirs[..., None, :], axis=-1)
    return float(np.linalg.norm(distances.min(axis=-1)))


def _seconds(method: Callable[[Floats], object], windows: Floats, repeats: int = 3) -> float:
    """Return the processor time for a window, in the quickest pass over them all."""
    passes = []
    for _ in range(repeats):
        start = time.process_time()
        for window in windows:
            method(window)
        passes.append(time.process_time() - start)
    return min(passes) / len(windows)


def _times(ours: float, theirs: float) -> str:
    return f"{1e3 * ours:.3g} against {1e3 * theirs:,.0f} ms a window"
