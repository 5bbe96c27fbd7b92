"""Order tracking: a signal against shaft angle instead of time.

`turns` is the shaft's angle at every sample, from `track_speed(...).turns`, or from `shaft_turns`
or `estimate_turns` in `fdcore.machinery.speed`.
Multiply it by one of `GearTrain.shaft_orders` to follow another shaft.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, as_signal, check_count
from fdcore.core.errors import InputError
from fdcore.signal.spectra import amplitude_spectrum

SPLINE_DEGREE = 5
MOST_STRETCH = 20
# Tracking goes block by block. Neither the spline nor the filter reaches across this margin.
BLOCK_STEPS, MARGIN = 2**15, 64


def track_orders(x: ArrayLike, turns: ArrayLike, *, samples_per_turn: int | None = None) -> Floats:
    """Resample (..., samples) at equal steps of angle, giving (..., turns, samples_per_turn).

    Each row starts at a whole number of `turns`. By default a row has as many samples as the
    slowest turn; with fewer, the orders that would alias are filtered out first.

    >>> turns = np.linspace(1, 3, 4000) ** 2
    >>> track_orders(np.sin(2 * np.pi * turns), turns, samples_per_turn=64).shape
    (8, 64)
    """
    from scipy.interpolate import make_interp_spline
    from scipy.signal import resample_poly

    signal = as_signal(x, min_samples=SPLINE_DEGREE + 1)
    angle = as_signal(turns, name="turns")
    n_samples = signal.shape[-1]
    if angle.shape != (n_samples,) or np.any(angle[1:] <= angle[:-1]):
        raise InputError(f"turns must be {n_samples} rising angles, one for each sample of x.")
    first = math.ceil(angle[0])
    n_turns = math.floor(angle[-1]) - first
    if not 1 <= n_turns <= n_samples / 2:
        raise InputError(
            f"x must span at least one whole turn, with two samples a turn or more; it has "
            f"{n_samples} samples in {angle[-1] - angle[0]:.3g} turns."
        )
    slowest = round(turn_lengths(angle).max())
    wanted = slowest if samples_per_turn is None else samples_per_turn
    factor = math.ceil(slowest / check_count("samples_per_turn", wanted, least=2))
    n_steps = n_turns * wanted
    if n_steps * factor > MOST_STRETCH * n_samples:
        raise InputError(
            f"Tracking would stretch x more than {MOST_STRETCH} times. "
            "Cut out where the shaft nearly stops, or lower samples_per_turn."
        )
    tracked = np.empty((*signal.shape[:-1], n_steps))
    size = max(BLOCK_STEPS // factor, 4 * MARGIN)
    for start in range(0, n_steps, size):
        low, high = max(start - MARGIN, 0), min(start + size + MARGIN, n_steps)
        places = _places(angle, first + np.arange(low * factor, high * factor) / (wanted * factor))
        near = np.arange(max(int(places[0]) - MARGIN, 0), min(int(places[-1]) + MARGIN, n_samples))
        dense = make_interp_spline(near, signal[..., near], k=SPLINE_DEGREE, axis=-1)(places)
        block = resample_poly(dense, 1, factor, axis=-1, padtype="antireflect")
        tracked[..., start : start + size] = block[..., start - low :][..., :size]
    return tracked.reshape(*signal.shape[:-1], n_turns, wanted)


def even_out(windows: Floats, turns: Floats) -> Floats:
    """Resample (windows, channels, samples) so that each window is at its own mean speed.

    `turns` holds the angles of each window's samples, (windows, samples).
    """
    from scipy.ndimage import map_coordinates

    evened = np.empty_like(windows)
    for window, angles, target in zip(windows, turns, evened, strict=True):
        places = _places(angles, np.linspace(angles[0], angles[-1], angles.size))
        for signal, row in zip(window, target, strict=True):
            map_coordinates(signal, [places], row, order=SPLINE_DEGREE, mode="mirror")
    return evened


def turn_lengths(turns: Floats) -> Floats:
    """Return how many samples each whole turn takes."""
    return np.diff(_places(turns, np.arange(np.ceil(turns[0]), np.floor(turns[-1]) + 1)))


def _places(turns: Floats, angles: Floats) -> Floats:
    """Return when the shaft reaches each angle, in samples."""
    after = np.searchsorted(turns, angles).clip(1, turns.size - 1)
    return after - (turns[after] - angles) / (turns[after] - turns[after - 1])


def order_spectrum(
    x: ArrayLike, turns: ArrayLike, *, samples_per_turn: int | None = None
) -> tuple[Floats, Floats]:
    """Return orders, in cycles a turn, and the amplitudes (..., orders) of the tracked signal.

    A component locked to the shaft gives one line of its own amplitude, however the speed varies.

    >>> turns = np.linspace(1, 5, 4000) ** 2
    >>> orders, amplitudes = order_spectrum(np.sin(2 * np.pi * 3 * turns), turns)
    >>> float(orders[amplitudes.argmax()])
    3.0
    """
    tracked = track_orders(x, turns, samples_per_turn=samples_per_turn)
    joined = tracked.reshape(*tracked.shape[:-2], -1)
    return amplitude_spectrum(joined, sample_rate=tracked.shape[-1])


def synchronous_average(
    x: ArrayLike, turns: ArrayLike, *, samples_per_turn: int | None = None
) -> Floats:
    """Return the mean turn, (..., samples_per_turn).

    What repeats with the shaft stays, such as a damaged tooth. Noise falls by the square root
    of the number of turns, and other shafts and bearings average out.

    >>> turns = np.arange(4001) / 100
    >>> synchronous_average(np.cos(2 * np.pi * turns), turns)[[0, 50]].round(6).tolist()
    [1.0, -1.0]
    """
    return track_orders(x, turns, samples_per_turn=samples_per_turn).mean(axis=-2)
