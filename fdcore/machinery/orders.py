"""Order tracking: a signal against shaft angle instead of time.

`turns` is the shaft's angle at every sample, from `shaft_turns` or `estimate_turns` in
`fdcore.machinery.speed`. Multiply it by one of `GearTrain.shaft_orders` to follow another shaft.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, as_signal, check_count
from fdcore.core.errors import InputError

SPLINE_DEGREE = 5
MOST_STRETCH = 20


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
    samples = np.arange(signal.shape[-1])
    if angle.shape != samples.shape or np.any(np.diff(angle) <= 0):
        raise InputError(f"turns must be {len(samples)} rising angles, one for each sample of x.")
    first = math.ceil(angle[0])
    n_turns = math.floor(angle[-1]) - first
    if not 1 <= n_turns <= len(samples) / 2:
        raise InputError(
            f"x must span at least one whole turn, with two samples a turn or more; it has "
            f"{len(samples)} samples in {angle[-1] - angle[0]:.3g} turns."
        )
    slowest = round(np.diff(np.interp(first + np.arange(n_turns + 1), angle, samples)).max())
    wanted = slowest if samples_per_turn is None else samples_per_turn
    factor = math.ceil(slowest / check_count("samples_per_turn", wanted, least=2))
    if n_turns * wanted * factor > MOST_STRETCH * len(samples):
        raise InputError(
            f"Tracking would stretch x more than {MOST_STRETCH} times. "
            "Cut out where the shaft nearly stops, or lower samples_per_turn."
        )
    steps = first + np.arange(n_turns * wanted * factor) / (wanted * factor)
    spline = make_interp_spline(samples, signal, k=SPLINE_DEGREE, axis=-1)
    dense = spline(np.interp(steps, angle, samples))
    tracked = resample_poly(dense, 1, factor, axis=-1, padtype="antireflect")
    return tracked.reshape(*signal.shape[:-1], n_turns, wanted)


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
    from scipy.signal import periodogram

    tracked = track_orders(x, turns, samples_per_turn=samples_per_turn)
    joined = tracked.reshape(*tracked.shape[:-2], -1)
    orders, power = periodogram(joined, tracked.shape[-1], window="hann", scaling="spectrum")
    return orders, np.sqrt(2 * power)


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
