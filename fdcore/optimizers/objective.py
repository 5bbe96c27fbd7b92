"""Calling the user's function on a batch of points, and checking what it returns."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.errors import InputError
from fdcore.core.progress import check_cancelled
from fdcore.core.workers import worker_map

Objective = Callable[[Floats], Any]


def compute_values(
    f: Objective, points: Floats, *, vectorized: bool, parallel: bool
) -> list[float]:
    """Return `f` at each row of `points`. It is given copies, which it may change."""
    if vectorized:
        answers = f(points.copy())
    elif parallel:
        answers = list(worker_map(f, points.copy()))
    else:
        answers = []
        for point in points.copy():
            check_cancelled()
            answers.append(f(point))
    advice = "f must return one real number for each point."
    try:
        values = np.asarray(answers).reshape(len(points))
    except ValueError as error:
        raise InputError(advice) from error
    if values.dtype.kind not in "biuf":
        raise InputError(f"{advice} It returned {values[:1].tolist()[0]!r}.")
    numbers = list(map(float, values.tolist()))
    if any(map(math.isnan, numbers)):
        raise InputError(
            f"f returned NaN at {points[np.isnan(values).argmax()].tolist()}. "
            "Narrow the bounds, or return infinity for points to avoid."
        )
    return numbers
