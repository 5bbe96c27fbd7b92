"""What a search found, and how it got there."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fdcore.core.checks import Floats, Ints
from fdcore.core.display import Displayable

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class SearchResult(Displayable):
    """The best point `x` and its value `fun`, found in `nfev` calls of the function.

    `history` (best value so far), `evaluations` (candidates so far, repeats included) and
    `populations` (members × variables, in real units) have an entry for the start and one
    for each iteration.
    """

    x: Floats
    fun: float
    nfev: int
    history: Floats
    evaluations: Ints
    populations: Floats
    method: str

    @property
    def best_iteration(self) -> int:
        """The first iteration that reached the final value; 0 is the start."""
        return int(self.history.argmin())

    def summary(self) -> dict[str, str]:
        shown = [f"{value:.6g}" for value in self.x[:6]] + (["…"] if len(self.x) > 6 else [])
        return {
            "Method": self.method,
            "Best point": ", ".join(shown),
            "Best value": f"{self.fun:.6g}",
            "Found at iteration": f"{self.best_iteration} of {len(self.history) - 1}",
            "Points computed": f"{self.nfev} of {self.evaluations[-1]} candidates",
        }

    def table(self) -> pd.DataFrame:
        import pandas as pd

        columns = {"evaluations": self.evaluations, "best value": self.history}
        return pd.DataFrame(columns).rename_axis("iteration")

    def plot(self) -> Figure:
        from fdcore.plots.search import plot_convergence

        return plot_convergence(self)
