"""The chaotic maps that spread a first population, and Lévy steps."""

import math

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.errors import InputError

CUBIC_GAIN = 2.595
LEVY_EXPONENT = 1.5
LEVY_SCALE = (
    math.gamma(1 + LEVY_EXPONENT)
    * math.sin(math.pi * LEVY_EXPONENT / 2)
    / (math.gamma((1 + LEVY_EXPONENT) / 2) * LEVY_EXPONENT * 2 ** ((LEVY_EXPONENT - 1) / 2))
) ** (1 / LEVY_EXPONENT)
TRAP_DISTANCE = 1e-6


def logistic_map(count: int, *, start: float | None = None, seed: int = 0) -> Floats:
    """Return `count` values of y ← 4y(1 − y), beginning with `start` or a seeded draw.

    The points 0, ¼, ½, ¾ and 1 end in a fixed point, so a value near one is drawn afresh.

    >>> logistic_map(3, start=0.1).round(4).tolist()
    [0.1, 0.36, 0.9216]
    """
    rng = np.random.default_rng(seed)
    value = rng.random() if start is None else start
    orbit = np.empty(count)
    for index in range(count):
        while abs(value - round(4 * value) / 4) < TRAP_DISTANCE:
            value = rng.random()
        orbit[index] = value
        value = 4 * value * (1 - value)
    return orbit


def cubic_map(count: int, *, start: float = 0.3) -> Floats:
    """Return `count` values of y ← 2.595·y(1 − y²), beginning with `start`.

    >>> cubic_map(2).round(4).tolist()
    [0.3, 0.7084]
    """
    if not 0 < start < 1:
        raise InputError(f"The start of a chaotic map must lie between 0 and 1; got {start!r}.")
    value, orbit = start, np.empty(count)
    for index in range(count):
        orbit[index] = value
        value = CUBIC_GAIN * value * (1 - value * value)
    return orbit


def levy_steps(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Draw heavy-tailed steps u / |v|^(1/1.5), with u ~ N(0, 0.6966²) and v ~ N(0, 1)."""
    spread = np.abs(rng.standard_normal(shape)) ** (1 / LEVY_EXPONENT)
    return LEVY_SCALE * rng.standard_normal(shape) / spread
