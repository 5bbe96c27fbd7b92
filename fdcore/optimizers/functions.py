"""The test functions of both papers (Yao, Liu and Lin, 1999), plain and shifted.

Each takes points of shape (..., variables) and returns (...).

>>> sphere = TEST_FUNCTIONS["sphere"].shifted()
>>> float(sphere(sphere.optimum(30)))
0.0
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, check_count

GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class Problem:
    """A function on the box ±`limit`, smallest where every variable is `best_coordinate`.

    `copy_of` is the formula that this one merely moves, if there is one.
    """

    title: str
    formula: Callable[[Floats], Floats]
    limit: float
    best_coordinate: float = 0.0
    minimum_per_variable: float = 0.0
    is_shifted: bool = False
    copy_of: Callable[[Floats], Floats] | None = None

    def __call__(self, points: ArrayLike) -> Floats:
        x = np.asarray(points, dtype=np.float64)
        if self.is_shifted:
            x = x - self.optimum(x.shape[-1]) + self.best_coordinate
        return self.formula(x)

    def shifted(self) -> Self:
        """Move the optimum off the origin and the diagonal, where many swarms drift anyway."""
        if self.is_shifted:
            return self
        return replace(self, title=f"{self.title}, shifted", is_shifted=True)

    def bounds(self, n_variables: int = 30) -> list[tuple[float, float]]:
        return [(-self.limit, self.limit)] * check_count("n_variables", n_variables)

    def minimum(self, n_variables: int = 30) -> float:
        return self.minimum_per_variable * n_variables

    def optimum(self, n_variables: int = 30) -> Floats:
        """Return the best point. A shifted one is spread over the middle half of the box."""
        if not self.is_shifted:
            return np.full(n_variables, self.best_coordinate)
        return self.limit * ((np.arange(n_variables) * GOLDEN_RATIO + 0.8) % 1 - 0.5)


def sphere(x: Floats) -> Floats:
    """Σx²"""
    return (x * x).sum(axis=-1)


def offset_sphere(x: Floats) -> Floats:
    """Σ(x + ½)², the step function without its flooring."""
    return sphere(x + 0.5)


def schwefel_1_2(x: Floats) -> Floats:
    """Σᵢ(x₁ + … + xᵢ)²"""
    return sphere(x.cumsum(axis=-1))


def schwefel_2_21(x: Floats) -> Floats:
    """max|x|"""
    return np.abs(x).max(axis=-1)


def schwefel_2_22(x: Floats) -> Floats:
    """Σ|x| + Π|x|"""
    return np.abs(x).sum(axis=-1) + np.abs(x).prod(axis=-1)


def schwefel_2_26(x: Floats) -> Floats:
    """−Σx·sin√|x|, wrapped around at ±500 so that a shift uncovers no deeper valley."""
    x = x - 1000 * np.round(x / 1000)
    return -(x * np.sin(np.sqrt(np.abs(x)))).sum(axis=-1)


def rosenbrock(x: Floats) -> Floats:
    """Σ100(xᵢ₊₁ − xᵢ²)² + (xᵢ − 1)²"""
    return 100 * sphere(x[..., 1:] - x[..., :-1] ** 2) + sphere(x[..., :-1] - 1)


def quartic(x: Floats) -> Floats:
    """Σi·xᵢ⁴, without noise."""
    return (np.arange(1, x.shape[-1] + 1) * (x * x) ** 2).sum(axis=-1)


def different_powers(x: Floats) -> Floats:
    """Σ|xᵢ|^(i + 1)"""
    return (np.abs(x) ** np.arange(2, x.shape[-1] + 2)).sum(axis=-1)


def ackley(x: Floats) -> Floats:
    """−20·exp(−0.2·√mean x²) − exp(mean cos 2πx) + 20 + e"""
    bowl = np.exp(-0.2 * np.sqrt((x * x).mean(axis=-1)))
    return -20 * bowl - np.exp(np.cos(2 * np.pi * x).mean(axis=-1)) + 20 + np.e


def penalized(x: Floats) -> Floats:
    """π/n·[10 sin²πy₁ + Σ(yᵢ − 1)²(1 + 10 sin²πyᵢ₊₁) + (yₙ − 1)²] + 100·Σmax(|x| − 10, 0)⁴

    Here y = 1 + (x + 1)/4.
    """
    y = 1 + (x + 1) / 4
    ripples, distances = 10 * np.sin(np.pi * y) ** 2, (y - 1) ** 2
    chain = (distances[..., :-1] * (1 + ripples[..., 1:])).sum(axis=-1)
    penalty = 100 * sphere(np.maximum(np.abs(x) - 10, 0) ** 2)
    return np.pi / x.shape[-1] * (ripples[..., 0] + chain + distances[..., -1]) + penalty


TEST_FUNCTIONS = {
    "sphere": Problem("Sphere", sphere, 100),
    "offset-sphere": Problem("Offset sphere", offset_sphere, 100, -0.5, copy_of=sphere),
    "schwefel-1.2": Problem("Schwefel 1.2", schwefel_1_2, 100),
    "schwefel-2.21": Problem("Schwefel 2.21", schwefel_2_21, 100),
    "schwefel-2.22": Problem("Schwefel 2.22", schwefel_2_22, 10),
    "schwefel-2.26": Problem("Schwefel 2.26", schwefel_2_26, 500, 420.968746, -418.9828872724338),
    "rosenbrock": Problem("Rosenbrock", rosenbrock, 30, 1.0),
    "quartic": Problem("Quartic", quartic, 1.28),
    "different-powers": Problem("Sum of different powers", different_powers, 1),
    "ackley": Problem("Ackley", ackley, 32),
    "penalized": Problem("Penalized", penalized, 50, -1.0),
}
