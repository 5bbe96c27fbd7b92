"""How results show themselves in Jupyter."""

from __future__ import annotations

from abc import ABC, abstractmethod
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

MAX_ROWS_SHOWN = 24


class Displayable(ABC):
    """A result with a summary, a table and a plot. Declare dataclasses with `repr=False`."""

    @abstractmethod
    def summary(self) -> dict[str, str]:
        """Return the few facts worth reading first, as plain text."""

    @abstractmethod
    def table(self) -> pd.DataFrame:
        """Return the details, a row an item."""

    @abstractmethod
    def plot(self) -> Figure:
        """Return the main picture."""

    def __repr__(self) -> str:
        facts = "; ".join(f"{name}: {value}" for name, value in self.summary().items())
        return f"<{type(self).__name__} | {facts}>"

    def _repr_html_(self) -> str:
        facts = "".join(
            f"<li><b>{escape(name)}:</b> {escape(value)}</li>"
            for name, value in self.summary().items()
        )
        table = self.table().to_html(max_rows=MAX_ROWS_SHOWN, float_format="{:.5g}".format)
        # The classes keep MathJax from reading dollar signs in users' labels as formulas.
        return f'<div class="tex2jax_ignore mathjax_ignore"><ul>{facts}</ul>{table}</div>'
