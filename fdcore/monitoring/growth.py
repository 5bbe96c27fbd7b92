"""How fast a level grows.

No time left is derived from it: on real bearings, a 90% interval held the true time too seldom.
`benchmarks/trend.py` has that forecast and its back-test.
"""

from dataclasses import dataclass

import numpy as np

from fdcore.condition.verdict import Reason
from fdcore.core.checks import Floats

FEWEST_POINTS, MOST_POINTS = 6, 200
CONFIDENCE = 0.9


@dataclass(frozen=True)
class Growth:
    """An exponential fit: its `level` at the last time, and the time that it takes to double."""

    level: float
    doubling: float


def fit_growth(times: Floats, levels: Floats) -> Growth | None:
    """Fit the levels since a change began, or return None unless they are clearly still growing.

    >>> hours = np.arange(10.0)
    >>> round(fit_growth(hours, 2 ** (hours / 3)).doubling, 3)
    3.0
    """
    times, levels = later_half(times, levels)
    if len(np.unique(times)) < FEWEST_POINTS:
        return None
    log_level, (slowest, rate, _) = robust_line(times, np.log(levels))
    return Growth(float(np.exp(log_level)), float(np.log(2) / rate)) if slowest > 0 else None


def describe_growth(times: Floats, levels: Floats, indicator: str, unit: str) -> Reason:
    if not (growth := fit_growth(times, levels)):
        kind = "growth unknown" if len(np.unique(times)) < FEWEST_POINTS else "not growing"
        return Reason(kind, indicator=indicator, fewest=FEWEST_POINTS)
    amount = growth.doubling
    if unit == "hours" and not 2 <= amount <= 72:
        amount, unit = (60 * amount, "minutes") if amount < 2 else (amount / 24, "days")
    return Reason("doubles", indicator=indicator, time=f"{float(f'{amount:.2g}'):,g} {unit}")


def later_half(times: Floats, levels: Floats) -> tuple[Floats, Floats]:
    """Return the points that tell how fast it grows by now, with the last at time 0."""
    count = min(MOST_POINTS, max(FEWEST_POINTS, len(times) // 2))
    return times[-count:] - times[-1:], levels[-count:]


def robust_line(x: Floats, y: Floats) -> tuple[float, Floats]:
    """Return the value at 0, and the slope between its confidence limits, by Theil and Sen."""
    from scipy.stats import theilslopes  # Slow to import, and needed only once an alarm stands.

    fit = theilslopes(y, x, alpha=CONFIDENCE, method="joint")
    return float(fit.intercept), np.array([fit.low_slope, fit.slope, fit.high_slope])
