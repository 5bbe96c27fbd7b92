"""The box that a swarm moves in, and how its coordinates become the caller's variables."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fdcore.core.checks import Floats, check_count, check_positive
from fdcore.core.errors import InputError


class Space:
    """Bounds in real units (`low`, `high`) and in the swarm's coordinates (`lower`, `upper`).

    A log variable's coordinate is its base-10 logarithm. An integer's range is widened by
    a half at each end before rounding, so that the end values are as likely as the others.
    """

    def __init__(
        self,
        bounds: ArrayLike,
        *,
        integer: Sequence[int] = (),
        log: Sequence[int] = (),
        log_step: float | None = None,
    ) -> None:
        self.low, self.high = _as_bounds(bounds).T
        self.integer = self._mask("integer", integer)
        self.log = self._mask("log", log)
        self.log_step = None if log_step is None else check_positive("log_step", log_step)
        self.low[self.integer] = np.ceil(self.low[self.integer])
        self.high[self.integer] = np.floor(self.high[self.integer])
        for index in np.flatnonzero(self.low > self.high):
            raise InputError(f"The bounds of variable {index} hold no whole number. Widen them.")
        for index in np.flatnonzero(self.log & (self.low <= 0)):
            raise InputError(f"Variable {index} is log-scaled, so its bounds must be above 0.")
        self.lower = self.to_coordinates(self.low - self.integer / 2)
        self.upper = self.to_coordinates(self.high + self.integer / 2)
        self._is_plain = not (self.integer.any() or self.log.any())

    def __len__(self) -> int:
        return len(self.low)

    def clip(self, positions: Floats) -> Floats:
        # Unlike np.clip, these also turn a NaN from an overflow into a bound.
        return np.fmin(np.fmax(positions, self.lower), self.upper)

    def spread(self, fractions: Floats) -> Floats:
        """Turn fractions of each range, from 0 to 1, into positions."""
        return self.lower + fractions * (self.upper - self.lower)

    def to_coordinates(self, points: Floats) -> Floats:
        return np.log10(points, out=points.copy(), where=self.log)

    def to_points(self, positions: Floats) -> Floats:
        """Return positions in real units, with integers whole."""
        points = positions + 0.0  # A copy, in which -0.0 and 0.0 are one point.
        if self._is_plain:
            return points
        exponents = points[..., self.log]
        if self.log_step is not None:
            exponents = np.round(exponents / self.log_step) * self.log_step
        points[..., self.log] = 10.0**exponents
        points[..., self.integer] = np.floor(points[..., self.integer] + 0.5)
        return np.clip(points, self.low, self.high)

    def axis(self, index: int, count: int) -> Floats:
        """Return up to `count` evenly spaced coordinates of one variable, both ends included."""
        low, high = self.low[index], self.high[index]
        if self.integer[index] and count > high - low:
            values = np.arange(low, high + 1)
        else:
            values = (np.geomspace if self.log[index] else np.linspace)(low, high, count)
        values = np.unique(np.round(values) if self.integer[index] else values)
        return np.log10(values) if self.log[index] else values

    def _mask(self, name: str, indices: Sequence[int]) -> NDArray[np.bool_]:
        if np.ndim(indices) != 1:
            raise InputError(f"{name} must list variables by index, as in [0]; got {indices!r}.")
        mask = np.zeros(len(self), dtype=bool)
        for index in indices:
            mask[check_count(f"Each index in {name}", index, least=0, most=len(self) - 1)] = True
        return mask


def _as_bounds(bounds: ArrayLike) -> Floats:
    advice = "bounds must hold a (low, high) pair for each variable, as in [(0, 1), (3, 10)]."
    try:
        pairs = np.array(bounds, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(advice) from error
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
        raise InputError(advice)
    for index, (low, high) in enumerate(pairs.tolist()):
        if not 0 <= high - low < np.inf:
            raise InputError(
                f"The bounds of variable {index} must be finite, with the low one first; "
                f"got ({low:g}, {high:g})."
            )
    return pairs
