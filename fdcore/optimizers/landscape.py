"""A map of a two-variable function, to show what a search was up against."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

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
    """`values[row, column]` is the function at (`x[column]`, `y[row]`)."""

    x: Floats
    y: Floats
    values: Floats
    names: tuple[str, str]
    log: tuple[bool, bool]
    value_name: str

    @property
    def best_value(self) -> float:
        return float(self.values.min())

    @property
    def best_point(self) -> Floats:
        row, column = np.unravel_index(self.values.argmin(), self.values.shape)
        return np.array([self.x[column], self.y[row]])

    def gap(self, search: SearchResult) -> float:
        """Return how far the search ended above the map's best; below 0, it beat the grid."""
        return search.fun - self.best_value

    def share_better(self, search: SearchResult) -> float:
        """Return the share of the map's points that are better than the search's."""
        return float(np.mean(self.values < search.fun))

    def summary(self) -> dict[str, str]:
        point = zip(self.names, self.best_point, strict=True)
        return {
            "Grid": f"{len(self.x)} × {len(self.y)}",
            "Best point": ", ".join(f"{name} = {value:.6g}" for name, value in point),
            "Best value": f"{self.best_value:.6g}",
        }

    def table(self) -> pd.DataFrame:
        """Return a row for each point, the best first."""
        import pandas as pd

        rows = np.stack([*np.meshgrid(self.x, self.y), self.values], axis=-1).reshape(-1, 3)
        ranked = rows[rows[:, 2].argsort(kind="stable")]
        return pd.DataFrame(ranked, columns=[*self.names, self.value_name])

    def plot(self, search: SearchResult | None = None) -> Figure:
        from fdcore.plots.landscapes import plot_landscape

        return plot_landscape(self, search)


def map_landscape(
    f: Objective,
    bounds: ArrayLike,
    *,
    points: int | tuple[int, int] = 25,
    integer: Sequence[int] = (),
    log: Sequence[int] = (),
    names: tuple[str, str] = ("x₁", "x₂"),
    value_name: str = "Value",
    vectorized: bool = False,
    name: str = "Mapping",
) -> Landscape:
    """Evaluate `f` on an even grid of up to `points` values an axis, shared among the workers.

    `f`, `bounds`, `integer`, `log` and `vectorized` are those of `minimize`.

    >>> map_landscape(lambda x: x @ x, [(-2, 2), (1, 5)], points=5).best_point.tolist()
    [0.0, 1.0]
    """
    space = Space(bounds, integer=integer, log=log)
    counts = points if isinstance(points, Sequence) else (points, points)
    if not len(space) == len(counts) == len(names) == 2:
        raise InputError("A landscape has two variables. Give bounds, points and names for two.")
    axes = [
        space.axis(index, check_count("points", count, least=2, most=MAX_POINTS_PER_AXIS))
        for index, count in enumerate(counts)
    ]
    grid = space.to_points(np.stack(np.meshgrid(*axes), axis=-1))
    values, lowest = [], np.inf
    with track(name, len(grid)) as task:
        for row in grid:
            values.append(compute_values(f, row, vectorized=vectorized, parallel=True))
            lowest = min(lowest, *values[-1])
            task.advance(value=lowest)
    return Landscape(
        x=grid[0, :, 0],
        y=grid[:, 0, 1],
        values=np.array(values, dtype=np.float64),
        names=(names[0], names[1]),
        log=(bool(space.log[0]), bool(space.log[1])),
        value_name=value_name,
    )
