"""The twelve test functions of the CEC 2022 competition, with the `ioh` package's data.

ioh follows the competition's report, but published results come from the organisers' C code,
which departs from it in F3, F5 and F9. Those three are computed here as that code computes them.
"""

import functools
import threading
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats
from fdcore.core.errors import InputError, import_extra

TITLES = (
    "Zakharov", "Rosenbrock", "Schaffer F7", "Rastrigin", "Levy",
    "Hybrid 1", "Hybrid 2", "Hybrid 3",
    "Composition 1", "Composition 2", "Composition 3", "Composition 4",
)  # fmt: skip
IOH_NUMBER_OFFSET = 1000
# The report scales the distance from the optimum by these factors. The organisers' code does not.
REPORTED_SHRINKING = {3: 0.005, 5: 0.0512}

# Trials on several threads share each of ioh's problems, which keep state between calls.
_lock = threading.Lock()


@dataclass(frozen=True)
class CecProblem:
    """A function of Kumar and others (2021), with the methods of a `Problem`.

    It takes points of shape (..., variables) and returns (...).
    """

    number: int
    limit = 100.0

    @property
    def title(self) -> str:
        return TITLES[self.number - 1]

    def __call__(self, points: ArrayLike) -> Floats:
        x = np.atleast_1d(np.asarray(points, dtype=np.float64))
        problem = self._problem(x.shape[-1])
        if self.number == 9:
            return _first_composition(x)
        if self.number in REPORTED_SHRINKING:
            x = problem.optimum.x + (x - problem.optimum.x) / REPORTED_SHRINKING[self.number]
        with _lock:
            values = list(map(problem, x.reshape(-1, x.shape[-1]).tolist()))
        return np.reshape(values, x.shape[:-1])

    def shifted(self) -> Self:
        """Return it as it is, since the competition has already moved its optimum."""
        return self

    def bounds(self, n_variables: int = 10) -> list[tuple[float, float]]:
        return [(-self.limit, self.limit)] * len(self.optimum(n_variables))

    def minimum(self, n_variables: int = 10) -> float:
        return self._problem(n_variables).optimum.y

    def optimum(self, n_variables: int = 10) -> Floats:
        return np.array(self._problem(n_variables).optimum.x)

    def _problem(self, n_variables: int) -> Any:
        sizes = (10, 20) if self.title.startswith("Hybrid") else (2, 10, 20)
        if n_variables not in sizes:
            raise InputError(
                f"CEC 2022's F{self.number} is defined for {' or '.join(map(str, sizes))} "
                f"variables; got {n_variables!r}."
            )
        return _load(self.number, int(n_variables))


@functools.cache
def _load(number: int, n_variables: int) -> Any:
    ioh = import_extra("ioh", extra="cec", feature="The CEC 2022 suite")
    return ioh.get_problem(IOH_NUMBER_OFFSET + number, 1, n_variables, ioh.ProblemClass.CEC2022)


@functools.cache
def _composition_data(n_variables: int) -> tuple[Floats, Floats]:
    """Return the optima and the rotations of F9's five components."""
    folder = files("ioh") / "static" / "cec_transformations" / "2022"
    optima = np.loadtxt(str(folder / "shift_data_9.txt"))[:5, :n_variables]
    rotations = np.loadtxt(str(folder / f"M_9_D{n_variables}.txt"))
    return optima, rotations.reshape(-1, n_variables, n_variables)[:5]


def _first_composition(x: Floats) -> Floats:
    """F9. The organisers' code rotates every component but the last."""
    n_variables = x.shape[-1]
    optima, rotations = _composition_data(n_variables)
    offsets = x[..., None, :] - optima
    turned = np.einsum("kij,...kj->k...i", rotations, offsets)
    elliptic = 1e6 ** np.linspace(0, 1, n_variables)
    first = np.arange(n_variables) == 0
    components = [
        scipy.optimize.rosen(np.moveaxis(0.02048 * turned[0] + 1, -1, 0)),
        200 + 1e-6 * turned[1] ** 2 @ elliptic,
        300 + 1e-26 * turned[2] ** 2 @ np.where(first, 1, 1e6),
        100 + 1e-6 * turned[3] ** 2 @ np.where(first, 1e6, 1),
        400 + 1e-6 * offsets[..., 4, :] ** 2 @ elliptic,
    ]
    squares = np.maximum((offsets**2).sum(axis=-1), 1e-200)
    widths = np.array([10, 20, 30, 40, 50])
    logs = -squares / (2 * n_variables * widths**2) - np.log(squares) / 2
    return 2300 + (scipy.special.softmax(logs, axis=-1) * np.stack(components, -1)).sum(axis=-1)


CEC_2022 = {f"F{number}": CecProblem(number) for number in range(1, len(TITLES) + 1)}
