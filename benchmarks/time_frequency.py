"""The wavelet transform and synchrosqueezing against their peers, on one thread.

All get 64 real windows of 2,048 samples and the same 64 Morlet scales, and give the amplitude at
every sample. ssqueezepy runs in single precision, as fdcore does, and PyWavelets by FFT.
"""

import os
from collections.abc import Callable, Iterator

import numpy as np

import fdcore
from benchmarks.harness import Figure, cpu_seconds, real_data

WINDOWS, SAMPLES = 64, 2048


def measure() -> Iterator[Figure]:
    os.environ["SSQ_PARALLEL"] = "0"
    import pywt
    import ssqueezepy

    signals = [
        entry.load().signals[0] for entry in fdcore.load_dataset(real_data() / "cwru-0hp.csv")
    ]
    windows = np.concatenate(signals)[: WINDOWS * SAMPLES].reshape(WINDOWS, -1).astype(np.float32)
    frequencies = fdcore.time_frequency(windows[0], sample_rate=1).frequencies[::-1]
    scales = 6 / (2 * np.pi * frequencies)
    morlet = ssqueezepy.Wavelet(("morlet", {"mu": 6.0, "dtype": "float32"}))
    bell = f"cmor2.0-{6 / (2 * np.pi)}"
    peers: list[tuple[str, str, float, Callable[[], np.ndarray]]] = [
        ("cwt", "ssqueezepy", 2, lambda: ssqueezepy.cwt(windows, morlet, scales=scales)[0]),
        ("cwt", "PyWavelets", 5, lambda: pywt.cwt(windows, scales, bell, method="fft")[0]),
        ("sst", "ssqueezepy", 3, lambda: ssqueezepy.ssq_cwt(windows, morlet, scales=scales)[0]),
    ]
    for method, name, target, peer in peers:
        with fdcore.threads(1):
            ours = milliseconds(lambda m=method: fdcore.time_frequency(windows, m, sample_rate=1))
        theirs = milliseconds(lambda peer=peer: np.abs(peer()))
        detail = f"{ours:.2f} against {theirs:.2f} CPU ms a window"
        yield Figure(f"{method} against {name}", theirs / ours, at_least=target, detail=detail)


def milliseconds(work: Callable[[], object]) -> float:
    return 1000 * min(cpu_seconds(work) for _ in range(5)) / WINDOWS
