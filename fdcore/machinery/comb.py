"""How far a row of equally spaced lines stands out of a spectrum, for many spacings at once."""

import numpy as np

from fdcore.core.checks import Floats

NOISE_PROMINENCE = 0.35


def prominence(power: Floats, width: int) -> Floats:
    """Return ln(1 + power / 3 floor), where the floor follows the median of each `width` points.

    The logarithm lets many modest harmonics outvote one huge line.
    """
    n_blocks = power.shape[-1] // width
    power = power[..., : n_blocks * width]
    medians = np.median(power.reshape(*power.shape[:-1], n_blocks, width), axis=-1)
    levels = np.log(medians + np.finfo(float).tiny)
    places = np.clip(np.arange(n_blocks * width) / width - 0.5, 0, n_blocks - 1)
    below, above = np.floor(places).astype(int), np.ceil(places).astype(int)
    floor = levels[..., below] + (places - below) * (levels[..., above] - levels[..., below])
    return np.log1p(power / (3 * np.exp(floor)))


def comb_heights(heights: Floats, spacings: Floats, harmonics: int) -> Floats:
    """Read (..., points) at the multiples of each spacing, giving (..., spacings, harmonics).

    Spacings count points. A tooth beyond the last point reads 0.
    """
    teeth = np.outer(spacings, np.arange(1, harmonics + 1)) + 0.5
    padded = np.concatenate([heights, np.zeros_like(heights[..., :1])], axis=-1)
    return padded.take(teeth.astype(np.int64), axis=-1, mode="clip")
