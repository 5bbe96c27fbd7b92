"""The empirical wavelet transform.

It departs from the paper in four ways. Each mode gets a peak of its own, unless `trend` is set.
Where the peaks are too few, the widest band is halved. Peaks must lie `separation` apart, so that
one broad peak does not take several modes. Each band is filtered twice, so that the modes add up to
the signal, while ewtpy and PySDKit filter once.
"""

from typing import Annotated

import numpy as np
import scipy
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats
from fdcore.core.settings import check_arguments, setting
from fdcore.decomposition.batches import Modes, band_centers, decompose_rows
from fdcore.decomposition.result import Decomposition
from fdcore.decomposition.settings import ModeCount

Separation = Annotated[
    float,
    setting(
        "Peak separation", "The least gap between peaks, as a share of the spectrum.", ge=0, le=0.5
    ),
]
Trend = Annotated[
    bool, setting("Band for the trend", "Mode 1 takes what lies below the lowest peak.")
]


def ewt(
    x: ArrayLike,
    n_modes: ModeCount = 6,
    *,
    separation: Separation = 0.01,
    trend: Trend = False,
    sample_rate: float | None = None,
) -> Decomposition:
    """Cut the spectrum midway between its highest peaks, and return the signal in each band.

    Across an edge at frequency b, from (1 - γ) b to (1 + γ) b, the upper band's gain rises as
    sin²(π β(t) / 2) and the lower band's falls to match, so the modes add up to the signal.
    Here t runs from 0 to 1, β(t) = t⁴ (35 - 84 t + 70 t² - 20 t³), and γ is as large as it can
    be without two slopes overlapping. Where peaks are too few, the widest band is halved.

    Gilles (2013), IEEE Trans. Signal Process. 61(16), 3999–4010, doi:10.1109/TSP.2013.2265222.

    Args:
        x: Signals, `(..., samples)`, in any unit, of at least 4 samples.
        n_modes: From 1 to 64. The modes are `(..., n_modes, samples)`, lowest band first.
        separation: A peak must be the highest point this far to either side, as a share of the
            whole spectrum, from 0 to 0.5. At 0, every local maximum is a peak.
        trend: Keep the first band for what lies below the lowest peak, as the paper does.
        sample_rate: In Hz. Without it, frequencies are in cycles a sample.

    Example:
        >>> t = np.arange(1000) / 1000
        >>> x = np.cos(2 * np.pi * 24 * t) + np.cos(2 * np.pi * 288 * t) / 4
        >>> ewt(x, 2, sample_rate=1000).center_frequencies.round()
        array([ 24., 288.])
    """
    check_arguments(ewt, locals())

    def split(rows: Floats, n_modes: int) -> Modes:
        n_rows, n_samples = rows.shape
        bands, centers = np.zeros((n_rows, n_modes, n_samples)), np.empty((n_rows, n_modes))
        # Filtering the DCT is filtering the mirrored signal, which has no jumps at its ends.
        magnitudes, spectra = np.abs(scipy.fft.rfft(rows)), scipy.fft.dct(rows)
        for row in range(n_rows):
            peaks = _highest_peaks(magnitudes[row], n_modes, separation, bool(trend)) / n_samples
            edges = _edges(peaks, n_modes)
            _fill_bands(spectra[row], edges, bands[row])
            centers[row] = band_centers(magnitudes[row], n_samples, edges)
        return Modes(scipy.fft.idct(bands, overwrite_x=True), centers)

    return decompose_rows(split, x, n_modes, method="EWT", sample_rate=sample_rate)


def _highest_peaks(magnitudes: Floats, count: int, separation: float, trend: bool) -> Floats:
    """Return the bins of at most `count` peaks, in rising order."""
    from scipy.ndimage import maximum_filter1d

    # Rounding keeps rounding errors from making peaks, or from choosing between equal ones.
    heights = (magnitudes / (magnitudes.max() or 1.0)).round(9)
    reach = max(1, int(separation * len(heights)))
    is_peak = heights == maximum_filter1d(heights, 2 * reach + 1)
    bins = 1 + np.flatnonzero(is_peak[1:] & (heights[1:] > heights[:-1]))
    highest = bins[np.argsort(-heights[bins], kind="stable")[: count - trend]]
    return np.concatenate([np.zeros(int(trend)), np.sort(highest)])


def _edges(peaks: Floats, n_bands: int) -> Floats:
    edges = np.concatenate([[0.0], (peaks[:-1] + peaks[1:]) / 2, [0.5]])
    while len(edges) <= n_bands:
        widest = np.diff(edges).argmax()
        edges = np.insert(edges, widest + 1, (edges[widest] + edges[widest + 1]) / 2)
    return edges


def _fill_bands(spectrum: Floats, edges: Floats, bands: Floats) -> None:
    """Share a signal's DCT among `bands`, which start as zeros."""
    places = 2 * len(spectrum) * edges
    gamma = (np.diff(places) / (places[:-1] + places[1:])).min() * (1 - 0.5 / len(spectrum))
    done = 0
    for band, place in enumerate(places[1:-1]):
        low, high = (1 - gamma) * place, (1 + gamma) * place
        start, stop = int(low) + 1, int(high) + 1
        t = (np.arange(start, stop) - low) / (high - low)
        beta = (t * t) ** 2 * (35 + t * (-84 + t * (70 - 20 * t)))
        bands[band + 1, start:stop] = spectrum[start:stop] * np.sin(np.pi / 2 * beta) ** 2
        bands[band, done:stop] = spectrum[done:stop] - bands[band + 1, done:stop]
        done = stop
    bands[-1, done:] = spectrum[done:]
