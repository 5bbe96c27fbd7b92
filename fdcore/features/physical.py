"""The families of features that come from spectra, shaft speed and geometry."""

import numpy as np

from fdcore.core.checks import Floats
from fdcore.features.family import Columns, Context, Family


def spectral_shape(windows: Floats, context: Context) -> Columns:
    """Log power in equal bands up to 0.4 of the rate, less its mean."""
    n = windows.shape[-1]
    power = np.abs(np.fft.rfft(windows * np.hanning(n))) ** 2
    top = max(2, int(0.4 * n))
    edges = np.linspace(1, top, min(128, top - 1) + 1).astype(int)
    bands = np.add.reduceat(power[:, :top], edges[:-1], axis=-1) / np.diff(edges)
    levels = np.log(bands + np.finfo(float).tiny)
    names = tuple(f"level at {edge * context.sample_rate / n:.6g} Hz" for edge in edges[:-1])
    return Columns(names, levels - levels.mean(axis=-1, keepdims=True))


PHYSICAL_FEATURES: dict[str, Family] = {
    "spectral_shape": Family("Spectral shape", spectral_shape),
}
