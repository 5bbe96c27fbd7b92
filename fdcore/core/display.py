"""How results show themselves, in print and in Jupyter."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

MAX_ROWS_SHOWN = 24
MAX_NAMES_LISTED = 12


class Summarised(ABC):
    """Shows its summary when printed. Declare dataclasses with `repr=False`."""

    @abstractmethod
    def summary(self) -> dict[str, str]:
        """Return the few facts worth reading first, as plain text."""

    def __repr__(self) -> str:
        facts = "; ".join(f"{name}: {value}" for name, value in self.summary().items())
        return f"<{type(self).__name__} | {facts}>"

    def _repr_html_(self) -> str:
        return facts_html(self.summary())


class Displayable(Summarised):
    """A result with a summary, a table and a plot."""

    @abstractmethod
    def table(self) -> pd.DataFrame:
        """Return the details, a row an item."""

    @abstractmethod
    def plot(self) -> Figure:
        """Return the main picture."""

    def _repr_html_(self) -> str:
        table = self.table().to_html(max_rows=MAX_ROWS_SHOWN, float_format="{:.5g}".format)
        return facts_html(self.summary(), table)


def facts_html(facts: Mapping[str, object], table_html: str = "") -> str:
    items = "".join(
        f"<li><b>{escape(name)}:</b> {escape(str(value))}</li>" for name, value in facts.items()
    )
    # The classes keep MathJax from reading dollar signs in users' labels as formulas.
    return f'<div class="tex2jax_ignore mathjax_ignore"><ul>{items}</ul>{table_html}</div>'


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """Return a table's rows as plain values for JSON, with None for an empty cell."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def listed(names: Sequence[object]) -> str:
    more = len(names) - MAX_NAMES_LISTED
    return ", ".join(map(str, names[:MAX_NAMES_LISTED])) + (f" and {more} more" if more > 0 else "")


def joined(texts: Iterable[str], word: str = "and") -> str:
    """List the distinct texts as a sentence does: "a, b and c"."""
    *most, last = dict.fromkeys(texts)
    return f"{', '.join(most)} {word} {last}" if most else last


def rate_text(sample_rate: float | None) -> str:
    return "not stated" if sample_rate is None else f"{sample_rate:,.7g} Hz"
