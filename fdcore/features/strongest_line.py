"""Which of a bearing's fault lines is strongest: a feature that means the same on any machine."""

from dataclasses import replace

import numpy as np
import scipy

from fdcore.core.checks import Floats
from fdcore.features.family import Columns, Context
from fdcore.features.modulation import SLIP
from fdcore.features.scaling import centred, ratio
from fdcore.features.spectra import Spectra, no_columns, normalized
from fdcore.signal.analytic import analytic_spectrum, band_envelope, unit_spectrum
from fdcore.signal.resampling import BAND_LIMIT

STRONGEST_LINE = "strongest_line"
PARTS = ("inner", "outer", "ball")
LINE_NAMES = (*(f"{part} line is strongest" for part in PARTS), "no line stands out")
# Noise stands out by about 6 dB, and hardly ever by 12 dB.
CLEAR_DB = 12.0
SOFTNESS_DB = 2.0
# The lowest background power, half that of noise. Without it, any ripple on a pure tone would count
# as a line.
LEAST_BACKGROUND = 0.12


def strongest_line(windows: Floats, context: Context) -> Columns:
    """Return four shares that sum to 1: for the inner, outer and ball lines, and for none.

    They are softmax(p / 2 dB), where p is how far each fault order stands out in the envelope
    spectrum of the prewhitened window, and 12 dB for none. A clear line thus counts the same
    however loud it is. Harmonics are left out, since those of the two races often coincide.
    It needs the speed and the bearing.

    >>> from fdcore.machinery.bearings import as_bearing
    >>> noise = np.random.default_rng(0).normal(size=(1, 4096))
    >>> names, shares = strongest_line(noise, Context(8000, np.array([25.0]), as_bearing("6205")))
    >>> names[shares.argmax()]
    'no line stands out'
    """
    if context.shaft_hz is None or context.bearing is None:
        return no_columns(windows)
    signal = normalized(windows, context)
    length = signal.shape[-1]
    band = analytic_spectrum(signal)[:, 1 : max(2, int(BAND_LIMIT * length))]
    # The band fills less than half the rate, so its envelope needs only half the instants.
    n_instants = scipy.fft.next_fast_len(max(2, length // 2))
    heights = band_envelope(unit_spectrum(band), n_instants)
    # A whitened tone has an envelope only at the window's ends, so its mean is too small to divide
    # by.
    depth = ratio(centred(heights), np.sqrt(np.mean(heights**2, axis=-1, keepdims=True)))
    spectra = Spectra.of(depth, context.sample_rate * n_instants / length)
    spectra = replace(spectra, power=np.maximum(spectra.power, LEAST_BACKGROUND))
    frequencies = np.outer(context.shaft_hz, [context.bearing.orders[part] for part in PARTS])
    lines = spectra.prominences(frequencies, tolerance=SLIP)
    rivals = np.column_stack([lines, np.full(len(lines), CLEAR_DB)])
    return Columns(LINE_NAMES, scipy.special.softmax(rivals / SOFTNESS_DB, axis=-1))
