"""A map of a function of one or two variables, to show what a search was up against."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, check_count
from fdcore.core.display import Displayable
from fdcore.core.errors import InputError
from fdcore.core.progress import track
from fdcore.optimizers.objective import Objective, compute_values
from fdcore.optimizers.result import SearchResult
from fdcore.optimizers.space import Space

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

MAX_POINTS_PER_AXIS = 300


@dataclass(frozen=True, eq=False, repr=False)
class Landscape(Displayable):
    """`values[row, column]` is the function at (`x[column]`, `y[row]`).

    `names`, `log` and a point have an entry for each variable. With one variable, `y` is empty
    and `values` has one row.
    """

    x: Floats
    y: Floats
    values: Floats
    names: tuple[str, ...]
    log: tuple[bool, ...]
    value_name: str

    @property
    def best_value(self) -> float:
        return float(self.values.min())

    @property
    def best_point(self) -> Floats:
        return np.asarray(self.points[self.values.argmin()])

    @property
    def points(self) -> Floats:
        """(points, variables), in the order of `values.ravel()`."""
        return _grid(self._axes).reshape(self.values.size, -1)

    @property
    def _axes(self) -> list[Floats]:
        return [self.x, self.y][: len(self.names)]

    def gap(self, search: SearchResult) -> float:
        """Return how far the search ended above the map's best; below 0, it beat the grid."""
        return search.fun - self.best_value

    def share_better(self, search: SearchResult) -> float:
        """Return the share of the map's points that are better than the search's."""
        return float(np.mean(self.values < search.fun))

    def summary(self) -> dict[str, str]:
        point = zip(self.names, self.best_point, strict=True)
        return {
            "Grid": " × ".join(str(len(axis)) for axis in self._axes),
            "Best point": ", ".join(f"{name} = {value:.6g}" for name, value in point),
            "Best value": f"{self.best_value:.6g}",
        }

    def table(self) -> pd.DataFrame:
        """Return a row for each point, the best first."""
        import pandas as pd

        rows = np.column_stack([self.points, self.values.ravel()])
        ranked = rows[rows[:, -1].argsort(kind="stable")]
        return pd.DataFrame(ranked, columns=[*self.names, self.value_name])

    def plot(self, search: SearchResult | None = None, **marks: Any) -> Figure:
        """Draw a map, or a curve for one variable. `selected=point` marks a point on either."""
        from fdcore.plots.landscapes import plot_landscape
        from fdcore.plots.profiles import plot_profile

        draw = plot_landscape if len(self.names) == 2 else plot_profile
        return draw(self, search, **marks)


def map_landscape(
    f: Objective,
    bounds: ArrayLike,
    *,
    points: int | Sequence[int] = 25,
    integer: Sequence[int] = (),
    log: Sequence[int] = (),
    names: Sequence[str] | None = None,
    value_name: str = "Value",
    vectorized: bool = False,
    name: str = "Mapping",
) -> Landscape:
    """Evaluate a function on an even grid, which the workers share.

    Args:
        f: The function to map, as `minimize` takes it.
        bounds: A (low, high) pair for each of one or two variables.
        points: The most values on each axis, or a count for each variable.
        integer: The indices of the variables that are whole numbers.
        log: The indices of the variables that are spaced by their logarithm.
        names: Of the variables, for tables and figures.
        value_name: The same for the function's value.
        vectorized: Whether `f` takes (points, variables) and returns (points,).
        name: What the progress bar says.

    >>> map_landscape(lambda x: x @ x, [(-2, 2), (1, 5)], points=5).best_point.tolist()
    [0.0, 1.0]
    """
    space = Space(bounds, integer=integer, log=log)
    counts = points if isinstance(points, Sequence) else [points] * len(space)
    names = ("x₁", "x₂")[: len(space)] if names is None else names
    if not len(space) == len(counts) == len(names) <= 2:
        raise InputError(
            "A landscape has one or two variables. Give bounds, points and names for each."
        )
    axes = [
        space.axis(index, check_count("points", count, least=2, most=MAX_POINTS_PER_AXIS))
        for index, count in enumerate(counts)
    ]
    grid = space.to_points(_grid(axes))
    values, lowest = [], np.inf
    with track(name, len(grid)) as task:
        for row in grid:
            values.append(compute_values(f, row, vectorized=vectorized, parallel=True))
            lowest = min(lowest, *values[-1])
            task.advance(value=lowest)
    return Landscape(
        x=grid[0, :, 0],
        y=grid[:, 0, 1:].ravel(),
        values=np.array(values, dtype=np.float64),
        names=tuple(names),
        log=tuple(space.log.tolist()),
        value_name=value_name,
    )


def _grid(axes: list[Floats]) -> Floats:
    """Return (rows, columns, variables). One variable makes one row."""
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes[0]), len(axes))
