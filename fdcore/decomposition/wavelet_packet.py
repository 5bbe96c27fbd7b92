"""Wavelet packet decomposition, through PyWavelets.

The paper chooses a tree for each signal. Here it is fixed, so that a mode means the same band in
every window.
"""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats
from fdcore.core.settings import Choices, check_arguments, setting
from fdcore.decomposition.batches import Modes, band_centers, decompose_rows
from fdcore.decomposition.result import Decomposition
from fdcore.decomposition.settings import ModeCount

# PyWavelets' orthogonal families, listed here because importing it is slow.
_ORDERS = {"db": range(1, 21), "sym": range(2, 21), "coif": range(1, 6)}
WAVELETS = ["haar", *(f"{family}{order}" for family in _ORDERS for order in _ORDERS[family])]
Wavelet = Annotated[
    str,
    setting("Wavelet", "A higher number gives sharper bands, and blurs impacts more."),
    Choices({name: name for name in WAVELETS}),
]


def wavelet_packet(
    x: ArrayLike,
    n_modes: ModeCount = 8,
    *,
    wavelet: Wavelet = "db4",
    sample_rate: float | None = None,
) -> Decomposition:
    """Halve the spectrum again and again with a wavelet's filters, and rebuild each band alone.

    With 2^L modes, mode k covers k to k + 1 times rate / 2^(L + 1), counting from 0. With any
    other number, the lowest bands are halved once more than the rest. The bands are the same
    for every signal, and the modes add up to the signal. The filters are not sharp, so a tone
    near an edge shows in both bands, with an alias.

    Coifman and Wickerhauser (1992), IEEE Trans. Inf. Theory 38(2), 713–718,
    doi:10.1109/18.119732.

    Args:
        x: Signals, `(..., samples)`, in any unit, of at least 4 samples.
        n_modes: From 1 to 64. The modes are `(..., n_modes, samples)`, lowest band first.
        wavelet: "haar", "db1" (the same) to "db20", "sym2" to "sym20", or "coif1" to "coif5".
            A higher number gives sharper bands and blurs impacts more.
        sample_rate: In Hz. Without it, frequencies are in cycles a sample.

    Example:
        >>> x = np.sin(2 * np.pi * 320 * np.arange(1000) / 1000)
        >>> int(wavelet_packet(x, 4).modes.std(axis=-1).argmax())  # 250 to 375 Hz
        2
    """
    import pywt

    check_arguments(wavelet_packet, locals())

    def split(rows: Floats, n_modes: int) -> Modes:
        widths, bands = zip(*_bands(rows, n_modes, pywt.Wavelet(wavelet)), strict=True)
        edges = np.cumsum([0.0, *widths]) / 2
        magnitudes = np.abs(np.fft.rfft(rows))
        centers = [band_centers(row, rows.shape[1], edges) for row in magnitudes]
        return Modes(np.stack(bands, axis=1), np.array(centers))

    return decompose_rows(split, x, n_modes, method="Wavelet packet", sample_rate=sample_rate)


def _bands(
    rows: Floats, count: int, wavelet: object, is_reversed: bool = False
) -> Iterator[tuple[float, Floats]]:
    """Yield each band's share of the spectrum and its signals, from low to high.

    Keeping every second sample of an upper half turns its spectrum round: it `is_reversed`.
    """
    import pywt

    if count == 1:
        yield 1.0, rows
        return
    finest = 1 << ((count - 1).bit_length() - 1)
    n_low = min(finest, count - finest // 2)
    halves = pywt.dwt(rows, wavelet, "symmetric")
    for is_upper, n_bands in (False, n_low), (True, count - n_low):
        is_detail = is_upper != is_reversed
        for width, band in _bands(halves[is_detail], n_bands, wavelet, is_upper):
            parts = (None, band) if is_detail else (band, None)
            yield width / 2, pywt.idwt(*parts, wavelet, "symmetric")[:, : rows.shape[1]]
