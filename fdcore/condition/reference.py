"""The one measure of how far a recording lies from known ones, be they a class or a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, Ints

# A typical scatter counts for as much as this many recordings.
PRIOR_RECORDINGS = 4


class Slope(NamedTuple):
    """How each feature is believed to follow a condition, and that belief's standard deviation."""

    mean: ArrayLike
    spread: float


@dataclass(frozen=True, eq=False)
class Reference:
    """The usual value and the scatter of each feature, which may depend on conditions.

    >>> known = Reference.fit([[1.0, 10.0], [2.0, 20.0], [3.0, 30.0]])
    >>> known.deviations([[2.0, 50.0]]).tolist()
    [[0.0, 3.0]]
    """

    centre: Floats
    """Each feature at the usual conditions. It is NaN where no recording had a value."""
    scatter: Floats
    counts: Ints
    """How many recordings had a value of each feature."""
    freedom: Floats
    """The degrees of freedom of each scatter, for Student's t."""
    usual_conditions: Floats
    slopes: Floats
    """Of shape (features, conditions)."""
    slope_covariance: Floats
    """Of shape (features, conditions, conditions)."""

    @classmethod
    def fit(
        cls,
        values: ArrayLike,
        conditions: ArrayLike | None = None,
        *,
        slopes: Sequence[Slope] = (),
        scatter: ArrayLike | None = None,
        typical_scatter: float | None = None,
        least_scatter: ArrayLike = 1e-12,
        winsorised: float = 0.0,
    ) -> Self:
        """Fit known recordings, by Bayesian linear regression if there are conditions.

        `values` is (recordings, features), with NaN where one is missing. `conditions` is
        (recordings, conditions), and needs one of `slopes` for each column. Those beliefs decide
        where the recordings do not, as when all have one speed.

        `scatter` is used in place of the scatter between the recordings. Otherwise that is pooled
        with `typical_scatter`, which steadies it while there are few. It is never below
        `least_scatter`. `winsorised` is the fraction of each feature's values that is clipped at
        each end, so that a few wild recordings do no harm (Tukey and McLaughlin, 1963).
        """
        values = np.asarray(values, dtype=float)
        known = np.isfinite(values)
        counts, n_features = known.sum(axis=0), values.shape[1]
        divisor = np.where(counts > 0, counts, np.nan)
        n_clipped = np.round(winsorised * counts).astype(int)
        own_freedom = np.maximum(counts - 2 * n_clipped - 1, 0)
        prior_freedom = 0 if typical_scatter is None else PRIOR_RECORDINGS
        freedom = np.maximum(own_freedom + prior_freedom, 1.0)

        conditions = np.empty((len(values), 0)) if conditions is None else np.asarray(conditions)
        usual = conditions.mean(axis=0)
        offsets = conditions - usual
        believed = np.array([np.broadcast_to(slope.mean, n_features) for slope in slopes], float)
        believed = believed.reshape(len(slopes), n_features).T
        firmness = np.diag([slope.spread**-2.0 for slope in slopes])
        leverage = np.einsum("nf,ni,nj->fij", known, offsets, offsets)

        fitted, covariance = believed, np.zeros_like(leverage)
        # The slopes start from all values, or the only one at some condition would be clipped.
        for clipped in (0 * n_clipped, n_clipped, n_clipped) if slopes else (n_clipped,):
            residuals = _winsorised(values - offsets @ fitted.T, clipped)
            centre = np.nansum(residuals, axis=0) / divisor
            residuals = np.nan_to_num(residuals - centre)
            # Clipping narrows the values by about the fraction that it touches.
            variance = (residuals**2).sum(axis=0) / np.maximum(counts - 1, 1)
            variance /= (1 - 2 * clipped / np.maximum(counts, 1)) ** 2
            pooled = own_freedom * variance + prior_freedom * (typical_scatter or 0) ** 2
            spread = np.sqrt(pooled / freedom) if scatter is None else np.asarray(scatter, float)
            spread = np.broadcast_to(np.maximum(spread, least_scatter), n_features)
            if slopes:
                covariance = np.linalg.inv(leverage / spread[:, None, None] ** 2 + firmness)
                pull = residuals.T @ offsets / spread[:, None] ** 2 + (believed - fitted) @ firmness
                fitted = fitted + np.einsum("fij,fj->fi", covariance, pull)
        return cls(centre, spread, counts, freedom, usual, fitted, covariance)

    def expected(self, conditions: ArrayLike | None = None) -> Floats:
        """Return the features that are expected at `conditions`, by default at the usual ones."""
        return self.centre + self._offsets(conditions) @ self.slopes.T

    def deviations(self, values: ArrayLike, conditions: ArrayLike | None = None) -> Floats:
        """Return how far `values` (..., features) lie above the expected, in units of scatter."""
        return (np.asarray(values, dtype=float) - self.expected(conditions)) / self.scatter

    def uncertainty(self, conditions: ArrayLike | None = None) -> Floats:
        """Return the standard error of a new recording's features at `conditions`.

        It adds the doubt in the centre and the slopes to the scatter, so it is larger for few
        recordings, and far from their conditions.
        """
        offsets = self._offsets(conditions)
        of_slopes = np.einsum("...i,fij,...j->...f", offsets, self.slope_covariance, offsets)
        return np.sqrt(self.scatter**2 * (1 + 1 / np.maximum(self.counts, 1)) + of_slopes)

    def _offsets(self, conditions: ArrayLike | None) -> Floats:
        at = self.usual_conditions if conditions is None else np.asarray(conditions, dtype=float)
        return at - self.usual_conditions


def likeness(first: Floats, second: Floats, families: ArrayLike | None = None) -> Floats:
    """Return the cosine between each row of `first` and each of `second`, which are deviations.

    It is 1 where two recordings deviate in the same way, however far, and 0 where they are
    unrelated. If `families` names each column's family, it is the mean over the families, so
    that one with many features counts no more than the others. A row with no deviation has no
    direction to contradict, and scores 1.

    >>> likeness(np.array([[2.0, 0.0]]), np.array([[1.0, 0.0], [0.0, 1.0]])).tolist()
    [[1.0, 0.0]]
    """
    families = np.zeros(first.shape[1]) if families is None else np.asarray(families)
    cosines = []
    for family in np.unique(families):
        left, right = first[:, families == family], second[:, families == family]
        sizes = np.outer(np.linalg.norm(left, axis=1), np.linalg.norm(right, axis=1))
        cosines.append(
            np.divide(left @ right.T, sizes, out=np.ones_like(sizes), where=sizes > 1e-9)
        )
    return np.mean(cosines, axis=0)


def _winsorised(values: Floats, n_clipped: Ints) -> Floats:
    ordered, columns = np.sort(values, axis=0), np.arange(values.shape[1])  # NaN sorts last.
    highest = np.isfinite(values).sum(axis=0) - 1 - n_clipped
    return np.clip(values, ordered[n_clipped, columns], ordered[highest, columns])
