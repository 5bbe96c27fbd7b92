"""What an experiment gives: named tables, and named figures that are drawn when asked for."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from fdcore.core.checks import check_choice
from fdcore.core.display import Displayable, records

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

    from fdcore.papers.experiments import Experiment
    from fdcore.pipeline.result import Result

PUBLISHED = "published (%)"
AS_PUBLISHED = "our run as published (%)"
WITHOUT_LEAKS = "our run without leaks (%)"
QUICK_LABEL = "quick, so any search or score is only a sketch"


class Drawing:
    """The name of a drawing in `fdcore.plots.papers`, and what to draw. It can be cached."""

    def __init__(self, kind: str, /, *arguments: Any, caption: str = "", **options: Any) -> None:
        self.kind, self.arguments, self.caption, self.options = kind, arguments, caption, options


@dataclass(eq=False, repr=False)
class Reproduction(Displayable):
    """One experiment of a paper, run again. The main table and figure come first.

    It holds no classifier and no recipe for the *as published* protocol, which needs each
    window's label in advance and so cannot become a model. `runs` holds the `Result` behind
    each score without leaks.
    """

    experiment: Experiment
    data_name: str
    data_origin: str
    quick: bool
    seed: int
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    drawings: dict[str, Drawing] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    runs: dict[str, Result] = field(default_factory=dict)

    @property
    def figure_names(self) -> tuple[str, ...]:
        return tuple(self.drawings)

    @property
    def data_text(self) -> str:
        says_so = self.data_name.casefold().startswith(self.data_origin)
        return self.data_name if says_so else f"{self.data_name} ({self.data_origin})"

    def summary(self) -> dict[str, str]:
        return {
            "Experiment": f"{self.experiment.title} ({self.experiment.name})",
            "Reproduces": f"{self.experiment.paper} paper, {self.experiment.covers}",
            "Data": self.data_text,
            "Budget": QUICK_LABEL if self.quick else "full",
            "Seed": str(self.seed),
            "Notes": " ".join(self.notes),
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the tables and what they rest on, as plain values for JSON."""
        return {
            "experiment": self.experiment.name,
            "data": self.data_name,
            "data_origin": self.data_origin,
            "quick": self.quick,
            "seed": self.seed,
            "notes": self.notes,
            "tables": {name: records(table) for name, table in self.tables.items()},
            "figures": self.figure_names,
        }

    def table(self, name: str | None = None) -> pd.DataFrame:
        """Return the main table, or one by its name or the start of it, such as "Table 2"."""
        return self.tables[_find("table", name, tuple(self.tables))].copy()

    def plot(self, name: str | None = None) -> Figure:
        """Draw the main figure, or one by its name or the start of it, such as "Figure 7"."""
        from fdcore.plots.papers import plot_reproduction

        return plot_reproduction(self, _find("figure", name, self.figure_names))


def _find(kind: str, name: str | None, names: tuple[str, ...]) -> str:
    if name is None:
        return names[0]
    matches = (full for full in names if full.startswith((f"{name}:", f"{name},")))
    match = name if name in names else next(matches, name)
    check_choice(f"The {kind}", match, names)
    return match
