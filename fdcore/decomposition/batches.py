"""What the decompositions other than VMD share: checks, scaling, chunks and centres."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, check_positive
from fdcore.core.errors import InputError
from fdcore.core.progress import check_cancelled, collect
from fdcore.core.workers import thread_map
from fdcore.decomposition.result import Decomposition
from fdcore.decomposition.settings import checked_signal

MIN_SAMPLES = 4
# Small chunks share the work evenly, and large ones hide the part of it that holds the GIL.
CHUNK_SAMPLES = 16_384


class Modes(NamedTuple):
    """What a method makes of `(rows, samples)`, or of `(rows, channels, samples)`.

    Centres are in cycles a sample. Without them, each mode's spectral centroid is taken.
    """

    modes: Floats
    centers: Floats | None = None
    converged: ArrayLike = True
    sweeps: ArrayLike = 0


def decompose_rows(
    split: Callable[[Floats, int], Modes],
    x: ArrayLike,
    n_modes: int,
    *,
    method: str,
    sample_rate: float | None,
    max_samples: float = math.inf,
    chunk_samples: int = CHUNK_SAMPLES,
    has_channels: bool = False,
    keeps_offset: bool = False,
    order: Literal["given", "by center", "empty first"] = "given",
) -> Decomposition:
    """Check the signals, and run `split(rows, n_modes)` on chunks of them.

    `split` may overwrite its rows. They have a mean of 0 and a range of 1, and the mean then
    joins the first mode, before any reordering; with `keeps_offset` they only have a peak of 1.
    With `has_channels`, a row is all the channels of a signal, which share one scale.
    """
    n_modes = int(n_modes)
    rate = None if sample_rate is None else check_positive("sample_rate", sample_rate)
    signal = checked_signal(x, n_modes, min_samples=MIN_SAMPLES)
    batch, n_samples = signal.shape[:-1], signal.shape[-1]
    if n_samples > max_samples:
        raise InputError(
            f"{method} takes at most {max_samples:,} samples a signal; got {n_samples:,}. "
            "Cut the signal into windows, or use VMD."
        )
    channels = np.atleast_2d(signal).shape[-2:-1] if has_channels else ()
    rows = signal.reshape(-1, *channels, n_samples)
    modes = np.empty((*rows.shape[:-1], n_modes, n_samples))
    centers = np.empty(modes.shape[:-1])
    converged, sweeps = np.empty(rows.shape[:-1], bool), np.empty(rows.shape[:-1], np.int64)

    def run(chunk: slice) -> None:
        scaled, offsets, scales = _normalize(rows[chunk], keeps_offset)
        parts, own_centers, converged[chunk], sweeps[chunk] = split(scaled, n_modes)
        if not keeps_offset:
            parts[:, 0] += offsets
        centers[chunk] = spectral_centroids(parts) if own_centers is None else own_centers
        if order != "given":
            _reorder(parts, centers[chunk], order)
        np.multiply(parts, scales[..., None], out=modes[chunk])

    _run_chunks(run, len(rows), max(1, chunk_samples // rows[0].size))
    return Decomposition(
        signal=signal,
        modes=modes.reshape(*batch, n_modes, n_samples),
        center_frequencies=(rate or 1.0) * centers.reshape(*batch, n_modes),
        converged=converged.reshape(batch),
        sweeps=sweeps.reshape(batch),
        sample_rate=rate,
        method=method,
    )


def band_centers(magnitudes: Floats, n_samples: int, edges: Floats) -> Floats:
    """Return the centroid of one signal's power in each band, or an empty band's middle.

    `magnitudes` are those of its real FFT, and `edges` rise from 0 to 0.5 cycles a sample.
    """
    frequencies = np.arange(len(magnitudes)) / n_samples
    bands = np.searchsorted(edges[1:-1], frequencies, side="right")
    power = magnitudes**2
    floor = 1e-20 * power.max() or 1.0  # Just above the power of rounding errors.
    moments = np.bincount(bands, power * frequencies, len(edges) - 1)
    totals = np.bincount(bands, power, len(edges) - 1)
    return (moments + floor * (edges[:-1] + edges[1:]) / 2) / (totals + floor)


def _run_chunks(run: Callable[[slice], None], n_rows: int, size: int) -> None:
    if n_rows <= size:  # On this thread, so that the method can spread and report its own work.
        check_cancelled()
        run(slice(None))
        return
    chunks = [slice(start, start + size) for start in range(0, n_rows, size)]
    collect("Decomposing", thread_map(run, chunks), len(chunks))


def _normalize(rows: Floats, keeps_offset: bool) -> tuple[Floats, Floats, Floats]:
    """Return the scaled rows, the offsets taken from them after scaling, and the scales."""
    peaks = np.abs(rows).max(axis=tuple(range(1, rows.ndim)), keepdims=True)
    peaks[peaks == 0] = 1.0
    scaled = rows / peaks
    if keeps_offset:
        return scaled, np.zeros_like(peaks), peaks
    means, ranges = scaled.mean(axis=-1, keepdims=True), np.ptp(scaled, axis=-1, keepdims=True)
    ranges[ranges == 0] = 1.0
    scaled -= means
    scaled /= ranges
    return scaled, means / ranges, peaks * ranges


def spectral_centroids(modes: Floats) -> Floats:
    """Return the mean of each mode's power spectrum, in cycles a sample."""
    parts = scipy.fft.rfft(modes).view(np.float64)  # Real and imaginary parts alternate.
    parts *= parts
    totals = parts.sum(axis=-1)
    parts *= np.arange(parts.shape[-1]) // 2 / modes.shape[-1]
    return np.asarray(parts.sum(axis=-1) / np.where(totals > 0, totals, 1.0))


def _reorder(modes: Floats, centers: Floats, order: str) -> None:
    keys = centers
    if order == "empty first":  # Only an empty mode, or the first, can have a centre of 0.
        keys = np.sign(centers)
        keys[:, 0] = 1.0
    for row in np.flatnonzero((keys[:, 1:] < keys[:, :-1]).any(axis=1)):
        places = keys[row].argsort(kind="stable")
        modes[row], centers[row] = modes[row, places], centers[row, places]
