"""Short recordings of a made-up machine, whose changes are known."""

from datetime import datetime, timedelta

import numpy as np

from fdcore import Metadata, Recording

RATE = 8000
START = datetime(2024, 1, 13)


def vibration(seed, *, gain=1.0, tone=0.0, rate=RATE, seconds=0.25):
    """Noise of one spectral density at any rate, a shaft's line, and a tone that a fault adds."""
    t = np.arange(int(seconds * rate)) / rate
    noise = np.random.default_rng(seed).normal(size=t.size) * np.sqrt(rate / RATE)
    return gain * (noise + np.sin(2 * np.pi * 50 * t)) + tone * np.sin(2 * np.pi * 1400 * t)


def recording(index, signals=None, *, rate=RATE, channels="abc", **facts):
    signals = np.atleast_2d(vibration(index, rate=rate) if signals is None else signals)
    known = Metadata.of("file", **{"time": f"{START + timedelta(hours=index)}"} | facts)
    name = f"{facts.get('asset', '')}r{index}"
    return Recording(signals, list(channels)[: len(signals)], rate, name, known)


def run(gains=1.0, tones=0.0, *, seed=0, **facts):
    pairs = enumerate(zip(*np.broadcast_arrays(gains, tones), strict=True))
    return [
        recording(i, vibration([seed, i], gain=gain, tone=tone), **facts)
        for i, (gain, tone) in pairs
    ]


def step(count, at, height):
    return np.where(np.arange(count) >= at, height, 0.0)


def write(folder, names, tones=0.0):
    for index, (name, tone) in enumerate(zip(*np.broadcast_arrays(names, tones), strict=True)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(folder / name, vibration(index, tone=tone), fmt="%.4f")
    return folder


def daily(count, asset="pump"):
    return [f"{asset}_{START + timedelta(days=day):%Y-%m-%d}.csv" for day in range(count)]
